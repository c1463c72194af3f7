//! The end of a task or a stop: its sender is told, and the audit trail gets an entry.

use bots::Card;
use rust_i18n::t;

use super::cards::InputStatus;
use super::saved::{SavedSession, Task};
use crate::context::Context;
use crate::event::Channel;
use crate::model::{Actor, AskRecord, Author, Decision};
use crate::terminal::Snapshot;
use crate::wording::mode_name;

/// What was sent, and what came of it.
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
    pub fn finish_first(&mut self, ending: Ending, snapshot: &Snapshot, context: &mut Context) {
        let Some(queued) = self.queue.pop_front() else { return };
        self.tell(&queued, ending.status, context);
        let answer = match &queued.task {
            Task::Message(text) | Task::Command(text) => context.masker.mask(text),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        self.audit(queued.author, answer, ending, snapshot, context);
    }

    pub fn finish_stop(
        &self,
        actor: Actor,
        ending: Ending,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        self.tell_of_stop(&actor.author.service, ending.status, context);
        self.audit(actor.author, "/stop".into(), ending, snapshot, context);
    }

    fn audit(
        &self,
        author: Author,
        answer: String,
        ending: Ending,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let verdict = ending.status.verdict();
        let card =
            Card { notes: vec![verdict.text.clone()], ..self.card(t!("audit.message"), context) };
        let decision = Decision {
            id: card.key.clone(),
            author,
            answer,
            keys: ending.keys,
            verdict: Some(verdict),
        };
        let channel = if self.command.is_some() { Channel::Screen } else { Channel::Protocol };
        let record =
            AskRecord::closed(card, decision, snapshot, channel, context.now.unix, context.masker);
        context.effects.records.push(record);
    }
}
