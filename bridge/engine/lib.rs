//! Decides everything, and does no I/O: `handle(event, now)` gives the effects.
//!
//! The caller must store an event's records before it makes its key press, and report
//! [`SendResult::NotStored`] instead if it cannot.

mod ask;
mod awake;
pub mod chat;
pub mod command;
mod context;
mod event;
pub mod model;
mod reminder;
pub mod rules;
pub mod scope;
pub mod secrets;
mod session;
pub mod terminal;
mod views;
pub mod wording;

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod stories;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use ask::{OpenRequest, Stage};
pub use ask::{PAGE, REPLY};
pub use awake::Awake;
use context::Context;
pub use event::{
    AgentEvent, AgentRequest, Channel, Effects, Event, Footer, Note, Now, Press, Readers, Refusal,
    Request, SendResult,
};
use model::{Actor, AskRecord, Outcome, StoredStage};
use rand::rngs::StdRng;
pub use reminder::Reminders;
use rules::Irreversible;
use rust_i18n::t;
use secrets::Masker;
use session::Pane;
pub use session::{
    DriverCommand, DriverStatus, Edit, SavedSession, SessionCommand, Source, Task, TurnResult,
};
use terminal::{PaneId, ServerId, Snapshot};
pub use views::{AskListing, Badge, SessionView, WaitingAsk};

rust_i18n::i18n!("locales", fallback = "en");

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
    petitions: BTreeMap<u64, OpenRequest>,
    /// Cards and sessions from before a restart, until their panes have been seen.
    restored: BTreeMap<PaneId, AskRecord>,
    remembered: BTreeMap<PaneId, SavedSession>,
    /// Why each unreachable server is.
    outages: BTreeMap<ServerId, String>,
    is_away: bool,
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
        let mut context =
            Context { now, grace, masker, irreversible, random, effects: Effects::default() };
        context.effects.refusal = state.handle(event, &mut context).err();
        state.petitions.retain(|_, pending| !pending.is_closed());
        context.effects
    }
}

impl State {
    fn handle(&mut self, event: Event, context: &mut Context) -> Result<(), Refusal> {
        match event {
            // Its key may or may not have arrived, so it is never sent again.
            Event::Restored(record) if record.stage == StoredStage::Delivering => {
                context.close_record(*record, Outcome::Unconfirmed)
            }
            // Its source has lost its connection. One that still waits asks again.
            Event::Restored(record) if record.channel != Channel::Screen => {
                context.close_record(*record, Outcome::Restarted)
            }
            Event::Restored(record) => {
                if let Some(older) = self.restored.insert(record.pane.clone(), *record) {
                    context.close_record(older, Outcome::MovedOn);
                }
            }
            Event::Remembered(pane, saved) => _ = self.remembered.insert(pane, *saved),
            Event::Seen(snapshot) => self.see(snapshot, context),
            Event::Listed { server, panes } => self.drop_gone(&server, &panes, context),
            Event::Unreachable { server, cause } => {
                for (_, pane) in self.panes.iter_mut().filter(|(id, _)| id.is_on(&server)) {
                    pane.lose_contact(context);
                }
                for pending in self
                    .petitions
                    .values_mut()
                    .filter(|pending| pending.ask.snapshot.pane.is_on(&server))
                {
                    pending.lose_sight(context);
                }
                self.outages.insert(server, context.masker.mask(&cause));
            }
            Event::KeySent { pane, result } => {
                self.panes.get_mut(&pane).into_iter().for_each(|pane| pane.pressed(result, context))
            }
            Event::Repost(key) => {
                let asks = self.panes.values_mut().filter_map(|pane| pane.ask.as_mut());
                let mut asks =
                    asks.chain(self.petitions.values_mut().map(|pending| &mut pending.ask));
                if let Some(ask) =
                    asks.find(|ask| ask.card.key == key && matches!(ask.stage, Stage::Open))
                {
                    ask.repost(context);
                }
            }
            Event::Request { actor, request } => self.answer(actor, request, context)?,
            Event::SessionCommand { session, actor, wish } => {
                let pane = self.panes.values_mut().find(|pane| pane.snapshot.pane.key() == session);
                pane.ok_or_else(|| Refusal::notice(t!("session.ended")))?
                    .take(actor, wish, context)?;
            }
            Event::Amended { source, edit } => {
                let pane = self.panes.values_mut().find(|pane| pane.session.has_queued(&source));
                let pane = pane.ok_or_else(|| Refusal::notice(t!("refusal.late_edit")))?;
                pane.session.amend(&source, edit, &pane.snapshot, context)?;
            }
            Event::Away(away) => {
                self.is_away = away;
                for pane in
                    self.panes.values().filter(|pane| pane.ask.is_some() || pane.session.is_agent())
                {
                    context.capture_again(&pane.snapshot, Duration::ZERO);
                }
            }
            Event::AgentRequest(petition) => self.take_petition(*petition, context),
            Event::Withdrawn(id) => self
                .petitions
                .get_mut(&id)
                .into_iter()
                .for_each(|pending| pending.withdraw(context)),
            Event::AnswerSent { petition, result } => self
                .petitions
                .get_mut(&petition)
                .into_iter()
                .for_each(|pending| pending.handed(result, context)),
            Event::AgentEvent { pane, heard } => self.hear(&pane, heard, context),
        }
        Ok(())
    }

