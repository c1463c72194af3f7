//! This module records the branch that a turn has started on, so that an undo never writes that
//! branch's files over another's.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::git::Git;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    /// The branch's name, or `None` where a commit is checked out without a branch.
    branch: Option<String>,
    /// The id of the commit that is checked out. It is empty before the first commit.
    commit: String,
    /// The names of all local branches at that time.
    branches: BTreeSet<String>,
    /// The commits at the tips of those branches.
    tips: BTreeSet<String>,
}

impl Head {
    /// Gives `None` outside a repository.
    pub fn of(checkout_root: &Path) -> Option<Head> {
        let git = Some(Git::at(checkout_root)).filter(|_| checkout_root.join(".git").exists())?;
        let branches = git
            .line(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"])
            .ok()?;
        let (tips, branches) = branches
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(tip, name)| (tip.to_owned(), name.to_owned()))
            .unzip();
        Some(Head {
            branch: git.line(&["branch", "--show-current"]).ok().filter(|name| !name.is_empty()),
            commit: git.line(&["rev-parse", "--verify", "HEAD"]).unwrap_or_default(),
            branches,
            tips,
        })
    }

    /// Fails if the checkout has moved to other work since. A new branch that goes on from here is
    /// the same work, and gets a line for the preview.
    pub fn compare(&self, checkout_root: &Path) -> Result<Option<String>> {
        let Some(now) = Head::of(checkout_root) else { return Ok(None) };
        let (from, to) = (self.name(), now.name());
        if from == to {
            return Ok(None);
        }
        let is_new = match &now.branch {
            Some(branch) => !self.branches.contains(branch),
            None => self.branch.is_none(),
        };
        let git = Git::at(checkout_root);
        let goes_on = self.commit.is_empty()
            || git.run(&["merge-base", "--is-ancestor", &self.commit, "HEAD"]).is_ok();
        // A branch that was made from another, or from a remote one, has commits from before the
        // turn.
        let earlier: Vec<&str> =
            self.tips.iter().map(String::as_str).chain(["--remotes"]).collect();
        let count = |more: &[&str]| {
            git.line(&[&["rev-list", "--count", "HEAD", "--not", &self.commit], more].concat()).ok()
        };
        let is_own = self.commit.is_empty() || count(&[]) == count(&earlier);
        let is_same_work = now.commit == self.commit || is_new && goes_on && is_own;
        ensure!(is_same_work, t!("undo.other_branch", from = from, to = to).into_owned());
        Ok(Some(t!("undo.new_branch", from = from, to = to).into()))
    }

    fn name(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.commit[..self.commit.len().min(7)])
    }
}
