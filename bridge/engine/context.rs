//! The context holds what the engine needs while it handles one event.

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::StdRng;

use crate::effects::{Effects, Response, SessionEvent, Update};
use crate::ids::{RequestId, SessionId};
use crate::model::{AgentResponse, AuditEntry, Author, InputStatus, Notice, Readers};
use crate::presence::Presence;
use crate::rules::{Irreversible, Rule};
use crate::secrets::{Maskable, Masked, Masker};
use crate::terminal::Snapshot;
use crate::time::Now;
use crate::wording::first_line;

const ID_LENGTH: usize = 12;
const DESK_LINE_CHARS: usize = 80;

/// The parts of the configuration that the engine goes by.
#[derive(Clone, Default)]
pub struct Policy {
    /// How long a person at the keyboard has a card to themselves before phones ring.
    pub grace: Duration,
    pub masker: Arc<Masker>,
    pub rules: Vec<Rule>,
    pub irreversible: Irreversible,
    /// Whether a turn gets a card that follows its steps.
    pub shows_progress: bool,
}

/// The time and the policy for one event, and the effects that it has had so far.
pub struct Context<'a> {
    pub now: Now,
    pub presence: Presence,
    pub policy: &'a Policy,
    pub random: &'a mut StdRng,
    pub effects: Effects,
    /// The reasons of refusals that have just arrived, which are still to be queued as messages.
    pub reasons: Vec<(SessionId, Author, String)>,
    /// The replies that agents have just given, each with whether it is an error.
    pub replies: Vec<(SessionId, String, bool)>,
}

impl Context<'_> {
    pub fn is_at_desk(&self, snapshot: &Snapshot) -> bool {
        self.presence.is_at_desk(snapshot, self.now)
    }

    /// Gives whether phones still stay quiet about something that has `waited` in this pane. If
    /// they do, this asks for a snapshot at the time when that may change.
    pub fn still_holds(&mut self, waited: Duration, snapshot: &Snapshot) -> bool {
        let left = self.presence.hold_left(waited, snapshot, self.now);
        if !left.is_zero() {
            self.capture_again(snapshot, left);
        }
        !left.is_zero()
    }

    /// Shows a line about a pane in tmux, unless the person has that pane before them.
    pub fn tell_desk(&mut self, snapshot: &Snapshot, text: &str) {
        if !self.presence.has_in_view(snapshot, self.now) {
            let text = first_line(&self.policy.masker.mask(text), DESK_LINE_CHARS);
            let line =
                format!("panetap: {} · {} · {text}", snapshot.status.name, snapshot.program());
            self.effects.desk_line = Some(self.masked(line));
        }
    }

    pub fn new_id(&mut self) -> String {
        Alphanumeric.sample_string(self.random, ID_LENGTH)
    }

    pub fn masked<T: Maskable>(&self, value: T) -> Masked<T> {
        Masked::new(value, &self.policy.masker)
    }

    pub fn capture_again(&mut self, snapshot: &Snapshot, after: Duration) {
        self.effects.captures.push((snapshot.pane.clone(), after));
    }

    pub fn publish(&mut self, session: &SessionId, event: SessionEvent) {
        self.effects.updates.push(Update::Session(session.clone(), event));
    }

    pub fn tell(&mut self, card: Card, to: Readers, status: Option<InputStatus>) {
        let card = self.masked(card);
        self.effects.changes.notices.push(Notice { card, to, status });
    }

    pub fn audit(&mut self, entry: AuditEntry) {
        let entry = self.masked(entry);
        self.effects.changes.audit.push(entry);
    }

    /// Lets the sender of a request go on without an answer.
    pub fn pass(&mut self, request: RequestId) {
        self.effects.responses.push(Response {
            request,
            response: AgentResponse::Pass,
            needs_store: false,
        });
    }
}
