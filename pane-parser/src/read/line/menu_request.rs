//! This module decides whether a question asks for an entry of the numbered list above it. Steps,
//! warnings and terms are numbered too, and a script may take any answer to `Go on?` for a yes.

use super::suggestions::has_default_among;
use crate::prompt::Choice;
use crate::read::scene::Scene;

/// The words that introduce a list stand within this many rows above it.
const HEADING_ROWS: usize = 2;
/// A shorter word, such as `the`, may be in any two sentences.
const MIN_NAME_BYTES: usize = 4;

/// Returns whether the list is surely the question's menu. `above` are the rows above the list.
pub(super) fn asks_for_one_of(
    scene: &Scene,
    asked: &str,
    above: &[(usize, String)],
    options: &[Choice],
) -> bool {
    let wording = &scene.profile.line;
    let first_words = || options.iter().filter_map(|own| own.label.split([' ', ',']).next());
    let keys: Vec<&str> = options.iter().filter_map(|own| own.word.as_deref()).collect();
    let rows = above.iter().rev().map(|(_, text)| text.trim());
    let heading: Vec<&str> =
        rows.filter(|own| words(own).next().is_some()).take(HEADING_ROWS).collect();
    let title = heading.first().copied().unwrap_or("");
    let asks_for_consent = wording.confirms.matches(asked) && asked.ends_with('?');
    let has_request = wording.chooses.matches(title) && scene.profile.status.request.matches(title);
    if words(asked).next().is_none()
        || wording.only_chooses.matches(asked)
        || scene.has_yes_and_no(first_words())
        || has_request && !asks_for_consent
    {
        return true;
    }
    let is_menu = || {
        wording.offers_answers.matches(title)
            || heading.iter().any(|own| wording.chooses.matches(own) || own.ends_with('?'))
            || first_words().any(|own| wording.way_out.matches(own))
    };
    let is_report = wording.leads_report.matches(title);
    has_default_among(asked, &keys) && !is_report
        || !takes_yes_or_no(scene, asked)
            && (names(title, asked) || !is_report && (is_menu() || is_request(scene, asked)))
}

/// Returns whether the list under `title` is not even worth a guess.
pub(super) fn is_about_something_else(scene: &Scene, asked: &str, title: &str) -> bool {
    let wording = &scene.profile.line;
    // A label such as `Project number:` has a word of a choice, but none that asks.
    let is_worded = wording.asks.matches(asked) || wording.only_chooses.matches(asked);
    takes_yes_or_no(scene, asked)
        || wording.leads_report.matches(title) && !(is_worded && is_request(scene, asked))
}

fn is_request(scene: &Scene, asked: &str) -> bool {
    scene.asks_for_entry(asked)
        || scene.profile.line.names_nothing.matches(asked)
        || asked.contains(" or ")
}

fn takes_yes_or_no(scene: &Scene, asked: &str) -> bool {
    let wording = &scene.profile.line;
    let is_closed = wording.closed_question.matches(asked) && !wording.open_question.matches(asked);
    (is_closed || wording.confirms.matches(asked)) && !scene.asks_for_entry(asked)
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
