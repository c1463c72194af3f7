//! This module reads a line that takes any text, shown or not.

use super::asker::{hides_answer, is_at_plain_shell, is_sigil_asking, is_wordless};
use super::cursor_line::CursorLine;
use super::suggestions::suggestions;
use super::typed::{hint, is_hint_plain, is_styled, split_typed};
use crate::prompt::{Kind, Prompt};
use crate::read::head::join;
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen::{Colour, Line};

/// The characters that end the prompts of shells and REPLs.
pub(in crate::read) const SIGILS: [char; 5] = ['$', '#', '%', '>', '❯'];

pub(super) fn read(scene: &Scene, cursor_line: &CursorLine) -> Option<Prompt> {
    let facts = scene.facts;
    let wording = &scene.profile.line;
    let (question, typed) = split_typed(scene, cursor_line);
    // Behind a library's question, a request for Enter in brackets only says how to skip that.
    let is_aside =
        |at: usize| cursor_line.has_mark && question[..at].ends_with('(') && question.contains(':');
    let request = scene.profile.status.waiting_line.find(question);
    let may_take_text = question.ends_with(':')
        && (question.contains(" or ") || !scene.profile.status.only_pauses.matches(question));
    if request.is_some_and(|own| !is_aside(own.start())) && !may_take_text {
        return None;
    }
    let echo_is_off = facts.line_mode() == Some(true) && facts.echo() == Some(false);
    // Output without a last newline leaves the next shell prompt behind it: `Name: $ `.
    let last_word = cursor_line.text.trim_end().rsplit(' ').next().unwrap_or("");
    if cursor_line.text.ends_with(' ')
        && last_word.ends_with(SIGILS)
        && !hides_answer(scene)
        && !is_sigil_asking(scene)
        && !(typed.is_empty() && last_word.ends_with('>') && wording.asks.matches(question))
        || facts.echo() == Some(true) && is_wordless(scene)
    {
        return scene.reject("the line ends like the prompt of a shell or a REPL");
    }
    // A library says in red or magenta why it has refused an answer.
    let is_red = |line: &Line| matches!(line.style().foreground, Colour::Palette(1 | 5 | 9));
    // A caret that blinks is not in every capture, but key hints under the field are.
    let has_caret = || {
        facts.cursor_visible == Some(true)
            || has_drawn_caret(scene, cursor_line)
            || has_hidden_caret(scene, cursor_line)
            || matches!(&cursor_line.below[..], [hint] if scene.is_hint(hint) && hint.row > cursor_line.last_row + 1)
    };
    let is_refused =
        cursor_line.has_mark && cursor_line.below.first().is_some_and(is_red) && has_caret();
    let below = if is_refused { &[] } else { &cursor_line.below[..] };
    if below.len() > 2 || below.iter().any(|line| line.after("❯›>»◯◉○●").is_some()) {
        return scene.reject("a list that could not be read follows the question");
    }
    let is_masked = wording.masked.matches(&cursor_line.text)
        || cursor_line.below.iter().any(|line| wording.masked.matches(line.text));
    let ends_as_question = without_default(question).ends_with([':', '?', '：'])
        || question.ends_with(']') && scene.profile.status.request.matches(&format!("{question}:"));
    let names_secret = scene.asks_for_secret(question)
        && facts.echo() != Some(true)
        && (ends_as_question || cursor_line.has_mark);
    let is_secret = echo_is_off || is_masked || names_secret;

    // An event loop that offers a key of its own keeps a status row, and edits no line.
    let is_status = || {
        facts.only_listens()
            && !typed.is_empty()
            && scene.bottom(3).any(|line| scene.profile.status.idle_hint.matches(line.text))
    };
    let is_asking = if cursor_line.on_next_row {
        // A script may list the answers between its question and the cursor.
        let has_question = || {
            scene.bottom(3).any(|line| line.text.ends_with(['?', '？']) || line.text.contains("? "))
        };
        let asks_for_text = || {
            let mut paragraph = scene.lines.iter().rev().take_while(|l| !l.is_blank()).take(4);
            paragraph.any(|line| wording.says_to_type.matches(line.text))
                && !scene.bottom(4).any(|line| scene.profile.status.idle_hint.matches(line.text))
                && !waiting::is_server(scene)
        };
        facts.waits_for_line()
            && typed.is_empty()
            && (ends_as_question
                || asks_for_text()
                || facts.has_only_scripts()
                    && (has_question() || scene.profile.status.request.matches(question)))
    } else if echo_is_off || question.ends_with(SIGILS) && is_sigil_asking(scene) {
        true
    } else if facts.waits_for_line() {
        ends_as_question || !is_at_plain_shell(scene)
    } else if cursor_line.has_mark {
        is_styled(scene, cursor_line)
            && (is_masked || has_caret() && below.iter().all(|l| l.col == 0))
    } else if scene.profile.status.busy.matches(question)
        || wording.not_typed.matches(typed)
        || is_status()
    {
        false
    } else {
        let is_worded = without_default(question).trim_end_matches([':', ' ']).ends_with('?')
            || wording.asks.matches(question)
            || facts.reading() == Some(true);
        let has_cursor = scene.cursor.is_some()
            && (cursor_line.text.ends_with(' ')
                || !typed.is_empty()
                // OpenSSL puts no space behind its default.
                || question.ends_with("]:") && question.contains(" [")
                || super::is_script_blocked(scene));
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
        suggestions: match is_secret {
            true => Vec::new(),
            false => suggestions(scene, question),
        },
        typed: Some(typed.to_owned()),
        is_hint_plain: !is_refused && is_hint_plain(scene, cursor_line),
        hint: match is_refused {
            true => Some(
                join(scene, &cursor_line.below)
                    .trim_start_matches(['>', '›', '»', '▸', ' '])
                    .to_owned(),
            ),
            false => hint(scene, cursor_line),
        },
        ..Prompt::default()
    })
}

