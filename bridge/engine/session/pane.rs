//! One pane over time: when its screen has settled into an ask, and when that ask is over.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, Key, State};
use rust_i18n::t;

use super::saved::SavedSession;
use super::{Session, SessionCommand};
use crate::ask::{Ask, HookReports, Question, Stage};
use crate::context::Context;
use crate::event::{AgentEvent, Now, Press, Refusal, Request, SendResult};
use crate::model::{Actor, AskRecord, Outcome};
use crate::terminal::{Snapshot, picture};

/// Two equal captures this far apart are not a frame that is half drawn.
const SETTLED: Duration = Duration::from_millis(50);
/// How long a screen is read again before it gets the fallback card.
const RETRIES: Duration = Duration::from_millis(2000);
/// How long the screen after a keypad key must stand still.
const AFTER_KEY: Duration = Duration::from_millis(300);
/// How long a card outlives its prompt while the screen is blank, torn or being resized.
const REDRAW: Duration = Duration::from_millis(1000);
/// How long an agent may fill its dialog in on the same card. Later, someone may have read it.
const LAYOUT_SECONDS: u64 = 2;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const CAPTURE_AGAIN: Duration = Duration::from_millis(100);
/// After this many asks in a row that vanished at once, each new one must last longer to get a card.
const FLOOD: usize = 5;
const FLEETING_SECONDS: i64 = 5;
/// A fallback screen that differs in more rows than this asks something else.
const CHANGED_ROWS: usize = 2;
/// A hook's own card is better, and a rule may leave nothing to ask, so the screen waits for it.
const HOOK_START: Duration = Duration::from_millis(700);
const SLOW_HOOK_SECONDS: i64 = 3;
/// How long the keypad stays out after its last key.
const KEYPAD: Duration = Duration::from_secs(120);

pub struct Pane {
    pub snapshot: Arc<Snapshot>,
    pub ask: Option<Ask>,
    pub session: Session,
    pub is_unreachable: bool,
    /// Until when the keypad is wanted.
    keypad: Option<Duration>,
    /// What the last look shows, and since when.
    question: Option<Question>,
    since: Duration,
    resized: Option<Duration>,
    /// The bell has rung, and nothing readable has been seen since.
    rang: bool,
    fleeting_asks: usize,
    reports: HookReports,
    hook_answers: bool,
    /// The key that brings back a draft, once the input box is there again.
    draft_key: Option<Key>,
    restoring: Option<Key>,
}

impl Pane {
    pub fn new(
        snapshot: Arc<Snapshot>,
        saved: Option<SavedSession>,
        context: &mut Context,
    ) -> Self {
        Pane {
            session: Session::new(&snapshot, saved, context),
            is_unreachable: false,
            keypad: None,
            since: snapshot.taken,
            rang: snapshot.status.bell,
            snapshot,
            ask: None,
            question: None,
            resized: None,
            fleeting_asks: 0,
            reports: HookReports::default(),
            hook_answers: false,
            draft_key: None,
            restoring: None,
        }
    }

    /// With `has_petition`, the dialog on the screen has a card already.
    pub fn see(
        &mut self,
        snapshot: Arc<Snapshot>,
        restored: Option<AskRecord>,
        has_petition: bool,
        context: &mut Context,
    ) {
        self.session.observe(&snapshot, &self.snapshot, context);
        self.observe(snapshot);
        let is_spoken_for = has_petition || self.session.is_linked();
        self.question.take_if(|question| is_spoken_for && !question.is_keypad());
        self.is_unreachable = false;
        if let Some(record) = restored {
            let resume = |question| Ask::resume(question, self.snapshot.clone(), &record, context);
            self.ask = self.question.clone().and_then(resume);
            if self.ask.is_none() {
                context.close_record(record, Outcome::MovedOn);
            }
        } else if let Some(mut ask) = self.ask.take() {
            ask.is_unreachable = false;
            ask.check_hold(&self.snapshot, context);
            match &ask.stage {
                Stage::Open => self.check_open(&mut ask, context),
                &Stage::Paused { since, after_own_key } => {
                    self.check_paused(&mut ask, since, after_own_key, context);
                }
                Stage::Delivering(sending) => {
                    self.draft_key = self.draft_key.or(sending.draft_key());
                    ask.deliver(&self.snapshot, self.question.as_ref(), context);
                    self.fleeting_asks = 0;
                    self.keypad = self.keypad.map(|_| self.snapshot.taken + KEYPAD);
                    self.session.expect_reply();
                }
                Stage::Closed => {}
            }
            if self.reports.join(&mut ask, context.now.steady, context) {
                ask.renew(context);
                ask.redraw(context);
            }
            self.ask = Some(ask);
            self.drop_closed_ask();
        }
        if self.ask.is_none() {
            self.open_when_settled(context);
            self.restore_draft(context);
        }
        let is_free = self.ask.is_none()
            && !has_petition
            && self.keypad.is_none()
            && self.draft_key.or(self.restoring).is_none();
        self.session.go_on(&self.snapshot, is_free, self.keypad.is_some(), context);
        if let Some(until) = self.keypad {
            context.capture_again(&self.snapshot, until.saturating_sub(self.snapshot.taken));
        }
    }

