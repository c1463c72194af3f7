//! This module reads the entries of a printed menu: the number or letter to type, and its label.

use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::entry_row::{self, Entry, has_later_number, names_key};
use super::keyed;
use crate::prompt::Choice;
use crate::read::scene::Scene;

/// Under a numbered menu, a lettered row with more words is a note.
const MAX_LABEL_WORDS: usize = 5;

/// Returns the numbered entries that make up a whole line. A mark may stand before the default.
pub(super) fn entries(line: &str) -> Option<Vec<Choice>> {
    let line = line.trim_start();
    let unmarked = ["> ", "* "].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
    let choice = |entry: Entry| Choice {
        label: entry.label.to_owned(),
        number: entry.number(),
        word: Some(entry.key.to_owned()),
        ..Choice::default()
    };
    let all = entry_row::split(unmarked, Entry::is_plainly_numbered);
    (!all.is_empty()).then(|| all.into_iter().map(choice).collect())
}

/// Returns the entries of a row that is numbered or lettered.
pub(super) fn entries_in_row(row: &str) -> Option<Vec<Choice>> {
    entries(row).or_else(|| Some(vec![lettered_entry(row)?]))
}

/// Returns whether a label has run into the next entry, so that its button would do only a part of it.
pub(super) fn has_next_entry(entry: &Choice) -> bool {
    let Some(next) = entry.number.map(|own| own + 1) else { return names_key(&entry.label) };
    [format!(" {next}) "), format!(" [{next}] "), format!(" ({next}) ")]
        .iter()
        .any(|mark| entry.label.contains(mark))
        || has_later_number(entry.number, &entry.label)
}

/// Reads `a) Add`, `[a] Add`, `A - Add`, `a: Add`, `[A]dd` or `e(x)it`. A capital with a colon starts
/// a line of a log.
pub(super) fn lettered_entry(line: &str) -> Option<Choice> {
    static ENTRY: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"^(?:[\[(]?([A-Za-z!])(?:[\]).]:?| -) +|([a-z]): +|(?<start>[A-Za-z]{0,2})[\[(](?<first>[A-Za-z])[\])])(?<rest>[^ ].*)")
            .expect("valid")
    });
    let found = ENTRY.captures(line.trim())?;
    let letter = found.get(1).or(found.get(2)).or(found.name("first"))?.as_str();
    let rest = &found["rest"];
    let label = match found.name("first") {
        Some(_) if rest.starts_with(char::is_lowercase) => {
            format!("{}{letter}{rest}", &found["start"])
        }
        Some(_) => return None,
        // In `x: 3`, the letter is the name of a value.
        None if !has_bracket(line) && !rest.starts_with(char::is_alphabetic) => return None,
        None => rest.to_owned(),
    };
    Some(Choice { label, word: Some(letter.to_owned()), ..Choice::default() })
}

/// Returns the signs around the key that a row starts with.
fn signs(row: &str) -> String {
    let key = row.split_whitespace().next().unwrap_or("");
    key.chars().filter(|own| !own.is_alphanumeric()).collect()
}

/// Returns whether a lettered entry has a mark that plain output seldom has.
pub(super) fn has_bracket(entry: &str) -> bool {
    signs(entry).contains([')', ']', '.'])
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
        let behind = take_letters_behind(&mut entry, text);
        options.splice(0..0, [entry].into_iter().chain(behind));
        start = at;
    }
    // Rows such as `f(x)dx` are a menu only beside an entry that starts with its key.
    let has_inner_key = |(_, text): &(usize, String)| {
        text.split_whitespace()
            .next()
            .is_none_or(|own| own.find(['(', '[']).is_some_and(|at| at > 0))
    };
    match options.iter().any(has_next_entry) || rows[start..].iter().all(has_inner_key) {
        true => (rows.len(), Vec::new()),
        false => (start, options),
    }
}

/// Returns the entries such as `q) Quit` that end a numbered menu, and the index of the row after its
/// numbers. Rows that are indented further are the parts of its last entry. A note such as
/// `[i] Leave it empty for the first` has other signs than the numbers, or is a sentence.
pub(super) fn letters_under_numbers(rows: &[(usize, String)]) -> (usize, Vec<Choice>) {
    let (start, options) = letters_upwards(rows);
    let last = rows[..start].iter().rfind(|(_, text)| !text.is_empty());
    let is_aligned = |(_, last): &(usize, String)| {
        let first = &rows[start].1;
        entries(last).is_some() && indent(first) <= indent(last) + 1 && signs(first) == signs(last)
    };
    let is_short =
        |own: &Choice| own.label.split(' ').count() <= MAX_LABEL_WORDS && !own.label.contains(',');
    match !options.is_empty() && options.iter().all(is_short) && last.is_some_and(is_aligned) {
        true => (start, options),
        false => (rows.len(), Vec::new()),
    }
}

