//! A snapshot is one capture of a pane, with what the parser has read in it.

use std::ops::Range;
use std::time::Duration;

use pane_parser::{Facts, Mode, Reading, Screen, State, Turn};

use super::pane_id::PaneId;
use crate::location::Location;
use crate::secrets::Masker;

/// Starts the title of a headless agent's pane. The agent's name follows.
pub const HEADLESS: &str = "panetap: ";
const LAST_ROWS: usize = 15;

/// One capture of a pane, and its reading.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub pane: PaneId,
    /// When the capture was asked for, on the steady clock.
    pub taken: Duration,
    /// The server's own time at the capture, in seconds since 1970.
    pub clock: i64,
    pub status: PaneStatus,
    pub capture: String,
    pub reading: Reading,
    /// What an agent has said last, if its input box is there.
    pub turn: Option<Turn>,
}

/// All that is known of a pane beside its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaneStatus {
    /// The pane's name, such as `work:1.0`, or `build/work:1.0` on a host.
    pub name: String,
    pub location: Location,
    pub facts: Facts,
    /// How many rows have scrolled off the top.
    pub history: usize,
    pub bell: bool,
    pub synchronized: bool,
    /// When someone last pressed a key in this pane, in seconds since 1970.
    pub typed_at: i64,
    pub origin: Origin,
    /// The name of the job or the agent that panetap has started the pane for.
    pub started_for: String,
}

/// Who has started a pane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    User,
    /// `/new` has started the pane.
    Agent,
    /// A job or `exec` has started the pane, and reports its end itself.
    Run,
}

impl Snapshot {
    /// Decodes the screen anew each time. Decoded screens of all panes would take up most of the
    /// bridge's memory.
    pub fn screen(&self) -> Screen {
        Screen::decode(self.capture.as_bytes()).expect("it has been decoded before")
    }

    /// Gives the rows of the visible pane that a key depends on. Everything around an input box may
    /// be moving.
    pub fn guarded_rows(&self) -> Range<usize> {
        let rows = self
            .reading
            .input_box
            .as_ref()
            .map_or(self.prompt_row()..usize::MAX, |input| input.rows.clone());
        rows.start.saturating_sub(self.scrollback())..rows.end.saturating_sub(self.scrollback())
    }

    pub fn program(&self) -> &str {
        let facts = &self.status.facts;
        let headless = facts.title.as_ref().and_then(|title| title.strip_prefix(HEADLESS));
        headless
            .or(self.reading.program.as_deref())
            .or(facts.current_command.as_deref())
            .unwrap_or("")
    }

    /// Gives the agent's last reply, in paragraphs that a phone can wrap.
    pub fn reply(&self, masker: &Masker) -> String {
        let Some(mut reply) = self.turn.clone() else { return String::new() };
        // The masker knows a wrapped secret by its rows, so they are joined only afterwards.
        reply.text = masker.mask(&reply.text);
        masker.mask(&reply.unwrapped(self.status.facts.cols.unwrap_or(usize::MAX)))
    }

    /// Gives whether the agent stands at its input box only until its subagents have finished.
    pub fn waits_for_subagents(&self) -> bool {
        self.reading.state == State::Idle
            && self.turn.as_ref().is_some_and(|turn| turn.has_subagents)
    }

    pub fn is_headless(&self) -> bool {
        self.status.facts.title.as_ref().is_some_and(|title| title.starts_with(HEADLESS))
    }

    /// Whether panetap has started the pane for a driver. In a user's shell, the driver's title may
    /// outlast the driver.
    pub fn is_drivers_own(&self) -> bool {
        self.is_headless() && self.status.origin != Origin::User
    }

    pub fn mode(&self) -> Option<Mode> {
        self.reading.input_box.as_ref()?.mode
    }

    /// Gives how long ago someone last pressed a key in the pane, in seconds.
    pub fn untouched_for(&self) -> i64 {
        if self.status.typed_at == 0 { i64::MAX } else { self.clock - self.status.typed_at }
    }

    pub fn untouched(&self) -> Duration {
        Duration::from_secs(self.untouched_for().max(0) as u64)
    }

    /// Gives whether the pane is at a shell's or a REPL's prompt, or at an agent's input box.
    pub fn waits_for_command(&self) -> bool {
        self.reading.state == State::Idle && !self.reading.is_covered
    }

    /// Gives the last rows that have text. They are masked first, since a secret may span rows.
    pub fn last_rows(&self, masker: &Masker) -> String {
        let text = masker.mask(self.screen().text());
        let rows: Vec<&str> = text.lines().filter(|row| !row.trim().is_empty()).collect();
        rows[rows.len().saturating_sub(LAST_ROWS)..].join("\n")
    }

    pub fn scrollback(&self) -> usize {
        self.status.facts.scrollback.unwrap_or(0)
    }

    fn prompt_row(&self) -> usize {
        match &self.reading.state {
            State::Prompt(prompt) => prompt.rows.start,
            _ => self.reading.typed_line.as_ref().map_or(0, |line| line.rows.start),
        }
    }

    pub fn size(&self) -> (Option<usize>, Option<usize>) {
        (self.status.facts.cols, self.status.facts.rows)
    }

    /// Gives whether the same words may be a second prompt: someone has used the keyboard since
    /// `earlier`, or the prompt stands at another place in the pane's output.
    pub fn may_be_twin_of(&self, earlier: &Snapshot) -> bool {
        let place = |snapshot: &Snapshot| snapshot.status.history + snapshot.prompt_row();
        let has_moved = self.status.facts.alternate_screen != Some(true)
            && self.size() == earlier.size()
            && place(self) + earlier.scrollback() != place(earlier) + self.scrollback();
        has_moved || self.status.typed_at > earlier.status.typed_at
    }
}
