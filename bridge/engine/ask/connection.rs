//! A request comes through a hook, a driver or MCP, and its answer goes back the same way.
//!
//! A hook's dialog is also on the screen. Nothing reports an answer at the keyboard, so the engine
//! watches the screen for that, and for the effect of its own answer.

use std::time::Duration;

use pane_parser::State;

use super::question::Question;
use super::ruling::Advice;
use super::{AnswerRoute, Ask, Stage, agent_question};
use crate::context::Context;
use crate::effects::Response;
use crate::ids::RequestId;
use crate::model::{AgentQuestion, AgentRequest, Channel, Outcome, SendResult};
use crate::rules::Rule;
use crate::terminal::Snapshot;

/// For this long after a request, the screen may still show the dialog before it.
const DRAW_TIME: Duration = Duration::from_millis(100);
/// An agent that stands at its input box for this long is not going to draw the dialog.
const DRAW_TIMEOUT: Duration = Duration::from_secs(2);
/// A dialog that is still there this long after the response has not taken that response.
const DIALOG_CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const NEXT_CAPTURE: Duration = Duration::from_millis(30);
/// A key this recent may have answered first. tmux gives the time of a key in whole seconds.
const RACE_SECONDS: i64 = 1;

/// An agent's request that waits for a person.
pub struct OpenRequest {
    pub id: RequestId,
    pub ask: Ask,
    request: AgentRequest,
    suggested: Vec<Rule>,
    arrived: Duration,
    /// The screen as it last showed the dialog.
    dialog: Option<State>,
    /// The agent has gone on since it was sent the response.
    has_moved_on: bool,
}

impl OpenRequest {
    /// `screen_ask` is an ask that the screen has already raised for the same dialog. The request
    /// takes over its card.
    pub fn new(
        request: AgentRequest,
        advice: Advice,
        snapshot: Option<&Snapshot>,
        screen_ask: Option<Ask>,
        is_muted: bool,
        context: &mut Context,
    ) -> Self {
        let channel = request.ask.channel;
        let question =
            Question::Prompt(Box::new(agent_question::prompt(&request.ask, &advice.suggested)));
        let mut ask = Ask::new(
            Some(request.session.clone()),
            question,
            AnswerRoute::Connection(channel),
            context,
        );
        ask.card.is_silent = is_muted;
        ask.is_irreversible = advice.is_irreversible.unwrap_or(ask.is_irreversible);
        // Only a hook's dialog can be answered at the keyboard.
        if channel == Channel::Hook && snapshot.is_some_and(|snapshot| context.is_at_desk(snapshot))
        {
            ask.held = Some(context.now.steady);
        }
        let is_new = screen_ask.is_none();
        if let Some(screen_ask) = screen_ask {
            ask.card.key = screen_ask.card.key;
            ask.held = screen_ask.held;
            ask.stored = screen_ask.stored;
            ask.renew(context);
        }
        ask.redraw(context);
        if let Some(snapshot) = snapshot.filter(|_| is_new) {
            ask.tell_desk(snapshot, context);
        }
        ask.capture_again(DRAW_TIME, context);
        OpenRequest {
            id: request.id,
            ask,
            request,
            suggested: advice.suggested,
            arrived: context.now.steady,
            dialog: None,
            has_moved_on: false,
        }
    }

    pub fn is_hook(&self) -> bool {
        self.request.ask.channel == Channel::Hook
    }

    /// Follows a hook's dialog on the screen of a known agent.
    pub fn see(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let Some(age) = snapshot.taken.checked_sub(self.arrived + DRAW_TIME) else {
            return context.capture_again(snapshot, DRAW_TIME);
        };
        let state = &snapshot.reading.state;
        let is_asking = snapshot.reading.may_be_asking();
        let is_gone = match self.dialog {
            Some(_) => matches!(state, State::Idle | State::Working),
            None => *state == State::Idle && age > DRAW_TIMEOUT,
        };
        match &self.ask.stage {
            Stage::Delivering(sending)
                if sending.is_in_flight || snapshot.taken < sending.since.steady =>
            {
                context.capture_again(snapshot, NEXT_CAPTURE)
            }
            Stage::Delivering(sending) if self.is_handed_over() => {
                if is_gone || self.has_moved_on || self.shows_other_dialog(state) {
                    let is_unsure =
                        self.dialog.is_none() || snapshot.untouched_for() <= RACE_SECONDS;
                    self.close(
                        if is_unsure { Outcome::Handed } else { Outcome::Answered },
                        context,
                    );
                } else if snapshot.taken > sending.since.steady + DIALOG_CLOSE_TIMEOUT {
                    self.close(Outcome::Unconfirmed, context);
                } else {
                    context.capture_again(snapshot, NEXT_CAPTURE);
                }
            }
            _ if is_gone => self.close(Outcome::MovedOn, context),
            // Half of a frame says nothing about who has answered.
            Stage::Delivering(_) if self.dialog.is_some() && !is_asking => {
                context.capture_again(snapshot, NEXT_CAPTURE);
                self.give_up_if_stalled(context);
            }
            _ => {
                if is_asking {
                    self.dialog = Some(state.clone());
                } else if self.dialog.is_none() && age <= DRAW_TIMEOUT {
                    context.capture_again(snapshot, DRAW_TIME * 2);
                }
                self.ask.check_hold(snapshot, context);
                self.ask.store(context);
                self.hand_over(context);
            }
        }
    }

