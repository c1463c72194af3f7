//! Begins and ends a turn, with a checkpoint each time, and reports what the turn has changed.

use std::path::Path;

use anyhow::Result;
use engine::model::{AgentEvent, Footer, SessionInfo};
use engine::new_key;
use engine::secrets::Masked;
use rust_i18n::t;

use super::{Checkpointer, cards};
use crate::checkpoints::{
    Attribution, Change, CheckpointOptions, CheckpointRepo, Head, TurnRecord, checkout_root_of,
};
use crate::clock;

impl Checkpointer {
    pub async fn begin(&self, info: &SessionInfo, folder: &Path, conversation: &str) {
        self.note_missed().await;
        // The turn has this fault until its checkpoint is taken, so that a crash leaves it marked.
        let turn = TurnRecord {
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
        let id = turn.id.clone();
        let checkout_root = turn.checkout_root.clone();
        let take = move |repo: &CheckpointRepo, terms: &CheckpointOptions| {
            let start = repo.checkpoint(terms)?;
            repo.keep(&id, &[&start.tree])?;
            Ok((start, Head::of(&checkout_root)))
        };
        let start = match checkout_root_of(folder) {
            Ok(_) => self.with_repo_in_time(&turn, take).await,
            Err(home) => Err(home),
        };
        let begun =
            self.state().current.get_mut(&session).filter(|own| own.id == turn.id).map(|turn| {
                turn.fault = start.as_ref().err().map(|error| self.masked_error(error));
                if let Ok((start, head)) = start {
                    turn.attribution = Some(Attribution::new(&start));
                    turn.start = start;
                    turn.head = head;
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

    /// Makes a turn that cannot be undone. Such a turn is stored too, so that `/undo` does not go
    /// on to the one before it.
    pub(super) fn without_checkpoint(
        &self,
        info: Option<&SessionInfo>,
        folder: &Path,
        fault: String,
    ) -> TurnRecord {
        TurnRecord {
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
            ..TurnRecord::default()
        }
    }

    pub async fn end(&self, info: &SessionInfo, folder: &Path, has_gone_on: bool) {
        self.note_missed().await;
        let turn = {
            let current = &mut self.state().current;
            let session = info.id.clone();
            let is_due = |turn: &TurnRecord| turn.is_open || turn.is_cut_short || has_gone_on;
            let unreported =
                || self.without_checkpoint(Some(info), folder, t!("turn.unreported").into());
            let turn = current.remove(&session).filter(is_due).unwrap_or_else(unreported);
            let turn = TurnRecord { is_open: false, is_cut_short: false, ..turn };
            current.insert(session, turn.clone());
            turn
        };
        let (turn, changes) = self.close(turn).await;
        if info.job.is_some() {
            self.announce_apart(&turn, &changes).await;
        } else if let Some(footer) = self.footer(&turn, &changes) {
            self.engine.report(&info.id, AgentEvent::FilesChanged(footer)).await;
        }
    }

    pub(super) async fn close(&self, mut turn: TurnRecord) -> (TurnRecord, Vec<Change>) {
        turn.is_open = false;
        let mut changes = Vec::new();
        if turn.fault.is_none() {
            match self.compare(turn.clone()).await {
                Ok((found, closed)) => {
                    changes = found;
                    turn = closed;
                }
                Err(error) => turn.fault = Some(self.masked_error(&error)),
            }
        }
        let mut stored = turn.clone();
        stored.start.keep_only_tree();
        stored.attribution.take_if(|_| stored.fault.is_some());
        self.save(&stored).await;
        self.state().upkeep.has_new_turn = true;
        (turn, changes)
    }

    async fn compare(&self, turn: TurnRecord) -> Result<(Vec<Change>, TurnRecord)> {
        let mut closed = turn.clone();
        let close = move |repo: &CheckpointRepo, terms: &CheckpointOptions| {
            let end = repo.checkpoint(terms)?;
            let new_bytes = end.new_bytes;
            let changes = closed.close(end, repo)?;
            repo.keep(&closed.id, &closed.trees())?;
            Ok((changes, closed, new_bytes))
        };
        let (changes, closed, new_bytes) = self.with_repo_in_time(&turn, close).await?;
        self.state().upkeep.new_bytes += new_bytes;
        Ok((changes, closed))
    }

    fn footer(&self, turn: &TurnRecord, changes: &[Change]) -> Option<Footer> {
        let has_news = turn.has_changes || turn.fault.is_some() && self.config.checkpoints.enabled;
        has_news.then(|| cards::footer(turn, changes))
    }

    /// Announces a turn's changes on a card of their own, when no reply announces the turn's end.
    pub(super) async fn announce_apart(&self, turn: &TurnRecord, changes: &[Change]) {
        if let Some(footer) = self.footer(turn, changes).filter(|_| turn.has_changes) {
            self.announce(footer.put_on(cards::about(turn, t!("turn.changed")))).await;
        }
    }
}
