//! What goes by the clock: turns that nobody has ended, old checkpoints, and spent worktrees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bots::Card;
use engine::command::notice;
use engine::terminal::PaneId;
use engine::{Badge, SessionView};
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::Checkpointer;
use super::lease::is_busy;
use crate::checkpoints::{CheckpointRepo, Turn};
use crate::clock;
use crate::store::Which;
use crate::tmux::{self, Fault, Server};

/// Of each checkout, undos included.
const KEPT_TURNS: usize = 20;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
/// No hook reports an interrupted turn's end. Its agent is at rest for this long instead.
const AT_REST: Duration = Duration::from_secs(2);
const CLEAN_UP: Duration = Duration::from_secs(600);
/// After a worktree's launch. A quick job is over before any tick has seen its pane.
const FIRST_CLEAN_UP: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Due {
    pub has_new_turn: bool,
    /// How much the checkpoints have read since their room was last measured.
    pub new_bytes: u64,
    /// The turns that cannot be taken up again, and so need no checkpoints but their first and last.
    pub finished: Vec<String>,
    pub has_new_worktree: bool,
    /// Since when the agent of each open turn has been at rest, by turn.
    resting: BTreeMap<String, Duration>,
    panes: BTreeSet<PaneId>,
    next_clean_up: Duration,
}

impl Checkpointer {
    /// Never runs while a session is being started, so a new worktree is in use by then.
    pub async fn tick(self: &Arc<Self>, sessions: &[SessionView]) {
        self.note_missed().await;
        self.follow_dialogs(sessions);
        self.note_concurrent_sessions(sessions).await;
        for turn in self.abandoned(sessions) {
            let turns = self.clone();
            tokio::spawn(async move {
                let (turn, changes) = turns.close(turn).await;
                turns.report_apart(&turn, &changes).await;
            });
        }
        let (prunes, measures, cleans_up) = {
            let (due, now) = (&mut self.state().upkeep, clock::now().steady);
            if std::mem::take(&mut due.has_new_worktree) {
                due.next_clean_up = now + FIRST_CLEAN_UP;
            }
            let is_time = now >= due.next_clean_up;
            if is_time {
                due.next_clean_up = now + CLEAN_UP;
            }
            let panes = sessions.iter().map(|session| session.snapshot.pane.clone()).collect();
            let has_ended = !std::mem::replace(&mut due.panes, panes).is_subset(&due.panes);
            let prunes = std::mem::take(&mut due.has_new_turn) || is_time;
            // Measuring reads the size of every stored file.
            let measures =
                is_time || prunes && due.new_bytes > self.config.checkpoints.budget() / 50;
            due.new_bytes *= u64::from(!measures);
            (prunes, measures, has_ended || is_time)
        };
        if prunes {
            let turns = self.clone();
            tokio::spawn(async move {
                turns
                    .prune(measures)
                    .await
                    .inspect_err(|error| tracing::warn!("cannot prune old turns: {error:#}"))
            });
        }
        if cleans_up && let Err(error) = self.clean_up().await {
            tracing::warn!("cannot clear up worktrees: {error:#}");
        }
    }

    /// The open turns whose agents are at rest or gone. They count as closed from here on.
    fn abandoned(&self, sessions: &[SessionView]) -> Vec<Turn> {
        let (state, now) = (&mut *self.state(), clock::now().steady);
        let session_of = |turn: &Turn| {
            sessions.iter().find(|session| session.snapshot.pane.key() == turn.topic.key)
        };
        let (mut resting, mut abandoned) = (BTreeMap::new(), Vec::new());
        for turn in state.current.values_mut().filter(|turn| turn.is_open) {
            if session_of(turn)
                .is_some_and(|session| is_busy(session) || session.badge == Badge::Unreachable)
            {
                continue;
            }
            let since = *resting
                .entry(turn.id.clone())
                .or_insert(*state.upkeep.resting.get(&turn.id).unwrap_or(&now));
            if now - since >= AT_REST {
                (turn.is_open, turn.is_cut_short) = (false, true);
                abandoned.push(turn.clone());
            }
        }
        state.upkeep.resting = resting;
        state.current.retain(|_, turn| turn.is_open || session_of(turn).is_some());
        abandoned
    }

    async fn prune(&self, measures: bool) -> Result<()> {
        let finished = std::mem::take(&mut self.state().upkeep.finished);
        let (mut counts, mut sessions, mut dropped) =
            (BTreeMap::new(), BTreeSet::new(), BTreeMap::<_, Vec<String>>::new());
        for turn in self.store.turns(Which::All).await? {
            // A session's latest stays, to show that it has hooks.
            let is_latest = sessions.insert(turn.topic.key.clone());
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
            // A turn without a checkpoint may have no vault.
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

    /// Drops the oldest turns of any checkout until the rest fit. A vault goes with its last turn.
    async fn keep_to_budget(&self) -> Result<()> {
        loop {
            let state_dir = self.state_dir.clone();
            if spawn_blocking(move || CheckpointRepo::room_of_all(&state_dir)).await?
                <= self.config.checkpoints.budget()
            {
                return Ok(());
            }
            let Some(Turn { id, checkout_root, .. }) =
                self.store.turns(Which::All).await?.into_iter().rfind(|turn| !turn.is_open)
            else {
                return Ok(());
            };
            let _lock = self.lock(&checkout_root).await;
            self.state().current.retain(|_, turn| turn.id != id);
            self.store.forget_turn(&id).await?;
            let is_last = self.store.turns(Which::Checkout(&checkout_root)).await?.is_empty();
            let free = move |repo: &CheckpointRepo| match is_last {
                true => repo.remove(),
                false => repo.forget(&id, &[]).and_then(|()| repo.prune()),
            };
            _ = self.with_repo(&checkout_root, free).await;
        }
    }

    async fn clean_up(&self) -> Result<()> {
        let worktrees = self.store.worktrees().await?;
        let mut panes = Vec::new();
        // Also the panes that are left out.
        for socket in self.config.sockets().into_iter().filter(|_| !worktrees.is_empty()) {
            match tmux::list(&Server::local(socket)).await {
                Err(Fault::Absent) => {}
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
                let body = self.masker.mask(&worktree.path.to_string_lossy());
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
