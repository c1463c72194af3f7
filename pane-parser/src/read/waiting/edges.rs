//! This module finds the questions and fields of a full-screen program that is no known editor or
//! pager. Such a program keeps its first and last rows for its own words.

use super::line_before_cursor;
use crate::profile::Pattern;
use crate::read::scene::Scene;
use crate::screen::Line;

const TOP_ROWS: usize = 2;
const BOTTOM_ROWS: usize = 3;

fn is_own_screen(scene: &Scene) -> bool {
    scene.facts.alternate_screen == Some(true) && scene.facts.is_local()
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

/// A field has its label one space before the cursor, or its keys named in the last rows.
pub(super) fn has_field(scene: &Scene) -> bool {
    let Some((column, _)) = scene.visible_cursor().filter(|_| is_own_screen(scene)) else {
        return false;
    };
    // A command or a search that someone is typing starts with a sign.
    let is_label = |line: Line| {
        line.text.ends_with([':', '：']) && column == line.end() + 1 && line.after(":/?!").is_none()
    };
    let dialog = &scene.profile.dialog;
    let names = |keys: &Pattern| {
        scene.bottom(BOTTOM_ROWS).any(|line| keys.matches(&line.text.replace(['[', ']'], "")))
    };
    line_before_cursor(scene).is_some_and(is_label)
        || names(&dialog.choice_hint) && names(&dialog.dismiss)
}
