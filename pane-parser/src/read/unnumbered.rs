//! This module finds the rows of a list that is marked only by a pointer or by tick boxes.

use super::head;
use super::item::{Item, POINTERS, Shape};
use super::region::Region;
use super::rows::{Row, Rows};
use super::scene::Scene;
use crate::screen::Line;

/// The furthest that the pointer can be from the bottom, in lines.
const MAX_LINES: usize = 200;

pub(super) fn find<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    let lines = &region.lines;
    let wording = &scene.profile.options;
    let follows_box = |at: usize| at > 0 && Item::parse(lines[at - 1]).tick.is_some();
    let is_marked = |at: usize, item: &Item| {
        let is_submit = || follows_box(at) && wording.submit.matches(item.label.text);
        !item.label.is_blank() && (item.tick.is_some() || item.pointer && !is_submit())
    };
    // Hints that wrap may start their next row with the bullet that sets them apart.
    // A label may read like a hint, as `← Back` does, but has another option above it.
    let is_option = |at: usize| {
        let item = Item::parse(lines[at]);
        item.pointer
            && at > 0
            && lines[at - 1].col == item.body.col
            && !scene.is_hint(&lines[at - 1])
    };
    let is_hint = |at: usize| {
        scene.is_hint(&lines[at]) && !is_option(at)
            || at > 0 && lines[at].after("•").is_some() && scene.is_hint(&lines[at - 1])
    };
    let (anchor, model) = (0..lines.len())
        .rev()
        .take(MAX_LINES)
        .map(|at| (at, item_at(lines, at)))
        .find(|(at, item)| is_marked(*at, item) && !is_hint(*at))?;
    if let Some(rows) =
        in_paragraphs(lines, anchor, &model).or_else(|| double_spaced(lines, anchor, &model))
    {
        return Some(rows);
    }
    let is_scroll_mark =
        |l: &Line| wording.more_above.matches(l.text) || wording.more_below.matches(l.text);
    let as_row = |line: &Line<'a>| {
        let item = disabled(scene, *line, &model).unwrap_or_else(|| Item::parse(*line));
        let fits = match model.tick {
            _ if has_dash(&item) && line.col == model.body.col => true,
            Some(_) if !is_disabled(scene, &item) => {
                item.tick.is_some() && item.label.col == model.label.col || item.heads(&model)
            }
            Some(_) => true,
            None => item.body.col == model.body.col && line.after("?◆").is_none(),
        };
        let stands_apart = line.text.starts_with('(')
            || line.style() != model.label.style() && line.style().ink() != Default::default();
        let is_footer = !item.pointer && item.tick.is_none() && stands_apart && scene.is_hint(line);
        let is_divider = line.is_rule() || is_titled_rule(line);
        (fits && !line.is_blank() && !is_divider && !is_scroll_mark(line) && !is_footer)
            .then_some(item)
    };
    // A remainder is the rest of a row that the terminal or the program has broken.
    let is_remainder = |at: usize| {
        let line = &lines[at];
        at > 0
            && !scene.is_hint(line)
            && !is_scroll_mark(line)
            && line.after("?◆").is_none()
            && (region.wraps(&lines[at - 1], line, if model.tick.is_some() { 14 } else { 0 })
                || goes_on_with_description(&lines[at - 1], line, &model))
    };

    // The heading of a group stands between two rows with tick boxes, and has none itself.
    let is_heading = |at: usize| {
        let has_box = |line: &Line<'a>| {
            as_row(line).and_then(|item| item.tick).is_some_and(|(shape, _)| shape == Shape::Box)
        };
        let line = &lines[at];
        !line.is_blank()
            && line.col < model.label.col
            && !line.text.contains('?')
            && !is_scroll_mark(line)
            && lines[..at].iter().rev().take(2).find(|line| !line.is_blank()).is_some_and(has_box)
            && lines.get(at + 1).is_some_and(has_box)
    };
    let is_between_groups = |at: usize| {
        let is_gap = lines[at].is_blank() && at + 1 < lines.len() && is_heading(at + 1);
        is_separator(&lines[at], region) || is_heading(at) || is_gap
    };

    let mut start = anchor;
    for at in (0..anchor).rev() {
        // A question of several rows ends in its library's faint mark.
        let ends_question = lines[at].text.ends_with(" ›") && lines[at].last_style().is_faint();
        let is_search = scene.profile.dialog.search.matches(lines[at].text);
        if ends_question
            || is_search
            || head::has_question_mark(&lines[at]) && lines[at].col < model.body.col
        {
            break;
        } else if as_row(&lines[at]).is_some() {
            start = at;
        } else if !is_remainder(at) && !is_between_groups(at) {
            break;
        }
    }
    start = start.max(end_of_question(lines, start, anchor));
    let mut rows = Rows::starting_at(start);
    for (at, line) in lines.iter().enumerate().skip(start) {
        let pointed = line.after(POINTERS);
        match (as_row(line), rows.rows.last_mut()) {
            (None, Some(_))
                if model.tick.is_some()
                    && wording.submit.matches(pointed.unwrap_or(*line).text) =>
            {
                rows.submit_focused = Some(pointed.is_some())
            }
            (Some(item), Some(_))
                if ["-", "–", "—"].contains(&item.line.text) && item.line.style().is_faint() => {
            }
            (Some(item), Some(row)) if continues(region, row, &item) => row.more.push(*line),
            (Some(item), _) => {
                rows.rows.push(Row { disabled: is_disabled(scene, &item), ..Row::new(item) })
            }
            (None, _) if is_separator(line, region) && line.col > 0 => {}
            (None, _) if is_between_groups(at) => continue,
            (None, Some(row)) if is_remainder(at) => row.more.push(*line),
            (None, _) => break,
        }
        rows.end = at + 1;
    }
    rows.all_is_label = true;
    drop_column_of_numbers(&mut rows.rows);
    join_description(&mut rows.rows);
    drop_headings(scene, &mut rows.rows, lines.get(rows.end).is_some_and(is_scroll_mark));
    if let [row] = &rows.rows[..]
        && row.more.iter().any(|line| line.text.contains("    "))
    {
        return scene.reject("the rows are a table of settings, and not one long label");
    }
    if let [first, second] = &rows.rows[..]
        && model.tick.is_none()
        && second.item.label.text.contains(" · ")
        && !first.item.label.text.contains(" · ")
        && second.item.label.style().ink() != Default::default()
    {
        return scene.reject("the second row may be the details of the first");
    }

    // Where entries are set apart by blank rows, a second line of one looks like another option.
    let beyond = [start.checked_sub(2), Some(rows.end + 1)];
    let mut beyond = beyond.into_iter().filter_map(|at| lines.get(at?));
    if model.tick.is_none()
        && beyond.any(|l| {
            as_row(l).is_some()
                && !scene.is_hint(l)
                && l.col > model.line.col
                && is_set_apart(lines, l, &rows)
        })
    {
        return scene
            .reject("the list is in groups, so its rows cannot be told from their details");
    }
    Some(rows)
}

