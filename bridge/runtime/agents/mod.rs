//! The bridge's end of hooks, MCP and headless agents.

mod ask;
mod find;
mod prompts;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bots::Card;
use engine::command::notice;
use engine::rules::{Irreversible, Rule};
use engine::secrets::Masker;
use engine::terminal::Snapshot;
use engine::{AgentEvent, Event};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use pane_parser::Profiles;
use rust_i18n::t;
use tokio::sync::mpsc;

use super::checkpoints::Checkpointer;
use super::engine_task::{EngineHandle, EngineQuery};
use super::publisher::CardPublisher;
use crate::config::Config;
use crate::files;
use crate::protocol::{AgentQuestion, AgentResponse, AskRequest, Connection, Message, Sender};
use crate::store::Store;

/// A new pane may speak before a sweep has found it.
const FOUND: Duration = Duration::from_secs(2);
const NOTES_AT_ONCE: NonZeroU32 = NonZeroU32::new(20).unwrap();
const NOTES_A_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();

pub struct Agents {
    config: Arc<Config>,
    masker: Masker,
    profiles: Arc<Profiles>,
    rules: Vec<Rule>,
    irreversible: Irreversible,
    store: Store,
    turns: Arc<Checkpointer>,
    engine: EngineHandle,
    publisher: CardPublisher,
    petitions: AtomicU64,
    notes: DefaultDirectRateLimiter,
}

impl Agents {
    pub fn new(
        config: Arc<Config>,
        profiles: Arc<Profiles>,
        store: Store,
        turns: Arc<Checkpointer>,
        engine: EngineHandle,
        publisher: CardPublisher,
    ) -> Self {
        Agents {
            turns,
            profiles,
            masker: config.masker(),
            rules: config.rules(),
            irreversible: config.irreversible(),
            config,
            store,
            engine,
            publisher,
            petitions: AtomicU64::default(),
            notes: RateLimiter::direct(
                Quota::per_minute(NOTES_A_MINUTE).allow_burst(NOTES_AT_ONCE),
            ),
        }
    }

    pub async fn attend(
        &self,
        mut connection: Connection,
        sender: Sender,
        message: Message,
    ) -> Result<()> {
        // A report still counts after its sender has stopped waiting. Only the checkpoint of a start
        // would be too late, and its sender has left a note of that.
        let is_awaited = connection.send_reply(Ok(())).await.is_ok();
        let counts_late = match &message {
            Message::Report(heard) => !matches!(heard, AgentEvent::Started { .. }),
            Message::Ask(asking) => asking.is_for_rules,
            other => matches!(other, Message::CallEnds(_) | Message::CallsHaveRun(_)),
        };
        ensure!(is_awaited || counts_late, "the sender has gone");
        // The end of a turn is no reason to hold an agent up, should its pane be left out.
        let patience = if matches!(message, Message::Report(AgentEvent::Ended(_))) {
            Duration::ZERO
        } else {
            FOUND
        };
        let Some(snapshot) = self.find(&sender, patience).await else {
            return match message {
                Message::Ask(_) => connection.send_reply(Ok(AgentResponse::Pass)).await,
                _ => {
                    connection
                        .send_reply(
                            None::<()>.context("panetap does not watch this pane or folder"),
                        )
                        .await
                }
            };
        };
        match message {
            Message::Ask(AskRequest { question: AgentQuestion::Permission(call), .. })
                if !is_awaited =>
            {
                self.report(&snapshot, AgentEvent::Asks(call)).await;
                Ok(())
            }
            Message::CallStarts { written, named } => {
                if !snapshot.is_detached() {
                    self.turns
                        .call_starts(
                            &snapshot,
                            Path::new(&sender.folder),
                            &sender.conversation,
                            written,
                            &named,
                        )
                        .await;
                }
                connection.send_reply(Ok(())).await
            }
            Message::CallEnds(run) => {
                self.turns.call_ends(&snapshot, run).await;
                connection.send_reply(Ok(())).await
            }
            Message::CallsHaveRun(runs) => {
                self.turns.calls_have_run(&snapshot, runs);
                connection.send_reply(Ok(())).await
            }
            Message::Ask(asking) => self.ask(connection, &sender, snapshot, asking).await,
            Message::Attach => self.attach(connection, &snapshot).await,
            Message::Report(heard) => {
                connection.send_reply(Ok(self.follow(&snapshot, &sender, heard).await)).await
            }
            Message::Notify(text) => {
                connection.send_reply(self.pass_on(&snapshot, &text, None).await).await
            }
            Message::File { path, caption } => {
                connection
                    .send_reply(
                        self.pass_on(&snapshot, &caption, Some((sender.folder.into(), path))).await,
                    )
                    .await
            }
        }
    }

    /// The agent waits meanwhile. Gives what it is to be told with its message.
    async fn follow(
        &self,
        snapshot: &Snapshot,
        sender: &Sender,
        heard: AgentEvent,
    ) -> Option<String> {
        // Outside tmux, nothing would show that a turn has been interrupted.
        match heard {
            AgentEvent::Started { is_command, .. } if !snapshot.is_detached() => {
                self.report(snapshot, heard).await;
                self.turns.begin(snapshot, Path::new(&sender.folder), &sender.conversation).await;
                return if is_command { None } else { self.turns.take_news(snapshot).await };
            }
            AgentEvent::Ended(ref said) if !snapshot.is_detached() => {
                self.turns.end(snapshot, Path::new(&sender.folder), said.has_gone_on).await
            }
            _ => {}
        }
        self.report(snapshot, heard).await;
        None
    }

    async fn report(&self, snapshot: &Snapshot, heard: AgentEvent) {
        _ = self.engine.send(Event::AgentEvent { pane: snapshot.pane.clone(), heard }).await;
    }

    async fn attach(&self, mut connection: Connection, snapshot: &Snapshot) -> Result<()> {
        let (sender, mut orders) = mpsc::unbounded_channel();
        self.engine
            .0
            .send(EngineQuery::Driver(snapshot.pane.clone(), sender))
            .await
            .ok()
            .context("stopping")?;
        loop {
            tokio::select! {
                Some(order) = orders.recv() => drop(connection.send(&order).await),
                heard = connection.receive() => match heard {
                    Ok(heard) => self.report(snapshot, heard).await,
                    Err(_) => break,
                },
            }
        }
        self.report(snapshot, AgentEvent::Unlinked).await;
        Ok(())
    }

    /// `file` is a folder, and a name within it.
    async fn pass_on(
        &self,
        snapshot: &Snapshot,
        text: &str,
        file: Option<(PathBuf, String)>,
    ) -> Result<()> {
        ensure!(file.is_some() || !text.trim().is_empty(), "the message is empty");
        ensure!(
            self.notes.check().is_ok(),
            "too many messages: the limit is {NOTES_AT_ONCE} at once, and then {NOTES_A_MINUTE} a minute"
        );
        let sessions = self.engine.sessions().await;
        let mut card = Card {
            topic: (!snapshot.is_detached()).then(|| snapshot.topic(&self.masker)),
            heading: self.masker.mask(&snapshot.heading()),
            text: self.masker.mask(text),
            is_silent: sessions
                .iter()
                .any(|session| session.is_muted && session.snapshot.pane == snapshot.pane),
            ..notice("", t!("agent.says"))
        };
        if let Some((folder, name)) = file {
            files::attach(&mut card, folder, name, &self.config).await?;
        }
        self.publisher.announce_to_all(card, &self.store).await;
        Ok(())
    }
}
