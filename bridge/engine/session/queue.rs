//! Tasks wait until the agent is at rest at an empty input box, and nobody is typing there. A
//! message that a person has made urgent does not wait for the rest.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{State, as_message};
use rust_i18n::t;

use super::agent::{Agent, PaneUse};
use super::saved::digest;
use super::typing::Typing;
use crate::context::Context;
use crate::model::{InputStatus, QueuedInput, Task};
use crate::refusal::Refusal;
use crate::terminal::Snapshot;
use crate::wording::mode_name;

const MAX_MESSAGE_CHARS: usize = 16_000;
const MAX_QUEUED: usize = 20;
const REMEMBERED_KEYS: usize = 50;
/// A pause between keys that is shorter than this is not the end of someone's typing.
const TYPING_SECONDS: i64 = 3;

pub fn check_text(task: &Task) -> Result<(), Refusal> {
    match task {
        Task::Message(text) | Task::Command(text) if text.chars().count() > MAX_MESSAGE_CHARS => {
            Err(Refusal::notice(t!("refusal.long_message", limit = MAX_MESSAGE_CHARS)))
        }
        Task::Message(text) if as_message(text).is_empty() => {
            Err(Refusal::notice(t!("refusal.needs_text")))
        }
        _ => Ok(()),
    }
}

impl Agent {
    pub fn enqueue(
        &mut self,
        mut queued: QueuedInput,
        snapshot: &Snapshot,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        check_text(&queued.task)?;
        self.hold_if_late(&mut queued);
        let (_, modes) = self.modes(snapshot);
        let saved = &mut self.saved;
        let refusal = match &queued.task {
            _ if saved.recent.contains(&queued.key) => return Ok(()),
            _ if saved.queue.len() >= MAX_QUEUED => {
                Some(t!("refusal.queue_full", limit = MAX_QUEUED))
            }
            Task::Mode(mode) if modes.is_some_and(|modes| !modes.contains(mode)) => {
                Some(t!("refusal.no_such_mode", mode = mode_name(Some(*mode))))
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Refusal::notice(refusal));
        }
        saved.recent.push_front(queued.key.clone());
        saved.recent.truncate(REMEMBERED_KEYS);
        saved.is_unread = false;
        saved.is_followed = true;
        saved.queue.push_back(queued);
        context.capture_again(snapshot, Duration::ZERO);
        Ok(())
    }

    pub fn withdraw(&mut self, key: &str, context: &mut Context) -> Result<(), Refusal> {
        let queue = &mut self.saved.queue;
        let index = queue.iter().position(|queued| queued.key == key && !queued.has_begun);
        let queued = index
            .and_then(|index| queue.remove(index))
            .ok_or_else(|| Refusal::notice(t!("refusal.not_queued")))?;
        self.saved.tell(&queued, InputStatus::Withdrawn, context);
        Ok(())
    }

    pub fn serve_queue(
        &mut self,
        snapshot: &Arc<Snapshot>,
        has_rested: bool,
        pane: PaneUse,
        context: &mut Context,
    ) {
        if self.saved.queue.is_empty() {
            return;
        }
        let input = snapshot.reading.input_box.as_ref();
        let draft = input.map(|input| input.text.as_str()).filter(|text| !text.is_empty());
        let is_own = draft.is_some_and(|text| self.saved.own_draft == Some(digest(text)));
        let takes_message = pane.is_free
            && snapshot.reading.state == State::Working
            && input.is_some_and(|input| input.takes_message_while_working)
            && draft.is_none();
        if snapshot.untouched_for() < TYPING_SECONDS {
            context.capture_again(snapshot, Duration::from_secs(1));
        } else if (has_rested || takes_message)
            && self.typing.is_none()
            && (is_own || draft.is_none())
            && self.bring_next_forward(!has_rested)
        {
            let first = &mut self.saved.queue[0];
            first.has_begun = !is_own;
            self.typing = Some(if is_own {
                Typing::clear(snapshot, context.now)
            } else {
                Typing::task(first.task.clone(), snapshot, context.now)
            });
            self.go_on_typing(snapshot, true, context);
        }
        let status = match &snapshot.reading.state {
            State::Prompt(_) => InputStatus::Asking,
            _ if pane.has_keypad => InputStatus::Keypad,
            _ if input.is_none() => InputStatus::NoBox,
            State::Idle if draft.is_some() && !is_own && self.typing.is_none() => {
                InputStatus::Draft
            }
            _ if takes_message => InputStatus::Working,
            _ => InputStatus::Busy,
        };
        // Frames without the input box come and go, and are not worth an edit of the card.
        let is_passing = status == InputStatus::NoBox && snapshot.reading.is_agent;
        let next = self.saved.queue.iter().find(|queued| !queued.is_held);
        let shown = next.and_then(|next| next.shown);
        self.tell_waiting(if is_passing { shown.unwrap_or(status) } else { status }, context);
    }

    pub fn tell_waiting(&mut self, status: InputStatus, context: &mut Context) {
        for index in 0..self.saved.queue.len() {
            let queued = &mut self.saved.queue[index];
            let is_message = matches!(queued.task, Task::Message(_));
            let status = match status {
                _ if queued.is_held => InputStatus::UnseenQuestion,
                InputStatus::Working | InputStatus::Busy if queued.is_urgent => InputStatus::Urgent,
                InputStatus::Working if !is_message => InputStatus::Busy,
                InputStatus::Urgent => InputStatus::Busy,
                status => status,
            };
            if queued.shown != Some(status) && !queued.has_begun {
                queued.shown = Some(status);
                queued.has_card = true;
                self.saved.tell(&self.saved.queue[index], status, context);
            }
        }
    }
}
