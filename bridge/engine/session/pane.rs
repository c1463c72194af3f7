//! A `Pane` follows a session's pane over time. It passes each snapshot and each event on to its
//! ask and its agent.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, Key, State};
use rust_i18n::t;

use super::agent::{Agent, PaneUse};
use super::last_line::LastLine;
use super::screen_ask::{NEXT_CAPTURE, SETTLE_TIME};
use crate::ask::{Ask, AskedCalls, HookReports, Question, Stage, close_record};
use crate::context::Context;
use crate::effects::KeyPress;
use crate::event::{AnswerAttempt, KeyPurpose, SessionCommand};
use crate::model::{Actor, AgentEvent, AskRecord, Author, Outcome, SavedSession, SendResult};
use crate::refusal::Refusal;
use crate::terminal::{Snapshot, picture};

/// How long the keypad stays out after its last key.
pub const KEYPAD_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Pane {
    pub snapshot: Arc<Snapshot>,
    /// This is boxed, because it is large and most panes have none.
    pub ask: Option<Box<Ask>>,
    pub agent: Agent,
    pub is_unreachable: bool,
    /// Until when the keypad is wanted.
    pub(super) keypad: Option<Duration>,
    /// The question and the context of a prompt that has not taken its answer, while it is shown.
    pub(super) stuck: Option<(String, String)>,
    /// The question that the last snapshot shows.
    pub(super) question: Option<Question>,
    /// Since when the screen has shown that question.
    pub(super) since: Duration,
    pub(super) resized: Option<Duration>,
    /// The bell has rung, and nothing readable has been seen since.
    pub(super) rang: bool,
    pub(super) last_line: LastLine,
    pub(super) fleeting_asks: usize,
    pub(super) reports: HookReports,
    pub(super) asked_calls: AskedCalls,
    pub(super) hook_answers: bool,
    /// The key that brings back a draft, once the input box is there again.
    pub(super) draft_key: Option<Key>,
    restoring: Option<Key>,
}

/// Which of the session's requests wait for a person.
#[derive(Clone, Copy)]
pub struct Requests {
    pub has_any: bool,
    /// One of the requests is a hook's, whose dialog is on this screen.
    pub has_hook: bool,
}

impl Pane {
    pub fn new(
        snapshot: Arc<Snapshot>,
        saved: Option<SavedSession>,
        context: &mut Context,
    ) -> Self {
        Pane {
            agent: Agent::new(&snapshot, saved, context),
            is_unreachable: false,
            keypad: None,
            stuck: None,
            since: snapshot.taken,
            rang: snapshot.status.bell,
            snapshot,
            ask: None,
            question: None,
            resized: None,
            last_line: LastLine::AsShown,
            fleeting_asks: 0,
            reports: HookReports::default(),
            asked_calls: AskedCalls::default(),
            hook_answers: false,
            draft_key: None,
            restoring: None,
        }
    }

    /// `restored` is the pane's ask from before a restart.
    pub fn see(
        &mut self,
        snapshot: Arc<Snapshot>,
        restored: Option<AskRecord>,
        requests: Requests,
        context: &mut Context,
    ) {
        self.agent.observe(&snapshot, &self.snapshot, context);
        self.observe(snapshot);
        // A dialog that a hook or a driver has reported has a card already. After a restart, a
        // driver may be slow to attach again, and its pane must not get a card meanwhile.
        let has_other_card =
            requests.has_hook || self.agent.has_driver() || self.snapshot.is_drivers_own();
        let has_other_card = has_other_card || self.agent.awaits_panel(&self.snapshot);
        self.question.take_if(|question| has_other_card && !question.is_keypad());
        self.is_unreachable = false;
        if let Some(record) = restored {
            let resume = |question| Ask::resume(question, self.snapshot.clone(), &record, context);
            self.ask = self.question.clone().and_then(resume).map(Box::new);
            if self.ask.is_none() {
                close_record(record, Outcome::MovedOn, context);
            }
        } else if let Some(ask) = self.ask.take() {
            self.follow_ask(ask, context);
        }
        if self.ask.is_none() {
            self.open_when_settled(context);
            self.restore_draft(context);
        }
        let has_keypad = self.keypad.is_some();
        let has_draft = self.draft_key.or(self.restoring).is_some();
        let is_free = self.ask.is_none() && !requests.has_hook && !has_keypad && !has_draft;
        let is_asking = self.is_asking() || requests.has_any;
        let pane_use = PaneUse { is_free, has_keypad, has_request: requests.has_any, is_asking };
        self.agent.go_on(&self.snapshot, pane_use, context);
        if let Some(until) = self.keypad {
            context.capture_again(&self.snapshot, until.saturating_sub(self.snapshot.taken));
        }
    }

