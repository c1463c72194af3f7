//! All that goes by the clock or by a command: jobs, alarms, reminders and the heartbeat.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use bots::{Button, Card, Entry, MAX_ENTRIES};
use rust_i18n::t;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::MissedTickBehavior;

use super::heartbeat::Heartbeat;
use super::hub::Call;
use super::outlets::Outlets;
use crate::command::{Command, notice, tag};
use crate::config::Config;
use crate::engine::{PAGE, Reminders, Waiting};
use crate::jobs::{self, Keeper, Summary};
use crate::store::Store;
use crate::{clock, wording};

const TICK: Duration = Duration::from_secs(1);
const LISTED_RUNS: usize = 50;

pub enum Errand {
    /// From a service, which gets any card. The result is a line for the person, or a refusal.
    Chat {
        service: &'static str,
        command: Command,
        done: oneshot::Sender<Option<String>>,
    },
    /// From the command line, which gets text, or JSON for a listing.
    Local {
        command: Command,
        done: oneshot::Sender<Result<Value>>,
    },
    History {
        name: Option<String>,
        done: oneshot::Sender<Result<Value>>,
    },
}

pub struct Desk {
    pub config: Arc<Config>,
    pub store: Store,
    pub keeper: Keeper,
    pub outlets: Outlets,
    pub calls: mpsc::Sender<Call>,
}

/// What a command gives: a card for a chat, and a value for the command line.
struct Reply {
    card: Option<Card>,
    value: Value,
}

