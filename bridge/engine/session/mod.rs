//! The agent in a pane: the messages that wait for it, and the ends of its turns.

mod amend;
mod cards;
mod driver;
mod finish;
mod pane;
mod queue;
mod saved;
mod turn;
mod typing;

#[cfg(test)]
mod simulation;

use std::sync::Arc;
use std::time::Duration;

use driver::DriverState;
pub use driver::{DriverCommand, DriverStatus, TurnResult};
pub use pane::Pane;
use pane_parser::{Mode, State};
use rust_i18n::t;
pub use saved::{Edit, SavedSession, Source, Task};
use saved::{Queued, Work, digest};
use turn::{Rest, reply_of};
use typing::Typing;

use crate::context::Context;
use crate::event::{AgentEvent, Footer, Refusal, SendResult};
use crate::model::Actor;
use crate::terminal::{Origin, Snapshot};

/// What a person can want of a session.
#[derive(Clone, Debug)]
pub enum SessionCommand {
    /// `key` names its card. A second task with the same key is the same message, delivered twice.
    Queue {
        key: String,
        task: Task,
        source: Option<Source>,
    },
    Withdraw(String),
    /// Lets a message go that waits for a tap.
    Release(String),
    Stop,
    Keypad,
    Mute(bool),
    /// They have seen its last reply.
    Read,
}

pub struct Session {
    pub saved: SavedSession,
    /// As it was last stored.
    stored: SavedSession,
    /// Whether there has been a look at it since the bridge's start.
    is_seen: bool,
    typing: Option<Typing>,
    /// Since when the agent has stood at its input box.
    rest: Option<Rest>,
    /// The reply that a hook has reported, until the screen shows that the turn is over.
    said: Option<TurnResult>,
    footer: Option<Footer>,
    /// The last reply that came from a hook or a driver, masked.
    pub reply: Option<Arc<str>>,
    link: Option<DriverState>,
    /// The last reply by any way, and the second in which it was reported.
    last_words: Option<(String, i64)>,
}

impl Session {
    pub fn new(snapshot: &Snapshot, saved: Option<SavedSession>, context: &mut Context) -> Self {
        let mut saved = saved.unwrap_or_else(|| {
            let is_started = snapshot.status.origin == Origin::Agent;
            SavedSession {
                is_agent: is_started,
                is_followed: is_started,
                ..SavedSession::default()
            }
        });
        let stored = saved.clone();
        saved.recover(context);
        Session {
            saved,
            stored,
            is_seen: false,
            typing: None,
            rest: None,
            said: None,
            footer: None,
            reply: None,
            link: None,
            last_words: None,
        }
    }

    pub fn is_agent(&self) -> bool {
        self.saved.is_agent
    }

    pub fn is_linked(&self) -> bool {
        self.link.is_some()
    }

    pub fn is_in_turn(&self) -> bool {
        self.link.as_ref().map_or(self.saved.work > Work::Perhaps, |link| link.standing.is_working)
    }

    pub fn is_typing(&self) -> bool {
        self.typing.is_some()
    }

    pub fn queued(&self) -> usize {
        self.saved.queue.len()
    }

    /// Its mode, and all that it has, as far as they are known.
    pub fn modes(&self, snapshot: &Snapshot) -> (Option<Mode>, Option<Vec<Mode>>) {
        match &self.link {
            Some(link) => (link.standing.mode, Some(link.standing.modes.clone())),
            None => (
                snapshot.mode(),
                snapshot.reading.input_box.as_ref().map(|input| input.modes.clone()),
            ),
        }
    }

    pub fn hear(&mut self, heard: AgentEvent, snapshot: &Snapshot, context: &mut Context) {
        match heard {
            AgentEvent::DriverStatus(standing) => self.follow_link(standing, snapshot, context),
            AgentEvent::Obeyed(result) => self.end_order(result, snapshot, context),
            AgentEvent::Unlinked => {
                self.end_order(SendResult::Unknown, snapshot, context);
                self.link = None;
                self.leave(snapshot, context);
            }
            AgentEvent::Changed(footer) => self.footer = Some(footer),
            _ if self.is_linked() || !self.is_agent() => {}
            AgentEvent::Started { .. } => {
                (self.saved.work, self.said, self.footer) = (Work::Begun, None, None)
            }
            AgentEvent::Ended(said) => (self.saved.work, self.said) = (Work::Seen, Some(said)),
            AgentEvent::Asks(_) | AgentEvent::Ran(_) => {}
        }
        self.store(snapshot, context);
    }

