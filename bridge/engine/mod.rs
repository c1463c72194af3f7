//! Decides everything, and does no I/O: `handle(event, now)` gives the effects.
//!
//! The caller must store an event's records before it makes its key press, and report
//! [`Pressed::NotStored`] instead if it cannot.

mod action;
mod ask;
mod card;
mod deliver;
mod event;
mod look;
mod outbox;
mod pane;
mod picture;
mod reminder;
mod reply;
mod session;
mod tap;

#[cfg(test)]
mod simulation;
#[cfg(test)]
pub mod stories;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use ask::{Ask, Outcome, Stage};
pub use event::*;
pub use look::*;
pub use outbox::{Job, MAX_NOTICES, Outbox, Place};
use pane::Pane;
pub use picture::draw as picture;
use rand::rngs::StdRng;
pub use reminder::Reminders;
use rust_i18n::t;
pub use session::{Badge, Memory, Overview, Task, Wish};
pub use tap::PAGE;

use crate::secrets::Masker;

/// Whoever has pressed a key in a pane within this many seconds is taken to be looking at it.
const PRESENT_SECONDS: i64 = 60;

pub struct Engine {
    panes: BTreeMap<PaneId, Pane>,
    /// Cards and sessions from before a restart, until their panes have been seen.
    restored: BTreeMap<PaneId, Record>,
    remembered: BTreeMap<PaneId, Memory>,
    /// How long a person at the keyboard has a card to themselves.
    grace: Duration,
    is_away: bool,
    masker: Arc<Masker>,
    random: StdRng,
}

/// What the handling of one event works with.
struct Turn<'a> {
    now: Now,
    grace: Duration,
    masker: &'a Masker,
    random: &'a mut StdRng,
    effects: Effects,
}

impl Turn<'_> {
    fn is_someone_at(&self, look: &Look) -> bool {
        !self.grace.is_zero() && look.untouched_for() <= PRESENT_SECONDS
    }
}

impl Engine {
    pub fn new(masker: Arc<Masker>, grace: Duration, random: StdRng) -> Self {
        let (panes, restored, remembered) = Default::default();
        Engine { panes, restored, remembered, grace, is_away: false, masker, random }
    }

    pub fn handle(&mut self, event: Event, now: Now) -> Effects {
        let Engine { panes, restored, remembered, grace, is_away, masker, random } = self;
        let grace = if *is_away { Duration::ZERO } else { *grace };
        let mut turn = Turn { now, grace, masker, random, effects: Effects::default() };
        match event {
            // Its key may or may not have arrived, so it is never sent again.
            Event::Restored(record) if record.stage == Stored::Delivering => {
                turn.close_record(*record, Outcome::Unconfirmed);
            }
            Event::Restored(record) => {
                if let Some(older) = restored.insert(record.pane.clone(), *record) {
                    turn.close_record(older, Outcome::MovedOn);
                }
            }
            Event::Remembered(pane, memory) => _ = remembered.insert(pane, *memory),
            Event::Seen(look) => {
                let pane = panes.entry(look.pane.clone());
                let pane = pane.or_insert_with(|| {
                    Pane::new(look.clone(), remembered.remove(&look.pane), &mut turn)
                });
                let record = restored.remove(&look.pane);
                pane.see(look, record, &mut turn);
            }
            Event::Listed { socket, panes: present } => {
                let is_gone = |id: &PaneId| id.socket == socket && !present.contains(id);
                for (_, pane) in panes.extract_if(.., |id, _| is_gone(id)) {
                    pane.vanish(&mut turn);
                }
                for (_, record) in restored.extract_if(.., |id, _| is_gone(id)) {
                    turn.close_record(record, Outcome::Gone);
                }
                for (id, memory) in remembered.extract_if(.., |id, _| is_gone(id)) {
                    memory.end(&id, &mut turn);
                }
            }
            Event::Unreachable { socket } => {
                for (_, pane) in panes.iter_mut().filter(|(id, _)| id.socket == socket) {
                    pane.lose_contact(&mut turn);
                }
            }
            Event::Pressed { pane, result } => {
                if let Some(pane) = panes.get_mut(&pane) {
                    pane.pressed(result, &mut turn);
                }
            }
            Event::Repost(key) => {
                let mut asks = panes.values_mut().filter_map(|pane| pane.ask.as_mut());
                if let Some(ask) =
                    asks.find(|ask| ask.card.key == key && matches!(ask.stage, Stage::Open))
                {
                    ask.repost(&mut turn);
                }
            }
            Event::Request { actor, request } => {
                let is_asked = |pane: &&mut Pane| {
                    pane.ask.as_ref().is_some_and(|ask| request.is_for(&ask.card))
                };
                let taken = match panes.values_mut().find(is_asked) {
                    Some(pane) => pane.answer(actor, request, &mut turn),
                    None if restored.values().any(|record| request.is_for(&record.card)) => {
                        Err(Refusal::notice(t!("refusal.unreachable")))
                    }
                    None => Err(Refusal::notice(t!("refusal.not_open"))),
                };
                turn.effects.refusal = taken.err();
            }
            Event::Wish { session, actor, wish } => {
                turn.effects.refusal = match panes.iter_mut().find(|(id, _)| id.key() == session) {
                    Some((_, pane)) => pane.take(actor, wish, &mut turn).err(),
                    None => Some(Refusal::notice(t!("session.ended"))),
                };
            }
            Event::Away(away) => {
                *is_away = away;
                for pane in
                    panes.values().filter(|pane| pane.ask.is_some() || pane.session.is_agent())
                {
                    turn.look_again(&pane.look, Duration::ZERO);
                }
            }
        }
        turn.effects
    }

    /// Oldest first.
    pub fn waiting(&self) -> Vec<Waiting> {
        let waiting = |pane: &Pane| {
            let Ask { card, opened_at, .. } = pane.ask.as_ref().filter(|_| pane.is_asking())?;
            Some(Waiting {
                key: card.key.clone(),
                heading: card.heading.clone(),
                question: card.question.clone(),
                opened_at: *opened_at,
                is_muted: pane.session.memory.is_muted,
            })
        };
        let mut queue: Vec<Waiting> = self.panes.values().filter_map(waiting).collect();
        queue.sort_by_key(|ask| ask.opened_at);
        queue
    }

    pub fn sessions(&self) -> Vec<Overview> {
        self.panes.values().map(Pane::overview).collect()
    }

    /// Each pane as last seen, and its ask.
    pub fn panes(&self) -> impl Iterator<Item = (&Look, Option<Listing<'_>>)> {
        self.panes.values().map(|pane| (&*pane.look, pane.ask.as_ref().map(Ask::listing)))
    }
}
