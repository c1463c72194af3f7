//! This module decides whether a screen that no reader understands still waits for a person. A
//! program that waits reads its terminal, and shows a question or a choice where its input goes.

mod boxes;
mod broken_rows;
mod choice;
mod full_screen;
mod inline;
pub(super) mod relayed;
mod status_rows;

pub(super) use boxes::{dialog_boxes, has_cursor_in_dialog, is_dialog};
pub(super) use broken_rows::{has_wrapped_cursor, start_of_continued_line};
pub(super) use choice::has_answers;
pub(super) use full_screen::has_left_main_view;
pub(super) use inline::has_question_above_cursor;
pub(super) use status_rows::{
    EMPTY_FIELD, asks_about_cursor, ends_as_label, has_filled_label, has_label_at_bottom,
    has_question_before_view, has_question_in_last_row, has_question_in_status_row, label_of,
    question_at_bottom,
};

use super::item::Item;
use super::scene::Scene;
use super::{head, line};
use crate::prompt::Prompt;
use crate::screen::Line;

/// A sign of work or an input box stands in this many last lines.
const STATUS_LINES: usize = 6;

/// `is_running` says that the profile's program is surely the one in the pane. `unsure_line` is what
/// the cursor's line would ask, where nothing tells whether a program reads it.
pub(super) fn is_waiting(scene: &Scene, is_running: bool, unsure_line: Option<&Prompt>) -> bool {
    let facts = scene.facts;
    let profile = scene.profile;
    let has_footer = || scene.bottom(4).any(|line| scene.is_hint(line));
    let takes_keys = facts.line_mode() == Some(false);
    let signal = if profile.status.waiting_title.matches(facts.title.as_deref().unwrap_or("")) {
        "the pane's title asks for action"
    } else if profile.status.waits_otherwise
        && scene.bottom(3).count() == 3
        && (is_running || has_footer())
        && facts.line_mode() != Some(true)
    {
        "a known agent is neither working nor at its input box"
    } else if asks_for_key(scene) {
        "the last row asks for a key"
    } else if facts.waits_for_line() && !line::is_filter_reading(scene) && !is_server(scene) {
        "a program is blocked until a line is typed"
    } else if line::may_wait_for_line(scene, unsure_line) {
        "the cursor follows a question, and nothing tells whether a program reads"
    } else if is_shell_script_alone(scene) {
        "a shell script has stopped under its output, and runs no other program"
    } else if takes_keys && waits_for_echoed_key(scene) {
        "a script is blocked until a key is pressed, and the terminal would echo it"
    } else if takes_keys && scene.has_only_shells() && line::is_asked_by_shell(scene) {
        "a shell asks with its line editor"
    } else if takes_keys && line::takes_further_line(scene) {
        "a program has said how to end an answer of several lines"
    } else if takes_keys && relayed::has_question(scene) {
        "the cursor follows a question, behind a program that passes the terminal on"
    } else if takes_keys && let Some(sign) = sign_of_keys(scene) {
        sign
    } else {
        return false;
    };
    scene.supports(signal);
    true
}

fn sign_of_keys(scene: &Scene) -> Option<&'static str> {
    let own = match scene.facts.alternate_screen {
        Some(true) => full_screen::sign(scene),
        _ => inline::sign(scene),
    };
    let has_choice = || boxes::has_dialog(scene) || choice::is_shown(scene);
    own.or_else(|| has_choice().then_some("a program takes keys, and shows a choice"))
}

/// A full-screen program always has some row in focus. One that draws under the shell's output hides
/// its cursor and takes keys only while it asks, unless it has an input box.
pub(super) fn is_inline(scene: &Scene) -> bool {
    let facts = scene.facts;
    facts.alternate_screen == Some(false) && facts.cursor_visible == Some(false) && scene.is_local()
}

/// Returns whether a program under the shell's output has hidden its cursor, and takes single keys.
pub(super) fn takes_keys_inline(scene: &Scene) -> bool {
    is_inline(scene) && scene.facts.line_mode() == Some(false)
}

