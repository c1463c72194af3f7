//! This module knows the ways in which a line lists its answers, and takes such a list apart.

use std::collections::BTreeSet;

use once_cell::sync::Lazy;
use regex::Regex;

use super::keyed;
use super::keys_in_labels::behind_labels;
use super::typed::ARROWS;
use crate::profile::with_common_letters;
use crate::read::scene::Scene;

/// The text to type for each answer, and its label.
pub(super) type Answers = Vec<(String, String)>;

/// The pattern of what may follow the answers: a default or a legend, punctuation, and a few typed
/// characters or a word.
const END: &str = r"(?:\s*[\[(][^\])]{0,20}[\])]|\? \([^()]{4,30}\)|[?:]\s*[\[(](?:default:? )?'?[A-Za-z]{1,3}'?[\])]|\s*\((?:\w =|default) [^)]*\))?[\s?:>›‣»…=？：ARROWS-]*(?:(?:[‣›·] )?(?:true|false))?(?<typed>[\w?/]{0,3}|[a-z]{4,12})\.?\s*$";

/// The pattern of a default that ends a list, within its brackets.
const INNER_DEFAULT: &str = r"[,;] ?(?i:default|기본값?)(?: is|:| ?=)? ?[A-Za-z가-힣]{1,3}";

fn pattern(answers: &str) -> Regex {
    let end = with_common_letters(END).replace("ARROWS", ARROWS);
    Regex::new(&format!("(?<answers>{answers}){end}")).expect("a valid pattern")
}

/// This matches lists such as `[y/N]`, `(yes/no/[fingerprint])`, `[y,n,q,?]`, `('y' or 'n')`, `(y-n)`,
/// `(y/n, default: n)` and `y/(n)`.
static LISTED: Lazy<Regex> = Lazy::new(|| {
    let word = r#"(?:[\[<'"]?[A-Za-z0-9가-힣]{1,12}[\]>'"]?|\([a-z]\)[a-z]+|[a-z][\[(][a-z]+[\])]|\^[A-Z]|C-[a-z]|[?/!.])"#;
    let list = format!(r"{word}(?:(?: ?[/,|] ?| or | 또는 ){word})+(?:{INNER_DEFAULT})?");
    pattern(&format!(
        r"[\[({{（] ?{list} ?[\])}}）]|<(?i:y(?:es)?[/|]no?)>|(?i:(?-u:\b)y(?:es)?(?:/| or )(?:no?|[\[(]no?[\])])|[\[(]y(?:es)?[\])]/no?|\(y-n\))"
    ))
});
/// This matches marked letters, as in `(Y)es/(N)o/(D)on't ask again` and `[y]es, [n]o, [A]ll`.
static MARKED: Lazy<Regex> = Lazy::new(|| {
    let answer =
        r#"[A-Z]?[a-z]*[\[(][A-Za-z][\])][A-Za-z']*(?: [A-Za-z']+| "[^"(\[]*")*(?:/\[[↵⏎]\])?"#;
    pattern(&format!(r"{answer}(?:(?: ?[/|] ?|, ?(?:or )?| or | +){answer})+\)?"))
});
/// This matches a list in which letters have their meaning, as in `(a=all/y/N)` and `(y:Yes n:No)`.
static EXPLAINED: Lazy<Regex> = Lazy::new(|| {
    let answer = r"[A-Za-z](?:[=:][A-Za-z가-힣]+)?";
    pattern(&format!(r"[\[(]{answer}(?:(?: ?[/,|] ?| ){answer})+[\])]"))
});
/// This matches a legend alone, as in `(y = yes [default], n = no, q = quit)`.
static LEGEND: Lazy<Regex> =
    Lazy::new(|| pattern(r"\([A-Za-z] = [^,;()]+(?:[,;] [A-Za-z] = [^,;()]+)+\)"));
/// This matches runs of letters that end in a key for help, such as `(yNxh)` and `[Ynesfdaq?]`.
static RUN_TOGETHER: Lazy<Regex> = Lazy::new(|| pattern(r"[\[(][A-Za-z]{2,11}[hH?][\])]"));
/// This matches runs of letters that start with yes and no, such as `[yn]`, `[Ynaqdhm]`, `[ynq?]` and `[nyae]`.
static YES_NO_FIRST: Lazy<Regex> =
    Lazy::new(|| pattern(r"[\[(](?:[Yy][Nn][a-z]{0,9}\??|ny[adeq]{1,4})[\])]|\[ny\]"));

/// This matches words whose one capital is their key, as in `Date/Frm/siZe`.
static CAPITALS: Lazy<Regex> =
    Lazy::new(|| pattern(r"(?-u:\b)[a-z]*[A-Z][a-z]*(?:/[a-z]*[A-Z][a-z]*){3,}"));

