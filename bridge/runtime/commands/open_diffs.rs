//! The diffs that can be paged through. They take up memory, so few are kept, and not for long.

use std::path::PathBuf;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result};
use bots::Card;
use engine::Location;
use engine::model::Place;
use engine::scope::Can;
use rust_i18n::t;
use tokio::time::sleep;

use super::pager::Pager;
use super::{Caller, Commands};
use crate::clock;

const MAX_IDLE_SECONDS: i64 = 3600;
const MAX_OPEN: usize = 5;
const CHECK_INTERVAL: Duration = Duration::from_secs(60);

/// The open diffs, oldest first.
pub type OpenDiffs = Vec<OpenDiff>;

#[derive(Clone)]
pub struct OpenDiff {
    pub pager: Arc<Pager>,
    pub checkout_root: PathBuf,
    pub service: String,
    used_at: i64,
}

impl OpenDiff {
    fn closed_card(&self) -> Card {
        Card { open: false, notes: vec![t!("diff.closed").into()], ..self.pager.card.clone() }
    }
}

impl Commands {
    pub(super) async fn keep_diff(&self, pager: Pager, checkout_root: PathBuf, caller: &Caller) {
        let service = caller.actor.author.service.clone();
        let diff =
            OpenDiff { pager: Arc::new(pager), checkout_root, service, used_at: clock::now().unix };
        // A restart forgets the diff, so its card must then lose its buttons.
        self.handles.publisher.keep(&diff.service, diff.closed_card(), &caller.place).await;
        self.diffs().push(diff);
        self.close_old_diffs().await;
    }

    /// The open diff whose card has this key.
    pub(super) fn open_diff(&self, key: &str, caller: &Caller) -> Result<OpenDiff> {
        let mut diffs = self.diffs();
        let diff = diffs.iter_mut().find(|diff| diff.pager.card.key == key);
        let diff = diff.with_context(|| t!("diff.closed").into_owned())?;
        caller.actor.scope.require(Can::View, Some(&Location::local(&diff.checkout_root)))?;
        diff.used_at = clock::now().unix;
        Ok(diff.clone())
    }

    pub async fn close_idle_diffs(self: Arc<Self>) {
        loop {
            sleep(CHECK_INTERVAL).await;
            self.close_old_diffs().await;
        }
    }

    async fn close_old_diffs(&self) {
        let old: Vec<OpenDiff> = {
            let mut diffs = self.diffs();
            let now = clock::now().unix;
            let mut old: Vec<OpenDiff> = diffs
                .extract_if(.., |diff| (now - diff.used_at).abs() > MAX_IDLE_SECONDS)
                .collect();
            let excess = diffs.len().saturating_sub(MAX_OPEN);
            old.extend(diffs.drain(..excess));
            old
        };
        for diff in old {
            self.handles.publisher.tell(&diff.service, diff.closed_card(), &Place::Own).await;
        }
    }

    fn diffs(&self) -> MutexGuard<'_, OpenDiffs> {
        self.diffs.lock().expect("no panic holds it")
    }
}
