//! What an ask is about, and whether two looks show the same.

use std::collections::BTreeSet;

use pane_parser::{Fallback, Prompt, Role, without_animation};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Subject {
    Prompt(Box<Prompt>),
    /// Something waits, but cannot be read. Without `keys`, a person has asked for the keypad.
    Screen {
        picture: String,
        keys: Option<Fallback>,
    },
}

impl Subject {
    pub fn is_like(&self, other: &Subject) -> bool {
        match (self, other) {
            (Subject::Screen { picture: a, .. }, Subject::Screen { picture: b, .. }) => {
                self.is_keypad() == other.is_keypad()
                    && without_animation(a) == without_animation(b)
            }
            _ => self == other,
        }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        match self {
            Subject::Prompt(prompt) => Some(prompt),
            Subject::Screen { .. } => None,
        }
    }

    /// What it asks, without its options. The keypad asks nothing.
    pub fn text(&self) -> String {
        match self {
            Subject::Prompt(prompt) => format!("{}\n{}", prompt.context, prompt.question),
            Subject::Screen { keys: None, .. } => String::new(),
            Subject::Screen { picture, .. } => picture.clone(),
        }
    }

    pub fn is_keypad(&self) -> bool {
        matches!(self, Subject::Screen { keys: None, .. })
    }

    /// This subject as it now stands, if `fresh` still shows it.
    pub fn refreshed(&self, fresh: &Subject) -> Option<Subject> {
        let (Subject::Prompt(shown), Subject::Prompt(fresh)) = (self, fresh) else {
            return self.is_like(fresh).then(|| self.clone());
        };
        let mut shown = shown.clone();
        if shown.context_hidden && is_folded_anew(&shown.context, &fresh.context) {
            shown.context.clone_from(&fresh.context);
        }
        Some(Subject::Prompt(Box::new(shown.refreshed(fresh)?)))
    }

    /// Whether text has been typed into it since `earlier`, or has come into view or left it.
    pub fn reads_otherwise(&self, earlier: &Subject) -> bool {
        self.prompt().zip(earlier.prompt()).is_some_and(|(now, then)| {
            now.typed.as_deref().unwrap_or("") != then.typed.as_deref().unwrap_or("")
                || is_folded_anew(&now.context, &then.context)
        })
    }

    pub fn ticks(&self) -> BTreeSet<usize> {
        let options = self.prompt().into_iter().flat_map(|prompt| prompt.options.iter());
        let ticked = options.enumerate().filter(|(_, o)| o.checked == Some(true));
        ticked.filter(|(_, option)| option.role == Role::Plain).map(|(index, _)| index).collect()
    }
}

/// Whether rows have only moved behind a count of hidden rows, or out from behind it. Gemini CLI
/// lays a tall dialog out twice.
fn is_folded_anew(one: &str, other: &str) -> bool {
    let [mut fewer, mut more]: [Vec<&str>; 2] = [one, other].map(|text| text.lines().collect());
    if fewer.len() > more.len() {
        std::mem::swap(&mut fewer, &mut more);
    }
    let moved = more.len() - fewer.len();
    let Some(at) = fewer.iter().zip(&more).position(|(a, b)| a != b) else { return false };
    let split = |row: &str| {
        let (digits, words): (String, String) = row.chars().partition(char::is_ascii_digit);
        Some((digits.parse::<usize>().ok()?, words))
    };
    let counts_them = |row: &str| {
        split(row).zip(split(fewer[at])).is_some_and(|((shown, words), (folded, same))| {
            words == same && folded.checked_sub(moved) == Some(shown)
        })
    };
    moved > 0
        && fewer[at + 1..] == more[at + moved + 1..]
        && (counts_them(more[at]) || counts_them(more[at + moved]))
}

#[cfg(test)]
mod tests {
    use super::is_folded_anew;

    #[test]
    fn only_rows_that_the_count_accounts_for_are_the_same_text() {
        let cases = [
            ("Shell\n... 36 hidden\nb\nc", "Shell\n... 37 hidden\nc", true),
            ("a\nb\nc\n… +2 lines", "a\n… +4 lines", true),
            ("... 36 hidden\nb\nc", "... 38 hidden\nc", false),
            ("... 36 hidden\nb\nc", "... 37 hidden\nd", false),
            ("... 36 hidden\nc", "... 37 hidden\nc", false),
            ("... 36 hidden\nc", "... 36 hidden\nc\nd", false),
        ];
        for (one, other, is_same) in cases {
            assert_eq!([is_folded_anew(one, other), is_folded_anew(other, one)], [is_same; 2]);
        }
    }
}
