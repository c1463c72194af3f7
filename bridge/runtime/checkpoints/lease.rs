//! Tracks who is writing to each checkout. An open turn holds its checkout's lease, and so does an
//! agent that is only seen to be working.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bots::Card;
use engine::model::pipeline::WORKTREE_PREFIX;
use engine::rules::OWN_FOLDER;
use engine::terminal::Origin;
use engine::{SessionId, SessionView};
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::Checkpointer;
use crate::checkpoints::worktree::{Worktree, overlap};
use crate::checkpoints::{TurnRecord, checkout_root_of, repository_of};
use crate::clock;
use crate::jobs::{RunFolder, RunPlan, session_name};

/// A headless job is given this long to begin its turn.
const RESERVATION_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Leases {
    /// The end of each checkout's reservation for a job, on the steady clock.
    reserved: BTreeMap<PathBuf, Duration>,
    /// The worktrees whose sessions are still being started.
    pub new_worktrees: BTreeSet<PathBuf>,
    /// The pairs of sessions that have been warned of each other.
    warned: BTreeSet<[SessionId; 2]>,
}

/// Keeps a new worktree from being cleaned up. Drop it once its session has a pane.
pub struct Reservation<'a> {
    checkpointer: &'a Checkpointer,
    path: PathBuf,
    /// A line that tells the person of the worktree.
    pub note: String,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut state = self.checkpointer.state();
        state.leases.new_worktrees.remove(&self.path);
        state.upkeep.has_new_worktree = true;
    }
}

impl Checkpointer {
    /// Moves the plan to a new worktree if a turn holds its checkout. `will_write` means that the
    /// plan's own turn is about to begin, so a free checkout is reserved for it.
    pub async fn place(
        &self,
        plan: &mut RunPlan,
        folder: &RunFolder,
        will_write: bool,
    ) -> Result<Option<Reservation<'_>>> {
        let dir = Path::new(&plan.dir).canonicalize()?;
        let Some(checkout_root) = repository_of(&dir) else {
            return Ok(None);
        };
        let now = clock::now().steady;
        let sessions = self.engine.sessions().await;
        let is_reserved =
            self.state().leases.reserved.get(&checkout_root).is_some_and(|until| now < *until);
        if !is_reserved && self.holders(&checkout_root, &sessions).is_empty() {
            let reservation = will_write.then_some((checkout_root, now + RESERVATION_TIME));
            self.state().leases.reserved.extend(reservation);
            return Ok(None);
        }
        let session = session_name(plan, folder);
        let to_copy = self.config.worktrees.copy.0.clone();
        let made = spawn_blocking(move || Worktree::make(&checkout_root, &dir, &session, &to_copy))
            .await?;
        let (worktree, dir) = made.with_context(|| t!("worktree.failed").into_owned())?;
        self.state().leases.new_worktrees.insert(worktree.path.clone());
        let note =
            t!("worktree.made", path = worktree.path.display(), branch = worktree.branch).into();
        let reservation = Reservation { checkpointer: self, path: worktree.path.clone(), note };
        self.store.save_worktree(&worktree).await?;
        plan.dir = dir.into();
        Ok(Some(reservation))
    }

    /// Gives the heading of each session that holds this checkout's lease. A submodule or a nested
    /// repository counts as part of the checkout around it.
    pub(super) fn holders(
        &self,
        checkout_root: &Path,
        sessions: &[SessionView],
    ) -> BTreeMap<SessionId, String> {
        let state = self.state();
        let in_turn = state.current.values().filter(|turn| {
            turn.is_open
                && overlap(&turn.checkout_root, checkout_root)
                && checkout_root_of(&turn.checkout_root).is_ok()
        });
        let in_turn = in_turn.map(|turn| (turn.session(), turn.heading.clone()));
        let at_work = sessions.iter().filter(|session| {
            session.is_busy()
                && checkout_of(session).is_some_and(|own| overlap(&own, checkout_root))
        });
        at_work
            .map(|session| (session.info.id.clone(), self.masker.mask(&session.info.heading())))
            .chain(in_turn)
            .collect()
    }

    /// Marks the turns that overlap, and warns once of each pair of agents that share a checkout.
    pub(super) async fn note_concurrent_sessions(&self, sessions: &[SessionView]) {
        let mut checkout_roots: BTreeSet<PathBuf> =
            sessions.iter().filter(|session| session.is_busy()).filter_map(checkout_of).collect();
        checkout_roots.extend(
            self.state()
                .current
                .values()
                .filter(|turn| turn.is_open)
                .map(|turn| turn.checkout_root.clone()),
        );
        let mut marked = Vec::new();
        let mut warnings = Vec::new();
        for checkout_root in &checkout_roots {
            let holders = self.holders(checkout_root, sessions);
            let is_there = |session: &&SessionView| {
                session.is_agent
                    && session.snapshot.status.origin != Origin::Run
                    && !is_of_pipeline(checkout_root)
                    && checkout_of(session).as_ref() == Some(checkout_root)
            };
            let present: Vec<&SessionView> = sessions.iter().filter(is_there).collect();
            let mut state = self.state();
            let is_open_here =
                |turn: &TurnRecord| turn.is_open && turn.checkout_root == *checkout_root;
            for turn in state.current.values_mut().filter(|turn| is_open_here(turn)) {
                let known = turn.concurrent_sessions.len();
                let own = turn.session();
                turn.concurrent_sessions.extend(
                    holders
                        .iter()
                        .filter(|(key, _)| **key != own)
                        .map(|(_, heading)| heading.clone()),
                );
                marked.extend((turn.concurrent_sessions.len() > known).then(|| turn.clone()));
            }
            for (index, later) in present.iter().enumerate() {
                let is_new = |earlier: &&&SessionView| {
                    state.leases.warned.insert([earlier.info.id.clone(), later.info.id.clone()])
                };
                let others: Vec<String> = present[..index]
                    .iter()
                    .filter(is_new)
                    .map(|other| other.info.heading())
                    .collect();
                warnings.extend((!others.is_empty()).then(|| self.warning(later, &others)));
            }
            if state.current.values().any(is_open_here) {
                state.leases.reserved.remove(checkout_root);
            }
        }
        for turn in marked {
            self.save(&turn).await;
        }
        for card in warnings {
            self.announce(card).await;
        }
    }

    fn warning(&self, session: &SessionView, others: &[String]) -> Card {
        let notes = others.to_vec();
        Card { notes, ..session.info.notice(t!("worktree.shared")) }
    }
}

/// The builder and the reviewer of a pipeline share its worktree, and take turns.
fn is_of_pipeline(checkout_root: &Path) -> bool {
    let name = checkout_root.file_name().and_then(|name| name.to_str()).unwrap_or("");
    name.starts_with(WORKTREE_PREFIX) && checkout_root.iter().any(|part| part == OWN_FOLDER)
}

fn checkout_of(session: &SessionView) -> Option<PathBuf> {
    checkout_root_of(session.info.location.local_path()?).ok()
}
