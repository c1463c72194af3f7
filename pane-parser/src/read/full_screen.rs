//! This module reads a question that a full-screen program has drawn over its other content: in its
//! last row, over a legend, or in a small box.

use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{box_field, buttons, form_box, head, legend, line, list, waiting};
use crate::prompt::Prompt;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    in_last_row(scene)
        .or_else(|| legend::read(scene))
        .or_else(|| waiting::dialog_boxes(scene).find_map(|own| in_box(scene, &own)))
}

fn in_last_row(scene: &Scene) -> Option<Prompt> {
    let last = scene.lines.last().filter(|_| waiting::has_question_in_last_row(scene))?;
    let before_ruler = waiting::line_before_cursor(scene).filter(|line| line.row == last.row);
    let mut prompt = line::read_keys_named_in(scene, before_ruler.as_ref().unwrap_or(last))?;
    if prompt.question.is_empty() {
        prompt.rows.start = last.row.checked_sub(1)?;
        prompt.question = scene.lines[prompt.rows.start].text.to_owned();
    }
    // Without a status row, the program has printed the rows above for this question.
    if last.row + 1 < scene.height() {
        let above: Vec<&str> = (0..prompt.rows.start).map(|row| scene.screen.row(row)).collect();
        prompt.context = above.join("\n").trim_matches('\n').to_owned();
        prompt.rows.start = 0;
    }
    Some(prompt)
}

fn in_box(scene: &Scene, region: &Region) -> Option<Prompt> {
    let with_keys = || {
        let last = region.lines.iter().rposition(|line| !line.is_blank())?;
        let keys = line::read_keys_named_in(scene, &region.lines[last])?;
        let tail = Tail { end_row: keys.rows.end, ..Tail::default() };
        let text = head::read(scene, region, last + 1, &tail);
        Some(Prompt {
            kind: keys.kind,
            options: keys.options,
            typed: keys.typed,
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
