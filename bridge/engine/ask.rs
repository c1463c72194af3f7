//! Something that waits for a person, from its first card to its outcome.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use pane_parser::{Answer, Prompt, without_animation};
use rand::Rng;
use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

use super::deliver::Sending;
use super::outcome::Outcome;
use super::report::Report;
use super::subject::Subject;
use super::{Actor, Channel, Decision, Listing, Look, Record, Stored, Turn, Verdict, card};

const ID_LENGTH: usize = 12;

pub(super) struct Ask {
    /// The card as it was last shown. Its id is good for one answer.
    pub card: Card,
    pub subject: Subject,
    /// The last look that showed the subject.
    pub look: Arc<Look>,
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
    pub report: Option<Report>,
    pub is_irreversible: bool,
    decision: Option<Decision>,
    stored: Option<Record>,
}

pub(super) enum Stage {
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
pub(super) struct Form {
    pub page: usize,
    pub ticks: BTreeSet<usize>,
    /// The answer that waits for its second tap.
    pub pending: Option<Answer>,
    /// The message of someone who has tapped does not hold all of the card.
    pub is_cut: bool,
    /// Counts changes of the ticks and of the pending answer.
    pub revision: usize,
    /// Who has made every change since this revision.
    pub editor: Option<(Actor, usize)>,
}

impl Ask {
    /// It shows once it is redrawn.
    pub fn open(subject: Subject, look: Arc<Look>, is_muted: bool, turn: &mut Turn) -> Ask {
        let mut ask = Ask::new(subject, look, turn);
        ask.card.is_silent = is_muted || ask.subject.is_keypad();
        let is_held = turn.is_someone_at(&ask.look) && !ask.subject.is_keypad();
        ask.held = is_held.then_some(turn.now.steady);
        ask
    }

    /// Lets the chats have a held card once the person at the keyboard has had time to answer.
    pub fn check_hold(&mut self, look: &Look, turn: &mut Turn) {
        let Some(since) = self.held else { return };
        let untouched = Duration::from_secs(look.untouched_for().max(0) as u64);
        match turn.grace.saturating_sub(untouched.min(look.taken.saturating_sub(since))) {
            Duration::ZERO => self.held = None,
            left => turn.look_again(look, left),
        }
    }

    /// Takes up the card from before a restart, if it shows this subject.
    pub fn resume(subject: Subject, look: Arc<Look>, old: &Record, turn: &mut Turn) -> Option<Ask> {
        let mut ask = Ask::new(subject, look, turn);
        (ask.card.key, ask.card.id) = (old.card.key.clone(), old.card.id.clone());
        ask.card.is_silent = old.card.is_silent;
        (ask.opened_at, ask.renewed_at) = (old.opened_at, Some(turn.now.unix));
        // Revisions that were shown but never stored must not come round again with other ticks.
        ask.form.revision = turn.random.random_range(1 << 20..1 << 30);
        let card = card::draw(&ask, turn.masker);
        if (&card.question, &card.body) != (&old.card.question, &old.card.body) {
            return None;
        }
        // Nobody was watching, so only a wholly unchanged screen keeps the old buttons good.
        if old.stage != Stored::Open || card != old.card || digest(&ask.look) != old.digest {
            ask.renew(turn);
        }
        ask.redraw(turn);
        Some(ask)
    }

    fn new(subject: Subject, look: Arc<Look>, turn: &mut Turn) -> Ask {
        Ask {
            channel: Channel::Screen,
            report: None,
            is_irreversible: turn.irreversible.is_in(&subject.text()),
            card: Card { key: turn.new_id(), id: turn.new_id(), ..Card::default() },
            form: Form { ticks: subject.ticks(), ..Form::default() },
            first_seen: look.taken,
            subject,
            look,
            stage: Stage::Open,
            opened_at: turn.now.unix,
            renewed_at: None,
            note: None,
            is_unreachable: false,
            held: None,
            decision: None,
            stored: None,
        }
    }

    pub fn repost(&mut self, turn: &mut Turn) {
        self.close(Outcome::Reposted, turn);
        (self.card.key, self.stage, self.held) = (turn.new_id(), Stage::Open, None);
        self.renew(turn);
        self.redraw(turn);
    }

    pub fn listing(&self) -> Listing<'_> {
        Listing {
            look: &self.look,
            card: &self.card,
            prompt: self.subject.prompt(),
            is_open: matches!(self.stage, Stage::Open),
        }
    }

