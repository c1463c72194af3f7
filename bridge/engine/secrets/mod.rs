//! Masks secrets in text that leaves the machine or is stored.
//!
//! A secret is known by its own shape, or by what leads up to it: a name, an option or a question.
//! A mask must never hide anything that would run.

mod leads;
mod masked;
mod names;
mod value;

use std::ops::Range;

pub use masked::{Maskable, Masked};
pub use names::{is_value_of_secret, names_secret};
use once_cell::sync::Lazy;
use regex::Regex;

const MASK: &str = "‹secret›";
/// The marks that a screen drawn as text has around a highlight.
pub const HIGHLIGHT: [char; 2] = ['⟦', '⟧'];
const MARKDOWN_MARKS: [char; 3] = ['*', '`', '\\'];
/// A row that a terminal has wrapped is at least this long, and nearly as long as any other.
const SHORTEST_WRAP: usize = 30;
const WRAP_TOLERANCE: usize = 12;

/// The patterns of well-known secrets. Where one has groups, only the first that took part is
/// masked.
const SHAPES: [&str; 14] = [
    r"\b(?:sk|rk|pk)[-_][A-Za-z0-9_-]*(?:[A-Za-z0-9]{24}|[A-Z][A-Za-z0-9]{15})[A-Za-z0-9_-]*",
    r"\bsk-ant-[A-Za-z0-9_-]{16,}",
    r"\b(?:gh[pousr]|npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{20,}",
    r"\b(?:github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-Ag|AIza|ya29\.|GOCSPX-|whsec_|hv[sb]\.|AGE-SECRET-KEY-|tskey-|dckr_pat_|lin_api_|ntn_|sbp_|glsa_|sntrys_|xai-|pplx-)[A-Za-z0-9_-]{16,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"\bSG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    // These match the tokens of Telegram and Discord bots, and webhooks.
    r"[0-9]{5,}:[A-Za-z0-9_-]{30,}",
    r"\b[A-Za-z0-9_-]{23,28}\.[A-Za-z0-9_-]{6,7}\.[A-Za-z0-9_-]{27,}",
    r"(?:hooks\.slack\.com/services|/api/webhooks)/([A-Za-z0-9/_-]{24,})",
    // These match passwords in addresses. None takes in a space or a substitution.
    r#"://[^\s:/@]*:(?:([^\s/`;|&<>()'"]+)|([0-9]*[A-Za-z+][^\s@`;|&<>()'"]*))@"#,
    r"://([A-Za-z0-9_-]{20,})@",
    r"\b[\w.-]+:([^\s:/`;|&<>()'\x22]+)@(?:tcp|unix)\(",
    // This matches the hash of a password.
    r"\$(?:2[aby]|[156y]|apr1|argon2id?)\$[A-Za-z0-9./$=,+]{20,}",
];

static KNOWN: Lazy<Vec<Regex>> = Lazy::new(|| SHAPES.map(shape).into());
/// Most text holds no secret, and one search shows that.
static ANY_KNOWN: Lazy<Regex> = Lazy::new(|| shape(&SHAPES.join("|")));
/// A terminal breaks a long token over rows, and a dialog indents each.
static WRAP: Lazy<Regex> = Lazy::new(|| pattern(r"[ │┃]*\n[ │┃]*"));
/// Matches a word that more likely continues a token than starts the next command.
static TAIL: Lazy<Regex> =
    Lazy::new(|| pattern(r"^(?:[0-9a-f]{8,}|[^/]{24,}|.*[A-Z].*[0-9].*|.*[0-9].*[A-Z].*)$"));
static KEY_EDGE: Lazy<Regex> =
    Lazy::new(|| pattern(r"(?:BEGIN|END) [A-Z ]*PRIVATE KEY|PuTTY-User-Key"));
/// Matches a row of a key, which is alone on its row or too long to be anything else.
static BASE64: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?m)^[ │┃+-]*(?:[0-9]+ [ +-]*)?([A-Za-z0-9+/]{8,}={0,2})[ │┃\r]*$|([A-Za-z0-9+/]{56,}={0,2})",
    )
});

