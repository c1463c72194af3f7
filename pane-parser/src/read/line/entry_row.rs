//! This module splits a row of a printed menu into its entries, in whatever notation: `1) Start`,
//! `[2] Stop`, `3.종료`, `④ Log`, `q - Quit`.

use once_cell::sync::Lazy;
use regex::Regex;

/// Sentences may end in numbers that count up too, but seldom this many in one row.
const SURE_COUNT: usize = 3;

/// One entry of a row.
#[derive(Clone, Copy)]
pub(super) struct Entry<'t> {
    /// The number or letter to type.
    pub key: &'t str,
    /// The signs before and behind the key, which all entries of a menu share.
    pub signs: [&'t str; 2],
    pub label: &'t str,
    /// Whether the label follows its sign without a space.
    is_tight: bool,
}

impl Entry<'_> {
    pub fn number(&self) -> Option<usize> {
        self.key.parse().ok()
    }

    /// Returns whether it is a number with signs that other output seldom has.
    pub fn is_plainly_numbered(&self) -> bool {
        self.number().is_some() && !["", " =", " /", "번"].contains(&self.signs[1])
    }
}

/// Returns the entries that make up the whole row. A key that `accepts` refuses is part of a label.
pub(super) fn split<'t>(row: &'t str, accepts: fn(&Entry<'t>) -> bool) -> Vec<Entry<'t>> {
    let Some(first) = first_entry(row.trim()).filter(accepts) else { return Vec::new() };
    let is_alike = |own: &Entry| own.signs == first.signs && own.number().is_some();
    let run = cut(first, |before, next| is_alike(next) || before.ends_with(' ') && accepts(next));
    match run.len() == 1 || is_one_run(&run) {
        true => run.into_iter().map(without_separator).collect(),
        false => cut(first, |before, next| before.ends_with(' ') && accepts(next)),
    }
}

/// Returns whether the row starts with a key that has a sign behind it, or a gap as in a table.
pub(super) fn starts_as_entry(row: &str) -> bool {
    first_entry(row)
        .is_some_and(|own| !own.signs[1].is_empty() || row[own.key.len()..].starts_with("  "))
}

/// Returns whether a label has a further lettered entry in it, as `Back | q) Quit` has.
pub(super) fn names_key(label: &str) -> bool {
    static KEY: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r" [\[(]?[A-Za-z][\])] ?[A-Za-z가-힣]|[,|] [A-Za-z](:| -) ").expect("valid")
    });
    KEY.is_match(label)
}

/// Returns whether the label of entry `number` has a later entry in it, as `Log 9) Quit` has.
pub(super) fn has_later_number(number: Option<usize>, label: &str) -> bool {
    let mut marks =
        label.split(' ').filter_map(|word| word.strip_suffix(')')?.parse::<usize>().ok());
    !label.contains('(') && marks.any(|other| other == 0 || Some(other) > number)
}

/// Cuts an entry's label wherever `is_next` takes the text before a space, and the entry behind it.
fn cut<'t>(first: Entry<'t>, is_next: impl Fn(&str, &Entry<'t>) -> bool) -> Vec<Entry<'t>> {
    let mut entries = vec![first];
    while let Some(last) = entries.last_mut()
        && let Some((before, next)) = last.label.match_indices(' ').find_map(|(at, _)| {
            let (before, next) = (&last.label[..at], first_entry(&last.label[at + 1..])?);
            is_next(before, &next).then_some((before, next))
        })
    {
        last.label = before.trim_end();
        entries.push(next);
    }
    entries
}

/// Returns whether entries with only a space between them are a menu. They count up, except for a
/// last 0, and do not read as sentences do.
fn is_one_run(entries: &[Entry]) -> bool {
    let first = &entries[0];
    let counted = entries.split_last().filter(|(last, _)| last.key == "0");
    let numbers = counted.map_or(entries, |(_, rest)| rest).iter().map(Entry::number);
    let is_set_apart = first.is_tight
        || first.signs[1].contains([')', ']', '○'])
        || without_separator(*first).label != first.label;
    first.number().is_some_and(|start| numbers.zip(start..).all(|(own, n)| own == Some(n)))
        && (is_set_apart || entries.len() >= SURE_COUNT && first.is_plainly_numbered())
        && !entries.iter().any(|own| names_key(own.label))
}

fn without_separator(entry: Entry) -> Entry {
    let label = [" |", " /", ","].iter().find_map(|own| entry.label.strip_suffix(own));
    Entry { label: label.map_or(entry.label, str::trim_end), ..entry }
}

/// Reads the entry that the text starts with. Its label is all the rest.
fn first_entry(text: &str) -> Option<Entry<'_>> {
    static KEY: Lazy<Regex> = Lazy::new(|| {
        let close = r"번?(?:\.\)| ?[-=]>| ?[\])]:?|[.:>-]| [-=:/]|\u{fe0f}?\u{20e3}|)";
        Regex::new(&format!(r"^([\[(<] ?|#|)([0-9]{{1,3}}|[A-Za-z])({close})( *)")).expect("valid")
    });
    if let Some(entry) = circled(text) {
        return Some(entry);
    }
    // Most words are no key, and this test is much faster than the pattern.
    if text.bytes().take(2).filter(u8::is_ascii_alphabetic).count() == 2 {
        return None;
    }
    let (mark, [open, key, close, gap]) = KEY.captures(text)?.extract();
    let label = &text[mark.len()..];
    let entry = Entry { key, signs: [open, close], label, is_tight: gap.is_empty() };
    let has_label = match entry.is_tight {
        true => entry.number().is_some() && may_touch(close, label),
        false => !label.is_empty(),
    };
    has_label.then_some(entry)
}

/// `1.txt`, `2.x` and `3.JPG` are names, so behind a dot a label must start as a sentence does.
fn may_touch(sign: &str, label: &str) -> bool {
    let mut letters = label.chars();
    let Some(first) = letters.next().filter(|own| own.is_alphabetic()) else { return false };
    let is_capitalised = first.is_uppercase() && letters.next().is_some_and(char::is_lowercase);
    sign.ends_with([')', ']'])
        || sign.ends_with(['.', ':']) && (is_capitalised || ('가'..='힣').contains(&first))
}

fn circled(text: &str) -> Option<Entry<'_>> {
    let sign = text.chars().next().filter(|own| ('①'..='⑨').contains(own))?;
    let at = sign as usize - '①' as usize;
    let label = text[sign.len_utf8()..].trim_start_matches(['.', ' ']);
    let entry = Entry { key: &"123456789"[at..=at], signs: ["", "○"], label, is_tight: false };
    (!label.is_empty()).then_some(entry)
}
