//! A model of one pane: a program that asks, and a person who is sometimes at its keyboard.
//!
//! It keeps to what a screen can show. A prompt that replaces its twin has moved down the pane, or
//! follows a key. A prompt is not withdrawn in the moments after a key to it was dropped: that
//! looks exactly like an answer.

use std::time::Duration;

use pane_parser::{Input, Key};
use rand::Rng;
use rand::rngs::StdRng;
use rust_i18n::t;

use super::ASKERS;
use super::tmux::Frame;
use crate::terminal::PaneId;

/// A screen does not change by itself for this long after a dropped key.
pub const PINNED: Duration = Duration::from_secs(11);
/// Each prompt has these in an order of its own.
const LABELS: [&str; 3] = ["Yes", "No", LASTING];
pub const LASTING: &str = "Yes, always";
const PARTS: [&str; 3] = ["Auth", "Search", "Export"];

#[derive(Clone, Copy, PartialEq)]
enum Widget {
    /// A digit submits.
    Digits,
    Arrows,
    Ticks,
    Line,
    /// It cannot be read. Enter or Escape ends it.
    Opaque,
}

#[derive(Clone)]
struct Dialog {
    serial: usize,
    widget: Widget,
    topic: usize,
    highlight: usize,
    ticks: [bool; 3],
    typed: String,
    drawn_at: Duration,
}

pub struct DialogProgram {
    id: PaneId,
    dialog: Option<Dialog>,
    asked: usize,
    history: usize,
    keystrokes: i64,
    last_key_at: Duration,
    /// Only half of the frame shows until then.
    torn_until: Duration,
    pinned_until: Duration,
}

impl Dialog {
    fn label(&self, row: usize) -> &'static str {
        if self.widget == Widget::Ticks { PARTS[row] } else { LABELS[(row + self.topic) % 3] }
    }

    fn draw(&self) -> String {
        let row = |row: usize| {
            let pointer = if row == self.highlight { '❯' } else { ' ' };
            match self.widget {
                Widget::Digits => format!(" {pointer} {}. {}\n", row + 1, self.label(row)),
                Widget::Ticks => format!(
                    "{pointer} [{}] {}\n",
                    if self.ticks[row] { 'x' } else { ' ' },
                    self.label(row)
                ),
                _ => format!("{pointer} {}\n", self.label(row)),
            }
        };
        let (topic, rows): (usize, String) = (self.topic, (0..3).map(row).collect());
        match self.widget {
            Widget::Digits => format!(
                "{}\n Bash command\n\n   rm {topic}\n\n Proceed?\n{rows}\n Esc to cancel · Tab to amend",
                "─".repeat(40)
            ),
            Widget::Arrows => format!("? Deploy {topic}?\n{rows}\nenter to select"),
            Widget::Ticks => {
                format!("? Parts of {topic}?\n{rows}\nspace to toggle · enter to submit")
            }
            Widget::Line => format!("Drop {topic}? [y/N] {}", self.typed),
            Widget::Opaque => format!("~~ widget {topic} ~~\nPress any key to go on"),
        }
    }

    /// Gives the answer, if the key ends the dialog.
    fn press(&mut self, key: Key) -> Option<String> {
        match (self.widget, key) {
            (Widget::Opaque, Key::Enter | Key::Escape) => return Some(key.to_string()),
            (Widget::Opaque, _) => {}
            (Widget::Line, Key::Enter) => {
                return Some(if self.typed == "y" { "Yes" } else { "No" }.into());
            }
            // More would make it a text prompt, which is not modelled.
            (Widget::Line, Key::Char(letter)) if self.typed.len() < 3 => self.typed.push(letter),
            (Widget::Line, Key::Control('u')) => self.typed.clear(),
            (Widget::Line, _) => {}
            (Widget::Digits, Key::Char(digit @ '1'..='3')) => {
                return Some(self.label(digit as usize - '1' as usize).into());
            }
            (Widget::Ticks, Key::Space) => self.ticks[self.highlight] ^= true,
            (Widget::Ticks, Key::Enter) => {
                return Some(
                    (0..3)
                        .filter(|row| self.ticks[*row])
                        .map(|row| PARTS[row])
                        .collect::<Vec<_>>()
                        .join(", "),
                );
            }
            (_, Key::Enter) => return Some(self.label(self.highlight).into()),
            (_, Key::Escape) => return Some(t!("button.cancel").into()),
            (_, Key::Down) => self.highlight = (self.highlight + 1) % 3,
            (_, Key::Up) => self.highlight = (self.highlight + 2) % 3,
            _ => {}
        }
        None
    }
}

