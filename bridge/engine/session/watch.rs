//! `/watch` rings once when the command in a pane has ended. For an agent, that is its turn.

use std::time::Duration;

use bots::Card;
use rust_i18n::t;

use super::agent::Agent;
use super::turn::has_lasted;
use crate::context::Context;
use crate::model::{Readers, SavedSession};
use crate::terminal::Snapshot;

/// Between two commands of one line, the shell has the terminal for a moment.
const PROMPT_TIME: Duration = Duration::from_millis(1000);

#[derive(Default)]
pub struct Watch {
    /// No snapshot has shown a command since the watch was asked for.
    has_seen_nothing: bool,
    /// Since when the pane has waited for its next command.
    idle_since: Option<Duration>,
}

impl Agent {
    pub fn set_watch(&mut self, is_on: bool, snapshot: &Snapshot) {
        self.saved.is_watched = is_on;
        self.saved.name_after(snapshot);
        let has_seen_nothing = !self.is_running_command(snapshot);
        self.watch = Watch { has_seen_nothing, idle_since: None };
    }

    pub fn is_running_command(&self, snapshot: &Snapshot) -> bool {
        let has_work = self.has_open_turn() || self.saved.queue.iter().any(|own| !own.is_held);
        has_work || !self.has_driver() && !snapshot.waits_for_command()
    }

    pub fn follow_watch(&mut self, snapshot: &Snapshot, is_asking: bool, context: &mut Context) {
        if !self.saved.is_watched {
            return;
        }
        self.saved.name_after(snapshot);
        if is_asking || self.is_running_command(snapshot) {
            self.watch = Watch::default();
            return;
        }
        let since = *self.watch.idle_since.get_or_insert(snapshot.taken);
        if has_lasted(snapshot, since, PROMPT_TIME, context) {
            let is_needless = self.watch.has_seen_nothing;
            let title = t!(if is_needless { "watch.nothing" } else { "watch.ended" });
            let body = snapshot.last_rows(&context.policy.masker);
            let card = Card { body, is_silent: is_needless, ..self.saved.card(title, context) };
            self.saved.is_watched = false;
            context.tell(card, Readers::Everyone, None);
        }
    }
}

impl SavedSession {
    /// Ends a watch whose pane has gone.
    pub(crate) fn end_watch(&mut self, last_rows: String, context: &mut Context) {
        if std::mem::take(&mut self.is_watched) {
            let card = Card { body: last_rows, ..self.card(t!("watch.gone"), context) };
            context.tell(card, Readers::Everyone, None);
        }
    }
}
