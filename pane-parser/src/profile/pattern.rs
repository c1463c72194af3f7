//! This module holds the regular expressions of profiles.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use once_cell::sync::{Lazy, OnceCell};
use regex_automata::Match;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use serde::Deserialize;

/// Each profile has most of the general one's patterns. Compiled, a copy for each would take many megabytes.
static LOADED: Lazy<Mutex<HashMap<String, Weak<Expression>>>> = Lazy::new(Mutex::default);

/// A regular expression from a profile. An empty one matches nothing.
///
/// It is checked when loaded and compiled when first used: most are never needed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Arc<Expression>);

#[derive(Debug, Default)]
struct Expression {
    source: String,
    compiled: OnceCell<Option<Regex>>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = loaded.get(&source).and_then(Weak::upgrade) {
            return Ok(Pattern(shared));
        }
        regex_syntax::parse(&source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => format!("bad pattern: {}", error.kind()),
            regex_syntax::Error::Translate(error) => format!("bad pattern: {}", error.kind()),
            _ => "bad pattern".into(),
        })?;
        let shared = Arc::new(Expression { source: source.clone(), compiled: OnceCell::new() });
        loaded.insert(source, Arc::downgrade(&shared));
        Ok(Pattern(shared))
    }
}

impl Pattern {
    fn regex(&self) -> Option<&Regex> {
        if self.0.source.is_empty() {
            return None;
        }
        self.0.compiled.get_or_init(|| compile(&self.0.source)).as_ref()
    }

    pub fn is_too_large(source: &str) -> bool {
        regex_syntax::parse(source).is_ok() && compile(source).is_none()
    }

    pub fn is_set(&self) -> bool {
        !self.0.source.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn find(&self, text: &str) -> Option<Match> {
        self.regex()?.find(text)
    }

    /// Returns the part of `text` that the first match covers.
    pub fn part_of<'t>(&self, text: &'t str) -> Option<&'t str> {
        Some(&text[self.find(text)?.range()])
    }

    /// Returns the places of the named groups.
    pub fn captures(&self, text: &str) -> Option<Captures> {
        self.regex()?.captures_iter(text).next()
    }

    pub fn find_last(&self, text: &str) -> Option<Match> {
        self.regex()?.find_iter(text).last()
    }
}

/// Groups that nobody asks for, and the engine that only speeds them up, would take most of the memory.
fn compile(source: &str) -> Option<Regex> {
    let has_named_group = source.contains("(?<") || source.contains("(?P<");
    let groups = if has_named_group { WhichCaptures::All } else { WhichCaptures::Implicit };
    Regex::builder()
        .configure(Regex::config().which_captures(groups).onepass(false))
        .syntax(syntax::Config::new().multi_line(true))
        .build(&with_ascii_boundaries(source))
        .ok()
}

/// Makes each `\b` an ASCII boundary. With a Unicode one, the regex crate leaves its fast engine at
/// the first character that is not ASCII, and nearly every screen has one.
fn with_ascii_boundaries(source: &str) -> String {
    let mut out = String::new();
    let mut characters = source.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.next_if(|_| character == '\\')) {
            (_, Some('b')) if characters.peek() != Some(&'{') => out.push_str(r"(?-u:\b)"),
            (_, escaped) => out.extend([character].into_iter().chain(escaped)),
        }
    }
    out
}

/// Narrows `\w` to the letters of the common keyboards, and `\d` to ASCII. With all of Unicode's, each
/// takes up to 80 kB, and the built-in patterns have hundreds.
pub(crate) fn with_common_letters(source: &str) -> String {
    const LETTERS: &str = "0-9A-Za-z_À-ÖØ-öø-ɏΑ-ԯㄱ-ㆎ가-힣ぁ-ヺー一-鿿";
    source
        .replace(r"\w", &format!("[{LETTERS}]"))
        .replace(r"\W", &format!("[^{LETTERS}]"))
        .replace(r"\d", "[0-9]")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Profiles;

    #[test]
    fn a_pattern_that_profiles_inherit_is_compiled_once() {
        let own = Profiles::built_in().with("mine", "recognise.command = 'mine'").unwrap();
        let general = &Profiles::built_in().general().line.secret;
        assert!(own.resolved.iter().all(|each| Arc::ptr_eq(&each.line.secret.0, &general.0)));
    }
}
