//! What an agent's side says to the bridge, and what it gets back.

use std::path::{Path, PathBuf};

use engine::rules::ToolCall;
use engine::terminal::Snapshot;
use engine::{AgentEvent, Channel};
use serde::{Deserialize, Serialize};

use crate::checkpoints::ToolRun;

/// Who is speaking.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sender {
    /// A tmux server's socket, and the number of a pane.
    pub pane: Option<(PathBuf, u32)>,
    pub folder: String,
    pub program: String,
    /// The agent's own id for its session.
    pub conversation: String,
    /// It runs under a daemon that serves several panes, so `pane` may be any of them.
    #[serde(default)]
    pub is_shared: bool,
    /// The message that starts a turn. A shared daemon's pane is found by it.
    #[serde(default)]
    pub request: Option<String>,
}

impl Sender {
    /// Whether the speaker's own account of itself fits this pane.
    pub fn may_be_in(&self, snapshot: &Snapshot) -> bool {
        let is_named = |(socket, number): &(PathBuf, u32)| {
            snapshot.pane.number == *number
                && socket
                    .canonicalize()
                    .is_ok_and(|socket| socket == Path::new(&snapshot.pane.socket))
        };
        let has_program = || snapshot.program().to_lowercase().contains(&self.program);
        snapshot.pane.host.is_none()
            && if self.is_shared { has_program() } else { self.pane.as_ref().is_some_and(is_named) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    /// Gets an acknowledgement, and then a [`AgentResponse`], which it acknowledges in turn.
    Ask(AskRequest),
    Report(AgentEvent),
    /// A tool call that can change files is about to run, or to ask.
    CallStarts {
        written: Vec<PathBuf>,
        named: Vec<PathBuf>,
    },
    CallEnds(ToolRun),
    /// From a driver, which hears of calls without holding its agent up.
    CallsHaveRun(Vec<ToolRun>),
    Notify(String),
    File {
        path: String,
        caption: String,
    },
    /// From here on, each line to the bridge is a [`AgentEvent`], and each from it an order.
    Attach,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskRequest {
    pub channel: Channel,
    pub question: AgentQuestion,
    /// A refusal can carry a reason.
    pub takes_reason: bool,
    /// The agent draws its dialog only once it has the response, so no person is waited for.
    pub is_for_rules: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentQuestion {
    Permission(ToolCall),
    Plan(String),
    /// Without options, it asks for text.
    Choice {
        question: String,
        options: Vec<pane_parser::Choice>,
        is_multi: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentResponse {
    Allow,
    /// With the words for the agent.
    Deny(String),
    Chosen {
        labels: Vec<String>,
        text: Option<String>,
    },
    /// No answer comes this way.
    Pass,
}
