//! Turns a screen into runs of text that have one style each.

use engine::secrets::Masker;
use pane_parser::{Cell, Screen};
use serde::Serialize;
use unicode_width::UnicodeWidthChar;

use super::cells::rows;
use super::palette::{self, Rgb};

#[derive(Serialize)]
pub struct Run {
    text: String,
    /// How many columns the run takes. A browser's font for Hangul is not twice as wide by itself.
    columns: usize,
    colour: Rgb,
    background: Option<Rgb>,
    is_bold: bool,
    is_underlined: bool,
}

/// Gives the runs of each row, down to the last one that shows anything.
pub fn runs(screen: &Screen, masker: &Masker) -> Vec<Vec<Run>> {
    let width = |cell: &Cell| cell.character.width().unwrap_or(0);
    let run = |cells: &[Cell]| {
        let style = cells[0].style;
        let (colour, background) = palette::colours(style);
        let shown = |cell: &Cell| if style.concealed { ' ' } else { cell.character };
        Run {
            text: bots::visible(&cells.iter().map(shown).collect::<String>()),
            columns: cells.iter().map(width).sum(),
            colour,
            background: Some(background).filter(|own| *own != palette::BACKGROUND),
            is_bold: style.bold,
            is_underlined: style.underline,
        }
    };
    let is_one_run =
        |a: &Cell, b: &Cell| a.style == b.style && (width(a) == width(b) || width(b) == 0);
    let mut rows = rows(screen, masker);
    while rows.pop_if(|cells| cells.iter().all(|cell| cell.character == ' ')).is_some() {}
    rows.iter().map(|cells| cells.chunk_by(is_one_run).map(run).collect()).collect()
}
