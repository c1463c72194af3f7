//! Types into an agent's input box. Each step sends one guarded input, and checks its effect in the
//! next snapshot.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Input, InputBox, Key, Mode, State};

use crate::model::{Author, InputStatus, Task};
use crate::terminal::Snapshot;
use crate::time::Now;

pub(super) const NEXT_CAPTURE: Duration = Duration::from_millis(60);
/// An Enter right behind a paste is taken for part of it.
const KEY_DELAY: Duration = Duration::from_millis(300);
/// How long a screen must be unchanged to count as more than a passing frame.
const SETTLE_TIME: Duration = Duration::from_millis(700);
const IGNORED_ENTER_TIME: Duration = Duration::from_secs(3);
const INPUT_EFFECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A longer pause is a sleep or a stall, after which nobody expects a key.
const STALL_SECONDS: u64 = 30;
const MAX_MODES: usize = 8;
const MAX_STALE: usize = 60;

pub struct Typing {
    pub(super) goal: Goal,
    /// The message goes into a turn that is under way.
    pub(super) is_mid_turn: bool,
    /// The snapshot on which the typing began.
    pub(super) first: Arc<Snapshot>,
    /// The inputs that have been sent, each with the snapshot that it was planned on.
    pub(super) sent: Vec<(Input, Arc<Snapshot>)>,
    pub(super) pressing: Option<(Input, Arc<Snapshot>)>,
    /// The time of the start, and then of the last input.
    pub(super) since: Now,
    /// Whether the agent was idle and what its input box held when last seen, and since when.
    pub(super) seen: Option<(bool, Option<InputBox>, Duration)>,
    pub(super) stale: usize,
    /// Who has asked to stop the turn while the task that starts it was being typed.
    pub(super) then_stop: Option<Author>,
}

pub(super) enum Goal {
    /// Sends the first task in the queue.
    Task(Task),
    /// Closes the panel that one of the agent's commands has opened.
    ClosePanel,
    /// Takes our own text out of the box.
    Clear,
    Stop(Author),
}

pub(super) enum TypingStep {
    Send(Input),
    Wait,
    End(InputStatus),
    /// No input has been sent, and the moment has passed.
    Later,
}

impl Typing {
    pub fn task(task: Task, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        let is_mid_turn = snapshot.reading.state == State::Working;
        Typing { is_mid_turn, ..Typing::new(Goal::Task(task), snapshot, now) }
    }

