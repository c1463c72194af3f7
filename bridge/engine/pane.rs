//! One pane over time: when its screen has settled into an ask, and when that ask is over.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, Key, State};
use rust_i18n::t;

use super::ask::{Ask, Stage};
use super::outcome::Outcome;
use super::report::Reports;
use super::session::{Memory, Session, Wish};
use super::subject::Subject;
use super::{Actor, Heard, Look, Now, Press, Pressed, Record, Refusal, Request, Turn, picture};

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
const LOOK_AGAIN: Duration = Duration::from_millis(100);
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

pub(super) struct Pane {
    pub look: Arc<Look>,
    pub ask: Option<Ask>,
    pub session: Session,
    pub is_unreachable: bool,
    /// Until when the keypad is wanted.
    keypad: Option<Duration>,
    /// What the last look shows, and since when.
    subject: Option<Subject>,
    since: Duration,
    resized: Option<Duration>,
    /// The bell has rung, and nothing readable has been seen since.
    rang: bool,
    fleeting_asks: usize,
    reports: Reports,
    hook_answers: bool,
    /// The key that brings back a draft, once the input box is there again.
    draft_key: Option<Key>,
    restoring: Option<Key>,
}

impl Pane {
    pub fn new(look: Arc<Look>, memory: Option<Memory>, turn: &mut Turn) -> Self {
        Pane {
            session: Session::new(&look, memory, turn),
            is_unreachable: false,
            keypad: None,
            since: look.taken,
            rang: look.status.bell,
            look,
            ask: None,
            subject: None,
            resized: None,
            fleeting_asks: 0,
            reports: Reports::default(),
            hook_answers: false,
            draft_key: None,
            restoring: None,
        }
    }

    /// With `has_petition`, the dialog on the screen has a card already.
    pub fn see(
        &mut self,
        look: Arc<Look>,
        restored: Option<Record>,
        has_petition: bool,
        turn: &mut Turn,
    ) {
        self.session.observe(&look, &self.look, turn);
        self.observe(look);
        let is_spoken_for = has_petition || self.session.is_linked();
        self.subject.take_if(|subject| is_spoken_for && !subject.is_keypad());
        self.is_unreachable = false;
        if let Some(record) = restored {
            let resume = |subject| Ask::resume(subject, self.look.clone(), &record, turn);
            self.ask = self.subject.clone().and_then(resume);
            if self.ask.is_none() {
                turn.close_record(record, Outcome::MovedOn);
            }
        } else if let Some(mut ask) = self.ask.take() {
            ask.is_unreachable = false;
            ask.check_hold(&self.look, turn);
            match &ask.stage {
                Stage::Open => self.check_open(&mut ask, turn),
                &Stage::Paused { since, after_own_key } => {
                    self.check_paused(&mut ask, since, after_own_key, turn);
                }
                Stage::Delivering(sending) => {
                    self.draft_key = self.draft_key.or(sending.draft_key());
                    ask.deliver(&self.look, self.subject.as_ref(), turn);
                    self.fleeting_asks = 0;
                    self.keypad = self.keypad.map(|_| self.look.taken + KEYPAD);
                    self.session.expect_reply();
                }
                Stage::Closed => {}
            }
            if self.reports.join(&mut ask, turn.now.steady, turn) {
                ask.renew(turn);
                ask.redraw(turn);
            }
            self.ask = Some(ask);
            self.drop_closed_ask();
        }
        if self.ask.is_none() {
            self.open_when_settled(turn);
            self.restore_draft(turn);
        }
        let is_free = self.ask.is_none()
            && !has_petition
            && self.keypad.is_none()
            && self.draft_key.or(self.restoring).is_none();
        self.session.go_on(&self.look, is_free, self.keypad.is_some(), turn);
        if let Some(until) = self.keypad {
            turn.look_again(&self.look, until.saturating_sub(self.look.taken));
        }
    }

    pub fn take(&mut self, actor: Actor, wish: Wish, turn: &mut Turn) -> Result<(), Refusal> {
        let is_asking = self.is_asking();
        match (&wish, &mut self.ask) {
            (Wish::Read | Wish::Mute(_) | Wish::Withdraw(_), _) => {}
            _ if self.is_unreachable => return Err(Refusal::notice(t!("refusal.unreachable"))),
            (Wish::Stop, _) if is_asking => return Err(Refusal::notice(t!("refusal.asking"))),
            (Wish::Keypad, Some(ask)) if matches!(ask.stage, Stage::Open) => ask.repost(turn),
            (Wish::Keypad, _) => self.keypad = Some(turn.now.steady + KEYPAD),
            _ => self.keypad = None,
        }
        turn.look_again(&self.look, Duration::ZERO);
        self.session.take(actor, wish, &self.look, turn)
    }

