//! Types into an agent's input box: one guarded input, then a look at what it did.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, InputBox, Key, Mode, State, as_message};

use super::Session;
use super::cards::Fate;
use super::finish::Ending;
use super::memory::{Task, Work, digest};
use crate::engine::record::name_of;
use crate::engine::{Actor, Look, Now, Press, Pressed, Turn};

const NEXT_LOOK: Duration = Duration::from_millis(60);
/// An Enter right behind a paste is taken for part of it.
const BEFORE_ENTER: Duration = Duration::from_millis(300);
/// How long a screen must stand to be more than a frame in between.
const SETTLED: Duration = Duration::from_millis(700);
const PATIENCE: Duration = Duration::from_secs(10);
/// A longer pause is a sleep or a stall, after which nobody expects a key.
const STALL_SECONDS: u64 = 30;
const MAX_ENTERS: usize = 3;
const MAX_MODES: usize = 8;
const MAX_STALE: usize = 60;

pub(super) struct Errand {
    aim: Aim,
    /// The look that it began on.
    first: Arc<Look>,
    /// The inputs that have been sent, each with the look that it was planned on.
    sent: Vec<(Input, Arc<Look>)>,
    pressing: Option<(Input, Arc<Look>)>,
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
    Stop(Actor),
}

enum Step {
    Send(Input),
    Wait,
    End(Fate),
    /// No input has been sent, and the moment has passed.
    Later,
}

impl Errand {
    pub fn task(task: Task, look: &Arc<Look>, now: Now) -> Self {
        Errand::new(Aim::Task(task), look, now)
    }

    pub fn clear(look: &Arc<Look>, now: Now) -> Self {
        Errand::new(Aim::Clear, look, now)
    }

    pub fn stop(actor: Actor, look: &Arc<Look>, now: Now) -> Self {
        Errand::new(Aim::Stop(actor), look, now)
    }

    fn new(aim: Aim, look: &Arc<Look>, now: Now) -> Self {
        // A task begins on a fresh look. A stop must wait for one.
        let steady = if matches!(aim, Aim::Stop(_)) { now.steady } else { look.taken };
        let since = Now { steady, ..now };
        Errand {
            aim,
            first: look.clone(),
            sent: Vec::new(),
            pressing: None,
            since,
            seen: None,
            stale: 0,
        }
    }

    fn step(&mut self, look: &Look, now: Now) -> Step {
        let Some(waited) = look.taken.checked_sub(self.since.steady) else { return Step::Wait };
        let (is_idle, input) = (look.reading.state == State::Idle, &look.reading.input_box);
        self.seen.take_if(|(was_idle, old, _)| (*was_idle, &*old) != (is_idle, input));
        let still = look
            .taken
            .saturating_sub(self.seen.get_or_insert((is_idle, input.clone(), look.taken)).2);
        let step = match &self.aim {
            Aim::Task(Task::Mode(mode)) => self.next_mode(*mode, look),
            Aim::Task(task) => self.next_for_text(task, look, still),
            Aim::Clear => self.next_to_clear(look),
            Aim::Stop(_) => self.next_to_stop(look, still),
        };
        let is_touched = look.status.typed_at > self.first.status.typed_at;
        let has_stalled = now.unix.abs_diff(self.since.unix) > STALL_SECONDS;
        match step {
            Step::Send(_) if is_touched || has_stalled || self.stale > MAX_STALE => {
                self.give_up(look)
            }
            // They may have emptied the box themselves.
            Step::End(Fate::Submitted) if is_touched && is_idle => Step::End(Fate::Unconfirmed),
            Step::Wait if waited > PATIENCE => self.give_up(look),
            step => step,
        }
    }

    fn give_up(&self, look: &Look) -> Step {
        let input = look.reading.input_box.as_ref();
        Step::End(match self.aim {
            Aim::Stop(_) => Fate::NotStopped,
            Aim::Clear => return Step::Later,
            Aim::Task(Task::Mode(_)) => Fate::OtherMode(look.mode()),
            Aim::Task(_) if self.sent.is_empty() => return Step::Later,
            Aim::Task(_) if self.sent.len() == 1 || input.is_some() => Fate::Unsubmitted,
            Aim::Task(_) => Fate::Unconfirmed,
        })
    }

