//! The invariants. The judge knows what the engine cannot: which asking is which.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bots::Card;

use super::people::{Act, Tap};
use crate::ask::ButtonAction;
use crate::event::Effects;
use crate::model::{AskRecord, Decision};

/// How often each thing has happened.
pub type Tally = BTreeMap<&'static str, u64>;

#[derive(Default)]
pub struct Judge {
    seed: u64,
    pub tally: Tally,
    /// The asking that the engine last saw in each pane.
    pub seen: [Option<usize>; 2],
    /// The tap that the engine is handling.
    pub tap: Option<Tap>,
    /// The asking that each id was first drawn for.
    shown: HashMap<String, Option<usize>>,
    /// Each pane's last claim, and whether a key of it has arrived.
    claims: [Option<(Decision, bool)>; 2],
    used_ids: BTreeSet<String>,
    /// What the bridge's keys told each asking.
    answers: HashMap<usize, String>,
    /// The cards on which each service's user has changed a tick.
    ticked: BTreeSet<(usize, String)>,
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

    pub fn was_answered(&self, serial: usize) -> bool {
        self.answers.contains_key(&serial)
    }

    pub fn review(&mut self, effects: &Effects) {
        if effects.refusal.is_some() {
            self.count("refusal");
        }
        for record in &effects.records {
            let pane = record.pane.number as usize;
            let serial = *self.shown.entry(record.card.id.clone()).or_insert(self.seen[pane]);
            if let Some(tap) = self.tap.clone() {
                self.review_tap(&tap, record);
            }
            let given = serial.and_then(|serial| self.answers.get(&serial));
            let outcome = record.card.notes.first().map_or("", String::as_str);
            if outcome.contains("Answered") {
                let decided =
                    record.decision.as_ref().map(|decision| answer_of(decision).to_owned());
                self.require(
                    given.is_some() && given == decided.as_ref(),
                    "a card says answered, and it was not",
                );
            }
            let denies_it = outcome.contains("No answer was sent")
                || outcome.contains("Not sent") && record.decision.is_some();
            self.require(
                !denies_it || given.is_none(),
                "a card says that nothing was sent, and it was",
            );
            if let Some(verdict) =
                record.decision.as_ref().and_then(|decision| decision.verdict.as_ref())
            {
                self.count(verdict.name);
            }
        }
    }

    fn review_tap(&mut self, tap: &Tap, record: &AskRecord) {
        let ticker = (tap.chat, record.card.key.clone());
        let Some(decision) = &record.decision else {
            self.ticked.insert(ticker);
            return;
        };
        let is_meant = match &tap.act {
            // A reply names a card and not an id, so it is held to the card's words.
            Act::Reply { label, .. } => {
                (&tap.card.question, &tap.card.body, label)
                    == (&record.card.question, &record.card.body, &decision.answer)
            }
            Act::Press { action, label } => {
                tap.card.id == decision.id
                    && match action.parse() {
                        Ok(ButtonAction::Submit { .. }) => {
                            self.ticked.contains(&ticker) || answer_of(decision) == ticks(&tap.card)
                        }
                        Ok(ButtonAction::Confirm { .. }) => {
                            *label == format!("Confirm: {}", decision.answer)
                        }
                        Ok(ButtonAction::Key(_)) => true,
                        _ => *label == decision.answer && !label.contains("always"),
                    }
            }
        };
        self.require(is_meant, "the answer is not the one that was tapped for");
        self.claims[record.pane.number as usize] = Some((decision.clone(), false));
    }

    pub fn key_arrived(&mut self, pane: usize, serial: Option<usize>, answer: Option<String>) {
        self.count("key");
        let Some((decision, has_begun)) = self.claims[pane].take() else {
            return self.require(false, "a key was sent without a tap");
        };
        self.require(
            serial.is_some() && self.shown[&decision.id] == serial,
            "a key reached another prompt than the one shown",
        );
        let is_first_use = self.used_ids.insert(decision.id.clone());
        self.require(has_begun || is_first_use, "an ask was answered twice");
        if let Some((serial, answer)) = serial.zip(answer) {
            self.require(
                answer == answer_of(&decision),
                "the program got another answer than the one chosen",
            );
            self.answers.insert(serial, answer);
        }
        self.claims[pane] = Some((decision, true));
    }
}

fn answer_of(decision: &Decision) -> &str {
    if decision.answer == "nothing ticked" { "" } else { &decision.answer }
}

fn ticks(card: &Card) -> String {
    let ticked = card.entries.iter().filter(|entry| entry.ticked == Some(true));
    ticked.map(|entry| entry.label.as_str()).collect::<Vec<_>>().join(", ")
}
