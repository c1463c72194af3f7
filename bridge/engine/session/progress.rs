//! Each turn has one silent card that follows its steps, and is edited in place.

use std::time::Duration;

use bots::{Card, Purpose};
use rust_i18n::t;

use super::agent::Agent;
use crate::command::{Command, Verb};
use crate::context::Context;
use crate::conversation::{Item, ItemKind, StepState, Todo, TodoState};
use crate::effects::TurnEnd;
use crate::model::{ProgressCard, Readers, SavedSession};
use crate::notice::notice;
use crate::terminal::Snapshot;
use crate::wording::{first_line, span};

/// A turn without a step gets its card after this long, so that a quick reply comes alone.
const FIRST_CARD_SECONDS: i64 = 3;
/// A service sends progress at most every 1.5 seconds. An edit that came sooner would wait for
/// this interval and then for the service's.
const EDIT_INTERVAL: Duration = Duration::from_millis(1550);
/// The time on the card moves on in steps of this size, so that it alone causes few edits.
const CLOCK_STEP_SECONDS: i64 = 10;
const SHOWN_STEPS: usize = 5;
const SHOWN_TODOS: usize = 6;
const SHOWN_SUBAGENTS: usize = 3;
const SAID_CHARS: usize = 160;
const TOOL_CHARS: usize = 40;

/// The progress card as it was last sent.
pub struct ShownProgress {
    card: Card,
    at: Duration,
}

impl Agent {
    pub fn has_progress_card(&self, key: &str) -> bool {
        self.saved.progress.as_ref().is_some_and(|progress| progress.key == key)
    }

    pub fn show_progress(&mut self, snapshot: &Snapshot, is_asking: bool, context: &mut Context) {
        if !self.is_in_turn() || !context.policy.shows_progress {
            // After a restart, only its driver can say that a headless agent's turn is over.
            if !self.has_open_turn() && (self.has_driver() || !snapshot.is_headless()) {
                self.end_progress(TurnEnd::Observed, context);
            }
            return;
        }
        // The reply is about to come, and closes the card. One of the agent's commands is no turn.
        let is_ending = self.rest.is_some() && !snapshot.waits_for_subagents();
        if is_ending || self.running_command.is_some() && self.steps().is_empty() {
            return;
        }
        let now = context.now;
        let progress = self.saved.progress.get_or_insert_with(|| ProgressCard {
            key: context.new_id(),
            started_at: now.unix,
            is_posted: false,
            is_in_chats: false,
        });
        let mut progress = progress.clone();
        let seconds = (now.unix - progress.started_at).max(0);
        if !progress.is_posted
            && (is_asking || self.steps().is_empty() && seconds < FIRST_CARD_SECONDS)
        {
            if !is_asking {
                context.capture_again(snapshot, Duration::from_secs(1));
            }
            return;
        }
        let is_watched = context.presence.is_at_pane(snapshot) && !self.saved.is_steered;
        progress.is_in_chats |= !is_watched && !self.saved.is_muted && !self.saved.is_run;
        progress.is_posted = true;
        let card = self.running_card(&progress, seconds, is_asking);
        let is_new_to_readers = self.saved.progress.as_ref() != Some(&progress);
        let wait = match &self.progress {
            Some(shown) if !is_new_to_readers && shown.card == card => None,
            Some(shown) if !is_new_to_readers => {
                Some((shown.at + EDIT_INTERVAL).saturating_sub(now.steady))
            }
            _ => Some(Duration::ZERO),
        };
        if wait == Some(Duration::ZERO) {
            context.tell(card.clone(), readers(&progress), None);
            self.progress = Some(ShownProgress { card, at: now.steady });
            self.saved.progress = Some(progress);
        }
        let tick = (!is_asking).then_some(Duration::from_secs(CLOCK_STEP_SECONDS as u64));
        if let Some(after) = wait.filter(|wait| !wait.is_zero()).or(tick) {
            context.capture_again(snapshot, after);
        }
    }

    pub fn end_progress(&mut self, how: TurnEnd, context: &mut Context) {
        self.progress = None;
        let Some(progress) = self.saved.progress.take() else { return };
        let time = span(context.now.unix - progress.started_at);
        let title = match how {
            TurnEnd::Reported | TurnEnd::Observed => t!("progress.done", time = time),
            TurnEnd::Stopped | TurnEnd::Exited => t!("progress.cut_short", time = time),
        };
        let body = step_lines(&self.steps(), false);
        self.saved.close_progress(&progress, self.with_count(&title), body, context);
    }

