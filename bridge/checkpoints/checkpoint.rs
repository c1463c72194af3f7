//! This module takes a checkpoint. The index of the checkpoint repository knows each file's times,
//! so only what has changed is read.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use engine::rules::OWN_FOLDER;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::CheckpointRepo;
use super::git::{Git, joined};
use super::listing::{self, side_by_side};

pub const MAX_FILE_BYTES: u64 = 5_000_000;
const MAX_FILES: usize = 200_000;
const MAX_NEW_BYTES: u64 = 1_000_000_000;
/// The disk space that checkpoints leave free. On a small disk, they leave a tenth of it.
const KEPT_FREE_BYTES: u64 = 200_000_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub tree: String,
    pub(super) begun_at: Option<SystemTime>,
    /// The length of the notes of permissions when this checkpoint was taken.
    pub(super) modes_at: Option<u64>,
    ignored: BTreeSet<String>,
    /// The files that are too large or cannot be read, each with its [`stamp`].
    skipped: BTreeMap<String, String>,
    /// The stamp of each ignored file that is not within an ignored folder.
    ignored_stamps: BTreeMap<String, String>,
    /// The files that the checkpoint was told to save even if they are ignored.
    pub(super) watched: BTreeSet<String>,
    /// The watched files that were saved although they are ignored.
    pub(super) watched_ignored: BTreeSet<String>,
    /// The files that the checkpoint has read, because their times had changed.
    #[serde(skip)]
    pub(super) read: BTreeSet<String>,
    /// The total size of the files in `read`.
    #[serde(skip)]
    pub new_bytes: u64,
}

/// What a checkpoint may and must save.
pub struct CheckpointOptions<'a> {
    pub is_private: &'a dyn Fn(&Path) -> bool,
    /// These files are saved even if they are ignored.
    pub watched: &'a BTreeSet<String>,
    /// The most bytes that all checkpoints together may take.
    pub budget: u64,
}

/// What a walk of the checkout has found so far.
#[derive(Default)]
struct Found<'a> {
    checkpoint: Checkpoint,
    /// The paths in the index that are untouched, and that no listing has named yet.
    unlisted: HashSet<&'a str>,
    to_read: BTreeSet<String>,
    bytes: u64,
    files: usize,
}

impl Checkpoint {
    pub(super) fn omits(&self, path: &str) -> bool {
        let mut folders = Path::new(path).ancestors().filter_map(Path::to_str);
        self.skipped.contains_key(path) || folders.any(|folder| self.ignored.contains(folder))
    }

    pub(super) fn skipped_and_changed(&self, later: &Checkpoint) -> Vec<String> {
        let paths = self.skipped.keys().chain(later.skipped.keys());
        paths.filter(|path| self.skipped.get(*path) != later.skipped.get(*path)).cloned().collect()
    }

    pub(super) fn rewritten_ignored<'a>(
        &'a self,
        later: &'a Checkpoint,
    ) -> impl Iterator<Item = &'a String> {
        let has_changed = |(path, stamp): &(&String, &String)| {
            later.ignored_stamps.get(*path).is_some_and(|now| now != *stamp)
        };
        self.ignored_stamps.iter().filter(has_changed).map(|(path, _)| path)
    }

    /// Gives the paths that this checkpoint has left out, and that no longer exist.
    pub(super) fn vanished(&self, later: &Checkpoint, checkout_root: &Path) -> BTreeSet<String> {
        let omitted = self.ignored.difference(&later.ignored).chain(self.skipped.keys());
        omitted
            .filter(|path| {
                !later.skipped.contains_key(*path) && own_metadata(checkout_root, path).is_none()
            })
            .cloned()
            .collect()
    }

    /// Drops all that a turn does not need once it has ended for good.
    pub fn keep_only_tree(&mut self) {
        *self = Checkpoint {
            tree: self.tree.clone(),
            begun_at: self.begun_at,
            modes_at: self.modes_at,
            ..Checkpoint::default()
        };
    }
}

