//! This is the one place that decides when a turn starts and ends. Everything else listens for
//! that.

use std::time::Duration;

use pane_parser::State;

use super::agent::Agent;
use super::saved::digest;
use super::turn_reply::{Attention, reply_of};
use crate::context::Context;
use crate::effects::{SessionEvent, TurnEnd};
use crate::model::{TurnResult, TurnState};
use crate::terminal::Snapshot;

/// The input box also shows for a moment between the steps of a turn.
const REST_TIME: Duration = Duration::from_millis(1000);
/// An agent may take this long to show that it has begun.
const START_DELAY: Duration = Duration::from_millis(2500);
/// A hook that has reported the start of a turn gets this long to report its end. No hook reports
/// the end of a turn that was interrupted.
const HOOK_DELAY: Duration = Duration::from_secs(3);

/// A transcript that lacks the reply on the screen gets this long to catch up.
const TRANSCRIPT_DELAY: Duration = Duration::from_secs(3);

/// A turn whose start has been published.
#[derive(Default)]
pub struct OpenTurn {
    expects_hook: bool,
    /// Since when there has been no sign of the turn, where the screen tells nothing.
    silent_since: Option<Duration>,
}

/// A stretch of time in which the agent stands at its input box.
pub struct Rest {
    since: Duration,
    /// What the agent had said, and the time of the last key, at the start of that stretch.
    reply: Option<pane_parser::Turn>,
    typed_at: i64,
}

impl Agent {
    /// Gives whether the agent is known to be working on a request.
    pub fn is_in_turn(&self) -> bool {
        match &self.driver {
            Some(driver) => driver.status.is_working,
            None => self.saved.is_in_turn(),
        }
    }

    /// Gives whether the agent has rested in this turn, which has gone on for its subagents.
    pub(super) fn has_waited_for_subagents(&self) -> bool {
        self.saved.steps_since.is_some()
    }

    pub fn has_open_turn(&self) -> bool {
        self.open_turn.is_some()
    }

    /// Gives whether the agent has stood at its input box for long enough to have finished.
    pub fn has_rested(&self, now: Duration) -> bool {
        self.rest.as_ref().is_some_and(|rest| rest.since + REST_TIME <= now)
    }

    /// A driver speaks for a headless agent, and an unknown program's screen cannot be read.
    pub fn is_followed_on_screen(&self) -> bool {
        self.is_agent() && !self.has_driver()
    }

    pub fn start_turn(&mut self, context: &mut Context) -> &mut OpenTurn {
        if self.open_turn.is_none() {
            context.publish(&self.session, SessionEvent::TurnStarted);
        }
        self.open_turn.get_or_insert_default()
    }

    pub fn end_turn(&mut self, how: TurnEnd, context: &mut Context) {
        self.end_progress(how, context);
        self.saved.steps_since = None;
        self.saved.is_for_pipeline = false;
        self.saved.rested_at = self.saved.rested_at.map(|_| context.now.unix);
        self.running_command = None;
        if self.open_turn.take().is_some() {
            context.publish(&self.session, SessionEvent::TurnEnded(how));
        }
    }

    pub fn note_turn_start(&mut self, context: &mut Context) {
        if self.is_followed_on_screen() {
            self.saved.turn = TurnState::Begun;
            self.hook_result = None;
            self.footer = None;
        }
        self.note_open_turn(context);
    }

    /// Whatever rest came before this sign of work no longer counts towards the end of the turn.
    pub fn note_open_turn(&mut self, context: &mut Context) {
        self.rest = None;
        *self.start_turn(context) = OpenTurn { expects_hook: true, silent_since: None };
    }

    /// The turn of an agent on a screen lasts until that screen agrees, since another hook can
    /// make it go on. A driver's turn lasts until its next status.
    pub fn note_turn_end(&mut self, result: TurnResult, context: &mut Context) {
        if self.is_followed_on_screen() {
            self.saved.turn = TurnState::Seen;
            self.hook_result = Some(result);
        } else if !self.has_driver() {
            self.end_turn(TurnEnd::Reported, context);
        }
    }

