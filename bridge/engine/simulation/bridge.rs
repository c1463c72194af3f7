//! A model of the runtime around the real dispatcher. It can crash between any two steps.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::FutureExt;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::agent::{ALLOWED, DENIED};
use super::chat::ModelChat;
use super::tmux::Frame;
use super::trace::{describe_event, describe_instruction};
use super::{ASKERS, World, coverage};
use crate::chat::{Outbox, Outgoing, SendRequest};
use crate::context::Policy;
use crate::dispatch::{Dispatcher, Instruction, Io};
use crate::event::Event;
use crate::model::{AskRecord, Changes, SendResult, StoredStage};
use crate::rules::{Action, Rule};
use crate::secrets::{Masked, Masker};
use crate::state::Engine;
use crate::time::Now;

const CRASH: f64 = 0.002;
const GRACE: Duration = Duration::from_secs(2);

/// All that a crash takes with it, beside the dispatcher.
#[derive(Default)]
pub struct Bridge {
    pub outboxes: [Outbox; 2],
    /// When each outbox may have something to send.
    pub outbox_due: [Option<Duration>; 2],
    /// The upload that is under way to each chat, with the time at which it ends.
    pub uploads: [Option<(Duration, SendRequest)>; 2],
    /// The frame that the watcher last saw in each pane.
    pub frames: [Option<Frame>; ASKERS],
    pub capture_due: [Option<Duration>; ASKERS],
    pub sweep_due: Option<Duration>,
    timeout_due: Option<Duration>,
    /// The keys, responses and commands that are on their way, each with its time of arrival.
    on_the_way: VecDeque<(Duration, Instruction)>,
}

impl Io for World {
    fn now(&self) -> Now {
        Now { steady: self.time, unix: self.skew + self.time.as_secs() as i64 }
    }

    async fn store(&mut self, changes: &Changes) -> bool {
        let is_stored = self.survivor().is_some() && self.disk.write(changes, self.time);
        if is_stored {
            self.judge.review_stored(changes);
        }
        is_stored
    }

    async fn perform(&mut self, instruction: Instruction) -> Option<Event> {
        self.survivor()?;
        self.trace(|| describe_instruction(&instruction));
        self.judge.review(&instruction, &self.disk);
        let arrival = self.time + self.up_to(15);
        let bridge = self.bridge.as_mut()?;
        match instruction {
            Instruction::ShowAsk(record) => {
                for (chat, outbox) in self.chats.iter().zip(&mut bridge.outboxes) {
                    if let Some(card) =
                        Outgoing::of_ask(&record, chat.name, ModelChat::capabilities())
                    {
                        card.put_in(outbox);
                    }
                }
                bridge.outbox_due = [Some(arrival); 2];
            }
            Instruction::Capture(pane, after) => {
                let due = &mut bridge.capture_due[pane.number as usize];
                *due = Some(due.map_or(arrival + after, |due| due.min(arrival + after)));
            }
            Instruction::Work(_) => unreachable!("these histories start no pipeline"),
            Instruction::WakeAt(time) => bridge.timeout_due = Some(time),
            Instruction::Run(_) => {
                self.judge.count("CommandSent");
                return instruction.result(SendResult::Sent);
            }
            Instruction::Press(_) | Instruction::Respond(..) | Instruction::Drive(..) => {
                bridge.on_the_way.push_back((arrival, instruction))
            }
            // The judge has taken note of these.
            Instruction::ShowNotice(_) | Instruction::ShowAtDesk(_) | Instruction::Publish(_) => {}
        }
        None
    }
}

impl World {
    pub fn start(&mut self) {
        self.judge.restart();
        let mut bridge = Bridge { outbox_due: [Some(self.time); 2], ..Bridge::default() };
        for (index, chat) in self.chats.iter().enumerate() {
            for ask in &self.disk.asks {
                let message = self.disk.messages.get(&(index, ask.card.key.clone())).cloned();
                if ask.stage == StoredStage::Closed && message.is_none() {
                    continue;
                }
                let record = Masked::new(ask.clone(), &Masker::default());
                if let Some(card) = Outgoing::of_ask(&record, chat.name, ModelChat::capabilities())
                {
                    card.restore_in(&mut bridge.outboxes[index], message);
                }
            }
        }
        self.bridge = Some(bridge);
        let rule = |action, command: &str| Rule {
            action,
            command: Some(command.into()),
            ..Rule::default()
        };
        let rules = vec![rule(Action::Allow, ALLOWED), rule(Action::Deny, DENIED)];
        let policy = Policy { grace: GRACE, rules, shows_progress: true, ..Policy::default() };
        self.dispatcher =
            Some(Dispatcher::new(Engine::new(policy, StdRng::from_rng(&mut self.random))));

        for record in
            self.disk.asks.clone().into_iter().filter(|ask| ask.stage != StoredStage::Closed)
        {
            let record = AskRecord { decision: None, ..record };
            self.send(Event::AskRestored(Box::new(record)));
        }
        for (pane, saved) in self.disk.sessions.clone() {
            let saved = serde_json::from_value(json!(saved)).unwrap();
            self.send(Event::SessionRestored(pane, Box::new(saved)));
        }
        self.sweep();
    }

