//! Makes a pipeline's worktree, commits in it, and pushes from it.

use anyhow::{Context, Result, anyhow, bail, ensure};
use engine::model::pipeline::{Commit, Pipeline, Remote, WORKTREE_PREFIX, Workplace};
use engine::rules::OWN_FOLDER;
use globset::GlobSet;
use rust_i18n::t;

use super::shell::Shell;
use crate::checkpoints::worktree::Worktree;
use crate::checkpoints::{Git, SAFE_SETTINGS, repository_of};

/// A changed line with one of these has most likely changed a test, whatever its file is called.
const TEST_WORDS: &str = r"-G#\[(test|ignore|cfg\(test)|assert|expect\(|\.(skip|only)\(";

const MAX_IGNORED: usize = 200;
/// These references belong to one worktree. They hold the commit on which its unpushed work lies,
/// and the remote's commit as it was last seen.
const BELOW_OURS: &str = "refs/worktree/below-ours";
const FETCHED: &str = "refs/worktree/fetched";

/// This call blocks.
pub fn prepare(pipeline: &Pipeline, to_copy: &GlobSet) -> Result<Workplace> {
    let folder = &pipeline.order.folder;
    let origin = repository_of(folder)
        .with_context(|| t!("focus.needs_repository", folder = folder.display()).into_owned())?;
    let ask = |arguments: &[&str]| {
        Git::at(&origin).line(arguments).map_err(|_| anyhow!(t!("focus.needs_branch").into_owned()))
    };
    let base_branch = ask(&["symbolic-ref", "--short", "HEAD"])?;
    let base_commit = ask(&["rev-parse", "--verify", "HEAD"])?;
    // After a crash, an earlier try may have left a worktree of its own.
    let retry = if pipeline.serial > 1 { format!("-{}", pipeline.serial) } else { String::new() };
    let name = format!("{WORKTREE_PREFIX}{}{retry}", pipeline.id);
    let (worktree, folder) = Worktree::make(&origin, folder, &name, to_copy)?;
    let Worktree { path: root, branch, copied, .. } = worktree;
    Ok(Workplace { root, folder, branch, base_branch, base_commit, copied })
}

