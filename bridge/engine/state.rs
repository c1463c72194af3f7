//! Holds the engine's state, and routes each event to the session or the ask that it concerns.

use std::collections::{BTreeMap, BTreeSet};

use bots::Card;
use rand::rngs::StdRng;
use rust_i18n::t;

use crate::ask::{Advice, Offers, OpenRequest, Ruled, close_record};
use crate::context::{Context, Policy};
use crate::effects::{Effects, SessionEvent, Update};
use crate::event::{AnswerAttempt, Event, SessionCommand};
use crate::focus::Pipelines;
use crate::ids::{RequestId, SessionId};
use crate::model::{
    Actor, AskRecord, Author, Channel, Edit, Outcome, Readers, SavedSession, SendResult,
    SessionInfo, StoredStage, Task, TurnState,
};
use crate::notice::notice;
use crate::presence::Presence;
use crate::refusal::Refusal;
use crate::session::{Pane, Session};
use crate::terminal::{PaneId, ServerId};
use crate::time::Now;

/// Owns every session and every ask.
pub struct Engine {
    pub(crate) state: EngineState,
    pub(crate) presence: Presence,
    policy: Policy,
    random: StdRng,
}

#[derive(Default)]
pub struct EngineState {
    pub sessions: BTreeMap<SessionId, Box<Session>>,
    offers: Offers,
    ruled: Ruled,
    pub pipelines: Pipelines,
    /// The asks and the sessions from before a restart wait here until their panes are seen.
    restored_asks: BTreeMap<PaneId, AskRecord>,
    restored_sessions: BTreeMap<PaneId, SavedSession>,
    /// The cause of the outage of each unreachable server.
    pub outages: BTreeMap<ServerId, String>,
}

impl Engine {
    pub fn new(policy: Policy, random: StdRng) -> Self {
        Engine {
            state: EngineState::default(),
            presence: Presence::new(policy.grace),
            policy,
            random,
        }
    }

    /// Only the dispatcher calls this, so that no caller can act on effects before they are stored.
    pub(crate) fn handle(&mut self, event: Event, now: Now) -> Effects {
        let Engine { state, presence, policy, random } = self;
        let (effects, reasons, replies) = Default::default();
        let mut context =
            Context { now, presence: *presence, policy, random, effects, reasons, replies };
        state.offers.expire(&mut context);
        context.effects.refusal = state.handle(event, &mut context).err();
        state.queue_reasons(&mut context);
        state.pipelines.observe(&mut context);
        state.queue_letters(&mut context);
        state.drop_ended_sessions(&mut context);
        context.effects.wake_at = state.offers.next_expiry(now);
        *presence = context.presence;
        context.effects
    }
}

impl EngineState {
    fn handle(&mut self, event: Event, context: &mut Context) -> Result<(), Refusal> {
        match event {
            Event::AskRestored(record) => self.restore(*record, context),
            Event::SessionRestored(pane, saved) => _ = self.restored_sessions.insert(pane, *saved),
            Event::Seen(snapshot) => {
                let saved = self.restored_sessions.remove(&snapshot.pane);
                let record = self.restored_asks.remove(&snapshot.pane);
                self.start(snapshot.session(), context).see(snapshot, saved, record, context);
            }
            Event::Listed { server, panes, left_out } => {
                left_out.iter().for_each(|pane| self.expect_end(pane, context.now));
                self.drop_gone(&server, &panes, context);
                self.pipelines.drop_gone(&server, &panes, context);
            }
            Event::Unreachable { server, cause } => self.lose_server(server, cause, context),
            Event::KeySent { pane, purpose, result } => {
                self.pane(&pane.session_id(), context)?.key_sent(purpose, result, context)
            }
            Event::Answer { actor, attempt } => self.answer(actor, attempt, context)?,
            Event::Steer { session, author, command } => {
                self.pane(&session, context)?.steer(author, command, context)?
            }
            Event::Offer { choices, author, place, message } => {
                self.offers.open(*choices, author, place, message, context)
            }
            Event::CommandSent { key, result } => self.offers.command_sent(&key, result, context),
            Event::Repost(key) if self.pipelines.repost(&key, context) => {}
            Event::Repost(key) => {
                let has_it = |session: &Session| session.asks().any(|ask| ask.card.key == key);
                self.find(has_it, context).ok_or_else(not_open)?.repost(&key, context);
            }
            Event::Amended { source, edit } => self.amend(&source, edit, context)?,
            Event::Typed(ago) => context.presence.note_key(ago, context.now),
            Event::Whereabouts(whereabouts) => {
                context.presence.whereabouts = whereabouts;
                context.effects.updates.push(Update::Whereabouts);
                self.sessions.values().for_each(|session| session.review_holds(context));
            }
            Event::AgentRequest(request) => {
                if let Some((request, advice)) = self.ruled.apply_rules(*request, context) {
                    self.start(request.session.clone(), context).ask(request, advice, context);
                }
            }
            Event::Withdrawn(id) => match self.request(id, context) {
                Some(request) => request.withdraw(context),
                None => _ = self.ruled.answer_sent(id, SendResult::Unknown, context),
            },
            Event::AnswerSent { request: id, result } => {
                if let Some(request) = self.request(id, context) {
                    request.answer_sent(result, context);
                } else if let Some(request) = self.ruled.answer_sent(id, result, context) {
                    let session = self.start(request.session.clone(), context);
                    session.ask(request, Advice::default(), context);
                }
            }
            Event::Agent { session, event } => {
                self.session(&session, context)?.handle_event(event, context)
            }
            Event::Audit(entry) => context.audit(*entry),
            Event::Focus(event) => self.pipelines.handle(event, context)?,
            Event::Timeout => {}
        }
        Ok(())
    }

