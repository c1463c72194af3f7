//! This module reads a question whose keys are named in the rows under it, as nano and Alpine ask.

use super::scene::Scene;
use super::waiting;
use crate::prompt::{Choice, Kind, NeedsEnter, Prompt, Widget};
use crate::screen::Line;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let asked = waiting::line_before_cursor(scene).filter(|line| {
        line.text.ends_with(['?', '？']) && waiting::has_question_in_status_row(scene)
    })?;
    let rows = &scene.lines[asked.row + 1..];
    let mut entries: Vec<(usize, Choice)> =
        rows.iter().flat_map(|row| row.segments()).filter_map(entry).collect();
    // A legend is filled column by column.
    entries.sort_by_key(|(col, _)| *col);
    let options: Vec<Choice> = entries.into_iter().map(|(_, choice)| choice).collect();
    let refuses = |option: &Choice| scene.profile.options.no.matches(&option.label);
    if options.len() < 2 || !options.iter().any(refuses) {
        return None;
    }
    scene.supports("the rows under a question name the letters that answer it");
    let labels = options.iter().map(|option| option.label.as_str());
    let is_yes_no = options.len() == 2 && scene.has_yes_and_no(labels);
    // The title bar says which file or folder the question is about.
    let title = scene.lines.first().filter(|line| line.style().backdrop() != Default::default());
    let title = title.into_iter().flat_map(|line| line.segments()).map(|part| part.text);
    Some(Prompt {
        kind: if is_yes_no { Kind::Confirm } else { Kind::Single },
        question: asked.text.to_owned(),
        context: title.collect::<Vec<_>>().join("  "),
        options,
        typed: Some(String::new()),
        rows: 0..scene.lines.len(),
        widget: Widget::Line { text: asked.text.to_owned(), enter: NeedsEnter::No },
        ..Prompt::default()
    })
}

/// Returns whether the rows under `line` name control keys, as in `^C Cancel`.
pub(super) fn is_below(scene: &Scene, line: &Line) -> bool {
    scene.lines[line.row + 1..].iter().any(|own| own.text.starts_with('^'))
}

/// Reads an entry such as `N No`, whose letter is drawn apart from its label. Returns its column too.
fn entry(segment: Line) -> Option<(usize, Choice)> {
    let (letter, label) = segment.text.split_once(' ')?;
    let is_letter = letter.len() == 1 && letter.starts_with(|c: char| c.is_ascii_alphabetic());
    let choice = Choice {
        label: label.trim_matches(['[', ']']).to_owned(),
        word: Some(letter.to_lowercase()),
        ..Choice::default()
    };
    (is_letter && segment.style() != segment.last_style()).then_some((segment.col, choice))
}
