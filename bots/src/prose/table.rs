//! This module lays a table out for a phone: in columns if they fit, and otherwise row by row.

use unicode_width::UnicodeWidthStr;

use super::{Block, Kind, Span, Style};

/// A phone shows about this many columns of a fixed-width font.
const PHONE_COLUMNS: usize = 34;
const GAP: &str = "  ";

/// The cells of each row. The first row holds the headings.
#[derive(Default)]
pub(super) struct Table(Vec<Vec<Block>>);

impl Table {
    pub fn start_row(&mut self) {
        self.0.push(Vec::new());
    }

    pub fn add_cell(&mut self, cell: Block) {
        if let Some(row) = self.0.last_mut() {
            row.push(cell);
        }
    }

    pub fn into_blocks(self) -> Vec<Block> {
        let Some((headings, rows)) = self.0.split_first() else { return Vec::new() };
        let width = |column: usize| {
            let cells = self.0.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.text().width()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..headings.len()).map(width).collect();
        let whole_width: usize = widths.iter().map(|width| width + GAP.len()).sum();
        if whole_width > PHONE_COLUMNS + GAP.len() && !rows.is_empty() {
            return rows.iter().map(|row| labelled(headings, row)).collect();
        }
        let mut lines: Vec<String> = self.0.iter().map(|row| in_columns(row, &widths)).collect();
        let rule: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
        lines.insert(1, rule.join(GAP));
        vec![Block::plain(Kind::Code, &lines.join("\n"))]
    }
}

fn in_columns(row: &[Block], widths: &[usize]) -> String {
    let padded = |(cell, width): (&Block, &usize)| {
        let text = cell.text();
        format!("{text}{}{GAP}", " ".repeat(width - text.width()))
    };
    row.iter().zip(widths).map(padded).collect::<String>().trim_end().to_owned()
}

/// Gives each cell a line that starts with its heading. The first cell names the row, and is bold.
fn labelled(headings: &[Block], row: &[Block]) -> Block {
    let mut block = Block::default();
    let cells = headings.iter().zip(row).filter(|(_, cell)| !cell.spans.is_empty());
    for (index, (heading, cell)) in cells.enumerate() {
        let line_break = if index == 0 { "" } else { "\n" };
        let colon = if heading.spans.is_empty() { "" } else { ": " };
        block.push(&format!("{line_break}{}{colon}", heading.text()), Style::default());
        for Span { text, style } in &cell.spans {
            block.push(text, Style { is_bold: style.is_bold || index == 0, ..*style });
        }
    }
    block
}
