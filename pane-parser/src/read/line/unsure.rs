//! This module judges the cursor's line where the system does not tell whether a program reads it: on
//! macOS, on a remote host, behind a relay, and for a program that waits with `select` or `poll`.

use super::cursor_line::{CursorLine, cursor_line};
use super::text::{SIGILS, without_default};
use super::{asker, read, under_menu, unwrapped};
use crate::facts::{Facts, Tty};
use crate::prompt::Prompt;
use crate::read::State;
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen::Line;

/// A program may indent the row on which it takes its answer by less than this.
const MAX_INDENT: usize = 5;

/// Returns what the line would be asking if a program were reading. This applies where
/// nothing tells whether one is: in line mode, and at a line editor.
pub(in crate::read) fn read_unsure(scene: &Scene) -> Option<Box<Prompt>> {
    let is_unsure = |tty: &&Tty| {
        tty.reading.is_none() && (tty.line_mode == Some(true) || asker::may_have_line_editor(scene))
    };
    read_supposing(
        scene,
        Tty { reading: Some(true), ..scene.facts.tty.as_ref().filter(is_unsure)?.clone() },
    )
}

/// Returns what the line would be asking if a program behind the relay were blocked on it.
fn read_relayed(scene: &Scene) -> Option<Box<Prompt>> {
    let yes = Some(true);
    let relay = scene.facts.tty.clone().filter(|_| is_relayed(scene))?;
    read_supposing(scene, Tty { line_mode: yes, echo: yes, reading: yes, ..relay })
}

