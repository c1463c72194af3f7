//! This module reads a question with the cursor after it: `Continue? [y/N]`, `Password:`, `#?`.

mod cursor_line;
mod letters;
mod menu;
mod text;

use cursor_line::{CursorLine, cursor_line, lines_above, split_typed};

use super::State;
use super::scene::Scene;
use crate::facts::{Facts, Tty};
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::screen::Line;

pub(super) fn is_filter_reading(scene: &Scene) -> bool {
    scene.profile.status.filters.matches(scene.facts.current_command.as_deref().unwrap_or(""))
}

/// A script has no prompt of its own, so its `>` asks something.
fn is_script_reading(facts: &Facts) -> bool {
    facts.waits_for_line() && matches!(facts.foreground(), [name] if name == "script")
}

fn is_at_plain_shell(scene: &Scene) -> bool {
    matches!(scene.facts.foreground(), [name] if scene.profile.status.plain_shells.matches(name))
}

pub(super) fn is_asked_by_shell(scene: &Scene) -> bool {
    cursor_line(scene).is_some_and(|cursor_line| {
        !cursor_line.on_next_row
            && scene.profile.status.shell_asks.matches(cursor_line.text.trim_end())
    })
}

/// Returns whether a line that is no question, and is waited on, belongs to a shell or a REPL.
pub(super) fn waits_for_command(scene: &Scene, last: &Line) -> bool {
    scene.facts.waits_for_line()
        && !scene.profile.status.waiting_line.matches(last.text)
        && (is_at_plain_shell(scene) || last.text.ends_with(text::SIGILS))
}

/// Returns whether a line editor waits after a label such as `Size: `. That gets no text card: with
/// an answer typed, it could not be told from a status row such as `State: running`.
pub(super) fn is_editor_waiting(scene: &Scene) -> bool {
    let command = scene.facts.current_command.as_deref().unwrap_or("");
    scene.facts.line_mode() == Some(false)
        && scene.facts.alternate_screen != Some(true)
        && scene.visible_cursor().is_some()
        && scene.profile.line.line_editors.matches(command)
        && cursor_line(scene).is_some_and(|a| a.text.ends_with(": ") && a.below.is_empty())
}

/// Returns what the line would be asking if a program were reading. This applies in line mode,
/// where nothing tells whether one is.
pub(super) fn read_unsure(scene: &Scene) -> Option<Box<Prompt>> {
    let is_unsure = |tty: &&Tty| tty.line_mode == Some(true) && tty.reading.is_none();
    let tty = Tty { reading: Some(true), ..scene.facts.tty.as_ref().filter(is_unsure)?.clone() };
    let facts = Facts { tty: Some(tty), ..scene.facts.clone() };
    let supposed = Scene::new(scene.screen, &facts, scene.profile);
    match supposed.finish(read(&supposed)?) {
        State::Prompt(prompt) => Some(prompt),
        _ => None,
    }
}

/// Returns whether a line from `read_unsure` is a question by its appearance alone. A script that
/// has started another program is waiting for that program, as after `printf 'Copying: '`.
pub(super) fn is_open_question(scene: &Scene, prompt: &Prompt) -> bool {
    let status = &scene.profile.status;
    let programs = scene.facts.foreground().iter();
    let others = programs.filter(|name| !scene.is_script_or_shell(name));
    let ends_open = |cursor_line: CursorLine| {
        !cursor_line.on_next_row
            && (cursor_line.text.ends_with([':', '?', '：'])
                || cursor_line
                    .text
                    .strip_suffix(' ')
                    .is_some_and(|text| text.ends_with([':', '?', '：', '>', ']', ')'])))
            && !status.busy.matches(&cursor_line.text)
    };
    prompt.typed.as_deref().is_none_or(str::is_empty)
        && (others.count() == 0 || scene.facts.foreground().len() == 1)
        && scene.visible_cursor().is_some()
        && cursor_line(scene).is_some_and(ends_open)
}

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let facts = scene.facts;
    if facts.alternate_screen == Some(true) && !facts.waits_for_line() || is_filter_reading(scene) {
        return None;
    }
    let cursor_line = cursor_line(scene)?;
    let status = &scene.profile.status;
    // Under a menu, a bare `>` is where the number goes.
    let is_bare = cursor_line.text.starts_with("> ") && cursor_line::is_fed_by_script(scene);
    let is_script = is_script_reading(facts);
    if status.shell_prompt.matches(&cursor_line.text) && !is_bare && !is_script {
        return None;
    }
    if !cursor_line.has_mark && !cursor_line.below.is_empty() {
        return scene.reject("the cursor is not waiting at the end of the output");
    }
    // Where the signs are weak, the line must name its answers.
    let is_hidden = !cursor_line.has_mark && facts.cursor_visible == Some(false);
    let is_doubtful = (is_hidden || cursor_line.has_input_row) && !facts.waits_for_line();
    let mut above = lines_above(scene, cursor_line.first_row);
    let mut prompt = if is_bare {
        menu::read(scene, &cursor_line, &mut above)
            .or_else(|| is_script.then(|| text::read(scene, &cursor_line))?)?
    } else if is_doubtful {
        letters::read(scene, &cursor_line, &above)
            .filter(|p| !is_hidden || p.kind == Kind::Confirm)?
    } else {
        letters::read(scene, &cursor_line, &above)
            .or_else(|| menu::read(scene, &cursor_line, &mut above))
            .or_else(|| text::read(scene, &cursor_line))?
    };
    if facts.waits_for_line() {
        scene.supports("a program is blocked until a line is typed");
    }
    let is_local = facts.tty.as_ref().is_some_and(|tty| tty.relayed == Some(false));
    let enter = match (facts.line_mode(), facts.echo(), facts.reading()) {
        (Some(true), ..) => NeedsEnter::Yes,
        // A line editor would do its own echoing, and so would ssh.
        (Some(false), Some(true), _) => NeedsEnter::No,
        // Prompt libraries redraw the line when they take an answer.
        _ if cursor_line.has_mark => NeedsEnter::IfStillAsking,
        (.., reading) if is_local && reading != Some(false) => NeedsEnter::IfStillAsking,
        _ => NeedsEnter::Unknown,
    };
    let first_row = above.first().map_or(cursor_line.first_row, |(row, _)| *row);
    // `Yes/No?` on a row of its own answers the row above.
    if prompt.question.is_empty() {
        prompt.question = above.pop().map(|(_, text)| text).unwrap_or_default();
    }
    let context: Vec<&str> = above.iter().map(|(_, text)| text.as_str()).collect();
    prompt.context = context.join("\n").trim_matches('\n').to_owned();
    let whole = &scene.profile.line.whole_when;
    prompt.context_hidden = whole.is_set() && !whole.matches(&prompt.context);
    prompt.rows =
        first_row..cursor_line.below.last().map_or(cursor_line.last_row, |line| line.row) + 1;
    prompt.widget = Widget::Line { text: cursor_line.text, enter };
    Some(prompt)
}
