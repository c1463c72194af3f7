//! What one allowed user may do.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rust_i18n::t;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub can: Can,
    /// `None` is every folder.
    pub folders: Option<Vec<PathBuf>>,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Can {
    View,
    Answer,
    #[default]
    All,
}

impl Scope {
    pub fn covers(&self, folder: impl AsRef<Path>) -> bool {
        self.folders
            .as_ref()
            .is_none_or(|own| own.iter().any(|own| folder.as_ref().starts_with(own)))
    }

    /// Without a folder, it is for something that touches every folder.
    pub fn require(&self, needed: Can, folder: Option<&str>) -> Result<()> {
        let is_within = folder.map_or(self.folders.is_none(), |folder| self.covers(folder));
        ensure!(self.can >= needed && is_within, t!("refusal.scope").into_owned());
        Ok(())
    }
}
