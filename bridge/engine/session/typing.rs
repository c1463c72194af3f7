//! Types into an agent's input box: one guarded input, then a look at what it did.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, InputBox, Key, Mode, State, as_message};

use super::agent::Agent;
use super::finish::Ending;
use super::saved::digest;
use crate::context::Context;
use crate::effects::{Press, TurnEnd};
use crate::event::Typist;
use crate::model::{Author, InputStatus, SendResult, Task, TurnState, name_of};
use crate::terminal::Snapshot;
use crate::time::Now;

const NEXT_CAPTURE: Duration = Duration::from_millis(60);
/// An Enter right behind a paste is taken for part of it.
const BEFORE_ENTER: Duration = Duration::from_millis(300);
/// How long a screen must stand to be more than a frame in between.
const SETTLED: Duration = Duration::from_millis(700);
const INPUT_EFFECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A longer pause is a sleep or a stall, after which nobody expects a key.
const STALL_SECONDS: u64 = 30;
const MAX_ENTERS: usize = 3;
const MAX_MODES: usize = 8;
const MAX_STALE: usize = 60;

pub struct Typing {
    aim: Aim,
    /// The look that it began on.
    first: Arc<Snapshot>,
    /// The inputs that have been sent, each with the look that it was planned on.
    sent: Vec<(Input, Arc<Snapshot>)>,
    pressing: Option<(Input, Arc<Snapshot>)>,
    /// The time of its start, and then of the last input.
    since: Now,
    /// The state and the input box as last seen, and since when they have been so.
    seen: Option<(bool, Option<InputBox>, Duration)>,
    stale: usize,
}

enum Aim {
    /// The first in the queue.
    Task(Task),
    /// Takes our own text out of the box.
    Clear,
    Stop(Author),
}

enum Step {
    Send(Input),
    Wait,
    End(InputStatus),
    /// No input has been sent, and the moment has passed.
    Later,
}

