//! This module finds the question in a full-screen program's last rows. These rules are strict enough
//! to answer it, although the text above may look like anything.

use super::broken_rows::{has_broken_list, has_continued_question};
use super::line_before_cursor;
use crate::read::scene::Scene;
use crate::read::{legend, line};
use crate::screen::Line;

/// A program keeps this many rows at the bottom of its screen for its own words.
pub(super) const STATUS_ROWS: usize = 3;
/// A field may have its help and the program's name under it.
const PANEL_ROWS: usize = 5;
/// A program may draw the room in a field as underscores.
pub(in crate::read) const EMPTY_FIELD: &str = "________";

/// Some programs ask in their last row, and leave the cursor where it was.
pub(in crate::read) fn has_question_in_last_row(scene: &Scene) -> bool {
    if scene.cursor.is_some_and(|(_, row)| row + 1 == scene.height())
        && has_question_in_status_row(scene)
    {
        return true;
    }
    // An editor keeps a status row under its text, or a bar above it.
    let has_cursor = |last: &Line| {
        line_before_cursor(scene).is_some_and(|own| own.row == last.row) && !scene.lines[0].is_lit()
    };
    let asks = |last: &Line| {
        let is_in_last_row = last.row + 1 == scene.height();
        last.col == 0
            && ((is_in_last_row || has_cursor(last)) && is_question(scene, last)
                || !is_in_last_row && has_cursor(last) && has_label(scene, last))
    };
    scene.facts.alternate_screen == Some(true)
        && scene.is_local()
        && scene.lines.last().is_some_and(asks)
}

/// Returns whether the pane's very last row asks. Most editors keep that row for their own words.
pub(super) fn has_question_in_bottom_row(scene: &Scene) -> bool {
    let asks =
        |own: &Line| own.row + 1 == scene.height() && own.col == 0 && is_question(scene, own);
    scene.lines.last().is_some_and(asks)
}

/// The prompt of a command line ends in `>` too, but has fewer words.
pub(in crate::read) fn ends_as_label(line: &Line) -> bool {
    let words = line.text.split(' ').filter(|word| word.starts_with(char::is_alphabetic));
    line.text.ends_with([':', '：'])
        || line.text.ends_with('>') && words.count() > 1 && line.segments().count() == 1
}

/// A label with a value behind it is mostly a status, in which the program has left its cursor. So
/// that label must ask for something.
fn has_label(scene: &Scene, line: &Line) -> bool {
    ends_as_label(line)
        || has_command_label(scene, line)
        || label_of(scene, line).is_some_and(|own| scene.profile.line.asks.matches(own))
}

fn has_command_label(scene: &Scene, line: &Line) -> bool {
    label_of(scene, line).is_some_and(|own| scene.profile.status.command_label.matches(own))
}

/// Returns the label that the line starts with. One in a style of its own may have any words.
pub(in crate::read) fn label_of<'a>(scene: &Scene, line: &Line<'a>) -> Option<&'a str> {
    let styled = line.styles().nth(1).map(|(end, _)| line.take(end).text);
    let styled = styled.filter(|own| own.starts_with(char::is_alphabetic) && own.ends_with(':'));
    Some(scene.profile.status.field_label.part_of(line.text).or(styled)?.trim_end())
}

/// A command or a search that someone is typing starts with a sign.
pub(super) fn is_question(scene: &Scene, line: &Line) -> bool {
    line.first().is_some_and(|c| c.is_alphabetic() || "[(".contains(c))
        && scene.profile.status.asking_row.matches(line.text)
}

