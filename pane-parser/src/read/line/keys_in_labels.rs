//! This module finds lists whose keys do not start their entries, but stand within or behind the labels.

use std::collections::BTreeSet;

use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::keyed::{KeyedList, MAX_BYTES, MAX_LABEL_WORDS};

/// Returns whether a letter stands alone in brackets, or a short key such as `(e1)` before its label.
pub(super) fn has_marked_key(text: &str) -> bool {
    static KEY: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"\([A-Za-z]\)|\[[A-Za-z]\]|(?:^ *|[,:] )\([a-z0-9]{1,2}\) [A-Za-z]")
            .expect("a valid pattern")
    });
    KEY.is_match(text)
}

/// Returns a list whose keys follow their labels, as in `Abort (a), Retry (r)` and `예(y)/아니오(n)`.
pub(super) fn behind_labels(text: &str) -> Option<KeyedList> {
    static LIST: Lazy<[Regex; 2]> = Lazy::new(|| {
        let entry = r"([A-Za-z가-힣][^\[\]()?:,/|]*)[\[(]([A-Za-z])[\])]";
        let separator = r"(?:,? (?:or|또는) | ?[/,|] ?)";
        [
            format!(r"(?:^|[?:.] |[\[(])((?:{entry}{separator})+{entry})(?:$|[\])?:> ])"),
            entry.into(),
        ]
        .map(|source| Regex::new(&source).expect("a valid pattern"))
    });
    let [list, entry] = &*LIST;
    let may_have_list = text.len() <= MAX_BYTES && text.matches(['(', '[']).count() > 1;
    let found = may_have_list.then(|| list.captures(text))??.get(1)?;
    let entries: Vec<(String, String)> = (entry.captures_iter(found.as_str()))
        .map(|own| {
            let label = ["or ", "또는 "].iter().find_map(|link| own[1].strip_prefix(link));
            (own[2].to_owned(), label.unwrap_or(&own[1]).trim().to_owned())
        })
        .collect();
    // A unit stands behind its word too, and so does the ending of `file(s)`.
    let is_key = |(key, label): &(String, String)| {
        let starts = |word: &str| word.get(..1).is_some_and(|own| own.eq_ignore_ascii_case(key));
        !label.is_ascii() || label.split(' ').any(starts) || "yYnN".contains(key)
    };
    let keys: BTreeSet<&String> = entries.iter().map(|(key, _)| key).collect();
    let has_more = text[found.end()..].trim_start().starts_with([',', '/', '|'])
        || text[found.end()..].starts_with(" or ");
    (keys.len() == entries.len() && entries.iter().all(is_key) && !has_more).then(|| KeyedList {
        span: found.range(),
        entries,
        is_marked: false,
    })
}

/// An "or" parts two entries only if each has a key.
fn entries_of(part: &str) -> Vec<&str> {
    let part = part.trim().trim_start_matches("or ");
    let sides: Vec<&str> = part.split(" or ").collect();
    if sides.iter().all(|own| has_marked_key(own)) { sides } else { vec![part] }
}

/// Reads a list in which commas part the entries, and each has its key anywhere among its words, as in
/// `Use (l)ocal, leave (d)eleted, or (df) Show diff`.
pub(super) fn between_commas(text: &str) -> Option<KeyedList> {
    static KEY: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"(?<mark>\((?<key>[a-z]{1,2}|[A-Z])\)|\[(?<lone>[A-Za-z])\])(?<gap> ?)[A-Za-z]")
            .expect("a valid pattern")
    });
    let last_mark = (text.len() <= MAX_BYTES).then(|| KEY.find_iter(text).last())??;
    let rest = &text[last_mark.end()..];
    let rest = &rest[..rest.find([':', '?', '>']).unwrap_or(rest.len())];
    // A dot within a word, as in `Node.js`, ends no sentence.
    let end = last_mark.end() + rest.find(". ").unwrap_or(rest.trim_end_matches('.').len());
    let sentences = [": ", "? ", ". "].iter().filter_map(|own| text[..end].rfind(own));
    let start = sentences.max().map_or(0, |at| at + 2);
    let parts = || text[start..end].split(", ").flat_map(entries_of);
    let has_verbs = parts().skip(1).any(|part| part.starts_with(char::is_alphabetic));
    let mut list = KeyedList { span: start..end, entries: Vec::new(), is_marked: true };
    for part in parts() {
        // A key may stand within a word, as in `a(l)l`, but not at its end, as in `file(s)`.
        let is_key = |own: &Captures| {
            let before = &part[..own.get(0).map_or(0, |all| all.start())];
            before.is_empty()
                || before.ends_with(' ')
                || !list.entries.is_empty() && own["gap"].is_empty()
        };
        let [found] = &KEY.captures_iter(part).filter(is_key).collect::<Vec<_>>()[..] else {
            return None;
        };
        let (mark, key) = (found.name("mark")?, found.name("key").or(found.name("lone"))?.as_str());
        let mut before = &part[..mark.start()];
        // The first entry has the start of its sentence before it, so all of that is the question.
        if list.entries.is_empty() && !before.is_empty() {
            let verb = before.trim_end().rfind(' ').map_or(0, |space| space + 1);
            before = if has_verbs { &before[verb..] } else { "" };
            list.span.start = end;
        }
        let own_key = if found["gap"].is_empty() { key } else { "" };
        let label = format!("{before}{own_key}{}", part[mark.end()..].trim_start());
        let is_short = label.split(' ').count() <= MAX_LABEL_WORDS;
        (is_short && !label.contains(" or ") && !label.contains('(')).then_some(())?;
        list.entries.push((key.to_owned(), label.trim_end().to_owned()));
    }
    let keys: BTreeSet<&String> = list.entries.iter().map(|(key, _)| key).collect();
    (keys.len() >= 2 && keys.len() == list.entries.len()).then_some(list)
}
