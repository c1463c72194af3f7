//! Events are the only input of the engine.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bots::Card;

use crate::ids::{RequestId, SessionId};
use crate::model::pipeline::{Order, Pipeline};
use crate::model::{
    Actor, AgentEvent, AgentRequest, AskRecord, AuditEntry, Author, ChatMessage, Choices, Done,
    Edit, MessageSource, Place, SavedSession, SendResult, Task,
};
use crate::presence::Whereabouts;
use crate::terminal::{PaneId, ServerId, Snapshot};

pub enum Event {
    /// This ask was not closed when the bridge last stopped.
    AskRestored(Box<AskRecord>),
    /// This is what was known of a session when the bridge last stopped.
    SessionRestored(PaneId, Box<SavedSession>),
    /// A pane has been captured.
    Seen(Arc<Snapshot>),
    /// These are all of a server's watched panes, so any other has gone.
    Listed {
        server: ServerId,
        panes: BTreeSet<PaneId>,
        /// These are no longer watched, but their programs have not ended.
        left_out: BTreeSet<PaneId>,
    },
    /// A server does not respond. Its panes may well be there.
    Unreachable {
        server: ServerId,
        cause: String,
    },
    /// This is what became of a [`KeyPress`](crate::KeyPress).
    KeySent {
        pane: PaneId,
        purpose: KeyPurpose,
        result: SendResult,
    },
    /// A person tries to answer an ask.
    Answer {
        actor: Actor,
        attempt: AnswerAttempt,
    },
    /// A person who may steer this session wants something of it.
    Steer {
        session: SessionId,
        author: Author,
        command: SessionCommand,
    },
    /// A command cannot go on until its caller has chosen.
    Offer {
        choices: Box<Choices>,
        author: Author,
        place: Place,
        message: Option<ChatMessage>,
    },
    /// This is what became of the command that was chosen on the card with this key.
    CommandSent {
        key: String,
        result: SendResult,
    },
    /// A person wants the card with this key closed, and posted again at the end of the chat.
    Repost(String),
    /// The chat message with this [`MessageSource::id`](crate::model::MessageSource) has been
    /// edited, or deleted if there is no edit.
    Amended {
        source: String,
        edit: Option<Edit>,
    },
    /// The latest key in any client of some server was pressed this long ago.
    Typed(Duration),
    /// A person has said where they are.
    Whereabouts(Whereabouts),
    /// A hook, a driver or an MCP server asks something, and waits for the response.
    AgentRequest(Box<AgentRequest>),
    /// The sender of this request no longer waits.
    Withdrawn(RequestId),
    /// This is what became of the response to a request.
    AnswerSent {
        request: RequestId,
        result: SendResult,
    },
    Agent {
        session: SessionId,
        event: AgentEvent,
    },
    /// The bridge has done something that belongs in the audit trail.
    Audit(Box<AuditEntry>),
    Focus(FocusEvent),
    /// The time that the engine has asked to be woken at has come.
    Timeout,
}

/// What can happen to a pipeline, beside a tap at its gate and its agent's turn.
pub enum FocusEvent {
    Start {
        id: String,
        order: Order,
    },
    /// This was stored when the bridge last stopped. It comes after the asks from that time.
    Restored(Box<Pipeline>),
    Result {
        id: String,
        serial: u64,
        result: Box<Result<Done, String>>,
    },
    Stop(String),
}

/// The purpose of a key. The key's result goes back to the part of the engine that sent it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyPurpose {
    Answer,
    /// A message, a change of mode or a stop.
    Message,
    /// The key that brings back a draft which an answer has put aside.
    Draft,
}

/// The ways in which a person can answer.
#[derive(Clone, Debug)]
pub enum AnswerAttempt {
    /// A tap on a button of the card that had this id.
    Tap { id: String, action: String, text: Option<String>, selected: Vec<usize> },
    /// A typed reply to the card with this key.
    Reply { key: String, text: String, sent_at: i64 },
    /// Text that was written to this session, and is no reply to a card. `seen` is the key of the
    /// card that its writer has had time to read.
    Remark { session: SessionId, seen: Option<String>, text: String, sent_at: i64 },
    /// The arguments of `panetap answer`.
    CommandLine { id: String, choices: Vec<String>, text: Option<String>, confirmed: bool },
}

/// The commands that a person can give to a session.
#[derive(Clone, Debug)]
pub enum SessionCommand {
    /// `key` names the task's card. A second task with that key is the same message, delivered
    /// twice.
    Queue {
        key: String,
        task: Task,
        source: Option<MessageSource>,
    },
    /// Takes the task with this key off the queue.
    Withdraw(String),
    /// Sends the message with this key, which has waited for a tap or for the end of the turn.
    Release(String),
    /// Stops the turn. With the key of a progress card, it stops only that card's turn.
    Stop(Option<String>),
    /// A person is closing the session, so the end of its agent is no alarm.
    Close,
    Keypad,
    Mute(bool),
    /// Starts or cancels the watch for the end of the pane's command.
    Watch(bool),
    /// The person has seen the last reply.
    Read,
}

impl AnswerAttempt {
    pub fn is_for(&self, card: &Card) -> bool {
        match self {
            AnswerAttempt::Tap { id, .. } | AnswerAttempt::CommandLine { id, .. } => *id == card.id,
            AnswerAttempt::Reply { key, .. } => *key == card.key,
            AnswerAttempt::Remark { session, .. } => {
                card.topic.as_ref().is_some_and(|topic| topic.key == session.0)
            }
        }
    }
}
