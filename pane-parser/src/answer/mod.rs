//! This module turns a prompt and an answer into keys, one at a time.

mod delivery;
mod key;
mod plan;
mod preview;

pub use delivery::{Delivery, Step, Stop};
pub use key::{Input, Key};

use crate::prompt::{Kind, NeedsEnter, Prompt, Role, Widget};

/// The longest text that an answer can hold. Agents fold longer pastes away, so that they cannot
/// be checked on the screen.
pub const MAX_TEXT_CHARS: usize = 750;

/// The answer that a person wants to give to a prompt. It never holds keys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// Choose these options, by index, and no others. The text is for a text prompt, for the text
    /// row among the options, or a note on the one option.
    Give {
        /// Indices into [`Prompt::options`].
        options: Vec<usize>,
        /// The text to enter. Line breaks become spaces, and other control characters are removed.
        text: Option<String>,
    },
    /// Cancel the prompt.
    Dismiss,
    /// Give no answer yet, but walk the list to see the rest of its options.
    Explore,
}

/// The reason why an answer does not fit a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unfit {
    #[error("the prompt has no such option")]
    NoSuchOption,
    #[error("this needs exactly one option")]
    NeedsOneOption,
    #[error("this needs text")]
    NeedsText,
    #[error("the prompt has no field for text there")]
    TakesNoText,
    #[error("the text is longer than {MAX_TEXT_CHARS} characters")]
    TextTooLong,
}

impl Answer {
    /// Returns the answer that chooses one option, by index.
    pub fn pick(option: usize) -> Self {
        Answer::Give { options: vec![option], text: None }
    }

    /// Returns the answer as it will be given, or the reason why it cannot be.
    fn fitted_to(self, prompt: &Prompt) -> Result<Self, Unfit> {
        let (mut options, text) = match self {
            Answer::Give { options, text } => (options, text.as_deref().map(on_one_line)),
            Answer::Dismiss if !prompt.dismissible => return Err(Unfit::NoSuchOption),
            Answer::Explore if !prompt.has_more_options() => return Err(Unfit::NoSuchOption),
            other => return Ok(other),
        };
        options.sort_unstable();
        options.dedup();
        let chosen = options
            .iter()
            .map(|index| prompt.options.get(*index).filter(|o| o.role != Role::Disabled));
        let chosen: Vec<_> = chosen.collect::<Option<_>>().ok_or(Unfit::NoSuchOption)?;
        let has = |role| chosen.iter().any(|option| option.role == role);
        let is_text_prompt = matches!(prompt.kind, Kind::Text | Kind::Secret);
        let only_ticks = prompt.kind == Kind::Multi && chosen.iter().all(|o| o.checked.is_some());
        let text = text.filter(|text| is_text_prompt || !text.is_empty());
        // The echo of a space cannot be seen. A secret has no echo, and must arrive as it is.
        let needs_echo = prompt.may_take_one_key && prompt.kind != Kind::Secret;
        let text = text.map(|own| if needs_echo { own.trim_start().into() } else { own });
        match &text {
            _ if !is_text_prompt && !only_ticks && chosen.len() != 1 => Err(Unfit::NeedsOneOption),
            None if is_text_prompt || has(Role::Text) => Err(Unfit::NeedsText),
            Some(_) if !(is_text_prompt || has(Role::Text) || has(Role::TakesNote)) => {
                Err(Unfit::TakesNoText)
            }
            Some(text) if text.chars().count() > MAX_TEXT_CHARS => Err(Unfit::TextTooLong),
            _ => Ok(Answer::Give { options, text }),
        }
    }
}

impl Prompt {
    /// Returns the answer that stands on the line as one character, if nothing tells whether the program
    /// still waits for Enter. It may have taken that character, and be at work.
    pub fn answer_perhaps_taken(&self) -> Option<Answer> {
        let is_unsure = matches!(self.widget, Widget::Line { enter: NeedsEnter::Unknown, .. });
        let typed = self.typed.as_ref().filter(|own| is_unsure && own.chars().count() == 1)?;
        let is_typed = |own: &String| own.eq_ignore_ascii_case(typed);
        let options = || self.options.iter().map(|option| option.word.as_ref());
        let exact = options().position(|word| word == Some(typed));
        match self.kind {
            Kind::Text => Some(Answer::Give { options: Vec::new(), text: Some(typed.clone()) }),
            _ => exact.or(options().position(|word| word.is_some_and(is_typed))).map(Answer::pick),
        }
    }
}

/// Puts text on one line without control characters. A line break would be an Enter, and an escape
/// sequence could end the paste early.
fn on_one_line(text: &str) -> String {
    let spaced =
        text.trim_matches(['\r', '\n']).replace("\r\n", " ").replace(['\n', '\r', '\t'], " ");
    spaced.chars().filter(|c| !c.is_control()).collect()
}
