//! This module finds the answers that the rows above a question for text offer, in a layout that is
//! too loose to be sure of. They become suggestions.

use once_cell::sync::Lazy;
use regex::Regex;

use super::entry_row::{self, Entry, has_later_number, names_key};
use super::keyed;
use super::menu_request::is_about_something_else;
use super::suggestions::{as_typed, explained_keys, has_default_among, words};
use crate::prompt::Suggestion;
use crate::read::scene::Scene;

const MAX_ROWS: usize = 40;
/// At most this many rows of remarks may follow an entry.
const MAX_REMARKS: usize = 3;

pub(super) fn suggestions(scene: &Scene, question: &str, above: &str) -> Option<Vec<Suggestion>> {
    let mut rows: Vec<&str> = (above.lines().rev())
        .filter(|row| row.contains(char::is_alphanumeric))
        .take(MAX_ROWS)
        .map(without_frame)
        .collect();
    rows.reverse();
    let mut ends = (0..=rows.len()).rev().take(MAX_REMARKS + 1);
    in_one_row(scene, question, &rows)
        .or_else(|| in_braces(above))
        .or_else(|| ends.find_map(|end| menu(scene, question, &rows[..end], &rows[end..])))
        .or_else(|| one_key_a_row(scene, question, &rows))
        .or_else(|| offered_words(scene, question, &rows))
        .or_else(|| {
            // A question with words of its own may follow one that has taken such a key.
            let is_mark = !question.contains(' ') && question.ends_with('>');
            // A sentence that offers keys belongs to a question such as `What do you want to do?`.
            let is_offer = |row: &str| {
                row.ends_with('.')
                    && question.ends_with('?')
                    && !scene.profile.line.closed_question.matches(question)
                    && !scene.asks_for_own_answer(question)
                    && keyed::find(row).is_some_and(|list| list.is_marked)
            };
            explained_keys(scene, rows.last().filter(|row| is_mark || is_offer(row))?)
        })
}

/// A script may draw the sides of its box with `#` or `*`, which have other uses on one side alone.
fn without_frame(row: &str) -> &str {
    let row = row.trim_matches(|c: char| matches!(c, ' ' | '|' | '─'..='╿'));
    let side = ['#', '*'].into_iter().find(|own| row.starts_with(*own) && row.ends_with(*own));
    side.map_or(row, |side| row.trim_matches([side, ' ']))
}

/// Reads a menu that fits on the last row, such as `[1] Start [2] Stop [q] Quit`. Its heading may stand
/// before it.
fn in_one_row(scene: &Scene, question: &str, rows: &[&str]) -> Option<Vec<Suggestion>> {
    let (last, above) = rows.split_last()?;
    let headed =
        last.split_once(": ").filter(|(own, _)| scene.profile.line.offers_answers.matches(own));
    let last = headed.map_or(*last, |(_, menu)| menu);
    let is_whole = keyed::find(last)?.span == (0..last.len())
        && above.last().is_none_or(|row| {
            entries(scene, question, row).is_empty() && keyed::find(row).is_none()
        });
    let is_asked = |all: &Vec<Suggestion>| {
        let keys: Vec<&str> = all.iter().map(|own| &*own.text).collect();
        scene.asks_for_entry(question) || headed.is_some() && has_default_among(question, &keys)
    };
    explained_keys(scene, last).filter(|all| is_whole && is_asked(all))
}

/// Reads rows such as `Press 1 for staging`, which explain one key each.
fn one_key_a_row(scene: &Scene, question: &str, rows: &[&str]) -> Option<Vec<Suggestion>> {
    let behind_verb = |row: &&'_ str| {
        let (verb, rest) = row.split_once(' ')?;
        scene.profile.status.names_key.matches(verb).then(|| rest.to_owned())
    };
    let mut parts: Vec<String> = rows.iter().rev().map_while(behind_verb).collect();
    parts.reverse();
    let is_asked = !question.contains(char::is_alphabetic)
        || scene.profile.line.only_chooses.matches(question);
    explained_keys(scene, &parts.join(", ")).filter(|all| all.len() == parts.len() && is_asked)
}