/// Returns whether a full-screen program asks something itself. It does so below the text that it
/// shows: on the last row, or on a bar of another colour.
pub(in crate::read) fn has_question_in_status_row(scene: &Scene) -> bool {
    let height = scene.height();
    if has_field_in_last_row(scene)
        || has_continued_question(scene)
        || has_broken_list(scene)
        || has_hidden_cursor_behind_question(scene)
    {
        return true;
    }
    let Some(line) = line_before_cursor(scene).filter(|line| line.row + STATUS_ROWS >= height)
    else {
        return false;
    };
    let backdrop_of = |row: usize| scene.screen.cells(row).next().map(|cell| cell.style.backdrop());
    let is_on_bar = line.is_lit()
        && line.row.checked_sub(1).is_some_and(|above| backdrop_of(above) != backdrop_of(line.row));
    let is_under_bar = !line.is_lit()
        && line
            .row
            .checked_sub(1)
            .and_then(backdrop_of)
            .is_some_and(|own| own != Default::default());
    let mut programs = scene.facts.foreground().iter().chain(&scene.facts.current_command);
    let status = &scene.profile.status;
    // Behind a relay, only its last row tells such a program.
    let may_have_bar = !programs.any(|name| status.asks_in_last_row.matches(name))
        && !scene.bottom(1).any(|last| status.viewer_row.matches(last.text));
    let is_label = line.first().is_some_and(char::is_alphabetic) && line.text.ends_with(':');
    // An editor may light the cursor's own row, so a label on a bar also needs its keys named below.
    let is_field = (is_label || line.text.contains(": ")) && legend::is_below(scene, &line);
    match line.row + 1 == height {
        true => {
            is_question(scene, &line)
                || holds_up_script(scene, &line)
                || (!may_have_bar || scene.is_behind_relay()) && ends_in_list(scene, &line)
                || (is_label || has_command_label(scene, &line)) && scene.is_local()
                || has_filled_field(scene, &line)
        }
        // Emacs gives a long question a second row under its bar.
        false if line.row + 1 == scene.lines.len() && is_under_bar => is_question(scene, &line),
        false => (is_question(scene, &line) || is_field) && is_on_bar && may_have_bar,
    }
}

/// A program that hides its cursor leaves it behind what it has drawn last. A monitor leaves it in the last
/// column.
fn has_hidden_cursor_behind_question(scene: &Scene) -> bool {
    let (Some(last), Some((column, row))) = (scene.lines.last(), scene.cursor) else {
        return false;
    };
    (scene.facts.alternate_screen, scene.facts.cursor_visible) == (Some(true), Some(false))
        && row == last.row
        && column.abs_diff(last.end()) <= 1
        && column + 1 < scene.width
        && has_question_in_bottom_row(scene)
        && line::read_keys_named_in(scene, last).is_some()
}

/// In most programs, a label with a value is a status. Some have their cursor in the last row only to ask.
/// A list of keys in the value has been typed, and offers nothing.
fn has_filled_field(scene: &Scene, line: &Line) -> bool {
    let status = &scene.profile.status;
    scene.lines[..line.row].last().is_some_and(|bar| status.bar_over_field.matches(bar.text))
        && label_of(scene, line).is_some_and(|label| !scene.announces_work(label))
        && !status.progress.matches(line.text)
        && line::read_keys_named_in(scene, line).is_none()
}

/// Returns whether an editor has its cursor behind a label and a value, in the last row. Under a status
/// bar or an empty row's `~`, that row is no part of its file, nor the rest of a long command.
pub(in crate::read) fn has_filled_label(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let ends_view = |own: &Line| own.text == "~" || own.is_lit() && own.end() + 1 >= scene.width;
    let is_label = |line: Line| {
        line.row + 1 == scene.height()
            && line.text.starts_with(char::is_alphabetic)
            && line.text.contains(": ")
            && !status.progress.matches(line.text)
            && scene.lines[..line.row].iter().rfind(|own| !own.is_blank()).is_none_or(ends_view)
            && line::read_keys_named_in(scene, &line).is_none()
    };
    scene.facts.foreground().iter().any(|name| status.asks_in_last_row.matches(name))
        && scene.facts.reading() != Some(false)
        && line_before_cursor(scene).is_some_and(is_label)
}

/// Returns whether the last row asks for a marked key while the cursor shows what that is about, as
/// when an editor replaces a word.
pub(in crate::read) fn asks_about_cursor(scene: &Scene) -> bool {
    let is_above = |last: &Line| scene.visible_cursor().is_some_and(|(_, row)| row < last.row);
    let names_keys = |last: &Line| line::read_keys_named_in(scene, last).is_some();
    has_question_in_bottom_row(scene)
        && scene
            .bottom(1)
            .any(|last| last.text.ends_with('?') && is_above(last) && names_keys(last))
}

/// Returns whether the cursor stands a space behind a list in brackets, and nothing is being typed behind
/// a sign or a label.
pub(super) fn ends_in_list(scene: &Scene, line: &Line) -> bool {
    let inside = line.text.trim_end_matches(['?', ':']).strip_suffix([')', ']']);
    inside.is_some_and(|own| own.matches(',').count() > 1)
        && line.after(":/?!").is_none()
        && label_of(scene, line).is_none()
        && scene.cursor.is_some_and(|(column, row)| column > line.end() || row > line.row)
}