    fn running_card(&self, progress: &ProgressCard, seconds: i64, is_asking: bool) -> Card {
        let title = match seconds - seconds % CLOCK_STEP_SECONDS {
            _ if is_asking => t!("progress.asking"),
            0 => t!("progress.started"),
            seconds => t!("progress.working", time = span(seconds)),
        };
        let mut card = self.saved.progress_card(progress, self.with_count(&title));
        card.open = true;
        let mut steps = self.steps();
        if is_asking {
            // The prompt's own card has the call that waits, and the words before it.
            steps.retain(|step| !step.is_open() || step.starts_subagent());
        } else if let Some(said) = self.turn_items().rfind(|item| is_own_message(item)) {
            card.text = format!("💬 {}", first_line(&said.text, SAID_CHARS));
        }
        card.body = step_lines(&steps, true);
        let subagents = steps.iter().filter(|step| step.is_open() && step.starts_subagent());
        let line = |step: &&Item| t!("progress.subagent", name = step.text).into();
        card.notes.extend(subagents.rev().take(SHOWN_SUBAGENTS).map(line));
        card.notes.extend(todo_lines(self.conversation().map_or(&[], |own| &own.todos)));
        // On a screen, the key that stops a turn would answer the dialog.
        if !is_asking || self.has_driver() {
            let stop = Command::on(&self.session, Verb::Stop, &progress.key);
            card.buttons.push(stop.button(t!("button.stop")));
        }
        card
    }

    fn turn_items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        let since = self.saved.steps_since.or(self.saved.rested_at).unwrap_or(i64::MAX);
        self.conversation().into_iter().flat_map(move |own| own.items_since(since))
    }

    fn steps(&self) -> Vec<&Item> {
        self.turn_items().filter(|item| item.is_step()).collect()
    }

    fn with_count(&self, title: &str) -> String {
        match self.steps().len() {
            0 => title.to_owned(),
            count => format!("{title} · {}", t!("progress.steps", count = count)),
        }
    }
}

impl SavedSession {
    fn progress_card(&self, progress: &ProgressCard, title: String) -> Card {
        Card {
            key: progress.key.clone(),
            purpose: Purpose::Progress,
            topic: Some(self.topic.clone()),
            heading: self.heading.clone(),
            is_silent: true,
            ..notice(&progress.key, title)
        }
    }

    pub(super) fn close_progress(
        &self,
        progress: &ProgressCard,
        title: String,
        body: String,
        context: &mut Context,
    ) {
        if progress.is_posted {
            context.tell(
                Card { body, ..self.progress_card(progress, title) },
                readers(progress),
                None,
            );
        }
    }
}

fn readers(progress: &ProgressCard) -> Readers {
    if progress.is_in_chats { Readers::Everyone } else { Readers::Nobody }
}

fn is_own_message(item: &Item) -> bool {
    item.kind == ItemKind::Message && item.subagent.is_none()
}

fn step_lines(steps: &[&Item], is_running: bool) -> String {
    let line = |step: &&Item| {
        let ItemKind::Step { tool, state } = &step.kind else { return None };
        let mark = match state {
            StepState::Open { .. } if is_running => "▸",
            StepState::Done => "✓",
            StepState::Failed => "✗",
            StepState::Open { .. } | StepState::Unknown => "·",
        };
        let indent = if step.subagent.is_some() { "↳ " } else { "" };
        Some(format!("{indent}{mark} {} {}", first_line(tool, TOOL_CHARS), step.text))
    };
    let latest = &steps[steps.len().saturating_sub(SHOWN_STEPS)..];
    latest.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

/// Lists the todos from the last finished one on. A list that is all done is from an earlier task.
fn todo_lines(todos: &[Todo]) -> Vec<String> {
    let is_done = |todo: &&Todo| todo.state == TodoState::Completed;
    let Some(next) = todos.iter().position(|todo| !is_done(&todo)) else { return Vec::new() };
    let line = |todo: &Todo| {
        let mark = match todo.state {
            TodoState::Pending => "☐",
            TodoState::InProgress => "▸",
            TodoState::Completed => "☑",
        };
        format!("{mark} {}", todo.text)
    };
    let done = todos.iter().filter(is_done).count();
    let title = t!("progress.todos", done = done, count = todos.len()).into();
    let shown = todos.iter().skip(next.saturating_sub(1)).take(SHOWN_TODOS);
    [title].into_iter().chain(shown.map(line)).collect()
}
