//! Tells each job's monitor what has happened, and stores and sends the cards that come of it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use bots::Card;
use engine::model::Readers;
use engine::monitor::{Absence, Expectation, JobMonitor, Moment, Period, Trouble};
use engine::tag;
use rust_i18n::t;

use super::runs::Change;
use super::{Scheduler, SchedulerState, cards};
use crate::clock;
use crate::config::{period, seconds};
use crate::jobs::{Cause, Run, RunFolder};

pub const SNOOZE_SECONDS: i64 = 8 * 3600;
/// Past this number, the monitors of the jobs that have not run for longest are dropped.
const MAX_MONITORS: usize = 1000;

/// Reads how long a snooze is to last. `off` is no time at all.
pub fn snooze_seconds(text: &str) -> Result<i64, &'static str> {
    if ["off", "끄기"].contains(&text) { Ok(0) } else { seconds(text) }
}

impl SchedulerState {
    /// An unnamed job whose arguments change must not leave an expectation behind with each run.
    fn forget_earlier_form_of(&mut self, run: &Run) {
        let (Some(job), Some(when)) = (&run.origin.unnamed, &run.origin.expect) else { return };
        if !self.monitors.contains_key(job) {
            let mut unnamed = self.monitors.iter_mut().filter(|(key, own)| **key != own.name);
            let earlier =
                unnamed.find(|(_, own)| own.is_continued_by(&run.name, when, run.started_at));
            earlier.into_iter().for_each(|(_, monitor)| monitor.forget());
        }
    }

    pub(super) fn monitor(&mut self, job: &str, name: &str) -> &mut JobMonitor {
        self.monitors.entry(job.to_owned()).or_insert_with(|| JobMonitor::new(name))
    }
}

impl Scheduler {
    pub(super) fn moment(&self) -> Moment {
        let (config, now) = (&self.handles.config, clock::now().unix);
        Moment { now, is_quiet: config.is_quiet(now), first_reminder: config.first_reminder() }
    }

    pub(super) async fn take_in(&self, state: &mut SchedulerState, changes: Vec<Change>) {
        let moment = self.moment();
        let mut cards = Vec::new();
        // After downtime, a job's many results make one card.
        let mut results: BTreeMap<&str, Vec<&Run>> = BTreeMap::new();
        for Change { run, is_new } in &changes {
            state.forget_earlier_form_of(run);
            let monitor = state.monitor(run.job(), &run.name);
            if *is_new {
                let own = run.origin.expect.as_ref();
                let own = own.and_then(|when| period(when, run.origin.timezone.as_deref()).ok());
                let period = own.or_else(|| period_of(monitor.expectation.as_ref()?));
                monitor.note_start(&run.id, run.started_at, period);
            }
            let mut is_told = false;
            match (trouble_of(run), run.end) {
                _ if run.origin.is_unfaithful => {}
                (Some(trouble), _) => {
                    let alarm = cards::alarm(run, moment.now, self.last_rows(run));
                    self.note_trouble(monitor, trouble, alarm, moment).await;
                    is_told = monitor.has_new_alarm() || !run.origin.is_by_hand;
                }
                (None, Some(end)) if end.cause != Cause::Stopped => {
                    cards.extend(check_duration(monitor, run, end.at));
                    monitor.note_success(end.at - run.started_at, run.origin.is_by_hand);
                }
                _ => {}
            }
            // Whoever has started a run wants its result, even one that is no news.
            let has_result = run.end.is_some_and(|end| end.cause != Cause::Stopped);
            if !is_told && (run.is_reported() || run.origin.is_by_hand && has_result) {
                results.entry(run.job()).or_default().push(run);
            }
        }
        for (last, earlier) in results.values().filter_map(|runs| runs.split_last()) {
            let card = cards::result(last, earlier.len(), moment.now, self.last_rows(last));
            let rings = last.is_reported() && trouble_of(last).is_none();
            cards.push(Card { is_silent: !rings, ..card });
        }
        let runs: Vec<Run> = changes.iter().map(|change| change.run.clone()).collect();
        if self.publish(state, &runs, cards).await {
            for run in runs.iter().filter(|run| run.end.is_some()) {
                RunFolder::of(&self.state_dir, &run.id).mark_reported();
            }
        }
    }

    pub(super) async fn note_trouble(
        &self,
        monitor: &mut JobMonitor,
        trouble: Trouble,
        alarm: Card,
        moment: Moment,
    ) {
        let alarm = self.handles.publisher.mask(alarm).await;
        tracing::info!("{}", bots::visible(&alarm.question));
        monitor.note_trouble(trouble, alarm.into_inner(), moment);
    }

    /// Looks for runs that are slow or have not come, and gives the cards that are no alarms.
    pub(super) async fn check_on_jobs(
        &self,
        SchedulerState { monitors, runs, .. }: &mut SchedulerState,
        slept: Option<Range<i64>>,
        moment: Moment,
    ) -> Vec<Card> {
        let mut cards = Vec::new();
        for run in runs.running.values() {
            let monitor = monitors.get_mut(run.job());
            cards.extend(monitor.and_then(|monitor| check_duration(monitor, run, moment.now)));
        }
        let mut asleep = Vec::new();
        for (job, monitor) in monitors {
            match monitor.check_expectation(moment.now, slept.as_ref(), period_of) {
                Some(Absence::Overdue(due)) => {
                    let mut alarm = cards::overdue(job, monitor, due, runs.active(job));
                    alarm
                        .notes
                        .extend((due < self.started_at).then(|| t!("alarm.unwatched").into()));
                    self.note_trouble(monitor, Trouble::absent(), alarm, moment).await;
                }
                Some(Absence::Asleep(due)) => asleep.push((monitor.name.clone(), due)),
                None => {}
            }
        }
        cards.extend((!asleep.is_empty()).then(|| cards::asleep(&asleep)));
        cards
    }

