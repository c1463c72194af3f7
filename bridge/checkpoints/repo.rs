//! Each checkout has its own checkpoint repository. That is a git folder under the state folder,
//! with the checkout as its work tree.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use engine::tag;

use super::git::{Git, joined, line};
use super::patch::{self, Change, Version};

const FOLDER: &str = "checkpoints";
/// Bytes go in and come out as they are, whatever the checkout's `.gitattributes` say.
const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding !eol !diff\n";

pub struct CheckpointRepo {
    pub(super) path: PathBuf,
    pub(super) git: Git,
}

impl CheckpointRepo {
    pub fn of(state_dir: &Path, checkout_root: &Path) -> Self {
        let path = state_dir.join(FOLDER).join(tag(&checkout_root.to_string_lossy()));
        // The index is only a cache here, and its checksum is much of the time of a checkpoint.
        let git = Git::at(checkout_root)
            .with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", "index.skipHash")
            .with("GIT_CONFIG_VALUE_0", "true");
        CheckpointRepo {
            git: git.with("GIT_DIR", &path).with("GIT_WORK_TREE", checkout_root),
            path,
        }
    }

    pub(super) fn checkout_root(&self) -> &Path {
        &self.git.folder
    }

    pub(super) fn create(&self) -> Result<()> {
        let attributes = self.path.join("info/attributes");
        if fs::read_to_string(&attributes).ok().as_deref() != Some(ATTRIBUTES) {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(self.path.join("info"))?;
            Git::at(&self.path).run(&["init", "--bare", "--template=", "--shared=0600", "."])?;
            fs::write(attributes, ATTRIBUTES)?;
        }
        // Only a crash leaves this lock behind, since one task at a time uses the repository.
        _ = fs::remove_file(self.path.join("index.lock"));
        Ok(())
    }

    /// Keeps these trees for as long as their turn is kept.
    pub fn keep(&self, turn: &str, trees: &[&str]) -> Result<()> {
        let trees: BTreeSet<&&str> = trees.iter().collect();
        let commands: String =
            trees.iter().map(|tree| format!("update refs/turns/{turn}/{tree} {tree}\n")).collect();
        self.git.feed(&["update-ref", "--stdin"], commands.into()).map(drop)
    }

    /// Releases all of a turn's trees except those in `kept`.
    pub fn forget(&self, turn: &str, kept: &[&str]) -> Result<()> {
        let git = self.without_checkout();
        let refs = git.line(&[
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            &format!("refs/turns/{turn}/"),
        ])?;
        let unwanted = refs
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter(|(tree, _)| !kept.contains(tree));
        let commands: String = unwanted.map(|(_, name)| format!("delete {name}\n")).collect();
        if commands.is_empty() {
            Ok(())
        } else {
            git.feed(&["update-ref", "--stdin"], commands.into()).map(drop)
        }
    }

    /// Gives the disk space that all checkpoint repositories take, in bytes.
    pub fn room_of_all(state_dir: &Path) -> u64 {
        room_of(&state_dir.join(FOLDER))
    }

    pub fn remove(&self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.path)?)
    }

    /// Deletes all objects that no turn needs.
    pub fn prune(&self) -> Result<()> {
        self.without_checkout().run(&["prune", "--expire=now"]).map(drop)
    }

    /// Removes the checkpoint repositories in which no checkpoint has been taken for `age`.
    pub fn remove_unused(state_dir: &Path, age: Duration) {
        for repo in fs::read_dir(state_dir.join(FOLDER)).into_iter().flatten().flatten() {
            let used = repo.metadata().and_then(|data| data.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused > age)) {
                _ = fs::remove_dir_all(repo.path());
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

    /// Gives a `Git` with an empty index of its own, which lasts as long as the returned folder.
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

    /// Gives the tree with these files put in, or taken out.
    pub(super) fn with_files(
        &self,
        tree: &str,
        files: &[(String, Option<Version>)],
    ) -> Result<String> {
        if files.is_empty() {
            return Ok(tree.to_owned());
        }
        let (git, _index) = self.scratch()?;
        git.run(&["read-tree", tree])?;
        let no_blob = "0".repeat(tree.len());
        let removals = files.iter().map(|(path, _)| format!("0 {no_blob}\t{path}"));
        let additions = files.iter().filter_map(|(path, file)| {
            file.as_ref().map(|file| format!("{} {}\t{path}", file.mode, file.blob))
        });
        git.feed(
            &["update-index", "-z", "--replace", "--index-info"],
            joined(removals.chain(additions)),
        )?;
        git.line(&["write-tree"])
    }

    /// Gives a `Git` that needs no checkout, since the checkout may have been deleted.
    fn without_checkout(&self) -> Git {
        Git::at(&self.path).with("GIT_DIR", &self.path)
    }
}

fn room_of(folder: &Path) -> u64 {
    let room = |entry: fs::DirEntry| {
        let data = entry.metadata().ok()?;
        Some(data.blocks() * 512 + if data.is_dir() { room_of(&entry.path()) } else { 0 })
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(room).sum()
}
