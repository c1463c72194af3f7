//! The bridge's side of jobs: starts what is due, reads the runs' folders, and raises alarms.

pub mod cards;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use bots::Card;
use engine::terminal::PaneId;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use crate::agents::drive::Drive;
use crate::config::{Config, Job};
use crate::jobs::{Folder, Plan, Run, give_up, launch};
use crate::runtime::checkpoints::Checkpointer;
use crate::store::{JobState, Store};

/// A clock that was this far ahead was wrong, and must not hold up a job until it gets there again.
const CLOCK_FAULT_SECONDS: i64 = 24 * 3600;

pub struct Scheduler {
    config: Arc<Config>,
    state_dir: PathBuf,
    store: Store,
    turns: Arc<Checkpointer>,
    jobs: Vec<(Job, JobState)>,
    /// Each run that is going on, as last read.
    running: BTreeMap<String, Run>,
    /// The folders whose end has been dealt with.
    ended: BTreeSet<String>,
    /// The runs that are known to have made their job skip a turn.
    overrunning: BTreeSet<String>,
    /// The runs that `panetap exec` has told of, because it could not write their folders.
    told: Vec<Run>,
}

/// A scheduled job, or a name that `panetap exec` has run under.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub schedule: Option<String>,
    pub paused: bool,
    pub next_at: Option<i64>,
    pub last: Option<Run>,
}

impl Scheduler {
    pub async fn new(
        config: Arc<Config>,
        store: Store,
        turns: Arc<Checkpointer>,
        now: i64,
    ) -> Result<Self> {
        let mut jobs = Vec::new();
        for job in config.jobs()? {
            let (schedule, stored) = (job.schedule.signature(), store.job(&job.name).await?);
            let is_paused = stored.as_ref().is_some_and(|state| state.is_paused);
            // A new schedule has missed nothing.
            let checked_at = stored
                .filter(|state| state.schedule == schedule)
                .map_or(now, |state| state.checked_at);
            let state = JobState { name: job.name.clone(), schedule, is_paused, checked_at };
            store.save_job(&state).await?;
            jobs.push((job, state));
        }
        let (ended, running): (Vec<Run>, Vec<Run>) =
            store.runs(None, usize::MAX).await?.into_iter().partition(|run| run.end.is_some());
        let reported =
            Folder::all(&config.state_dir()?).into_iter().filter(Folder::has_been_reported);
        Ok(Scheduler {
            state_dir: config.state_dir()?,
            config,
            store,
            turns,
            jobs,
            running: running.into_iter().map(|run| (run.id.clone(), run)).collect(),
            ended: reported
                .map(|folder| folder.id)
                .chain(ended.into_iter().map(|run| run.id))
                .collect(),
            overrunning: BTreeSet::new(),
            told: Vec::new(),
        })
    }

    /// The alarms for what has become of the runs. They have been stored for these chats.
    pub async fn read_runs(&mut self, chats: &[&str], now: i64) -> Vec<Card> {
        let folders = Folder::all(&self.state_dir);
        let present: BTreeSet<&String> = folders.iter().map(|folder| &folder.id).collect();
        self.ended.retain(|id| present.contains(id));
        let removed = self.running.extract_if(.., |id, _| !present.contains(id));
        let mut changed: Vec<Run> = removed.map(|(_, run)| run.lost(now)).collect();
        changed.append(&mut self.told);
        for folder in &folders {
            let run = if self.ended.contains(&folder.id) { None } else { folder.read(now) };
            let Some(run) = run.filter(|run| self.running.get(&run.id) != Some(run)) else {
                continue;
            };
            match run.end {
                Some(_) => {
                    self.running.remove(&run.id);
                    self.ended.insert(run.id.clone());
                }
                None => _ = self.running.insert(run.id.clone(), run.clone()),
            }
            changed.push(run);
        }
        // After downtime, a job's many failures make one alarm.
        let mut reported: BTreeMap<&str, Vec<&Run>> = BTreeMap::new();
        changed
            .iter()
            .filter(|run| run.is_reported())
            .for_each(|run| reported.entry(&run.name).or_default().push(run));
        let alarm = |runs: Vec<&Run>| {
            let (last, earlier) = runs.split_last()?;
            let is_scheduled = self.jobs.iter().any(|(job, _)| job.name == last.name);
            Some(cards::run_alarm(last, earlier.len(), is_scheduled, now, || {
                self.log_of(last).unwrap_or_default()
            }))
        };
        let alarms: Vec<Card> = reported.into_values().filter_map(alarm).collect();
        if !changed.is_empty() {
            self.record(&changed, &alarms, chats).await;
        }
        alarms
    }

    /// Takes a run that has no folder. Its alarm comes with the next reading.
    pub fn hear_of(&mut self, run: Run) {
        self.told.push(run);
    }

    async fn record(&self, runs: &[Run], alarms: &[Card], chats: &[&str]) {
        if let Err(error) = self.store.save_runs(runs, alarms, chats).await {
            return tracing::warn!("cannot store what has become of a run: {error}");
        }
        for run in runs.iter().filter(|run| run.end.is_some()) {
            Folder::of(&self.state_dir, &run.id).mark_reported();
        }
    }

