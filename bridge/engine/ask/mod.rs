//! An ask is something that waits for a person, from its first card to its outcome.
//!
//! Every ask takes its answer in the same way (`tap.rs`, `fallback.rs`), and sends it along its route:
//! as keys (`keys.rs`), over a connection (`connection.rs`), or as a command (`command.rs`).

mod agent_question;
mod answer_like;
mod button_action;
mod card;
mod command;
mod connection;
mod fallback;
mod gate;
mod hook_report;
mod keys;
mod layout;
mod question;
mod record;
mod recorded_call;
mod reply;
mod ruling;
mod screen;
mod tap;
mod typed;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use answer_like::{could_answer, reads_as_answer};
use bots::Card;
pub use button_action::ButtonAction;
pub use command::Offers;
pub use connection::OpenRequest;
pub use gate::GateFace;
use hook_report::HookReport;
pub use hook_report::HookReports;
use pane_parser::{Answer, Delivery, Key};
pub use question::Question;
pub use record::close_record;
pub use recorded_call::AskedCalls;
use recorded_call::RecordedCall;
pub use ruling::{Advice, Ruled};

use crate::context::Context;
use crate::model::{AskRecord, Author, Channel, Decision, Offer, Outcome, REPLY, SessionInfo};
use crate::secrets::Masked;
use crate::terminal::Snapshot;
use crate::time::Now;

/// A longer pause between two steps is a sleep or a stall, after which the person no longer
/// expects their answer to be sent.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Ask {
    /// The card as it was last drawn, before masking. Its id is good for one answer.
    pub card: Card,
    /// This is `None` for a card of choices, which belongs to whoever has asked for it.
    pub session: Option<SessionInfo>,
    pub question: Question,
    pub route: AnswerRoute,
    pub stage: Stage,
    pub form: Form,
    pub opened_at: i64,
    /// When the card last got a new id. A reply that was typed earlier was meant for the old one.
    renewed_at: Option<i64>,
    /// Why the last attempt has failed.
    note: Option<String>,
    pub is_unreachable: bool,
    /// Since when the card has been kept from phones, because the person is at the desk.
    held: Option<Duration>,
    /// The hook's report about a prompt that is answered by keys.
    report: Option<HookReport>,
    /// The call in the agent's transcript that the prompt asks about.
    recorded: Option<RecordedCall>,
    /// What the agent has said just before it asked.
    said: Option<String>,
    is_irreversible: bool,
    /// The screen's last line has echoed a key of a card.
    pub has_echoed_key: bool,
    /// How the ask has ended.
    pub outcome: Option<Outcome>,
    /// Whoever asks is an agent that also takes messages.
    pub takes_messages: bool,
    pub keypad: KeypadOffer,
    /// The outcome and the decision that the next record is to carry.
    ending: Option<(Outcome, Option<Decision>)>,
    /// The last record, with its card as that was before masking.
    stored: Option<(Masked<AskRecord>, Card)>,
}

/// How an answer gets to whatever has asked.
pub enum AnswerRoute {
    /// The answer is typed into a pane. `shown` is the last snapshot that showed the question.
    Keys { shown: Arc<Snapshot>, first_seen: Duration },
    /// The answer goes back to a hook, a driver or an MCP server. The ask ends with that
    /// connection.
    Connection(Channel),
    /// The answer is a command that the bridge runs. The ask outlasts a restart.
    Command(Box<Offer>),
    /// The answer moves a pipeline on.
    Gate(Box<GateFace>),
}

pub enum Stage {
    Open,
    Delivering(Box<Sending>),
    /// The screen is in motion. The card takes no taps, and may be opened again.
    Paused {
        since: Duration,
        after_own_key: bool,
    },
    Closed,
}

/// An answer that has claimed its ask, and is on its way.
pub struct Sending {
    decision: Decision,
    payload: Payload,
    /// The reason of a refusal that has no field for it. It follows as a message.
    reason: Option<String>,
    claimed: Duration,
    /// The time of the claim, and then of the last input.
    since: Now,
    /// An input has been given out, and its result is not back yet.
    is_in_flight: bool,
    /// How often in a row tmux has found the screen changed.
    stale: usize,
}

enum Payload {
    /// An answer to a prompt on a screen, which knows its next key.
    Keys { delivery: Box<Delivery>, is_exploring: bool },
    /// One key of the fallback card.
    Key(Key),
    /// An answer that is handed over whole.
    Whole(Answer),
}

/// What people have done on the card short of answering.
#[derive(Default)]
pub struct Form {
    pub page: usize,
    pub ticks: BTreeSet<usize>,
    /// The answer that waits for its second tap.
    pub pending: Option<Answer>,
    /// The card is too long to be shown whole on the service of someone who has tapped.
    pub is_cut: bool,
    /// Counts changes of the ticks and of the pending answer.
    pub revision: usize,
    /// The person who has made every change since the revision that is given with them.
    pub editor: Option<(Author, usize)>,
}

impl Sending {
    fn has_stalled(&self, now: Now) -> bool {
        now.steady - self.since.steady > STALL_TIMEOUT
            || now.unix.abs_diff(self.since.unix) > STALL_TIMEOUT.as_secs()
    }
}

/// A prompt that has not taken an answer may want other keys than panetap knows of.
#[derive(Clone, Copy, PartialEq)]
pub enum KeypadOffer {
    None,
    /// The last ask for this prompt has closed unconfirmed.
    Made,
    Taken,
}

