//! Knows from the screen when a turn has ended, and reports the agent's reply.

use std::time::Duration;

use bots::Card;
use pane_parser::State;
use rust_i18n::t;

use super::memory::{Work, digest};
use super::{Said, Session, has_lasted};
use crate::engine::{Look, Note, Origin, PAGE, Readers, Turn};

/// The input box also shows for a moment between the steps of a turn.
const AT_REST: Duration = Duration::from_millis(1000);
/// An agent may take this long to show that it has begun.
const SLOW_START: Duration = Duration::from_millis(2500);

pub(super) struct Rest {
    since: Duration,
    /// What the agent had said, and the time of the last key, at its start.
    said: Option<pane_parser::Turn>,
    typed_at: i64,
}

impl Session {
    /// Gives whether the agent is at rest, with nothing left to report.
    pub(super) fn follow_turn(&mut self, look: &Look, is_free: bool, turn: &mut Turn) -> bool {
        let memory = &mut self.memory;
        if look.reading.state == State::Working {
            let has_request =
                look.turn.as_ref().is_some_and(|said| said.is_whole) || memory.work == Work::Begun;
            memory.work = memory.work.max(if has_request { Work::Seen } else { Work::Perhaps });
            memory.is_unread = false;
        }
        if !is_free
            || self.errand.is_some()
            || look.reading.state != State::Idle
            || look.reading.input_box.is_none()
        {
            self.rest = None;
            return false;
        }
        // A quick turn can pass between two looks.
        if memory.work == Work::None
            && reply_of(look)
                .is_some_and(|reply| reply.is_whole && digest(&reply.text) != memory.last_reply)
        {
            memory.work = Work::Perhaps;
        }
        self.rest.take_if(|rest| rest.said != look.turn && memory.work != Work::None);
        let rest = self.rest.get_or_insert_with(|| Rest {
            since: look.taken,
            said: look.turn.clone(),
            typed_at: look.status.typed_at,
        });
        if memory.work == Work::None {
            return !memory.queue.is_empty() && has_lasted(look, rest.since, AT_REST, turn);
        }
        let is_watched = turn.is_someone_at(look) && !memory.is_steered;
        let is_seen = is_watched && look.status.typed_at > rest.typed_at;
        let needed = if memory.work == Work::Seen { AT_REST } else { SLOW_START };
        let needed = if is_watched && !is_seen { needed.max(turn.grace) } else { needed };
        if !has_lasted(look, rest.since, needed, turn) {
            return false;
        }
        self.report(look, (is_watched, is_seen), turn);
        true
    }

    fn report(&mut self, look: &Look, presence: (bool, bool), turn: &mut Turn) {
        let memory = &mut self.memory;
        let is_sure = std::mem::take(&mut memory.work) != Work::Perhaps;
        let shown = reply_of(look);
        let is_new = shown.is_some_and(|reply| {
            std::mem::replace(&mut memory.last_reply, digest(&reply.text)) != memory.last_reply
        });
        if let Some(said) = self.said.take() {
            self.report_said(&said, look, presence, turn);
        } else if let Some(reply) = shown.filter(|reply| is_sure || is_new && !reply.is_cut) {
            let mut card = memory.reply_card(look.reply(turn.masker), reply.is_error, turn);
            card.notes.extend(reply.is_cut.then(|| t!("reply.cut").into()));
            self.reply = None;
            self.send_reply(card, look, presence, turn);
        }
    }

    pub(super) fn report_said(
        &mut self,
        said: &Said,
        look: &Look,
        presence: (bool, bool),
        turn: &mut Turn,
    ) {
        if !said.text.trim().is_empty() || self.footer.is_some() {
            let card = self.memory.reply_card(turn.masker.mask(&said.text), said.is_error, turn);
            let card = self.footer.take().unwrap_or_default().put_on(card);
            self.reply = Some(card.text.as_str().into());
            self.send_reply(card, look, presence, turn);
        }
    }

    /// Someone may be at the keyboard, and may have used it since the reply came.
    fn send_reply(
        &mut self,
        mut card: Card,
        look: &Look,
        (is_watched, is_seen): (bool, bool),
        turn: &mut Turn,
    ) {
        if self.hold_answers(&card.text, turn.now.unix) {
            card.notes.push(t!("reply.holds_message").into());
        }
        if look.status.origin != Origin::Run {
            (self.memory.is_unread, self.memory.has_replied) = (!is_seen, true);
            let to = if is_seen || self.memory.is_muted {
                Readers::Only(PAGE.into())
            } else {
                Readers::Everyone
            };
            turn.effects.notes.push(Note { card: Card { is_silent: is_watched, ..card }, to });
        }
    }
}

/// Whoever has cut a turn short knows that, so it has no reply.
pub(super) fn reply_of(look: &Look) -> Option<&pane_parser::Turn> {
    look.turn.as_ref().filter(|reply| !reply.text.is_empty() && !reply.is_interrupted)
}
