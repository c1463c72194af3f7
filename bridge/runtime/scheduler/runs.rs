//! Reads what has become of the runs from their folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::{Scheduler, SchedulerState};
use crate::clock;
use crate::jobs::{Run, RunFolder};
use crate::store::Store;

/// The scheduler's view of the runs.
#[derive(Default)]
pub struct Runs {
    /// Each run that is going on, as it was last read, by its id.
    pub running: BTreeMap<String, Run>,
    /// The id of the run that is being started for each job. Its folder is not read meanwhile.
    pub starting: BTreeMap<String, String>,
    /// The folders whose end has been dealt with.
    ended: BTreeSet<String>,
    /// The runs that `panetap exec` has reported, because it could not write their folders.
    pub reported: Vec<Run>,
}

/// A run that has started, stalled or ended.
pub struct Change {
    pub run: Run,
    /// The bridge has neither started it nor seen it before.
    pub is_new: bool,
}

impl Runs {
    pub async fn load(store: &Store, state_dir: &Path) -> Result<Self> {
        let (ended, running): (Vec<Run>, Vec<Run>) =
            store.runs(None, usize::MAX).await?.into_iter().partition(|run| run.end.is_some());
        let dealt_with = RunFolder::all(state_dir).into_iter().filter(RunFolder::has_been_reported);
        Ok(Runs {
            running: running.into_iter().map(|run| (run.id.clone(), run)).collect(),
            ended: dealt_with
                .map(|folder| folder.id)
                .chain(ended.into_iter().map(|run| run.id))
                .collect(),
            ..Runs::default()
        })
    }

    /// The id of the run of this job that is going on or being started.
    pub fn active(&self, job: &str) -> Option<&String> {
        let running = self.running.values().find(|run| run.job() == job);
        self.starting.get(job).or(running.map(|run| &run.id))
    }

    /// Gives the runs that have changed since the last reading.
    fn read(&mut self, state_dir: &Path, now: i64) -> Vec<Change> {
        let folders = RunFolder::all(state_dir);
        let present: BTreeSet<&String> = folders.iter().map(|folder| &folder.id).collect();
        self.ended.retain(|id| present.contains(id));
        let removed = self.running.extract_if(.., |id, _| !present.contains(id));
        let lost = removed.map(|(_, run)| Change { run: run.lost(now), is_new: false });
        let reported = self.reported.drain(..).map(|run| Change { run, is_new: true });
        let mut changed: Vec<Change> = lost.chain(reported).collect();
        for folder in &folders {
            if self.ended.contains(&folder.id) || self.starting.values().any(|id| *id == folder.id)
            {
                continue;
            }
            let Some(run) = folder.read(now).filter(|run| self.running.get(&run.id) != Some(run))
            else {
                continue;
            };
            let is_new = !self.running.contains_key(&run.id);
            if run.end.is_some() {
                self.running.remove(&run.id);
                self.ended.insert(run.id.clone());
            } else {
                self.running.insert(run.id.clone(), run.clone());
            }
            changed.push(Change { run, is_new });
        }
        changed
    }
}

impl Scheduler {
    /// Locks the state, and brings it up to date with the folders of the runs.
    pub(super) async fn current(&self) -> tokio::sync::MutexGuard<'_, SchedulerState> {
        let mut state = self.state.lock().await;
        // The morning's one ring comes first, or each job that still fails would ring for itself.
        if let Some(card) = Scheduler::after_quiet_hours(&mut state, self.moment()) {
            self.publish(&mut state, &[], vec![card]).await;
        }
        let changes = state.runs.read(&self.state_dir, clock::now().unix);
        if !changes.is_empty() {
            self.take_in(&mut state, changes).await;
        }
        state
    }

    pub(super) fn log_of(&self, run: &Run) -> Option<String> {
        let log = std::fs::read_to_string(RunFolder::of(&self.state_dir, &run.id).log()).ok()?;
        // The log is masked again, because a secret that was printed in pieces, with pauses, was
        // not whole when it was written.
        Some(self.handles.masker.mask(&log))
    }
}
