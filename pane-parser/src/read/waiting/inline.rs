//! This module decides whether a program that takes keys under the shell's output waits for a
//! person. Where it has left its cursor says how plain its question must be.

use super::{
    STATUS_LINES, has_input_box, is_blocked, is_logged, is_script_waiting, is_shell_script_editing,
    is_shell_script_waiting, is_work,
};
use super::{has_cursor_above_end, line_before_cursor, lists_shortcuts, may_only_listen};
use crate::read::item::Item;
use crate::read::scene::Scene;
use crate::read::{head, line};
use crate::screen::Line;

/// A prompt takes at most this many lines, and a plain question stands in fewer.
const PROMPT_LINES: usize = 20;
const QUESTION_LINES: usize = 3;
/// The prompt of a shell or a REPL has fewer words.
const REQUEST_WORDS: usize = 3;

pub(super) fn sign(scene: &Scene) -> Option<&'static str> {
    let facts = scene.facts;
    if line_before_cursor(scene).is_some_and(|own| is_question(scene, &own)) {
        return Some("a program takes keys, and its cursor follows a question");
    }
    let (column, row) = scene.cursor.filter(|_| scene.is_local())?;
    let may_read = facts.reading() != Some(false);
    if may_read && has_cursor_behind_label(scene) {
        return Some("a program takes keys, and its cursor follows a label");
    }
    let (waits, sign) = if facts.cursor_visible == Some(false) {
        (has_any_mark(scene), "a program takes keys, and hides its cursor under a question")
    } else if column == 0 && row >= scene.lines.len() && is_shell_script_waiting(scene) {
        (!shows_work(scene), "a script is blocked until a key is pressed")
    } else if column == 0 && row >= scene.lines.len() {
        // A script that has made its terminal raw may look for keys between naps.
        let may_poll = facts.has_only_scripts() && facts.is_relayed();
        (
            (may_read || may_poll) && has_question_above_cursor(scene),
            "a program takes keys, and has printed a question",
        )
    } else {
        (
            may_read && has_cursor_in_question(scene, row),
            "a program takes keys, and its cursor is in a question",
        )
    };
    (waits && !has_input_box(scene) && !is_pager(scene)).then_some(sign)
}

/// A program may page its output itself, and stay under the shell's.
fn is_pager(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    scene.bottom(1).any(|own| own.row + 1 == scene.height() && status.viewer_row.matches(own.text))
}

/// Returns whether a prompt library seems to be open, by the screen alone. Behind a relay, a program
/// that only prints may hide its cursor too, so the signs must be plainer than in `sign`.
pub(super) fn has_widget(scene: &Scene) -> bool {
    let (Some((column, row)), Some(last)) = (scene.cursor, scene.lines.last()) else {
        return false;
    };
    let is_request =
        |text: &str| scene.profile.status.starts_request.matches(text) && text.contains(':');
    let asks = |line: &Line| {
        is_question(scene, line) && !is_logged(line)
            || scene.profile.dialog.choice_hint.matches(line.text)
            // A build's log has rows that start with `>` or a bullet.
            || line.after("❯›»").is_some()
            || is_option_in_box(scene, line)
            || line.row == last.row && is_request(line.text)
            || line.after("┃│").is_some_and(|own| own.after(">").is_some())
    };
    let is_command = |line: &Line| {
        scene.profile.status.shell_prompt.matches(line.whole_row()) && !Item::parse(*line).pointer
    };
    let waits = match scene.facts.cursor_visible {
        Some(false) => {
            scene.bottom(PROMPT_LINES).take_while(|own| !is_command(own)).any(asks)
                && has_any_mark(scene)
        }
        _ if row < last.row || row == last.row && column < last.least_end() => {
            has_cursor_in_question(scene, row)
        }
        // An answer takes the cursor to the start of the next row.
        _ => {
            column > 0
                && (scene.bottom(QUESTION_LINES).any(head::is_library_question)
                    && has_open_question(scene, row)
                    || is_under_emoji(scene, row))
        }
    };
    waits && !has_input_box(scene) && !is_pager(scene)
}

fn is_question(scene: &Scene, line: &Line) -> bool {
    let status = &scene.profile.status;
    let text = line::unwrapped(scene, line.row);
    status.asking_row.matches(line.text)
        || status.asking_row.matches(&text)
        || status.yes_no_row.matches(&text)
}

fn is_option(scene: &Scene, line: &Line) -> bool {
    let item = Item::parse(*line);
    item.pointer || item.tick.is_some() || scene.profile.dialog.choice_hint.matches(line.text)
}

/// An input box has a pointer too, but a caret, and no other row at its text's column.
fn is_option_in_box(scene: &Scene, line: &Line) -> bool {
    let inside = |row: usize| scene.lines.get(row)?.after("│┃║");
    let Some(item) = inside(line.row).map(Item::parse) else { return false };
    let beside = [line.row.wrapping_sub(1), line.row + 1];
    item.pointer
        && beside.into_iter().filter_map(inside).any(|own| own.col == item.body.col)
        && !scene.screen.cells(line.row).any(|cell| cell.style.inverse)
}

