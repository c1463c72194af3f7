//! A model of what surrounds the engine: the watcher, the store and the services' tasks.
//! It can crash between any two steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bots::{Failure, MessageRef};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::World;
use super::people::{Act, Tap};
use super::terminal::Frame;
use crate::Engine;
use crate::chat::{Lane, Outbox};
use crate::event::{Event, Press, Request, SendResult};
use crate::model::{Actor, AskRecord, Author, StoredStage};

const CRASH: f64 = 0.004;
const SWEEP: u64 = 150;

pub struct Bridge {
    pub engine: Engine,
    outboxes: [Outbox; 2],
    /// When each outbox may have something to send.
    outbox_due: [Option<Duration>; 2],
    frames: [Option<Frame>; 2],
    look_due: [Option<Duration>; 2],
    sweep_due: Option<Duration>,
    presses: Vec<(Duration, Press)>,
    unsaved: Vec<AskRecord>,
}

#[derive(Default)]
pub struct Disk {
    pub full_until: Duration,
    asks: Vec<AskRecord>,
    messages: BTreeMap<(usize, String), MessageRef>,
}

impl World {
    pub fn start(&mut self) {
        self.judge.count("restart");

        let mut outboxes: [Outbox; 2] = Default::default();
        for (chat, outbox) in outboxes.iter_mut().enumerate() {
            for ask in &self.disk.asks {
                outbox.restore(
                    ask.card.clone(),
                    self.disk.messages.get(&(chat, ask.card.key.clone())).cloned(),
                );
            }
        }
        self.bridge = Some(Bridge {
            engine: Engine::new(Arc::default(), Duration::ZERO, StdRng::from_rng(&mut self.random)),
            outboxes,
            outbox_due: [Some(self.time); 2],
            frames: Default::default(),
            look_due: Default::default(),
            sweep_due: None,
            presses: Vec::new(),
            unsaved: Vec::new(),
        });
        for record in
            self.disk.asks.clone().into_iter().filter(|ask| ask.stage != StoredStage::Closed)
        {
            self.handle(Event::Restored(Box::new(record)));
        }
        self.sweep();
    }

    pub fn run_for(&mut self, span: Duration) {
        let end = self.time + span;
        loop {
            self.step();
            let bridge = self.bridge.iter().flat_map(|bridge| {
                let presses = bridge.presses.first().map(|(time, _)| *time);
                bridge
                    .outbox_due
                    .into_iter()
                    .chain(bridge.look_due)
                    .chain([bridge.sweep_due, presses])
            });
            let changes = self.terminals.iter().map(|terminal| terminal.next_change(self.time));
            let tap = self.taps.front().filter(|_| self.bridge.is_some()).map(|(time, _)| *time);
            match bridge.chain(changes).chain([tap]).flatten().min().filter(|next| *next <= end) {
                Some(next) => self.time = next.max(self.time + Duration::from_millis(1)),
                // A step takes a millisecond, so the clock may be past the end already.
                None => return self.time = self.time.max(end),
            }
        }
    }

    /// Does whatever is due.
    fn step(&mut self) -> Option<()> {
        let now = self.time;
        let is_due = |time: &mut Duration| *time <= now;
        if self.bridge.as_mut()?.presses.first().is_some_and(|(time, _)| *time <= now) {
            let (_, press) = self.bridge.as_mut()?.presses.remove(0);
            self.press(&press);
        }
        if self.bridge.as_mut()?.sweep_due.take_if(is_due).is_some() {
            self.sweep();
        }
        for index in 0..2 {
            if self.bridge.as_mut()?.look_due[index].take_if(is_due).is_some() {
                self.look(index);
            }
            if self.bridge.as_mut()?.outbox_due[index].take_if(is_due).is_some() {
                self.send(index);
            }
        }
        if self.bridge.is_some()
            && let Some((_, tap)) = self.taps.pop_front_if(|(time, _)| *time <= now)
        {
            self.hear(&tap);
        }
        // Sweeps that would find nothing are left out.
        let (delay, bridge) = (self.up_to(SWEEP), self.bridge.as_mut()?);
        let has_changed = (0..2)
            .any(|pane| bridge.frames[pane].as_ref() != Some(&self.terminals[pane].frame(now)));
        if has_changed || now < self.tmux_stopped_until {
            bridge.sweep_due.get_or_insert(now + delay + Duration::from_millis(1));
        }
        Some(())
    }

    fn sweep(&mut self) -> Option<()> {
        if self.is_tmux_stopped()? {
            return None;
        }
        let frames = self.terminals.each_ref().map(|terminal| terminal.frame(self.time));
        let panes: BTreeSet<_> = frames.iter().map(|frame| frame.id().clone()).collect();
        self.handle(Event::Listed { server: Default::default(), panes });
        for (pane, frame) in frames.into_iter().enumerate() {
            if self.bridge.as_mut()?.frames[pane].replace(frame.clone()) != Some(frame) {
                self.look(pane);
            }
        }
        Some(())
    }

    fn is_tmux_stopped(&mut self) -> Option<bool> {
        let is_stopped = self.time < self.tmux_stopped_until;
        if is_stopped {
            let bridge = self.bridge.as_mut()?;
            (bridge.frames, bridge.sweep_due) = (Default::default(), Some(self.tmux_stopped_until));
            self.handle(Event::Unreachable { server: Default::default(), cause: String::new() });
        }
        Some(is_stopped)
    }

