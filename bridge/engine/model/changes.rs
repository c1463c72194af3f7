//! The engine collects here what must be written to the store.

use std::collections::BTreeMap;

use super::audit::AuditEntry;
use super::notice::Notice;
use super::pipeline::Pipeline;
use super::record::AskRecord;
use super::saved_session::SavedSession;
use crate::rules::Rule;
use crate::secrets::Masked;
use crate::terminal::PaneId;

/// The most audit entries that wait to be stored. The store keeps no more than this either.
const MAX_UNSAVED_ENTRIES: usize = 2000;

/// Changes that the store writes in one transaction.
#[derive(Default)]
pub struct Changes {
    pub asks: Vec<Masked<AskRecord>>,
    /// A session without a value has ended.
    pub sessions: BTreeMap<PaneId, Option<Masked<SavedSession>>>,
    pub audit: Vec<Masked<AuditEntry>>,
    /// A notice is stored with the change that it reports, so that no crash comes between them.
    pub notices: Vec<Notice>,
    /// The rules that a card has made. No card offers a rule that holds a secret.
    pub grants: Vec<Grant>,
    /// The conversations whose agents have died in mid-turn. They can be continued wherever they ran.
    pub unfinished: Vec<String>,
    /// A pipeline without a value is to be forgotten.
    pub pipelines: BTreeMap<String, Option<Pipeline>>,
}

/// Rules that a person has allowed with a button.
#[derive(Clone, Debug)]
pub struct Grant {
    pub rules: Vec<Rule>,
    /// The conversation that the rules are limited to.
    pub conversation: Option<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.asks.is_empty()
            && self.sessions.is_empty()
            && self.audit.is_empty()
            && self.notices.is_empty()
            && self.grants.is_empty()
            && self.unfinished.is_empty()
            && self.pipelines.is_empty()
    }

    /// Adds later changes. Each one replaces an earlier state of the same thing.
    pub(crate) fn merge(&mut self, later: Changes) {
        self.asks.retain(|old| later.asks.iter().all(|new| new.card.key != old.card.key));
        self.asks.extend(later.asks);
        self.sessions.extend(later.sessions);
        self.audit.retain(|old| later.audit.iter().all(|new| new.decision.id != old.decision.id));
        self.audit.extend(later.audit);
        self.audit.drain(..self.audit.len().saturating_sub(MAX_UNSAVED_ENTRIES));
        self.notices.extend(later.notices);
        self.grants.extend(later.grants);
        self.unfinished.extend(later.unfinished);
        self.pipelines.extend(later.pipelines);
    }
}
