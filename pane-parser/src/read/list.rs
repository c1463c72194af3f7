//! This module reads a vertical list with one row in focus, which is the usual dialog of agents and
//! prompt libraries.

use super::field::{self, Caret};
use super::item::{POINTERS, Shape};
use super::region::{Frame, Region};
use super::rows::{Row, Rows};
use super::scene::Scene;
use super::tail::Tail;
use super::{head, highlight, lit, numbered, signed, unnumbered, waiting};
use crate::answer::Key;
use crate::profile::Digit;
use crate::prompt::{Kind, Prompt, Role, Scroll};
use crate::screen::{Colour, Line};

/// No library scrolls a shorter list than this, unless it is told to.
pub(super) const SMALLEST_PAGE: usize = 7;
const MAX_DESCRIPTION_ROWS: usize = 3;

pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    let from = |rows: Option<Rows>| {
        let rows = rows?;
        let dialog = &scene.profile.dialog;
        if region.lines[rows.start..].iter().any(|line| dialog.top.matches(line.text))
            && dialog.info_panel.matches(scene.screen.text())
        {
            return scene.reject("a panel stands below the options");
        }
        let tail = Tail::read(scene, region, rows.end)?;
        let prompt = assemble(scene, region, &rows, &tail)?;
        if prompt.highlighted.is_none() && prompt.submit_focused != Some(true) {
            return scene.reject("no row of the list has the focus");
        }
        if tail.may_be_main_view(scene, &prompt) {
            return scene.reject("a list in a main view needs a question or a way to refuse");
        }
        Some(prompt)
    };
    from(numbered::find(scene, region))
        .or_else(|| from(unnumbered::find(scene, region)))
        .or_else(|| from(signed::find(scene, region)))
        .or_else(|| from(lit::find(scene, region)))
        .or_else(|| from(lit::find_underlined(scene, region)))
}

/// Reads a list that has a titled box right under it, which describes the option in focus. An
/// agent's input box stands there too, but has the cursor.
pub(super) fn read_over_preview(scene: &Scene) -> Option<Prompt> {
    let (_, row) = scene.cursor.filter(|_| waiting::is_inline(scene))?;
    let preview = Region::find(scene).filter(|own| own.frame == Frame::Box { has_top: true })?;
    let title = preview.lines.first().filter(|title| !title.is_blank())?;
    let has_cursor = |own: &Prompt| own.rows.contains(&row) && own.rows.end == title.row;
    read(scene, &Region::open(scene, title.row)).filter(has_cursor)
}

/// Reads a dialog without a pointer, above an input box that still holds an unsent message.
pub(super) fn read_over_draft(scene: &Scene) -> Option<Prompt> {
    let draft = &scene.profile.dialog.draft;
    let hint = scene.bottom(40).find(|line| draft.matches(line.whole_row()))?;
    let region = Region::open(scene, hint.row);
    let rows = numbered::find(scene, &region)?;
    let mut tail = Tail::read(scene, &region, rows.end)?;
    tail.footer = hint.text.to_owned();
    // The agent's own text starts with a bullet in the first column, which no dialog has.
    let (start, has_top) = head::top(scene, &region, rows.start);
    let is_transcript = |line: &Line| line.col == 0 && !line.is_blank() && !line.is_rule();
    if !has_top || region.lines[start..].iter().any(is_transcript) {
        return scene.reject("the dialog is part of the transcript");
    }
    scene.supports("the agent says that the dialog waits for the draft to be put aside");
    let prompt = assemble(scene, &region, &rows, &tail)?;
    Some(Prompt { over_draft: true, highlighted: None, ..prompt })
}

