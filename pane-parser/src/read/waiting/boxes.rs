//! This module finds a box that has taken the keyboard from the full-screen program beneath it.

use std::ops::Range;

use super::choice::{has_answers, is_highlighted};
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::screen::Line;

/// A box that is taller than this, and has no key hints, is one of the program's panels.
const MAX_ROWS: usize = 12;
/// A panel may have padding of fewer columns than this.
const MIN_MARGIN: usize = 4;

pub(super) fn has_dialog(scene: &Scene) -> bool {
    let is_modal =
        |line: &Line| scene.profile.dialog.dismiss.matches(line.text) || has_answers(scene, line);
    Region::floating(scene).is_some_and(|region| region.lines.iter().any(is_modal))
        || dialog_boxes(scene).next().is_some()
        || scene.is_full_screen() && (has_centred_box(scene) || has_centred_patch(scene))
}

/// A program's panels are laid side by side, out to the edges of the screen. One that stands free
/// in the middle has been put on top of them.
fn is_centred(scene: &Scene, columns: &Range<usize>, rows: &Range<usize>) -> bool {
    let is_busy = |line: &Line| {
        rows.contains(&line.row)
            && scene
                .profile
                .status
                .progress
                .matches(line.split_at_col(columns.end).0.split_at_col(columns.start).1.text)
    };
    columns.start >= MIN_MARGIN
        && columns.start.abs_diff(scene.width.saturating_sub(columns.end)) <= 2
        && rows.start > 0
        && rows.end + 1 < scene.height()
        && !scene.lines.iter().any(is_busy)
}

fn has_centred_box(scene: &Scene) -> bool {
    Region::boxes(scene).any(|region| {
        let top = region.lines[0].row;
        is_centred(scene, &(region.left..region.right + 1), &(top..top + region.lines.len()))
    })
}

/// Some programs set a dialog apart by its background alone. An input box would show the cursor.
fn has_centred_patch(scene: &Scene) -> bool {
    if scene.facts.cursor_visible != Some(false) {
        return false;
    }
    let patch_of = |line: &Line| {
        let mut cells = scene.screen.cells(line.row);
        let page = cells.next()?.style.backdrop();
        let mut lit = cells.filter(|cell| cell.style.backdrop() != page).map(|cell| cell.column);
        let first = lit.next()?;
        Some(first..lit.last()? + 1)
    };
    // A heading on its background asks nothing, and has no field lit within it.
    let may_ask = |line: &Line, columns: &Range<usize>| {
        let cells: Vec<_> =
            scene.screen.cells(line.row).filter(|cell| columns.contains(&cell.column)).collect();
        cells.iter().any(|cell| "?？:".contains(cell.character))
            || cells.chunk_by(|one, next| one.style.backdrop() == next.style.backdrop()).count() > 3
    };
    let patches: Vec<_> = scene.lines.iter().map(|line| (line.row, patch_of(line))).collect();
    patches.chunk_by(|one, next| one.1 == next.1).any(|same| match same {
        [(top, Some(columns)), _, .., (last, _)] => {
            is_centred(scene, columns, &(*top..last + 1))
                && scene.lines[*top..=*last].iter().any(|line| may_ask(line, columns))
        }
        _ => false,
    })
}

/// Returns the small boxes of a full-screen program that ask something.
pub(in crate::read) fn dialog_boxes<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Region<'a>> {
    let is_full_screen = scene.is_full_screen();
    small(scene).filter(move |region| is_full_screen && asks(scene, region))
}

/// Returns whether the cursor is on a lit button or field, in a box that has answers. Text that an
/// editor shows has nothing lit.
pub(in crate::read) fn has_cursor_in_dialog(scene: &Scene) -> bool {
    let Some((column, row)) = scene.visible_cursor() else { return false };
    let is_side = |character: char| "│║|".contains(character);
    let left = || scene.screen.cells(row).take_while(|cell| cell.column <= column);
    let side = left().filter(|cell| is_side(cell.character)).last();
    let is_dialog = |region: Region| {
        region.lines.iter().any(|line| line.row == row)
            && region.lines.iter().any(|line| line.row >= row && has_answers(scene, line))
    };
    side.zip(left().last()).is_some_and(|(side, own)| side.style.backdrop() != own.style.backdrop())
        && Region::boxes(scene).any(is_dialog)
}

fn small<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Region<'a>> {
    Region::boxes(scene).filter(|region| region.lines.len() <= MAX_ROWS)
}

fn is_only_button(scene: &Scene, line: &Line) -> bool {
    let label = line.after("[<").and_then(|rest| rest.before("]>"));
    label.is_some_and(|label| scene.profile.options.yes.matches(label.text))
}

fn asks(scene: &Scene, region: &Region) -> bool {
    let lines = &region.lines;
    let mut filled = lines.iter().filter(|line| !line.is_blank());
    let has_focus = || (1..lines.len()).any(|at| is_highlighted(lines, at));
    // A dialog has its question at its top. A list of other people's questions has more below.
    let is_question = |line: &Line| {
        scene.profile.status.asking_row.matches(line.text) && line.after("?").is_none()
    };
    let names_yes_and_no =
        |line: &Line| scene.has_yes_and_no(line.text.split(|c: char| !c.is_alphabetic()));
    filled.by_ref().take(2).any(is_question) && !filled.any(is_question)
        || lines.iter().rfind(|line| !line.is_blank()).is_some_and(|last| {
            has_answers(scene, last)
                || is_only_button(scene, last)
                || lines.iter().any(is_question) && names_yes_and_no(last)
        })
        || scene.profile.dialog.asks_for_choice.matches(lines[0].text)
            && !lines[0].text.contains(": ")
            && has_focus()
}
