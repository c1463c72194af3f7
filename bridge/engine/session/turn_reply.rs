//! Sends people the agent's reply at the end of a turn.

use bots::Card;
use rust_i18n::t;

use super::agent::Agent;
use super::saved::digest;
use crate::context::Context;
use crate::model::{Readers, TurnResult, TurnState};
use crate::terminal::{Origin, Snapshot};

/// Whether someone is at the agent's keyboard.
#[derive(Clone, Copy, Default)]
pub struct Presence {
    /// Someone has used the keyboard lately, and the turn was not begun from a phone.
    pub is_watching: bool,
    /// Someone has also used the keyboard since the reply came.
    pub has_seen_reply: bool,
}

impl Agent {
    /// Sends the reply that a hook has given, or else the one on the screen. It gives whether there
    /// was one.
    pub fn report(
        &mut self,
        snapshot: &Snapshot,
        presence: Presence,
        context: &mut Context,
    ) -> bool {
        let saved = &mut self.saved;
        let is_sure = std::mem::take(&mut saved.turn) != TurnState::Perhaps;
        let shown = reply_of(snapshot);
        let is_new = shown.is_some_and(|reply| {
            std::mem::replace(&mut saved.last_reply, digest(&reply.text)) != saved.last_reply
        });
        if let Some(result) = self.hook_result.take() {
            self.report_result(&result, snapshot, presence, context);
        } else if let Some(reply) = shown.filter(|reply| is_sure || is_new && !reply.is_cut) {
            let mut card =
                saved.reply_card(snapshot.reply(&context.policy.masker), reply.is_error, context);
            card.notes.extend(reply.is_cut.then(|| t!("reply.cut").into()));
            self.reply = None;
            self.send_reply(card, snapshot, presence, context);
        } else {
            return false;
        }
        true
    }

    pub fn report_result(
        &mut self,
        result: &TurnResult,
        snapshot: &Snapshot,
        presence: Presence,
        context: &mut Context,
    ) {
        if !result.text.trim().is_empty() || self.footer.is_some() {
            let card = self.saved.reply_card(result.text.clone(), result.is_error, context);
            let card = self.footer.take().unwrap_or_default().put_on(card);
            self.reply = Some(card.text.as_str().into());
            self.send_reply(card, snapshot, presence, context);
        }
    }

    fn send_reply(
        &mut self,
        mut card: Card,
        snapshot: &Snapshot,
        presence: Presence,
        context: &mut Context,
    ) {
        if self.hold_answers(&card.text, context.now.unix) {
            card.notes.push(t!("reply.holds_message").into());
        }
        if snapshot.status.origin != Origin::Run {
            self.saved.is_unread = !presence.has_seen_reply;
            self.saved.has_replied = true;
            let to = if presence.has_seen_reply || self.saved.is_muted {
                Readers::Nobody
            } else {
                Readers::Everyone
            };
            context.tell(Card { is_silent: presence.is_watching, ..card }, to, None);
        }
    }
}

/// Gives the reply on the screen. An interrupted turn has none, because whoever has interrupted it
/// knows that.
pub fn reply_of(snapshot: &Snapshot) -> Option<&pane_parser::Turn> {
    snapshot.turn.as_ref().filter(|reply| !reply.text.is_empty() && !reply.is_interrupted)
}