/// Reads the menu that `rows` end in. `remarks` stand between it and the question.
fn menu<'t>(
    scene: &Scene,
    question: &str,
    rows: &[&'t str],
    remarks: &[&'t str],
) -> Option<Vec<Suggestion>> {
    let model = entries(scene, question, rows.last()?).pop()?;
    let is_number = |entry: &Entry| entry.number().is_some();
    // A sentence may start with a number or a letter, so entries without signs must touch.
    let reach = if model.signs == ["", ""] { 0 } else { MAX_REMARKS };
    let in_menu = |row: &'t str| {
        // Letters may end a menu of numbers. Without signs, any word of one letter would pass.
        let fits = |own: &Entry| {
            own.signs == model.signs && (reach > 0 || is_number(own) == is_number(&model))
        };
        Some(entries(scene, question, row)).filter(|all| !all.is_empty() && all.iter().all(fits))
    };
    let mut all: Vec<Entry> = Vec::new();
    let mut start = rows.len();
    for (at, row) in rows.iter().enumerate().rev() {
        match in_menu(row) {
            Some(found) if found.iter().all(|new| all.iter().all(|old| old.key != new.key)) => {
                all.splice(0..0, found);
                start = at;
            }
            None if start - at <= reach && !may_be_answered(row) => {}
            _ => break,
        }
    }
    if remarks.iter().any(|row| in_menu(row).is_some() || may_be_answered(row)) {
        return None;
    }
    let wording = &scene.profile.line;
    let mut heading = rows[..start].iter().rev().take(2);
    let has_request = heading.any(|row| wording.chooses.matches(row) || row.ends_with('?'));
    // Rows such as `1 file changed` only count something, so such a menu needs a gap or a request.
    let may_count = reach == 0 && !rows[start..].iter().all(|row| row.contains("  "));
    // A plain list right above a label is more often a menu than a report.
    let is_labelled = remarks.is_empty()
        && rows.len() - start <= all.len()
        && all.iter().all(|own| own.is_plainly_numbered() && !reports_work(scene, own.label));
    let is_chosen = scene.asks_for_entry(question) && !may_count
        || all.len() > 1 && (has_request || is_labelled);
    let is_initial = |own: &Entry| {
        own.label.starts_with(own.key)
            || own.label.starts_with(&own.key.to_uppercase()) && reach > 0
    };
    let has_initials = all.len() > 1 && all.iter().all(|own| !is_number(own) && is_initial(own));
    // Rows such as `M - app.js` may be any output, so the question must want nothing else.
    let has_any_letters = all.len() > 1
        && reach > 0
        && model.signs != ["", ":"]
        && !all.iter().any(is_number)
        && question.split_whitespace().count() <= 2
        && wording.only_chooses.matches(question);
    let is_in_order = is_counted(&all) && (all.len() > 1 || reach > 0);
    let suggest = |own: &Entry| Suggestion {
        label: without_quotes(own.label.trim_start_matches("> ")).to_owned(),
        text: own.key.to_owned(),
        is_guess: true,
    };
    ((is_in_order && is_chosen || has_initials || has_any_letters)
        && !scene.asks_for_own_answer(question)
        && (has_initials
            || !is_about_something_else(scene, question, rows[..start].last().unwrap_or(&"")))
        && !all.iter().any(|own| names_key(own.label) || has_later_number(own.number(), own.label)))
    .then(|| all.iter().map(suggest).collect())
}

fn reports_work(scene: &Scene, label: &str) -> bool {
    scene.announces_work(label) || label.contains("...")
}

/// In `"a" or "b"`, the first and the last quote are no pair.
fn without_quotes(label: &str) -> &str {
    let inner = label.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|own| !own.contains('"')).unwrap_or(label)
}

