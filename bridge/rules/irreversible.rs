//! Actions that cannot be taken back. They are known by their words, so that a screen shows them too.

use once_cell::sync::Lazy;
use regex::Regex;

use super::{Call, shell};

/// `…` stands for more of the same command. Git takes the start of an option for the whole.
const BUILT_IN: [&str; 10] = [
    r"\brm\b…\s(?:-[a-zA-Z]*[rR]|--r)",
    r"\bfind\b…\s-(?:delete|exec(?:dir)?\s+(?:sudo\s+)?(?:\S*/)?rm)\b",
    r"\bxargs(?:\s+[^a-zA-Z/\s]\S*)*\s+(?:sudo\s+)?(?:\S*/)?rm\b",
    r"\bgit\b…\bclean\b…\s(?:-[a-zA-Z]*f|--f)",
    r#"\bgit\b…\bpush\b…\s(?:-[a-zA-Z46]*[fd][a-zA-Z46]*(?:[^a-zA-Z0-9-]|$)|--(?:for|m|de|pru)|['"]?[+:]\S)"#,
    r"\bgit\b…\breset\b…\s--h(?:a|\b)",
    r"(?i-u:\bdrop\s+(?:table|database|schema)\b)",
    r"(?i-u:\btruncate\s+table\b)",
    r#"(?:\bTRUNCATE|\b(?:psql|mysql|mariadb)\b…\btruncate)\s+["`\\\w]"#,
    r"\bdropdb\b",
];

static KNOWN: Lazy<Regex> = Lazy::new(|| {
    let pattern = BUILT_IN.join("|").replace('…', "[^;&|]*?").replace(r"\b", r"(?-u:\b)");
    Regex::new(&pattern).expect("a valid pattern")
});

/// In small letters it is also a word of prose, so this counts only where SQL is likely.
static TRUNCATE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r#"(?im-u:[:;'"\n]\s*truncate\s+["`]?\w[\w."`]*\s*(?:cascade|restart|[;,'"]|$))"#)
        .expect("a valid pattern")
});
const SQL_CLIENTS: [&str; 3] = ["psql", "mysql", "mariadb"];

/// The built-in list, and the user's own patterns.
#[derive(Clone, Default)]
pub struct Irreversible(pub Vec<Regex>);

impl Irreversible {
    /// For text from a screen, where a line break may be a wrap.
    pub fn is_in(&self, text: &str) -> bool {
        // As `printf` and JSON write them, they would run into the next word.
        let spaced = text.replace(r"\n", "\n").replace(r"\t", " ");
        KNOWN.is_match(&spaced) || self.0.iter().any(|pattern| pattern.is_match(text))
    }

    pub fn is_call(&self, call: &Call) -> bool {
        let Some(line) = call.command.as_deref().filter(|line| !line.is_empty()) else {
            // An edit may write such words, and does not carry them out.
            return self.is_in(&call.tool)
                || call.paths.is_empty()
                    && (self.is_in(&call.detail) || TRUNCATE.is_match(&call.detail));
        };
        let script = shell::parse(line);
        let is_in_one = |command: &shell::Command| {
            // The parser has split the line, so a `;` that is left is part of a word.
            let mut forms = command.forms().iter().chain([&command.written]);
            forms.any(|form| self.is_in(form) || self.is_in(&form.replace([';', '&', '|'], "_")))
        };
        script.commands.iter().any(is_in_one)
            || script.unclear.is_some() && self.is_in(line)
            || SQL_CLIENTS.iter().any(|client| line.contains(client)) && TRUNCATE.is_match(line)
    }
}
