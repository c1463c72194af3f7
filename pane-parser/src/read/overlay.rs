//! This module reads a picker or a panel that is drawn over the rest of the screen, with only its
//! background for a frame.

use super::highlight;
use super::scene::Scene;
use crate::prompt::{Choice, Prompt, Scroll};
use crate::screen::{Line, Style};

pub(super) fn read(scene: &Scene) -> Option<Prompt> {
    let pattern = &scene.profile.dialog.overlay;
    let (_, search_row) = scene.visible_cursor().filter(|_| pattern.is_set())?;
    let (title, mark) = scene
        .lines
        .iter()
        .take(search_row)
        .rev()
        .take(3)
        .find_map(|line| Some((line, pattern.find(line.text)?)))?;
    let page = title.skip(mark.start()).style();
    let lines = lines_of(scene, title, page)?;

    // Headings are bold on the page's own background; the last row may name shortcuts.
    let is_heading = |line: &Line| line.style().bold && line.style().backdrop() == page.backdrop();
    let has_shortcuts = |line: &Line| scene.profile.dialog.overlay_shortcuts.matches(line.text);
    let below_search = lines.iter().filter(|line| line.row > search_row && !line.is_blank());
    let rows: Vec<Line> = below_search
        .filter(|line| !is_heading(line) && !has_shortcuts(line))
        .map(|line| line.after("●✓").unwrap_or(*line))
        .collect();
    let highlighted = highlight::by_backdrop(&rows, page)?;
    let choice = |row: &Line| {
        let ink = row.style().ink();
        let change =
            row.styles().find(|(at, s)| s.ink() != ink && !row.text[*at..].starts_with("  "));
        let at = change.map_or(row.text.len(), |(at, _)| at);
        let description = Some(row.skip(at).text.to_owned()).filter(|text| !text.is_empty());
        Choice { label: row.take(at).text.to_owned(), description, ..Choice::default() }
    };
    scene.supports("a picker with a highlighted row lies over the screen");
    // The list takes up to half of the screen, and scrolls without a mark.
    let scrolls = lines.len() * 2 >= scene.screen.height();
    Some(Prompt {
        question: lines.first()?.segments().next()?.text.to_owned(),
        options: rows.iter().map(choice).collect(),
        highlighted: Some(highlighted),
        dismissible: true,
        scroll: Scroll { above: scrolls, below: scrolls, windowed: false },
        rows: title.row..title.row + lines.len(),
        ..Prompt::default()
    })
}

/// Returns the text of an overlay that has no field for the cursor to stand in.
pub(super) fn info_panel(scene: &Scene) -> Option<String> {
    let pattern = &scene.profile.dialog.overlay;
    if !pattern.is_set() || scene.facts.cursor_visible != Some(false) {
        return None;
    }
    let (title, mark) =
        scene.lines.iter().find_map(|line| Some((line, pattern.find(line.text)?)))?;
    let lines = lines_of(scene, title, title.skip(mark.start()).style())?;
    Some(lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n"))
}

/// Returns the parts of the rows from `title` down that have the background of `page`.
fn lines_of<'a>(scene: &Scene<'a>, title: &Line, page: Style) -> Option<Vec<Line<'a>>> {
    let on_page =
        |row| scene.screen.cells(row).filter(|cell| cell.style.background == page.background);
    let left = on_page(title.row).next()?.column;
    let right = on_page(title.row).last()?.column;
    let rows = (title.row..scene.lines.len())
        .take_while(|row| on_page(*row).next().is_some_and(|cell| cell.column == left));
    Some(rows.map(|row| scene.lines[row].split_at_col(left).1.split_at_col(right).0).collect())
}
