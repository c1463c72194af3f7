//! This module judges the cursor's line where the system does not tell whether a program reads it: on
//! macOS, on a remote host, and for a program that waits with `select` or `poll`.

use super::cursor_line::{CursorLine, cursor_line};
use super::{asker, read, under_menu};
use crate::facts::{Facts, Tty};
use crate::prompt::Prompt;
use crate::read::State;
use crate::read::scene::Scene;

/// Returns what the line would be asking if a program were reading. This applies where
/// nothing tells whether one is: in line mode, and at a line editor.
pub(in crate::read) fn read_unsure(scene: &Scene) -> Option<Box<Prompt>> {
    let is_unsure = |tty: &&Tty| {
        tty.reading.is_none() && (tty.line_mode == Some(true) || asker::may_have_line_editor(scene))
    };
    let tty = scene.facts.tty.as_ref().filter(is_unsure)?.clone();
    read_supposing(scene, Tty { reading: Some(true), ..tty })
}

/// Reads the cursor's line as if the terminal were in this state.
pub(super) fn read_supposing(scene: &Scene, tty: Tty) -> Option<Box<Prompt>> {
    let facts = Facts { tty: Some(tty), ..scene.facts.clone() };
    let supposed = Scene::new(scene.screen, &facts, scene.profile);
    match supposed.finish(read(&supposed)?) {
        State::Prompt(prompt) => Some(prompt),
        _ => None,
    }
}

/// Returns whether a line from `read_unsure` is a question by its appearance alone. A script that
/// has started another program is waiting for that program, as after `printf 'Copying: '`, unless
/// that one takes keys.
pub(in crate::read) fn is_open_question(scene: &Scene, prompt: &Prompt) -> bool {
    let programs = scene.facts.foreground().iter();
    let others = programs.filter(|name| !scene.is_script_or_shell(name));
    // A script that polls for a key may do so under any list, so a menu must ask for a choice.
    let may_be_list = || {
        scene.facts.line_mode() == Some(false)
            && !scene.profile.status.names_key.matches(&prompt.question)
            && under_menu::ends_in_menu(scene)
    };
    // Any line of a log has the cursor under it, so such a question must be plain from its words.
    let is_open = |line: CursorLine| match line.on_next_row {
        true => is_worded(scene, prompt) && scene.facts.has_only_scripts() && !may_be_list(),
        false => ends_open(scene, &line) || is_sign_under_numbers(&line, prompt),
    };
    is_unanswered(prompt)
        && (others.count() == 0
            || scene.facts.foreground().len() == 1
            || asker::may_have_line_editor(scene))
        && scene.visible_cursor().is_some()
        && cursor_line(scene).is_some_and(is_open)
}

pub(super) fn is_unanswered(prompt: &Prompt) -> bool {
    prompt.typed.as_deref().is_none_or(str::is_empty)
}

/// Under a numbered menu, any sign will do for a prompt, such as the `?#` of zsh's `select`.
fn is_sign_under_numbers(line: &CursorLine, prompt: &Prompt) -> bool {
    line.text.ends_with(' ')
        && !line.text.contains(|c: char| c.is_alphanumeric() || c == '.')
        && prompt.options.first().is_some_and(|first| first.number.is_some())
}

fn is_worded(scene: &Scene, prompt: &Prompt) -> bool {
    !prompt.options.is_empty() || scene.profile.line.asks.matches(&prompt.question)
}

pub(super) fn ends_open(scene: &Scene, line: &CursorLine) -> bool {
    let status = &scene.profile.status;
    let before_space = line.text.strip_suffix(' ');
    // A bar ends in a count, where a question about some percent ends in its answers or its default.
    let is_progress = status.progress.matches(&line.text)
        && line
            .text
            .trim_end()
            .strip_suffix([')', ']'])
            .is_some_and(|own| own.ends_with(char::is_numeric))
        && !line.text.contains('?');
    (line.text.ends_with([':', '?', '：'])
        || before_space.is_some_and(|text| text.ends_with([':', '?', '：', '>', ']', ')'])))
        && !status.busy.matches(&line.text)
        && !is_progress
}
