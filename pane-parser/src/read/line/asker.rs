//! This module tells who is behind the cursor's line: a program that asks, a shell, a REPL or a filter.

use super::cursor_line::{self, CursorLine, cursor_line};
use super::menu_above::{
    follows_braces, follows_menu, follows_numbers, is_editor_under_numbers, is_first_under_numbers,
};
use super::{text, wrapping};
use crate::read::item::Item;
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen::Line;

/// Packer and Vagrant start every line with this, and no REPL has it for its prompt.
pub(in crate::read) const LOG_ARROW: &str = "==> ";

pub(in crate::read) fn is_filter_reading(scene: &Scene) -> bool {
    scene.profile.status.filters.matches(scene.facts.current_command.as_deref().unwrap_or(""))
}

/// Returns whether a script follows a log, where the system cannot tell if it reads meanwhile.
pub(in crate::read) fn may_follow_log(scene: &Scene) -> bool {
    let mut programs = scene.facts.foreground().iter().filter(|name| *name != "script").peekable();
    scene.facts.line_mode() == Some(true)
        && scene.facts.reading().is_none()
        && scene.is_started_by_script()
        && programs.peek().is_some()
        && programs.all(|name| scene.profile.status.follows_log.matches(name))
}

/// Returns whether a row that ends like the prompt of a REPL asks something. A script has no prompt
/// of its own, and a REPL's prompt does not follow a request or a menu.
pub(super) fn is_sigil_asking(scene: &Scene) -> bool {
    let lists_keys = scene.lines.last().is_some_and(|last| last.text.contains('/'));
    has_no_repl(scene)
        || is_mark_under_question(scene)
        // Behind a relay, the mark may be a shell's, which would run the text.
        || takes_further_line(scene) && !scene.is_behind_relay()
        || lists_keys && follows_menu(scene)
        || match scene.facts.waits_for_line() {
            true => is_blocked_program_asking(scene),
            false => is_line_editor_asking(scene),
        }
}

fn is_blocked_program_asking(scene: &Scene) -> bool {
    let names_host = scene.lines.last().is_some_and(|last| {
        // A question may have an address as its default, behind its words.
        let mut words = last.text.split(' ').filter(|word| !word.starts_with('('));
        words.next().is_some_and(|word| word.contains('@')) && last.text.ends_with(text::SIGILS)
    });
    scene.facts.has_only_scripts() && !names_host
        || has_worded_mark(scene)
        || cursor_line::is_fed_by_script(scene)
            && (follows_request(scene)
                || follows_menu(scene)
                || follows_numbers(scene)
                || follows_braces(scene)
                || is_first_under_numbers(scene))
}

fn is_line_editor_asking(scene: &Scene) -> bool {
    if is_script_editing(scene) && has_worded_mark(scene)
        || may_have_line_editor(scene) && is_editor_under_numbers(scene)
    {
        return true;
    }
    if is_unlike_repl(scene) {
        return scene.facts.has_only_scripts();
    }
    // A line editor echoes for itself.
    if waiting::is_script_waiting(scene) && scene.facts.echo() == Some(true)
        || waiting::is_shell_script_waiting(scene)
    {
        return true;
    }
    // A line editor that polls may be any REPL's, so its request must lead on to the mark.
    let may_be_polling = scene.facts.reading().is_none()
        && scene.bottom(2).nth(1).is_some_and(|line| line.text.ends_with(':'));
    follows_request(scene)
        && (waiting::is_blocked(scene) || may_be_polling && !waiting::has_event_loop(scene))
        && scene.has_no_relay()
        && !scene.has_only_shells()
}

pub(super) fn is_unlike_repl(scene: &Scene) -> bool {
    let mut rows = scene.bottom(2);
    let Some(&Line { text, col, .. }) = rows.next() else { return false };
    let is_under_question = text.starts_with('[') && rows.any(|line| line.text.ends_with('?'));
    // A REPL may have its place in brackets, but behind one word. `Project name [demo]>` asks.
    let label = text.split_once(" [").filter(|_| text.contains("]>"));
    // A REPL indents only the prompt for a further line, which has no word.
    let is_indented = col > 0 && text.contains(" >");
    is_under_question
        || label.is_some_and(|(words, _)| words.contains(' '))
        || text.starts_with(char::is_alphabetic) && (text.contains("? >") || is_indented)
}

