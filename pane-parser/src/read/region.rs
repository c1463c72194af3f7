//! This module finds the part of the screen that can hold a live dialog, and takes its frame off.

use std::ops::Range;

use super::scene::Scene;
use crate::screen::{Cell, Line};

/// The most rows of spinners and status that may follow a dialog's box.
const ROWS_UNDER_A_BOX: usize = 4;
/// The top of a tall box may have scrolled under this many rows of a full-screen program's header.
const HEADER_ROWS: usize = 2;
const MAX_BOXES: usize = 4;
const SIDES: &str = "│┃║├╟";
const RIGHT_SIDES: &str = "│┃║┤╢";
const BAR_MARKS: &str = "│├┌◆▲●?◇○■✔";
const STEP_MARKS: &str = "◆▲●?";
const ROWS_OFF_A_BAR: usize = 4;
const SCROLLBAR: &str = "█▄▀▐░▒";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Frame {
    /// There is no frame, and the region is the whole screen.
    Open,
    /// The frame has edges all round. The top edge may have scrolled off.
    Box { has_top: bool },
    /// A bar down the left side, which a corner may close.
    Bar { closed: bool },
}

pub(super) struct Region<'a> {
    pub lines: Vec<Line<'a>>,
    pub frame: Frame,
    /// The column of the frame's left side.
    pub left: usize,
    /// The column at which text wraps, give or take the padding.
    pub right: usize,
}

impl<'a> Region<'a> {
    pub fn find(scene: &Scene<'a>) -> Option<Self> {
        if let Some(region) = Self::bar(scene) {
            return Some(region);
        }
        let is_bottom_edge =
            |l: &&Line| l.after("╰└╚").is_some() && l.text.contains(['╯', '┘', '╝']);
        let Some(edge) = scene.bottom(ROWS_UNDER_A_BOX + 1).find(is_bottom_edge) else {
            return Some(Self::open(scene, scene.lines.len()));
        };
        let mut below = scene.lines[edge.row + 1..].iter().filter(|line| !line.is_blank());
        let is_status = |line: &Line| {
            line.col > 0 && line.first().is_some_and(|c| !"❯›>→?─│".contains(c) && !c.is_numeric())
                || scene.profile.status.busy.matches(line.text)
                || scene.profile.dialog.hidden.matches(line.text)
        };
        let cursor_is_below = scene.visible_cursor().is_some_and(|(x, y)| y > edge.row && x > 0);
        if cursor_is_below || !below.all(is_status) {
            return Some(Self::open(scene, scene.lines.len()));
        }
        Self::boxed(scene, edge).or_else(|| Some(Self::open(scene, scene.lines.len())))
    }

    /// Finds a box that a full-screen program has drawn on top of its other content. Its key hints
    /// show that it has the keyboard.
    pub fn floating(scene: &Scene<'a>) -> Option<Self> {
        let region = Self::box_ending_at(scene, bottom_edges(scene).next()?)?;
        region.lines.iter().rev().take(4).any(|line| scene.is_hint(line)).then_some(region)
    }

    /// Finds the lowest boxes of a full-screen program that the cursor is not outside of.
    pub fn boxes(scene: &Scene<'a>) -> impl Iterator<Item = Self> {
        bottom_edges(scene).take(MAX_BOXES).filter_map(|edge| Self::box_ending_at(scene, edge))
    }

    fn box_ending_at(scene: &Scene<'a>, bottom: Line<'a>) -> Option<Self> {
        let (left, right) = (bottom.col, bottom.end());
        let (corners, sides, right_sides) = if bottom.first() == Some('+') {
            ("+", "|", "|")
        } else {
            ("╭┌╔", SIDES, RIGHT_SIDES)
        };
        let within = |line: &Line<'a>| line.split_at_col(right).0.split_at_col(left).1;
        let mut lines = Vec::new();
        for line in scene.lines[..bottom.row].iter().rev().map(within) {
            let line = Some(line).filter(|line| line.col == left)?;
            let Some(content) = line.after(sides) else {
                lines.push(title_of(line.after(corners).map(|_| line)?));
                lines.reverse();
                let is_inside = |(column, row)| {
                    (left..right).contains(&column) && (line.row..bottom.row).contains(&row)
                };
                let frame = Frame::Box { has_top: true };
                let region = Region { lines, frame, left, right: right - 1 };
                return scene.cursor_in_use().is_none_or(is_inside).then_some(region);
            };
            lines.push(content.before(right_sides)?);
        }
        None
    }