impl Ask {
    /// Nobody sees the ask until it is redrawn.
    fn new(
        session: Option<SessionInfo>,
        question: Question,
        route: AnswerRoute,
        context: &mut Context,
    ) -> Ask {
        Ask {
            is_irreversible: context.policy.irreversible.is_in(&question.text()),
            card: Card { key: context.new_id(), id: context.new_id(), ..Card::default() },
            form: Form { ticks: question.ticks(), ..Form::default() },
            session,
            question,
            route,
            stage: Stage::Open,
            opened_at: context.now.unix,
            renewed_at: None,
            note: None,
            is_unreachable: false,
            held: None,
            report: None,
            recorded: None,
            said: None,
            has_echoed_key: false,
            outcome: None,
            takes_messages: false,
            keypad: KeypadOffer::None,
            ending: None,
            stored: None,
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open)
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.stage, Stage::Closed)
    }

    /// Gives whether a person may be approving more than they can read. A call from a transcript
    /// does not change that, since the hidden part cannot confirm it.
    fn has_hidden_part(&self) -> bool {
        self.question.prompt().is_some_and(|prompt| prompt.context_hidden)
            && !self.report.as_ref().is_some_and(|report| report.is_sure)
    }

    /// Closes the card, and opens the same ask on a new one.
    pub fn repost(&mut self, context: &mut Context) {
        self.close(Outcome::Reposted, context);
        self.card.key = context.new_id();
        self.stage = Stage::Open;
        self.held = None;
        // A person has asked for the card, and is looking.
        self.card.is_silent = true;
        self.stored = None;
        self.renew(context);
        self.redraw(context);
    }

    /// Voids every button that has been drawn so far.
    pub fn renew(&mut self, context: &mut Context) {
        self.card.id = context.new_id();
        self.renewed_at = Some(context.now.unix);
        self.form.pending = None;
    }

    pub fn redraw(&mut self, context: &mut Context) {
        self.card = card::draw(self);
        self.store(context);
    }

    /// The first claim wins: from here on the card takes no other answer.
    fn claim(&mut self, author: Author, answer: &str, payload: Payload, context: &mut Context) {
        // The answer is masked by itself, before the card quotes it within a sentence.
        let answer = context.policy.masker.mask(answer);
        self.stage = Stage::Delivering(Box::new(Sending {
            decision: Decision { id: self.card.id.clone(), author, answer, ..Decision::default() },
            payload,
            reason: None,
            claimed: context.now.steady,
            since: context.now,
            is_in_flight: false,
            stale: 0,
        }));
        self.note = None;
        self.store(context);
        self.capture_again(Duration::ZERO, context);
    }

    /// Gives a claimed answer that goes in one piece, and only the first time that this is called.
    fn take_whole_answer(&mut self, context: &mut Context) -> Option<Answer> {
        let Stage::Delivering(sending) = &mut self.stage else { return None };
        let Payload::Whole(answer) = &sending.payload else { return None };
        if !sending.decision.keys.is_empty() {
            return None;
        }
        let answer = answer.clone();
        sending.decision.keys.push(REPLY.into());
        sending.is_in_flight = true;
        self.store(context);
        Some(answer)
    }

    /// The whole answer was held back because it could not be stored, so the person may try again.
    fn reopen_unsent(&mut self, context: &mut Context) {
        if let Stage::Delivering(sending) = &mut self.stage {
            sending.decision.keys.clear();
        }
        self.note = Some(self.settle(Outcome::NotStored, Stage::Open));
        self.renew(context);
        self.redraw(context);
    }

    /// Moves to the next stage, and gives the words for the outcome. If an answer was on its way,
    /// the outcome is that answer's.
    fn settle(&mut self, outcome: Outcome, next: Stage) -> String {
        let decision = match std::mem::replace(&mut self.stage, next) {
            Stage::Delivering(sending) => Some(sending.decision),
            _ => None,
        };
        let verdict = outcome.verdict(decision.as_ref());
        let words = verdict.text.clone();
        self.ending = Some((
            outcome,
            decision.map(|decision| Decision { verdict: Some(verdict), ..decision }),
        ));
        words
    }

    pub fn close(&mut self, mut outcome: Outcome, context: &mut Context) {
        if outcome == Outcome::MovedOn && self.question.is_keypad() {
            outcome = Outcome::PutAway;
        }
        self.outcome = Some(outcome);
        // Only a refusal that has arrived may be followed by its reason.
        if let (Stage::Delivering(sending), Some(session)) = (&mut self.stage, &self.session)
            && let Some(text) = sending.reason.take().filter(|_| outcome.is_done())
        {
            let author = sending.decision.author.clone();
            context.reasons.push((session.id.clone(), author, text));
        }
        let was_pressed = matches!(self.stage, Stage::Paused { after_own_key: true, .. });
        let was_answered = matches!(self.stage, Stage::Delivering(_));
        let mut words = self.settle(outcome, Stage::Closed);
        // The screen has moved on because of our key, and the card must go on saying so.
        if let Some(note) = self.note.take().filter(|_| was_pressed) {
            words = note;
            self.ending = None;
        }
        card::close(&mut self.card, words);
        self.card.has_failed = was_answered && !outcome.is_done();
        self.store(context);
    }

    fn capture_again(&self, after: Duration, context: &mut Context) {
        let pane = self.session.as_ref().and_then(|session| session.pane.clone());
        context.effects.captures.extend(pane.map(|pane| (pane, after)));
    }
}
