//! This module finds the cursor's line, and the question that it belongs to.

use super::entry::entries_in_row;
use super::wrapping::{
    ends_question, joined, start_of_bracket, start_of_line, start_of_list, start_of_marked_line,
};
use crate::read::item::Item;
use crate::read::scene::Scene;
use crate::read::{head, waiting};
use crate::screen::Line;

/// A question and its hints take at most this many rows above a row for the answer.
const MAX_QUESTION_ROWS: usize = 4;
/// A question that explains itself takes at most this many.
const MAX_QUESTION_LINES: usize = 8;

/// The line that the cursor is on.
pub(super) struct CursorLine<'a> {
    /// Its text up to the cursor, joined over the rows that it wraps to.
    pub text: String,
    pub first_row: usize,
    pub last_row: usize,
    /// Whether the cursor has gone on to the start of the next row.
    pub on_next_row: bool,
    /// Whether a prompt library's `? ` mark starts the line.
    pub has_mark: bool,
    /// Whether the answer goes on a row of its own, bare or after a `>`.
    pub has_input_row: bool,
    pub below: Vec<Line<'a>>,
}

impl CursorLine<'_> {
    /// Takes a line by itself, wherever the cursor is.
    pub fn of(line: &Line) -> Self {
        CursorLine {
            text: line.text.to_owned(),
            first_row: line.row,
            last_row: line.row,
            on_next_row: false,
            has_mark: false,
            has_input_row: false,
            below: Vec::new(),
        }
    }
}

pub(super) fn cursor_line<'a>(scene: &Scene<'a>) -> Option<CursorLine<'a>> {
    let last = scene.lines.last()?;
    let (x, y) = caret_of_parked(scene).or(scene.cursor).unwrap_or((last.end() + 1, last.row));
    // In line mode, a blank row may lie between the question and the cursor.
    let reach = if scene.facts.waits_for_line() { 2 } else { 1 };
    let on_next_row = x == 0 && (last.row + 1..=last.row + reach).contains(&y);
    let mut last_row = if on_next_row { last.row } else { y };
    // The cursor may be alone on a row, behind a question that fills the one above.
    // A library may add a line break of its own there, while its question has no answer behind it.
    let is_open = last.last_style().bold || last.last_style().dim;
    let has_break = (x, y) == (0, last.row + 2)
        && is_open
        && head::has_question_mark(&scene.lines[start_of_line(scene, last.row)]);
    if (last_row == last.row + 1 || has_break) && last.end() + 1 >= scene.width {
        last_row = last.row;
    }
    // A library that fills a row goes on to the next, and may have a hint under that.
    let is_full = |row: usize| scene.lines.get(row).is_some_and(|own| own.end() >= scene.width);
    if x == 0
        && y < last.row
        && scene.cursor == scene.visible_cursor()
        && scene.lines[y].is_blank()
        && is_full(y.wrapping_sub(1))
    {
        last_row = y - 1;
    }
    if let Some(first_row) = start_of_question_over_input(scene) {
        let gap = if y == last.row && x > last.end() { " " } else { "" };
        return Some(CursorLine {
            text: joined(scene, first_row, last.row) + gap,
            first_row,
            has_mark: true,
            ..CursorLine::of(last)
        });
    }
    last_row = end_of_marked_line(scene, last_row);
    let line = scene.lines.get(last_row).filter(|line| !line.is_blank())?;
    // A library that hides the cursor leaves it under the question, on its hint or its options.
    let marked =
        |row: &usize| scene.lines[*row].col == 0 && head::has_question_mark(&scene.lines[*row]);
    let first_row = start_of_marked_line(scene, last_row).unwrap_or(start_of_line(scene, last_row));
    let first_row = start_of_bracket(scene, first_row, last_row).unwrap_or(first_row);
    let first_row = start_of_list(scene, first_row, last_row);
    // A bare `?` with a number behind it is the prompt of a menu, and its answer.
    let is_number = |rest: Line| rest.text.bytes().all(|byte| byte.is_ascii_digit());
    let is_menus_mark = line.after("?").is_some_and(is_number) && !ends_question(scene, last_row);
    let has_mark = marked(&first_row) && !is_menus_mark;
    let is_at_end = last_row != y || x >= line.least_end();
    if !is_at_end && !has_mark {
        return None;
    }
    let mut text = joined(scene, first_row, last_row);
    let has_wrapped_space = (x, y) == (1, last_row + 1) && line.end() >= scene.width;
    if last_row == y && x > line.end() || has_wrapped_space {
        text.push(' ');
    }
    let below = scene.lines[last_row + 1..].iter().filter(|line| !line.is_blank());
    let below = below.filter(|line| !is_toolbar(scene, line)).copied().collect();
    let on_next_row = on_next_row && line.end() + 1 < scene.width;
    let cursor_line = CursorLine {
        text,
        first_row,
        last_row,
        on_next_row,
        has_mark,
        has_input_row: false,
        below,
    };
    let question = question_above(scene, &cursor_line)
        .or_else(|| question_over_arrow(scene, &cursor_line))
        .or_else(|| question_over_default(scene, &cursor_line));
    Some(match question.or_else(|| echoed_below(scene, &cursor_line)) {
        Some((first_row, text)) => {
            CursorLine { text, first_row, has_input_row: true, ..cursor_line }
        }
        None => cursor_line,
    })
}