    pub fn close_panel(snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Goal::ClosePanel, snapshot, now)
    }

    pub fn clear(snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Goal::Clear, snapshot, now)
    }

    pub fn stop(author: Author, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        Typing::new(Goal::Stop(author), snapshot, now)
    }

    fn new(goal: Goal, snapshot: &Arc<Snapshot>, now: Now) -> Self {
        // A task begins on a fresh snapshot. A stop must wait for one.
        let steady = if matches!(goal, Goal::Stop(_)) { now.steady } else { snapshot.taken };
        let since = Now { steady, ..now };
        Typing {
            goal,
            is_mid_turn: false,
            first: snapshot.clone(),
            sent: Vec::new(),
            pressing: None,
            since,
            seen: None,
            stale: 0,
            then_stop: None,
        }
    }

    pub(super) fn step(&mut self, snapshot: &Snapshot, now: Now) -> TypingStep {
        let Some(waited) = snapshot.taken.checked_sub(self.since.steady) else {
            return TypingStep::Wait;
        };
        let is_idle = snapshot.reading.state == State::Idle;
        let input = &snapshot.reading.input_box;
        self.seen.take_if(|(was_idle, old, _)| (*was_idle, &*old) != (is_idle, input));
        let (_, _, seen_since) = self.seen.get_or_insert((is_idle, input.clone(), snapshot.taken));
        let still = snapshot.taken.saturating_sub(*seen_since);
        let step = match &self.goal {
            Goal::Task(Task::Mode(mode)) => self.next_mode(*mode, snapshot),
            Goal::Task(task) => self.next_for_text(task, snapshot, still),
            Goal::ClosePanel => self.next_to_close(snapshot),
            Goal::Clear => self.next_to_clear(snapshot),
            Goal::Stop(_) => self.next_to_stop(snapshot, still),
        };
        let is_touched = snapshot.status.typed_at > self.first.status.typed_at;
        let has_stalled = now.unix.abs_diff(self.since.unix) > STALL_SECONDS;
        match step {
            TypingStep::Send(_) if is_touched || has_stalled || self.stale > MAX_STALE => {
                self.give_up(snapshot)
            }
            // The person at the keyboard may have emptied the box.
            TypingStep::End(InputStatus::Submitted) if is_touched && is_idle => {
                TypingStep::End(InputStatus::Unconfirmed)
            }
            TypingStep::Wait if waited > INPUT_EFFECT_TIMEOUT => self.give_up(snapshot),
            step => step,
        }
    }

    fn give_up(&self, snapshot: &Snapshot) -> TypingStep {
        // After an Enter, other text in the box may be a draft that was begun once ours had gone.
        let is_still_there = match (&self.sent[..], &snapshot.reading.input_box) {
            ([(Input::Paste(pasted), _), ..], Some(input)) => {
                !input.text.is_empty() && input.holds(pasted)
            }
            _ => false,
        };
        TypingStep::End(match self.goal {
            Goal::Stop(_) => InputStatus::NotStopped,
            Goal::Clear | Goal::ClosePanel => return TypingStep::Later,
            Goal::Task(Task::Mode(_)) => InputStatus::OtherMode(snapshot.mode()),
            Goal::Task(_) if self.sent.is_empty() => return TypingStep::Later,
            Goal::Task(_) if self.sent.len() == 1 || is_still_there => InputStatus::Unsubmitted,
            Goal::Task(_) => InputStatus::Unconfirmed,
        })
    }

    fn next_for_text(&self, task: &Task, snapshot: &Snapshot, still: Duration) -> TypingStep {
        let input = snapshot.reading.input_box.as_ref();
        let empty_box = match self.is_mid_turn {
            true => input.filter(|input| input.text.is_empty()),
            false => ready(snapshot),
        };
        let (pasted, start, enters) = match (&self.sent[..], empty_box, task) {
            ([(Input::Paste(pasted), start), enters @ ..], ..) => (pasted, start, enters),
            (_, Some(input), Task::Message(text)) => {
                return TypingStep::Send(Input::Paste(input.message(text)));
            }
            (_, Some(input), Task::Command(text)) if input.has_stray_text(text) => {
                return TypingStep::End(InputStatus::StrayText);
            }
            (_, Some(input), Task::Command(text)) => {
                return TypingStep::Send(Input::Paste(input.command(text)));
            }
            _ => return TypingStep::Later,
        };
        let held = input.filter(|input| !input.text.is_empty() && input.holds(pasted));
        // Only an empty box may show which of vim's modes it is in.
        let start = held.and(start.reading.input_box.as_ref());
        let next_key = start.and_then(|input| input.submit_keys.get(enters.len()));
        let send_next_key = next_key.map(|key| TypingStep::Send(Input::Key(*key)));
        let Some((last_key, before)) = enters.last() else {
            return send_next_key.filter(|_| still >= KEY_DELAY).unwrap_or(TypingStep::Wait);
        };
        // An Enter becomes a new line on a busy machine, or where someone has bound it to that.
        let rows_before = before.reading.input_box.as_ref().map_or(0, |input| input.rows.len());
        let has_new_line = held.is_some_and(|input| input.rows.len() > rows_before);
        match (input, &snapshot.reading.state) {
            (Some(input), _) if input.text.is_empty() => TypingStep::End(InputStatus::Submitted),
            // In the middle of a turn, a dialog is no sign that the message was taken.
            (None, State::Prompt(_)) if !self.is_mid_turn => {
                TypingStep::End(InputStatus::Submitted)
            }
            // A command may open a panel in the box's place.
            (None, _) if matches!(task, Task::Command(_)) && still >= SETTLE_TIME => {
                TypingStep::End(InputStatus::Submitted)
            }
            _ if has_new_line && still >= SETTLE_TIME => send_next_key.unwrap_or(TypingStep::Wait),
            // In vim's normal mode, an Enter that has lost its binding does nothing at all.
            _ if next_key == Some(&Key::Tab) && still >= IGNORED_ENTER_TIME => {
                TypingStep::Send(Input::Key(Key::Tab))
            }
            // A letter has entered vim's insert mode.
            (Some(input), _) if matches!(last_key, Input::Key(Key::Char(_))) => {
                let is_ready = input.is_inserting && still >= KEY_DELAY;
                send_next_key.filter(|_| is_ready).unwrap_or(TypingStep::Wait)
            }
            // The first key of a chord shows nothing, and the second must follow soon.
            _ if matches!(last_key, Input::Key(Key::Control(_))) => {
                send_next_key.unwrap_or(TypingStep::Wait)
            }
            _ => TypingStep::Wait,
        }
    }

    fn next_mode(&self, wanted: Mode, snapshot: &Snapshot) -> TypingStep {
        let Some((input, mode)) = ready(snapshot).zip(snapshot.mode()) else {
            return TypingStep::Wait;
        };
        let has_come_round = !self.sent.is_empty() && Some(mode) == self.sent[0].1.mode();
        match input.mode_key {
            _ if mode == wanted => TypingStep::End(InputStatus::InMode(mode)),
            _ if self.sent.last().is_some_and(|(_, before)| before.mode() == Some(mode)) => {
                TypingStep::Wait
            }
            Some(key)
                if !has_come_round
                    && self.sent.len() < MAX_MODES
                    && input.modes.contains(&wanted) =>
            {
                TypingStep::Send(Input::Key(key))
            }
            _ => TypingStep::End(InputStatus::OtherMode(Some(mode))),
        }
    }

    /// Escape is pressed once. At the input box, a second one would open a dialog.
    fn next_to_close(&self, snapshot: &Snapshot) -> TypingStep {
        match snapshot.reading.info_panel {
            Some(_) if self.sent.is_empty() => TypingStep::Send(Input::Key(Key::Escape)),
            Some(_) => TypingStep::Wait,
            None => TypingStep::Later,
        }
    }

    fn next_to_clear(&self, snapshot: &Snapshot) -> TypingStep {
        let input = snapshot.reading.input_box.as_ref();
        match input.and_then(|input| input.clear_key) {
            _ if !self.sent.is_empty() => {
                ready(snapshot).map_or(TypingStep::Wait, |_| TypingStep::Later)
            }
            Some(key) if snapshot.reading == self.first.reading => {
                TypingStep::Send(Input::Key(key))
            }
            _ => TypingStep::Later,
        }
    }

    fn next_to_stop(&self, snapshot: &Snapshot, still: Duration) -> TypingStep {
        let (to_subagents, to_agent): (Vec<_>, Vec<_>) =
            self.sent.iter().map(|(_, before)| before).partition(|own| own.waits_for_subagents());
        if snapshot.waits_for_subagents() {
            let input = ready(snapshot).filter(|_| !to_subagents.is_empty() || still >= KEY_DELAY);
            let key = input.and_then(|input| input.stop_subagents_keys.get(to_subagents.len()));
            return key.map_or(TypingStep::Wait, |key| TypingStep::Send(Input::Key(*key)));
        }
        // An agent whose subagents have been stopped goes to work for a moment, to say so.
        let all_keys = snapshot.reading.input_box.as_ref().map(|own| own.stop_subagents_keys.len());
        if !to_subagents.is_empty() && Some(to_subagents.len()) == all_keys {
            return TypingStep::End(InputStatus::Stopped);
        }
        // The first key may leave vim's insert mode, after which the screen calls for fewer.
        let start = to_agent.first().map_or(snapshot, |before| before).reading.input_box.as_ref();
        let keys = start.map_or(&[][..], |input| &input.stop_keys);
        // In vim mode, Gemini CLI takes two Escapes within half a second for "clear the box".
        let was_inserting = start.is_some_and(|input| input.is_inserting);
        let delay = if was_inserting { SETTLE_TIME } else { KEY_DELAY };
        // Two keys in one read would be an escape sequence, and a busy agent reads late.
        let is_ready = snapshot
            .reading
            .input_box
            .as_ref()
            .is_some_and(|input| self.sent.is_empty() || still >= delay && !input.is_inserting);
        match (&snapshot.reading.state, keys.get(to_agent.len())) {
            // At rest, the same key opens a dialog. A turn that has just begun may not show yet.
            (State::Idle, _) if still < SETTLE_TIME => TypingStep::Wait,
            (State::Idle, _) if to_agent.is_empty() => TypingStep::End(InputStatus::NotWorking),
            (State::Idle, _) => TypingStep::End(InputStatus::Stopped),
            (State::Prompt(_), _) => TypingStep::End(InputStatus::NotStopped),
            (State::Working, Some(key)) if is_ready => TypingStep::Send(Input::Key(*key)),
            _ => TypingStep::Wait,
        }
    }
}

/// Gives the input box, if it is empty and the agent is at rest.
fn ready(snapshot: &Snapshot) -> Option<&InputBox> {
    snapshot
        .reading
        .input_box
        .as_ref()
        .filter(|input| input.text.is_empty() && snapshot.reading.state == State::Idle)
}
