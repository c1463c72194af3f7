//! This module finds the questions and fields of a full-screen program that is no known editor or
//! pager. Such a program keeps its first and last rows for its own words.

use super::line_before_cursor;
use crate::profile::Pattern;
use crate::read::scene::Scene;
use crate::screen::Line;

const TOP_ROWS: usize = 2;
const BOTTOM_ROWS: usize = 3;

/// A full-screen program may set its terminal just as ssh does, but goes by its own name.
fn is_own_screen(scene: &Scene) -> bool {
    let is_named = |name: &String| !scene.profile.status.relays.matches(name);
    scene.facts.alternate_screen == Some(true)
        && (scene.facts.is_local() || scene.facts.foreground().last().is_some_and(is_named))
}

fn last_rows<'s, 'a>(scene: &'s Scene<'a>) -> &'s [Line<'a>] {
    scene.lines.get(scene.height().saturating_sub(BOTTOM_ROWS)..).unwrap_or_default()
}

/// An editor has someone's text in its first rows, but shows its cursor.
pub(super) fn has_question(scene: &Scene) -> bool {
    let top = if scene.facts.cursor_visible == Some(false) { TOP_ROWS } else { 0 };
    let mut rows = scene.lines.iter().take(top).chain(last_rows(scene));
    is_own_screen(scene) && rows.any(|line| scene.profile.status.yes_no_row.matches(line.text))
}

/// Returns such a question if it is surely open: it has the cursor behind it, or is alone in the last
/// row of a program that shows no cursor.
pub(in crate::read) fn question_at_bottom<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let line = match scene.visible_cursor() {
        Some(_) => {
            line_before_cursor(scene).filter(|own| own.row + BOTTOM_ROWS >= scene.height())?
        }
        None => *scene.lines.last().filter(|own| own.row + 1 == scene.height())?,
    };
    let status = &scene.profile.status;
    let asks = status.yes_no_row.matches(line.text) || status.asking_row.matches(line.text);
    let takes_keys = scene.facts.line_mode() == Some(false) && scene.facts.is_local();
    (is_own_screen(scene) && takes_keys && asks && has_edge_of_its_own(scene, &line))
        .then_some(line)
}

/// In an editor, the cursor's row is one of many rows of text that look alike.
fn has_edge_of_its_own(scene: &Scene, line: &Line) -> bool {
    let above = scene.lines[..line.row].last();
    line.row + 1 == scene.height()
        || above
            .is_some_and(|own| own.is_rule() || own.style().backdrop() != line.style().backdrop())
}

/// A field has its label one space before the cursor, stands in the last two rows, or has its keys
/// named there. A status row that the cursor is left in is longer than a field.
pub(super) fn has_field(scene: &Scene) -> bool {
    let Some((column, row)) = scene.visible_cursor().filter(|_| is_own_screen(scene)) else {
        return false;
    };
    // A command or a search that someone is typing starts with a sign.
    let is_label = |line: Line| {
        let is_at_bottom = row + 2 >= scene.height();
        let has_name =
            line.first().is_some_and(char::is_alphabetic) && line.text.contains([':', '：']);
        line.text.ends_with([':', '：']) && column == line.end() + 1 && line.after(":/?!").is_none()
            || is_at_bottom && has_name && line.end() < scene.width / 2
    };
    let dialog = &scene.profile.dialog;
    let names = |keys: &Pattern| {
        scene.bottom(BOTTOM_ROWS).any(|line| keys.matches(&line.text.replace(['[', ']'], "")))
    };
    line_before_cursor(scene).is_some_and(is_label)
        || names(&dialog.choice_hint) && names(&dialog.dismiss)
}