/// A library may break a description at a margin of its own, and indent the rest less.
fn goes_on_with_description(above: &Line, line: &Line, model: &Item) -> bool {
    line.col + 1 == model.body.col && line.style().is_faint() && line.style() == above.last_style()
}

/// Under `[A] Add`, the `[X]` of `[X] Exit` is a key and no tick box.
fn item_at<'a>(lines: &[Line<'a>], at: usize) -> Item<'a> {
    let item = Item::parse(lines[at]);
    let has_key = |line: &Line| {
        let label = Item::parse(*line).label.text.as_bytes();
        matches!(label, [b'[', key, b']', b' ', ..] if key.is_ascii_alphabetic())
    };
    match item.tick.is_some() && lines[..at].last().is_some_and(has_key) {
        true => Item { tick: None, label: item.body, ..item },
        false => item,
    }
}

/// A library's question may go on for some rows at the labels' column. Those are faint or bold, where
/// the options that lack the focus are plain. Returns the index of the line after them.
fn end_of_question(lines: &[Line], start: usize, pointed: usize) -> usize {
    let is_styled = |line: &&Line| line.style().is_faint() || line.style().bold;
    let is_sentence = |line: &&Line| line.text.ends_with(['.', '?', ':', ')']);
    let rows = lines[start..pointed].iter().take_while(|line| is_styled(line));
    let count =
        rows.enumerate().filter(|(_, line)| is_sentence(line)).last().map_or(0, |(at, _)| at + 1);
    let mut others = lines[start + count..]
        .iter()
        .take_while(|line| !line.is_blank())
        .filter(|line| line.row != lines[pointed].row)
        .peekable();
    let are_plain =
        others.peek().is_some() && others.all(|line| line.style() == Default::default());
    let is_asked = lines[..start].last().is_some_and(head::is_library_question);
    if is_asked && are_plain { start + count } else { start }
}

