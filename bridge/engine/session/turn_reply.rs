//! Sends people the agent's reply at the end of a turn.

use std::time::Duration;

use bots::{Card, Purpose};
use rust_i18n::t;

use super::agent::Agent;
use super::saved::digest;
use crate::context::Context;
use crate::conversation::{Replies, Shown, letters};
use crate::model::{Readers, Transcript, TurnResult, TurnState};
use crate::terminal::{Origin, Snapshot};
use crate::wording::span;

/// Whether someone is at the agent's keyboard.
#[derive(Clone, Copy, Default)]
pub struct Attention {
    /// Someone has used the keyboard lately, and the turn was not begun from a phone.
    pub is_watching: bool,
    /// Someone has also used the keyboard since the reply came.
    pub has_seen_reply: bool,
}

/// The transcript may have been read this much later than the screen.
const SNAPSHOT_AGE_SECONDS: i64 = 10;

impl Agent {
    /// Sends the reply that a hook has given, or else the one in the transcript, or else the one on
    /// the screen. It gives whether there was one.
    pub fn tell_reply(
        &mut self,
        snapshot: &Snapshot,
        attention: Attention,
        context: &mut Context,
    ) -> bool {
        let Replies { earlier, last, is_error, is_interrupted } = self.recorded_replies(snapshot);
        // Without a transcript, a command that has set the agent to work counts as a request.
        let is_request = self.conversation().is_none() && self.saved.turn == TurnState::Seen;
        let saved = &mut self.saved;
        let is_sure = std::mem::take(&mut saved.turn) != TurnState::Perhaps;
        let shown = reply_of(snapshot);
        let is_changed = shown.is_some_and(|reply| {
            std::mem::replace(&mut saved.last_reply, digest(&reply.text)) != saved.last_reply
        });
        let last = last.filter(|text| is_sure || !self.was_sent_already(text));
        let recorded = last.map(|text| TurnResult { text, is_error, ..TurnResult::default() });
        if let Some(mut result) = self.hook_result.take().or(recorded) {
            // A message that was waiting in the agent has started its next turn without a rest.
            result.text = [earlier, vec![result.text]].concat().join("\n\n---\n\n");
            self.tell_result(&result, snapshot, attention, context);
        } else if self.running_command.is_some() && !(is_request && shown.is_some()) {
            self.tell_command_result(snapshot, context);
            return false;
        } else if let Some(reply) = shown.filter(|reply| {
            let is_new = || is_changed && !reply.is_cut && !self.was_told(reply, snapshot);
            !is_interrupted && (is_sure || is_new())
        }) {
            let mut card = self.saved.reply_card(
                snapshot.reply(&context.policy.masker),
                reply.is_error,
                context,
            );
            card.notes.extend(reply.is_cut.then(|| t!("reply.cut").into()));
            self.reply = None;
            self.send_reply(card, snapshot, attention, context);
        } else {
            return false;
        }
        true
    }

    /// After the clock has been set back, old replies seem to lie in the future, and are left out.
    pub fn recorded_replies(&self, snapshot: &Snapshot) -> Replies {
        let until = snapshot.clock + SNAPSHOT_AGE_SECONDS;
        let conversation = self.conversation().zip(self.saved.rested_at);
        conversation.map(|(own, since)| own.replies_in(since..=until)).unwrap_or_default()
    }

    /// Gives whether the screen has a reply that the transcript is likely to have in a moment.
    pub fn awaits_transcript(&self, snapshot: &Snapshot) -> bool {
        let is_wanted = self.saved.turn != TurnState::None
            && self.hook_result.is_none()
            && self.running_command.is_none()
            && reply_of(snapshot).is_some();
        match &self.transcript {
            Transcript::Read(conversation) if is_wanted => {
                self.recorded_replies(snapshot).last.is_none()
                    || !conversation.is_on(&Shown::screen(snapshot))
            }
            Transcript::Read(_) => false,
            Transcript::Sought | Transcript::Likely => is_wanted,
            // The search may not have begun yet, and the screen has lost the start of the reply.
            Transcript::Unknown => {
                is_wanted
                    && snapshot.pane.host.is_none()
                    && reply_of(snapshot).is_some_and(|reply| reply.is_cut)
            }
        }
    }

