//! What goes into the engine, and what comes out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bots::{Button, Card};
use pane_parser::{Answer, Input, Prompt};
use serde::{Deserialize, Serialize};

use crate::model::{Actor, AskRecord};
use crate::rules::ToolCall;
use crate::session::{DriverCommand, DriverStatus, Edit, SavedSession, SessionCommand, TurnResult};
use crate::terminal::{PaneId, ServerId, Snapshot};

/// The time by two clocks. The steady one never jumps, but stands still while a laptop sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Now {
    pub steady: Duration,
    /// Seconds since 1970.
    pub unix: i64,
}

pub enum Event {
    /// An ask that was not closed when the bridge last stopped.
    Restored(Box<AskRecord>),
    /// What was known of a session then.
    Remembered(PaneId, Box<SavedSession>),
    Seen(Arc<Snapshot>),
    /// These are all of a server's watched panes.
    Listed {
        server: ServerId,
        panes: BTreeSet<PaneId>,
    },
    /// A server does not respond. Its panes may well be there.
    Unreachable {
        server: ServerId,
        cause: String,
    },
    KeySent {
        pane: PaneId,
        result: SendResult,
    },
    /// Close the card with this key, and post it anew.
    Repost(String),
    /// From someone who may answer.
    Request {
        actor: Actor,
        request: Request,
    },
    /// From someone who may steer the session with this key.
    SessionCommand {
        session: String,
        actor: Actor,
        wish: SessionCommand,
    },
    /// The chat message with this [`Source::id`](super::Source) has been edited, or else deleted.
    Amended {
        source: String,
        edit: Option<Edit>,
    },
    /// Nobody is at the keyboard, whatever it looks like.
    Away(bool),
    AgentRequest(Box<AgentRequest>),
    /// The source of this petition no longer waits.
    Withdrawn(u64),
    /// What became of the answer to it.
    AnswerSent {
        petition: u64,
        result: SendResult,
    },
    AgentEvent {
        pane: PaneId,
        heard: AgentEvent,
    },
}

/// A question that an agent has sent, and that takes its answer the same way back.
pub struct AgentRequest {
    pub id: u64,
    /// Of its pane, or [`Snapshot::detached`].
    pub snapshot: Arc<Snapshot>,
    pub channel: Channel,
    pub prompt: Prompt,
    /// Of a tool call. Any other ask is judged by its words.
    pub is_irreversible: Option<bool>,
}

/// How something has come to the bridge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Screen,
    Hook,
    Protocol,
    Mcp,
    /// An undo.
    Checkpoint,
    /// `/new` or `/close`.
    Command,
}

/// What an agent says of itself, through a hook or its driver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AgentEvent {
    Started {
        hook_answers: bool,
        /// With one of the agent's own commands, to which no words can be added.
        #[serde(default)]
        is_command: bool,
    },
    /// The dialog for this is on the screen or about to be, and takes only keys.
    Asks(ToolCall),
    /// The call with this detail has been carried out.
    Ran(String),
    /// From the bridge itself, ahead of the end.
    #[serde(skip)]
    Changed(Footer),
    Ended(TurnResult),
    DriverStatus(DriverStatus),
    /// What became of the last order.
    Obeyed(SendResult),
    Unlinked,
}

/// What a turn has changed, for the end of its reply.
#[derive(Clone, Debug, Default)]
pub struct Footer {
    pub notes: Vec<String>,
    pub buttons: Vec<Button>,
}

/// What became of a [`Press`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SendResult {
    Sent,
    /// Not sent: the screen was no longer the one that it was planned on.
    Stale,
    /// Not sent: its intent could not be stored.
    NotStored,
    /// Not sent: nothing has read it, so it has been taken back.
    Unread,
    /// tmux did not say.
    Unknown,
}

#[derive(Clone, Debug)]
pub enum Request {
    /// A button of the card that had this id.
    Press { id: String, action: String, text: Option<String>, selected: Vec<usize> },
    /// A typed reply to the card with this key.
    Reply { key: String, text: String, sent_at: i64 },
    /// Text that was written to this session, and is no reply to a card. `seen` is the key of the
    /// card that its writer has had time to read.
    Remark { session: String, seen: Option<String>, text: String, sent_at: i64 },
    /// `panetap answer`.
    Command { id: String, choices: Vec<String>, text: Option<String>, confirmed: bool },
}

#[derive(Default)]
pub struct Effects {
    /// Store these first, then show their cards.
    pub records: Vec<AskRecord>,
    /// Store these with them. `None` is a session that has ended.
    pub memories: Vec<(PaneId, Option<SavedSession>)>,
    pub notes: Vec<Note>,
    pub press: Option<Press>,
    /// For the sources of petitions, under the same terms as a press. `None` lets one go unanswered.
    pub answers: Vec<(u64, Option<Answer>)>,
    /// For a headless agent, under the same terms.
    pub order: Option<(PaneId, DriverCommand)>,
    /// Capture each of these panes again, after that long.
    pub captures: Vec<(PaneId, Duration)>,
    /// Why a request did nothing.
    pub refusal: Option<Refusal>,
}

/// A card that asks nothing. The page gets each.
pub struct Note {
    pub card: Card,
    pub to: Readers,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Readers {
    Everyone,
    /// The service of this name.
    Only(String),
}

/// One input for a pane, to be sent only if its screen is still that of `snapshot`.
pub struct Press {
    pub snapshot: Arc<Snapshot>,
    pub input: Input,
    /// Set where it is not known that a program reads.
    pub doubt: Option<Doubt>,
}

/// No input is added to some that is still unread, and an answer that stays unread is taken back.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub may_answer: bool,
    /// Whether the answer's text is on the line already.
    pub has_typed: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Notice(String),
    /// The button must be pressed again, with text.
    #[error("{}", rust_i18n::t!("ask_text"))]
    NeedsText,
    /// A reply that names no option. It may have been meant as a message.
    #[error("{0}")]
    Unclear(String),
    /// A remark that is a message for the agent.
    #[error("it is no answer")]
    NotAnAnswer,
}

impl Request {
    pub fn is_for(&self, card: &Card) -> bool {
        match self {
            Request::Press { id, .. } | Request::Command { id, .. } => *id == card.id,
            Request::Reply { key, .. } => *key == card.key,
            Request::Remark { session, .. } => {
                card.topic.as_ref().is_some_and(|topic| topic.key == *session)
            }
        }
    }
}

impl Footer {
    pub fn put_on(self, mut card: Card) -> Card {
        card.notes.extend(self.notes);
        card.buttons.extend(self.buttons);
        card
    }
}

impl Refusal {
    pub fn notice(text: impl Into<String>) -> Self {
        Refusal::Notice(text.into())
    }
}
