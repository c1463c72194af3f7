//! This module reads a printed menu whose answer is a typed number or letter, as with bash's `select`.

use super::entry::{
    entries, entries_in_row, has_bracket, has_next_entry, indent, letter_marked_in, lettered_entry,
    letters_explained_in, letters_under_numbers, letters_upwards, take_letters_behind,
    words_beside_range,
};
use super::menu_request::asks_for_one_of;
use super::table::{lead_with_names, table_upwards, unmarked_upwards};
use super::text::without_default;
use super::{CursorLine, split_typed};
use crate::prompt::{Choice, Prompt};
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen;

pub(super) fn read(
    scene: &Scene,
    cursor_line: &CursorLine,
    above: &mut Vec<(usize, String)>,
) -> Option<Prompt> {
    let (asked, typed) = split_typed(scene, cursor_line);
    let is_number = typed.bytes().all(|b| b.is_ascii_digit());
    if cursor_line.on_next_row && (!scene.facts.waits_for_line() || entries_in_row(asked).is_some())
        || asked.bytes().all(|b| b.is_ascii_digit()) && !cursor_line.has_mark
    {
        return None;
    }
    let mut prompt =
        Prompt { question: asked.to_owned(), typed: Some(typed.to_owned()), ..Prompt::default() };
    if cursor_line.has_mark && !cursor_line.below.is_empty() {
        is_number.then_some(())?;
        let lines =
            cursor_line.below.iter().map(|line| entries(line.text.trim_start_matches(['❯', '>'])));
        prompt.options = in_order(lines.map_while(|entries| entries).flatten().collect())?;
        // Nothing marks the end of such a list, but the cursor goes back up once it is drawn.
        scene.visible_cursor()?;
        prompt.scroll.below = scene.screen.height() < scene.facts.rows.unwrap_or(0);
    } else {
        let wording = &scene.profile.line;
        let is_worded = asked.ends_with(['?', '>'])
            || (wording.asks.matches(asked) || wording.chooses.matches(asked))
                && without_default(asked).ends_with(':');
        let is_label = asked.ends_with(':') && waiting::is_blocked(scene);
        if !is_worded && !is_label && !scene.facts.waits_for_line()
            || scene.facts.echo() == Some(false) && scene.facts.waits_for_line()
        {
            return None;
        }
        if scene.asks_for_own_answer(asked)
            || wording.offers_text.matches(asked)
            || wording.takes_several.matches(asked)
        {
            return None;
        }
        // A rule, or a remark in brackets, may stand between the menu and its question.
        let is_remark =
            |text: &str| text.starts_with(" (") && text.ends_with(')') && entries(text).is_none();
        let is_content = |text: &str| text.contains(char::is_alphanumeric) && !is_remark(text);
        let (before_letters, lettered) = letters_under_numbers(above);
        let end = above[..before_letters].iter().rposition(|(_, text)| is_content(text))? + 1;
        // Under numbered headings, indented rows are a wizard's earlier questions.
        let may_have_details = wording.chooses.matches(asked) && !cursor_line.text.starts_with(' ');
        let (start, lines) = match entries_upwards(&above[..end], may_have_details, scene.width) {
            (_, lines) if lines.is_empty() => {
                let is_bare = !asked.contains(char::is_alphabetic);
                let table = may_have_details.then(|| table_upwards(&above[..end])).flatten();
                table.or_else(|| {
                    (may_have_details || is_bare).then(|| unmarked_upwards(&above[..end]))?
                })?
            }
            found => found,
        };
        let is_one_column = lines.iter().all(|entries| entries.len() == 1);
        let mut options: Vec<Choice> = lines.into_iter().rev().flatten().collect();
        if is_one_column && start > 0 {
            lead_with_names(scene, &above[start - 1].1, &above[start..end], &mut options);
        }
        let last = options.last_mut().filter(|_| !is_one_column);
        let behind = last.map(|own| take_letters_behind(own, &above[end - 1].1));
        let lettered = [behind.unwrap_or_default(), lettered].concat();
        let heading = above[..start].last().filter(|_| !asked.contains(char::is_alphabetic));
        let request = heading.map_or(asked, |(_, text)| text);
        let skips_numbers =
            is_one_column && wording.chooses.matches(request) && is_rising(&options);
        prompt.options = if skips_numbers { options } else { in_order(options)? };
        let key = |own: &Choice| own.word.as_deref().map(str::to_lowercase);
        let is_new = |own: &Choice| {
            prompt.options.iter().chain(&lettered).all(|other| key(other) != key(own))
        };
        let mut words = letters_explained_in(asked)
            .or_else(|| Some(vec![letter_marked_in(asked)?]))
            .unwrap_or_else(|| words_beside_range(scene, asked).collect());
        words.retain(is_new);
        prompt.options.extend(lettered.into_iter().chain(words));
        let is_typed = |own: &Choice| own.word.as_ref().is_some_and(|word| word.starts_with(typed));
        if !is_number && !prompt.options.iter().any(is_typed)
            || prompt.options.iter().any(has_next_entry)
            || !asks_for_one_of(scene, asked, &above[..start], &prompt.options)
        {
            return None;
        }
        above.truncate(start);
        // `#?` says nothing; the line above the menu does.
        if !asked.contains(char::is_alphabetic)
            && let Some((_, heading)) = above.pop_if(|(_, text)| text.ends_with(['?', ':']))
        {
            prompt.question = heading;
        }
    }
    scene.supports("the cursor waits for a number from a printed menu");
    Some(prompt)
}

