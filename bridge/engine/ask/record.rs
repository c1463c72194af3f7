//! Stores each new state of an ask, which is also how its card gets to people.

use bots::Card;
use pane_parser::without_animation;
use sha2::{Digest, Sha256};

use super::{AnswerRoute, Ask, Stage, card};
use crate::context::Context;
use crate::effects::SessionEvent;
use crate::model::{AskRecord, Channel, Outcome, StoredStage};
use crate::secrets::Masked;
use crate::terminal::Snapshot;

impl Ask {
    /// Gives the card as people see it.
    pub fn masked_card(&self) -> Option<Masked<Card>> {
        self.stored.as_ref().map(|(record, _)| record.part(|record| &record.card))
    }

    /// Stores the ask's state, unless the last record still holds.
    pub fn store(&mut self, context: &mut Context) {
        let (outcome, mut decision) = self.ending.take().unzip();
        let stage = match &self.stage {
            Stage::Open => StoredStage::Open,
            Stage::Paused { after_own_key: true, .. } => StoredStage::Pressed,
            Stage::Paused { .. } => StoredStage::Paused,
            Stage::Delivering(sending) => {
                decision = Some(Some(sending.decision.clone()));
                StoredStage::Delivering
            }
            Stage::Closed => StoredStage::Closed,
        };
        let decision = decision.flatten();
        let is_held = self.is_held();
        let is_known = |(old, card): &(Masked<AskRecord>, Card)| {
            old.stage == stage && old.is_held == is_held && *card == self.card
        };
        if decision.is_none() && self.stored.as_ref().is_some_and(is_known) {
            return;
        }
        let mut record = AskRecord {
            stage,
            card: self.card.clone(),
            opened_at: self.opened_at,
            decision,
            outcome,
            is_held,
            ..AskRecord::default()
        };
        match &self.route {
            AnswerRoute::Keys { shown, .. } => record.digest = screen_digest(shown),
            AnswerRoute::Connection(channel) => record.channel = *channel,
            AnswerRoute::Gate(_) => record.channel = Channel::Focus,
            AnswerRoute::Command(offer) => {
                record.channel = Channel::Command;
                record.offer = Some((**offer).clone());
            }
        }
        if let Some(session) = &self.session {
            record.pane.clone_from(&session.pane);
            record.folder = session.location.to_string();
            if self.stored.is_none() {
                context.publish(&session.id, SessionEvent::AskOpened(self.card.key.clone()));
            }
            if self.is_closed() {
                context.publish(&session.id, SessionEvent::AskClosed(self.card.key.clone()));
            }
        }
        record.forget_commands_if_closed();
        let record = context.masked(record);
        context.effects.changes.asks.push(record.clone());
        self.stored = Some((record, self.card.clone()));
    }
}

/// Closes the card of an ask from before a restart, which is not taken up again.
pub fn close_record(mut record: AskRecord, outcome: Outcome, context: &mut Context) {
    // A card that says that its key was taken goes on saying so.
    let own_words =
        record.card.notes.first().filter(|_| record.stage == StoredStage::Pressed).cloned();
    record.outcome = own_words.is_none().then_some(outcome);
    card::close(&mut record.card, own_words.unwrap_or_else(|| outcome.words(None)));
    record.card.has_failed = record.stage == StoredStage::Delivering && !outcome.is_done();
    record.stage = StoredStage::Closed;
    record.decision = None;
    record.forget_commands_if_closed();
    let record = context.masked(record);
    context.effects.changes.asks.push(record);
}

/// Gives a hash of the screen, its place in the output and the time of the last key.
pub fn screen_digest(snapshot: &Snapshot) -> String {
    let hasher = Sha256::new().chain_update(without_animation(snapshot.screen().text()).as_bytes());
    let place = format!("{} {}", snapshot.status.history, snapshot.status.typed_at);
    format!("{:x}", hasher.chain_update(place).finalize())
}
