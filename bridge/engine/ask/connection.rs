//! An ask that came through a hook, a protocol or MCP, and whose answer goes back the same way.
//!
//! A hook's dialog is also on the screen. Nothing reports an answer at the keyboard, so the screen
//! is watched for that, and for the effect of our own.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::State;

use super::keys::Payload;
use super::question::Question;
use super::{Ask, Stage};
use crate::context::Context;
use crate::event::{AgentRequest, Channel, SendResult};
use crate::model::Outcome;
use crate::terminal::Snapshot;

/// Until then, the screen may still show the dialog before this one.
const DRAWN: Duration = Duration::from_millis(100);
/// An agent that stands at its input box for this long is not going to ask.
const NEVER_DRAWN: Duration = Duration::from_secs(2);
const DIALOG_CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const NEXT_CAPTURE: Duration = Duration::from_millis(30);
/// tmux gives the time of the last key in whole seconds.
const RACE_SECONDS: i64 = 1;
/// Stands in the record where a screen's answer has its keys.
pub const REPLY: &str = "reply";

pub struct OpenRequest {
    id: u64,
    pub ask: Ask,
    arrived: Duration,
    /// The screen as it last showed the dialog.
    dialog: Option<State>,
}

impl OpenRequest {
    /// `shown` is a card that the screen has already raised for the same dialog.
    pub fn new(
        petition: AgentRequest,
        shown: Option<Ask>,
        is_muted: bool,
        context: &mut Context,
    ) -> Self {
        let AgentRequest { id, snapshot, channel, prompt, is_irreversible } = petition;
        context.capture_again(&snapshot, DRAWN);
        let mut ask = Ask::open(Question::Prompt(Box::new(prompt)), snapshot, is_muted, context);
        (ask.channel, ask.is_irreversible) =
            (channel, is_irreversible.unwrap_or(ask.is_irreversible));
        // Nobody can answer the others at the keyboard.
        ask.held.take_if(|_| channel != Channel::Hook);
        if let Some(shown) = shown {
            (ask.card.key, ask.held) = (shown.card.key, shown.held);
            ask.renew(context);
        }
        ask.redraw(context);
        OpenRequest { id, ask, arrived: context.now.steady, dialog: None }
    }

