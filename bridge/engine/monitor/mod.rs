//! Decides what people hear of a job: when its trouble rings, when it is overdue, and when a run is
//! slow. The scheduler keeps one [`JobMonitor`] for each job, and tells it what has happened.

mod expectation;
mod incident;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;

use bots::Card;
pub use expectation::{Absence, Expectation, Period};
use incident::Incident;
pub use incident::Trouble;
use serde::{Deserialize, Serialize};

/// The usual duration is the median of the latest successes, once there are enough of them.
const USUAL_RUNS: Range<usize> = 3..10;
/// A run is slow if it takes this many times the usual duration, and this many seconds more.
const SLOW_FACTOR: i64 = 3;
const SLOW_SECONDS: i64 = 10;
/// A job that is often slow is mentioned at most this often.
const SLOW_PAUSE_SECONDS: i64 = 3600;

/// The time, and the settings that depend on it.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub now: i64,
    pub is_quiet: bool,
    /// The wait before the first reminder, unless reminders are turned off.
    pub first_reminder: Option<i64>,
}

/// All that is remembered of a job, also across restarts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobMonitor {
    pub name: String,
    /// The id and the start of the latest run.
    pub last_run: Option<(String, i64)>,
    has_run_twice: bool,
    pub expectation: Option<Expectation>,
    incident: Option<Incident>,
    snoozed_until: i64,
    durations: VecDeque<i64>,
    /// The run that was last mentioned as slow, and when.
    slow_run: (String, i64),
    /// The latest trouble in quiet hours, until it has rung.
    unheard: Option<String>,
    has_recovered: bool,
    tally: Tally,
    #[serde(skip)]
    is_changed: bool,
}

/// What a job has done since the last digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub successes: u32,
    pub troubles: u32,
}

impl JobMonitor {
    pub fn new(name: &str) -> Self {
        JobMonitor { name: name.to_owned(), ..JobMonitor::default() }
    }

    /// Notes a new run. `period` says when the next is expected. Without one, an earlier
    /// expectation stays, because people also run their jobs by hand.
    pub fn note_start(&mut self, id: &str, at: i64, period: Option<Period>) {
        self.is_changed = true;
        self.has_run_twice = self.last_run.replace((id.to_owned(), at)).is_some();
        if let Some(period) = period {
            self.expectation = Expectation::after(at, &period);
        }
    }

    /// Gives whether the first run of another job is more likely this job's second, with other arguments.
    /// A job without a name goes by its command, in which a temporary file may differ each time.
    pub fn is_continued_by(&self, name: &str, when: &str, at: i64) -> bool {
        let is_its_turn = |own: &Expectation| own.when == when && own.is_near(at);
        !self.has_run_twice
            && self.name == name
            && self.expectation.as_ref().is_some_and(is_its_turn)
    }

    /// Notes a failure, a stall or a missing run. `card` describes it, and has been masked.
    pub fn note_trouble(&mut self, trouble: Trouble, card: Card, moment: Moment) {
        self.note_unheard(&card.question, moment);
        self.tally.troubles += 1;
        let is_snoozed = self.snoozed_until(moment.now).is_some();
        let incident = self.incident.get_or_insert_with(|| Incident::new(moment.now));
        incident.add(trouble, card, is_snoozed, moment);
    }

    /// Notes an alarm that makes no sound because of quiet hours.
    pub fn note_unheard(&mut self, words: &str, moment: Moment) {
        self.is_changed = true;
        self.has_recovered = false;
        if moment.is_quiet && self.snoozed_until(moment.now).is_none() {
            self.unheard = Some(words.to_owned());
        }
    }

    /// A run by hand says nothing about a schedule that has stopped starting the job.
    pub fn note_success(&mut self, seconds: i64, is_by_hand: bool) {
        self.is_changed = true;
        self.tally.successes += 1;
        self.durations.push_front(seconds);
        self.durations.truncate(USUAL_RUNS.end);
        if let Some(incident) = self.incident.as_mut().filter(|own| !is_by_hand || !own.is_absent())
        {
            incident.add_success();
        }
        self.has_recovered = !self.is_failing();
    }