fn assemble(scene: &Scene, region: &Region, rows: &Rows, tail: &Tail) -> Option<Prompt> {
    let wording = &scene.profile.options;
    let mut prompt = head::read(scene, region, rows.start, tail);
    prompt.options = rows.choices(scene, region);
    prompt.scroll = scroll(scene, region, rows, tail);
    // One row could be a text field, or the start of a list that is still being drawn.
    let may_be_alone = prompt.has_more_options() || is_only_option(scene, region, rows, tail);
    if prompt.options.len() < if may_be_alone { 1 } else { 2 } {
        return scene.reject("a list needs two options");
    }
    if prompt.options.iter().all(|option| option.label.is_empty()) {
        return scene.reject("the rows have numbers, but no labels");
    }
    if prompt.question.is_empty() && !prompt.context_hidden
        || prompt.options.iter().any(|o| o.label.is_empty()) && scene.cursor.is_none()
    {
        return scene.reject("the list has no question");
    }
    let above = &region.lines[rows.start.saturating_sub(3)..rows.start];
    let hints = above.iter().filter(|line| scene.is_hint(line));
    let hints: String = hints.map(|line| line.text).chain([tail.footer.as_str()]).collect();
    if !region.is_closed() && !tail.has_footer() {
        check_footerless(scene, region, rows, tail, &mut prompt, &hints)?;
    }
    let is_bare_box = matches!(region.frame, Frame::Box { .. }) && hints.is_empty();
    if is_bare_box && !scene.profile.dialog.needs_footer && !scene.has_question_or_refusal(&prompt)
    {
        return scene.reject("the box has a list, but no question, key hint or way to refuse");
    }

    let shape = rows.rows.iter().find_map(|row| row.item.tick).filter(|_| rows.are_ticked());
    let has_pointer = rows.rows.iter().any(|row| row.item.pointer);
    match shape.map(|(shape, _)| shape) {
        Some(Shape::Box) => prompt.kind = Kind::Multi,
        Some(Shape::Dot) if are_dots_ticks(scene, rows, tail, &hints) => prompt.kind = Kind::Multi,
        Some(Shape::Dot) => {
            let lit = prompt.options.iter().enumerate().filter(|(_, o)| o.checked == Some(true));
            prompt.highlighted = highlight::only(lit.map(|(index, _)| index));
            prompt.options.iter_mut().for_each(|option| option.checked = None);
        }
        Some(Shape::Radio) | None => {}
    }
    prompt.submit_focused = rows.submit_focused;
    if has_pointer || prompt.highlighted.is_none() && rows.submit_focused != Some(true) {
        prompt.highlighted = focus(scene, region, rows);
    }
    // Some libraries repeat the label in focus behind the question, where it changes with each key.
    if let Some(index) = prompt.highlighted
        && let Some(asked) = prompt.question.strip_suffix(&prompt.options[index].label)
        && (asked.starts_with("[?] ") && asked.ends_with(": ") || asked.ends_with("(Y/N) "))
    {
        prompt.question = asked.trim_end().to_owned();
    }
    prompt.typed = prompt.highlighted.and_then(|index| typed(scene, rows, index, tail));
    // Enter in such a field belongs to the field, so the ticks are sent from another row.
    let has_field = rows.rows.iter().any(|row| row.item.field().is_some());
    if has_field && prompt.kind == Kind::Multi && rows.submit_focused.is_none() {
        prompt.keys.close_text.get_or_insert(Key::Up);
    }

    let says = |pattern: &crate::profile::Pattern| {
        pattern.matches(&tail.footer) || pattern.matches(&prompt.question)
    };
    if says(&wording.no_digits_when) {
        prompt.keys.digit = Digit::Moves;
        prompt.keys.digit_multi = Digit::Moves;
    }
    if says(&wording.tab_ticks_when) {
        prompt.keys.toggle = Some(Key::Tab);
    }
    if says(&wording.note_when) && !prompt.options.iter().any(|option| option.role == Role::Text) {
        let noted = prompt.options.iter_mut().filter(|option| wording.note.matches(&option.label));
        noted.for_each(|option| option.role = Role::TakesNote);
    }
    Some(prompt)
}

/// Returns whether a library's key hints say that a single row is a list.
fn is_only_option(scene: &Scene, region: &Region, rows: &Rows, tail: &Tail) -> bool {
    let hint = &scene.profile.dialog.arrow_hint;
    let Some(above) = region.lines[..rows.start].last() else { return false };
    match head::is_library_question(above) {
        true if tail.lines.is_empty() => {
            hint.matches(above.text) && waiting::takes_keys_inline(scene)
        }
        true => tail.lines.len() == 1 && hint.matches(&tail.footer),
        false => {
            region.is_step(above)
                && region.is_closed()
                && rows.are_ticked()
                && hint.matches(&tail.footer)
        }
    }
}

/// Bullets beside a pointer are tick boxes, unless the one that is on only follows the pointer. With
/// questionary's `»` they are even then, since its single choice has no bullets.
fn are_dots_ticks(scene: &Scene, rows: &Rows, tail: &Tail, hints: &str) -> bool {
    let wording = &scene.profile.options;
    let items = || rows.rows.iter().map(|row| row.item);
    let follows_pointer = items().all(|own| own.tick == Some((Shape::Dot, own.pointer)));
    let is_questionary = items().any(|own| own.line.first() == Some('»'));
    !wording.no_ticks_when.matches(hints)
        && (wording.ticks_when.matches(hints)
            || items().any(|own| own.pointer)
                && !tail.has_footer()
                && (is_questionary || !follows_pointer))
}

