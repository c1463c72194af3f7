//! Brings a claimed answer to the pane: look, record the intent, one key, look again.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Answer, Delivery, Input, Key, State, Step, Stop};

use super::ask::{Ask, Stage};
use super::outcome::Outcome;
use super::record::{PASTE, name_of};
use super::subject::Subject;
use super::{Actor, Decision, Doubt, Look, Now, Press, Pressed, Turn};

const NEXT_LOOK: Duration = Duration::from_millis(15);
const SLOW_LOOK: Duration = Duration::from_millis(100);
/// An agent may ignore keys in a new dialog: Claude Code does for about 150 ms. The rest is
/// room for a busy machine.
const WARM_UP: Duration = Duration::from_millis(600);
/// A delivery that takes longer than this shows on the card.
const SLOW: Duration = Duration::from_millis(700);
/// How long a fallback key may take to change the screen.
const PATIENCE: Duration = Duration::from_secs(3);
/// A longer pause between two steps is a sleep or a stall. The person no longer expects a key.
const STALL: Duration = Duration::from_secs(10);
/// How often a guard may find the screen in motion before the delivery gives up.
const MAX_STALE: usize = 40;

pub(super) enum Work {
    Answer(Box<Delivery>),
    /// A key of the fallback card.
    Key(Key),
    /// For the source of a petition.
    Reply(Answer),
}

pub(super) struct Sending {
    pub decision: Decision,
    pub work: Work,
    is_exploring: bool,
    claimed: Duration,
    /// The time of the claim, and then of the last key.
    pub since: Now,
    pub is_pressing: bool,
    stale: usize,
}

impl Sending {
    pub fn draft_key(&self) -> Option<Key> {
        match &self.work {
            Work::Answer(delivery) => delivery.draft_key(),
            _ => None,
        }
    }

    pub fn outcome_if_gone(&self, now: Now) -> Outcome {
        match self.work {
            _ if self.is_pressing => Outcome::Unconfirmed,
            _ if !self.may_have_answered() => Outcome::Gone,
            _ if self.has_stalled(now) => Outcome::Unconfirmed,
            Work::Key(_) => Outcome::KeyTaken,
            _ => Outcome::Answered,
        }
    }

    /// Pasted text can wrap, and a draft that is put aside frees its rows.
    fn has_shifted_rows(&self) -> bool {
        self.draft_key().is_some() || self.decision.keys.iter().any(|key| key == PASTE)
    }

    fn may_have_answered(&self) -> bool {
        self.is_pressing
            || match &self.work {
                Work::Answer(delivery) => delivery.may_have_answered(),
                _ => !self.decision.keys.is_empty(),
            }
    }

    /// See [`Doubt`]. The keypad types ahead, as a keyboard would.
    fn doubt(&self, look: &Look, is_keypad: bool) -> Option<Doubt> {
        let tty = look.status.facts.tty.as_ref()?;
        let (may_answer, has_typed) = match &self.work {
            Work::Answer(delivery) => (delivery.is_about_to_answer(), delivery.has_typed()),
            _ => (true, false),
        };
        let is_in_doubt =
            tty.reading.is_none() && tty.relayed != Some(true) && !look.reading.is_agent;
        (is_in_doubt && !is_keypad).then_some(Doubt { may_answer, has_typed })
    }

    pub fn has_stalled(&self, now: Now) -> bool {
        now.steady - self.since.steady > STALL
            || now.unix.abs_diff(self.since.unix) > STALL.as_secs()
    }
}

impl Ask {
    /// The first claim wins: from here on the card takes no other answer.
    pub fn claim(
        &mut self,
        actor: Actor,
        answer: &str,
        work: Work,
        is_exploring: bool,
        turn: &mut Turn,
    ) {
        let answer = turn.masker.mask(answer);
        let decision =
            Decision { id: self.card.id.clone(), actor, answer, keys: Vec::new(), verdict: None };
        self.stage = Stage::Delivering(Box::new(Sending {
            decision,
            work,
            is_exploring,
            claimed: turn.now.steady,
            since: turn.now,
            is_pressing: false,
            stale: 0,
        }));
        self.note = None;
        self.store(turn);
        turn.look_again(&self.look, Duration::ZERO);
    }

