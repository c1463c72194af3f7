//! This module finds the answers that a question for text names or implies. They may not be all that
//! it takes, so the prompt stays one for text.

use std::collections::BTreeSet;

use once_cell::sync::Lazy;
use regex::Regex;

use super::entry_row::{self, Entry};
use super::{keyed, listed_above};
use crate::prompt::{Kind, Prompt, Suggestion};
use crate::read::head;
use crate::read::scene::Scene;

const MAX_SUGGESTIONS: usize = 12;

static BRACKETS: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\([^()]+\)|\[(?:[^\[\]]|\[[^\[\]]+\])+\]|\{[^{}]+\}|<[^<>]+>")
        .expect("a valid pattern")
});

/// Returns the keys that the question explains, or else the words that it lists, or else `y` and `n`.
pub(in crate::read) fn suggestions(scene: &Scene, question: &str) -> Vec<Suggestion> {
    let wording = &scene.profile.line;
    let is_open = wording.takes_several.matches(question) || wording.gives_bound.matches(question);
    if question.len() > keyed::MAX_BYTES || is_open {
        return Vec::new();
    }
    let found = explained_keys(scene, question)
        .or_else(|| numbered(scene, question))
        .or_else(|| listed_words(scene, question))
        .or_else(|| first_letters(question))
        .or_else(|| only_answers(scene, question))
        .or_else(|| yes_and_no(scene, question));
    found.filter(|all| all.len() <= MAX_SUGGESTIONS).unwrap_or_default()
}

/// Gives a prompt for text the answers that its context offers, unless its question has its own.
pub(in crate::read) fn add_from_context(scene: &Scene, prompt: &mut Prompt) {
    if prompt.kind == Kind::Text
        && prompt.suggestions.is_empty()
        && !scene.profile.line.takes_several.matches(&prompt.question)
    {
        let found = listed_above::suggestions(scene, &prompt.question, &prompt.context);
        prompt.suggestions = found.filter(|all| all.len() <= MAX_SUGGESTIONS).unwrap_or_default();
    }
}

pub(super) fn as_typed(text: &str) -> Suggestion {
    Suggestion { label: text.to_owned(), text: text.to_owned(), is_guess: false }
}

pub(super) fn explained_keys(scene: &Scene, question: &str) -> Option<Vec<Suggestion>> {
    // A list in an earlier sentence is no part of the question.
    let is_last = |list: &keyed::KeyedList| {
        let rest = &question[list.span.end..];
        !rest.starts_with(". ") || !list.is_marked || scene.asks_for_entry(rest)
    };
    let entries = keyed::find(question).filter(is_last)?.entries;
    let is_legend = entries.iter().any(|(_, label)| scene.profile.line.no_answer.matches(label));
    (!is_legend).then(|| {
        entries
            .into_iter()
            .map(|(text, label)| Suggestion { label, text, is_guess: false })
            .collect()
    })
}

/// Reads a menu that is the question, or stands in its brackets, as in `Mode (1.Fast 2.Safe):`.
fn numbered(scene: &Scene, question: &str) -> Option<Vec<Suggestion>> {
    let inside = BRACKETS.find_iter(question).map(|own| &own.as_str()[1..own.len() - 1]);
    // A word such as `Choice` may follow the last entry.
    let whole = question.trim_end_matches([':', '>', ' ']);
    let request =
        whole.rsplit_once(' ').filter(|(_, last)| scene.profile.line.only_chooses.matches(last));
    let menu = request.map_or(whole, |(menu, _)| menu);
    // A heading of one word may stand before the first.
    let behind_heading =
        menu.split_once(' ').map(|(_, rest)| rest).filter(|own| own.starts_with('1'));
    let mut lists = inside.chain([menu]).chain(behind_heading);
    let all = lists.find_map(|list| {
        let all = entry_row::split(list, Entry::is_plainly_numbered);
        let is_whole = !all.iter().any(|own| own.label.contains([':', '?', '(', '[']));
        (all.len() > 1 && is_whole).then_some(all)
    })?;
    let suggest = |own: &Entry| Suggestion { label: own.label.to_owned(), ..as_typed(own.key) };
    Some(all.iter().map(suggest).collect())
}

