//! Decides everything, and does no I/O: `handle(event, now)` gives the effects.
//!
//! The caller must store an event's records before it makes its key press, and report
//! [`Pressed::NotStored`] instead if it cannot.

mod action;
mod answer_like;
mod ask;
mod awake;
mod card;
mod closing;
mod deliver;
mod double_tap;
mod event;
mod layout;
mod look;
mod outbox;
mod outcome;
mod pane;
mod petition;
mod picture;
mod record;
mod reminder;
mod reply;
mod report;
mod session;
mod subject;
mod tap;
mod views;

#[cfg(test)]
mod simulation;
#[cfg(test)]
pub mod stories;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use ask::Stage;
pub use awake::Awake;
pub use closing::Closing;
pub use double_tap::DoubleTaps;
pub use event::*;
pub use look::*;
pub use outbox::{Job, Lane, MAX_NOTICES, Outbox, Place};
use outcome::Outcome;
use pane::Pane;
use petition::Pending;
pub use petition::REPLY;
pub use picture::draw as picture;
use rand::rngs::StdRng;
pub use record::{Decision, Record, Stored, Verdict};
pub use reminder::Reminders;
use rust_i18n::t;
pub use session::{Edit, Memory, Order, Said, Source, Standing, Task, Wish};
pub use tap::PAGE;
pub use views::{Badge, Listing, Overview, Waiting};

use crate::rules::Irreversible;
use crate::secrets::Masker;

/// Whoever has pressed a key in a pane within this many seconds is taken to be looking at it.
const PRESENT_SECONDS: i64 = 60;
const MAX_PETITIONS_A_PANE: usize = 20;

pub struct Engine {
    state: State,
    /// How long a person at the keyboard has a card to themselves.
    grace: Duration,
    masker: Arc<Masker>,
    irreversible: Irreversible,
    random: StdRng,
}

#[derive(Default)]
struct State {
    panes: BTreeMap<PaneId, Box<Pane>>,
    petitions: BTreeMap<u64, Pending>,
    /// Cards and sessions from before a restart, until their panes have been seen.
    restored: BTreeMap<PaneId, Record>,
    remembered: BTreeMap<PaneId, Memory>,
    /// Why each unreachable server is.
    outages: BTreeMap<ServerId, String>,
    is_away: bool,
}

/// What the handling of one event works with.
struct Turn<'a> {
    now: Now,
    grace: Duration,
    masker: &'a Masker,
    irreversible: &'a Irreversible,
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
        Engine {
            state: State::default(),
            grace,
            masker,
            irreversible: Irreversible::default(),
            random,
        }
    }

    pub fn marking(self, irreversible: Irreversible) -> Self {
        Engine { irreversible, ..self }
    }

    pub fn handle(&mut self, event: Event, now: Now) -> Effects {
        let Engine { state, grace, masker, irreversible, random } = self;
        let grace = if state.is_away { Duration::ZERO } else { *grace };
        let mut turn =
            Turn { now, grace, masker, irreversible, random, effects: Effects::default() };
        turn.effects.refusal = state.handle(event, &mut turn).err();
        state.petitions.retain(|_, pending| !pending.is_closed());
        turn.effects
    }
}

impl State {
    fn handle(&mut self, event: Event, turn: &mut Turn) -> Result<(), Refusal> {
        match event {
            // Its key may or may not have arrived, so it is never sent again.
            Event::Restored(record) if record.stage == Stored::Delivering => {
                turn.close_record(*record, Outcome::Unconfirmed)
            }
            // Its source has lost its connection. One that still waits asks again.
            Event::Restored(record) if record.channel != Channel::Screen => {
                turn.close_record(*record, Outcome::Restarted)
            }
            Event::Restored(record) => {
                if let Some(older) = self.restored.insert(record.pane.clone(), *record) {
                    turn.close_record(older, Outcome::MovedOn);
                }
            }
            Event::Remembered(pane, memory) => _ = self.remembered.insert(pane, *memory),
            Event::Seen(look) => self.see(look, turn),
            Event::Listed { server, panes } => self.drop_gone(&server, &panes, turn),
            Event::Unreachable { server, cause } => {
                for (_, pane) in self.panes.iter_mut().filter(|(id, _)| id.is_on(&server)) {
                    pane.lose_contact(turn);
                }
                for pending in self
                    .petitions
                    .values_mut()
                    .filter(|pending| pending.ask.look.pane.is_on(&server))
                {
                    pending.lose_sight(turn);
                }
                self.outages.insert(server, turn.masker.mask(&cause));
            }
            Event::Pressed { pane, result } => {
                self.panes.get_mut(&pane).into_iter().for_each(|pane| pane.pressed(result, turn))
            }
            Event::Repost(key) => {
                let asks = self.panes.values_mut().filter_map(|pane| pane.ask.as_mut());
                let mut asks =
                    asks.chain(self.petitions.values_mut().map(|pending| &mut pending.ask));
                if let Some(ask) =
                    asks.find(|ask| ask.card.key == key && matches!(ask.stage, Stage::Open))
                {
                    ask.repost(turn);
                }
            }
            Event::Request { actor, request } => self.answer(actor, request, turn)?,
            Event::Wish { session, actor, wish } => {
                let pane = self.panes.values_mut().find(|pane| pane.look.pane.key() == session);
                pane.ok_or_else(|| Refusal::notice(t!("session.ended")))?
                    .take(actor, wish, turn)?;
            }
            Event::Amended { source, edit } => {
                let pane = self.panes.values_mut().find(|pane| pane.session.has_queued(&source));
                let pane = pane.ok_or_else(|| Refusal::notice(t!("refusal.late_edit")))?;
                pane.session.amend(&source, edit, &pane.look, turn)?;
            }
            Event::Away(away) => {
                self.is_away = away;
                for pane in
                    self.panes.values().filter(|pane| pane.ask.is_some() || pane.session.is_agent())
                {
                    turn.look_again(&pane.look, Duration::ZERO);
                }
            }
            Event::Petition(petition) => self.take_petition(*petition, turn),
            Event::Withdrawn(id) => {
                self.petitions.get_mut(&id).into_iter().for_each(|pending| pending.withdraw(turn))
            }
            Event::Handed { petition, result } => self
                .petitions
                .get_mut(&petition)
                .into_iter()
                .for_each(|pending| pending.handed(result, turn)),
            Event::Heard { pane, heard } => self.hear(&pane, heard, turn),
        }
        Ok(())
    }

