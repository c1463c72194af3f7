//! The agent in a pane: the messages that wait for it, and the ends of its turns.

mod amend;
mod cards;
mod errand;
mod finish;
mod link;
mod memory;
mod queue;
mod turn;

#[cfg(test)]
mod simulation;

use std::sync::Arc;
use std::time::Duration;

use errand::Errand;
use link::Link;
pub use link::{Order, Said, Standing};
pub use memory::{Edit, Memory, Source, Task};
use memory::{Queued, Work, digest};
use pane_parser::{Mode, State};
use rust_i18n::t;
use turn::{Rest, reply_of};

use super::{Actor, Footer, Heard, Look, Origin, Refusal, Turn};

/// What a person can want of a session.
#[derive(Clone, Debug)]
pub enum Wish {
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

pub(super) struct Session {
    pub memory: Memory,
    /// As it was last stored.
    stored: Memory,
    /// Whether there has been a look at it since the bridge's start.
    is_seen: bool,
    errand: Option<Errand>,
    /// Since when the agent has stood at its input box.
    rest: Option<Rest>,
    /// The reply that a hook has reported, until the screen shows that the turn is over.
    said: Option<Said>,
    footer: Option<Footer>,
    /// The last reply that came from a hook or a driver, masked.
    pub reply: Option<Arc<str>>,
    link: Option<Link>,
    /// The last reply by any way, and the second in which it was reported.
    last_words: Option<(String, i64)>,
}

impl Session {
    pub fn new(look: &Look, memory: Option<Memory>, turn: &mut Turn) -> Self {
        let mut memory = memory.unwrap_or_else(|| {
            let is_started = look.status.origin == Origin::Agent;
            Memory { is_agent: is_started, is_followed: is_started, ..Memory::default() }
        });
        let stored = memory.clone();
        memory.recover(turn);
        Session {
            memory,
            stored,
            is_seen: false,
            errand: None,
            rest: None,
            said: None,
            footer: None,
            reply: None,
            link: None,
            last_words: None,
        }
    }

    pub fn is_agent(&self) -> bool {
        self.memory.is_agent
    }

    pub fn is_linked(&self) -> bool {
        self.link.is_some()
    }

    pub fn is_in_turn(&self) -> bool {
        self.link.as_ref().map_or(self.memory.work > Work::Perhaps, |link| link.standing.is_working)
    }

    pub fn has_errand(&self) -> bool {
        self.errand.is_some()
    }

    pub fn queued(&self) -> usize {
        self.memory.queue.len()
    }

    /// Its mode, and all that it has, as far as they are known.
    pub fn modes(&self, look: &Look) -> (Option<Mode>, Option<Vec<Mode>>) {
        match &self.link {
            Some(link) => (link.standing.mode, Some(link.standing.modes.clone())),
            None => (look.mode(), look.reading.input_box.as_ref().map(|input| input.modes.clone())),
        }
    }

    pub fn hear(&mut self, heard: Heard, look: &Look, turn: &mut Turn) {
        match heard {
            Heard::Standing(standing) => self.follow_link(standing, look, turn),
            Heard::Obeyed(result) => self.end_order(result, look, turn),
            Heard::Unlinked => {
                self.end_order(super::Pressed::Unknown, look, turn);
                self.link = None;
                self.leave(look, turn);
            }
            Heard::Changed(footer) => self.footer = Some(footer),
            _ if self.is_linked() || !self.is_agent() => {}
            Heard::Started { .. } => {
                (self.memory.work, self.said, self.footer) = (Work::Begun, None, None)
            }
            Heard::Ended(said) => (self.memory.work, self.said) = (Work::Seen, Some(said)),
            Heard::Asks(_) | Heard::Ran(_) => {}
        }
        self.store(look, turn);
    }