/// Reads a list such as `(http, unix)`, `[12/15/18]` or `one of: json, yaml`.
fn listed_words(scene: &Scene, question: &str) -> Option<Vec<Suggestion>> {
    let wording = &scene.profile.line;
    if let Some(lead) = wording.leads_answers.find(question) {
        let rest = question[lead.end()..].trim_start_matches([':', ' ', '(', '[', '{']);
        let list = rest.split([')', ']', '}', '(', '[', ':', '?']).next()?;
        return Some(
            words(scene, list.trim_end_matches(['.', ' ']))?.into_iter().map(as_typed).collect(),
        );
    }
    // Behind a question mark, a list needs no brackets, as in `Use SSL? t/f:`. Behind a full stop, it
    // needs a default in brackets. Behind a question and a gap, it may have a question mark
    // of its own.
    let end = question.trim_end_matches([':', ' ']);
    let is_bare = |rest: &str| {
        !rest.contains(['[', '(', '<', '?']) || rest.contains('[') && rest.ends_with('?')
    };
    let behind = (end.rsplit_once("? ").filter(|(_, rest)| is_bare(rest)))
        .or_else(|| end.rsplit_once(". ").filter(|(_, rest)| rest.contains("/(")))
        .or_else(|| {
            end.rsplit_once("  ").filter(|(asked, rest)| {
                asked.ends_with(['?', ')']) && rest.ends_with('?') && !rest.contains(' ')
            })
        });
    if let Some(all) = behind.and_then(|(_, list)| between_slashes(scene, question, list)) {
        return Some(all);
    }
    // In `Install these (curl, git)?`, the list says what the question is about.
    let is_closed = wording.closed_question.matches(question);
    BRACKETS.find_iter(question).find_map(|found| {
        let list = &found.as_str()[1..found.len() - 1];
        let all = words(scene, list)?;
        // Otherwise the brackets may hold a default, a unit or a description, such as `linux/amd64`.
        let may_be_value = list.contains('/') && scene.takes_slashes(question)
            || all.len() == 2 && !list.contains(',')
            || found.as_str().starts_with('[') && list.contains(',')
            || all.iter().all(|word| word.parse::<u32>().is_ok()) && !is_rising(&all);
        let is_sure = list.contains('|')
            || wording.opposites.matches(list)
            || has_default_among(question, &all);
        // In `Restarting (web, db). Reason:`, the list belongs to a statement before the label.
        let later = question[found.end()..].rsplit_once(". ").map(|(_, sentence)| sentence);
        let is_stated = later
            .is_some_and(|own| own.split(' ').count() <= 2 && !scene.asks_for_entry(own))
            && !scene.asks_for_entry(&question[..found.start()]);
        let suggest = |word| Suggestion { is_guess: !is_sure, ..as_typed(word) };
        (is_sure || !may_be_value && !is_closed && !is_stated)
            .then(|| all.into_iter().map(suggest).collect())
    })
}

/// Returns the answers that an empty field shows in the place of its text.
pub(in crate::read) fn in_placeholder(
    scene: &Scene,
    question: &str,
    placeholder: &str,
) -> Option<Vec<Suggestion>> {
    if scene.profile.line.takes_boolean.matches(placeholder) {
        let suggest =
            |(label, text): (&str, _)| Suggestion { label: label.into(), ..as_typed(text) };
        return Some([("Yes", "true"), ("No", "false")].map(suggest).into());
    }
    // A placeholder with one slash is mostly an example, such as `acme/shop`.
    between_slashes(scene, question, placeholder).filter(|all| all.len() > 2)
}

