//! Deals with the queue of a session after a restart, and at the session's end.

use rust_i18n::t;

use crate::context::Context;
use crate::ids::tag;
use crate::model::{InputStatus, QueuedInput, SavedSession, TurnState};
use crate::terminal::PaneId;

impl SavedSession {
    /// Drops the tasks that could be sent twice or sent wrong after a restart.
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

    pub(crate) fn is_in_turn(&self) -> bool {
        self.turn > TurnState::Perhaps || self.steps_since.is_some()
    }

    /// Ends the session, because its pane has gone.
    pub(crate) fn end(mut self, pane: &PaneId, context: &mut Context) {
        // Both are still set only if the pane has gone while the bridge was down.
        if let Some(progress) = &self.progress {
            self.close_progress(progress, t!("progress.over").into(), String::new(), context);
        }
        if self.is_in_turn() && !self.is_run {
            self.tell_death(String::new(), false, context);
        }
        self.end_watch(String::new(), context);
        if self != SavedSession::default() {
            context.effects.changes.sessions.insert(pane.clone(), None);
        }
        self.close_queue_and_thread(context);
    }

    pub(crate) fn close_queue_and_thread(self, context: &mut Context) {
        for queued in &self.queue {
            let status =
                if queued.has_begun { InputStatus::Unconfirmed } else { InputStatus::Ended };
            self.tell(queued, status, context);
        }
        if self.is_followed {
            self.tell_end(context);
        }
    }
}

/// Gives a digest that is the same however a terminal has wrapped the text.
pub fn digest(text: &str) -> String {
    tag(&pane_parser::as_drawn(text))
}
