//! The invariants. The judge knows what the engine cannot: which asking is which, and what has
//! really arrived. It reads outcomes as values, so no change of wording can blind it.

mod answers;
mod messages;
mod offers;
mod updates;

use std::collections::{BTreeMap, BTreeSet};

use answers::Answers;
pub use answers::asker_of;
use bots::{Card, Purpose};
use messages::WrittenMessage;
use offers::MadeOffer;
use pane_parser::Input;
use rand::Rng;
use rand::rngs::StdRng;
use updates::ListenedSession;

use super::ASKERS;
use super::disk::Disk;
use super::people::Tap;
use super::steering::SECRET;
use crate::dispatch::Instruction;
use crate::effects::KeyPress;
use crate::event::KeyPurpose;
use crate::ids::SessionId;
use crate::model::{Changes, DriverCommand, Task};

/// How often each thing has happened.
pub type Tally = BTreeMap<&'static str, u64>;

#[derive(Default)]
pub struct Judge {
    seed: u64,
    pub tally: Tally,
    /// The asking that the engine last saw in each pane.
    pub seen: [Option<usize>; ASKERS],
    /// The tap that the engine is handling.
    pub tap: Option<Tap>,
    /// The keys of all messages and offers, oldest first.
    pub keys: Vec<String>,
    pub messages: BTreeMap<String, WrittenMessage>,
    /// The keys of the progress cards that have Stop, or may get it.
    open_progress: BTreeSet<String>,
    answers: Answers,
    offers: BTreeMap<String, MadeOffer>,
    /// What a listener knows of each session from the updates alone.
    sessions: BTreeMap<SessionId, ListenedSession>,
}

impl Judge {
    pub fn new(seed: u64) -> Self {
        Judge { seed, ..Judge::default() }
    }

    pub fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    #[track_caller]
    pub fn require(&self, holds: bool, broken: &str) {
        assert!(holds, "{broken} (PANETAP_SEED={} PANETAP_HISTORIES=1)", self.seed);
    }

    /// The key of one of the last few messages or offers.
    pub fn recent_key(&self, random: &mut StdRng) -> String {
        self.keys.iter().rev().nth(random.random_range(0..3)).cloned().unwrap_or_default()
    }

    pub fn restart(&mut self) {
        self.count("restart");
        self.sessions.clear();
        self.offers.values_mut().for_each(|offer| offer.has_seen_restart = true);
    }

    /// A crash on a full disk loses what people have done with their messages since the last write.
    pub fn crash(&mut self, has_lost_changes: bool) {
        self.messages.values_mut().for_each(|message| message.may_be_forgotten |= has_lost_changes);
        self.open_progress.retain(|_| !has_lost_changes);
    }

    fn review_progress(&mut self, card: &Card) {
        if card.purpose == Purpose::Progress {
            self.count("progress");
            self.require(card.is_silent, "a progress card rings");
            self.open_progress.remove(&card.key);
            self.open_progress.extend(card.open.then(|| card.key.clone()));
        }
    }

    pub fn check_progress_at_rest(&self) {
        self.require(self.open_progress.is_empty(), "a progress card has outlasted its turn");
    }

    pub fn review_stored(&mut self, changes: &Changes) {
        changes.asks.iter().for_each(|record| _ = self.serial_of(record));
        changes.notices.iter().for_each(|notice| self.review_notice(notice));
        changes.grants.iter().for_each(|_| self.review_grant());
        let offers = changes
            .asks
            .iter()
            .filter(|record| record.offer.is_some())
            .map(|record| format!("{record:?}"));
        let sessions =
            changes.sessions.values().flatten().map(|saved| format!("{:?}", saved.queue));
        let audit = changes.audit.iter().map(|entry| entry.decision.answer.clone());
        self.require(
            !offers.chain(sessions).chain(audit).any(|text| text.contains(SECRET)),
            "a secret was stored",
        );
    }

    pub fn review_posted(&self, service: &str, card: &Card) {
        self.require(!shows_secret(card), "a secret was posted");
        let is_elsewhere = self.offers.get(&card.key).is_some_and(|offer| offer.service != service);
        self.require(!is_elsewhere, "a card of choices is shown where nobody has asked for it");
    }

    pub fn review(&mut self, instruction: &Instruction, disk: &Disk) {
        match instruction {
            Instruction::ShowAsk(record) => {
                record.outcome.into_iter().for_each(|outcome| self.count(outcome.name()));
                if record.offer.is_none() {
                    self.review_ask(record);
                }
            }
            Instruction::ShowNotice(notice) => self.review_notice(notice),
            Instruction::Press(press) if press.purpose == KeyPurpose::Answer => {
                self.review_press(press, disk)
            }
            Instruction::Press(KeyPress { input: Input::Paste(text), .. })
            | Instruction::Drive(_, DriverCommand::Do(Task::Message(text))) => {
                self.review_message_sent(text, disk)
            }
            Instruction::Respond(request, response) => {
                self.review_response(*request, response, disk)
            }
            Instruction::Run(chosen) => self.review_command(chosen, disk),
            Instruction::Publish(update) => self.review_update(update),
            _ => {}
        }
    }
}

fn shows_secret(card: &Card) -> bool {
    let labels = card.buttons.iter().map(|button| &button.label);
    let mut texts = [&card.heading, &card.question, &card.text, &card.body]
        .into_iter()
        .chain(&card.notes)
        .chain(labels);
    texts.any(|text| text.contains(SECRET))
}