    /// Stores the runs and whatever has changed in the monitors, and then sends their cards and
    /// these. It gives whether all of that is stored.
    pub(super) async fn publish(
        &self,
        state: &mut SchedulerState,
        runs: &[Run],
        mut cards: Vec<Card>,
    ) -> bool {
        let (store, publisher) = (&self.handles.store, &self.handles.publisher);
        let now = clock::now().unix;
        let mut changed = Vec::new();
        for (job, monitor) in &mut state.monitors {
            if let Some(own) = monitor.take_cards(now) {
                cards.extend(own);
                changed.push((job.clone(), Some(monitor.clone())));
            }
        }
        changed.extend(drop_oldest(&mut state.monitors).map(|job| (job, None)));
        if runs.is_empty() && changed.is_empty() && cards.is_empty() {
            return true;
        }
        let mut masked = Vec::new();
        for card in cards {
            masked.push(publisher.mask(card).await);
        }
        let services = publisher.services(|own| own.keeps_messages);
        let saved = store.save_runs(runs, &changed, &masked, &services).await;
        masked.iter().for_each(|card| publisher.show_notice(card, &Readers::Everyone));
        saved
            .inspect_err(|error| tracing::warn!("cannot store what has become of a run: {error}"))
            .is_ok()
    }

    /// Snoozes a job, or with no time lets it ring again. It gives a line for the person.
    pub async fn snooze(&self, target: &str, seconds: i64) -> Result<String> {
        let until = clock::now().unix.saturating_add(seconds);
        let name = self.change_monitors(target, |monitor| monitor.snooze(until)).await?;
        let words = if seconds > 0 { "jobs.now_snoozed" } else { "jobs.now_ringing" };
        Ok(t!(words, name = name, time = cards::local(until)).into())
    }

    pub async fn forget(&self, target: &str) -> Result<String> {
        let name = self.change_monitors(target, JobMonitor::forget).await?;
        Ok(t!("jobs.now_forgotten", name = name).into())
    }

    /// A button names one job, and a typed name may stand for several unnamed ones.
    async fn change_monitors(
        &self,
        target: &str,
        change: impl Fn(&mut JobMonitor),
    ) -> Result<String> {
        let state = &mut *self.current().await;
        if let Ok(job) = self.find_in(state, target).await {
            state.monitor(job.last.as_ref().map_or(&job.name, Run::job), &job.name);
        }
        let mut name = None;
        for (job, monitor) in &mut state.monitors {
            if [monitor.name.clone(), tag(&monitor.name), tag(job)].iter().any(|own| own == target)
            {
                change(monitor);
                name = Some(monitor.name.clone());
            }
        }
        ensure!(name.is_some(), t!("jobs.unknown", name = target).into_owned());
        ensure!(self.publish(state, &[], Vec::new()).await, t!("jobs.not_stored").into_owned());
        Ok(name.unwrap_or_default())
    }

    fn last_rows(&self, run: &Run) -> String {
        match run {
            Run { is_private: true, .. } => String::new(),
            _ if run.output.is_empty() => {
                crate::jobs::last_lines(&self.log_of(run).unwrap_or_default())
            }
            _ => run.output.clone(),
        }
    }
}

fn period_of(expectation: &Expectation) -> Option<Period> {
    period(&expectation.when, expectation.zone.as_deref()).ok()
}

fn trouble_of(run: &Run) -> Option<Trouble> {
    match run.end {
        None => run.stalled_at.map(|_| Trouble::new(format!("{:?}", run.stall), "")),
        Some(end) if matches!(end.cause, Cause::Succeeded | Cause::Replied | Cause::Stopped) => {
            None
        }
        // A run that was cut off has printed whatever it had got to, which is not its cause.
        Some(end) if matches!(end.cause, Cause::Deadline | Cause::PaneClosed | Cause::Lost) => {
            Some(Trouble::new(format!("{:?}", end.cause), ""))
        }
        Some(end) => Some(Trouble::new(format!("{:?} {}", end.cause, end.status), &run.output)),
    }
}

fn check_duration(monitor: &mut JobMonitor, run: &Run, now: i64) -> Option<Card> {
    let usual = monitor.check_duration(&run.id, now - run.started_at, now)?;
    Some(cards::slow(run, usual, now))
}

fn drop_oldest(monitors: &mut BTreeMap<String, JobMonitor>) -> Option<String> {
    if monitors.len() <= MAX_MONITORS {
        return None;
    }
    let unused = monitors.iter().filter(|(_, monitor)| !monitor.is_in_use());
    let (job, _) = unused.min_by_key(|(_, own)| own.last_run.as_ref().map(|(_, at)| *at))?;
    monitors.remove_entry(&job.clone()).map(|(job, _)| job)
}