    pub fn is_hook_in(&self, snapshot: &Snapshot) -> bool {
        self.ask.channel == Channel::Hook && self.ask.snapshot.pane == snapshot.pane
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.ask.stage, Stage::Closed)
    }

    /// For a hook in the pane of a known agent.
    pub fn see(&mut self, snapshot: &Arc<Snapshot>, context: &mut Context) {
        let Some(age) = snapshot.taken.checked_sub(self.arrived + DRAWN) else {
            return context.capture_again(snapshot, DRAWN);
        };
        let state = &snapshot.reading.state;
        let is_asking = matches!(state, State::Prompt(_)) || snapshot.reading.waiting;
        let is_gone = match self.dialog {
            Some(_) => matches!(state, State::Idle | State::Working),
            None => *state == State::Idle && age > NEVER_DRAWN,
        };
        self.ask.snapshot = snapshot.clone();
        match &self.ask.stage {
            Stage::Delivering(sending)
                if sending.is_pressing || snapshot.taken < sending.since.steady =>
            {
                context.capture_again(snapshot, NEXT_CAPTURE)
            }
            Stage::Delivering(sending) if !sending.decision.keys.is_empty() => {
                let is_other = matches!((&self.dialog, state), (Some(State::Prompt(old)), State::Prompt(new)) if old.refreshed(new).is_none());
                if is_gone || is_other {
                    self.move_on(context);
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
                } else if self.dialog.is_none() && age <= NEVER_DRAWN {
                    context.capture_again(snapshot, DRAWN * 2);
                }
                self.ask.check_hold(snapshot, context);
                self.ask.store(context);
                self.hand_over(context);
            }
        }
    }

    /// Goes on without the screen.
    pub fn lose_sight(&mut self, context: &mut Context) {
        (self.dialog, self.ask.held) = (None, None);
        if self.is_handed() {
            return self.close(Outcome::Handed, context);
        }
        self.ask.store(context);
        self.hand_over(context);
    }

    /// Sends a claimed answer, once.
    pub fn hand_over(&mut self, context: &mut Context) {
        self.give_up_if_stalled(context);
        let Stage::Delivering(sending) = &mut self.ask.stage else { return };
        let (Payload::Reply(answer), []) = (&sending.payload, &sending.decision.keys[..]) else {
            return;
        };
        context.effects.answers.push((self.id, Some(answer.clone())));
        sending.decision.keys.push(REPLY.into());
        sending.is_pressing = true;
        self.ask.store(context);
    }

    pub fn handed(&mut self, result: SendResult, context: &mut Context) {
        let Stage::Delivering(sending) = &mut self.ask.stage else { return };
        (sending.is_pressing, sending.since) = (false, context.now);
        match result {
            SendResult::Sent if self.dialog.is_some() => {
                context.capture_again(&self.ask.snapshot, NEXT_CAPTURE)
            }
            SendResult::Sent if self.ask.channel == Channel::Hook => {
                self.close(Outcome::Handed, context)
            }
            SendResult::Sent => self.close(Outcome::Answered, context),
            SendResult::NotStored => {
                sending.decision.keys.clear();
                self.ask.note = Some(self.ask.settle(Outcome::NotStored, Stage::Open));
                self.ask.renew(context);
                self.ask.redraw(context);
            }
            SendResult::Stale | SendResult::Unknown | SendResult::Unread => {
                self.close(Outcome::Unconfirmed, context)
            }
        }
    }

    /// The agent has gone on to something else.
    pub fn move_on(&mut self, context: &mut Context) {
        let outcome = match &self.ask.stage {
            Stage::Delivering(sending) if sending.decision.keys.is_empty() => Outcome::MovedOn,
            Stage::Delivering(_)
                if self.dialog.is_none() || self.ask.snapshot.untouched_for() <= RACE_SECONDS =>
            {
                Outcome::Handed
            }
            Stage::Delivering(_) => Outcome::Answered,
            _ => Outcome::MovedOn,
        };
        self.close(outcome, context);
    }

    /// A hook's word that its agent has gone on. Another call's may come while this dialog stays.
    pub fn hear_of_progress(&mut self, ran: Option<&str>, context: &mut Context) {
        let is_this = ran.is_none_or(|detail| {
            self.ask.question.prompt().is_some_and(|prompt| prompt.context == detail)
        });
        if is_this && self.dialog.is_none() {
            self.move_on(context);
        }
    }

    /// A source also goes once it has its answer.
    pub fn withdraw(&mut self, context: &mut Context) {
        if !self.is_handed() {
            self.close(Outcome::Withdrawn, context);
        }
    }

    pub fn vanish(&mut self, context: &mut Context) {
        match &self.ask.stage {
            Stage::Delivering(sending) if sending.is_pressing => self.dialog = None,
            _ => {
                self.close(if self.is_handed() { Outcome::Handed } else { Outcome::Gone }, context)
            }
        }
    }

    fn is_handed(&self) -> bool {
        matches!(&self.ask.stage, Stage::Delivering(sending) if !sending.is_pressing && !sending.decision.keys.is_empty())
    }

    fn give_up_if_stalled(&mut self, context: &mut Context) {
        if matches!(&self.ask.stage, Stage::Delivering(sending) if sending.decision.keys.is_empty() && sending.has_stalled(context.now))
        {
            self.close(Outcome::Interrupted, context);
        }
    }

    /// If its dialog is still there, the screen raises a card for it.
    fn close(&mut self, outcome: Outcome, context: &mut Context) {
        self.ask.close(outcome, context);
        context.effects.answers.push((self.id, None));
        context.capture_again(&self.ask.snapshot, Duration::ZERO);
    }
}
