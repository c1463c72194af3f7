//! Holds every pipeline, opens its gates as asks, and follows the turns of its agents.

use std::collections::BTreeSet;

use bots::Card;
use pane_parser::Answer;
use rust_i18n::t;

use super::machine::{Choice, Machine, Output};
use super::report;
use crate::ask::{Ask, close_record};
use crate::context::Context;
use crate::effects::{SessionEvent, TurnEnd, Update};
use crate::event::{AnswerAttempt, FocusEvent};
use crate::ids::{SessionId, tag};
use crate::location::Location;
use crate::model::pipeline::{Cause, Ending, Order, Pipeline, Request, SERVICE, Step, Work};
use crate::model::{
    Actor, AskRecord, Assignment, Author, Done, InputStatus, Outcome, Readers, SessionInfo,
};
use crate::refusal::Refusal;
use crate::secrets::Maskable;
use crate::terminal::{PaneId, ServerId};

const MAX_RUNNING: usize = 10;
const MAX_FINISHED: usize = 20;
const MAX_TEXT_CHARS: usize = 2000;

/// A message that is still to be put into an agent's queue.
pub struct Letter {
    pub pipeline: String,
    pub session: SessionId,
    /// The pipeline waits for the reply to a message that has a key.
    pub key: Option<String>,
    pub text: String,
    pub author: Author,
}

struct Tracked {
    own: Pipeline,
    gate: Option<Ask>,
    /// The agent's latest reply in the turn that is awaited, and whether it is an error.
    reply: Option<(String, bool)>,
}

#[derive(Default)]
pub struct Pipelines {
    all: Vec<Tracked>,
    restored_gates: Vec<AskRecord>,
    pub letters: Vec<Letter>,
}

fn not_open() -> Refusal {
    Refusal::notice(t!("refusal.not_open"))
}

fn check_length(text: &str) -> Result<(), Refusal> {
    let is_too_long = text.chars().count() > MAX_TEXT_CHARS;
    if is_too_long {
        Err(Refusal::notice(t!("refusal.too_long", limit = MAX_TEXT_CHARS)))
    } else {
        Ok(())
    }
}

impl Pipelines {
    pub fn all(&self) -> impl Iterator<Item = &Pipeline> {
        self.all.iter().map(|tracked| &tracked.own)
    }

    pub fn gates(&self) -> impl Iterator<Item = &Ask> {
        self.all.iter().filter_map(|tracked| tracked.gate.as_ref())
    }

    pub fn restore_gate(&mut self, record: AskRecord) {
        self.restored_gates.push(record);
    }

    pub fn handle(&mut self, event: FocusEvent, context: &mut Context) -> Result<(), Refusal> {
        match event {
            FocusEvent::Start { id, order } => self.start(id, order, context)?,
            FocusEvent::Restored(own) => {
                self.all.push(Tracked { own: *own, gate: None, reply: None });
                self.change(self.all.len() - 1, context, |machine| machine.resume());
            }
            FocusEvent::Result { id, serial, mut result } => {
                mask(&mut result, context);
                self.change(self.index_of(&id)?, context, |machine| {
                    machine.take_result(serial, *result)
                });
            }
            FocusEvent::Stop(id) => {
                let index = self.index_of(&id)?;
                match self.all[index].own.step {
                    Step::Over(_) => return Err(not_open()),
                    // Nobody would learn what has become of it.
                    Step::Work(
                        Work::Prepare
                        | Work::Launch(_)
                        | Work::Publish
                        | Work::Push
                        | Work::Merge(_),
                    ) => {
                        return Err(Refusal::notice(t!("focus.cannot_stop_now")));
                    }
                    _ => self.change(index, context, |machine| machine.end(Ending::Stopped)),
                }
            }
        }
        Ok(())
    }

    fn start(
        &mut self,
        id: String,
        mut order: Order,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        check_length(&order.goal)?;
        order.goal.mask_with(&context.policy.masker);
        let running = || self.all().filter(|own| !own.is_over());
        if running().any(|own| (&own.order.goal, &own.order.folder) == (&order.goal, &order.folder))
        {
            return Err(Refusal::notice(t!("focus.already_running")));
        } else if running().count() >= MAX_RUNNING {
            return Err(Refusal::notice(t!("focus.too_many", limit = MAX_RUNNING)));
        }
        let finished =
            self.all.iter().enumerate().rev().filter(|(_, tracked)| tracked.own.is_over());
        if let Some(oldest) = finished.map(|(index, _)| index).nth(MAX_FINISHED) {
            context.effects.changes.pipelines.insert(self.all.remove(oldest).own.id, None);
        }
        let own = Pipeline { id, order, started_at: context.now.unix, ..Pipeline::default() };
        self.all.push(Tracked { own, gate: None, reply: None });
        self.change(self.all.len() - 1, context, |machine| machine.work(Work::Prepare));
        Ok(())
    }

    fn index_of(&self, id: &str) -> Result<usize, Refusal> {
        self.all().position(|own| own.id == id).ok_or_else(|| Refusal::notice(t!("focus.unknown")))
    }

