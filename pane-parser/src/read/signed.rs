//! This module finds the rows of a list that marks its focus with a sign of its own, such as `•` or
//! `=>`, under a prompt library's question.

use super::item::{Item, POINTERS};
use super::region::Region;
use super::rows::{Row, Rows};
use super::scene::Scene;
use super::{head, highlight, waiting};
use crate::screen::Line;

pub(super) fn find<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    let lines = &region.lines;
    // The key hints under a list may start with a `?` too.
    let is_question = |pair: &[Line]| head::is_library_question(&pair[0]) && !pair[1].is_blank();
    let start = lines.windows(2).rposition(is_question)? + 1;
    let has_cursor = scene.visible_cursor().is_some_and(|(_, row)| row == lines[start - 1].row)
        && scene.facts.line_mode() == Some(false)
        && scene.facts.alternate_screen == Some(false);
    if !has_cursor && !waiting::takes_keys_inline(scene) {
        return None;
    }
    let count = lines[start..]
        .iter()
        .take_while(|own| !own.is_blank() && !own.is_rule() && !scene.is_hint(own))
        .count();
    let rows = &lines[start..start + count];
    let col = rows.iter().map(|line| line.col).max()?;
    let focus = highlight::only((0..count).filter(|at| rows[*at].col != col))?;
    let (sign, label) = rows[focus].split_at_col(col);
    // A list with a usual pointer has been judged already, by stricter rules.
    let is_own_sign = !sign.text.contains(char::is_alphanumeric) && sign.after(POINTERS).is_none();
    if label.col != col || sign.end() == col || !is_own_sign {
        return None;
    }
    let row = |(at, line): (usize, &Line<'a>)| match at == focus {
        true => Row::new(Item { line: *line, pointer: true, ..Item::plain(label) }),
        false => Row::new(Item::plain(*line)),
    };
    // A row that is drawn unlike the others may be a heading or a description.
    let mut others = rows.iter().filter(|line| line.row != sign.row).map(Line::style);
    let style = others.next()?;
    others.all(|other| other == style).then(|| Rows {
        rows: rows.iter().enumerate().map(row).collect(),
        end: start + count,
        ..Rows::starting_at(start)
    })
}