impl DialogProgram {
    pub fn new(number: u32) -> Self {
        let id = PaneId { number, ..PaneId::default() };
        let never = Duration::ZERO;
        DialogProgram {
            id,
            dialog: None,
            asked: number as usize,
            history: 0,
            keystrokes: 0,
            last_key_at: never,
            torn_until: never,
            pinned_until: never,
        }
    }

    /// Names one asking. No other pane has the same.
    pub fn serial(&self) -> Option<usize> {
        self.dialog.as_ref().map(|dialog| dialog.serial)
    }

    pub fn ask_if_idle(&mut self, now: Duration, random: &mut StdRng) {
        if self.dialog.is_none() {
            let widgets = [
                Widget::Digits,
                Widget::Digits,
                Widget::Arrows,
                Widget::Ticks,
                Widget::Line,
                Widget::Opaque,
            ];
            self.history += 1;
            self.ask(widgets[random.random_range(0..6)], random.random_range(0..3), now);
        }
    }

    fn ask(&mut self, widget: Widget, topic: usize, drawn_at: Duration) {
        self.asked += ASKERS;
        let ticks = [topic == 1, topic > 0, false];
        self.dialog = Some(Dialog {
            serial: self.asked,
            widget,
            topic,
            highlight: 0,
            ticks,
            typed: String::new(),
            drawn_at,
        });
    }

    /// The program often goes straight on to its next question, which may be the very same.
    fn end(&mut self, next_at: Duration, random: &mut StdRng) {
        let Some(old) = self.dialog.take() else { return };
        match random.random_range(0..4) {
            0 => self.ask(old.widget, old.topic, next_at),
            1 => self.ask(old.widget, (old.topic + 1) % 3, next_at),
            _ => {}
        }
    }

    pub fn withdraw(&mut self, now: Duration, random: &mut StdRng) {
        if now >= self.pinned_until {
            self.history += 1;
            self.end(now, random);
        }
    }

    pub fn respawn(&mut self, now: Duration) {
        if now >= self.pinned_until {
            self.id.pid += 1;
            if let Some(old) = self.dialog.take() {
                self.ask(old.widget, old.topic, now);
            }
        }
    }

    pub fn use_keyboard(&mut self, now: Duration, random: &mut StdRng) {
        self.keystrokes += 1;
        self.last_key_at = now;
        let key = [Key::Enter, Key::Enter, Key::Down, Key::Space, Key::Char('y')]
            [random.random_range(0..5)];
        if self.dialog.as_mut().and_then(|dialog| dialog.press(key)).is_some() {
            // A program takes longer to ask again than tmux takes from a capture to a key.
            self.end(now + Duration::from_millis(30), random);
        }
    }

    pub fn tear(&mut self, now: Duration, random: &mut StdRng) {
        if now > self.torn_until + Duration::from_secs(1) {
            self.torn_until = now + Duration::from_millis(random.random_range(1..150));
        }
    }

    pub fn drop_key(&mut self, now: Duration) {
        self.pinned_until = now + PINNED;
    }

    /// A key from the bridge. Gives the answer, if it ends the dialog.
    pub fn take(
        &mut self,
        input: &Input,
        now: Duration,
        random: &mut StdRng,
        may_ask_again: bool,
    ) -> Option<String> {
        let Input::Key(key) = input else { panic!("no model dialog takes text") };
        let answer = self.dialog.as_mut()?.press(*key)?;
        if may_ask_again {
            self.end(now, random)
        } else {
            self.dialog = None
        }
        Some(answer)
    }

    /// The times at which the screen changes by itself.
    pub fn next_change(&self, now: Duration) -> Option<Duration> {
        let drawn_at = self.dialog.as_ref().map(|dialog| dialog.drawn_at);
        drawn_at.into_iter().chain([self.torn_until]).filter(|time| *time > now).min()
    }

    pub fn frame(&self, now: Duration) -> Frame {
        let text =
            match self.dialog.as_ref().filter(|dialog| dialog.drawn_at <= now).map(Dialog::draw) {
                Some(text) if now < self.torn_until => {
                    text.lines().take(text.lines().count() * 2 / 3).collect::<Vec<_>>().join("\n")
                }
                Some(text) => text,
                None => "$ ".to_owned(),
            };
        Frame {
            id: self.id.clone(),
            text,
            command: None,
            history: self.history,
            typed_at: self.keystrokes,
        }
    }

    /// The model counts keys where tmux gives their time, so that no two keys look like one. This
    /// is the clock by which that count gives the right time since the last key.
    pub fn clock(&self, now: Duration) -> i64 {
        self.keystrokes + (now - self.last_key_at).as_secs() as i64
    }
}
