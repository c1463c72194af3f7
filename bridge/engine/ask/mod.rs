//! Something that waits for a person, from its first card to its outcome.

mod answer_like;
mod button_action;
mod card;
mod connection;
mod hook_report;
mod keys;
mod layout;
mod question;
mod reply;
mod tap;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use answer_like::could_answer;
use bots::Card;
#[cfg(test)]
pub use button_action::ButtonAction;
pub use connection::{OpenRequest, REPLY};
use hook_report::HookReport;
pub use hook_report::HookReports;
use keys::Sending;
use pane_parser::{Answer, Prompt, without_animation};
pub use question::Question;
use rand::Rng;
use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};
pub use tap::PAGE;

use crate::context::Context;
use crate::event::Channel;
use crate::model::{AskRecord, Author, Decision, Outcome, StoredStage, Verdict};
use crate::terminal::Snapshot;
use crate::views::AskListing;

const ID_LENGTH: usize = 12;

pub struct Ask {
    /// The card as it was last shown. Its id is good for one answer.
    pub card: Card,
    pub question: Question,
    /// The last look that showed the subject.
    pub snapshot: Arc<Snapshot>,
    pub stage: Stage,
    pub form: Form,
    pub opened_at: i64,
    pub first_seen: Duration,
    /// When the card last got a new id. A reply that was typed earlier was meant for the old one.
    pub renewed_at: Option<i64>,
    /// Why the last attempt failed.
    pub note: Option<String>,
    pub is_unreachable: bool,
    /// Since when the chats have been kept waiting for it.
    pub held: Option<Duration>,
    pub channel: Channel,
    /// What a hook has said of a prompt that is answered by keys.
    pub report: Option<HookReport>,
    pub is_irreversible: bool,
    decision: Option<Decision>,
    stored: Option<AskRecord>,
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

/// What people have done on the card short of answering.
#[derive(Default)]
pub struct Form {
    pub page: usize,
    pub ticks: BTreeSet<usize>,
    /// The answer that waits for its second tap.
    pub pending: Option<Answer>,
    /// The message of someone who has tapped does not hold all of the card.
    pub is_cut: bool,
    /// Counts changes of the ticks and of the pending answer.
    pub revision: usize,
    /// Who has made every change since this revision.
    pub editor: Option<(Author, usize)>,
}

impl Ask {
    /// It shows once it is redrawn.
    pub fn open(
        question: Question,
        snapshot: Arc<Snapshot>,
        is_muted: bool,
        context: &mut Context,
    ) -> Ask {
        let mut ask = Ask::new(question, snapshot, context);
        ask.card.is_silent = is_muted || ask.question.is_keypad();
        let is_held = context.is_someone_at(&ask.snapshot) && !ask.question.is_keypad();
        ask.held = is_held.then_some(context.now.steady);
        ask
    }

    /// Lets the chats have a held card once the person at the keyboard has had time to answer.
    pub fn check_hold(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let Some(since) = self.held else { return };
        let untouched = Duration::from_secs(snapshot.untouched_for().max(0) as u64);
        match context.grace.saturating_sub(untouched.min(snapshot.taken.saturating_sub(since))) {
            Duration::ZERO => self.held = None,
            left => context.capture_again(snapshot, left),
        }
    }

    /// Takes up the card from before a restart, if it shows this subject.
    pub fn resume(
        question: Question,
        snapshot: Arc<Snapshot>,
        old: &AskRecord,
        context: &mut Context,
    ) -> Option<Ask> {
        let mut ask = Ask::new(question, snapshot, context);
        (ask.card.key, ask.card.id) = (old.card.key.clone(), old.card.id.clone());
        ask.card.is_silent = old.card.is_silent;
        (ask.opened_at, ask.renewed_at) = (old.opened_at, Some(context.now.unix));
        // Revisions that were shown but never stored must not come round again with other ticks.
        ask.form.revision = context.random.random_range(1 << 20..1 << 30);
        let card = card::draw(&ask, context.masker);
        if (&card.question, &card.body) != (&old.card.question, &old.card.body) {
            return None;
        }
        // Nobody was watching, so only a wholly unchanged screen keeps the old buttons good.
        if old.stage != StoredStage::Open || card != old.card || digest(&ask.snapshot) != old.digest
        {
            ask.renew(context);
        }
        ask.redraw(context);
        Some(ask)
    }

    fn new(question: Question, snapshot: Arc<Snapshot>, context: &mut Context) -> Ask {
        Ask {
            channel: Channel::Screen,
            report: None,
            is_irreversible: context.irreversible.is_in(&question.text()),
            card: Card { key: context.new_id(), id: context.new_id(), ..Card::default() },
            form: Form { ticks: question.ticks(), ..Form::default() },
            first_seen: snapshot.taken,
            question,
            snapshot,
            stage: Stage::Open,
            opened_at: context.now.unix,
            renewed_at: None,
            note: None,
            is_unreachable: false,
            held: None,
            decision: None,
            stored: None,
        }
    }

    pub fn repost(&mut self, context: &mut Context) {
        self.close(Outcome::Reposted, context);
        (self.card.key, self.stage, self.held) = (context.new_id(), Stage::Open, None);
        self.renew(context);
        self.redraw(context);
    }

    pub fn listing(&self) -> AskListing<'_> {
        AskListing {
            snapshot: &self.snapshot,
            card: &self.card,
            prompt: self.question.prompt(),
            is_open: matches!(self.stage, Stage::Open),
        }
    }

