//! All of a session that outlasts a restart.

use std::collections::VecDeque;

use bots::Topic;
use pane_parser::Mode;
use serde::{Deserialize, Serialize};

use super::cards::InputStatus;
use crate::command::tag;
use crate::context::Context;
use crate::model::{Actor, Author};
use crate::secrets::Masker;
use crate::terminal::PaneId;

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
    pub is_muted: bool,
    pub is_unread: bool,
    pub has_replied: bool,
    /// Someone has started it or written to it from afar, and will want to know of its end.
    pub is_followed: bool,
    /// Its last message came from afar, and nobody has used its keyboard since.
    pub is_steered: bool,
    pub work: Work,
    /// Digests of the last reply, and of text in the input box that is there by our doing.
    pub last_reply: String,
    pub own_draft: Option<String>,
    pub queue: VecDeque<Queued>,
    /// The keys of the latest tasks.
    pub recent: VecDeque<String>,
}

/// Whether a turn has begun whose end has not been reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    #[default]
    None,
    /// An agent also works while it starts, and has dialogs of its own.
    Perhaps,
    /// A message has been submitted.
    Begun,
    /// It has been seen working on a request.
    Seen,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queued {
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
    pub source: Option<Source>,
    /// It could answer a question that its writer had not seen, and waits for a tap.
    #[serde(default)]
    pub is_held: bool,
    #[serde(skip)]
    pub shown: Option<InputStatus>,
}

/// The chat message that a task has come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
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

impl Queued {
    pub fn new(key: String, task: Task, source: Option<Source>, actor: &Actor) -> Self {
        Queued {
            key,
            task,
            author: actor.author.clone(),
            has_begun: false,
            is_masked: false,
            has_card: false,
            source,
            is_held: false,
            shown: None,
        }
    }
}

impl SavedSession {
    pub fn masked(&self, masker: &Masker) -> SavedSession {
        let mut saved = self.clone();
        for queued in &mut saved.queue {
            if let Task::Message(text) | Task::Command(text) = &mut queued.task {
                let masked = masker.mask(text);
                (queued.is_masked, *text) = (masked != *text, masked);
            }
        }
        saved
    }

    /// After a restart, drops what could be sent twice or sent wrong.
    pub fn recover(&mut self, context: &mut Context) {
        for queued in std::mem::take(&mut self.queue) {
            match queued {
                Queued { has_begun: true, .. } => {
                    self.tell(&queued, InputStatus::Unconfirmed, context)
                }
                Queued { is_masked: true, .. } => self.tell(&queued, InputStatus::Masked, context),
                _ => self.queue.push_back(queued),
            }
        }
    }

    /// Its pane has gone.
    pub fn end(self, pane: &PaneId, context: &mut Context) {
        if self != SavedSession::default() {
            context.effects.memories.push((pane.clone(), None));
        }
        self.say_goodbye(context);
    }

    pub fn say_goodbye(self, context: &mut Context) {
        for queued in &self.queue {
            self.tell(
                queued,
                if queued.has_begun { InputStatus::Unconfirmed } else { InputStatus::Ended },
                context,
            );
        }
        if self.is_followed {
            self.tell_end(context);
        }
    }
}

/// The same however a terminal has wrapped the text.
pub fn digest(text: &str) -> String {
    tag(&pane_parser::as_drawn(text))
}
