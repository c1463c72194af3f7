//! `/log`: the latest of the audit trail.

use anyhow::Result;
use bots::Card;
use rust_i18n::t;

use super::Desk;
use crate::command::notice;
use crate::scope::Scope;

const SHOWN: usize = 10;
/// Of each command or diff. `panetap log` has the rest.
const SHOWN_CHARS: usize = 120;

impl Desk {
    pub(super) async fn audit(&self, scope: &Scope) -> Result<Card> {
        let trail = self.store.trail(SHOWN, |folder| scope.covers(folder)).await?;
        let body =
            trail.iter().map(|entry| entry.describe(SHOWN_CHARS)).collect::<Vec<_>>().join("\n");
        Ok(Card {
            body,
            ..notice("", t!(if trail.is_empty() { "audit.empty" } else { "audit.title" }))
        })
    }
}