/// Without a footer or a frame, other signs must show that the list is live and whole.
fn check_footerless(
    scene: &Scene,
    region: &Region,
    rows: &Rows,
    tail: &Tail,
    prompt: &mut Prompt,
    hints: &str,
) -> Option<()> {
    let wording = &scene.profile.options;
    let above = &region.lines[..rows.start];
    let reach = 4 + above.iter().rev().take(8).filter(|line| scene.is_hint(line)).count() * 2;
    let has_header = above.iter().rev().take(reach).any(head::is_library_question);
    // A library describes the option in focus under its list. Output would end in a line break.
    let has_description = has_header
        && tail.lines.len() <= MAX_DESCRIPTION_ROWS
        && waiting::takes_keys_inline(scene)
        && (scene.facts.reading() == Some(true) && has_cursor_in(scene, tail.lines.last())
            || tail.lines.first().is_some_and(|own| scene.profile.line.note.matches(own.text)));
    if !has_description && !tail.lines.iter().all(|line| wording.more_below.matches(line.text)) {
        return scene.reject("other output follows the list");
    }
    if scene.visible_cursor().is_some_and(|(_, row)| row > tail.end_row) {
        return scene.reject("the cursor is further down");
    }
    let pointer = rows.rows.iter().find(|row| row.item.pointer).map(|row| row.item);
    // By convention, the option that refuses comes last.
    let ends_in_refusal = prompt.options.last().is_some_and(|last| wording.no.matches(&last.label));
    if scene.profile.dialog.needs_footer {
        let is_parked = |row| scene.cursor.is_none_or(|(_, y)| y == row);
        let is_whole = ends_in_refusal && pointer.is_some_and(|item| is_parked(item.line.row));
        return if is_whole { Some(()) } else { scene.reject("the dialog has no footer yet") };
    }
    let is_being_drawn = scene.cursor.is_some_and(|(x, y)| {
        x > 0 && y == tail.end_row - 1 && pointer.is_none_or(|item| x != item.line.col)
    }) && scene.facts.reading() != Some(true);
    let holds_cursor = scene.facts.cursor_visible == Some(false)
        && scene.facts.alternate_screen != Some(true)
        && !is_being_drawn;
    let is_styled = pointer.is_some_and(|item| item.line.style() != Default::default());
    // Task runners hide the cursor and point at a row too, but they ask nothing and read no keys.
    let is_offered = prompt.question.ends_with(['?', ':'])
        || is_styled && waiting::is_blocked(scene)
        || prompt.question.contains("? ")
        || scene.facts.reading() == Some(true) && has_cursor_in(scene, above.last())
        || pointer.is_some_and(|item| item.label.is_lit());
    let is_radio = |row: &Row| row.item.line.after("●○").is_some();
    // A list that is written by hand may leave the cursor visible, on the row under it.
    let waits_under_list = scene.visible_cursor() == Some((0, tail.end_row))
        && (scene.facts.line_mode(), scene.facts.reading()) == (Some(false), Some(true))
        && scene.has_no_relay()
        && above.last().is_some_and(|line| line.text.ends_with('?'));
    // The cursor of a line editor stands behind its prompt, and never on it.
    let has_cursor_on_pointer = scene.facts.reading() == Some(true)
        && scene.facts.alternate_screen == Some(false)
        && pointer.is_some_and(|own| scene.visible_cursor() == Some((own.line.col, own.line.row)));
    if !(has_header
        || has_cursor_on_pointer
        || pointer.is_some() && waits_under_list
        || !hints.is_empty()
        || rows.is_lit
        || holds_cursor && prompt.question.ends_with('?') && rows.rows.iter().all(is_radio)
        || pointer.is_some() && (holds_cursor && is_offered || is_styled && ends_in_refusal))
    {
        return scene.reject("nothing but a pointer says that the list takes keys");
    }
    scene.supports("the list is the last thing drawn, under a question");
    let fills_screen =
        tail.end_row >= scene.facts.rows.unwrap_or(usize::MAX) && prompt.rows.start == 0;
    let is_whole = ends_in_refusal
        || !hints.is_empty() && (scene.cursor.is_none() || has_cursor_gone_back(scene, tail))
        || is_short_and_drawn(scene, rows.rows.len(), tail);
    prompt.scroll.below |= fills_screen || !is_whole;
    Some(())
}