impl CheckpointRepo {
    /// Takes a checkpoint. One that fails frees the disk space that it has taken.
    pub fn checkpoint(&self, terms: &CheckpointOptions) -> Result<Checkpoint> {
        let mut has_written = false;
        self.take_checkpoint(terms, &mut has_written).inspect_err(|_| {
            if has_written {
                // The index would keep the new files from being pruned.
                _ = std::fs::remove_file(self.path.join("index"));
                _ = self.prune();
            }
        })
    }

    fn take_checkpoint(
        &self,
        terms: &CheckpointOptions,
        has_written: &mut bool,
    ) -> Result<Checkpoint> {
        self.create()?;
        let mut found = Found::default();
        found.checkpoint.begun_at = Some(SystemTime::now());
        let read_index = || {
            anyhow::Ok([
                self.git.run(&["ls-files", "-z"])?,
                self.git.run(&["diff-files", "-z", "--name-only"])?,
            ])
        };
        let (index, listing) = side_by_side(read_index, || self.list(self.checkout_root()));
        let index = index?;
        let [index, touched] = index.each_ref().map(|output| String::from_utf8_lossy(output));
        found.unlisted = index.split_terminator('\0').collect();
        touched.split_terminator('\0').for_each(|path| _ = found.unlisted.remove(path));

        self.sort_out("", listing?, terms.is_private, &mut found)?;
        self.add_watched(terms, &mut found)?;
        self.ensure_room(found.bytes, terms.budget)?;
        *has_written = true;
        let suspects = found.unlisted.iter().copied().chain(touched.split_terminator('\0'));
        let gone: Vec<&str> = suspects.filter(|path| !found.to_read.contains(*path)).collect();
        if !gone.is_empty() {
            self.git.feed(&["update-index", "-z", "--force-remove", "--stdin"], joined(gone))?;
        }
        if !found.to_read.is_empty() {
            let arguments = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"];
            self.git.feed(&arguments, joined(&found.to_read))?;
        }
        found.checkpoint.modes_at =
            Some(self.note_permissions(found.to_read.iter().map(String::as_str))?);
        let tree = self.git.line(&["write-tree"])?;
        Ok(Checkpoint { tree, read: found.to_read, new_bytes: found.bytes, ..found.checkpoint })
    }

    fn add_watched(&self, terms: &CheckpointOptions, found: &mut Found) -> Result<()> {
        let may_be_saved = |name: &&String| {
            let path = self.checkout_root().join(name);
            found.checkpoint.omits(name)
                && !(terms.is_private)(&path)
                && name.split('/').all(|part| ![".git", OWN_FOLDER].contains(&part))
                && own_metadata(self.checkout_root(), name)
                    .is_some_and(|data| can_be_saved(&path, &data))
        };
        let files: Vec<String> = terms.watched.iter().filter(may_be_saved).cloned().collect();
        found.checkpoint.watched.clone_from(terms.watched);
        found.checkpoint.watched_ignored.extend(files.iter().cloned());
        self.sort_out(
            "",
            listing::FileListing { files, ignored: Vec::new() },
            terms.is_private,
            found,
        )
    }

    /// A full disk would stop the database, and with it every answer.
    fn ensure_room(&self, bytes: u64, budget: u64) -> Result<()> {
        ensure!(bytes <= budget, t!("turn.too_large", limit = budget / 1_000_000).into_owned());
        let disk = rustix::fs::statvfs(&self.path)?;
        let kept_free = KEPT_FREE_BYTES.min(disk.f_blocks * disk.f_frsize / 10);
        let has_room = bytes == 0 || bytes + kept_free <= disk.f_bavail * disk.f_frsize;
        ensure!(has_room, t!("turn.no_room").into_owned());
        Ok(())
    }

    fn list(&self, folder: &Path) -> Result<listing::FileListing> {
        if folder.join(".git").exists() {
            return listing::list(&Git::at(folder));
        }
        let (git, _index) = self.scratch()?;
        listing::list(&git.in_work_tree(folder))
    }

