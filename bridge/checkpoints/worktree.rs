//! A session gets a git worktree of its own while another turn holds its checkout.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use engine::rules::{OWN_FOLDER, WORKTREES};
use globset::GlobSet;
use serde::{Deserialize, Serialize};

use super::git::Git;
use super::listing;
use crate::files;

/// The flags for `cp`. They ask for copy-on-write where the file system has it.
const COPY_FLAGS: [&str; 2] =
    if cfg!(target_os = "macos") { ["-Rp", "-c"] } else { ["-a", "--reflink=auto"] };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
    /// The checkout that the worktree was made from.
    pub origin: PathBuf,
    /// The tmux session that the worktree was made for.
    pub session: String,
    /// The ignored files that were copied into the worktree.
    pub copied: Vec<String>,
    /// The time at which those files had been copied, since 1970.
    copied_at: Duration,
    /// True if the session is over, and the user has been told that the worktree stays.
    #[serde(default)]
    pub is_left: bool,
}

impl Worktree {
    /// Makes a worktree at the origin's HEAD, and gives it with its counterpart of `folder`. A
    /// failure leaves nothing behind.
    pub fn make(
        origin: &Path,
        folder: &Path,
        session: &str,
        to_copy: &GlobSet,
    ) -> Result<(Self, PathBuf)> {
        let git = Git::at(origin);
        let is_wanted = |path: &String| {
            to_copy.is_match(path)
                || Path::new(path).file_name().is_some_and(|name| to_copy.is_match(name))
        };
        let copied = listing::ignored(&git)?.into_iter().filter(is_wanted).collect();
        let path = origin.join(files::make_own_folder(origin, WORKTREES)?).join(session);
        let branch = format!("panetap/{session}");
        let origin = origin.to_owned();
        let session = session.to_owned();
        let worktree = Worktree {
            path,
            branch,
            origin,
            session,
            copied,
            copied_at: Duration::ZERO,
            is_left: false,
        };
        git.run(&["branch", "--no-track", &worktree.branch, "HEAD"])?;
        match worktree.fill(folder) {
            Ok(folder) => Ok((Worktree { copied_at: UNIX_EPOCH.elapsed()?, ..worktree }, folder)),
            Err(error) => {
                _ = git.run(&["worktree", "remove", "--force", &worktree.path.to_string_lossy()]);
                _ = git.run(&["branch", "-D", &worktree.branch]);
                Err(error)
            }
        }
    }

    /// Gives whether the worktree is gone. It stays if anything in it is not also in its origin.
    pub fn remove_if_spent(&self) -> Result<bool> {
        if !self.path.exists() {
            return Ok(true);
        }
        let (origin, own) = (Git::at(&self.origin), Git::at(&self.path));
        let is_merged =
            |commit: &str| origin.run(&["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok();
        let is_clean = own
            .run(&[
                "status",
                "--porcelain",
                "--untracked-files=normal",
                "--ignore-submodules=none",
            ])?
            .is_empty();
        let is_copy = |path: &String| {
            self.copied.contains(path) && is_untouched(&self.path.join(path), self.copied_at)
        };
        let is_spent = is_clean
            && is_merged(&own.line(&["rev-parse", "HEAD"])?)
            && is_merged(&self.branch)
            && listing::ignored(&own)?.iter().all(is_copy)
            && !listing::submodules(&own)?
                .iter()
                .any(|name| listing::has_entries(&self.path.join(name)));
        if is_spent {
            origin.run(&["worktree", "remove", &self.path.to_string_lossy()])?;
            _ = origin.run(&["branch", "-d", &self.branch]);
        }
        Ok(is_spent)
    }

    fn fill(&self, folder: &Path) -> Result<PathBuf> {
        Git::at(&self.origin).run(&[
            "worktree",
            "add",
            &self.path.to_string_lossy(),
            &self.branch,
        ])?;
        for name in &self.copied {
            let (from, to) = (self.origin.join(name), self.path.join(name));
            std::fs::create_dir_all(to.parent().context("no folder")?)?;
            let copied = std::process::Command::new("cp")
                .args(COPY_FLAGS)
                .args([from, to])
                .output()
                .context("cannot run cp")?;
            ensure!(
                copied.status.success(),
                String::from_utf8_lossy(&copied.stderr).trim().to_owned()
            );
        }
        let within = folder.strip_prefix(&self.origin)?;
        ensure!(self.path.join(within).is_dir(), "{} is in no commit", within.display());
        Ok(self.path.join(within).components().collect())
    }
}

/// Gives whether a turn in one of these checkouts can change files that the other's checkpoints
/// hold.
pub fn overlap(one: &Path, other: &Path) -> bool {
    let holds = |outer: &Path, inner: &Path| {
        inner.strip_prefix(outer).is_ok_and(|within| within.iter().all(|name| name != OWN_FOLDER))
    };
    holds(one, other) || holds(other, one)
}

/// Gives whether the path and all that is in it are unchanged since that time. It goes by the
/// ctime, which no program can set back.
fn is_untouched(path: &Path, since: Duration) -> bool {
    let Ok(data) = path.symlink_metadata() else { return false };
    let all_within = || {
        std::fs::read_dir(path).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| is_untouched(&entry.path(), since)))
        })
    };
    Duration::new(data.ctime() as u64, data.ctime_nsec() as u32) <= since
        && (!data.is_dir() || all_within())
}
