//! Types a claimed answer into the pane. Each step takes a snapshot, stores the intent and sends
//! one key.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Delivery, Input, Key, State, Step, Stop};

use super::question::Question;
use super::{AnswerRoute, Ask, Payload, Sending, Stage};
use crate::context::Context;
use crate::effects::{Doubt, KeyPress};
use crate::event::KeyPurpose;
use crate::model::{Outcome, PASTE, SendResult, name_of};
use crate::terminal::Snapshot;
use crate::time::Now;

const NEXT_CAPTURE: Duration = Duration::from_millis(15);
const SLOW_CAPTURE: Duration = Duration::from_millis(100);
/// An agent may ignore keys in a new dialog: Claude Code does for about 150 ms. The rest is
/// room for a busy machine.
const WARM_UP: Duration = Duration::from_millis(600);
/// A delivery that takes longer than this shows on the card.
const SLOW_DELIVERY: Duration = Duration::from_millis(700);
/// How long a fallback key may take to change the screen.
const KEY_EFFECT_TIMEOUT: Duration = Duration::from_secs(3);
/// How often a guard may find the screen in motion before the delivery gives up.
const MAX_STALE: usize = 40;

impl Sending {
    pub fn draft_key(&self) -> Option<Key> {
        match &self.payload {
            Payload::Keys { delivery, .. } => delivery.draft_key(),
            _ => None,
        }
    }

    pub fn outcome_if_gone(&self, now: Now) -> Outcome {
        match self.payload {
            _ if self.is_in_flight => Outcome::Unconfirmed,
            _ if !self.may_have_answered() => Outcome::Gone,
            _ if self.has_stalled(now) => Outcome::Unconfirmed,
            Payload::Key(_) => Outcome::KeyTaken,
            _ => Outcome::Answered,
        }
    }

    /// Pasted text can wrap, and a draft that is put aside frees its rows.
    fn has_shifted_rows(&self) -> bool {
        self.draft_key().is_some() || self.decision.keys.iter().any(|key| key == PASTE)
    }

    fn may_have_answered(&self) -> bool {
        self.is_in_flight
            || match &self.payload {
                Payload::Keys { delivery, .. } => delivery.may_have_answered(),
                _ => !self.decision.keys.is_empty(),
            }
    }

    /// Gives the [`Doubt`] for the next key. The keypad has none: it types ahead, as a keyboard
    /// would.
    fn doubt(&self, snapshot: &Snapshot, is_keypad: bool) -> Option<Doubt> {
        let tty = snapshot.status.facts.tty.as_ref()?;
        let (may_answer, has_typed) = match &self.payload {
            Payload::Keys { delivery, .. } => (delivery.is_about_to_answer(), delivery.has_typed()),
            _ => (true, false),
        };
        let is_in_doubt =
            tty.reading.is_none() && tty.relayed != Some(true) && !snapshot.reading.is_agent;
        (is_in_doubt && !is_keypad).then_some(Doubt { may_answer, has_typed })
    }
}

/// Gives the line that an answer has been typed on, where that is no longer read as a question.
fn state_after_typing(delivery: &Delivery, snapshot: &Snapshot) -> Option<State> {
    // An editor counts as idle once its own question has text behind it.
    let is_unread = snapshot.reading.state == State::Unknown
        || snapshot.reading.state == State::Idle
            && (snapshot.status.facts.alternate_screen == Some(true)
                || snapshot.reading.has_viewer);
    match &snapshot.reading.typed_line {
        _ if !delivery.has_typed() || !is_unread => None,
        Some(line) => Some(State::Prompt(line.clone())),
        None => delivery.typed_line(&snapshot.screen(), &snapshot.status.facts),
    }
}

