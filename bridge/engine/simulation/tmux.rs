//! A model of tmux and its watcher: sweeps, captures, and the guard on each key.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Facts, Profiles, Reading, Screen, Tty, last_turn, read};

use super::dialogs::PINNED;
use super::{HOOKED, World};
use crate::effects::KeyPress;
use crate::event::Event;
use crate::model::SendResult;
use crate::terminal::{PaneId, PaneStatus, ServerId, Snapshot};

/// The longest time until a sweep finds a change, in milliseconds.
const SWEEP: u64 = 150;

/// What a capture holds.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub id: PaneId,
    pub text: String,
    pub command: Option<&'static str>,
    pub history: usize,
    pub typed_at: i64,
}

type Parsed = (Facts, Reading, Option<pane_parser::Turn>);

impl Frame {
    /// This is what the guard in tmux checks.
    fn is_that_of(&self, snapshot: &Snapshot) -> bool {
        self.id == snapshot.pane
            && self.text == snapshot.capture
            && self.history == snapshot.status.history
    }

    fn snapshot(&self, taken: Duration, clock: i64) -> Snapshot {
        thread_local! {
            static PARSED: RefCell<HashMap<(String, Option<&'static str>), Parsed>> = RefCell::default();
        }
        let (facts, reading, turn) = PARSED.with_borrow_mut(|parsed| {
            parsed.entry((self.text.clone(), self.command)).or_insert_with(|| self.parse()).clone()
        });
        let name = format!("pane {}", self.id.number);
        let status = PaneStatus {
            name,
            facts,
            history: self.history,
            typed_at: self.typed_at,
            ..PaneStatus::default()
        };
        Snapshot {
            pane: self.id.clone(),
            taken,
            clock,
            status,
            capture: self.text.clone(),
            reading,
            turn,
        }
    }

    fn parse(&self) -> Parsed {
        let mut facts = Facts::default();
        facts.cols = Some(40);
        facts.rows = Some(24);
        facts.current_command = self.command.map(str::to_owned);
        if self.text.starts_with("Drop") {
            let mut tty = Tty::default();
            tty.line_mode = Some(true);
            tty.echo = Some(true);
            // For one of the topics nothing tells whether the program reads, as on macOS.
            tty.reading = (!self.text.starts_with("Drop 0")).then_some(true);
            facts.tty = Some(tty);
            facts.cursor = Some((self.text.len(), 0));
            facts.cursor_visible = Some(true);
        }
        let screen = Screen::decode(self.text.as_bytes()).unwrap();
        let reading = read(&screen, &facts, Profiles::built_in());
        let turn = last_turn(&screen, &facts, Profiles::built_in());
        (facts, reading, turn)
    }
}

impl World {
    fn frame(&self, pane: usize) -> Frame {
        match pane.checked_sub(HOOKED) {
            Some(index) => self.agents[index].frame(self.time),
            None => self.programs[pane].frame(self.time),
        }
    }

    /// Sweeps that would find nothing are left out.
    pub fn plan_sweep(&mut self) -> Option<()> {
        let bridge = self.bridge.as_ref().filter(|bridge| bridge.sweep_due.is_none())?;
        let has_changed = |pane: usize| bridge.frames[pane].as_ref() != Some(&self.frame(pane));
        if self.time < self.tmux_stopped_until || self.panes().into_iter().any(has_changed) {
            let due = self.time + self.up_to(SWEEP) + Duration::from_millis(1);
            self.bridge.as_mut()?.sweep_due = Some(due);
        }
        Some(())
    }

    pub fn sweep(&mut self) -> Option<()> {
        self.reach_tmux()?;
        let frames = self.panes().map(|pane| self.frame(pane));
        let panes = frames.iter().map(|frame| frame.id.clone()).collect();
        self.send(Event::Listed {
            server: ServerId::default(),
            panes,
            left_out: Default::default(),
        });
        for frame in frames {
            let pane = frame.id.number as usize;
            if self.bridge.as_mut()?.frames[pane].replace(frame.clone()) != Some(frame) {
                self.capture(pane);
            }
        }
        Some(())
    }

    /// Gives `None`, and tells the engine, if tmux does not respond.
    fn reach_tmux(&mut self) -> Option<()> {
        if self.time >= self.tmux_stopped_until {
            return Some(());
        }
        let bridge = self.bridge.as_mut()?;
        bridge.frames = Default::default();
        bridge.sweep_due = Some(self.tmux_stopped_until);
        self.send(Event::Unreachable { server: ServerId::default(), cause: String::new() });
        None
    }

    pub fn capture(&mut self, pane: usize) -> Option<()> {
        self.reach_tmux()?;
        let frame = self.frame(pane);
        let clock = self
            .programs
            .get(pane)
            .map_or(tmux_clock(self.time), |program| program.clock(self.time));
        let snapshot = Arc::new(frame.snapshot(self.time, clock));
        // The watcher captures only the panes that a sweep has listed.
        let known =
            self.bridge.as_mut()?.frames[pane].as_mut().filter(|known| known.id == frame.id)?;
        *known = frame;
        self.judge.seen[pane] = self.serial(pane);
        self.send(Event::Seen(snapshot));
        Some(())
    }

    pub fn press(&mut self, KeyPress { snapshot, input, purpose, doubt }: &KeyPress) -> SendResult {
        let pane = snapshot.pane.number as usize;
        // A stopped server may have run the command just before, or not at all.
        let is_stopped = self.time < self.tmux_stopped_until;
        let passes = self.frame(pane).is_that_of(snapshot) && !(is_stopped && self.strikes(0.5));
        let is_unread = doubt.is_some_and(|doubt| doubt.may_answer) && self.strikes(0.2);
        if !passes {
            self.judge.count("stale_key");
        } else if is_unread {
            return SendResult::Unread;
        } else if self.strikes(0.05) {
            self.judge.count("dropped_key");
            match self.programs.get_mut(pane) {
                Some(program) => program.drop_key(self.time),
                None => self.agents[0].pinned_until = self.time + PINNED,
            }
        } else if pane == HOOKED {
            self.key_reaches_agent(input, *purpose);
        } else {
            let serial = self.serial(pane);
            let answer =
                self.programs[pane].take(input, self.time, &mut self.random, self.has_faults);
            self.judge.key_arrived(pane, serial, answer);
        }
        match passes {
            _ if is_stopped => SendResult::Unknown,
            true => SendResult::Sent,
            false => SendResult::Stale,
        }
    }
}

/// tmux gives times in whole seconds.
pub fn tmux_clock(now: Duration) -> i64 {
    1000 + now.as_secs() as i64
}
