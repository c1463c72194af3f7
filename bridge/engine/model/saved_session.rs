//! A saved session is the part of a session that outlasts a restart.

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
    /// The session is a run of a job or of `exec`, which reports its end itself.
    pub is_run: bool,
    /// The pane's command when the agent was last recognised.
    pub command: Option<String>,
    /// The pane's process group when the agent was last recognised.
    pub group: Option<u32>,
    pub agent: Option<AgentInfo>,
    /// The id of the conversation whose transcript was last read.
    pub conversation: Option<String>,
    pub context_window: Option<u64>,
    pub is_muted: bool,
    pub is_unread: bool,
    pub has_replied: bool,
    /// The second in which a reply was sent without a sound, because the person was at the desk.
    pub ring_held_at: Option<i64>,
    /// That reply has come in the pane where the person was typing.
    pub may_be_reading: bool,
    /// Someone wants a ring when the pane's command ends.
    pub is_watched: bool,
    /// Someone has started the session or written to it remotely, and will want to know of its end.
    pub is_followed: bool,
    /// The last message came from a remote user, and nobody has used the pane's keyboard since.
    pub is_steered: bool,
    /// The turn is a pipeline's, which reads the reply itself and rings only at a gate.
    pub is_for_pipeline: bool,
    pub turn: TurnState,
    /// The second in which the last turn ended, or in which the agent was found. What the
    /// transcript has from then on is news.
    pub rested_at: Option<i64>,
    /// The second from which the turn's steps count, if the agent has rested in the middle of that
    /// turn to wait for subagents.
    pub steps_since: Option<i64>,
    pub progress: Option<ProgressCard>,
    /// The digest of the last reply, or its id if it came from a driver.
    pub last_reply: String,
    /// The digest of the text that panetap has caused to be in the input box.
    pub own_draft: Option<String>,
    pub queue: VecDeque<QueuedInput>,
    /// The keys of the latest tasks.
    pub recent: VecDeque<String>,
}

/// The card that follows the turn that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgressCard {
    pub key: String,
    pub started_at: i64,
    /// The card has been posted on the page.
    pub is_posted: bool,
    /// The chats have the card too.
    pub is_in_chats: bool,
}

/// Whether a turn has begun whose reply has not been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TurnState {
    #[default]
    None,
    /// A turn may have begun. This is not certain, because an agent also works while it starts, and
    /// has dialogs of its own.
    Perhaps,
    /// A message has been submitted.
    Begun,
    /// The agent has been seen working on a request.
    Seen,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuedInput {
    pub key: String,
    pub task: Task,
    pub author: Author,
    /// A key of this task may have been sent.
    pub has_begun: bool,
    /// The task's text has been masked, and is no longer what was written.
    pub is_masked: bool,
    /// The task has had to wait, and a card says so.
    #[serde(default)]
    pub has_card: bool,
    #[serde(default)]
    pub source: Option<MessageSource>,
    /// The message could answer a question that its writer had not seen, so it waits for a tap.
    #[serde(default)]
    pub is_held: bool,
    /// A person wants the message sent into the turn that is under way.
    #[serde(default)]
    pub is_urgent: bool,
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
            is_urgent: false,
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
