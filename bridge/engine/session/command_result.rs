//! Sends people the result of one of the agent's own commands, such as `/context` or `/compact`.
//!
//! The result is in the transcript, above the input box, or on a panel that must be closed again.

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use rust_i18n::t;

use super::agent::Agent;
use super::turn::has_lasted;
use super::typing::Typing;
use crate::context::Context;
use crate::conversation::ItemKind;
use crate::model::{QueuedInput, Readers, Task};
use crate::terminal::Snapshot;

/// A panel may fill itself in. It is read once it has stood still for this long, or once it has
/// been open for the longer time.
const PANEL_SETTLE_TIME: Duration = Duration::from_millis(700);
const PANEL_TIMEOUT: Duration = Duration::from_secs(4);

pub struct RunningCommand {
    /// The command's first word. Its arguments may be long, or secret.
    name: String,
    service: String,
    /// The time of the last key in the pane, and the agent's last words, before the command.
    typed_at: i64,
    earlier: Option<pane_parser::Turn>,
    panel: Option<Panel>,
    is_told: bool,
}

struct Panel {
    text: String,
    opened: Duration,
    changed: Duration,
}

impl RunningCommand {
    /// Gives `None` unless the task is a command. `before` shows the pane before it was typed.
    pub fn of(queued: &QueuedInput, before: &Snapshot) -> Option<Self> {
        let Task::Command(text) = &queued.task else { return None };
        Some(RunningCommand {
            name: text.split_whitespace().next().unwrap_or("").to_owned(),
            service: queued.author.service.clone(),
            typed_at: before.status.typed_at,
            earlier: before.turn.clone(),
            panel: None,
            is_told: false,
        })
    }

    pub fn is_exit(&self) -> bool {
        ["/exit", "/quit"].contains(&self.name.as_str())
    }
}

impl Agent {
    /// Gives whether the screen shows a panel that panetap has caused, and is going to close. A
    /// person who has used the keyboard since may be reading it.
    pub fn awaits_panel(&self, snapshot: &Snapshot) -> bool {
        let is_due = |command: &RunningCommand| {
            !command.is_told && snapshot.status.typed_at <= command.typed_at
        };
        snapshot.reading.info_panel.is_some()
            && (self.running_command.as_ref().is_some_and(is_due) || self.typing.is_some())
    }

    pub fn close_panel(&mut self, snapshot: &Arc<Snapshot>, is_free: bool, context: &mut Context) {
        if !is_free || self.typing.is_some() || !self.awaits_panel(snapshot) {
            return;
        }
        let Some((command, text)) =
            self.running_command.as_mut().zip(snapshot.reading.info_panel.as_ref())
        else {
            return;
        };
        let now = snapshot.taken;
        let panel =
            command.panel.get_or_insert(Panel { text: String::new(), opened: now, changed: now });
        if panel.text != *text {
            panel.text.clone_from(text);
            panel.changed = now;
        }
        if has_lasted(snapshot, panel.changed, PANEL_SETTLE_TIME, context)
            || now >= panel.opened + PANEL_TIMEOUT
        {
            self.send_result(text.clone(), false, context);
            self.typing = Some(Typing::close_panel(snapshot, context.now));
            self.go_on_typing(snapshot, true, context);
        }
    }

    /// Sends what the command has printed, now that the agent is at rest again.
    pub fn tell_command_result(&mut self, snapshot: &Snapshot, context: &mut Context) {
        let Some(command) = &self.running_command else { return };
        let since = self.saved.rested_at.unwrap_or(i64::MAX);
        let recorded = || self.conversation().into_iter().flat_map(|own| own.items_since(since));
        let is_compacted = recorded().any(|item| item.kind == ItemKind::Compacted);
        let printed = recorded().rfind(|item| item.kind == ItemKind::CommandOutput);
        // The banner of a cleared conversation is all that stands above the box, and is no result.
        let shown = snapshot.turn.as_ref().filter(|turn| {
            let earlier = command.earlier.as_ref();
            earlier.is_none_or(|earlier| {
                earlier.text != turn.text || turn.is_whole && !earlier.is_whole
            }) && (!turn.is_cut || command.name != "/clear")
        });
        let output = printed.map(|item| &item.text).or(shown.map(|turn| &turn.text));
        let output = output.filter(|_| !is_compacted).cloned().unwrap_or_default();
        self.send_result(output, is_compacted, context);
    }

    fn send_result(&mut self, output: String, is_compacted: bool, context: &mut Context) {
        let Some(command) = self.running_command.as_mut().filter(|own| !own.is_told) else {
            return;
        };
        command.is_told = true;
        let title =
            t!(if is_compacted { "result.compacted" } else { "result.title" }, name = command.name);
        let service = command.service.clone();
        let holds_message = !output.is_empty() && self.hold_answers(&output, context.now.unix);
        let card = Card {
            notes: holds_message.then(|| t!("reply.holds_message").into()).into_iter().collect(),
            body: output,
            is_silent: true,
            ..self.saved.card(title, context)
        };
        context.tell(card, Readers::Only(service), None);
    }
}
