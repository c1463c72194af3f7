//! Understands typed answers. Anything with a second reading is no answer.

#[cfg(test)]
mod tests;
mod words;

use once_cell::sync::Lazy;
use pane_parser::{Answer, Choice, Kind, Meaning, Prompt, Role};
use regex::Regex;
pub use words::meaning;
use words::plain;

/// Matches a word and a text, as in "4: purple".
static WITH_TEXT: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?s)^(\w+)(?:\s*[,:;.!–—]\s*|\s+-\s+)(.+)$").expect("a valid pattern")
});

/// Reads a typed reply to a card as an answer. With `takes_messages`, a refusal may have a reason
/// although its option has no field for one.
pub fn understand(text: &str, prompt: &Prompt, takes_messages: bool) -> Option<Answer> {
    if prompt.kind == Kind::Text {
        return Some(Answer::Give { options: Vec::new(), text: Some(text.to_owned()) });
    }
    let text = text.trim();
    if let Some(index) = option_named(text, prompt) {
        // Where the only refusal is a field for a reason, a plain no is Escape.
        let option = &prompt.options[index];
        let is_bare_no = option.role == Role::Text && option.meaning == Some(Meaning::No);
        return Some(if is_bare_no && meaning(text) == Some(Meaning::No) {
            Answer::Dismiss
        } else {
            Answer::pick(index)
        });
    }
    if prompt.kind == Kind::Multi {
        let are_numbers =
            text.split([',', ' ']).all(|own| own.is_empty() || words::number(own).is_some());
        let separators: &[char] = if are_numbers { &[',', ' '] } else { &[','] };
        let names = text.split(separators).filter(|name| !name.trim().is_empty());
        let options: Option<Vec<usize>> = names.map(|name| option_named(name, prompt)).collect();
        return Some(Answer::Give { options: options.filter(|o| !o.is_empty())?, text: None });
    }
    let (index, text) = match words::reason(text) {
        Some(reason) => (refusal_with_reason(prompt, takes_messages)?, reason),
        None => text_for_row(text, prompt)?,
    };
    Some(Answer::Give { options: vec![index], text: Some(text.to_owned()) })
}

/// Gives the one option that refuses and can pass a reason on, in its field or else as a message.
pub fn refusal_with_reason(prompt: &Prompt, takes_messages: bool) -> Option<usize> {
    let refuses = |option: &Choice| {
        option.meaning == Some(Meaning::No) && !option.lasting && option.checked.is_none()
    };
    let has_field = |option: &Choice| matches!(option.role, Role::Text | Role::TakesNote);
    only(matching(prompt, |option| refuses(option) && has_field(option)))
        .or_else(|| only(matching(prompt, refuses)).filter(|_| takes_messages))
}

/// Reads the arguments of `panetap answer` as an answer.
pub fn from_arguments(choices: &[String], text: Option<String>, prompt: &Prompt) -> Option<Answer> {
    if prompt.kind == Kind::Text {
        let text = text.or_else(|| Some(choices.join(" ")).filter(|_| !choices.is_empty()));
        return Some(Answer::Give { options: Vec::new(), text });
    }
    let named: Option<Vec<usize>> = choices.iter().map(|name| option_named(name, prompt)).collect();
    match (named, choices) {
        (Some(options), [_, ..]) => Some(Answer::Give { options, text }),
        (_, [word]) if word == "cancel" => Some(Answer::Dismiss),
        (_, [word]) if word == "more" => Some(Answer::Explore),
        (_, [word]) if word == "none" => Some(Answer::Give { options: Vec::new(), text }),
        (_, [reply]) if text.is_none() => understand(reply, prompt, false),
        _ => None,
    }
}

/// Gives the one option that `name` can mean: by its label, its number, or a word for yes or no.
fn option_named(name: &str, prompt: &Prompt) -> Option<usize> {
    let digits = words::number(name);
    // "2번" also means "twice", so it can name an option whose label is 2.
    let names = [Some(plain(name)), digits.clone()];
    let by_label = matching(prompt, |option| names.contains(&Some(plain(&option.label))));
    let number = digits.and_then(|digits| digits.parse::<usize>().ok());
    let by_number = number.filter(|n| (1..=prompt.options.len()).contains(n)).map(|n| n - 1);
    if by_number.is_some() || !by_label.is_empty() {
        let mut candidates: Vec<usize> = by_label.into_iter().chain(by_number).collect();
        candidates.dedup();
        return only(candidates);
    }
    let meaning = meaning(name).filter(|_| prompt.kind != Kind::Multi)?;
    only(matching(prompt, |option| option.meaning == Some(meaning) && !option.lasting))
}

/// Reads the number of a text row with its text. "Yes, but…" is no such thing, and is no answer at
/// all, because it would approve what its writer wants changed.
fn text_for_row<'t>(text: &'t str, prompt: &Prompt) -> Option<(usize, &'t str)> {
    // "3.5" is a number, not option 3 with the text "5".
    let parts = WITH_TEXT.captures(text).filter(|_| text.contains(char::is_alphabetic))?;
    let name = Some(&parts[1]).filter(|name| meaning(name).is_none())?;
    let index = option_named(name, prompt).filter(|at| prompt.options[*at].role == Role::Text)?;
    Some((index, parts.get(2)?.as_str()))
}

fn matching(prompt: &Prompt, test: impl Fn(&Choice) -> bool) -> Vec<usize> {
    (0..prompt.options.len()).filter(|index| test(&prompt.options[*index])).collect()
}

fn only(candidates: Vec<usize>) -> Option<usize> {
    <[usize; 1]>::try_from(candidates).ok().map(|[index]| index)
}
