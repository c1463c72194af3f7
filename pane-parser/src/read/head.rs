//! This module reads the question and the context, which stand above the options.

use super::region::{Frame, Region};
use super::scene::Scene;
use super::tail::Tail;
use crate::prompt::Prompt;
use crate::screen::Line;

/// The number of rows that the context reaches up where nothing marks the top of the dialog.
const UNMARKED_ROWS: usize = 40;

/// Returns a prompt without options, from the lines before index `end` and the `tail` below them.
pub(super) fn read(scene: &Scene, region: &Region, end: usize, tail: &Tail) -> Prompt {
    let dialog = &scene.profile.dialog;
    let (start, has_top) = top(scene, region, end);
    let is_marker = |line: &Line| {
        line.is_blank()
            || scene.profile.options.more_above.matches(line.text)
            || dialog.search.matches(line.text)
            || dialog.position.matches(line.text)
            || (line.style().dim || line.first() == Some('('))
                && dialog.trailer.find(line.text).is_some_and(|hint| hint.start() == 0)
    };
    let lines = &region.lines[start..end];
    let lines = &lines[..lines.iter().rposition(|line| !is_marker(line)).map_or(0, |i| i + 1)];
    let lines = &lines[lines.iter().position(|line| !line.is_blank()).unwrap_or(0)..];

    let tabs = tab_bar(scene, region, lines).unwrap_or(0..0);
    let body = &lines[tabs.end..];
    let asked = question_lines(scene, region, body, region.lines[..end].last());
    let question = join(scene, &body[asked.clone()]);
    let question = question.trim_start_matches(['?', '◆', '▲', '●', '△', '>', '❯', ' ']);

    let mut context = tab_names(&lines[..tabs.start], &lines[tabs]);
    // A question that is one line of a longer paragraph stays there too, so that it reads on.
    // A library's question does not, since its key hints go away at the first key.
    let stands_alone = body.get(asked.end).is_none_or(Line::is_blank)
        || asked.start == 0
        || body.get(asked.start).is_some_and(has_question_mark);
    let kept = body.iter().enumerate().filter(|(i, _)| !(stands_alone && asked.contains(i)));
    write_block(&mut context, kept.map(|(_, line)| *line));

    let is_cut = |line: &Line| dialog.hidden.matches(unframed(*line).text);
    let is_above_screen = tail.lines.iter().any(|line| dialog.above_screen.matches(line.text));
    let context_hidden = !has_top
        || lines.iter().chain(&tail.lines).any(is_cut)
        || is_above_screen && scene.facts.scrollback.is_none()
        || is_at_height_limit(scene, region, start, end)
        || may_be_clipped(region, lines)
        || is_diff_folded(lines);
    if context_hidden {
        scene.against("part of the context is off screen");
    }
    let first_row = lines.first().or(region.lines.get(end)).map_or(0, |line| line.row);
    Prompt {
        question: question
            [..dialog.trailer.find(question).map_or(question.len(), |found| found.start())]
            .to_owned(),
        context,
        context_hidden,
        dismissible: dialog.dismiss.matches(&tail.footer),
        rows: first_row..tail.end_row,
        keys: scene.profile.keys,
        ..Prompt::default()
    }
}

/// Returns whether a line starts with the mark that prompt libraries put before a question.
pub(super) fn is_library_question(line: &Line) -> bool {
    line.text == "?" || has_question_mark(line) || line.text.starts_with("[?] ")
}

/// Returns whether a line starts with `? `, or with a faint pointer before bold words. The pointer of
/// a list or a shell is not faint. A program may also put an emoji in the place of its library's `?`.
pub(super) fn has_question_mark(line: &Line) -> bool {
    line.text.starts_with("? ")
        || line.style().dim && line.after("❯").is_some_and(|rest| rest.style().bold)
        || line.first().is_some_and(is_emoji) && has_open_separator(line)
}

/// Returns whether a line is bold behind an emoji, as a question of Copier is.
pub(super) fn is_bold_behind_emoji(line: &Line) -> bool {
    line.first().is_some_and(is_emoji) && line.last_style().bold
}

pub(super) fn is_emoji(character: char) -> bool {
    ('🌀'..='🫿').contains(&character)
}

/// Returns whether bold words lead to the faint sign that a library draws until it has its answer.
fn has_open_separator(line: &Line) -> bool {
    let rest = line.skip(line.first().map_or(0, char::len_utf8));
    let separator = rest.text.find(['›', '‣', '…']).map(|at| rest.skip(at));
    rest.style().bold && separator.is_some_and(|own| own.style().is_faint())
}

