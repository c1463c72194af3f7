//! A checkout's own store of checkpoints: a git folder under the state folder, with the checkout
//! as its work tree.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::git::{Git, joined, line};
use super::patch::{self, Change, Version};
use crate::command::tag;

const FOLDER: &str = "checkpoints";
/// Bytes go in and come out as they are, whatever the checkout's `.gitattributes` say.
const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding !eol !diff\n";

pub struct Vault {
    pub(super) path: PathBuf,
    pub(super) git: Git,
}

impl Vault {
    pub fn of(state_dir: &Path, top: &Path) -> Self {
        let path = state_dir.join(FOLDER).join(tag(&top.to_string_lossy()));
        // The index is only a cache here, and its checksum is much of the time of a checkpoint.
        let git = Git::at(top)
            .with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", "index.skipHash")
            .with("GIT_CONFIG_VALUE_0", "true");
        Vault { git: git.with("GIT_DIR", &path).with("GIT_WORK_TREE", top), path }
    }

    pub(super) fn top(&self) -> &Path {
        &self.git.folder
    }

    pub(super) fn create(&self) -> Result<()> {
        let attributes = self.path.join("info/attributes");
        if fs::read_to_string(&attributes).ok().as_deref() != Some(ATTRIBUTES) {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(self.path.join("info"))?;
            Git::at(&self.path).run(&["init", "--bare", "--template=", "--shared=0600", "."])?;
            fs::write(attributes, ATTRIBUTES)?;
        }
        // Only a crash leaves this behind: one thing at a time works on a vault.
        _ = fs::remove_file(self.path.join("index.lock"));
        Ok(())
    }

    /// Keeps a tree for as long as its turn is kept.
    pub fn keep(&self, turn: &str, name: &str, tree: &str) -> Result<()> {
        self.git.run(&["update-ref", &format!("refs/turns/{turn}/{name}"), tree]).map(drop)
    }

    pub fn forget(&self, turn: &str) -> Result<()> {
        let orders = format!("delete refs/turns/{turn}/start\ndelete refs/turns/{turn}/end\n");
        self.without_checkout().feed(&["update-ref", "--stdin"], orders.into()).map(drop)
    }

    /// Frees the room of all that no turn needs.
    pub fn prune(&self) -> Result<()> {
        self.without_checkout().run(&["prune", "--expire=now"]).map(drop)
    }

    /// Removes the vaults that no checkpoint has been taken in for that long.
    pub fn remove_unused(state_dir: &Path, age: Duration) {
        for vault in fs::read_dir(state_dir.join(FOLDER)).into_iter().flatten().flatten() {
            let used = vault.metadata().and_then(|data| data.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused > age)) {
                _ = fs::remove_dir_all(vault.path());
            }
        }
    }

    pub(super) fn changes(&self, old: &str, new: &str, finds_renames: bool) -> Result<Vec<Change>> {
        self.compare(old, new, finds_renames, &[])
    }

    pub(super) fn patch(&self, old: &str, new: &str, finds_renames: bool) -> Result<Vec<Change>> {
        self.compare(old, new, finds_renames, &["-p"])
    }

    fn compare(
        &self,
        old: &str,
        new: &str,
        finds_renames: bool,
        flags: &[&str],
    ) -> Result<Vec<Change>> {
        let renames = if finds_renames { "-M" } else { "--no-renames" };
        let arguments =
            [&["diff-tree", "-r", renames], &patch::FORMAT[..], flags, &[old, new]].concat();
        patch::parse(&self.without_checkout().run(&arguments)?)
    }

    pub(super) fn read(&self, blob: &str) -> Result<Vec<u8>> {
        self.git.run(&["cat-file", "blob", blob])
    }

    pub(super) fn add(&self, content: Vec<u8>) -> Result<String> {
        self.git.feed(&["hash-object", "-w", "--no-filters", "--stdin"], content).map(line)
    }

    /// Git with an empty index of its own, which lasts as long as the folder.
    pub(super) fn scratch(&self) -> Result<(Git, tempfile::TempDir)> {
        let folder = tempfile::tempdir_in(&self.path)?;
        Ok((self.git.with("GIT_INDEX_FILE", folder.path().join("index")), folder))
    }

    pub(super) fn tree_of<'a>(&self, files: impl Iterator<Item = &'a Version>) -> Result<String> {
        let (git, _index) = self.scratch()?;
        let entries = files.map(|file| format!("{} {}\t{}", file.mode, file.blob, file.path));
        git.feed(&["update-index", "-z", "--index-info"], joined(entries))?;
        git.line(&["write-tree"])
    }

    /// The checkout may have been deleted since.
    fn without_checkout(&self) -> Git {
        Git::at(&self.path).with("GIT_DIR", &self.path)
    }
}
