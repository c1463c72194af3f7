//! A model of the store. It is all that outlasts a crash, and it is sometimes full.

use std::collections::BTreeMap;
use std::time::Duration;

use bots::MessageRef;

use crate::model::{AskRecord, AuditEntry, Changes, SavedSession, StoredStage};
use crate::rules::Rule;
use crate::terminal::PaneId;

#[derive(Default)]
pub struct Disk {
    pub full_until: Duration,
    /// The last write was refused, so a crash would lose something.
    pub is_behind: bool,
    pub asks: Vec<AskRecord>,
    pub sessions: BTreeMap<PaneId, SavedSession>,
    pub audit: BTreeMap<String, AuditEntry>,
    pub grants: Vec<Rule>,
    /// The message of each card in each chat, until it needs no more edits.
    pub messages: BTreeMap<(usize, String), MessageRef>,
}

impl Disk {
    pub fn write(&mut self, changes: &Changes, now: Duration) -> bool {
        self.is_behind = now < self.full_until;
        if self.is_behind {
            return false;
        }
        for record in &changes.asks {
            // The store keeps neither the outcome nor the hold.
            let record = AskRecord { outcome: None, is_held: false, ..(**record).clone() };
            match self.asks.iter_mut().find(|ask| ask.card.key == record.card.key) {
                Some(ask) => *ask = record,
                None => self.asks.push(record),
            }
        }
        for (pane, saved) in &changes.sessions {
            match saved {
                Some(saved) => self.sessions.insert(pane.clone(), (**saved).clone()),
                None => self.sessions.remove(pane),
            };
        }
        self.audit.extend(
            changes.audit.iter().map(|entry| (entry.decision.id.clone(), (**entry).clone())),
        );
        self.grants.extend(changes.grants.iter().flat_map(|grant| grant.rules.clone()));
        true
    }

    /// Whether the decision with this id is stored as being on its way.
    pub fn has_intent(&self, id: &str) -> bool {
        self.asks.iter().filter(|ask| ask.stage == StoredStage::Delivering).any(|ask| {
            ask.decision
                .as_ref()
                .is_some_and(|decision| decision.id == id && !decision.keys.is_empty())
        })
    }
}