/// In `1  US`, the number only counts the rows, and the label is in the next column.
fn drop_column_of_numbers(rows: &mut [Row]) {
    let number = |row: &Row| {
        let (digits, _) = row.item.label.text.split_once("  ").filter(|(own, _)| own.len() <= 2)?;
        digits.parse::<usize>().ok()
    };
    let Some(first) = rows.first().and_then(number) else { return };
    if rows.iter().zip(first..).all(|(row, count)| number(row) == Some(count)) {
        for item in rows.iter_mut().map(|row| &mut row.item) {
            item.label = item.label.skip(2);
            item.body = if item.tick.is_some() { item.body } else { item.label };
        }
    }
}

/// Some lists describe the option in focus, in faint letters, at the labels' own column. That row is
/// no option, provided that the other options are not faint too.
fn join_description(rows: &mut Vec<Row>) {
    let Some(focus) = rows.iter().position(|row| row.item.pointer) else { return };
    let is_description =
        |row: &&Row| row.item.label.style().is_faint() && row.item.tick.is_none() && !row.disabled;
    let end = focus + 1 + rows[focus + 1..].iter().take_while(is_description).count();
    let mut others = rows[..focus].iter().chain(&rows[end..]).peekable();
    if others.peek().is_some()
        && others.all(|row| row.item.label.style().ink() == Default::default())
    {
        let lines =
            rows.drain(focus + 1..end).flat_map(|row| [vec![row.item.line], row.more].concat());
        rows[focus].description = lines.collect();
    }
}

/// A list in groups has a dim heading over each, which the focus passes over. The first heading may
/// have scrolled off. Any other dim row is an option that its program plays down.
fn drop_headings(scene: &Scene, rows: &mut Vec<Row>, scrolls: bool) {
    let is_bare = |row: &Row| !row.item.pointer && row.item.tick.is_none() && !row.disabled;
    let is_dim =
        |row: &Row| is_bare(row) && row.item.label.style().dim && row.item.label.last_style().dim;
    let is_in_groups = (scrolls
        || rows.first().is_some_and(is_dim) && !rows.last().is_some_and(is_dim))
        && rows.windows(2).all(|pair| !pair.iter().all(is_dim));
    let has_plain_row = rows.iter().any(|row| is_bare(row) && !is_dim(row));
    if is_in_groups && (has_plain_row || scene.profile.options.dims_headings) {
        rows.retain(|row| !is_dim(row));
    }
}

/// Reads a list with a blank row between each two of its options, which have one row each.
fn double_spaced<'a>(lines: &[Line<'a>], anchor: usize, model: &Item<'a>) -> Option<Rows<'a>> {
    let is_option = |at: &usize| {
        let is_alone = lines.get(at + 1).is_none_or(Line::is_blank);
        is_alone && !lines[*at].is_blank() && Item::parse(lines[*at]).body.col == model.body.col
    };
    let start = (0..=anchor).rev().step_by(2).take_while(is_option).last()?;
    let options: Vec<usize> = (start..lines.len()).step_by(2).collect();
    let is_whole = model.pointer && options.len() > 2 && options.iter().all(is_option);
    let is_under_question =
        lines[..start].iter().rfind(|line| !line.is_blank())?.col < model.body.col;
    (is_whole && is_under_question).then(|| Rows {
        rows: options.iter().map(|at| Row::new(Item::parse(lines[*at]))).collect(),
        end: lines.len(),
        ..Rows::starting_at(start)
    })
}

