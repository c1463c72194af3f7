//! Each agent's transcript, and each headless agent's protocol, is read into these events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::usage::Usage;

/// The name of every agent's tool that starts a subagent.
pub const SUBAGENT_TOOL: &str = "Agent";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptEvent {
    /// The id of the message or the call that the event is about. It may be empty.
    pub id: String,
    /// The time of the event, in seconds since 1970.
    pub at: i64,
    /// The name of the subagent that the event belongs to.
    pub subagent: Option<String>,
    pub recorded: Recorded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recorded {
    /// A person has written this.
    Request(String),
    /// The agent has written this, in Markdown.
    Message(String),
    /// The model's service has failed, or a limit has been reached.
    Error(String),
    Interrupted,
    /// The tool and its input go by Claude Code's names. The subject is its command or its file.
    Call {
        tool: String,
        subject: String,
        input: Value,
    },
    CallEnded {
        has_failed: bool,
    },
    /// One of the agent's own commands has printed this.
    CommandOutput(String),
    Compacted,
    /// The message with this id, and all that follows it, has been taken back.
    Rewound,
    Todos(Vec<Todo>),
    Usage(Usage),
    /// A title that a person has given outranks one that the agent has made up.
    Title {
        text: String,
        is_by_person: bool,
    },
    /// A record was too long or damaged.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Todo {
    pub text: String,
    pub state: TodoState,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoState {
    Pending,
    InProgress,
    Completed,
}

impl TranscriptEvent {
    pub fn new(id: &str, at: i64, recorded: Recorded) -> Self {
        TranscriptEvent { id: id.to_owned(), at, subagent: None, recorded }
    }
}
