//! Knows from the screen when a turn has ended, and reports the agent's reply.

use std::time::Duration;

use bots::Card;
use pane_parser::State;
use rust_i18n::t;

use super::driver::TurnResult;
use super::saved::{Work, digest};
use super::{Session, has_lasted};
use crate::ask::PAGE;
use crate::context::Context;
use crate::event::{Note, Readers};
use crate::terminal::{Origin, Snapshot};

/// The input box also shows for a moment between the steps of a turn.
const AT_REST: Duration = Duration::from_millis(1000);
/// An agent may take this long to show that it has begun.
const SLOW_START: Duration = Duration::from_millis(2500);

pub struct Rest {
    since: Duration,
    /// What the agent had said, and the time of the last key, at its start.
    said: Option<pane_parser::Turn>,
    typed_at: i64,
}

impl Session {
    /// Gives whether the agent is at rest, with nothing left to report.
    pub fn follow_turn(
        &mut self,
        snapshot: &Snapshot,
        is_free: bool,
        context: &mut Context,
    ) -> bool {
        let saved = &mut self.saved;
        if snapshot.reading.state == State::Working {
            let has_request = snapshot.turn.as_ref().is_some_and(|said| said.is_whole)
                || saved.work == Work::Begun;
            saved.work = saved.work.max(if has_request { Work::Seen } else { Work::Perhaps });
            saved.is_unread = false;
        }
        if !is_free
            || self.typing.is_some()
            || snapshot.reading.state != State::Idle
            || snapshot.reading.input_box.is_none()
        {
            self.rest = None;
            return false;
        }
        // A quick turn can pass between two looks.
        if saved.work == Work::None
            && reply_of(snapshot)
                .is_some_and(|reply| reply.is_whole && digest(&reply.text) != saved.last_reply)
        {
            saved.work = Work::Perhaps;
        }
        self.rest.take_if(|rest| rest.said != snapshot.turn && saved.work != Work::None);
        let rest = self.rest.get_or_insert_with(|| Rest {
            since: snapshot.taken,
            said: snapshot.turn.clone(),
            typed_at: snapshot.status.typed_at,
        });
        if saved.work == Work::None {
            return !saved.queue.is_empty() && has_lasted(snapshot, rest.since, AT_REST, context);
        }
        let is_watched = context.is_someone_at(snapshot) && !saved.is_steered;
        let is_seen = is_watched && snapshot.status.typed_at > rest.typed_at;
        let needed = if saved.work == Work::Seen { AT_REST } else { SLOW_START };
        let needed = if is_watched && !is_seen { needed.max(context.grace) } else { needed };
        if !has_lasted(snapshot, rest.since, needed, context) {
            return false;
        }
        self.report(snapshot, (is_watched, is_seen), context);
        true
    }

    fn report(&mut self, snapshot: &Snapshot, presence: (bool, bool), context: &mut Context) {
        let saved = &mut self.saved;
        let is_sure = std::mem::take(&mut saved.work) != Work::Perhaps;
        let shown = reply_of(snapshot);
        let is_new = shown.is_some_and(|reply| {
            std::mem::replace(&mut saved.last_reply, digest(&reply.text)) != saved.last_reply
        });
        if let Some(said) = self.said.take() {
            self.report_said(&said, snapshot, presence, context);
        } else if let Some(reply) = shown.filter(|reply| is_sure || is_new && !reply.is_cut) {
            let mut card =
                saved.reply_card(snapshot.reply(context.masker), reply.is_error, context);
            card.notes.extend(reply.is_cut.then(|| t!("reply.cut").into()));
            self.reply = None;
            self.send_reply(card, snapshot, presence, context);
        }
    }

    pub fn report_said(
        &mut self,
        said: &TurnResult,
        snapshot: &Snapshot,
        presence: (bool, bool),
        context: &mut Context,
    ) {
        if !said.text.trim().is_empty() || self.footer.is_some() {
            let card =
                self.saved.reply_card(context.masker.mask(&said.text), said.is_error, context);
            let card = self.footer.take().unwrap_or_default().put_on(card);
            self.reply = Some(card.text.as_str().into());
            self.send_reply(card, snapshot, presence, context);
        }
    }

    /// Someone may be at the keyboard, and may have used it since the reply came.
    fn send_reply(
        &mut self,
        mut card: Card,
        snapshot: &Snapshot,
        (is_watched, is_seen): (bool, bool),
        context: &mut Context,
    ) {
        if self.hold_answers(&card.text, context.now.unix) {
            card.notes.push(t!("reply.holds_message").into());
        }
        if snapshot.status.origin != Origin::Run {
            (self.saved.is_unread, self.saved.has_replied) = (!is_seen, true);
            let to = if is_seen || self.saved.is_muted {
                Readers::Only(PAGE.into())
            } else {
                Readers::Everyone
            };
            context.effects.notes.push(Note { card: Card { is_silent: is_watched, ..card }, to });
        }
    }
}

/// Whoever has cut a turn short knows that, so it has no reply.
pub fn reply_of(snapshot: &Snapshot) -> Option<&pane_parser::Turn> {
    snapshot.turn.as_ref().filter(|reply| !reply.text.is_empty() && !reply.is_interrupted)
}