/// Returns a question such as `name: (demo)` without the brackets at its end, which hold a default or a list
/// of answers.
pub(super) fn without_default(mut question: &str) -> &str {
    let start_of_bracket = |text: &str| match text.chars().next_back()? {
        ')' => text.rfind('('),
        ']' => text.rfind('['),
        _ => None,
    };
    while let Some(start) = start_of_bracket(question) {
        question = question[..start].trim_end();
    }
    question
}

/// A library that hides the cursor draws one cell with a background in its place.
fn has_drawn_caret(scene: &Scene, cursor_line: &CursorLine) -> bool {
    let line = scene.lines[cursor_line.last_row];
    let page = line.style().backdrop();
    let end = line.end();
    let cells = scene.screen.cells(line.row).filter(|cell| cell.column <= end + 1);
    let drawn = cells.filter(|cell| cell.style.backdrop() != page).count();
    // Behind a full row, the caret is alone on the next.
    let is_wrapped = end + 1 >= scene.width && line.row + 1 < scene.screen.height();
    let next = is_wrapped.then(|| scene.screen.line(line.row + 1)).filter(Line::is_blank);
    drawn == 1
        || drawn == 0
            && [line].into_iter().chain(next).any(|own| own.style_after().backdrop() != page)
}

/// A program may have hidden the cursor for its own output, and leave it hidden in its library's field.
/// A list would have its rows under the question, and a toggle its colours or gaps behind it.
fn has_hidden_caret(scene: &Scene, cursor_line: &CursorLine) -> bool {
    let line = scene.lines[cursor_line.last_row];
    let is_plain = |at: usize| {
        let typed = line.skip(at + '›'.len_utf8());
        typed.styles().all(|(_, own)| own == Default::default())
            && typed.segments().count() <= 1
            && !typed.text.contains(" / ")
    };
    scene.facts.reading() == Some(true)
        && cursor_line.below.is_empty()
        && scene.cursor.is_some_and(|(column, row)| row == line.row && column >= line.end())
        && line.text.find('›').is_some_and(is_plain)
}
