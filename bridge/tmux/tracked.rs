//! Keeps what a watcher knows of one pane, and decides when the pane needs another capture.

use std::sync::Arc;
use std::time::Duration;

use engine::terminal::Snapshot;
use pane_parser::{Reading, State};
use tokio::time::Instant;

use super::{Device, PaneEntry, Probe};

/// After its last output, a pane is checked in every round for this long.
const LIVELY_SECONDS: i64 = 15;
/// After a silence this long, each of the next few writes brings a capture forward. A pane that
/// keeps printing is left to the rounds, which capture many panes in one process.
const SILENCE: Duration = Duration::from_millis(150);
const QUICK_CAPTURES: u8 = 3;
/// The time for a program to finish its frame, and for tmux to read it.
const DRAW_TIME: Duration = Duration::from_millis(8);

#[derive(Default)]
pub(super) struct TrackedPane {
    last: Option<LastCapture>,
    /// The time at which the engine wants the pane captured.
    pub asked: Option<Instant>,
    pub is_stale: bool,
    /// How many more writes bring a capture forward.
    quick_captures: u8,
}

struct LastCapture {
    snapshot: Arc<Snapshot>,
    entry: PaneEntry,
    tty: Device,
    taken: Instant,
}

impl TrackedPane {
    pub fn record(&mut self, snapshot: Arc<Snapshot>, entry: PaneEntry, tty: Device) {
        self.last = Some(LastCapture { snapshot, entry, tty, taken: Instant::now() });
        self.is_stale = false;
    }

    pub fn capture_after(&mut self, delay: Duration) {
        let due = Instant::now() + delay;
        self.asked = Some(self.asked.map_or(due, |earlier| earlier.min(due)));
    }

    /// Notes the first write since the last capture.
    pub fn note_write(&mut self) {
        if self.last.as_ref().is_some_and(|last| last.taken.elapsed() >= SILENCE) {
            self.quick_captures = QUICK_CAPTURES;
        }
        if self.quick_captures > 0 {
            self.quick_captures -= 1;
            self.capture_after(DRAW_TIME);
        }
    }

    pub fn tty(&self) -> Option<&Device> {
        self.last.as_ref().map(|last| &last.tty)
    }

    /// Gives the server's time of the last capture, if the pane has had output lately.
    pub fn lively_since(&self, now: Instant) -> Option<i64> {
        let LastCapture { snapshot, entry, taken, .. } = self.last.as_ref()?;
        (snapshot.clock - entry.activity + ((now - *taken).as_secs() as i64) < LIVELY_SECONDS)
            .then_some(snapshot.clock)
    }

    /// Marks the pane as stale if a sweep's entry shows a change. `is_checked` means that the same
    /// round has already captured any new output.
    pub fn compare(&mut self, entry: &PaneEntry, is_checked: bool) {
        self.is_stale |=
            self.last.as_ref().is_none_or(|LastCapture { snapshot, entry: then, .. }| {
                // The activity time is in whole seconds, so more may have been drawn in the second of
                // the capture.
                let has_output =
                    entry.activity != then.activity || entry.activity >= snapshot.clock;
                has_output && !is_checked
                    || (entry.size, entry.typed_at) != (then.size, then.typed_at)
            });
    }

    /// Gives the terminal if it is due for a check, since a program can start or stop
    /// reading without drawing anything. The longer a pane has been still, the rarer the checks.
    /// `tick` counts seconds for all panes, so that their checks fall together.
    pub fn tty_to_check(&self, tick: u64) -> Option<&Device> {
        let may_change = |reading: &Reading| reading.state != State::Idle || reading.is_covered;
        let LastCapture { tty, taken, .. } =
            self.last.as_ref().filter(|last| may_change(&last.snapshot.reading))?;
        let every = [(10, 1), (60, 4)]
            .into_iter()
            .find(|(age, _)| taken.elapsed() < Duration::from_secs(*age))
            .map_or(16, |(_, every)| every);
        tick.is_multiple_of(every).then_some(tty)
    }

    pub fn check_tty(&mut self, probe: &Probe) {
        self.is_stale |= self.last.as_ref().is_some_and(|LastCapture { snapshot, tty, .. }| {
            probe.tty(tty) != snapshot.status.facts.tty
        });
    }
}
