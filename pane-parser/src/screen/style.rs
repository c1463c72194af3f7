//! This module defines the styles of cells, and reads them from SGR escape sequences.

use vte::{Params, ParamsIter};

/// The colour of a character or of its background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    /// The terminal's default colour.
    #[default]
    Default,
    /// One of the 256 palette colours.
    Palette(u8),
    /// A colour given as red, green and blue.
    Rgb(u8, u8, u8),
}

impl Colour {
    pub(crate) fn is_grey(self) -> bool {
        match self {
            Colour::Default => true,
            Colour::Palette(n) => matches!(n, 0 | 7 | 8 | 15 | 16 | 59 | 102 | 145 | 188 | 231..),
            Colour::Rgb(r, g, b) => r.max(g).max(b) - r.min(g).min(b) < 24,
        }
    }
}

/// The colours and attributes with which a cell is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The character's colour.
    pub foreground: Colour,
    /// The colour behind it.
    pub background: Colour,
    /// Whether the cell is bold (SGR 1).
    pub bold: bool,
    /// Whether the cell is dim (SGR 2).
    pub dim: bool,
    /// Whether the cell is underlined (SGR 4).
    pub underline: bool,
    /// Whether the cell's two colours are swapped (SGR 7).
    pub inverse: bool,
    /// Whether the cell is concealed (SGR 8). The text of such a cell is still in the capture.
    pub concealed: bool,
    /// Whether the cell is struck through (SGR 9).
    pub struck: bool,
}

impl Style {
    pub(crate) fn is_faint(self) -> bool {
        self.dim || self.foreground != Colour::Default && self.foreground.is_grey()
    }

    /// Returns what a person sees behind the character.
    pub(crate) fn backdrop(self) -> (Colour, bool) {
        (self.background, self.inverse)
    }

    /// Returns what a person sees of the character itself, apart from its weight.
    pub(crate) fn ink(self) -> (Colour, bool) {
        (self.foreground, self.dim)
    }

    pub(super) fn apply(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some(param) = params.next() {
            match param[0] {
                0 => *self = Style::default(),
                1 => self.bold = true,
                2 => self.dim = true,
                4 => self.underline = param.get(1) != Some(&0),
                7 => self.inverse = true,
                8 => self.concealed = true,
                9 => self.struck = true,
                22 => {
                    self.bold = false;
                    self.dim = false;
                }
                24 => self.underline = false,
                27 => self.inverse = false,
                28 => self.concealed = false,
                29 => self.struck = false,
                n @ 30..=37 => self.foreground = Colour::Palette(n as u8 - 30),
                n @ 40..=47 => self.background = Colour::Palette(n as u8 - 40),
                n @ 90..=97 => self.foreground = Colour::Palette(n as u8 - 82),
                n @ 100..=107 => self.background = Colour::Palette(n as u8 - 92),
                38 => self.foreground = extended_colour(param, &mut params),
                48 => self.background = extended_colour(param, &mut params),
                // The underline's colour is not kept, but its numbers must not be read as styles.
                58 => _ = extended_colour(param, &mut params),
                39 => self.foreground = Colour::Default,
                49 => self.background = Colour::Default,
                _ => {}
            }
        }
    }
}

/// Reads `38:5:n` and `38:2::r:g:b` from `param`, or their semicolon forms from `rest`.
fn extended_colour(param: &[u16], rest: &mut ParamsIter) -> Colour {
    let mut next = || rest.next().map_or(0, |param| param[0] as u8);
    match *param {
        [_, 5, n] => Colour::Palette(n as u8),
        [_, 2, .., r, g, b] => Colour::Rgb(r as u8, g as u8, b as u8),
        [_] => match next() {
            5 => Colour::Palette(next()),
            2 => Colour::Rgb(next(), next(), next()),
            _ => Colour::Default,
        },
        _ => Colour::Default,
    }
}
