//! When a task or a stop ends, its sender is told and the audit trail gets an entry.

use rust_i18n::t;

use crate::context::Context;
use crate::model::{
    AuditEntry, Author, Channel, Decision, InputStatus, SavedSession, Task, pipeline,
};
use crate::terminal::Snapshot;
use crate::wording::mode_name;

/// The keys that were sent, and what came of them.
pub struct Ending {
    pub keys: Vec<String>,
    pub status: InputStatus,
}

impl From<InputStatus> for Ending {
    fn from(status: InputStatus) -> Self {
        Ending { keys: Vec::new(), status }
    }
}

impl SavedSession {
    /// Takes the first task off the queue.
    pub(crate) fn finish_first(
        &mut self,
        ending: Ending,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let Some(queued) = self.queue.pop_front() else { return };
        self.tell(&queued, ending.status, context);
        self.is_for_pipeline =
            queued.author.service == pipeline::SERVICE && ending.status == InputStatus::Submitted;
        let answer = match &queued.task {
            Task::Message(text) | Task::Command(text) => text.clone(),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        self.audit(queued.author, answer, ending, snapshot, context);
    }

    pub(crate) fn finish_stop(
        &self,
        author: Author,
        ending: Ending,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        self.tell_of_stop(&author.service, ending.status, context);
        self.audit(author, "/stop".into(), ending, snapshot, context);
    }

    fn audit(
        &self,
        author: Author,
        answer: String,
        ending: Ending,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let verdict = Some(ending.status.verdict());
        let decision =
            Decision { id: context.new_id(), author, answer, keys: ending.keys, verdict };
        // Only an agent that was recognised on a screen has a command.
        let channel = if self.command.is_some() { Channel::Screen } else { Channel::Protocol };
        context.audit(AuditEntry::new(&snapshot.session(), channel, t!("audit.message"), decision));
    }
}