/// Returns whether the line shows work, or a watcher that waits for no person.
fn is_work(scene: &Scene, line: &Line) -> bool {
    let status = &scene.profile.status;
    // The edge of a box with heavy lines looks like a progress bar.
    line.after("┏┗┣┃").is_none_or(|rest| rest.text.contains(char::is_alphanumeric))
        && [&status.busy, &status.progress, &status.working, &status.watching, &status.idle_hint]
            .iter()
            .any(|pattern| pattern.matches(line.text))
}

/// An agent's box lies between two rules, or has an input mark behind its side or in the last row.
/// A library that marks its question in that way makes the question bold.
fn has_input_box(scene: &Scene) -> bool {
    let is_input = |line: &Line| line.after("│").is_some_and(|inner| Item::parse(inner).pointer);
    let rules =
        scene.bottom(STATUS_LINES).filter(|line| line.is_rule() && line.after("─━").is_some());
    let has_edge = scene.bottom(STATUS_LINES).any(|line| line.is_rule());
    let asks = |line: &Line| {
        head::is_library_question(line) || scene.profile.status.asking_row.matches(line.text)
    };
    let is_asked = scene.bottom(STATUS_LINES).any(asks);
    let last = scene.lines.last().map(|line| Item::parse(*line));
    last.is_some_and(|item| {
        item.pointer && item.line.col == 0 && !item.label.style().bold && !is_asked
    }) || rules.count() > 1
        || has_edge && scene.bottom(STATUS_LINES).any(is_input)
}

/// A fuzzy finder that a script has started waits for a choice. One at a shell is someone's search.
pub(super) fn is_finder_of_script(scene: &Scene) -> bool {
    let Some((_, row)) = scene.visible_cursor() else { return false };
    let counts = |line: &Line| {
        line.row.abs_diff(row) <= 1 && scene.profile.status.match_count.matches(line.text)
    };
    scene.is_started_by_script()
        && scene.facts.line_mode() == Some(false)
        && scene.lines.get(row).is_some_and(|input| {
            input.text.split(' ').next().is_some_and(|mark| mark.ends_with('>'))
        })
        && scene.lines.iter().any(counts)
}

/// Returns whether an event loop or a watcher listens to the terminal under a line of its log, and not under
/// a question or a menu. A prompt library ticks a question once it has its answer.
pub(super) fn is_server(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let asks = |line: &Line| {
        line.text.ends_with([':', '：'])
            || status.asking_row.matches(line.text) && !is_logged(line)
            || (status.names_key.matches(line.text) || scene.profile.line.asks.matches(line.text))
                && !status.idle_hint.matches(line.text)
            || Item::parse(*line).number.is_some()
    };
    // A build tool may be blocked on its terminal only to pass the input on. An address may be a login's.
    let says_it_watches =
        |line: &Line| status.watching.matches(line.text) && !line.text.contains("://");
    let watches = || {
        !scene.facts.has_only_scripts()
            && scene.bottom(STATUS_LINES).any(says_it_watches)
            && !scene.bottom(STATUS_LINES).any(asks)
    };
    (may_only_listen(scene) || watches())
        && scene.cursor.is_some_and(|(column, _)| column == 0)
        && (lists_shortcuts(scene)
            || !scene.lines.last().is_some_and(|last| asks(last) && last.after("✔✓").is_none()))
}

/// Returns whether a program can go on only once it has input. An event loop listens while it works.
pub(super) fn is_blocked(scene: &Scene) -> bool {
    scene.facts.reading() == Some(true) && !has_event_loop(scene)
}

/// Returns whether that is a script or another program, and no shell at its own prompt.
pub(super) fn is_program_blocked(scene: &Scene) -> bool {
    is_blocked(scene) && !scene.has_only_shells()
}

/// Returns whether a script is blocked on the terminal, and runs nothing else.
pub(super) fn is_script_waiting(scene: &Scene) -> bool {
    scene.facts.has_only_scripts() && is_blocked(scene) && !scene.facts.only_listens()
}

/// Whatever only prints leaves the cursor at the end of its output, and a prompt may take it back up.
fn has_cursor_above_end(scene: &Scene) -> bool {
    scene.cursor.is_some_and(|(column, row)| column > 0 && row + 1 < scene.lines.len())
}

