//! All that goes by the clock or by a command: the board, jobs, alarms, reminders and the heartbeat.

mod audit;
mod board;
mod controls;
mod jobs;
mod offers;
mod pager;
mod pending;
mod review;
mod rules;
mod sessions;
mod start;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use board::Boards;
use bots::Card;
use engine::chat::Place;
use engine::command::{self, Command};
use engine::model::Actor;
use engine::scope::Can;
use engine::secrets::Masker;
use engine::{Edit, Event, PAGE, Reminders, Source};
use offers::Offers;
use review::Reviews;
use rust_i18n::t;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::MissedTickBehavior;

use super::checkpoints::Checkpointer;
use super::engine_task::EngineHandle;
use super::heartbeat::Heartbeat;
use super::publisher::CardPublisher;
use super::scheduler::Scheduler;
use crate::clock;
use crate::config::Config;
use crate::files::Received;
use crate::jobs::{Run, Settings};
use crate::store::Store;

const TICK: Duration = Duration::from_secs(1);
const SWEEPS: Duration = Duration::from_secs(8);
const LISTED_RUNS: usize = 50;
const AWAY: &str = "away";

pub enum CommandRequest {
    /// From a service, which gets any card. The result is a line for the person, or a refusal.
    Chat {
        caller: Caller,
        command: Command,
        done: oneshot::Sender<Option<String>>,
    },
    /// A reply to a card that names none of its options.
    Unclear {
        caller: Caller,
        text: String,
        why: String,
        done: oneshot::Sender<Option<String>>,
    },
    /// A chat message has been edited, or else deleted.
    Amended {
        source: String,
        edit: Option<Edit>,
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
    /// `panetap exec` cannot read the configuration, and wants the settings in force.
    Settings {
        dir: OsString,
        done: oneshot::Sender<Result<Value>>,
    },
    /// `panetap exec` could not write this run to the state folder.
    Ended {
        run: Run,
        done: oneshot::Sender<Result<Value>>,
    },
}

/// Who has given a command, and where.
pub struct Caller {
    pub actor: Actor,
    pub place: Place,
    /// The key of the session in whose thread they wrote, or to whose message they replied.
    pub session: Option<String>,
    /// The same if their message is delivered twice.
    pub key: String,
    pub files: Vec<Received>,
    /// The message in which they wrote it, and its whole text.
    pub message: Option<(Source, String)>,
}

pub struct Desk {
    config: Arc<Config>,
    masker: Arc<Masker>,
    store: Store,
    scheduler: Scheduler,
    publisher: CardPublisher,
    engine: EngineHandle,
    boards: Boards,
    offers: Offers,
    reviews: Reviews,
    turns: Arc<Checkpointer>,
    is_away: bool,
}

/// What a command gives: a card for a chat, and a value for the command line.
#[derive(Default)]
struct Reply {
    card: Option<Card>,
    value: Value,
}

impl Reply {
    fn line(text: impl Into<String>) -> Self {
        Reply { card: None, value: text.into().into() }
    }

    fn card(card: Card) -> Self {
        Reply { card: Some(card), value: Value::Null }
    }
}

impl Desk {
    pub async fn new(
        config: Arc<Config>,
        store: Store,
        scheduler: Scheduler,
        turns: Arc<Checkpointer>,
        publisher: CardPublisher,
        engine: EngineHandle,
    ) -> Result<Self> {
        Ok(Desk {
            turns,
            reviews: Reviews::default(),
            masker: Arc::new(config.masker()),
            boards: Boards::load(&store, &publisher).await?,
            offers: Offers::default(),
            is_away: store.setting(AWAY).await?.as_deref() == Some("true"),
            config,
            store,
            scheduler,
            publisher,
            engine,
        })
    }

    pub fn is_away(&self) -> bool {
        self.is_away
    }

    pub async fn run(mut self, mut errands: mpsc::Receiver<CommandRequest>) {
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
            let alarms = self.scheduler.read_runs(&self.publisher.chats(), now).await;
            self.raise(alarms).await;
            self.expire_offers(now);
            self.expire_reviews(now);
            if let Some(errand) = errand {
                self.attend(errand, now).await;
                continue;
            }
            let alarms = self.scheduler.start_due(now).await;
            self.raise(alarms).await;
            // These pass through the engine's task, so the heartbeat stops if that does.
            let sessions = self.engine.sessions().await;
            self.update_boards(&sessions).await;
            self.turns.tick(&sessions).await;
            if let Some(reminders) = &mut reminders {
                self.remind(reminders, now).await;
            }
            // A bridge that can reach nobody is as good as dead.
            if let Some(heartbeat) =
                heartbeat.as_mut().filter(|_| !self.publisher.has_lost_every_chat())
            {
                heartbeat.beat_if_due();
            }
        }
    }

