//! Removes old checkpoints and worktrees that are no longer needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bots::Card;
use engine::notice;
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::Checkpointer;
use crate::checkpoints::{CheckpointRepo, TurnRecord};
use crate::clock;
use crate::store::TurnFilter;
use crate::tmux::{self, Server, ServerFault};

/// How many turns are kept for each checkout, undos included.
const KEPT_TURNS: usize = 20;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const CLEAN_UP_INTERVAL: Duration = Duration::from_secs(600);
/// The time from a worktree's launch to the next clean-up. A quick job is over before any tick has
/// seen its pane, so the end of its session would not start one.
const FIRST_CLEAN_UP_DELAY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct UpkeepState {
    pub has_new_turn: bool,
    /// How many bytes the checkpoints have read since their disk use was last measured.
    pub new_bytes: u64,
    /// The turns that cannot be reopened, and so need only their first and last checkpoints.
    pub finished: Vec<String>,
    pub has_new_worktree: bool,
    pub has_ended_session: bool,
    /// This is held during a clean-up of worktrees, so that two never run at once.
    cleaning: Arc<tokio::sync::Mutex<()>>,
    next_clean_up: Duration,
}

impl Checkpointer {
    /// Starts whatever upkeep is due. None of it holds up a turn.
    pub(super) fn start_upkeep(self: &Arc<Self>) {
        let (prunes, measures, cleans_up) = {
            let due = &mut self.state().upkeep;
            let now = clock::now().steady;
            if std::mem::take(&mut due.has_new_worktree) {
                due.next_clean_up = now + FIRST_CLEAN_UP_DELAY;
            }
            let is_time = now >= due.next_clean_up;
            if is_time {
                due.next_clean_up = now + CLEAN_UP_INTERVAL;
            }
            let has_ended = std::mem::take(&mut due.has_ended_session);
            let prunes = std::mem::take(&mut due.has_new_turn) || is_time;
            // Measuring reads the size of every stored file.
            let measures =
                is_time || prunes && due.new_bytes > self.config.checkpoints.budget() / 50;
            due.new_bytes *= u64::from(!measures);
            (prunes, measures, has_ended || is_time)
        };
        if prunes {
            let checkpointer = self.clone();
            tokio::spawn(async move {
                let pruned = checkpointer.prune(measures).await;
                pruned.inspect_err(|error| tracing::warn!("cannot prune old turns: {error:#}"))
            });
        }
        if cleans_up {
            let checkpointer = self.clone();
            tokio::spawn(async move {
                if let Err(error) = checkpointer.clean_up().await {
                    tracing::warn!("cannot clear up worktrees: {error:#}");
                }
            });
        }
    }

    async fn prune(&self, measures: bool) -> Result<()> {
        let finished = std::mem::take(&mut self.state().upkeep.finished);
        let mut counts = BTreeMap::new();
        let mut sessions = BTreeSet::new();
        let mut dropped = BTreeMap::<_, Vec<String>>::new();
        for turn in self.store.turns(TurnFilter::All).await? {
            // A session's latest turn stays even if it is empty, to show that it has hooks.
            let is_latest = sessions.insert(turn.session());
            let is_empty = !turn.has_changes && turn.fault.is_none();
            let count = counts.entry((turn.checkout_root.clone(), is_empty)).or_insert(0);
            *count += 1;
            let is_old = *count > KEPT_TURNS
                || clock::now().unix - turn.started_at > KEPT_FOR.as_secs() as i64;
            if !turn.is_open && (is_old || is_empty && !is_latest) {
                self.store.forget_turn(&turn.id).await?;
                dropped.entry(turn.checkout_root).or_default().push(turn.id);
            } else if finished.contains(&turn.id) && !turn.is_open {
                let _lock = self.lock(&turn.checkout_root).await;
                _ = self
                    .with_repo(&turn.checkout_root.clone(), move |repo| {
                        repo.forget(&turn.id, &turn.trees())
                    })
                    .await;
            }
        }
        for (checkout_root, ids) in dropped {
            let _lock = self.lock(&checkout_root).await;
            // A turn without a checkpoint may have no checkpoint repository.
            _ = self
                .with_repo(&checkout_root, move |repo| {
                    ids.iter().try_for_each(|id| repo.forget(id, &[])).and_then(|()| repo.prune())
                })
                .await;
        }
        let state_dir = self.state_dir.clone();
        spawn_blocking(move || CheckpointRepo::remove_unused(&state_dir, KEPT_FOR)).await?;
        if measures { self.keep_to_budget().await } else { Ok(()) }
    }

    /// Drops the oldest turns of any checkout until the rest fit the budget. A checkpoint
    /// repository is removed with its last turn.
    async fn keep_to_budget(&self) -> Result<()> {
        loop {
            let state_dir = self.state_dir.clone();
            if spawn_blocking(move || CheckpointRepo::room_of_all(&state_dir)).await?
                <= self.config.checkpoints.budget()
            {
                return Ok(());
            }
            let Some(TurnRecord { id, checkout_root, .. }) =
                self.store.turns(TurnFilter::All).await?.into_iter().rfind(|turn| !turn.is_open)
            else {
                return Ok(());
            };
            let _lock = self.lock(&checkout_root).await;
            self.state().current.retain(|_, turn| turn.id != id);
            self.store.forget_turn(&id).await?;
            let is_last = self.store.turns(TurnFilter::Checkout(&checkout_root)).await?.is_empty();
            let free = move |repo: &CheckpointRepo| match is_last {
                true => repo.remove(),
                false => repo.forget(&id, &[]).and_then(|()| repo.prune()),
            };
            _ = self.with_repo(&checkout_root, free).await;
        }
    }

    async fn clean_up(&self) -> Result<()> {
        let cleaning = self.state().upkeep.cleaning.clone();
        let _cleaning = cleaning.lock().await;
        let mut worktrees = self.store.worktrees().await?;
        // Reservations are read before the panes are listed, so that a worktree that is not
        // reserved here has its pane in that list.
        worktrees.retain(|worktree| !self.state().leases.new_worktrees.contains(&worktree.path));
        let mut panes = Vec::new();
        // The list includes excluded panes, since they may be using a worktree too.
        for socket in self.config.sockets().into_iter().filter(|_| !worktrees.is_empty()) {
            match tmux::list(&Server::local(socket)).await {
                Err(ServerFault::Absent) => {}
                listed => panes.extend(listed?),
            }
        }
        for mut worktree in worktrees {
            if panes.iter().any(|pane| {
                pane.session == worktree.session
                    || Path::new(&pane.folder).starts_with(&worktree.path)
            }) {
                continue;
            }
            let own = worktree.clone();
            if spawn_blocking(move || own.remove_if_spent()).await?.unwrap_or(false) {
                self.store.forget_worktree(&worktree.path).await?;
            } else if !std::mem::replace(&mut worktree.is_left, true) {
                self.store.save_worktree(&worktree).await?;
                let body = worktree.path.display().to_string();
                self.announce(Card {
                    body,
                    is_silent: true,
                    ..notice("", t!("worktree.kept", branch = worktree.branch))
                })
                .await;
            }
        }
        Ok(())
    }
}
