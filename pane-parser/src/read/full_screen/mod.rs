//! This module reads a question that a full-screen program has drawn over its other content: in its
//! last row, over a legend, or in a small box.

mod field;

use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{box_field, buttons, form_box, head, legend, line, list, waiting};
use crate::prompt::Prompt;
use crate::screen::Line;

/// At most this many rows of the screen say what a question is about.
const CONTEXT_ROWS: usize = 12;
/// A message has at most this many rows above its last.
const MESSAGE_ROWS: usize = 2;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    in_last_rows(scene)
        .or_else(|| about_cursor(scene))
        .or_else(|| legend::read(scene))
        .or_else(|| field::read(scene))
        .or_else(|| waiting::dialog_boxes(scene).find_map(|own| in_box(scene, &own)))
}

fn in_last_rows(scene: &Scene) -> Option<Prompt> {
    let at_cursor = waiting::line_before_cursor(scene);
    let asks = waiting::has_question_in_last_row(scene) || waiting::has_question_before_view(scene);
    let in_last_row = scene.lines.last().filter(|_| asks);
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
        let is_message = |own: &&Line| own.text.starts_with(char::is_alphabetic) && !own.is_lit();
        let rows = scene.lines[..prompt.rows.start].iter().rev().take(MESSAGE_ROWS);
        let start = prompt.rows.start - rows.take_while(is_message).count();
        let earlier = scene.lines[start..prompt.rows.start].iter().map(|own| own.text);
        prompt.context = earlier.collect::<Vec<_>>().join("\n");
        prompt.rows.start = start;
    }
    // Without a status row, the program has printed the rows above for this question.
    if in_last_row.is_some() && last.row + 1 < scene.height() {
        let above: Vec<&str> = (0..prompt.rows.start).map(|row| scene.screen.row(row)).collect();
        let context = format!("{}\n{}", above.join("\n"), prompt.context);
        prompt.context = context.trim_matches('\n').to_owned();
        prompt.rows.start = 0;
    }
    Some(prompt)
}

/// Reads a question about the place of the cursor. It is asked again for each match, so that place and
/// the text up to it tell one from the next.
fn about_cursor(scene: &Scene) -> Option<Prompt> {
    let (column, row) = scene.cursor.filter(|_| waiting::asks_about_cursor(scene))?;
    // Without a lit match, the last row may be part of the text.
    scene.screen.cells(row).find(|cell| cell.column + 1 == column && cell.style.inverse)?;
    let prompt = line::read_keys_named_in(scene, scene.lines.last()?)?;
    let above = (row.saturating_sub(CONTEXT_ROWS)..row).map(|own| scene.screen.row(own));
    let mut own = scene.screen.row(row).to_owned();
    let line = &scene.lines[row];
    own.insert(own.len() - line.text.len() + line.byte_at(column), '▏');
    let place = scene.profile.status.viewer_row.part_of(scene.top_line()?.text);
    let context =
        place.into_iter().chain(above).chain([own.as_str()]).collect::<Vec<_>>().join("\n");
    Some(Prompt { context, rows: row.saturating_sub(CONTEXT_ROWS)..prompt.rows.end, ..prompt })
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
