//! This module tells whether a printed menu stands above the cursor. A prompt like a REPL's then asks
//! for one of its entries.

use super::entry;
use super::wrapping::is_wrapped;
use crate::read::scene::Scene;
use crate::read::waiting;
use crate::screen::Line;

/// A server or a watcher says what it is within this many lines, above its list of keys.
const WATCHER_LINES: usize = 12;

/// Returns whether a program other than a shell has its cursor on the row under a lettered menu.
pub(in crate::read) fn follows_menu(scene: &Scene) -> bool {
    let Some(((_, row), last)) = scene.visible_cursor().zip(scene.lines.last()) else {
        return false;
    };
    let has_prompt = row == last.row;
    // Only with nothing else to wait for, a letter and a gap make an entry too.
    let letter_of = |line: &Line| match entry::lettered_entry(line.text)
        .filter(|_| entry::has_bracket(line.text))
    {
        Some(entry) => entry.word,
        None => (line.text.split(' ').next())
            .filter(|key| !has_prompt && key.len() == 1 && key.contains(char::is_alphabetic))
            .filter(|_| line.col > 0 && line.segments().count() > 1)
            .map(str::to_owned),
    };
    let is_note = |line: &&Line| scene.profile.line.note.matches(line.text);
    let rows = scene.bottom(4).skip(has_prompt.into()).skip_while(is_note);
    let letters: Vec<_> = rows.take(2).map(letter_of).collect();
    let takes_keys = scene.facts.line_mode() == Some(false) && scene.facts.reading() != Some(false);
    let is_watcher = || {
        waiting::has_event_loop(scene)
            || scene
                .bottom(WATCHER_LINES)
                .any(|own| scene.profile.status.watching.matches(own.text))
    };
    matches!(&letters[..], [Some(one), Some(other)] if one != other)
        && (has_prompt || row == last.row + 1 && takes_keys && !is_watcher())
        && scene.is_local()
        && scene.facts.alternate_screen != Some(true)
        && !scene.has_only_shells()
}

/// Returns whether the rows above the last are a numbered menu, under a request to choose.
pub(super) fn follows_numbers(scene: &Scene) -> bool {
    let above = lines_above_numbers(scene).unwrap_or_default();
    above.first().is_some_and(|heading| scene.profile.line.chooses.matches(heading.text))
}

/// Returns whether the row above the last closes the brace of a menu's entry, and has that entry's value.
pub(super) fn follows_braces(scene: &Scene) -> bool {
    let value = scene.bottom(2).nth(1).filter(|own| own.col > 0).and_then(|own| own.after("\\"));
    value.is_some_and(|own| own.text.starts_with('(') && own.text.ends_with(')'))
}

/// Returns whether the last row's prompt follows a numbered menu, and is not also above it. A REPL
/// prints such a list only for a command, which stands behind the same prompt, or one with a lower count.
pub(super) fn is_first_under_numbers(scene: &Scene) -> bool {
    let prompt_of = |line: &Line| {
        line.text.split(' ').next().unwrap_or("").replace(|c: char| c.is_ascii_digit(), "")
    };
    let Some((last, above)) = scene.lines.last().zip(lines_above_numbers(scene)) else {
        return false;
    };
    let prompt = prompt_of(last);
    // A REPL may greet with numbered tips, which are sentences.
    let is_tip = scene.bottom(2).nth(1).is_some_and(|own| own.text.ends_with('.'));
    // With nothing above the list on a full screen, the command may have scrolled off.
    !is_tip
        && (!above.is_empty() || scene.facts.has_only_scripts() || last.row + 1 < scene.height())
        && !above.iter().any(|own| prompt_of(own).starts_with(&prompt))
}

/// Like `is_first_under_numbers`, for a line editor, which most REPLs have. Its prompt must be plainer
/// than theirs, and no command may have scrolled off.
pub(super) fn is_editor_under_numbers(scene: &Scene) -> bool {
    let Some((last, above)) = scene.lines.split_last() else { return false };
    let Some((name, rest)) = last.text.split_once('>') else { return false };
    let is_plain = !rest.starts_with(">>")
        && (name.is_empty()
            || scene.facts.has_only_scripts() && name.chars().all(char::is_alphabetic));
    let is_command = |own: &Line| scene.profile.status.shell_prompt.matches(own.whole_row());
    is_plain
        && is_first_under_numbers(scene)
        && (last.row + 1 != scene.height() || above.iter().any(is_command))
}

/// Returns the lines above the numbered menu that the last row follows, from the bottom up.
fn lines_above_numbers<'s, 'a>(scene: &'s Scene<'a>) -> Option<Vec<&'s Line<'a>>> {
    let starts_line = |own: &&Line| own.row == 0 || !is_wrapped(scene, own.row - 1);
    let rows = || scene.bottom(scene.lines.len()).skip(1).filter(starts_line);
    let menu: Vec<_> = rows().map_while(|own| entry::entries(own.text)).collect();
    let numbers = || menu.iter().flatten().filter_map(|own| own.number);
    (numbers().count() > 1 && numbers().any(|own| own == 1))
        .then(|| rows().skip(menu.len()).collect())
}
