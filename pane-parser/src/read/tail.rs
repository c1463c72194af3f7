//! This module reads what stands below the options, where a live dialog differs from a picture of
//! one.

use super::item::POINTERS;
use super::region::Region;
use super::scene::Scene;
use crate::prompt::Prompt;
use crate::screen::Line;

/// The most lines below the options, where descriptions and settings may precede the footer.
const MAX_LINES: usize = 16;
/// The most rows of status that may stand under a dialog.
pub(super) const STATUS_ROWS: usize = 2;

#[derive(Default)]
pub(super) struct Tail<'a> {
    /// The lines that are not blank.
    pub lines: Vec<Line<'a>>,
    /// The key hints, joined. The text is empty if there are none.
    pub footer: String,
    /// The row after the last option.
    pub end_row: usize,
    /// Rows that are no part of the dialog follow its key hints.
    pub has_rows_below: bool,
}

impl<'a> Tail<'a> {
    /// Reads the lines from index `start` on. Returns `None` if something there has the keyboard.
    pub fn read(scene: &Scene, region: &Region<'a>, start: usize) -> Option<Self> {
        let lines: Vec<Line> = region.lines[start..]
            .iter()
            .filter(|l| !l.is_blank())
            .take_while(|l| !scene.profile.dialog.panel.matches(l.text))
            .take(MAX_LINES + 1)
            .copied()
            .collect();
        if lines.len() > MAX_LINES {
            return scene.reject("too much text follows the options");
        }
        let end_row = region.lines[..start].last().map_or(0, |line| line.row + 1);
        let mut tail = Tail { lines, end_row, ..Tail::default() };
        let mut last_hint: Option<&Line> = None;
        for (index, line) in tail.lines.iter().enumerate() {
            let next = tail.lines.get(index + 1).filter(|next| next.row == line.row + 1);
            let is_wrapped_hint = last_hint.is_some_and(|hint| {
                hint.row + 1 == line.row
                    && (region.wraps(hint, line, 8) || ends_hint(scene, hint, line))
            });
            let starts_split_hint = || {
                let footer = &scene.profile.dialog.footer;
                next.is_some_and(|next| {
                    !scene.is_hint(next) && footer.matches(&format!("{} {}", line.text, next.text))
                })
            };
            if !region.is_closed()
                && scene.profile.status.shell_prompt.matches(line.whole_row())
                && !scene.profile.options.more_below.matches(line.text)
            {
                return scene.reject("a shell's prompt stands below the options");
            } else if is_wrapped_hint || scene.is_hint(line) || starts_split_hint() {
                tail.footer.extend([line.text, " "]);
                last_hint = Some(line);
            } else if last_hint.is_some() && !region.is_closed() && !is_status(scene, line) {
                if !is_below_dialog(scene, &region.lines[..start], &tail.lines[index..]) {
                    return scene.reject("other output follows the footer");
                }
                tail.has_rows_below = true;
            }
        }
        let has_note = scene.profile.options.note_open.matches(&tail.footer);
        if !region.is_closed()
            && !has_note
            && tail.lines.iter().any(|l| l.after(POINTERS).is_some() && !scene.is_hint(l))
        {
            return scene.reject("an input line stands below the options");
        }
        if region.is_closed() {
            scene.supports("the dialog's frame is closed, and nothing follows it");
        } else if tail.has_footer() {
            scene.supports("key hints end the dialog");
        }
        Some(tail)
    }

    /// The main view of a full-screen program has key hints too, over a status row or with function
    /// keys among them. But it has no question and no way to refuse.
    pub fn may_be_main_view(&self, scene: &Scene, prompt: &Prompt) -> bool {
        (self.has_rows_below || scene.profile.dialog.function_keys.matches(&self.footer))
            && !scene.profile.status.waits_otherwise
            && !scene.has_question_or_refusal(prompt)
    }

    pub fn has_footer(&self) -> bool {
        !self.footer.is_empty()
    }
}

/// Agents keep a task list or a spinner under their dialogs.
fn is_status(scene: &Scene, line: &Line) -> bool {
    let is_frame = line.after("─╭┌│").is_some();
    let has_cursor = scene.visible_cursor().is_some_and(|(_, row)| row == line.row);
    !is_frame && !has_cursor && (line.col > 0 || scene.profile.status.busy.matches(line.text))
}

/// Returns whether these last lines are a rule that closes the dialog, or the status rows of a
/// full-screen program. A second rule would be an input box, and a visible cursor would be in one.
fn is_below_dialog(scene: &Scene, above: &[Line], lines: &[Line]) -> bool {
    let rest = if lines[0].is_rule() { &lines[1..] } else { lines };
    scene.facts.cursor_visible == Some(false)
        && rest.len() <= STATUS_ROWS
        && (lines[0].is_rule() && above.iter().any(Line::is_rule)
            || scene.facts.alternate_screen == Some(true))
        && rest.iter().all(|line| !line.is_rule() && line.after("─╭┌│").is_none())
}

/// Returns whether the words of `line` finish a hint that starts on the row above, at any width.
fn ends_hint(scene: &Scene, above: &Line, line: &Line) -> bool {
    let joined = format!("{} {}", above.text, line.text);
    let hint = scene.profile.dialog.footer.find_last(&joined);
    hint.is_some_and(|hint| hint.start() < above.text.len() && hint.end() == joined.len())
}