/// Returns whether an editor or a pager asks under the shell's output, where it has no view open. A
/// pager that stays there has its own prompt in the last row, and a search starts with a sign.
pub(in crate::read) fn has_question_before_view(scene: &Scene) -> bool {
    let asks = |line: Line| {
        // An editor without the alternate screen has its text above an empty last row.
        let may_be_text = line.row + 2 == scene.height();
        let lists_answers = line.text.ends_with(':') && is_question(scene, &line) && !may_be_text;
        let is_asked = line.text.ends_with('?') || lists_answers;
        line.row + 1 == scene.lines.len()
            && (line.after(":/?!&").is_none() && is_asked || holds_up_script(scene, &line))
    };
    scene.facts.alternate_screen == Some(false)
        && scene.facts.line_mode() == Some(false)
        && scene.has_no_relay()
        && line_before_cursor(scene).is_some_and(asks)
}

/// An editor's pause counts only under a script. Otherwise its user has just given it a command.
fn holds_up_script(scene: &Scene, line: &Line) -> bool {
    // A command that someone is typing starts with a sign, and so does less's `!done  (press RETURN)`.
    scene.is_started_by_script()
        && (line.after(":/?!&").is_none() || line.text.contains("  (") && line.text.ends_with(')'))
        && scene.profile.status.waiting_line.matches(line.text)
}

/// Returns whether the cursor is at the start of a field, as at the `a` of `save to: a.csv`. A
/// program that only leaves its cursor in a status row has it at that row's end.
fn has_field_in_last_row(scene: &Scene) -> bool {
    let in_last_row = |(_, row): &(usize, usize)| row + 1 == scene.height();
    let Some((column, row)) = scene.visible_cursor().filter(in_last_row) else { return false };
    let Some(line) = scene.lines.get(row).filter(|line| line.col == 0) else { return false };
    let label = scene.profile.status.field_label.find(line.text);
    let start = line.byte_at(column);
    let is_in_field = line.text[start..].starts_with(EMPTY_FIELD)
        || line.text[start..].contains(EMPTY_FIELD) && line.skip(start).is_lit();
    line.text.starts_with(char::is_alphabetic) && is_in_field
        || scene.has_no_relay() && label.is_some_and(|label| label.len() == start)
}

/// Returns a question at the bottom of a program that is no editor. It has the cursor behind it, hidden
/// or not, or is alone in the last row of a program that shows no cursor.
pub(in crate::read) fn question_at_bottom<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let line = match scene.visible_cursor() {
        Some(_) => line_before_cursor(scene)?,
        None => {
            let has_cursor = |own: &&Line| {
                scene.cursor.is_some_and(|(x, y)| y == own.row && x.abs_diff(own.end()) <= 1)
            };
            let last = scene.lines.last().filter(|own| own.row + 1 == scene.height());
            *scene.bottom(STATUS_ROWS).find(has_cursor).or(last)?
        }
    };
    let status = &scene.profile.status;
    let asks = status.yes_no_row.matches(line.text) || status.asking_row.matches(line.text);
    let takes_keys = scene.facts.line_mode() == Some(false);
    (is_own_screen(scene)
        && takes_keys
        && asks
        && is_bottom_edge(scene, &line)
        && line.row + STATUS_ROWS >= scene.height())
    .then_some(line)
}

/// Returns whether the line is one of the last, and is set apart from the one above. In an editor,
/// the cursor's row is one of many that look alike.
pub(super) fn is_bottom_edge(scene: &Scene, line: &Line) -> bool {
    let is_apart = |own: &Line| {
        !own.text.contains(char::is_alphanumeric)
            || own.style().backdrop() != line.style().backdrop()
    };
    line.row + 1 == scene.height()
        || line.row + PANEL_ROWS >= scene.height()
            && scene.lines[..line.row].last().is_some_and(is_apart)
}

/// Returns whether the cursor stands behind a label in the last rows.
pub(in crate::read) fn has_label_at_bottom(scene: &Scene) -> bool {
    let is_label = |line: Line| {
        let words = line.after("└").unwrap_or(line).text;
        let is_request = (line.row + STATUS_ROWS >= scene.height()
            || line.row + 1 == scene.lines.len())
            && scene.profile.status.request.matches(words);
        // A command or a search that someone is typing starts with a sign.
        line.after(":/?!").is_none()
            && (is_bottom_edge(scene, &line) || is_request)
            && has_label(scene, &line)
    };
    is_own_screen(scene) && line_before_cursor(scene).is_some_and(is_label)
}

fn is_own_screen(scene: &Scene) -> bool {
    scene.facts.alternate_screen == Some(true) && scene.is_local()
}
