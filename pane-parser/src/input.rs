//! This module reads an agent's own input box: what it holds, which mode it shows, and how it takes
//! a message.

use std::ops::Range;

use once_cell::sync::Lazy;
use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::answer::Key;
use crate::facts::Facts;
use crate::identity::squeezed;
use crate::profile::InputRules;
use crate::screen::{Line, Screen, width};

/// A box that shows only the end of a text must show this much to be known by it.
const KNOWN_TAIL: usize = 20;
/// The padding between a box's edge and its text.
const PADDING: usize = 2;

/// A mode, which sets how much an agent may do without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// The agent asks before it acts.
    Ask,
    /// The agent edits files without asking.
    Edits,
    /// The agent only plans.
    Plan,
    /// The agent decides for itself.
    Auto,
    /// The agent is in a mode that is none of the others.
    Other,
}

/// The box in which an agent takes its next message.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputBox {
    /// The text that has been typed in the box. A placeholder does not count.
    pub text: String,
    /// The rows of the capture that hold that text.
    pub rows: Range<usize>,
    /// The mode, if the screen shows it.
    pub mode: Option<Mode>,
    /// The modes that this agent has.
    pub modes: Vec<Mode>,
    /// The key that goes on to the next mode.
    pub mode_key: Option<Key>,
    /// The keys that stop a turn, in order.
    pub stop_keys: Vec<Key>,
    /// The keys that stop the subagents that work in the background, in order.
    pub stop_subagents_keys: Vec<Key>,
    /// Whether the box is in vim's insert mode, which the first of `stop_keys` only leaves.
    pub is_inserting: bool,
    /// The keys that send a message which is pasted into this box. Those after the first Enter are
    /// for where that has not done it.
    pub submit_keys: Vec<Key>,
    /// The key that empties the box. In an empty box, it may end the agent.
    pub clear_key: Option<Key>,
    /// Whether the agent takes a message into the turn that it is working on.
    pub takes_message_while_working: bool,
    /// The text of the first row up to the cursor. After a command, an agent may draw a hint at its
    /// arguments, which this leaves out.
    up_to_cursor: String,
    is_folded: bool,
    runs_command_from_menu: bool,
    space_guards_shell: bool,
    bare_commands: Vec<String>,
}

impl InputBox {
    /// Returns the text to paste for a message, as [`as_message`] does, but for this agent. Some
    /// take a space off the front before they look for a `!`.
    pub fn message(&self, text: &str) -> String {
        let message = as_message(text);
        let has_space_guard = message.starts_with(' ') && as_drawn(&message).starts_with('!');
        match has_space_guard && !self.space_guards_shell {
            true => format!("\\{}", &message[1..]),
            false => message,
        }
    }

    /// Returns whether the box holds `text` and nothing else, as far as it shows what it holds.
    pub fn holds(&self, text: &str) -> bool {
        let [shown, up_to_cursor, text] = [&self.text, &self.up_to_cursor, text].map(as_drawn);
        self.is_folded
            || shown == text
            || text.starts_with('/') && up_to_cursor == text
            || shown.chars().count() >= KNOWN_TAIL && text.ends_with(&shown)
    }

    /// Returns the text to paste so that the agent runs one of its own commands, such as `/clear`.
    pub fn command(&self, command: &str) -> String {
        let line = without_controls(command).replace(['\n', '\t'], " ");
        // The space closes the menu, in which Enter would take the nearest match.
        format!("{}{}", line.trim(), if self.runs_command_from_menu { "" } else { " " })
    }

    /// Returns whether the text after this command would make the agent take it for a message.
    pub fn has_stray_text(&self, command: &str) -> bool {
        let name = command.trim().split_once(char::is_whitespace).map(|(name, _)| name);
        self.bare_commands.iter().any(|bare| Some(bare.as_str()) == name)
    }

