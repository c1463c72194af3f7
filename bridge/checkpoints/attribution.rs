//! This module tells the agent's changes from those that others make during its turn.
//!
//! A turn has a checkpoint around each tool call and each wait for a person. What has changed
//! between two of them is the agent's only if a tool call was running then. All else is added to
//! the turn's base, so the difference between the base and the end is the agent's work alone.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::patch::{Change, Version};
use super::{COARSEST_CLOCK, Checkpoint, CheckpointRepo};

/// The kernel stamps files by a clock that runs up to one tick behind.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const MAX_WATCHED: usize = 1000;
const ARCHIVES: [&str; 13] =
    ["zip", "tar", "tgz", "gz", "bz2", "xz", "zst", "7z", "rar", "gpg", "age", "bundle", "dump"];

/// The time in which a tool call that can change files was running.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolRun {
    /// The files that the call writes. A shell command names none, and may write any.
    pub files: Vec<PathBuf>,
    pub from: SystemTime,
    pub to: SystemTime,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribution {
    /// The tree at the start, with the changes that are not the agent's.
    pub base: String,
    /// The tree at the start, with the ignored files that have been saved since.
    pub(super) start: String,
    pub last: Checkpoint,
    /// The calls that have ended since `last`.
    pub runs: Vec<ToolRun>,
    /// The files that calls have named. They are saved even if they are ignored.
    pub watched: BTreeSet<String>,
    /// The watched files that are ignored. Their text reaches no chat.
    pub ignored_files: BTreeSet<String>,
    /// The ignored files that calls have changed, and that were not saved first.
    pub(super) unsaved: BTreeSet<String>,
    /// The files whose content the model has written out itself.
    written: BTreeSet<String>,
    /// The files that someone else has touched, if only their permissions.
    pub(super) touched_by_others: BTreeSet<String>,
}

impl ToolRun {
    fn has_changed(&self, checkout_root: &Path, path: &str, since: Option<SystemTime>) -> bool {
        let path = checkout_root.join(path);
        let is_within = |(time, resolution): (SystemTime, Duration)| {
            self.from <= time + resolution && time <= self.to
        };
        // A file that is gone, or has come with its folder, has left its time only on a folder.
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(checkout_root))
            .filter_map(changed_at);
        let is_in_time = match changed_at(&path) {
            Some(own) => is_within(own) || Some(own.0) < since && folders.any(is_within),
            None => folders.next().is_some_and(is_within),
        };
        is_in_time && (self.files.is_empty() || self.files.contains(&path))
    }
}

/// Gives the time at which the file or its metadata last changed, and how much later that may
/// really have been.
fn changed_at(path: &Path) -> Option<(SystemTime, Duration)> {
    let data = path.symlink_metadata().ok()?;
    let since_1970 = Duration::new(data.ctime().try_into().ok()?, data.ctime_nsec() as u32);
    let resolution = if data.ctime_nsec() == 0 { COARSEST_CLOCK } else { CLOCK_TICK };
    Some((SystemTime::UNIX_EPOCH + since_1970, resolution))
}

impl Attribution {
    /// For a turn whose tool calls were not followed. It counts as one call, from its start until now.
    pub(super) fn all_the_agents(start: &Checkpoint) -> Self {
        let run =
            ToolRun { files: Vec::new(), from: SystemTime::UNIX_EPOCH, to: SystemTime::now() };
        Attribution { runs: vec![run], ..Attribution::new(start) }
    }

    pub fn new(start: &Checkpoint) -> Self {
        let tree = start.tree.clone();
        Attribution {
            base: tree.clone(),
            start: tree,
            last: start.clone(),
            ..Attribution::default()
        }
    }

    pub(super) fn of_ended_turn(base: String) -> Self {
        Attribution { base, ..Attribution::default() }
    }

    /// Notes that a call is about to use these files. The next checkpoint must come before it runs.
    pub fn watch(&mut self, checkout_root: &Path, files: &[PathBuf]) {
        let within =
            files.iter().filter_map(|file| file.strip_prefix(checkout_root).ok()?.to_str());
        self.watched
            .extend(within.take(MAX_WATCHED.saturating_sub(self.watched.len())).map(str::to_owned));
    }

