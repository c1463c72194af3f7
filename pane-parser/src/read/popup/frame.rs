//! This module finds a popup: a rectangle that stands free in the middle of a full screen. A
//! program's panels are laid side by side, out to the screen's edges, so a popup is on top of them.

use std::cmp::Reverse;
use std::ops::Range;

use super::named_keys;
use crate::read::region::{Frame, Region, title_of};
use crate::read::scene::Scene;
use crate::read::waiting::has_left_main_view;
use crate::screen::{Cell, Line};

/// A panel may have padding of fewer columns than this.
const MIN_MARGIN: usize = 4;
const MIN_WIDTH: usize = 10;
const MIN_ROWS: usize = 3;
/// A popup may be this many columns off the centre, as one with a shadow is.
const MAX_OFFSET: usize = 2;

/// The columns of a popup's two sides.
type Sides = (usize, usize);

/// Returns the largest popup. Its sides are drawn with lines or blocks, or by its background alone.
pub(in crate::read) fn find<'a>(scene: &Scene<'a>) -> Option<Region<'a>> {
    // A program that hides its cursor on the normal screen has taken all of it if it has a status bar.
    let has_bar = |last: &Line| last.row + 1 == scene.height() && last.is_lit();
    if !(scene.is_full_screen() || scene.lines.last().is_some_and(has_bar))
        || scene.facts.line_mode() == Some(true)
    {
        return None;
    }
    let top = scene.top_row();
    // A popup that is known to be there may leave only the sides of the panels in view.
    let is_known = has_left_main_view(scene) || named_keys::are_shown(scene);
    let margin = if is_known { 1 } else { MIN_MARGIN };
    let mut open: Vec<(Sides, usize)> = Vec::new();
    let mut found: Vec<(Sides, Range<usize>)> = Vec::new();
    for row in top..=scene.lines.len() {
        let sides = if row < scene.lines.len() { sides_in(scene, row, margin) } else { Vec::new() };
        let ended = open.extract_if(.., |(own, _)| !sides.contains(own));
        found.extend(ended.map(|(own, start)| (own, start..row)));
        for own in sides {
            if open.iter().all(|(other, _)| *other != own) {
                open.push((own, row));
            }
        }
    }
    let stands_free = |rows: &Range<usize>| {
        rows.len() >= MIN_ROWS && rows.start > top && rows.end < scene.height()
    };
    found.retain(|(_, rows)| stands_free(rows));
    let ((left, right), rows) = found
        .into_iter()
        .min_by_key(|((left, right), rows)| Reverse((right - left) * rows.len()))?;
    let within = |line: &Line<'a>| undecorated(line.split_at_col(right + 1).0.split_at_col(left).1);
    let mut lines: Vec<Line> = scene.lines[rows].iter().map(within).collect();
    if let Some(edge) = lines[0].after("+/").and_then(|rest| rest.before("+\\")) {
        lines[0] = title_of(edge);
    }
    Some(Region { lines, frame: Frame::Box { has_top: true }, left, right })
}

fn sides_in(scene: &Scene, row: usize, margin: usize) -> Vec<Sides> {
    let cells: Vec<Cell> = scene.screen.cells(row).collect();
    let cell_at = |column: usize| {
        cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| cells[index])
    };
    // tmux leaves out the blank cells at a row's end.
    let backdrop_at = |column: usize| cell_at(column).map(|cell| cell.style.backdrop());
    let mut sides = Vec::new();
    for pair in cells.windows(2) {
        let (outside, left) = (pair[0], pair[1]);
        let is_drawn = is_side(left.character);
        let is_lit = left.style.backdrop() != outside.style.backdrop();
        if left.column < margin || !is_drawn && !is_lit {
            continue;
        }
        let mirrored = scene.width.saturating_sub(left.column + 1);
        let first = mirrored.saturating_sub(MAX_OFFSET).max(left.column + MIN_WIDTH);
        let closes = |right: &Cell| {
            is_drawn && is_side(right.character)
                || is_lit
                    && right.style.backdrop() == left.style.backdrop()
                    && backdrop_at(right.column + 1) != Some(right.style.backdrop())
        };
        let rights = (first..=mirrored + MAX_OFFSET).filter_map(cell_at).filter(closes);
        sides.extend(rights.map(|right| (left.column, right.column)));
    }
    sides
}

/// An edge may have words in it, such as a count of rows.
pub(super) fn is_bottom_edge(scene: &Scene, popup: &Region, line: &Line) -> bool {
    popup.side(scene, line.row).is_some_and(|own| "╰└╚┗".contains(own.character))
}

pub(super) fn is_side(character: char) -> bool {
    "│┃║|+├┤╟╢┌┐└┘╭╮╰╯┏┓┗┛╔╗╚╝█▊▎▌▐▏▕".contains(character)
}

pub(super) fn is_decoration(character: char) -> bool {
    matches!(character, ' ' | '|' | '─'..='▟' | '\u{1fb00}'..='\u{1fbaf}')
}

/// Returns the words between the edges and sides that a line starts and ends with.
pub(super) fn undecorated(line: Line) -> Line {
    line.trimmed(is_decoration)
}