/// Reads a list whose entries are set apart by blank rows. Each entry is a label over details in
/// another colour.
fn in_paragraphs<'a>(lines: &[Line<'a>], anchor: usize, model: &Item<'a>) -> Option<Rows<'a>> {
    let ink = lines.get(anchor + 1).filter(|_| model.tick.is_none())?.style().ink();
    let col = model.body.col;
    let entry = |at: usize| {
        let item = Some(Item::parse(*lines.get(at)?)).filter(|item| item.body.col == col)?;
        let more: Vec<Line> = lines[at + 1..].iter().take_while(|l| !is_gap(l)).copied().collect();
        let fits = !item.label.is_blank()
            && item.label.style().ink() != ink
            && ink != Default::default()
            && !more.is_empty()
            && more.iter().all(|line| line.col >= col && line.style().ink() == ink);
        fits.then_some(Row { more, ..Row::new(item) })
    };
    entry(anchor).filter(|_| anchor > 0 && is_gap(&lines[anchor - 1]))?;
    let mut start = anchor;
    while let Some(above) = start.checked_sub(1).map(|gap| start_of_paragraph(lines, gap))
        && above + 1 < start
        && entry(above).is_some()
    {
        start = above;
    }
    let mut rows = Rows::starting_at(start);
    let mut at = start;
    while let Some(row) = entry(at) {
        rows.end = at + 1 + row.more.len();
        rows.rows.push(row);
        at = rows.end + 1;
    }
    // Anything else at the labels' column could be an option that would go uncounted.
    let mut beyond = [start.checked_sub(2), Some(at)].into_iter().filter_map(|at| lines.get(at?));
    (rows.rows.len() > 1 && beyond.all(|line| line.is_blank() || line.col < col)).then_some(rows)
}

fn start_of_paragraph(lines: &[Line], end: usize) -> usize {
    lines[..end].iter().rposition(is_gap).map_or(0, |gap| gap + 1)
}

fn is_gap(line: &Line) -> bool {
    line.is_blank() || line.is_rule()
}

/// Returns whether a blank row lies between `line` and the list, and `line` is not the question.
fn is_set_apart(lines: &[Line], line: &Line, rows: &Rows) -> bool {
    let is_above = line.row < lines[rows.start].row;
    let between = if is_above { rows.start - 1 } else { rows.end };
    lines[between].is_blank() && !(is_above && line.text.ends_with(['?', ':', '.']))
}

/// Returns whether the line is a short rule between two groups of options.
fn is_separator(line: &Line, region: &Region) -> bool {
    let is_dashes = line.text.len() >= 5 && line.text.bytes().all(|byte| byte == b'-');
    (line.is_rule() || is_dashes) && line.end() + 8 < region.right || is_titled_rule(line)
}

/// A heading such as `--- Custom ---` is dim, where an option with such a label is not.
fn is_titled_rule(line: &Line) -> bool {
    let is_dash = |own: char| "-=─".contains(own);
    line.style().dim && line.text.starts_with(is_dash) && line.text.ends_with(is_dash)
}

/// Reads a row that cannot be chosen, which has a dash where the pointer or the tick box would be.
/// A dash where the label would start may be part of it, unless the row says that it is disabled, or
/// the pointer is questionary's `»`.
fn disabled<'a>(scene: &Scene, line: Line<'a>, model: &Item) -> Option<Item<'a>> {
    let label = line.after("-").filter(|label| label.text.ends_with(')'))?;
    let is_before_labels = label.col.abs_diff(model.label.col) <= 1;
    let is_mark =
        model.line.first() == Some('»') || scene.profile.options.disabled.matches(line.text);
    let is_among_labels = is_mark && line.col == model.body.col && label.col == line.col + 2;
    (is_before_labels || is_among_labels).then(|| Item { line, ..Item::plain(label) })
}

/// Returns whether the item is a disabled row, whose dash is no part of its label.
fn has_dash(item: &Item) -> bool {
    item.line.text.starts_with("- ") && item.body.col > item.line.col
}

fn is_disabled(scene: &Scene, item: &Item) -> bool {
    has_dash(item) || scene.profile.options.disabled.matches(item.label.text)
}

/// Returns whether a line at the labels' column is the rest of the label above it.
fn continues(region: &Region, row: &Row, next: &Item) -> bool {
    let last = row.more.last().unwrap_or(&row.item.label);
    let starts_upper = |line: &Line| line.first().is_some_and(char::is_uppercase);
    let shares_highlight = row.item.pointer
        && last.style().ink() != Default::default()
        && next.label.style() == last.style();
    !next.pointer
        && next.tick.is_none()
        && last.col == row.item.label.col
        && (last.last_style().is_faint() || !next.label.style().is_faint())
        && region.wraps(last, &next.label, 4)
        && (shares_highlight || starts_upper(&row.item.label) && !starts_upper(&next.label))
}
