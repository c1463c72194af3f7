//! This module decides whether a question asks for an entry of the numbered list above it. Steps,
//! warnings and terms are numbered too, and a script may take any answer to `Go on?` for a yes.

use super::suggestions::has_default_among;
use crate::prompt::Choice;
use crate::read::scene::Scene;

/// The words that introduce a list stand within this many rows above it.
const HEADING_ROWS: usize = 2;
/// A shorter word, such as `the`, may be in any two sentences.
const MIN_NAME_BYTES: usize = 4;

/// `above` are the rows above the list.
pub(super) fn asks_for_one_of(
    scene: &Scene,
    asked: &str,
    above: &[(usize, String)],
    options: &[Choice],
) -> bool {
    let wording = &scene.profile.line;
    let first_words = || options.iter().filter_map(|own| own.label.split([' ', ',']).next());
    if words(asked).next().is_none() || scene.has_yes_and_no(first_words()) {
        return true;
    }
    let rows = above.iter().rev().map(|(_, text)| text.trim());
    let heading: Vec<&str> =
        rows.filter(|own| words(own).next().is_some()).take(HEADING_ROWS).collect();
    let title = heading.first().copied();
    let is_offered = |title: &str| wording.offers_answers.matches(title) || names(title, asked);
    let keys: Vec<&str> = options.iter().filter_map(|own| own.word.as_deref()).collect();
    !is_about_something_else(scene, asked, title)
        && (title.is_some_and(is_offered)
            || heading.iter().any(|own| wording.chooses.matches(own) || own.ends_with('?'))
            || scene.asks_for_entry(asked)
            || asked.contains(" or ")
            || wording.names_nothing.matches(asked)
            || has_default_among(asked, &keys)
            || first_words().any(|own| wording.way_out.matches(own)))
}

/// Returns whether the question takes a yes or a no, or the list's title says that it has steps.
pub(super) fn is_about_something_else(scene: &Scene, asked: &str, title: Option<&str>) -> bool {
    let wording = &scene.profile.line;
    let is_closed = (wording.closed_question.matches(asked) || wording.confirms.matches(asked))
        && !asked.contains(" or ");
    let has_steps = |title| wording.leads_steps.matches(title) && !names(title, asked);
    is_closed && !scene.asks_for_entry(asked)
        || title.is_some_and(has_steps) && !wording.only_chooses.matches(asked)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|own| own.len() > 1)
}

/// Returns whether the question names what the list is of, as with `Regions:` and `Deploy to region:`.
fn names(title: &str, asked: &str) -> bool {
    let (title, asked) = (title.to_lowercase(), asked.to_lowercase());
    let mut things = words(&asked).filter(|own| own.len() >= MIN_NAME_BYTES);
    things.any(|thing| words(&title).any(|own| own.starts_with(thing)))
}
