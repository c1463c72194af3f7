//! A line that takes any text, shown or not.

use super::asking::{Asking, is_styled, split_typed};
use super::{is_at_plain_shell, is_script_reading};
use crate::prompt::{Kind, Prompt};
use crate::read::scene::Scene;

/// How the prompts of shells and REPLs end.
pub(super) const SIGILS: [char; 5] = ['$', '#', '%', '>', '❯'];

pub(super) fn read(scene: &Scene, asking: &Asking) -> Option<Prompt> {
    let (facts, wording) = (scene.facts, &scene.profile.line);
    let (question, typed) = split_typed(scene, asking);
    if scene.profile.status.waiting_line.matches(question) && !question.ends_with(':') {
        return None;
    }
    // Output without a last newline leaves the next shell prompt behind it: `Name: $ `.
    let last_word = asking.text.trim_end().rsplit(' ').next().unwrap_or("");
    if asking.text.ends_with(' ')
        && last_word.ends_with(SIGILS)
        && !is_script_reading(facts)
        && !(typed.is_empty() && last_word.ends_with('>') && wording.asks.matches(question))
    {
        return scene.reject("the line ends like the prompt of a shell or a REPL");
    }
    if asking.below.len() > 2 || asking.below.iter().any(|line| line.after("❯›>»◯◉○●").is_some())
    {
        return scene.reject("a list that could not be read follows the question");
    }
    let is_masked = wording.masked.matches(&asking.text)
        || asking.below.iter().any(|line| wording.masked.matches(line.text));
    let echo_is_off = facts.line_mode() == Some(true) && facts.echo() == Some(false);
    let ends_as_question = without_default(question).ends_with([':', '?', '：']);
    let names_secret = wording.secret.matches(question)
        && facts.echo() != Some(true)
        && (ends_as_question || asking.has_mark);
    let is_secret = echo_is_off || is_masked || names_secret;

    let is_asking = if asking.on_next_row {
        facts.waits_for_line() && ends_as_question && typed.is_empty()
    } else if echo_is_off {
        true
    } else if facts.waits_for_line() {
        ends_as_question || !is_at_plain_shell(scene)
    } else if asking.has_mark {
        let has_caret = facts.cursor_visible == Some(true) || has_drawn_caret(scene, asking);
        is_styled(scene, asking)
            && (is_masked || has_caret && asking.below.iter().all(|l| l.col == 0))
    } else if scene.profile.status.busy.matches(question) || wording.not_typed.matches(typed) {
        false
    } else {
        let is_worded = question.ends_with('?')
            || wording.asks.matches(question)
            || facts.reading() == Some(true);
        let has_cursor =
            scene.cursor.is_some() && (asking.text.ends_with(' ') || !typed.is_empty());
        ends_as_question
            && question.len() > 2
            && (is_secret && typed.chars().all(|c| c == '*') || is_worded && has_cursor)
    };
    if !is_asking {
        return scene.reject("nothing says that the cursor's line is a question");
    }
    scene.supports("the cursor stands after a question");
    Some(Prompt {
        kind: if is_secret { Kind::Secret } else { Kind::Text },
        question: question.to_owned(),
        typed: Some(typed.to_owned()),
        ..Prompt::default()
    })
}

/// `name: (demo)` without the value that Enter alone would give.
fn without_default(question: &str) -> &str {
    let start = question.rfind(['(', '[']).filter(|_| question.ends_with([')', ']']));
    start.map_or(question, |start| question[..start].trim_end())
}

/// A library that hides the cursor draws one cell with a background in its place.
fn has_drawn_caret(scene: &Scene, asking: &Asking) -> bool {
    let line = scene.lines[asking.last_row];
    let (page, end) = (line.style().backdrop(), line.end());
    let cells = scene.screen.cells(line.row).filter(|cell| cell.column <= end + 1);
    let drawn = cells.filter(|cell| cell.style.backdrop() != page).count();
    drawn == 1 || drawn == 0 && line.style_after().backdrop() != page
}
