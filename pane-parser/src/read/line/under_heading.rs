//! This module reads a question that stands under its task's name, and takes its answer on the next row.
//! Ansible asks in that way. It looks for keys between naps, so the system does not show that it reads.

use super::cursor_line::CursorLine;
use super::letters;
use super::suggestions::suggestions;
use super::wrapping::{joined, start_of_line};
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::read::scene::Scene;
use crate::screen::Line;

/// A question with its explanation takes at most this many rows.
const MAX_ROWS: usize = 16;

pub(in crate::read) fn read(scene: &Scene) -> Option<Prompt> {
    let facts = scene.facts;
    // The program gives the terminal its line mode back once it has the answer.
    if facts.line_mode() != Some(false) || !facts.has_only_scripts() {
        return None;
    }
    let (name_row, last) = rows(scene)?;
    let start = start_of_line(scene, last.row).max(name_row + 1);
    let question = joined(scene, start, last.row);
    if scene.profile.status.waiting_line.matches(&question) {
        return None;
    }
    scene.supports("a task has taken the terminal, and has printed its question");
    let asked = CursorLine { text: question.clone(), ..CursorLine::of(&last) };
    let prompt = if facts.echo() == Some(false) || scene.asks_for_secret(&question) {
        Prompt { kind: Kind::Secret, question, widget: Widget::Field, ..Prompt::default() }
    } else if let Some(own) = letters::read(scene, &asked, &[]) {
        Prompt { widget: Widget::Line { text: question, enter: NeedsEnter::Yes }, ..own }
    } else {
        Prompt {
            kind: Kind::Text,
            suggestions: suggestions(scene, &question),
            question,
            widget: Widget::Field,
            ..Prompt::default()
        }
    };
    let context: Vec<&str> = (name_row..start).map(|own| scene.screen.row(own)).collect();
    Some(Prompt {
        context: context.join("\n"),
        typed: Some(scene.lines.get(last.row + 1).map_or("", Line::whole_row).to_owned()),
        rows: name_row..last.row + 2,
        // Ctrl-U would become part of the answer, so text must be erased key by key.
        may_take_one_key: true,
        ..prompt
    })
}

/// Returns the row of the task's name and the question's last line, if the cursor is on the row under that.
pub(in crate::read) fn rows<'a>(scene: &Scene<'a>) -> Option<(usize, Line<'a>)> {
    let (column, row) = scene.visible_cursor().filter(|_| !scene.is_full_screen())?;
    let is_at_end = match scene.lines.get(row..)? {
        [] => column == 0,
        [typed] => column >= typed.end(),
        _ => false,
    };
    let above = &scene.lines[row.saturating_sub(MAX_ROWS)..row];
    let last = above.last().filter(|own| is_at_end && own.text.ends_with(':'))?;
    let is_heading = |own: &Line| scene.profile.line.task_heading.matches(own.whole_row());
    // The name stands again in brackets, alone on its row, only above a question.
    let name = above.get(above.iter().rposition(is_heading)? + 1)?;
    name.after("[")?.before("]")?;
    Some((name.row, *last))
}
