//! This module finds a question in a terminal multiplexer that runs inside the pane, or behind ssh.
//! The pane's facts are then the multiplexer's, and say nothing about the program that asks.

use super::line_before_cursor;
use crate::read::scene::Scene;
use crate::screen::Line;

pub(in crate::read) fn has_question(scene: &Scene) -> bool {
    (scene.has_multiplexer() || scene.facts.is_relayed() && !scene.is_local())
        && scene.facts.alternate_screen == Some(true)
        && (has_question_in_window(scene) || has_own_question(scene))
}

/// Only a status bar may be under the question. An editor has more there, or marks its empty rows.
fn has_question_in_window(scene: &Scene) -> bool {
    // A command or a search that someone is typing starts with a sign.
    let line = line_before_cursor(scene).filter(|own| own.after(":/!").is_none());
    let Some(line) = line else { return false };
    let (status, wording) = (&scene.profile.status, &scene.profile.line);
    let is_bar = |own: &Line| own.row + 1 == scene.height();
    let is_label = line.text.ends_with([':', '：'])
        && (wording.asks.matches(line.text) || wording.secret.matches(line.text));
    let has_gap = scene.cursor.is_some_and(|(column, _)| column > line.end());
    scene.lines[line.row + 1..].iter().all(|own| own.is_blank() || is_bar(own))
        && (status.yes_no_row.matches(line.text)
            || has_gap && (is_label || status.asking_row.matches(line.text)))
}

/// tmux asks in its status bar, and hides the cursor.
fn has_own_question(scene: &Scene) -> bool {
    scene.lines.last().is_some_and(|last| {
        last.row + 1 == scene.height()
            && scene.facts.cursor_visible == Some(false)
            && scene.cursor.is_some_and(|(_, row)| row == last.row)
            && scene.profile.status.yes_no_row.matches(last.text)
    })
}
