//! This module reads `[checkpoints]` and `[worktrees]`.

use std::num::NonZeroU32;

use globset::{Glob, GlobSet};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Checkpoints {
    pub enabled: bool,
    max_megabytes: NonZeroU32,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worktrees {
    pub copy: Names,
}

/// Patterns for files and folders, by name or by path.
#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Names(pub GlobSet);

impl Default for Checkpoints {
    fn default() -> Self {
        Checkpoints { enabled: true, max_megabytes: NonZeroU32::new(2000).expect("not zero") }
    }
}

impl Checkpoints {
    /// Gives the most bytes that the checkpoints of all checkouts may take.
    pub fn budget(&self) -> u64 {
        u64::from(self.max_megabytes.get()) * 1_000_000
    }
}

impl Default for Worktrees {
    fn default() -> Self {
        Worktrees {
            copy: vec![".env".to_owned(), "node_modules".to_owned()]
                .try_into()
                .expect("valid patterns"),
        }
    }
}

impl TryFrom<Vec<String>> for Names {
    type Error = globset::Error;

    fn try_from(names: Vec<String>) -> Result<Self, Self::Error> {
        // A name may be written as it would be in a `.gitignore`.
        let globs = names
            .iter()
            .map(|name| Glob::new(name.trim().trim_start_matches("./").trim_matches('/')));
        GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?).map(Names)
    }
}
