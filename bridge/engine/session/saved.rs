//! What becomes of the queue of a session after a restart, and at its end.

use crate::context::Context;
use crate::ids::tag;
use crate::model::{InputStatus, QueuedInput, SavedSession};
use crate::terminal::PaneId;

impl SavedSession {
    /// After a restart, drops what could be sent twice or sent wrong.
    pub(crate) fn recover(&mut self, context: &mut Context) {
        for queued in std::mem::take(&mut self.queue) {
            match queued {
                QueuedInput { has_begun: true, .. } => {
                    self.tell(&queued, InputStatus::Unconfirmed, context)
                }
                QueuedInput { is_masked: true, .. } => {
                    self.tell(&queued, InputStatus::Masked, context)
                }
                _ => self.queue.push_back(queued),
            }
        }
    }

    /// Its pane has gone.
    pub(crate) fn end(self, pane: &PaneId, context: &mut Context) {
        if self != SavedSession::default() {
            context.effects.changes.sessions.insert(pane.clone(), None);
        }
        self.say_goodbye(context);
    }

    pub(crate) fn say_goodbye(self, context: &mut Context) {
        for queued in &self.queue {
            self.tell(
                queued,
                if queued.has_begun { InputStatus::Unconfirmed } else { InputStatus::Ended },
                context,
            );
        }
        if self.is_followed {
            self.tell_end(context);
        }
    }
}

/// The same however a terminal has wrapped the text.
pub fn digest(text: &str) -> String {
    tag(&pane_parser::as_drawn(text))
}