impl Desk {
    pub async fn run(mut self, mut errands: mpsc::Receiver<Errand>) {
        let mut reminders =
            self.config.first_reminder().map(|first| Reminders::new(first, clock::now().unix));
        let mut heartbeat = Heartbeat::new(&self.config.heartbeat);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let errand = tokio::select! {
                Some(errand) = errands.recv() => Some(errand),
                _ = ticks.tick() => None,
            };
            let now = clock::now().unix;
            let (alarms, runs) = self.keeper.read_runs(now);
            self.raise(alarms).await;
            self.keeper.record(&runs).await;
            if let Some(errand) = errand {
                self.attend(errand, now).await;
                continue;
            }
            let alarms = self.keeper.start_due(now).await;
            self.raise(alarms).await;
            // This passes through the engine's task, so the heartbeat stops if that does.
            let Some(waiting) = self.waiting().await else { return };
            let is_quiet = self.config.remind.quiet.is_some_and(|hours| hours.cover(now));
            let opened = waiting.iter().map(|prompt| prompt.opened_at);
            if !is_quiet
                && reminders.as_mut().is_some_and(|reminders| reminders.is_due(now, opened))
            {
                let reminder = queue(&waiting, "pending.reminder", now);
                self.outlets.chats().for_each(|chat| self.outlets.tell(chat, &reminder));
            }
            // A bridge that can reach nobody is as good as dead.
            if let Some(heartbeat) =
                heartbeat.as_mut().filter(|_| !self.outlets.has_lost_every_chat())
            {
                heartbeat.beat_if_due();
            }
        }
    }

    async fn raise(&self, alarms: Vec<Card>) {
        for alarm in alarms {
            tracing::info!("{}", bots::visible(&alarm.question));
            for service in self.outlets.chats() {
                // It is sent all the same, and only a restart could lose it.
                _ = self.store.save_notice(service, &alarm).await;
                self.outlets.tell(service, &alarm);
            }
            self.outlets.tell(PAGE, &alarm);
        }
    }

    async fn waiting(&self) -> Option<Vec<Waiting>> {
        let (listed, waiting) = oneshot::channel();
        self.calls.send(Call::Waiting(listed)).await.ok()?;
        waiting.await.ok()
    }

    async fn attend(&mut self, errand: Errand, now: i64) {
        match errand {
            Errand::Chat { service, command, done } => {
                let line = match self.obey(command, now).await {
                    Ok(Reply { card: Some(card), .. }) => {
                        self.outlets.tell(service, &card);
                        None
                    }
                    Ok(Reply { value, .. }) => value.as_str().map(str::to_owned),
                    Err(error) => Some(format!("{error:#}")),
                };
                _ = done.send(line);
            }
            Errand::Local { command, done } => {
                _ = done.send(self.obey(command, now).await.map(|reply| reply.value))
            }
            Errand::History { name, done } => {
                let runs = self.store.runs(name.as_deref(), LISTED_RUNS).await;
                _ = done.send(runs.map(|runs| json!(runs)));
            }
        }
    }

    async fn obey(&mut self, command: Command, now: i64) -> Result<Reply> {
        let line = |text: &str| Reply { card: None, value: text.into() };
        Ok(match command {
            Command::Pending => {
                let waiting = self.waiting().await.unwrap_or_default();
                let title = if waiting.is_empty() { "page.empty" } else { "pending.title" };
                Reply { card: Some(queue(&waiting, title, now)), value: Value::Null }
            }
            Command::Show(key) => {
                if !self.waiting().await.unwrap_or_default().iter().any(|prompt| prompt.key == key)
                {
                    bail!(t!("refusal.not_open").into_owned());
                }
                _ = self.calls.send(Call::Repost(key)).await;
                Reply { card: None, value: Value::Null }
            }
            Command::Jobs => {
                let summaries = self.keeper.summaries(now).await?;
                Reply { card: Some(jobs::overview(&summaries, now)), value: json!(summaries) }
            }
            Command::Job(job) => self.job_reply(&job, "", now).await?,
            Command::Run { job, after } => {
                let job = self.job(&job, now).await?;
                if after
                    .is_some_and(|after| after != job.last.as_ref().map_or("none", |run| &run.id))
                {
                    bail!(t!("jobs.has_run").into_owned());
                }
                self.keeper.start(&job.name, now).await?.start_error().map_or(Ok(()), Err)?;
                line(&t!("jobs.starting", name = job.name))
            }
            Command::Pause(job) => self.set_paused(&job, true, now).await?,
            Command::Resume(job) => self.set_paused(&job, false, now).await?,
            Command::Stop(run) => self.keeper.stop(&run).map(|()| line(&t!("jobs.stopping")))?,
            Command::Log(run) => {
                let (run, log) = self.keeper.log(&run).await?;
                let card = Card {
                    body: if run.is_private { t!("jobs.private").into() } else { log.clone() },
                    ..notice(
                        "",
                        t!("jobs.log", name = run.name, outcome = jobs::outcome(&run, now)),
                    )
                };
                Reply { card: Some(card), value: log.into() }
            }
        })
    }

    async fn set_paused(&mut self, job: &str, is_paused: bool, now: i64) -> Result<Reply> {
        let name = self.job(job, now).await?.name;
        self.keeper.set_paused(&name, is_paused).await?;
        self.job_reply(
            &name,
            &t!(if is_paused { "jobs.now_paused" } else { "jobs.now_resumed" }, name = name),
            now,
        )
        .await
    }

    async fn job_reply(&self, job: &str, line: &str, now: i64) -> Result<Reply> {
        Ok(Reply {
            card: Some(jobs::job_card(&self.job(job, now).await?, now)),
            value: line.into(),
        })
    }

    async fn job(&self, target: &str, now: i64) -> Result<Summary> {
        let mut summaries = self.keeper.summaries(now).await?.into_iter();
        match summaries.find(|job| job.name == target || tag(&job.name) == target) {
            Some(job) => Ok(job),
            None => bail!(t!("jobs.unknown", name = target).into_owned()),
        }
    }
}

/// The open prompts, oldest first. A button brings a prompt's card down to the end of the chat.
fn queue(waiting: &[Waiting], title: &str, now: i64) -> Card {
    let mut card = notice("", t!(title, count = waiting.len()));
    for (prompt, number) in waiting.iter().zip(1..) {
        let description =
            Some(format!("{} · {}", wording::span(now - prompt.opened_at), prompt.heading));
        card.entries.push(Entry {
            number,
            label: prompt.question.clone(),
            description,
            ..Entry::default()
        });
        let button = Command::Show(prompt.key.clone()).button(t!("button.show", number = number));
        card.buttons
            .extend((number <= MAX_ENTRIES).then_some(Button { entry: Some(number), ..button }));
    }
    card
}