impl Ask {
    pub fn deliver(
        &mut self,
        snapshot: &Arc<Snapshot>,
        seen: Option<&Question>,
        context: &mut Context,
    ) {
        let Stage::Delivering(sending) = &mut self.stage else { return };
        let AnswerRoute::Keys { shown, first_seen } = &self.route else { return };
        if sending.is_in_flight {
            return;
        }
        if sending.has_stalled(context.now) {
            return self.interrupt(context);
        }
        // A capture from before the tap or the last key says nothing about them.
        let Some(waited) = snapshot.taken.checked_sub(sending.since.steady) else {
            return context.capture_again(snapshot, Duration::ZERO);
        };
        let is_first_key = sending.decision.keys.is_empty();
        let is_same_screen = seen.is_some_and(|seen| seen.is_like(&self.question));
        let is_unread = self.question.prompt().is_none();
        // A second prompt would not have this answer's text on its line.
        let mut has_own_text = false;
        let step = match &mut sending.payload {
            Payload::Keys { .. } if is_unread && is_first_key && !is_same_screen => {
                Step::Stop(Stop::Changed)
            }
            Payload::Keys { delivery, .. } => {
                let awaited =
                    snapshot.reading.awaited_line.as_ref().filter(|_| is_unread && is_same_screen);
                let typed = awaited
                    .cloned()
                    .map(State::Prompt)
                    .or_else(|| state_after_typing(delivery, snapshot));
                has_own_text =
                    typed.is_some() && awaited.is_none() && snapshot.reading.typed_line.is_none();
                delivery.step(typed.as_ref().unwrap_or(&snapshot.reading.state), waited)
            }
            Payload::Key(key) if is_first_key && is_same_screen => Step::Send(Input::Key(*key)),
            Payload::Key(_) if is_first_key => Step::Stop(Stop::Changed),
            Payload::Key(_) if !is_same_screen => Step::Done,
            Payload::Key(_) if waited < KEY_EFFECT_TIMEOUT => Step::Wait,
            Payload::Key(_) | Payload::Whole(_) => Step::Stop(Stop::NoEffect),
        };
        match step {
            Step::Stop(stop) => self.stop(Outcome::Stopped(stop), context),
            // Someone has typed, so any change of the screen may be their doing.
            _ if snapshot.status.typed_at > shown.status.typed_at => {
                self.stop(Outcome::Stopped(Stop::Typing), context);
            }
            Step::Send(_)
                if !has_own_text
                    && !sending.has_shifted_rows()
                    && snapshot.may_be_twin_of(shown) =>
            {
                self.stop(Outcome::Stopped(Stop::Changed), context);
            }
            Step::Send(_)
                if snapshot.reading.is_agent && snapshot.taken < *first_seen + WARM_UP =>
            {
                context.capture_again(snapshot, SLOW_CAPTURE);
            }
            Step::Done => self.finish(snapshot, context),
            Step::Wait => {
                let is_slow = context.now.steady - sending.claimed > SLOW_DELIVERY;
                let after = if waited > SLOW_DELIVERY { SLOW_CAPTURE } else { NEXT_CAPTURE };
                context.capture_again(snapshot, after);
                if is_slow && !self.card.buttons.is_empty() {
                    self.redraw(context);
                }
            }
            Step::Send(input) => {
                let doubt = sending.doubt(snapshot, self.question.is_keypad());
                sending.decision.keys.push(name_of(&input));
                sending.is_in_flight = true;
                self.store(context);
                context.effects.press = Some(KeyPress {
                    snapshot: snapshot.clone(),
                    input,
                    purpose: KeyPurpose::Answer,
                    doubt,
                });
            }
        }
    }

    pub fn key_sent(&mut self, result: SendResult, context: &mut Context) {
        let is_line_mode = self.tty().is_some_and(|tty| tty.line_mode == Some(true));
        let Stage::Delivering(sending) = &mut self.stage else { return };
        if !sending.is_in_flight {
            return;
        }
        if result == SendResult::Unknown {
            return self.interrupt(context);
        }
        sending.is_in_flight = false;
        if result == SendResult::Sent {
            let mut after = NEXT_CAPTURE;
            if let Payload::Keys { delivery, .. } = &mut sending.payload {
                delivery.sent();
                // In line mode the terminal itself echoes, and no program has to draw first.
                if is_line_mode && !delivery.may_have_answered() {
                    after = Duration::ZERO;
                }
            }
            if sending.has_stalled(context.now) {
                return self.interrupt(context);
            }
            sending.since = context.now;
            sending.stale = 0;
            return self.capture_again(after, context);
        }
        if result == SendResult::Unread {
            self.capture_again(NEXT_CAPTURE, context);
            return self.close(Outcome::Unread, context);
        }
        sending.decision.keys.pop();
        sending.stale += 1;
        match result {
            SendResult::NotStored => self.stop(Outcome::NotStored, context),
            _ if sending.stale > MAX_STALE => {
                self.stop(Outcome::Stopped(Stop::Unreachable), context)
            }
            _ => self.capture_again(NEXT_CAPTURE, context),
        }
    }

    pub fn interrupt(&mut self, context: &mut Context) {
        self.stop(Outcome::Interrupted, context);
    }

    /// Sends nothing more. If the prompt is still there, the person gets to try again.
    fn stop(&mut self, outcome: Outcome, context: &mut Context) {
        let Stage::Delivering(sending) = &self.stage else { return };
        self.capture_again(NEXT_CAPTURE, context);
        if outcome == Outcome::Stopped(Stop::MayNeedEnter) {
            return self.close(outcome, context);
        }
        if self.question.is_keypad() && outcome == Outcome::Stopped(Stop::NoEffect) {
            return self.pause(outcome, context);
        }
        if sending.may_have_answered() || outcome == Outcome::Stopped(Stop::NoEffect) {
            return self.close(Outcome::Unconfirmed, context);
        }
        if let (Payload::Keys { delivery, .. }, Outcome::Stopped(Stop::UnseenTick)) =
            (&sending.payload, outcome)
        {
            self.extend(delivery.prompt());
        }
        self.pause(outcome, context);
    }

    fn finish(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let Stage::Delivering(sending) = &self.stage else { return };
        context.capture_again(snapshot, NEXT_CAPTURE);
        match &sending.payload {
            Payload::Key(_) => self.pause(Outcome::KeyTaken, context),
            Payload::Keys { delivery, is_exploring: true } => {
                self.extend(delivery.prompt());
                self.pause(Outcome::Explored, context);
            }
            _ => self.close(Outcome::Answered, context),
        }
    }

    fn pause(&mut self, outcome: Outcome, context: &mut Context) {
        let paused = Stage::Paused {
            since: context.now.steady,
            after_own_key: outcome == Outcome::KeyTaken,
        };
        self.note = Some(self.settle(outcome, paused));
        self.redraw(context);
    }
}
