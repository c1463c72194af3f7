//! Drives the real engine, dispatcher, outbox and parser through seeded random histories, on a
//! simulated clock.
//!
//! `PANETAP_HISTORIES` sets how many, and `PANETAP_SEED` the first seed. A single history is
//! also printed. An even seed plays two programs that show dialogs. An odd seed plays three agents,
//! with messages and cards of choices.

mod agent;
mod bridge;
mod chat;
mod connections;
mod coverage;
mod dialogs;
mod disk;
mod ending;
mod judge;
mod people;
mod pipelines;
mod steering;
mod tmux;
mod trace;

use std::collections::VecDeque;
use std::time::Duration;

use agent::ModelAgent;
use bridge::Bridge;
use chat::ModelChat;
use dialogs::DialogProgram;
use disk::Disk;
use judge::{Judge, Tally};
use people::Tap;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::dispatch::Dispatcher;

const HISTORIES: u64 = 2000;
const MOVES: usize = 40;

// Whatever can ask has a number, which is also that of its pane. The two programs are 0 and 1.
const HOOKED: usize = 2;
const HEADLESS: usize = 3;
/// This one runs outside tmux, and asks through MCP.
const OUTSIDE: usize = 4;
const ASKERS: usize = 5;

struct World {
    random: StdRng,
    time: Duration,
    /// How far the wall clock is from the steady one.
    skew: i64,
    has_agents: bool,
    programs: [DialogProgram; 2],
    agents: [ModelAgent; 3],
    chats: [ModelChat; 2],
    /// Both are `None` between a crash and the restart.
    bridge: Option<Bridge>,
    dispatcher: Option<Dispatcher>,
    disk: Disk,
    /// The taps that are on their way from a phone, each with its time of arrival.
    taps: VecDeque<(Duration, Tap)>,
    tmux_stopped_until: Duration,
    has_faults: bool,
    /// Counts the requests, messages and offers, to give each its own name.
    counter: u64,
    is_traced: bool,
    judge: Judge,
}

impl World {
    fn new(seed: u64, is_traced: bool) -> Self {
        World {
            random: StdRng::seed_from_u64(seed),
            time: Duration::ZERO,
            skew: 1_000_000,
            has_agents: seed % 2 == 1,
            programs: [0, 1].map(DialogProgram::new),
            agents: [HOOKED, HEADLESS, OUTSIDE].map(ModelAgent::new),
            chats: [ModelChat::new("discord", true), ModelChat::new("telegram", false)],
            bridge: None,
            dispatcher: None,
            disk: Disk::default(),
            taps: VecDeque::new(),
            tmux_stopped_until: Duration::ZERO,
            has_faults: true,
            counter: 0,
            is_traced,
            judge: Judge::new(seed),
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
        self.check_the_end();
        self.judge.tally
    }

    fn something_happens(&mut self) {
        let which = self.random.random_range(0..2);
        let until = self.time + self.up_to(7000);
        match self.random.random_range(0..100) {
            0 => self.tmux_stopped_until = until,
            1 => self.disk.full_until = until,
            2..4 => self.chats[which].down_until = until,
            4 => self.chats[which].delete_one(&mut self.random),
            5 => self.skew += [-3600, 3600][which],
            6..8 => self.crash(),
            8..11 => self.someone_uses_a_command(),
            11..51 if self.has_agents => self.an_agent_acts(),
            51..68 if self.has_agents => self.someone_steers(),
            11..51 => self.a_program_acts(which),
            _ => self.someone_answers(which),
        }
    }

    fn a_program_acts(&mut self, which: usize) {
        let (program, random) = (&mut self.programs[which], &mut self.random);
        match random.random_range(0..40) {
            0..20 => program.ask_if_idle(self.time, random),
            20..26 => program.withdraw(self.time, random),
            26..36 => program.use_keyboard(self.time, random),
            36..39 => program.tear(self.time, random),
            _ => program.respawn(self.time),
        }
    }

    /// The numbers of the two panes of this history.
    fn panes(&self) -> [usize; 2] {
        if self.has_agents { [HOOKED, HEADLESS] } else { [0, 1] }
    }

    fn agent(&mut self, asker: usize) -> &mut ModelAgent {
        &mut self.agents[asker - HOOKED]
    }

    /// Names what this asker is asking now. No other asking has the same number.
    fn serial(&self, asker: usize) -> Option<usize> {
        match asker.checked_sub(HOOKED) {
            Some(index) => self.agents[index].call.as_ref().map(|call| call.serial),
            None => self.programs[asker].serial(),
        }
    }

    fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    /// Whether a fault with this probability strikes now. None does at the end of a history.
    fn strikes(&mut self, probability: f64) -> bool {
        self.has_faults && self.random.random_bool(probability)
    }

    fn up_to(&mut self, milliseconds: u64) -> Duration {
        Duration::from_millis(self.random.random_range(0..=milliseconds))
    }

    /// Most pauses are short, so that the next thing often lands in the middle of a delivery.
    fn pause(&mut self) -> Duration {
        let longest = [20, 100, 100, 500, 500, 3000][self.random.random_range(0..6)];
        self.up_to(longest)
    }
}

#[test]
fn no_history_sends_a_wrong_key_or_loses_a_prompt() {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("PANETAP_SEED", 0);
    let count = setting("PANETAP_HISTORIES", HISTORIES);
    let mut tally = Tally::new();
    for seed in first..first + count {
        for (what, times) in World::new(seed, count == 1).play() {
            *tally.entry(what).or_default() += times;
        }
    }
    println!("{count} histories: {tally:?}");
    // Histories in which nothing happens would prove nothing.
    assert!(count > 0);
    if count < HISTORIES {
        return println!("These are too few histories to tell whether everything has happened.");
    }
    let rare = coverage::EXPECTED.split_whitespace().map(|what| (what, 5));
    let frequent = coverage::FREQUENT.map(|(what, histories)| (what, count / histories));
    for (what, least) in rare.chain(frequent) {
        assert!(tally.get(what).is_some_and(|times| *times >= least), "too few of {what}");
    }
}