/// No line editor leaves the echo on. A job that listens for a key may, so the cursor's place counts too.
/// A shell that is alone in the foreground runs no such job.
fn waits_for_echoed_key(scene: &Scene) -> bool {
    let is_shell_function = !scene.facts.foreground().is_empty() && scene.has_only_shells();
    scene.facts.echo() == Some(true)
        && (is_script_waiting(scene) && has_cursor_above_end(scene)
            || is_shell_function && is_blocked(scene))
}

/// A shell script has no second thread that could be at work meanwhile, and no line editor that blocks.
pub(super) fn is_shell_script_waiting(scene: &Scene) -> bool {
    is_script_waiting(scene) && has_only_shell_script(scene)
}

/// A shell starts another program even to sleep. So a script that runs none is most likely in `read`,
/// where the system does not tell.
pub(super) fn is_shell_script_alone(scene: &Scene) -> bool {
    (scene.facts.line_mode(), scene.facts.reading()) == (Some(true), None)
        && has_only_shell_script(scene)
        && scene.visible_cursor().is_some_and(|(_, row)| row >= scene.lines.len())
        && scene.lines.last().is_some_and(|last| !is_work(scene, last))
}

/// Returns whether a shell script runs nothing else, and has set its terminal as `read -e` does. That
/// waits in `select`, so the system may not show that it reads.
fn is_shell_script_editing(scene: &Scene) -> bool {
    let facts = scene.facts;
    (facts.line_mode(), facts.echo(), facts.reading()) == (Some(false), Some(false), None)
        && has_only_shell_script(scene)
}

fn has_only_shell_script(scene: &Scene) -> bool {
    let command = scene.facts.current_command.as_deref().unwrap_or("");
    scene.facts.foreground() == ["script"] && scene.profile.status.shells.matches(command)
}

fn may_only_listen(scene: &Scene) -> bool {
    has_event_loop(scene) || scene.facts.only_listens()
}

pub(super) fn has_event_loop(scene: &Scene) -> bool {
    scene.facts.foreground().iter().any(|name| scene.profile.status.event_loops.matches(name))
}

/// A server's error may end in a question, as in `error: Did you mean y?`. It starts with its source.
pub(super) fn is_logged(line: &Line) -> bool {
    line.text.ends_with('?') && (line.text.starts_with('[') || line.text.contains(": "))
}

/// Returns whether the last row asks for a key. Test runners list their shortcuts in the same
/// words, one a row, while they watch for changes, and a server offers to open its address.
fn asks_for_key(scene: &Scene) -> bool {
    scene.lines.last().is_some_and(|last| {
        let status = &scene.profile.status;
        let text = line::unwrapped(scene, last.row);
        // A full screen has no rows that wrap.
        let may_wrap = scene.facts.alternate_screen == Some(false);
        (status.waiting_line.matches(last.text) || may_wrap && status.waiting_line.matches(&text))
            && !lists_shortcuts(scene)
            // A command or a search that someone is typing starts with a sign.
            && (may_wrap || last.after(":/").is_none())
            && (is_blocked(scene) || !status.watching.matches(&text))
    })
}

fn lists_shortcuts(scene: &Scene) -> bool {
    let has_word = |line: &Line, word| line.text.split(' ').any(|own| own == word);
    let mut rows = scene.bottom(2);
    rows.next().zip(rows.next()).is_some_and(|(last, above)| {
        above.first() == last.first()
            && scene.profile.status.names_key.matches(above.text)
            && last.col > 0
            && !(has_word(above, "y") && has_word(last, "n"))
    })
}

/// Returns the text that the caret stands behind, unless someone has typed it at a prompt.
pub(super) fn line_before_cursor<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let (column, row) = scene.caret()?;
    let (before, behind) = scene.lines.get(row)?.split_at_col(column);
    let before = before.after("│┃║").unwrap_or(before);
    let is_typed =
        Item::parse(before).pointer || scene.profile.status.shell_prompt.matches(before.text);
    let is_clear = !behind.text.contains(char::is_alphanumeric)
        || behind.col > column && scene.profile.status.ruler.matches(behind.text);
    let is_at_end = is_clear && column <= before.end() + 2;
    (is_at_end && !is_typed && !before.is_blank()).then_some(before)
}
