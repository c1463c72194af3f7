//! Starts runs, on time and by hand. A run that is slow to start holds up nothing else.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use bots::Card;
use engine::monitor::{Moment, Trouble};
use rust_i18n::t;

use super::runs::Runs;
use super::{Scheduler, SchedulerState, cards};
use crate::agents::drive::DriverSettings;
use crate::config::Job;
use crate::jobs::repeat::Repeat;
use crate::jobs::{Run, RunFolder, RunPlan, give_up, launch};

/// A clock that was this far ahead was wrong, so a job does not wait for that time to come again.
const CLOCK_FAULT_SECONDS: i64 = 24 * 3600;
/// How many runs of a name are searched for that of a button.
const SEARCHED_RUNS: usize = 500;

/// A run of `exec` can be repeated, but not as it was.
#[derive(Debug, thiserror::Error)]
#[error("{} {}", t!("repeat.unfaithful", name = self.name), self.differences.join(" "))]
pub struct Unfaithful {
    pub name: String,
    pub run: String,
    pub differences: Vec<String>,
}

impl Scheduler {
    /// Starts what is due. It raises an alarm for whatever cannot start, and gives the cards for
    /// the runs that were missed.
    pub(super) async fn start_due(
        self: &Arc<Self>,
        state: &mut SchedulerState,
        moment: Moment,
    ) -> Vec<Card> {
        let now = moment.now;
        let mut missed: Vec<Card> = Vec::new();
        for (index, job) in self.jobs.iter().enumerate() {
            let job_state = &mut state.job_states[index];
            if job_state.checked_at > now + CLOCK_FAULT_SECONDS {
                job_state.checked_at = now;
            }
            let due = job.schedule.due(job_state.checked_at, now);
            if !due.is_on_time && due.missed == 0 {
                continue;
            }
            // This is stored first, so that a crash may cost a run but never repeats one.
            job_state.checked_at = now;
            let stored = self.handles.store.save_job(job_state).await;
            if job_state.is_paused {
                continue;
            }
            let will_run = due.is_on_time || job.catch_up;
            if let Some(first) = due.first_missed {
                let mut card = cards::missed(job, due.missed, first, will_run);
                tracing::info!("{}", bots::visible(&card.question));
                let monitor = state.monitor(&job.name, &job.name);
                monitor.note_unheard(&card.question, moment);
                // One sleep rings once, however many jobs it has cost a run.
                card.is_silent =
                    monitor.snoozed_until(now).is_some() || missed.iter().any(|own| !own.is_silent);
                missed.push(card);
            }
            let reserved = match state.runs.active(&job.name) {
                _ if !will_run => continue,
                Some(id) if !state.overrunning.insert(id.clone()) => continue,
                Some(_) => Err(anyhow!(t!("jobs.overlap").into_owned())),
                None => stored.and_then(|()| self.reserve(&job.name, &mut state.runs)),
            };
            tokio::spawn(self.clone().start_on_time(index, reserved));
        }
        let SchedulerState { runs, overrunning, .. } = state;
        overrunning.retain(|id| {
            runs.running.contains_key(id) || runs.starting.values().any(|own| own == id)
        });
        missed
    }

    async fn start_on_time(self: Arc<Self>, index: usize, reserved: Result<RunFolder>) {
        let job = &self.jobs[index];
        let started = async {
            let folder = reserved?;
            self.note_launch(&job.name, self.launch(job, &folder, false).await).await
        };
        if let Err(error) = started.await {
            let state = &mut *self.state.lock().await;
            let (cause, moment) = (format!("{error:#}"), self.moment());
            let alarm = cards::not_started(&job.name, &cause, state.runs.active(&job.name));
            let monitor = state.monitor(&job.name, &job.name);
            self.note_trouble(monitor, Trouble::new("skipped", &cause), alarm, moment).await;
            self.publish(state, &[], Vec::new()).await;
        }
    }

    /// Starts a job at a person's command, and gives a line for them. With `after`, the job starts
    /// only if its last run still has that id, so that no run is repeated by an old button.
    /// Without `anyway`, a run of `exec` that would differ from its last is an [`Unfaithful`] error.
    pub async fn run_now(&self, target: &str, after: Option<&str>, anyway: bool) -> Result<String> {
        let mut state = self.current().await;
        let name = self.find_in(&state, target).await?.name;
        let runs = self.handles.store.runs(Some(&name), SEARCHED_RUNS).await?;
        // Several unnamed jobs may go by this name, and a button means the one of its own run.
        let meant = runs.iter().find(|run| after.is_none_or(|id| run.id == id));
        let job = meant.map_or(&*name, Run::job);
        let last = runs.iter().find(|run| run.job() == job);
        let last_id = state.runs.starting.get(job).or(last.map(|run| &run.id));
        if after.is_some_and(|after| after != last_id.map_or("none", String::as_str)) {
            bail!(t!("jobs.has_run").into_owned());
        }
        let is_unnamed_run = after.is_some() && job != name;
        let scheduled = self.jobs.iter().find(|own| own.name == name && !is_unnamed_run);
        let job = scheduled.map_or(job, |own| &own.name);
        if state.runs.active(job).is_some() {
            bail!(t!("jobs.already_running", name = name).into_owned());
        }
        let launched = if let Some(scheduled) = scheduled {
            let folder = self.reserve(job, &mut state.runs)?;
            drop(state);
            self.launch(scheduled, &folder, true).await
        } else {
            let last = last.with_context(|| t!("repeat.unknown", name = name).into_owned())?;
            let repeat = Repeat::load(&RunFolder::of(&self.state_dir, &last.id), &name)?;
            let differences = repeat.differences();
            if !anyway && !differences.is_empty() {
                bail!(Unfaithful { name, run: last.id.clone(), differences });
            }
            let folder = self.reserve(job, &mut state.runs)?;
            drop(state);
            let plan = repeat.plan(last, &self.handles.config);
            _ = repeat.pass_on(&folder);
            Ok(launch(&folder, &plan).await)
        };
        self.note_launch(job, launched).await?.start_error().map_or(Ok(()), Err)?;
        Ok(t!("jobs.starting", name = name).into())
    }

    /// Makes the folder of a new run. The job counts as running from here on.
    fn reserve(&self, job: &str, runs: &mut Runs) -> Result<RunFolder> {
        let folder = RunFolder::create(&self.state_dir, jiff::Timestamp::now())?;
        runs.starting.insert(job.to_owned(), folder.id.clone());
        Ok(folder)
    }

    /// Ends the job's reservation, and follows its run from here on.
    async fn note_launch(&self, job: &str, launched: Result<Run>) -> Result<Run> {
        let state = &mut *self.state.lock().await;
        state.runs.starting.remove(job);
        self.started.notify_waiters();
        let run = launched?;
        // Even if the run has ended already, it is the next reading that raises its alarm.
        let running = Run { end: None, ..run.clone() };
        state.monitor(job, &run.name).note_start(&run.id, run.started_at, None);
        self.publish(state, std::slice::from_ref(&running), Vec::new()).await;
        state.runs.running.insert(run.id.clone(), running);
        Ok(run)
    }

    async fn launch(&self, job: &Job, folder: &RunFolder, is_by_hand: bool) -> Result<Run> {
        let mut plan = RunPlan::for_shell(
            job.name.clone(),
            &job.command,
            job.dir.clone(),
            &self.handles.config,
        );
        plan.deadline = job.deadline;
        plan.stall = job.stall;
        plan.report_success = job.report_success;
        plan.origin.is_by_hand = is_by_hand;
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
