//! Compares a transcript with a screen. The screen has wrapped the text, put borders around it and
//! rendered its Markdown, so only letters and digits are compared.

use super::{Conversation, Item, ItemKind, StepState};
use crate::rules::ToolCall;
use crate::terminal::Snapshot;

/// This many characters of a command, in a row on the screen, identify it.
const IDENTIFYING_CHARS: usize = 24;
/// A text is looked for by this many of its first and of its last lines.
const COMPARED_LINES: usize = 3;
/// Fewer characters than this could be on any screen.
const CONVINCING_CHARS: usize = 10;

/// The letters and digits of a screen, or of a part of it.
pub struct Shown(String);

pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn head(letters: &str) -> &str {
    letters.char_indices().nth(IDENTIFYING_CHARS).map_or(letters, |(at, _)| &letters[..at])
}

fn tail(letters: &str) -> &str {
    letters.char_indices().nth_back(IDENTIFYING_CHARS - 1).map_or(letters, |(at, _)| &letters[at..])
}

impl Shown {
    pub fn text(text: &str) -> Self {
        Shown(letters(text))
    }

    /// The input box is left out, since a draft may quote any conversation.
    pub fn screen(snapshot: &Snapshot) -> Self {
        Shown::rows_from(0, snapshot)
    }

    /// This also leaves out the agent's banner and all above it. Another conversation may well name
    /// the folder that stands there, or repeat what a shell has printed.
    pub fn since_banner(snapshot: &Snapshot) -> Self {
        Shown::rows_from(snapshot.reading.rows_before_conversation, snapshot)
    }

    fn rows_from(start: usize, snapshot: &Snapshot) -> Self {
        let end = snapshot.reading.input_box.as_ref().map_or(usize::MAX, |input| input.rows.start);
        Shown(snapshot.screen().text().lines().take(end).skip(start).map(letters).collect())
    }

    fn has(&self, letters: &str) -> bool {
        !letters.is_empty() && self.0.contains(letters)
    }

    /// Gives whether the call's files are named, or either end of its command is there.
    pub fn confirms(&self, call: &ToolCall) -> bool {
        if !call.paths.is_empty() {
            let name = |path: &std::path::PathBuf| {
                letters(&path.file_name().unwrap_or_default().to_string_lossy())
            };
            return call.paths.iter().all(|path| self.has(&name(path)));
        }
        let text = letters(call.command.as_ref().unwrap_or(&call.detail));
        self.has(head(&text)) || self.has(tail(&text))
    }

    /// This is stricter than [`Shown::confirms`]. A whole dialog must have every line of the command
    /// or every changed line, and one with a hidden part must have the first or the last of them.
    pub fn is_dialog_for(&self, call: &ToolCall, is_whole: bool) -> bool {
        let has_changes = |diff: &str| {
            let changes = diff.lines().skip(1).filter(|line| line.starts_with(['+', '-']));
            self.has_lines(changes, is_whole)
        };
        let has_lines = match (&call.command, call.tool.as_str()) {
            // Of a file that is written anew, a dialog shows all lines or only those that change.
            (_, "Edit") => has_changes(&call.detail) || has_changes(call.shown()),
            (Some(command), _) => self.has_lines(command.lines(), is_whole),
            _ => true,
        };
        has_lines && self.confirms(call)
    }

    fn has_lines<'a>(&self, lines: impl Iterator<Item = &'a str>, is_whole: bool) -> bool {
        let lines: Vec<String> = lines.map(letters).filter(|line| !line.is_empty()).collect();
        match (lines.first().zip(lines.last()), is_whole) {
            (Some((first, last)), false) => self.has(head(first)) || self.has(tail(last)),
            _ => lines.iter().all(|line| self.has(line)),
        }
    }

    /// Counts the characters of an item that are on the screen.
    fn count(&self, item: &Item) -> usize {
        let text = match &item.kind {
            ItemKind::Step { state: StepState::Open { call: Some(call), .. }, .. } => call.shown(),
            _ => &item.text,
        };
        let mut lines = text.lines().map(letters).filter(|line| !line.is_empty());
        let first: Vec<String> = lines.by_ref().take(COMPARED_LINES).collect();
        let compared = first.into_iter().chain(lines.rev().take(COMPARED_LINES));
        let count = |line: String| {
            let found = [head(&line), tail(&line)].into_iter().find(|end| self.has(end));
            found.map_or(0, |end| end.chars().count())
        };
        compared.map(count).sum()
    }
}

impl Conversation {
    /// Counts the characters of the last turn that are on the screen.
    pub(super) fn count_on(&self, shown: &Shown) -> usize {
        let earlier = self.own_items().rev().take_while(|item| item.kind != ItemKind::Request);
        earlier.chain(self.last_request()).map(|item| shown.count(item)).sum()
    }

    /// Gives whether the screen shows the end of this conversation. An agent folds a finished step
    /// away, so the words before such a step count as the end too.
    pub fn is_on(&self, shown: &Shown) -> bool {
        let mut latest = self.own_items().rev().filter(|item| !item.text.is_empty());
        let is_shown = |item: &Item| shown.count(item) > 0;
        latest.find(|item| is_shown(item) || !item.is_step()).is_some_and(is_shown)
            && self.count_on(shown) >= CONVINCING_CHARS
    }
}
