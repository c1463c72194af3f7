//! All of a session that outlasts a restart.

use std::collections::VecDeque;

use bots::Topic;
use serde::{Deserialize, Serialize};

use super::actor::Author;
use super::agent::AgentInfo;
use super::input_status::InputStatus;
use super::message::{MessageSource, Task};
use crate::secrets::{Maskable, Masker};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedSession {
    pub topic: Topic,
    pub heading: String,
    pub is_agent: bool,
    /// The pane's command when the agent was last recognised.
    pub command: Option<String>,
    /// Its process group then.
    pub group: Option<u32>,
    pub agent: Option<AgentInfo>,
    pub is_muted: bool,
    pub is_unread: bool,
    pub has_replied: bool,
    /// Someone has started it or written to it from afar, and will want to know of its end.
    pub is_followed: bool,
    /// Its last message came from afar, and nobody has used its keyboard since.
    pub is_steered: bool,
    pub turn: TurnState,
    /// Digests of the last reply, and of text in the input box that is there by our doing.
    pub last_reply: String,
    pub own_draft: Option<String>,
    pub queue: VecDeque<QueuedInput>,
    /// The keys of the latest tasks.
    pub recent: VecDeque<String>,
}

/// Whether a turn has begun whose end has not been reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TurnState {
    #[default]
    None,
    /// An agent also works while it starts, and has dialogs of its own.
    Perhaps,
    /// A message has been submitted.
    Begun,
    /// It has been seen working on a request.
    Seen,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuedInput {
    pub key: String,
    pub task: Task,
    pub author: Author,
    /// A key of it may have been sent.
    pub has_begun: bool,
    /// Its text has been masked, and is no longer what was written.
    pub is_masked: bool,
    /// It has had to wait, and a card says so.
    #[serde(default)]
    pub has_card: bool,
    #[serde(default)]
    pub source: Option<MessageSource>,
    /// It could answer a question that its writer had not seen, and waits for a tap.
    #[serde(default)]
    pub is_held: bool,
    #[serde(skip)]
    pub shown: Option<InputStatus>,
}

impl QueuedInput {
    pub fn new(key: String, task: Task, source: Option<MessageSource>, author: Author) -> Self {
        QueuedInput {
            key,
            task,
            author,
            has_begun: false,
            is_masked: false,
            has_card: false,
            source,
            is_held: false,
            shown: None,
        }
    }
}

impl Maskable for SavedSession {
    fn mask_with(&mut self, masker: &Masker) {
        self.topic.mask_with(masker);
        self.heading.mask_with(masker);
        for queued in &mut self.queue {
            if let Task::Message(text) | Task::Command(text) = &mut queued.task {
                let masked = masker.mask(text);
                queued.is_masked |= masked != *text;
                *text = masked;
            }
        }
    }
}