    /// Takes in what has changed between the last checkpoint and `now`.
    pub fn advance(&mut self, now: Checkpoint, repo: &CheckpointRepo) -> Result<()> {
        let checkout_root = repo.checkout_root();
        let runs = std::mem::take(&mut self.runs);
        let since = self.last.begun_at;
        let is_agents =
            |path: &str| runs.iter().any(|run| run.has_changed(checkout_root, path, since));
        let named = runs.iter().flat_map(|run| &run.files);
        let named: BTreeSet<String> = named
            .filter_map(|file| Some(file.strip_prefix(checkout_root).ok()?.to_str()?.to_owned()))
            .collect();

        let mut others = match now.tree == self.last.tree {
            true => Vec::new(),
            false => repo.changes(&self.last.tree, &now.tree, false)?,
        };
        // An ignored file that is saved for the first time was there before, and is not new.
        let is_first_saved = |change: &Change| {
            change.old.is_none()
                && now.watched_ignored.contains(change.path())
                && !self.last.watched.contains(change.path())
        };
        let found: Vec<_> =
            others.iter().filter(|change| is_first_saved(change)).map(file_after).collect();
        let count = others.len();
        others.retain(|change| is_first_saved(change) || !is_agents(change.path()));
        self.start = repo.with_files(&self.start, &found)?;
        self.base = match others.len() == count && self.base == self.last.tree {
            true => now.tree.clone(),
            false => self.merged_into_base(&others, repo)?,
        };

        let rewritten = self.last.rewritten_ignored(&now).filter(|path| is_agents(path));
        let in_ignored_folders = named.iter().filter(|path| now.omits(path) && is_agents(path));
        let unsaved =
            rewritten.chain(in_ignored_folders).filter(|path| !self.last.watched.contains(*path));
        self.unsaved.extend(unsaved.cloned().collect::<Vec<_>>());
        let is_touched = |path: &str| {
            changed_at(&checkout_root.join(path)).is_some_and(|(time, _)| Some(time) >= since)
        };
        let by_others = now.read.iter().filter(|path| is_touched(path) && !is_agents(path));
        self.touched_by_others.extend(by_others.cloned());
        self.ignored_files.extend(now.watched_ignored.iter().cloned());
        self.written.extend(named);
        self.last = now;
        Ok(())
    }

    /// Where a change of someone else's overlaps one of the agent's, the whole file is theirs.
    fn merged_into_base(&self, others: &[Change], repo: &CheckpointRepo) -> Result<String> {
        if others.is_empty() {
            return Ok(self.base.clone());
        }
        let agents = repo.changes(&self.base, &self.last.tree, false)?;
        let in_base: BTreeMap<&str, _> =
            agents.iter().map(|change| (change.path(), change.old.as_ref())).collect();
        let mut files = Vec::new();
        for change in others {
            let (old, new) = (change.old.as_ref(), change.new.as_ref());
            let merged =
                repo.merge(old, in_base.get(change.path()).copied().unwrap_or(old), new)?;
            files.push((change.path().to_owned(), merged.unwrap_or(new.cloned())));
        }
        repo.with_files(&self.base, &files)
    }

    /// A command may have packed or converted a file that no checkpoint holds, and then deleted it.
    /// What it has made may be the only copy, so an undo leaves that alone.
    pub(super) fn spare_copies(
        &mut self,
        has_lost_files: bool,
        repo: &CheckpointRepo,
    ) -> Result<()> {
        let may_be_copy = |change: &&Change| {
            let extension = Path::new(change.path()).extension().unwrap_or_default();
            let is_archive = ARCHIVES.iter().any(|own| extension.eq_ignore_ascii_case(own));
            let is_made = change.new.is_some() && (change.old.is_none() || change.lines.is_none());
            is_made && !self.written.contains(change.path()) && (is_archive || has_lost_files)
        };
        let changes = repo.changes(&self.base, &self.last.tree, true)?;
        let spared: Vec<_> = changes.iter().filter(may_be_copy).map(file_after).collect();
        self.base = repo.with_files(&self.base, &spared)?;
        Ok(())
    }

    /// Gives the trees that must stay in the checkpoint repository.
    pub fn trees(&self) -> [&str; 3] {
        [&self.start, &self.base, &self.last.tree]
    }
}

fn file_after(change: &Change) -> (String, Option<Version>) {
    (change.path().to_owned(), change.new.clone())
}
