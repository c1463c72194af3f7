//! What a session says: how a task is getting on, and the agent's reply.

use bots::Card;
use pane_parser::Mode;
use rust_i18n::t;

use super::saved::{Queued, SavedSession, Task};
use crate::command::{Command, Verb, notice};
use crate::context::Context;
use crate::event::{Note, Readers};
use crate::model::Verdict;
use crate::wording::mode_name;

/// Its writer needs only to know a message again.
const ECHOED_CHARS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputStatus {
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

impl InputStatus {
    pub fn verdict(self) -> Verdict {
        Verdict { is_done: !self.is_failure(), name: self.parts().0, text: self.words() }
    }

    fn words(self) -> String {
        let (name, mode) = self.parts();
        t!(format!("fate.{name}"), mode = mode_name(mode)).into()
    }

    fn parts(self) -> (&'static str, Option<Mode>) {
        match self {
            InputStatus::Busy => ("busy", None),
            InputStatus::Asking => ("asking", None),
            InputStatus::Draft => ("draft", None),
            InputStatus::NoBox => ("no_box", None),
            InputStatus::Keypad => ("keypad", None),
            InputStatus::UnseenQuestion => ("unseen_question", None),
            InputStatus::Submitted => ("submitted", None),
            InputStatus::InMode(mode) => ("in_mode", Some(mode)),
            InputStatus::OtherMode(mode) => ("other_mode", mode),
            InputStatus::Withdrawn => ("withdrawn", None),
            InputStatus::Ended => ("ended", None),
            InputStatus::Masked => ("masked", None),
            InputStatus::StrayText => ("stray_text", None),
            InputStatus::NotStored => ("not_stored", None),
            InputStatus::Unsubmitted => ("unsubmitted", None),
            InputStatus::Unconfirmed => ("unconfirmed", None),
            InputStatus::Stopped => ("stopped", None),
            InputStatus::NotWorking => ("not_working", None),
            InputStatus::NotStopped => ("not_stopped", None),
        }
    }

    fn is_waiting(self) -> bool {
        matches!(
            self,
            InputStatus::Busy
                | InputStatus::Asking
                | InputStatus::Draft
                | InputStatus::NoBox
                | InputStatus::Keypad
                | InputStatus::UnseenQuestion
        )
    }

    fn is_failure(self) -> bool {
        matches!(
            self,
            InputStatus::OtherMode(_)
                | InputStatus::Ended
                | InputStatus::Masked
                | InputStatus::StrayText
                | InputStatus::NotStored
                | InputStatus::Unsubmitted
                | InputStatus::Unconfirmed
                | InputStatus::NotStopped
        )
    }
}

impl SavedSession {
    pub fn tell(&self, queued: &Queued, status: InputStatus, context: &mut Context) {
        let text = match &queued.task {
            Task::Message(text) | Task::Command(text) => context.masker.mask(text),
            Task::Mode(_) if matches!(status, InputStatus::InMode(_)) => String::new(),
            Task::Mode(mode) => t!("mode.wanted", mode = mode_name(Some(*mode))).into(),
        };
        let cut = text.char_indices().nth(ECHOED_CHARS).map(|(at, _)| format!("{}…", &text[..at]));
        let mut card = Card {
            key: queued.key.clone(),
            text: cut.unwrap_or(text),
            ..self.card_of(status, context)
        };
        if status.is_waiting() {
            card.open = true;
            let release = Command::on(&self.topic.key, Verb::Release, &queued.key);
            card.buttons.extend(queued.is_held.then(|| release.button(t!("button.send_now"))));
            card.buttons.push(
                Command::on(&self.topic.key, Verb::Withdraw, &queued.key)
                    .button(t!("button.withdraw")),
            );
        }
        let to = Readers::Only(queued.author.service.clone());
        // An edit rings no phone, and its writer may have stopped looking.
        if status.is_failure() && queued.has_card {
            context.effects.notes.push(Note { card: card.clone(), to: to.clone() });
            card.key = context.new_id();
        }
        context.effects.notes.push(Note { card, to });
    }

    pub fn tell_of_stop(&self, service: &str, status: InputStatus, context: &mut Context) {
        let card = self.card_of(status, context);
        context.effects.notes.push(Note { card, to: Readers::Only(service.to_owned()) });
    }

    pub fn tell_end(&self, context: &mut Context) {
        let card = Card { is_silent: true, ..self.card(t!("session.over"), context) };
        context.effects.notes.push(Note { card, to: Readers::Everyone });
    }

    pub fn reply_card(&self, text: String, is_error: bool, context: &mut Context) -> Card {
        Card { text, ..self.card(t!(if is_error { "reply.error" } else { "reply.done" }), context) }
    }

    fn card_of(&self, status: InputStatus, context: &mut Context) -> Card {
        let mut card =
            Card { is_silent: !status.is_failure(), ..self.card(status.words(), context) };
        if matches!(
            status,
            InputStatus::Draft
                | InputStatus::NoBox
                | InputStatus::Unsubmitted
                | InputStatus::Unconfirmed
                | InputStatus::NotStopped
        ) {
            card.buttons.push(Command::on(&self.topic.key, Verb::Keys, "").button(t!("tool.keys")));
        }
        card
    }

    pub fn card(&self, question: impl Into<String>, context: &mut Context) -> Card {
        Card {
            topic: Some(self.topic.clone()),
            heading: self.heading.clone(),
            ..notice(&context.new_id(), question)
        }
    }
}
