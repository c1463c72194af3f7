//! Draws the alarms of jobs, and the cards of `/jobs`.

use bots::{Button, Card, Entry, MAX_ENTRIES};
use engine::command::Command;
use engine::monitor::JobMonitor;
use engine::wording::{moment, span, variant_name};
use engine::{notice, tag};
use jiff::tz::TimeZone;
use rust_i18n::t;

use super::reports::report;
use super::{RecentRun, Summary};
use crate::config::{Job, MAX_MISSED};
use crate::jobs::{Cause, Run, Stall};

/// `rows` is the end of the run's output.
pub(super) fn alarm(run: &Run, now: i64, rows: String) -> Card {
    let mut card = result(run, 0, now, rows);
    let lacks_output = run.has_data && card.body.trim().is_empty();
    card.notes.extend(lacks_output.then(|| t!("alarm.output_is_data").into()));
    card.buttons.push(snooze_button(run.job()));
    card
}

pub(super) fn result(run: &Run, earlier: usize, now: i64, rows: String) -> Card {
    let what = match (run.end, run.stalled_at) {
        (None, Some(since)) => match run.stall {
            Stall::Silent => t!("alarm.stalled", time = span(now - since)).into(),
            Stall::WaitsForInput => t!("alarm.waits_for_input").into(),
            Stall::UncertainTurn => t!("alarm.uncertain_turn").into(),
        },
        _ => outcome(run, now),
    };
    let event = format!("{} {:?} {}", run.id, run.stalled_at, run.end.is_some());
    let mut card = Card { body: rows, ..about_run(run, &event, &what) };
    card.notes.extend((earlier > 0).then(|| t!("alarm.earlier", count = earlier).into()));
    card.notes.extend(run.origin.is_unfaithful.then(|| t!("repeat.partial").into()));
    card
}

pub(super) fn slow(run: &Run, usual: i64, now: i64) -> Card {
    let what = t!("alarm.slow", time = span(now - run.started_at), usual = span(usual));
    Card { is_silent: true, ..about_run(run, &format!("{} slow", run.id), &what) }
}

fn about_run(run: &Run, event: &str, what: &str) -> Card {
    let mut card = notice(event, format!("{}: {what}", run.name));
    card.heading = t!("jobs.started", time = local(run.started_at)).into();
    add_run_buttons(&mut card, &run.name, Some(run), t!("button.run_again").into());
    card
}

/// `active` is the id of the job's run that is still going.
pub(super) fn overdue(job: &str, monitor: &JobMonitor, due: i64, active: Option<&String>) -> Card {
    let what = t!("alarm.overdue", time = local(due));
    let mut card = notice(&format!("{job} overdue {due}"), format!("{}: {what}", monitor.name));
    let when = monitor.expectation.iter().map(|own| t!("alarm.expects", when = own.when).into());
    card.notes.extend(when.chain(active.map(|_| t!("alarm.still_going").into())));
    if let Some((id, started_at)) = &monitor.last_run {
        card.heading = t!("jobs.last_started", time = local(*started_at)).into();
        card.buttons.push(match active {
            Some(id) => Command::StopRun(id.clone()).button(t!("button.stop")),
            None => {
                let again = Command::Run { job: tag(&monitor.name), after: Some(id.clone()) };
                again.button(t!("button.run_again"))
            }
        });
        card.buttons.push(Command::Log(id.clone()).button(t!("button.log")));
    }
    card.buttons.push(snooze_button(job));
    card.buttons.push(Command::Forget(tag(job)).button(t!("button.forget")));
    card
}

/// Each job comes with the time at which its run was due.
pub(super) fn asleep(jobs: &[(String, i64)]) -> Card {
    let line = |(name, due): &(String, i64)| t!("alarm.was_due", name = name, time = local(*due));
    let lines: Vec<String> = jobs.iter().map(line).map(String::from).collect();
    Card { is_silent: true, ..report(t!("alarm.asleep").into(), &lines) }
}

fn snooze_button(job: &str) -> Button {
    Command::Snooze(tag(job)).button(t!("button.snooze"))
}

pub(super) fn missed(job: &Job, count: usize, first: i64, will_run: bool) -> Card {
    let count = format!("{count}{}", if count == MAX_MISSED { "+" } else { "" });
    let time = moment(first, &job.schedule.zone);
    let mut card = notice(
        &format!("{} missed {first}", job.name),
        format!("{}: {}", job.name, t!("alarm.missed", count = count, time = time)),
    );
    card.notes.extend(will_run.then(|| t!("alarm.catching_up").into()));
    card.buttons.push(Command::Job(tag(&job.name)).button(t!("button.job")));
    card
}

