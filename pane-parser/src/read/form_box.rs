//! This module reads a box with `<Buttons>` or `[ Buttons ]` along its bottom, as whiptail, dialog
//! and Midnight Commander draw it.

use super::buttons::{bracketed, with_buttons};
use super::item::{Item, Shape};
use super::region::{Frame, Region};
use super::scene::Scene;
use super::tail::Tail;
use super::{head, highlight};
use crate::prompt::{Choice, Kind, Prompt, Scroll, Widget};
use crate::screen::{Line, Style};

const SCROLLBAR: &str = "↑↓▮▒░█#";

pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    let (at, labels) = button_row(scene, region)?;
    scene.supports("a box with buttons is the last thing on the screen");
    // Beside the box, the row may show a program's other content.
    let left = scene
        .screen
        .cells(region.lines[at].row)
        .take_while(|cell| cell.column < region.lines[at].col);
    let page = left.filter(|cell| cell.character != ' ').last()?.style;
    let focused = if region.lines[at].after("┌").is_some() {
        // A framed button is filled with its frame's colour until it has the focus.
        let frame = region.lines[at].style().backdrop();
        highlight::only((0..labels.len()).filter(|at| labels[*at].style().backdrop() != frame))
    } else {
        highlight::by_backdrop(&labels, page)
    };
    let tail = Tail { end_row: region.lines[at].row + 1, ..Tail::default() };
    let body: Vec<Line> = region.lines[..at].iter().map(|line| content(*line)).collect();
    let inner = Region { lines: body, ..*region };

    let has_default_mark = region.lines[at].text.starts_with("[< ");
    // Over a button in focus, a lit row may be a field that has been filled in, or the question.
    let is_menu = |own: &Prompt| {
        let is_question = own.question.is_empty() && own.options[0].label.ends_with(['?', '？']);
        focused.is_none() || own.options.len() > 1 && !is_question && !has_default_mark
    };
    let Some(prompt) = entry(scene, &inner, &tail, page)
        .or_else(|| menu(scene, &inner, &tail, page).filter(is_menu))
    else {
        if focused.is_none() && scene.screen.is_styled() && labels.len() > 1 {
            return scene.reject("no button has the focus");
        }
        let mut prompt = head::read(scene, &inner, at, &tail);
        prompt.context_hidden |= region.lines.iter().any(|line| has_scrollbar(*line));
        // Text that scrolls has the focus at first, which only the colours show.
        let is_only_choice = labels.len() == 1 && !scene.screen.is_styled();
        return Some(with_buttons(scene, prompt, &labels, focused.or(is_only_choice.then_some(0))));
    };
    // Enter presses the button that has the focus, whichever row is highlighted.
    if focused.is_some_and(|index| index > 0) {
        return scene.reject("the focus is on another button than the first");
    }
    let scrolls = region.lines.iter().any(|line| has_scrollbar(*line));
    let scrolls = scrolls && prompt.widget == Widget::List;
    let scroll = Scroll { above: scrolls, below: scrolls, windowed: false };
    Some(Prompt { scroll, dismissible: labels.len() > 1, ..prompt })
}

/// Returns the index of the line at which the buttons start, and their labels.
fn button_row<'a>(scene: &Scene, region: &Region<'a>) -> Option<(usize, Vec<Line<'a>>)> {
    if !matches!(region.frame, Frame::Box { .. }) {
        return None;
    }
    let last = region.lines.iter().rposition(|line| !line.is_blank())?;
    let is_framed = last >= 2
        && region.lines[last].after("└").is_some()
        && region.lines[last - 2].after("┌").is_some();
    let has_cursor = scene.visible_cursor().is_some_and(|(_, row)| row == region.lines[last].row);
    let (start, row, open, close) = match region.lines[last].text {
        _ if is_framed => (last - 2, last - 1, "│", '│'),
        text if text.starts_with("[ ") && !text.starts_with("[ ]") => (last, last, "[", ']'),
        text if text.starts_with("[< ") && has_cursor => (last, last, "[", ']'),
        _ => (last, last, "<", '>'),
    };
    // Midnight Commander marks its default button as `[< OK >]`, also while a field has the focus.
    let unmarked = |own: Line<'a>| own.after("<").and_then(|own| own.before(">")).unwrap_or(own);
    let labels: Vec<Line> =
        bracketed(region.lines[row], open, close)?.into_iter().map(unmarked).collect();
    // One inner box or pair of brackets may be a gauge or a text field.
    let is_button = |label: &Line| open == "<" || scene.profile.options.yes.matches(label.text);
    if labels.len() < 2 && !labels.first().is_some_and(is_button) {
        return None;
    }
    let rows = region.lines[0].row..=region.lines[last].row;
    if scene.visible_cursor().is_some_and(|(_, row)| !rows.contains(&row)) {
        return scene.reject("the cursor has left the box");
    }
    Some((start, labels))
}