/// Compiles a pattern with ASCII word boundaries, because Korean puts no space after a word.
fn shape(text: &str) -> Regex {
    pattern(&text.replace(r"\b", r"(?-u:\b)"))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

struct Secret {
    range: Range<usize>,
    /// The secret stands between quotes, so its end is certain also on another row.
    is_enclosed: bool,
}

#[derive(Clone, Default)]
pub struct Masker {
    own: Vec<Regex>,
}

impl Masker {
    pub fn new(own: Vec<Regex>) -> Self {
        Masker { own }
    }

    pub fn own_patterns(&self) -> Vec<String> {
        self.own.iter().map(Regex::to_string).collect()
    }

    pub fn mask(&self, text: &str) -> String {
        replace(text, self.find(text))
    }

    /// Markdown's marks can stand between a secret and what leads up to it, as in
    /// `**Password:** hunter2`.
    pub fn mask_markdown(&self, text: &str) -> String {
        let masked = self.mask(text);
        if !masked.contains(MARKDOWN_MARKS) {
            return masked;
        }
        let mut secrets = self.under_marks(&masked, &MARKDOWN_MARKS);
        secrets.retain(|secret| !masked[secret.clone()].contains(MASK));
        replace(&masked, secrets)
    }

    /// A hunk can show the middle of a key, with neither of its ends.
    pub fn mask_patch(&self, patch: &str) -> String {
        static ROW: Lazy<Regex> =
            Lazy::new(|| pattern(r"(?mR)^([ +-]|@@ .* @@ )[ \t]*([A-Za-z0-9+/]{60,})$"));
        let mask_row = |row: &regex::Captures| {
            if is_key(&row[2]) { format!("{}{MASK}", &row[1]) } else { row[0].to_owned() }
        };
        self.mask(&ROW.replace_all(patch, mask_row))
    }

    /// Gives the secrets in `text`, in order and without overlaps. None holds a line break.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> =
            self.matches(text).flat_map(|secret| lines(text, secret.range)).collect();
        if text.contains('\n') {
            found.extend(self.wrapped(text));
        }
        if text.contains(HIGHLIGHT) {
            found.extend(self.under_marks(text, &HIGHLIGHT));
        }
        if KEY_EDGE.is_match(text) {
            // Either end of a key may be off the screen, so every run that is not a path is masked.
            let runs = BASE64.captures_iter(text).filter_map(|run| run.get(1).or(run.get(2)));
            found.extend(runs.filter(|run| is_key(run.as_str())).map(|run| run.range()));
        }
        found.sort_by_key(|secret| secret.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        found
    }

    fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Secret> {
        let known = if ANY_KNOWN.is_match(text) { &KNOWN[..] } else { &[] };
        let secret = |found: regex::Captures| {
            found.iter().skip(1).flatten().next().or(found.get(0)).map(|m| m.range())
        };
        let of = move |shape: &'a Regex| shape.captures_iter(text).filter_map(secret);
        let shaped = known.iter().chain(&self.own).flat_map(of);
        let shaped = shaped.map(|range| Secret { range, is_enclosed: false });
        shaped.chain(leads::find(text)).filter(|secret| !secret.range.is_empty())
    }

    /// Finds the secrets that show only without these marks, as when a pager has highlighted a
    /// part of one.
    fn under_marks(&self, text: &str, marks: &[char]) -> Vec<Range<usize>> {
        let kept = text.char_indices().filter(|(_, character)| !marks.contains(character));
        let places: Vec<usize> = kept.flat_map(|(at, own)| at..at + own.len_utf8()).collect();
        let secrets = self.find(&text.replace(marks, "")).into_iter().filter(|own| !own.is_empty());
        secrets.map(|secret| places[secret.start]..places[secret.end - 1] + 1).collect()
    }

    /// Finds the pieces of secrets that show only once the rows are joined.
    fn wrapped(&self, text: &str) -> Vec<Range<usize>> {
        // This holds each row's range in the joined text, and its start in `text`.
        let mut rows: Vec<(Range<usize>, usize)> = Vec::new();
        let columns =
            |row: &str| row.chars().map(|c| 1 + usize::from(c >= '\u{2e80}')).sum::<usize>();
        let widest = text.lines().map(columns).max().unwrap_or(0).min(200);
        let mut joined = String::new();
        let mut start = 0;
        let gaps = WRAP.find_iter(text).map(|gap| gap.range());
        for gap in gaps.chain(std::iter::once(text.len()..text.len())) {
            rows.push((joined.len()..joined.len() + gap.start - start, start));
            joined.push_str(&text[start..gap.start]);
            let row = text[..gap.start].rsplit('\n').next().unwrap_or("");
            let ends_word =
                row.ends_with('\\') || row.ends_with("Bearer") || row.ends_with("Basic");
            if ends_word || columns(row) < SHORTEST_WRAP.max(widest.saturating_sub(WRAP_TOLERANCE))
            {
                joined.push('\n');
            }
            start = gap.end;
        }
        let mut pieces = Vec::new();
        for Secret { range: secret, is_enclosed } in self.matches(&joined) {
            let is_tail = |part: &Range<usize>| is_enclosed || looks_random(&text[part.clone()]);
            let is_end = |part: &Range<usize>| is_tail(part) || is_short_end(&text[part.clone()]);
            let first = rows.partition_point(|(row, _)| row.end <= secret.start);
            let touched = rows[first..].iter().take_while(|(row, _)| row.start < secret.end);
            let mut parts = touched.map(|(row, start)| {
                start + secret.start.max(row.start) - row.start
                    ..start + secret.end.min(row.end) - row.start
            });
            let head = parts.next();
            let rest: Vec<_> = parts.take_while(is_end).collect();
            let is_whole = |head: &Range<usize>| !rest.is_empty() || is_tail(head);
            pieces.extend(head.filter(is_whole).into_iter().chain(rest.iter().cloned()));
        }
        pieces
    }
}

fn replace(text: &str, secrets: Vec<Range<usize>>) -> String {
    let mut masked = String::new();
    let mut done = 0;
    for secret in secrets {
        masked.extend([&text[done..secret.start], MASK]);
        done = secret.end;
    }
    masked + &text[done..]
}

fn looks_random(word: &str) -> bool {
    word.len() >= 8 && !word.contains(' ') && TAIL.is_match(word)
}

/// Gives whether a piece that is too short to look random is still unlike the name of a program,
/// which has no capital in its middle and seldom starts with a digit.
fn is_short_end(word: &str) -> bool {
    static SHORT_END: Lazy<Regex> = Lazy::new(|| shape(r"^(?:[0-9]|[\w-]+[A-Z])[\w-]*=*$"));
    word.len() < 8 && SHORT_END.is_match(word)
}

/// Gives whether a run of letters looks random, and not like a path.
fn is_key(run: &str) -> bool {
    run.bytes().filter(u8::is_ascii_uppercase).count() * 8 > run.len()
}

/// Splits a secret at line breaks. A user's pattern may span rows, and the rows must stay rows.
fn lines(text: &str, secret: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = secret.start;
    let ranges = text[secret].split('\n').map(move |line| {
        let range = start..start + line.len();
        start = range.end + 1;
        range
    });
    ranges.filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests;