    fn next_for_text(&self, task: &Task, look: &Look, still: Duration) -> Step {
        let input = look.reading.input_box.as_ref();
        let (pasted, enters) = match (&self.sent[..], ready(look), task) {
            ([(Input::Paste(pasted), _), enters @ ..], ..) => (pasted, enters),
            (_, Some(_), Task::Message(text)) => return Step::Send(Input::Paste(as_message(text))),
            (_, Some(input), Task::Command(text)) if input.has_stray_text(text) => {
                return Step::End(Fate::StrayText);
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
        match (input, &look.reading.state) {
            (Some(input), _) if input.text.is_empty() => Step::End(Fate::Submitted),
            (None, State::Prompt(_)) => Step::End(Fate::Submitted),
            // A command may open a panel in the box's place.
            (None, _) if matches!(task, Task::Command(_)) && still >= SETTLED => {
                Step::End(Fate::Submitted)
            }
            _ if has_new_line && still >= SETTLED && enters.len() < MAX_ENTERS => {
                Step::Send(Input::Key(Key::Enter))
            }
            _ => Step::Wait,
        }
    }

    fn next_mode(&self, wanted: Mode, look: &Look) -> Step {
        let Some((input, mode)) = ready(look).zip(look.mode()) else { return Step::Wait };
        let has_come_round = !self.sent.is_empty() && Some(mode) == self.sent[0].1.mode();
        match input.mode_key {
            _ if mode == wanted => Step::End(Fate::InMode(mode)),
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
            _ => Step::End(Fate::OtherMode(Some(mode))),
        }
    }

    fn next_to_clear(&self, look: &Look) -> Step {
        let input = look.reading.input_box.as_ref();
        match input.and_then(|input| input.clear_key) {
            _ if !self.sent.is_empty() => ready(look).map_or(Step::Wait, |_| Step::Later),
            Some(key) if look.reading == self.first.reading => Step::Send(Input::Key(key)),
            _ => Step::Later,
        }
    }

    fn next_to_stop(&self, look: &Look, still: Duration) -> Step {
        let keys = look.reading.input_box.as_ref().map_or(&[][..], |input| &input.stop_keys);
        match (&look.reading.state, keys.get(self.sent.len())) {
            // At rest, the same key opens a dialog.
            (State::Idle, _) if self.sent.is_empty() => Step::End(Fate::NotWorking),
            (State::Idle, _) if still >= SETTLED => Step::End(Fate::Stopped),
            (State::Prompt(_), _) => Step::End(Fate::NotStopped),
            // Two in one read would be an escape sequence.
            (State::Working, Some(key)) if self.sent.is_empty() || still >= BEFORE_ENTER => {
                Step::Send(Input::Key(*key))
            }
            _ => Step::Wait,
        }
    }
}

/// The input box, if it is empty and the agent is at rest.
fn ready(look: &Look) -> Option<&InputBox> {
    look.reading
        .input_box
        .as_ref()
        .filter(|input| input.text.is_empty() && look.reading.state == State::Idle)
}

impl Session {
    pub fn is_pressing(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| errand.pressing.is_some())
    }

    pub(super) fn run_errand(&mut self, look: &Arc<Look>, is_free: bool, turn: &mut Turn) {
        let Some(errand) = self.errand.as_mut().filter(|errand| errand.pressing.is_none()) else {
            return;
        };
        match errand.step(look, turn.now) {
            Step::Send(input) if is_free => {
                match (&input, &errand.aim, &look.reading.input_box) {
                    (Input::Paste(text), ..) => self.memory.own_draft = Some(digest(text)),
                    (Input::Key(Key::Enter), Aim::Task(_), Some(shown)) => {
                        self.memory.own_draft = Some(digest(&shown.text))
                    }
                    _ => {}
                }
                errand.pressing = Some((input.clone(), look.clone()));
                turn.effects.press = Some(Press { look: look.clone(), input, doubt: None });
            }
            Step::Send(_) | Step::Wait => turn.look_again(look, NEXT_LOOK),
            Step::End(fate) => self.end_errand(Some(fate), look, turn),
            Step::Later => self.end_errand(None, look, turn),
        }
    }

    pub fn pressed(&mut self, result: Pressed, look: &Look, turn: &mut Turn) {
        let Some(errand) = &mut self.errand else { return };
        match result {
            Pressed::Unknown | Pressed::Unread => return self.interrupt(look, turn),
            Pressed::Sent => {
                errand.sent.extend(errand.pressing.take());
                (errand.since, errand.seen, errand.stale) = (turn.now, None, 0);
            }
            Pressed::Stale => (errand.pressing, errand.stale) = (None, errand.stale + 1),
            Pressed::NotStored => {
                errand.pressing = None;
                let fate = if errand.sent.is_empty() { Fate::NotStored } else { Fate::Unconfirmed };
                self.end_errand(Some(fate), look, turn);
            }
        }
        turn.look_again(look, NEXT_LOOK);
        self.store(look, turn);
    }

    /// The pane can no longer be seen as it was.
    pub fn interrupt(&mut self, look: &Look, turn: &mut Turn) {
        if let Some(errand) = &self.errand {
            let has_begun = errand.pressing.is_some() || !errand.sent.is_empty();
            let fate = if matches!(errand.aim, Aim::Stop(_)) {
                Some(Fate::NotStopped)
            } else {
                has_begun.then_some(Fate::Unconfirmed)
            };
            self.end_errand(fate, look, turn);
            self.store(look, turn);
        }
    }

    /// Without a fate, its task stays in the queue.
    fn end_errand(&mut self, fate: Option<Fate>, look: &Look, turn: &mut Turn) {
        let Some(errand) = self.errand.take() else { return };
        let memory = &mut self.memory;
        self.rest = None;
        let inputs = errand.sent.iter().chain(&errand.pressing);
        let keys = inputs.map(|(input, _)| name_of(input)).collect();
        match (errand.aim, fate) {
            (Aim::Task(task), Some(fate)) => {
                if fate == Fate::Submitted {
                    let work =
                        if matches!(task, Task::Message(_)) { Work::Begun } else { Work::Perhaps };
                    (memory.work, memory.own_draft, memory.is_steered) = (work, None, true);
                }
                memory.finish_first(Ending { keys, fate }, look, turn);
            }
            (Aim::Task(_), None) => {
                memory.queue.iter_mut().for_each(|queued| queued.has_begun = false)
            }
            (Aim::Clear, _) => memory.own_draft = None,
            (Aim::Stop(actor), fate) => {
                if fate == Some(Fate::Stopped) {
                    memory.work = Work::None;
                    // Claude Code puts a request that it has not yet answered back into the box.
                    let text = |look: &Look| {
                        look.reading.input_box.as_ref().map(|input| input.text.clone())
                    };
                    let was_empty = text(&errand.sent[0].1).is_some_and(|text| text.is_empty());
                    let is_touched = look.status.typed_at > errand.first.status.typed_at;
                    memory.own_draft =
                        text(look).filter(|_| was_empty && !is_touched).map(|text| digest(&text));
                }
                let fate = fate.unwrap_or(Fate::NotStopped);
                memory.finish_stop(actor, Ending { keys, fate }, look, turn);
            }
        }
    }
}
