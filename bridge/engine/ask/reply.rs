//! Understands typed answers. Anything with a second reading is no answer.

use once_cell::sync::Lazy;
use pane_parser::{Answer, Choice, Kind, Meaning, Prompt, Role};
use regex::Regex;

const YES: [&str; 10] = ["y", "yes", "ok", "okay", "approve", "allow", "네", "예", "응", "승인"];
const NO: [&str; 9] = ["n", "no", "nope", "deny", "reject", "아니요", "아니오", "아니", "거부"];

/// Matches a word and a text, as in "No, use the other file". A bare space is not enough between
/// them, because "no problem" is not a refusal.
static WITH_TEXT: Lazy<Regex> = Lazy::new(|| {
    let pattern = r"(?si)^(\w+)(?:\s*[,:;.!–—]\s*|\s+-\s+|\s+(because\b))(.+)$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Reads a typed reply to a card as an answer.
pub fn understand(text: &str, prompt: &Prompt) -> Option<Answer> {
    if prompt.kind == Kind::Text {
        return Some(Answer::Give { options: Vec::new(), text: Some(text.to_owned()) });
    }
    let text = text.trim();
    if let Some(index) = option_named(text, prompt) {
        // Where the only refusal is a field for a reason, a plain no is Escape.
        let option = &prompt.options[index];
        let is_bare_no = option.role == Role::Text && option.meaning == Some(Meaning::No);
        return Some(if is_bare_no && is_one_of(text, &NO) {
            Answer::Dismiss
        } else {
            Answer::pick(index)
        });
    }
    if prompt.kind == Kind::Multi {
        let separators: &[char] =
            if text.contains(char::is_alphabetic) { &[','] } else { &[',', ' '] };
        let names = text.split(separators).filter(|name| !name.trim().is_empty());
        let options: Option<Vec<usize>> = names.map(|name| option_named(name, prompt)).collect();
        return Some(Answer::Give { options: options.filter(|o| !o.is_empty())?, text: None });
    }
    with_text(text, prompt)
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
        (_, [words]) if text.is_none() => understand(words, prompt),
        _ => None,
    }
}

/// Gives the one option that `name` can mean: by its label, its number, or a word for yes or no.
fn option_named(name: &str, prompt: &Prompt) -> Option<usize> {
    let by_label = matching(prompt, |option| plain(&option.label) == plain(name));
    let count = prompt.options.len();
    let by_number =
        plain(name).parse::<usize>().ok().filter(|n| (1..=count).contains(n)).map(|n| n - 1);
    if by_number.is_some() || !by_label.is_empty() {
        let mut candidates: Vec<usize> = by_label.into_iter().chain(by_number).collect();
        candidates.dedup();
        return only(candidates);
    }
    let meaning = match name {
        _ if prompt.kind == Kind::Multi => return None,
        yes if is_one_of(yes, &YES) => Meaning::Yes,
        no if is_one_of(no, &NO) => Meaning::No,
        _ => return None,
    };
    only(matching(prompt, |option| option.meaning == Some(meaning) && !option.lasting))
}

/// Reads a refusal with its reason, or the number of a text row with its text. "Yes, but…" is
/// neither, because it would approve what its writer wants changed.
fn with_text(text: &str, prompt: &Prompt) -> Option<Answer> {
    let parts = WITH_TEXT.captures(text)?;
    let takes_text = |option: &Choice| matches!(option.role, Role::Text | Role::TakesNote);
    let index = match &parts[1] {
        no if is_one_of(no, &NO) => only(matching(prompt, |option| {
            option.meaning == Some(Meaning::No) && takes_text(option)
        })),
        // "3.5" is a number, not option 3 with the text "5".
        _ if !text.contains(char::is_alphabetic) => None,
        name => {
            option_named(name, prompt).filter(|index| prompt.options[*index].role == Role::Text)
        }
    }?;
    let start = parts.get(2).or(parts.get(3))?.start();
    Some(Answer::Give { options: vec![index], text: Some(text[start..].to_owned()) })
}

fn matching(prompt: &Prompt, test: impl Fn(&Choice) -> bool) -> Vec<usize> {
    (0..prompt.options.len()).filter(|index| test(&prompt.options[*index])).collect()
}

fn only(candidates: Vec<usize>) -> Option<usize> {
    <[usize; 1]>::try_from(candidates).ok().map(|[index]| index)
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.contains(&plain(word).as_str())
}

/// Removes the capitals, full stops and curly apostrophes that phones add.
fn plain(text: &str) -> String {
    text.trim().trim_end_matches(['.', '!']).to_lowercase().replace('’', "'")
}

#[cfg(test)]
mod tests {
    use pane_parser::{Facts, Profiles, Screen, State, read};

    use super::*;

    fn prompt(rows: &str, footer: &str) -> Prompt {
        let rule = "─".repeat(60);
        let text =
            format!("{rule}\n Bash command\n\n Do you want to proceed?\n{rows}\n\n {footer}\n");
        let screen = Screen::decode(text.as_bytes()).unwrap();
        match read(&screen, &Facts::default(), Profiles::built_in()).state {
            State::Prompt(prompt) => *prompt,
            other => panic!("{other:?}"),
        }
    }

    fn permission() -> Prompt {
        prompt(
            " ❯ 1. Yes\n   2. Yes, and don’t ask again\n   3. No",
            "Esc to cancel · Tab to amend",
        )
    }

    fn give(options: &[usize], text: Option<&str>) -> Option<Answer> {
        Some(Answer::Give { options: options.to_vec(), text: text.map(str::to_owned) })
    }

    #[test]
    fn numbers_labels_and_plain_words_name_an_option() {
        let cases = [
            ("1", 0),
            (" Yes. ", 0),
            ("네", 0),
            ("ok", 0),
            ("yes, and don't ask again", 1),
            ("3", 2),
            ("NO!", 2),
            ("아니요", 2),
        ];
        for (text, option) in cases {
            assert_eq!(understand(text, &permission()), give(&[option], None), "{text}");
        }
    }

    #[test]
    fn a_refusal_keeps_its_reason() {
        let cases = [
            ("No, because it is prod", "because it is prod"),
            ("no because 1 fails", "because 1 fails"),
            ("no, don't", "don't"),
            ("아니요, 다른 파일로", "다른 파일로"),
        ];
        for (text, reason) in cases {
            assert_eq!(understand(text, &permission()), give(&[2], Some(reason)), "{text}");
        }
    }

    #[test]
    fn anything_with_a_second_reading_is_no_answer() {
        let cases = [
            "no problem",
            "yes?",
            "yes, but not rm",
            "1 more thing",
            "1, wait",
            "1 3",
            "0",
            "4",
            "1.5",
            "not yes",
            "",
            "👍",
        ];
        for text in cases {
            assert_eq!(understand(text, &permission()), None, "{text}");
        }
    }

    #[test]
    fn a_number_that_is_also_another_label_is_no_answer() {
        let workers = prompt(" ❯ 1. 2\n   2. 4\n   3. 8", "Enter to select · Esc to cancel");
        assert_eq!(understand("2", &workers), None);
        assert_eq!(understand("8", &workers), give(&[2], None));
    }

    #[test]
    fn a_multi_choice_takes_lists_of_numbers_or_labels() {
        let rows = " ❯ 1. [ ] Auth\n   2. [✔] Full search\n   3. [ ] Export";
        let features = prompt(rows, "Enter to select · Esc to cancel");
        for text in ["1 2", "1,2", "1, 2", "auth, full search"] {
            assert_eq!(understand(text, &features), give(&[0, 1], None), "{text}");
        }
        for text in ["yes", "1 and not 2", "1 9", ","] {
            assert_eq!(understand(text, &features), None, "{text}");
        }
    }
}
