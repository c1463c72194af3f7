//! When each tool call of a headless agent was running.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use crate::checkpoints::ToolRun;

/// An agent starts a call as it announces it, and the driver may read that a little later.
const READING_DELAY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct ToolRuns(Mutex<State>);

#[derive(Default)]
struct State {
    /// By the call's id.
    running: HashMap<String, ToolRun>,
    ended: Vec<ToolRun>,
}

impl ToolRuns {
    /// It may be told again, with files that were not known at first.
    pub fn announce(&self, id: &str, files: Vec<PathBuf>) {
        let now = SystemTime::now();
        let new = ToolRun { files: Vec::new(), from: now - READING_DELAY, to: now };
        self.state().running.entry(id.to_owned()).or_insert(new).files = files;
    }

    pub fn end(&self, id: &str) {
        let mut state = self.state();
        let run = state.running.remove(id).map(|run| ToolRun { to: SystemTime::now(), ..run });
        state.ended.extend(run);
    }

    /// The calls that have ended since the last time. At the end of a turn, all have.
    pub fn take(&self, has_turn_ended: bool) -> Vec<ToolRun> {
        let state = &mut *self.state();
        let cut_short = state.running.extract_if(|_, _| has_turn_ended);
        state.ended.extend(cut_short.map(|(_, run)| ToolRun { to: SystemTime::now(), ..run }));
        std::mem::take(&mut state.ended)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no panic holds it")
    }
}
