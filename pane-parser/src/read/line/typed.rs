//! This module splits the cursor's line into its question, a hint, and what has been typed.

use super::cursor_line::CursorLine;
use crate::read::head;
use crate::read::scene::Scene;
use crate::screen::{Cell, Colour};

/// The marks that prompt libraries draw between a question and its answer.
const SEPARATORS: &str = "›‣…»";

/// The signs with which scripts point from a question to its answer.
pub(super) const ARROWS: &str = "→⇒➜➔➤▶►👉";

/// Splits a line into its question, and what has been typed after that.
pub(super) fn split_typed<'t>(scene: &Scene, cursor_line: &'t CursorLine) -> (&'t str, &'t str) {
    let text = cursor_line.text.trim();
    if cursor_line.has_mark {
        let [question, _, typed] = split_marked(scene, cursor_line);
        return (question, typed);
    }
    // In `Press [Return] to go on`, the brackets hold a key and no default.
    let is_request = (scene.profile.status.waiting_line.find(text))
        .is_some_and(|request| !text[request.start()..].contains([':', '?']));
    if text.ends_with([':', '?', '>', '：']) || is_request {
        return (text, "");
    }
    if let Some(parts) = split_at_arrow(text) {
        return parts;
    }
    let mark = [": ", "? ", "> ", "] "].iter().filter_map(|mark| text.rfind(mark)).max();
    // A script may start its questions with an arrow or a tag. They end in a space, as an answer seldom
    // does.
    let is_lead = |at: &usize| {
        *at > 0 && text[..*at].chars().all(|c| c == '-' || c == '=')
            || text.starts_with('[') && text.find(']') == Some(*at)
    };
    match mark.filter(|at| !(is_lead(at) && cursor_line.text.ends_with(' '))) {
        Some(at) if !text.ends_with([']', ')', '|']) => {
            let rest = text[at + 2..].trim_start();
            // In `name: (demo) abc`, the default belongs to the question.
            let default = rest.find(") ").filter(|_| rest.starts_with('('));
            let (question, typed) =
                text.split_at(text.len() - rest.len() + default.map_or(0, |end| end + 1));
            (question.trim_end(), typed.trim_start())
        }
        _ => (text, ""),
    }
}

/// Splits a line such as `Name: ➜ demo`. Any other arrow with text behind it may be part of the
/// question, as in `Move a → b`.
fn split_at_arrow(text: &str) -> Option<(&str, &str)> {
    let (asked, rest) = text.split_once(|c| ARROWS.contains(c))?;
    let ends_question =
        asked.trim_end().ends_with([':', '?']) && !rest.contains([':', '?', ']', ')']);
    (ends_question || rest.is_empty()).then(|| (&text[..text.len() - rest.len()], rest.trim()))
}

/// Libraries colour their `?` mark or make the question bold. A printed line seldom has either.
pub(super) fn is_styled(scene: &Scene, cursor_line: &CursorLine) -> bool {
    let line = scene.lines[cursor_line.first_row];
    line.after("?❯").unwrap_or(line).style().bold || line.style().ink() != Default::default()
}

/// Returns the faint default or example behind a library's question.
pub(super) fn hint(scene: &Scene, cursor_line: &CursorLine) -> Option<String> {
    let [_, hint, _] = cursor_line.has_mark.then(|| split_marked(scene, cursor_line))?;
    let hint = hint.trim_matches(|c: char| c == ' ' || SEPARATORS.contains(c));
    (!hint.is_empty()).then(|| hint.to_owned())
}

/// Returns whether the hint has no style of its own.
pub(super) fn is_hint_plain(scene: &Scene, cursor_line: &CursorLine) -> bool {
    let line = scene.lines[cursor_line.last_row];
    let at = hint(scene, cursor_line).and_then(|hint| line.text.rfind(&hint));
    at.is_some_and(|at| line.skip(at).style() == Default::default())
}

/// Splits a line that starts with `? `. After that mark the question has one style, a default or a
/// hint is dim, and the rest is typed.
fn split_marked<'t>(scene: &Scene, cursor_line: &'t CursorLine) -> [&'t str; 3] {
    let is_mark = |own: char| "?❯".contains(own) || head::is_emoji(own);
    let text = cursor_line.text.trim_start().trim_start_matches(is_mark).trim();
    let rows = cursor_line.first_row..=cursor_line.last_row;
    let cells: Vec<_> = rows
        .flat_map(|row| scene.screen.cells(row))
        .filter(|cell| cell.character != ' ')
        .skip(1)
        .collect();
    let Some(first) = cells.first().filter(|_| is_styled(scene, cursor_line)) else {
        return [text, "", ""];
    };
    // A word of the question may have another colour, before the library's faint separator.
    let is_separator = |cell: &Cell| SEPARATORS.contains(cell.character) && cell.style.is_faint();
    let before = &cells[..cells.iter().position(is_separator).unwrap_or(0)];
    let is_asked = |cell: &Cell| cell.style == first.style;
    // Within a bold question, a word may have an underline or a colour too. An answer is not bold.
    let is_within = |cell: &&Cell| is_asked(cell) || first.style.bold && cell.style.bold;
    let last = (before.iter().rposition(is_asked))
        .or_else(|| cells[..cells.iter().take_while(is_within).count()].iter().rposition(is_asked));
    let asked = last.map_or(0, |last| last + 1);
    // A library leaves a space before the answer, so a mark that touches the question is its end.
    let is_end =
        |pair: &[Cell]| ":?".contains(pair[1].character) && pair[1].column == pair[0].column + 1;
    let asked = asked + usize::from(asked > 0 && cells.get(asked - 1..=asked).is_some_and(is_end));
    // A drawn caret stands on the first character of a placeholder.
    let is_hint = |Cell { character, style, .. }: &&Cell| {
        style.dim
            || style.foreground == Colour::Palette(8)
            || style.background != first.style.background
            || SEPARATORS.contains(*character)
    };
    let offset = |count: usize| {
        text.char_indices().filter(|(_, c)| *c != ' ').nth(count).map_or(text.len(), |(at, _)| at)
    };
    // An instruction may have no style, but has a wider gap before it, and a space or a colour behind.
    let plain = cells[asked..].iter().take_while(|cell| cell.style == Default::default()).count();
    let is_instruction = text[..offset(asked)].ends_with("  ")
        && (asked + plain < cells.len() || cursor_line.text.ends_with(' '));
    let hinted = match cells[asked..].iter().take_while(is_hint).count() {
        0 if is_instruction => plain,
        count => count,
    };
    let (start, end) = (offset(asked), offset(asked + hinted));
    // Some libraries do not dim a default or a count in brackets, but put a space behind it.
    let is_spaced = |close: &usize| {
        text[close + 1..].starts_with(' ')
            || close + 1 == text.len() && cursor_line.text.ends_with(' ')
    };
    let close = match text[end..].chars().next().filter(|_| hinted == 0) {
        Some('(') => text[end..].find(')'),
        Some('[') => text[end..].find("]:").map(|at| at + 1),
        _ => None,
    };
    let end = close.map(|at| end + at).filter(is_spaced).map_or(end, |close| close + 1);
    [text[..start].trim_end(), &text[start..end], text[end..].trim_start()]
}
