//! This module reads a popup, however its frame is drawn: its field, its keys, its buttons or its menu.

mod field;
pub(super) mod frame;
mod named_keys;

pub(super) use field::read_as_it_is;

use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{buttons, form_box, head, highlight, line, waiting};
use crate::answer::Key;
use crate::prompt::{Kind, Prompt, Widget};
use crate::screen::Line;

const MAX_KEY_ROWS: usize = 24;

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let mut popup = frame::find(scene).filter(|own| waiting::is_dialog(scene, own))?;
    if let Some(prompt) = named_keys::read(scene, &popup) {
        return Some(prompt);
    }
    let has_edge = frame::is_bottom_edge(scene, &popup, popup.lines.last()?);
    let bottom = popup.lines.last_mut()?;
    // Without its bottom edge, the popup may still be growing. An edge in ASCII keeps its signs.
    if !has_edge && !bottom.is_blank() && bottom.after("\\+").is_none() {
        return scene.reject("the popup has no bottom edge");
    }
    *bottom = bottom.take(0);
    let tail = Tail { end_row: bottom.row + 1, ..Tail::default() };
    field::read(scene, &popup)
        .or_else(|| with_keys(scene, &popup, &tail))
        .or_else(|| with_buttons(scene, &popup, &tail))
        .or_else(|| with_menu(scene, &popup, &tail))
        .filter(|prompt| !prompt.question.is_empty())
}

/// Returns whether a popup is drawn over a prompt's rows. It then has the keyboard.
pub(super) fn covers(scene: &Scene, prompt: &Prompt) -> bool {
    frame::find(scene).is_some_and(|popup| {
        let mut shared = popup.rows().filter(|row| prompt.rows.contains(row));
        shared.any(|row| scene.lines[row].col < popup.left && !scene.lines[row].is_rule())
            && waiting::is_dialog(scene, &popup)
            && popup.side(scene, popup.rows().start).is_some_and(|own| own.character != ' ')
    })
}

/// Reads keys that the last rows explain, side by side or one to a row.
fn with_keys(scene: &Scene, popup: &Region, tail: &Tail) -> Option<Prompt> {
    let lines = &popup.lines;
    let end = lines.iter().rposition(|line| !line.is_blank())? + 1;
    let start =
        end - lines[..end].iter().rev().take(MAX_KEY_ROWS).take_while(|l| !l.is_blank()).count();
    let read_from = |at: usize| Some((at, line::read_keys_in_rows(scene, &lines[at..end])?));
    // The list starts in the lowest row from which all of it is read.
    let (at, keys) = (start..end).filter_map(read_from).max_by_key(|(_, own)| own.options.len())?;
    let text = head::read(scene, popup, at + usize::from(keys.question.contains('?')), tail);
    Some(Prompt { question: text.question, context: text.context, rows: text.rows, ..keys })
}

/// The toolkits that draw such popups move the focus with Tab, and only some with the arrow keys.
fn with_buttons(scene: &Scene, popup: &Region, tail: &Tail) -> Option<Prompt> {
    let at = popup.lines.iter().rposition(|line| !line.is_blank())?;
    let row = popup.lines[at];
    let mut labels: Vec<Line> = Vec::new();
    let mut rest = row;
    while !rest.is_blank() {
        let is_gap = |c: char| c != ' ' && frame::is_decoration(c);
        let end = [rest.text.find("  "), rest.text.find(is_gap)].into_iter().flatten().min();
        let end = end.unwrap_or(rest.text.len());
        labels.push(rest.take(end));
        rest = frame::undecorated(rest.skip(end));
    }
    let is_label =
        |own: &Line| own.text.split(' ').count() <= 3 && own.text.starts_with(char::is_alphabetic);
    let refuses = |own: &Line| scene.profile.options.no.matches(own.text);
    if labels.len() < 2 || !labels.iter().all(is_label) || !labels.iter().any(refuses) {
        return None;
    }
    let focus = highlight::only((0..labels.len()).filter(|at| labels[*at].style().inverse));
    let mut prompt =
        buttons::with_buttons(scene, head::read(scene, popup, at, tail), &labels, focus);
    if focus.is_some() {
        scene.supports("one of a popup's buttons has the focus");
        return Some(Prompt { widget: Widget::TabbedButtons, ..prompt });
    }
    // Buttons that cannot have the focus are pressed by their letters.
    let look_alike = labels.iter().all(|own| own.style() == labels[0].style());
    if prompt.kind != Kind::Confirm || !look_alike || scene.cursor_in_use().is_some() {
        return None;
    }
    for (option, label) in prompt.options.iter_mut().zip(&labels) {
        let is_marked = label.style().underline && !label.last_style().underline;
        option.key = Some(Key::Char(label.first().filter(|_| is_marked)?.to_ascii_lowercase()));
    }
    scene.supports("a popup's yes and no have their letters underlined");
    Some(prompt)
}

/// Nothing here says whether the menu scrolls, so it must have no ticks that could go unseen.
fn with_menu(scene: &Scene, popup: &Region, tail: &Tail) -> Option<Prompt> {
    let (title, rows) = popup.lines.split_first()?;
    let page = popup.side(scene, title.row)?.style;
    let prompt = form_box::menu(scene, popup, tail, page)?;
    let count = rows.iter().filter(|line| !line.is_blank()).count();
    let is_plain =
        prompt.kind == Kind::Single && prompt.options.iter().all(|o| o.checked.is_none());
    (is_plain && count > 1 && prompt.options.len() == count).then_some(prompt)
}
