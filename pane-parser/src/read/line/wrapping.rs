//! This module joins the rows that a terminal or a program has broken a line into.

use super::entry::indent;
use super::entry_row::starts_as_entry;
use super::keys_in_labels::has_marked_key;
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::screen::{Line, Style, width};

/// An entry of a menu wraps over at most this many rows.
const ENTRY_ROWS: usize = 4;

/// A wrapped row ends in fewer spaces than this. tmux still calls a row wrapped after a shorter text
/// has overwritten it, as happens to a progress bar.
const MAX_GAP: usize = 16;

/// Returns whether the terminal has wrapped this row, where that is known. A program that draws its
/// question may break the rows itself, so it is known only of one that leaves the echo to the terminal.
pub(super) fn measured_wrap(scene: &Scene, row: usize) -> Option<bool> {
    let facts = scene.facts;
    let only_prints = facts.line_mode() == Some(true) || facts.echo() == Some(true);
    let rows = facts.wrapped_rows.as_ref().filter(|_| only_prints)?;
    let line = scene.lines.get(row)?;
    // Only a menu's columns have wide gaps. A question may start on the row under a rule or a bar.
    let is_over_cursor = scene.cursor.is_some_and(|(_, own)| own == row + 1);
    let gap = if is_over_cursor { 2 } else { MAX_GAP };
    Some(rows.contains(&row) && line.end() + gap > scene.width && !is_divider(line))
}

/// Returns whether this row goes on in the next. A space in its last cell is not captured.
pub(super) fn is_wrapped(scene: &Scene, row: usize) -> bool {
    let line = &scene.lines[row];
    measured_wrap(scene, row).unwrap_or_else(|| {
        scene.facts.cols.is_some_and(|cols| line.end() + 1 >= cols)
            && !is_divider(line)
            && !ends_in_answer(scene, row)
            && !ends_entry(scene, row)
    })
}

/// An entry of a menu may fill its row by chance. The next entry then starts where it does, or the cursor's
/// row starts as a question does.
fn ends_entry(scene: &Scene, row: usize) -> bool {
    let Some(next) = scene.lines.get(row + 1) else { return false };
    let is_entry = |line: &&Line| starts_as_entry(line.text);
    let mut entries = scene.lines[..=row].iter().rev().take(ENTRY_ROWS).filter(is_entry);
    let is_question = next.col == 0
        && scene.cursor.is_some_and(|(_, own)| own == next.row)
        && !next.text.starts_with(|c: char| c.is_lowercase() || c.is_numeric());
    match is_entry(&next) {
        true => entries.any(|own| own.col == next.col),
        false => is_question && is_entry(&&scene.lines[row]) && entries.count() > 1,
    }
}

/// A script may draw a rule across the pane with any sign.
fn is_divider(line: &Line) -> bool {
    let is_repeated =
        |sign: char| !sign.is_alphanumeric() && line.text.chars().all(|own| own == sign);
    line.is_rule() || line.first().is_some_and(is_repeated)
}

/// A question and its answer may fill their row by chance, as in `[y/n] (n): y`. The next one then starts
/// with a capital.
fn ends_in_answer(scene: &Scene, row: usize) -> bool {
    let wording = &scene.profile.line;
    let is_answered = |(asked, answer): (&str, &str)| {
        let is_yes_or_no = wording.yes_word.matches(answer) || wording.no_word.matches(answer);
        is_yes_or_no && asked.trim_end_matches([':', '?']).ends_with([']', ')'])
            || asked.ends_with("]:")
                && answer.ends_with(|c: char| c.is_lowercase() || c.is_numeric())
    };
    let starts_upper = |next: &Line| next.col == 0 && next.first().is_some_and(char::is_uppercase);
    scene.lines[row].text.rsplit_once(' ').is_some_and(is_answered)
        && scene.lines.get(row + 1).is_some_and(starts_upper)
}

/// Applies a stricter test than `is_wrapped`. Two lines of context that are shown as one can
/// mislead, above all behind a comment.
fn is_surely_wrapped(scene: &Scene, row: usize) -> bool {
    let line = &scene.lines[row];
    let is_full =
        scene.facts.cols.is_some_and(|cols| line.end() >= cols) || starts_wide(scene, row + 1);
    measured_wrap(scene, row)
        .unwrap_or_else(|| is_wrapped(scene, row) && is_full && !line.text.contains('#'))
}

/// Returns whether the row starts with a wide character. One that does not fit leaves the last cell
/// of the row above empty.
fn starts_wide(scene: &Scene, row: usize) -> bool {
    scene.screen.row(row).chars().next().is_some_and(|c| width(c.encode_utf8(&mut [0; 4])) > 1)
}

/// Returns whether the row starts with the question mark of a bold question that has filled the row above.
pub(super) fn ends_question(scene: &Scene, row: usize) -> bool {
    let (line, above) = (&scene.lines[row], scene.lines[..row].last());
    line.style().bold
        && above.is_some_and(|own| own.end() >= scene.width && own.last_style() == line.style())
}

