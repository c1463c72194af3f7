//! An input's status says how far a message, a change of mode or a stop has got.

use pane_parser::Mode;
use rust_i18n::t;

use super::audit::Verdict;
use crate::wording::mode_name;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputStatus {
    Busy,
    /// The agent is working, and would take the message into its turn.
    Working,
    /// A person has tapped "Send now".
    Urgent,
    Asking,
    Draft,
    NoBox,
    Keypad,
    /// The agent has asked something since the message was written, and could take the message for
    /// the answer.
    UnseenQuestion,
    Submitted,
    InMode(Mode),
    /// The agent did not get to the mode that was wanted.
    OtherMode(Option<Mode>),
    Withdrawn,
    Ended,
    Masked,
    /// The agent's command takes no text.
    StrayText,
    NotStored,
    /// The message was pasted, and may still be in the input box.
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

    pub fn words(self) -> String {
        let (name, mode) = self.parts();
        t!(format!("input.{name}"), mode = mode_name(mode)).into()
    }

    fn parts(self) -> (&'static str, Option<Mode>) {
        match self {
            InputStatus::Busy => ("busy", None),
            InputStatus::Working => ("working", None),
            InputStatus::Urgent => ("urgent", None),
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

    pub fn is_waiting(self) -> bool {
        matches!(
            self,
            InputStatus::Busy
                | InputStatus::Working
                | InputStatus::Urgent
                | InputStatus::Asking
                | InputStatus::Draft
                | InputStatus::NoBox
                | InputStatus::Keypad
                | InputStatus::UnseenQuestion
        )
    }

    pub fn is_failure(self) -> bool {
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
