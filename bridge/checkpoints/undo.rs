//! This module plans an undo. It saves each file in the checkpoint repository, both as it is and as
//! it is to be, and writes nothing to the checkout.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use engine::command::Part;
use engine::tag;
use rust_i18n::t;
use unicode_normalization::UnicodeNormalization;

use super::checkpoint::{can_be_saved, own_metadata, stamp};
use super::git::{joined, records};
use super::merge::Clash;
use super::patch::{Change, Version};
use super::{CheckpointRepo, TurnRecord};

pub struct UndoPlan {
    /// `before` and `after` are trees of just the files that the undo writes or deletes.
    pub before: String,
    pub after: String,
    pub(super) steps: Vec<UndoStep>,
    /// The `modes_at` of the checkpoint that the undo goes back to.
    pub(super) modes_at: Option<u64>,
    pub(super) changed_modes: BTreeMap<String, (u32, u32)>,
}

pub(super) struct UndoStep {
    pub path: String,
    pub wanted: Option<Version>,
    /// The stamp of the file when the plan was made, if the file existed.
    pub stamp: Option<String>,
}

#[derive(Debug)]
pub struct Conflict {
    pub path: String,
    pub lines: String,
}

/// Each path's file, with its stamp.
type PresentFiles = BTreeMap<String, (Version, String)>;

impl UndoPlan {
    /// Gives a hash that two plans share only if they replace the same content by the same content.
    pub fn seal(&self) -> String {
        seal(&self.before, &self.after)
    }

    pub fn paths(&self) -> Vec<&str> {
        self.steps.iter().map(|step| step.path.as_str()).collect()
    }

    pub fn preview(&self, repo: &CheckpointRepo) -> Result<Vec<Change>> {
        repo.patch(&self.before, &self.after, true)
            .or_else(|_too_long| repo.changes(&self.before, &self.after, true))
    }
}

pub(super) fn seal(before: &str, after: &str) -> String {
    tag(&format!("{before} {after}"))
}

impl CheckpointRepo {
    pub fn plan(&self, turn: &TurnRecord, part: Part) -> Result<Result<UndoPlan, Vec<Conflict>>> {
        let changes = self.chosen(turn, part)?;
        let paths = changes
            .iter()
            .flat_map(|change| [&change.old, &change.new])
            .flatten()
            .map(|version| version.path.as_str());
        let present = self.save_present(paths)?;
        let now = |path: &str| present.get(path).map(|(version, _)| version);

        let mut wanted = BTreeMap::new();
        let mut conflicts = Vec::new();
        for change in &changes {
            let from = change.path();
            let to = change.old.as_ref().map_or(change.path(), |old| &old.path);
            // If the file is not at its new path, the rename may have been undone already.
            let from = if now(from).is_none() { to } else { from };
            let merged = self.merge(change.new.as_ref(), now(from), change.old.as_ref())?;
            match merged
                .map(|merged| merged.map(|merged| Version { path: to.to_owned(), ..merged }))
            {
                Ok(merged) if from == to || now(to).is_none() || now(to) == merged.as_ref() => {
                    wanted.extend([(from, None), (to, merged)]);
                }
                Ok(_) => conflicts.push(Conflict { path: to.to_owned(), lines: String::new() }),
                Err(Clash(lines)) => conflicts.push(Conflict { path: from.to_owned(), lines }),
            }
        }
        wanted.retain(|path, wanted| wanted.as_ref() != now(path));
        let is_deleted = |path: &Path| {
            path.to_str().and_then(|path| wanted.get(path)).is_some_and(Option::is_none)
        };
        let blocked = wanted.iter().filter(|(path, wanted)| {
            wanted.is_some() && self.is_blocked(Path::new(path), &is_deleted)
        });
        conflicts.extend(
            blocked.map(|(path, _)| Conflict { path: (*path).to_owned(), lines: String::new() }),
        );
        if !conflicts.is_empty() {
            return Ok(Err(conflicts));
        }

        let before = self.tree_of(wanted.keys().filter_map(|path| now(path)))?;
        let after = self.tree_of(wanted.values().flatten())?;
        let step = |(path, wanted): (&str, _)| UndoStep {
            path: path.to_owned(),
            wanted,
            stamp: present.get(path).map(|(_, stamp)| stamp.clone()),
        };
        let steps = wanted.into_iter().map(step).collect();
        Ok(Ok(UndoPlan {
            before,
            after,
            steps,
            modes_at: turn.start.modes_at,
            changed_modes: turn.changed_modes.clone(),
        }))
    }