    pub fn answer(
        &mut self,
        actor: Actor,
        request: Request,
        turn: &mut Turn,
    ) -> Result<(), Refusal> {
        let taken = self.ask.as_mut().map_or(Ok(()), |ask| ask.take(actor, request, turn));
        self.drop_closed_ask();
        if self.ask.is_none() {
            turn.look_again(&self.look, Duration::ZERO);
        }
        taken
    }

    pub fn is_asking(&self) -> bool {
        self.ask.as_ref().is_some_and(|ask| !ask.subject.is_keypad())
    }

    pub fn hear(&mut self, heard: Heard, turn: &mut Turn) {
        match heard {
            Heard::Asks(call) => self.reports.add(call, turn.now.steady),
            Heard::Started { hook_answers, .. } => {
                self.hook_answers = hook_answers;
                self.reports.clear();
                self.session.hear(heard, &self.look, turn);
            }
            _ => self.session.hear(heard, &self.look, turn),
        }
        turn.look_again(&self.look, Duration::ZERO);
    }

    /// Gives up the screen's card, if it is for the dialog that a hook has just reported.
    pub fn yield_to_hook(&mut self, now: Now) -> Option<Ask> {
        self.hook_answers = true;
        self.ask.take_if(|ask| {
            matches!(ask.stage, Stage::Open)
                && !ask.subject.is_keypad()
                && now.unix - ask.opened_at <= SLOW_HOOK_SECONDS
        })
    }

    pub fn pressed(&mut self, result: Pressed, turn: &mut Turn) {
        if let Some(key) = self.restoring.take() {
            self.draft_key = (result == Pressed::Stale).then_some(key);
            turn.look_again(&self.look, LOOK_AGAIN);
        } else if self.session.is_pressing() {
            self.session.pressed(result, &self.look, turn);
        } else if let Some(ask) = &mut self.ask {
            ask.pressed(result, turn);
            self.drop_closed_ask();
        }
    }

    pub fn lose_contact(&mut self, turn: &mut Turn) {
        (self.draft_key, self.is_unreachable) = (None, true);
        self.session.interrupt(&self.look, turn);
        if let Some(ask) = &mut self.ask {
            ask.is_unreachable = true;
            match ask.stage {
                Stage::Delivering(_) => ask.interrupt(turn),
                _ => ask.redraw(turn),
            }
            self.drop_closed_ask();
        }
    }

    pub fn vanish(self, turn: &mut Turn) {
        self.session.memory.end(&self.look.pane, turn);
        if let Some(mut ask) = self.ask {
            let outcome = match &ask.stage {
                // A script that ends on its last answer takes the pane with it.
                Stage::Delivering(sending) => sending.outcome_if_gone(turn.now),
                _ => Outcome::Gone,
            };
            ask.close(outcome, turn);
        }
    }

    fn observe(&mut self, look: Arc<Look>) {
        let is_unknown = look.reading.state == State::Unknown;
        let has_rung = look.status.bell && !self.look.status.bell;
        self.rang = is_unknown && (self.rang || has_rung);
        if look.size() != self.look.size() {
            self.resized = Some(look.taken);
        }
        if look.status.typed_at > self.look.status.typed_at {
            // The key would put aside whatever they are typing now.
            self.draft_key = None;
        }
        self.keypad.take_if(|until| {
            look.taken >= *until || matches!(look.reading.state, State::Prompt(_))
        });
        let screen = |keys| Some(Subject::Screen { picture: picture::draw(&look.screen()), keys });
        let subject = match &look.reading.state {
            State::Prompt(prompt) => Some(Subject::Prompt(prompt.clone())),
            _ if self.keypad.is_some() => screen(None),
            State::Unknown if look.reading.waiting || self.rang => {
                screen(Some(look.reading.fallback))
            }
            _ => None,
        };
        if !subject.as_ref().zip(self.subject.as_ref()).is_some_and(|(new, old)| new.is_like(old)) {
            self.since = look.taken;
        }
        (self.subject, self.look) = (subject, look);
    }

    fn open_when_settled(&mut self, turn: &mut Turn) {
        let Some(subject) = &self.subject else { return };
        let usual = if subject.prompt().is_some() { SETTLED } else { RETRIES };
        let flood = self.fleeting_asks.saturating_sub(FLOOD - 1).min(FLOOD) as u32;
        let needed =
            usual.max(RETRIES * flood).max(if self.hook_answers { HOOK_START } else { SETTLED });
        // Someone has asked for the keypad, and its card is how they learn of a restless screen.
        if subject.is_keypad() || self.has_stood_for(needed, turn) {
            let mut ask =
                Ask::open(subject.clone(), self.look.clone(), self.session.memory.is_muted, turn);
            self.reports.join(&mut ask, self.since, turn);
            ask.check_hold(&self.look, turn);
            ask.redraw(turn);
            self.ask = Some(ask);
        }
    }

