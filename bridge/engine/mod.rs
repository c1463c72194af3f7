//! Decides everything, and does no I/O: `handle(event, now)` gives the effects.
//!
//! The caller must store an event's records before it makes its key press, and report
//! [`Pressed::NotStored`] instead if it cannot.

mod action;
mod ask;
mod card;
mod deliver;
mod event;
mod outbox;
mod pane;
mod picture;
mod reminder;
mod reply;
mod tap;

#[cfg(test)]
mod simulation;
#[cfg(test)]
pub mod stories;

use std::collections::BTreeMap;
use std::sync::Arc;

use ask::{Ask, Outcome, Stage};
pub use event::*;
pub use outbox::{Job, MAX_NOTICES, Outbox};
use pane::Pane;
use rand::rngs::StdRng;
pub use reminder::Reminders;
use rust_i18n::t;
pub use tap::PAGE;

use crate::secrets::Masker;

pub struct Engine {
    panes: BTreeMap<PaneId, Pane>,
    /// Cards from before a restart, until their panes have been seen.
    restored: BTreeMap<PaneId, Record>,
    masker: Arc<Masker>,
    random: StdRng,
}

/// What the handling of one event works with.
struct Turn<'a> {
    now: Now,
    masker: &'a Masker,
    random: &'a mut StdRng,
    effects: Effects,
}

impl Engine {
    pub fn new(masker: Arc<Masker>, random: StdRng) -> Self {
        Engine { panes: BTreeMap::new(), restored: BTreeMap::new(), masker, random }
    }

    pub fn handle(&mut self, event: Event, now: Now) -> Effects {
        let Engine { panes, restored, masker, random } = self;
        let mut turn = Turn { now, masker, random, effects: Effects::default() };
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
            Event::Seen(look) => {
                let pane = panes.entry(look.pane.clone());
                let pane = pane.or_insert_with(|| Pane::new(look.clone()));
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
                let mut asks = panes.values_mut().filter_map(|pane| pane.ask.as_mut());
                let taken = match asks.find(|ask| request.is_for(&ask.card)) {
                    Some(ask) => ask.take(actor, request, &mut turn),
                    None if restored.values().any(|record| request.is_for(&record.card)) => {
                        Err(Refusal::notice(t!("refusal.unreachable")))
                    }
                    None => Err(Refusal::notice(t!("refusal.not_open"))),
                };
                turn.effects.refusal = taken.err();
            }
        }
        turn.effects
    }

    /// Oldest first.
    pub fn waiting(&self) -> Vec<Waiting> {
        let waiting = |Ask { card, opened_at, .. }: &Ask| Waiting {
            key: card.key.clone(),
            heading: card.heading.clone(),
            question: card.question.clone(),
            opened_at: *opened_at,
        };
        let mut queue: Vec<Waiting> =
            self.panes.values().filter_map(|pane| pane.ask.as_ref()).map(waiting).collect();
        queue.sort_by_key(|ask| ask.opened_at);
        queue
    }

    /// Each pane as last seen, and its ask.
    pub fn panes(&self) -> impl Iterator<Item = (&Look, Option<Listing<'_>>)> {
        self.panes.values().map(|pane| (&*pane.look, pane.ask.as_ref().map(Ask::listing)))
    }
}