    /// Gives `None` if the attempt is for no gate. Only a button or the command line passes one.
    pub fn answer(
        &mut self,
        actor: &Actor,
        attempt: &AnswerAttempt,
        context: &mut Context,
    ) -> Option<Result<(), Refusal>> {
        let is_for_it = |tracked: &Tracked| {
            tracked.gate.as_ref().is_some_and(|gate| attempt.is_for(&gate.card))
        };
        let index = self.all.iter().position(is_for_it)?;
        Some(match attempt {
            AnswerAttempt::Remark { .. } => return None,
            AnswerAttempt::Reply { .. } => Err(Refusal::NotAnAnswer),
            AnswerAttempt::Tap { text, .. } | AnswerAttempt::CommandLine { text, .. } => {
                check_length(text.as_deref().unwrap_or(""))
                    .and_then(|()| self.pass(index, actor, attempt, context))
            }
        })
    }

    fn pass(
        &mut self,
        index: usize,
        actor: &Actor,
        attempt: &AnswerAttempt,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let Tracked { own, gate: Some(ask), .. } = &mut self.all[index] else { return Ok(()) };
        let Step::Gate(gate) = &own.step else { return Ok(()) };
        if let Some(Answer::Give { options, mut text }) =
            ask.take_at_gate(actor.clone(), attempt.clone(), context)?
        {
            let choice: Choice = own.choices(gate)[options[0]];
            text.mask_with(&context.policy.masker);
            self.change(index, context, |machine| machine.choose(choice, text));
            // A question is the person's own message, so its reply reaches them.
            let questions = self.letters.iter_mut().filter(|letter| letter.key.is_none());
            questions.for_each(|letter| letter.author = actor.author.clone());
        }
        Ok(())
    }

    /// Posts a gate again, and gives whether there is one with this key.
    pub fn repost(&mut self, key: &str, context: &mut Context) -> bool {
        let has_it =
            |tracked: &Tracked| tracked.gate.as_ref().is_some_and(|gate| gate.card.key == key);
        let Some(index) = self.all.iter().position(has_it) else { return false };
        self.all[index].gate.iter_mut().for_each(|gate| gate.close(Outcome::Reposted, context));
        self.change(index, context, |machine| machine.own.gates += 1);
        true
    }

    /// `has_agent` says that the agent is there, and has only refused this message.
    pub fn refuse_letter(
        &mut self,
        letter: &Letter,
        why: String,
        has_agent: bool,
        context: &mut Context,
    ) {
        match (self.index_of(&letter.pipeline), &letter.key) {
            (Ok(index), Some(_)) if has_agent => {
                self.change(index, context, |machine| machine.block(Cause::NotDelivered, why))
            }
            (Ok(index), Some(_)) => self.lose_agent(index, &letter.session, context),
            _ => {}
        }
    }

    /// A pane can also go while the bridge is down, of which no session tells.
    pub fn drop_gone(
        &mut self,
        server: &ServerId,
        present: &BTreeSet<PaneId>,
        context: &mut Context,
    ) {
        for index in 0..self.all.len() {
            let own = &self.all[index].own;
            let panes = own.builder.iter().chain(&own.reviewer);
            let gone: Vec<SessionId> = panes
                .filter(|pane| pane.is_on(server) && !present.contains(pane))
                .map(PaneId::session_id)
                .collect();
            gone.iter().for_each(|session| self.lose_agent(index, session, context));
        }
    }

    /// An agent that ends between two turns is replaced when it is next needed.
    fn lose_agent(&mut self, index: usize, session: &SessionId, context: &mut Context) {
        let is_awaited = self.awaited(index).as_ref() == Some(session);
        self.change(index, context, |machine| {
            for pane in [&mut machine.own.builder, &mut machine.own.reviewer] {
                pane.take_if(|pane| pane.session_id() == *session);
            }
            if is_awaited {
                machine.block(Cause::AgentEnded, "");
            }
        });
    }

    fn awaited(&self, index: usize) -> Option<SessionId> {
        let own = &self.all[index].own;
        let Step::Turn { request, .. } = &own.step else { return None };
        own.pane_for(request).map(PaneId::session_id)
    }

    /// Reads from the effects of an event what has become of each awaited turn.
    pub fn observe(&mut self, context: &mut Context) {
        for index in 0..self.all.len() {
            let Some(session) = self.awaited(index) else { continue };
            let key = self.all[index].own.message_key();
            let mut notices = context.effects.changes.notices.iter();
            let status = notices.rfind(|own| own.card.key == key).and_then(|own| own.status);
            let ended = context.effects.updates.iter().find_map(|update| match update {
                Update::Session(id, SessionEvent::TurnEnded(how)) if *id == session => Some(*how),
                _ => None,
            });
            let was_submitted =
                matches!(self.all[index].own.step, Step::Turn { is_submitted: true, .. });
            if let Some((_, text, is_error)) =
                context.replies.iter().rfind(|(id, ..)| *id == session && was_submitted)
            {
                self.all[index].reply = Some((text.clone(), *is_error));
            }
            match (status, ended.filter(|_| was_submitted)) {
                (Some(InputStatus::Ended), _) | (_, Some(TurnEnd::Exited)) => {
                    self.lose_agent(index, &session, context)
                }
                (Some(InputStatus::Submitted), _) => self.change(index, context, |machine| {
                    if let Step::Turn { is_submitted, .. } = &mut machine.own.step {
                        *is_submitted = true;
                    }
                }),
                (Some(status), _) if !status.is_waiting() => {
                    self.change(index, context, |machine| {
                        machine.block(Cause::NotDelivered, status.words())
                    })
                }
                (_, Some(how)) => self.end_turn(index, how, context),
                _ => {}
            }
        }
    }

