//! Decides when a pane's screen has settled into an ask, and when that ask is over.

use std::time::Duration;

use pane_parser::{State, Stop};

use super::last_line::LastLine;
use super::pane::{KEYPAD_TIMEOUT, Pane};
use crate::ask::{Ask, KeypadOffer, Question, Stage};
use crate::context::Context;
use crate::model::{AgentQuestion, Outcome, Transcript};
use crate::terminal::picture;
use crate::time::Now;

/// Two equal captures this far apart are not a frame that is half drawn.
pub const SETTLE_TIME: Duration = Duration::from_millis(50);
/// How long a screen is read again before it gets the fallback card.
const FALLBACK_DELAY: Duration = Duration::from_millis(2000);
/// How long the screen after a keypad key must stand still.
const SETTLE_TIME_AFTER_KEY: Duration = Duration::from_millis(300);
/// How long a card outlives its prompt while the screen is blank, torn or being resized.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(1000);
/// How long an agent may fill its dialog in on the same card. Later, someone may have read the
/// card.
const LAYOUT_SECONDS: u64 = 2;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
pub const NEXT_CAPTURE: Duration = Duration::from_millis(100);
/// After this many asks in a row that vanished at once, each new one must last longer to get a
/// card.
const MAX_FLEETING_ASKS: usize = 5;
const FLEETING_SECONDS: i64 = 5;
/// A fallback screen that differs in more rows than this asks something else.
const MAX_CHANGED_ROWS: usize = 2;
/// A hook's own card is better, and a rule may leave nothing to ask, so the screen waits for it.
const HOOK_START_DELAY: Duration = Duration::from_millis(700);
/// A card waits this long for the transcript to have its call, and this long for a transcript that
/// is about to be certain.
const RECORD_DELAY: Duration = Duration::from_millis(500);
const LIKELY_RECORD_DELAY: Duration = Duration::from_millis(1500);
const SLOW_HOOK_SECONDS: i64 = 3;

impl Pane {
    /// Brings an ask that was open at the last snapshot up to date with this one.
    pub(super) fn follow_ask(&mut self, mut ask: Box<Ask>, context: &mut Context) {
        ask.is_unreachable = false;
        ask.has_echoed_key = self.last_line == LastLine::Typed;
        ask.check_hold(&self.snapshot, context);
        match &ask.stage {
            Stage::Open => self.check_open(&mut ask, context),
            &Stage::Paused { since, after_own_key } => {
                self.check_paused(&mut ask, since, after_own_key, context)
            }
            Stage::Delivering(sending) => {
                self.draft_key = self.draft_key.or(sending.draft_key());
                ask.deliver(&self.snapshot, self.question.as_ref(), context);
                self.fleeting_asks = 0;
                self.keypad = self.keypad.map(|_| self.snapshot.taken + KEYPAD_TIMEOUT);
                self.agent.expect_reply();
            }
            Stage::Closed => {}
        }
        if self.reports.join(&mut ask, context.now.steady, context) {
            ask.renew(context);
            ask.redraw(context);
        }
        if self.join_transcript(&mut ask, context) {
            ask.redraw(context);
        }
        self.ask = Some(ask);
        self.drop_closed_ask();
    }

    /// Gives up the screen's card, if it is for the dialog that a hook has just reported. The card
    /// of an earlier dialog must close, or a typed reply to it would answer this one.
    pub fn yield_to_hook(&mut self, question: &AgentQuestion, now: Now) -> Option<Ask> {
        self.hook_answers = true;
        let given_up = self.ask.take_if(|ask| {
            matches!(ask.stage, Stage::Open)
                && matches!(question, AgentQuestion::Permission(call) if ask.question.is_dialog_of(call))
                && now.unix - ask.opened_at <= SLOW_HOOK_SECONDS
        });
        given_up.map(|ask| *ask)
    }

    pub(super) fn open_when_settled(&mut self, context: &mut Context) {
        let Some(question) = &self.question else { return };
        let usual = if question.prompt().is_some() { SETTLE_TIME } else { FALLBACK_DELAY };
        let flood =
            self.fleeting_asks.saturating_sub(MAX_FLEETING_ASKS - 1).min(MAX_FLEETING_ASKS) as u32;
        let needed = usual.max(FALLBACK_DELAY * flood).max(if self.hook_answers {
            HOOK_START_DELAY
        } else {
            SETTLE_TIME
        });
        let needed = needed.max(self.wait_for_record());
        // Someone has asked for the keypad, and its card is how they learn of a restless screen.
        if question.is_keypad() || self.has_stood_for(needed, context) {
            let mut ask = Ask::on_screen(
                question.clone(),
                self.snapshot.clone(),
                self.agent.saved.is_muted,
                context,
            );
            ask.has_echoed_key = self.last_line == LastLine::Typed;
            if self.stuck.is_some() && question.prompt().is_some() {
                ask.keypad = KeypadOffer::Made;
            }
            self.reports.join(&mut ask, self.since, context);
            self.join_transcript(&mut ask, context);
            ask.check_hold(&self.snapshot, context);
            ask.redraw(context);
            ask.tell_desk(&self.snapshot, context);
            self.ask = Some(Box::new(ask));
        }
    }

    fn wait_for_record(&self) -> Duration {
        let has_call = || !self.asked_calls.others(self.agent.conversation()).is_empty();
        match self.agent.transcript {
            Transcript::Likely => LIKELY_RECORD_DELAY,
            Transcript::Read(_) if !has_call() => RECORD_DELAY,
            _ => Duration::ZERO,
        }
    }