/// Returns the byte at which the list starts, its answers, and what has been typed behind it.
/// `has_mark` says that a prompt library has drawn the line.
pub(super) fn find<'t>(
    scene: &Scene,
    text: &'t str,
    has_mark: bool,
) -> Option<(usize, Answers, &'t str)> {
    let with = |regex: &Regex, split: &dyn Fn(&str) -> Option<Answers>| {
        let found = regex.captures(text)?;
        let answers = found.name("answers")?;
        let (all, typed) = (split(answers.as_str())?, found.name("typed")?.as_str());
        let may_be_typed = typed.chars().count() <= 3 || all.iter().any(|(word, _)| word == typed);
        may_be_typed.then_some((answers.start(), all, typed))
    };
    // A pattern may explain only the end of a list.
    let is_whole = |(start, all, _): &(usize, Answers, &str)| {
        !text[..*start].ends_with(", ")
            && keyed::find(text).is_none_or(|list| list.entries.len() <= all.len())
    };
    // The other patterns would take each key for the start of the label behind it.
    if behind_labels(text).is_some() {
        return in_any_notation(scene, text);
    }
    // Anywhere else, words with capitals between slashes are a path.
    let takes_one_key =
        scene.facts.alternate_screen == Some(true) && text.trim_end().ends_with("?:");
    with(&LISTED, &|answers| listed(scene, answers))
        .or_else(|| with(&MARKED, &marked).filter(is_whole))
        .or_else(|| with(&EXPLAINED, &|answers| explained(scene, answers)))
        .or_else(|| with(&LEGEND, &|answers| legend(scene, answers)))
        .or_else(|| with(&YES_NO_FIRST, &each_letter))
        .or_else(|| with(&RUN_TOGETHER, &run_together).filter(|_| has_mark || text.contains("?]")))
        .or_else(|| with(&CAPITALS, &by_capitals).filter(|_| takes_one_key))
        .or_else(|| in_any_notation(scene, text))
}

/// Reads keys that are explained at the end of the line. Unless they are marked within their words
/// or have a yes and a no, they may be shortcuts beside a text.
fn in_any_notation<'t>(scene: &Scene, text: &'t str) -> Option<(usize, Answers, &'t str)> {
    static AFTER_LIST: Lazy<Regex> = Lazy::new(|| pattern(r"^[\])]?"));
    let list = keyed::find(text)?;
    let typed = AFTER_LIST.captures(&text[list.span.end..])?.name("typed")?.as_str();
    let keys = || list.entries.iter().map(|(key, _)| key.as_str());
    let is_whole = (list.is_marked || scene.has_yes_and_no(keys()))
        && typed.chars().count() <= 3
        && !text.trim_end().ends_with(',')
        && !text[..list.span.start].ends_with(", ")
        && keys().all(|key| !key.is_empty() && !key.starts_with(char::is_numeric));
    // A request such as `Press y to deploy or n to abort` is its own question.
    let start = if text[..list.span.start].contains(['?', ':']) || list.is_marked {
        list.span.start
    } else {
        list.span.end
    };
    let answers = if list.is_marked { in_small_letters(list.entries) } else { list.entries };
    is_whole.then_some((start, answers, typed))
}

/// Where all keys are capitals only because their words start with them, the small letters are meant.
fn in_small_letters(mut answers: Answers) -> Answers {
    let is_capital_of_word = |(letter, label): &(String, String)| {
        letter == "?" || letter.starts_with(char::is_uppercase) && label.contains(letter)
    };
    if answers.iter().all(is_capital_of_word) {
        answers.iter_mut().for_each(|(letter, _)| letter.make_ascii_lowercase());
    }
    answers
}

fn listed(scene: &Scene, answers: &str) -> Option<Answers> {
    static DEFAULT: Lazy<Regex> =
        Lazy::new(|| Regex::new(&format!("{INNER_DEFAULT} ?$")).expect("a valid pattern"));
    let inner = (answers.strip_prefix(['[', '(', '<', '{', '（']))
        .and_then(|rest| rest.strip_suffix([']', ')', '>', '}', '）']));
    let inner = DEFAULT.replace(inner.unwrap_or(answers), "");
    if scene.profile.line.no_list.matches(&inner) {
        return None;
    }
    let inner = if inner.contains(',') { inner.replace(" or ", ",") } else { inner.into_owned() };
    let separators = [",", "|", " or ", " 또는 ", "-"];
    let separator = separators.into_iter().find(|own| inner.contains(own)).unwrap_or("/");
    // Brackets mark the default, or stand for free text such as a fingerprint.
    let is_answer = |word: &&str| !word.starts_with('[') || word.len() <= "[yes]".len();
    let names_key = |word: &str| scene.profile.line.key_name.matches(word);
    let words =
        inner.split(separator).map(str::trim).filter(is_answer).filter(|word| !names_key(word));
    let answer = |word: &str| {
        let word = word.trim_matches(['[', ']', '(', ')', '<', '>', '\'', '"']);
        // In `[Yy/Nn]`, each letter stands in both cases.
        let word = match word.as_bytes() {
            [big, small] if big.is_ascii_uppercase() && big.to_ascii_lowercase() == *small => {
                &word[1..]
            }
            _ => word,
        };
        // In `(p)rimary`, `e[dit]` and `n(no)`, the first letter is what to type.
        let (first, rest) = word.split_once([')', '[', '(']).unwrap_or((word, ""));
        let is_whole = word.contains('(') && rest.starts_with(first);
        (first.to_owned(), if is_whole { rest.to_owned() } else { format!("{first}{rest}") })
    };
    let mut answers: Answers = words.map(answer).collect();
    // A list that has each of its letters in both cases takes either.
    let small: BTreeSet<String> = answers.iter().map(|(word, _)| word.to_lowercase()).collect();
    if small.len() * 2 == answers.len() {
        answers.retain(|(word, _)| small.contains(word));
    }
    let words = answers.iter().map(|(word, _)| word.as_str());
    let are_letters =
        words.clone().all(|word| word.len() == 1 && !word.starts_with(char::is_numeric));
    // Anything else may be a path or a fraction.
    // Letters in quotes may be a list that a script has printed.
    (are_letters && !answers.is_empty() && !inner.contains(['\'', '"'])
        || scene.has_yes_and_no(words))
    .then_some(answers)
}