    fn look(&mut self, pane: usize) -> Option<()> {
        let frame = self.terminals[pane].frame(self.time);
        let is_tracked = self.bridge.as_ref()?.frames[pane]
            .as_ref()
            .is_some_and(|known| known.id() == frame.id());
        if self.is_tmux_stopped()? || !is_tracked {
            return None;
        }
        let snapshot = Arc::new(frame.look(self.now()));
        self.bridge.as_mut()?.frames[pane] = Some(frame);
        self.judge.seen[pane] = self.terminals[pane].serial();
        self.handle(Event::Seen(snapshot))
    }

    fn press(&mut self, Press { snapshot, input, .. }: &Press) {
        let pane = snapshot.pane.number as usize;
        // A stopped server may have run the command just before, or not at all.
        let is_stopped = self.time < self.tmux_stopped_until;
        let passes = self.terminals[pane].frame(self.time).is_that_of(snapshot)
            && !(is_stopped && self.strikes(0.5));
        if !passes {
            self.judge.count("stale key");
        } else if self.strikes(0.05) {
            self.judge.count("dropped key");
            self.terminals[pane].drop_key(self.time);
        } else {
            let serial = self.terminals[pane].serial();
            let answer =
                self.terminals[pane].take(input, self.time, &mut self.random, self.has_faults);
            self.judge.key_arrived(pane, serial, answer);
        }
        let result = if passes { SendResult::Sent } else { SendResult::Stale };
        self.handle(Event::KeySent {
            pane: snapshot.pane.clone(),
            result: if is_stopped { SendResult::Unknown } else { result },
        });
    }

    fn hear(&mut self, tap: &Tap) -> Option<()> {
        let request = match tap.act.clone() {
            Act::Press { action, .. } => {
                Request::Press { id: tap.card.id.clone(), action, text: None, selected: Vec::new() }
            }
            Act::Reply { label, sent_at } => {
                let key = self.bridge.as_ref()?.outboxes[tap.chat].key_of(&tap.message)?.to_owned();
                Request::Reply { key, text: label, sent_at }
            }
        };
        let author = Author { service: self.chats[tap.chat].name.into(), ..Author::default() };
        let actor = Actor { author, ..Actor::default() };
        self.judge.tap = Some(tap.clone());
        self.handle(Event::Request { actor, request });
        self.judge.tap.take().map(drop)
    }

    /// The bridge, unless it crashes just now.
    fn survivor(&mut self) -> Option<&mut Bridge> {
        if self.strikes(CRASH) {
            self.bridge = None;
        }
        self.bridge.as_mut()
    }

    fn handle(&mut self, event: Event) -> Option<()> {
        let (now, latency) = (self.now(), self.up_to(15));
        let effects = self.survivor()?.engine.handle(event, now);
        self.judge.review(&effects);
        self.survivor()?.unsaved.extend(effects.records.iter().cloned());
        let is_stored = self.time >= self.disk.full_until;
        for record in self.bridge.as_mut()?.unsaved.extract_if(.., |_| is_stored) {
            match self.disk.asks.iter_mut().find(|ask| ask.card.key == record.card.key) {
                Some(ask) => *ask = record,
                None => self.disk.asks.push(record),
            }
        }
        let bridge = self.survivor()?;
        for record in effects.records {
            bridge.outboxes.iter_mut().for_each(|outbox| outbox.want(record.card.clone()));
            bridge.outbox_due = [Some(now.steady + latency); 2];
        }
        for (pane, after) in effects.captures {
            let due = &mut bridge.look_due[pane.number as usize];
            *due = due.iter().copied().chain([now.steady + after + latency]).min();
        }
        match effects.press? {
            press if is_stored => bridge.presses.push((now.steady + latency, press)),
            press => self.handle(Event::KeySent {
                pane: press.snapshot.pane.clone(),
                result: SendResult::NotStored,
            })?,
        }
        Some(())
    }

    fn send(&mut self, chat: usize) -> Option<()> {
        let (now, latency) = (self.time, self.up_to(200));
        let bridge = self.bridge.as_mut()?;
        let next = bridge.outboxes[chat].next(Lane::Cards, now);
        bridge.outbox_due[chat] = next.as_ref().map_or_else(|wake| *wake, |_| Some(now + latency));
        let job = next.ok()?;
        let sent = match self.strikes(0.03) {
            true => Err(Failure::RetryAfter(self.up_to(3000))),
            false => self.chats[chat].send(&job, now),
        };
        let (is_lost, is_full) = (self.strikes(0.03), now < self.disk.full_until);
        let has_crashed = self.survivor().is_none();
        if let Ok(index) = sent {
            // A card whose ask was not stored is unknown after a restart.
            let is_unsaved = self.bridge.as_ref().is_none_or(|bridge| !bridge.unsaved.is_empty());
            self.chats[chat].messages[index].may_be_orphan |=
                job.message.is_none() && (is_lost || has_crashed || is_full || is_unsaved);
        }
        let result = if is_lost {
            Err(Failure::Temporary("timed out".into()))
        } else {
            sent.map(|index| MessageRef(index.to_string()))
        };
        let key = job.key.clone();
        let is_finished = self.bridge.as_mut()?.outboxes[chat].done(job, &result, now);
        let message = result.ok().filter(|_| !is_full)?;
        match is_finished {
            true => self.disk.messages.remove(&(chat, key)).map(drop),
            false => self.disk.messages.insert((chat, key), message).map(drop),
        }
    }
}
