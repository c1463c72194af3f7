//! Drives the real engine, outbox and parser through seeded random histories, on a simulated clock.
//!
//! `PANETAP_HISTORIES` sets how many, and `PANETAP_SEED` the first seed.

mod chat;
mod judge;
mod people;
mod runtime;
mod terminal;

use std::collections::VecDeque;
use std::time::Duration;

use chat::Chat;
use judge::{Judge, Tally};
use people::Tap;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use runtime::{Bridge, Disk};
use terminal::Terminal;

use crate::event::Now;

const HISTORIES: u64 = 2000;
const MOVES: usize = 40;

struct World {
    random: StdRng,
    time: Duration,
    /// How far the wall clock is from the steady one.
    skew: i64,
    terminals: [Terminal; 2],
    chats: [Chat; 2],
    /// `None` between a crash and the restart.
    bridge: Option<Bridge>,
    disk: Disk,
    /// On their way from a phone, each with its time of arrival.
    taps: VecDeque<(Duration, Tap)>,
    tmux_stopped_until: Duration,
    has_faults: bool,
    judge: Judge,
}

impl World {
    fn new(seed: u64) -> Self {
        World {
            random: StdRng::seed_from_u64(seed),
            time: Duration::ZERO,
            skew: 1_000_000,
            terminals: [Terminal::new(0), Terminal::new(1)],
            chats: [Chat::new("discord", true), Chat::new("telegram", false)],
            bridge: None,
            disk: Disk::default(),
            taps: VecDeque::new(),
            tmux_stopped_until: Duration::ZERO,
            has_faults: true,
            judge: Judge::new(seed),
        }
    }

    fn now(&self) -> Now {
        Now { steady: self.time, unix: self.skew + self.time.as_secs() as i64 }
    }

    /// A fault that strikes with this probability, while faults are on.
    fn strikes(&mut self, probability: f64) -> bool {
        self.has_faults && self.random.random_bool(probability)
    }

    fn up_to(&mut self, milliseconds: u64) -> Duration {
        Duration::from_millis(self.random.random_range(0..=milliseconds))
    }

    /// Mostly short pauses, so that the next thing often lands in the middle of a delivery.
    fn pause(&mut self) -> Duration {
        let longest = [20, 100, 100, 500, 500, 3000][self.random.random_range(0..6)];
        self.up_to(longest)
    }

    fn something_happens(&mut self) {
        let (pane, until) = (self.random.random_range(0..2), self.time + self.up_to(7000));
        let (terminal, random) = (&mut self.terminals[pane], &mut self.random);
        match random.random_range(0..100) {
            0..20 => terminal.ask_if_idle(self.time, random),
            20..26 => terminal.withdraw(self.time, random),
            26..36 => terminal.use_keyboard(self.time, random),
            36..39 => terminal.tear(self.time, random),
            39 => terminal.respawn(self.time),
            40 => self.tmux_stopped_until = until,
            41 => self.disk.full_until = until,
            42..44 => self.chats[pane].down_until = until,
            44 => self.chats[pane].delete_one(random),
            45 => self.skew += [-3600, 3600][pane],
            46..48 => self.bridge = None,
            _ => self.someone_acts(pane),
        }
    }

    fn play(mut self) -> Tally {
        for _ in 0..MOVES {
            if self.bridge.is_none() && self.random.random_bool(0.5) {
                self.start();
            }
            self.something_happens();
            let pause = self.pause();
            self.run_for(pause);
        }
        self.has_faults = false;
        if self.bridge.is_none() {
            self.start();
        }
        // Long enough for every outage to end, and for the longest pause after one.
        self.run_for(Duration::from_secs(100));
        self.check_that_no_prompt_is_lost();
        self.judge.tally
    }

    /// Each open prompt has one live card on each service, and a tap on it gets through.
    fn check_that_no_prompt_is_lost(&mut self) {
        for pane in 0..2 {
            let serial = self.terminals[pane].serial();

            let id = self
                .bridge
                .iter()
                .flat_map(|bridge| bridge.engine.listings())
                .find(|ask| ask.snapshot.pane.number as usize == pane)
                .map(|ask| ask.card.id.clone());
            self.judge.require(
                id.is_some() == serial.is_some(),
                "a prompt has no ask, or an ask no prompt",
            );
            for chat in &self.chats {
                self.judge.require(
                    chat.shows_only(pane, id.as_deref()),
                    "the live cards are not one for each prompt",
                );
            }
            if let Some((serial, id)) = serial.zip(id) {
                self.answer_plainly(pane, &id);
                self.run_for(Duration::from_secs(10));
                self.judge
                    .require(self.judge.was_answered(serial), "a tap on a live card was lost");
            }
        }
    }
}

#[test]
fn no_history_sends_a_wrong_key_or_loses_a_prompt() {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, count) = (setting("PANETAP_SEED", 0), setting("PANETAP_HISTORIES", HISTORIES));
    let mut tally = Tally::new();
    for seed in first..first + count {
        for (what, times) in World::new(seed).play() {
            *tally.entry(what).or_default() += times;
        }
    }
    println!("{count} histories: {tally:?}");
    // Histories in which nothing happens would prove nothing.
    let expected = [
        "key",
        "dropped key",
        "stale key",
        "refusal",
        "restart",
        "answered",
        "key_taken",
        "changed",
        "unconfirmed",
        "typing",
        "not_stored",
        "interrupted",
    ];
    for what in expected.iter().filter(|_| count >= HISTORIES) {
        assert!(tally.get(what).is_some_and(|times| *times >= 10), "too few of {what}: {tally:?}");
    }
}