    /// Ends the turn once the screen shows the agent at rest. It gives whether the agent is at
    /// rest with nothing left to tell.
    pub fn follow_turn(
        &mut self,
        snapshot: &Snapshot,
        is_free: bool,
        context: &mut Context,
    ) -> bool {
        if snapshot.reading.state == State::Working {
            self.note_work(snapshot);
        }
        let is_at_input_box =
            snapshot.reading.state == State::Idle && snapshot.reading.input_box.is_some();
        if !is_free || self.typing.is_some() || !is_at_input_box {
            self.rest = None;
            return false;
        }
        if self.saved.turn == TurnState::None && self.shows_missed_turn(snapshot) {
            self.saved.turn = TurnState::Perhaps;
        }
        let has_turn = self.saved.turn != TurnState::None;
        self.rest.take_if(|rest| has_turn && rest.reply != snapshot.turn);
        let &mut Rest { since, typed_at, .. } = self.rest.get_or_insert_with(|| Rest {
            since: snapshot.taken,
            reply: snapshot.turn.clone(),
            typed_at: snapshot.status.typed_at,
        });
        if !has_turn {
            self.seen_idle_at = Some(context.now.unix);
            return !self.saved.queue.is_empty() && has_lasted(snapshot, since, REST_TIME, context);
        }
        let is_watching = context.presence.is_at_pane(snapshot) && !self.saved.is_steered;
        let has_seen_reply = is_watching && snapshot.status.typed_at > typed_at;
        let mut needed = self.rest_needed(snapshot);
        if is_watching && !has_seen_reply {
            needed = needed.max(context.presence.grace());
        }
        let is_over = has_lasted(snapshot, since, needed, context);
        if is_over {
            self.settle_turn(snapshot, Attention { is_watching, has_seen_reply }, context);
        }
        is_over
    }

    /// An agent also works while it starts, so only work on a request makes a turn certain.
    fn note_work(&mut self, snapshot: &Snapshot) {
        let has_request = snapshot.turn.as_ref().is_some_and(|reply| reply.is_whole)
            || self.saved.turn == TurnState::Begun;
        let seen = if has_request { TurnState::Seen } else { TurnState::Perhaps };
        self.saved.turn = self.saved.turn.max(seen);
        self.saved.is_unread = false;
    }

    /// Gives whether there are signs of a turn that no snapshot has shown at work. A quick turn can
    /// pass between two snapshots.
    fn shows_missed_turn(&self, snapshot: &Snapshot) -> bool {
        let has_turn_to_settle = match snapshot.waits_for_subagents() {
            true => !self.has_waited_for_subagents(),
            false => self.has_open_turn() || self.has_waited_for_subagents(),
        };
        has_turn_to_settle
            || self.recorded_replies(snapshot).last.is_some()
            || reply_of(snapshot)
                .is_some_and(|reply| reply.is_whole && digest(&reply.text) != self.saved.last_reply)
    }

    /// Gives how long the agent must stand at its input box before its turn counts as over.
    fn rest_needed(&self, snapshot: &Snapshot) -> Duration {
        let awaits_hook = self.hook_result.is_none()
            && self.open_turn.as_ref().is_some_and(|turn| turn.expects_hook);
        match self.saved.turn {
            _ if awaits_hook => HOOK_DELAY,
            _ if self.awaits_transcript(snapshot) => TRANSCRIPT_DELAY,
            TurnState::Seen => REST_TIME,
            _ => START_DELAY,
        }
    }

    /// Sends the reply, and ends the turn unless subagents are still at work.
    fn settle_turn(&mut self, snapshot: &Snapshot, attention: Attention, context: &mut Context) {
        let how = if self.hook_result.is_some() { TurnEnd::Reported } else { TurnEnd::Observed };
        if self.tell_reply(snapshot, attention, context) {
            // A turn that was never seen working is published when its reply shows it.
            self.start_turn(context);
        }
        if snapshot.waits_for_subagents() {
            self.wait_for_subagents(context);
        } else {
            self.end_turn(how, context);
        }
    }

    /// Keeps the turn open, with all that the agent has said so far counted as told.
    fn wait_for_subagents(&mut self, context: &mut Context) {
        let now = context.now.unix;
        let start = self.saved.rested_at.replace(now).unwrap_or(now);
        self.saved.steps_since.get_or_insert(start);
        self.running_command = None;
        *self.start_turn(context) = OpenTurn::default();
    }

    /// Ends a turn that neither a screen nor a driver's status shows, once its signs have stopped.
    pub fn follow_unseen_turn(
        &mut self,
        snapshot: &Snapshot,
        has_request: bool,
        context: &mut Context,
    ) {
        let is_busy = has_request || self.is_in_turn();
        let Some(turn) = &mut self.open_turn else { return };
        if is_busy {
            turn.silent_since = None;
            return;
        }
        let silent_since = *turn.silent_since.get_or_insert(snapshot.taken);
        if has_lasted(snapshot, silent_since, HOOK_DELAY, context) {
            self.end_turn(TurnEnd::Observed, context);
        }
    }
}

/// Gives whether `needed` has passed since `since`. If it has not, this asks for a snapshot then.
pub(super) fn has_lasted(
    snapshot: &Snapshot,
    since: Duration,
    needed: Duration,
    context: &mut Context,
) -> bool {
    let left = needed.saturating_sub(snapshot.taken.saturating_sub(since));
    if !left.is_zero() {
        context.capture_again(snapshot, left);
    }
    left.is_zero()
}
