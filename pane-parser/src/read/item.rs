//! This module reads the marks at the start of a list's row: pointer, number and tick box.

use crate::screen::Line;

pub(super) const POINTERS: &str = "❯›>▶▸►→»➜➤‣";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A tick box, of which any number can be on.
    Box,
    /// A radio button. One is on, and it need not be the highlighted one.
    Radio,
    /// A bullet, which some programs use as a tick and others as the highlight.
    Dot,
}

const TICKS: [(&str, Shape, bool); 29] = [
    ("[ ]", Shape::Box, false),
    ("[x]", Shape::Box, true),
    ("[X]", Shape::Box, true),
    ("[*]", Shape::Box, true),
    ("[✔]", Shape::Box, true),
    ("[✓]", Shape::Box, true),
    ("[•]", Shape::Box, true),
    ("◯", Shape::Box, false),
    ("◉", Shape::Box, true),
    ("◻", Shape::Box, false),
    ("◼", Shape::Box, true),
    ("☐", Shape::Box, false),
    ("☑", Shape::Box, true),
    ("☒", Shape::Box, true),
    ("□", Shape::Box, false),
    ("■", Shape::Box, true),
    ("⬡", Shape::Box, false),
    ("⬢", Shape::Box, true),
    ("( )", Shape::Radio, false),
    ("(*)", Shape::Radio, true),
    ("(•)", Shape::Radio, true),
    ("(x)", Shape::Radio, true),
    ("(X)", Shape::Radio, true),
    ("(○)", Shape::Dot, false),
    ("(●)", Shape::Dot, true),
    ("○", Shape::Dot, false),
    ("●", Shape::Dot, true),
    ("•", Shape::Dot, false),
    ("✓", Shape::Dot, true),
];

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    /// The whole line.
    pub line: Line<'a>,
    pub pointer: bool,
    /// An arrow in the pointer's place, which says that the list goes on.
    pub arrow: Option<char>,
    /// The number, and the column after its dot or bracket.
    pub number: Option<(usize, usize)>,
    pub tick: Option<(Shape, bool)>,
    /// The line after pointer and number. It starts with the tick box, if that follows them.
    pub body: Line<'a>,
    pub label: Line<'a>,
}

impl<'a> Item<'a> {
    /// Returns the item for a line with no marks at all.
    pub fn plain(line: Line<'a>) -> Self {
        Item {
            line,
            pointer: false,
            arrow: None,
            number: None,
            tick: None,
            body: line,
            label: line,
        }
    }

    pub fn parse(line: Line<'a>) -> Self {
        let mut item = Item::plain(line);
        let bullet_before_number = line.after("●").filter(|rest| number(*rest).is_some());
        if let Some(rest) = line.after(POINTERS).or(bullet_before_number) {
            // `>>>` and `>file` are not pointers, unless they are lit together with their label.
            let is_lit = line.style().inverse && rest.style().inverse;
            item.pointer = rest.col > line.col + 1 || tick(rest).is_some() || is_lit;
            item.body = if item.pointer { rest } else { line };
        } else if let Some(rest) = line
            .after(if line.col == 0 { "↑↓^v" } else { "↑↓" })
            .filter(|rest| rest.col > line.col + 1)
        {
            item.arrow = Some(if line.after("↑^").is_some() { '↑' } else { '↓' });
            item.body = rest;
        }
        item.label = item.body;
        item.take_tick();
        if let Some((number, end, rest)) = number(item.label) {
            item.number = Some((number, end));
            item.body = rest;
            item.label = rest;
            if item.tick.is_none() {
                item.take_tick();
            }
        }
        item
    }

    /// Returns the text field that the row has turned into, if it has its own input mark and a
    /// caret.
    pub fn field(&self) -> Option<Line<'a>> {
        let text = self.label.after(">").filter(|_| self.pointer && !self.label.style().inverse)?;
        self.label.drawn_caret().map(|_| text)
    }

    /// Returns whether this row can be that of a group, whose tick box ticks those under its label.
    pub fn heads(&self, member: &Item) -> bool {
        [self, member].iter().all(|own| matches!(own.tick, Some((Shape::Box, _))))
            && self.label.col == member.body.col
            && self.label.col < member.label.col
    }

    fn take_tick(&mut self) {
        if let Some((tick, rest)) = tick(self.label) {
            self.tick = Some(tick);
            self.label = rest;
        }
    }
}

fn tick(line: Line) -> Option<((Shape, bool), Line)> {
    if line.first()?.is_ascii_alphanumeric() {
        return None;
    }
    let (mark, shape, on) = TICKS.iter().find(|(mark, ..)| line.text.starts_with(mark))?;
    let rest = &line.text[mark.len()..];
    (rest.is_empty() || rest.starts_with(' ')).then(|| ((*shape, *on), line.skip(mark.len())))
}

fn number(line: Line) -> Option<(usize, usize, Line)> {
    let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=3).contains(&digits) {
        return None;
    }
    let is_marked = match line.text[digits..].strip_prefix(['.', ')']) {
        // In a narrow box, a text field squeezes out the space before its input mark.
        Some(rest) => rest.is_empty() || rest.starts_with(' ') || rest.starts_with("> "),
        // Before a radio button, a number needs no dot.
        None => line.text[digits..].starts_with(" (") && tick(line.skip(digits)).is_some(),
    };
    let number = line.text[..digits].parse().ok().filter(|_| is_marked)?;
    Some((number, line.col + digits + 1, line.skip(digits + 1)))
}