    fn end_turn(&mut self, index: usize, how: TurnEnd, context: &mut Context) {
        let (text, is_error) = self.all[index].reply.take().unwrap_or_default();
        let masker = context.policy.masker.clone();
        self.change(index, context, |machine| match machine.own.step.clone() {
            _ if how == TurnEnd::Stopped => machine.block(Cause::TurnStopped, ""),
            _ if is_error => machine.block(Cause::AgentError, masker.mask(&text)),
            Step::Turn { request, .. } => {
                machine.take_report(&request, report::read(&text, &masker))
            }
            _ => {}
        });
    }

    /// Every change goes through here, which stores it together with its gate and its cards.
    fn change(&mut self, index: usize, context: &mut Context, change: impl FnOnce(&mut Machine)) {
        let tracked = &mut self.all[index];
        let before = tracked.own.clone();
        let mut machine =
            Machine { own: &mut tracked.own, now: context.now.unix, outputs: Vec::new() };
        change(&mut machine);
        let outputs = machine.outputs;
        let own = &tracked.own;
        for output in outputs {
            match output {
                Output::Work(serial, work) => {
                    context.effects.work.push(Assignment { pipeline: own.clone(), serial, work })
                }
                Output::Message { pane, key, text } => {
                    tracked.reply = None;
                    let author = Author { service: SERVICE.into(), ..Author::default() };
                    self.letters.push(Letter {
                        pipeline: own.id.clone(),
                        session: pane.session_id(),
                        key,
                        text,
                        author,
                    });
                }
            }
        }
        if *own != before {
            context.effects.changes.pipelines.insert(own.id.clone(), Some(own.clone()));
            context.effects.updates.push(Update::Pipelines);
            tell(&before, own, context);
        }
        tracked.show_gate(&mut self.restored_gates, context);
    }
}

impl Tracked {
    fn show_gate(&mut self, restored: &mut Vec<AskRecord>, context: &mut Context) {
        let own = &self.own;
        let key = own.gate_key();
        let record = restored.extract_if(.., |record| record.card.key == key).next();
        let is_over = |ask: &mut Ask| ask.card.key != key || !matches!(own.step, Step::Gate(_));
        if let Some(mut ask) = self.gate.take_if(is_over).filter(|ask| !ask.is_closed()) {
            ask.close(Outcome::Expired, context);
        }
        match (&own.step, record) {
            (Step::Gate(gate), record) if self.gate.is_none() => {
                let id = SessionId(tag(&format!("focus {}", own.id)));
                let session = SessionInfo {
                    id,
                    location: Location::local(&own.order.folder),
                    ..SessionInfo::default()
                };
                let (prompt, face) = own.draw_gate(gate);
                self.gate = Some(Ask::for_gate(key, session, prompt, face, record, context));
            }
            (_, Some(record)) => close_record(record, Outcome::Expired, context),
            _ => {}
        }
    }
}

fn tell(before: &Pipeline, own: &Pipeline, context: &mut Context) {
    let status = |own: &Pipeline| own.status_card(&format!("focus {}", own.id));
    let may_change = |own: &Pipeline| !own.is_over() || own.is_stopped_with_a_merge_pending();
    if before.serial == 0 || may_change(before) && status(before) != status(own) {
        context.tell(Card { open: may_change(own), ..status(own) }, Readers::Everyone, None);
    }
    if !before.is_over() && matches!(own.step, Step::Over(Ending::Merged | Ending::Branch(_))) {
        let mut card =
            Card { is_silent: false, ..own.status_card(&format!("focus {} end", own.id)) };
        // The worktree of a merged pipeline is about to be removed.
        if own.step == Step::Over(Ending::Merged) {
            card.notes.truncate(1);
            card.buttons.clear();
        }
        context.tell(card, Readers::Everyone, None);
    }
}

fn mask(result: &mut Result<Done, String>, context: &Context) {
    let masker = &context.policy.masker;
    match result {
        Err(text) | Ok(Done::FoundRemote(Err(text))) => text.mask_with(masker),
        Ok(Done::FoundRemote(Ok(remote))) => remote.url.mask_with(masker),
        Ok(Done::Launched(_, topic)) => topic.mask_with(masker),
        Ok(Done::VerificationFailed(failure)) => failure.output.mask_with(masker),
        Ok(Done::Looked(look)) => [&mut look.checks, &mut look.running_checks, &mut look.comments]
            .into_iter()
            .for_each(|own| own.mask_with(masker)),
        Ok(Done::Updated(Request::Fix(findings))) => findings.mask_with(masker),
        Ok(_) => {}
    }
}
