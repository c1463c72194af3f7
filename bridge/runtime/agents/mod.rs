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
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use pane_parser::Profiles;
use rust_i18n::t;
use tokio::sync::mpsc;

use super::hub::{Call, Line};
use super::outlets::Outlets;
use super::turns::Turns;
use super::wire::Wire;
use crate::agents::message::{Asking, Message, Question, Response, Whence};
use crate::command::notice;
use crate::config::Config;
use crate::engine::{Event, Heard, Look};
use crate::files;
use crate::rules::{Irreversible, Rule};
use crate::secrets::Masker;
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
    turns: Arc<Turns>,
    hub: Line,
    outlets: Outlets,
    petitions: AtomicU64,
    notes: DefaultDirectRateLimiter,
}

impl Agents {
    pub fn new(
        config: Arc<Config>,
        profiles: Arc<Profiles>,
        store: Store,
        turns: Arc<Turns>,
        hub: Line,
        outlets: Outlets,
    ) -> Self {
        Agents {
            turns,
            profiles,
            masker: config.masker(),
            rules: config.rules(),
            irreversible: config.irreversible(),
            config,
            store,
            hub,
            outlets,
            petitions: AtomicU64::default(),
            notes: RateLimiter::direct(
                Quota::per_minute(NOTES_A_MINUTE).allow_burst(NOTES_AT_ONCE),
            ),
        }
    }

    pub async fn attend(&self, mut wire: Wire, whence: Whence, message: Message) -> Result<()> {
        // A report still counts after its sender has stopped waiting. Only the checkpoint of a start
        // would be too late, and its sender has left a note of that.
        let is_awaited = wire.send_reply(Ok(())).await.is_ok();
        let counts_late = match &message {
            Message::Report(heard) => !matches!(heard, Heard::Started { .. }),
            Message::Ask(asking) => asking.is_for_rules,
            other => matches!(other, Message::CallEnds(_) | Message::CallsHaveRun(_)),
        };
        ensure!(is_awaited || counts_late, "the sender has gone");
        // The end of a turn is no reason to hold an agent up, should its pane be left out.
        let patience = if matches!(message, Message::Report(Heard::Ended(_))) {
            Duration::ZERO
        } else {
            FOUND
        };
        let Some(look) = self.find(&whence, patience).await else {
            return match message {
                Message::Ask(_) => wire.send_reply(Ok(Response::Pass)).await,
                _ => {
                    wire.send_reply(
                        None::<()>.context("panetap does not watch this pane or folder"),
                    )
                    .await
                }
            };
        };
        match message {
            Message::Ask(Asking { question: Question::Permission(call), .. }) if !is_awaited => {
                self.report(&look, Heard::Asks(call)).await;
                Ok(())
            }
            Message::CallStarts { written, named } => {
                if !look.is_detached() {
                    self.turns
                        .call_starts(
                            &look,
                            Path::new(&whence.folder),
                            &whence.conversation,
                            written,
                            &named,
                        )
                        .await;
                }
                wire.send_reply(Ok(())).await
            }
            Message::CallEnds(run) => {
                self.turns.call_ends(&look, run).await;
                wire.send_reply(Ok(())).await
            }
            Message::CallsHaveRun(runs) => {
                self.turns.calls_have_run(&look, runs);
                wire.send_reply(Ok(())).await
            }
            Message::Ask(asking) => self.ask(wire, &whence, look, asking).await,
            Message::Attach => self.attach(wire, &look).await,
            Message::Report(heard) => {
                wire.send_reply(Ok(self.follow(&look, &whence, heard).await)).await
            }
            Message::Notify(text) => wire.send_reply(self.pass_on(&look, &text, None).await).await,
            Message::File { path, caption } => {
                wire.send_reply(
                    self.pass_on(&look, &caption, Some((whence.folder.into(), path))).await,
                )
                .await
            }
        }
    }

    /// The agent waits meanwhile. Gives what it is to be told with its message.
    async fn follow(&self, look: &Look, whence: &Whence, heard: Heard) -> Option<String> {
        // Outside tmux, nothing would show that a turn has been interrupted.
        match heard {
            Heard::Started { is_command, .. } if !look.is_detached() => {
                self.report(look, heard).await;
                self.turns.begin(look, Path::new(&whence.folder), &whence.conversation).await;
                return if is_command { None } else { self.turns.take_news(look).await };
            }
            Heard::Ended(ref said) if !look.is_detached() => {
                self.turns.end(look, Path::new(&whence.folder), said.has_gone_on).await
            }
            _ => {}
        }
        self.report(look, heard).await;
        None
    }

    async fn report(&self, look: &Look, heard: Heard) {
        _ = self.hub.send(Event::Heard { pane: look.pane.clone(), heard }).await;
    }

    async fn attach(&self, mut wire: Wire, look: &Look) -> Result<()> {
        let (sender, mut orders) = mpsc::unbounded_channel();
        self.hub.0.send(Call::Driver(look.pane.clone(), sender)).await.ok().context("stopping")?;
        loop {
            tokio::select! {
                Some(order) = orders.recv() => drop(wire.send(&order).await),
                heard = wire.receive() => match heard {
                    Ok(heard) => self.report(look, heard).await,
                    Err(_) => break,
                },
            }
        }
        self.report(look, Heard::Unlinked).await;
        Ok(())
    }

    /// `file` is a folder, and a name within it.
    async fn pass_on(
        &self,
        look: &Look,
        text: &str,
        file: Option<(PathBuf, String)>,
    ) -> Result<()> {
        ensure!(file.is_some() || !text.trim().is_empty(), "the message is empty");
        ensure!(
            self.notes.check().is_ok(),
            "too many messages: the limit is {NOTES_AT_ONCE} at once, and then {NOTES_A_MINUTE} a minute"
        );
        let sessions = self.hub.sessions().await;
        let mut card = Card {
            topic: (!look.is_detached()).then(|| look.topic(&self.masker)),
            heading: self.masker.mask(&look.heading()),
            text: self.masker.mask(text),
            is_silent: sessions
                .iter()
                .any(|session| session.is_muted && session.look.pane == look.pane),
            ..notice("", t!("agent.says"))
        };
        if let Some((folder, name)) = file {
            files::attach(&mut card, folder, name, &self.config).await?;
        }
        self.outlets.announce_to_all(card, &self.store).await;
        Ok(())
    }
}
