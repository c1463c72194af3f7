//! What a session says: how a task is getting on, and the agent's reply.

use bots::Card;
use pane_parser::Mode;
use rust_i18n::t;

use super::memory::{Memory, Queued, Task};
use crate::command::{Command, Verb, notice};
use crate::engine::{Note, Readers, Turn, Verdict};
use crate::wording::mode_name;

/// Its writer needs only to know a message again.
const ECHOED_CHARS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Busy,
    Asking,
    Draft,
    NoBox,
    Keypad,
    /// The agent has asked something since it was written, and it could be taken for the answer.
    UnseenQuestion,
    Submitted,
    InMode(Mode),
    /// It did not get to the mode that was wanted.
    OtherMode(Option<Mode>),
    Withdrawn,
    Ended,
    Masked,
    /// The agent's command takes no text.
    StrayText,
    NotStored,
    /// Its text was pasted, and may still be in the input box.
    Unsubmitted,
    Unconfirmed,
    Stopped,
    NotWorking,
    NotStopped,
}

impl Fate {
    pub(super) fn verdict(self) -> Verdict {
        Verdict { is_done: !self.is_failure(), name: self.parts().0, text: self.words() }
    }

    fn words(self) -> String {
        let (name, mode) = self.parts();
        t!(format!("fate.{name}"), mode = mode_name(mode)).into()
    }

    fn parts(self) -> (&'static str, Option<Mode>) {
        match self {
            Fate::Busy => ("busy", None),
            Fate::Asking => ("asking", None),
            Fate::Draft => ("draft", None),
            Fate::NoBox => ("no_box", None),
            Fate::Keypad => ("keypad", None),
            Fate::UnseenQuestion => ("unseen_question", None),
            Fate::Submitted => ("submitted", None),
            Fate::InMode(mode) => ("in_mode", Some(mode)),
            Fate::OtherMode(mode) => ("other_mode", mode),
            Fate::Withdrawn => ("withdrawn", None),
            Fate::Ended => ("ended", None),
            Fate::Masked => ("masked", None),
            Fate::StrayText => ("stray_text", None),
            Fate::NotStored => ("not_stored", None),
            Fate::Unsubmitted => ("unsubmitted", None),
            Fate::Unconfirmed => ("unconfirmed", None),
            Fate::Stopped => ("stopped", None),
            Fate::NotWorking => ("not_working", None),
            Fate::NotStopped => ("not_stopped", None),
        }
    }

    fn is_waiting(self) -> bool {
        matches!(
            self,
            Fate::Busy
                | Fate::Asking
                | Fate::Draft
                | Fate::NoBox
                | Fate::Keypad
                | Fate::UnseenQuestion
        )
    }

    fn is_failure(self) -> bool {
        matches!(
            self,
            Fate::OtherMode(_)
                | Fate::Ended
                | Fate::Masked
                | Fate::StrayText
                | Fate::NotStored
                | Fate::Unsubmitted
                | Fate::Unconfirmed
                | Fate::NotStopped
        )
    }
}

impl Memory {
    pub(super) fn tell(&self, queued: &Queued, fate: Fate, turn: &mut Turn) {
        let text = match &queued.task {
            Task::Message(text) | Task::Command(text) => turn.masker.mask(text),
            Task::Mode(_) if matches!(fate, Fate::InMode(_)) => String::new(),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        let cut = text.char_indices().nth(ECHOED_CHARS).map(|(at, _)| format!("{}…", &text[..at]));
        let mut card =
            Card { key: queued.key.clone(), text: cut.unwrap_or(text), ..self.card_of(fate, turn) };
        if fate.is_waiting() {
            card.open = true;
            let release = Command::on(&self.topic.key, Verb::Release, &queued.key);
            card.buttons.extend(queued.is_held.then(|| release.button(t!("button.send_now"))));
            card.buttons.push(
                Command::on(&self.topic.key, Verb::Withdraw, &queued.key)
                    .button(t!("button.withdraw")),
            );
        }
        let to = Readers::Only(queued.service.clone());
        // An edit rings no phone, and its writer may have stopped looking.
        if fate.is_failure() && queued.has_card {
            turn.effects.notes.push(Note { card: card.clone(), to: to.clone() });
            card.key = turn.new_id();
        }
        turn.effects.notes.push(Note { card, to });
    }

    pub(super) fn tell_of_stop(&self, service: &str, fate: Fate, turn: &mut Turn) {
        let card = self.card_of(fate, turn);
        turn.effects.notes.push(Note { card, to: Readers::Only(service.to_owned()) });
    }

    pub(super) fn tell_end(&self, turn: &mut Turn) {
        let card = Card { is_silent: true, ..self.card(t!("session.over"), turn) };
        turn.effects.notes.push(Note { card, to: Readers::Everyone });
    }

    pub(super) fn reply_card(&self, text: String, is_error: bool, turn: &mut Turn) -> Card {
        Card { text, ..self.card(t!(if is_error { "reply.error" } else { "reply.done" }), turn) }
    }

    fn card_of(&self, fate: Fate, turn: &mut Turn) -> Card {
        let mut card = Card { is_silent: !fate.is_failure(), ..self.card(fate.words(), turn) };
        if matches!(
            fate,
            Fate::Draft | Fate::NoBox | Fate::Unsubmitted | Fate::Unconfirmed | Fate::NotStopped
        ) {
            card.buttons.push(Command::on(&self.topic.key, Verb::Keys, "").button(t!("tool.keys")));
        }
        card
    }

    pub(super) fn card(&self, question: impl Into<String>, turn: &mut Turn) -> Card {
        Card {
            topic: Some(self.topic.clone()),
            heading: self.heading.clone(),
            ..notice(&turn.new_id(), question)
        }
    }
}
