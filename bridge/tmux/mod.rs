//! Reads tmux panes and types into them.
//!
//! It runs one-shot commands only. A control client or `pipe-pane` would change the user's
//! sessions.

mod desk;
mod guard;
mod meter;
mod query;
mod read;
mod rows;
mod server;
mod session;
mod ssh;
mod tracked;
mod tty;
mod watcher;
mod wrapping;
mod writes;

use once_cell::sync::Lazy;
use regex::Regex;

pub use query::{Capture, PaneEntry, capture, list, snapshot};
pub use server::{Server, ServerFault, check_installed};
pub use tty::{Device, Probe};
pub use watcher::{TmuxCommand, Watcher};

/// Matches what `capture-pane -e` adds to the text: colours, links and shifts of the character set.
pub static ESCAPES: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\x1b\[[0-9;:]*m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]")
        .expect("a valid pattern")
});
