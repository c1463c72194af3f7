//! Reads everyday English and Korean as a yes, a no, a number or a reason. The words themselves are
//! in `words.toml`.

use once_cell::sync::Lazy;
use pane_parser::Meaning;
use regex::Regex;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

static WORDS: Lazy<Words> =
    Lazy::new(|| toml::from_str(include_str!("words.toml")).expect("valid words"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    polite: Phrases,
    number: String,
    reason_starts: Phrases,
    reason_words: Phrases,
    loose_refusals: Phrases,
    no_reasons: Phrases,
    yes: Side,
    no: Side,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Side {
    words: Phrases,
    phrases: Phrases,
}

#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
struct Phrases(Vec<Vec<String>>);

impl From<Vec<String>> for Phrases {
    fn from(phrases: Vec<String>) -> Self {
        Phrases(phrases.iter().map(|phrase| split(phrase)).collect())
    }
}

impl Phrases {
    /// Gives the length of the longest phrase with which these words start.
    fn at_start_of(&self, words: &[String]) -> Option<usize> {
        self.0.iter().filter(|phrase| words.starts_with(phrase)).map(Vec::len).max()
    }
}

impl Side {
    fn is_all_of(&self, mut words: &[String]) -> bool {
        let (mut has_meaning, mut has_phrase) = (false, false);
        while !words.is_empty() {
            if let Some(length) = self.phrases.at_start_of(words).filter(|_| !has_phrase) {
                (has_meaning, has_phrase, words) = (true, true, &words[length..]);
            } else if let Some(length) = self.words.at_start_of(words) {
                (has_meaning, words) = (true, &words[length..]);
            } else if let Some(length) = WORDS.polite.at_start_of(words) {
                words = &words[length..];
            } else {
                return false;
            }
        }
        has_meaning
    }

    fn starts(&self, words: &[String]) -> bool {
        self.words.at_start_of(words).or(self.phrases.at_start_of(words)).is_some()
    }
}

/// Gives what a text means, if all of it says yes or all of it says no.
pub fn meaning(text: &str) -> Option<Meaning> {
    let words = split(text);
    let sides = [(&WORDS.yes, Meaning::Yes), (&WORDS.no, Meaning::No)];
    sides.into_iter().find(|(side, _)| side.is_all_of(&words)).map(|(_, meaning)| meaning)
}

/// Gives the digits of `2`, `#2` or `2번`.
pub fn number(text: &str) -> Option<String> {
    static NUMBER: Lazy<Regex> = Lazy::new(|| Regex::new(&WORDS.number).expect("a valid pattern"));
    Some(NUMBER.captures(&plain(text))?[1].to_owned())
}

/// Gives the reason of a refusal, as in "No, it is prod" or "no use pnpm instead".
pub fn reason(text: &str) -> Option<&str> {
    static GAP: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\s*[,:;.!–—]+\s*|\s+-\s+|\s+").expect("a valid pattern"));
    // A refusal is at most two words long, as "안 돼" is.
    let gap = GAP.find_iter(text).take(2).find(|gap| {
        let start = split(&text[..gap.start()]);
        let is_set_off = !gap.as_str().trim().is_empty();
        // A phrase may be the start of a sentence, as in "deny all writes".
        WORDS.no.words.at_start_of(&start) == Some(start.len())
            || is_set_off && WORDS.no.is_all_of(&start)
    })?;
    let reason = &text[gap.end()..];
    let words = split(reason);
    let is_doubtful = words.iter().any(|word| word == "?" || word.starts_with(".."))
        || plain(gap.as_str()).contains("..")
        || WORDS.no_reasons.at_start_of(&words).is_some()
        || WORDS.yes.is_all_of(&words)
        || WORDS.yes.starts(&words);
    let instructs = words.len() > 1
        && (WORDS.reason_starts.at_start_of(&words).is_some()
            || (0..words.len()).any(|at| WORDS.reason_words.at_start_of(&words[at..]).is_some()));
    let is_plain = !gap.as_str().trim().is_empty()
        || instructs
        || !WORDS.loose_refusals.0.contains(&split(&text[..gap.start()]));
    (!words.is_empty() && !is_doubtful && is_plain).then_some(reason)
}

/// Removes what phones add: capitals, a last full stop, curly apostrophes, and the variants of
/// digits and emoji. An ellipsis stays, since it shows doubt.
pub fn plain(text: &str) -> String {
    let is_variant = |c: &char| matches!(c, '\u{fe0f}' | '\u{20e3}' | '\u{1f3fb}'..='\u{1f3ff}');
    let text: String = text.nfkc().filter(|c| !is_variant(c)).collect();
    let text = text.trim().trim_end_matches(['!', '~']).to_lowercase().replace('’', "'");
    text.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(&text).to_owned()
}

/// Gives the words of a text. Each emoji and each sign of doubt is a word of its own.
fn split(text: &str) -> Vec<String> {
    static WORD: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"[+-]?[\w']+|\.{2,}|[^\s,.!~]").expect("a valid pattern"));
    // People draw a word out, as in "ㅇㅇㅇ".
    let shorten = |word: regex::Match| {
        let letters: Vec<char> = word.as_str().chars().collect();
        let is_third = |at: &usize| *at >= 2 && letters[at - 2..*at] == [letters[*at]; 2];
        (0..letters.len()).filter(|at| !is_third(at)).map(|at| letters[at]).collect()
    };
    WORD.find_iter(&plain(text)).map(shorten).collect()
}
