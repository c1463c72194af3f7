//! Follows the turns that hooks and drivers report, with a checkpoint at each end and around
//! each tool call.

pub mod cards;
mod lease;
mod listen;
mod missed;
mod steps;
mod undo;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bots::Card;
use engine::model::{AgentEvent, Footer, Readers, SessionInfo};
use engine::secrets::{Masked, Masker};
use engine::{SessionId, new_key};
use pane_parser::Profiles;
use rust_i18n::t;
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;
pub use undo::Proposal;

use super::Handles;
use super::engine_handle::EngineHandle;
use super::publisher::CardPublisher;
use crate::checkpoints::{
    Attribution, Change, CheckpointRepo, Head, Terms, Turn, checkout_root_of,
};
use crate::clock;
use crate::config::Config;
use crate::store::{Store, Which};

/// How long an agent waits for a checkpoint.
const CHECKPOINT_WAIT: Duration = Duration::from_secs(5);

pub struct Checkpointer {
    config: Arc<Config>,
    state_dir: PathBuf,
    masker: Arc<Masker>,
    profiles: Arc<Profiles>,
    store: Store,
    engine: EngineHandle,
    publisher: CardPublisher,
    state: Mutex<CheckpointState>,
}

#[derive(Default)]
struct CheckpointState {
    /// By session. One that is closed stays, since a later end may be reported for it.
    current: BTreeMap<SessionId, Turn>,
    /// One thing at a time works on a checkout's vault.
    locks: BTreeMap<PathBuf, Arc<tokio::sync::Mutex<()>>>,
    /// By session, for the turn in `current`.
    calls: BTreeMap<SessionId, steps::Calls>,
    /// The sessions whose agents are waiting for the first checkpoint of a turn.
    starting: BTreeSet<SessionId>,
    leases: lease::Leases,
    upkeep: upkeep::Due,
}

impl Checkpointer {
    pub async fn new(handles: Handles) -> Result<Self> {
        let Handles { config, masker, profiles, store, engine, publisher, .. } = handles;
        let checkpointer = Checkpointer {
            state_dir: config.state_dir()?,
            config,
            masker,
            profiles,
            store,
            engine,
            publisher,
            state: Mutex::default(),
        };
        for turn in
            checkpointer.store.turns(Which::All).await?.into_iter().filter(|turn| turn.is_open)
        {
            if turn.is_undo {
                checkpointer.recover(turn).await;
            } else {
                checkpointer.state().current.insert(turn.session(), turn);
            }
        }
        Ok(checkpointer)
    }

    pub async fn begin(&self, info: &SessionInfo, folder: &Path, conversation: &str) {
        self.note_missed().await;
        // It has this fault until its checkpoint is there, so that a crash leaves it marked.
        let turn = Turn {
            is_open: true,
            conversation: conversation.to_owned(),
            ..self.without_checkpoint(Some(info), folder, t!("turn.no_checkpoint").into())
        };
        let session = turn.session();
        let before = {
            let state = &mut *self.state();
            // A message that is sent in the middle of a turn is part of it.
            if state.current.get(&session).is_some_and(|turn| turn.is_open) {
                return;
            }
            state.calls.remove(&session);
            state.starting.insert(session.clone());
            state.current.insert(session.clone(), turn.clone())
        };
        self.state().upkeep.finished.extend(before.map(|turn| turn.id));
        self.save(&turn).await;
        let (id, checkout_root) = (turn.id.clone(), turn.checkout_root.clone());
        let take = move |repo: &CheckpointRepo, terms: &Terms| {
            let start = repo.checkpoint(terms)?;
            repo.keep(&id, &[&start.tree])?;
            Ok((start, Head::of(&checkout_root)))
        };
        let start = match checkout_root_of(folder) {
            Ok(_) => self.in_time(&turn, take).await,
            Err(home) => Err(home),
        };
        let begun =
            self.state().current.get_mut(&session).filter(|own| own.id == turn.id).map(|turn| {
                turn.fault = start.as_ref().err().map(|error| self.words(error));
                if let Ok((start, head)) = start {
                    turn.attribution = Some(Attribution::new(&start));
                    (turn.start, turn.head) = (start, head);
                }
                turn.clone()
            });
        if let Some(turn) = begun {
            self.state().upkeep.new_bytes += turn.start.new_bytes;
            self.save(&turn).await;
        }
        self.state().starting.remove(&session);
        self.expect_end(&session).await;
        self.note_concurrent_sessions(&self.engine.sessions().await).await;
    }

    /// A turn that cannot be undone is stored too, so that `/undo` does not go on to the one before.
    fn without_checkpoint(&self, info: Option<&SessionInfo>, folder: &Path, fault: String) -> Turn {
        Turn {
            id: new_key(),
            // A turn is stored, so its names are masked here.
            topic: Masked::new(info.and_then(SessionInfo::topic), &self.masker)
                .into_inner()
                .unwrap_or_default(),
            heading: self.masker.mask(&info.map(SessionInfo::heading).unwrap_or_default()),
            folder: folder.to_owned(),
            checkout_root: checkout_root_of(folder).unwrap_or(folder.to_owned()),
            started_at: clock::now().unix,
            fault: Some(fault),
            ..Turn::default()
        }
    }