/// In `2) Stop   q) Quit`, the last column is an entry of its own, since it has the signs that its `row`
/// starts with. A letter with a dot may be a name's initial.
pub(super) fn take_letters_behind(entry: &mut Choice, row: &str) -> Vec<Choice> {
    let Some((label, rest)) = entry.label.split_once("  ") else { return Vec::new() };
    let is_alike = |column: &str| signs(column) == signs(row) && signs(column) != ".";
    let columns = rest.split("  ").filter(|own| !own.is_empty());
    let read = |column| lettered_entry(column).filter(|_| is_alike(column));
    let Some(lettered) = columns.map(read).collect() else { return Vec::new() };
    entry.label = label.to_owned();
    lettered
}

pub(super) fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// Returns two or more letters that a question explains, as in `or 'n' to skip it, or 'q' to quit`.
pub(super) fn letters_explained_in(question: &str) -> Option<Vec<Choice>> {
    let choice = |(key, label): (String, String)| {
        let is_letter = key.len() == 1 && key.starts_with(char::is_alphabetic);
        is_letter.then(|| Choice { label, word: Some(key), ..Choice::default() })
    };
    keyed::find(question)?.entries.into_iter().map(choice).collect()
}

/// Returns the word with a marked letter that a question ends in, as in `Number or (A)bort?`.
pub(super) fn letter_marked_in(question: &str) -> Option<Choice> {
    let (_, last) = question.trim_end_matches(['?', ':']).rsplit_once(" or ")?;
    let entry = lettered_entry(last).filter(|_| !last.contains(' '))?;
    Some(Choice { word: entry.word.as_deref().map(str::to_lowercase), ..entry })
}

/// Returns the answers that a question lists after its numbers, as in `[1 - 2, all, quit]`, `[12?q]`,
/// `number or "all"`, `1-3 or q to quit`, `(q=quit)`, `(취소: q)` and `or Enter to skip`.
pub(super) fn words_beside_range<'t>(
    scene: &Scene,
    question: &'t str,
) -> impl Iterator<Item = Choice> + use<'t> {
    static WORDS: Lazy<Regex> = Lazy::new(|| {
        let listed = r"[\[(][0-9]+(?: ?[-/,] ?[0-9]+)+(?<listed>(?:[,/] ?[a-z]+)+)[\])]";
        let run_together = r"\[12[3-9]*\??(?<letter>[a-z])\]";
        let quoted = r#"[ (]or ["'](?<quoted>[a-z]+)["']\)?(?: \[\w+\])?:"#;
        let explained = r#"(?:, |\(|[ (]or )["']?(?<key>[A-Za-z0])["']? (?:to|for) (?<label>[a-z]+(?: [a-z]+)?)[)\]]?:"#;
        let key_first = r"\((?<first>[A-Za-z0]) ?[:=] ?(?<behind>[a-z가-힣]{2,})\) ?:";
        let key_last = r"\((?<before>[가-힣]{2,}) ?[:=] ?(?<last>[A-Za-z0])\) ?:";
        let enter = r"(?:, |\(|[ (]or )(?:hit |press )?[<\[]?(?i:enter|return)[>\]]? to (?<empty>[a-z]+)\)?:";
        Regex::new(&[listed, run_together, quoted, explained, key_first, key_last, enter].join("|"))
            .expect("valid")
    });
    // The same brackets may hold a default or an example, and Enter may only confirm a number.
    let is_offered = |own: &Captures| {
        let label = own.name("behind").or(own.name("before")).or(own.name("empty"));
        label.is_none_or(|label| scene.profile.line.way_out.matches(label.as_str()))
    };
    let found = WORDS.captures(question).filter(is_offered);
    let part = |name| Some(found.as_ref()?.name(name)?.as_str());
    let words = ["listed", "letter", "quoted", "key", "first", "last"].into_iter().find_map(part);
    let label = ["label", "behind", "before", "empty"].into_iter().find_map(part);
    let words = words.unwrap_or("").split([',', '/', ' ']).filter(|word| !word.is_empty());
    words.chain(part("empty").map(|_| "")).map(move |word| Choice {
        label: label.unwrap_or(word).to_owned(),
        word: Some(word.to_owned()),
        ..Choice::default()
    })
}
