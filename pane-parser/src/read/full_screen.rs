//! This module reads a question that a full-screen program has drawn over its other content: in its
//! last row, over a legend, or in a small box.

use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{box_field, buttons, field, form_box, head, legend, line, list, waiting};
use crate::prompt::{Kind, Prompt};
use crate::screen::Line;

/// At most this many rows above a field say what it is for.
const CONTEXT_ROWS: usize = 12;
/// A message has at most this many rows above its last.
const MESSAGE_ROWS: usize = 2;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    in_last_rows(scene)
        .or_else(|| about_cursor(scene))
        .or_else(|| legend::read(scene))
        .or_else(|| field_under_text(scene))
        .or_else(|| field_over_table(scene))
        .or_else(|| waiting::dialog_boxes(scene).find_map(|own| in_box(scene, &own)))
}

fn in_last_rows(scene: &Scene) -> Option<Prompt> {
    let at_cursor = waiting::line_before_cursor(scene);
    let in_last_row = scene.lines.last().filter(|_| waiting::has_question_in_last_row(scene));
    let in_last_row =
        in_last_row.map(|last| at_cursor.filter(|own| own.row == last.row).unwrap_or(*last));
    let last = &in_last_row.or_else(|| waiting::question_at_bottom(scene))?;
    let mut prompt = line::read_keys_named_in(scene, last)?;
    let start = waiting::start_of_continued_line(scene, last.row);
    if start < last.row {
        let above = (start..last.row).map(|row| scene.screen.row(row).trim_end_matches('\\'));
        let gap = if last.col > 0 { " " } else { "" };
        let question: String = above.chain([gap, &prompt.question]).collect();
        (prompt.question, prompt.rows.start) = (question.trim_end().to_owned(), start);
    } else if prompt.question.is_empty() {
        let above = scene.lines[..last.row].last().filter(|line| !line.is_blank());
        prompt.rows.start = above.unwrap_or(last).row;
        prompt.question = above.unwrap_or(last).text.to_owned();
        // Such a message may have more rows, which push the status row off the screen.
        let is_message = |own: &&Line| {
            own.text.starts_with(char::is_alphabetic)
                && own.style().backdrop() == Default::default()
        };
        let rows = scene.lines[..prompt.rows.start].iter().rev().take(MESSAGE_ROWS);
        let start = prompt.rows.start - rows.take_while(is_message).count();
        let earlier = scene.lines[start..prompt.rows.start].iter().map(|own| own.text);
        prompt.context = earlier.collect::<Vec<_>>().join("\n");
        prompt.rows.start = start;
    }
    // Without a status row, the program has printed the rows above for this question.
    if in_last_row.is_some() && last.row + 1 < scene.height() {
        let above: Vec<&str> = (0..prompt.rows.start).map(|row| scene.screen.row(row)).collect();
        prompt.context = above.join("\n").trim_matches('\n').to_owned();
        prompt.rows.start = 0;
    }
    Some(prompt)
}

/// Reads a question about the place of the cursor. It is asked again for each match, so the text up to
/// that place tells one from the next.
fn about_cursor(scene: &Scene) -> Option<Prompt> {
    let (column, row) = scene.cursor.filter(|_| waiting::asks_about_cursor(scene))?;
    // Without a lit match, the last row may be part of the text.
    scene.screen.cells(row).find(|cell| cell.column + 1 == column && cell.style.inverse)?;
    let prompt = line::read_keys_named_in(scene, scene.lines.last()?)?;
    let above = (row.saturating_sub(CONTEXT_ROWS)..row).map(|own| scene.screen.row(own));
    let mut own = scene.screen.row(row).to_owned();
    let line = &scene.lines[row];
    own.insert(own.len() - line.text.len() + line.byte_at(column), '▏');
    let context = above.chain([own.as_str()]).collect::<Vec<_>>().join("\n");
    Some(Prompt { context, rows: row.saturating_sub(CONTEXT_ROWS)..prompt.rows.end, ..prompt })
}