pub(super) fn not_started(name: &str, cause: &str, active: Option<&String>) -> Card {
    let mut card = notice("", format!("{name}: {}", t!("alarm.not_started")));
    card.notes.push(cause.to_owned());
    card.buttons.push(Command::Job(tag(name)).button(t!("button.job")));
    card.buttons.extend(active.map(|id| Command::Log(id.clone()).button(t!("button.log"))));
    card.buttons.push(snooze_button(name));
    card
}

pub fn overview(summaries: &[Summary], now: i64) -> Card {
    let mut card = notice("", t!(if summaries.is_empty() { "jobs.none" } else { "jobs.title" }));
    for (job, number) in summaries.iter().zip(1..) {
        let description = Some(job.describe(now).join(" · "));
        card.entries.push(Entry {
            number,
            label: job.name.clone(),
            description,
            ..Entry::default()
        });
        let button =
            Button { entry: Some(number), ..Command::Job(tag(&job.name)).button(&job.name) };
        card.buttons.extend((number <= MAX_ENTRIES).then_some(button));
    }
    card
}

pub fn job_card(job: &Summary, now: i64) -> Card {
    let mut card = Card { notes: job.describe(now), ..notice("", &job.name) };
    add_run_buttons(&mut card, &job.name, job.last.as_ref(), t!("button.run").into());
    card.buttons.extend(job.schedule.as_ref().map(|_| match job.paused {
        true => Command::Resume(tag(&job.name)).button(t!("button.resume")),
        false => Command::Pause(tag(&job.name)).button(t!("button.pause")),
    }));
    card.buttons.push(match job.snoozed_until {
        Some(_) => Command::Snooze(format!("{} off", tag(&job.name))).button(t!("button.unsnooze")),
        None => snooze_button(&job.name),
    });
    let forget = Command::Forget(tag(&job.name)).button(t!("button.forget"));
    card.buttons.extend(job.expected_at.map(|_| forget));
    card
}

fn add_run_buttons(card: &mut Card, name: &str, last: Option<&Run>, run_label: String) {
    match last {
        Some(run) if run.end.is_none() => {
            card.buttons.push(Command::StopRun(run.id.clone()).button(t!("button.stop")))
        }
        _ => {
            let after = Some(last.map_or("none", |run| &run.id).to_owned());
            card.buttons.push(Command::Run { job: tag(name), after }.button(run_label));
        }
    }
    card.buttons.extend(
        last.filter(|run| !run.is_private)
            .map(|run| Command::Log(run.id.clone()).button(t!("button.log"))),
    );
}

impl Summary {
    pub fn describe(&self, now: i64) -> Vec<String> {
        let next = self.next_at.map(|time| t!("jobs.next", time = local(time)));
        let last = self
            .last
            .as_ref()
            .map(|run| t!("jobs.last", time = local(run.started_at), outcome = outcome(run, now)));
        let paused = self.paused.then(|| t!("jobs.paused"));
        let expected = self.expected_at.map(|time| t!("jobs.expected", time = local(time)));
        let snoozed = self.snoozed_until.map(|time| t!("jobs.snoozed", time = local(time)));
        let recent: Vec<String> = self.recent.iter().rev().map(|run| run.in_short(now)).collect();
        let recent = (recent.len() > 1).then(|| recent.join("  ").into());
        let parts = [paused, next, expected, snoozed, last, recent];
        parts.into_iter().flatten().map(String::from).collect()
    }
}

impl RecentRun {
    fn in_short(&self, now: i64) -> String {
        let mark = match self.end.map(|end| end.cause) {
            None => "⏳",
            Some(Cause::Succeeded | Cause::Replied) => "✅",
            Some(Cause::Stopped | Cause::Overlapped) => "⏹",
            Some(_) => "❌",
        };
        format!("{mark} {}", span(self.end.map_or(now, |end| end.at) - self.started_at))
    }
}

pub fn outcome(run: &Run, now: i64) -> String {
    let Some(end) = run.end else {
        return t!("run.running", time = span(now - run.started_at)).into();
    };
    t!(
        format!("run.{}", variant_name(end.cause)),
        status = end.status,
        time = span(end.at - run.started_at)
    )
    .into()
}

pub fn local(time: i64) -> String {
    moment(time, &TimeZone::system())
}
