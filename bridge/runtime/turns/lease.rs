//! Who is writing to a checkout. A turn holds its lease, and so does an agent that is only seen
//! to work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bots::Card;
use rust_i18n::t;
use tokio::task::spawn_blocking;

use super::Turns;
use crate::clock;
use crate::engine::{Badge, Origin, Overview};
use crate::jobs::{Folder, Plan, session_name};
use crate::turns::worktree::{Worktree, overlap};
use crate::turns::{repository_of, top_of};

/// A headless job is given this long to begin its turn.
const RESERVED: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Leases {
    /// Until when, on the steady clock.
    reserved: BTreeMap<PathBuf, Duration>,
    /// Pairs of sessions.
    warned: BTreeSet<[String; 2]>,
}

impl Turns {
    /// Moves the plan to a new worktree if a turn holds its checkout, and then gives a line that says
    /// so. With `will_write`, its own turn is about to begin.
    pub async fn place(
        &self,
        plan: &mut Plan,
        folder: &Folder,
        will_write: bool,
    ) -> Result<Option<String>> {
        let dir = Path::new(&plan.dir).canonicalize()?;
        let Some(top) = repository_of(&dir) else {
            return Ok(None);
        };
        let (now, sessions) = (clock::now().steady, self.hub.sessions().await);
        let is_reserved = self.state().leases.reserved.get(&top).is_some_and(|until| now < *until);
        if !is_reserved && self.holders(&top, &sessions).is_empty() {
            self.state().leases.reserved.extend(will_write.then_some((top, now + RESERVED)));
            return Ok(None);
        }
        let (session, to_copy) = (session_name(plan, folder), self.config.worktrees.copy.0.clone());
        let made = spawn_blocking(move || Worktree::make(&top, &dir, &session, &to_copy)).await?;
        let (worktree, dir) = made.with_context(|| t!("worktree.failed").into_owned())?;
        self.store.save_worktree(&worktree).await?;
        self.state().upkeep.has_new_worktree = true;
        plan.dir = dir.into();
        Ok(Some(self.masker.mask(&t!(
            "worktree.made",
            path = worktree.path.display(),
            branch = worktree.branch
        ))))
    }

    /// Their headings, by session. A submodule or a nested repository counts with the one around it.
    pub(super) fn holders(&self, top: &Path, sessions: &[Overview]) -> BTreeMap<String, String> {
        let state = self.state();
        let in_turn = state
            .current
            .values()
            .filter(|turn| turn.is_open && overlap(&turn.top, top) && top_of(&turn.top).is_ok());
        let in_turn = in_turn.map(|turn| (turn.topic.key.clone(), turn.heading.clone()));
        let at_work = sessions.iter().filter(|session| {
            is_busy(session) && checkout_of(session).is_some_and(|own| overlap(&own, top))
        });
        at_work
            .map(|session| (session.look.pane.key(), self.masker.mask(&session.look.heading())))
            .chain(in_turn)
            .collect()
    }

    /// Marks the turns that overlap, and warns once of each pair of agents that share a checkout.
    pub(super) async fn note_company(&self, sessions: &[Overview]) {
        let mut tops: BTreeSet<PathBuf> =
            sessions.iter().filter(|session| is_busy(session)).filter_map(checkout_of).collect();
        tops.extend(
            self.state().current.values().filter(|turn| turn.is_open).map(|turn| turn.top.clone()),
        );
        let (mut marked, mut warnings) = (Vec::new(), Vec::new());
        for top in &tops {
            let holders = self.holders(top, sessions);
            let is_there = |session: &&Overview| {
                session.is_agent
                    && session.look.status.origin != Origin::Run
                    && checkout_of(session).as_ref() == Some(top)
            };
            let present: Vec<&Overview> = sessions.iter().filter(is_there).collect();
            let mut state = self.state();
            for turn in state.current.values_mut().filter(|turn| turn.is_open && turn.top == *top) {
                let (known, own) = (turn.company.len(), turn.topic.key.clone());
                turn.company.extend(
                    holders
                        .iter()
                        .filter(|(key, _)| **key != own)
                        .map(|(_, heading)| heading.clone()),
                );
                marked.extend((turn.company.len() > known).then(|| turn.clone()));
            }
            for (index, later) in present.iter().enumerate() {
                let is_new = |earlier: &&&Overview| {
                    state.leases.warned.insert([earlier.look.pane.key(), later.look.pane.key()])
                };
                let others: Vec<String> = present[..index]
                    .iter()
                    .filter(is_new)
                    .map(|other| other.look.heading())
                    .collect();
                warnings.extend((!others.is_empty()).then(|| self.warning(later, &others)));
            }
            if state.current.values().any(|turn| turn.is_open && turn.top == *top) {
                state.leases.reserved.remove(top);
            }
        }
        for turn in marked {
            self.save(&turn).await;
        }
        for card in warnings {
            self.announce(card).await;
        }
    }

    fn warning(&self, session: &Overview, others: &[String]) -> Card {
        let notes = others.iter().map(|other| self.masker.mask(other)).collect();
        Card { notes, ..session.look.notice(t!("worktree.shared"), &self.masker) }
    }
}

pub(super) fn is_busy(session: &Overview) -> bool {
    session.is_agent && matches!(session.badge, Badge::Running | Badge::NeedsInput)
}

fn checkout_of(session: &Overview) -> Option<PathBuf> {
    top_of(session.look.local_folder()?).ok()
}
