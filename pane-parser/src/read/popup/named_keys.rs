//! This module reads a popup that has no buttons, since the screen's last row names what Enter and
//! Escape do in it. lazygit draws its questions and its menus in that way.

use super::frame::{is_bottom_edge, undecorated};
use crate::answer::Key;
use crate::profile::Pattern;
use crate::prompt::{Choice, Kind, NeedsEnter, Prompt, Role, Widget};
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::read::tail::Tail;
use crate::read::{head, highlight};
use crate::screen::{Cell, Line, Style};

/// At most this many rows of the panel behind a popup say what it is about.
const PANEL_ROWS: usize = 8;

/// Returns whether the last row names what Enter does in a popup.
pub(super) fn are_shown(scene: &Scene) -> bool {
    answer(scene, &scene.profile.dialog.enter_does, Key::Enter).is_some()
}

fn answer(scene: &Scene, hint: &Pattern, key: Key) -> Option<Choice> {
    let last = scene.lines.last().filter(|own| own.row + 1 == scene.height())?;
    let label = hint.captures(last.text)?.get_group_by_name("label")?;
    Some(Choice { label: last.text[label.range()].to_owned(), key: Some(key), ..Choice::default() })
}

pub(super) fn read(scene: &Scene, found: &Region) -> Option<Prompt> {
    // With a cursor, the popup is a field, and Enter would send whatever that holds.
    if !are_shown(scene) || scene.cursor_in_use().is_some() {
        return None;
    }
    // A second box under a menu explains the row in focus, and a panel's side may touch the popup's.
    let end = found.lines.iter().position(|line| is_bottom_edge(scene, found, line))?;
    if end == 0 {
        return scene.reject("the popup has no top edge");
    }
    let is_corner = |cell: &Cell| cell.column > found.left && "╮┐╗┓".contains(cell.character);
    let right = scene.screen.cells(found.lines[0].row).find(is_corner)?.column;
    let inside = |line: &_| undecorated(Line::split_at_col(*line, right).0);
    let popup = Region { lines: found.lines[..end].iter().map(inside).collect(), right, ..*found };
    let scrolls = popup.rows().any(|row| {
        scene.screen.cells(row).any(|cell| cell.column == right && cell.character == '▐')
    });
    let mut prompt = match position(&inside(&found.lines[end])) {
        Some((focus, count)) => {
            let mut menu = menu(scene, &popup, focus, count).filter(|_| !scrolls)?;
            let below: Vec<Line> = found.lines[end + 1..].iter().map(inside).collect();
            explain(&mut menu.options[focus], &below);
            menu
        }
        None => question(scene, &popup)?,
    };
    let behind = panel_behind(scene, popup.rows().start)?;
    prompt.context = format!("{behind}\n\n{}", prompt.context).trim().to_owned();
    prompt.context_hidden |= scrolls;
    prompt.rows = popup.rows().start..scene.lines.len();
    Some(prompt).filter(|own| !own.question.is_empty())
}

fn question(scene: &Scene, popup: &Region) -> Option<Prompt> {
    let dialog = &scene.profile.dialog;
    let approves = |own: &Choice| scene.profile.options.yes.matches(&own.label);
    let yes = answer(scene, &dialog.enter_does, Key::Enter).filter(approves)?;
    let no = answer(scene, &dialog.escape_does, Key::Escape)?;
    scene.supports("the last row names the keys that answer a popup");
    let text = head::read(scene, popup, popup.lines.len(), &Tail::default());
    Some(Prompt {
        kind: Kind::Confirm,
        options: vec![yes, no],
        widget: Widget::Line { text: text.question.clone(), enter: NeedsEnter::No },
        ..text
    })
}

/// Reads an edge such as `2 of 5`, as the index of the row in focus and the number of rows.
fn position(edge: &Line) -> Option<(usize, usize)> {
    let (focus, count) = edge.text.split_once(" of ")?;
    Some((focus.parse::<usize>().ok()?.checked_sub(1)?, count.parse().ok()?))
}

fn menu(scene: &Scene, popup: &Region, focus: usize, count: usize) -> Option<Prompt> {
    let (title, body) = popup.lines.split_first()?;
    let (notes, rows) = body.split_at(body.len().checked_sub(count)?);
    // Headings among the rows are not counted, and would pass for options.
    if !notes.last().is_none_or(Line::is_blank)
        || rows.iter().any(Line::is_blank)
        || highlight::by_backdrop(rows, popup.side(scene, title.row)?.style) != Some(focus)
    {
        return scene.reject("a popup's rows are not those that its edge counts");
    }
    scene.supports("a popup's edge counts its rows, and the last row names its keys");
    // Most rows start with a key, and the one that cancels has none.
    let labels_start = rows.iter().map(|row| row.col).max()?;
    Some(Prompt {
        question: title.text.to_owned(),
        context: notes.iter().map(|own| own.text).collect::<Vec<_>>().join("\n"),
        options: rows.iter().map(|row| option(row.split_at_col(labels_start).1)).collect(),
        highlighted: Some(focus),
        ..Prompt::default()
    })
}

/// A row may go on in another colour with the command that it stands for.
fn option(row: Line) -> Choice {
    let is_other = |(_, style): &(usize, Style)| style.foreground != row.style().foreground;
    let end = row.styles().find(is_other).map_or(row.text.len(), |(byte, _)| byte);
    let rest = row.skip(end);
    Choice {
        label: row.take(end).text.to_owned(),
        description: (!rest.is_blank()).then(|| rest.text.to_owned()),
        role: if row.style().struck { Role::Disabled } else { Role::Plain },
        ..Choice::default()
    }
}

/// Only the box under a menu may say what its rows act on. It goes in brackets, as any hint that only
/// the row in focus has.
fn explain(option: &mut Choice, below: &[Line]) {
    let rows: Vec<&str> = below.iter().map(|own| own.text).filter(|own| !own.is_empty()).collect();
    if !rows.is_empty() {
        let own = option.description.take().unwrap_or_default();
        option.description = Some(format!("{own} ({})", rows.join(" ")).trim_start().to_owned());
    }
}

/// A question may speak only of "the selected commit". The panel beside the lists shows that. Without
/// such a panel, only the whole screen does.
fn panel_behind(scene: &Scene, end_row: usize) -> Option<String> {
    let top = scene.top_row();
    let corners = scene.screen.cells(top).filter(|cell| "╭┌╔┏".contains(cell.character));
    let mut columns = corners.map(|cell| cell.column).filter(|column| *column > 0);
    let (left, right) = (columns.next()?, columns.next().unwrap_or(scene.width));
    let rows = scene.lines[top..end_row].iter().take(PANEL_ROWS);
    let inside = rows.map(|line| undecorated(line.split_at_col(right).0.split_at_col(left).1).text);
    Some(inside.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"))
}
