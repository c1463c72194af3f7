//! A question with the cursor after it: `Continue? [y/N]`, `Password:`, `#?`.

mod letters;
mod menu;

use super::scene::Scene;
use crate::facts::Facts;
use crate::prompt::{Kind, NeedsEnter, Prompt, Widget};
use crate::screen::{Line, width};

const MAX_CONTEXT_LINES: usize = 60;
/// Programs that read the terminal as data, and never ask anything.
const FILTERS: [&str; 14] = [
    "cat", "tee", "wc", "sort", "grep", "sed", "awk", "tr", "bc", "dc", "jq", "nc", "head", "xargs",
];

pub(super) fn is_filter_reading(facts: &Facts) -> bool {
    facts.current_command.as_deref().is_some_and(|name| FILTERS.contains(&name))
}

/// The line that the cursor is on.
struct Asking<'a> {
    /// Its text up to the cursor, joined over the rows that it wraps to.
    text: String,
    first_row: usize,
    last_row: usize,
    /// The cursor has gone on to the start of the next row.
    on_next_row: bool,
    /// A prompt library's `? ` mark starts it.
    has_mark: bool,
    below: Vec<Line<'a>>,
}

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let facts = scene.facts;
    if facts.alternate_screen == Some(true) && !facts.waits_for_line() || is_filter_reading(facts) {
        return None;
    }
    let asking = asking(scene)?;
    if scene.profile.status.shell_prompt.matches(&asking.text) {
        return None;
    }
    if !asking.has_mark
        && (!asking.below.is_empty()
            || facts.cursor_visible == Some(false) && !facts.waits_for_line())
    {
        return scene.reject("the cursor is not waiting at the end of the output");
    }
    let mut above = lines_above(scene, asking.first_row);
    let mut prompt = letters::read(scene, &asking, &above)
        .or_else(|| menu::read(scene, &asking, &mut above))
        .or_else(|| text(scene, &asking))?;
    if facts.waits_for_line() {
        scene.supports("a program is blocked until a line is typed");
    }
    let enter = match (facts.line_mode(), facts.echo(), facts.reading()) {
        (Some(true), ..) => NeedsEnter::Yes,
        // A line editor would do its own echoing, and so would ssh.
        (Some(false), Some(true), _) => NeedsEnter::No,
        _ => NeedsEnter::Unknown,
    };
    let first_row = above.first().map_or(asking.first_row, |(row, _)| *row);
    let context: Vec<&str> = above.iter().map(|(_, text)| text.as_str()).collect();
    prompt.context = context.join("\n").trim_matches('\n').to_owned();
    let whole = &scene.profile.line.whole_when;
    prompt.context_hidden = whole.is_set() && !whole.matches(&prompt.context);
    prompt.rows = first_row..asking.below.last().map_or(asking.last_row, |line| line.row) + 1;
    prompt.widget = Widget::Line { text: asking.text, enter };
    Some(prompt)
}

fn asking<'a>(scene: &Scene<'a>) -> Option<Asking<'a>> {
    let last = scene.lines.last()?;
    let (x, y) = scene.cursor.unwrap_or((last.end() + 1, last.row));
    let on_next_row = x == 0 && y == last.row + 1;
    let mut last_row = if on_next_row { last.row } else { y };
    // The cursor may be alone on a row, behind a question that fills the one above.
    if last_row == last.row + 1 && last.end() + 1 >= scene.width {
        last_row = last.row;
    }
    let line = scene.lines.get(last_row).filter(|line| !line.is_blank())?;
    // A library that hides the cursor leaves it under the question, on its hint or its options.
    let marked = |row: &usize| scene.screen.row(*row).starts_with("? ");
    let first_row = start_of_line(scene, last_row);
    let has_mark = marked(&first_row);
    let is_at_end = last_row != y || x >= line.end();
    if !is_at_end && !has_mark {
        return None;
    }
    let mut text = joined(scene, first_row, last_row);
    if last_row == y && x > line.end() {
        text.push(' ');
    }
    let below =
        scene.lines[last_row + 1..].iter().filter(|line| !line.is_blank()).copied().collect();
    let on_next_row = on_next_row && line.end() + 1 < scene.width;
    Some(Asking { text, first_row, last_row, on_next_row, has_mark, below })
}

/// Whether the terminal has wrapped this row. A space in its last cell is not captured.
fn is_wrapped(scene: &Scene, row: usize) -> bool {
    let line = &scene.lines[row];
    scene.facts.cols.is_some_and(|cols| line.end() + 1 >= cols) && !line.is_rule()
}

