//! Tasks wait until the agent is at rest at an empty input box, and nobody is typing there.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{State, as_message};
use rust_i18n::t;

use super::Session;
use super::cards::Fate;
use super::errand::Errand;
use super::memory::{Queued, Task, digest};
use crate::engine::{Look, Refusal, Turn};
use crate::wording::mode_name;

const MAX_MESSAGE_CHARS: usize = 16_000;
const MAX_QUEUED: usize = 20;
const REMEMBERED_KEYS: usize = 50;
/// A pause between keys that is shorter than this is not the end of someone's typing.
const TYPING_SECONDS: i64 = 3;

pub(super) fn check_text(task: &Task) -> Result<(), Refusal> {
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

impl Session {
    pub(super) fn enqueue(
        &mut self,
        mut queued: Queued,
        look: &Look,
        turn: &mut Turn,
    ) -> Result<(), Refusal> {
        check_text(&queued.task)?;
        self.hold_if_late(&mut queued);
        let (_, modes) = self.modes(look);
        let memory = &mut self.memory;
        let refusal = match &queued.task {
            _ if memory.recent.contains(&queued.key) => return Ok(()),
            _ if memory.queue.len() >= MAX_QUEUED => {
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
        memory.recent.push_front(queued.key.clone());
        memory.recent.truncate(REMEMBERED_KEYS);
        (memory.is_unread, memory.is_followed) = (false, true);
        memory.queue.push_back(queued);
        turn.look_again(look, Duration::ZERO);
        Ok(())
    }

    pub(super) fn withdraw(&mut self, key: &str, turn: &mut Turn) -> Result<(), Refusal> {
        let queue = &mut self.memory.queue;
        let index = queue.iter().position(|queued| queued.key == key && !queued.has_begun);
        let queued = index
            .and_then(|index| queue.remove(index))
            .ok_or_else(|| Refusal::notice(t!("refusal.not_queued")))?;
        self.memory.tell(&queued, Fate::Withdrawn, turn);
        Ok(())
    }

    pub(super) fn serve_queue(
        &mut self,
        look: &Arc<Look>,
        has_rested: bool,
        has_keypad: bool,
        turn: &mut Turn,
    ) {
        if self.memory.queue.is_empty() {
            return;
        }
        let input = look.reading.input_box.as_ref();
        let draft = input.map(|input| input.text.as_str()).filter(|text| !text.is_empty());
        let is_own = draft.is_some_and(|text| self.memory.own_draft == Some(digest(text)));
        if look.untouched_for() < TYPING_SECONDS {
            turn.look_again(look, Duration::from_secs(1));
        } else if has_rested
            && self.errand.is_none()
            && (is_own || draft.is_none())
            && self.bring_next_forward()
        {
            let first = &mut self.memory.queue[0];
            first.has_begun = !is_own;
            self.errand = Some(if is_own {
                Errand::clear(look, turn.now)
            } else {
                Errand::task(first.task.clone(), look, turn.now)
            });
            self.run_errand(look, true, turn);
        }
        let fate = match &look.reading.state {
            State::Prompt(_) => Fate::Asking,
            _ if has_keypad => Fate::Keypad,
            _ if input.is_none() => Fate::NoBox,
            State::Idle if draft.is_some() && !is_own && self.errand.is_none() => Fate::Draft,
            _ => Fate::Busy,
        };
        // Frames without the box come and go, and are not worth an edit.
        let is_passing = fate == Fate::NoBox && look.reading.is_agent;
        self.tell_waiting(
            if is_passing {
                self.memory
                    .queue
                    .iter()
                    .find(|queued| !queued.is_held)
                    .and_then(|first| first.shown)
                    .unwrap_or(fate)
            } else {
                fate
            },
            turn,
        );
    }

    pub(super) fn tell_waiting(&mut self, fate: Fate, turn: &mut Turn) {
        for index in 0..self.memory.queue.len() {
            let queued = &mut self.memory.queue[index];
            let fate = if queued.is_held { Fate::UnseenQuestion } else { fate };
            if queued.shown != Some(fate) && !queued.has_begun {
                (queued.shown, queued.has_card) = (Some(fate), true);
                self.memory.tell(&self.memory.queue[index], fate, turn);
            }
        }
    }
}
