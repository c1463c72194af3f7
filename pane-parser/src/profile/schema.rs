//! This module defines the keys of a profile. `profiles/general.toml` explains each of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Pattern;
use crate::answer::Key;
use crate::input::Mode;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Profile {
    pub name: String,
    pub recognise: Recognise,
    pub status: Status,
    pub dialog: Dialog,
    pub options: Options,
    pub line: LineWording,
    pub input: InputRules,
    pub turn: TurnMarks,
    pub keys: Keys,
    pub fallback: Fallback,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InputRules {
    pub text: Pattern,
    pub placeholder: Pattern,
    pub folded: Pattern,
    pub modes: BTreeMap<Mode, Pattern>,
    pub next_mode: Option<Key>,
    pub stop: Vec<Key>,
    pub stop_subagents: Vec<Key>,
    pub inserting: Pattern,
    pub normal_mode: Pattern,
    pub submit: Vec<Key>,
    pub draws_cursor: bool,
    pub space_guards_shell: bool,
    pub clear: Option<Key>,
    pub runs_command_from_menu: bool,
    pub bare_commands: Vec<String>,
    pub takes_message_while_working: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TurnMarks {
    pub banner: Pattern,
    pub request: Pattern,
    pub reply: Pattern,
    pub error: Pattern,
    pub interrupted: Pattern,
    pub ended: Pattern,
    pub ended_title: Pattern,
    pub subagents: Pattern,
    pub noise: Pattern,
    pub notice: Pattern,
    pub above_box: Pattern,
    pub margin: Pattern,
    pub shades_requests: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recognise {
    pub command: Pattern,
    pub screen: Pattern,
    pub title: Pattern,
    pub resembles: Pattern,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Status {
    pub input_box: Pattern,
    pub working: Pattern,
    pub busy: Pattern,
    pub waits_otherwise: bool,
    pub waiting_title: Pattern,
    pub waiting_line: Pattern,
    pub only_pauses: Pattern,
    pub asking_row: Pattern,
    pub names_key: Pattern,
    pub idle_hint: Pattern,
    pub request: Pattern,
    pub starts_request: Pattern,
    pub field_label: Pattern,
    pub first_key_hint: Pattern,
    pub command_label: Pattern,
    pub yes_no_row: Pattern,
    pub legend: Pattern,
    pub multiplexers: Pattern,
    pub bar_over_field: Pattern,
    pub ends_lines: Pattern,
    pub timed_pause: Pattern,
    pub hides_cursor: Pattern,
    pub hides_cursor_row: Pattern,
    pub cancel_key: Pattern,
    pub picker_hint: Pattern,
    pub quit_key: Pattern,
    pub cursor_position: Pattern,
    pub announces_work: Pattern,
    pub no_verb: Pattern,
    pub logged_question: Pattern,
    pub progress: Pattern,
    pub watching: Pattern,
    pub arrow_question: Pattern,
    pub asks_in_last_row: Pattern,
    pub ruler: Pattern,
    pub viewer_row: Pattern,
    pub filters: Pattern,
    pub match_count: Pattern,
    pub event_loops: Pattern,
    pub shells: Pattern,
    pub plain_shells: Pattern,
    pub has_no_repl: Pattern,
    pub shell_asks: Pattern,
    pub indents_commands: Pattern,
    pub function_asks: Pattern,
    pub never_ask: Pattern,
    pub relays: Pattern,
    pub never_read: Pattern,
    pub follows_log: Pattern,
    pub shell_prompt: Pattern,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Dialog {
    pub footer: Pattern,
    pub needs_footer: bool,
    pub dismiss: Pattern,
    pub function_keys: Pattern,
    pub enter_does: Pattern,
    pub escape_does: Pattern,
    pub top: Pattern,
    pub top_kept: Pattern,
    pub inner_rule: Pattern,
    pub needs_top: bool,
    pub skip: Pattern,
    pub question: Pattern,
    pub tabs: Pattern,
    pub hidden: Pattern,
    pub above_screen: Pattern,
    pub max_rows: Option<usize>,
    pub review: Pattern,
    pub draft: Pattern,
    pub submit_hint: Pattern,
    pub overlay: Pattern,
    pub overlay_shortcuts: Pattern,
    pub floats: bool,
    pub asks_for_choice: Pattern,
    pub choice_hint: Pattern,
    pub arrow_hint: Pattern,
    pub trailer: Pattern,
    pub search: Pattern,
    pub position: Pattern,
    pub panel: Pattern,
    pub info_panel: Pattern,
    pub parks_cursor: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    pub yes: Pattern,
    pub no: Pattern,
    pub lasting: Pattern,
    pub text: Pattern,
    pub disabled: Pattern,
    pub ticks_all: Pattern,
    pub submit: Pattern,
    pub more_above: Pattern,
    pub more_below: Pattern,
    pub page_rows: Option<usize>,
    pub note: Pattern,
    pub note_when: Pattern,
    pub note_open: Pattern,
    pub no_digits_when: Pattern,
    pub escapes: Pattern,
    pub ticks_when: Pattern,
    pub no_ticks_when: Pattern,
    pub tab_ticks_when: Pattern,
    pub dims_headings: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LineWording {
    pub yes_word: Pattern,
    pub no_word: Pattern,
    pub yes_no: Pattern,
    pub remarked_yes_no: Pattern,
    pub type_yes: Pattern,
    pub task_heading: Pattern,
    pub bare_label: Pattern,
    pub explains_yes: Pattern,
    pub secret: Pattern,
    pub masked: Pattern,
    pub repeats: Pattern,
    pub about_secret: Pattern,
    pub often_hidden: Pattern,
    pub asks: Pattern,
    pub not_typed: Pattern,
    pub note: Pattern,
    pub line_editors: Pattern,
    pub takes_words: Pattern,
    pub way_out: Pattern,
    pub chooses: Pattern,
    pub only_chooses: Pattern,
    pub wants_text: Pattern,
    pub leads_report: Pattern,
    pub offers_text: Pattern,
    pub confirms: Pattern,
    pub names_nothing: Pattern,
    pub name_column: Pattern,
    pub other_number: Pattern,
    pub takes_several: Pattern,
    pub gives_bound: Pattern,
    pub key_name: Pattern,
    pub says_to_type: Pattern,
    pub leads_answers: Pattern,
    pub offers_answers: Pattern,
    pub no_answer: Pattern,
    pub takes_slashes: Pattern,
    pub names_kind: Pattern,
    pub no_list: Pattern,
    pub opposites: Pattern,
    pub takes_boolean: Pattern,
    pub closed_question: Pattern,
    pub open_question: Pattern,
    pub whole_when: Pattern,
    pub letters: BTreeMap<String, String>,
    pub for_all: Pattern,
    pub lasting_letters: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keys {
    pub digit: Digit,
    pub digit_multi: Digit,
    pub toggle: Option<Key>,
    pub submit: Option<Key>,
    pub open_text: Option<Key>,
    pub close_text: Option<Key>,
    pub open_note: Option<Key>,
    pub stash: Option<Key>,
}

/// The effect of pressing an option's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Digit {
    Submits,
    Toggles,
    Moves,
    #[default]
    Nothing,
}

/// The keys behind Approve and Deny on a screen that could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Fallback {
    /// The key for Approve. It is Enter, unless the program's profile names another.
    pub approve: Key,
    /// The key for Deny. It is Escape, unless the program's profile names another.
    pub deny: Key,
}

impl Default for Fallback {
    fn default() -> Self {
        Fallback { approve: Key::Enter, deny: Key::Escape }
    }
}
