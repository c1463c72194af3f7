//! This module reads a text field in a full-screen program's box, above a way to approve and a way
//! to refuse.

use super::item::Item;
use super::region::Region;
use super::scene::Scene;
use super::tail::Tail;
use super::{field, head, waiting};
use crate::prompt::{Prompt, Widget};

/// A box that only asks yes or no may leave its cursor on any row, and would take the letters of a
/// text for answers. So the field must be lit, or have a name.
pub(super) fn read(scene: &Scene, region: &Region) -> Option<Prompt> {
    let (column, row) = scene.visible_cursor()?;
    let at = region.lines.iter().position(|line| line.row == row)?;
    let line = region.lines[at];
    let below = region.lines[at + 1..].iter().filter(|line| !line.is_blank());
    let buttons = below.collect::<Vec<_>>().try_into().ok().map(|[only]: [_; 1]| only)?;
    let is_lit = waiting::has_cursor_in_dialog(scene);
    let colon = line.text.find(": ").or(line.text.strip_suffix(':').map(str::len));
    let name = colon.map(|at| at + 1).filter(|_| !is_lit || line.style() != line.last_style());
    let item = Item::parse(line);
    if !waiting::has_answers(scene, buttons)
        || !is_lit && name.is_none()
        || item.tick.is_some()
        || !line.is_blank() && !(line.end()..=line.end() + 1).contains(&column)
    {
        return None;
    }
    let mut prompt =
        head::read(scene, region, at, &Tail { end_row: buttons.row + 1, ..Tail::default() });
    let typed = line.skip(name.unwrap_or(0)).text;
    if let Some(name) = name {
        let title = std::mem::replace(&mut prompt.question, line.take(name).text.to_owned());
        prompt.context = format!("{}\n{title}", prompt.context).trim().to_owned();
    }
    scene.supports("the cursor is in a box's field, above its buttons");
    Some(Prompt {
        kind: field::kind(scene, &prompt.question, typed),
        typed: Some(typed.to_owned()),
        widget: Widget::Field,
        ..prompt
    })
}