impl Typing {
    pub fn task(task: Task, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Aim::Task(task), snapshot, now)
    }

    pub fn clear(snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Aim::Clear, snapshot, now)
    }

    pub fn stop(author: Author, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Aim::Stop(author), snapshot, now)
    }

    fn new(aim: Aim, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        // A task begins on a fresh look. A stop must wait for one.
        let steady = if matches!(aim, Aim::Stop(_)) { now.steady } else { snapshot.taken };
        let since = Now { steady, ..now };
        Typing {
            aim,
            first: snapshot.clone(),
            sent: Vec::new(),
            pressing: None,
            since,
            seen: None,
            stale: 0,
        }
    }

    fn step(&mut self, snapshot: &Snapshot, now: Now) -> Step {
        let Some(waited) = snapshot.taken.checked_sub(self.since.steady) else { return Step::Wait };
        let (is_idle, input) = (snapshot.reading.state == State::Idle, &snapshot.reading.input_box);
        self.seen.take_if(|(was_idle, old, _)| (*was_idle, &*old) != (is_idle, input));
        let still = snapshot
            .taken
            .saturating_sub(self.seen.get_or_insert((is_idle, input.clone(), snapshot.taken)).2);
        let step = match &self.aim {
            Aim::Task(Task::Mode(mode)) => self.next_mode(*mode, snapshot),
            Aim::Task(task) => self.next_for_text(task, snapshot, still),
            Aim::Clear => self.next_to_clear(snapshot),
            Aim::Stop(_) => self.next_to_stop(snapshot, still),
        };
        let is_touched = snapshot.status.typed_at > self.first.status.typed_at;
        let has_stalled = now.unix.abs_diff(self.since.unix) > STALL_SECONDS;
        match step {
            Step::Send(_) if is_touched || has_stalled || self.stale > MAX_STALE => {
                self.give_up(snapshot)
            }
            // They may have emptied the box themselves.
            Step::End(InputStatus::Submitted) if is_touched && is_idle => {
                Step::End(InputStatus::Unconfirmed)
            }
            Step::Wait if waited > INPUT_EFFECT_TIMEOUT => self.give_up(snapshot),
            step => step,
        }
    }

    fn give_up(&self, snapshot: &Snapshot) -> Step {
        let input = snapshot.reading.input_box.as_ref();
        Step::End(match self.aim {
            Aim::Stop(_) => InputStatus::NotStopped,
            Aim::Clear => return Step::Later,
            Aim::Task(Task::Mode(_)) => InputStatus::OtherMode(snapshot.mode()),
            Aim::Task(_) if self.sent.is_empty() => return Step::Later,
            Aim::Task(_) if self.sent.len() == 1 || input.is_some() => InputStatus::Unsubmitted,
            Aim::Task(_) => InputStatus::Unconfirmed,
        })
    }

    fn next_for_text(&self, task: &Task, snapshot: &Snapshot, still: Duration) -> Step {
        let input = snapshot.reading.input_box.as_ref();
        let (pasted, enters) = match (&self.sent[..], ready(snapshot), task) {
            ([(Input::Paste(pasted), _), enters @ ..], ..) => (pasted, enters),
            (_, Some(_), Task::Message(text)) => return Step::Send(Input::Paste(as_message(text))),
            (_, Some(input), Task::Command(text)) if input.has_stray_text(text) => {
                return Step::End(InputStatus::StrayText);
            }
            (_, Some(input), Task::Command(text)) => {
                return Step::Send(Input::Paste(input.command(text)));
            }
            _ => return Step::Later,
        };
        let held = input.filter(|input| !input.text.is_empty() && input.holds(pasted));
        let Some((_, before)) = enters.last() else {
            return if held.is_some() && still >= BEFORE_ENTER {
                Step::Send(Input::Key(Key::Enter))
            } else {
                Step::Wait
            };
        };
        // On a busy machine an Enter can still become a new line, and the box then shows that.
        let rows_before = before.reading.input_box.as_ref().map_or(0, |input| input.rows.len());
        let has_new_line = held.is_some_and(|input| input.rows.len() > rows_before);
        match (input, &snapshot.reading.state) {
            (Some(input), _) if input.text.is_empty() => Step::End(InputStatus::Submitted),
            (None, State::Prompt(_)) => Step::End(InputStatus::Submitted),
            // A command may open a panel in the box's place.
            (None, _) if matches!(task, Task::Command(_)) && still >= SETTLED => {
                Step::End(InputStatus::Submitted)
            }
            _ if has_new_line && still >= SETTLED && enters.len() < MAX_ENTERS => {
                Step::Send(Input::Key(Key::Enter))
            }
            _ => Step::Wait,
        }
    }

    fn next_mode(&self, wanted: Mode, snapshot: &Snapshot) -> Step {
        let Some((input, mode)) = ready(snapshot).zip(snapshot.mode()) else { return Step::Wait };
        let has_come_round = !self.sent.is_empty() && Some(mode) == self.sent[0].1.mode();
        match input.mode_key {
            _ if mode == wanted => Step::End(InputStatus::InMode(mode)),
            _ if self.sent.last().is_some_and(|(_, before)| before.mode() == Some(mode)) => {
                Step::Wait
            }
            Some(key)
                if !has_come_round
                    && self.sent.len() < MAX_MODES
                    && input.modes.contains(&wanted) =>
            {
                Step::Send(Input::Key(key))
            }
            _ => Step::End(InputStatus::OtherMode(Some(mode))),
        }
    }

    fn next_to_clear(&self, snapshot: &Snapshot) -> Step {
        let input = snapshot.reading.input_box.as_ref();
        match input.and_then(|input| input.clear_key) {
            _ if !self.sent.is_empty() => ready(snapshot).map_or(Step::Wait, |_| Step::Later),
            Some(key) if snapshot.reading == self.first.reading => Step::Send(Input::Key(key)),
            _ => Step::Later,
        }
    }

    fn next_to_stop(&self, snapshot: &Snapshot, still: Duration) -> Step {
        let keys = snapshot.reading.input_box.as_ref().map_or(&[][..], |input| &input.stop_keys);
        match (&snapshot.reading.state, keys.get(self.sent.len())) {
            // At rest, the same key opens a dialog.
            (State::Idle, _) if self.sent.is_empty() => Step::End(InputStatus::NotWorking),
            (State::Idle, _) if still >= SETTLED => Step::End(InputStatus::Stopped),
            (State::Prompt(_), _) => Step::End(InputStatus::NotStopped),
            // Two in one read would be an escape sequence.
            (State::Working, Some(key)) if self.sent.is_empty() || still >= BEFORE_ENTER => {
                Step::Send(Input::Key(*key))
            }
            _ => Step::Wait,
        }
    }
}

/// The input box, if it is empty and the agent is at rest.
fn ready(snapshot: &Snapshot) -> Option<&InputBox> {
    snapshot
        .reading
        .input_box
        .as_ref()
        .filter(|input| input.text.is_empty() && snapshot.reading.state == State::Idle)
}