    pub fn observe(&mut self, snapshot: &Snapshot, last: &Snapshot, context: &mut Context) {
        let command = &snapshot.status.facts.current_command;
        let group = snapshot.status.facts.tty.as_ref().and_then(|tty| tty.group);
        // One agent can follow another unseen, as while the bridge is down. Between two looks that
        // are close, another command in the foreground is more likely a helper of the same agent.
        let is_first_look = !std::mem::replace(&mut self.is_seen, true);
        if self.saved.group.zip(group).is_some_and(|(old, new)| old != new)
            && (is_first_look || self.saved.command == *command)
        {
            self.leave(snapshot, context);
        }
        let saved = &mut self.saved;
        if self.link.is_some() {
            (saved.is_agent, saved.command, saved.group) = (true, None, None);
        } else if snapshot.reading.is_agent {
            // What it had said before it was found is no news, nor are the same words at another width.
            if saved.work == Work::None
                && (saved.command.is_none() || snapshot.size() != last.size())
            {
                saved.last_reply =
                    reply_of(snapshot).map(|reply| digest(&reply.text)).unwrap_or_default();
            }
            (saved.is_agent, saved.command, saved.group) = (true, command.clone(), group);
        } else if saved.command.is_some()
            && (saved.command != *command
                || snapshot.reading.state == State::Idle && !snapshot.reading.is_covered)
        {
            // What was written for this agent is not for the next program in its pane.
            self.leave(snapshot, context);
            return;
        }
        if saved.is_agent {
            (saved.topic, saved.heading) =
                (snapshot.topic(context.masker), context.masker.mask(&snapshot.heading()));
        }
        if snapshot.status.typed_at > last.status.typed_at {
            (saved.is_unread, saved.own_draft, saved.is_steered) = (false, None, false);
        }
    }

    /// `is_free` is whether nothing else has the pane's keyboard.
    pub fn go_on(
        &mut self,
        snapshot: &Arc<Snapshot>,
        is_free: bool,
        has_keypad: bool,
        context: &mut Context,
    ) {
        if self.is_linked() {
            self.give_order(snapshot, context);
        } else if self.saved.is_agent {
            self.go_on_typing(snapshot, is_free, context);
            let has_rested = self.follow_turn(snapshot, is_free, context);
            self.serve_queue(snapshot, has_rested, has_keypad, context);
        }
        self.store(snapshot, context);
    }

    pub fn take(
        &mut self,
        actor: Actor,
        wish: SessionCommand,
        snapshot: &Arc<Snapshot>,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        match wish {
            SessionCommand::Keypad => {}
            SessionCommand::Read => self.saved.is_unread = false,
            SessionCommand::Mute(is_muted) => self.saved.is_muted = is_muted,
            SessionCommand::Withdraw(key) => self.withdraw(&key, context)?,
            SessionCommand::Release(key) => self.release(&key)?,
            _ if !self.saved.is_agent => return Err(Refusal::notice(t!("refusal.no_agent"))),
            SessionCommand::Queue { key, task, source } => {
                self.enqueue(Queued::new(key, task, source, &actor), snapshot, context)?
            }
            SessionCommand::Stop if self.is_linked() => {
                self.order_stop(actor, snapshot, context)?
            }
            SessionCommand::Stop if self.typing.is_some() => {
                return Err(Refusal::notice(t!("refusal.busy")));
            }
            SessionCommand::Stop => self.typing = Some(Typing::stop(actor, snapshot, context.now)),
        }
        self.store(snapshot, context);
        Ok(())
    }

    /// A prompt is being answered from afar, so the turn that goes on from it is of interest.
    pub fn expect_reply(&mut self) {
        if self.saved.is_agent {
            self.saved.work = self.saved.work.max(Work::Perhaps);
        }
    }

    fn leave(&mut self, snapshot: &Snapshot, context: &mut Context) {
        self.interrupt(snapshot, context);
        // A message that a service delivers again is not for the next agent either.
        let (is_muted, recent) = (self.saved.is_muted, self.saved.recent.clone());
        let kept = SavedSession { is_muted, recent, ..SavedSession::default() };
        std::mem::replace(&mut self.saved, kept).say_goodbye(context);
        (self.rest, self.said, self.footer, self.reply) = (None, None, None, None);
        self.last_words = None;
    }

    fn store(&mut self, snapshot: &Snapshot, context: &mut Context) {
        if self.saved != self.stored {
            self.stored.clone_from(&self.saved);
            context
                .effects
                .memories
                .push((snapshot.pane.clone(), Some(self.saved.masked(context.masker))));
        }
    }
}

/// Asks for another look unless `needed` has passed since `since`.
fn has_lasted(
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