    fn shows_other_dialog(&self, state: &State) -> bool {
        match (&self.dialog, state) {
            (Some(State::Prompt(old)), State::Prompt(new)) => old.refreshed(new).is_none(),
            _ => false,
        }
    }

    /// Goes on without watching the screen.
    pub fn stop_watching(&mut self, context: &mut Context) {
        self.dialog = None;
        self.ask.held = None;
        if self.is_handed_over() {
            return self.close(Outcome::Handed, context);
        }
        self.ask.store(context);
        self.hand_over(context);
    }

    /// Sends the response for a claimed answer, if that has not been done yet.
    pub fn hand_over(&mut self, context: &mut Context) {
        self.give_up_if_stalled(context);
        if let Some(answer) = self.ask.take_whole_answer(context) {
            let (response, grant) =
                agent_question::response(&self.request, &self.suggested, answer);
            context.effects.changes.grants.extend(grant);
            context.effects.responses.push(Response {
                request: self.id,
                response,
                needs_store: true,
            });
        }
    }

    pub fn answer_sent(&mut self, result: SendResult, context: &mut Context) {
        let Stage::Delivering(sending) = &mut self.ask.stage else { return };
        sending.is_in_flight = false;
        sending.since = context.now;
        match result {
            SendResult::Sent if self.dialog.is_some() => {
                self.ask.capture_again(NEXT_CAPTURE, context)
            }
            // Without the screen, nothing shows whether the keyboard was first.
            SendResult::Sent if self.is_hook() => self.close(Outcome::Handed, context),
            SendResult::Sent => self.close(Outcome::Answered, context),
            SendResult::NotStored => self.ask.reopen_unsent(context),
            SendResult::Stale | SendResult::Unknown | SendResult::Unread => {
                self.close(Outcome::Unconfirmed, context)
            }
        }
    }

    /// The agent has gone on to something else. If it was sent a response, the next snapshot must
    /// still show whether the keyboard may have been first.
    pub fn move_on(&mut self, context: &mut Context) {
        let has_responded = matches!(&self.ask.stage, Stage::Delivering(sending) if !sending.decision.keys.is_empty());
        if has_responded && self.dialog.is_some() {
            self.has_moved_on = true;
            self.ask.capture_again(Duration::ZERO, context);
        } else {
            self.close(if has_responded { Outcome::Handed } else { Outcome::MovedOn }, context);
        }
    }

    /// A hook has reported progress. It may be about another tool call, so the ask closes only if
    /// the call matches and no dialog is visible.
    pub fn note_progress(&mut self, ran: Option<&str>, context: &mut Context) {
        let is_this_call = |detail: &str| match &self.request.ask.question {
            AgentQuestion::Permission(call) => call.detail == detail,
            _ => self.ask.question.prompt().is_some_and(|prompt| prompt.context == detail),
        };
        if ran.is_none_or(is_this_call) && self.dialog.is_none() {
            self.move_on(context);
        }
    }

    /// The sender has closed its connection, which it also does once it has its response.
    pub fn withdraw(&mut self, context: &mut Context) {
        if !self.is_handed_over() {
            self.close(Outcome::Withdrawn, context);
        }
    }

    /// Handles the end of the agent's pane.
    pub fn vanish(&mut self, context: &mut Context) {
        match &self.ask.stage {
            Stage::Delivering(sending) if sending.is_in_flight => self.dialog = None,
            _ if self.is_handed_over() => self.close(Outcome::Handed, context),
            _ => self.close(Outcome::Gone, context),
        }
    }

    fn is_handed_over(&self) -> bool {
        let Stage::Delivering(sending) = &self.ask.stage else { return false };
        !sending.is_in_flight && !sending.decision.keys.is_empty()
    }

    fn give_up_if_stalled(&mut self, context: &mut Context) {
        if let Stage::Delivering(sending) = &self.ask.stage
            && sending.decision.keys.is_empty()
            && sending.has_stalled(context.now)
        {
            self.close(Outcome::Interrupted, context);
        }
    }

    /// If the dialog is still there afterwards, the screen raises a card for it.
    fn close(&mut self, outcome: Outcome, context: &mut Context) {
        self.ask.close(outcome, context);
        context.pass(self.id);
        self.ask.capture_again(Duration::ZERO, context);
    }
}