/// Takes a tag such as `wandb: ` or `[INFO] ` off the entries above a question that starts with it too.
pub(super) fn strip_tag(scene: &Scene, cursor_line: &CursorLine, above: &mut [(usize, String)]) {
    let tag = cursor_line
        .text
        .split_inclusive(' ')
        .next()
        .filter(|own| own.ends_with(": ") || own.ends_with("] "));
    // A log numbers its steps too, so the question must want nothing but a choice.
    let is_choice = |_: &&str| scene.profile.line.only_chooses.matches(&cursor_line.text);
    let Some(tag) = tag.filter(is_choice) else { return };
    for (_, text) in above.iter_mut().rev() {
        match text.strip_prefix(tag).filter(|rest| entries(rest).is_some()) {
            Some(rest) => *text = rest.to_owned(),
            None => break,
        }
    }
}

/// Returns the index of a menu's first row, and the entries of each row from the bottom up. If
/// `may_have_details`, rows that are indented under an entry are its description.
fn entries_upwards(
    rows: &[(usize, String)],
    may_have_details: bool,
    width: usize,
) -> (usize, Vec<Vec<Choice>>) {
    // A program that breaks an entry between words may put the rest in the first column.
    let is_rest = |at: usize| {
        let word = rows[at].1.split(' ').next().filter(|word| !word.is_empty() && at > 0);
        let is_own_row = |word: &&str| word.ends_with(':') || lettered_entry(&rows[at].1).is_some();
        word.filter(|word| !is_own_row(word)).is_some_and(|word| {
            let end = screen::width(&rows[at - 1].1).saturating_sub(1) % width.max(1) + 1;
            end + 1 + screen::width(word) > width
        })
    };
    // A gap may set entries apart from a group of others. A wizard's steps stand alone.
    let ends_group =
        |gap: usize| gap > 1 && rows[gap - 2..gap].iter().all(|(_, text)| entries(text).is_some());
    let has_first = |lines: &[Vec<Choice>]| lines.iter().flatten().any(|own| own.number == Some(1));
    let mut start = rows.len();
    let mut lines: Vec<Vec<Choice>> = Vec::new();
    for (at, (_, text)) in rows.iter().enumerate().rev() {
        let details = &rows[at + 1..start];
        // An indented heading may stand between this menu and the end of an earlier one.
        let is_described = |found: &[Choice]| {
            found.len() == 1
                && lines.last().is_none_or(|next| found[0].number < next[0].number)
                && details.iter().all(|(_, detail)| indent(detail) > indent(text))
        };
        match entries(text) {
            Some(found) if details.is_empty() => lines.push(found),
            Some(mut found) if found.len() == 1 && (at + 1..start).all(is_rest) => {
                found[0].label.extend(details.iter().flat_map(|(_, rest)| [" ", rest]));
                lines.push(found);
            }
            None if is_rest(at) => continue,
            Some(mut found) if is_described(&found) => {
                let details: Vec<&str> = details.iter().map(|(_, text)| text.trim()).collect();
                found[0].description = Some(details.join(" "));
                lines.push(found);
            }
            None if may_have_details && indent(text) > 0 => continue,
            None if text.is_empty()
                && details.is_empty()
                && !has_first(&lines)
                && ends_group(at) => {}
            _ => break,
        }
        start = at;
    }
    (start, lines)
}

