//! Finds the rows of a pane that the terminal has wrapped. tmux tells that only by joining them, in
//! `capture-pane -J`.

use std::collections::BTreeSet;

use pane_parser::Screen;

/// Gives the rows of `screen` that go on in the next one, or `None` if `joined` has other text.
pub(super) fn wrapped_rows(screen: &Screen, joined: &str) -> Option<BTreeSet<usize>> {
    let row_ends = ends((0..screen.height()).map(|row| screen.row(row)));
    let line_ends = ends(joined.lines());
    let goes_on = |row: &usize| line_ends.binary_search(&row_ends[*row]).is_err();
    (row_ends.last() == line_ends.last()).then(|| (0..row_ends.len()).filter(goes_on).collect())
}

/// Gives how many characters there are up to the end of each row. Blank space does not count, since
/// only a joined capture keeps it at the end of a row.
fn ends<'t>(rows: impl Iterator<Item = &'t str>) -> Vec<usize> {
    let mut total = 0;
    let add = |row: &str| {
        total += row.chars().filter(|own| !own.is_whitespace()).count();
        total
    };
    rows.map(add).collect()
}