/// Returns the index of the dialog's first line, and whether its real start is on the screen.
pub(super) fn top(scene: &Scene, region: &Region, end: usize) -> (usize, bool) {
    match region.frame {
        Frame::Box { has_top } => return (0, has_top),
        Frame::Bar { .. } => return (0, true),
        Frame::Open => {}
    }
    let dialog = &scene.profile.dialog;
    let lines = &region.lines[..end];
    let is_divider = |index: usize| {
        let above = lines[..index].iter().rfind(|line| !line.is_blank());
        above.is_some_and(|line| dialog.inner_rule.matches(line.whole_row()))
    };
    for (index, line) in lines.iter().enumerate().rev().filter(|(_, line)| !line.is_blank()) {
        let row = line.whole_row();
        if dialog.top_kept.matches(row) {
            return (index, true);
        }
        if dialog.top.matches(row) && !is_divider(index) {
            let is_skipped = |l: &&Line| l.is_blank() || dialog.skip.matches(l.whole_row());
            return (index + 1 + lines[index + 1..].iter().take_while(is_skipped).count(), true);
        }
        // The rest of a long question may start with any sign.
        let mut full_rows = lines[..index]
            .iter()
            .rev()
            .take(UNMARKED_ROWS)
            .take_while(|own| own.end() >= scene.width);
        if !dialog.top.is_set()
            && line.col == 0
            && scene.profile.status.shell_prompt.matches(row)
            && !full_rows.any(is_library_question)
            && !(index + 1 == end && dialog.search.matches(row))
        {
            return (index, true);
        }
    }
    let reach = if dialog.top.is_set() { end } else { UNMARKED_ROWS };
    (end.saturating_sub(reach), !dialog.needs_top)
}

/// Returns whether a dialog that never grows past a set height has filled it.
fn is_at_height_limit(scene: &Scene, region: &Region, start: usize, end: usize) -> bool {
    let spare = region.lines[start..end].iter().rev().take_while(|line| line.is_blank()).count();
    let is_permission =
        region.lines[start..end].iter().any(|l| scene.profile.dialog.question.matches(l.text));
    scene.profile.dialog.max_rows.is_some_and(|limit| {
        let has_bar = region.frame != Frame::Open;
        // Without the bar, the blank rows at the top and the bottom are not counted.
        let height = region.lines.len() - start + if has_bar { 0 } else { 2 };
        is_permission && spare <= 2 && height >= limit.min(scene.screen.height().saturating_sub(2))
    })
}

/// A box that cuts its heading short may cut an indented block too, and without a mark. A row of
/// it that runs from margin to margin, give or take a space or a wide character, is suspect.
fn may_be_clipped(region: &Region, lines: &[Line]) -> bool {
    let (Frame::Box { .. }, Some((heading, rest))) = (region.frame, lines.split_first()) else {
        return false;
    };
    let fills_row = |line: &Line| {
        let margin = line.col - heading.col + 1;
        line.end() + margin + 1 >= region.right
    };
    heading.text.trim_end_matches(['←', ' ']).ends_with('…')
        && rest.iter().filter(|line| !line.is_blank() && line.col > heading.col).any(fills_row)
}

/// Returns whether a diff shows fewer changed lines than its heading counts, as in `(+9 -1)`.
fn is_diff_folded(lines: &[Line]) -> bool {
    let count = |line: &Line| {
        let (added, removed) =
            line.text.strip_suffix(')')?.rsplit_once("(+")?.1.split_once(" -")?;
        added.parse::<usize>().ok()?.checked_add(removed.parse().ok()?)
    };
    let is_change = |line: &&Line| {
        let (number, rest) = line.text.split_once(' ').unwrap_or_default();
        number.parse::<usize>().is_ok() && rest.trim_start().starts_with(['+', '-'])
    };
    lines
        .first()
        .and_then(count)
        .is_some_and(|count| lines.iter().filter(is_change).count() < count)
}

/// Returns the lines of a form's tab bar. The bar comes first, or under the heading of a box.
fn tab_bar(scene: &Scene, region: &Region, lines: &[Line]) -> Option<std::ops::Range<usize>> {
    let tabs = &scene.profile.dialog.tabs;
    let paragraph =
        |start: usize| Some(start..start + lines[start..].iter().position(Line::is_blank)?);
    if tabs.matches(lines.first()?.text) {
        return paragraph(0);
    }
    let has_heading = matches!(region.frame, Frame::Box { .. }) && lines.get(1)?.is_blank();
    let bar = has_heading.then(|| paragraph(2))??;
    tabs.matches(&join(scene, &lines[bar.clone()])).then_some(bar)
}

