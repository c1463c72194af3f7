//! A pane as the board and the commands see it.

use std::sync::Arc;

use pane_parser::State;

use super::memory::Work;
use crate::engine::Look;
use crate::engine::pane::Pane;

#[derive(Clone)]
pub struct Overview {
    pub look: Arc<Look>,
    pub badge: Badge,
    pub is_agent: bool,
    pub is_muted: bool,
    pub queued: usize,
    /// The key of its open card.
    pub ask: Option<String>,
}

/// The most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Badge {
    NeedsInput,
    Unread,
    Unreachable,
    Running,
    Idle,
}

impl Pane {
    pub fn overview(&self) -> Overview {
        let memory = &self.session.memory;
        let badge = match self.look.reading.state {
            _ if self.is_unreachable => Badge::Unreachable,
            _ if self.is_asking() => Badge::NeedsInput,
            State::Working => Badge::Running,
            _ if memory.work > Work::Perhaps => Badge::Running,
            _ if memory.is_unread => Badge::Unread,
            _ => Badge::Idle,
        };
        Overview {
            look: self.look.clone(),
            badge,
            is_agent: memory.is_agent,
            is_muted: memory.is_muted,
            queued: memory.queue.len(),
            ask: self.ask.as_ref().map(|ask| ask.card.key.clone()),
        }
    }
}