    pub fn open(scene: &Scene<'a>, rows: usize) -> Self {
        Region {
            lines: scene.lines[..rows].to_vec(),
            frame: Frame::Open,
            left: 0,
            right: scene.width,
        }
    }

    /// Returns the rows of the screen that a box takes.
    pub fn rows(&self) -> Range<usize> {
        self.lines[0].row..self.lines[0].row + self.lines.len()
    }

    /// Returns the cell of the frame's left side in this row.
    pub fn side(&self, scene: &Scene, row: usize) -> Option<Cell> {
        scene.screen.cells(row).find(|cell| cell.column == self.left)
    }

    /// Returns whether the frame shows that the dialog has been drawn to its end.
    pub fn is_closed(&self) -> bool {
        matches!(self.frame, Frame::Box { .. } | Frame::Bar { closed: true })
    }

    /// Returns whether `next` is on its own row only because its first word did not fit after
    /// `line`.
    pub fn wraps(&self, line: &Line, next: &Line, padding: usize) -> bool {
        let word = next.take(next.text.find(' ').unwrap_or(next.text.len()));
        !line.is_blank()
            && !next.is_blank()
            && !next.is_rule()
            && line.end() + 1 + (word.end() - word.col) + padding > self.right
    }

    fn boxed(scene: &Scene<'a>, bottom: &Line<'a>) -> Option<Self> {
        let bottom = bottom.before(SCROLLBAR).unwrap_or(*bottom);
        let right = bottom.end();
        let inside = |line: Line<'a>| {
            let line = line.after(SIDES)?;
            let without_scrollbar = || line.before(SCROLLBAR)?.before(RIGHT_SIDES);
            Some(line.before(RIGHT_SIDES).or_else(without_scrollbar).unwrap_or(line))
        };
        let mut lines = Vec::new();
        let mut has_top = false;
        let mut above = scene.lines[..bottom.row].iter().rev().peekable();
        while let Some(line) = above.next() {
            let is_header = line.row < HEADER_ROWS && scene.facts.alternate_screen == Some(true);
            if is_header && line.after(SIDES).or(line.after("╭┌╔")).is_none() {
                break;
            } else if line.col != bottom.col {
                return None;
            } else if let Some(content) = inside(*line) {
                lines.push(content);
            } else {
                line.after("╭┌╔")?;
                lines.push(title_of(*line));
                // Some agents put the command in a box of its own, right on top of the question.
                let is_bottom_edge = |l: &&Line| {
                    l.col == bottom.col
                        && l.end() == right
                        && l.is_rule()
                        && l.after("╰└").is_some()
                };
                if above.next_if(is_bottom_edge).is_none() {
                    has_top = true;
                    break;
                }
            }
        }
        lines.reverse();
        Some(Region { lines, frame: Frame::Box { has_top }, left: bottom.col, right: right - 1 })
    }

    fn bar(scene: &Scene<'a>) -> Option<Self> {
        let mut bottom = scene.bottom(2);
        let (last, footer) = match (bottom.next()?, bottom.next()) {
            // The key hints may stand under the bar, and not on it.
            (hint, Some(last))
                if last.after("┃").is_some()
                    && hint.after("┃").is_none()
                    && scene.is_hint(hint) =>
            {
                (last, Some(*hint))
            }
            (last, _) => (last, None),
        };
        if last.text == "└" || last.text.starts_with("└ ") {
            return Self::closed_bar(scene, last);
        }
        let on_bar = |line: &&Line| line.col == last.col && line.after("┃").is_some();
        let height = scene.lines[..=last.row].iter().rev().take_while(on_bar).count();
        let rows =
            Some(&scene.lines[last.row + 1 - height..=last.row]).filter(|rows| rows.len() > 1)?;
        let right = panel_edge(scene, &rows[0]);
        let content = |line: &Line<'a>| line.after("┃").unwrap_or(*line).split_at_col(right).0;
        Some(Region {
            lines: rows.iter().map(content).chain(footer).collect(),
            frame: Frame::Bar { closed: false },
            left: last.col,
            right,
        })
    }

    /// Finds the steps of a wizard. Only the one that asks keeps its mark. Text with a line break in
    /// it, or that is too long for its row, goes on beside no bar.
    fn closed_bar(scene: &Scene<'a>, corner: &Line<'a>) -> Option<Self> {
        let on_bar = |line: &Line<'a>| line.after(BAR_MARKS).filter(|_| line.col == corner.col);
        let above = &scene.lines[..corner.row];
        let mut start = corner.row;
        for line in above.iter().rev() {
            if start - line.row > ROWS_OFF_A_BAR + 1 || line.is_blank() || line.after("└").is_some()
            {
                break;
            } else if on_bar(line).is_some() {
                start = line.row;
                if line.after("┌").is_some() {
                    break;
                }
            }
        }
        let rows = Some(&above[start..]).filter(|rows| rows.len() > 1)?;
        let step = rows.iter().rfind(|line| on_bar(line).is_some() && line.after("│├┌").is_none());
        let content = |line: &Line<'a>| match step.is_some_and(|step| step.row == line.row) {
            true => *line,
            false => on_bar(line).unwrap_or(*line),
        };
        let lines = rows.iter().map(content).collect();
        Some(Region {
            lines,
            frame: Frame::Bar { closed: true },
            left: corner.col,
            right: scene.width,
        })
    }

    /// Returns whether the line has the mark of the step that a wizard asks.
    pub fn is_step(&self, line: &Line) -> bool {
        self.is_off_bar(line) && line.after(STEP_MARKS).is_some()
    }

    /// Returns whether the line starts where a wizard's bar is on other rows.
    pub fn is_off_bar(&self, line: &Line) -> bool {
        self.frame == (Frame::Bar { closed: true })
            && !line.is_blank()
            && line.whole_row().trim_start() == line.text
    }
}

