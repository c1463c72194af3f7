//! This module gives the fallback card a line to type on, where what that line asks could not be read.

use super::{may_wait_for_line, may_wait_under_question, read_as_it_is};
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::read::scene::Scene;

/// Returns the cursor's row as a prompt for text, if a program is blocked on it or seems to ask there.
/// `unsure` is the result of `read_unsure`.
pub(in crate::read) fn read(scene: &Scene, unsure: Option<&Prompt>) -> Option<Box<Prompt>> {
    let (facts, (_, row)) = (scene.facts, scene.cursor?);
    let is_pause = scene.bottom(1).any(|last| scene.profile.status.waiting_line.matches(last.text));
    let is_line_mode = facts.line_mode() == Some(true);
    if is_pause || is_line_mode && facts.echo() != Some(true) {
        return None;
    }
    // Behind a relay, a question above the cursor may want one key, and the rest would be typed ahead.
    let is_awaited_below =
        || facts.waits_for_line() || is_line_mode && may_wait_under_question(scene, unsure);
    let line = if row >= scene.lines.len() && is_awaited_below() {
        let text = scene.lines.last().map_or("", |last| last.text).to_owned();
        let widget = Widget::Line { text, enter: NeedsEnter::Yes };
        Prompt { rows: row..row + 1, width: scene.width, widget, ..Prompt::default() }
    } else {
        may_wait_for_line(scene, unsure).then(|| read_as_it_is(scene))??
    };
    Some(Box::new(Prompt { kind: Kind::Text, typed: Some(String::new()), ..line }))
}