fn read_supposing(scene: &Scene, tty: Tty) -> Option<Box<Prompt>> {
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

/// Returns whether the cursor's line looks enough like a question for the fallback card. `unsure` is the
/// result of `read_unsure`.
pub(in crate::read) fn may_wait_for_line(scene: &Scene, unsure: Option<&Prompt>) -> bool {
    if !is_reader_unknown(scene) || is_under_output(scene) {
        return false;
    }
    let Some(line) = cursor_line(scene).filter(|own| own.below.is_empty()) else { return false };
    let asks = match read_relayed(scene).as_deref().or(unsure) {
        Some(prompt) => is_unanswered(prompt) && asks_before_cursor(scene, &line, prompt),
        None => is_marked_label(scene, &line),
    };
    asks && !scene.announces_work(&line.text) && !may_be_result_of_repl(scene)
}

/// Returns whether the row above the cursor asks. Any line of a log has the cursor under it, so its words
/// must be plain. A question that Enter has answered looks the same.
pub(in crate::read) fn may_wait_under_question(scene: &Scene, unsure: Option<&Prompt>) -> bool {
    let (status, wording) = (&scene.profile.status, &scene.profile.line);
    let is_under = is_reader_unknown(scene) && is_under_output(scene);
    let Some(last) = scene.lines.last().filter(|_| is_under) else { return false };
    let relayed = read_relayed(scene);
    let prompt = relayed.as_deref().or(unsure);
    let text = unwrapped(scene, last.row);
    let is_request = wording.says_to_type.matches(&text)
        || status.request.matches(&text) && text.ends_with(':')
        || wording.only_chooses.matches(&text) && text.ends_with(':');
    // Anything behind the question is its answer.
    let is_question = (status.asking_row.matches(&text) || status.yes_no_row.matches(&text))
        && text.ends_with(['?', '？', ':', '.', ')', ']'])
        && !waiting::is_logged(last);
    // A password is not echoed, so its label looks the same once it has been given.
    let is_password = text.ends_with(':') && scene.asks_for_secret(&text);
    (prompt.is_some_and(names_answers)
        || is_request
        || is_question
        || under_menu::ends_in_menu(scene))
        && prompt.is_none_or(is_unanswered)
        && !is_password
        && !status.idle_hint.matches(&text)
        && !status.shell_prompt.matches(&text)
}

/// Returns whether a program under the shell's output shows its cursor, and may or may not read.
fn is_reader_unknown(scene: &Scene) -> bool {
    let facts = scene.facts;
    scene.visible_cursor().is_some()
        && (is_relayed(scene) || facts.line_mode() == Some(true) && facts.reading().is_none())
}

fn is_relayed(scene: &Scene) -> bool {
    scene.is_behind_relay() && scene.facts.alternate_screen != Some(true)
}

fn is_under_output(scene: &Scene) -> bool {
    scene.cursor.is_some_and(|(column, row)| row >= scene.lines.len() && column < MAX_INDENT)
}

fn asks_before_cursor(scene: &Scene, line: &CursorLine, prompt: &Prompt) -> bool {
    let text = line.text.trim_end();
    // A shell's prompt may end in brackets too, but starts with a place or an account.
    let start = without_default(text).split_whitespace().next().unwrap_or("");
    let has_words = without_default(text).contains(char::is_alphabetic)
        && (text.ends_with([':', '?']) || !start.contains(['@', '~', '/']))
        && (text.contains(' ') || !text.ends_with(')'));
    // A line that ends as a REPL's does has been read only because something else has asked.
    ends_open(scene, line) && has_words
        || text.ends_with(SIGILS) && (line.text.ends_with(' ') || line.has_input_row)
        || names_answers(prompt) && !scene.profile.status.progress.matches(text)
        // A program turns the echo off only for a password.
        || (scene.facts.line_mode(), scene.facts.echo()) == (Some(true), Some(false))
        || is_label_of_script(scene, line)
}

/// A REPL may have printed a question above its `>`. Its command then stands further up, behind a `>`
/// that nothing has asked for, unless it has scrolled off.
fn may_be_result_of_repl(scene: &Scene) -> bool {
    let rows: Vec<&Line> = scene.bottom(scene.lines.len()).collect();
    let [last, above @ ..] = &rows[..] else { return false };
    let is_command = |own: &&Line| scene.profile.status.shell_prompt.matches(own.whole_row());
    let is_asked = |own: &&Line| own.text.ends_with(['?', ':', ')', ']']);
    last.whole_row() == ">"
        && above.first().is_some_and(is_asked)
        && match above.iter().position(is_command) {
            Some(at) => above[at].first() == Some('>') && !above.get(at + 1).is_some_and(is_asked),
            None => last.row + 1 >= scene.height(),
        }
}

/// A line that starts or ends as a REPL's does still asks, if it has a question's words in it.
fn is_marked_label(scene: &Scene, line: &CursorLine) -> bool {
    let Some(text) = line.text.strip_suffix(' ') else { return false };
    let label = text.trim_start_matches(['-', '=']).strip_prefix("> ");
    let asked = text.strip_suffix(" >").unwrap_or("");
    label.is_some_and(|own| {
        own.starts_with(char::is_uppercase) && without_default(own).ends_with([':', '?'])
    }) || scene.profile.status.asking_row.matches(asked)
        && !scene.profile.status.shell_prompt.matches(asked)
}

fn is_unanswered(prompt: &Prompt) -> bool {
    prompt.typed.as_deref().is_none_or(str::is_empty)
}

/// Under a numbered menu, any sign will do for a prompt, such as the `?#` of zsh's `select`.
fn is_sign_under_numbers(line: &CursorLine, prompt: &Prompt) -> bool {
    line.text.ends_with(' ')
        && !line.text.contains(|c: char| c.is_alphanumeric() || c == '.')
        && prompt.options.first().is_some_and(|first| first.number.is_some())
}

fn names_answers(prompt: &Prompt) -> bool {
    !prompt.options.is_empty() || prompt.suggestions.iter().any(|own| !own.is_guess)
}

fn is_worded(scene: &Scene, prompt: &Prompt) -> bool {
    !prompt.options.is_empty() || scene.profile.line.asks.matches(&prompt.question)
}

fn ends_open(scene: &Scene, line: &CursorLine) -> bool {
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
        && !scene.announces_work(&line.text)
        && !is_progress
}

/// A script that has started nothing has no other reason to stop behind a few words and a space.
fn is_label_of_script(scene: &Scene, line: &CursorLine) -> bool {
    let status = &scene.profile.status;
    scene.facts.foreground() == ["script"]
        && line.text.strip_suffix(' ').is_some_and(|own| own.ends_with(char::is_alphabetic))
        && !status.progress.matches(&line.text)
        && !status.busy.matches(&line.text)
}
