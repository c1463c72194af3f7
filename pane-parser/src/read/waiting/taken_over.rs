//! This module finds a prompt that is drawn under other output by what its program has done to the
//! terminal, so that no library's look needs to be known.

use super::{has_event_loop, is_blocked, is_logged, is_working_or_watching, line_before_cursor};
use crate::read::head;
use crate::read::item::Item;
use crate::read::scene::Scene;
use crate::screen::Line;

/// Such a prompt takes at most this many lines, and a sign of work stands in fewer.
const PROMPT_LINES: usize = 20;
const STATUS_LINES: usize = 6;

/// A program that prints leaves the cursor visible, behind its output. One that takes keys, and has
/// hidden the cursor or moved it back, needs only the faintest sign of a question, unless it shows
/// that it does something else.
pub(super) fn is_taken_over(scene: &Scene) -> bool {
    let facts = scene.facts;
    facts.alternate_screen == Some(false)
        && facts.is_local()
        && facts.reading() != Some(false)
        && (has_hidden_cursor_under_question(scene)
            || has_cursor_back_under_question(scene)
            || has_cursor_in_field(scene)
            || ends_in_keys_of_choice(scene))
        && !is_working_or_watching(scene, STATUS_LINES)
        && !has_input_box(scene)
}

fn has_hidden_cursor_under_question(scene: &Scene) -> bool {
    let may_be_server = !is_blocked(scene) || scene.facts.only_listens();
    let may_ask = |line: &Line| {
        let item = Item::parse(*line);
        (line.text.ends_with(['?', '？', ':']) || line.text.contains("? "))
            && !(is_logged(line) && may_be_server)
            || item.pointer
            || item.tick.is_some()
            || scene.profile.dialog.choice_hint.matches(line.text)
    };
    scene.facts.cursor_visible == Some(false) && scene.bottom(PROMPT_LINES).any(may_ask)
}

/// The cursor is on the key hints or right under them, so nothing else has been printed since.
fn ends_in_keys_of_choice(scene: &Scene) -> bool {
    scene.lines.last().zip(scene.cursor).is_some_and(|(last, (column, row))| {
        (row == last.row || row == last.row + 1)
            && column == 0
            && scene.facts.reading() == Some(true)
            && scene.profile.dialog.choice_hint.matches(last.text)
    })
}

/// A REPL moves its cursor back too, but on or under its own prompt, which may be a plain `?`.
fn has_cursor_back_under_question(scene: &Scene) -> bool {
    let Some(((column, row), last)) = scene.visible_cursor().zip(scene.lines.last()) else {
        return false;
    };
    let status = &scene.profile.status;
    let since_prompt =
        scene.bottom(PROMPT_LINES).take_while(|own| !status.shell_prompt.matches(own.text));
    let is_back = row < last.row || row == last.row && column < last.least_end();
    // A library may also take its answer some rows under its question.
    let asks = |line: &Line| match head::is_library_question(line) {
        true => {
            line.styles().any(|(_, style)| style != Default::default())
                && (is_back || row == last.row && last.col > 0 && Item::parse(*last).pointer)
        }
        false => is_back && status.asking_row.matches(line.text),
    };
    since_prompt.filter(|line| line.row <= row).any(asks)
}

/// A line editor may start with a default behind its label, so the cursor is not at the colon. An
/// event loop does not count, because it takes keys also while it only prints such a row.
fn has_cursor_in_field(scene: &Scene) -> bool {
    let is_field = |line: Line| {
        scene.lines.last().is_some_and(|last| last.row == line.row)
            && line.first().is_some_and(char::is_alphabetic)
            && [": ", "? "].iter().any(|mark| line.text.contains(mark))
    };
    scene.facts.has_no_relay()
        && scene.facts.echo() == Some(false)
        && !has_event_loop(scene)
        && !scene.has_only_shells()
        && line_before_cursor(scene).is_some_and(is_field)
}

/// An agent's box lies between two rules, or has an input mark behind its side or in the last row.
/// A library that marks its question in that way makes the question bold.
fn has_input_box(scene: &Scene) -> bool {
    let is_input = |line: &Line| line.after("│").is_some_and(|inner| Item::parse(inner).pointer);
    let rules =
        scene.bottom(STATUS_LINES).filter(|line| line.is_rule() && line.after("─━").is_some());
    let has_edge = scene.bottom(STATUS_LINES).any(|line| line.is_rule());
    let last = scene.lines.last().map(|line| Item::parse(*line));
    last.is_some_and(|item| item.pointer && item.line.col == 0 && !item.label.style().bold)
        || rules.count() > 1
        || has_edge && scene.bottom(STATUS_LINES).any(is_input)
}
