//! This module finds a full-screen program's question that has not fitted into its last row.

use super::line_before_cursor;
use super::relayed::has_editors_bar_on_top;
use super::status_rows::{ends_in_list, is_question};
use crate::read::scene::Scene;
use crate::screen::Line;

/// Returns the first row of a line that Emacs has broken, with a backslash in the last column.
pub(in crate::read) fn start_of_continued_line(scene: &Scene, last_row: usize) -> usize {
    let goes_on = |line: &&Line| line.text.ends_with('\\') && line.end() == scene.width;
    last_row - scene.lines[..last_row].iter().rev().take_while(goes_on).count()
}

/// Returns whether a question goes on in the last row, whose part may be too short to look like one.
pub(super) fn has_continued_question(scene: &Scene) -> bool {
    let [.., above, last] = &scene.lines[..] else { return false };
    let is_continued = start_of_continued_line(scene, last.row) < last.row;
    let start = above.text.strip_suffix('\\').filter(|_| is_continued);
    scene.visible_cursor().is_some_and(|(_, row)| row == last.row && row + 1 == scene.height())
        && start
            .is_some_and(|own| scene.profile.status.asking_row.matches(&[own, last.text].concat()))
}

/// Returns whether a list of answers has been broken at the pane's edge, and ends in the last row.
pub(super) fn has_broken_list(scene: &Scene) -> bool {
    let [.., above, last] = &scene.lines[..] else { return false };
    if (last.row + 1, above.end()) != (scene.height(), scene.width) {
        return false;
    }
    let whole = [above.text, last.text].concat();
    let list = whole.strip_suffix(']').and_then(|own| own.rsplit_once('['));
    line_before_cursor(scene).is_some_and(|own| own.row == last.row)
        && list.is_some_and(|(_, own)| own.len() >= last.text.len() && own.matches(',').count() > 1)
        && [above, last].iter().all(|own| own.after(":/?!").is_none())
}

/// Returns whether a question just fills its row, and has pushed only the cursor on to the last. An answer
/// would stand apart from it there, so nothing could show whether that still wants an Enter.
pub(in crate::read) fn has_wrapped_cursor(scene: &Scene) -> bool {
    let Some((last, (column, row))) = scene.lines.last().zip(scene.visible_cursor()) else {
        return false;
    };
    (scene.facts.alternate_screen == Some(true) || has_editors_bar_on_top(scene))
        && (last.row + 1, row + 1) == (row, scene.height())
        && last.end() + 1 == scene.width + column
        && (is_question(scene, last) || ends_in_list(scene, last))
}