/// Returns the first bottom edge of a box in each row of a full screen, from the bottom up.
fn bottom_edges<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Line<'a>> {
    let is_full_screen = scene.facts.alternate_screen.is_none() || scene.is_full_screen();
    let drawn = |line: &Line<'a>| {
        let edge = line.skip(line.text.find(['╰', '└', '╚'])?);
        Some(edge.take(edge.text.find(['╯', '┘', '╝'])? + '╯'.len_utf8()))
    };
    // A table in someone's text looks the same in ASCII, but is not lit.
    let in_ascii = |line: &Line<'a>| {
        let edge = line.skip(line.text.find("+--")?);
        let edge = edge.take(edge.text.find("-+")? + 2);
        (edge.is_lit()).then_some(edge)
    };
    let lines = scene.lines.iter().rev().take_while(move |_| is_full_screen);
    lines.filter_map(move |line| drawn(line).or_else(|| in_ascii(line)))
}

/// Returns the words that are set into the top edge of a box.
pub(super) fn title_of(edge: Line) -> Line {
    edge.trimmed(|c| ('─'..='╿').contains(&c) || " +-".contains(c))
}

/// Returns the column where a panel's background ends. A sidebar may share its rows beyond that.
fn panel_edge(scene: &Scene, top: &Line) -> usize {
    let background = top.style().background;
    let mut beyond = scene.screen.cells(top.row).filter(|cell| cell.column > top.col);
    beyond.find(|cell| cell.style.background != background).map_or(scene.width, |cell| cell.column)
}