/// Reads a menu in which a brace of `/`, `|` and `\` holds each entry's rows together, as in rclone.
/// The number stands before the brace's middle row.
fn in_braces(above: &str) -> Option<Vec<Suggestion>> {
    static ROW: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"^ *([0-9]*) ([/|\\])(?: |$)(.*)").expect("a valid pattern"));
    let rows = above.lines().rev().take(MAX_ROWS).map_while(|row| ROW.captures(row));
    let mut all = Vec::new();
    let mut number = None;
    for (_, [key, side, label]) in rows.map(|own| own.extract()) {
        number = number.or(Some(key).filter(|own| !own.is_empty()));
        if side == "/" {
            let text = number.take()?.to_owned();
            all.insert(0, Suggestion { label: label.to_owned(), text, is_guess: true });
        }
    }
    let is_counted = all.iter().zip(1..).all(|(own, n)| own.text.parse() == Ok(n));
    (!all.is_empty() && is_counted).then_some(all)
}

/// Returns the entries that make up a whole row. Numbers may stand behind a word such as `Option` or
/// `Press`. Behind a bullet or a log's tag they may be steps, so the question must want nothing else.
fn entries<'t>(scene: &Scene, question: &str, row: &'t str) -> Vec<Entry<'t>> {
    let leads_number = |word: &str| {
        !word.contains(char::is_numeric)
            && (!word.starts_with(char::is_alphabetic)
                && scene.profile.line.only_chooses.matches(question)
                || scene.profile.line.chooses.matches(word)
                || scene.profile.status.names_key.matches(word))
    };
    let behind_word = || {
        let (_, rest) = row.split_once(' ').filter(|(word, _)| leads_number(word))?;
        Some(entry_row::split(rest, Entry::is_plainly_numbered))
    };
    let whole = Some(entry_row::split(row, |_| true)).filter(|all| !all.is_empty());
    whole.or_else(behind_word).unwrap_or_default()
}

/// Returns whether the keys count up from 0, 1 or `a`, with none left out. Letters may follow numbers, and
/// so may a 0, 9 or 99 for "quit".
fn is_counted(entries: &[Entry]) -> bool {
    let is_way_out = |at: usize| at > 1 && ["0", "9", "99"].contains(&entries[at].key);
    let last = entries.iter().rposition(|own| own.number().is_some());
    let end = last.map(|last| if is_way_out(last) { last } else { last + 1 });
    let keys = || entries[..end.unwrap_or(entries.len())].iter().map(|own| own.key);
    let counts_from = |first: usize| keys().zip(first..).all(|(key, n)| key.parse() == Ok(n));
    counts_from(0) || counts_from(1) || keys().zip('a'..).all(|(key, c)| key.parse() == Ok(c))
}

/// A menu above a row that has taken an answer belongs to that row.
fn may_be_answered(row: &str) -> bool {
    static ASKED: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"^[^ ]+$|^>|^(#\?|\?#) |#[0-9]+$|^[^(].*[^/][:?>]( |$)")
            .expect("a valid pattern")
    });
    ASKED.is_match(row)
}

/// Reads words that follow a heading, on its row or one to a row. The question's default must be one of
/// them, unless the heading says that they are on offer.
fn offered_words(scene: &Scene, question: &str, rows: &[&str]) -> Option<Vec<Suggestion>> {
    let heading = rows.iter().rposition(|row| row.ends_with(':') || row.contains(": "))?;
    let list = match &rows[heading + 1..] {
        [] => rows[heading].rsplit_once(": ")?.1.trim_end_matches('.').to_owned(),
        [only]
            if !only.contains(',')
                && has_default_among(question, &only.split(' ').collect::<Vec<_>>()) =>
        {
            only.split_whitespace().collect::<Vec<_>>().join(",")
        }
        below if rows[heading].ends_with(':') => {
            let names = below.iter().map(|row| row.trim_start_matches(['-', '*', '•', ' ']));
            names.collect::<Vec<_>>().join(",")
        }
        _ => return None,
    };
    let all = words(scene, &list).filter(|_| list.contains(','))?;
    let wording = &scene.profile.line;
    let is_sure = has_default_among(question, &all);
    let is_offered = wording.offers_answers.matches(rows[heading])
        && !wording.closed_question.matches(question)
        && !scene.asks_for_own_answer(question);
    let suggest = |word| Suggestion { is_guess: !is_sure, ..as_typed(word) };
    (is_sure || is_offered).then(|| all.into_iter().map(suggest).collect())
}
