//! Follows the turns that hooks and drivers report, with a checkpoint at each end.

pub mod cards;
mod lease;
mod undo;
mod upkeep;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bots::Card;
use rust_i18n::t;
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;
pub use undo::{Proposal, Undo};

use super::hub::Line;
use super::outlets::Outlets;
use crate::clock;
use crate::command::new_key;
use crate::config::Config;
use crate::engine::{Event, Heard, Look, Origin};
use crate::secrets::Masker;
use crate::store::{Store, Which};
use crate::turns::{Change, Checkpoint, Turn, Vault, top_of};

/// How long an agent waits for a checkpoint.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Turns {
    config: Arc<Config>,
    state_dir: PathBuf,
    masker: Masker,
    store: Store,
    hub: Line,
    outlets: Outlets,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By session. One that is closed stays, since a later end may be reported for it.
    current: BTreeMap<String, Turn>,
    /// One thing at a time works on a checkout's vault.
    locks: BTreeMap<PathBuf, Arc<tokio::sync::Mutex<()>>>,
    leases: lease::Leases,
    upkeep: upkeep::Due,
}

impl Turns {
    pub async fn new(
        config: Arc<Config>,
        store: Store,
        hub: Line,
        outlets: Outlets,
    ) -> Result<Self> {
        let (state_dir, masker) = (config.state_dir()?, config.masker());
        let turns =
            Turns { config, state_dir, masker, store, hub, outlets, state: Mutex::default() };
        for turn in turns.store.turns(Which::All).await?.into_iter().filter(|turn| turn.is_open) {
            match turn.is_undo {
                true => turns.recover(turn).await,
                false => _ = turns.state().current.insert(turn.topic.key.clone(), turn),
            }
        }
        Ok(turns)
    }

    pub async fn begin(&self, look: &Look, folder: &Path) {
        let (topic, heading) = (look.topic(&self.masker), self.masker.mask(&look.heading()));
        let (session, top) = (topic.key.clone(), top_of(folder));
        let turn = Turn {
            id: new_key(),
            topic,
            heading,
            folder: folder.to_owned(),
            top: top.as_deref().unwrap_or(folder).to_owned(),
            started_at: clock::now().unix,
            is_open: true,
            // Until its checkpoint is there, so that a crash leaves it marked.
            fault: Some(t!("turn.no_checkpoint").into()),
            ..Turn::default()
        };
        {
            let current = &mut self.state().current;
            // A message that is sent in the middle of a turn is part of it.
            if current.get(&session).is_some_and(|turn| turn.is_open) {
                return;
            }
            current.insert(session.clone(), turn.clone());
        }
        self.save(&turn).await;
        let start = match top {
            Ok(_) => self.checkpoint(&turn, "start").await,
            Err(home) => Err(home),
        };
        let begun =
            self.state().current.get_mut(&session).filter(|own| own.id == turn.id).map(|turn| {
                turn.fault =
                    start.map(|start| turn.start = start).err().map(|error| self.words(&error));
                turn.clone()
            });
        if let Some(turn) = begun {
            self.save(&turn).await;
        }
        self.note_company(&self.hub.sessions().await).await;
    }

    pub async fn end(&self, look: &Look, has_gone_on: bool) {
        let turn = {
            let (current, session) = (&mut self.state().current, look.pane.key());
            // Otherwise this is the end of a turn whose start was not reported.
            let is_due = |turn: &Turn| turn.is_open || turn.is_cut_short || has_gone_on;
            let Some(turn) = current.remove(&session).filter(is_due) else { return };
            let turn = Turn { is_open: false, is_cut_short: false, ..turn };
            current.insert(session, turn.clone());
            turn
        };
        let (turn, changes) = self.close(turn).await;
        if look.status.origin == Origin::Run {
            self.report_apart(&turn, &changes).await;
        } else if let Some(footer) = self.footer(&turn, &changes) {
            _ = self
                .hub
                .send(Event::Heard { pane: look.pane.clone(), heard: Heard::Changed(footer) })
                .await;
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
        self.save(&stored).await;
        self.state().upkeep.has_new_turn = true;
        (turn, changes)
    }

    async fn compare(&self, mut turn: Turn) -> Result<(Vec<Change>, Turn)> {
        let end = self.checkpoint(&turn, "end").await?;
        self.with_vault(&turn.top.clone(), move |vault| Ok((turn.close(end, vault)?, turn))).await
    }

    /// One that runs over goes on in the background, so that the next is quick.
    async fn checkpoint(&self, turn: &Turn, name: &'static str) -> Result<Checkpoint> {
        anyhow::ensure!(self.config.checkpoints.enabled, t!("turn.off").into_owned());
        let (id, is_private) = (turn.id.clone(), self.config.privacy()?);
        let taking = async {
            let lock = self.lock(&turn.top).await;
            let take = move |vault: &Vault| {
                let (_lock, checkpoint) = (lock, vault.checkpoint(&is_private)?);
                vault.keep(&id, name, &checkpoint.tree).map(|()| checkpoint)
            };
            self.with_vault(&turn.top, take).await
        };
        let taken = tokio::time::timeout(PATIENCE, taking).await;
        taken.map_err(|_| anyhow!(t!("turn.too_slow", limit = PATIENCE.as_secs()).into_owned()))?
    }

    pub async fn with_vault<T: Send + 'static>(
        &self,
        top: &Path,
        work: impl FnOnce(&Vault) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let vault = Vault::of(&self.state_dir, top);
        spawn_blocking(move || work(&vault)).await?
    }

    pub async fn by_id(&self, id: &str) -> Result<Turn> {
        self.store
            .turns(Which::Id(id))
            .await?
            .pop()
            .with_context(|| t!("turn.forgotten").into_owned())
    }

    fn footer(&self, turn: &Turn, changes: &[Change]) -> Option<crate::engine::Footer> {
        let has_news = turn.has_changes || turn.fault.is_some() && self.config.checkpoints.enabled;
        has_news.then(|| cards::footer(turn, changes, &self.masker))
    }

    /// For a turn whose end no reply announces.
    async fn report_apart(&self, turn: &Turn, changes: &[Change]) {
        if let Some(footer) = self.footer(turn, changes).filter(|_| turn.has_changes) {
            self.announce(footer.put_on(cards::about(turn, t!("turn.changed")))).await;
        }
    }

    async fn announce(&self, card: Card) {
        self.outlets.announce_to_all(card, &self.store).await;
    }

    async fn save(&self, turn: &Turn) {
        if let Err(error) = self.store.save_turn(turn).await {
            tracing::warn!("a turn was not stored, and cannot be undone: {error:#}");
        }
    }

    async fn lock(&self, top: &Path) -> OwnedMutexGuard<()> {
        let lock = self.state().locks.entry(top.to_owned()).or_default().clone();
        lock.lock_owned().await
    }

    fn words(&self, error: &anyhow::Error) -> String {
        self.masker.mask(&format!("{error:#}"))
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("no panic holds it")
    }
}