    fn join_transcript(&self, ask: &mut Ask, context: &mut Context) -> bool {
        ask.join_transcript(&self.asked_calls.others(self.agent.conversation()), context)
    }

    /// Gives whether the question has been unchanged for `needed`. If it has not, this asks for
    /// another snapshot.
    fn has_stood_for(&self, needed: Duration, context: &mut Context) -> bool {
        let left = needed.saturating_sub(self.snapshot.taken - self.since);
        if !left.is_zero() {
            context.capture_again(&self.snapshot, left.min(NEXT_CAPTURE * 2));
        }
        left.is_zero()
    }

    fn check_open(&mut self, ask: &mut Ask, context: &mut Context) {
        if let Some(question) = self.still_showing(ask, context.now) {
            if question.reads_otherwise(&ask.question)
                || ask.shown().is_some_and(|shown| self.snapshot.may_be_twin_of(shown))
            {
                ask.renew(context);
            }
            ask.follow(question, self.snapshot.clone(), context);
            ask.redraw(context);
        } else if self.may_be_redrawing() {
            ask.stage = Stage::Paused { since: self.snapshot.taken, after_own_key: false };
            match ask.question {
                Question::Prompt(_) => ask.store(context),
                // Its next picture may differ, and a finger may be on its way to this one.
                _ => ask.redraw(context),
            }
            context.capture_again(&self.snapshot, SETTLE_TIME);
        } else {
            self.close_unanswered(ask, context);
        }
    }

    fn check_paused(
        &mut self,
        ask: &mut Ask,
        since: Duration,
        after_own_key: bool,
        context: &mut Context,
    ) {
        let successor = match (&ask.question, &self.question) {
            (old, Some(new)) if old.is_keypad() => {
                new.is_keypad().then(|| (new.clone(), SETTLE_TIME_AFTER_KEY))
            }
            (
                Question::Screen { picture: old, .. },
                Some(new @ Question::Screen { picture, .. }),
            ) => {
                let goes_on =
                    after_own_key || picture::changed_rows(old, picture) <= MAX_CHANGED_ROWS;
                goes_on.then(|| {
                    (
                        new.clone(),
                        if after_own_key { SETTLE_TIME_AFTER_KEY } else { FALLBACK_DELAY },
                    )
                })
            }
            _ => self.still_showing(ask, context.now).map(|question| (question, SETTLE_TIME)),
        };
        let paused = self.snapshot.taken.saturating_sub(since);
        match successor {
            Some((question, needed)) if self.has_stood_for(needed, context) => {
                // A prompt that is back after a gap could be a second one, so old buttons stay
                // void.
                ask.stage = Stage::Open;
                ask.renew(context);
                ask.follow(question, self.snapshot.clone(), context);
                ask.redraw(context);
            }
            Some(_) if paused < LONGEST_PAUSE => {}
            Some(_) if ask.question.is_keypad() => ask.close(Outcome::Restless, context),
            None if paused < REDRAW_TIMEOUT && self.may_be_redrawing() => {
                context.capture_again(&self.snapshot, NEXT_CAPTURE)
            }
            _ => self.close_unanswered(ask, context),
        }
    }

    /// Gives the current state of the ask's question, if it is still on the screen.
    fn still_showing(&self, ask: &Ask, now: Now) -> Option<Question> {
        let fresh = self.question.as_ref()?;
        let is_being_laid_out = self.snapshot.reading.is_agent
            && now.unix.abs_diff(ask.opened_at) <= LAYOUT_SECONDS
            && ask
                .shown()
                .is_some_and(|shown| shown.status.typed_at == self.snapshot.status.typed_at);
        ask.question
            .refreshed(fresh)
            .or_else(|| (is_being_laid_out && fresh.fills_in(&ask.question)).then(|| fresh.clone()))
    }

    fn may_be_redrawing(&self) -> bool {
        let was_resized = self.resized.is_some_and(|at| self.snapshot.taken - at < REDRAW_TIMEOUT);
        let reading = &self.snapshot.reading;
        was_resized
            || self.keypad.is_some()
            || reading.state == State::Unknown
            || reading.is_covered
    }

    fn close_unanswered(&mut self, ask: &mut Ask, context: &mut Context) {
        let is_fleeting = context.now.unix - ask.opened_at <= FLEETING_SECONDS;
        self.fleeting_asks = if is_fleeting { self.fleeting_asks + 1 } else { 0 };
        ask.close(Outcome::MovedOn, context);
    }

    pub(super) fn drop_closed_ask(&mut self) {
        if let Some(ask) = self.ask.take_if(|ask| matches!(ask.stage, Stage::Closed)) {
            self.asked_calls.add(&ask);
            self.keypad.take_if(|_| ask.question.is_keypad());
            if ask.keypad == KeypadOffer::Taken {
                self.keypad = Some(self.snapshot.taken + KEYPAD_TIMEOUT);
            }
            match (ask.outcome, ask.question.prompt().zip(ask.shown())) {
                (Some(Outcome::Unconfirmed), shown) => {
                    self.stuck = shown.map(|(own, _)| (own.question.clone(), own.context.clone()));
                }
                // A line that has only gained the letter needs a card for its Enter, also if it is no longer read.
                (Some(Outcome::Stopped(Stop::MayNeedEnter)), Some((_, shown))) => {
                    self.last_line = LastLine::AsShown.follow(shown, &self.snapshot, false, true);
                }
                _ => {}
            }
            // Whatever comes next settles afresh, and needs a signal of its own.
            self.since = self.snapshot.taken;
            self.rang = false;
            self.question.take_if(|question| {
                question.is_keypad()
                    || question.prompt().is_none() && !self.snapshot.reading.may_be_asking()
            });
        }
    }
}
