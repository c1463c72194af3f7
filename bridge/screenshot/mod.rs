//! Draws a screen in colour, as a picture or as text for the page, with its secrets masked.

mod cells;
mod fonts;
mod palette;
mod runs;

use std::ops::Range;

use cells::{MAX_ROWS, rows};
use engine::secrets::Masker;
use fonts::Fonts;
use palette::Rgb;
use pane_parser::{Cell, Screen};
pub use runs::runs;
use swash::scale::image::{Content, Image};
use unicode_width::UnicodeWidthChar;

/// A larger picture would be too small to read once a chat has scaled it down.
const MAX_COLUMNS: usize = 240;
/// Telegram refuses a photo that is twenty times as wide as it is high.
const MIN_ROWS: usize = 8;
const MARGIN: usize = 8;

pub struct Picture {
    pub png: Vec<u8>,
    pub is_cut: bool,
}

struct Canvas {
    width: usize,
    pixels: Vec<Rgb>,
}

/// Gives `None` if some letter has no font on this machine.
pub fn draw(screen: &Screen, columns: usize, masker: &Masker) -> Option<Picture> {
    let rows = rows(screen, masker);
    let is_cut = rows.len() > MAX_ROWS || columns > MAX_COLUMNS;
    let canvas = paint(&rows[rows.len().saturating_sub(MAX_ROWS)..], columns.min(MAX_COLUMNS))?;

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(
        &mut png,
        canvas.width as u32,
        (canvas.pixels.len() / canvas.width) as u32,
    );
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(canvas.pixels.as_flattened()))
        .ok()?;
    Some(Picture { png, is_cut })
}

fn paint(rows: &[Vec<Cell>], columns: usize) -> Option<Canvas> {
    let mut fonts = Fonts::load()?;
    let cell_width = fonts::CELL_WIDTH;
    let cell_height = fonts.cell_height;
    let baseline = fonts.baseline;
    let width = columns * cell_width + 2 * MARGIN;
    let height = rows.len().max(MIN_ROWS) * cell_height + 2 * MARGIN;
    let mut canvas = Canvas { width, pixels: vec![palette::BACKGROUND; width * height] };
    let cells =
        rows.iter().enumerate().flat_map(|(row, cells)| cells.iter().map(move |cell| (row, cell)));
    let placed = cells.filter(|(_, cell)| cell.column < columns).map(|(row, cell)| {
        let (left, top) = (MARGIN + cell.column * cell_width, MARGIN + row * cell_height);
        (cell, left..left + cell.character.width().unwrap_or(0) * cell_width, top)
    });
    // All backgrounds are painted first, because a glyph may reach into the next cell.
    for (cell, span, top) in placed.clone() {
        canvas.fill(span, top..top + cell_height, palette::colours(cell.style).1);
    }
    for (cell, span, top) in placed.filter(|(cell, ..)| !cell.style.concealed) {
        let foreground = palette::colours(cell.style).0;
        let line = top + baseline;
        if cell.style.underline {
            canvas.fill(span.clone(), line + 2..line + 3, foreground);
        }
        match fonts.glyph(cell.character, cell.style.bold).filter(|_| !span.is_empty()) {
            Some((image, advance)) => {
                let left = span.start as f32 + (span.len() as f32 - advance) / 2.0;
                canvas.stamp(image, left.round() as i32, line as i32, foreground);
            }
            None if cell.character.is_alphanumeric() => return None,
            // A symbol that no font has gets a dot.
            None => canvas.fill(
                span.start + 4..span.end.saturating_sub(4),
                line - 8..line - 4,
                foreground,
            ),
        }
    }
    Some(canvas)
}

impl Canvas {
    fn fill(&mut self, across: Range<usize>, down: Range<usize>, colour: Rgb) {
        for y in down {
            across.clone().for_each(|x| self.blend(x as i32, y as i32, colour, u8::MAX));
        }
    }

    fn stamp(&mut self, image: &Image, left: i32, baseline: i32, foreground: Rgb) {
        let place = image.placement;
        let depth = if image.content == Content::Mask { 1 } else { 4 };
        for (pixel, index) in image.data.chunks(depth).zip(0..) {
            let (x, y) = (index % place.width as i32, index / place.width as i32);
            let (colour, alpha) = match *pixel {
                [red, green, blue, alpha] => ([red, green, blue], alpha),
                _ => (foreground, pixel[0]),
            };
            self.blend(left + place.left + x, baseline - place.top + y, colour, alpha);
        }
    }

    fn blend(&mut self, x: i32, y: i32, colour: Rgb, alpha: u8) {
        let (Ok(x), Ok(y)) = (usize::try_from(x), usize::try_from(y)) else { return };
        if let Some(pixel) = self.pixels.get_mut(y * self.width + x).filter(|_| x < self.width) {
            *pixel = palette::mix(*pixel, colour, alpha);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canvas(capture: &str) -> Option<Canvas> {
        let canvas =
            paint(&rows(&Screen::decode(capture.as_bytes()).unwrap(), &Masker::default()), 60);
        assert!(canvas.is_some() || std::env::var_os("CI").is_none(), "CI needs fonts, with CJK");
        canvas
    }

    #[test]
    fn a_secret_leaves_no_trace_in_the_pixels() {
        let with = |fill: &str| {
            canvas(&format!("한글 ghp_{} x", fill.repeat(12))).map(|canvas| canvas.pixels)
        };
        assert!(with("aB3") == with("Zq7"));
        assert!(with("aB3").is_none() || with("a 3") != with("Z 7"));
    }

    #[test]
    fn a_border_is_unbroken_beside_wide_letters() {
        let Some(canvas) = canvas("\x1b[31m┌────┐\n│한글│\n│ab字│\n└────┘")
        else {
            return;
        };
        let height = Fonts::load().unwrap().cell_height;
        let is_red = |x: usize, y: usize| canvas.pixels[y * canvas.width + x][0] > 150;
        let (left, top) = (MARGIN + fonts::CELL_WIDTH / 2, MARGIN + height / 2);
        let (right, bottom) = (left + 5 * fonts::CELL_WIDTH, top + 3 * height);
        assert!((top + 2..bottom - 2).all(|y| (right - 2..right + 2).any(|x| is_red(x, y))));
        assert!((left + 2..right - 2).all(|x| (top - 2..top + 3).any(|y| is_red(x, y))));
    }
}
