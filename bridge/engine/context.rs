//! What the handling of one event works with.

use std::time::Duration;

use rand::rngs::StdRng;

use crate::event::{Effects, Now};
use crate::rules::Irreversible;
use crate::secrets::Masker;
use crate::terminal::Snapshot;

/// Whoever has pressed a key in a pane within this many seconds is taken to be looking at it.
const PRESENT_SECONDS: i64 = 60;

/// What the handling of one event works with.
pub struct Context<'a> {
    pub now: Now,
    pub grace: Duration,
    pub masker: &'a Masker,
    pub irreversible: &'a Irreversible,
    pub random: &'a mut StdRng,
    pub effects: Effects,
}

impl Context<'_> {
    pub fn is_someone_at(&self, snapshot: &Snapshot) -> bool {
        !self.grace.is_zero() && snapshot.untouched_for() <= PRESENT_SECONDS
    }
}