    /// Whether a person may be approving more than they can read.
    pub fn has_hidden_part(&self) -> bool {
        self.question.prompt().is_some_and(|prompt| prompt.context_hidden)
            && !self.report.as_ref().is_some_and(|report| report.is_sure)
    }

    /// Follows the highlight, ticks and typed text on the screen.
    pub fn follow(&mut self, question: Question, snapshot: Arc<Snapshot>, context: &Context) {
        self.is_irreversible |= context.irreversible.is_in(&question.text());
        if let Some((report, row)) =
            self.report.as_mut().zip(question.row_gained_since(&self.question))
        {
            report.judge_again(row, &question.text());
        }
        // The ticks on the card are the person's own once they have touched one.
        if self.form.editor.is_none() && self.form.ticks != question.ticks() {
            self.form.ticks = question.ticks();
            self.form.revision += 1;
        }
        (self.question, self.snapshot) = (question, snapshot);
    }

    /// Shows the list with more options. Each earlier tick stays with its option.
    pub fn extend(&mut self, whole: Prompt) {
        let shown = self.question.prompt().map_or(&[][..], |prompt| &prompt.options);
        let whole_subject = Question::Prompt(Box::new(whole.clone()));
        let mut ticks = whole_subject.ticks();
        for (index, option) in whole.options.iter().enumerate() {
            let same = |old: &pane_parser::Choice| {
                (&old.label, old.number) == (&option.label, option.number)
            };
            match shown.iter().position(same) {
                Some(old) if self.form.ticks.contains(&old) => _ = ticks.insert(index),
                Some(_) => _ = ticks.remove(&index),
                None => {}
            }
        }
        (self.form.ticks, self.question) = (ticks, whole_subject);
    }

    /// Voids every button that has been drawn so far.
    pub fn renew(&mut self, context: &mut Context) {
        self.card.id = context.new_id();
        self.renewed_at = Some(context.now.unix);
        self.form.pending = None;
    }

    pub fn redraw(&mut self, context: &mut Context) {
        self.card = card::draw(self, context.masker);
        self.store(context);
    }

    pub fn store(&mut self, context: &mut Context) {
        let (stage, decision) = match &self.stage {
            Stage::Open => (StoredStage::Open, self.decision.take()),
            Stage::Paused { after_own_key: true, .. } => {
                (StoredStage::Pressed, self.decision.take())
            }
            Stage::Paused { .. } => (StoredStage::Paused, self.decision.take()),
            Stage::Delivering(sending) => (StoredStage::Delivering, Some(sending.decision.clone())),
            Stage::Closed => (StoredStage::Closed, self.decision.take()),
        };
        let is_held = self.held.is_some();
        let is_new = self
            .stored
            .as_ref()
            .is_none_or(|old| (old.stage, old.is_held, &old.card) != (stage, is_held, &self.card));
        if is_new || decision.is_some() {
            let (pane, card) = (self.snapshot.pane.clone(), self.card.clone());
            let record = AskRecord {
                pane,
                folder: context.masker.mask(&self.snapshot.status.folder),
                channel: self.channel,
                stage,
                digest: digest(&self.snapshot),
                card,
                opened_at: self.opened_at,
                decision,
                is_held,
            };
            context.effects.records.push(self.stored.insert(record).clone());
        }
    }

    /// Moves to `next`. If an answer was on its way, this is its outcome. Gives the words for it.
    pub fn settle(&mut self, outcome: Outcome, next: Stage) -> String {
        let decision = match std::mem::replace(&mut self.stage, next) {
            Stage::Delivering(sending) => Some(sending.decision),
            _ => None,
        };
        let text = outcome.words(decision.as_ref());
        let is_done = matches!(
            outcome,
            Outcome::Answered | Outcome::Handed | Outcome::KeyTaken | Outcome::Explored
        );
        let verdict = Some(Verdict { is_done, name: outcome.name(), text: text.clone() });
        self.decision = decision.map(|decision| Decision { verdict, ..decision });
        text
    }

    pub fn close(&mut self, outcome: Outcome, context: &mut Context) {
        // The screen has moved on because of that key, and the card must go on saying so.
        let was_pressed = matches!(self.stage, Stage::Paused { after_own_key: true, .. });
        let outcome = if outcome == Outcome::MovedOn && self.question.is_keypad() {
            Outcome::PutAway
        } else {
            outcome
        };
        let words = self.settle(outcome, Stage::Closed);
        card::close(&mut self.card, self.note.take().filter(|_| was_pressed).unwrap_or(words));
        self.store(context);
    }
}

impl Context<'_> {
    pub fn new_id(&mut self) -> String {
        Alphanumeric.sample_string(self.random, ID_LENGTH)
    }

    pub fn close_record(&mut self, mut record: AskRecord, outcome: Outcome) {
        let own_outcome =
            record.card.notes.first().filter(|_| record.stage == StoredStage::Pressed);
        let words = own_outcome.cloned().unwrap_or_else(|| outcome.words(None));
        card::close(&mut record.card, words);
        self.effects.records.push(AskRecord {
            stage: StoredStage::Closed,
            decision: None,
            ..record
        });
    }
}

fn digest(snapshot: &Snapshot) -> String {
    let hasher = Sha256::new().chain_update(without_animation(snapshot.screen().text()).as_bytes());
    let place = format!("{} {}", snapshot.status.history, snapshot.status.typed_at);
    format!("{:x}", hasher.chain_update(place).finalize())
}