    fn see(&mut self, look: Arc<Look>, turn: &mut Turn) {
        let pane = self.panes.entry(look.pane.clone());
        let pane = pane.or_insert_with(|| {
            Box::new(Pane::new(look.clone(), self.remembered.remove(&look.pane), turn))
        });
        let mut has_petition = false;
        for pending in self.petitions.values_mut().filter(|pending| pending.is_hook_in(&look)) {
            match pane.session.is_agent() {
                true => pending.see(&look, turn),
                false => pending.lose_sight(turn),
            }
            has_petition |= !pending.is_closed();
        }
        let record = self.restored.remove(&look.pane);
        pane.see(look, record, has_petition, turn);
    }

    fn drop_gone(&mut self, server: &ServerId, present: &BTreeSet<PaneId>, turn: &mut Turn) {
        self.outages.remove(server);
        let is_gone = |id: &PaneId| id.is_on(server) && !present.contains(id);
        for (_, pane) in self.panes.extract_if(.., |id, _| is_gone(id)) {
            pane.vanish(turn);
        }
        for pending in self.petitions.values_mut().filter(|pending| is_gone(&pending.ask.look.pane))
        {
            pending.vanish(turn);
        }
        for (_, record) in self.restored.extract_if(.., |id, _| is_gone(id)) {
            turn.close_record(record, Outcome::Gone);
        }
        for (id, memory) in self.remembered.extract_if(.., |id, _| is_gone(id)) {
            memory.end(&id, turn);
        }
    }

    fn answer(&mut self, actor: Actor, request: Request, turn: &mut Turn) -> Result<(), Refusal> {
        if let Some(pending) =
            self.petitions.values_mut().find(|pending| request.is_for(&pending.ask.card))
        {
            pending.ask.take(actor, request, turn)?;
            // A hook's answer waits for a look: the keyboard may have been first.
            let pane = self.panes.get(&pending.ask.look.pane);
            if !pane.is_some_and(|pane| pending.is_hook_in(&pane.look) && !pane.is_unreachable) {
                pending.hand_over(turn);
            }
            return Ok(());
        }
        let is_asked =
            |pane: &&mut Box<Pane>| pane.ask.as_ref().is_some_and(|ask| request.is_for(&ask.card));
        match self.panes.values_mut().find(is_asked) {
            Some(pane) => pane.answer(actor, request, turn),
            None if matches!(request, Request::Remark { .. }) => Err(Refusal::NotAnAnswer),
            None if self.restored.values().any(|record| request.is_for(&record.card)) => {
                Err(Refusal::notice(t!("refusal.unreachable")))
            }
            None => Err(Refusal::notice(t!("refusal.not_open"))),
        }
    }

    fn take_petition(&mut self, petition: Petition, turn: &mut Turn) {
        let (is_hook, mut pane) =
            (petition.channel == Channel::Hook, self.panes.get_mut(&petition.look.pane));
        let others =
            self.petitions.values().filter(|pending| pending.ask.look.pane == petition.look.pane);
        // Hooks also run under a driver, which is asked as well.
        if others.count() >= MAX_PETITIONS_A_PANE
            || is_hook && pane.as_ref().is_some_and(|pane| pane.session.is_linked())
        {
            return turn.effects.answers.push((petition.id, None));
        }
        // An agent shows one dialog at a time.
        for older in
            self.petitions.values_mut().filter(|older| is_hook && older.is_hook_in(&petition.look))
        {
            older.move_on(turn);
        }
        let shown = pane.as_mut().filter(|_| is_hook).and_then(|pane| pane.yield_to_hook(turn.now));
        let is_muted = pane.is_some_and(|pane| pane.session.memory.is_muted);
        self.petitions.insert(petition.id, Pending::new(petition, shown, is_muted, turn));
    }

    fn hear(&mut self, pane: &PaneId, heard: Heard, turn: &mut Turn) {
        let hooks = self.petitions.values_mut().filter(|pending| {
            pending.ask.channel == Channel::Hook && pending.ask.look.pane == *pane
        });
        for pending in hooks {
            match &heard {
                Heard::Asks(_) => pending.move_on(turn),
                Heard::Ran(detail) => pending.hear_of_progress(Some(detail), turn),
                _ => pending.hear_of_progress(None, turn),
            }
        }
        if let Some(pane) = self.panes.get_mut(pane) {
            pane.hear(heard, turn);
        }
    }
}
