//! This module finds what a turn has changed in a checkout, and undoes it. All of its calls block.

mod attribution;
mod checkpoint;
mod git;
mod head;
mod listing;
mod merge;
mod patch;
mod permissions;
mod repo;
mod undo;
pub mod worktree;
mod write;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
pub use attribution::{Attribution, ToolRun};
use bots::Topic;
pub use checkpoint::{Checkpoint, CheckpointOptions, MAX_FILE_BYTES};
use engine::SessionId;
pub use git::{Git, SAFE_SETTINGS};
pub use head::Head;
pub use patch::{Change, since_commit};
pub use repo::CheckpointRepo;
use rust_i18n::t;
use serde::{Deserialize, Serialize};
pub use undo::{Conflict, UndoPlan};

/// The coarsest timestamp resolution of the file systems that we support.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// The record of an agent's turn or of an undo. An undo is stored like a turn, so that it can be
/// undone too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnRecord {
    pub id: String,
    /// The session's topic, with secrets masked.
    pub topic: Topic,
    pub heading: String,
    pub folder: PathBuf,
    /// The checkout's root folder, at which all paths start.
    pub checkout_root: PathBuf,
    pub started_at: i64,
    pub is_open: bool,
    /// True if the end of the turn was not reported.
    pub is_cut_short: bool,
    pub start: Checkpoint,
    /// Which changes are the agent's. If this is `None`, all of them are, as in an undo.
    pub attribution: Option<Attribution>,
    pub head: Option<Head>,
    /// The agent's own id for its conversation.
    pub conversation: String,
    /// The files whose permissions the agent has changed, with their modes before and after.
    pub changed_modes: BTreeMap<String, (u32, u32)>,
    /// The ignored files that the turn's checkpoints hold. Their text reaches no chat.
    pub ignored_files: BTreeSet<String>,
    /// The git tree at the end of the turn.
    pub end: String,
    /// The reason why the turn cannot be undone.
    pub fault: Option<String>,
    pub has_changes: bool,
    /// The changed paths that only one of the turn's checkpoints holds, or neither.
    pub left_out: BTreeSet<String>,
    /// The paths that no checkpoint held, and that were gone at the end of the turn.
    pub vanished: BTreeSet<String>,
    /// The headings of the sessions that worked in the checkout at the same time.
    pub concurrent_sessions: BTreeSet<String>,
    pub is_undo: bool,
    /// What the agent has still to be told about an undo.
    pub note_for_agent: Option<String>,
}

impl TurnRecord {
    pub fn session(&self) -> SessionId {
        SessionId(self.topic.key.clone())
    }

    /// Gives the turn its end, and works out what its checkpoints cannot show.
    pub fn close(&mut self, end: Checkpoint, repo: &CheckpointRepo) -> Result<Vec<Change>> {
        let mut attribution =
            self.attribution.take().unwrap_or_else(|| Attribution::all_the_agents(&self.start));
        attribution.advance(end.clone(), repo)?;
        self.start.tree.clone_from(&attribution.start);
        self.ignored_files.clone_from(&attribution.ignored_files);
        self.vanished = &self.start.vanished(&end, repo.checkout_root()) - &self.ignored_files;
        let skipped = self.start.skipped_and_changed(&end);
        attribution.spare_copies(!self.vanished.is_empty(), repo)?;

        self.left_out = skipped.into_iter().filter(|path| !self.vanished.contains(path)).collect();
        self.left_out.extend(&attribution.unsaved - &self.ignored_files);
        for from in BTreeSet::from([self.start.tree.clone(), attribution.base.clone()]) {
            let hidden = self.hidden(repo.changes(&from, &end.tree, true)?, &end);
            self.left_out.extend(hidden);
        }
        let moments = self.start.modes_at.zip(end.modes_at);
        let modes = moments.map(|(from, to)| repo.changed_modes(from, to)).unwrap_or_default();
        self.changed_modes = modes
            .into_iter()
            .map(|(path, modes)| (path.to_string_lossy().into_owned(), modes))
            .collect();
        self.changed_modes.retain(|path, _| !attribution.touched_by_others.contains(path));
        self.attribution = Some(Attribution::of_ended_turn(attribution.base));
        self.end = end.tree;

        let changes = self.changes(repo, false)?;
        let is_listed = |path: &&String| changes.iter().any(|change| change.path() == *path);
        self.left_out.extend(self.changed_modes.keys().filter(|path| !is_listed(path)).cloned());
        self.has_changes =
            !changes.is_empty() || !self.left_out.is_empty() || !self.vanished.is_empty();
        Ok(changes)
    }

