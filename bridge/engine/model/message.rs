//! These types hold what a person writes to a session, and where in a chat they have written it.

use bots::{Thread, UserId};
use pane_parser::Mode;
use serde::{Deserialize, Serialize};

/// An input that can wait in the queue until an agent is at rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Message(String),
    /// One of the agent's own commands, with its slash.
    Command(String),
    /// A change of mode. It must wait because it passes through other modes, and because its key
    /// would approve an edit that the agent is asking about.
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
    /// The service's name, followed by that service's id for the message.
    pub id: String,
    /// The second in which the message was written. Its writer had seen what the agent had said
    /// before then.
    pub written_at: i64,
    pub further_parts: usize,
    /// The words in front of the task's text, such as `/say app `. Without them, an edit cannot be
    /// turned into a new text.
    pub command: Option<String>,
    /// The paths of the message's files, which have been added behind the task's text.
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
    /// The card goes to its session's thread.
    #[default]
    Own,
    /// The card goes where it was asked for: to this thread, or to the chat itself.
    Asked(Option<Thread>),
    /// The card goes to this user's own chat with the bot.
    Direct { user: UserId, thread: Option<Thread> },
}
