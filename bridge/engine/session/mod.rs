//! A session is one program in one tmux pane, or an agent outside tmux. It owns its asks.
//!
//! Its `Pane` follows the screen, and the pane's `Agent` keeps the queue of messages and the turn.

mod agent;
mod amend;
mod cards;
mod command_result;
mod death;
mod driver;
mod finish;
mod last_line;
mod pane;
mod progress;
mod queue;
mod saved;
mod screen_ask;
mod sending;
mod turn;
mod turn_reply;
mod typing;
mod watch;

use std::sync::Arc;
use std::time::Duration;

pub use pane::Pane;
use pane::Requests;

use crate::ask::{Advice, Ask, OpenRequest};
use crate::context::Context;
use crate::event::AnswerAttempt;
use crate::model::{
    Actor, AgentEvent, AgentQuestion, AgentRequest, AskRecord, Channel, SavedSession, SessionInfo,
};
use crate::refusal::Refusal;
use crate::terminal::Snapshot;

const MAX_OPEN_REQUESTS: usize = 20;

pub struct Session {
    pub info: SessionInfo,
    /// This is `None` outside tmux, and once the pane has gone. Such a session lasts as long as
    /// it has a request open.
    pub pane: Option<Pane>,
    /// The agent's requests that wait for a person, oldest first.
    pub requests: Vec<OpenRequest>,
}

impl Session {
    pub fn new(info: SessionInfo) -> Self {
        Session { info, pane: None, requests: Vec::new() }
    }

    /// Gives the asks of the session's requests, and then that of its screen.
    pub fn asks(&self) -> impl Iterator<Item = &Ask> {
        let on_screen = self.pane.iter().flat_map(|pane| pane.ask.as_deref());
        self.requests.iter().map(|request| &request.ask).chain(on_screen)
    }

    fn asks_mut(&mut self) -> impl Iterator<Item = &mut Ask> {
        let on_screen = self.pane.iter_mut().flat_map(|pane| pane.ask.as_deref_mut());
        self.requests.iter_mut().map(|request| &mut request.ask).chain(on_screen)
    }

    /// `saved` and `record` are what a restart has left of this session and of its screen's ask.
    pub fn see(
        &mut self,
        snapshot: Arc<Snapshot>,
        saved: Option<SavedSession>,
        record: Option<AskRecord>,
        context: &mut Context,
    ) {
        self.info = snapshot.session();
        let pane = self.pane.get_or_insert_with(|| Pane::new(snapshot.clone(), saved, context));
        for request in self.requests.iter_mut().filter(|request| request.is_hook()) {
            if pane.agent.is_agent() {
                request.see(&snapshot, context);
            } else {
                request.stop_watching(context);
            }
        }
        self.requests.retain(|request| !request.ask.is_closed());
        let has_hook = self.requests.iter().any(OpenRequest::is_hook);
        let requests = Requests { has_any: !self.requests.is_empty(), has_hook };
        pane.see(snapshot, record, requests, context);
    }

    /// Puts a request that no rule has decided before a person.
    pub fn ask(&mut self, request: AgentRequest, advice: Advice, context: &mut Context) {
        if request.ask.only_rules_can_answer {
            if let AgentQuestion::Permission(call) = request.ask.question {
                self.handle_event(AgentEvent::DialogShown(call), context);
            }
            return context.pass(request.id);
        }
        let is_hook = request.ask.channel == Channel::Hook;
        // Hooks also run under a driver, which sends the same request itself.
        let is_repeated = is_hook && self.pane.as_ref().is_some_and(|pane| pane.agent.has_driver());
        if is_repeated || self.requests.len() >= MAX_OPEN_REQUESTS {
            return context.pass(request.id);
        }
        let mut screen_ask = None;
        if is_hook {
            // An agent shows one dialog at a time.
            self.hooks().for_each(|older| older.move_on(context));
            screen_ask = self
                .pane
                .as_mut()
                .and_then(|pane| pane.yield_to_hook(&request.ask.question, context.now));
        }
        let snapshot = self.pane.as_ref().map(|pane| &*pane.snapshot);
        let request =
            OpenRequest::new(request, advice, snapshot, screen_ask, self.is_muted(), context);
        self.requests.push(request);
        self.join_transcript(context);
    }