fn question_lines(
    scene: &Scene,
    region: &Region,
    lines: &[Line],
    above_options: Option<&Line>,
) -> std::ops::Range<usize> {
    let is_prose = |line: &Line| !line.is_blank() && !line.is_rule();
    let has_words = |line: &Line| line.text.contains(char::is_alphanumeric);
    // A question that is cut short at the edge has lost its mark.
    let is_cut = |line: &Line| line.text.ends_with('…') && line.end() + 4 >= region.right;
    let has_mark = |line: &Line| {
        let text = line.text;
        let is_code = line.before("│").is_some();
        !is_code && (text.ends_with(['?', '？']) || text.contains("? "))
    };
    let touches_options = above_options.is_some_and(is_prose);
    let index = (lines.iter().position(|line| region.is_step(line)))
        .or_else(|| lines.iter().position(|line| scene.profile.dialog.question.matches(line.text)))
        .or_else(|| match lines {
            [.., gap, last] if gap.is_blank() && is_cut(last) => Some(lines.len() - 1),
            _ => lines.iter().rposition(has_mark),
        })
        .or_else(|| is_described_title(region, lines).then_some(0))
        .or_else(|| {
            lines.iter().rposition(|l| has_words(l) && (touches_options || l.text.ends_with(':')))
        })
        .or_else(|| lines.iter().position(is_prose));
    let Some(index) = index else {
        return 0..0;
    };
    let starts_question = |line: &Line| line.after("?◆▲△").is_some();
    let flows = |at: usize| {
        let (line, next) = (&lines[at], &lines[at + 1]);
        is_prose(line)
            && is_prose(next)
            && (has_words(next) || next.text.is_ascii())
            && !starts_question(next)
            && !region.is_step(next)
            && line.after("│").is_some() == next.after("│").is_some()
            && (line.text == "?"
                || region.is_off_bar(next)
                || region.wraps(line, &unframed(*next), 4))
    };
    let start = (0..index).rev().take_while(|at| flows(*at)).last().unwrap_or(index);
    let end =
        (index..lines.len() - 1).take_while(|at| flows(*at)).last().map_or(index, |at| at + 1);
    start..end + 1
}

/// Returns whether a form's field has a bold title, and a description under it that is not bold.
fn is_described_title(region: &Region, lines: &[Line]) -> bool {
    region.frame == (Frame::Bar { closed: false })
        && lines.split_first().is_some_and(|(title, rest)| {
            title.style().bold && rest.iter().all(|own| !own.is_blank() && !own.style().bold)
        })
}

/// Joins the rows of one wrapped sentence.
pub(super) fn join(scene: &Scene, lines: &[Line]) -> String {
    let mut text = String::new();
    let mut previous: Option<&Line> = None;
    for line in lines {
        let mid_word = previous.is_some_and(|p| p.end() == scene.width && line.col == 0);
        if previous.is_some() && !mid_word {
            text.push(' ');
        }
        text.push_str(unframed(*line).text);
        previous = Some(line);
    }
    text
}

/// Returns the line without the gutter or the sides of an inner box.
fn unframed(line: Line) -> Line {
    match line.after("│") {
        Some(inner) => inner.before("│").unwrap_or(inner),
        None => line,
    }
}

/// Returns the heading, if any, and the tabs without the ticks that change as answers are given.
fn tab_names(heading: &[Line], tabs: &[Line]) -> String {
    let is_name = |word: &&str| !word.chars().all(|c| "←→│☐☒□■✓✔≡".contains(c));
    let names: Vec<&str> = tabs.iter().flat_map(|l| l.text.split(' ')).filter(is_name).collect();
    match heading.first() {
        Some(heading) => format!("{}\n\n{}", heading.text, names.join(" ")),
        None => names.join(" "),
    }
}

/// Appends lines as they are laid out, less their common indentation, frames and spare blank rows.
fn write_block<'a>(out: &mut String, lines: impl Iterator<Item = Line<'a>> + Clone) {
    let margin = lines.clone().filter(|line| !line.is_blank() && !line.is_rule());
    let margin = margin.map(|line| line.col).min().unwrap_or(0);
    let mut gap = true;
    for line in lines {
        let content = unframed(line);
        if content.is_blank() || line.is_rule() {
            gap = true;
            continue;
        }
        if !out.is_empty() {
            out.push_str(if gap { "\n\n" } else { "\n" });
        }
        let gutter = if content.col > line.col { line.col + 2 } else { margin };
        out.extend(std::iter::repeat_n(' ', content.col.saturating_sub(gutter)));
        out.push_str(content.text);
        gap = false;
    }
}
