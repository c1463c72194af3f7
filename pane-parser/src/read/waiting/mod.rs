//! This module decides whether a screen that no reader understands still waits for a person. A
//! program that waits reads its terminal, and shows a question or a choice where its input goes.

mod choice;

use super::item::Item;
use super::scene::Scene;
use super::{form_box, line};
use crate::screen::Line;

/// An editor asks in this many rows at the bottom of its screen.
const EDITOR_ROWS: usize = 3;

/// `is_running` says that the profile's program is surely the one in the pane.
pub(super) fn is_waiting(scene: &Scene, is_running: bool) -> bool {
    let facts = scene.facts;
    let profile = scene.profile;
    let has_footer = || scene.bottom(4).any(|line| scene.is_hint(line));
    let takes_keys = facts.line_mode() == Some(false);
    let signal = if profile.status.waiting_title.matches(facts.title.as_deref().unwrap_or("")) {
        "the pane's title asks for action"
    } else if profile.status.waits_otherwise
        && scene.bottom(3).count() == 3
        && (is_running || has_footer())
        && facts.line_mode() != Some(true)
    {
        "a known agent is neither working nor at its input box"
    } else if asks_for_key(scene) {
        "the last row asks for a key"
    } else if facts.waits_for_line() && !line::is_filter_reading(scene) {
        "a program is blocked until a line is typed"
    } else if line::is_editor_waiting(scene) {
        "a line editor has its cursor after a colon"
    } else if form_box::has_buttons(scene) {
        "a box with buttons is on the screen"
    } else if takes_keys && (has_question_at_cursor(scene) || has_question_above_cursor(scene)) {
        "a program takes keys, and its cursor follows a question"
    } else if takes_keys && choice::is_shown(scene) {
        "a program takes keys, and shows a choice"
    } else {
        return false;
    };
    scene.supports(signal);
    true
}

/// Returns whether an editor or a pager asks something itself. It does so below the text that it
/// shows: on the last row, or on a bar of another colour.
pub(super) fn is_viewer_asking(scene: &Scene) -> bool {
    let height = scene.facts.rows.unwrap_or(0).saturating_add(scene.facts.scrollback.unwrap_or(0));
    let Some(line) = line_before_cursor(scene).filter(|line| line.row + EDITOR_ROWS >= height)
    else {
        return false;
    };
    let backdrop_of = |row: usize| scene.screen.cells(row).next().map(|cell| cell.style.backdrop());
    let is_on_bar = line.style().backdrop() != Default::default()
        && line.row.checked_sub(1).is_some_and(|above| backdrop_of(above) != backdrop_of(line.row));
    // A command or a search that someone is typing starts with a sign.
    let is_sentence = line.first().is_some_and(|c| c.is_alphabetic() || "[(".contains(c));
    (line.row + 1 == height || is_on_bar)
        && is_sentence
        && scene.profile.status.asking_row.matches(line.text)
}

/// Returns whether the last row asks for a key. Test runners list their shortcuts in the same
/// words, one a row, while they watch for changes, and such a list does not count.
fn asks_for_key(scene: &Scene) -> bool {
    scene.lines.last().is_some_and(|last| {
        scene.profile.status.waiting_line.matches(last.text) && !lists_shortcuts(scene)
    })
}

fn lists_shortcuts(scene: &Scene) -> bool {
    let mut rows = scene.bottom(2);
    rows.next().zip(rows.next()).is_some_and(|(last, above)| {
        above.first() == last.first()
            && scene.profile.status.names_key.matches(above.text)
            && last.col > 0
    })
}

/// Returns the text that the visible cursor stands behind, unless someone has typed it at a prompt.
fn line_before_cursor<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let (column, row) = scene.visible_cursor()?;
    let (before, behind) = scene.lines.get(row)?.split_at_col(column);
    let before = before.after("│┃║").unwrap_or(before);
    let is_typed =
        Item::parse(before).pointer || scene.profile.status.shell_prompt.matches(before.text);
    let is_at_end = !behind.text.contains(char::is_alphanumeric) && column <= before.end() + 2;
    (is_at_end && !is_typed && !before.is_blank()).then_some(before)
}

fn has_question_at_cursor(scene: &Scene) -> bool {
    // A full-screen program may be an editor that goes by another name, such as `ssh`.
    if scene.facts.alternate_screen == Some(true) {
        return is_viewer_asking(scene);
    }
    line_before_cursor(scene).is_some_and(|line| {
        let is_label = line.text.ends_with([':', '：']) && scene.facts.reading() == Some(true);
        is_label || scene.profile.status.asking_row.matches(line.text)
    })
}

/// A script that prints a request with its line break, and then reads one key, leaves the cursor
/// on the next row. A server that offers shortcuts looks the same, but for its words.
fn has_question_above_cursor(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let Some((last, (0, row))) = scene.lines.last().zip(scene.cursor) else { return false };
    let is_script = scene.facts.foreground().iter().all(|name| scene.is_script_or_shell(name));
    let is_request = status.asking_row.matches(last.text)
        || is_script && (last.text.ends_with([':', '：']) || status.names_key.matches(last.text));
    scene.facts.is_local()
        && scene.facts.reading() != Some(false)
        && (last.row + 1..=last.row + 2).contains(&row)
        && scene.facts.alternate_screen != Some(true)
        && is_request
        && !status.idle_hint.matches(last.text)
        && !lists_shortcuts(scene)
}
