//! A pipeline takes one goal to a merged pull request. This is all that is stored of it.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use bots::Topic;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::terminal::PaneId;

/// The service that the audit trail names for a pipeline's messages to its agents.
pub const SERVICE: &str = "focus";
/// The start of the name of each pipeline's worktree.
pub const WORKTREE_PREFIX: &str = "focus-";

/// All text in it has been masked on its way in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pipeline {
    pub id: String,
    pub order: Order,
    pub started_at: i64,
    pub stage: Stage,
    pub step: Step,
    /// Counts the pieces of work and the messages, so that a late result of an earlier one is dropped.
    pub serial: u64,
    /// Counts the gates, and so names each one's card.
    pub gates: u64,
    pub place: Option<Workplace>,
    pub builder: Option<PaneId>,
    pub reviewer: Option<PaneId>,
    /// The builder's thread, in which the gates stand.
    pub topic: Option<Topic>,
    pub plan: Plan,
    /// The last commit that has passed the plan's commands.
    pub verified: Commit,
    /// What the next message adds: a person's instruction, or what was wrong with the last reply.
    pub wish: Option<String>,
    pub complaint: Option<String>,
    /// The agent's claim that no task is left. Alone, it ends nothing.
    pub is_claimed_done: bool,
    pub counts: Counts,
    pub last_failure: Option<String>,
    pub unsorted: VecDeque<Finding>,
    pub accepted: Vec<Finding>,
    /// The keys of the findings that are not to be raised again.
    pub settled: BTreeSet<String>,
    pub draft: Draft,
    pub remote: Remote,
    pub pull: Option<Pull>,
    pub is_worktree_removed: bool,
}

/// What a person has asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub goal: String,
    pub folder: PathBuf,
    pub agent: String,
    pub reviewer: String,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub build: u32,
    pub review: u32,
    pub pull_request: u32,
    /// The seconds between two looks at the pull request.
    pub poll: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// The failed verifications since the last that has passed.
    pub failures: u32,
    pub build_turns: u32,
    pub reviews: u32,
    pub pull_fixes: u32,
    pub failed_looks: u32,
    pub strangers_comments: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Plan,
    Build,
    Review,
    Pr,
    PrReview,
    Merge,
    Done,
}

/// What the pipeline is waiting for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Work(Work),
    Turn { request: Request, is_submitted: bool },
    Gate(Gate),
    Over(Ending),
}

impl Default for Step {
    fn default() -> Self {
        Step::Work(Work::Prepare)
    }
}

/// What panetap does itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    /// Makes the worktree.
    Prepare,
    /// Starts the agent that is to get this request.
    Launch(Request),
    /// Commits what the agent has left, and runs the plan's commands.
    Verify,
    /// Finds out whether a pull request can be opened.
    FindRemote,
    /// Pushes the verified commit, and opens the pull request.
    Publish,
    Push,
    /// Reads the pull request after this many seconds.
    Look(i64),
    /// Takes in what others have pushed, and adds the logs of failed checks to this request.
    Update(Request),
    Merge(String),
    /// Takes back a merge that GitHub has put off, since something has changed.
    WithdrawMerge,
    /// Closes these agents. With `true`, it then removes the worktree.
    Close(Vec<PaneId>, bool),
}

/// What an agent is asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Plan,
    Build,
    Repair(Failure),
    Review,
    Fix(Vec<Finding>),
    /// It is to do what the person's wish says.
    Follow,
    Draft,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Gate {
    Plan,
    /// It is about the first of the unsorted findings.
    Finding,
    Publish,
    Merge(String),
    Blocked {
        cause: Cause,
        detail: String,
        retry: Box<Step>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    SameFailure,
    TooManyFailures,
    TooManyTurns,
    NothingChanged,
    TooManyReviews,
    TooManyFixes,
    NoReport,
    AgentError,
    AgentEnded,
    TurnStopped,
    NotDelivered,
    CutOff,
    WorkFailed,
    PullClosed,
    NotMerged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Merged,
    /// There is no way to a pull request, for this reason.
    Branch(String),
    Stopped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub tasks: Vec<String>,
    #[serde(default)]
    pub verify: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub title: String,
    #[serde(default)]
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workplace {
    pub root: PathBuf,
    /// The counterpart of the order's folder in the worktree.
    pub folder: PathBuf,
    pub branch: String,
    pub base_branch: String,
    pub base_commit: String,
    /// The ignored files and folders that were copied from the checkout. No commit takes them in.
    #[serde(default)]
    pub copied: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The files in which it differs from the base.
    pub paths: Vec<String>,
    /// Those of them in which a test or an assertion has been changed or removed.
    pub with_changed_tests: Vec<String>,
    /// The files and folders in the worktree that git leaves out.
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub command: String,
    /// This is `None` if the command has run out of time.
    pub status: Option<i32>,
    pub output: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub name: String,
    pub url: String,
    /// How many of the base's commits the remote lacks. A push takes them along.
    pub unpushed: u32,
}

/// What is known of the pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pull {
    pub number: u64,
    pub url: String,
    pub head: String,
    pub head_seen_at: i64,
    /// The branch that it would be merged into.
    pub base: String,
    /// The last round of fixes has changed no file.
    pub is_unfixed: bool,
    /// The head before our last push. GitHub may go on showing it for a moment.
    pub replaced: Option<String>,
    pub has_had_checks: bool,
    pub passed_checks: usize,
    /// The checks whose failure the agent has been sent.
    pub failed_checks: BTreeSet<String>,
    /// Why GitHub may refuse a merge, in its own word.
    pub obstacle: Option<String>,
    /// The commit that a person has just approved. It is good for the next look alone.
    pub approved: Option<String>,
    /// The looks since a merge was asked for. While this is set, GitHub may merge at any time.
    pub looks_since_merge: Option<u32>,
}

impl Pipeline {
    pub fn is_over(&self) -> bool {
        matches!(self.step, Step::Over(_))
    }

    /// Gives the pane of the agent that gets such a request.
    pub fn pane_for(&self, request: &Request) -> Option<&PaneId> {
        if *request == Request::Review { self.reviewer.as_ref() } else { self.builder.as_ref() }
    }

    pub fn agent_for(&self, request: &Request) -> &str {
        if *request == Request::Review { &self.order.reviewer } else { &self.order.agent }
    }
}
