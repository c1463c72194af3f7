//! The commands for jobs, from a chat or from the command line.

use anyhow::{Result, bail};
use bots::Card;
use engine::command::{Command, notice, tag};
use rust_i18n::t;
use serde_json::json;

use super::{Desk, Reply};
use crate::runtime::scheduler::{Summary, cards};

impl Desk {
    pub(super) async fn obey_for_jobs(&mut self, command: Command, now: i64) -> Result<Reply> {
        Ok(match command {
            Command::Jobs => {
                let summaries = self.scheduler.summaries(now).await?;
                Reply { card: Some(cards::overview(&summaries, now)), value: json!(summaries) }
            }
            Command::Job(job) => self.job_reply(&job, "", now).await?,
            Command::Run { job, after } => {
                let job = self.job(&job, now).await?;
                if after
                    .is_some_and(|after| after != job.last.as_ref().map_or("none", |run| &run.id))
                {
                    bail!(t!("jobs.has_run").into_owned());
                }
                self.scheduler.start(&job.name).await?.start_error().map_or(Ok(()), Err)?;
                Reply::line(t!("jobs.starting", name = job.name))
            }
            Command::Pause(job) => self.set_paused(&job, true, now).await?,
            Command::Resume(job) => self.set_paused(&job, false, now).await?,
            Command::Stop(run) => {
                self.scheduler.stop(&run).map(|()| Reply::line(t!("jobs.stopping")))?
            }
            Command::Log(run) => {
                let (run, log) = self.scheduler.log(&run).await?;
                let card = Card {
                    body: if run.is_private { t!("jobs.private").into() } else { log.clone() },
                    ..notice(
                        "",
                        t!("jobs.log", name = run.name, outcome = cards::outcome(&run, now)),
                    )
                };
                Reply { card: Some(card), value: log.into() }
            }
            other => bail!("`{other}` is not a command for jobs"),
        })
    }

    async fn set_paused(&mut self, job: &str, is_paused: bool, now: i64) -> Result<Reply> {
        let name = self.job(job, now).await?.name;
        self.scheduler.set_paused(&name, is_paused).await?;
        let line = t!(if is_paused { "jobs.now_paused" } else { "jobs.now_resumed" }, name = name);
        self.job_reply(&name, &line, now).await
    }

    async fn job_reply(&self, job: &str, line: &str, now: i64) -> Result<Reply> {
        Ok(Reply {
            card: Some(cards::job_card(&self.job(job, now).await?, now)),
            value: line.into(),
        })
    }

    pub(super) async fn job(&self, target: &str, now: i64) -> Result<Summary> {
        let mut summaries = self.scheduler.summaries(now).await?.into_iter();
        match summaries.find(|job| job.name == target || tag(&job.name) == target) {
            Some(job) => Ok(job),
            None => bail!(t!("jobs.unknown", name = target).into_owned()),
        }
    }
}
