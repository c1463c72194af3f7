//! Tells people of an agent that has ended in the middle of a turn.

use std::time::Duration;

use bots::Card;
use rust_i18n::t;

use super::agent::Agent;
use super::command_result::RunningCommand;
use crate::command::Command;
use crate::context::Context;
use crate::effects::TurnEnd;
use crate::model::{Readers, SavedSession, TurnState};
use crate::terminal::Snapshot;
use crate::time::Now;

/// Whoever has pressed a key this shortly before the end has most likely ended the agent.
const OWN_DOING_SECONDS: i64 = 3;
/// A pane that is being closed is gone within this time.
const CLOSING_TIME: Duration = Duration::from_secs(30);

impl Agent {
    pub fn expect_end(&mut self, now: Now) {
        self.closed_at = Some(now.steady);
    }

    pub fn is_being_closed(&self, now: Now) -> bool {
        self.closed_at.is_some_and(|at| now.steady < at + CLOSING_TIME)
    }

    /// Handles the end of the agent. `snapshot` is the last one of its pane.
    pub fn exit(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let is_expected = self.has_rested(context.now.steady) && !self.has_waited_for_subagents()
            || self.hook_result.is_some()
            || self.running_command.as_ref().is_some_and(RunningCommand::is_exit)
            || self.is_being_closed(context.now)
            || self.saved.is_run;
        let has_died =
            (self.is_in_turn() || self.has_open_turn() && snapshot.is_headless()) && !is_expected;
        self.end_turn(TurnEnd::Exited, context);
        self.saved.turn = TurnState::None;
        if has_died {
            let last_rows = snapshot.last_rows(&context.policy.masker);
            let is_silent = snapshot.untouched_for() <= OWN_DOING_SECONDS;
            self.saved.tell_death(last_rows, is_silent, context);
        }
    }
}

impl SavedSession {
    pub(crate) fn tell_death(&mut self, last_rows: String, is_silent: bool, context: &mut Context) {
        // This card is also the one that ends a watch.
        let is_watched = std::mem::take(&mut self.is_watched);
        let mut card = Card {
            body: last_rows,
            is_silent: (is_silent || self.is_muted) && !is_watched,
            ..self.card(t!("session.died"), context)
        };
        let command = match &self.conversation {
            Some(id) => Command::Reopen(id.clone()),
            None => Command::Continue(String::new()),
        };
        card.buttons.push(command.button(t!("button.continue")));
        context.effects.changes.unfinished.extend(self.conversation.clone());
        context.tell(card, Readers::Everyone, None);
    }
}