    /// The sessions whose last turn is known, each with its conversation and whether it is open.
    pub fn conversations(&self) -> BTreeMap<SessionId, (String, bool)> {
        let describe = |(session, turn): (&SessionId, &Turn)| {
            (session.clone(), (turn.conversation.clone(), turn.is_open))
        };
        self.state().current.iter().map(describe).collect()
    }

    pub async fn end(&self, info: &SessionInfo, folder: &Path, has_gone_on: bool) {
        self.note_missed().await;
        let turn = {
            let (current, session) = (&mut self.state().current, info.id.clone());
            let is_due = |turn: &Turn| turn.is_open || turn.is_cut_short || has_gone_on;
            let unreported =
                || self.without_checkpoint(Some(info), folder, t!("turn.unreported").into());
            let turn = current.remove(&session).filter(is_due).unwrap_or_else(unreported);
            let turn = Turn { is_open: false, is_cut_short: false, ..turn };
            current.insert(session, turn.clone());
            turn
        };
        let (turn, changes) = self.close(turn).await;
        if info.job.is_some() {
            self.report_apart(&turn, &changes).await;
        } else if let Some(footer) = self.footer(&turn, &changes) {
            self.engine.report(&info.id, AgentEvent::FilesChanged(footer)).await;
        }
    }

    async fn close(&self, mut turn: Turn) -> (Turn, Vec<Change>) {
        turn.is_open = false;
        let mut changes = Vec::new();
        if turn.fault.is_none() {
            match self.compare(turn.clone()).await {
                Ok(closed) => (changes, turn) = closed,
                Err(error) => turn.fault = Some(self.words(&error)),
            }
        }
        let mut stored = turn.clone();
        stored.start.keep_only_tree();
        stored.attribution.take_if(|_| stored.fault.is_some());
        self.save(&stored).await;
        self.state().upkeep.has_new_turn = true;
        (turn, changes)
    }

    async fn compare(&self, turn: Turn) -> Result<(Vec<Change>, Turn)> {
        let mut closed = turn.clone();
        let close = move |repo: &CheckpointRepo, terms: &Terms| {
            let end = repo.checkpoint(terms)?;
            let new_bytes = end.new_bytes;
            let changes = closed.close(end, repo)?;
            repo.keep(&closed.id, &closed.trees())?;
            Ok((changes, closed, new_bytes))
        };
        let (changes, closed, new_bytes) = self.in_time(&turn, close).await?;
        self.state().upkeep.new_bytes += new_bytes;
        Ok((changes, closed))
    }

    /// Has the vault to itself for `work`, which takes a checkpoint while an agent waits. Work that
    /// runs over goes on in the background, so that the next checkpoint is quick.
    async fn in_time<T: Send + 'static>(
        &self,
        turn: &Turn,
        work: impl FnOnce(&CheckpointRepo, &Terms) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        anyhow::ensure!(self.config.checkpoints.enabled, t!("turn.off").into_owned());
        let (is_private, budget) = (self.config.privacy()?, self.config.checkpoints.budget());
        let watched = turn.attribution.as_ref().map(|own| own.watched.clone()).unwrap_or_default();
        let working = async {
            let lock = self.lock(&turn.checkout_root).await;
            let work = move |repo: &CheckpointRepo| {
                let _lock = lock;
                work(repo, &Terms { is_private: &is_private, watched: &watched, budget })
            };
            self.with_repo(&turn.checkout_root, work).await
        };
        let done = tokio::time::timeout(CHECKPOINT_WAIT, working).await;
        done.map_err(|_| {
            anyhow!(t!("turn.too_slow", limit = CHECKPOINT_WAIT.as_secs()).into_owned())
        })?
    }

    pub async fn with_repo<T: Send + 'static>(
        &self,
        checkout_root: &Path,
        work: impl FnOnce(&CheckpointRepo) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let repo = CheckpointRepo::of(&self.state_dir, checkout_root);
        spawn_blocking(move || work(&repo)).await?
    }

    pub async fn by_id(&self, id: &str) -> Result<Turn> {
        self.store
            .turns(Which::Id(id))
            .await?
            .pop()
            .with_context(|| t!("turn.forgotten").into_owned())
    }

    fn footer(&self, turn: &Turn, changes: &[Change]) -> Option<Footer> {
        let has_news = turn.has_changes || turn.fault.is_some() && self.config.checkpoints.enabled;
        has_news.then(|| cards::footer(turn, changes))
    }

    /// For a turn whose end no reply announces.
    async fn report_apart(&self, turn: &Turn, changes: &[Change]) {
        if let Some(footer) = self.footer(turn, changes).filter(|_| turn.has_changes) {
            self.announce(footer.put_on(cards::about(turn, t!("turn.changed")))).await;
        }
    }

    async fn announce(&self, card: Card) {
        self.publisher.announce(card, Readers::Everyone).await;
    }

    async fn save(&self, turn: &Turn) {
        if let Err(error) = self.store.save_turn(turn).await {
            tracing::warn!("a turn was not stored, and cannot be undone: {error:#}");
        }
    }

    async fn lock(&self, checkout_root: &Path) -> OwnedMutexGuard<()> {
        let lock = self.state().locks.entry(checkout_root.to_owned()).or_default().clone();
        lock.lock_owned().await
    }

    fn words(&self, error: &anyhow::Error) -> String {
        self.masker.mask(&format!("{error:#}"))
    }

    fn state(&self) -> std::sync::MutexGuard<'_, CheckpointState> {
        self.state.lock().expect("no panic holds it")
    }
}