    /// Gives the paths that only seem to be new or deleted, and that an undo must leave alone.
    fn hidden(&self, changes: Vec<Change>, end: &Checkpoint) -> Vec<String> {
        let saved: HashSet<&str> =
            changes.iter().filter_map(|change| Some(change.old.as_ref()?.blob.as_str())).collect();
        let is_hidden = |change: &&Change| {
            // A file that only stopped being ignored is not new, and an undo must not delete it.
            let was_there = change.new.as_ref().is_some_and(|new| self.start.omits(&new.path));
            let is_there = change.old.as_ref().is_some_and(|old| end.omits(&old.path));
            let is_unsaved =
                change.new.as_ref().is_some_and(|new| !saved.contains(new.blob.as_str()));
            change.is_at_new_path()
                && (was_there || is_there)
                && !self.ignored_files.contains(change.path())
                || is_unsaved && self.has_moved_in(change)
        };
        changes.iter().filter(is_hidden).map(|change| change.path().to_owned()).collect()
    }

    /// A file that is older than the turn has come from where no checkpoint reaches, and may be
    /// the only copy.
    fn has_moved_in(&self, change: &Change) -> bool {
        let data = self.checkout_root.join(change.path()).symlink_metadata().ok();
        let (Some(data), Some(start)) = (data, self.start.begun_at) else { return false };
        let is_unwritten = data.modified().is_ok_and(|time| time + COARSEST_CLOCK < start);
        let is_older = data.created().map_or(is_unwritten, |time| time < start);
        // A copy can keep its modification time, and an edited file keeps its creation time.
        is_older && change.old.is_none() || is_unwritten && (is_older || !self.vanished.is_empty())
    }

    /// Gives the agent's changes, and then the others. With `has_text`, each has its part of the
    /// patch.
    pub fn changes(&self, repo: &CheckpointRepo, has_text: bool) -> Result<Vec<Change>> {
        let [start, base, end] = self.trees();
        let mut changes = self.between(base, end, repo, has_text)?;
        let others = self.between(start, base, repo, has_text)?;
        changes.extend(others.into_iter().map(|change| Change { is_apart: true, ..change }));
        Ok(changes)
    }

    fn between(
        &self,
        old: &str,
        new: &str,
        repo: &CheckpointRepo,
        has_text: bool,
    ) -> Result<Vec<Change>> {
        // An undo that was cut off may have done half of a rename.
        let finds_renames = !self.is_undo;
        let mut changes = match has_text {
            _ if old == new => Vec::new(),
            true => repo.patch(old, new, finds_renames)?,
            false => repo.changes(old, new, finds_renames)?,
        };
        changes.retain(|change| !self.left_out.contains(change.path()));
        Ok(changes)
    }

    /// Gives three trees: the start of the turn, its end without the agent's changes, and its end.
    pub fn trees(&self) -> [&str; 3] {
        let base = self.attribution.as_ref().map_or(&self.start.tree, |own| &own.base);
        [&self.start.tree, base, &self.end]
    }

    /// An ignored file, such as `.env`, is often a secret as a whole.
    pub fn hide_ignored_text(&self, changes: &mut [Change]) {
        let is_ignored = |change: &&mut Change| {
            [&change.old, &change.new]
                .into_iter()
                .flatten()
                .any(|file| self.ignored_files.contains(&file.path))
        };
        changes.iter_mut().filter(is_ignored).for_each(|change| change.text.clear());
    }
}

/// Gives the folder whose files a session in `folder` is taken to work on.
pub fn checkout_root_of(folder: &Path) -> Result<PathBuf> {
    let home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_else(|| "/".into());
    // A repository of dotfiles is not the checkout of all that lies under it.
    let mut checkout_roots = crate::repository::checkout_root(folder).into_iter().chain([folder]);
    checkout_roots
        .find(|checkout_root| !home.starts_with(checkout_root))
        .map(Path::to_owned)
        .with_context(|| t!("turn.home").into_owned())
}

/// Gives the result of [`checkout_root_of`], if that is the root of a git checkout.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    checkout_root_of(folder).ok().filter(|checkout_root| {
        crate::repository::checkout_root(checkout_root) == Some(checkout_root)
    })
}
