//! What an agent's side says to the bridge, and what it gets back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engine::{Channel, Heard};
use crate::rules::Call;

/// Who is speaking.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Whence {
    /// A tmux server's socket, and the number of a pane.
    pub pane: Option<(PathBuf, u32)>,
    pub folder: String,
    pub program: String,
    /// The agent's own id for its session.
    pub conversation: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    /// Gets an acknowledgement, and then a [`Response`], which it acknowledges in turn.
    Ask(Asking),
    Report(Heard),
    Notify(String),
    File {
        path: String,
        caption: String,
    },
    /// From here on, each line to the bridge is a [`Heard`], and each from it an order.
    Attach,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asking {
    pub channel: Channel,
    pub question: Question,
    /// A refusal can carry a reason.
    pub takes_reason: bool,
    /// The agent draws its dialog only once it has the response, so no person is waited for.
    pub is_for_rules: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Permission(Call),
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
pub enum Response {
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
