//! What a person writes to a session, and where in a chat they have written it.

use bots::{Thread, UserId};
use pane_parser::Mode;
use serde::{Deserialize, Serialize};

/// What can wait for an agent to be at rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Message(String),
    /// One of the agent's own, with its slash.
    Command(String),
    /// On its way it passes through other modes, and its key approves an edit that is being asked.
    Mode(Mode),
}

/// A chat message, with the text that an agent would get from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatMessage {
    pub source: MessageSource,
    pub text: String,
}

/// The chat message that a task has come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MessageSource {
    /// The service's name, and its own name for the message.
    pub id: String,
    /// Its writer had seen what the agent had said before this second.
    pub written_at: i64,
    pub further_parts: usize,
    /// The words in front of the task's text, such as `/say app `. Without them, an edit cannot be
    /// turned into a new text.
    pub command: Option<String>,
    /// What has been added behind the task's text: the paths of its files.
    pub attachments: String,
}

/// A chat message as it reads after an edit.
#[derive(Clone, Debug)]
pub struct Edit {
    pub text: String,
    pub further_parts: usize,
}

/// Where a card is posted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// In its session's thread.
    #[default]
    Own,
    /// Where it was asked for: in this thread, or in the chat itself.
    Asked(Option<Thread>),
    /// In this user's own chat with the bot.
    Direct { user: UserId, thread: Option<Thread> },
}
