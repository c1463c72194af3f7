//! A refusal says why the engine has done nothing. It is for the person who acted, and is no fault.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Notice(String),
    /// The button must be pressed again, with text.
    #[error("{}", rust_i18n::t!("ask_text"))]
    NeedsText,
    /// The reply names no option. It may have been meant as a message for the agent.
    #[error("{0}")]
    Unclear(String),
    /// The text answers nothing, so it is a message for the agent.
    #[error("it is no answer")]
    NotAnAnswer,
}

impl Refusal {
    pub fn notice(text: impl Into<String>) -> Self {
        Refusal::Notice(text.into())
    }
}
