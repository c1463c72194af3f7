//! Follows the turns that hooks and drivers report, with a checkpoint at each end and around
//! each tool call.

mod begin_end;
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
use engine::SessionId;
use engine::model::Readers;
use engine::secrets::Masker;
use pane_parser::Profiles;
use rust_i18n::t;
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;
pub use undo::Proposal;

use super::Handles;
use super::engine_handle::EngineHandle;
use super::publisher::CardPublisher;
use crate::checkpoints::{CheckpointOptions, CheckpointRepo, TurnRecord};
use crate::config::Config;
use crate::store::{Store, TurnFilter};

/// How long an agent waits for a checkpoint.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(5);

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
    /// Each session's latest turn. A closed one stays, since a later end may be reported for it.
    current: BTreeMap<SessionId, TurnRecord>,
    /// The locks that let only one task at a time work on a checkout's checkpoint repository.
    locks: BTreeMap<PathBuf, Arc<tokio::sync::Mutex<()>>>,
    /// The tool calls of each session's turn in `current`.
    calls: BTreeMap<SessionId, steps::Calls>,
    /// The sessions whose agents are waiting for the first checkpoint of a turn.
    starting: BTreeSet<SessionId>,
    leases: lease::Leases,
    upkeep: upkeep::UpkeepState,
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
        let turns = checkpointer.store.turns(TurnFilter::All).await?;
        for turn in turns.into_iter().filter(|turn| turn.is_open) {
            if turn.is_undo {
                checkpointer.recover(turn).await;
            } else {
                checkpointer.state().current.insert(turn.session(), turn);
            }
        }
        Ok(checkpointer)
    }

    /// Gives the conversation of each session's last known turn, and whether that turn is open.
    pub fn conversations(&self) -> BTreeMap<SessionId, (String, bool)> {
        let describe = |(session, turn): (&SessionId, &TurnRecord)| {
            (session.clone(), (turn.conversation.clone(), turn.is_open))
        };
        self.state().current.iter().map(describe).collect()
    }

    /// Locks the checkpoint repository for `work`, which takes a checkpoint while an agent waits.
    /// Work that times out goes on in the background, so that the next checkpoint is quick.
    async fn with_repo_in_time<T: Send + 'static>(
        &self,
        turn: &TurnRecord,
        work: impl FnOnce(&CheckpointRepo, &CheckpointOptions) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        anyhow::ensure!(self.config.checkpoints.enabled, t!("turn.off").into_owned());
        let is_private = self.config.privacy()?;
        let budget = self.config.checkpoints.budget();
        let watched = turn.attribution.as_ref().map(|own| own.watched.clone()).unwrap_or_default();
        let working = async {
            let lock = self.lock(&turn.checkout_root).await;
            let work = move |repo: &CheckpointRepo| {
                let _lock = lock;
                work(
                    repo,
                    &CheckpointOptions { is_private: &is_private, watched: &watched, budget },
                )
            };
            self.with_repo(&turn.checkout_root, work).await
        };
        let done = tokio::time::timeout(CHECKPOINT_TIMEOUT, working).await;
        done.map_err(|_| {
            anyhow!(t!("turn.too_slow", limit = CHECKPOINT_TIMEOUT.as_secs()).into_owned())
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

    pub async fn by_id(&self, id: &str) -> Result<TurnRecord> {
        self.store
            .turns(TurnFilter::Id(id))
            .await?
            .pop()
            .with_context(|| t!("turn.forgotten").into_owned())
    }

    async fn announce(&self, card: Card) {
        self.publisher.announce(card, Readers::Everyone).await;
    }

    async fn save(&self, turn: &TurnRecord) {
        if let Err(error) = self.store.save_turn(turn).await {
            tracing::warn!("a turn was not stored, and cannot be undone: {error:#}");
        }
    }

    async fn lock(&self, checkout_root: &Path) -> OwnedMutexGuard<()> {
        let lock = self.state().locks.entry(checkout_root.to_owned()).or_default().clone();
        lock.lock_owned().await
    }

    fn masked_error(&self, error: &anyhow::Error) -> String {
        self.masker.mask(&format!("{error:#}"))
    }

    fn state(&self) -> std::sync::MutexGuard<'_, CheckpointState> {
        self.state.lock().expect("no panic holds it")
    }
}
