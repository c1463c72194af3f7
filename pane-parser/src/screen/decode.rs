//! This module decodes the text and the escape sequences of a capture.

use vte::{Params, Parser, Perform};

use super::{MAX_ROWS, Screen, Style, TooLarge, width};

const SHIFT_OUT: u8 = 0x0e;
const SHIFT_IN: u8 = 0x0f;
const TAB_STOP: usize = 8;

pub(super) fn decode(capture: &[u8]) -> Result<Screen, TooLarge> {
    let mut decoder = Decoder {
        screen: Screen {
            text: String::with_capacity(capture.len()),
            rows: Vec::with_capacity(64),
            runs: vec![(0, Style::default())],
        },
        row_start: 0,
        last_stop: 0,
        line_drawing: false,
    };
    let capture = capture.strip_prefix("\u{feff}".as_bytes()).unwrap_or(capture);
    let mut parser = Parser::new();
    for chunk in capture.chunks(64 * 1024) {
        parser.advance(&mut decoder, chunk);
        if decoder.screen.rows.len() > MAX_ROWS {
            return Err(TooLarge);
        }
    }
    if decoder.row_start < decoder.screen.text.len() {
        decoder.end_row();
    }
    if decoder.screen.rows.len() > MAX_ROWS {
        return Err(TooLarge);
    }
    Ok(decoder.screen)
}

struct Decoder {
    screen: Screen,
    row_start: usize,
    /// The offset of the last tab stop reached, so that a row of tabs is measured only once.
    last_stop: usize,
    line_drawing: bool,
}

impl Decoder {
    // The style is kept: tmux carries it from one row to the next.
    fn end_row(&mut self) {
        self.screen.rows.push(self.row_start..self.screen.text.len());
        self.screen.text.push('\n');
        self.row_start = self.screen.text.len();
        self.last_stop = self.row_start;
    }

    fn tab(&mut self) {
        let text = &mut self.screen.text;
        let spaces = TAB_STOP - width(&text[self.last_stop..]) % TAB_STOP;
        text.extend(std::iter::repeat_n(' ', spaces));
        self.last_stop = text.len();
    }
}

impl Perform for Decoder {
    #[inline(always)]
    fn print(&mut self, character: char) {
        let drawn = if self.line_drawing { line_drawing(character) } else { character };
        // Some programs indent with concealed thin spaces, which a library would not trim away.
        let is_indent = ('\u{2000}'..='\u{200a}').contains(&drawn)
            && self.screen.runs.last().is_some_and(|(_, style)| style.concealed);
        self.screen.text.push(if is_indent { ' ' } else { drawn });
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => self.end_row(),
            b'\t' => self.tab(),
            SHIFT_OUT => self.line_drawing = true,
            SHIFT_IN => self.line_drawing = false,
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        if action != 'm' || ignore || !intermediates.is_empty() {
            return;
        }
        let offset = self.screen.text.len();
        let runs = &mut self.screen.runs;
        let (start, mut style) = runs[runs.len() - 1];
        style.apply(params);
        if start == offset {
            runs.pop();
        }
        if runs.last().is_none_or(|(_, last)| *last != style) {
            runs.push((offset, style));
        }
    }
}

/// Maps a letter to the DEC line-drawing set, which programs use for boxes when they have no UTF-8
/// locale.
fn line_drawing(letter: char) -> char {
    match letter {
        'j' => '┘',
        'k' => '┐',
        'l' => '┌',
        'm' => '└',
        'n' => '┼',
        'q' => '─',
        't' => '├',
        'u' => '┤',
        'v' => '┴',
        'w' => '┬',
        'x' => '│',
        'a' => '▒',
        '0' => '▮',
        '-' => '↑',
        '.' => '↓',
        other => other,
    }
}