/// Reads a label with the cursor behind it, such as `To:`. The program may want only one key there,
/// so an answer must be echoed from its first character.
fn field_under_text(scene: &Scene) -> Option<Prompt> {
    let is_asking = scene.is_local()
        && (waiting::has_question_in_last_row(scene) || waiting::has_question_in_status_row(scene))
        || waiting::has_label_at_bottom(scene)
        || waiting::has_question_before_view(scene);
    let line = waiting::line_before_cursor(scene).filter(|_| is_asking)?;
    if let Some(prompt) = line::read_keys_named_in(scene, &line) {
        return Some(prompt);
    }
    // A program that only looks for keys between naps cannot show that it wants more than one.
    if scene.facts.reading() == Some(false) {
        return None;
    }
    // A question that suggests nothing may want any one key, which the fallback card has.
    let has_suggestions =
        line.text.ends_with('?') && !line::suggestions(scene, line.text).is_empty();
    let label = match waiting::ends_as_label(&line) || has_suggestions {
        true => line.text,
        false => scene.profile.status.field_label.part_of(line.text)?.trim_end(),
    };
    let typed = line.text[label.len()..].trim();
    if typed.ends_with('?') {
        return None;
    }
    scene.supports("the cursor stands behind a label, under a full-screen program's text");
    let is_text = |own: &&Line| !own.is_blank() && own.style().backdrop() == Default::default();
    let count = scene.lines[..line.row].iter().rev().take(CONTEXT_ROWS).take_while(is_text).count();
    let above: Vec<&str> =
        scene.lines[line.row - count..line.row].iter().map(Line::whole_row).collect();
    let hint = scene.profile.status.first_key_hint.part_of(label).unwrap_or("");
    let mut prompt = Prompt {
        kind: field::kind(scene, label, typed),
        question: without_bar(label).replace(hint, ""),
        suggestions: line::suggestions(scene, label),
        context: above.join("\n"),
        typed: Some(typed.to_owned()),
        rows: line.row - count..line.row + 1,
        has_last_space: !typed.is_empty()
            && scene.visible_cursor().is_some_and(|(column, _)| column == line.end() + 1),
        may_take_one_key: true,
        widget: line::full_screen_widget(scene, &line),
        ..Prompt::default()
    };
    line::add_from_context(scene, &mut prompt);
    Some(prompt)
}

/// Reads a field that a monitor such as top has opened above its table. Its label has no mark, so only
/// the space behind that shows that nothing has been typed.
fn field_over_table(scene: &Scene) -> Option<Prompt> {
    let is_open = waiting::has_left_main_view(scene) && scene.facts.alternate_screen == Some(false);
    let line = waiting::line_before_cursor(scene).filter(|_| is_open)?;
    scene.cursor.filter(|(column, _)| *column == line.end() + 1)?;
    scene.supports("the cursor stands behind a label, above a monitor's table");
    let table = scene.lines[line.row + 1..].iter().take(CONTEXT_ROWS).map(Line::whole_row);
    Some(Prompt {
        kind: Kind::Text,
        question: line.text.to_owned(),
        context: table.collect::<Vec<_>>().join("\n"),
        typed: Some(String::new()),
        rows: 0..scene.lines.len(),
        may_take_one_key: true,
        widget: line::full_screen_widget(scene, &line),
        ..Prompt::default()
    })
}

/// A label may be set into a status bar of dashes, or into the edge of a box.
fn without_bar(label: &str) -> &str {
    let last = label.rsplit_once("--").filter(|_| label.starts_with("--"));
    last.map_or(label, |(_, words)| words).trim_start_matches(['└', '─', ' '])
}

fn in_box(scene: &Scene, region: &Region) -> Option<Prompt> {
    let with_keys = || {
        let last = region.lines.iter().rposition(|line| !line.is_blank())?;
        let keys = line::read_keys_named_in(scene, &region.lines[last])?;
        let tail = Tail { end_row: keys.rows.end, ..Tail::default() };
        let mut text = head::read(scene, region, last + 1, &tail);
        // The prompt stays the same one while its answer is typed.
        let typed = keys.typed.as_deref().unwrap_or("");
        for part in [&mut text.context, &mut text.question] {
            let asked = part.strip_suffix(typed).and_then(|own| own.strip_suffix(' '));
            part.truncate(asked.map_or(part.len(), str::len));
        }
        Some(Prompt {
            kind: keys.kind,
            options: keys.options,
            typed: keys.typed,
            may_take_one_key: keys.may_take_one_key,
            widget: keys.widget,
            ..text
        })
    };
    box_field::read(scene, region)
        .or_else(|| form_box::read(scene, region))
        .or_else(with_keys)
        .or_else(|| buttons::read(scene, region))
        .or_else(|| list::read(scene, region))
}