fn has_cursor_in(scene: &Scene, line: Option<&Line>) -> bool {
    scene.cursor.zip(line).is_some_and(|((x, y), line)| y == line.row && x > 0)
}

/// While a list is being drawn, the cursor is at its end.
fn has_cursor_gone_back(scene: &Scene, tail: &Tail) -> bool {
    scene.cursor.is_some_and(|(_, row)| row < tail.end_row.saturating_sub(1))
}

pub(super) fn is_short_and_drawn(scene: &Scene, rows: usize, tail: &Tail) -> bool {
    rows < SMALLEST_PAGE && has_cursor_gone_back(scene, tail)
}

fn focus(scene: &Scene, region: &Region, rows: &Rows) -> Option<usize> {
    let items = || rows.rows.iter().map(|row| row.item);
    if items().any(|item| item.pointer) {
        scene.supports("a pointer marks one row");
        return highlight::only(
            items().enumerate().filter(|(_, i)| i.pointer).map(|(index, _)| index),
        );
    }
    let lines: Vec<Line> = items().map(|item| item.line).collect();
    let labels: Vec<Line> = items().map(|item| item.label).collect();
    let page = region.lines[..rows.start].iter().rfind(|line| !line.is_blank())?.style();
    let index = highlight::by_backdrop(&lines, page).or_else(|| highlight::by_weight(&labels))?;
    scene.supports("one row is drawn differently from the others");
    Some(index)
}

/// Returns what has been typed, if the highlighted row is an open text field or has one for a note.
fn typed(scene: &Scene, rows: &Rows, index: usize, tail: &Tail) -> Option<String> {
    let wording = &scene.profile.options;
    if wording.note_open.matches(&tail.footer) {
        let start = tail.lines.iter().position(|line| line.after(POINTERS).is_some())?;
        let lines = tail.lines[start..].iter().take_while(|l| !l.is_rule() && !scene.is_hint(l));
        let lines: Vec<Line> = lines.map(|line| line.after(POINTERS).unwrap_or(*line)).collect();
        return field::typed(scene, &lines, Caret::AtCursor).or(Some(String::new()));
    }
    let row = &rows.rows[index];
    let is_text_row = wording.text.matches(row.item.label.text);
    if let Some(text) = row.item.field() {
        return field::typed(scene, &[&[text], &row.more[..]].concat(), Caret::Drawn);
    }
    // A caret is one cell. More than that is the highlight.
    let label = row.item.label;
    let is_inverted = row.item.line.style().inverse
        || label.text.chars().nth(1).is_some()
            && label.style().inverse
            && label.last_style().inverse;
    if is_inverted || !(wording.text.is_set() || wording.note.is_set()) {
        return None;
    }
    if is_text_row && scene.profile.keys.open_text.is_some() {
        scene.visible_cursor()?;
        return field::typed(scene, &row.more, Caret::AtCursor);
    }
    if scene.profile.dialog.parks_cursor && scene.cursor.is_none() && scene.screen.is_styled() {
        // The label of a highlighted row takes the pointer's colour; a field's text does not.
        let pointer = row.item.line.style();
        let label = row.item.label.style();
        if row.item.pointer && !pointer.foreground.is_grey() && label.foreground == Colour::Default
        {
            return Some(if is_text_row { "" } else { row.item.label.text }.to_owned());
        }
    }
    let caret = if scene.profile.dialog.parks_cursor { Caret::AtCursor } else { Caret::Drawn };
    field::typed(scene, &[&[row.item.label], &row.more[..]].concat(), caret)
}

fn scroll(scene: &Scene, region: &Region, rows: &Rows, tail: &Tail) -> Scroll {
    let wording = &scene.profile.options;
    let has_arrow = |arrow| rows.rows.iter().any(|row| row.item.arrow == Some(arrow));
    let is_full_page = wording.page_rows == Some(rows.end - rows.start);
    let previous = region.lines[..rows.start].last();
    let starts_late = rows.rows.first().and_then(|row| row.item.number).is_some_and(|(n, _)| n > 1);
    let above = is_full_page
        || starts_late
        || has_arrow('↑')
        || previous
            .map_or(region.frame == Frame::Open, |line| wording.more_above.matches(line.text));
    let below = is_full_page
        || has_arrow('↓')
        || tail.lines.iter().any(|line| wording.more_below.matches(line.text));
    if above || below {
        scene.against("the list may have more rows than it shows");
    }
    Scroll { above, below, windowed: false }
}
