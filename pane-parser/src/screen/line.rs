//! This module measures and slices the rows of a screen.

use unicode_width::UnicodeWidthChar;

use super::{Screen, Style};

/// Returns the width in cells, character by character as tmux counts it.
pub(crate) fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // Most of what is not ASCII is the edge of a box.
    text.chars()
        .map(|c| if matches!(c, ' '..='~' | '─'..='▟') { 1 } else { c.width().unwrap_or(0) })
        .sum()
}

/// A stretch of one row, without spaces at either end, that remembers where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    screen: &'a Screen,
    offset: usize,
    pub row: usize,
    pub col: usize,
    pub text: &'a str,
}

impl Screen {
    pub(crate) fn line(&self, row: usize) -> Line<'_> {
        let offset = self.span(row).start;
        Line { screen: self, offset, row, col: 0, text: self.row(row) }.skip(0)
    }
}

impl<'a> Line<'a> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn first(&self) -> Option<char> {
        self.text.chars().next()
    }

    /// Returns the column after the last character.
    pub fn end(&self) -> usize {
        self.col + width(self.text)
    }

    /// Returns the lowest column at which the line may end. Some versions of tmux draw a skin tone,
    /// and whatever follows a joiner as in a family emoji, in the cells of the character before.
    pub fn least_end(&self) -> usize {
        let is_tone = |c: &char| ('\u{1f3fb}'..='\u{1f3ff}').contains(c);
        let joined = self.text.split('\u{200d}').skip(1).filter_map(|rest| rest.chars().next());
        let merged = joined.chain(self.text.chars().filter(is_tone));
        self.end().saturating_sub(merged.filter_map(|c| c.width()).sum())
    }

    /// Returns the whole row that this line is part of, with its indentation.
    pub fn whole_row(&self) -> &'a str {
        self.screen.row(self.row)
    }

    /// Returns what follows the first `bytes` bytes.
    pub fn skip(self, bytes: usize) -> Self {
        let text = self.text[bytes..].trim_start_matches(' ');
        let skipped = &self.text[..self.text.len() - text.len()];
        Line { offset: self.offset + skipped.len(), col: self.col + width(skipped), text, ..self }
    }

    /// Returns the first `bytes` bytes.
    pub fn take(self, bytes: usize) -> Self {
        Line { text: self.text[..bytes].trim_end_matches(' '), ..self }
    }

    /// Returns the line without the characters at either end that `is_cut` names.
    pub fn trimmed(self, is_cut: impl Fn(char) -> bool) -> Self {
        let rest = self.skip(self.text.len() - self.text.trim_start_matches(&is_cut).len());
        rest.take(rest.text.trim_end_matches(is_cut).len())
    }

    /// Returns what follows the first character, if that is one of `marks`.
    pub fn after(self, marks: &str) -> Option<Self> {
        let mark = self.first().filter(|c| marks.chars().any(|mark| mark == *c))?;
        Some(self.skip(mark.len_utf8()))
    }

    /// Returns what precedes the last character, if that is one of `marks`.
    pub fn before(self, marks: &str) -> Option<Self> {
        let mark = self.text.chars().next_back().filter(|c| marks.contains(*c))?;
        Some(self.take(self.text.len() - mark.len_utf8()))
    }

    /// Returns the byte at which column `col` starts, or the length if the line ends before it.
    pub fn byte_at(&self, col: usize) -> usize {
        let mut at = self.col;
        for (byte, character) in self.text.char_indices() {
            let cells = character.width().unwrap_or(0);
            if at >= col && (cells > 0 || byte == 0) {
                return byte;
            }
            at += cells;
        }
        self.text.len()
    }

    /// Returns the part left of column `col`, and the part from that column on.
    pub fn split_at_col(self, col: usize) -> (Self, Self) {
        let byte = self.byte_at(col);
        (self.take(byte), self.skip(byte))
    }

    /// Returns the stretches that two or more spaces set apart.
    pub fn segments(self) -> impl Iterator<Item = Line<'a>> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let end = rest.text.find("  ").unwrap_or(rest.text.len());
            let segment = rest.take(end);
            rest = rest.skip(end);
            (!segment.is_blank()).then_some(segment)
        })
    }

    /// Returns the style of the first character.
    pub fn style(&self) -> Style {
        self.screen.style_at(self.offset)
    }

    /// Returns whether the first character has a background.
    pub fn is_lit(&self) -> bool {
        self.style().backdrop() != Default::default()
    }

    /// Returns the style of the last character.
    pub fn last_style(&self) -> Style {
        self.screen.style_at(self.offset + self.text.len().saturating_sub(1))
    }

    /// Returns the style at the end of the row. tmux keeps the style of a last blank cell, but not
    /// the cell.
    pub fn style_after(&self) -> Style {
        self.screen.style_at(self.screen.span(self.row).end)
    }

    /// Returns each style in the line, with the byte from which it holds.
    pub fn styles(&self) -> impl Iterator<Item = (usize, Style)> + use<'a> {
        self.styles_within(self.text.len())
    }

    /// Returns the byte at which a program has drawn its own cursor as an inverse cell. That cell
    /// may be a space just past the text.
    pub fn drawn_caret(&self) -> Option<usize> {
        let to_row_end = self.screen.span(self.row).end - self.offset;
        let reach = to_row_end.min(self.text.len() + 1) + 1;
        let (byte, _) = self.styles_within(reach).find(|(_, style)| style.inverse)?;
        Some(byte.min(self.text.len()))
    }

    fn styles_within(&self, bytes: usize) -> impl Iterator<Item = (usize, Style)> + use<'a> {
        let offset = self.offset;
        self.screen.runs[self.screen.run_at(offset)..]
            .iter()
            .map(move |(start, style)| (start.saturating_sub(offset), *style))
            .take_while(move |(byte, _)| *byte < bytes)
    }

    /// Returns whether this line is a horizontal rule, or the top or bottom edge of a box.
    pub fn is_rule(&self) -> bool {
        let is_edge = |c| c == '─' || ('─'..='▔').contains(&c) && "━═╌┄▔▁╭╮╰╯┌┐└┘├┤┬┴".contains(c);
        self.text.len() >= 9 && self.text.chars().all(is_edge)
    }
}
