use super::*;
use crate::notice::notice;

const MINUTE: i64 = 60;
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// A monitor that is stored and loaded after each step, and the messages of its chat.
#[derive(Default)]
struct Job {
    monitor: JobMonitor,
    moment: Moment,
    messages: Vec<Card>,
    rings: Vec<i64>,
}

impl Job {
    fn new() -> Self {
        let moment = Moment { first_reminder: Some(10 * MINUTE), ..Moment::default() };
        Job { monitor: JobMonitor::new("sync"), moment, ..Job::default() }
    }

    fn fail(&mut self, status: u8, output: &str) {
        let card = notice(&self.moment.now.to_string(), format!("status {status}"));
        self.monitor.note_trouble(Trouble::new(status.to_string(), output), card, self.moment);
    }

    /// Plays one run for each sign: a dot succeeds, and a digit fails with that status.
    fn play(&mut self, results: &str, period: i64) {
        for result in results.chars() {
            match result.to_digit(10) {
                Some(status) => self.fail(status as u8, ""),
                None => self.monitor.note_success(1, false),
            }
            self.show(period);
        }
    }

    fn show(&mut self, then_wait: i64) {
        for card in self.monitor.take_cards(self.moment.now).unwrap_or_default() {
            match self.messages.iter_mut().find(|old| old.key == card.key) {
                Some(old) => {
                    assert!(old.open, "a closed card cannot be edited");
                    *old = card;
                }
                None => {
                    self.rings.extend((!card.is_silent).then_some(self.moment.now / MINUTE));
                    self.messages.push(card);
                }
            }
        }
        self.monitor = serde_json::from_value(serde_json::json!(self.monitor)).unwrap();
        self.moment.now += then_wait;
    }

    fn recoveries(&self) -> usize {
        self.messages.iter().filter(|card| card.question.contains("recovered")).count()
    }

    /// Checks each second until `end`, and gives each absence with the time of its report.
    fn absences(&mut self, every: i64, end: i64, slept: Option<Range<i64>>) -> Vec<(i64, Absence)> {
        let start = slept.as_ref().map_or(self.moment.now, |slept| slept.end);
        self.moment.now = end;
        let check = |now| {
            let slept = slept.as_ref().filter(|_| now == start);
            Some((now, self.monitor.check_expectation(now, slept, |_| period(every))?))
        };
        (start..end).filter_map(check).collect()
    }
}

fn period(seconds: i64) -> Option<Period> {
    let next = Box::new(move |after| Some(after + seconds));
    Some(Period { when: String::new(), zone: None, next })
}

#[test]
fn repeats_are_counted_on_one_card_and_reminders_grow_apart() {
    let mut job = Job::new();
    job.play(&"1".repeat(10), MINUTE);
    assert_eq!(
        (job.messages.len(), &job.messages[0].notes[..]),
        (1, &["10 times in 9m".into()][..])
    );
    job.play(&"1".repeat(4000), MINUTE);
    assert_eq!(job.rings, [0, 10, 40, 130, 400, 1210, 2590, 3970]);
    job.play("..", MINUTE);
    job.show(6 * HOUR);
    job.show(0);
    assert_eq!((job.recoveries(), job.rings.len()), (1, 8));
    assert!(job.messages.iter().all(|card| !card.open) && !job.monitor.is_in_use());
}

#[test]
fn a_nightly_job_rings_every_night_that_it_fails_even_without_reminders() {
    let mut job = Job::new();
    job.moment.first_reminder = None;
    job.play("111.1.1.", DAY - 5);
    assert_eq!((job.rings.len(), job.recoveries()), (5, 3));
}

#[test]
fn a_new_status_or_new_words_ring_and_noise_does_not() {
    let rings = |outputs: &[&str]| {
        let mut job = Job::new();
        for output in outputs {
            job.fail(1, output);
            job.show(MINUTE);
        }
        job.rings
    };
    let noisy = [
        "Mon Jan 4 23:59:01 pid=71 cannot write /tmp/tmp.aBcD (try 1)",
        "Tue Feb 5 00:00:01 pid=902 cannot write /tmp/tmp.xyz (try 2)\n\n",
        "other rows\nTue Feb 5 00:01:01 pid=3 cannot write qXzLp (try 3)",
    ];
    assert_eq!(rings(&noisy), [0]);
    assert_eq!(rings(&["disk full", "disk full", "access denied", "disk full"]), [0, 2]);
    assert_eq!(rings(&["디스크 부족", "권한 없음"]), [0, 1]);
    assert_eq!(rings(&["no alice", "no bob", "no carol", "no dave", "no erin"]), [0, 1]);

    let mut job = Job::new();
    job.play("112212", MINUTE);
    assert_eq!(job.rings, [0, 2]);
}

