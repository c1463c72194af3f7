//! This module holds the regular expressions of profiles.

use once_cell::sync::OnceCell;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// A regular expression from a profile. An empty one matches nothing.
///
/// It is checked when loaded and compiled when first used: most are never needed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern {
    source: String,
    compiled: OnceCell<Option<Regex>>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        match regex_syntax::parse(&source) {
            Ok(_) => Ok(Pattern { source, compiled: OnceCell::new() }),
            Err(regex_syntax::Error::Parse(error)) => Err(format!("bad pattern: {}", error.kind())),
            Err(regex_syntax::Error::Translate(error)) => {
                Err(format!("bad pattern: {}", error.kind()))
            }
            Err(_) => Err("bad pattern".into()),
        }
    }
}

impl Pattern {
    fn regex(&self) -> Option<&Regex> {
        if self.source.is_empty() {
            return None;
        }
        let compile = || {
            RegexBuilder::new(&with_ascii_boundaries(&self.source)).multi_line(true).build().ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    pub fn is_too_large(source: &str) -> bool {
        matches!(Regex::new(source), Err(regex::Error::CompiledTooBig(_)))
    }

    pub fn is_set(&self) -> bool {
        !self.source.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<regex::Match<'t>> {
        self.regex()?.find(text)
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<regex::Captures<'t>> {
        self.regex()?.captures(text)
    }

    pub fn find_last<'t>(&self, text: &'t str) -> Option<regex::Match<'t>> {
        self.regex()?.find_iter(text).last()
    }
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
