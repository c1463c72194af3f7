//! The context holds what the engine needs while it handles one event.

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::StdRng;

use crate::effects::{Effects, Response, SessionEvent, Update};
use crate::ids::{RequestId, SessionId};
use crate::model::{AgentResponse, AuditEntry, InputStatus, Notice, Readers};
use crate::rules::{Irreversible, Rule};
use crate::secrets::{Maskable, Masked, Masker};
use crate::terminal::Snapshot;
use crate::time::Now;

/// Whoever has pressed a key in a pane within this many seconds is taken to be looking at it.
const PRESENT_SECONDS: i64 = 60;
const ID_LENGTH: usize = 12;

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
    /// The grace in force, which is zero while people are away.
    pub grace: Duration,
    pub policy: &'a Policy,
    pub random: &'a mut StdRng,
    pub effects: Effects,
}

impl Context<'_> {
    pub fn is_someone_at(&self, snapshot: &Snapshot) -> bool {
        !self.grace.is_zero() && snapshot.untouched_for() <= PRESENT_SECONDS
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