    pub fn steer(
        &mut self,
        author: Author,
        command: SessionCommand,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let is_asking = self.is_asking();
        match (&command, &mut self.ask) {
            (
                SessionCommand::Read
                | SessionCommand::Mute(_)
                | SessionCommand::Watch(_)
                | SessionCommand::Withdraw(_)
                | SessionCommand::Close,
                _,
            ) => {}
            _ if self.is_unreachable => return Err(Refusal::notice(t!("refusal.unreachable"))),
            (SessionCommand::Stop(_), _) if is_asking => {
                return Err(Refusal::notice(t!("refusal.asking")));
            }
            (SessionCommand::Keypad, Some(ask)) if ask.is_open() => ask.repost(context),
            (SessionCommand::Keypad, _) => self.keypad = Some(context.now.steady + KEYPAD_TIMEOUT),
            _ => self.keypad = None,
        }
        context.capture_again(&self.snapshot, Duration::ZERO);
        self.agent.steer(author, command, &self.snapshot, context)
    }

    pub fn answer(
        &mut self,
        actor: Actor,
        attempt: AnswerAttempt,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let taken = self.ask.as_mut().map_or(Ok(()), |ask| ask.take(actor, attempt, context));
        self.drop_closed_ask();
        if self.ask.is_none() {
            context.capture_again(&self.snapshot, Duration::ZERO);
        }
        taken
    }

    pub fn is_asking(&self) -> bool {
        self.ask.as_ref().is_some_and(|ask| !ask.question.is_keypad())
    }

    pub fn handle_event(&mut self, event: AgentEvent, context: &mut Context) {
        match &event {
            AgentEvent::DialogShown(call) => self.reports.add(call.clone(), context.now.steady),
            AgentEvent::TurnStarted { hook_answers, .. } => {
                self.hook_answers = *hook_answers;
                self.reports.clear();
            }
            _ => {}
        }
        self.agent.handle_event(event, &self.snapshot, context);
        context.capture_again(&self.snapshot, Duration::ZERO);
    }

    pub fn key_sent(&mut self, purpose: KeyPurpose, result: SendResult, context: &mut Context) {
        match purpose {
            KeyPurpose::Answer => {
                self.ask.iter_mut().for_each(|ask| ask.key_sent(result, context));
                self.drop_closed_ask();
            }
            KeyPurpose::Message => self.agent.key_sent(result, &self.snapshot, context),
            KeyPurpose::Draft => {
                self.draft_key = self.restoring.take().filter(|_| result == SendResult::Stale);
                context.capture_again(&self.snapshot, NEXT_CAPTURE);
            }
        }
    }

    pub fn lose_contact(&mut self, context: &mut Context) {
        self.draft_key = None;
        self.is_unreachable = true;
        self.agent.interrupt(&self.snapshot, context);
        if let Some(ask) = &mut self.ask {
            ask.is_unreachable = true;
            match ask.stage {
                Stage::Delivering(_) => ask.interrupt(context),
                _ => ask.redraw(context),
            }
            self.drop_closed_ask();
        }
    }

    pub fn vanish(mut self, context: &mut Context) {
        self.agent.exit(&self.snapshot, context);
        // A pane that is only left out from now on must not have its rows sent.
        if self.agent.saved.is_watched && !self.agent.is_being_closed(context.now) {
            self.agent.saved.end_watch(self.snapshot.last_rows(&context.policy.masker), context);
        }
        self.agent.saved.end(&self.snapshot.pane, context);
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
        let has_stood = self.question.is_some() && self.snapshot.taken >= self.since + SETTLE_TIME;
        let has_own_key = self.ask.as_ref().is_some_and(|ask| ask.has_sent_fallback_key());
        self.last_line = self.last_line.follow(&self.snapshot, &snapshot, has_stood, has_own_key);
        if snapshot.size() != self.snapshot.size() {
            self.resized = Some(snapshot.taken);
        }
        if snapshot.status.typed_at > self.snapshot.status.typed_at {
            // Someone has typed, and the draft key would put their new text aside.
            self.draft_key = None;
        }
        let prompt = match &snapshot.reading.state {
            State::Prompt(prompt) => Some((&prompt.question, &prompt.context)),
            _ => None,
        };
        self.stuck.take_if(|(question, context)| prompt != Some((question, context)));
        self.keypad
            .take_if(|until| snapshot.taken >= *until || prompt.is_some() && self.stuck.is_none());
        let screen =
            |keys| Some(Question::Screen { picture: picture::draw(&snapshot.screen()), keys });
        let question = match &snapshot.reading.state {
            _ if self.keypad.is_some() => screen(None),
            State::Prompt(prompt) => Some(Question::Prompt(prompt.clone())),
            _ if self.last_line.waits(&snapshot.reading) || self.rang => {
                screen(Some(snapshot.reading.fallback))
            }
            _ => None,
        };
        if !question.as_ref().zip(self.question.as_ref()).is_some_and(|(new, old)| new.is_like(old))
        {
            self.since = snapshot.taken;
        }
        self.question = question;
        self.snapshot = snapshot;
    }

    fn restore_draft(&mut self, context: &mut Context) {
        let has_input_box = matches!(self.snapshot.reading.state, State::Idle | State::Working)
            && self.snapshot.reading.program.is_some();
        if let Some(key) = self.draft_key.take_if(|_| has_input_box) {
            self.restoring = Some(key);
            context.effects.press = Some(KeyPress {
                snapshot: self.snapshot.clone(),
                input: Input::Key(key),
                purpose: KeyPurpose::Draft,
                doubt: None,
            });
        }
    }
}
