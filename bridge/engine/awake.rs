//! Decides when the machine should be kept from idle sleep.

use std::collections::HashMap;
use std::time::Duration;

use crate::terminal::Origin;
use crate::views::{Badge, SessionView, WaitingAsk};

/// Tracks the reasons to stay awake. Each open card and each stretch of work counts for a limited
/// time, so that a forgotten one does not drain a battery.
pub struct Awake {
    limit: Duration,
    /// When each card or session began to count, on the steady clock, by its key.
    since: HashMap<String, Duration>,
}

impl Awake {
    pub fn new(limit: Duration) -> Self {
        Awake { limit, since: HashMap::new() }
    }

    pub fn is_needed(
        &mut self,
        sessions: &[SessionView],
        cards: &[WaitingAsk],
        now: Duration,
    ) -> bool {
        let is_at_work = |session: &&SessionView| {
            let is_run = session.snapshot.status.origin == Origin::Run;
            session.is_agent && session.badge == Badge::Running || is_run && session.card.is_none()
        };
        let work = sessions.iter().filter(is_at_work).map(|session| session.info.id.0.clone());
        let open_cards = cards.iter().filter(|card| !card.is_muted).map(|card| card.key.clone());
        let with_start = |key: String| {
            let since = self.since.get(&key).copied().unwrap_or(now);
            (key, since)
        };
        self.since = work.chain(open_cards).map(with_start).collect();
        self.since.values().any(|since| now < *since + self.limit)
    }
}
