//! This module finds the rows of a list that marks its focus by a background or an underline alone.

use super::item::Item;
use super::region::Region;
use super::rows::{Row, Rows};
use super::scene::Scene;
use super::{head, highlight};
use crate::screen::{Line, Style};

/// With so weak a mark, the list must end its region, right under a question, in a program that is
/// known to take keys.
pub(super) fn find<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    if scene.facts.line_mode() != Some(false) || !scene.is_local() {
        return None;
    }
    let lines = &region.lines;
    let end = lines.iter().rposition(|line| !line.is_blank() && !scene.is_hint(line))? + 1;
    // Output leaves the cursor below itself, or behind a REPL's next prompt.
    let last = lines[end - 1];
    let is_output = scene.visible_cursor().is_some_and(|(_, row)| row > last.row)
        || scene.profile.status.shell_prompt.matches(last.text);
    if is_output {
        return None;
    }
    let asks = |line: &Line| {
        line.text.ends_with(['?', '？', ':'])
            || scene.profile.status.request.matches(line.text)
            || region.is_closed() && line.row == lines[0].row
    };
    let is_row = |line: &&Line| {
        !line.is_blank()
            && line.col == lines[end - 1].col
            && line.segments().count() == 1
            && !asks(line)
    };
    let start = end - lines[..end].iter().rev().take_while(is_row).count();
    let question = lines[..start]
        .iter()
        .rev()
        .take(2)
        .find(|line| !line.is_blank())
        .filter(|own| asks(own))?;
    let focus = highlight::by_backdrop(&lines[start..end], question.style())?;
    // A search marks a word and a caret one letter, and a focus marks its whole row.
    let lit = lines[start + focus];
    let is_lit = |style: Style| style.backdrop() != question.style().backdrop();
    (is_lit(lit.style()) && is_lit(lit.last_style())).then(|| Rows {
        rows: lines[start..end].iter().map(|line| Row::new(Item::plain(*line))).collect(),
        end,
        is_lit: true,
        ..Rows::starting_at(start)
    })
}

/// Finds the rows under a library's question, of which one is underlined. Blank rows and a faint
/// note at the end are no options.
pub(super) fn find_underlined<'a>(scene: &Scene, region: &Region<'a>) -> Option<Rows<'a>> {
    // Where the system does not say who reads, only an open list has the cursor above its end.
    let is_open = || scene.cursor.is_some_and(|(_, row)| row + 1 < scene.lines.len());
    if scene.facts.line_mode() != Some(false) || !scene.facts.reading().unwrap_or_else(is_open) {
        return None;
    }
    let lines = &region.lines;
    let start =
        lines.iter().rposition(|line| line.text.ends_with(" …") && line.last_style().is_faint())?
            + 1;
    lines[start.saturating_sub(2)..start].iter().find(|line| head::is_library_question(line))?;
    let mut rows =
        Rows { end: lines.len(), is_lit: true, all_is_label: true, ..Rows::starting_at(start) };
    for at in (start..lines.len()).take_while(|at| lines[*at].is_blank() || !lines[*at].style().dim)
    {
        match rows.rows.last_mut() {
            _ if lines[at].is_blank() => {}
            Some(row) if lines[at - 1].end() >= region.right => row.more.push(lines[at]),
            _ => rows.rows.push(Row::new(Item::plain(lines[at]))),
        }
    }
    let underlined = rows.rows.iter().filter(|row| row.item.line.style().underline);
    let is_level = rows.rows.iter().all(|row| row.item.line.col == lines[start].col);
    (underlined.count() == 1 && is_level).then_some(rows)
}
