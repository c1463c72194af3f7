//! A refusal says why the engine has done nothing. It is for the person who acted, and is no fault.

use crate::command::Command;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Notice(String),
    /// The button must be pressed again, with text.
    #[error("{}", rust_i18n::t!("ask_text"))]
    NeedsText,
    /// The reply names no option. It may have been meant as a message for the agent.
    #[error("{why}")]
    Unclear {
        why: String,
        /// The label and the command of a choice that gives the text to the prompt after all.
        offer: Option<Box<(String, Command)>>,
    },
    /// The text answers nothing, so it is a message for the agent.
    #[error("it is no answer")]
    NotAnAnswer,
}

impl Refusal {
    pub fn notice(text: impl Into<String>) -> Self {
        Refusal::Notice(text.into())
    }
}