    pub fn answer(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let takes_messages = self.is_agent();
        self.asks_mut().for_each(|ask| ask.takes_messages = takes_messages);
        let Some(request) =
            self.requests.iter_mut().find(|request| attempt.is_for(&request.ask.card))
        else {
            return self.pane.as_mut().map_or(Ok(()), |pane| pane.answer(actor, attempt, context));
        };
        request.ask.take(actor, attempt, context)?;
        // A hook's answer waits for the next snapshot, because the keyboard may have been first.
        let is_watched =
            request.is_hook() && self.pane.as_ref().is_some_and(|pane| !pane.is_unreachable);
        if !is_watched {
            request.hand_over(context);
        }
        Ok(())
    }

    pub fn handle_event(&mut self, event: AgentEvent, context: &mut Context) {
        for request in self.hooks() {
            match &event {
                AgentEvent::DialogShown(_) => request.move_on(context),
                AgentEvent::CallRan(detail) => request.note_progress(Some(detail), context),
                AgentEvent::TurnGoesOn | AgentEvent::Transcript { .. } => {}
                _ => request.note_progress(None, context),
            }
        }
        if let Some(pane) = &mut self.pane {
            pane.handle_event(event, context);
        }
        self.join_transcript(context);
    }

    /// Gives each request's card what the agent has said before it.
    fn join_transcript(&mut self, context: &mut Context) {
        let Some(pane) = self.pane.as_ref().filter(|_| !self.requests.is_empty()) else { return };
        let calls = pane.asked_calls.others(pane.agent.conversation());
        for OpenRequest { ask, .. } in &mut self.requests {
            if ask.join_transcript(&calls, context) {
                ask.redraw(context);
            }
        }
    }

    pub fn repost(&mut self, key: &str, context: &mut Context) {
        if let Some(ask) = self.asks_mut().find(|ask| ask.card.key == key && ask.is_open()) {
            ask.repost(context);
        }
    }

    /// Asks for a snapshot if a card or a reply may be held back for someone at the keyboard.
    pub fn review_holds(&self, context: &mut Context) {
        if let Some(pane) =
            self.pane.as_ref().filter(|pane| pane.ask.is_some() || pane.agent.is_agent())
        {
            context.capture_again(&pane.snapshot, Duration::ZERO);
        }
    }

    /// Handles a tmux server that does not respond.
    pub fn lose_contact(&mut self, context: &mut Context) {
        self.pane.iter_mut().for_each(|pane| pane.lose_contact(context));
        self.requests.iter_mut().for_each(|request| request.stop_watching(context));
    }

    /// Handles the end of the session's pane.
    pub fn vanish(&mut self, context: &mut Context) {
        if let Some(pane) = self.pane.take() {
            pane.vanish(context);
        }
        self.requests.iter_mut().for_each(|request| request.vanish(context));
    }

    /// Gives whether nothing is left of the session afterwards.
    pub fn drop_closed_requests(&mut self) -> bool {
        self.requests.retain(|request| !request.ask.is_closed());
        self.pane.is_none() && self.requests.is_empty()
    }

    pub fn is_agent(&self) -> bool {
        self.pane.as_ref().is_some_and(|pane| pane.agent.is_agent())
    }

    pub fn is_muted(&self) -> bool {
        self.pane.as_ref().is_some_and(|pane| pane.agent.saved.is_muted)
    }

    fn hooks(&mut self) -> impl Iterator<Item = &mut OpenRequest> {
        self.requests.iter_mut().filter(|request| request.is_hook())
    }
}
