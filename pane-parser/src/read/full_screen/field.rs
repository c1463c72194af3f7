//! This module reads a field that a full-screen program has opened in one of its rows.

use super::CONTEXT_ROWS;
use crate::prompt::{Kind, Prompt, Widget};
use crate::read::scene::Scene;
use crate::read::{field, line, waiting};
use crate::screen::Line;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    under_text(scene).or_else(|| over_table(scene)).or_else(|| underscored(scene))
}

/// Reads a label with the cursor behind it, such as `To:`. The program may want only one key there,
/// so an answer must be echoed from its first character.
fn under_text(scene: &Scene) -> Option<Prompt> {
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
        false => waiting::label_of(scene, &line)?,
    };
    let typed = line.text[label.len()..].trim();
    if typed.ends_with('?') {
        return None;
    }
    scene.supports("the cursor stands behind a label, under a full-screen program's text");
    let is_text = |own: &&Line| !own.is_blank() && !own.is_lit();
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
        has_last_space: has_last_space(scene, &line, typed),
        may_take_one_key: true,
        widget: line::full_screen_widget(scene, &line),
        ..Prompt::default()
    };
    line::add_from_context(scene, &mut prompt);
    Some(prompt)
}

/// Reads a field that a monitor such as top has opened above its table. Its label has no mark, so only
/// its style tells it from what has been typed.
fn over_table(scene: &Scene) -> Option<Prompt> {
    let is_open = waiting::has_left_main_view(scene) && scene.facts.alternate_screen == Some(false);
    let line = waiting::line_before_cursor(scene).filter(|own| is_open && own.style().bold)?;
    let end = line.styles().find(|(_, own)| !own.bold).map_or(line.text.len(), |(byte, _)| byte);
    let typed = line.skip(end).text;
    scene.supports("the cursor stands behind a label, above a monitor's table");
    let table = scene.lines[line.row + 1..].iter().take(CONTEXT_ROWS).map(Line::whole_row);
    Some(Prompt {
        kind: Kind::Text,
        question: line.take(end).text.to_owned(),
        context: table.collect::<Vec<_>>().join("\n"),
        typed: Some(typed.to_owned()),
        rows: 0..scene.lines.len(),
        has_last_space: has_last_space(scene, &line, typed),
        may_take_one_key: true,
        widget: line::full_screen_widget(scene, &line),
        ..Prompt::default()
    })
}

fn has_last_space(scene: &Scene, line: &Line, typed: &str) -> bool {
    !typed.is_empty() && scene.visible_cursor().is_some_and(|(column, _)| column == line.end() + 1)
}

/// Reads a field in the last row whose room is drawn as underscores. A value that starts at the cursor is
/// a default, which the first character replaces.
fn underscored(scene: &Scene) -> Option<Prompt> {
    let (column, row) = scene.visible_cursor().filter(|(_, row)| row + 1 == scene.height())?;
    let line = scene.lines.get(row).filter(|own| own.text.starts_with(char::is_alphabetic))?;
    let label = line.take(line.text.find([':', '='])? + 1);
    // A long text leaves only a few underscores, right behind the cursor.
    let at_cursor = Some(line.byte_at(column)).filter(|at| line.text[*at..].starts_with('_'));
    let field = line.take(at_cursor.or_else(|| line.text.find(waiting::EMPTY_FIELD))?);
    // A form in an editor's text has such a row too, but on no background.
    let room = Some(line.skip(field.text.len())).filter(Line::is_lit)?;
    room.text.split(' ').next().filter(|own| own.bytes().all(|byte| byte == b'_'))?;
    let value = (label.end() <= field.end()).then(|| field.skip(label.text.len()))?;
    let (typed, behind) = value.split_at_col(column);
    let is_at_end = behind.is_blank() && column <= field.end() + 1;
    if column < label.end() || !is_at_end && !typed.is_blank() || !scene.is_local() {
        return None;
    }
    scene.supports("the cursor is in a field of underscores, in a full screen's last row");
    Some(Prompt {
        kind: field::kind(scene, label.text, typed.text),
        question: label.text.to_owned(),
        hint: Some(behind.text.to_owned()).filter(|own| !own.is_empty()),
        typed: Some(typed.text.to_owned()),
        rows: row..row + 1,
        widget: Widget::Field,
        ..Prompt::default()
    })
}

/// A label may be set into a status bar of dashes, or into the edge of a box.
fn without_bar(label: &str) -> &str {
    let last = label.rsplit_once("--").filter(|_| label.starts_with("--"));
    last.map_or(label, |(_, words)| words).trim_start_matches(['└', '─', ' '])
}
