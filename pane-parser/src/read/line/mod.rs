//! This module reads a question with the cursor after it: `Continue? [y/N]`, `Password:`, `#?`.

mod asker;
mod awaited;
mod cursor_line;
mod entry;
mod entry_row;
mod keyed;
mod keys_in_labels;
mod letters;
mod listed_above;
mod may_wait;
mod menu;
mod menu_above;
mod menu_request;
mod notations;
pub(super) mod paragraph;
pub(super) mod row_below;
mod styled_keys;
mod suggestions;
mod table;
mod text;
mod typed;
pub(super) mod under_heading;
mod under_menu;
mod unsure;
mod wrapping;

use std::collections::BTreeSet;

use asker::is_sigil_asking;
pub(super) use asker::{
    LOG_ARROW, is_asked_by_shell, is_filter_reading, is_mark_under_question, is_marked_question,
    is_spinner_listening, may_follow_log, takes_further_line, waits_for_command,
};
pub(super) use awaited::read as read_awaited;
use cursor_line::{CursorLine, cursor_line};
pub(super) use may_wait::{may_wait_for_line, may_wait_under_question};
pub(super) use menu_above::follows_menu;
pub(super) use suggestions::{add_from_context, in_placeholder, suggestions};
pub(super) use text::SIGILS;
use typed::split_typed;
pub(super) use under_menu::ends_in_menu;
pub(super) use unsure::{is_open_question, read_unsure};
use wrapping::lines_above;
pub(super) use wrapping::unwrapped;

use super::scene::Scene;
use super::waiting;
use crate::prompt::{Choice, Kind, NeedsEnter, Prompt, Widget};
use crate::screen::Line;

/// A relay such as ssh waits on two files at once. So a script that is blocked on the terminal alone
/// is the program that asks, although it has set the terminal as a relay would.
fn is_script_blocked(scene: &Scene) -> bool {
    let is_script = |name: &String| {
        name == "script"
            || scene.profile.line.line_editors.matches(name)
                && !scene.profile.status.event_loops.matches(name)
    };
    scene.facts.reading() == Some(true) && scene.facts.foreground().iter().all(is_script)
}

/// Reads a line of a full-screen program that names its answers.
pub(super) fn read_keys_named_in(scene: &Scene, line: &Line) -> Option<Prompt> {
    // In a narrow pane, the list may start in a row that the program has filled.
    let has_start = |row: &usize| {
        let above = &scene.lines[*row];
        above.end() + 1 >= scene.width && keys_in_labels::has_marked_key(above.text)
    };
    let row = match (0..line.row).rev().take_while(has_start).last() {
        Some(first_row) => CursorLine {
            text: wrapping::joined(scene, first_row, line.row),
            first_row,
            ..CursorLine::of(line)
        },
        None => CursorLine::of(line),
    };
    read_keys(scene, row)
}

/// Reads answers that several rows name between them.
pub(super) fn read_keys_in_rows(scene: &Scene, lines: &[Line]) -> Option<Prompt> {
    let text = lines.iter().map(|line| line.text).collect::<Vec<_>>().join(" ");
    read_keys(scene, CursorLine { text, last_row: lines.last()?.row, ..CursorLine::of(&lines[0]) })
}

fn read_keys(scene: &Scene, row: CursorLine) -> Option<Prompt> {
    let mut prompt = letters::read(scene, &row, &[])?;
    let is_letter = |option: &Choice| option.word.as_ref().is_some_and(|word| word.len() == 1);
    let are_letters = prompt.options.iter().all(is_letter);
    // Some programs take the first letter of `yes`, and others want the word and an Enter.
    prompt.may_take_one_key = !are_letters;
    let initials: BTreeSet<_> =
        prompt.options.iter().map(|own| own.word.as_ref()?.chars().next()).collect();
    let is_known = scene.has_no_relay() || scene.has_own_name() && !scene.has_multiplexer();
    if !are_letters && (initials.len() < prompt.options.len() || !is_known) {
        return scene.reject("a full-screen program names whole words as its answers");
    }
    prompt.rows = row.first_row..row.last_row + 1;
    // Behind a relay, the full screen may be a terminal multiplexer's, with any prompt in it.
    let enter = match are_letters {
        true if scene.has_no_relay() => NeedsEnter::No,
        true => NeedsEnter::Unknown,
        false => match scene.facts.reading() {
            Some(true) => NeedsEnter::IfStillAsking,
            None if takes_words(scene) => NeedsEnter::IfStillAsking,
            Some(false) => NeedsEnter::NotReading,
            None => NeedsEnter::Unknown,
        },
    };
    prompt.widget = Widget::Line { text: row.text, enter };
    Some(prompt)
}

