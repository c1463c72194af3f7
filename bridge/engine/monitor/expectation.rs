//! Decides when a job that something else starts is overdue, and tells sleep from failure.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A run may be late by a quarter of its period, within these limits.
const MARGIN_SECONDS: Range<i64> = 5..3600;
/// Sleep excuses a job for three periods, or for this long if that is more. A machine that is
/// always asleep at the job's hour would otherwise never raise an alarm.
const EXCUSED_SECONDS: i64 = 3 * 24 * 3600;

/// How often a job is to run.
pub struct Period {
    /// The duration or the schedule as its user has written it, and the schedule's own time zone.
    pub when: String,
    pub zone: Option<String>,
    /// Gives the time of the first run after this time.
    pub next: Box<dyn Fn(i64) -> Option<i64> + Send>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectation {
    pub when: String,
    pub zone: Option<String>,
    pub due: i64,
    /// The time from that run to the one after it.
    gap: i64,
    last_start: i64,
    /// People have been told that a sleep has cost a run, and no run has come since.
    is_sleep_told: bool,
}

/// Why a run has not come. Each holds the time at which it was due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    Overdue(i64),
    Asleep(i64),
}

impl Expectation {
    pub(super) fn after(start: i64, period: &Period) -> Option<Self> {
        let due = (period.next)(start)?;
        Some(Expectation {
            when: period.when.clone(),
            zone: period.zone.clone(),
            due,
            gap: (period.next)(due).map_or(due - start, |later| later - due),
            last_start: start,
            is_sleep_told: false,
        })
    }

    pub(super) fn is_near(&self, now: i64) -> bool {
        now >= self.last_start + (self.due - self.last_start).min(self.gap) / 2
    }

    pub(super) fn has_passed(&self, now: i64, slept: Option<&Range<i64>>) -> bool {
        now >= self.due + self.margin() || self.was_slept_through(slept)
    }

    /// Gives up on the run that was due, and expects the next.
    pub(super) fn pass(
        &mut self,
        now: i64,
        slept: Option<&Range<i64>>,
        period: &Period,
    ) -> Option<Absence> {
        let is_excused = self.was_slept_through(slept)
            && now - self.last_start <= EXCUSED_SECONDS.max(3 * self.gap);
        let absence = match is_excused {
            true => (!self.is_sleep_told).then_some(Absence::Asleep(self.due)),
            false => Some(Absence::Overdue(self.due)),
        };
        let from = if is_excused { now } else { self.due.max(now - self.margin()) };
        let next = Expectation::after(from, period);
        (self.due, self.gap) = next.map_or((i64::MAX / 2, self.gap), |next| (next.due, next.gap));
        self.is_sleep_told |= is_excused;
        absence
    }

    /// A sleep that began after the run should have started is no excuse.
    fn was_slept_through(&self, slept: Option<&Range<i64>>) -> bool {
        slept.is_some_and(|own| (own.start - MARGIN_SECONDS.start..own.end).contains(&self.due))
    }

    fn margin(&self) -> i64 {
        (self.gap / 4).clamp(MARGIN_SECONDS.start, MARGIN_SECONDS.end)
    }
}
