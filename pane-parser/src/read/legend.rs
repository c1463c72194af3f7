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
    // A legend is filled column by column. The way out goes last, wherever it stands.
    entries.sort_by_key(|(col, choice)| (choice.key.is_some(), *col));
    let refuses = |option: &Choice| scene.profile.options.no.matches(&option.label);
    // Any other key with Ctrl opens something, such as the help.
    let is_answer = |option: &Choice| option.key.is_none() || refuses(option);
    let options: Vec<Choice> =
        entries.into_iter().map(|(_, choice)| choice).filter(is_answer).collect();
    if options.iter().filter(|own| own.word.is_some()).count() < 2 || !options.iter().any(refuses) {
        return None;
    }
    scene.supports("the rows under a question name the letters that answer it");
    let labels = options.iter().map(|option| option.label.as_str());
    let is_yes_no = options.len() == 2 && scene.has_yes_and_no(labels);
    // The title bar says which file or folder the question is about.
    let title = scene.lines.first().filter(|line| line.is_lit());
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
    let mut entries = scene.lines[line.row + 1..].iter().flat_map(|own| own.segments());
    entries.any(|own| own.text.starts_with('^'))
}

/// Reads an entry such as `N No` or `^C Cancel`, whose key is drawn apart from its label. Returns its column too.
fn entry(segment: Line) -> Option<(usize, Choice)> {
    let (letter, label) = segment.text.split_once(' ')?;
    let is_letter = letter.len() == 1 && letter.starts_with(|c: char| c.is_ascii_alphabetic());
    let control =
        letter.strip_prefix('^').and_then(|own| format!("C-{}", own.to_lowercase()).parse().ok());
    let choice = Choice {
        label: label.trim_matches(['[', ']']).to_owned(),
        word: is_letter.then(|| letter.to_lowercase()),
        key: control,
        ..Choice::default()
    };
    ((is_letter || control.is_some()) && segment.style() != segment.last_style())
        .then_some((segment.col, choice))
}
