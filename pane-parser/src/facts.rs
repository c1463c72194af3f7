//! This module holds what is known about a pane apart from its screen.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The facts that tmux and the system report about a pane. Every fact is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Facts {
    /// The width of the pane, in cells.
    pub cols: Option<usize>,
    /// The height of the pane, in rows.
    pub rows: Option<usize>,
    /// The column and row of the cursor in the visible pane, from 0.
    pub cursor: Option<(usize, usize)>,
    /// Whether the cursor is shown.
    pub cursor_visible: Option<bool>,
    /// Whether a full-screen program has switched to the alternate screen.
    pub alternate_screen: Option<bool>,
    /// The pane's title.
    pub title: Option<String>,
    /// tmux's `pane_current_command`.
    pub current_command: Option<String>,
    /// The state of the pane's terminal device.
    pub tty: Option<Tty>,
    /// The number of rows of history that the capture has above the visible pane.
    pub scrollback: Option<usize>,
    /// The rows of the capture, from 0, that the terminal has wrapped into the next one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapped_rows: Option<BTreeSet<usize>>,
}

/// The state of a terminal device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tty {
    /// `ICANON`: the program gets its input a line at a time.
    pub line_mode: Option<bool>,
    /// `ECHO`: the system shows what is typed.
    pub echo: Option<bool>,
    /// `OPOST` is off, as under ssh or docker: the terminal that the program has is another one.
    pub relayed: Option<bool>,
    /// Whether a foreground process waits for input from this terminal.
    pub reading: Option<bool>,
    /// Whether each process that waits for input does so in an event loop, and may be at work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_listens: bool,
    /// The names of the foreground processes. A shell or an interpreter that runs a script
    /// goes by `script`, or by the script's own name.
    pub foreground: Vec<String>,
    /// The file name of the script that Node.js or Bun runs in the foreground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_script: Option<String>,
    /// The names of the foreground processes that wait for input, where that is known.
    #[serde(skip)]
    pub readers: Vec<String>,
    /// The foreground process group, which tells one run of a program from the next.
    #[serde(skip)]
    pub group: Option<u32>,
}

impl Facts {
    pub(crate) fn line_mode(&self) -> Option<bool> {
        self.tty.as_ref()?.line_mode
    }

    pub(crate) fn echo(&self) -> Option<bool> {
        self.tty.as_ref()?.echo
    }

    /// Returns whether the system rules out a relay such as ssh.
    pub(crate) fn has_no_relay(&self) -> bool {
        self.tty.as_ref().is_some_and(|tty| tty.relayed == Some(false))
    }

    pub(crate) fn is_relayed(&self) -> bool {
        self.tty.as_ref().is_some_and(|tty| tty.relayed == Some(true))
    }

    pub(crate) fn has_only_scripts(&self) -> bool {
        !self.foreground().is_empty() && self.foreground().iter().all(|name| name == "script")
    }

    pub(crate) fn has_node_script(&self) -> bool {
        self.tty.as_ref().is_some_and(|tty| tty.node_script.is_some())
    }

    /// Returns whether the program is a script, for Node.js or for any other interpreter.
    pub(crate) fn runs_script(&self) -> bool {
        self.has_only_scripts() || self.has_node_script()
    }

    pub(crate) fn reading(&self) -> Option<bool> {
        self.tty.as_ref()?.reading
    }

    pub(crate) fn only_listens(&self) -> bool {
        self.tty.as_ref().is_some_and(|tty| tty.only_listens)
    }

    pub(crate) fn foreground(&self) -> &[String] {
        self.tty.as_ref().map_or(&[], |tty| &tty.foreground)
    }

    /// Returns whether a process is blocked until Enter is pressed. That is the surest sign of a
    /// question on a line.
    pub(crate) fn waits_for_line(&self) -> bool {
        self.line_mode() == Some(true) && self.reading() == Some(true)
    }
}
