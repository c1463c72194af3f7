//! The audit trail: `/log`, and the entries for sessions that are started and closed.

use std::collections::BTreeMap;

use anyhow::Result;
use bots::Card;
use engine::Channel;
use engine::command::notice;
use engine::model::{AskRecord, Decision, Verdict};
use engine::scope::Scope;
use engine::terminal::Snapshot;
use rust_i18n::t;

use super::{Caller, Desk};
use crate::clock;

const SHOWN: usize = 10;
/// Of each command or diff. `panetap log` has the rest.
const SHOWN_CHARS: usize = 120;

impl Desk {
    pub(super) async fn audit(&self, scope: &Scope) -> Result<Card> {
        let trail = self.store.trail(SHOWN, |folder| scope.covers(folder)).await?;
        let body =
            trail.iter().map(|entry| entry.describe(SHOWN_CHARS)).collect::<Vec<_>>().join("\n");
        Ok(Card {
            body,
            ..notice("", t!(if trail.is_empty() { "audit.empty" } else { "audit.title" }))
        })
    }

    pub(super) async fn record(
        &self,
        command: &str,
        verdict: Verdict,
        snapshot: &Snapshot,
        caller: &Caller,
    ) {
        let card = Card {
            heading: self.masker.mask(&snapshot.heading()),
            notes: vec![verdict.text.clone()],
            ..notice("", t!("audit.command"))
        };
        let decision = Decision {
            id: card.key.clone(),
            author: caller.actor.author.clone(),
            answer: self.masker.mask(command),
            keys: Vec::new(),
            verdict: Some(verdict),
        };
        let now = clock::now().unix;
        let record =
            AskRecord::closed(card, decision, snapshot, Channel::Command, now, &self.masker);
        if let Err(error) = self.store.save(&[record], &BTreeMap::new(), now).await {
            tracing::warn!("cannot add to the audit trail: {error:#}");
        }
    }
}