    fn restore(&mut self, record: AskRecord, context: &mut Context) {
        match (&record.pane, record.stage, record.channel) {
            _ if record.offer.is_some() => self.offers.restore(record, context),
            (_, _, Channel::Focus) => self.pipelines.restore_gate(record),
            // Its answer may or may not have arrived, so it is never sent again.
            (_, StoredStage::Delivering, _) => close_record(record, Outcome::Unconfirmed, context),
            (Some(pane), _, Channel::Screen) => {
                if let Some(older) = self.restored_asks.insert(pane.clone(), record) {
                    close_record(older, Outcome::MovedOn, context);
                }
            }
            // Its connection has ended. A driver or an MCP server asks again, and a hook leaves the
            // question to its dialog on the screen.
            _ => close_record(record, Outcome::Restarted, context),
        }
    }

    fn answer(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        if self.offers.has(&attempt) {
            return self.offers.answer(actor, attempt, context);
        }
        if let Some(taken) = self.pipelines.answer(&actor, &attempt, context) {
            return taken;
        }
        let is_restored = self.restored_asks.values().any(|record| attempt.is_for(&record.card));
        match self.find(|session| session.asks().any(|ask| attempt.is_for(&ask.card)), context) {
            Some(session) => session.answer(actor, attempt, context),
            None if matches!(attempt, AnswerAttempt::Remark { .. }) => Err(Refusal::NotAnAnswer),
            None if is_restored => Err(Refusal::notice(t!("refusal.unreachable"))),
            None => Err(not_open()),
        }
    }

    /// A message waits either on a card that asks whom it is for, or in a session's queue.
    fn amend(
        &mut self,
        source: &str,
        edit: Option<Edit>,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        if let Some(amended) = self.offers.amend(source, edit.as_ref(), context) {
            return amended;
        }
        let has_it = |session: &Session| {
            session.pane.as_ref().is_some_and(|pane| pane.agent.has_queued(source))
        };
        let pane = self.find(has_it, context).and_then(|session| session.pane.as_mut());
        let pane = pane.ok_or_else(|| Refusal::notice(t!("refusal.late_edit")))?;
        pane.agent.amend(source, edit, &pane.snapshot, context)
    }

    fn queue_message(
        &mut self,
        session: &SessionId,
        author: Author,
        key: String,
        text: &str,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let task = Task::Message(text.to_owned());
        self.pane(session, context)?.steer(
            author,
            SessionCommand::Queue { key, task, source: None },
            context,
        )
    }

    fn queue_reasons(&mut self, context: &mut Context) {
        for (session, author, text) in std::mem::take(&mut context.reasons) {
            let to = Readers::Only(author.service.clone());
            let key = context.new_id();
            if let Err(why) = self.queue_message(&session, author, key, &text, context) {
                let card = notice(&context.new_id(), t!("refusal.reason_not_sent"));
                context.tell(Card { text, notes: vec![why.to_string()], ..card }, to, None);
            }
        }
    }