    /// Gives the usual duration, if a run that has taken this long should be mentioned now.
    pub fn check_duration(&mut self, id: &str, seconds: i64, now: i64) -> Option<i64> {
        let mut durations = Vec::from(self.durations.clone());
        durations.sort_unstable();
        let is_known = durations.len() >= USUAL_RUNS.start;
        let usual = *durations.get(durations.len() / 2).filter(|_| is_known)?;
        let (last_id, last_at) = &self.slow_run;
        let is_news = last_id != id && (now - last_at).abs() >= SLOW_PAUSE_SECONDS;
        let is_slow = seconds >= (usual * SLOW_FACTOR).max(usual + SLOW_SECONDS);
        (is_slow && is_news && self.snoozed_until(now).is_none()).then(|| {
            self.is_changed = true;
            self.slow_run = (id.to_owned(), now);
            usual
        })
    }

    /// Gives why the expected run has not come, once for each such run. `slept` is the time for
    /// which the machine has just been asleep or off.
    pub fn check_expectation(
        &mut self,
        now: i64,
        slept: Option<&Range<i64>>,
        period: impl FnOnce(&Expectation) -> Option<Period>,
    ) -> Option<Absence> {
        let expectation = self.expectation.as_mut().filter(|own| own.has_passed(now, slept))?;
        self.is_changed = true;
        let period = period(expectation)?;
        expectation.pass(now, slept, &period)
    }

    /// Keeps the job quiet until then. Its first trouble afterwards rings.
    pub fn snooze(&mut self, until: i64) {
        self.is_changed = true;
        self.snoozed_until = until;
        self.unheard = None;
        self.incident.iter_mut().for_each(Incident::snooze);
    }

    pub fn snoozed_until(&self, now: i64) -> Option<i64> {
        Some(self.snoozed_until).filter(|until| now < *until)
    }

    /// Stops expecting the job, and ends its alarm.
    pub fn forget(&mut self) {
        self.is_changed = true;
        self.expectation = None;
        self.unheard = None;
        self.incident.iter_mut().for_each(Incident::forget);
    }

    pub fn is_failing(&self) -> bool {
        self.incident.as_ref().is_some_and(Incident::is_failing)
    }

    /// Gives whether a run has succeeded since the last trouble.
    pub fn has_recovered(&self) -> bool {
        self.has_recovered
    }

    /// Gives whether an alarm has still to be posted as a new message.
    pub fn has_new_alarm(&self) -> bool {
        self.incident.as_ref().is_some_and(Incident::has_new_card)
    }

    /// Gives the trouble of the quiet hours, which the caller rings for now.
    pub fn take_unheard(&mut self, now: i64) -> Option<String> {
        let words = self.unheard.take()?;
        self.is_changed = true;
        self.incident.iter_mut().for_each(|incident| incident.note_ring(now));
        Some(words)
    }

    pub fn take_tally(&mut self) -> Tally {
        self.is_changed |= self.tally != Tally::default();
        std::mem::take(&mut self.tally)
    }

    /// Gives the cards to post or to edit, or `None` if there is nothing new to store either.
    /// However much has happened since the last call, at most one of the cards rings.
    pub fn take_cards(&mut self, now: i64) -> Option<Vec<Card>> {
        let incident = self.incident.as_mut();
        let cards = incident.map(|own| own.take_cards(&self.name, now)).unwrap_or_default();
        let has_ended = self.incident.take_if(|incident| incident.is_over(now)).is_some();
        (std::mem::take(&mut self.is_changed) || has_ended || !cards.is_empty()).then_some(cards)
    }

    /// Gives whether dropping this monitor would lose an alarm, or leave a card unfinished.
    pub fn is_in_use(&self) -> bool {
        self.expectation.is_some()
            || self.unheard.is_some()
            || self.incident.as_ref().is_some_and(Incident::is_shown)
    }
}
