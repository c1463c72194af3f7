//! What goes into the engine, and what comes out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bots::{Card, Response};
use pane_parser::{Facts, Input, Prompt, Reading, Screen};
use serde::{Deserialize, Serialize};

/// The time by two clocks. The steady one never jumps, but stands still while a laptop sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Now {
    pub steady: Duration,
    /// Seconds since 1970.
    pub unix: i64,
}

/// One run of one program in one pane. tmux reuses each part of this, but not the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PaneId {
    /// `None` is this machine.
    pub host: Option<String>,
    pub socket: String,
    pub server_pid: u32,
    pub server_started: i64,
    /// The number in tmux's `%7`.
    pub number: u32,
    pub pid: u32,
}

/// One capture of a pane, and its reading.
#[derive(Debug)]
pub struct Look {
    pub pane: PaneId,
    /// When the capture was asked for, on the steady clock.
    pub taken: Duration,
    /// The server's own time then, in seconds since 1970.
    pub clock: i64,
    pub status: Status,
    pub capture: String,
    pub screen: Screen,
    pub reading: Reading,
}

/// All that is known of a pane beside its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// As in `work:1.0`.
    pub name: String,
    pub folder: String,
    pub facts: Facts,
    /// How many rows have scrolled off the top.
    pub history: usize,
    pub bell: bool,
    pub synchronized: bool,
    /// When someone last pressed a key in this pane, in seconds since 1970.
    pub typed_at: i64,
}

pub enum Event {
    /// An ask that was not closed when the bridge last stopped.
    Restored(Box<Record>),
    Seen(Arc<Look>),
    /// These are all of a server's watched panes.
    Listed {
        socket: String,
        panes: BTreeSet<PaneId>,
    },
    /// A server does not respond. Its panes may well be there.
    Unreachable {
        socket: String,
    },
    Pressed {
        pane: PaneId,
        result: Pressed,
    },
    /// Close the card with this key, and post it anew.
    Repost(String),
    /// From someone who may answer.
    Request {
        actor: Actor,
        request: Request,
    },
}

/// What became of a [`Press`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pressed {
    Sent,
    /// Not sent: the screen was no longer the one that it was planned on.
    Stale,
    /// Not sent: its intent could not be stored.
    NotStored,
    /// tmux did not say.
    Unknown,
}

/// A person on a service.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    pub service: &'static str,
    pub user: i64,
    /// Empty where the service has no accounts.
    pub name: String,
}

#[derive(Clone, Debug)]
pub enum Request {
    /// A button of the card that had this id.
    Press { id: String, action: String, text: Option<String>, selected: Vec<usize> },
    /// A typed reply to the card with this key.
    Reply { key: String, text: String, sent_at: i64 },
    /// `panetap answer`.
    Command { id: String, choices: Vec<String>, text: Option<String>, confirmed: bool },
}

#[derive(Default)]
pub struct Effects {
    /// Store these first, then show their cards.
    pub records: Vec<Record>,
    pub press: Option<Press>,
    /// Capture each of these panes again, after that long.
    pub looks: Vec<(PaneId, Duration)>,
    /// Why a request did nothing.
    pub refusal: Option<Refusal>,
}

/// One input for a pane, to be sent only if its screen is still that of `look`.
pub struct Press {
    pub look: Arc<Look>,
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub Response);

impl Request {
    pub(super) fn is_for(&self, card: &Card) -> bool {
        match self {
            Request::Press { id, .. } | Request::Command { id, .. } => *id == card.id,
            Request::Reply { key, .. } => *key == card.key,
        }
    }
}

impl Refusal {
    pub fn notice(text: impl Into<String>) -> Self {
        Refusal(Response::Notice(text.into()))
    }
}

/// An ask as it is stored. Its text is masked.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub pane: PaneId,
    pub stage: Stored,
    /// Of the whole screen, to know it again after a restart.
    pub digest: String,
    pub card: Card,
    pub opened_at: i64,
    pub decision: Option<Decision>,
}

#[derive(Clone, Copy, Debug, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum Stored {
    Open,
    /// Its buttons are void until the screen has settled.
    Paused,
    Delivering,
    /// A key of the fallback card was taken, and the card says so.
    Pressed,
    Closed,
}

/// One person's answer, and how far it got.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The card's id that it used up.
    pub id: String,
    pub actor: Actor,
    pub answer: String,
    /// The inputs so far. The last may only be intended. Pasted text is left out.
    pub keys: Vec<String>,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub is_done: bool,
    /// A fixed name for the outcome.
    pub name: &'static str,
    /// The same for a person.
    pub text: String,
}

/// An ask in the queue of those that wait.
pub struct Waiting {
    pub key: String,
    pub heading: String,
    pub question: String,
    pub opened_at: i64,
}

/// An ask as `panetap list` shows it.
pub struct Listing<'a> {
    pub card: &'a Card,
    /// `None` for the fallback card.
    pub prompt: Option<&'a Prompt>,
    /// Whether it takes an answer just now.
    pub is_open: bool,
}

impl Look {
    /// The first row of the visible pane that an answer depends on.
    pub fn first_row(&self) -> usize {
        self.prompt_row().saturating_sub(self.scrollback())
    }

    pub fn scrollback(&self) -> usize {
        self.status.facts.scrollback.unwrap_or(0)
    }

    fn prompt_row(&self) -> usize {
        match &self.reading.state {
            pane_parser::State::Prompt(prompt) => prompt.rows.start,
            _ => 0,
        }
    }

    pub(super) fn size(&self) -> (Option<usize>, Option<usize>) {
        (self.status.facts.cols, self.status.facts.rows)
    }

    /// Whether the same words may be a second asking: someone has used the keyboard since
    /// `earlier`, or the prompt stands at another place in the pane's output.
    pub(super) fn may_be_twin_of(&self, earlier: &Look) -> bool {
        let place = |look: &Look| look.status.history + look.prompt_row();
        let has_moved = self.status.facts.alternate_screen != Some(true)
            && self.size() == earlier.size()
            && place(self) + earlier.scrollback() != place(earlier) + self.scrollback();
        has_moved || self.status.typed_at > earlier.status.typed_at
    }
}
