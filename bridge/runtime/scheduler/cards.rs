//! Draws the alarms of jobs, and the cards of `/jobs`.

use bots::{Card, Entry, MAX_ENTRIES};
use engine::command::Command;
use engine::wording::{moment, span};
use engine::{notice, tag};
use jiff::tz::TimeZone;
use rust_i18n::t;

use super::Summary;
use crate::config::{Job, MAX_MISSED};
use crate::jobs::{Run, Stall, last_lines};

pub(super) fn run_alarm(
    run: &Run,
    earlier: usize,
    is_scheduled: bool,
    now: i64,
    log: impl Fn() -> String,
) -> Card {
    let what = match (run.end, run.stalled_at) {
        (None, Some(since)) => match run.stall {
            Stall::Silent => t!("alarm.stalled", time = span(now - since)).into(),
            Stall::WaitsForInput => t!("alarm.waits_for_input").into(),
            Stall::UncertainTurn => t!("alarm.uncertain_turn").into(),
        },
        _ => outcome(run, now),
    };
    let mut card = notice(
        &format!("{} {:?} {}", run.id, run.stalled_at, run.end.is_some()),
        format!("{}: {what}", run.name),
    );
    card.heading = t!("jobs.started", time = local(run.started_at)).into();
    if !run.is_private {
        card.body = if run.output.is_empty() { last_lines(&log()) } else { run.output.clone() };
    }
    card.notes.extend((earlier > 0).then(|| t!("alarm.earlier", count = earlier).into()));
    add_run_buttons(&mut card, &run.name, Some(run), is_scheduled);
    card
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

pub(super) fn not_started(name: &str, cause: &str, now: i64) -> Card {
    let mut card =
        notice(&format!("{name} skipped {now}"), format!("{name}: {}", t!("alarm.not_started")));
    card.notes.push(cause.to_owned());
    card.buttons.push(Command::Job(tag(name)).button(t!("button.job")));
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
            bots::Button { entry: Some(number), ..Command::Job(tag(&job.name)).button(&job.name) };
        card.buttons.extend((number <= MAX_ENTRIES).then_some(button));
    }
    card
}

pub fn job_card(job: &Summary, now: i64) -> Card {
    let mut card = Card { notes: job.describe(now), ..notice("", &job.name) };
    add_run_buttons(&mut card, &job.name, job.last.as_ref(), job.schedule.is_some());
    card.buttons.extend(job.schedule.as_ref().map(|_| match job.paused {
        true => Command::Resume(tag(&job.name)).button(t!("button.resume")),
        false => Command::Pause(tag(&job.name)).button(t!("button.pause")),
    }));
    card
}

fn add_run_buttons(card: &mut Card, name: &str, last: Option<&Run>, is_scheduled: bool) {
    match last {
        Some(run) if run.end.is_none() => {
            card.buttons.push(Command::StopRun(run.id.clone()).button(t!("button.stop")))
        }
        _ if is_scheduled => {
            let after = Some(last.map_or("none", |run| &run.id).to_owned());
            card.buttons.push(Command::Run { job: tag(name), after }.button(t!("button.run")));
        }
        _ => {}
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
        self.paused
            .then(|| t!("jobs.paused"))
            .into_iter()
            .chain(next)
            .chain(last)
            .map(String::from)
            .collect()
    }
}

pub fn outcome(run: &Run, now: i64) -> String {
    let Some(end) = run.end else {
        return t!("run.running", time = span(now - run.started_at)).into();
    };
    let cause = serde_json::json!(end.cause);
    t!(
        format!("run.{}", cause.as_str().unwrap_or("")),
        status = end.status,
        time = span(end.at - run.started_at)
    )
    .into()
}

fn local(time: i64) -> String {
    moment(time, &TimeZone::system())
}
