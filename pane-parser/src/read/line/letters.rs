//! This module reads a line that names its answers: `[y/N]`, `[y,n,q,a]`, `(Y)es/(N)o`, "type yes".

use std::collections::BTreeSet;

use once_cell::sync::Lazy;
use regex::Regex;

use super::{CursorLine, keyed, split_typed};
use crate::prompt::{Choice, Kind, Prompt};
use crate::read::scene::Scene;
use crate::read::waiting;

/// The text to type for each answer, and its label.
type Answers = Vec<(String, String)>;

/// The pattern of what may follow the answers: a default or a legend, punctuation, and a few typed
/// characters or a word.
const END: &str = r"(?:\s*[\[(][^\])]{0,20}[\])]|[?:]\s*[\[(](?:default:? )?'?[A-Za-z]{1,3}'?[\])]|\s*\((?:\w =|default) [^)]*\))?[\s?:>›‣»…-]*(?:(?:[‣›·] )?(?:true|false))?(?<typed>[\w?/]{0,3}|[a-z]{4,12})\s*$";

/// The letters of the common keyboards. With all of Unicode's, these patterns take 2.7 MB.
const LETTER: &str = "[0-9A-Za-z_À-ɏΑ-ԯㄱ-ㆎ가-힣ぁ-ヺ一-鿿]";

fn pattern(answers: &str) -> Regex {
    let end = END.replace(r"\w", LETTER);
    Regex::new(&format!("(?<answers>{answers}){end}")).expect("a valid pattern")
}

