//! A headless agent has a driver, which reports its status and takes commands in place of keys.

use rust_i18n::t;

use super::agent::Agent;
use super::command_result::RunningCommand;
use super::turn_reply::Attention;
use crate::context::Context;
use crate::effects::TurnEnd;
use crate::model::{Author, DriverCommand, DriverStatus, InputStatus, SendResult, Task};
use crate::refusal::Refusal;
use crate::terminal::Snapshot;

#[derive(Default)]
pub struct DriverState {
    pub status: DriverStatus,
    awaited: Option<Awaited>,
}

enum Awaited {
    FirstTask,
    Stop(Author),
}

impl Agent {
    pub fn follow_driver(
        &mut self,
        status: DriverStatus,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        self.saved.is_agent = true;
        self.saved.name_after(snapshot);
        if let Some(result) =
            status.said.as_ref().filter(|result| result.id != self.saved.last_reply)
        {
            self.saved.last_reply.clone_from(&result.id);
            self.tell_result(result, snapshot, Attention::default(), context);
            self.start_turn(context);
            self.end_turn(TurnEnd::Reported, context);
        }
        // After a restart, a reply that was reported before is still wanted for the session's card.
        if self.reply.is_none() {
            self.reply = status.said.as_ref().map(|result| result.text.as_str().into());
        }
        self.driver.get_or_insert_default().status = status;
    }

    pub fn command_driver(&mut self, snapshot: &Snapshot, is_asking: bool, context: &mut Context) {
        let Some(DriverState { status, awaited }) = &self.driver else { return };
        let is_working = status.is_working;
        let takes_message = is_working && status.takes_message_while_working && !is_asking;
        if awaited.is_none()
            && (!is_working || takes_message)
            && self.bring_next_forward(is_working)
            && let Some(driver) = &mut self.driver
        {
            let first = &mut self.saved.queue[0];
            first.has_begun = true;
            self.running_command = RunningCommand::of(first, snapshot);
            driver.awaited = Some(Awaited::FirstTask);
            context.effects.driver_command =
                Some((self.session.clone(), DriverCommand::Do(first.task.clone())));
        }
        self.tell_waiting(
            if takes_message { InputStatus::Working } else { InputStatus::Busy },
            context,
        );
    }

    pub fn stop_driver(
        &mut self,
        author: Author,
        snapshot: &Snapshot,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let driver = self
            .driver
            .as_mut()
            .filter(|driver| driver.awaited.is_none())
            .ok_or_else(|| Refusal::notice(t!("refusal.busy")))?;
        if driver.status.is_working {
            driver.awaited = Some(Awaited::Stop(author));
            context.effects.driver_command = Some((self.session.clone(), DriverCommand::Stop));
        } else {
            self.saved.finish_stop(author, InputStatus::NotWorking.into(), snapshot, context);
        }
        Ok(())
    }

    pub fn driver_replied(
        &mut self,
        result: SendResult,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let Some(driver) = &mut self.driver else { return };
        match driver.awaited.take() {
            Some(Awaited::Stop(author)) => {
                let status = if result == SendResult::Sent {
                    InputStatus::Stopped
                } else {
                    InputStatus::NotStopped
                };
                self.saved.finish_stop(author, status.into(), snapshot, context);
            }
            Some(Awaited::FirstTask) => {
                let status = match (self.saved.queue.front().map(|queued| &queued.task), result) {
                    (_, SendResult::NotStored) => InputStatus::NotStored,
                    (Some(&Task::Mode(mode)), _) if driver.status.mode == Some(mode) => {
                        InputStatus::InMode(mode)
                    }
                    (Some(Task::Mode(_)), _) => InputStatus::OtherMode(driver.status.mode),
                    (_, SendResult::Sent) => InputStatus::Submitted,
                    _ => InputStatus::Unconfirmed,
                };
                self.saved.finish_first(status.into(), snapshot, context);
            }
            None => {}
        }
    }
}