    /// If it has not, this asks for another look.
    fn has_stood_for(&self, needed: Duration, turn: &mut Turn) -> bool {
        let left = needed.saturating_sub(self.look.taken - self.since);
        if !left.is_zero() {
            turn.look_again(&self.look, left.min(LOOK_AGAIN * 2));
        }
        left.is_zero()
    }

    fn check_open(&mut self, ask: &mut Ask, turn: &mut Turn) {
        if let Some(subject) = self.still_showing(ask, turn.now) {
            if subject.reads_otherwise(&ask.subject) || self.look.may_be_twin_of(&ask.look) {
                ask.renew(turn);
            }
            ask.follow(subject, self.look.clone(), turn);
            ask.redraw(turn);
        } else if self.may_be_redrawing() {
            ask.stage = Stage::Paused { since: self.look.taken, after_own_key: false };
            match ask.subject {
                Subject::Prompt(_) => ask.store(turn),
                // Its next picture may differ, and a finger may be on its way to this one.
                Subject::Screen { .. } => ask.redraw(turn),
            }
            turn.look_again(&self.look, SETTLED);
        } else {
            self.close_unanswered(ask, turn);
        }
    }

    fn check_paused(
        &mut self,
        ask: &mut Ask,
        since: Duration,
        after_own_key: bool,
        turn: &mut Turn,
    ) {
        let successor = match (&ask.subject, &self.subject) {
            (old, Some(new)) if old.is_keypad() => {
                new.is_keypad().then(|| (new.clone(), AFTER_KEY))
            }
            (Subject::Screen { picture: old, .. }, Some(new @ Subject::Screen { picture, .. })) => {
                let goes_on = after_own_key || picture::changed_rows(old, picture) <= CHANGED_ROWS;
                goes_on.then(|| (new.clone(), if after_own_key { AFTER_KEY } else { RETRIES }))
            }
            _ => self.still_showing(ask, turn.now).map(|subject| (subject, SETTLED)),
        };
        let paused = self.look.taken.saturating_sub(since);
        match successor {
            Some((subject, needed)) if self.has_stood_for(needed, turn) => {
                // What is back after a gap could be a second asking, so old buttons stay void.
                ask.stage = Stage::Open;
                ask.renew(turn);
                ask.follow(subject, self.look.clone(), turn);
                ask.redraw(turn);
            }
            Some(_) if paused < LONGEST_PAUSE => {}
            Some(_) if ask.subject.is_keypad() => ask.close(Outcome::Restless, turn),
            None if paused < REDRAW && self.may_be_redrawing() => {
                turn.look_again(&self.look, LOOK_AGAIN)
            }
            _ => self.close_unanswered(ask, turn),
        }
    }

    /// The ask's subject as it now stands, if it is still on the screen.
    fn still_showing(&self, ask: &Ask, now: Now) -> Option<Subject> {
        let fresh = self.subject.as_ref()?;
        let is_being_laid_out = self.look.reading.is_agent
            && now.unix.abs_diff(ask.opened_at) <= LAYOUT_SECONDS
            && self.look.status.typed_at == ask.look.status.typed_at;
        ask.subject
            .refreshed(fresh)
            .or_else(|| (is_being_laid_out && fresh.fills_in(&ask.subject)).then(|| fresh.clone()))
    }

    fn may_be_redrawing(&self) -> bool {
        let was_resized = self.resized.is_some_and(|at| self.look.taken - at < REDRAW);
        let reading = &self.look.reading;
        was_resized
            || self.keypad.is_some()
            || reading.state == State::Unknown
            || reading.is_covered
    }

    fn close_unanswered(&mut self, ask: &mut Ask, turn: &mut Turn) {
        let is_fleeting = turn.now.unix - ask.opened_at <= FLEETING_SECONDS;
        self.fleeting_asks = if is_fleeting { self.fleeting_asks + 1 } else { 0 };
        ask.close(Outcome::MovedOn, turn);
    }

    fn drop_closed_ask(&mut self) {
        if let Some(ask) = self.ask.take_if(|ask| matches!(ask.stage, Stage::Closed)) {
            self.keypad.take_if(|_| ask.subject.is_keypad());
            // Whatever comes next settles afresh, and needs a signal of its own.
            self.since = self.look.taken;
            self.rang = false;
            self.subject.take_if(|subject| {
                subject.is_keypad() || subject.prompt().is_none() && !self.look.reading.waiting
            });
        }
    }

    fn restore_draft(&mut self, turn: &mut Turn) {
        let has_input_box = matches!(self.look.reading.state, State::Idle | State::Working)
            && self.look.reading.program.is_some();
        if let Some(key) = self.draft_key.take_if(|_| has_input_box) {
            self.restoring = Some(key);
            turn.effects.press =
                Some(Press { look: self.look.clone(), input: Input::Key(key), doubt: None });
        }
    }
}

impl Turn<'_> {
    pub fn look_again(&mut self, look: &Look, after: Duration) {
        self.effects.looks.push((look.pane.clone(), after));
    }
}
