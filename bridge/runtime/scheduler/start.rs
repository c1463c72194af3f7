//! Starts the runs of scheduled jobs. A run that is slow to start holds up nothing else.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use bots::Card;
use engine::model::Readers;
use rust_i18n::t;

use super::runs::Runs;
use super::{Scheduler, SchedulerState, cards};
use crate::agents::drive::DriverSettings;
use crate::clock;
use crate::jobs::{Run, RunFolder, RunPlan, give_up, launch};

/// A clock that was this far ahead was wrong, so a job does not wait for that time to come again.
const CLOCK_FAULT_SECONDS: i64 = 24 * 3600;

impl Scheduler {
    /// Starts what is due, and raises an alarm for whatever was missed or cannot start.
    pub(super) async fn start_due(self: &Arc<Self>) {
        let SchedulerState { job_states, runs, overrunning } = &mut *self.current().await;
        let now = clock::now().unix;
        for (job, state) in self.jobs.iter().zip(job_states) {
            if state.checked_at > now + CLOCK_FAULT_SECONDS {
                state.checked_at = now;
            }
            let due = job.schedule.due(state.checked_at, now);
            if !due.is_on_time && due.missed == 0 {
                continue;
            }
            // This is stored first, so that a crash may cost a run but never repeats one.
            state.checked_at = now;
            let stored = self.handles.store.save_job(state).await;
            if state.is_paused {
                continue;
            }
            let will_run = due.is_on_time || job.catch_up;
            if let Some(first) = due.first_missed {
                self.raise(cards::missed(job, due.missed, first, will_run)).await;
            }
            let reserved = match runs.active(&job.name) {
                _ if !will_run => continue,
                Some(id) if !overrunning.insert(id.clone()) => continue,
                Some(_) => Err(anyhow!(t!("jobs.overlap").into_owned())),
                None => stored.and_then(|()| self.reserve(&job.name, runs)),
            };
            let scheduler = self.clone();
            let name = job.name.clone();
            tokio::spawn(async move {
                if let Err(error) = async { scheduler.start(&name, reserved?).await }.await {
                    let alarm = cards::not_started(&name, &format!("{error:#}"), now);
                    scheduler.raise(alarm).await;
                }
            });
        }
        overrunning.retain(|id| {
            runs.running.contains_key(id) || runs.starting.values().any(|own| own == id)
        });
    }

    async fn raise(&self, alarm: Card) {
        tracing::info!("{}", bots::visible(&alarm.question));
        self.handles.publisher.announce(alarm, Readers::Everyone).await;
    }

    /// Starts a job at a person's command, and gives a line for them. With `after`, the job starts
    /// only if its last run still has that id, so that no run is repeated by an old button.
    pub async fn run_now(&self, target: &str, after: Option<&str>) -> Result<String> {
        let mut state = self.current().await;
        let job = self.find_in(&state, target).await?;
        let last = state.runs.starting.get(&job.name).or(job.last.as_ref().map(|run| &run.id));
        if after.is_some_and(|after| after != last.map_or("none", String::as_str)) {
            bail!(t!("jobs.has_run").into_owned());
        }
        self.job_index(&job.name)?;
        if state.runs.active(&job.name).is_some() {
            bail!(t!("jobs.already_running", name = job.name).into_owned());
        }
        let folder = self.reserve(&job.name, &mut state.runs)?;
        drop(state);
        self.start(&job.name, folder).await?.start_error().map_or(Ok(()), Err)?;
        Ok(t!("jobs.starting", name = job.name).into())
    }

    /// Makes the folder of a new run. The job counts as running from here on.
    fn reserve(&self, job: &str, runs: &mut Runs) -> Result<RunFolder> {
        let folder = RunFolder::create(&self.state_dir, jiff::Timestamp::now())?;
        runs.starting.insert(job.to_owned(), folder.id.clone());
        Ok(folder)
    }

    async fn start(&self, job: &str, folder: RunFolder) -> Result<Run> {
        let launched = self.launch(job, &folder).await;
        let runs = &mut self.state.lock().await.runs;
        runs.starting.remove(job);
        self.started.notify_waiters();
        let run = launched?;
        // Even if the run has ended already, it is the next reading that raises its alarm.
        let running = Run { end: None, ..run.clone() };
        if let Err(error) =
            self.handles.store.save_runs(std::slice::from_ref(&running), &[], &[]).await
        {
            tracing::warn!("cannot store what has become of a run: {error}");
        }
        runs.running.insert(run.id.clone(), running);
        Ok(run)
    }

    async fn launch(&self, name: &str, folder: &RunFolder) -> Result<Run> {
        let job = &self.jobs[self.job_index(name)?];
        let mut plan = RunPlan::for_shell(
            job.name.clone(),
            &job.command,
            job.dir.clone(),
            &self.handles.config,
        );
        plan.deadline = job.deadline;
        plan.stall = job.stall;
        plan.report_success = job.report_success;
        if let Some((protocol, prompt)) = job.headless.clone() {
            let drive = DriverSettings {
                protocol,
                command: job.command.clone(),
                state_dir: self.state_dir.clone(),
                name: job.name.clone(),
                job: Some((prompt, folder.path().to_owned())),
            };
            drive.take_over(&mut plan)?;
        }
        let placed = match job.may_move {
            true => self.checkpointer.place(&mut plan, folder, job.headless.is_some()).await,
            false => Ok(None),
        };
        Ok(match placed {
            Ok(_reserved_until_started) => launch(folder, &plan).await,
            Err(error) => give_up(folder, &plan, &error),
        })
    }
}
