//! A headless agent: its driver says how it stands, and takes orders in place of keys.

use pane_parser::Mode;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::Session;
use super::cards::InputStatus;
use super::saved::Task;
use crate::context::Context;
use crate::event::{Refusal, SendResult};
use crate::model::Actor;
use crate::terminal::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriverStatus {
    pub is_working: bool,
    pub mode: Option<Mode>,
    pub modes: Vec<Mode>,
    /// The end of its last turn. It is repeated, so that a bridge that was down still gets it.
    pub said: Option<TurnResult>,
}

/// An agent's reply, in its own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnResult {
    /// Tells it from the same words in another turn.
    pub id: String,
    pub text: String,
    pub is_error: bool,
    /// The turn had ended once, and another hook has made it go on.
    #[serde(default)]
    pub has_gone_on: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum DriverCommand {
    Do(Task),
    Stop,
}

#[derive(Default)]
pub struct DriverState {
    pub standing: DriverStatus,
    ordered: Option<Ordered>,
}

enum Ordered {
    FirstTask,
    Stop(Actor),
}

impl Session {
    pub fn follow_link(
        &mut self,
        standing: DriverStatus,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let saved = &mut self.saved;
        (saved.is_agent, saved.topic, saved.heading) =
            (true, snapshot.topic(context.masker), context.masker.mask(&snapshot.heading()));
        if let Some(said) = standing.said.as_ref().filter(|said| said.id != self.saved.last_reply) {
            self.saved.last_reply.clone_from(&said.id);
            self.report_said(said, snapshot, (false, false), context);
        }
        // After a restart, one that was reported before is still wanted for the session's card.
        if self.reply.is_none() {
            self.reply = standing.said.as_ref().map(|said| context.masker.mask(&said.text).into());
        }
        self.link.get_or_insert_default().standing = standing;
    }

    pub fn give_order(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let is_ready = |link: &DriverState| link.ordered.is_none() && !link.standing.is_working;
        if self.link.as_ref().is_some_and(is_ready)
            && self.bring_next_forward()
            && let Some(link) = &mut self.link
        {
            let first = &mut self.saved.queue[0];
            (first.has_begun, link.ordered) = (true, Some(Ordered::FirstTask));
            context.effects.order =
                Some((snapshot.pane.clone(), DriverCommand::Do(first.task.clone())));
        }
        self.tell_waiting(InputStatus::Busy, context);
    }

    pub fn order_stop(
        &mut self,
        actor: Actor,
        snapshot: &Snapshot,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let link = self
            .link
            .as_mut()
            .filter(|link| link.ordered.is_none())
            .ok_or_else(|| Refusal::notice(t!("refusal.busy")))?;
        if link.standing.is_working {
            link.ordered = Some(Ordered::Stop(actor));
            context.effects.order = Some((snapshot.pane.clone(), DriverCommand::Stop));
        } else {
            self.saved.finish_stop(actor, InputStatus::NotWorking.into(), snapshot, context);
        }
        Ok(())
    }

    pub fn end_order(&mut self, result: SendResult, snapshot: &Snapshot, context: &mut Context) {
        let Some(link) = &mut self.link else { return };
        match link.ordered.take() {
            Some(Ordered::Stop(actor)) => {
                let status = if result == SendResult::Sent {
                    InputStatus::Stopped
                } else {
                    InputStatus::NotStopped
                };
                self.saved.finish_stop(actor, status.into(), snapshot, context);
            }
            Some(Ordered::FirstTask) => {
                let status = match (self.saved.queue.front().map(|queued| &queued.task), result) {
                    (_, SendResult::NotStored) => InputStatus::NotStored,
                    (Some(&Task::Mode(mode)), _) if link.standing.mode == Some(mode) => {
                        InputStatus::InMode(mode)
                    }
                    (Some(Task::Mode(_)), _) => InputStatus::OtherMode(link.standing.mode),
                    (_, SendResult::Sent) => InputStatus::Submitted,
                    _ => InputStatus::Unconfirmed,
                };
                self.saved.finish_first(status.into(), snapshot, context);
            }
            None => {}
        }
    }
}
