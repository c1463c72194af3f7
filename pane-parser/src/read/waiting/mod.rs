//! This module decides whether a screen that no reader understands still waits for a person. A
//! program that waits reads its terminal, and shows a question or a choice where its input goes.

mod boxes;
mod choice;
mod edges;
mod status_rows;
mod taken_over;

pub(super) use boxes::{dialog_boxes, has_cursor_in_dialog, is_dialog};
pub(super) use choice::{has_answers, is_inline};
pub(super) use edges::{has_label_at_bottom, question_at_bottom};
use status_rows::{has_legend_under_numbers, has_question_in_first_row, has_question_in_middle};
pub(super) use status_rows::{has_question_in_last_row, has_question_in_status_row};

use super::item::Item;
use super::scene::Scene;
use super::{form_box, head, line};
use crate::screen::Line;

/// A warning that is printed over a question takes at most this many rows.
const WARNING_ROWS: usize = 4;

/// `is_running` says that the profile's program is surely the one in the pane.
pub(super) fn is_waiting(scene: &Scene, is_running: bool) -> bool {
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
    } else if line::may_follow_log(scene) && may_be_asked_beside_log(scene) {
        "a script that follows a log has its cursor behind a question"
    } else if line::is_editor_waiting(scene) {
        "a line editor has its cursor after a colon"
    } else if line::follows_menu(scene) {
        "the cursor waits under a lettered menu"
    } else if has_question_over_field(scene) {
        "a program hides its cursor in a field under a question"
    } else if form_box::has_buttons(scene) {
        "a box with buttons is on the screen"
    } else if takes_keys && (has_question_at_cursor(scene) || has_question_above_cursor(scene)) {
        "a program takes keys, and its cursor follows a question"
    } else if takes_keys && has_question_in_last_row(scene) {
        "a full-screen program has a question in its last row"
    } else if takes_keys && edges::has_question(scene) {
        "a full-screen program asks for a yes or a no in its first or last rows"
    } else if takes_keys && edges::has_field(scene) {
        "a full-screen program has its cursor in a field"
    } else if takes_keys && has_output_under_question(scene) {
        "a program takes keys, and has printed a few rows under its open question"
    } else if takes_keys && has_legend_under_numbers(scene) {
        "a full-screen program has its cursor under numbered rows and a legend of letters"
    } else if takes_keys && (boxes::has_dialog(scene) || choice::is_shown(scene)) {
        "a program takes keys, and shows a choice"
    } else if takes_keys && is_script_waiting_for_key(scene) {
        "a script is blocked until a key is pressed, with its cursor behind its output"
    } else if takes_keys && taken_over::is_taken_over(scene) {
        "a program takes keys, has hidden or moved its cursor, and shows no sign of work"
    } else {
        return false;
    };
    scene.supports(signal);
    true
}

/// A script may follow a log in the background while it asks.
fn may_be_asked_beside_log(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let asks = |line: Line| {
        status.asking_row.matches(line.text) || line.text.ends_with([':', '?', '>', ']', ')'])
    };
    scene.lines.last().is_some_and(|last| scene.cursor_may_be_on(last) && asks(*last))
}

/// Returns whether a program under the shell's output has hidden its cursor, and takes single keys.
pub(super) fn takes_keys_inline(scene: &Scene) -> bool {
    is_inline(scene) && scene.facts.line_mode() == Some(false)
}

/// A warning may be printed over a prompt library's question. The library gives the terminal its
/// line mode back once it has an answer.
fn has_output_under_question(scene: &Scene) -> bool {
    let is_open = |line: &Line| {
        head::is_library_question(line) && line.after("?").is_some_and(|rest| rest.style().bold)
    };
    scene.facts.alternate_screen == Some(false)
        && scene.facts.has_no_relay()
        && scene.facts.reading() == Some(true)
        && scene.visible_cursor().is_some_and(|(column, _)| column == 0)
        && scene.bottom(WARNING_ROWS + 1).skip(1).any(is_open)
        && !is_working_or_watching(scene, WARNING_ROWS)
}

/// Returns whether one of the last `count` lines shows work, or a watcher that waits for no person.
fn is_working_or_watching(scene: &Scene, count: usize) -> bool {
    let status = &scene.profile.status;
    scene.bottom(count).any(|line| {
        [&status.busy, &status.progress, &status.working, &status.watching, &status.idle_hint]
            .iter()
            .any(|pattern| pattern.matches(line.text))
    })
}

/// A script that edits a line, as a REPL does, waits in a line editor's own way instead.
fn is_script_waiting_for_key(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let is_last = |line: Line| {
        line.row + 1 == scene.lines.len()
            && line.text.ends_with([']', ')', '>', ':', '?'])
            && !status.idle_hint.matches(line.text)
            && !status.progress.matches(line.text)
    };
    scene.facts.has_only_scripts()
        && scene.facts.alternate_screen == Some(false)
        && scene.facts.reading() == Some(true)
        && !scene.facts.only_listens()
        && line_before_cursor(scene).is_some_and(is_last)
}

