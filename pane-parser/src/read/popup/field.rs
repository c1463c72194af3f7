//! This module reads the text field that has the cursor in a popup.

use std::ops::Range;

use super::frame::{is_side, undecorated};
use crate::prompt::{Prompt, Widget};
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::read::{field, waiting};
use crate::screen::{Cell, Line};

/// A shorter stretch with a background of its own is a button or a caret.
const MIN_WIDTH: usize = 12;

/// A program may leave its cursor anywhere, and would take the letters of a text for commands. So
/// something must show that a field is there, and the first character must be echoed in it.
pub(super) fn read(scene: &Scene, popup: &Region) -> Option<Prompt> {
    let (column, row) = scene.cursor.filter(|(x, _)| (popup.left + 1..popup.right).contains(x))?;
    let at = popup.lines.iter().position(|line| line.row == row)?;
    let line = popup.lines[at];
    let cells: Vec<Cell> = (scene.screen.cells(row))
        .filter(|cell| (popup.left + 1..popup.right).contains(&cell.column))
        .collect();
    let framed = between_sides(&cells, column);
    // A popup that asks, or has answers, may leave its cursor on any row.
    let takes_one_key = |own: &Line| {
        let status = &scene.profile.status;
        waiting::has_answers(scene, own)
            || status.asking_row.matches(own.text)
            || status.waiting_line.matches(own.text)
    };
    let is_bare_row = scene.visible_cursor().is_some()
        && (1..popup.lines.len() - 1).contains(&at)
        && !popup.lines.iter().any(takes_one_key)
        && !line.text.ends_with(['.', '!', ':', ')', ']', '>']);
    let columns = (framed.clone())
        .or_else(|| lit_stretch(&cells, column))
        .or(is_bare_row.then_some(popup.left..popup.right))?;
    let (label, rest) = line.split_at_col(columns.start);
    let (typed, behind) = rest.split_at_col(columns.end).0.split_at_col(column);
    let (typed, behind) = (undecorated(typed), undecorated(behind));
    // A placeholder goes with the first character. A value behind the cursor would stay.
    let may_be_placeholder = typed.is_blank() && framed.is_some();
    // The row in a menu's focus may hold the cursor too, but has others like it beside it.
    let is_like =
        |own: &Line| !own.is_blank() && own.col == typed.col && !own.text.ends_with([':', '?']);
    let is_entry = !typed.is_blank()
        && framed.is_none()
        && label.is_blank()
        && (popup.lines.get(at + 1).is_some_and(is_like)
            || popup.lines[..at].iter().skip(2).next_back().is_some_and(is_like));
    if is_entry
        || behind.text.contains(char::is_alphanumeric) && !may_be_placeholder
        || waiting::has_answers(scene, &line) && label.is_blank()
    {
        return None;
    }
    let has_words = |own: &&Line| own.text.contains(char::is_alphanumeric);
    let label = undecorated(label);
    let mut above: Vec<&Line> =
        popup.lines[..at].iter().chain([&label]).filter(has_words).collect();
    // The rows between a title and its field explain the keys.
    let is_label = above.last()?.text.ends_with([':', '?']) || framed.is_some();
    let question = above.remove(if is_label { above.len() - 1 } else { 0 }).text;
    scene.supports("the cursor is in a popup's field");
    Some(Prompt {
        kind: field::kind(scene, question, typed.text),
        question: question.to_owned(),
        context: above.iter().map(|own| own.text).collect::<Vec<_>>().join("\n"),
        typed: Some(typed.text.to_owned()),
        rows: popup.lines[0].row..popup.lines[0].row + popup.lines.len(),
        may_take_one_key: true,
        widget: Widget::Field,
        ..Prompt::default()
    })
}

/// Returns the columns of a field that has sides of its own.
fn between_sides(cells: &[Cell], column: usize) -> Option<Range<usize>> {
    let sides = || cells.iter().filter(|cell| is_side(cell.character)).map(|cell| cell.column);
    let columns = sides().rfind(|own| *own < column)? + 1..sides().find(|own| *own > column)?;
    (columns.len() >= MIN_WIDTH).then_some(columns)
}

/// Returns the columns of a field that has a background of its own.
fn lit_stretch(cells: &[Cell], column: usize) -> Option<Range<usize>> {
    let stretches = cells.chunk_by(|one, next| one.style.backdrop() == next.style.backdrop());
    let mut inner = stretches.filter(|own| own.len() < cells.len() && own.len() >= MIN_WIDTH);
    let own = inner.find(|own| own.iter().any(|cell| cell.column == column))?;
    Some(own[0].column..own[own.len() - 1].column + 1)
}