/// Returns the line without the edges of an inner box, and without a scrollbar.
fn content(line: Line) -> Line {
    if line.after("┌└").is_some() || line.is_rule() {
        return line.take(0);
    }
    let line = line.after("│").map_or(line, |inner| inner.before("│").unwrap_or(inner));
    if has_scrollbar(line) { line.before(SCROLLBAR).unwrap_or(line) } else { line }
}

fn has_scrollbar(line: Line) -> bool {
    let beside =
        line.before(SCROLLBAR).is_some_and(|rest| rest.is_blank() || rest.end() + 1 < line.end());
    beside
        || line.after("┌└─").is_some()
            && (line.text.contains("(+)")
                || line.text.contains("(-)")
                || line.text.contains('%') && !line.text.contains("100%"))
}

/// Reads a text field: a row of underscores, a lit row or an inner box, with the cursor in it.
fn entry(scene: &Scene, region: &Region, tail: &Tail, page: Style) -> Option<Prompt> {
    let (column, row) = scene.visible_cursor()?;
    let at = region.lines.iter().position(|line| line.row == row)?;
    let line = region.lines[at];
    // A menu's lit row has others beside it, and its cursor at the start.
    let is_lit = scene
        .screen
        .cells(row)
        .any(|cell| cell.column == column && cell.style.backdrop() != page.backdrop());
    let is_alone = at > 0
        && [at - 1, at + 1].iter().all(|own| region.lines.get(*own).is_none_or(Line::is_blank));
    let is_behind_text = line.is_blank() || (line.end()..=line.end() + 1).contains(&column);
    let is_boxed = scene.screen.row(row).matches('│').count() >= 4;
    let is_field = is_boxed && line.style().backdrop() == page.backdrop()
        || line.text.ends_with('_')
        || is_lit && is_alone && is_behind_text;
    if !is_field || Item::parse(line).tick.is_some() {
        return None;
    }
    let prompt = head::read(scene, region, at, tail);
    let is_secret = scene.asks_for_secret(&prompt.question) || line.text.starts_with('*');
    Some(Prompt {
        kind: if is_secret { Kind::Secret } else { Kind::Text },
        typed: Some(line.text.trim_end_matches('_').to_owned()),
        widget: Widget::Field,
        ..prompt
    })
}

/// Reads the last block of lines as a menu, if one of them is highlighted.
pub(super) fn menu(scene: &Scene, region: &Region, tail: &Tail, page: Style) -> Option<Prompt> {
    let end = region.lines.iter().rposition(|line| !line.is_blank())? + 1;
    let last = region.lines[end - 1];
    let is_row = |line: &&Line| !line.is_blank() && line.col.abs_diff(last.col) <= 1;
    let start = end - region.lines[..end].iter().rev().take_while(is_row).count();
    let lines = &region.lines[start..end];
    let highlighted = highlight::by_backdrop(lines, page)?;

    let items: Vec<Item> = lines.iter().map(|line| Item::parse(*line)).collect();
    let tag = |item: &Item| {
        item.label.text.split_once(' ')?.0.trim_end_matches(['.', ')']).parse::<usize>().ok()
    };
    let is_counted = items
        .windows(2)
        .all(|pair| tag(&pair[0]).is_some_and(|n| n.checked_add(1) == tag(&pair[1])));
    let choice = |item: &Item| {
        let skipped = usize::from(is_counted && tag(item).is_some());
        let words: Vec<&str> = item.label.text.split_whitespace().skip(skipped).collect();
        Choice { label: words.join(" "), checked: item.tick.map(|(_, on)| on), ..Choice::default() }
    };
    let is_multi = items[0].tick.is_some_and(|(shape, _)| shape == Shape::Box);
    Some(Prompt {
        kind: if is_multi { Kind::Multi } else { Kind::Single },
        options: items.iter().map(choice).collect(),
        highlighted: Some(highlighted),
        ..head::read(scene, region, start, tail)
    })
}