fn follows_request(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    // A password has been typed on its own row, unseen, if a prompt with a name follows it.
    let has_name = scene.lines.last().is_some_and(|last| last.text.contains(char::is_alphabetic));
    scene.bottom(2).nth(1).is_some_and(|line| {
        status.request.matches(line.text)
            && !status.idle_hint.matches(line.text)
            && !(has_name && scene.profile.line.secret.matches(line.text))
    })
}

/// Returns whether a `>` or a `|` asks for one more line of an answer, under the row that says how to end it.
pub(in crate::read) fn takes_further_line(scene: &Scene) -> bool {
    let has_mark =
        |line: &&Line| line.whole_row().starts_with(['>', '|']) && !line.text.starts_with(">>>");
    let mut above = scene.bottom(scene.lines.len()).skip_while(has_mark).take(2);
    scene.lines.last().is_some_and(|last| has_mark(&last) && scene.cursor_may_be_on(last))
        && scene.facts.reading() != Some(false)
        && !scene.has_only_shells()
        && !waiting::has_event_loop(scene)
        && above.any(|line| scene.profile.status.ends_lines.matches(line.text))
}

/// Returns whether a program that takes no commands may wait for input.
fn has_no_repl(scene: &Scene) -> bool {
    let mut programs = scene.facts.foreground().iter();
    scene.facts.reading() != Some(false)
        && programs.any(|name| scene.profile.status.has_no_repl.matches(name))
}

/// Returns whether a script has its line editor open. That waits in `select`, so the system may not
/// say that it reads.
pub(super) fn is_script_editing(scene: &Scene) -> bool {
    scene.facts.runs_script() && may_have_line_editor(scene) && scene.facts.reading() != Some(false)
}

fn has_worded_mark(scene: &Scene) -> bool {
    let has_words = |text: &str| scene.profile.status.arrow_question.matches(text);
    // Once an answer is being typed, the mark no longer ends the row.
    let asked = |last: &Line| last.text.rfind('>').is_some_and(|at| has_words(&last.text[..=at]));
    scene.lines.last().is_some_and(asked)
}

/// Returns whether a program that reads takes its answer behind a `>`, right under a question.
pub(in crate::read) fn is_mark_under_question(scene: &Scene) -> bool {
    let Some((last, _)) = scene.lines.split_last() else { return false };
    let above = || wrapping::lines_above(scene, last.row);
    (last.text == ">" || last.text.starts_with("> "))
        && (scene.facts.reading() == Some(true) || is_script_editing(scene))
        && !scene.has_only_shells()
        && question_over_mark(scene, above().iter().map(|(_, text)| &**text)).is_some()
}

/// Returns the index of the question that these rows end in. Only its answers or its default may
/// follow it, in brackets. A REPL has its result there.
pub(super) fn question_over_mark<'t>(
    scene: &Scene,
    mut rows: impl DoubleEndedIterator<Item = &'t str> + ExactSizeIterator,
) -> Option<usize> {
    let last = rows.rfind(|row| !row.trim_start().starts_with(['(', '[']))?;
    let status = &scene.profile.status;
    (status.asking_row.matches(last) && !status.shell_prompt.matches(last)).then_some(rows.len())
}

/// Some scripts start each of their questions with `>` or an arrow, as a shell's prompt might.
pub(in crate::read) fn is_marked_question(scene: &Scene) -> bool {
    let is_marked = |line: CursorLine| {
        // Python's REPL has three marks too, but code seldom starts as a request does.
        let is_request = |rest: &str| scene.profile.status.request.matches(rest.trim_end());
        let asked = line.text.split_inclusive(": ").next().unwrap_or("");
        (line.text.trim_start_matches(['-', '=']).starts_with("> ")
            || asked.strip_prefix(">>> ").is_some_and(is_request))
            && [": ", "? "].iter().any(|mark| line.text.contains(mark))
    };
    // A script for Node.js may be a REPL, which draws what is typed like its own mark.
    let is_styled = |last: &Line| last.after(">").is_some_and(|rest| rest.style() != last.style());
    let runs_script = scene.facts.has_only_scripts()
        || scene.facts.has_node_script() && scene.lines.last().is_some_and(is_styled);
    let is_logged =
        |line: &CursorLine| line.text.starts_with(LOG_ARROW) && waiting::is_program_blocked(scene);
    // Whatever its row starts with, a question with its default and a colon is no command.
    let has_default = |line: &CursorLine| {
        let is_asked =
            |(asked, typed): (&str, &str)| asked.contains("? [") && !typed.trim().contains(' ');
        line.text.rsplit_once("]: ").is_some_and(is_asked)
            && scene.facts.waits_for_line()
            && !is_at_plain_shell(scene)
    };
    cursor_line(scene).is_some_and(|line| {
        has_default(&line) || (runs_script || is_logged(&line)) && is_marked(line)
    })
}

