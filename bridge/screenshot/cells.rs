//! Picks the cells of a screen that people get to see.

use engine::secrets::Masker;
use pane_parser::{Cell, Screen};

pub const MAX_ROWS: usize = 80;

/// Gives the cells to draw. A tall pane is mostly empty rows, so if there are too many rows, each
/// run of empty ones becomes one.
pub fn rows(screen: &Screen, masker: &Masker) -> Vec<Vec<Cell>> {
    let secrets = masker.find(screen.text());
    let mut rows = Vec::new();
    let mut start = 0;
    for (row, line) in screen.text().split('\n').enumerate() {
        let mut cells: Vec<Cell> = screen.cells(row).collect();
        for (cell, (at, _)) in cells.iter_mut().zip(line.char_indices()) {
            if secrets.iter().any(|secret| secret.contains(&(start + at))) {
                cell.character = '*';
            }
        }
        start += line.len() + 1;
        rows.push(cells);
    }
    if rows.len() > MAX_ROWS {
        let is_blank = |cells: &[Cell]| cells.iter().all(|cell| cell.character == ' ');
        rows.dedup_by(|a, b| is_blank(a) && is_blank(b));
    }
    rows
}
