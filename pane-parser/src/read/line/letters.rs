//! This module reads a line that names its answers: `[y/N]`, `[y,n,q,a]`, `(Y)es/(N)o`, "type yes".

use std::collections::BTreeSet;

use super::{CursorLine, keyed, notations, split_typed, styled_keys};
use crate::prompt::{Choice, Kind, Prompt};
use crate::read::scene::Scene;
use crate::read::waiting;

pub(super) fn read(
    scene: &Scene,
    cursor_line: &CursorLine,
    above: &[(usize, String)],
) -> Option<Prompt> {
    let named_in = |text: &str| named(scene, text, cursor_line.has_mark);
    let mut prompt = named_in(&cursor_line.text)
        .or_else(|| named_in(&styled_keys::in_brackets(scene, cursor_line)?))
        .or_else(|| unnamed(scene, cursor_line, above))?;
    if prompt.kind == Kind::Single
        && let Some(options) = explained_above(&prompt.options, above)
    {
        prompt.options = options;
    }
    // A library that hides the cursor takes one key, and shows its default where that would go.
    if cursor_line.has_mark && scene.facts.cursor_visible == Some(false) {
        let wording = &scene.profile.line;
        let is_default =
            |typed: &&mut String| wording.yes_word.matches(typed) || wording.no_word.matches(typed);
        prompt.typed.iter_mut().filter(is_default).for_each(String::clear);
    }
    let is_answered = prompt.typed.as_deref() != Some("");
    // Enter moves the cursor on, so only the system can tell that such a line still waits.
    let waits_for_key = (scene.facts.reading(), scene.facts.echo()) == (Some(true), Some(true))
        || scene.facts.line_mode() == Some(false)
            && waiting::is_blocked(scene)
            && waiting::has_question_above_cursor(scene);
    if cursor_line.on_next_row && (is_answered || !scene.facts.waits_for_line() && !waits_for_key) {
        return scene.reject("the cursor has left the question");
    }
    if is_answered && scene.cursor.is_none() {
        return scene.reject("the question has an answer after it");
    }
    scene.supports("the cursor stands after a question that names its answers");
    Some(prompt)
}

fn named(scene: &Scene, text: &str, has_mark: bool) -> Option<Prompt> {
    let (start, answers, typed) = notations::find(scene, text, has_mark)?;
    let last_word = text[..start].split(' ').rfind(|own| !own.is_empty()).unwrap_or("");
    let follows_letter = text[start..].starts_with(char::is_alphabetic)
        && text[start..].contains(" or ")
        && (last_word == "or" || last_word.len() == 2 && last_word.ends_with(','));
    if follows_letter || text[..start].ends_with(", ") && text[..start].contains(['(', '[', '<']) {
        return scene.reject("the question has more answers than could be read");
    }
    let question = text[..start].trim_start_matches("? ").trim_end_matches(['(', '[', ' ']).trim();
    // In `Use [l]ocal or [r]emote?`, the answers are part of the sentence.
    let is_cut_short = question.ends_with(char::is_alphabetic) && !question.contains(' ');
    let whole = text.trim_end().strip_suffix(typed).unwrap_or(text).trim();
    let question = if is_cut_short && answers.iter().any(|(key, label)| key != label) {
        whole
    } else {
        question
    };
    let wording = &scene.profile.line;
    let yes = answers.iter().find(|(word, _)| wording.yes_word.matches(word));
    let no = answers.iter().find(|(word, _)| wording.no_word.matches(word));
    // In `y to delete it, n to keep it`, only the labels say what the letters do, unless the
    // question has kept them.
    let is_plain = |(word, label): &(String, String)| {
        let first = label.split(' ').next().unwrap_or("");
        word == label || wording.yes_word.matches(first) || wording.no_word.matches(first)
    };
    if let (2, Some((yes, _)), Some((no, _))) = (answers.len(), yes, no)
        && answers.iter().all(|own| is_plain(own) || question.contains(&own.1))
    {
        // The capital only marks the default, unless both have one.
        let capitals = [yes, no].iter().all(|word| word.starts_with(char::is_uppercase));
        let form = |word: &String| {
            let is_listed =
                ["/", "|"].iter().any(|mark| text.contains(&format!("{yes}{mark}{no}")));
            if capitals && (is_listed || text.contains(&format!("'{yes}'"))) {
                word.clone()
            } else {
                word.to_lowercase()
            }
        };
        // Some libraries for Node.js compare the answer with the very letter that they show.
        let is_exact = yes == "Y" && waiting::has_event_loop(scene) && !has_mark;
        let yes = if is_exact { yes.clone() } else { form(yes) };
        return Some(confirm(question, &yes, &form(no), typed));
    }
    // A lone capital for yes or no marks the default. Any other may be a key of its own.
    let capitals = answers.iter().filter(|(word, _)| word.starts_with(char::is_uppercase)).count();
    let is_default = |word: &str| {
        capitals == 1
            && ["Y", "N"].contains(&word)
            && answers.iter().all(|(other, _)| *other != word.to_lowercase())
    };
    let choice = |(word, label): (String, String)| Choice {
        description: wording.letters.get(&word).cloned(),
        lasting: wording.lasting_letters.contains(&word) || wording.for_all.matches(&label),
        word: Some(if is_default(&word) { word.to_lowercase() } else { word }),
        label,
        ..Choice::default()
    };
    Some(Prompt {
        question: question.to_owned(),
        options: answers
            .iter()
            .cloned()
            .map(|own| if own.0 == own.1 { with_legend(own, text, start) } else { own })
            .map(choice)
            .collect(),
        typed: Some(typed.to_owned()),
        ..Prompt::default()
    })
}