impl Shell<'_> {
    /// No hook runs, since the agent can write hooks and nobody has approved those.
    pub(super) async fn git(&self, arguments: &[&str]) -> Result<String> {
        let settings = SAFE_SETTINGS.into_iter().flat_map(|setting| ["-c", setting]);
        self.run("git", &settings.chain(arguments.iter().copied()).collect::<Vec<_>>()).await
    }

    /// Gives the last commit that the remote has, or else the base.
    async fn last_published(&self) -> Result<String> {
        for name in [FETCHED, BELOW_OURS] {
            if self.git(&["merge-base", "--is-ancestor", name, "HEAD"]).await.is_ok() {
                return self.git(&["rev-parse", name]).await;
            }
        }
        Ok(self.place.base_commit.clone())
    }

    /// Makes one commit of all that is unpushed, so that a push holds no file that has come and gone.
    pub async fn commit(&self, message: &str) -> Result<()> {
        let branch =
            self.git(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await.unwrap_or_default();
        ensure!(
            branch == self.place.branch,
            "the worktree has left its branch {}",
            self.place.branch
        );
        self.git(&["add", "--all"]).await?;
        let below = self.last_published().await?;
        // A copy such as `.env` is private, also if the worktree's own rules do not ignore it.
        if !self.place.copied.is_empty() {
            let reset = ["--literal-pathspecs", "reset", "--quiet", &below, "--"].into_iter();
            self.git(&Vec::from_iter(reset.chain(self.place.copied.iter().map(String::as_str))))
                .await?;
        }
        let has_staged =
            async || anyhow::Ok(!self.git(&["diff", "--cached", "--name-only"]).await?.is_empty());
        let parents = self.git(&["log", "-1", "--format=%P"]).await?;
        if parents != below || has_staged().await? {
            self.git(&["reset", "--soft", &below]).await?;
            if has_staged().await? {
                self.git(&["commit", "--quiet", "--message", message]).await?;
            }
        }
        Ok(())
    }

    /// Describes the commit that the worktree is at.
    pub async fn head(&self) -> Result<Commit> {
        let id = self.git(&["rev-parse", "HEAD"]).await?;
        let paths = async |filter: &[&str]| {
            let diff =
                ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv"];
            let names =
                self.git(&[&diff, filter, &[&self.place.base_commit, &id]].concat()).await?;
            anyhow::Ok(names.split_terminator('\0').map(str::to_owned).collect())
        };
        let with_changed_tests = paths(&["--diff-filter=MD", TEST_WORDS]).await?;
        let ignored = self
            .git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
            .await?;
        let ignored = ignored.split_terminator('\0').filter(|path| !path.contains(OWN_FOLDER));
        let ignored = ignored.take(MAX_IGNORED).map(str::to_owned).collect();
        Ok(Commit { paths: paths(&[]).await?, with_changed_tests, ignored, id })
    }

    /// Gives the committed files that have changed since their commit.
    pub async fn changed_files(&self) -> Result<String> {
        self.git(&["diff", "--name-only", "--no-ext-diff", "HEAD"]).await
    }

    /// Gives the remote of the base branch, or else `origin`, or else the only one.
    pub(super) async fn remote(&self) -> Result<Option<Remote>> {
        let Workplace { base_branch, base_commit, .. } = self.place;
        let listed = self.git(&["remote"]).await?;
        let all: Vec<&str> = listed.lines().collect();
        let tracked = self
            .git(&["config", &format!("branch.{base_branch}.remote")])
            .await
            .unwrap_or_default();
        let only = all.first().copied().filter(|_| all.len() == 1);
        let Some(name) = [&*tracked, "origin"].into_iter().find(|name| all.contains(name)).or(only)
        else {
            return Ok(None);
        };
        let url = self.git(&["remote", "get-url", "--push", name]).await?;
        let lacking = self
            .git(&["rev-list", "--count", base_commit, "--not", &format!("--remotes={name}")])
            .await?;
        Ok(Some(Remote { name: name.to_owned(), url, unpushed: lacking.parse()? }))
    }

    /// Pushes this very commit, and never by force.
    pub async fn push(&self, remote: &Remote, commit: &str) -> Result<()> {
        let what = format!("{commit}:refs/heads/{}", self.place.branch);
        self.git(&[
            "push",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "--",
            &remote.name,
            &what,
        ])
        .await?;
        for name in [BELOW_OURS, FETCHED] {
            self.git(&["update-ref", name, commit]).await?;
        }
        Ok(())
    }

    /// Puts the unpushed commit on top of what others have pushed. A conflict changes nothing.
    pub async fn catch_up(&self, remote: &Remote) -> Result<()> {
        let below = self.last_published().await?;
        let url = self.git(&["remote", "get-url", "--push", &remote.name]).await?;
        self.git(&[
            "fetch",
            "--no-tags",
            "--",
            &url,
            &format!("+refs/heads/{}:{FETCHED}", self.place.branch),
        ])
        .await?;
        let theirs = self.git(&["rev-parse", FETCHED]).await?;
        if self.git(&["rebase", "--onto", &theirs, &below]).await.is_err() {
            _ = self.git(&["rebase", "--abort"]).await;
            self.git(&["update-ref", BELOW_OURS, &below]).await?;
            bail!(t!("focus.conflict", commit = theirs).into_owned());
        }
        self.git(&["update-ref", BELOW_OURS, &theirs]).await.map(drop)
    }

    /// Removes the worktree and its branch, unless either holds anything that the merge lacks.
    pub async fn remove_worktree(&self, merged: &str) -> Result<()> {
        let Workplace { root, branch, .. } = self.place;
        for name in [branch, "HEAD"] {
            let tip = self.git(&["rev-parse", name]).await?;
            ensure!(
                tip == merged
                    || self.git(&["merge-base", "--is-ancestor", &tip, merged]).await.is_ok(),
                "it has later commits"
            );
        }
        let shared = self.git(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?;
        // With the user's setting, git might overlook new files and delete them.
        self.git(&[
            "-c",
            "status.showUntrackedFiles=normal",
            "worktree",
            "remove",
            &root.to_string_lossy(),
        ])
        .await?;
        let outside = Workplace { root: shared.into(), ..self.place.clone() };
        Shell { env: self.env, place: &outside }.git(&["branch", "-D", branch]).await.map(drop)
    }
}
