//! This module gives the fallback card a line to type on, where what that line asks could not be read.

use super::{may_wait_for_line, may_wait_under_question, read_as_it_is};
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::read::scene::Scene;

/// Returns the cursor's row as a prompt for text, if a program is blocked on it or seems to ask there.
/// `unsure` is the result of `read_unsure`.
///
/// The terminal must be in line mode and echo. Behind a relay, the line could be a password's or a shell's.
pub(in crate::read) fn read(scene: &Scene, unsure: Option<&Prompt>) -> Option<Box<Prompt>> {
    let (facts, (_, row)) = (scene.facts, scene.cursor?);
    let is_pause = scene.bottom(1).any(|last| scene.profile.status.waiting_line.matches(last.text));
    if is_pause || (facts.line_mode(), facts.echo()) != (Some(true), Some(true)) {
        return None;
    }
    let is_awaited_below = || facts.waits_for_line() || may_wait_under_question(scene, unsure);
    let line = if row >= scene.lines.len() && is_awaited_below() {
        let text = scene.lines.last().map_or("", |last| last.text).to_owned();
        let widget = Widget::Line { text, enter: NeedsEnter::Yes };
        Prompt { rows: row..row + 1, width: scene.width, widget, ..Prompt::default() }
    } else {
        may_wait_for_line(scene, unsure).then(|| read_as_it_is(scene))??
    };
    Some(Box::new(Prompt { kind: Kind::Text, typed: Some(String::new()), ..line }))
}