fn marked(answers: &str) -> Option<Answers> {
    static ANSWER: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r#"([A-Z]?[a-z]*)[\[(]([A-Za-z])[\])]((?:[A-Za-z']| [A-Za-z']+\b(?-u:\B|\b)| "[^"]*")*)"#)
            .expect("valid")
    });
    let answers = answers.replace(" or ", ", ");
    let split = |found: regex::Captures| {
        let label = match found[3].strip_prefix(' ') {
            Some(word) if found[1].is_empty() => word.to_owned(),
            _ => format!("{}{}{}", &found[1], &found[2], &found[3]),
        };
        (found[2].to_owned(), label)
    };
    let mut answers: Answers = ANSWER.captures_iter(&answers).map(split).collect();
    // A letter that comes again at the end, alone, is the default.
    let is_default = |(letter, label): &(String, String), others: &[(String, String)]| {
        letter == label && others.iter().any(|(other, _)| other.eq_ignore_ascii_case(letter))
    };
    if answers.split_last().is_some_and(|(last, others)| is_default(last, others)) {
        answers.pop();
    }
    // In `[a]abort`, the letter stands before its word and is no part of it.
    if answers.iter().all(|(letter, label)| label.starts_with(&letter.repeat(2))) {
        answers.iter_mut().for_each(|(_, label)| _ = label.remove(0));
    }
    // In `[r] to retry or [q] to quit`, all labels start with the same link to their key.
    if answers.iter().all(|(_, label)| label.starts_with("to ")) {
        answers.iter_mut().for_each(|(_, label)| _ = label.drain(.."to ".len()));
    }
    // In `file(s) or folder(s)`, the same letter ends each word.
    let letters: BTreeSet<&String> = answers.iter().map(|(letter, _)| letter).collect();
    (letters.len() == answers.len()).then(|| in_small_letters(answers))
}

fn explained(scene: &Scene, answers: &str) -> Option<Answers> {
    let parts =
        answers[1..answers.len() - 1].split(['/', ',', '|', ' ']).filter(|own| !own.is_empty());
    let split = |part: &str| {
        let (letter, label) = part.split_once(['=', ':']).unwrap_or((part, part));
        (letter.to_owned(), label.to_owned())
    };
    let all: Answers = parts.map(split).collect();
    // Any other list may be a legend of units, as in `(s=seconds, m=minutes)`.
    let is_choice = scene.has_yes_and_no(all.iter().map(|(letter, _)| letter.as_str()));
    (is_choice && answers.contains(['=', ':'])).then_some(all)
}

fn legend(scene: &Scene, answers: &str) -> Option<Answers> {
    let entries = answers.trim_matches(['(', ')']).split([',', ';']);
    let split = |entry: &str| {
        let (letter, label) = entry.trim().split_once(" = ")?;
        Some((letter.to_owned(), label.to_owned()))
    };
    let all: Answers = entries.map(split).collect::<Option<_>>()?;
    scene.has_yes_and_no(all.iter().map(|(letter, _)| letter.as_str())).then_some(all)
}

fn run_together(answers: &str) -> Option<Answers> {
    let letters = &answers[1..answers.len() - 1];
    // A default value such as (bash) has no capital, and one such as (Ruth) reads as a word.
    let capitals = letters.chars().filter(char::is_ascii_uppercase).count();
    let is_word = letters.starts_with(char::is_uppercase) && !letters.starts_with("Yn");
    each_letter(answers).filter(|_| capitals == 1 && !is_word)
}

/// Capitals that all start their words mark nothing, and those words may be wanted whole.
fn by_capitals(answers: &str) -> Option<Answers> {
    let answer =
        |word: &str| (word.replace(char::is_lowercase, "").to_lowercase(), word.to_owned());
    let all: Answers = answers.split('/').map(answer).collect();
    let keys: BTreeSet<&String> = all.iter().map(|(key, _)| key).collect();
    let has_inner_key = all.iter().any(|(_, word)| word.starts_with(char::is_lowercase));
    (has_inner_key && keys.len() == all.len()).then_some(all)
}

fn each_letter(answers: &str) -> Option<Answers> {
    let answer = |letter: char| (letter.to_ascii_lowercase().to_string(), letter.to_string());
    Some(answers[1..answers.len() - 1].chars().map(answer).collect())
}
