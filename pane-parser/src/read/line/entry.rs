//! This module reads the entries of a printed menu: the number or letter to type, and its label.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::prompt::Choice;

/// This matches `1) `, `1. `, `1: `, `1> `, `1 - `, `(1) ` or `[1] `, at the start of a line or a column.
/// A mark may stand before the default.
static NUMBER: Lazy<Regex> = Lazy::new(|| {
    Regex::new(
        r"(?:^\s*(?:[>*] +)?|\s{2,})(?:[\[(]([0-9]{1,3})[\])]:?|([0-9]{1,3})(?:[).:>]| -))\s+",
    )
    .expect("valid")
});

/// Returns the numbered entries that make up a whole line.
pub(super) fn entries(line: &str) -> Option<Vec<Choice>> {
    let marks: Vec<_> = NUMBER.captures_iter(line).collect();
    marks.first().filter(|first| first.get_match().start() == 0)?;
    let ends = marks.iter().skip(1).map(|next| next.get_match().start()).chain([line.len()]);
    let entry = |(mark, end): (&regex::Captures, usize)| {
        let number = mark.get(1).or(mark.get(2))?.as_str();
        Some(Choice {
            label: line[mark.get_match().end()..end].trim().to_owned(),
            number: Some(number.parse().ok()?),
            word: Some(number.to_owned()),
            ..Choice::default()
        })
    };
    marks.iter().zip(ends).map(entry).collect()
}

/// Returns whether a label has run into the next entry, from which only one space parts it.
pub(super) fn has_next_entry(entry: &Choice) -> bool {
    let Some(next) = entry.number.map(|own| own + 1) else { return false };
    [format!(" {next}) "), format!(" [{next}] "), format!(" ({next}) ")]
        .iter()
        .any(|mark| entry.label.contains(mark))
}

/// Reads `a) Add`, `[a] Add`, `A - Add`, `a: Add` or `[A]dd`. A capital with a colon starts a line of
/// a log.
pub(super) fn lettered_entry(line: &str) -> Option<Choice> {
    static ENTRY: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"^(?:[\[(]?([A-Za-z])(?:[\]).]:?| -) +|([a-z]): +|[\[(](?<first>[A-Za-z])[\])])([^ ].*)")
            .expect("valid")
    });
    let found = ENTRY.captures(line.trim())?;
    let [letter, rest] = found.extract().1;
    let (label, letter) = match found.name("first") {
        // The capital is only that of the word.
        Some(_) if rest.starts_with(char::is_lowercase) => {
            (format!("{letter}{rest}"), letter.to_lowercase())
        }
        Some(_) => return None,
        // In `x: 3`, the letter is the name of a value.
        None if !has_bracket(line) && !rest.starts_with(char::is_alphabetic) => return None,
        None => (rest.to_owned(), letter.to_owned()),
    };
    Some(Choice { label, word: Some(letter), ..Choice::default() })
}

/// Returns whether a lettered entry has a mark that plain output seldom has.
pub(super) fn has_bracket(entry: &str) -> bool {
    entry.split_whitespace().next().is_some_and(|key| key.contains([')', ']', '.']))
}

/// Returns the lettered entries that the rows end in, and the index of the first. Gaps and rules may
/// stand among them. A letter that comes again belongs to an earlier menu.
pub(super) fn letters_upwards(rows: &[(usize, String)]) -> (usize, Vec<Choice>) {
    let mut options: Vec<Choice> = Vec::new();
    let mut start = rows.len();
    let texts = rows.iter().map(|(_, text)| text).enumerate().rev();
    for (at, text) in texts.filter(|(_, text)| text.contains(char::is_alphanumeric)) {
        let is_new = |own: &Choice| options.iter().all(|other| other.word != own.word);
        let Some(mut entry) = lettered_entry(text).filter(is_new) else { break };
        let behind = take_letters_behind(&mut entry);
        options.splice(0..0, [entry].into_iter().chain(behind));
        start = at;
    }
    (start, options)
}

/// Returns the entries such as `q) Quit` that end a numbered menu, and the index of the row after its
/// numbers. Rows that are indented further are the parts of its last entry.
pub(super) fn letters_under_numbers(rows: &[(usize, String)]) -> (usize, Vec<Choice>) {
    let (start, options) = letters_upwards(rows);
    let last = rows[..start].iter().rfind(|(_, text)| !text.is_empty());
    let is_aligned = |(_, last): &(usize, String)| {
        entries(last).is_some() && indent(&rows[start].1) <= indent(last) + 1
    };
    match !options.is_empty() && last.is_some_and(is_aligned) {
        true => (start, options),
        false => (rows.len(), Vec::new()),
    }
}

/// In `2) Stop   q) Quit`, the last column is an entry of its own.
pub(super) fn take_letters_behind(entry: &mut Choice) -> Vec<Choice> {
    let Some((label, rest)) = entry.label.split_once("  ") else { return Vec::new() };
    let columns = rest.split("  ").filter(|own| !own.is_empty());
    let Some(lettered) = columns.map(lettered_entry).collect() else { return Vec::new() };
    entry.label = label.to_owned();
    lettered
}

pub(super) fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// Returns the answers that a question lists after its numbers, as in `[1 - 2, all, quit]`,
/// `number or "all"` and `1-3 or q to quit`.
pub(super) fn words_beside_range(question: &str) -> impl Iterator<Item = Choice> {
    static WORDS: Lazy<Regex> = Lazy::new(|| {
        let listed = r"[\[(][0-9]+(?: ?[-/,] ?[0-9]+)+(?<listed>(?:[,/] ?[a-z]+)+)[\])]";
        let quoted = r#"[ (]or ["'](?<quoted>[a-z]+)["']\)?(?: \[\w+\])?:"#;
        let explained =
            r#"(?:, |\(|[ (]or )["']?(?<key>[A-Za-z0])["']? to (?<label>[a-z]+(?: [a-z]+)?)\)?:"#;
        Regex::new(&[listed, quoted, explained].join("|")).expect("valid")
    });
    let found = WORDS.captures(question);
    let part = |name| Some(found.as_ref()?.name(name)?.as_str());
    let (words, label) = (part("listed").or(part("quoted")).or(part("key")), part("label"));
    let words = words.unwrap_or("").split([',', '/', ' ']).filter(|word| !word.is_empty());
    words.map(move |word| Choice {
        label: label.unwrap_or(word).to_owned(),
        word: Some(word.to_owned()),
        ..Choice::default()
    })
}
