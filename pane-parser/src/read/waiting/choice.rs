//! This module finds the signs of a choice that no reader has understood. It need not know the
//! options, only that there are some, and that they are where the keys go.

use crate::read::item::{Item, Shape};
use crate::read::region::Region;
use crate::read::scene::Scene;
use crate::read::{buttons, highlight};
use crate::screen::{Line, Style};

/// How many lines from the bottom a choice may stand, and how far above it its question.
const CHOICE_REACH: usize = 30;
const QUESTION_REACH: usize = 16;
/// How many lines of description may stand between two options.
const SIBLING_REACH: usize = 6;

pub(super) fn is_shown(scene: &Scene) -> bool {
    let Some(region) = Region::find(scene) else { return false };
    let lines: Vec<Line> = region.lines.into_iter().filter(|line| !line.is_blank()).collect();
    has_options(scene, &lines[lines.len().saturating_sub(CHOICE_REACH + QUESTION_REACH)..])
}

fn has_options(scene: &Scene, lines: &[Line]) -> bool {
    let is_buttons = |line: &Line| has_answers(scene, line) || has_button_in_focus(line);
    // Only the lowest mark counts. Whatever stands above an input box's own mark is output.
    let Some(at) = (lines.len().saturating_sub(CHOICE_REACH)..lines.len()).rfind(|at| {
        let line = &lines[*at];
        is_buttons(line)
            || !scene.is_hint(line) && (is_marked(lines, *at) || is_highlighted(lines, *at))
    }) else {
        return false;
    };
    let options = if is_buttons(&lines[at]) { vec![at] } else { column_of(lines, at) };
    let (Some(&first), Some(&last)) = (options.first(), options.last()) else { return false };
    let has_input_below = lines[last..].iter().filter(|line| line.is_rule()).count() > 1
        || lines[last + 1..].iter().any(|line| is_command_line(scene, line))
        || scene
            .visible_cursor()
            .is_some_and(|(column, row)| row > lines[last].row + usize::from(column == 0));
    let wording = &scene.profile.options;
    let has_label = |pattern: &crate::profile::Pattern| {
        // A row of several columns is an entry in a table, such as a file that is called `yes`.
        let mut labels = options.iter().map(|at| Item::parse(lines[*at]).label);
        labels.any(|label| pattern.matches(label.text) && label.segments().count() < 3)
    };
    let above = &lines[first.saturating_sub(QUESTION_REACH)..first];
    let has_question = above.iter().any(|line| scene.profile.status.asking_row.matches(line.text))
        || above.last().is_some_and(|line| scene.profile.status.request.matches(line.text))
        || above.last().is_some_and(|line| {
            let mark = scene.profile.dialog.asks_for_choice.find(line.text);
            mark.is_some_and(|own| own.start() == 0 || own.end() == line.text.len())
                && line.segments().count() == 1
                && !line.text.trim_end_matches(':').contains(':')
        });
    let has_hints =
        lines[last..].iter().any(|line| scene.profile.dialog.dismiss.matches(line.text))
            && lines[last..].iter().any(|line| scene.profile.dialog.choice_hint.matches(line.text));
    // Under the shell's output, a sign of a program's own is enough. A task runner has a pointer too.
    let has_own_sign =
        super::is_inline(scene) && has_sign(lines, at) && !Item::parse(lines[at]).pointer;
    !has_input_below
        && (has_question
            || has_own_sign && !is_busy(scene, &lines[first..])
            || has_hints && Item::parse(lines[at]).number.is_some()
            || has_answers(scene, &lines[at])
            || has_label(&wording.yes) && has_label(&wording.no))
}

/// Returns the lines whose text starts where that of the marked line does, unless it is alone. Only
/// one row of a list has the pointer.
fn column_of(lines: &[Line], at: usize) -> Vec<usize> {
    let marked = Item::parse(lines[at]);
    let start_of = |item: &Item| {
        without_sign(item.body).filter(|_| item.tick.is_none()).unwrap_or(item.body).col
    };
    let start = start_of(&marked);
    let is_sibling = |other: &usize| {
        let item = Item::parse(lines[*other]);
        *other == at
            || (item.body.col == start
                || start_of(&item) == start && item.body.first() == marked.body.first())
                && (item.tick.is_some() || marked.tick.is_none() || *other > at)
                && !item.line.is_rule()
                && !(item.pointer && marked.pointer)
    };
    let near = at.saturating_sub(SIBLING_REACH)..lines.len().min(at + 1 + SIBLING_REACH);
    Some(near.filter(is_sibling).collect())
        .filter(|all: &Vec<usize>| all.len() > 1)
        .unwrap_or_default()
}

/// Returns the rest of a line that starts with a sign, such as `*` or `=>`.
fn without_sign(line: Line) -> Option<Line> {
    let (sign, _) = line.text.split_once(' ')?;
    (sign.chars().count() <= 2 && !sign.contains(char::is_alphanumeric) && sign != "[")
        .then(|| line.skip(sign.len()))
}

fn is_marked(lines: &[Line], at: usize) -> bool {
    let item = Item::parse(lines[at]);
    // A bullet that is on starts an agent's message as often as it marks an option.
    let has_box =
        item.tick.is_some_and(|(shape, _)| shape != Shape::Dot) || item.body.text.starts_with('○');
    item.pointer || has_box || has_sign(lines, at)
}

/// Returns whether the line has a sign where the lines beside it have none.
fn has_sign(lines: &[Line], at: usize) -> bool {
    without_sign(lines[at]).is_some_and(|rest| beside(lines, at).any(|other| other.col == rest.col))
}

/// The prompt of a program that hides its cursor has a drawn caret.
fn is_command_line(scene: &Scene, line: &Line) -> bool {
    scene.profile.status.shell_prompt.matches(line.whole_row())
        && line.drawn_caret().is_some_and(|byte| byte > 0)
}

fn is_busy(scene: &Scene, lines: &[Line]) -> bool {
    lines.iter().any(|line| scene.profile.status.busy.matches(line.text))
}

/// Returns whether this line has a background that the lines beside it lack.
pub(super) fn is_highlighted(lines: &[Line], at: usize) -> bool {
    let backdrop = lines[at].style().backdrop();
    backdrop != Default::default()
        && beside(lines, at).any(|other| other.col == lines[at].col)
        && beside(lines, at).all(|other| other.style().backdrop() != backdrop)
}

fn beside<'a>(lines: &'a [Line<'a>], at: usize) -> impl Iterator<Item = &'a Line<'a>> {
    let near = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
    near.iter().filter(move |other| other.row.abs_diff(lines[at].row) == 1)
}

fn has_button_in_focus(line: &Line) -> bool {
    let bracketed =
        |(open, close)| buttons::bracketed(*line, open, close).filter(|all| all.len() > 1);
    buttons::labels(*line)
        .or_else(|| [("<", '>'), ("[", ']')].into_iter().find_map(bracketed))
        .is_some_and(|labels| highlight::by_backdrop(&labels, Style::default()).is_some())
}

/// Returns whether a way to approve and a way to refuse stand side by side, each in a few words.
pub(in crate::read) fn has_answers(scene: &Scene, line: &Line) -> bool {
    let labels = || {
        let parts = line.segments().flat_map(|part| part.text.split("] [ "));
        let labels = parts.map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()));
        // A file may be called `n.txt`.
        labels.filter(|label| label.split(' ').count() <= 3 && !label.contains('.'))
    };
    let wording = &scene.profile.options;
    labels().any(|label| wording.yes.matches(label))
        && labels().any(|label| wording.no.matches(label))
}