fn takes_words(scene: &Scene) -> bool {
    scene.facts.foreground().iter().any(|name| scene.profile.line.takes_words.matches(name))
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
    let is_script = is_sigil_asking(scene);
    let is_marked_question = is_marked_question(scene);
    if status.shell_prompt.matches(&cursor_line.text)
        && !(is_bare
            || is_script
            || is_marked_question
            || asker::hides_answer(scene)
            || cursor_line.has_mark && waiting::is_inline(scene))
    {
        return None;
    }
    if !cursor_line.has_mark && !cursor_line.below.is_empty() {
        return scene.reject("the cursor is not waiting at the end of the output");
    }
    // Where the signs are weak, the line must name its answers.
    let is_hidden = !cursor_line.has_mark && facts.cursor_visible == Some(false);
    let is_doubtful = (is_hidden || cursor_line.has_input_row) && !facts.waits_for_line();
    // No REPL has its prompt right under a question with a default.
    let is_under_default = cursor_line.text.contains("]: ") && asker::may_have_line_editor(scene);
    let mut above = lines_above(scene, cursor_line.first_row);
    menu::strip_tag(scene, &cursor_line, &mut above);
    let first_row = above.first().map_or(cursor_line.first_row, |(row, _)| *row);
    // A question with a blank row between it and the cursor may have been answered with Enter.
    let has_gap = scene.cursor.is_some_and(|(_, row)| row > cursor_line.last_row + 1)
        && cursor_line.below.is_empty()
        && !(cursor_line.has_mark && facts.line_mode() == Some(false));
    let mut prompt = if has_gap {
        under_menu::read(scene, &cursor_line, &mut above)?
    } else if is_bare && !is_marked_question {
        menu::read(scene, &cursor_line, &mut above)
            .or_else(|| is_script.then(|| text::read(scene, &cursor_line))?)?
    } else if is_doubtful {
        letters::read(scene, &cursor_line, &above)
            .filter(|p| !is_hidden || p.kind == Kind::Confirm)
            .or_else(|| is_under_default.then(|| text::read(scene, &cursor_line))?)?
    } else {
        menu::read_lettered(scene, &cursor_line, &mut above)
            .or_else(|| under_menu::read(scene, &cursor_line, &mut above))
            .or_else(|| letters::read(scene, &cursor_line, &above))
            .or_else(|| menu::read(scene, &cursor_line, &mut above))
            .or_else(|| text::read(scene, &cursor_line))?
    };
    if facts.waits_for_line() {
        scene.supports("a program is blocked until a line is typed");
    }
    // `Yes/No?` on a row of its own answers the row above, unless that has taken an answer itself, or
    // is an item of a list.
    let asks_nothing = |(_, text): &(usize, String)| {
        let is_item = text.starts_with(" - ") || entry::lettered_entry(text).is_some();
        (text.contains("]:") && !text.starts_with('[') || is_item) && !text.ends_with('?')
    };
    if prompt.question.is_empty() && above.last().is_some_and(asks_nothing) {
        prompt.question = whole_line(&cursor_line, &prompt);
    }
    if prompt.question.is_empty()
        || prompt.kind == Kind::Confirm && !prompt.question.contains(char::is_alphanumeric)
    {
        prompt.question =
            above.pop().map_or_else(|| whole_line(&cursor_line, &prompt), |(_, text)| text);
    }
    // A mark such as `>` says nothing, so the question is in the rows above it.
    if prompt.kind != Kind::Confirm
        && !prompt.question.contains(char::is_alphanumeric)
        && let Some(at) = asker::question_over_mark(scene, above.iter().map(|(_, text)| &**text))
    {
        prompt.question =
            above[at..].iter().map(|(_, text)| text.trim()).collect::<Vec<_>>().join(" ");
        above.truncate(at);
        if prompt.kind == Kind::Text {
            prompt.suggestions = suggestions(scene, &prompt.question);
        }
    }
    prompt.context = as_context(&above);
    add_from_context(scene, &mut prompt);
    let whole = &scene.profile.line.whole_when;
    prompt.context_hidden = whole.is_set() && !whole.matches(&prompt.context);
    prompt.rows =
        first_row..cursor_line.below.last().map_or(cursor_line.last_row, |line| line.row) + 1;
    // What follows the one key that a shell takes would land on its command line.
    prompt.may_take_one_key |=
        prompt.kind == Kind::Text && status.shell_asks.matches(cursor_line.text.trim_end());
    prompt.widget = widget_of(scene, cursor_line);
    Some(prompt)
}