    /// Whatever was on its way may still arrive, and nobody hears what became of it.
    pub fn crash(&mut self) {
        self.dispatcher = None;
        let Some(bridge) = self.bridge.take() else { return };
        self.trace(|| Some("The bridge crashes.".into()));
        self.judge.crash(self.disk.is_behind);
        for (_, instruction) in bridge.on_the_way {
            if self.random.random() {
                self.arrive(instruction);
            }
        }
        self.drop_connections();
    }

    /// Gives the bridge, unless it crashes just now.
    pub fn survivor(&mut self) -> Option<&mut Bridge> {
        if self.strikes(CRASH) {
            self.crash();
        }
        self.bridge.as_mut()
    }

    /// Gives whether the engine has taken the event, and the bridge has survived it.
    pub fn send(&mut self, event: Event) -> bool {
        let Some(mut dispatcher) = self.dispatcher.take() else { return false };
        self.trace(|| Some(describe_event(&event)));
        self.judge.count(coverage::name_of(&event));
        let result =
            dispatcher.dispatch(event, self).now_or_never().expect("the model never waits");
        if result.is_err() {
            self.judge.count("refusal");
        }
        self.dispatcher = self.bridge.is_some().then_some(dispatcher);
        result.is_ok() && self.bridge.is_some()
    }

    pub fn engine(&self) -> Option<&Engine> {
        self.dispatcher.as_ref().map(Dispatcher::engine)
    }

    pub fn run_for(&mut self, span: Duration) {
        let end = self.time + span;
        loop {
            self.step();
            match self.next_due().filter(|next| *next <= end) {
                Some(next) => self.time = next.max(self.time + Duration::from_millis(1)),
                // A step takes a millisecond, so the clock may be past the end already.
                None => return self.time = self.time.max(end),
            }
        }
    }

    fn next_due(&self) -> Option<Duration> {
        let bridge = self.bridge.as_ref()?;
        let arrival = bridge.on_the_way.front().map(|(time, _)| *time);
        let tap = self.taps.front().map(|(time, _)| *time);
        let uploads = bridge.uploads.iter().map(|upload| upload.as_ref().map(|(time, _)| *time));
        let screens = self.programs.iter().map(|program| program.next_change(self.time));
        let dialog = self.agents[0]
            .call
            .as_ref()
            .and_then(|call| call.drawn_at)
            .filter(|time| *time > self.time);
        let others = [bridge.sweep_due, bridge.timeout_due, arrival, tap, dialog];
        let all = others.into_iter().chain(bridge.outbox_due).chain(bridge.capture_due);
        all.chain(uploads).chain(screens).flatten().min()
    }

    /// Does whatever is due. It stops at a crash.
    fn step(&mut self) -> Option<()> {
        let now = self.time;
        let is_due = |time: &mut Duration| *time <= now;
        if let Some((_, instruction)) =
            self.bridge.as_mut()?.on_the_way.pop_front_if(|(time, _)| is_due(time))
        {
            self.arrive(instruction);
        }
        if self.bridge.as_mut()?.timeout_due.take_if(is_due).is_some() {
            self.send(Event::Timeout);
        }
        if self.bridge.as_mut()?.sweep_due.take_if(is_due).is_some() {
            self.sweep();
        }
        for pane in self.panes() {
            if self.bridge.as_mut()?.capture_due[pane].take_if(is_due).is_some() {
                self.capture(pane);
            }
        }
        for chat in 0..2 {
            if let Some((_, upload)) =
                self.bridge.as_mut()?.uploads[chat].take_if(|(time, _)| is_due(time))
            {
                self.send_to_chat(chat, upload);
            }
            if self.bridge.as_mut()?.outbox_due[chat].take_if(is_due).is_some() {
                self.serve_outbox(chat);
            }
        }
        if self.bridge.is_some()
            && let Some((_, tap)) = self.taps.pop_front_if(|(time, _)| is_due(time))
        {
            self.hear(tap);
        }
        self.reconnect();
        self.plan_sweep()
    }

    fn arrive(&mut self, instruction: Instruction) {
        let result = match &instruction {
            Instruction::Press(press) => Some(self.press(press)),
            Instruction::Respond(request, response) => self.respond(*request, response),
            Instruction::Drive(session, command) => Some(self.drive(session, command)),
            _ => None,
        };
        if let Some(event) = result.and_then(|result| instruction.result(result)) {
            self.send(event);
        }
    }
}
