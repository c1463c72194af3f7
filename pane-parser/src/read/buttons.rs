//! This module reads options that stand side by side on one row.

use super::item::{Item, POINTERS};
use super::region::Region;
use super::scene::Scene;
use super::tail::{STATUS_ROWS, Tail};
use super::{head, highlight};
use crate::prompt::{Choice, Kind, Prompt, Widget};
use crate::screen::Line;

const MAX_BUTTONS: usize = 6;
const MAX_LABEL_BYTES: usize = 40;

pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    // The buttons are on the last line that has more than key hints. Hints may also follow them.
    let starts_with_hint = |line: &Line| {
        let footer = &scene.profile.dialog.footer;
        line.segments().next().is_some_and(|first| {
            footer.find(line.text).is_some_and(|hint| hint.start() < first.text.len())
        })
    };
    let lines = &region.lines;
    let is_wrapped_hint =
        |at: usize| at > 0 && region.is_closed() && starts_with_hint(&lines[at - 1]);
    let candidates = (0..lines.len()).rev().filter(|at| {
        !lines[*at].is_blank() && !starts_with_hint(&lines[*at]) && !is_wrapped_hint(*at)
    });
    // A full-screen program keeps its status rows under everything.
    let is_full_screen =
        scene.facts.alternate_screen == Some(true) && scene.facts.cursor_visible == Some(false);
    let status_rows = if is_full_screen && !region.is_closed() { STATUS_ROWS } else { 0 };
    candidates.take(1 + status_rows).find_map(|at| read_row(scene, region, at))
}

fn read_row(scene: &Scene, region: &Region, at: usize) -> Option<Prompt> {
    let line = region.lines[at];
    let hints = line.segments().find(|segment| scene.is_hint(segment));
    let row = hints.map_or(line, |hints| line.split_at_col(hints.col).0);
    let (labels, highlighted) = toggle(row).or_else(|| spaced(region, at, row))?;

    let mut tail = Tail::read(scene, region, at + 1)?;
    if let Some(hints) = hints {
        tail.footer.insert_str(0, line.split_at_col(hints.col).1.text);
    }
    let names_sideways_keys = tail.footer.contains(['⇆', '←', '→']);
    // A capture without colours has lost its highlight, but the hints still tell what the row is.
    let is_uncoloured = !scene.screen.is_styled() && hints.is_some() && names_sideways_keys;
    if highlighted.is_none() && !is_uncoloured {
        return None;
    }
    let prompt = head::read(scene, region, at, &tail);
    // Without hints or a frame, only the question and the hidden cursor say that the row takes keys.
    let is_asked = (prompt.question.ends_with(['?', '？'])
        || scene.profile.status.asking_row.matches(&prompt.question))
        && scene.facts.cursor_visible == Some(false)
        && !scene.profile.dialog.needs_footer;
    if !tail.has_footer() && !region.is_closed() && !is_asked {
        return None;
    }
    scene.supports("one of the buttons on the last row has the focus");
    if prompt.question.is_empty() {
        return scene.reject("the buttons have no question");
    }
    Some(with_buttons(scene, prompt, &labels, highlighted))
        .filter(|own| !tail.may_be_main_view(scene, own))
}

pub(super) fn with_buttons(
    scene: &Scene,
    prompt: Prompt,
    labels: &[Line],
    highlighted: Option<usize>,
) -> Prompt {
    let choice = |label: &Line| Choice { label: label.text.to_owned(), ..Choice::default() };
    let is_yes_no = labels.len() == 2 && scene.has_yes_and_no(labels.iter().map(|own| own.text));
    Prompt {
        kind: if is_yes_no { Kind::Confirm } else { Kind::Single },
        options: labels.iter().map(choice).collect(),
        highlighted,
        widget: Widget::Buttons,
        ..prompt
    }
}

/// Reads a toggle such as `● Yes / ○ No`, or the same with a gap for the slash.
fn toggle(row: Line) -> Option<(Vec<Line>, Option<usize>)> {
    let sides = match row.text.find(" / ") {
        Some(slash) => [row.take(slash), row.skip(slash + 3)],
        None => row
            .segments()
            .collect::<Vec<_>>()
            .try_into()
            .ok()
            .filter(|_| row.after("●○").is_some())?,
    };
    let sides = sides.map(Item::parse);
    let (left, right) = (sides[0].tick?.1, sides[1].tick?.1);
    (left != right).then(|| (sides.map(|side| side.label).into(), Some(usize::from(right))))
}

/// Returns the labels of a row that could be buttons: a few short ones, with gaps between them.
pub(super) fn labels(row: Line) -> Option<Vec<Line>> {
    let segments: Vec<Line> = row.segments().take(MAX_BUTTONS + 1).collect();
    let is_button = |segment: &Line| {
        let item = Item::parse(*segment);
        segment.text.len() <= MAX_LABEL_BYTES
            && item.number.is_none()
            && item.tick.is_none()
            && !segment.text.ends_with(':')
            && item.label.first().is_some_and(char::is_alphabetic)
    };
    ((2..=MAX_BUTTONS).contains(&segments.len()) && segments.iter().all(is_button))
        .then_some(segments)
}

/// Returns the labels of a row that has nothing but words in brackets, as in `< Yes >  < No >`.
pub(super) fn bracketed<'a>(mut row: Line<'a>, open: &str, close: char) -> Option<Vec<Line<'a>>> {
    let mut labels = Vec::new();
    while let Some(inside) = row.after(open) {
        let end = inside.text.find(close)?;
        labels.push(inside.take(end));
        row = inside.skip(end + close.len_utf8());
    }
    row.is_blank().then_some(labels)
}

/// Reads buttons of which one has a background or a pointer.
fn spaced<'a>(region: &Region, at: usize, row: Line<'a>) -> Option<(Vec<Line<'a>>, Option<usize>)> {
    // The row of a list with two columns has neighbours; buttons stand apart.
    let segments = labels(row).filter(|_| at > 0 && region.lines[at - 1].is_blank())?;
    let pointed = segments.iter().position(|segment| segment.after(POINTERS).is_some());
    let highlighted =
        pointed.or_else(|| highlight::by_backdrop(&segments, region.lines[at - 1].style()));
    Some((segments.iter().map(|s| s.after(POINTERS).unwrap_or(*s)).collect(), highlighted))
}
