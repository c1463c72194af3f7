//! The bridge's side of jobs: it starts what is due, follows the runs, and raises alarms.

mod alarms;
pub mod cards;
mod reports;
mod runs;
mod start;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use alarms::{SNOOZE_SECONDS, snooze_seconds};
use anyhow::{Result, anyhow, ensure};
use engine::monitor::JobMonitor;
use engine::tag;
use engine::terminal::PaneId;
use runs::Runs;
use rust_i18n::t;
use serde::{Deserialize, Serialize};
pub use start::Unfaithful;
use tokio::time::{Instant, sleep_until};

use super::Handles;
use super::checkpoints::Checkpointer;
use crate::clock;
use crate::config::Job;
use crate::jobs::{End, Run, RunFolder};
use crate::store::JobState;

const TICK_INTERVAL: Duration = Duration::from_secs(1);
/// A longer time between two ticks is a sleep of the machine.
const SHORTEST_SLEEP_SECONDS: i64 = 10;

pub struct Scheduler {
    handles: Handles,
    checkpointer: Arc<Checkpointer>,
    state_dir: PathBuf,
    jobs: Vec<Job>,
    started_at: i64,
    /// Nobody holds this lock while a run is being started.
    state: tokio::sync::Mutex<SchedulerState>,
    /// Wakes whoever waits for a run to have been started.
    started: tokio::sync::Notify,
}

struct SchedulerState {
    /// The state of each job, in the order of `jobs`.
    job_states: Vec<JobState>,
    runs: Runs,
    /// The runs that are known to have made their job skip a start.
    overrunning: BTreeSet<String>,
    /// The monitor of each job, by [`Run::job`].
    monitors: BTreeMap<String, JobMonitor>,
    digest_since: Option<i64>,
}

/// A scheduled job, or a name that `panetap exec` has run under.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub schedule: Option<String>,
    pub paused: bool,
    pub next_at: Option<i64>,
    /// When `exec --expect` has the next run due.
    pub expected_at: Option<i64>,
    pub snoozed_until: Option<i64>,
    pub last: Option<Run>,
    /// The last few runs, latest first.
    pub recent: Vec<RecentRun>,
}

#[derive(Serialize, Deserialize)]
pub struct RecentRun {
    pub started_at: i64,
    pub end: Option<End>,
}

impl Scheduler {
    pub async fn new(handles: Handles, checkpointer: Arc<Checkpointer>) -> Result<Self> {
        let jobs = handles.config.jobs()?;
        let mut job_states = Vec::new();
        for job in &jobs {
            let schedule = job.schedule.signature();
            let stored = handles.store.job(&job.name).await?;
            let is_paused = stored.as_ref().is_some_and(|state| state.is_paused);
            // A new schedule has missed nothing.
            let same_schedule = stored.filter(|state| state.schedule == schedule);
            let checked_at = same_schedule.map_or(clock::now().unix, |state| state.checked_at);
            let state = JobState { name: job.name.clone(), schedule, is_paused, checked_at };
            handles.store.save_job(&state).await?;
            job_states.push(state);
        }
        let state_dir = handles.config.state_dir()?;
        let runs = Runs::load(&handles.store, &state_dir).await?;
        let monitors = handles.store.monitors().await?;
        if handles.config.remind.digest.is_none() {
            handles.store.set(reports::DIGEST_SINCE, "").await?;
        }
        let since = handles.store.setting(reports::DIGEST_SINCE).await?;
        let digest_since = since.and_then(|time| time.parse().ok());
        let overrunning = BTreeSet::new();
        Ok(Scheduler {
            handles,
            checkpointer,
            state_dir,
            jobs,
            started_at: clock::now().unix,
            state: SchedulerState { job_states, runs, overrunning, monitors, digest_since }.into(),
            started: Default::default(),
        })
    }

    /// Returns unless the scheduler is stuck.
    pub async fn ping(&self) {
        drop(self.state.lock().await);
    }

    pub async fn run(self: Arc<Self>) {
        let (mut last_tick, mut next_tick) = (None, Instant::now());
        loop {
            sleep_until(next_tick).await;
            next_tick = clock::next_tick(TICK_INTERVAL);
            let state = &mut *self.current().await;
            let moment = self.moment();
            // Before the first tick, the machine is known to have been off only until it started.
            let slept = match last_tick.replace(moment.now) {
                Some(last) => {
                    Some(last..moment.now).filter(|_| moment.now - last > SHORTEST_SLEEP_SECONDS)
                }
                None => clock::boot_time().map(|boot| 0..boot),
            };
            let mut cards = self.start_due(state, moment).await;
            cards.extend(self.check_on_jobs(state, slept, moment).await);
            cards.extend(self.digest(state, moment.now).await);
            self.publish(state, &[], cards).await;
        }
    }

    /// Accepts a run that has no folder. Its alarm is raised when the runs are next read.
    pub async fn add_reported_run(&self, run: Run) {
        self.state.lock().await.runs.reported.push(run);
    }

