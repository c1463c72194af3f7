//! Sends each step that a `Typing` has planned, and acts on how it has ended.

use std::sync::Arc;

use pane_parser::{Input, Key};
use rust_i18n::t;

use super::agent::Agent;
use super::command_result::RunningCommand;
use super::finish::Ending;
use super::saved::digest;
use super::typing::{Goal, NEXT_CAPTURE, Typing, TypingStep};
use crate::context::Context;
use crate::effects::{KeyPress, TurnEnd};
use crate::event::KeyPurpose;
use crate::model::{Author, InputStatus, SendResult, Task, TurnState, name_of};
use crate::refusal::Refusal;
use crate::terminal::Snapshot;
use crate::time::Now;

impl Agent {
    /// An agent can be at work on a message before a snapshot has shown it gone from the box, so a
    /// stop waits for that.
    pub fn stop_on_screen(
        &mut self,
        author: Author,
        snapshot: &Arc<Snapshot>,
        now: Now,
    ) -> Result<(), Refusal> {
        match &mut self.typing {
            None => self.typing = Some(Typing::stop(author, snapshot, now)),
            Some(Typing { goal: Goal::Task(_), then_stop: stop @ None, .. }) => {
                *stop = Some(author)
            }
            Some(_) => return Err(Refusal::notice(t!("refusal.busy"))),
        }
        Ok(())
    }

    pub fn go_on_typing(&mut self, snapshot: &Arc<Snapshot>, is_free: bool, context: &mut Context) {
        let Some(typing) = self.typing.as_mut().filter(|typing| typing.pressing.is_none()) else {
            return;
        };
        match typing.step(snapshot, context.now) {
            TypingStep::Send(input) if is_free => {
                match (&input, &typing.goal, &snapshot.reading.input_box) {
                    (Input::Paste(text), ..) => self.saved.own_draft = Some(digest(text)),
                    (Input::Key(Key::Enter), Goal::Task(_), Some(shown)) => {
                        self.saved.own_draft = Some(digest(&shown.text))
                    }
                    _ => {}
                }
                typing.pressing = Some((input.clone(), snapshot.clone()));
                context.effects.press = Some(KeyPress {
                    snapshot: snapshot.clone(),
                    input,
                    purpose: KeyPurpose::Message,
                    doubt: None,
                });
            }
            TypingStep::Send(_) | TypingStep::Wait => context.capture_again(snapshot, NEXT_CAPTURE),
            TypingStep::End(status) => self.end_typing(Some(status), snapshot, context),
            TypingStep::Later => self.end_typing(None, snapshot, context),
        }
    }

    pub fn key_sent(&mut self, result: SendResult, snapshot: &Snapshot, context: &mut Context) {
        let Some(typing) = self.typing.as_mut().filter(|typing| typing.pressing.is_some()) else {
            return;
        };
        match result {
            SendResult::Unknown | SendResult::Unread => return self.interrupt(snapshot, context),
            SendResult::Sent => {
                typing.sent.extend(typing.pressing.take());
                typing.since = context.now;
                typing.seen = None;
                typing.stale = 0;
            }
            SendResult::Stale => {
                typing.pressing = None;
                typing.stale += 1;
            }
            SendResult::NotStored => {
                typing.pressing = None;
                let status = if typing.sent.is_empty() {
                    InputStatus::NotStored
                } else {
                    InputStatus::Unconfirmed
                };
                self.end_typing(Some(status), snapshot, context);
            }
        }
        context.capture_again(snapshot, NEXT_CAPTURE);
        self.store(snapshot, context);
    }

    /// Ends the typing, because the pane can no longer be seen as it was.
    pub fn interrupt(&mut self, snapshot: &Snapshot, context: &mut Context) {
        while let Some(typing) = &self.typing {
            let has_begun = typing.pressing.is_some() || !typing.sent.is_empty();
            let status = if matches!(typing.goal, Goal::Stop(_)) {
                Some(InputStatus::NotStopped)
            } else {
                has_begun.then_some(InputStatus::Unconfirmed)
            };
            self.end_typing(status, snapshot, context);
            self.store(snapshot, context);
        }
    }

    /// Without a status, the task stays in the queue.
    fn end_typing(
        &mut self,
        status: Option<InputStatus>,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let Some(typing) = self.typing.take() else { return };
        if let Some(author) = typing.then_stop {
            self.typing = Some(Typing::stop(author, &typing.first, context.now));
            context.capture_again(snapshot, NEXT_CAPTURE);
        }
        let saved = &mut self.saved;
        self.rest = None;
        let inputs = typing.sent.iter().chain(&typing.pressing);
        let keys = inputs.map(|(input, _)| name_of(input)).collect();
        match (typing.goal, status) {
            (Goal::Task(task), Some(status)) => {
                if status == InputStatus::Submitted {
                    let work = if matches!(task, Task::Message(_)) {
                        TurnState::Begun
                    } else {
                        TurnState::Perhaps
                    };
                    saved.turn = if typing.is_mid_turn { saved.turn.max(work) } else { work };
                    let first = saved.queue.front();
                    self.running_command =
                        first.and_then(|first| RunningCommand::of(first, &typing.first));
                    saved.own_draft = None;
                    saved.is_steered = true;
                }
                saved.finish_first(Ending { keys, status }, snapshot, context);
            }
            (Goal::Task(_), None) => {
                saved.queue.iter_mut().for_each(|queued| queued.has_begun = false)
            }
            (Goal::ClosePanel, _) => {}
            (Goal::Clear, _) => saved.own_draft = None,
            (Goal::Stop(author), status) => {
                if status == Some(InputStatus::Stopped) {
                    saved.turn = TurnState::None;
                    // Claude Code puts a request that it has not yet answered back into the box.
                    let text = |snapshot: &Snapshot| {
                        snapshot.reading.input_box.as_ref().map(|input| input.text.clone())
                    };
                    let was_empty = text(&typing.sent[0].1).is_some_and(|text| text.is_empty());
                    // tmux cannot tell two keys in the same second apart.
                    let is_touched = snapshot.status.typed_at > typing.first.status.typed_at
                        || typing.sent[0].1.untouched_for() < 1;
                    saved.own_draft = text(snapshot)
                        .filter(|_| was_empty && !is_touched)
                        .map(|text| digest(&text));
                }
                let status = status.unwrap_or(InputStatus::NotStopped);
                saved.finish_stop(author, Ending { keys, status }, snapshot, context);
                if status == InputStatus::Stopped {
                    self.end_turn(TurnEnd::Stopped, context);
                }
            }
        }
    }
}
