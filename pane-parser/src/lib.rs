//! This crate reads the prompt on a captured terminal screen, and plans the keys that answer it.
//!
//! The crate does no I/O. Give it the output of `tmux capture-pane -p -e` and whatever [`Facts`]
//! you have about the pane:
//!
//! ```
//! use pane_parser::{Answer, Delivery, Facts, Input, Key, Profiles, Screen, State, read};
//!
//! let capture = "? Deploy where?\n❯ staging\n  production\n\n↑↓ navigate • ⏎ select\n";
//! let screen = Screen::decode(capture.as_bytes())?;
//! let State::Prompt(prompt) = read(&screen, &Facts::default(), Profiles::built_in()).state else {
//!     panic!("not a prompt");
//! };
//! assert_eq!(prompt.question, "Deploy where?");
//!
//! let keys = Delivery::new(&prompt, Answer::pick(1))?.preview()?;
//! assert_eq!(keys, [Input::Key(Key::Down), Input::Key(Key::Enter)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To answer a live program, do not send that preview. Call [`Delivery::step`] with a fresh
//! reading before every key: it stops as soon as the screen is not what it expects.

#![deny(missing_docs)]

mod answer;
mod facts;
mod identity;
mod input;
mod profile;
mod prompt;
mod read;
mod screen;
mod turn;

pub use answer::{Answer, Delivery, Input, Key, MAX_TEXT_CHARS, Step, Stop, Unfit};
pub use facts::{Facts, Tty};
pub use identity::without_animation;
pub use input::{InputBox, Mode, as_drawn, as_message};
pub use profile::{Fallback, ProfileError, Profiles};
pub use prompt::{Choice, Kind, Meaning, Prompt, Role, Suggestion};
pub use read::{Evidence, Reading, State, read};
pub use screen::{Cell, Colour, MAX_BYTES, MAX_ROWS, Screen, Style, TooLarge};
pub use turn::{Turn, last_turn};