/// This matches lists such as `[y/N]`, `(yes/no/[fingerprint])`, `[y,n,q,?]`, `(y or n)`, `(y-n)`
/// and `y/(n)`.
static LISTED: Lazy<Regex> = Lazy::new(|| {
    let word = r"(?:[\[<]?[A-Za-z0-9가-힣]{1,12}[\]>]?|\([a-z]\)[a-z]+|[a-z][\[(][a-z]+[\])]|\^[A-Z]|[?/!.])";
    pattern(&format!(
        r"[\[(] ?{word}(?:(?: ?[/,|] ?| or ){word})+ ?[\])]|<(?i:y(?:es)?[/|]no?)>|(?i:(?-u:\b)y(?:es)?/(?:no?|[\[(]no?[\])])|[\[(]y(?:es)?[\])]/no?|\(y-n\))"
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
    let answer = r"[A-Za-z](?:[=:][A-Za-z]+)?";
    pattern(&format!(r"[\[(]{answer}(?:(?: ?[/,|] ?| ){answer})+[\])]"))
});
/// This matches a legend alone, as in `(y = yes [default], n = no, q = quit)`.
static LEGEND: Lazy<Regex> =
    Lazy::new(|| pattern(r"\([A-Za-z] = [^,;()]+(?:[,;] [A-Za-z] = [^,;()]+)+\)"));
/// This matches runs of letters that end in a key for help, such as `(yNxh)` and `[Ynesfdaq?]`.
static RUN_TOGETHER: Lazy<Regex> = Lazy::new(|| pattern(r"[\[(][A-Za-z]{2,11}[hH?][\])]"));
/// This matches runs of letters that start with yes and no, such as `[yn]`, `[Ynq]` and `[nyae]`.
static YES_NO_FIRST: Lazy<Regex> =
    Lazy::new(|| pattern(r"[\[(](?:[Yy][Nn]|ny[adeq])[adeq]{0,3}[\])]|\[ny\]"));

pub(super) fn read(
    scene: &Scene,
    cursor_line: &CursorLine,
    above: &[(usize, String)],
) -> Option<Prompt> {
    let mut prompt = named(scene, cursor_line).or_else(|| unnamed(scene, cursor_line, above))?;
    // A library that hides the cursor takes one key, and shows its default where that would go.
    if cursor_line.has_mark && scene.facts.cursor_visible == Some(false) {
        let wording = &scene.profile.line;
        let is_default =
            |typed: &&mut String| wording.yes_word.matches(typed) || wording.no_word.matches(typed);
        prompt.typed.iter_mut().filter(is_default).for_each(String::clear);
    }
    let is_answered = prompt.typed.as_deref() != Some("");
    // Enter moves the cursor on, so only the system can tell that such a line still waits.
    let waits_for_key = (scene.facts.reading(), scene.facts.echo()) == (Some(true), Some(true))
        || scene.facts.line_mode() == Some(false)
            && waiting::is_blocked(scene)
            && waiting::has_question_above_cursor(scene);
    if cursor_line.on_next_row && (is_answered || !scene.facts.waits_for_line() && !waits_for_key) {
        return scene.reject("the cursor has left the question");
    }
    if is_answered && scene.cursor.is_none() {
        return scene.reject("the question has an answer after it");
    }
    scene.supports("the cursor stands after a question that names its answers");
    Some(prompt)
}

fn named(scene: &Scene, cursor_line: &CursorLine) -> Option<Prompt> {
    let text = cursor_line.text.as_str();
    let with = |regex: &Regex, split: &dyn Fn(&str) -> Option<Answers>| {
        let found = regex.captures(text)?;
        let answers = found.name("answers")?;
        let (all, typed) = (split(answers.as_str())?, found.name("typed")?.as_str());
        let may_be_typed = typed.chars().count() <= 3 || all.iter().any(|(word, _)| word == typed);
        may_be_typed.then_some((answers.start(), all, typed))
    };
    let (start, answers, typed) = with(&LISTED, &|answers| listed(scene, answers))
        .or_else(|| with(&MARKED, &marked))
        .or_else(|| with(&EXPLAINED, &|answers| explained(scene, answers)))
        .or_else(|| with(&LEGEND, &|answers| legend(scene, answers)))
        .or_else(|| with(&YES_NO_FIRST, &each_letter))
        .or_else(|| {
            with(&RUN_TOGETHER, &run_together)
                .filter(|_| cursor_line.has_mark || text.contains("?]"))
        })
        .or_else(|| in_any_notation(scene, text))?;
    if text[..start].ends_with(", ") && text[..start].contains(['(', '[']) {
        return scene.reject("the question has more answers than could be read");
    }
    let question = text[..start].trim_start_matches("? ").trim_end_matches(['(', '[', ' ']).trim();
    let wording = &scene.profile.line;
    let yes = answers.iter().find(|(word, _)| wording.yes_word.matches(word));
    let no = answers.iter().find(|(word, _)| wording.no_word.matches(word));
    // In `y to delete it, n to keep it`, only the labels say what the letters do, unless the
    // question has kept them.
    let is_plain = |(word, label): &(String, String)| {
        let first = label.split(' ').next().unwrap_or("");
        word == label || wording.yes_word.matches(first) || wording.no_word.matches(first)
    };
    if let (2, Some((yes, _)), Some((no, _))) = (answers.len(), yes, no)
        && answers.iter().all(|own| is_plain(own) || question.contains(&own.1))
    {
        // The capital only marks the default, unless both have one.
        let capitals = [yes, no].iter().all(|word| word.starts_with(char::is_uppercase));
        let form = |word: &String| {
            let is_listed =
                ["/", "|"].iter().any(|mark| text.contains(&format!("{yes}{mark}{no}")));
            if capitals && (is_listed || text.contains(&format!("'{yes}'"))) {
                word.clone()
            } else {
                word.to_lowercase()
            }
        };
        // Some libraries for Node.js compare the answer with the very letter that they show.
        let is_exact = yes == "Y" && waiting::has_event_loop(scene) && !cursor_line.has_mark;
        let yes = if is_exact { yes.clone() } else { form(yes) };
        return Some(confirm(question, &yes, &form(no), typed));
    }
    // A lone capital for yes or no marks the default. Any other may be a key of its own.
    let capitals = answers.iter().filter(|(word, _)| word.starts_with(char::is_uppercase)).count();
    let is_default = |word: &str| {
        capitals == 1
            && ["Y", "N"].contains(&word)
            && answers.iter().all(|(other, _)| *other != word.to_lowercase())
    };
    let choice = |(word, label): (String, String)| Choice {
        description: wording.letters.get(&word).cloned(),
        lasting: wording.lasting_letters.contains(&word) || wording.for_all.matches(&label),
        word: Some(if is_default(&word) { word.to_lowercase() } else { word }),
        label,
        ..Choice::default()
    };
    Some(Prompt {
        question: question.to_owned(),
        options: answers
            .iter()
            .cloned()
            .map(|own| if own.0 == own.1 { with_legend(own, text, start) } else { own })
            .map(choice)
            .collect(),
        typed: Some(typed.to_owned()),
        ..Prompt::default()
    })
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
        && !text[..list.span.start].ends_with(", ")
        && keys().all(|key| key.len() == 1 && !key.starts_with(char::is_numeric));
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

/// Takes a letter's label from a legend behind the list, which starts at byte `start`, or from the
/// question before it.
fn with_legend((word, label): (String, String), text: &str, start: usize) -> (String, String) {
    let (question, legend) = text.split_at(start);
    let mut entries =
        legend.split(['(', ';', ')']).filter_map(|entry| entry.trim().split_once(" = "));
    let behind = entries.find(|(letter, _)| *letter == word).map(|(_, meaning)| meaning.to_owned());
    let before = || {
        let mut entries = keyed::find(question)?.entries.into_iter();
        entries.rfind(|(key, _)| key.eq_ignore_ascii_case(&word)).map(|(_, meaning)| meaning)
    };
    let meaning = behind.or_else(before);
    (word, meaning.unwrap_or(label))
}

/// Reads a yes-or-no question whose answers are known from its wording.
fn unnamed(scene: &Scene, cursor_line: &CursorLine, above: &[(usize, String)]) -> Option<Prompt> {
    let wording = &scene.profile.line;
    let (question, typed) = split_typed(scene, cursor_line);
    let takes_text =
        question.rsplit_once(" or ").is_some_and(|(_, last)| wording.wants_text.matches(last));
    if wording.yes_no.matches(question) && !takes_text {
        // A default that is spelt out may have to be typed so.
        let default = question.trim_end_matches([':', ']', ')']).to_lowercase();
        let is_spelt = default.ends_with("yes") || default.ends_with("no");
        let (yes, no) = if is_spelt { ("yes", "no") } else { ("y", "n") };
        return Some(confirm(question, yes, no, typed));
    }
    let recent = above.iter().rev().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty());
    let mut said = [question].into_iter().chain(recent.clone().take(1));
    let rule = said.find_map(|text| wording.type_yes.find(text))?.as_str();
    if !question.ends_with([':', '?', '>']) && !scene.facts.waits_for_line() {
        return None;
    }
    let yes = if rule.contains("YES") {
        "YES"
    } else if rule.contains("Yes") {
        "Yes"
    } else {
        "yes"
    };
    let asked = [question].into_iter().chain(recent.take(4)).find(|text| text.contains('?'));
    let mut prompt = confirm(asked.unwrap_or(question).trim(), yes, "no", typed);
    if asked.is_some_and(|asked| asked != question) {
        prompt.options[0].description = Some(format!("{question} {yes}"));
    }
    Some(prompt)
}

fn confirm(question: &str, yes: &str, no: &str, typed: &str) -> Prompt {
    let choice = |(label, word): (&str, &str)| Choice {
        label: label.to_owned(),
        word: Some(word.to_owned()),
        ..Choice::default()
    };
    Prompt {
        kind: Kind::Confirm,
        question: question.to_owned(),
        options: [("Yes", yes), ("No", no)].map(choice).into(),
        typed: Some(typed.to_owned()),
        ..Prompt::default()
    }
}

fn listed(scene: &Scene, answers: &str) -> Option<Answers> {
    let inner =
        answers.strip_prefix(['[', '(', '<']).and_then(|rest| rest.strip_suffix([']', ')', '>']));
    let inner = inner.unwrap_or(answers);
    let separator = [",", "|", " or ", "-"].into_iter().find(|s| inner.contains(s)).unwrap_or("/");
    // Brackets mark the default, or stand for free text such as a fingerprint.
    let is_answer = |word: &&str| !word.starts_with('[') || word.len() <= "[yes]".len();
    let names_key = |word: &str| scene.profile.line.key_name.matches(word);
    let words =
        inner.split(separator).map(str::trim).filter(is_answer).filter(|word| !names_key(word));
    let answer = |word: &str| {
        let word = word.trim_matches(['[', ']', '(', ')', '<', '>']);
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
    (are_letters && !answers.is_empty() || scene.has_yes_and_no(words)).then_some(answers)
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
    Some(in_small_letters(answers))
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

fn each_letter(answers: &str) -> Option<Answers> {
    let answer = |letter: char| (letter.to_ascii_lowercase().to_string(), letter.to_string());
    Some(answers[1..answers.len() - 1].chars().map(answer).collect())
}
