//! Knows the actions that cannot be taken back. `irreversible.toml` lists them.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Deserialize;

use super::pattern::CommandPattern;
use super::{ToolCall, shell};

/// How often a command may be handed on within another, as in `ssh host "sh -c '…'"`.
const MAX_DEPTH: usize = 4;
/// On a screen, words that are further from a program than this are not its arguments.
const MAX_SCREEN_WORDS: usize = 64;
/// These run what they read, so what another command prints may be a command.
const READ_COMMANDS: [&str; 8] = ["sh", "bash", "dash", "zsh", "ssh", "eval", "source", "at"];
const SQL_CLIENTS: [&str; 4] = ["psql", "mysql", "mariadb", "clickhouse"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuiltInList {
    commands: Vec<CommandPattern>,
    statements: Vec<String>,
    disk: String,
    quoting: Vec<CommandPattern>,
}

static LIST: Lazy<BuiltInList> =
    Lazy::new(|| toml::from_str(include_str!("irreversible.toml")).expect("a valid list"));
static STATEMENT: Lazy<Regex> =
    Lazy::new(|| expression(&format!("(?:{})", LIST.statements.join(")|(?:"))));
static DISK: Lazy<Regex> = Lazy::new(|| expression(&LIST.disk));
/// In small letters "truncate" is also a word of prose, so this counts only where SQL is likely.
static TRUNCATE: Lazy<Regex> = Lazy::new(|| {
    expression(r#"(?im)[:;'"\n]\s*truncate\s+["`]?\w[\w."`]*\s*(?:cascade|restart|[;,'"]|$)"#)
});

/// The built-in list, and the user's own patterns.
#[derive(Clone, Default)]
pub struct Irreversible(pub Vec<Regex>);

impl Irreversible {
    /// Gives whether text from a screen holds an irreversible action. Such text cannot be parsed: a
    /// line break may be a wrap, even within a word, and prose stands around the command.
    pub fn is_in(&self, text: &str) -> bool {
        // The escapes that `printf` and JSON write would run into the next word.
        let spaced = text.replace(r"\n", "\n").replace(r"\t", " ").replace(['│', '┃'], " ");
        let unwrapped: String = spaced.lines().map(str::trim).collect();
        self.is_own(text)
            || has_statement(&spaced)
            || [spaced, unwrapped].iter().any(|text| has_loose_command(text))
    }

    pub fn is_call(&self, call: &ToolCall) -> bool {
        match call.command.as_deref().filter(|line| !line.is_empty()) {
            Some(line) => self.is_line(line, 0),
            // An edit may write such words, and does not carry them out.
            None => {
                self.is_in(&call.tool)
                    || call.paths.is_empty()
                        && (self.is_in(&call.detail) || TRUNCATE.is_match(&call.detail))
            }
        }
    }

    fn is_line(&self, line: &str, depth: usize) -> bool {
        let script = shell::parse(line);
        let reads_commands = |command: &shell::SimpleCommand| {
            !is_quoting(&command.words)
                && command
                    .words
                    .iter()
                    .any(|word| READ_COMMANDS.contains(&word.rsplit('/').next().unwrap_or("")))
        };
        let only_quotes = !script.commands.is_empty()
            && script.commands.iter().all(|command| is_quoting(&command.words));
        let is_piped = script.commands.len() > 1 && script.commands.iter().any(reads_commands);
        let unescaped = line.replace(r"\n", "\n").replace(r"\t", " ");
        script.commands.iter().any(|command| self.is_command(command, depth))
            || DISK.is_match(line)
            || script.unclear.is_some() && self.is_own(line)
            || !only_quotes
                && (has_statement(&unescaped)
                    || (script.unclear.is_some() || is_piped) && has_loose_command(&unescaped))
    }

    fn is_command(&self, command: &shell::SimpleCommand, depth: usize) -> bool {
        let words = &command.words;
        if command.forms().iter().chain([&command.written]).any(|form| self.is_own(form)) {
            return true;
        }
        // Any word may start a command that this one runs, until one of them only quotes the rest.
        let quoting = (0..words.len()).find(|start| is_quoting(&words[*start..]));
        let starts = quoting.map_or(words.len(), |start| start + 1);
        let is_script = |word: &&String| word.contains(char::is_whitespace);
        (0..starts).any(|start| is_listed(&words[start..]))
            || quoting != Some(0)
                && words.iter().filter(is_script).any(|word| match depth < MAX_DEPTH {
                    true => self.is_line(word, depth + 1),
                    false => self.is_in(word),
                })
    }

    fn is_own(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(text))
    }
}

fn is_listed(command: &[impl AsRef<str>]) -> bool {
    // Few words name a listed program, and one search rules out the rest.
    static PROGRAM: Lazy<Regex> = Lazy::new(|| {
        let names = LIST.commands.iter().flat_map(|pattern| &pattern.programs);
        let names: Vec<String> =
            names.map(|name| regex::escape(name).replace(r"\*", ".*")).collect();
        expression(&format!(r"(?:^|[/\\])(?:{})(?:@.*)?$", names.join("|")))
    });
    command.first().is_some_and(|program| PROGRAM.is_match(program.as_ref()))
        && LIST.commands.iter().any(|pattern| pattern.matches(command))
}

fn is_quoting(command: &[String]) -> bool {
    LIST.quoting.iter().any(|pattern| pattern.matches(command))
}

fn has_statement(text: &str) -> bool {
    STATEMENT.is_match(text)
        || DISK.is_match(text)
        || SQL_CLIENTS.iter().any(|client| text.contains(client)) && TRUNCATE.is_match(text)
}

/// Takes each word for a possible program, and ignores quotes.
fn has_loose_command(text: &str) -> bool {
    text.split([';', '&', '|', '(', ')', '`']).any(|part| {
        let words = part.split(|c: char| c.is_whitespace() || "'\"".contains(c));
        let words: Vec<&str> = words
            .map(|word| word.trim_end_matches(['?', ',']))
            .filter(|word| !word.is_empty())
            .collect();
        (0..words.len())
            .any(|start| is_listed(&words[start..words.len().min(start + MAX_SCREEN_WORDS)]))
    })
}

fn expression(pattern: &str) -> Regex {
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
}
