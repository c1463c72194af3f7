//! This module finds the questions and fields of a full-screen program that is no known editor or
//! pager. Such a program keeps its first and last rows for its own words.

use super::line_before_cursor;
use super::status_rows::has_label;
use crate::profile::Pattern;
use crate::read::scene::Scene;
use crate::screen::Line;

const TOP_ROWS: usize = 2;
const BOTTOM_ROWS: usize = 3;
/// A field may have its help and the program's name under it.
const PANEL_ROWS: usize = 5;

/// A full-screen program may set its terminal just as ssh does, but goes by its own name.
fn is_own_screen(scene: &Scene) -> bool {
    let is_named = |name: &String| !scene.profile.status.relays.matches(name);
    scene.facts.alternate_screen == Some(true)
        && (scene.facts.is_local() || scene.facts.foreground().last().is_some_and(is_named))
}

/// An editor has someone's text in all but its last rows, and shows its cursor.
pub(super) fn has_question(scene: &Scene) -> bool {
    let is_blank = |row: usize| scene.lines.get(row).is_none_or(Line::is_blank);
    let stands_alone =
        |line: &Line| line.col > 0 && is_blank(line.row - 1) && is_blank(line.row + 1);
    let is_own = |line: &&Line| match scene.visible_cursor() {
        Some((_, row)) => {
            line.row + 1 == scene.height() || line.row == row && is_bottom_edge(scene, line)
        }
        None => {
            line.row < TOP_ROWS || line.row + BOTTOM_ROWS >= scene.height() || stands_alone(line)
        }
    };
    let mut rows = scene.lines.iter().filter(is_own);
    is_own_screen(scene) && rows.any(|line| scene.profile.status.yes_no_row.matches(line.text))
}

/// Returns such a question if it is surely open: it has the cursor behind it, hidden or not, or is
/// alone in the last row of a program that shows no cursor.
pub(in crate::read) fn question_at_bottom<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let line = match scene.visible_cursor() {
        Some(_) => line_before_cursor(scene)?,
        None => {
            let has_cursor = |own: &&Line| {
                scene.cursor.is_some_and(|(x, y)| y == own.row && x.abs_diff(own.end()) <= 1)
            };
            let last = scene.lines.last().filter(|own| own.row + 1 == scene.height());
            *scene.bottom(BOTTOM_ROWS).find(has_cursor).or(last)?
        }
    };
    let status = &scene.profile.status;
    let asks = status.yes_no_row.matches(line.text) || status.asking_row.matches(line.text);
    let takes_keys = scene.facts.line_mode() == Some(false) && scene.facts.is_local();
    (is_own_screen(scene)
        && takes_keys
        && asks
        && is_bottom_edge(scene, &line)
        && line.row + BOTTOM_ROWS >= scene.height())
    .then_some(line)
}

/// Returns whether the line is one of the last, and is set apart from the one above. In an editor,
/// the cursor's row is one of many that look alike.
fn is_bottom_edge(scene: &Scene, line: &Line) -> bool {
    let is_apart = |own: &Line| {
        !own.text.contains(char::is_alphanumeric)
            || own.style().backdrop() != line.style().backdrop()
    };
    line.row + 1 == scene.height()
        || line.row + PANEL_ROWS >= scene.height()
            && scene.lines[..line.row].last().is_some_and(is_apart)
}

/// A field has its label before the cursor or over it, a caret of its own, or its keys named in the
/// last rows.
pub(super) fn has_field(scene: &Scene) -> bool {
    if !is_own_screen(scene) {
        return false;
    }
    let Some((_, row)) = scene.visible_cursor() else { return has_drawn_caret_at_bottom(scene) };
    let dialog = &scene.profile.dialog;
    let names = |keys: &Pattern| {
        scene.bottom(BOTTOM_ROWS).any(|line| keys.matches(&line.text.replace(['[', ']'], "")))
    };
    has_label_at_bottom(scene)
        || names(&dialog.choice_hint) && names(&dialog.dismiss)
        || row.saturating_add(1) == scene.height() && has_label_over_last_row(scene)
}

fn has_drawn_caret_at_bottom(scene: &Scene) -> bool {
    scene.lines.last().is_some_and(|last| {
        last.row + 1 == scene.height()
            && last.text.ends_with(['_', '█'])
            && scene.profile.status.field_label.matches(last.text)
    })
}

/// An empty last row may follow any text, so the row above must ask. A mark in it says enough.
fn has_label_over_last_row(scene: &Scene) -> bool {
    match scene.lines.get(scene.height().saturating_sub(2)..) {
        Some([label]) => scene.profile.status.asking_row.matches(label.text),
        Some([label, field]) => {
            label.text.starts_with(char::is_alphabetic)
                && (field.text == ">" || field.after("[").is_some_and(|rest| rest.text == "]"))
        }
        _ => false,
    }
}

/// Returns whether the cursor stands behind a label in the last rows.
pub(in crate::read) fn has_label_at_bottom(scene: &Scene) -> bool {
    let is_label = |line: Line| {
        let words = line.after("└").unwrap_or(line).text;
        let is_request =
            line.row + BOTTOM_ROWS >= scene.height() && scene.profile.status.request.matches(words);
        // A command or a search that someone is typing starts with a sign.
        line.after(":/?!").is_none()
            && (is_bottom_edge(scene, &line) || is_request)
            && has_label(scene, &line)
    };
    is_own_screen(scene) && line_before_cursor(scene).is_some_and(is_label)
}