/// A library that hides the cursor may leave it at the start of its question, on a note below, or
/// anywhere in a question of several lines.
/// Returns the end of that question, which is where the cursor would otherwise be.
fn caret_of_parked(scene: &Scene) -> Option<(usize, usize)> {
    let (column, row) = scene.cursor.filter(|_| waiting::takes_keys_inline(scene))?;
    let is_note = |line: &&Line| scene.profile.line.note.matches(line.text);
    let mut lines = scene.bottom(3).filter(|line| !is_toolbar(scene, line)).peekable();
    let is_on_note = lines.next_if(is_note).is_some_and(|note| note.row == row);
    let is_hint = |line: &&Line| scene.is_hint(line) && !head::has_question_mark(line);
    let is_under_hint = lines.next_if(is_hint).is_some_and(|hint| hint.row <= row);
    let line = lines.next()?;
    if is_under_hint {
        return head::has_question_mark(line).then(|| (line.end() + 1, line.row));
    }
    let is_at_start = column == 0 && row == start_of_line(scene, line.row);
    let question = scene.bottom(MAX_QUESTION_LINES).find(|own| head::has_question_mark(own));
    let first = question.map_or(start_of_line(scene, line.row), |first| first.row);
    let is_within = (first..=line.row).contains(&row)
        && scene.lines[first..].iter().all(|own| !Item::parse(*own).pointer)
        && scene.profile.status.yes_no_row.matches(&joined(scene, first, line.row));
    (is_on_note || is_at_start || is_within).then(|| (line.end() + 1, line.row))
}

/// A line editor may keep a bar of help in the pane's last row, far below the line that it edits.
fn is_toolbar(scene: &Scene, line: &Line) -> bool {
    line.row + 1 == scene.height()
        && line.is_lit()
        && scene.facts.alternate_screen == Some(false)
        && scene.facts.reading() == Some(true)
}

/// Some prompt libraries take the answer on an indented row of its own, under the bold question and
/// its faint hints. Returns the first row of such a question.
fn start_of_question_over_input(scene: &Scene) -> Option<usize> {
    let (column, row) = scene.visible_cursor()?;
    let is_input = match scene.lines.get(row..)? {
        [] => matches!(column, 1 | 2),
        [typed] => matches!(typed.col, 1 | 2) && column >= typed.end(),
        _ => false,
    };
    let above = &scene.lines[row.saturating_sub(MAX_QUESTION_ROWS)..row];
    let rows = &above[above.iter().rposition(|line| line.text.starts_with("? "))?..];
    let style = rows[0].after("?")?.style();
    let is_part = |line: &Line| {
        !line.is_blank() && (line.last_style() == style || line.last_style().is_faint())
    };
    let takes_keys = scene.facts.line_mode() == Some(false)
        && scene.facts.reading().unwrap_or(scene.has_no_relay());
    (is_input && takes_keys && style.bold && rows.iter().all(is_part)).then_some(rows[0].row)
}

/// A prompt library may miscount, and leave the cursor on the first row of a question that wraps.
fn end_of_marked_line(scene: &Scene, row: usize) -> usize {
    let Some([line, next]) = scene.lines.get(row..) else { return row };
    let goes_on = line.text.starts_with("? ")
        && line.end() >= scene.width
        && line.last_style().bold
        && next.style() == line.last_style();
    row + usize::from(goes_on)
}