    /// Gives the alarms for whatever did not start.
    pub async fn start_due(&mut self, now: i64) -> Vec<Card> {
        let mut alarms = Vec::new();
        for index in 0..self.jobs.len() {
            let (job, state) = &mut self.jobs[index];
            if state.checked_at > now + CLOCK_FAULT_SECONDS {
                state.checked_at = now;
            }
            let due = job.schedule.due(state.checked_at, now);
            if !due.is_on_time && due.missed == 0 {
                continue;
            }
            // Stored first: a crash may cost a run, but never repeats one.
            state.checked_at = now;
            let stored = self.store.save_job(state).await;
            if state.is_paused {
                continue;
            }
            let (name, will_run) = (job.name.clone(), due.is_on_time || job.catch_up);
            alarms.extend(
                due.first_missed.map(|first| cards::missed(job, due.missed, first, will_run)),
            );
            let started = match (self.running_as(&name).map(|run| run.id.clone()), stored) {
                _ if !will_run => Ok(()),
                (Some(id), _) if !self.overrunning.insert(id.clone()) => Ok(()),
                (Some(_), _) => Err(anyhow!(t!("jobs.overlap").into_owned())),
                (None, Ok(())) => self.start(&name).await.map(drop),
                (None, Err(error)) => Err(error),
            };
            alarms.extend(
                started.err().map(|error| cards::not_started(&name, &format!("{error:#}"), now)),
            );
        }
        self.overrunning.retain(|id| self.running.contains_key(id));
        alarms
    }

    pub async fn start(&mut self, name: &str) -> Result<Run> {
        let (job, _) = &self.jobs[self.scheduled(name)?];
        if self.running_as(name).is_some() {
            bail!(t!("jobs.already_running", name = name).into_owned());
        }
        let mut plan =
            Plan::for_shell(job.name.clone(), &job.command, job.dir.clone(), &self.config);
        (plan.deadline, plan.stall, plan.report_success) =
            (job.deadline, job.stall, job.report_success);
        let folder = Folder::create(&self.state_dir, jiff::Timestamp::now())?;
        if let Some((protocol, prompt)) = job.headless.clone() {
            let (command, state_dir, name) =
                (job.command.clone(), self.state_dir.clone(), job.name.clone());
            Drive {
                protocol,
                command,
                state_dir,
                name,
                job: Some((prompt, folder.path().to_owned())),
            }
            .take_over(&mut plan)?;
        }
        let placed = match job.may_move {
            true => self.turns.place(&mut plan, &folder, job.headless.is_some()).await.map(drop),
            false => Ok(()),
        };
        let run = match placed {
            Ok(()) => launch(&folder, &plan).await,
            Err(error) => give_up(&folder, &plan, &error),
        };
        // Its end, if it is that quick, is for `read_runs` to find.
        let running = Run { end: None, ..run.clone() };
        self.record(std::slice::from_ref(&running), &[], &[]).await;
        self.running.insert(run.id.clone(), running);
        Ok(run)
    }

    pub async fn set_paused(&mut self, name: &str, is_paused: bool) -> Result<()> {
        let index = self.scheduled(name)?;
        let state = JobState { is_paused, ..self.jobs[index].1.clone() };
        self.store.save_job(&state).await?;
        self.jobs[index].1 = state;
        Ok(())
    }

    /// The id of the run that has this pane.
    pub fn run_in(&self, pane: &PaneId) -> Option<&str> {
        let is_own = |run: &&Run| pane.host.is_none() && i64::from(run.pid) == i64::from(pane.pid);
        self.running.values().find(is_own).map(|run| run.id.as_str())
    }

    /// Stops the run with this id, or every run with this name.
    pub fn stop(&self, target: &str) -> Result<()> {
        let runs: Vec<&Run> =
            self.running.values().filter(|run| run.id == target || run.name == target).collect();
        if runs.is_empty() {
            bail!(t!("jobs.not_running").into_owned());
        }
        runs.iter().try_for_each(|run| Folder::of(&self.state_dir, &run.id).ask_to_stop())
    }

    /// The run with this id, or the latest with this name, and its log.
    pub async fn log(&self, target: &str) -> Result<(Run, String)> {
        let run = self.store.runs(Some(target), 1).await?.pop();
        let log = run.and_then(|run| self.log_of(&run).map(|log| (run, log)));
        log.ok_or_else(|| anyhow!(t!("jobs.no_log").into_owned()))
    }

    /// The scheduled jobs, and then the other names, latest first.
    pub async fn summaries(&self, now: i64) -> Result<Vec<Summary>> {
        let mut latest = self.store.latest_runs().await?;
        let mut summaries = Vec::new();
        for (job, state) in &self.jobs {
            summaries.push(Summary {
                name: job.name.clone(),
                schedule: Some(job.pattern.clone()),
                paused: state.is_paused,
                next_at: job.schedule.next(now.max(state.checked_at)).filter(|_| !state.is_paused),
                last: latest.extract_if(.., |run| run.name == job.name).next(),
            });
        }
        let other = |run: Run| Summary {
            name: run.name.clone(),
            schedule: None,
            paused: false,
            next_at: None,
            last: Some(run),
        };
        Ok(summaries.into_iter().chain(latest.into_iter().map(other)).collect())
    }

    fn log_of(&self, run: &Run) -> Option<String> {
        let log = std::fs::read_to_string(Folder::of(&self.state_dir, &run.id).log()).ok()?;
        // A secret that was printed in pieces, with pauses, was not whole when it was written.
        Some(self.config.masker().mask(&log))
    }

    fn running_as(&self, name: &str) -> Option<&Run> {
        self.running.values().find(|run| run.name == name)
    }

    fn scheduled(&self, name: &str) -> Result<usize> {
        let index = self.jobs.iter().position(|(job, _)| job.name == name);
        index.ok_or_else(|| anyhow!(t!("jobs.not_scheduled", name = name).into_owned()))
    }
}
