//! This module finds the rows of a numbered list.

use super::item::{Item, POINTERS};
use super::region::Region;
use super::rows::{Row, Rows};
use super::scene::Scene;
use crate::screen::Line;

/// The most lines that one option takes with its description.
const MAX_LINES_A_ROW: usize = 24;

/// Returns the lowest numbered list of the region.
pub(super) fn find<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    let lines = &region.lines;
    let mut numbered = (0..lines.len())
        .rev()
        .filter(|at| !lines[*at].is_blank())
        .take(2 * MAX_LINES_A_ROW)
        .filter_map(|at| Some((at, Item::parse(lines[at]).number?.1)));
    let (mut last, mut column) = numbered.next()?;
    // A description may hold a numbered list of its own, further in.
    for (at, other) in numbered {
        if lines[at..last].iter().any(Line::is_blank) {
            break;
        } else if other + 2 < column {
            last = at;
            column = other;
        }
    }
    let starts = starts_up_from(lines, last)?;

    let mut rows = Rows::starting_at(starts[0]);
    let mut in_submit = false;
    for (at, line) in lines.iter().enumerate().skip(starts[0]) {
        if starts.binary_search(&at).is_ok() {
            rows.rows.push(Row::new(Item::parse(*line)));
            in_submit = false;
            rows.end = at + 1;
            continue;
        }
        let label_col = rows.rows.last()?.item.label.col;
        let unpointed = line.after(POINTERS).or(line.after("●"));
        let text = unpointed.unwrap_or(*line);
        let wording = &scene.profile.options;
        if line.is_blank() || line.is_rule() || wording.more_below.matches(line.text) {
            if at > last {
                break;
            }
        } else if at > last && line.col < label_col && scene.is_hint(line)
            || scene.profile.dialog.above_screen.matches(line.text)
        {
            break;
        } else if rows.rows[0].item.tick.is_some() && wording.submit.matches(text.text) {
            rows.submit_focused = Some(unpointed.is_some());
            in_submit = true;
        } else if at > last && is_past_nine(&rows, text, unpointed.is_some()) {
            let item = Item { line: *line, pointer: unpointed.is_some(), ..Item::plain(text) };
            rows.rows.push(Row::new(item));
        } else if at > last && line.col + 4 < column && !region.wraps(&lines[at - 1], line, 0) {
            break;
        } else if !in_submit {
            rows.rows.last_mut()?.more.push(*line);
        }
        rows.end = at + 1;
    }
    Some(rows)
}

/// Returns the indices of the lines that count down from the one at `last`, in screen order.
fn starts_up_from(lines: &[Line], last: usize) -> Option<Vec<usize>> {
    let (mut number, column) = Item::parse(lines[last]).number?;
    let mut starts = vec![last];
    for at in (0..last).rev() {
        let is_gap = lines[at].is_blank() && lines[at + 1].is_blank();
        if number <= 1 || is_gap || starts[starts.len() - 1] - at > MAX_LINES_A_ROW {
            break;
        }
        match Item::parse(lines[at]).number {
            Some((other, end)) if end.abs_diff(column) <= 1 => {
                if other + 1 != number {
                    break;
                }
                number = other;
                starts.push(at);
            }
            _ => {}
        }
    }
    starts.reverse();
    Some(starts)
}

/// Only nine rows can have a digit. Some lists draw the rest without a number.
fn is_past_nine(rows: &Rows, text: Line, has_pointer: bool) -> bool {
    let Some(last) = rows.rows.iter().rfind(|row| row.item.number.is_some()) else {
        return false;
    };
    let has_two_columns = |line: Line| line.segments().nth(1).is_some();
    last.item.number.is_some_and(|(number, _)| number == 9)
        && text.col.abs_diff(last.item.label.col) <= 1
        && (has_pointer || has_two_columns(text) || text.col != last.item.label.col)
}
