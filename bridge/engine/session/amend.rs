//! A waiting message can be edited or deleted. It is held if the agent asks a question that its
//! writer has not seen.

use std::time::Duration;

use rust_i18n::t;

use super::agent::Agent;
use super::queue::check_text;
use crate::ask::could_answer;
use crate::context::Context;
use crate::model::{Edit, InputStatus, QueuedInput, Task};
use crate::refusal::Refusal;
use crate::terminal::Snapshot;

impl QueuedInput {
    fn is_from(&self, source: &str) -> bool {
        !self.has_begun && self.source.as_ref().is_some_and(|own| own.id == source)
    }

    fn could_answer(&self, agent_reply: &str) -> bool {
        matches!(&self.task, Task::Message(text) if !self.has_begun && could_answer(text, agent_reply))
    }

    /// Gives the task after the edit, or `None` if the edit does not say what the whole message is
    /// to be.
    fn edited(&self, edit: &Edit) -> Option<Task> {
        let source = self.source.as_ref().filter(|own| own.further_parts == edit.further_parts)?;
        let text = edit.text.strip_prefix(source.command.as_ref()?)?;
        Some(Task::Message(format!("{text}{}", source.attachments)))
            .filter(|task| check_text(task).is_ok())
    }
}

impl Agent {
    pub fn has_queued(&self, source: &str) -> bool {
        self.saved.queue.iter().any(|queued| queued.is_from(source))
    }

    /// Applies an edit to a waiting message. Without an edit, the message has been deleted.
    pub fn amend(
        &mut self,
        source: &str,
        edit: Option<Edit>,
        snapshot: &Snapshot,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let Some(index) = self.saved.queue.iter().position(|queued| queued.is_from(source)) else {
            return Ok(());
        };
        let mut queued = self.saved.queue[index].clone();
        let edited = edit.as_ref().map(|edit| queued.edited(edit));
        if let Some(Some(task)) = edited.clone() {
            queued.task = task;
            queued.shown = None;
            queued.is_held &= self
                .last_words
                .as_ref()
                .is_none_or(|(agent_reply, _)| queued.could_answer(agent_reply));
            self.hold_if_late(&mut queued);
            self.saved.queue[index] = queued;
            context.capture_again(snapshot, Duration::ZERO);
        } else {
            // The old words are no longer meant, and the card must not repeat a deleted message.
            self.saved.queue.remove(index);
            let without_text = QueuedInput { task: Task::Message(String::new()), ..queued };
            self.saved.tell(&without_text, InputStatus::Withdrawn, context);
        }
        self.store(snapshot, context);
        match edited {
            Some(None) => Err(Refusal::notice(t!("refusal.unfit_edit"))),
            _ => Ok(()),
        }
    }

    /// Holds each waiting message that could answer this reply, which came after they were written.
    /// Gives whether any is held.
    pub fn hold_answers(&mut self, agent_reply: &str, now: i64) -> bool {
        self.last_words = Some((agent_reply.to_owned(), now));
        let answers = self.saved.queue.iter_mut().filter(|queued| queued.could_answer(agent_reply));
        answers.map(|queued| queued.is_held = true).count() > 0
    }

    /// Holds a message that was written before the agent's last reply and could answer it.
    pub fn hold_if_late(&self, queued: &mut QueuedInput) {
        if let Some(((agent_reply, at), source)) =
            self.last_words.as_ref().zip(queued.source.as_ref())
        {
            queued.is_held |= source.written_at < *at && queued.could_answer(agent_reply);
        }
    }

    /// A message that is held is let go. Any other is made urgent.
    pub fn release(&mut self, key: &str) -> Result<(), Refusal> {
        let is_it = |queued: &&mut QueuedInput| {
            queued.key == key && !queued.has_begun && matches!(queued.task, Task::Message(_))
        };
        let queued = self.saved.queue.iter_mut().find(is_it);
        let queued = queued.ok_or_else(|| Refusal::notice(t!("refusal.not_queued")))?;
        queued.is_urgent = !std::mem::take(&mut queued.is_held);
        Ok(())
    }

    /// Moves the next task to send to the front, and gives whether there is one. Later tasks do not
    /// wait behind a message that is held. While the agent works, only an urgent message is sent.
    pub fn bring_next_forward(&mut self, is_working: bool) -> bool {
        let queue = &mut self.saved.queue;
        let next =
            queue.iter().position(|queued| !queued.is_held && (queued.is_urgent || !is_working));
        next.inspect(|index| queue.make_contiguous()[..=*index].rotate_right(1)).is_some()
    }
}