impl Agent {
    pub fn go_on_typing(&mut self, snapshot: &Arc<Snapshot>, is_free: bool, context: &mut Context) {
        let Some(typing) = self.typing.as_mut().filter(|typing| typing.pressing.is_none()) else {
            return;
        };
        match typing.step(snapshot, context.now) {
            Step::Send(input) if is_free => {
                match (&input, &typing.aim, &snapshot.reading.input_box) {
                    (Input::Paste(text), ..) => self.saved.own_draft = Some(digest(text)),
                    (Input::Key(Key::Enter), Aim::Task(_), Some(shown)) => {
                        self.saved.own_draft = Some(digest(&shown.text))
                    }
                    _ => {}
                }
                typing.pressing = Some((input.clone(), snapshot.clone()));
                context.effects.press = Some(Press {
                    snapshot: snapshot.clone(),
                    input,
                    typist: Typist::Message,
                    doubt: None,
                });
            }
            Step::Send(_) | Step::Wait => context.capture_again(snapshot, NEXT_CAPTURE),
            Step::End(status) => self.end_typing(Some(status), snapshot, context),
            Step::Later => self.end_typing(None, snapshot, context),
        }
    }

    pub fn key_sent(&mut self, result: SendResult, snapshot: &Snapshot, context: &mut Context) {
        let Some(typing) = self.typing.as_mut().filter(|typing| typing.pressing.is_some()) else {
            return;
        };
        match result {
            SendResult::Unknown | SendResult::Unread => return self.interrupt(snapshot, context),
            SendResult::Sent => {
                typing.sent.extend(typing.pressing.take());
                (typing.since, typing.seen, typing.stale) = (context.now, None, 0);
            }
            SendResult::Stale => (typing.pressing, typing.stale) = (None, typing.stale + 1),
            SendResult::NotStored => {
                typing.pressing = None;
                let status = if typing.sent.is_empty() {
                    InputStatus::NotStored
                } else {
                    InputStatus::Unconfirmed
                };
                self.end_typing(Some(status), snapshot, context);
            }
        }
        context.capture_again(snapshot, NEXT_CAPTURE);
        self.store(snapshot, context);
    }

    /// The pane can no longer be seen as it was.
    pub fn interrupt(&mut self, snapshot: &Snapshot, context: &mut Context) {
        if let Some(typing) = &self.typing {
            let has_begun = typing.pressing.is_some() || !typing.sent.is_empty();
            let status = if matches!(typing.aim, Aim::Stop(_)) {
                Some(InputStatus::NotStopped)
            } else {
                has_begun.then_some(InputStatus::Unconfirmed)
            };
            self.end_typing(status, snapshot, context);
            self.store(snapshot, context);
        }
    }

    /// Without a fate, its task stays in the queue.
    fn end_typing(
        &mut self,
        status: Option<InputStatus>,
        snapshot: &Snapshot,
        context: &mut Context,
    ) {
        let Some(typing) = self.typing.take() else { return };
        let saved = &mut self.saved;
        self.rest = None;
        let inputs = typing.sent.iter().chain(&typing.pressing);
        let keys = inputs.map(|(input, _)| name_of(input)).collect();
        match (typing.aim, status) {
            (Aim::Task(task), Some(status)) => {
                if status == InputStatus::Submitted {
                    let work = if matches!(task, Task::Message(_)) {
                        TurnState::Begun
                    } else {
                        TurnState::Perhaps
                    };
                    (saved.turn, saved.own_draft, saved.is_steered) = (work, None, true);
                }
                saved.finish_first(Ending { keys, status }, snapshot, context);
            }
            (Aim::Task(_), None) => {
                saved.queue.iter_mut().for_each(|queued| queued.has_begun = false)
            }
            (Aim::Clear, _) => saved.own_draft = None,
            (Aim::Stop(author), status) => {
                if status == Some(InputStatus::Stopped) {
                    saved.turn = TurnState::None;
                    // Claude Code puts a request that it has not yet answered back into the box.
                    let text = |snapshot: &Snapshot| {
                        snapshot.reading.input_box.as_ref().map(|input| input.text.clone())
                    };
                    let was_empty = text(&typing.sent[0].1).is_some_and(|text| text.is_empty());
                    let is_touched = snapshot.status.typed_at > typing.first.status.typed_at;
                    saved.own_draft = text(snapshot)
                        .filter(|_| was_empty && !is_touched)
                        .map(|text| digest(&text));
                }
                let status = status.unwrap_or(InputStatus::NotStopped);
                saved.finish_stop(author, Ending { keys, status }, snapshot, context);
                if status == InputStatus::Stopped {
                    self.end_turn(TurnEnd::Stopped, context);
                }
            }
        }
    }
}
