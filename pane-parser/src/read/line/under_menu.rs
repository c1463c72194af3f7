//! This module reads a printed menu that has its question above it, and takes its answer on the row
//! under its last entry.

use super::CursorLine;
use super::asker::may_have_line_editor;
use super::entry::entries_in_row;
use super::menu::in_order;
use crate::prompt::{Choice, Prompt};
use crate::read::scene::Scene;

pub(super) fn read(
    scene: &Scene,
    cursor_line: &CursorLine,
    above: &mut Vec<(usize, String)>,
) -> Option<Prompt> {
    // A program for Node.js may go on listening once it has its answer.
    let takes_keys = scene.facts.has_only_scripts()
        && may_have_line_editor(scene)
        && scene.facts.reading() == Some(true);
    // Where the terminal has not echoed it, a line editor has, and waits for Enter.
    let has_typed = !cursor_line.on_next_row && takes_keys && scene.facts.echo() == Some(false);
    if !has_typed && !(cursor_line.on_next_row && (takes_keys || scene.facts.waits_for_line())) {
        return None;
    }
    let typed = if has_typed { &*cursor_line.text } else { "" };
    let last_entry = (!has_typed).then_some(&*cursor_line.text);
    let rows: Vec<&str> = above.iter().map(|(_, text)| &**text).chain(last_entry).collect();
    let (heading, options) = menu_under_question(scene, &rows)?;
    let is_typed = |own: &Choice| own.word.as_ref().is_some_and(|word| word.starts_with(typed));
    if !options.iter().any(is_typed) {
        return None;
    }
    let question = rows[heading].to_owned();
    above.truncate(heading);
    scene.supports("the cursor waits for a number from a printed menu");
    Some(Prompt { question, options, typed: Some(typed.to_owned()), ..Prompt::default() })
}

/// Returns whether the output ends in such a menu, unless its script is asleep.
pub(in crate::read) fn ends_in_menu(scene: &Scene) -> bool {
    let rows: Vec<&str> = scene.lines.iter().map(|line| line.text).collect();
    let mut programs = scene.facts.foreground().iter();
    !programs.any(|name| scene.profile.status.never_read.matches(name))
        && menu_under_question(scene, &rows).is_some()
}

/// Returns the index of the question, and the options of the menu that the rows end in.
fn menu_under_question(scene: &Scene, rows: &[&str]) -> Option<(usize, Vec<Choice>)> {
    let lines: Vec<_> = rows.iter().rev().map_while(|row| entries_in_row(row)).collect();
    let heading = rows.len().checked_sub(lines.len() + 1)?;
    // Under another heading, the rows may be steps to take before pressing Enter.
    if !rows[heading].ends_with('?') && !scene.asks_for_entry(rows[heading]) {
        return None;
    }
    let (numbered, lettered): (Vec<Choice>, Vec<Choice>) =
        lines.into_iter().rev().flatten().partition(|option| option.number.is_some());
    let is_lettered = numbered.is_empty() && lettered.len() >= 2;
    Some((heading, if is_lettered { lettered } else { [in_order(numbered)?, lettered].concat() }))
}