/// No REPL hides what is typed at its prompt, but someone may have told a shell to.
pub(super) fn hides_answer(scene: &Scene) -> bool {
    scene.facts.waits_for_line() && scene.facts.echo() == Some(false) && !is_at_plain_shell(scene)
}

pub(super) fn is_at_plain_shell(scene: &Scene) -> bool {
    matches!(scene.facts.foreground(), [name] if scene.profile.status.plain_shells.matches(name))
}

pub(in crate::read) fn is_asked_by_shell(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let indents =
        matches!(scene.facts.foreground(), [name] if status.indents_commands.matches(name));
    cursor_line(scene).filter(|own| !own.on_next_row).is_some_and(|own| {
        let text = own.text.trim_end();
        status.shell_asks.matches(text) || indents && status.function_asks.matches(text)
    })
}

/// Returns whether a line that is no question, and is waited on, belongs to a shell or a REPL.
pub(in crate::read) fn waits_for_command(scene: &Scene, last: &Line) -> bool {
    let in_brackets = last.after("(").and_then(|own| own.before(")")).map(|own| own.text);
    let is_own_name = |name: &String| last.text.strip_suffix(':').or(in_brackets) == Some(name);
    scene.facts.foreground().iter().any(is_own_name) && scene.facts.line_mode() == Some(false)
        || scene.facts.waits_for_line()
            && !scene.profile.status.waiting_line.matches(last.text)
            && (is_at_plain_shell(scene) || last.text.ends_with(text::SIGILS) || is_wordless(scene))
}

/// Returns whether a program other than a script has prompted with signs alone, such as `]` or
/// `1 ?-`, and has asked nothing above them. A default in brackets makes a question.
pub(super) fn is_wordless(scene: &Scene) -> bool {
    let mut rows = scene.bottom(2);
    let is_signs = |last: &Line| {
        scene.cursor_may_be_on(last)
            && !last.text.contains(char::is_alphabetic)
            && !last.text.ends_with(|c: char| c.is_numeric() || ":?=".contains(c))
            && !last.text.contains(['[', '('])
    };
    let asks = |line: &Line| {
        line.text.ends_with([':', '：'])
            || scene.profile.status.asking_row.matches(line.text)
            || scene.profile.line.asks.matches(line.text)
            || Item::parse(*line).number.is_some()
    };
    let starts_line = |last: &Line| wrapping::start_of_line(scene, last.row) == last.row;
    rows.next().is_some_and(|last| is_signs(last) && starts_line(last))
        && !rows.any(asks)
        && !is_mark_under_question(scene)
        && !takes_further_line(scene)
        && !has_no_repl(scene)
        && !scene.facts.has_only_scripts()
        && !scene.has_only_shells()
}

/// Returns whether a program that can edit a line itself takes keys, under the shell's output.
pub(super) fn may_have_line_editor(scene: &Scene) -> bool {
    let mut programs = scene.facts.foreground().iter().chain(&scene.facts.current_command);
    scene.facts.line_mode() == Some(false)
        && scene.facts.alternate_screen != Some(true)
        && scene.visible_cursor().is_some()
        && (scene.facts.has_only_scripts()
            || scene.has_no_relay() && !scene.has_only_shells()
            || programs.any(|name| scene.profile.line.line_editors.matches(name)))
}

/// Returns whether a program reads lines only to swallow them, so that they do not break its spinner.
/// The spinner's row starts with a sign, and has the hidden cursor right behind it. A question may
/// be printed over such a row, so its words count first.
pub(in crate::read) fn is_spinner_listening(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let is_spinner = |line: &Line| {
        let text = wrapping::unwrapped(scene, line.row);
        let asks = text.ends_with([':', '：'])
            || status.asking_row.matches(&text)
            || status.waiting_line.matches(&text);
        scene.cursor.is_some_and(|(column, row)| row == line.row && column <= line.end())
            && text.trim_start().starts_with(|c: char| !c.is_alphanumeric() && !"?>[(".contains(c))
            && !asks
    };
    scene.facts.waits_for_line()
        && scene.facts.cursor_visible == Some(false)
        && !scene.facts.has_only_scripts()
        && scene.facts.echo() == Some(true)
        && scene.lines.last().is_some_and(is_spinner)
}
