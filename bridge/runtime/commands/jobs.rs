//! The commands for jobs that reply with a card.

use anyhow::Result;
use bots::Card;
use engine::command::Command;
use engine::wording::span;
use engine::{notice, tag};
use rust_i18n::t;

use super::{Commands, Reply};
use crate::clock;
use crate::runtime::scheduler::{SNOOZE_SECONDS, Unfaithful, cards, snooze_seconds};

const OTHER_SNOOZE_HOURS: [i64; 3] = [1, 24, 72];

impl Commands {
    pub(super) async fn list_jobs(&self) -> Result<Reply> {
        Ok(Reply::card(cards::overview(&self.scheduler.summaries().await?, clock::now().unix)))
    }

    pub(super) async fn show_job(&self, job: &str) -> Result<Reply> {
        Ok(Reply::card(cards::job_card(&self.scheduler.find(job).await?, clock::now().unix)))
    }

    /// Starts a job, and asks first if that would not repeat its last run faithfully.
    pub(super) async fn run_job(&self, job: &str, after: Option<&str>) -> Result<Reply> {
        let error = match self.scheduler.run_now(job, after, false).await {
            Ok(line) => return Ok(Reply::Line(line)),
            Err(error) => error,
        };
        let Unfaithful { name, run, differences } = error.downcast()?;
        let card = Card { notes: differences, ..notice("", t!("repeat.unfaithful", name = name)) };
        let anyway = Command::RunAnyway { job: tag(&name), after: run };
        Ok(Reply::choices(card, [(t!("button.run_anyway").into(), anyway)]))
    }

    /// `text` is a job, which may have spaces in its name, and perhaps a duration.
    pub(super) async fn snooze(&self, text: &str) -> Result<Reply> {
        let split =
            text.rsplit_once(' ').and_then(|(job, last)| Some((job, snooze_seconds(last).ok()?)));
        let (job, seconds) = split.unwrap_or((text, SNOOZE_SECONDS));
        let line = self.scheduler.snooze(job.trim(), seconds).await?;
        if split.is_some() {
            return Ok(Reply::Line(line));
        }
        // Whoever has named no time is offered others.
        let target = if self.scheduler.find(job).await.is_ok_and(|own| own.name == job) {
            tag(job)
        } else {
            job.to_owned()
        };
        let button =
            |time: &str, label: String| Command::Snooze(format!("{target} {time}")).button(label);
        let times =
            OTHER_SNOOZE_HOURS.map(|hours| button(&format!("{hours}h"), span(hours * 3600)));
        let buttons =
            times.into_iter().chain([button("off", t!("button.unsnooze").into())]).collect();
        Ok(Reply::card(Card { buttons, ..notice("", line) }))
    }

    pub(super) async fn set_paused(&self, job: &str, is_paused: bool) -> Result<Reply> {
        self.scheduler.set_paused(job, is_paused).await?;
        self.show_job(job).await
    }

    pub(super) async fn show_log(&self, target: &str) -> Result<Reply> {
        let (run, log) = self.scheduler.log(target).await?;
        let title =
            t!("jobs.log", name = run.name, outcome = cards::outcome(&run, clock::now().unix));
        let body = if run.is_private { t!("jobs.private").into() } else { log };
        Ok(Reply::card(Card { body, ..notice("", title) }))
    }
}
