//! An ask that came through a hook, a protocol or MCP, and whose answer goes back the same way.
//!
//! A hook's dialog is also on the screen. Nothing reports an answer at the keyboard, so the screen
//! is watched for that, and for the effect of our own.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::State;

use super::ask::{Ask, Stage};
use super::deliver::Work;
use super::outcome::Outcome;
use super::subject::Subject;
use super::{Channel, Look, Petition, Pressed, Turn};

/// Until then, the screen may still show the dialog before this one.
const DRAWN: Duration = Duration::from_millis(100);
/// An agent that stands at its input box for this long is not going to ask.
const NEVER_DRAWN: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(5);
const NEXT_LOOK: Duration = Duration::from_millis(30);
/// tmux gives the time of the last key in whole seconds.
const RACE_SECONDS: i64 = 1;
/// Stands in the record where a screen's answer has its keys.
pub const REPLY: &str = "reply";

pub(super) struct Pending {
    id: u64,
    pub ask: Ask,
    arrived: Duration,
    /// The screen as it last showed the dialog.
    dialog: Option<State>,
}

impl Pending {
    /// `shown` is a card that the screen has already raised for the same dialog.
    pub fn new(petition: Petition, shown: Option<Ask>, is_muted: bool, turn: &mut Turn) -> Self {
        let Petition { id, look, channel, prompt, is_irreversible } = petition;
        turn.look_again(&look, DRAWN);
        let mut ask = Ask::open(Subject::Prompt(Box::new(prompt)), look, is_muted, turn);
        (ask.channel, ask.is_irreversible) =
            (channel, is_irreversible.unwrap_or(ask.is_irreversible));
        // Nobody can answer the others at the keyboard.
        ask.held.take_if(|_| channel != Channel::Hook);
        if let Some(shown) = shown {
            (ask.card.key, ask.held) = (shown.card.key, shown.held);
            ask.renew(turn);
        }
        ask.redraw(turn);
        Pending { id, ask, arrived: turn.now.steady, dialog: None }
    }

