//! This module decides whether a full-screen program waits for a person. Its main view takes keys too,
//! so something must show that it has left that view.

use super::status_rows::{self, STATUS_ROWS, is_bottom_edge};
use super::{has_input_box, line_before_cursor};
use crate::read::scene::Scene;
use crate::screen::Line;

const TITLE_ROWS: usize = 2;
/// A field has more room than this, where a status has its value right behind its label.
const FIELD_COLUMNS: usize = 20;

pub(super) fn sign(scene: &Scene) -> Option<&'static str> {
    if status_rows::has_question_in_status_row(scene)
        || status_rows::has_question_in_last_row(scene)
        || scene.is_behind_relay() && status_rows::has_question_in_bottom_row(scene)
    {
        Some("a full-screen program has a question in its last rows")
    } else if scene.facts.tty.is_none() {
        // The program may be an editor.
        None
    } else if has_cursor_behind_label(scene)
        || has_field_in_status_row(scene)
        || has_field_in_last_row(scene)
        || has_cursor_under_request(scene)
    {
        Some("a full-screen program has its cursor in a field")
    } else if own_rows(scene).any(|line| scene.profile.status.yes_no_row.matches(line.text)) {
        Some("a full-screen program asks for a yes or a no")
    } else if offers_to_cancel(scene) {
        Some("a full-screen program names a key that cancels")
    } else if has_left_main_view(scene) {
        Some("a program that hides its cursor in its main view has left that")
    } else if is_picker(scene) {
        Some("a full-screen program asks for a choice, and has no main view's keys")
    } else {
        None
    }
}

/// Returns whether a program whose main view hides the cursor has opened a field or a dialog. Only
/// those show the cursor, or offer to cancel.
pub(in crate::read) fn has_left_main_view(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let offers_to_cancel =
        |last: &Line| last.row + 1 == scene.height() && status.cancel_key.matches(last.text);
    // Another system's top may never hide its cursor, so the cursor's place counts too.
    let is_in_field = |(column, row): (usize, usize)| match scene.facts.alternate_screen {
        Some(true) => scene.lines.get(row).is_some_and(|own| own.text.contains('│')),
        _ => column > 0 && row + 1 < scene.lines.len(),
    };
    let is_first_row = |own: &Line| status.hides_cursor_row.matches(own.text);
    (scene.facts.foreground().last().is_some_and(|name| status.hides_cursor.matches(name))
        || scene.is_behind_relay() && scene.top_line().is_some_and(is_first_row))
        && scene.facts.line_mode() == Some(false)
        && (scene.cursor_in_use().is_some_and(is_in_field)
            || scene.lines.last().is_some_and(offers_to_cancel))
}

/// Returns the rows that hold the program's own words. An editor shows its cursor, and has someone's
/// text in all but its last rows.
fn own_rows<'s, 'a>(scene: &'s Scene<'a>) -> impl Iterator<Item = &'s Line<'a>> {
    let is_blank_above = |line: &Line| scene.lines[..line.row].last().is_some_and(Line::is_blank);
    scene.lines.iter().filter(move |line| match scene.cursor_in_use() {
        Some((_, row)) => {
            is_bottom_edge(scene, line) || line.row == row && is_top_edge(scene, line)
        }
        None => {
            line.row < TITLE_ROWS
                || line.row + STATUS_ROWS >= scene.height()
                || stands_alone(scene, line)
                || line.row + 1 == scene.lines.len() && is_blank_above(line)
        }
    })
}

/// An editor's text has no bar under its first rows.
fn is_top_edge(scene: &Scene, line: &Line) -> bool {
    let is_bar = |own: &Line| own.style().backdrop() != line.style().backdrop();
    line.row < TITLE_ROWS
        && scene.lines.get(line.row + 1).is_some_and(|own| !own.is_blank() && is_bar(own))
}

fn stands_alone(scene: &Scene, line: &Line) -> bool {
    let is_blank = |row: usize| scene.lines.get(row).is_none_or(Line::is_blank);
    line.col > 0 && is_blank(line.row.wrapping_sub(1)) && is_blank(line.row + 1)
}