    async fn raise(&self, alarms: Vec<Card>) {
        for card in alarms {
            tracing::info!("{}", bots::visible(&card.question));
            self.publisher.announce_to_all(card, &self.store).await;
        }
    }

    async fn attend(&mut self, errand: CommandRequest, now: i64) {
        let (reply, caller, done) = match errand {
            CommandRequest::Amended { source, edit, done } => {
                let amended = match self.amend_offer(&source, edit.as_ref()) {
                    Some(amended) => amended,
                    None => self.engine.send(Event::Amended { source, edit }).await.map(drop),
                };
                return drop(done.send(amended.err().map(|refusal| refusal.to_string())));
            }
            CommandRequest::Chat { mut caller, command, done } => {
                (self.obey(command, &mut caller, now).await, caller, done)
            }
            CommandRequest::Unclear { caller, text, why, done } => {
                (self.offer_as_message(&caller, &text, why).await, caller, done)
            }
            CommandRequest::Local { command, done } => {
                return drop(
                    done.send(self.obey_for_jobs(command, now).await.map(|reply| reply.value)),
                );
            }
            CommandRequest::Settings { dir, done } => {
                return drop(done.send(Ok(json!(Settings::of(&self.config, dir.as_ref())))));
            }
            CommandRequest::Ended { run, done } => {
                self.scheduler.hear_of(run);
                return drop(done.send(Ok(Value::Null)));
            }
            CommandRequest::History { name, done } => {
                let runs = self.store.runs(name.as_deref(), LISTED_RUNS).await;
                return drop(done.send(runs.map(|runs| json!(runs))));
            }
        };
        let line = match reply {
            Ok(Reply { card: Some(mut card), .. }) => {
                // In a session's view, the page shows only that session's cards.
                if caller.actor.author.service == PAGE && card.topic.is_none() {
                    let sessions = self.engine.sessions().await;
                    let own = sessions
                        .iter()
                        .find(|session| Some(session.snapshot.pane.key()) == caller.session);
                    card.topic = own.map(|session| session.snapshot.topic(&self.masker));
                }
                self.publisher.tell(&caller.actor.author.service, &card, &caller.place);
                None
            }
            Ok(Reply { value, .. }) => value.as_str().map(str::to_owned),
            Err(error) => Some(self.masker.mask(&format!("{error:#}"))),
        };
        _ = done.send(line);
    }

    async fn obey(&mut self, command: Command, caller: &mut Caller, now: i64) -> Result<Reply> {
        let command = match command {
            Command::Take { offer, index } => self.take_offer(&offer, index, caller)?,
            command => Some(command),
        };
        let caller = &*caller;
        let scope = &caller.actor.scope;
        // The others are checked once their folders are known.
        match &command {
            Some(Command::Jobs | Command::Job(_) | Command::Log(_)) => {
                scope.require(Can::View, None)?
            }
            Some(
                Command::Away(_)
                | Command::Run { .. }
                | Command::Pause(_)
                | Command::Resume(_)
                | Command::Stop(_),
            ) => scope.require(Can::All, None)?,
            _ => {}
        }
        match command {
            None => Ok(Reply::default()),
            Some(Command::Audit) => self.audit(scope).await.map(Reply::card),
            Some(Command::Rules) => self.list_rules(scope, now).await.map(Reply::card),
            Some(Command::Revoke(id)) => self.revoke(&id, scope, now).await.map(Reply::card),
            Some(Command::Review(review)) => self.review(review, caller).await,
            Some(Command::Help) => Ok(Reply::card(command::help())),
            Some(Command::Board) => self.post_board(caller).await,
            Some(Command::New(place)) => self.start(&place, caller).await,
            Some(Command::Away(is_away)) => {
                self.store.set(AWAY, &is_away.to_string()).await?;
                self.is_away = is_away;
                self.engine.send(Event::Away(is_away)).await?;
                Ok(Reply::line(t!(if is_away { "away.on" } else { "away.off" })))
            }
            Some(Command::Session { key, verb, argument }) => {
                self.steer(key, verb, &argument, caller, now).await
            }
            Some(Command::Pending) => Ok(Reply::card(self.pending(scope, now).await)),
            Some(Command::Show(key)) => self.show(key, scope).await,
            Some(command) => self.obey_for_jobs(command, now).await,
        }
    }
}
