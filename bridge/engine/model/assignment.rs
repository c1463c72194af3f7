//! The work that a pipeline gives to the runtime, and what comes back.

use bots::Topic;

use super::finding::Finding;
use super::pipeline::{Commit, Failure, Pipeline, Remote, Request, Work, Workplace};
use crate::terminal::PaneId;

/// A piece of work, with the pipeline as it was when the work was given out.
#[derive(Clone)]
pub struct Assignment {
    pub pipeline: Pipeline,
    pub serial: u64,
    pub work: Work,
}

/// What a piece of [`Work`] has brought.
#[derive(Clone, Debug)]
pub enum Done {
    Prepared(Workplace),
    Launched(PaneId, Option<Topic>),
    Verified(Commit),
    VerificationFailed(Failure),
    /// An error says why no pull request can be opened.
    FoundRemote(Result<Remote, String>),
    /// The pull request has this number and this address.
    Published(u64, String),
    Pushed,
    Looked(Look),
    Updated(Request),
    /// `gh` has taken the merge, which may only have been queued.
    MergeAsked,
    MergeWithdrawn,
    Closed {
        is_worktree_removed: bool,
    },
}

/// The state of a pull request at one moment.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub is_merged: bool,
    pub is_closed: bool,
    pub head: String,
    pub base: String,
    pub obstacle: Option<String>,
    pub passed_checks: usize,
    pub running_checks: Vec<Finding>,
    /// The checks that have ended without passing.
    pub checks: Vec<Finding>,
    pub comments: Vec<Finding>,
}
