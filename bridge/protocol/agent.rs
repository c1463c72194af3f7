//! The messages that hooks, drivers and MCP servers send to the bridge.

use std::path::{Path, PathBuf};

use engine::conversation::TranscriptEvent;
use engine::model::{
    AgentEvent, AgentInfo, AskRequest, Channel, DriverStatus, SendResult, TurnResult,
};
use engine::rules::ToolCall;
use engine::terminal::Snapshot;
use engine::tools::{FIXED_TOOLS, ToolError, ToolLimits};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::checkpoints::ToolRun;

/// The hook, driver or MCP server that a message comes from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sender {
    /// A tmux server's socket, and the number of a pane.
    pub pane: Option<(PathBuf, u32)>,
    pub folder: String,
    pub program: String,
    /// The agent's own id for its session.
    pub conversation: String,
    /// The sender runs under a daemon that serves several panes, so `pane` may be any of them.
    pub is_shared: bool,
    /// The message that starts a turn. A shared daemon's pane is found by it.
    pub request: Option<String>,
}

impl Sender {
    /// Returns true if what the sender says about itself fits this pane.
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

/// A message from a hook, a driver or an MCP server to the bridge. Each message is acknowledged at
/// once, and then gets one reply.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentMessage {
    /// The reply is an `AgentResponse`, which the sender acknowledges in turn.
    Ask(AskRequest),
    Report(Report),
    /// A tool call that can change files is about to run, or to ask.
    CallStarts {
        written: Vec<PathBuf>,
        named: Vec<PathBuf>,
    },
    CallEnds(ToolRun),
    /// A driver learns of calls without holding its agent up, and reports them afterwards.
    CallsHaveRun(Vec<ToolRun>),
    Notify(String),
    File {
        path: String,
        caption: String,
    },
    /// From here on, each line to the bridge is a [`DriverReport`], and each line from it is a
    /// `DriverCommand`.
    Attach,
    /// The reply is a [`ToolList`].
    ListTools,
    /// The bridge replies again whenever the apps change. `memory` is what the MCP server has given
    /// its agent at the start.
    WatchTools {
        memory: Option<String>,
    },
    /// The replies are [`CallStep`]s.
    CallTool(McpCall),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct McpCall {
    pub name: String,
    pub input: Value,
    /// The limits that the server was started with.
    pub limits: ToolLimits,
}

impl AgentMessage {
    /// Gives the key of the tool that has sent this message, if it belongs to no app.
    pub fn fixed_tool(&self) -> Option<&'static str> {
        let [ask_user, notify, send_file] = FIXED_TOOLS;
        match self {
            AgentMessage::Ask(ask) if ask.channel == Channel::Mcp => Some(ask_user),
            AgentMessage::Notify(_) => Some(notify),
            AgentMessage::File { .. } => Some(send_file),
            _ => None,
        }
    }

    pub fn is_from_mcp_server(&self) -> bool {
        use AgentMessage::*;
        self.fixed_tool().is_some() || matches!(self, ListTools | WatchTools { .. } | CallTool(_))
    }
}

/// What an MCP server may offer to its agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolList {
    pub tools: Vec<ListedTool>,
    /// The limits of the agent's `[[agent]]` and `[[job]]`.
    pub limits: ToolLimits,
    /// The remembered lines, as text for the start of a session.
    pub memory: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedTool {
    pub key: String,
    pub scope: Option<String>,
    /// The tool in the form that MCP has for it.
    pub listing: Value,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallStep {
    /// The tool runs once the sender has acknowledged this. From then on, the sender must never
    /// repeat the call.
    Starts,
    Ended(Result<Value, ToolError>),
}

/// A report about an agent's turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    TurnStarted {
        /// Whether the agent's permission requests can be answered through a hook.
        hook_answers: bool,
        /// The turn begins with one of the agent's own commands, to which no words can be added.
        is_command: bool,
        info: Option<AgentInfo>,
    },
    /// The dialog for this call is on the screen or about to be, and it takes only keys.
    DialogShown(ToolCall),
    /// The tool call with this detail has been carried out.
    CallRan(String),
    TurnEnded(TurnResult),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DriverReport {
    Status(DriverStatus),
    /// This is what became of the last command.
    Done(SendResult),
    /// The agent's own id for its conversation, and what it has done since the last report. A new
    /// connection gets the latest events again.
    Recorded {
        conversation: String,
        events: Vec<TranscriptEvent>,
    },
}

impl From<Report> for AgentEvent {
    fn from(report: Report) -> Self {
        match report {
            Report::TurnStarted { hook_answers, info, .. } => {
                AgentEvent::TurnStarted { hook_answers, info }
            }
            Report::DialogShown(call) => AgentEvent::DialogShown(call),
            Report::CallRan(detail) => AgentEvent::CallRan(detail),
            Report::TurnEnded(result) => AgentEvent::TurnEnded(result),
        }
    }
}