/// Returns whether a line is awaited by something other than a shell, for which `>` means "go on".
pub(super) fn is_fed_by_script(scene: &Scene) -> bool {
    scene.facts.waits_for_line() && !scene.has_only_shells()
}

/// Finds the question whose answer is typed after a bare `>`. Returns the question's first row, and
/// the question and the answer as one line.
fn question_above(scene: &Scene, cursor_line: &CursorLine) -> Option<(usize, String)> {
    let typed =
        cursor_line.text.trim_start().strip_prefix("> ").filter(|_| !cursor_line.on_next_row)?;
    let (first_row, question) = line_above(scene, cursor_line)?;
    let is_open = question.ends_with("]:")
        || is_fed_by_script(scene)
            && (question.ends_with(['?', ':'])
                || question.contains("? ") && question.ends_with([']', ')']));
    (is_open && !scene.profile.status.shell_prompt.matches(&question))
        .then(|| (first_row, format!("{question} {typed}")))
}

/// Finds a yes-or-no question above a longer mark, such as `==>` or `[no] >>>`. A script may start
/// each of its questions with that mark, so only a yes or a no may follow it. Returns the same as
/// `question_above`.
fn question_over_arrow(scene: &Scene, cursor_line: &CursorLine) -> Option<(usize, String)> {
    let (mark, typed) = cursor_line.text.split_once("> ").filter(|_| is_fed_by_script(scene))?;
    let default = mark.trim_end_matches(['>', '=', '-', ' ']).trim_matches(['[', ']']);
    let wording = &scene.profile.line;
    let is_answer = |word: &str| {
        word.is_empty() || wording.yes_word.matches(word) || wording.no_word.matches(word)
    };
    if cursor_line.on_next_row || mark.is_empty() || !is_answer(default) || !is_answer(typed) {
        return None;
    }
    let (first_row, line) = line_above(scene, cursor_line)?;
    let question = line.strip_prefix(&format!("{mark}> ")).unwrap_or(&line);
    let status = &scene.profile.status;
    (status.yes_no_row.matches(question)
        && question.ends_with([']', ')'])
        && !status.shell_prompt.matches(question))
    .then(|| (first_row, format!("{question} {typed}")))
}

/// Returns the first row and the text of the line above the cursor's. One blank row may part them.
fn line_above(scene: &Scene, cursor_line: &CursorLine) -> Option<(usize, String)> {
    let line = scene.lines[..cursor_line.first_row].iter().rev().take(2).find(|l| !l.is_blank())?;
    let first_row = start_of_line(scene, line.row);
    Some((first_row, joined(scene, first_row, line.row)))
}

/// Finds the question above a line that has only its default, such as `[no]:`. Returns the same as
/// `question_above`.
fn question_over_default(scene: &Scene, cursor_line: &CursorLine) -> Option<(usize, String)> {
    let text = cursor_line.text.trim_start();
    let is_default = |(default, _): (&str, &str)| !default.contains([']', '/']);
    let is_remark = text.starts_with("(default");
    let row = cursor_line.first_row.checked_sub(1).filter(|_| {
        is_remark
            || text.strip_prefix('[').and_then(|rest| rest.split_once("]:")).is_some_and(is_default)
    })?;
    let first_row = start_of_line(scene, row);
    let question = joined(scene, first_row, row);
    ((is_remark || question.ends_with([':', '?']))
        && (scene.facts.waits_for_line() || waiting::is_blocked(scene) || scene.is_behind_relay())
        && !cursor_line.on_next_row)
        .then(|| (first_row, format!("{question} {text}")))
}

/// Finds the question above a short answer that a line editor has drawn on the next row. The last entry
/// of a menu is none. Returns the same as `question_above`.
fn echoed_below(scene: &Scene, cursor_line: &CursorLine) -> Option<(usize, String)> {
    let typed = &cursor_line.text;
    let row = cursor_line.first_row.checked_sub(1).filter(|_| {
        typed.len() <= "yes".len()
            && typed.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !cursor_line.on_next_row
            && scene.facts.line_mode() == Some(false)
            && scene.is_local()
    })?;
    let above = scene.lines[row].text;
    if entries_in_row(above).is_some() && !above.ends_with([':', '?']) {
        return None;
    }
    let first_row = start_of_line(scene, row);
    Some((first_row, format!("{} {typed}", joined(scene, first_row, row))))
}
