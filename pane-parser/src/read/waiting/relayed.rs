//! This module finds a question behind ssh, or in a terminal multiplexer that runs inside the pane.
//! The pane's facts are then the relay's, and say nothing about the program that asks.

use super::{asks_about_cursor, inline, line_before_cursor};
use crate::read::line::under_heading;
use crate::read::scene::Scene;
use crate::screen::Line;

pub(in crate::read) fn has_question(scene: &Scene) -> bool {
    (scene.has_multiplexer() || scene.is_behind_relay())
        && (is_behind_question(scene) || asks_in_status_bar(scene) || asks_about_cursor(scene))
        || scene.is_behind_relay()
            && scene.facts.alternate_screen == Some(false)
            && (inline::has_widget(scene) || under_heading::rows(scene).is_some())
}

/// A question with the cursor under it does not count. It looks like one that Enter has answered.
fn is_behind_question(scene: &Scene) -> bool {
    // A command or a search that someone is typing starts with a sign.
    let line = line_before_cursor(scene).filter(|own| own.after(":/!").is_none());
    let Some(line) = line.filter(|own| ends_output(scene, own)) else { return false };
    let status = &scene.profile.status;
    let is_label = line.text.ends_with([':', '：'])
        && line.text.contains(char::is_alphabetic)
        && !scene.announces_work(line.text)
        && !status.busy.matches(line.text);
    let has_gap = scene.cursor.is_some_and(|(column, _)| column > line.end());
    status.yes_no_row.matches(line.text)
        || has_gap && (is_label || line.text.ends_with('?') || status.asking_row.matches(line.text))
}

/// Only a status bar may be under a question. An editor has more there, marks its empty rows, or tells
/// its mode or the cursor's place.
fn ends_output(scene: &Scene, line: &Line) -> bool {
    let viewer_row = &scene.profile.status.viewer_row;
    let is_bar = |own: &Line| own.row + 1 == scene.height() && !viewer_row.matches(own.text);
    (line.row + 1 == scene.height() || !has_editors_bar_on_top(scene))
        && scene.lines[line.row + 1..].iter().all(|own| own.is_blank() || is_bar(own))
}

/// joe tells the cursor's place in its first row, and does not switch to the alternate screen.
pub(in crate::read) fn has_editors_bar_on_top(scene: &Scene) -> bool {
    scene
        .top_line()
        .is_some_and(|own| own.is_lit() && scene.profile.status.viewer_row.matches(own.text))
}

/// tmux hides the cursor while it asks. It draws a caret for text, behind a label or its command in brackets.
fn asks_in_status_bar(scene: &Scene) -> bool {
    scene.lines.last().is_some_and(|last| {
        last.row + 1 == scene.height()
            && scene.facts.cursor_visible == Some(false)
            && scene.cursor.is_some_and(|(_, row)| row == last.row)
            && (scene.profile.status.yes_no_row.matches(last.text)
                || last.after(":").is_none() && scene.caret().is_some())
    })
}
