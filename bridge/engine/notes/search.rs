//! Cuts notes and queries into the terms of the search index.
//!
//! Korean joins particles to its words, and Chinese and Japanese have no spaces. So text in those
//! scripts is indexed as overlapping pairs of characters, and a query matches anywhere in a word.
//! Other words match from their start.

use super::folded;
use crate::wording::first_line;

const MAX_QUERY_WORDS: usize = 20;
const EXCERPT_CHARS: usize = 160;

/// Gives the terms of a text, with spaces between them.
pub fn terms(text: &str) -> String {
    cut(text).join(" ")
}

/// Gives the query for SQLite's FTS5, in which every word must match. It is `None` if there is no
/// word. Only letters and digits pass, so no text can act as an operator.
pub fn query(text: &str) -> Option<String> {
    let phrase = |word: &str| {
        let mut terms = cut(word);
        // The note's word may go on, and then has a pair in place of this last character.
        if let [.., pair, last] = &terms[..]
            && last.chars().all(is_paired)
            && pair.chars().count() == 2
            && pair.ends_with(last)
        {
            terms.pop();
        }
        (!terms.is_empty()).then(|| format!("\"{}\"*", terms.join(" ")))
    };
    let phrases: Vec<_> =
        text.split_whitespace().filter_map(phrase).take(MAX_QUERY_WORDS).collect();
    (!phrases.is_empty()).then(|| phrases.join(" "))
}

/// Gives the first line that has a word of the query, or else the first line.
pub fn excerpt(body: &str, query: &str) -> String {
    let words: Vec<String> = query.split_whitespace().take(MAX_QUERY_WORDS).map(folded).collect();
    let has_word = |line: &&str| {
        let line = folded(line);
        words.iter().any(|word| line.contains(word))
    };
    let mut lines = body.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("# "));
    first_line(lines.clone().find(has_word).or(lines.next()).unwrap_or(""), EXCERPT_CHARS)
}

fn cut(text: &str) -> Vec<String> {
    let chars: Vec<char> = folded(text).chars().collect();
    let kind = |c: &char| c.is_alphanumeric().then(|| is_paired(*c));
    let mut terms = Vec::new();
    for run in chars.chunk_by(|a, b| kind(a) == kind(b)) {
        match kind(&run[0]) {
            Some(true) => terms.extend((0..run.len()).map(|at| run[at..].iter().take(2).collect())),
            Some(false) => terms.push(run.iter().collect()),
            None => {}
        }
    }
    terms
}

/// Hangul syllables, kana and Han characters are indexed in pairs.
fn is_paired(c: char) -> bool {
    matches!(c, '가'..='힣' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