    pub fn observe(&mut self, look: &Look, last: &Look, turn: &mut Turn) {
        let command = &look.status.facts.current_command;
        let group = look.status.facts.tty.as_ref().and_then(|tty| tty.group);
        // One agent can follow another unseen, as while the bridge is down. Between two looks that
        // are close, another command in the foreground is more likely a helper of the same agent.
        let is_first_look = !std::mem::replace(&mut self.is_seen, true);
        if self.memory.group.zip(group).is_some_and(|(old, new)| old != new)
            && (is_first_look || self.memory.command == *command)
        {
            self.leave(look, turn);
        }
        let memory = &mut self.memory;
        if self.link.is_some() {
            (memory.is_agent, memory.command, memory.group) = (true, None, None);
        } else if look.reading.is_agent {
            // What it had said before it was found is no news, nor are the same words at another width.
            if memory.work == Work::None && (memory.command.is_none() || look.size() != last.size())
            {
                memory.last_reply =
                    reply_of(look).map(|reply| digest(&reply.text)).unwrap_or_default();
            }
            (memory.is_agent, memory.command, memory.group) = (true, command.clone(), group);
        } else if memory.command.is_some()
            && (memory.command != *command
                || look.reading.state == State::Idle && !look.reading.is_covered)
        {
            // What was written for this agent is not for the next program in its pane.
            self.leave(look, turn);
            return;
        }
        if memory.is_agent {
            (memory.topic, memory.heading) =
                (look.topic(turn.masker), turn.masker.mask(&look.heading()));
        }
        if look.status.typed_at > last.status.typed_at {
            (memory.is_unread, memory.own_draft, memory.is_steered) = (false, None, false);
        }
    }

    /// `is_free` is whether nothing else has the pane's keyboard.
    pub fn go_on(&mut self, look: &Arc<Look>, is_free: bool, has_keypad: bool, turn: &mut Turn) {
        if self.is_linked() {
            self.give_order(look, turn);
        } else if self.memory.is_agent {
            self.run_errand(look, is_free, turn);
            let has_rested = self.follow_turn(look, is_free, turn);
            self.serve_queue(look, has_rested, has_keypad, turn);
        }
        self.store(look, turn);
    }

    pub fn take(
        &mut self,
        actor: Actor,
        wish: Wish,
        look: &Arc<Look>,
        turn: &mut Turn,
    ) -> Result<(), Refusal> {
        match wish {
            Wish::Keypad => {}
            Wish::Read => self.memory.is_unread = false,
            Wish::Mute(is_muted) => self.memory.is_muted = is_muted,
            Wish::Withdraw(key) => self.withdraw(&key, turn)?,
            Wish::Release(key) => self.release(&key)?,
            _ if !self.memory.is_agent => return Err(Refusal::notice(t!("refusal.no_agent"))),
            Wish::Queue { key, task, source } => {
                self.enqueue(Queued::new(key, task, source, &actor), look, turn)?
            }
            Wish::Stop if self.is_linked() => self.order_stop(actor, look, turn)?,
            Wish::Stop if self.errand.is_some() => return Err(Refusal::notice(t!("refusal.busy"))),
            Wish::Stop => self.errand = Some(Errand::stop(actor, look, turn.now)),
        }
        self.store(look, turn);
        Ok(())
    }

    /// A prompt is being answered from afar, so the turn that goes on from it is of interest.
    pub fn expect_reply(&mut self) {
        if self.memory.is_agent {
            self.memory.work = self.memory.work.max(Work::Perhaps);
        }
    }

    fn leave(&mut self, look: &Look, turn: &mut Turn) {
        self.interrupt(look, turn);
        // A message that a service delivers again is not for the next agent either.
        let (is_muted, recent) = (self.memory.is_muted, self.memory.recent.clone());
        let kept = Memory { is_muted, recent, ..Memory::default() };
        std::mem::replace(&mut self.memory, kept).say_goodbye(turn);
        (self.rest, self.said, self.footer, self.reply) = (None, None, None, None);
        self.last_words = None;
    }

    fn store(&mut self, look: &Look, turn: &mut Turn) {
        if self.memory != self.stored {
            self.stored.clone_from(&self.memory);
            turn.effects.memories.push((look.pane.clone(), Some(self.memory.masked(turn.masker))));
        }
    }
}

/// Asks for another look unless `needed` has passed since `since`.
fn has_lasted(look: &Look, since: Duration, needed: Duration, turn: &mut Turn) -> bool {
    let left = needed.saturating_sub(look.taken.saturating_sub(since));
    if !left.is_zero() {
        turn.look_again(look, left);
    }
    left.is_zero()
}
