//! The end of a task or a stop: its sender is told, and the audit trail gets an entry.

use bots::Card;
use rust_i18n::t;

use super::cards::Fate;
use super::memory::{Memory, Task};
use crate::config::Chat;
use crate::engine::{Actor, Channel, Decision, Look, PAGE, Record, Turn};
use crate::wording::mode_name;

/// What was sent, and what came of it.
pub(super) struct Ending {
    pub keys: Vec<String>,
    pub fate: Fate,
}

impl From<Fate> for Ending {
    fn from(fate: Fate) -> Self {
        Ending { keys: Vec::new(), fate }
    }
}

impl Memory {
    /// Takes the first task off the queue.
    pub(super) fn finish_first(&mut self, ending: Ending, look: &Look, turn: &mut Turn) {
        let Some(queued) = self.queue.pop_front() else { return };
        self.tell(&queued, ending.fate, turn);
        let answer = match &queued.task {
            Task::Message(text) | Task::Command(text) => turn.masker.mask(text),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        let service = Chat::ALL
            .map(Chat::name)
            .into_iter()
            .chain([PAGE])
            .find(|service| *service == queued.service)
            .unwrap_or_default();
        let actor = Actor { service, user: queued.user, name: queued.name, ..Actor::default() };
        self.audit(actor, answer, ending, look, turn);
    }

    pub(super) fn finish_stop(&self, actor: Actor, ending: Ending, look: &Look, turn: &mut Turn) {
        self.tell_of_stop(actor.service, ending.fate, turn);
        self.audit(actor, "/stop".into(), ending, look, turn);
    }

    fn audit(&self, actor: Actor, answer: String, ending: Ending, look: &Look, turn: &mut Turn) {
        let verdict = ending.fate.verdict();
        let card =
            Card { notes: vec![verdict.text.clone()], ..self.card(t!("audit.message"), turn) };
        let decision = Decision {
            id: card.key.clone(),
            actor,
            answer,
            keys: ending.keys,
            verdict: Some(verdict),
        };
        let channel = if self.command.is_some() { Channel::Screen } else { Channel::Protocol };
        let record = Record::closed(card, decision, look, channel, turn.now.unix, turn.masker);
        turn.effects.records.push(record);
    }
}