fn shows_work(scene: &Scene) -> bool {
    scene.bottom(STATUS_LINES).any(|line| is_work(scene, line))
}

/// A program that only prints has no need to hide its cursor, so the faintest sign will do, unless
/// work has been printed under it.
fn has_any_mark(scene: &Scene) -> bool {
    let may_read = scene.facts.reading() != Some(false);
    let may_be_server = !is_blocked(scene) || scene.facts.only_listens();
    // A task runner points at a row too, under the tasks that it has done.
    let has_tasks = scene.bottom(PROMPT_LINES).any(|line| line.after("✔✓").is_some());
    // The caret on a placeholder may blink.
    let has_placeholder = |line: &Line| {
        scene.profile.status.starts_request.matches(line.text)
            && line.text.contains(": ")
            && line.last_style().is_faint()
    };
    // A status such as `Select queries 120` ends in its figure.
    let is_heading = |line: &Line| {
        let words = scene.profile.dialog.asks_for_choice.find(line.text);
        line.style().bold
            && words.is_some_and(|own| own.start() == 0)
            && !line.text.ends_with(char::is_numeric)
    };
    let may_ask = |line: &&Line| {
        (line.text.ends_with(['?', '？'])
            || line.text.contains("? ")
            || line.text.ends_with(':') && may_read
            || has_placeholder(line))
            && !(is_logged(line) && may_be_server)
            || scene.is_hint(line)
            || is_heading(line)
            || (is_option(scene, line) || is_option_in_box(scene, line)) && !has_tasks
            || line.after("◆▲").is_some()
            || line.after("┃").is_some_and(|own| own.after(">").is_some())
    };
    // One that does not read just now may look for keys between naps, so its sign must be near.
    let reach = if may_read { PROMPT_LINES } else { QUESTION_LINES };
    let is_note = |line: &Line| {
        scene.profile.line.note.matches(line.text.trim_start_matches(|c: char| !c.is_alphabetic()))
    };
    let mark = scene.bottom(reach).filter(|line| !is_note(line)).find(may_ask);
    let is_at_prompt = scene.facts.reading() == Some(true) && has_cursor_above_end(scene);
    let has_work = |from: usize| scene.lines[from..].iter().any(|line| is_work(scene, line));
    mark.is_some_and(|own| is_at_prompt || !has_work(own.row))
        || has_open_question(scene, scene.lines.len())
}

/// A server that offers shortcuts leaves its cursor under its output too, so the words must ask.
pub(in crate::read) fn has_question_above_cursor(scene: &Scene) -> bool {
    let status = &scene.profile.status;
    let Some((last, (_, row))) = scene.lines.last().zip(scene.cursor) else { return false };
    let listens = may_only_listen(scene);
    let is_timed = || scene.bottom(STATUS_LINES).any(|own| status.timed_pause.matches(own.text));
    let is_request = last.text.ends_with([':', '：']) && !is_timed()
        || status.names_key.matches(last.text)
        || scene.profile.line.says_to_type.matches(last.text);
    let has_menu = || {
        scene.profile.dialog.choice_hint.matches(last.text)
            || scene
                .bottom(PROMPT_LINES)
                .take_while(|own| own.col > 0)
                .any(|own| is_option(scene, own))
    };
    row <= last.row + 2
        && !status.idle_hint.matches(last.text)
        && !lists_shortcuts(scene)
        && (is_question(scene, last) && !(listens && is_logged(last))
            || is_request
                && !listens
                && !status.watching.matches(&line::unwrapped(scene, last.row))
            || line::follows_menu(scene)
            || line::ends_in_menu(scene) && !shows_work(scene)
            || has_menu() && !shows_work(scene)
            || scene.facts.reading() == Some(true) && has_open_question(scene, row))
}

/// A prompt library gives the terminal its line mode back once it has an answer. Until then its
/// question is open, whatever has been printed under it.
fn has_open_question(scene: &Scene, row: usize) -> bool {
    let is_open = |line: &&Line| {
        line.row <= row
            && head::is_library_question(line)
            && line.styles().any(|(_, style)| style != Default::default())
    };
    let question = since_command(scene).find(is_open);
    // An indented row is one of its options, whatever that says.
    let is_output = |line: &Line| line.col == 0 && is_work(scene, line);
    question.is_some_and(|own| !scene.lines[own.row + 1..].iter().any(is_output))
}

fn since_command<'s, 'a>(scene: &'s Scene<'a>) -> impl Iterator<Item = &'s Line<'a>> {
    let is_command = |own: &Line| scene.profile.status.shell_prompt.matches(own.whole_row());
    scene.bottom(PROMPT_LINES).take_while(move |own| !is_command(own))
}

