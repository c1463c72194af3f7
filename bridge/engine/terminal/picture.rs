//! Draws a screen as plain text, for the fallback card.

use std::collections::BTreeMap;

use pane_parser::{Cell, Colour, Screen};

use crate::secrets::HIGHLIGHT;

/// Enter acts on whatever is highlighted, and colour does not reach a chat. So text on a
/// background that only one row has is put in `⟦ ⟧`.
pub fn draw(screen: &Screen) -> String {
    let mut rows_with: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let runs: Vec<Vec<(Option<String>, String)>> =
        (0..screen.height()).map(|row| runs(screen, row)).collect();
    for (row, runs) in runs.iter().enumerate() {
        for backdrop in runs.iter().filter_map(|(backdrop, _)| backdrop.clone()) {
            rows_with.entry(backdrop).or_default().push(row);
        }
    }
    let is_highlight =
        |backdrop: &String| rows_with[backdrop].first() == rows_with[backdrop].last();
    let mark = |(backdrop, text): &(Option<String>, String)| match text.trim() {
        words if !words.is_empty() && backdrop.as_ref().is_some_and(is_highlight) => {
            let [open, close] = HIGHLIGHT;
            text.replacen(words, &format!("{open}{words}{close}"), 1)
        }
        _ => text.clone(),
    };
    let mut rows: Vec<String> = runs
        .iter()
        .map(|row| row.iter().map(mark).collect::<String>().trim_end().to_owned())
        .collect();
    rows.dedup_by(|a, b| a.is_empty() && b.is_empty());
    rows.join("\n").trim_matches('\n').to_owned()
}

/// Gives a row's text, split where its background changes.
fn runs(screen: &Screen, row: usize) -> Vec<(Option<String>, String)> {
    let backdrop = |cell: &Cell| (cell.style.inverse, cell.style.background);
    let mut cells: Vec<Cell> = screen.cells(row).collect();
    // One letter with its own background at the start of a word is a caret. It may blink, and must
    // not make the screen look restless.
    for at in 1..cells.len().saturating_sub(1) {
        let [before, own, after] = [cells[at - 1], cells[at], cells[at + 1]];
        let is_alone = [before, after].iter().all(|other| backdrop(other) != backdrop(&own));
        if is_alone && after.character.is_alphanumeric() {
            cells[at].style = after.style;
        }
    }
    let run = |cells: &[Cell]| {
        let name =
            Some(backdrop(&cells[0])).filter(|backdrop| *backdrop != (false, Colour::Default));
        (
            name.map(|backdrop| format!("{backdrop:?}")),
            cells.iter().map(|cell| cell.character).collect(),
        )
    };
    cells.chunk_by(|a, b| backdrop(a) == backdrop(b)).map(run).collect()
}

pub fn changed_rows(old: &str, new: &str) -> usize {
    let differing = old.lines().zip(new.lines()).filter(|(old, new)| old != new).count();
    differing + old.lines().count().abs_diff(new.lines().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_highlight_is_marked_and_a_panel_is_not() {
        let capture = "\x1b[44m Pick one \n\x1b[7m Keep \x1b[27m  Erase \n\x1b[0m\n\n\nready\n\n";
        let screen = Screen::decode(capture.as_bytes()).unwrap();
        assert_eq!(draw(&screen), " Pick one\n ⟦Keep⟧   Erase\n\nready");
    }

    #[test]
    fn a_caret_is_not_marked_and_a_lit_letter_is() {
        let drawn = |capture: &str| draw(&Screen::decode(capture.as_bytes()).unwrap());
        assert_eq!(drawn("> \x1b[7my\x1b[0mes/no"), "> yes/no");
        assert_eq!(drawn("> \x1b[47mN\x1b[44mame\x1b[0m"), drawn("> \x1b[44mName\x1b[0m"));
        assert_eq!(drawn("Go on? \x1b[7mY\x1b[0m/n"), "Go on? ⟦Y⟧/n");
    }
}
