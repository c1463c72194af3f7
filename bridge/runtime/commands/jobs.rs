//! The commands for jobs that reply with a card.

use anyhow::Result;
use bots::Card;
use engine::notice;
use rust_i18n::t;

use super::{Commands, Reply};
use crate::clock;
use crate::runtime::scheduler::cards;

impl Commands {
    pub(super) async fn list_jobs(&self) -> Result<Reply> {
        Ok(Reply::card(cards::overview(&self.scheduler.summaries().await?, clock::now().unix)))
    }

    pub(super) async fn show_job(&self, job: &str) -> Result<Reply> {
        Ok(Reply::card(cards::job_card(&self.scheduler.find(job).await?, clock::now().unix)))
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