    /// Gives whether the repository at `prefix` names this folder, and leaves out the files in it.
    fn is_nested(&self, prefix: &str, name: &str) -> Result<bool> {
        let path = self.checkout_root().join(name);
        Ok(path.join(".git").exists()
            || listing::has_entries(&path)
                && listing::submodules(&Git::at(&self.checkout_root().join(prefix)))?
                    .iter()
                    .any(|own| *own == name[prefix.len()..]))
    }

    /// Adds each entry of the listing to `found`, as a file to read, to skip or to ignore. `prefix`
    /// leads to the repository that has made the listing.
    fn sort_out(
        &self,
        prefix: &str,
        listing: listing::FileListing,
        is_private: &dyn Fn(&Path) -> bool,
        found: &mut Found,
    ) -> Result<()> {
        found.files += listing.files.len();
        ensure!(found.files <= MAX_FILES, t!("turn.too_many", limit = MAX_FILES).into_owned());
        for name in listing.ignored.iter().map(|path| format!("{prefix}{path}")) {
            let path = self.checkout_root().join(&name);
            if let Some(data) =
                path.symlink_metadata().ok().filter(|data| data.is_file() && !is_private(&path))
            {
                found.checkpoint.ignored_stamps.insert(name.clone(), stamp(&data));
            }
            found.checkpoint.ignored.insert(name);
        }
        for mut name in listing.files {
            name.insert_str(0, prefix);
            if found.unlisted.remove(name.as_str()) {
                continue;
            }
            let path = self.checkout_root().join(&name);
            match own_metadata(self.checkout_root(), &name) {
                // `git clean` can take away the file that hides the inbox and others' worktrees.
                _ if is_private(&path) || name.split('/').any(|part| part == OWN_FOLDER) => {
                    _ = found.checkpoint.ignored.insert(name)
                }
                None if name.contains(char::REPLACEMENT_CHARACTER) => {
                    _ = found.checkpoint.skipped.insert(name, String::new())
                }
                None => {}
                // A submodule's files count like any others.
                Some(data) if data.is_dir() && self.is_nested(prefix, &name)? => {
                    match self.list(&path) {
                        Ok(mut nested) => {
                            nested
                                .ignored
                                .extend(path.join(".git").exists().then(|| ".git".into()));
                            self.sort_out(&format!("{name}/"), nested, is_private, found)?
                        }
                        Err(_) => _ = found.checkpoint.ignored.insert(name),
                    }
                }
                Some(data) if data.is_dir() => {}
                Some(data) if can_be_saved(&path, &data) => {
                    found.bytes += data.len();
                    ensure!(
                        found.bytes <= MAX_NEW_BYTES,
                        t!("turn.too_large", limit = MAX_NEW_BYTES / 1_000_000).into_owned()
                    );
                    found.to_read.insert(name);
                }
                Some(data) => _ = found.checkpoint.skipped.insert(name, stamp(&data)),
            }
        }
        Ok(())
    }
}

/// Gives `None` for a missing file, and for a path that leads through a link to another file.
pub(super) fn own_metadata(checkout_root: &Path, name: &str) -> Option<Metadata> {
    let is_behind_link = Path::new(name)
        .ancestors()
        .skip(1)
        .any(|folder| folder != Path::new("") && checkout_root.join(folder).is_symlink());
    checkout_root.join(name).symlink_metadata().ok().filter(|_| !is_behind_link)
}

pub(super) fn can_be_saved(path: &Path, data: &Metadata) -> bool {
    data.is_symlink() || data.is_file() && data.len() <= MAX_FILE_BYTES && File::open(path).is_ok()
}

/// Gives a text that changes whenever the file does.
pub(super) fn stamp(data: &Metadata) -> String {
    format!("{} {} {} {}.{}", data.ino(), data.mode(), data.len(), data.mtime(), data.mtime_nsec())
}