    pub fn is_hook_in(&self, look: &Look) -> bool {
        self.ask.channel == Channel::Hook && self.ask.look.pane == look.pane
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.ask.stage, Stage::Closed)
    }

    /// For a hook in the pane of a known agent.
    pub fn see(&mut self, look: &Arc<Look>, turn: &mut Turn) {
        let Some(age) = look.taken.checked_sub(self.arrived + DRAWN) else {
            return turn.look_again(look, DRAWN);
        };
        let state = &look.reading.state;
        let is_asking = matches!(state, State::Prompt(_)) || look.reading.waiting;
        let is_gone = match self.dialog {
            Some(_) => matches!(state, State::Idle | State::Working),
            None => *state == State::Idle && age > NEVER_DRAWN,
        };
        self.ask.look = look.clone();
        match &self.ask.stage {
            Stage::Delivering(sending)
                if sending.is_pressing || look.taken < sending.since.steady =>
            {
                turn.look_again(look, NEXT_LOOK)
            }
            Stage::Delivering(sending) if !sending.decision.keys.is_empty() => {
                let is_other = matches!((&self.dialog, state), (Some(State::Prompt(old)), State::Prompt(new)) if old.refreshed(new).is_none());
                if is_gone || is_other {
                    self.move_on(turn);
                } else if look.taken > sending.since.steady + PATIENCE {
                    self.close(Outcome::Unconfirmed, turn);
                } else {
                    turn.look_again(look, NEXT_LOOK);
                }
            }
            _ if is_gone => self.close(Outcome::MovedOn, turn),
            // Half of a frame says nothing about who has answered.
            Stage::Delivering(_) if self.dialog.is_some() && !is_asking => {
                turn.look_again(look, NEXT_LOOK);
                self.give_up_if_stalled(turn);
            }
            _ => {
                if is_asking {
                    self.dialog = Some(state.clone());
                } else if self.dialog.is_none() && age <= NEVER_DRAWN {
                    turn.look_again(look, DRAWN * 2);
                }
                self.ask.check_hold(look, turn);
                self.ask.store(turn);
                self.hand_over(turn);
            }
        }
    }

    /// Goes on without the screen.
    pub fn lose_sight(&mut self, turn: &mut Turn) {
        (self.dialog, self.ask.held) = (None, None);
        if self.is_handed() {
            return self.close(Outcome::Handed, turn);
        }
        self.ask.store(turn);
        self.hand_over(turn);
    }

    /// Sends a claimed answer, once.
    pub fn hand_over(&mut self, turn: &mut Turn) {
        self.give_up_if_stalled(turn);
        let Stage::Delivering(sending) = &mut self.ask.stage else { return };
        let (Work::Reply(answer), []) = (&sending.work, &sending.decision.keys[..]) else { return };
        turn.effects.answers.push((self.id, Some(answer.clone())));
        sending.decision.keys.push(REPLY.into());
        sending.is_pressing = true;
        self.ask.store(turn);
    }

    pub fn handed(&mut self, result: Pressed, turn: &mut Turn) {
        let Stage::Delivering(sending) = &mut self.ask.stage else { return };
        (sending.is_pressing, sending.since) = (false, turn.now);
        match result {
            Pressed::Sent if self.dialog.is_some() => turn.look_again(&self.ask.look, NEXT_LOOK),
            Pressed::Sent if self.ask.channel == Channel::Hook => self.close(Outcome::Handed, turn),
            Pressed::Sent => self.close(Outcome::Answered, turn),
            Pressed::NotStored => {
                sending.decision.keys.clear();
                self.ask.note = Some(self.ask.settle(Outcome::NotStored, Stage::Open));
                self.ask.renew(turn);
                self.ask.redraw(turn);
            }
            Pressed::Stale | Pressed::Unknown | Pressed::Unread => {
                self.close(Outcome::Unconfirmed, turn)
            }
        }
    }

    /// The agent has gone on to something else.
    pub fn move_on(&mut self, turn: &mut Turn) {
        let outcome = match &self.ask.stage {
            Stage::Delivering(sending) if sending.decision.keys.is_empty() => Outcome::MovedOn,
            Stage::Delivering(_)
                if self.dialog.is_none() || self.ask.look.untouched_for() <= RACE_SECONDS =>
            {
                Outcome::Handed
            }
            Stage::Delivering(_) => Outcome::Answered,
            _ => Outcome::MovedOn,
        };
        self.close(outcome, turn);
    }

    /// A hook's word that its agent has gone on. Another call's may come while this dialog stays.
    pub fn hear_of_progress(&mut self, ran: Option<&str>, turn: &mut Turn) {
        let is_this = ran.is_none_or(|detail| {
            self.ask.subject.prompt().is_some_and(|prompt| prompt.context == detail)
        });
        if is_this && self.dialog.is_none() {
            self.move_on(turn);
        }
    }

    /// A source also goes once it has its answer.
    pub fn withdraw(&mut self, turn: &mut Turn) {
        if !self.is_handed() {
            self.close(Outcome::Withdrawn, turn);
        }
    }

    pub fn vanish(&mut self, turn: &mut Turn) {
        match &self.ask.stage {
            Stage::Delivering(sending) if sending.is_pressing => self.dialog = None,
            _ => self.close(if self.is_handed() { Outcome::Handed } else { Outcome::Gone }, turn),
        }
    }

    fn is_handed(&self) -> bool {
        matches!(&self.ask.stage, Stage::Delivering(sending) if !sending.is_pressing && !sending.decision.keys.is_empty())
    }

    fn give_up_if_stalled(&mut self, turn: &mut Turn) {
        if matches!(&self.ask.stage, Stage::Delivering(sending) if sending.decision.keys.is_empty() && sending.has_stalled(turn.now))
        {
            self.close(Outcome::Interrupted, turn);
        }
    }

    /// If its dialog is still there, the screen raises a card for it.
    fn close(&mut self, outcome: Outcome, turn: &mut Turn) {
        self.ask.close(outcome, turn);
        turn.effects.answers.push((self.id, None));
        turn.look_again(&self.ask.look, Duration::ZERO);
    }
}