    pub fn take(
        &mut self,
        actor: Actor,
        wish: SessionCommand,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let is_asking = self.is_asking();
        match (&wish, &mut self.ask) {
            (SessionCommand::Read | SessionCommand::Mute(_) | SessionCommand::Withdraw(_), _) => {}
            _ if self.is_unreachable => return Err(Refusal::notice(t!("refusal.unreachable"))),
            (SessionCommand::Stop, _) if is_asking => {
                return Err(Refusal::notice(t!("refusal.asking")));
            }
            (SessionCommand::Keypad, Some(ask)) if matches!(ask.stage, Stage::Open) => {
                ask.repost(context)
            }
            (SessionCommand::Keypad, _) => self.keypad = Some(context.now.steady + KEYPAD),
            _ => self.keypad = None,
        }
        context.capture_again(&self.snapshot, Duration::ZERO);
        self.session.take(actor, wish, &self.snapshot, context)
    }

    pub fn answer(
        &mut self,
        actor: Actor,
        request: Request,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let taken = self.ask.as_mut().map_or(Ok(()), |ask| ask.take(actor, request, context));
        self.drop_closed_ask();
        if self.ask.is_none() {
            context.capture_again(&self.snapshot, Duration::ZERO);
        }
        taken
    }

    pub fn is_asking(&self) -> bool {
        self.ask.as_ref().is_some_and(|ask| !ask.question.is_keypad())
    }

    pub fn hear(&mut self, heard: AgentEvent, context: &mut Context) {
        match heard {
            AgentEvent::Asks(call) => self.reports.add(call, context.now.steady),
            AgentEvent::Started { hook_answers, .. } => {
                self.hook_answers = hook_answers;
                self.reports.clear();
                self.session.hear(heard, &self.snapshot, context);
            }
            _ => self.session.hear(heard, &self.snapshot, context),
        }
        context.capture_again(&self.snapshot, Duration::ZERO);
    }

    /// Gives up the screen's card, if it is for the dialog that a hook has just reported.
    pub fn yield_to_hook(&mut self, now: Now) -> Option<Ask> {
        self.hook_answers = true;
        self.ask.take_if(|ask| {
            matches!(ask.stage, Stage::Open)
                && !ask.question.is_keypad()
                && now.unix - ask.opened_at <= SLOW_HOOK_SECONDS
        })
    }

    pub fn pressed(&mut self, result: SendResult, context: &mut Context) {
        if let Some(key) = self.restoring.take() {
            self.draft_key = (result == SendResult::Stale).then_some(key);
            context.capture_again(&self.snapshot, CAPTURE_AGAIN);
        } else if self.session.is_pressing() {
            self.session.pressed(result, &self.snapshot, context);
        } else if let Some(ask) = &mut self.ask {
            ask.pressed(result, context);
            self.drop_closed_ask();
        }
    }

    pub fn lose_contact(&mut self, context: &mut Context) {
        (self.draft_key, self.is_unreachable) = (None, true);
        self.session.interrupt(&self.snapshot, context);
        if let Some(ask) = &mut self.ask {
            ask.is_unreachable = true;
            match ask.stage {
                Stage::Delivering(_) => ask.interrupt(context),
                _ => ask.redraw(context),
            }
            self.drop_closed_ask();
        }
    }

    pub fn vanish(self, context: &mut Context) {
        self.session.saved.end(&self.snapshot.pane, context);
        if let Some(mut ask) = self.ask {
            let outcome = match &ask.stage {
                // A script that ends on its last answer takes the pane with it.
                Stage::Delivering(sending) => sending.outcome_if_gone(context.now),
                _ => Outcome::Gone,
            };
            ask.close(outcome, context);
        }
    }

    fn observe(&mut self, snapshot: Arc<Snapshot>) {
        let is_unknown = snapshot.reading.state == State::Unknown;
        let has_rung = snapshot.status.bell && !self.snapshot.status.bell;
        self.rang = is_unknown && (self.rang || has_rung);
        if snapshot.size() != self.snapshot.size() {
            self.resized = Some(snapshot.taken);
        }
        if snapshot.status.typed_at > self.snapshot.status.typed_at {
            // The key would put aside whatever they are typing now.
            self.draft_key = None;
        }
        self.keypad.take_if(|until| {
            snapshot.taken >= *until || matches!(snapshot.reading.state, State::Prompt(_))
        });
        let screen =
            |keys| Some(Question::Screen { picture: picture::draw(&snapshot.screen()), keys });
        let question = match &snapshot.reading.state {
            State::Prompt(prompt) => Some(Question::Prompt(prompt.clone())),
            _ if self.keypad.is_some() => screen(None),
            State::Unknown if snapshot.reading.waiting || self.rang => {
                screen(Some(snapshot.reading.fallback))
            }
            _ => None,
        };
        if !question.as_ref().zip(self.question.as_ref()).is_some_and(|(new, old)| new.is_like(old))
        {
            self.since = snapshot.taken;
        }
        (self.question, self.snapshot) = (question, snapshot);
    }

