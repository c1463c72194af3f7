//! What a watcher knows of one pane, and whether that calls for another capture.

use std::sync::Arc;
use std::time::Duration;

use engine::terminal::Snapshot;
use pane_parser::{Reading, State};
use tokio::time::Instant;

use super::{Device, Entry, Probe};

/// After its last output, a pane is checked in every round for this long.
const LIVELY_SECONDS: i64 = 15;

#[derive(Default)]
pub(super) struct Tracked {
    last: Option<Last>,
    /// When the engine wants it captured.
    pub asked: Option<Instant>,
    pub is_stale: bool,
}

struct Last {
    snapshot: Arc<Snapshot>,
    entry: Entry,
    tty: Device,
    taken: Instant,
}

impl Tracked {
    pub fn record(&mut self, snapshot: Arc<Snapshot>, entry: Entry, tty: Device) {
        (self.last, self.is_stale) =
            (Some(Last { snapshot, entry, tty, taken: Instant::now() }), false);
    }

    pub fn tty(&self) -> Option<&Device> {
        self.last.as_ref().map(|last| &last.tty)
    }

    /// The second of its last capture, if it has had output lately.
    pub fn lively_since(&self, now: Instant) -> Option<i64> {
        let Last { snapshot, entry, taken, .. } = self.last.as_ref()?;
        (snapshot.clock - entry.activity + ((now - *taken).as_secs() as i64) < LIVELY_SECONDS)
            .then_some(snapshot.clock)
    }

    /// With `is_checked`, the same round has captured any new output.
    pub fn compare(&mut self, entry: &Entry, is_checked: bool) {
        self.is_stale |= self.last.as_ref().is_none_or(|Last { snapshot, entry: then, .. }| {
            // The stamp is in whole seconds, so more may have been drawn in the second of the capture.
            let has_output = entry.activity != then.activity || entry.activity >= snapshot.clock;
            has_output && !is_checked || (entry.size, entry.typed_at) != (then.size, then.typed_at)
        });
    }

    /// A program can start to read, or stop, without drawing anything. The longer a pane has stood
    /// still, the less often that is checked; `tick` counts seconds, so that panes share their turns.
    pub fn tty_to_check(&self, tick: u64) -> Option<&str> {
        let may_change = |reading: &Reading| reading.state != State::Idle || reading.is_covered;
        let Last { tty, taken, .. } =
            self.last.as_ref().filter(|last| may_change(&last.snapshot.reading))?;
        let every = [(10, 1), (60, 4)]
            .into_iter()
            .find(|(age, _)| taken.elapsed() < Duration::from_secs(*age))
            .map_or(16, |(_, every)| every);
        tick.is_multiple_of(every).then_some(&tty.path)
    }

    pub fn check_tty(&mut self, probe: &Probe) {
        self.is_stale |= self
            .last
            .as_ref()
            .is_some_and(|Last { snapshot, tty, .. }| probe.tty(tty) != snapshot.status.facts.tty);
    }
}