    /// An agent may date a record at or after the second in which its turn has ended.
    fn was_sent_already(&self, recorded: &str) -> bool {
        let request = self.conversation().and_then(|own| own.last_request());
        let is_same = |(sent, sent_at): &(String, i64)| {
            letters(sent) == letters(recorded) && request.is_none_or(|own| own.at <= *sent_at)
        };
        self.last_words.as_ref().is_some_and(is_same)
            && !self.conversation().is_some_and(|own| own.has_repeated(recorded))
    }

    /// A notice or a tip that comes or goes under a reply changes the screen, and is no new reply.
    fn was_told(&self, reply: &pane_parser::Turn, snapshot: &Snapshot) -> bool {
        let now = letters(&reply.text);
        let is_same = |(before, _): &(String, i64)| {
            let before = letters(before);
            !before.is_empty() && (now.starts_with(&before) || before.starts_with(&now))
        };
        self.last_words.as_ref().is_some_and(is_same)
            || self.conversation().is_some_and(|own| own.is_on(&Shown::screen(snapshot)))
    }

    /// Sends a reply in the agent's own Markdown.
    pub fn tell_result(
        &mut self,
        result: &TurnResult,
        snapshot: &Snapshot,
        attention: Attention,
        context: &mut Context,
    ) {
        if !result.text.trim().is_empty() || self.footer.is_some() {
            let text = result.text.replace("\r\n", "\n");
            let card = self.saved.reply_card(text, result.is_error, context);
            let card = self.footer.take().unwrap_or_default().put_on(card);
            self.reply = Some(card.text.as_str().into());
            self.send_reply(Card { is_markdown: true, ..card }, snapshot, attention, context);
        } else {
            self.tell_command_result(snapshot, context);
        }
    }

    fn send_reply(
        &mut self,
        mut card: Card,
        snapshot: &Snapshot,
        attention: Attention,
        context: &mut Context,
    ) {
        let is_error = card.question == t!("reply.error");
        context.replies.push((self.session.clone(), card.text.clone(), is_error));
        if self.saved.is_for_pipeline {
            self.saved.has_replied = true;
            return context.tell(Card { is_silent: true, ..card }, Readers::Nobody, None);
        }
        if self.hold_answers(&card.text, context.now.unix) {
            card.notes.push(t!("reply.holds_message").into());
        }
        if snapshot.status.origin == Origin::Run {
            return;
        }
        let saved = &mut self.saved;
        saved.is_unread = !attention.has_seen_reply;
        saved.has_replied = true;
        saved.ring_held_at = None;
        saved.may_be_reading = attention.is_watching;
        let mut to = match attention.has_seen_reply || saved.is_muted {
            true => Readers::Nobody,
            false => Readers::Everyone,
        };
        // The turn will ring at its end. An error may need a person before that.
        if snapshot.waits_for_subagents() && card.question == t!("reply.done") {
            card.question = t!("reply.so_far").into();
            card.is_silent = true;
        } else if std::mem::take(&mut saved.is_watched) {
            to = Readers::Everyone;
        } else if attention.is_watching {
            card.is_silent = true;
            saved.ring_held_at = Some(context.now.unix);
        } else if !saved.is_muted && !saved.is_steered && context.is_at_desk(snapshot) {
            card.is_silent = true;
            saved.ring_held_at = Some(context.now.unix);
            context.tell_desk(snapshot, &card.question);
        }
        context.tell(card, to, None);
    }

    /// Rings for a reply that came without a sound, if it is still unread when the person has left
    /// the desk or has had long enough.
    pub fn ring_if_unread(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let saved = &mut self.saved;
        saved.ring_held_at.take_if(|_| !saved.is_unread || saved.is_muted);
        let Some(since) = saved.ring_held_at else { return };
        let waited = context.now.unix.abs_diff(since);
        let waited_time = Duration::from_secs(waited);
        // Reading a reply takes no key, so only the longest hold tells that nobody has.
        let for_reader = context.presence.longest_hold_left(waited_time);
        if saved.may_be_reading && !for_reader.is_zero() {
            context.capture_again(snapshot, for_reader);
        } else if !context.still_holds(waited_time, snapshot) {
            saved.ring_held_at = None;
            let card = saved.card(t!("reply.unread", time = span(waited as i64)), context);
            context.tell(Card { purpose: Purpose::Reminder, ..card }, Readers::Everyone, None);
        }
    }
}

/// Gives the reply on the screen. An interrupted turn has none, because whoever has interrupted it
/// knows that.
pub fn reply_of(snapshot: &Snapshot) -> Option<&pane_parser::Turn> {
    snapshot.turn.as_ref().filter(|reply| !reply.text.is_empty() && !reply.is_interrupted)
}