/// Returns whether the last row, which starts with `>`, is the field of the question above it. A
/// shell or a REPL would show its cursor there.
fn has_question_over_field(scene: &Scene) -> bool {
    let [.., question, field] = &scene.lines[..] else { return false };
    takes_keys_inline(scene)
        && Item::parse(*field).pointer
        && (question.text.ends_with(':') || scene.profile.status.asking_row.matches(question.text))
}

/// A fuzzy finder that a script has started waits for a choice. One at a shell is someone's search.
pub(super) fn is_finder_of_script(scene: &Scene) -> bool {
    let Some((_, row)) = scene.visible_cursor() else { return false };
    let counts = |line: &Line| {
        line.row.abs_diff(row) <= 1 && scene.profile.status.match_count.matches(line.text)
    };
    scene.facts.foreground().first().is_some_and(|starter| starter == "script")
        && scene.facts.line_mode() == Some(false)
        && scene.lines.get(row).is_some_and(|input| {
            input.text.split(' ').next().is_some_and(|mark| mark.ends_with('>'))
        })
        && scene.lines.iter().any(counts)
}

/// Returns whether an event loop listens to the terminal under a line of its log, and not under
/// a question or a menu.
pub(super) fn is_server(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let asks = |line: &Line| {
        line.text.ends_with([':', '：'])
            || status.asking_row.matches(line.text) && !is_logged(line)
            || (status.names_key.matches(line.text) || scene.profile.line.asks.matches(line.text))
                && !status.idle_hint.matches(line.text)
            || Item::parse(*line).number.is_some()
    };
    (has_event_loop(scene) || scene.facts.only_listens())
        && scene.cursor.is_some_and(|(column, _)| column == 0)
        && !scene.lines.last().is_some_and(asks)
}

/// Returns whether a program can go on only once it has input. An event loop listens while it works.
pub(super) fn is_blocked(scene: &Scene) -> bool {
    scene.facts.reading() == Some(true) && !has_event_loop(scene)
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
        let shows_address =
            || !is_blocked(scene) && status.watching.matches(&line::unwrapped(scene, last.row));
        status.waiting_line.matches(last.text) && !lists_shortcuts(scene) && !shows_address()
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

/// Returns the text that the visible cursor stands behind, unless someone has typed it at a prompt.
pub(super) fn line_before_cursor<'a>(scene: &Scene<'a>) -> Option<Line<'a>> {
    let (column, row) = scene.visible_cursor()?;
    let (before, behind) = scene.lines.get(row)?.split_at_col(column);
    let before = before.after("│┃║").unwrap_or(before);
    let is_typed =
        Item::parse(before).pointer || scene.profile.status.shell_prompt.matches(before.text);
    let is_clear = !behind.text.contains(char::is_alphanumeric)
        || behind.col > column && scene.profile.status.ruler.matches(behind.text);
    let is_at_end = is_clear && column <= before.end() + 2;
    (is_at_end && !is_typed && !before.is_blank()).then_some(before)
}

fn has_question_at_cursor(scene: &Scene) -> bool {
    // A full-screen program may be an editor that goes by another name, such as `ssh`.
    if scene.facts.alternate_screen == Some(true) {
        return has_question_in_status_row(scene)
            || has_question_in_first_row(scene)
            || has_question_in_middle(scene);
    }
    line_before_cursor(scene).is_some_and(|line| {
        let is_label = (line.text.ends_with([':', '：']) || line.text.ends_with(" ="))
            && scene.facts.reading() == Some(true);
        let names_answers = line.text.starts_with(['[', '('])
            && scene.has_yes_and_no(line.text.split(|c: char| !c.is_alphabetic()));
        is_label || names_answers || scene.profile.status.asking_row.matches(line.text)
    })
}

/// A script that prints a request with its line break, and then reads one key, leaves the cursor
/// on the next row. A server that offers shortcuts looks the same, but for its words.
pub(super) fn has_question_above_cursor(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let Some((last, (_, row))) = scene.lines.last().zip(scene.cursor) else { return false };
    let is_script = scene.facts.foreground().iter().all(|name| scene.is_script_or_shell(name));
    // A script that has made its terminal raw may look for keys between naps.
    let is_polling =
        is_script && scene.facts.tty.as_ref().is_some_and(|tty| tty.relayed == Some(true));
    let is_request = status.asking_row.matches(&line::unwrapped(scene, last.row))
        && !(has_event_loop(scene) && is_logged(last))
        || status.yes_no_row.matches(last.text) && !has_event_loop(scene)
        || (is_script || is_blocked(scene))
            && (last.text.ends_with([':', '：']) || status.names_key.matches(last.text));
    scene.facts.is_local()
        && (scene.facts.reading() != Some(false) || is_polling)
        && (last.row + 1..=last.row + 2).contains(&row)
        && scene.facts.alternate_screen != Some(true)
        && is_request
        && !status.idle_hint.matches(last.text)
        && !lists_shortcuts(scene)
}
