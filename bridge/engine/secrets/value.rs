//! Reads the value that follows the lead of a secret, as far as it can be hidden safely.

use std::cell::OnceCell;

use once_cell::sync::Lazy;
use regex::Regex;

use super::names::{Certainty, of_name};
use super::{MASK, Secret, looks_random, pattern};

const MAX_VALUE_BYTES: usize = 4096;
/// A shell ends a word at these, or starts another command.
const SYNTAX: [char; 10] = [';', '&', '|', '<', '>', '(', ')', '`', '\'', '"'];
/// Values that settings and code have in a secret's place.
const NO_SECRETS: &str = "true false yes no on off none null nil undefined required optional auto \
    string str text bytes int bool any secret password token key value default env include empty \
    masked hidden redacted ok secretstr secretstring secretbytes";
/// The objects that programs commonly take a secret from.
const OBJECTS: &str = "self this os process import settings config conf cfg env args opts options \
    params request req ctx props data form user var local secrets vars";
/// A value that starts like this is an option, or says where the secret is.
const REFERENCES: [&str; 6] = ["--", "id=", "pass:", "env:", "file:", "arn:"];

/// Matches text in which a second shell, or a variable's later use, could run what stands in
/// quotes.
static RUNS_TEXT: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r#"(?m)\b(eval|alias|ssh|su|watch|trap|xargs|parallel|system)\b|\b(ba|z|da|k)?sh\b( -\w*c\b| *$| *[;&|<)])|(^|[;&|(`]|\b(sudo|exec|env|then|do)) *"?\$\{?\w+\}?"?( +[^= ]| *$|[;&|)`])"#,
    )
});

/// How far the value after a lead may reach.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// One word of a shell, as after `NAME=` or an option.
    Word,
    /// One word that may be a name in a program, as after `name = ` or `name: `.
    CodeWord,
    /// All words up to the end of the line.
    Line,
}

pub(super) struct ValueReader<'a> {
    text: &'a str,
    closing_quotes: OnceCell<Vec<usize>>,
    may_run_quoted_text: OnceCell<bool>,
}

impl<'a> ValueReader<'a> {
    pub fn new(text: &'a str) -> Self {
        ValueReader { text, closing_quotes: OnceCell::new(), may_run_quoted_text: OnceCell::new() }
    }

    /// Reads the secret that starts at `at`.
    pub fn read(&self, at: usize, certainty: Certainty, extent: Extent) -> Option<Secret> {
        let rest = &self.text[at..self.text.floor_char_boundary(at + MAX_VALUE_BYTES)];
        let line = rest.split(['\n', '\r']).next().unwrap_or("");
        let secret = |start: usize, value: &str, is_enclosed| Secret {
            range: at + start..at + start + value.len(),
            is_enclosed,
        };
        if line.trim_matches([' ', '│', '┃', '\\']).is_empty() {
            // The row has wrapped just here, or else the next row is another command.
            let start = rest.find(|c: char| !c.is_whitespace() && !"│┃\\".contains(c))?;
            let value = word(&rest[start..]);
            let is_secret = rest[..start].matches('\n').count() == 1
                && looks_random(value)
                && !is_path(value)
                && !value.ends_with([':', '=']);
            return is_secret
                .then(|| secret(start, value, false))
                .filter(|_| !is_assignment(value));
        }
        let opening =
            ["'", "\"", "\\\""].into_iter().find(|quote| line.starts_with(quote)).unwrap_or("");
        let line = &line[opening.len()..];
        let enclosed = self.enclosed(at + opening.len(), opening, line);
        let value = match (enclosed, extent) {
            (Some(value), _) => value,
            (None, Extent::Line) if opening.is_empty() => words(line),
            (None, _) => word(line),
        };
        let is_code = || {
            let after = &line[value.len()..];
            let is_call = after.starts_with(['(', '<'])
                && value.chars().all(|c| c.is_alphabetic() || "_.:!".contains(c));
            is_call || is_expression(value, after, extent)
        };
        // No shell expands a variable within single quotes.
        let literal = value
            .strip_prefix('$')
            .filter(|rest| opening == "'" && rest.contains(char::is_lowercase));
        (is_value(literal.unwrap_or(value), certainty, enclosed.is_some())
            && (!opening.is_empty() || !is_code()))
        .then(|| secret(opening.len(), value, enclosed.is_some()))
    }