    fn chosen(&self, turn: &TurnRecord, part: Part) -> Result<Vec<Change>> {
        let unknown = || t!("refusal.not_open").into_owned();
        let [start, base, end] = turn.trees();
        let file = match part {
            Part::AgentChanges => return turn.between(base, end, self, false),
            Part::AllChanges => return turn.between(start, end, self, false),
            Part::File(file) | Part::Hunk(file, _) => file,
        };
        let changes = turn.changes(self, matches!(part, Part::Hunk(..)))?;
        let mut change = changes.into_iter().nth(file).with_context(unknown)?;
        if let Part::Hunk(_, hunk) = part {
            let hunk = change
                .hunks()
                .into_iter()
                .nth(hunk)
                .filter(|_| change.is_edit())
                .with_context(unknown)?;
            let (old, new) = change.old.as_ref().zip(change.new.as_ref()).with_context(unknown)?;
            change.old = Some(self.without_hunk(old, new, &hunk)?);
        }
        Ok(vec![change])
    }

    /// Saves the files at these paths as they are, even those that have become ignored.
    fn save_present<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Result<PresentFiles> {
        let mut stamps = BTreeMap::new();
        for path in paths {
            match own_metadata(self.checkout_root(), path).filter(|data| !data.is_dir()) {
                Some(data) if can_be_saved(&self.checkout_root().join(path), &data) => {
                    _ = stamps.insert(path, stamp(&data))
                }
                Some(_) => bail!(t!("undo.unsaved", path = path).into_owned()),
                None => {}
            }
        }
        self.drop_aliases(&mut stamps);
        self.note_permissions(stamps.keys().copied())?;
        let (git, _index) = self.scratch()?;
        git.feed(&["update-index", "-z", "--add", "--stdin"], joined(stamps.keys()))?;
        let entry = |record: &String| {
            let (fields, path) = record.split_once('\t')?;
            let [mode, blob, _] =
                fields.split(' ').map(str::to_owned).collect::<Vec<_>>().try_into().ok()?;
            Some((
                path.to_owned(),
                (Version { path: path.to_owned(), mode, blob }, stamps.get(path)?.clone()),
            ))
        };
        records(&git.run(&["ls-files", "-z", "--stage"])?)
            .iter()
            .map(entry)
            .collect::<Option<_>>()
            .context("git's listing is malformed")
    }

    /// Where a disk ignores case, both names of a renamed file lead to it. Only one is there.
    fn drop_aliases(&self, stamps: &mut BTreeMap<&str, String>) {
        let folded = |path: &str| path.to_lowercase().nfc().collect::<String>();
        let mut names = BTreeMap::<String, usize>::new();
        stamps.keys().for_each(|path| *names.entry(folded(path)).or_default() += 1);
        let is_listed = |path: &Path| {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else { return true };
            let entries = self.checkout_root().join(folder).read_dir().into_iter().flatten();
            entries.flatten().any(|entry| entry.file_name() == name)
        };
        stamps.retain(|path, _| {
            names[&folded(path)] == 1 || Path::new(path).ancestors().all(is_listed)
        });
    }

    /// Gives whether something that the undo keeps stands where a file, or one of its folders, must
    /// go.
    fn is_blocked(&self, path: &Path, is_deleted: &dyn Fn(&Path) -> bool) -> bool {
        let is_folder = |path: &Path| {
            own_metadata(self.checkout_root(), &path.to_string_lossy()).map(|data| data.is_dir())
        };
        let mut folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        folders.any(|folder| is_folder(folder) == Some(false) && !is_deleted(folder))
            || is_folder(path) == Some(true) && !self.is_emptied(path, is_deleted)
    }

    fn is_emptied(&self, folder: &Path, is_deleted: &dyn Fn(&Path) -> bool) -> bool {
        let goes = |entry: std::fs::DirEntry| {
            let path = folder.join(entry.file_name());
            is_deleted(&path)
                || entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && self.is_emptied(&path, is_deleted)
        };
        std::fs::read_dir(self.checkout_root().join(folder))
            .is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(goes)))
    }
}