    fn see(&mut self, snapshot: Arc<Snapshot>, context: &mut Context) {
        let pane = self.panes.entry(snapshot.pane.clone());
        let pane = pane.or_insert_with(|| {
            Box::new(Pane::new(snapshot.clone(), self.remembered.remove(&snapshot.pane), context))
        });
        let mut has_petition = false;
        for pending in self.petitions.values_mut().filter(|pending| pending.is_hook_in(&snapshot)) {
            match pane.session.is_agent() {
                true => pending.see(&snapshot, context),
                false => pending.lose_sight(context),
            }
            has_petition |= !pending.is_closed();
        }
        let record = self.restored.remove(&snapshot.pane);
        pane.see(snapshot, record, has_petition, context);
    }

    fn drop_gone(&mut self, server: &ServerId, present: &BTreeSet<PaneId>, context: &mut Context) {
        self.outages.remove(server);
        let is_gone = |id: &PaneId| id.is_on(server) && !present.contains(id);
        for (_, pane) in self.panes.extract_if(.., |id, _| is_gone(id)) {
            pane.vanish(context);
        }
        for pending in
            self.petitions.values_mut().filter(|pending| is_gone(&pending.ask.snapshot.pane))
        {
            pending.vanish(context);
        }
        for (_, record) in self.restored.extract_if(.., |id, _| is_gone(id)) {
            context.close_record(record, Outcome::Gone);
        }
        for (id, saved) in self.remembered.extract_if(.., |id, _| is_gone(id)) {
            saved.end(&id, context);
        }
    }

    fn answer(
        &mut self,
        actor: Actor,
        request: Request,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        if let Some(pending) =
            self.petitions.values_mut().find(|pending| request.is_for(&pending.ask.card))
        {
            pending.ask.take(actor, request, context)?;
            // A hook's answer waits for a look: the keyboard may have been first.
            let pane = self.panes.get(&pending.ask.snapshot.pane);
            if !pane.is_some_and(|pane| pending.is_hook_in(&pane.snapshot) && !pane.is_unreachable)
            {
                pending.hand_over(context);
            }
            return Ok(());
        }
        let is_asked =
            |pane: &&mut Box<Pane>| pane.ask.as_ref().is_some_and(|ask| request.is_for(&ask.card));
        match self.panes.values_mut().find(is_asked) {
            Some(pane) => pane.answer(actor, request, context),
            None if matches!(request, Request::Remark { .. }) => Err(Refusal::NotAnAnswer),
            None if self.restored.values().any(|record| request.is_for(&record.card)) => {
                Err(Refusal::notice(t!("refusal.unreachable")))
            }
            None => Err(Refusal::notice(t!("refusal.not_open"))),
        }
    }

    fn take_petition(&mut self, petition: AgentRequest, context: &mut Context) {
        let (is_hook, mut pane) =
            (petition.channel == Channel::Hook, self.panes.get_mut(&petition.snapshot.pane));
        let others = self
            .petitions
            .values()
            .filter(|pending| pending.ask.snapshot.pane == petition.snapshot.pane);
        // Hooks also run under a driver, which is asked as well.
        if others.count() >= MAX_PETITIONS_A_PANE
            || is_hook && pane.as_ref().is_some_and(|pane| pane.session.is_linked())
        {
            return context.effects.answers.push((petition.id, None));
        }
        // An agent shows one dialog at a time.
        for older in self
            .petitions
            .values_mut()
            .filter(|older| is_hook && older.is_hook_in(&petition.snapshot))
        {
            older.move_on(context);
        }
        let shown =
            pane.as_mut().filter(|_| is_hook).and_then(|pane| pane.yield_to_hook(context.now));
        let is_muted = pane.is_some_and(|pane| pane.session.saved.is_muted);
        self.petitions.insert(petition.id, OpenRequest::new(petition, shown, is_muted, context));
    }

    fn hear(&mut self, pane: &PaneId, heard: AgentEvent, context: &mut Context) {
        let hooks = self.petitions.values_mut().filter(|pending| {
            pending.ask.channel == Channel::Hook && pending.ask.snapshot.pane == *pane
        });
        for pending in hooks {
            match &heard {
                AgentEvent::Asks(_) => pending.move_on(context),
                AgentEvent::Ran(detail) => pending.hear_of_progress(Some(detail), context),
                _ => pending.hear_of_progress(None, context),
            }
        }
        if let Some(pane) = self.panes.get_mut(pane) {
            pane.hear(heard, context);
        }
    }
}
