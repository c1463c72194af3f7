//! What a turn has changed in a checkout, and how to take it back. All of this blocks.

mod checkpoint;
mod git;
mod listing;
mod merge;
mod patch;
mod permissions;
mod undo;
mod vault;
pub mod worktree;
mod write;

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bots::Topic;
pub use checkpoint::{Checkpoint, MAX_FILE_BYTES};
pub use patch::{Change, against_head};
use rust_i18n::t;
use serde::{Deserialize, Serialize};
pub use undo::{Conflict, Part, Plan};
pub use vault::Vault;

/// Of any file system.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// An agent's turn, or an undo: that is stored like a turn, so that it can be undone in its turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub id: String,
    /// The session's, masked.
    pub topic: Topic,
    pub heading: String,
    pub folder: PathBuf,
    /// The checkout's top folder, at which all paths start.
    pub top: PathBuf,
    pub started_at: i64,
    pub is_open: bool,
    /// Its end was not reported, so later edits may be in it.
    pub is_cut_short: bool,
    pub start: Checkpoint,
    /// The tree at its end.
    pub end: String,
    /// Why it cannot be undone.
    pub fault: Option<String>,
    pub has_changes: bool,
    /// What it has changed, but only one of its checkpoints holds, or neither.
    pub left_out: BTreeSet<String>,
    /// What no checkpoint held, and was gone at its end.
    pub vanished: BTreeSet<String>,
    /// The headings of the sessions that worked in the checkout at the same time.
    pub company: BTreeSet<String>,
    pub is_undo: bool,
    /// What the agent has still to be told about an undo.
    pub untold: Option<String>,
}

impl Turn {
    /// Gives the turn its end, and works out what its checkpoints cannot show.
    pub fn close(&mut self, end: Checkpoint, vault: &Vault) -> Result<Vec<Change>> {
        let mut changes = vault.changes(&self.start.tree, &end.tree, true)?;
        self.vanished = self.start.vanished(&end, vault.top());
        let saved: HashSet<String> =
            changes.iter().filter_map(|change| Some(change.old.as_ref()?.blob.clone())).collect();
        let is_hidden = |change: &mut Change| {
            // A file that only stopped being ignored is not new, and an undo must not delete it.
            let was_there = change.new.as_ref().is_some_and(|new| self.start.omits(&new.path));
            let is_there = change.old.as_ref().is_some_and(|old| end.omits(&old.path));
            let is_unsaved = change.new.as_ref().is_some_and(|new| !saved.contains(&new.blob));
            change.is_at_new_path() && (was_there || is_there)
                || is_unsaved && self.has_moved_in(change)
        };
        let hidden: Vec<String> =
            changes.extract_if(.., is_hidden).map(|change| change.path().to_owned()).collect();
        let skipped = self
            .start
            .skipped_and_changed(&end)
            .into_iter()
            .filter(|path| !self.vanished.contains(path));
        self.left_out = hidden.into_iter().chain(skipped).collect();
        self.has_changes =
            !changes.is_empty() || !self.left_out.is_empty() || !self.vanished.is_empty();
        self.end = end.tree;
        Ok(changes)
    }

    /// A file that is older than the turn has come from where no checkpoint reaches, and may be
    /// the only copy.
    fn has_moved_in(&self, change: &Change) -> bool {
        let data = self.top.join(change.path()).symlink_metadata().ok();
        let (Some(data), Some(start)) = (data, self.start.begun_at) else { return false };
        let is_unwritten = data.modified().is_ok_and(|time| time + COARSEST_CLOCK < start);
        let is_older = data.created().map_or(is_unwritten, |time| time < start);
        // A copy can keep its time of writing, and an edit its time of birth.
        is_older && change.old.is_none() || is_unwritten && (is_older || !self.vanished.is_empty())
    }

    /// With `has_text`, each has its part of the patch.
    pub fn changes(&self, vault: &Vault, has_text: bool) -> Result<Vec<Change>> {
        // An undo that was cut off may have done half of a rename.
        let (trees, finds_renames) = ((self.start.tree.as_str(), self.end.as_str()), !self.is_undo);
        let changes = if has_text {
            vault.patch(trees.0, trees.1, finds_renames)
        } else {
            vault.changes(trees.0, trees.1, finds_renames)
        };
        let mut changes = changes?;
        changes.retain(|change| !self.left_out.contains(change.path()));
        Ok(changes)
    }
}

/// The folder whose files a session in `folder` is taken to work on.
pub fn top_of(folder: &Path) -> Result<PathBuf> {
    let home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_else(|| "/".into());
    // A repository of dotfiles is not the checkout of all that lies under it.
    let mut tops = crate::repository::top(folder).into_iter().chain([folder]);
    tops.find(|top| !home.starts_with(top))
        .map(Path::to_owned)
        .with_context(|| t!("turn.home").into_owned())
}

/// The same, if it is the top of a git checkout.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    top_of(folder).ok().filter(|top| crate::repository::top(top) == Some(top))
}
