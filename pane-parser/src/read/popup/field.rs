//! This module reads the text field that has the cursor in a popup.

use std::ops::Range;

use super::frame::{self, is_side, undecorated};
use crate::prompt::Prompt;
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::read::{field, line, waiting};
use crate::screen::{Cell, Line, Style};

/// A shorter stretch with a background of its own is a button or a caret.
const MIN_WIDTH: usize = 12;
const MAX_PADDING: usize = 4;

/// The row that has the cursor, taken apart as if it were a field.
struct Row<'a> {
    /// Its index among the popup's lines.
    at: usize,
    label: Line<'a>,
    typed: Line<'a>,
    behind: Line<'a>,
    mark: Mark,
}

/// What sets a field apart from the rest of its popup.
#[derive(PartialEq)]
enum Mark {
    Sides,
    Background,
    None,
}

/// A program may leave its cursor anywhere, and would take the letters of a text for commands. So
/// something must show that a field is there, and the first character must be echoed in it.
pub(super) fn read(scene: &Scene, popup: &Region) -> Option<Prompt> {
    let row = cursor_row(scene, popup).filter(|row| is_field(scene, popup, row))?;
    let has_words = |own: &&Line| own.text.contains(char::is_alphanumeric);
    let mut above: Vec<&Line> =
        popup.lines[..row.at].iter().chain([&row.label]).filter(has_words).collect();
    // The rows between a title and its field explain the keys.
    let is_label = above.last()?.text.ends_with([':', '?']) || row.mark == Mark::Sides;
    let question = above.remove(if is_label { above.len() - 1 } else { 0 }).text;
    // An edge may have a count of characters at its other end.
    let question = question.split("──").next()?;
    scene.supports("the cursor is in a popup's field");
    Some(Prompt {
        kind: field::kind(scene, question, row.typed.text),
        question: question.to_owned(),
        context: above.iter().map(|own| own.text).collect::<Vec<_>>().join("\n"),
        typed: Some(row.typed.text.to_owned()),
        may_take_one_key: true,
        ..as_line(scene, popup, &row)
    })
}

/// Returns the text before the cursor, without asking whether it is in a field. Once an answer has
/// been started, a field may look like a message or like the row of a menu.
pub(in crate::read) fn read_as_it_is(scene: &Scene) -> Option<Prompt> {
    let popup = frame::find(scene)?;
    Some(as_line(scene, &popup, &cursor_row(scene, &popup)?))
}

fn as_line(scene: &Scene, popup: &Region, row: &Row) -> Prompt {
    Prompt {
        rows: popup.rows(),
        width: scene.width,
        widget: line::full_screen_widget(scene, &row.typed),
        ..Prompt::default()
    }
}

fn cursor_row<'a>(scene: &Scene, popup: &Region<'a>) -> Option<Row<'a>> {
    let inside = popup.left + 1..popup.right;
    let (column, row) = scene.cursor.filter(|(column, _)| inside.contains(column))?;
    let at = (1..popup.lines.len() - 1).find(|at| popup.lines[*at].row == row)?;
    let cells: Vec<Cell> =
        scene.screen.cells(row).filter(|own| inside.contains(&own.column)).collect();
    let side = popup.side(scene, row)?;
    let (mark, columns) = (between_sides(&cells, column, side).map(|own| (Mark::Sides, own)))
        .or_else(|| Some((Mark::Background, lit_stretch(&cells, column, side.style)?)))
        .unwrap_or((Mark::None, inside));
    let (label, rest) = popup.lines[at].split_at_col(columns.start);
    let (typed, behind) = rest.split_at_col(columns.end).0.split_at_col(column);
    let [label, typed, behind] = [label, typed, behind].map(undecorated);
    Some(Row { at, label, typed, behind, mark })
}

fn is_field(scene: &Scene, popup: &Region, row: &Row) -> bool {
    let status = &scene.profile.status;
    let line = &popup.lines[row.at];
    let is_empty = row.typed.text.chars().all(|own| own == '*');
    let is_visible = scene.visible_cursor().is_some();
    let has_text_behind = row.behind.text.contains(char::is_alphanumeric);
    match row.mark {
        // A table has words beside its cell. A placeholder goes with the first character, but a
        // value behind the cursor would stay.
        Mark::Sides => {
            let is_alone = line.text == row.typed.text || line.text == row.behind.text;
            (is_alone || row.label.text.ends_with(':')) && (is_empty || !has_text_behind)
        }
        // The row in a menu's focus is lit too, but has no label, and has others like it below.
        Mark::Background => {
            let label =
                popup.lines[..row.at].iter().chain([&row.label]).rfind(|own| !own.is_blank());
            let has_more = popup.lines.get(row.at + 1).is_some_and(|own| !own.is_blank());
            let has_value =
                is_visible && !has_more && label.is_some_and(|own| own.text.ends_with(':'));
            !has_text_behind && (is_empty || has_value)
        }
        // A program that shows its cursor only in a field may have filled that.
        Mark::None
            if popup.lines.len() == 3 && is_visible && waiting::has_left_main_view(scene) =>
        {
            row.behind.is_blank()
        }
        // A popup that asks, or has answers, may leave its cursor on any row.
        Mark::None => {
            let takes_one_key = |own: &Line| {
                waiting::has_answers(scene, own)
                    || status.asking_row.matches(own.text)
                    || status.waiting_line.matches(own.text)
            };
            let is_at_start =
                |(column, _)| column <= popup.left + MAX_PADDING + row.typed.text.len();
            scene.visible_cursor().is_some_and(is_at_start)
                && is_empty
                && row.behind.is_blank()
                && !popup.lines.iter().any(takes_one_key)
        }
    }
}

/// Returns the columns of a field that has sides of its own. A `+` has been typed, and so has a `|` in
/// a popup that is drawn with lines.
fn between_sides(cells: &[Cell], column: usize, outer: Cell) -> Option<Range<usize>> {
    let is_typed = |own: char| own == '+' || own == '|' && !outer.character.is_ascii();
    let is_drawn = |cell: &&Cell| is_side(cell.character) && !is_typed(cell.character);
    let sides = || cells.iter().filter(is_drawn).map(|cell| cell.column);
    let columns = sides().rfind(|own| *own < column)? + 1..sides().find(|own| *own > column)?;
    (columns.len() >= MIN_WIDTH).then_some(columns)
}

/// Returns the columns of a field that has a background of its own.
fn lit_stretch(cells: &[Cell], column: usize, side: Style) -> Option<Range<usize>> {
    // The popup's own background is that of its side, or of the padding within that.
    let page = [side.backdrop(), cells.first()?.style.backdrop()];
    let mut stretches = cells.chunk_by(|one, next| one.style.backdrop() == next.style.backdrop());
    let own = stretches.find(|own| own.iter().any(|cell| cell.column == column))?;
    (own.len() >= MIN_WIDTH && !page.contains(&own[0].style.backdrop()))
        .then(|| own[0].column..own[own.len() - 1].column + 1)
}
