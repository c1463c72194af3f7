//! This module finds a box that has taken the keyboard from the full-screen program beneath it.

use super::choice::{has_answers, is_highlighted};
use crate::read::popup;
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::screen::{Cell, Line};

/// A box that is taller than this, and has no key hints, is one of the program's panels.
const MAX_ROWS: usize = 12;

pub(super) fn has_dialog(scene: &Scene) -> bool {
    dialog_boxes(scene).next().is_some()
        || scene.is_full_screen() && has_cursor_in_dialog(scene)
        || popup::frame::find(scene).is_some_and(|own| is_dialog(scene, &own))
}

/// Returns whether a popup has the keyboard. One in a frame of lines has it unless it shows progress.
/// Any other may be a heading or an input box, so it must ask, or have a field lit within it.
pub(in crate::read) fn is_dialog(scene: &Scene, popup: &Region) -> bool {
    let columns = popup.left + 1..popup.right;
    let has_lit_part = |line: &Line| {
        let cells = scene.screen.cells(line.row).filter(|cell| columns.contains(&cell.column));
        let backdrops: Vec<_> = cells.map(|cell| cell.style.backdrop()).collect();
        backdrops.chunk_by(PartialEq::eq).count() > 1
    };
    let may_ask = |line: &Line| match scene.visible_cursor() {
        Some((_, row)) => line.row == row && has_lit_part(line),
        None => line.text.contains(['?', '？', ':']) || has_lit_part(line),
    };
    let rows = popup.rows();
    let side = popup.side(scene, rows.start + 1);
    // A table in someone's text has sides in ASCII too, but is not lit and covers nothing.
    let covers_text = || scene.lines[popup.rows()].iter().any(|line| line.col < popup.left);
    let has_frame = side.is_some_and(|Cell { character, style, .. }| {
        ('─'..='╿').contains(&character)
            || character == '|' && (style != Default::default() || covers_text())
    });
    let has_cursor_outside = scene.cursor_in_use().is_some_and(|(column, row)| {
        !(popup.left..=popup.right).contains(&column) || !(rows.start - 1..=rows.end).contains(&row)
    });
    !has_cursor_outside
        && !popup.lines.iter().any(|line| scene.profile.status.progress.matches(line.text))
        && popup.lines.iter().any(|line| line.text.contains(char::is_alphabetic))
        && (has_frame || popup.lines.iter().any(may_ask))
}

/// Returns the small boxes of a full-screen program that ask something.
pub(in crate::read) fn dialog_boxes<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Region<'a>> {
    let is_full_screen = scene.is_full_screen();
    small(scene).filter(move |region| is_full_screen && asks(scene, region))
}

/// Returns whether the cursor is on a lit button or field, in a small box with a title or one with
/// answers. Text that an editor shows has nothing lit.
pub(in crate::read) fn has_cursor_in_dialog(scene: &Scene) -> bool {
    let Some((column, row)) = scene.visible_cursor() else { return false };
    let is_side = |character: char| "│║|".contains(character);
    let left = || scene.screen.cells(row).take_while(|cell| cell.column <= column);
    let side = left().filter(|cell| is_side(cell.character)).last();
    let is_dialog = |region: Region| {
        let is_titled = region.lines.len() <= MAX_ROWS && !region.lines[0].is_blank();
        let is_in_field = is_titled && (region.lines.len() == 2 || has_room(scene, column, row));
        let has_buttons = region.lines.iter().any(|own| own.row >= row && has_answers(scene, own));
        region.lines.iter().any(|line| line.row == row) && (is_in_field || has_buttons)
    };
    side.zip(left().last()).is_some_and(|(side, own)| side.style.backdrop() != own.style.backdrop())
        && Region::boxes(scene).any(is_dialog)
}

/// A field has lit blanks behind the cursor, where a match of an editor's search has only its word.
fn has_room(scene: &Scene, column: usize, row: usize) -> bool {
    let cells: Vec<Cell> = scene.screen.cells(row).filter(|cell| cell.column >= column).collect();
    let lit = cells.chunk_by(|a, b| a.style.backdrop() == b.style.backdrop()).next();
    lit.is_some_and(|own| own.iter().rev().take_while(|cell| cell.character == ' ').count() > 1)
}

fn small<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Region<'a>> {
    Region::boxes(scene).filter(|region| region.lines.len() <= MAX_ROWS)
}

/// Returns whether the line is one button in brackets that approves, or several of which one refuses,
/// as in `<Create> <Cancel>`.
fn is_row_of_buttons(scene: &Scene, line: &Line) -> bool {
    let Some(inner) = line.after("[<").and_then(|rest| rest.before("]>")) else { return false };
    let wording = &scene.profile.options;
    let mut labels = inner.text.split(['[', ']', '<', '>']).map(str::trim);
    wording.yes.matches(inner.text)
        || labels.clone().count() > 2 && labels.any(|label| wording.no.matches(label))
}

fn asks(scene: &Scene, region: &Region) -> bool {
    let lines = &region.lines;
    let mut filled = lines.iter().filter(|line| !line.is_blank());
    let has_focus = || (1..lines.len()).any(|at| is_highlighted(lines, at));
    // A dialog has its question at its top. A list of other people's questions has more below.
    let is_question = |line: &Line| {
        scene.profile.status.asking_row.matches(line.text) && line.after("?").is_none()
    };
    filled.by_ref().take(2).any(is_question) && !filled.any(is_question)
        || lines
            .iter()
            .rfind(|line| !line.is_blank())
            .is_some_and(|last| has_answers(scene, last) || is_row_of_buttons(scene, last))
        || scene.profile.dialog.asks_for_choice.matches(lines[0].text)
            && !lines[0].text.contains(": ")
            && has_focus()
}
