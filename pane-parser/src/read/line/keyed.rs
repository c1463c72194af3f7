//! This module finds the keys that a text explains one after the other, in whatever notation:
//! `(Y)es (N)o`, `s)kip, r)etry`, `n = keep it, y = remove it`, `'q' to quit, Enter to go on`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::keys_in_labels::{behind_labels, between_commas};

/// A longer label is a sentence that only happens to stand behind a letter.
pub(super) const MAX_LABEL_WORDS: usize = 8;

/// A longer text is a program's output, and no list of keys.
pub(super) const MAX_BYTES: usize = 1000;

/// A list of keys with their meanings.
pub(super) struct KeyedList {
    /// The bytes of the text that the list takes.
    pub span: Range<usize>,
    /// The text to type and the label of each entry. The text is empty for Enter.
    pub entries: Vec<(String, String)>,
    /// Whether the keys are marked within their labels, as only answers are.
    pub is_marked: bool,
}

/// In each notation, `mark` is what stands before the rest of a label. `start` is the part of the
/// label before its key. The first notation is the one that marks keys within their labels.
static NOTATIONS: Lazy<[Regex; 3]> = Lazy::new(|| {
    let enter = r"(?i:<?(?:enter|return|ret|default)>?)";
    let key = format!(r"(?:(?<key>[0-9]{{1,2}}|[A-Za-z;*#@!?])(?: <enter>)?|{enter})");
    let named = |link: &str| format!(r#"(?:^|[ (\[,])(?<mark>['"`<\[]?{key}['"`>\]]?{link})"#);
    [
        r"(?:^|[ (\[,/|])(?<mark>\((?<word>[a-z0-9]{2})\) |(?:(?<start>[A-Za-z]*)[\[(<])?(?<key>[A-Za-z0-9?])[\])>]:? ?)"
            .into(),
        named("(?: ?= ?|: ?| - |/)"),
        // In quotes, a whole word may be what to type.
        named(" (?:to|for) ")
            .replace("(?<mark>", r#"(?<mark>['"`](?<word>[a-z]{2,12})['"`] (?:to|for) |"#),
    ]
    .map(|source| Regex::new(&source).expect("a valid pattern"))
});

/// This matches the end of a list that names a key which no button can type, as in `or Ctrl-C to stop`.
static OTHER_KEY: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?i),? (?:or )?(?:ctrl[-+]\w|\^\w|esc) (?:to|for) [a-z]+$")
        .expect("a valid pattern")
});

/// Returns the list that ends the text, if it has two entries or more and all of it is understood.
pub(super) fn find(text: &str) -> Option<KeyedList> {
    let notations = NOTATIONS.iter().enumerate().filter(|_| text.len() <= MAX_BYTES);
    let lists = notations.filter_map(|(index, notation)| in_notation(text, notation, index == 0));
    // One notation may explain only the end of what another explains.
    let lists = between_commas(text).into_iter().chain(lists);
    behind_labels(text).or_else(|| lists.min_by_key(|list| Reverse(list.entries.len())))
}

fn in_notation(text: &str, notation: &Regex, is_marked: bool) -> Option<KeyedList> {
    let span_of = |own: &Captures| own.name("mark").map_or(0..0, |mark| mark.range());
    // The ending of `file(s)` and a default such as `[y]` are no entries.
    let is_entry = |own: &Captures| {
        let is_plural = own.name("start").is_some_and(|start| start.len() > 2)
            && own["mark"].trim_end().ends_with("(s)");
        // A unit or a count follows a word, as in `timeout (ms)`.
        let before = text[..span_of(own).start].trim_end();
        let may_be_unit = is_marked
            && own.name("word").is_some()
            && !before.is_empty()
            && !before.ends_with([',', ':']);
        !is_plural && !may_be_unit && text[span_of(own).end..].starts_with(char::is_alphanumeric)
    };
    let marks: Vec<Captures> = notation.captures_iter(text).filter(is_entry).collect();
    let mut end = span_of(marks.last()?).end;
    end += length_of_last_label(&text[end..]);
    let mut list = KeyedList { span: end..end, entries: Vec::new(), is_marked };
    for own in marks.iter().rev() {
        let mark = span_of(own);
        let rest = OTHER_KEY.replace(without_separator(&text[mark.end..list.span.start]), "");
        if rest.split(' ').count() > MAX_LABEL_WORDS || rest.contains(['?', '？']) {
            break;
        }
        let key = own.name("key").or(own.name("word")).map_or("", |key| key.as_str());
        let start = own.name("start").map_or("", |start| start.as_str());
        let is_within = is_marked
            && !own["mark"].ends_with([' ', ':'])
            && rest.starts_with(|c: char| c.is_ascii_alphabetic());
        let label = if is_within { format!("{start}{key}{rest}") } else { rest.into_owned() };
        // A slash stands in paths and between answers too, unless a word follows its own first letter.
        let may_be_path = own["mark"].ends_with('/')
            && !(label.starts_with(key) && label.chars().all(char::is_alphabetic));
        if may_be_path || !is_label(&label) || follows_modifier(&text[..mark.start]) {
            return None;
        }
        list.entries.insert(0, (key.to_owned(), label));
        list.span.start = mark.start;
    }
    let keys: BTreeSet<&String> = list.entries.iter().map(|(key, _)| key).collect();
    let has_more = text[end..]
        .strip_prefix(") ")
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && !text[..end].contains('('));
    // Words alone may be names, as in `Copy 'src' to backup, 'docs' to archive?`.
    let has_short_key = keys.iter().any(|key| key.len() < 2 || key.starts_with(char::is_numeric));
    (keys.len() >= 2 && keys.len() == list.entries.len() && has_short_key && !has_more)
        .then_some(list)
}

/// In `1 to 5` and `A - Z`, the end of a range stands in a label's place. A label with brackets or
/// with an "or" has run into an entry that was not understood.
fn is_label(label: &str) -> bool {
    label.starts_with(char::is_alphabetic)
        && label.len() > 1
        && !label.contains(['[', '(', '='])
        && !label.contains(" or ")
}

/// Returns whether the text ends as the start of `Ctrl + C` does.
fn follows_modifier(text: &str) -> bool {
    let word = text.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let is_modifier =
        |word: &str| ["ctrl", "control", "alt", "cmd", "shift"].contains(&&*word.to_lowercase());
    word.is_some_and(is_modifier)
}

/// The last label ends with its sentence, or with the bracket that the list is in.
fn length_of_last_label(rest: &str) -> usize {
    let end = rest.find([')', ']', '(', '[', '?', ':', '>']).unwrap_or(rest.len());
    rest[..end].find(". ").unwrap_or(end)
}

fn without_separator(label: &str) -> &str {
    let is_separator = |c: char| ",;/|. ".contains(c);
    let label = label.trim_end_matches(is_separator);
    label.strip_suffix(" or").unwrap_or(label).trim_end_matches(is_separator)
}