/// Reads a list such as `yes/no/all` that goes with a question.
fn between_slashes(scene: &Scene, question: &str, list: &str) -> Option<Vec<Suggestion>> {
    let list = list.replace(['(', ')', '?'], "");
    let all = words(scene, &list).filter(|_| list.contains('/'))?;
    let is_path = scene.takes_slashes(question) && !scene.has_yes_and_no(all.iter().copied());
    let suggest = |word| Suggestion { is_guess: true, ..as_typed(word) };
    (!is_path && all.len() <= MAX_SUGGESTIONS).then(|| all.into_iter().map(suggest).collect())
}

/// Reads a run of keys that breaks off, as in `[ynW...]`. A capital only marks the default.
fn first_letters(question: &str) -> Option<Vec<Suggestion>> {
    static RUN: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\?.* \[([Yy][A-Za-z]{1,5})\.\.\.\],").expect("a valid pattern"));
    let letters = RUN.captures(question)?[1].to_lowercase();
    Some(letters.chars().map(|letter| as_typed(&letter.to_string())).collect())
}

/// Reads a question that is nothing but its answers, as `Retry/Ignore/Cancel?` is.
fn only_answers(scene: &Scene, question: &str) -> Option<Vec<Suggestion>> {
    let all = words(scene, question.strip_suffix('?').filter(|own| !own.contains(' '))?)?;
    let has_way_out = all.iter().any(|word| scene.profile.line.way_out.matches(word));
    has_way_out.then(|| all.into_iter().map(as_typed).collect())
}

pub(super) fn has_default_among(question: &str, answers: &[&str]) -> bool {
    BRACKETS.find_iter(question).any(|found| {
        let value = found.as_str()[1..found.len() - 1].trim_start_matches("default");
        answers.contains(&value.trim_matches([':', '=', ' ', '"', '\'']))
    })
}

/// A date or a fraction has numbers with slashes too.
fn is_rising(numbers: &[&str]) -> bool {
    let values: Vec<u32> = numbers.iter().filter_map(|own| own.parse().ok()).collect();
    let has_year = values.len() == 3 && values[2] > 1900 && values[1] <= 31;
    values.len() > 2 && values.is_sorted() && !has_year
}

/// Splits a list into single words, unless one of them describes the answer and is none itself.
pub(super) fn words<'t>(scene: &Scene, list: &'t str) -> Option<Vec<&'t str>> {
    let separator = ["|", ",", " or ", "/"].into_iter().find(|own| list.contains(own))?;
    let parts = list.split(separator).flat_map(|part| part.split(" or "));
    let all: Vec<&str> = parts
        .filter(|part| !part.trim().is_empty())
        .map(|part| part.trim_matches([' ', '"', '\'', '`', '[', ']', '<', '>', '*']))
        .collect();
    // In `(minimal/default/full)`, that word is an answer like the others.
    let is_one_of_many = |word: &str| word == "default" && separator == "/" && all.len() > 2;
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_alphanumeric() || "_-.+#".contains(c))
            && (!scene.profile.line.no_answer.matches(word) || is_one_of_many(word))
            && !scene.profile.line.key_name.matches(word)
    };
    let is_each_once = all.iter().collect::<BTreeSet<_>>().len() == all.len();
    (all.len() >= 2 && is_each_once && all.iter().all(is_word)).then_some(all)
}

/// Nothing says how such a program wants its yes, so the labels are the letters that are typed.
fn yes_and_no(scene: &Scene, question: &str) -> Option<Vec<Suggestion>> {
    let wording = &scene.profile.line;
    // A prompt library, whose mark this is, has a widget of its own for yes and no.
    let is_from_library = scene.lines.iter().rev().take(3).any(head::is_library_question);
    (!is_from_library
        && wording.closed_question.matches(question)
        && !wording.open_question.matches(question))
    .then(|| ["y", "n"].map(|letter| Suggestion { is_guess: true, ..as_typed(letter) }).into())
}