    /// Whether a person may be approving more than they can read.
    pub fn has_hidden_part(&self) -> bool {
        self.subject.prompt().is_some_and(|prompt| prompt.context_hidden)
            && !self.report.as_ref().is_some_and(|report| report.is_sure)
    }

    /// Follows the highlight, ticks and typed text on the screen.
    pub fn follow(&mut self, subject: Subject, look: Arc<Look>, turn: &Turn) {
        self.is_irreversible |= turn.irreversible.is_in(&subject.text());
        if let Some((report, row)) =
            self.report.as_mut().zip(subject.row_gained_since(&self.subject))
        {
            report.judge_again(row, &subject.text());
        }
        // The ticks on the card are the person's own once they have touched one.
        if self.form.editor.is_none() && self.form.ticks != subject.ticks() {
            self.form.ticks = subject.ticks();
            self.form.revision += 1;
        }
        (self.subject, self.look) = (subject, look);
    }

    /// Shows the list with more options. Each earlier tick stays with its option.
    pub fn extend(&mut self, whole: Prompt) {
        let shown = self.subject.prompt().map_or(&[][..], |prompt| &prompt.options);
        let whole_subject = Subject::Prompt(Box::new(whole.clone()));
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
        (self.form.ticks, self.subject) = (ticks, whole_subject);
    }

    /// Voids every button that has been drawn so far.
    pub fn renew(&mut self, turn: &mut Turn) {
        self.card.id = turn.new_id();
        self.renewed_at = Some(turn.now.unix);
        self.form.pending = None;
    }

    pub fn redraw(&mut self, turn: &mut Turn) {
        self.card = card::draw(self, turn.masker);
        self.store(turn);
    }

    pub fn store(&mut self, turn: &mut Turn) {
        let (stage, decision) = match &self.stage {
            Stage::Open => (Stored::Open, self.decision.take()),
            Stage::Paused { after_own_key: true, .. } => (Stored::Pressed, self.decision.take()),
            Stage::Paused { .. } => (Stored::Paused, self.decision.take()),
            Stage::Delivering(sending) => (Stored::Delivering, Some(sending.decision.clone())),
            Stage::Closed => (Stored::Closed, self.decision.take()),
        };
        let is_held = self.held.is_some();
        let is_new = self
            .stored
            .as_ref()
            .is_none_or(|old| (old.stage, old.is_held, &old.card) != (stage, is_held, &self.card));
        if is_new || decision.is_some() {
            let (pane, card) = (self.look.pane.clone(), self.card.clone());
            let record = Record {
                pane,
                folder: turn.masker.mask(&self.look.status.folder),
                channel: self.channel,
                stage,
                digest: digest(&self.look),
                card,
                opened_at: self.opened_at,
                decision,
                is_held,
            };
            turn.effects.records.push(self.stored.insert(record).clone());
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

    pub fn close(&mut self, outcome: Outcome, turn: &mut Turn) {
        // The screen has moved on because of that key, and the card must go on saying so.
        let was_pressed = matches!(self.stage, Stage::Paused { after_own_key: true, .. });
        let outcome = if outcome == Outcome::MovedOn && self.subject.is_keypad() {
            Outcome::PutAway
        } else {
            outcome
        };
        let words = self.settle(outcome, Stage::Closed);
        card::close(&mut self.card, self.note.take().filter(|_| was_pressed).unwrap_or(words));
        self.store(turn);
    }
}

impl Turn<'_> {
    pub fn new_id(&mut self) -> String {
        Alphanumeric.sample_string(self.random, ID_LENGTH)
    }

    pub fn close_record(&mut self, mut record: Record, outcome: Outcome) {
        let own_outcome = record.card.notes.first().filter(|_| record.stage == Stored::Pressed);
        let words = own_outcome.cloned().unwrap_or_else(|| outcome.words(None));
        card::close(&mut record.card, words);
        self.effects.records.push(Record { stage: Stored::Closed, decision: None, ..record });
    }
}

fn digest(look: &Look) -> String {
    let hasher = Sha256::new().chain_update(without_animation(look.screen().text()).as_bytes());
    let place = format!("{} {}", look.status.history, look.status.typed_at);
    format!("{:x}", hasher.chain_update(place).finalize())
}