pub(super) fn start_of_line(scene: &Scene, last_row: usize) -> usize {
    // A library's coloured mark starts a line, also under a row that happens to be full.
    let is_start = |line: &Line| {
        line.text.starts_with("? ")
            && line.style() != line.skip(1).style()
            && !ends_question(scene, line.row)
    };
    let goes_on = |row: &usize| {
        measured_wrap(scene, *row)
            .unwrap_or_else(|| is_wrapped(scene, *row) && !is_start(&scene.lines[row + 1]))
    };
    let start = (0..last_row).rev().take_while(goes_on).last();
    // After a resize, a line editor may draw its line again below a stale copy of the first row.
    let is_stale = |row: &usize| scene.screen.row(*row) == scene.screen.row(row + 1);
    (start.unwrap_or(last_row)..last_row).find(|row| !is_stale(row)).unwrap_or(last_row)
}

/// A program that breaks its own lines may do so within the brackets around its answers.
pub(super) fn start_of_bracket(scene: &Scene, first_row: usize, last_row: usize) -> Option<usize> {
    let balance = |text: &str| {
        text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize
    };
    let above = first_row.checked_sub(1)?;
    let closed = balance(&joined(scene, first_row, last_row));
    (closed < 0 && balance(scene.screen.row(above)) == -closed).then(|| start_of_line(scene, above))
}

/// A program may break its list of keys behind a comma, or indent the rest.
pub(super) fn start_of_list(scene: &Scene, mut first_row: usize, last_row: usize) -> usize {
    let mut next = joined(scene, first_row, last_row);
    while first_row > 0 && has_marked_key(&next) {
        let start = start_of_line(scene, first_row - 1);
        let line = joined(scene, start, first_row - 1);
        let is_indented = indent(&next) > indent(&line) && next.trim_start().starts_with('(');
        if !has_marked_key(&line) || !(line.ends_with(',') || is_indented) {
            break;
        }
        (first_row, next) = (start, line);
    }
    first_row
}

/// A prompt library breaks its question between words, so its rows need not be full. A row that ends
/// in another style than the question's has its answer there, and does not go on. Further lines of a
/// question start under its first word, or with a bracket in its style.
pub(super) fn start_of_marked_line(scene: &Scene, last_row: usize) -> Option<usize> {
    let region = Region::open(scene, 0);
    let is_broken = |row: &usize| {
        let (line, next) = (&scene.lines[*row], &scene.lines[row + 1]);
        let style = line.after("?").unwrap_or(*line).style();
        let is_open = line.last_style() == style || line.last_style().is_faint() && line.col == 2;
        let is_aside = next.first() == Some('(') && next.style() == style;
        let goes_on = region.wraps(line, next, 0) || next.col == 2 || is_aside;
        style != Style::default() && is_open && goes_on
    };
    let above = (0..last_row).rev().take_while(is_broken);
    let has_mark =
        |row: &usize| scene.screen.row(*row).starts_with("? ") && !ends_question(scene, *row);
    let first = [last_row].into_iter().chain(above).find(has_mark);
    first.filter(|row| *row < last_row && scene.facts.line_mode() == Some(false))
}

/// Returns the text of the line that ends on this row, with the rows that it wraps from.
pub(in crate::read) fn unwrapped(scene: &Scene, last_row: usize) -> String {
    joined(scene, start_of_line(scene, last_row), last_row)
}

pub(super) fn joined(scene: &Scene, first_row: usize, last_row: usize) -> String {
    let mut text = String::new();
    for row in first_row..=last_row {
        let part = scene.screen.row(row);
        text.push_str(part);
        if row < last_row {
            let left = scene.width.saturating_sub(width(part));
            let gap = match (measured_wrap(scene, row), starts_wide(scene, row + 1)) {
                (Some(true), is_wide) => left.saturating_sub(usize::from(is_wide)),
                (_, is_wide) => usize::from(left > 0 && !is_wide),
            };
            text.push_str(&" ".repeat(gap));
        }
    }
    text
}

/// Returns the output before the question, back to the command that started it. Each line comes as
/// its first row and its text.
pub(super) fn lines_above(scene: &Scene, mut end: usize) -> Vec<(usize, String)> {
    let mut lines = Vec::new();
    // The stale copies of a row that a line editor has drawn again are no output.
    while end > 0
        && is_wrapped(scene, end - 1)
        && scene.screen.row(end - 1) == scene.screen.row(end)
    {
        end -= 1;
    }
    while end > 0 {
        let start = (0..end - 1)
            .rev()
            .take_while(|row| is_surely_wrapped(scene, *row))
            .last()
            .unwrap_or(end - 1);
        let text = joined(scene, start, end - 1);
        if scene.profile.dialog.top.matches(&text) {
            break;
        }
        // Diffs, comments and the entries of a menu can look like a bare prompt too.
        let is_command = scene.profile.status.shell_prompt.matches(&text)
            && !text.starts_with(|c: char| "#>.%+-<".contains(c) || c.is_ascii_digit());
        lines.push((start, text));
        if is_command {
            break;
        }
        end = start;
    }
    lines.reverse();
    lines
}
