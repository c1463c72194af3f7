//! Effects are what the engine gives back for an event.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::Input;

use crate::event::KeyPurpose;
use crate::ids::{RequestId, SessionId};
use crate::model::{AgentResponse, Assignment, Changes, ChosenCommand, DriverCommand};
use crate::refusal::Refusal;
use crate::secrets::Masked;
use crate::terminal::{PaneId, Snapshot};

/// All that one event has caused. The [`Dispatcher`](crate::Dispatcher) puts it in a safe order.
#[derive(Default)]
pub struct Effects {
    pub changes: Changes,
    pub updates: Vec<Update>,
    /// Each of these panes is to be captured again after that long.
    pub captures: Vec<(PaneId, Duration)>,
    /// A line for the person at the desk, which tmux shows for a moment.
    pub desk_line: Option<Masked<String>>,
    pub press: Option<KeyPress>,
    pub responses: Vec<Response>,
    pub driver_command: Option<(SessionId, DriverCommand)>,
    pub command: Option<ChosenCommand>,
    pub work: Vec<Assignment>,
    /// When the engine next needs [`Event::Timeout`](crate::Event), on the steady clock.
    pub wake_at: Option<Duration>,
    pub refusal: Option<Refusal>,
}

/// A response for the sender of a request.
pub struct Response {
    pub request: RequestId,
    pub response: AgentResponse,
    /// This is `false` for a response that is safe to give without a trace, such as a rule's
    /// denial.
    pub needs_store: bool,
}

/// What the engine tells its listeners.
#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    Session(SessionId, SessionEvent),
    /// A tmux server has become unreachable, or is back.
    Outages,
    /// Someone has used `/away` or `/here`.
    Whereabouts,
    /// Some pipeline has changed.
    Pipelines,
}

/// What has happened to a session.
#[derive(Clone, Debug, PartialEq)]
pub enum SessionEvent {
    Started,
    /// Its screen, its queue or anything else in its view may be different now.
    Changed,
    TurnStarted,
    TurnEnded(TurnEnd),
    /// The ask with this card key has been opened.
    AskOpened(String),
    AskClosed(String),
    Ended,
}

/// How the engine has learnt that a turn is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnEnd {
    /// A hook or a driver has said so.
    Reported,
    /// The agent has stopped working, and has said nothing.
    Observed,
    /// A person has used `/stop`.
    Stopped,
    /// The agent or its pane has gone.
    Exited,
}

/// One input for a pane. tmux sends it only if the screen is still that of `snapshot`.
pub struct KeyPress {
    pub snapshot: Arc<Snapshot>,
    pub input: Input,
    pub purpose: KeyPurpose,
    /// This is set where it is not known that a program reads the terminal.
    pub doubt: Option<Doubt>,
}

/// Tells the sender to add no input to some that is still unread, and to take back an answer that
/// stays unread.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub may_answer: bool,
    /// Whether the answer's text is on the line already.
    pub has_typed: bool,
}
