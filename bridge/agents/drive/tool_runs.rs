//! Records when each tool call of a headless agent was running.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use crate::checkpoints::ToolRun;

/// An agent starts a call as it announces it, and the driver may read that a little later.
const READING_DELAY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct ToolRuns(Mutex<RunLists>);

#[derive(Default)]
struct RunLists {
    /// The calls that are still running, by their ids.
    running: HashMap<String, ToolRun>,
    ended: Vec<ToolRun>,
}

impl ToolRuns {
    /// Records the start of a call. A call may be announced again, with files that were not known
    /// at first.
    pub fn start(&self, id: &str, files: Vec<PathBuf>) {
        let now = SystemTime::now();
        let new = ToolRun { files: Vec::new(), from: now - READING_DELAY, to: now };
        self.state().running.entry(id.to_owned()).or_insert(new).files = files;
    }

    pub fn end(&self, id: &str) {
        let mut state = self.state();
        let run = state.running.remove(id).map(|run| ToolRun { to: SystemTime::now(), ..run });
        state.ended.extend(run);
    }

    /// Takes the calls that have ended since the last take. At the end of a turn, every call counts
    /// as ended.
    pub fn take(&self, has_turn_ended: bool) -> Vec<ToolRun> {
        let state = &mut *self.state();
        let cut_short = state.running.extract_if(|_, _| has_turn_ended);
        state.ended.extend(cut_short.map(|(_, run)| ToolRun { to: SystemTime::now(), ..run }));
        std::mem::take(&mut state.ended)
    }

    fn state(&self) -> MutexGuard<'_, RunLists> {
        self.0.lock().expect("no panic holds it")
    }
}
