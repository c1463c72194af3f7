//! A headless agent: its driver says how it stands, and takes orders in place of keys.

use pane_parser::Mode;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::Session;
use super::cards::Fate;
use super::memory::Task;
use crate::engine::{Actor, Look, Pressed, Refusal, Turn};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub is_working: bool,
    pub mode: Option<Mode>,
    pub modes: Vec<Mode>,
    /// The end of its last turn. It is repeated, so that a bridge that was down still gets it.
    pub said: Option<Said>,
}

/// An agent's reply, in its own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// Tells it from the same words in another turn.
    pub id: String,
    pub text: String,
    pub is_error: bool,
    /// The turn had ended once, and another hook has made it go on.
    #[serde(default)]
    pub has_gone_on: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Do(Task),
    Stop,
}

#[derive(Default)]
pub(super) struct Link {
    pub standing: Standing,
    ordered: Option<Ordered>,
}

enum Ordered {
    FirstTask,
    Stop(Actor),
}

impl Session {
    pub(super) fn follow_link(&mut self, standing: Standing, look: &Look, turn: &mut Turn) {
        let memory = &mut self.memory;
        (memory.is_agent, memory.topic, memory.heading) =
            (true, look.topic(turn.masker), turn.masker.mask(&look.heading()));
        if let Some(said) = standing.said.as_ref().filter(|said| said.id != self.memory.last_reply)
        {
            self.memory.last_reply.clone_from(&said.id);
            self.report_said(said, look, (false, false), turn);
        }
        // After a restart, one that was reported before is still wanted for the session's card.
        if self.reply.is_none() {
            self.reply = standing.said.as_ref().map(|said| turn.masker.mask(&said.text).into());
        }
        self.link.get_or_insert_default().standing = standing;
    }

    pub(super) fn give_order(&mut self, look: &Look, turn: &mut Turn) {
        let is_ready = |link: &Link| link.ordered.is_none() && !link.standing.is_working;
        if self.link.as_ref().is_some_and(is_ready)
            && self.bring_next_forward()
            && let Some(link) = &mut self.link
        {
            let first = &mut self.memory.queue[0];
            (first.has_begun, link.ordered) = (true, Some(Ordered::FirstTask));
            turn.effects.order = Some((look.pane.clone(), Order::Do(first.task.clone())));
        }
        self.tell_waiting(Fate::Busy, turn);
    }

    pub(super) fn order_stop(
        &mut self,
        actor: Actor,
        look: &Look,
        turn: &mut Turn,
    ) -> Result<(), Refusal> {
        let link = self
            .link
            .as_mut()
            .filter(|link| link.ordered.is_none())
            .ok_or_else(|| Refusal::notice(t!("refusal.busy")))?;
        if link.standing.is_working {
            link.ordered = Some(Ordered::Stop(actor));
            turn.effects.order = Some((look.pane.clone(), Order::Stop));
        } else {
            self.memory.finish_stop(actor, Fate::NotWorking.into(), look, turn);
        }
        Ok(())
    }

    pub(super) fn end_order(&mut self, result: Pressed, look: &Look, turn: &mut Turn) {
        let Some(link) = &mut self.link else { return };
        match link.ordered.take() {
            Some(Ordered::Stop(actor)) => {
                let fate = if result == Pressed::Sent { Fate::Stopped } else { Fate::NotStopped };
                self.memory.finish_stop(actor, fate.into(), look, turn);
            }
            Some(Ordered::FirstTask) => {
                let fate = match (self.memory.queue.front().map(|queued| &queued.task), result) {
                    (_, Pressed::NotStored) => Fate::NotStored,
                    (Some(&Task::Mode(mode)), _) if link.standing.mode == Some(mode) => {
                        Fate::InMode(mode)
                    }
                    (Some(Task::Mode(_)), _) => Fate::OtherMode(link.standing.mode),
                    (_, Pressed::Sent) => Fate::Submitted,
                    _ => Fate::Unconfirmed,
                };
                self.memory.finish_first(fate.into(), look, turn);
            }
            None => {}
        }
    }
}
