//! This module holds a capture as rows of styled cells. Nothing here knows what a prompt is.

mod decode;
mod line;
mod style;

use std::ops::Range;

pub(crate) use line::{Line, width};
pub use style::{Colour, Style};
use unicode_width::UnicodeWidthChar;

/// The largest capture that [`Screen::decode`] takes, in bytes.
pub const MAX_BYTES: usize = 8 * 1024 * 1024;
/// The most rows that [`Screen::decode`] takes.
pub const MAX_ROWS: usize = 10_000;

/// A capture is past [`MAX_BYTES`] or [`MAX_ROWS`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the screen is too large: the limits are 10,000 rows and 8 MB")]
#[non_exhaustive]
pub struct TooLarge;

/// A decoded capture.
#[derive(Clone, Debug, PartialEq)]
pub struct Screen {
    /// All rows, joined by newlines, so that one pattern can span them.
    text: String,
    rows: Vec<Range<usize>>,
    /// Each style, with the offset in `text` from which it holds. The first starts at 0.
    runs: Vec<(usize, Style)>,
}

/// One character of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The character.
    pub character: char,
    /// The column in which it starts, from 0.
    pub column: usize,
    /// The style in which the character is drawn.
    pub style: Style,
}

impl Screen {
    /// Decodes the output of `tmux capture-pane -p`, with or without `-e`.
    pub fn decode(capture: &[u8]) -> Result<Self, TooLarge> {
        if capture.len() > MAX_BYTES {
            return Err(TooLarge);
        }
        decode::decode(capture)
    }

    /// Returns the number of rows.
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// Returns the text of the screen, without the blank space at its end.
    pub fn text(&self) -> &str {
        self.text.trim_end_matches([' ', '\n'])
    }

    /// Returns the text of one row, without trailing spaces. A row past the end is empty.
    pub fn row(&self, row: usize) -> &str {
        self.text[self.span(row)].trim_end_matches(' ')
    }

    /// Returns the cells of one row.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = Cell> {
        let span = self.span(row);
        let mut next_column = 0;
        self.text[span.clone()].char_indices().map(move |(at, character)| {
            let column = next_column;
            next_column += character.width().unwrap_or(0);
            let style = self.style_at(span.start + at);
            Cell { character, column, style }
        })
    }

    fn span(&self, row: usize) -> Range<usize> {
        let end = self.text.len();
        self.rows.get(row).cloned().unwrap_or(end..end)
    }

    fn run_at(&self, offset: usize) -> usize {
        self.runs.partition_point(|(start, _)| *start <= offset) - 1
    }

    fn style_at(&self, offset: usize) -> Style {
        self.runs[self.run_at(offset)].1
    }

    /// Returns whether the capture has any colour or attribute at all.
    pub(crate) fn is_styled(&self) -> bool {
        self.runs.len() > 1
    }
}
