//! This module finds a full-screen program's own question among the text that it shows. These rules
//! are strict enough for an editor, whose text may look like anything.

use super::line_before_cursor;
use crate::read::legend;
use crate::read::scene::Scene;
use crate::screen::Line;

/// An editor asks in this many rows at the bottom of its screen.
const EDITOR_ROWS: usize = 3;

/// Some programs ask in their last row, and leave the cursor where it was.
pub(in crate::read) fn has_question_in_last_row(scene: &Scene) -> bool {
    if scene.cursor.is_some_and(|(_, row)| row.saturating_add(1) == scene.height())
        && has_question_in_status_row(scene)
    {
        return true;
    }
    // An editor keeps a status row under its text, or a bar above it.
    let has_cursor = |last: &Line| {
        line_before_cursor(scene).is_some_and(|own| own.row == last.row)
            && scene.lines[0].style().backdrop() == Default::default()
    };
    let asks = |last: &Line| {
        let is_in_last_row = last.row + 1 == scene.height();
        last.col == 0
            && ((is_in_last_row || has_cursor(last)) && is_question(scene, last)
                || !is_in_last_row && has_cursor(last) && has_label(scene, last))
    };
    scene.facts.alternate_screen == Some(true)
        && scene.facts.is_local()
        && scene.lines.last().is_some_and(asks)
}

/// A label with a value behind it is mostly a status, in which the program has left its cursor. So
/// that label must ask for something.
pub(super) fn has_label(scene: &Scene, line: &Line) -> bool {
    let label = scene.profile.status.field_label.find(line.text);
    line.text.ends_with([':', '：'])
        || label.is_some_and(|own| scene.profile.line.asks.matches(own.as_str().trim_end()))
}

/// A program that only offers its commands in a legend keeps the cursor in the text above that.
pub(super) fn has_legend_under_numbers(scene: &Scene) -> bool {
    let mut rows = scene.bottom(2);
    let (Some(legend), Some(entry)) = (rows.next(), rows.next()) else { return false };
    scene.facts.is_local()
        && scene.visible_cursor().is_some_and(|(_, row)| row >= legend.row)
        && scene.profile.status.legend.matches(legend.text)
        && entry.first().is_some_and(|first| first.is_ascii_digit())
}

/// A command or a search that someone is typing starts with a sign.
fn is_question(scene: &Scene, line: &Line) -> bool {
    line.first().is_some_and(|c| c.is_alphabetic() || "[(".contains(c))
        && scene.profile.status.asking_row.matches(line.text)
}

/// Returns whether a full-screen program asks something itself. It does so below the text that it
/// shows: on the last row, or on a bar of another colour.
pub(in crate::read) fn has_question_in_status_row(scene: &Scene) -> bool {
    let height = scene.height();
    if has_field_in_last_row(scene) {
        return true;
    }
    let Some(line) = line_before_cursor(scene).filter(|line| line.row + EDITOR_ROWS >= height)
    else {
        return false;
    };
    let backdrop_of = |row: usize| scene.screen.cells(row).next().map(|cell| cell.style.backdrop());
    let is_on_bar = line.style().backdrop() != Default::default()
        && line.row.checked_sub(1).is_some_and(|above| backdrop_of(above) != backdrop_of(line.row));
    let mut programs = scene.facts.foreground().iter().chain(&scene.facts.current_command);
    let may_have_bar = !programs.any(|name| scene.profile.status.asks_in_last_row.matches(name));
    let is_label = line.first().is_some_and(char::is_alphabetic) && line.text.ends_with(':');
    // An editor may light the cursor's own row, so a label on a bar also needs its keys named below.
    let is_field = (is_label || line.text.contains(": ")) && legend::is_below(scene, &line);
    match line.row + 1 == height {
        true => is_question(scene, &line) || is_label && scene.facts.is_local(),
        false => (is_question(scene, &line) || is_field) && is_on_bar && may_have_bar,
    }
}

/// Returns whether the cursor is at the start of a field, as at the `a` of `save to: a.csv`. A
/// program that only leaves its cursor in a status row has it at that row's end.
fn has_field_in_last_row(scene: &Scene) -> bool {
    let in_last_row = |(_, row): &(usize, usize)| row.saturating_add(1) == scene.height();
    let Some((column, row)) = scene.visible_cursor().filter(in_last_row) else { return false };
    let Some(line) = scene.lines.get(row).filter(|line| line.col == 0) else { return false };
    let label = scene.profile.status.field_label.find(line.text);
    scene.facts.has_no_relay() && label.is_some_and(|label| label.len() == line.byte_at(column))
}

/// Some full-screen programs keep their first row for messages. Their question ends in a space, at
/// which someone who types into an editor seldom stops.
pub(super) fn has_question_in_first_row(scene: &Scene) -> bool {
    let asks = |line: Line| {
        scene.cursor == Some((line.end() + 1, scene.facts.scrollback.unwrap_or(0)))
            && is_question(scene, &line)
    };
    scene.facts.has_no_relay() && line_before_cursor(scene).is_some_and(asks)
}

/// Text that someone types into an editor is not centred, and has no keys named right under it.
pub(super) fn has_question_in_middle(scene: &Scene) -> bool {
    let Some(line) = line_before_cursor(scene).filter(|line| line.col > 0) else { return false };
    let is_centred = line.col.abs_diff(scene.width.saturating_sub(line.end())) <= 2;
    let mut below = scene.lines[line.row + 1..].iter().filter(|line| !line.is_blank());
    let has_hint =
        below.next().is_some_and(|hint| scene.profile.status.names_key.matches(hint.text));
    scene.facts.is_local() && is_question(scene, &line) && (is_centred || has_hint)
}
