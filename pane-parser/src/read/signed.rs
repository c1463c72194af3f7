//! This module finds the rows of a list that marks its focus with a sign of its own, such as `•` or
//! `=>`, under a prompt library's question.

use super::item::Item;
use super::region::Region;
use super::rows::{Row, Rows};
use super::scene::Scene;
use super::{head, highlight, waiting};
use crate::screen::Line;

pub(super) fn find<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    let lines = &region.lines;
    let is_question = |line: &Line| head::is_library_question(line) && !scene.is_hint(line);
    let start =
        lines.iter().rposition(is_question).filter(|_| waiting::takes_keys_inline(scene))? + 1;
    let count = lines[start..]
        .iter()
        .take_while(|own| !own.is_blank() && !own.is_rule() && !scene.is_hint(own))
        .count();
    let rows = &lines[start..start + count];
    let col = rows.iter().map(|line| line.col).max()?;
    let focus = highlight::only((0..count).filter(|at| rows[*at].col != col))?;
    let (sign, label) = rows[focus].split_at_col(col);
    if label.col != col || sign.end() == col || sign.text.contains(char::is_alphanumeric) {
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