#[test]
fn a_job_that_flaps_rings_ever_less_and_a_lasting_failure_still_gets_through() {
    let mut job = Job::new();
    job.play(&"1.".repeat(200), 1);
    assert_eq!((job.rings.len(), job.recoveries()), (2, 1));
    job.play("..11", 1);
    assert_eq!((job.rings.len(), job.recoveries()), (2, 2));
    job.play("1", 1);
    assert_eq!(job.rings.len(), 3);

    let mut job = Job::new();
    job.play(&"1.".repeat(6), HOUR);
    assert_eq!(job.rings, [0, 120, 480]);

    let mut job = Job::new();
    job.play(&"111...".repeat(50), 1);
    assert_eq!(job.rings.len(), 3);
    job.show(6 * HOUR);
    job.show(0);
    assert!(job.messages.last().unwrap().question.contains("recovered"));
}

#[test]
fn all_that_has_happened_during_downtime_rings_once() {
    let mut job = Job::new();
    for status in [1, 2, 3] {
        job.fail(status, "");
    }
    job.monitor.note_success(1, false);
    job.show(0);
    assert_eq!((job.messages.len(), job.rings.len()), (1, 1));
    assert!(job.messages[0].notes.concat().contains("last run has succeeded"));
}

#[test]
fn a_snoozed_job_is_quiet_whatever_happens_and_rings_again_afterwards() {
    let mut job = Job::new();
    job.play("1", MINUTE);
    job.monitor.snooze(5 * MINUTE);
    job.play("2.1111", MINUTE);
    assert_eq!(job.rings, [0, 5]);
}

#[test]
fn quiet_hours_leave_one_ring_for_the_morning() {
    let mut job = Job::new();
    job.moment.is_quiet = true;
    job.play(&"1".repeat(400), MINUTE);
    assert_eq!((job.messages.len(), job.rings.len()), (1, 0));
    job.moment.is_quiet = false;
    assert_eq!(job.monitor.take_unheard(job.moment.now).as_deref(), Some("status 1"));
    job.play("111", MINUTE);
    assert!(job.rings.is_empty() && job.monitor.take_unheard(job.moment.now).is_none());
}

#[test]
fn the_margin_fits_the_period() {
    for (every, margin) in [(2, 5), (MINUTE, 15), (HOUR, 15 * MINUTE), (7 * DAY, HOUR)] {
        let mut job = Job::new();
        job.monitor.note_start("run", 0, period(every));
        let expected = [every, 2 * every].map(|due| (due + margin, Absence::Overdue(due)));
        assert_eq!(job.absences(every, 2 * every + margin + 1, None), expected);
        job.monitor.forget();
        assert_eq!(job.absences(every, 4 * every, None), []);
    }
}

#[test]
fn sleep_excuses_a_run_but_not_the_next_and_not_for_ever() {
    let mut job = Job::new();
    job.monitor.note_start("run", 0, period(HOUR));
    let after_sleep = job.absences(HOUR, 10 * HOUR, Some(10..8 * HOUR));
    let overdue = (9 * HOUR + 15 * MINUTE, Absence::Overdue(9 * HOUR));
    assert_eq!(after_sleep, [(8 * HOUR, Absence::Asleep(HOUR)), overdue]);

    job.monitor.note_start("run", 0, period(HOUR));
    let late_sleep = job.absences(HOUR, 8 * HOUR + 1, Some(HOUR + MINUTE..8 * HOUR));
    assert_eq!(late_sleep, [(8 * HOUR, Absence::Overdue(HOUR))]);

    job.monitor.note_start("run", 0, period(20 * HOUR));
    let nights = (1..=4).map(|day| job.absences(20 * HOUR, day * DAY + 1, Some(0..day * DAY)));
    let nights: Vec<_> = nights.flatten().map(|(at, absence)| (at / DAY, absence)).collect();
    assert_eq!(nights, [(1, Absence::Asleep(20 * HOUR)), (4, Absence::Overdue(92 * HOUR))]);
}

#[test]
fn a_run_by_hand_does_not_end_the_alarm_of_a_broken_schedule() {
    let mut job = Job::new();
    job.monitor.note_trouble(Trouble::absent(), notice("late", "overdue"), job.moment);
    job.monitor.note_success(1, true);
    assert!(job.monitor.is_failing());
    job.monitor.note_success(1, false);
    assert!(!job.monitor.is_failing());
}

#[test]
fn a_run_that_takes_far_longer_than_usual_is_mentioned_once() {
    let mut monitor = JobMonitor::new("sync");
    for seconds in [60, 900] {
        monitor.note_success(seconds, false);
    }
    assert_eq!(monitor.check_duration("a", 9000, DAY), None);
    monitor.note_success(50, false);
    let checks = [("a", 179, DAY), ("a", 180, DAY), ("b", 180, DAY + 60), ("a", 9000, 2 * DAY)];
    let found = checks.map(|(id, seconds, now)| monitor.check_duration(id, seconds, now));
    assert_eq!(found, [None, Some(60), None, None]);
    assert_eq!(monitor.check_duration("c", 180, 2 * DAY), Some(60));
}