/// Returns the line at whose end the cursor stands, whatever its words are.
pub(super) fn read_as_it_is(scene: &Scene) -> Option<Prompt> {
    scene.caret()?;
    // A full screen has no rows that wrap, and a status bar may fill the one above.
    let has_own_rows = scene.facts.alternate_screen == Some(true)
        || super::has_viewer(scene, scene.facts.foreground())
        || waiting::has_left_main_view(scene);
    if has_own_rows && scene.facts.line_mode() == Some(false) {
        let line = waiting::line_before_cursor(scene)?;
        let widget = full_screen_widget(scene, &line);
        return Some(Prompt {
            rows: line.row..line.row + 1,
            width: scene.width,
            widget,
            ..Prompt::default()
        });
    }
    let line = cursor_line(scene).filter(|line| !line.on_next_row && line.below.is_empty())?;
    let above = lines_above(scene, line.first_row);
    Some(Prompt {
        context: as_context(&above),
        rows: above.first().map_or(line.first_row, |(row, _)| *row)..line.last_row + 1,
        width: scene.width,
        widget: widget_of(scene, line),
        ..Prompt::default()
    })
}

/// A program that has stopped reading may be at work on the first character of an answer.
pub(super) fn full_screen_widget(scene: &Scene, line: &Line) -> Widget {
    let is_at_work = scene.facts.reading() == Some(false);
    let enter = if is_at_work { NeedsEnter::NotReading } else { NeedsEnter::IfStillAsking };
    Widget::Line { text: line.text.to_owned(), enter }
}

/// Returns the cursor's line without what has been typed on it.
fn whole_line(cursor_line: &CursorLine, prompt: &Prompt) -> String {
    let text = cursor_line.text.trim_end();
    text.strip_suffix(prompt.typed.as_deref().unwrap_or("")).unwrap_or(text).trim().to_owned()
}

fn as_context(above: &[(usize, String)]) -> String {
    let lines: Vec<&str> = above.iter().map(|(_, text)| text.as_str()).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

fn widget_of(scene: &Scene, cursor_line: CursorLine) -> Widget {
    let facts = scene.facts;
    let is_asker_known = scene.has_no_relay() || is_script_blocked(scene);
    let enter = match (facts.line_mode(), facts.echo(), facts.reading()) {
        (Some(true), ..) => NeedsEnter::Yes,
        // A line editor would do its own echoing, and so would ssh.
        (Some(false), Some(true), _) => NeedsEnter::No,
        // Prompt libraries redraw the line when they take an answer.
        _ if cursor_line.has_mark => NeedsEnter::IfStillAsking,
        (.., Some(false)) if is_asker_known => NeedsEnter::NotReading,
        _ if is_asker_known => NeedsEnter::IfStillAsking,
        _ => NeedsEnter::Unknown,
    };
    Widget::Line { text: cursor_line.text, enter }
}
