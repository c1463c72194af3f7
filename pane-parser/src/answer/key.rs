//! This module defines the keys and pastes that can be sent to a pane.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One key. It is written, read and shown by its tmux name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    Enter,
    Escape,
    Tab,
    /// Shift and Tab.
    BTab,
    Space,
    /// Backspace.
    BSpace,
    /// A printable ASCII character.
    Char(char),
    /// A letter with Ctrl.
    Control(char),
}

const NAMED: [Key; 10] = [
    Key::Up,
    Key::Down,
    Key::Left,
    Key::Right,
    Key::Enter,
    Key::Escape,
    Key::Tab,
    Key::BTab,
    Key::Space,
    Key::BSpace,
];

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::Char(character) => write!(f, "{character}"),
            Key::Control(letter) => write!(f, "C-{letter}"),
            named => write!(f, "{named:?}"),
        }
    }
}

impl FromStr for Key {
    type Err = String;

    // Parsing is strict, because tmux types a name that it does not know as text.
    fn from_str(name: &str) -> Result<Self, String> {
        match *name.as_bytes() {
            [byte] if byte.is_ascii_graphic() => Ok(Key::Char(byte.into())),
            [b'C', b'-', letter] if letter.is_ascii_lowercase() => Ok(Key::Control(letter.into())),
            _ => NAMED.into_iter().find(|key| key.to_string() == name).ok_or_else(|| {
                let names = NAMED.map(|key| key.to_string()).join(", ");
                format!("unknown key `{name}`: use {names}, one character, or a form like C-c")
            }),
        }
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Key> for String {
    fn from(key: Key) -> String {
        key.to_string()
    }
}

/// One thing to send to a pane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key press.
    Key(Key),
    /// Text on one line, without control characters. Paste it; typed, it could act as keys.
    Paste(String),
}