/// Reads a menu such as `n) New remote`, under which a question asks for a choice or lists the
/// letters again.
pub(super) fn read_lettered(
    scene: &Scene,
    cursor_line: &CursorLine,
    above: &mut Vec<(usize, String)>,
) -> Option<Prompt> {
    let (asked, typed) = split_typed(scene, cursor_line);
    let (start, options) = letters_upwards(above);
    let is_listed = |option: &Choice| {
        asked
            .split(|c: char| !c.is_alphabetic() && c != '!')
            .any(|word| option.word.as_deref() == Some(word))
    };
    // Only answers have their keys marked within their words, as in `e(x)it`.
    let is_offered = || {
        let is_within = |(_, text): &(usize, String)| {
            text.split_whitespace().next().is_none_or(|own| own.ends_with(char::is_alphabetic))
        };
        let wording = &scene.profile.line;
        above[..start].last().is_some_and(|(_, text)| wording.offers_answers.matches(text.trim()))
            && above[start..].iter().all(is_within)
            && asked.ends_with('?')
            && !wording.closed_question.matches(asked)
            && !scene.asks_for_own_answer(asked)
    };
    let is_asked = options.iter().all(is_listed)
        || (scene.facts.waits_for_line() || waiting::is_blocked(scene))
            && (scene.asks_for_entry(asked) || is_offered())
            // Rows such as `M - app.js` may be any output, so the question must want nothing else.
            && (above.get(start).is_some_and(|(_, text)| has_bracket(text))
                || scene.profile.line.only_chooses.matches(asked));
    // Under numbers, the letters are only the end of the menu, or the parts of its last entry. A prompt
    // such as `s/k/q>` shows that they are all of it.
    let is_key = |word: &str| options.iter().any(|own| own.word.as_deref() == Some(word));
    let before = above[..start].iter().rfind(|(_, text)| !text.is_empty());
    let follows_numbers = before.is_some_and(|(_, text)| entries(text).is_some())
        && !asked.trim_end_matches('>').split('/').all(is_key);
    // Such rows may also explain the two answers of a yes-or-no question.
    let words = options.iter().filter_map(|option| option.word.as_deref());
    let is_confirm = options.len() == 2 && scene.has_yes_and_no(words) && asked.contains('?');
    if options.len() < 2 || cursor_line.on_next_row || !is_asked || follows_numbers || is_confirm {
        return None;
    }
    above.truncate(start);
    let heading = above.pop_if(|(_, text)| text.ends_with(['?', ':']));
    scene.supports("the cursor waits for a letter from a printed menu");
    let question = heading.map_or(asked.to_owned(), |(_, text)| text);
    Some(Prompt { question, options, typed: Some(typed.to_owned()), ..Prompt::default() })
}

/// Columns may count down or across. Either way, no number may be missing.
pub(super) fn in_order(mut options: Vec<Choice>) -> Option<Vec<Choice>> {
    options.sort_by_key(|option| option.number);
    let first = options.first()?.number.filter(|first| *first <= 1)?;
    let is_counted = options.iter().zip(first..).all(|(option, n)| option.number == Some(n));
    (is_counted && options.len() >= 2).then_some(options)
}

/// A single column that starts at its top may leave numbers out, and may end in a 0 for "quit".
fn is_rising(options: &[Choice]) -> bool {
    let numbers: Vec<usize> = options.iter().filter_map(|option| option.number).collect();
    let counted = numbers.strip_suffix(&[0]).filter(|n| n.first() == Some(&1)).unwrap_or(&numbers);
    numbers.len() >= 2 && counted[0] <= 1 && counted.is_sorted_by(|a, b| a < b)
}