    pub(crate) fn read(screen: &Screen, facts: &Facts, rules: &InputRules) -> Option<InputBox> {
        let all = screen.text();
        let found = rules.text.captures(all)?;
        let whole = found.get_match()?;
        let text = found.get_group_by_name("text")?;
        let place = |at: usize| {
            (width(all[..at].rsplit('\n').next().unwrap_or("")), all[..at].matches('\n').count())
        };
        let (left, top) = place(text.start);
        let right = found.get_group_by_name("edge").map_or(usize::MAX, |edge| place(edge.end).0);
        let rows = top..place(text.end).1 + 1;
        let within = |row| screen.line(row).split_at_col(right).0.split_at_col(left).1;
        let lines: Vec<Line> = rows.clone().map(within).collect();
        let typed = lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");

        let cursor =
            facts.cursor.map(|(x, y)| (x, y.saturating_add(facts.scrollback.unwrap_or(0))));
        let cursor = cursor.filter(|_| !rules.draws_cursor);
        // If the cursor is outside the box, typed keys go elsewhere too.
        if cursor.is_some_and(|(_, row)| !rows.contains(&row)) {
            return None;
        }
        let is_at_start = cursor.is_none_or(|(column, row)| row == top && column <= left + PADDING);
        let is_hint = lines[0].last_style().dim || rules.placeholder.matches(&typed);
        let around = [&all[whole.start()..text.start], &all[text.end..whole.end()]].concat();
        let mut modes = rules.modes.iter().filter(|(_, pattern)| pattern.is_set());
        let on_top = cursor.filter(|(_, row)| *row == top);
        let leaves_insert_mode =
            rules.inserting.matches(&all[whole.range()]).then_some(Key::Escape);
        let is_normal = leaves_insert_mode.is_none() && rules.normal_mode.matches(&typed);
        let enters_insert_mode = is_normal.then_some(Key::Char('i'));
        Some(InputBox {
            up_to_cursor: on_top
                .map_or("", |(column, _)| lines[0].split_at_col(column).0.text)
                .to_owned(),
            is_folded: rules.folded.matches(typed.trim()),
            text: if is_at_start && is_hint { String::new() } else { typed.trim().to_owned() },
            rows,
            modes: modes
                .clone()
                .map(|(mode, _)| *mode)
                .filter(|mode| *mode != Mode::Other)
                .collect(),
            mode: modes.rfind(|(_, pattern)| pattern.matches(&around)).map(|(mode, _)| *mode),
            mode_key: rules.next_mode,
            stop_keys: leaves_insert_mode.into_iter().chain(rules.stop.iter().copied()).collect(),
            stop_subagents_keys: rules.stop_subagents.clone(),
            is_inserting: leaves_insert_mode.is_some(),
            submit_keys: enters_insert_mode
                .into_iter()
                .chain(rules.submit.iter().copied())
                .collect(),
            clear_key: rules.clear,
            takes_message_while_working: rules.takes_message_while_working,
            runs_command_from_menu: rules.runs_command_from_menu,
            space_guards_shell: rules.space_guards_shell,
            bare_commands: rules.bare_commands.clone(),
        })
    }
}

/// Returns a form that is the same for a text and for what a terminal shows of it. A terminal wraps
/// text, and may compose or drop the characters that only change their neighbours.
pub fn as_drawn(text: &str) -> String {
    let is_skin_tone = |c: &char| ('\u{1F3FB}'..='\u{1F3FF}').contains(c);
    squeezed(text)
        .nfc()
        .filter(|c| unicode_width::UnicodeWidthChar::width(*c) != Some(0) && !is_skin_tone(c))
        .collect()
}

/// Returns the text to paste so that an agent takes `text` as a message, and as nothing else.
pub fn as_message(text: &str) -> String {
    static LEADING: Lazy<Regex> = Lazy::new(|| {
        let pattern = r"^[\s\p{Default_Ignorable_Code_Point}]*(?:(!)|/|(?i:exit|quit|:w?q!?)\s*$)";
        Regex::new(pattern).expect("a valid pattern")
    });
    let text = without_controls(text);
    let text = text.trim_start_matches('\n').trim_end();
    // A space keeps `!` from running a shell. It does not stop a command, nor does an invisible
    // character: agents take both off first.
    let guard = LEADING.captures(text).map_or("", |found| found.get(1).map_or("\\", |_| " "));
    // Enter would complete a last word such as `@src`, and after `\` it would start a new line.
    let last_word = text.rsplit(char::is_whitespace).next().unwrap_or("");
    let is_unfinished = last_word.starts_with(['@', '$', '#', ':', '/']) || text.ends_with('\\');
    format!("{guard}{text}{}", if is_unfinished { " " } else { "" })
}

/// Removes control characters, since an escape sequence could end the paste early. The joiners
/// stay, because emoji and some scripts need them.
fn without_controls(text: &str) -> String {
    static CONTROLS: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"[\p{Cc}\p{Cf}--\n\t\u{200C}\u{200D}]").expect("a valid pattern"));
    CONTROLS.replace_all(&text.replace("\r\n", "\n").replace('\r', "\n"), "").into_owned()
}
