//! Reads what has become of the runs from their folders, and raises their alarms.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use engine::model::Readers;

use super::{Scheduler, SchedulerState, cards};
use crate::clock;
use crate::jobs::{Run, RunFolder};
use crate::runtime::Handles;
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
        let running = self.running.values().find(|run| run.name == job);
        self.starting.get(job).or(running.map(|run| &run.id))
    }

    /// Gives the runs that have changed since the last reading.
    fn read(&mut self, state_dir: &Path, now: i64) -> Vec<Run> {
        let folders = RunFolder::all(state_dir);
        let present: BTreeSet<&String> = folders.iter().map(|folder| &folder.id).collect();
        self.ended.retain(|id| present.contains(id));
        let removed = self.running.extract_if(.., |id, _| !present.contains(id));
        let mut changed: Vec<Run> = removed.map(|(_, run)| run.lost(now)).collect();
        changed.append(&mut self.reported);
        for folder in &folders {
            if self.ended.contains(&folder.id) || self.starting.values().any(|id| *id == folder.id)
            {
                continue;
            }
            let Some(run) = folder.read(now).filter(|run| self.running.get(&run.id) != Some(run))
            else {
                continue;
            };
            if run.end.is_some() {
                self.running.remove(&run.id);
                self.ended.insert(run.id.clone());
            } else {
                self.running.insert(run.id.clone(), run.clone());
            }
            changed.push(run);
        }
        changed
    }
}

impl Scheduler {
    /// Locks the state, and brings it up to date with the folders of the runs.
    pub(super) async fn current(&self) -> tokio::sync::MutexGuard<'_, SchedulerState> {
        let Handles { store, publisher, .. } = &self.handles;
        let mut state = self.state.lock().await;
        let now = clock::now().unix;
        let changed = state.runs.read(&self.state_dir, now);
        if changed.is_empty() {
            return state;
        }
        // After downtime, a job's many failures make one alarm.
        let mut by_job: BTreeMap<&str, Vec<&Run>> = BTreeMap::new();
        for run in changed.iter().filter(|run| run.is_reported()) {
            by_job.entry(&run.name).or_default().push(run);
        }
        let mut alarms = Vec::new();
        for (last, earlier) in by_job.values().filter_map(|runs| runs.split_last()) {
            let is_scheduled = self.job_index(&last.name).is_ok();
            let log = || self.log_of(last).unwrap_or_default();
            alarms.push(
                publisher.mask(cards::run_alarm(last, earlier.len(), is_scheduled, now, log)).await,
            );
        }
        match store
            .save_runs(&changed, &alarms, &publisher.services(|own| own.keeps_messages))
            .await
        {
            Ok(()) => {
                for run in changed.iter().filter(|run| run.end.is_some()) {
                    RunFolder::of(&self.state_dir, &run.id).mark_reported();
                }
            }
            Err(error) => tracing::warn!("cannot store what has become of a run: {error}"),
        }
        for alarm in alarms {
            tracing::info!("{}", bots::visible(&alarm.question));
            publisher.show_notice(&alarm, &Readers::Everyone);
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
