//! Models of three multi-choice widgets. Each draws itself and takes keys as the real one does.

use std::fmt::Write;
use std::ops::Range;

use pane_parser::{Facts, Key, Profiles, Screen, State, read};
use proptest::prelude::*;

const WIDTH: usize = 60;
const LABELS: [&str; 12] = [
    "Auth",
    "Billing",
    "Search",
    "내보내기",
    "Themes",
    "Audit log",
    "Webhooks",
    "Backups",
    "Metrics",
    "Sharing",
    "Import",
    "Comments",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    /// Shows every row, then a text row and Submit. Digits toggle.
    Claude,
    /// Shows three rows at a time, and ends in "all", a text row and Done. Wraps round.
    Gemini,
    /// Shows seven rows of an endless loop, and does not say that there are more.
    Inquirer,
}

#[derive(Clone, Debug)]
pub struct Widget {
    pub program: Program,
    pub question: &'static str,
    pub ticks: Vec<bool>,
    /// Counts the program's own rows after the options too.
    pub focus: usize,
    /// The first row in view.
    top: usize,
    pub submitted: bool,
}

/// Any widget in any state, with a second set of ticks of the same length.
pub fn any_widget() -> impl Strategy<Value = (Widget, Vec<bool>)> {
    let sizes = prop_oneof![
        (Just(Program::Claude), 2..=4usize),
        (Just(Program::Gemini), 2..=6usize),
        (Just(Program::Inquirer), 2..=LABELS.len()),
    ];
    sizes.prop_flat_map(|(program, count)| {
        let ticks = || prop::collection::vec(any::<bool>(), count);
        (ticks(), ticks(), 0..count).prop_map(move |(ticks, other, downs)| {
            let question = "Which features?";
            let mut widget =
                Widget { program, question, ticks, focus: 0, top: 0, submitted: false };
            (0..downs).for_each(|_| widget.press(Key::Down).unwrap());
            (widget, other)
        })
    })
}

/// The option that a label belongs to; `None` for a row of the program's own.
pub fn option_of(label: &str) -> Option<usize> {
    LABELS.iter().position(|known| *known == label)
}

impl Widget {
    pub fn rows(&self) -> usize {
        let own = match self.program {
            Program::Claude => 2,
            Program::Gemini => 3,
            Program::Inquirer => 0,
        };
        self.ticks.len() + own
    }

    fn in_view(&self) -> Range<usize> {
        let page = match self.program {
            Program::Claude => usize::MAX,
            Program::Gemini => 3,
            Program::Inquirer => 7,
        };
        self.top..self.top + page.min(self.rows())
    }

    /// Fails on a key that would do harm, or that the next program would get.
    pub fn press(&mut self, key: Key) -> Result<(), String> {
        let (rows, options) = (self.rows(), self.ticks.len());
        let wraps = self.program != Program::Claude;
        match key {
            _ if self.submitted => return Err(format!("{key} is left over")),
            Key::Down if wraps || self.focus + 1 < rows => self.focus = (self.focus + 1) % rows,
            Key::Up if wraps || self.focus > 0 => self.focus = (self.focus + rows - 1) % rows,
            Key::Down | Key::Up => {}
            Key::Enter if self.program == Program::Inquirer || self.focus + 1 == rows => {
                self.submitted = true;
            }
            Key::Space | Key::Enter if self.focus < options => self.ticks[self.focus] ^= true,
            Key::Char(digit @ '1'..='9') if self.focus < options || self.focus + 1 == rows => {
                let index = digit as usize - '1' as usize;
                *self.ticks.get_mut(index).ok_or("a digit that is no option's")? ^= true;
            }
            _ => return Err(format!("{key} on row {}", self.focus)),
        }
        let page = self.in_view().len();
        self.top = match self.program {
            Program::Inquirer if rows > page => (self.focus + rows - page / 2) % rows,
            _ => self.top.clamp((self.focus + 1).saturating_sub(page), self.focus),
        };
        Ok(())
    }

    pub fn draw(&self) -> String {
        match self.program {
            _ if self.submitted => "$ ".into(),
            Program::Claude => self.draw_claude(),
            Program::Gemini => self.draw_gemini(),
            Program::Inquirer => self.draw_inquirer(),
        }
    }

    pub fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        (facts.cols, facts.rows, facts.cursor_visible) = (Some(WIDTH), Some(40), Some(false));
        let command = if self.program == Program::Claude { "claude" } else { "node" };
        facts.current_command = Some(command.into());
        facts
    }

    pub fn read(&self) -> State {
        let screen = Screen::decode(self.draw().as_bytes()).unwrap();
        read(&screen, &self.facts(), Profiles::built_in()).state
    }

    fn pointer(&self, row: usize, mark: char) -> char {
        if row == self.focus { mark } else { ' ' }
    }

    fn draw_claude(&self) -> String {
        let mut out = format!("{}\n  Ask · Features\n\n  {}\n\n", "─".repeat(WIDTH), self.question);
        for row in self.in_view() {
            let (pointer, number) = (self.pointer(row, '❯'), row + 1);
            let text = match self.ticks.get(row) {
                Some(on) => {
                    let (tick, label) = (if *on { '✔' } else { ' ' }, LABELS[row]);
                    format!("{number}. [{tick}] {label}\n           About {label}")
                }
                None if number < self.rows() => format!("{number}. [ ] Type something else"),
                None => "   Submit".into(),
            };
            writeln!(out, "  {pointer} {text}").unwrap();
        }
        out + "\n  ↑/↓ to navigate · space to toggle · esc to cancel\n"
    }

    fn draw_gemini(&self) -> String {
        let mut lines = ["Answer Questions", "", self.question, "", "▲"].map(String::from).to_vec();
        for row in self.in_view() {
            let pointer = self.pointer(row, '●');
            let (label, on) = match row.checked_sub(self.ticks.len()) {
                None => (LABELS[row], self.ticks[row]),
                Some(0) => ("All of the above", !self.ticks.contains(&false)),
                Some(1) => ("Enter a custom value", false),
                Some(_) => {
                    lines.extend([format!("{pointer}  Done"), "   Finish selection".into()]);
                    continue;
                }
            };
            lines.push(format!("{pointer} {}. [{}] {label}", row + 1, if on { 'x' } else { ' ' }));
        }
        let footer = "Enter to select · ↑/↓ to navigate · Esc to cancel";
        lines.extend(["▼", "", footer].map(String::from));
        let boxed = |line: &String| {
            let padding = WIDTH - 3 - unicode_width::UnicodeWidthStr::width(line.as_str());
            format!("│ {line}{}│\n", " ".repeat(padding))
        };
        let edge = "─".repeat(WIDTH - 2);
        format!("╭{edge}╮\n{}╰{edge}╯\n", lines.iter().map(boxed).collect::<String>())
    }

    fn draw_inquirer(&self) -> String {
        let mut out = format!("$ node setup.js\n? {}\n", self.question);
        for row in self.in_view().map(|row| row % self.rows()) {
            let tick = if self.ticks[row] { '◉' } else { '◯' };
            writeln!(out, "{}{tick} {}", self.pointer(row, '❯'), LABELS[row]).unwrap();
        }
        out + "\n↑↓ navigate • space select • a all • i invert • ⏎ submit\n"
    }
}
