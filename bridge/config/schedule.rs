//! This module works out when a job is due, and what it has missed. It does no I/O.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};
use engine::monitor::Period;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::values::seconds;

/// A run that would start later than this has been missed.
const LATENESS_SECONDS: i64 = 60;
/// The count of missed runs stops at this number.
pub const MAX_MISSED: usize = 1000;

pub struct Schedule {
    cron: Cron,
    pub zone: TimeZone,
}

#[derive(Debug, Default, PartialEq)]
pub struct Due {
    pub is_on_time: bool,
    pub missed: usize,
    pub first_missed: Option<i64>,
}

impl Schedule {
    pub fn new(pattern: &str, zone: TimeZone) -> Result<Self, String> {
        // As in cron, "0 2,14 * * *" counts as fixed times when the clocks change.
        let parser = CronParser::builder()
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .sloppy_ranges(true)
            .build();
        let schedule = Schedule {
            cron: parser.parse(pattern.trim()).map_err(|error| error.to_string())?,
            zone,
        };
        schedule.next(0).map(|_| schedule).ok_or_else(|| "no date matches it".into())
    }

    /// Gives a text that stands for the pattern and the zone, to tell when either has been changed.
    pub fn signature(&self) -> String {
        format!("{} {}", self.cron.as_str(), self.zone.iana_name().unwrap_or(""))
    }

    pub fn next(&self, after: i64) -> Option<i64> {
        let start = Timestamp::from_second(after).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_next_occurrence(&start, false).ok()?.timestamp().as_second())
    }

    /// Gives what has come due after `checked`, up to `now`. However much that is, it is at most
    /// one run.
    pub fn due(&self, checked: i64, now: i64) -> Due {
        let too_late = now - LATENESS_SECONDS;
        let missed = std::iter::successors(self.next(checked), |time| self.next(*time));
        let missed: Vec<i64> =
            missed.take_while(|time| *time <= too_late).take(MAX_MISSED).collect();
        let is_on_time = self.next(checked.max(too_late)).is_some_and(|time| time <= now);
        Due { is_on_time, missed: missed.len(), first_missed: missed.first().copied() }
    }
}

/// Reads the value of `--expect`, which is a duration or a schedule.
pub fn period(when: &str, zone: Option<&str>) -> Result<Period, String> {
    let next: Box<dyn Fn(i64) -> Option<i64> + Send> = match seconds(when) {
        Ok(every) => Box::new(move |after| Some(after + every)),
        Err(_) => {
            let named = zone.and_then(|name| TimeZone::get(name).ok());
            let schedule = Schedule::new(when, named.unwrap_or_else(TimeZone::system));
            let schedule = schedule.map_err(|cause| {
                format!("give a duration such as 90s or 24h, or a schedule such as \"0 3 * * *\" or @daily: {cause}")
            })?;
            Box::new(move |after| schedule.next(after))
        }
    };
    Ok(Period { when: when.trim().to_owned(), zone: zone.map(str::to_owned), next })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> i64 {
        time.parse::<Timestamp>().unwrap().as_second()
    }

    fn schedule(pattern: &str, zone: &str) -> Schedule {
        Schedule::new(pattern, TimeZone::get(zone).unwrap()).unwrap()
    }

    /// Gives the local times at which a bridge that checks every 20 seconds starts the job.
    fn starts(schedule: &Schedule, from: &str, hours: i64) -> Vec<String> {
        let checks = (at(from)..at(from) + hours * 3600).step_by(20);
        let started = checks.filter(|now| {
            let due = schedule.due(now - 20, *now);
            assert_eq!(due.missed, 0);
            due.is_on_time
        });
        let local =
            |time| Timestamp::from_second(time).unwrap().to_zoned_datetime(schedule.zone.clone());
        started.map(|time| local(time).strftime("%d %H:%M %:z").to_string()).collect()
    }

    #[test]
    fn a_time_that_the_clocks_skip_runs_once_right_after_the_gap() {
        let nightly = schedule("30 2 * * *", "America/New_York");
        let expected = ["13 02:30 -05:00", "14 03:00 -04:00", "15 02:30 -04:00"];
        assert_eq!(starts(&nightly, "2027-03-13T00:00-05:00", 60), expected);
    }

    #[test]
    fn a_time_that_the_clocks_repeat_runs_once_and_an_hourly_job_every_hour() {
        let twice_daily = schedule("30 1,13 * * *", "America/New_York");
        assert_eq!(
            starts(&twice_daily, "2027-11-07T00:00-04:00", 24),
            ["07 01:30 -04:00", "07 13:30 -05:00"]
        );
        let hourly = schedule("30 * * * *", "America/New_York");
        assert_eq!(
            starts(&hourly, "2027-11-07T01:00-04:00", 3),
            ["07 01:30 -04:00", "07 01:30 -05:00", "07 02:30 -05:00"]
        );
    }

    #[test]
    fn a_nights_sleep_is_one_report_and_no_burst() {
        let hourly = schedule("@hourly", "Asia/Seoul");
        let (asleep, awake) = (at("2027-01-04T23:10+09:00"), at("2027-01-05T07:40+09:00"));
        let first_missed = Some(at("2027-01-05T00:00+09:00"));
        assert_eq!(hourly.due(asleep, awake), Due { is_on_time: false, missed: 8, first_missed });
        assert_eq!(hourly.due(awake, awake + 1), Due::default());
        let on_the_hour = at("2027-01-05T08:00:30+09:00");
        assert_eq!(
            hourly.due(asleep, on_the_hour),
            Due { is_on_time: true, missed: 8, first_missed }
        );
    }

    #[test]
    fn years_of_downtime_are_counted_only_so_far_and_a_clock_set_back_repeats_nothing() {
        let minutely = schedule("* * * * *", "UTC");
        assert_eq!(minutely.due(0, at("2027-01-01T00:00Z")).missed, MAX_MISSED);
        assert_eq!(minutely.due(at("2027-01-01T01:00Z"), at("2027-01-01T00:30Z")), Due::default());
    }
}