    /// Pauses or resumes a job, and gives a line for the person who asked.
    pub async fn set_paused(&self, target: &str, is_paused: bool) -> Result<String> {
        let mut state = self.current().await;
        let name = self.find_in(&state, target).await?.name;
        let job_state = &mut state.job_states[self.job_index(&name)?];
        self.handles.store.save_job(&JobState { is_paused, ..job_state.clone() }).await?;
        job_state.is_paused = is_paused;
        Ok(t!(if is_paused { "jobs.now_paused" } else { "jobs.now_resumed" }, name = name).into())
    }

    /// The id of the run that has this pane.
    pub async fn run_in(&self, pane: &PaneId) -> Option<String> {
        let is_own = |run: &&Run| pane.host.is_none() && i64::from(run.pid) == i64::from(pane.pid);
        self.current().await.runs.running.values().find(is_own).map(|run| run.id.clone())
    }

    /// Stops the run with this id, or every run with this name. It gives a line for the person.
    pub async fn stop(&self, target: &str) -> Result<String> {
        let mut state = self.current().await;
        // A run that is still being started can be stopped only once it has its supervisor.
        while state.runs.starting.contains_key(target) {
            let started = self.started.notified();
            drop(state);
            started.await;
            state = self.current().await;
        }
        let runs: Vec<&Run> = state
            .runs
            .running
            .values()
            .filter(|run| run.id == target || run.name == target)
            .collect();
        ensure!(!runs.is_empty(), t!("jobs.not_running").into_owned());
        runs.iter().try_for_each(|run| RunFolder::of(&self.state_dir, &run.id).ask_to_stop())?;
        Ok(t!("jobs.stopping").into())
    }

    /// Gives the latest runs, or only those with this id or name.
    pub async fn history(&self, target: Option<&str>, limit: usize) -> Result<Vec<Run>> {
        let _state = self.current().await;
        self.handles.store.runs(target, limit).await
    }

    /// Gives the run with this id, or the latest with this name, and its log.
    pub async fn log(&self, target: &str) -> Result<(Run, String)> {
        let run = self.history(Some(target), 1).await?.pop();
        let log = run.and_then(|run| self.log_of(&run).map(|log| (run, log)));
        log.ok_or_else(|| anyhow!(t!("jobs.no_log").into_owned()))
    }

    /// Lists the scheduled jobs, and then the other names that have run, latest first.
    pub async fn summaries(&self) -> Result<Vec<Summary>> {
        self.summarize(&*self.current().await).await
    }

    /// Finds the job with this name, or with this tag of its name.
    pub async fn find(&self, target: &str) -> Result<Summary> {
        self.find_in(&*self.current().await, target).await
    }

    async fn find_in(&self, state: &SchedulerState, target: &str) -> Result<Summary> {
        let is_it = |job: &Summary| job.name == target || tag(&job.name) == target;
        let found = self.summarize(state).await?.into_iter().find(is_it);
        found.ok_or_else(|| anyhow!(t!("jobs.unknown", name = target).into_owned()))
    }

    async fn summarize(&self, state: &SchedulerState) -> Result<Vec<Summary>> {
        let now = clock::now().unix;
        let recent = self.handles.store.recent_runs().await?;
        let summary = |name: &String| {
            let runs = || recent.iter().filter(|run| run.name == *name);
            let monitors = || state.monitors.values().filter(|monitor| monitor.name == *name);
            Summary {
                name: name.clone(),
                schedule: None,
                paused: false,
                next_at: None,
                expected_at: monitors().filter_map(|own| Some(own.expectation.as_ref()?.due)).min(),
                snoozed_until: monitors().filter_map(|own| own.snoozed_until(now)).max(),
                // A run that was skipped must not hide the one that is still going.
                last: runs().find(|run| run.end.is_none()).or(runs().next()).cloned(),
                recent: runs()
                    .map(|run| RecentRun { started_at: run.started_at, end: run.end })
                    .collect(),
            }
        };
        let scheduled = self.jobs.iter().zip(&state.job_states).map(|(job, state)| Summary {
            schedule: Some(job.pattern.clone()),
            paused: state.is_paused,
            next_at: job.schedule.next(now.max(state.checked_at)).filter(|_| !state.is_paused),
            ..summary(&job.name)
        });
        let mut listed: BTreeSet<&String> = self.jobs.iter().map(|job| &job.name).collect();
        let expected = state.monitors.values().filter(|monitor| monitor.expectation.is_some());
        let names = recent.iter().map(|run| &run.name).chain(expected.map(|own| &own.name));
        Ok(scheduled.chain(names.filter(|name| listed.insert(name)).map(summary)).collect())
    }

    fn job_index(&self, name: &str) -> Result<usize> {
        let index = self.jobs.iter().position(|job| job.name == name);
        index.ok_or_else(|| anyhow!(t!("jobs.not_scheduled", name = name).into_owned()))
    }
}