/// Output ends in a line break, so a cursor that rests in text is where an answer goes.
fn has_cursor_in_question(scene: &Scene, row: usize) -> bool {
    // A list keeps the cursor on any of its rows, or on its question.
    let is_in_list = row + 1 < scene.lines.len();
    let reach = if is_in_list { PROMPT_LINES } else { QUESTION_LINES };
    let mut above = since_command(scene).filter(|own| own.row <= row).take(reach);
    let asks = |line: &Line| {
        is_question(scene, line)
            || scene.profile.status.request.matches(line.text)
            || is_option(scene, line)
    };
    // Anything may have been printed above the prompt of a REPL. That has a name, except in Node.js.
    let runs_no_script = scene.facts.foreground().last().is_some_and(|name| name == "node")
        && !scene.facts.has_node_script();
    let is_repl = scene.lines.get(row).is_some_and(|own| {
        own.text.ends_with(line::SIGILS)
            && (own.text.contains(char::is_alphabetic) || runs_no_script)
    });
    // A list that can be searched has its options under the mark of its search.
    let has_options = scene.is_started_by_script()
        && scene.lines.get(row).is_some_and(|own| own.after(">❯›").is_some())
        && scene.lines.iter().skip(row + 1).any(|own| is_option(scene, own));
    has_open_question(scene, row)
        || is_under_request(scene, row)
        || is_under_emoji(scene, row)
        || (above.any(asks) || has_options) && !is_repl && !shows_work(scene)
        || line::follows_menu(scene)
}

/// A prompt library may take the answer on an indented row of its own. A REPL indents the row under
/// a colon too, so the words must ask.
fn is_under_request(scene: &Scene, row: usize) -> bool {
    let status = &scene.profile.status;
    let Some(last) = scene.lines.last().filter(|own| own.text.ends_with(':')) else { return false };
    let text = line::unwrapped(scene, last.row);
    (last.row + 1..=last.row + 2).contains(&row)
        && scene.facts.reading().unwrap_or(scene.has_no_relay())
        && status.names_key.matches(&text)
        && !status.shell_prompt.matches(&text)
}

/// Returns whether the cursor's row is the empty one under a question that starts with an emoji.
fn is_under_emoji(scene: &Scene, row: usize) -> bool {
    scene.lines.last().is_some_and(|last| last.row + 1 == row && head::is_bold_behind_emoji(last))
}

/// The cursor may also rest behind the prompt of a REPL, a command that is being typed, or a status.
fn has_cursor_behind_label(scene: &Scene) -> bool {
    let Some((column, row)) = scene.visible_cursor() else { return false };
    let Some(line) = scene.lines.get(row).filter(|own| column >= own.least_end()) else {
        return false;
    };
    let text = line::unwrapped(scene, row);
    let text = text.trim_start_matches(['-', '>', ' ']);
    let words = text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
    let has_mark = text.contains(": ") || text.contains("? ");
    let has_command = text.contains("> ") && !text.contains(" <")
        || text.contains("$ ")
        || scene.profile.status.shell_prompt.matches(text);
    // A countdown and a shell script's REPL set the terminal as `read -e` does. But a countdown shows a
    // figure, and a REPL's prompt ends in a sign.
    let is_edited_answer = is_shell_script_editing(scene)
        && text.trim_end_matches('.').ends_with(char::is_alphabetic)
        && !text.contains(char::is_numeric);
    // A REPL that is a script edits its line with a library, and is never simply blocked.
    let is_script = is_script_waiting(scene) || is_edited_answer;
    // A status has its figure right behind its label, where a question has its default in brackets.
    let is_status =
        || text.split_once(": ").is_some_and(|(_, rest)| rest.starts_with(char::is_numeric));
    // The prompt of a REPL may end in `›` too, but is not indented.
    let is_label = if text.ends_with([':', '：', '?', '=']) || text.ends_with('›') && line.col > 0
    {
        words > 0
    } else if text.ends_with([')', ']', '>']) {
        (has_mark || words >= REQUEST_WORDS) && !is_status()
            || is_script
            || scene.has_yes_and_no(text.split(|c: char| !c.is_alphabetic()))
    } else {
        // A program at work may offer keys too, but Enter is not among them.
        let names_keys = || {
            let keys = || line::suggestions(scene, text.trim_end_matches('-'));
            scene.is_started_by_script() && keys().iter().any(|own| own.text.is_empty())
        };
        !may_only_listen(scene)
            && (names_keys()
                || !is_work(scene, line)
                    && (has_mark
                        || is_script && words > 0
                        || words >= REQUEST_WORDS && is_blocked(scene)))
    };
    // A REPL greets with the way to its help.
    let is_greeted = text.ends_with('>')
        && scene.bottom(2).any(|own| scene.profile.status.idle_hint.matches(own.text));
    is_label && !has_command && !is_greeted && !scene.has_only_shells()
}
