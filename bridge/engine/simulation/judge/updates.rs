//! The updates tell a listener a consistent story: whatever starts also ends, and only once.

use std::collections::BTreeSet;

use super::Judge;
use crate::effects::{SessionEvent, Update};

#[derive(Default)]
pub struct ListenedSession {
    is_in_turn: bool,
    asks: BTreeSet<String>,
}

impl Judge {
    pub(super) fn review_update(&mut self, update: &Update) {
        let Update::Session(id, event) = update else { return };
        let fits = match (event, self.sessions.get_mut(id)) {
            (SessionEvent::Started, None) => {
                self.sessions.insert(id.clone(), ListenedSession::default()).is_none()
            }
            (SessionEvent::Started, Some(_)) | (_, None) => false,
            (SessionEvent::Changed, Some(_)) => true,
            (SessionEvent::TurnStarted, Some(session)) => {
                !std::mem::replace(&mut session.is_in_turn, true)
            }
            (SessionEvent::TurnEnded(_), Some(session)) => std::mem::take(&mut session.is_in_turn),
            (SessionEvent::AskOpened(key), Some(session)) => session.asks.insert(key.clone()),
            (SessionEvent::AskClosed(key), Some(session)) => session.asks.remove(key),
            (SessionEvent::Ended, Some(_)) => {
                self.sessions.remove(id).is_some_and(|session| session.is_at_rest())
            }
        };
        self.require(fits, &format!("{event:?} does not follow from the updates before it"));
    }

    pub fn check_updates_at_rest(&self) {
        self.require(
            self.sessions.values().all(ListenedSession::is_at_rest),
            "the end of a turn or an ask was never published",
        );
    }
}

impl ListenedSession {
    fn is_at_rest(&self) -> bool {
        !self.is_in_turn && self.asks.is_empty()
    }
}