/// A program puts a space behind its label, or sets it apart. Someone who types into an editor seldom
/// stops there, and an editor says where its cursor is.
fn has_cursor_behind_label(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let is_label = |line: Line| {
        let asks = line.text.contains(char::is_alphabetic)
            && (line.text.ends_with([':', '：']) || status.asking_row.matches(line.text));
        match stands_alone(scene, &line) {
            // A field that starts with its default has that behind its label.
            true => asks || status.field_label.matches(line.text),
            false => asks && scene.cursor.is_some_and(|(column, _)| column > line.end()),
        }
    };
    let mut edges = scene.lines.iter().take(1).chain(scene.bottom(STATUS_ROWS));
    status_rows::has_label_at_bottom(scene)
        || line_before_cursor(scene).is_some_and(is_label)
            && (scene.has_no_relay() || scene.has_own_name())
            && !edges.any(|line| status.cursor_position.matches(line.text))
}

/// Returns whether the cursor is alone on the row under a request, at the bottom of the screen.
fn has_cursor_under_request(scene: &Scene) -> bool {
    let is_above = |last: &Line| scene.visible_cursor() == Some((last.col, last.row + 1));
    scene.is_local()
        && scene.lines.last().is_some_and(|last| {
            is_above(last)
                && last.row + STATUS_ROWS >= scene.height()
                && last.text.ends_with(':')
                && scene.profile.status.request.matches(last.text)
        })
}

/// A status row may keep its figures at the right, and have a label with room behind it at the left.
fn has_field_in_status_row(scene: &Scene) -> bool {
    let in_status_row = |(_, row): &(usize, usize)| row + STATUS_ROWS >= scene.height();
    let Some((column, row)) = scene.visible_cursor().filter(in_status_row) else { return false };
    scene.lines.get(row).map(|line| line.split_at_col(column)).is_some_and(|(label, behind)| {
        label.text.ends_with(':')
            && column == label.end() + 1
            && behind.col > column + FIELD_COLUMNS
    })
}

/// The last row has a caret of its own, or the cursor. Then that row or the one above says what for.
fn has_field_in_last_row(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let rows = scene.lines.get(scene.height().saturating_sub(2)..).unwrap_or_default();
    let has_cursor = scene.visible_cursor().is_some_and(|(_, row)| row + 1 == scene.height());
    // A label may stand in the status bar, between a clock and other things.
    let is_label =
        |part: Line| part.text.ends_with(':') && scene.profile.line.asks.matches(part.text);
    let asks = |line: &Line| {
        status.asking_row.matches(line.text)
            || status.legend.matches(line.text)
            || line.segments().any(is_label)
    };
    match rows {
        [_, field] if !has_cursor => {
            field.text.ends_with(['_', '█']) && status.field_label.matches(field.text)
        }
        [label] => has_cursor && asks(label),
        [label, field] if !field.text.contains(char::is_alphanumeric) => {
            label.text.starts_with(char::is_alphabetic) && field.after(">[_").is_some()
        }
        [_, field] => status.legend.matches(field.text),
        _ => false,
    }
}

/// A main view offers to quit, and a question to cancel. So does an agent while it works.
fn offers_to_cancel(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let is_busy = |line: &Line| {
        [&status.busy, &status.progress, &status.working].iter().any(|own| own.matches(line.text))
    };
    edges(scene).any(|line| status.cancel_key.matches(line.text))
        && !scene.lines.iter().any(is_busy)
        && !has_input_box(scene)
}

/// A program whose only view is a choice ends with it. One with a main view offers help, or to quit.
fn is_picker(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let is_at_edge = |line: &&Line| line.row < TITLE_ROWS || line.row + 2 >= scene.height();
    scene.facts.reading() != Some(false)
        && edges(scene).filter(is_at_edge).any(|line| status.picker_hint.matches(line.text))
        && !edges(scene).any(|line| {
            status.quit_key.matches(line.text) || status.cursor_position.matches(line.text)
        })
        && !has_input_box(scene)
}

fn edges<'s, 'a>(scene: &'s Scene<'a>) -> impl Iterator<Item = &'s Line<'a>> {
    scene.lines.iter().take(TITLE_ROWS).chain(scene.bottom(STATUS_ROWS + 1))
}