fn start_of_line(scene: &Scene, last_row: usize) -> usize {
    (0..last_row).rev().take_while(|row| is_wrapped(scene, *row)).last().unwrap_or(last_row)
}

fn joined(scene: &Scene, first_row: usize, last_row: usize) -> String {
    let mut text = String::new();
    for row in first_row..=last_row {
        let part = scene.screen.row(row);
        text.push_str(part);
        // A wide character that does not fit leaves the last cell empty too.
        let next_is_wide = scene
            .screen
            .row(row + 1)
            .chars()
            .next()
            .is_some_and(|c| width(c.encode_utf8(&mut [0; 4])) > 1);
        if row < last_row && width(part) < scene.width && !next_is_wide {
            text.push(' ');
        }
    }
    text
}

/// The output before the question, back to the command that started it: each line's first row,
/// and its text.
fn lines_above(scene: &Scene, mut end: usize) -> Vec<(usize, String)> {
    let mut lines = Vec::new();
    let limit = if scene.facts.scrollback.is_some() { usize::MAX } else { MAX_CONTEXT_LINES };
    while end > 0 && lines.len() < limit {
        let start = start_of_line(scene, end - 1);
        let text = joined(scene, start, end - 1);
        if scene.profile.dialog.top.matches(&text) {
            break;
        }
        // Diffs and comments start with the characters of a bare prompt too.
        let is_command = scene.profile.status.shell_prompt.matches(&text)
            && !text.starts_with(['#', '>', '.', '%', '+', '-', '<']);
        lines.push((start, text));
        if is_command {
            break;
        }
        end = start;
    }
    lines.reverse();
    lines
}

/// Splits a line into its question, and what has been typed after that.
fn split_typed<'t>(scene: &Scene, asking: &'t Asking) -> (&'t str, &'t str) {
    let text = asking.text.trim();
    if asking.has_mark {
        return split_marked(scene, asking);
    }
    if text.ends_with([':', '?', '>', '：']) {
        return (text, "");
    }
    let mark = [": ", "? ", "> ", "] "].iter().filter_map(|mark| text.rfind(mark)).max();
    match mark {
        Some(at) if !text.ends_with([']', ')']) => (&text[..=at], text[at + 2..].trim()),
        _ => (text, ""),
    }
}

/// After the `? ` mark the question is bold, a default or a hint is dim, and the rest is typed.
fn split_marked<'t>(scene: &Scene, asking: &'t Asking) -> (&'t str, &'t str) {
    let text = asking.text[1..].trim();
    let rows = asking.first_row..=asking.last_row;
    let cells: Vec<_> = rows
        .flat_map(|row| scene.screen.cells(row))
        .filter(|cell| cell.character != ' ')
        .skip(1)
        .collect();
    let Some(first) = cells.first().filter(|cell| cell.style.bold) else {
        return (text, "");
    };
    let asked = cells.iter().take_while(|cell| cell.style == first.style).count();
    let hinted = cells[asked..]
        .iter()
        .take_while(|cell| cell.style.dim || "›…»".contains(cell.character))
        .count();
    let offset = |count: usize| {
        text.char_indices().filter(|(_, c)| *c != ' ').nth(count).map_or(text.len(), |(at, _)| at)
    };
    (text[..offset(asked)].trim_end(), &text[offset(asked + hinted)..])
}

fn text(scene: &Scene, asking: &Asking) -> Option<Prompt> {
    let (facts, wording) = (scene.facts, &scene.profile.line);
    let (question, typed) = split_typed(scene, asking);
    if scene.profile.status.waiting_line.matches(question) && !question.ends_with(':') {
        return None;
    }
    if asking.below.len() > 2 || asking.below.iter().any(|line| line.after("❯›>»◯◉○●").is_some())
    {
        return scene.reject("a list that could not be read follows the question");
    }
    let is_masked = wording.masked.matches(&asking.text)
        || asking.below.iter().any(|line| wording.masked.matches(line.text));
    let echo_is_off = facts.line_mode() == Some(true) && facts.echo() == Some(false);
    let ends_as_question = question.ends_with([':', '?', '：']);
    let names_secret = wording.secret.matches(question)
        && facts.echo() != Some(true)
        && (ends_as_question || asking.has_mark);
    let is_secret = echo_is_off || is_masked || names_secret;

    let is_asking = if asking.on_next_row {
        facts.waits_for_line() && ends_as_question && typed.is_empty()
    } else if facts.waits_for_line() || echo_is_off {
        true
    } else if asking.has_mark {
        let is_bold = scene.lines[asking.first_row].skip(1).style().bold;
        is_bold
            && (is_masked
                || facts.cursor_visible == Some(true) && asking.below.iter().all(|l| l.col == 0))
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
