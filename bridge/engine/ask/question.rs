//! A question is what an ask is about. This file also decides whether two snapshots show the same
//! one.

use std::collections::BTreeSet;

use bots::Card;
use pane_parser::{Fallback, Prompt, Role, without_animation};

use super::layout;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// A prompt that was read from a screen, or that was built from an agent's request.
    Prompt(Box<Prompt>),
    /// A card of choices, as its command has drawn it.
    Choices(Box<Card>),
    /// Something waits, but cannot be read. Without `keys`, a person has asked for the keypad.
    Screen { picture: String, keys: Option<Fallback> },
}

impl Question {
    pub fn is_like(&self, other: &Question) -> bool {
        match (self, other) {
            (Question::Screen { picture: a, .. }, Question::Screen { picture: b, .. }) => {
                self.is_keypad() == other.is_keypad()
                    && without_animation(a) == without_animation(b)
            }
            _ => self == other,
        }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        match self {
            Question::Prompt(prompt) => Some(prompt),
            _ => None,
        }
    }

    /// Gives the text of the question, without its options. The keypad has none.
    pub fn text(&self) -> String {
        match self {
            Question::Prompt(prompt) => format!("{}\n{}", prompt.context, prompt.question),
            Question::Choices(_) | Question::Screen { keys: None, .. } => String::new(),
            Question::Screen { picture, .. } => picture.clone(),
        }
    }

    pub fn is_keypad(&self) -> bool {
        matches!(self, Question::Screen { keys: None, .. })
    }

    /// Gives the current state of this question, if `fresh` still shows it.
    pub fn refreshed(&self, fresh: &Question) -> Option<Question> {
        let (Question::Prompt(shown), Question::Prompt(fresh)) = (self, fresh) else {
            return self.is_like(fresh).then(|| self.clone());
        };
        let mut shown = shown.clone();
        if shown.context_hidden && layout::is_same_text(&shown.context, &fresh.context) {
            shown.context.clone_from(&fresh.context);
        }
        Some(Question::Prompt(Box::new(shown.refreshed(fresh)?)))
    }

    /// Gives whether text has been typed into the prompt since `earlier`, or has come into view or
    /// left it.
    pub fn reads_otherwise(&self, earlier: &Question) -> bool {
        self.prompt().zip(earlier.prompt()).is_some_and(|(now, then)| {
            now.typed.as_deref().unwrap_or("") != then.typed.as_deref().unwrap_or("")
                || layout::is_same_text(&then.context, &now.context)
                || layout::is_filled_in(&then.context, &now.context)
        })
    }

    /// Gives whether this is the dialog of `earlier`, with rows that were not drawn then.
    pub fn fills_in(&self, earlier: &Question) -> bool {
        self.prompt().zip(earlier.prompt()).is_some_and(|(now, then)| {
            (&now.question, &now.options) == (&then.question, &then.options)
                && layout::is_filled_in(&then.context, &now.context)
        })
    }

    /// Gives the last row of the prompt's text, if `earlier` was laid out without it.
    pub fn row_gained_since(&self, earlier: &Question) -> Option<&str> {
        layout::gained_row(&earlier.prompt()?.context, &self.prompt()?.context)
    }

    pub fn ticks(&self) -> BTreeSet<usize> {
        let options = self.prompt().into_iter().flat_map(|prompt| prompt.options.iter());
        let ticked = options.enumerate().filter(|(_, o)| o.checked == Some(true));
        ticked.filter(|(_, option)| option.role == Role::Plain).map(|(index, _)| index).collect()
    }
}