    fn queue_letters(&mut self, context: &mut Context) {
        for letter in std::mem::take(&mut self.pipelines.letters) {
            let key = letter.key.clone().unwrap_or_else(|| context.new_id());
            let author = letter.author.clone();
            if let Err(why) =
                self.queue_message(&letter.session, author, key, &letter.text, context)
            {
                let has_agent =
                    self.sessions.get(&letter.session).is_some_and(|own| own.is_agent());
                self.pipelines.refuse_letter(&letter, why.to_string(), has_agent, context);
            }
        }
    }

    /// The end of a session that is only left out is no death, and must not send its last rows.
    fn expect_end(&mut self, pane: &PaneId, now: Now) {
        let session = self.sessions.get_mut(&pane.session_id());
        if let Some(watched) = session.and_then(|session| session.pane.as_mut()) {
            watched.agent.expect_end(now);
        }
        if let Some(saved) = self.restored_sessions.get_mut(pane) {
            saved.turn = TurnState::None;
        }
    }

    fn drop_gone(&mut self, server: &ServerId, present: &BTreeSet<PaneId>, context: &mut Context) {
        if self.outages.remove(server).is_some() {
            context.effects.updates.push(Update::Outages);
        }
        let is_gone = |pane: &PaneId| pane.is_on(server) && !present.contains(pane);
        let sessions = self.sessions.values_mut();
        for session in sessions.filter(|session| session.info.pane.as_ref().is_some_and(is_gone)) {
            context.publish(&session.info.id, SessionEvent::Changed);
            session.vanish(context);
        }
        for (_, record) in self.restored_asks.extract_if(.., |pane, _| is_gone(pane)) {
            close_record(record, Outcome::Gone, context);
        }
        for (pane, saved) in self.restored_sessions.extract_if(.., |pane, _| is_gone(pane)) {
            saved.end(&pane, context);
        }
    }

    fn lose_server(&mut self, server: ServerId, cause: String, context: &mut Context) {
        let is_on_it = |pane: &PaneId| pane.is_on(&server);
        let sessions = self.sessions.values_mut();
        for session in sessions.filter(|session| session.info.pane.as_ref().is_some_and(is_on_it)) {
            context.publish(&session.info.id, SessionEvent::Changed);
            session.lose_contact(context);
        }
        if self.outages.insert(server, cause.clone()) != Some(cause) {
            context.effects.updates.push(Update::Outages);
        }
    }

    /// Only a session that the event has touched can have ended, so no other is looked at.
    fn drop_ended_sessions(&mut self, context: &mut Context) {
        for update in context.effects.updates.clone() {
            if let Update::Session(id, SessionEvent::Changed) = update
                && self.sessions.get_mut(&id).is_some_and(|session| session.drop_closed_requests())
            {
                self.sessions.remove(&id);
                context.publish(&id, SessionEvent::Ended);
            }
        }
    }

    // Each method below lends a session out to be changed, and so publishes it as changed.

    /// Gives the session, and starts it if it is new.
    fn start(&mut self, info: SessionInfo, context: &mut Context) -> &mut Session {
        if !self.sessions.contains_key(&info.id) {
            context.publish(&info.id, SessionEvent::Started);
        }
        context.publish(&info.id, SessionEvent::Changed);
        self.sessions.entry(info.id.clone()).or_insert_with(|| Box::new(Session::new(info)))
    }

    fn session(&mut self, id: &SessionId, context: &mut Context) -> Result<&mut Session, Refusal> {
        let session = self.sessions.get_mut(id).ok_or_else(has_ended)?;
        context.publish(id, SessionEvent::Changed);
        Ok(session)
    }

    fn pane(&mut self, id: &SessionId, context: &mut Context) -> Result<&mut Pane, Refusal> {
        self.session(id, context)?.pane.as_mut().ok_or_else(has_ended)
    }

    fn find(
        &mut self,
        test: impl Fn(&Session) -> bool,
        context: &mut Context,
    ) -> Option<&mut Session> {
        let session = self.sessions.values_mut().find(|session| test(session))?;
        context.publish(&session.info.id, SessionEvent::Changed);
        Some(session)
    }

    fn request(&mut self, id: RequestId, context: &mut Context) -> Option<&mut OpenRequest> {
        let session =
            self.find(|session| session.requests.iter().any(|request| request.id == id), context)?;
        session.requests.iter_mut().find(|request| request.id == id)
    }
}

fn not_open() -> Refusal {
    Refusal::notice(t!("refusal.not_open"))
}

fn has_ended() -> Refusal {
    Refusal::notice(t!("session.ended"))
}