    /// Gives the text up to the closing quote, if none of it can run.
    fn enclosed(&self, at: usize, quote: &str, line: &'a str) -> Option<&'a str> {
        let is_closing = |(end, _): &(usize, &str)| quote != "\"" || !line[..*end].ends_with('\\');
        let value =
            &line[..line.match_indices(quote).find(is_closing).filter(|_| !quote.is_empty())?.0];
        let is_one_word = !value.contains([' ', '\t', ';', '&', '|', '<', '>']);
        let is_inert = || {
            let is_split = value.contains([' ', '\t']);
            let opens_string = self
                .closing_quotes
                .get_or_init(|| closing_quotes(self.text))
                .binary_search(&(at - 1))
                .is_err();
            let may_run = *self.may_run_quoted_text.get_or_init(|| RUNS_TEXT.is_match(self.text));
            opens_string
                && !value.starts_with([' ', ';', '&', '|'])
                && !(may_run && (is_split || value.contains([';', '|', '&', '<', '>'])))
        };
        let has_substitution = value.contains("$(") || value.contains("${") || value.contains('`');
        (!has_substitution && (is_one_word || is_inert())).then_some(value)
    }
}

/// Gives the text up to the first space or piece of shell syntax.
fn word(line: &str) -> &str {
    let end = line
        .find(|c: char| c.is_whitespace() || SYNTAX.contains(&c) || "│┃".contains(c))
        .unwrap_or(line.len());
    let word = &line[..end];
    let word = word.split("${").next().unwrap_or(word);
    word.trim_end_matches([',', '\\'])
        .strip_suffix('$')
        .filter(|_| line[end..].starts_with('('))
        .unwrap_or(word.trim_end_matches([',', '\\']))
}

/// Gives the whole line if it is nothing but words, and otherwise its first word.
fn words(line: &str) -> &str {
    let all = line.split(" #").next().unwrap_or(line).trim_end_matches([' ', '│', '┃']);
    if all.contains(SYNTAX) || all.contains(['$', '=', '{', ',']) || all.contains("  ") {
        word(line)
    } else {
        all
    }
}

fn is_value(value: &str, certainty: Certainty, is_enclosed: bool) -> bool {
    let is_placeholder = value.starts_with(MASK)
        || value.starts_with(['{', '[', '<', '%']) && value.ends_with(['}', ']', '>', '%', '{'])
        || value.starts_with('$')
            && value[1..].chars().all(|c| {
                c.is_ascii_uppercase()
                    || c.is_ascii_lowercase()
                    || "_/:".contains(c)
                    || value.len() == 2
            })
        || !value.contains(char::is_alphanumeric)
        || NO_SECRETS.split_whitespace().any(|word| word.eq_ignore_ascii_case(value));
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_long_enough = match certainty {
        Certainty::Password | Certainty::Token if is_enclosed => value.len() >= 2,
        Certainty::Password => value.len() >= if is_number { 4 } else { 3 },
        Certainty::Token => value.len() >= if is_number { 8 } else { 4 },
        Certainty::Doubtful => is_mixed(value),
    };
    is_long_enough
        && !is_placeholder
        && !is_path(value)
        && !REFERENCES.iter().any(|start| value.starts_with(start))
}

/// Gives whether letters and digits alternate in the value more often than they do in a name.
fn is_mixed(value: &str) -> bool {
    let turns = value.as_bytes().windows(2).filter(|pair| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    });
    value.len() >= 8 && turns.count() >= 3 && !value.contains(' ')
}

fn is_path(value: &str) -> bool {
    let is_absolute = value.starts_with('/')
        && !(value.len() >= 24 && is_mixed(value) && !value.contains(['.', '_', '-']));
    is_absolute
        || ["~/", "./", "../", "http://", "https://"].iter().any(|start| value.starts_with(start))
}

/// A `NAME=value` on the next row is the next setting.
fn is_assignment(word: &str) -> bool {
    word.trim_end_matches('=').contains('=')
}

/// Gives whether an unquoted value is a piece of a program, such as `self.password` or
/// `str | None`.
fn is_expression(value: &str, after: &str, extent: Extent) -> bool {
    let name = value
        .split('[')
        .next()
        .unwrap_or(value)
        .trim_start_matches(['&', '*', '!'])
        .trim_end_matches([':', '?', '}', ']']);
    if !name.chars().all(|c| c.is_ascii_alphabetic() || "_.:".contains(c)) {
        return false;
    }
    let is_in_arguments = after.starts_with([',', ')']) || value.ends_with('[');
    let (first, last) =
        (name.split('.').next().unwrap_or(""), name.rsplit('.').next().unwrap_or(""));
    let is_member = name.contains('.')
        && (OBJECTS.split(' ').any(|own| own == first) || of_name(last).is_some());
    // `hashedPassword` and `passwd` are names in a program, and `mysecretpassword` is a password.
    let is_name = name.contains('_')
        || of_name(name).is_some()
            && (name.contains(char::is_uppercase) || name.len() <= 6 || name == "passphrase");
    let goes_on = name.contains(':')
        || !matches!(after.trim_start().chars().next(), None | Some('#' | '│' | '┃' | '"' | '\''));
    is_in_arguments
        || is_member
        || match extent {
            Extent::Word => false,
            Extent::CodeWord => is_name || goes_on,
            // Alone on its line, `password = new_password` may as well be a setting as code.
            Extent::Line => goes_on,
        }
}

/// Gives the places of the quotes that end a string, if the text is valid for a shell. In
/// `echo 'TOKEN=';reboot;''`, what looks quoted is a command.
fn closing_quotes(text: &str) -> Vec<usize> {
    let mut open = None;
    let mut closing = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        let starts_word = at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
        match (open, byte) {
            (None | Some(b'"'), b'\\') => _ = bytes.next(),
            (None, b'#') if starts_word => _ = bytes.find(|(_, byte)| *byte == b'\n'),
            (None, b'\'' | b'"') => open = Some(byte),
            (Some(quote), _) if quote == byte => {
                closing.push(at);
                open = None;
            }
            _ => {}
        }
    }
    // With a quote left open, the text is prose, or a screen that has prose around a command.
    if open.is_some() {
        let is_odd_in_line = |at: &usize| {
            let before = &text.as_bytes()[..*at];
            let quote = text.as_bytes()[*at];
            let line = before[before.len().saturating_sub(MAX_VALUE_BYTES)..]
                .rsplit(|byte| *byte == b'\n')
                .next()
                .unwrap_or(before);
            let is_apostrophe = |around: &&[u8]| matches!(around, [a, own, b] if *own == quote && a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
            let quotes = line.iter().filter(|byte| **byte == quote).count();
            let apostrophes = line.windows(3).filter(is_apostrophe).count();
            (quotes - apostrophes) % 2 == 1
        };
        return text.match_indices(['\'', '"']).map(|(at, _)| at).filter(is_odd_in_line).collect();
    }
    closing
}