/// Takes a letter's label from a legend behind the list, which starts at byte `start`, or from the
/// question before it.
fn with_legend((word, label): (String, String), text: &str, start: usize) -> (String, String) {
    let (question, legend) = text.split_at(start);
    let mut entries =
        legend.split(['(', ';', ')']).filter_map(|entry| entry.trim().split_once(" = "));
    let behind = entries.find(|(letter, _)| *letter == word).map(|(_, meaning)| meaning.to_owned());
    let before = || {
        let mut entries = keyed::find(question)?.entries.into_iter();
        entries.rfind(|(key, _)| key.eq_ignore_ascii_case(&word)).map(|(_, meaning)| meaning)
    };
    let meaning = behind.or_else(before);
    (word, meaning.unwrap_or(label))
}

/// Returns bare letters with the labels that the rows right above give to all of them, as in
/// `Y or I : install it`. Letters that share a row are one option. Two buttons must not look alike.
fn explained_above(letters: &[Choice], above: &[(usize, String)]) -> Option<Vec<Choice>> {
    let mut rows = above.iter().rev().map(|(_, text)| text.as_str()).peekable();
    // A remark may follow them. A row with a colon may have taken an answer of its own.
    rows.next_if(|row| !row.contains([':', '?', '>']));
    let legend: Vec<(&str, &str)> = rows.map_while(|row| row.split_once(" : ")).collect();
    let mut options: Vec<Choice> = Vec::new();
    for letter in letters {
        let keys = |own: &str| own.trim().split(" or ").position(|key| key == letter.label);
        let (at, meaning) = legend.iter().find_map(|(own, meaning)| Some((keys(own)?, meaning)))?;
        if at == 0 {
            options.push(Choice { label: meaning.trim().to_owned(), ..letter.clone() });
        }
    }
    let labels: BTreeSet<&String> = options.iter().map(|own| &own.label).collect();
    (labels.len() == legend.len()).then_some(options)
}

/// Reads a yes-or-no question whose answers are known from its wording.
fn unnamed(scene: &Scene, cursor_line: &CursorLine, above: &[(usize, String)]) -> Option<Prompt> {
    let wording = &scene.profile.line;
    let (question, typed) = split_typed(scene, cursor_line);
    if wording.offers_text.matches(question) {
        return None;
    }
    if wording.remarked_yes_no.matches(question) {
        return Some(confirm(question, "y", "n", typed));
    }
    if wording.yes_no.matches(question) {
        // A default that is spelt out may have to be typed so.
        let default = question.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let is_spelt = default.ends_with("yes") || default.ends_with("no");
        let (yes, no) = if is_spelt { ("yes", "no") } else { ("y", "n") };
        return Some(confirm(question, yes, no, typed));
    }
    let recent = above.iter().rev().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty());
    // A row with a colon behind its rule has taken an answer of its own.
    let in_row_above = || {
        let row = recent.clone().next()?;
        let is_mark = !question.contains(char::is_alphabetic);
        // Such a row may also be a tip, above a question for something else.
        let kinds = [
            &wording.bare_label,
            &wording.names_nothing,
            &wording.only_chooses,
            &wording.confirms,
            &wording.closed_question,
        ];
        (is_mark || kinds.iter().any(|own| own.matches(question))).then_some(())?;
        wording
            .type_yes
            .find(row)
            .filter(|rule| !row[rule.start()..].contains(':') || is_mark && row.ends_with(':'))
            .map(|rule| &row[rule.range()])
    };
    let Some(rule) = wording.type_yes.part_of(question).or_else(in_row_above) else {
        return under_explanation(scene, question, typed, above);
    };
    if !question.ends_with([':', '?', '>']) && !scene.facts.waits_for_line() {
        return None;
    }
    let yes = if rule.contains("YES") {
        "YES"
    } else if rule.contains("Yes") {
        "Yes"
    } else {
        "yes"
    };
    let is_open = |text: &&str| {
        text.rsplit_once('?').is_some_and(|(_, rest)| !wording.yes_word.matches(rest.trim()))
    };
    let asked = [question].into_iter().chain(recent.take(4)).find(is_open);
    let mut prompt = confirm(asked.unwrap_or(question).trim(), yes, "no", typed);
    if asked.is_some_and(|asked| asked != question) {
        prompt.options[0].description = Some(format!("{question} {yes}"));
    }
    Some(prompt)
}

/// Reads a question that has an indented explanation between itself and a bare label, as Terraform's has.
fn under_explanation(
    scene: &Scene,
    label: &str,
    typed: &str,
    above: &[(usize, String)],
) -> Option<Prompt> {
    let wording = &scene.profile.line;
    let rows = above.iter().rev().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty());
    let explanation: Vec<&str> = rows.clone().take_while(|row| row.starts_with(' ')).collect();
    let question = rows.clone().nth(explanation.len()).filter(|own| own.ends_with('?'))?;
    let wants_yes = explanation.iter().take(2).any(|row| wording.explains_yes.matches(row));
    (wording.bare_label.matches(label) && wants_yes).then(|| confirm(question, "yes", "no", typed))
}

fn confirm(question: &str, yes: &str, no: &str, typed: &str) -> Prompt {
    let choice = |(label, word): (&str, &str)| Choice {
        label: label.to_owned(),
        word: Some(word.to_owned()),
        ..Choice::default()
    };
    Prompt {
        kind: Kind::Confirm,
        question: question.to_owned(),
        options: [("Yes", yes), ("No", no)].map(choice).into(),
        typed: Some(typed.to_owned()),
        ..Prompt::default()
    }
}
