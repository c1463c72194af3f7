//! A scope says what one allowed user may do.

use std::path::PathBuf;

use rust_i18n::t;
use serde::Deserialize;

use crate::location::Location;
use crate::refusal::Refusal;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub can: Can,
    /// The folders that the user may act in. `None` means every folder.
    pub folders: Option<Vec<PathBuf>>,
}

/// A level of rights. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Can {
    View,
    Answer,
    #[default]
    All,
}

impl Scope {
    /// A scope that names folders covers nothing on a host.
    pub fn covers(&self, location: &Location) -> bool {
        let is_within =
            |own: &PathBuf| location.local_path().is_some_and(|path| path.starts_with(own));
        self.folders.as_ref().is_none_or(|folders| folders.iter().any(is_within))
    }

    /// Leave the location out for an action that touches every folder.
    pub fn require(&self, needed: Can, location: Option<&Location>) -> Result<(), Refusal> {
        let is_within = location.map_or(self.folders.is_none(), |location| self.covers(location));
        if self.can >= needed && is_within {
            Ok(())
        } else {
            Err(Refusal::notice(t!("refusal.scope")))
        }
    }
}