    pub fn deliver(&mut self, look: &Arc<Look>, seen: Option<&Subject>, turn: &mut Turn) {
        let Stage::Delivering(sending) = &mut self.stage else { return };
        if sending.is_pressing {
            return;
        }
        if sending.has_stalled(turn.now) {
            return self.interrupt(turn);
        }
        // A capture from before the tap or the last key says nothing about them.
        let Some(waited) = look.taken.checked_sub(sending.since.steady) else {
            return turn.look_again(look, Duration::ZERO);
        };
        let is_first_key = sending.decision.keys.is_empty();
        let is_same_screen = seen.is_some_and(|seen| seen.is_like(&self.subject));
        let step = match &mut sending.work {
            Work::Answer(delivery) => match &look.reading.typed_line {
                Some(line) if delivery.has_typed() => {
                    delivery.step(&State::Prompt(line.clone()), waited)
                }
                _ => delivery.step(&look.reading.state, waited),
            },
            Work::Key(key) if is_first_key && is_same_screen => Step::Send(Input::Key(*key)),
            Work::Key(_) if is_first_key => Step::Stop(Stop::Changed),
            Work::Key(_) if !is_same_screen => Step::Done,
            Work::Key(_) if waited < PATIENCE => Step::Wait,
            Work::Key(_) | Work::Reply(_) => Step::Stop(Stop::NoEffect),
        };
        match step {
            Step::Stop(stop) => self.stop(Outcome::Stopped(stop), turn),
            // Whatever happens on the screen now may be their doing.
            _ if look.status.typed_at > self.look.status.typed_at => {
                self.stop(Outcome::Stopped(Stop::Typing), turn);
            }
            Step::Send(_) if !sending.has_shifted_rows() && look.may_be_twin_of(&self.look) => {
                self.stop(Outcome::Stopped(Stop::Changed), turn);
            }
            Step::Send(_) if look.reading.is_agent && look.taken < self.first_seen + WARM_UP => {
                turn.look_again(look, SLOW_LOOK);
            }
            Step::Done => self.finish(look, turn),
            Step::Wait => {
                let is_slow = turn.now.steady - sending.claimed > SLOW;
                turn.look_again(look, if waited > SLOW { SLOW_LOOK } else { NEXT_LOOK });
                if is_slow && !self.card.buttons.is_empty() {
                    self.redraw(turn);
                }
            }
            Step::Send(input) => {
                let doubt = sending.doubt(look, self.subject.is_keypad());
                sending.decision.keys.push(name_of(&input));
                sending.is_pressing = true;
                self.store(turn);
                turn.effects.press = Some(Press { look: look.clone(), input, doubt });
            }
        }
    }

    pub fn pressed(&mut self, result: Pressed, turn: &mut Turn) {
        let Stage::Delivering(sending) = &mut self.stage else { return };
        if !sending.is_pressing {
            return;
        }
        if result == Pressed::Unknown {
            return self.interrupt(turn);
        }
        sending.is_pressing = false;
        if result == Pressed::Sent {
            if let Work::Answer(delivery) = &mut sending.work {
                delivery.sent();
            }
            if sending.has_stalled(turn.now) {
                return self.interrupt(turn);
            }
            (sending.since, sending.stale) = (turn.now, 0);
            return turn.look_again(&self.look, NEXT_LOOK);
        }
        if result == Pressed::Unread {
            turn.look_again(&self.look, NEXT_LOOK);
            return self.close(Outcome::Unread, turn);
        }
        sending.decision.keys.pop();
        sending.stale += 1;
        match result {
            Pressed::NotStored => self.stop(Outcome::NotStored, turn),
            _ if sending.stale > MAX_STALE => self.stop(Outcome::Stopped(Stop::Unreachable), turn),
            _ => turn.look_again(&self.look, NEXT_LOOK),
        }
    }

    pub fn interrupt(&mut self, turn: &mut Turn) {
        self.stop(Outcome::Interrupted, turn);
    }

    /// Sends nothing more. If the prompt is still there, the person gets to try again.
    fn stop(&mut self, outcome: Outcome, turn: &mut Turn) {
        let Stage::Delivering(sending) = &self.stage else { return };
        turn.look_again(&self.look, NEXT_LOOK);
        if outcome == Outcome::Stopped(Stop::MayNeedEnter) {
            return self.close(outcome, turn);
        }
        if self.subject.is_keypad() && outcome == Outcome::Stopped(Stop::NoEffect) {
            return self.pause(outcome, turn);
        }
        if sending.may_have_answered() || outcome == Outcome::Stopped(Stop::NoEffect) {
            return self.close(Outcome::Unconfirmed, turn);
        }
        if let (Work::Answer(delivery), Outcome::Stopped(Stop::UnseenTick)) =
            (&sending.work, outcome)
        {
            self.extend(delivery.prompt());
        }
        self.pause(outcome, turn);
    }

    fn finish(&mut self, look: &Look, turn: &mut Turn) {
        let Stage::Delivering(sending) = &self.stage else { return };
        turn.look_again(look, NEXT_LOOK);
        match &sending.work {
            Work::Key(_) => self.pause(Outcome::KeyTaken, turn),
            Work::Answer(delivery) if sending.is_exploring => {
                self.extend(delivery.prompt());
                self.pause(Outcome::Explored, turn);
            }
            _ => self.close(Outcome::Answered, turn),
        }
    }

    fn pause(&mut self, outcome: Outcome, turn: &mut Turn) {
        let paused =
            Stage::Paused { since: turn.now.steady, after_own_key: outcome == Outcome::KeyTaken };
        self.note = Some(self.settle(outcome, paused));
        self.redraw(turn);
    }
}