    fn open_when_settled(&mut self, context: &mut Context) {
        let Some(question) = &self.question else { return };
        let usual = if question.prompt().is_some() { SETTLED } else { RETRIES };
        let flood = self.fleeting_asks.saturating_sub(FLOOD - 1).min(FLOOD) as u32;
        let needed =
            usual.max(RETRIES * flood).max(if self.hook_answers { HOOK_START } else { SETTLED });
        // Someone has asked for the keypad, and its card is how they learn of a restless screen.
        if question.is_keypad() || self.has_stood_for(needed, context) {
            let mut ask = Ask::open(
                question.clone(),
                self.snapshot.clone(),
                self.session.saved.is_muted,
                context,
            );
            self.reports.join(&mut ask, self.since, context);
            ask.check_hold(&self.snapshot, context);
            ask.redraw(context);
            self.ask = Some(ask);
        }
    }

    /// If it has not, this asks for another look.
    fn has_stood_for(&self, needed: Duration, context: &mut Context) -> bool {
        let left = needed.saturating_sub(self.snapshot.taken - self.since);
        if !left.is_zero() {
            context.capture_again(&self.snapshot, left.min(CAPTURE_AGAIN * 2));
        }
        left.is_zero()
    }

    fn check_open(&mut self, ask: &mut Ask, context: &mut Context) {
        if let Some(question) = self.still_showing(ask, context.now) {
            if question.reads_otherwise(&ask.question)
                || self.snapshot.may_be_twin_of(&ask.snapshot)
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
                Question::Screen { .. } => ask.redraw(context),
            }
            context.capture_again(&self.snapshot, SETTLED);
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
                new.is_keypad().then(|| (new.clone(), AFTER_KEY))
            }
            (
                Question::Screen { picture: old, .. },
                Some(new @ Question::Screen { picture, .. }),
            ) => {
                let goes_on = after_own_key || picture::changed_rows(old, picture) <= CHANGED_ROWS;
                goes_on.then(|| (new.clone(), if after_own_key { AFTER_KEY } else { RETRIES }))
            }
            _ => self.still_showing(ask, context.now).map(|question| (question, SETTLED)),
        };
        let paused = self.snapshot.taken.saturating_sub(since);
        match successor {
            Some((question, needed)) if self.has_stood_for(needed, context) => {
                // What is back after a gap could be a second asking, so old buttons stay void.
                ask.stage = Stage::Open;
                ask.renew(context);
                ask.follow(question, self.snapshot.clone(), context);
                ask.redraw(context);
            }
            Some(_) if paused < LONGEST_PAUSE => {}
            Some(_) if ask.question.is_keypad() => ask.close(Outcome::Restless, context),
            None if paused < REDRAW && self.may_be_redrawing() => {
                context.capture_again(&self.snapshot, CAPTURE_AGAIN)
            }
            _ => self.close_unanswered(ask, context),
        }
    }

    /// The ask's subject as it now stands, if it is still on the screen.
    fn still_showing(&self, ask: &Ask, now: Now) -> Option<Question> {
        let fresh = self.question.as_ref()?;
        let is_being_laid_out = self.snapshot.reading.is_agent
            && now.unix.abs_diff(ask.opened_at) <= LAYOUT_SECONDS
            && self.snapshot.status.typed_at == ask.snapshot.status.typed_at;
        ask.question
            .refreshed(fresh)
            .or_else(|| (is_being_laid_out && fresh.fills_in(&ask.question)).then(|| fresh.clone()))
    }

    fn may_be_redrawing(&self) -> bool {
        let was_resized = self.resized.is_some_and(|at| self.snapshot.taken - at < REDRAW);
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

    fn drop_closed_ask(&mut self) {
        if let Some(ask) = self.ask.take_if(|ask| matches!(ask.stage, Stage::Closed)) {
            self.keypad.take_if(|_| ask.question.is_keypad());
            // Whatever comes next settles afresh, and needs a signal of its own.
            self.since = self.snapshot.taken;
            self.rang = false;
            self.question.take_if(|question| {
                question.is_keypad()
                    || question.prompt().is_none() && !self.snapshot.reading.waiting
            });
        }
    }

    fn restore_draft(&mut self, context: &mut Context) {
        let has_input_box = matches!(self.snapshot.reading.state, State::Idle | State::Working)
            && self.snapshot.reading.program.is_some();
        if let Some(key) = self.draft_key.take_if(|_| has_input_box) {
            self.restoring = Some(key);
            context.effects.press = Some(Press {
                snapshot: self.snapshot.clone(),
                input: Input::Key(key),
                doubt: None,
            });
        }
    }
}

impl Context<'_> {
    pub fn capture_again(&mut self, snapshot: &Snapshot, after: Duration) {
        self.effects.captures.push((snapshot.pane.clone(), after));
    }
}
