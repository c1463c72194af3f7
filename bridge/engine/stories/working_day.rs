//! Counts the rings of a scripted working day. `docs/quiet.md` has the script in words, and the
//! figures that this test prints.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::{Story, agents_dialog, input_box};
use crate::event::Event;
use crate::monitor::{JobMonitor, Moment, Trouble};
use crate::notice::notice;
use crate::presence::Whereabouts;

const MINUTE: i64 = 60;
const HOUR: i64 = 3600;
const DAY: i64 = 8 * HOUR;
/// The person is away for lunch and for a meeting, and then answers from the phone.
const BREAKS: [(i64, i64); 2] = [(3 * HOUR, 4 * HOUR), (6 * HOUR, 6 * HOUR + 30 * MINUTE)];

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Works,
    Asks,
    HasReplied,
}

struct ScriptedAgent {
    phase: Phase,
    since: i64,
    until: i64,
    prompts_left: u32,
    turns: u32,
    typed_at: i64,
}

/// The things that could have rung, and those that did.
#[derive(Debug, Default, PartialEq)]
struct Count {
    at_desk: usize,
    rung_at_desk: usize,
    away: usize,
    rung_away: usize,
}

impl ScriptedAgent {
    fn screen(&self) -> String {
        let turn = format!("❯ Task {0}\n\n● Finished task {0}.\n\n", self.turns);
        match self.phase {
            Phase::Works => format!("❯ Task {}\n\n{}", self.turns, input_box(true)),
            Phase::Asks => agents_dialog(&[&format!("make step-{}", self.since)]),
            Phase::HasReplied => turn + &input_box(false),
        }
    }

    /// Goes on to the next phase, and gives whether that waits for the person.
    fn go_on(&mut self, second: i64, is_away: bool, random: &mut StdRng) -> bool {
        self.phase = match self.phase {
            Phase::Works if self.prompts_left == 0 => Phase::HasReplied,
            Phase::Works => {
                self.prompts_left -= 1;
                Phase::Asks
            }
            Phase::Asks => Phase::Works,
            Phase::HasReplied => {
                self.turns += 1;
                self.prompts_left = 2;
                Phase::Works
            }
        };
        let lasts = match self.phase {
            Phase::Works => random.random_range(2 * MINUTE..10 * MINUTE),
            _ if is_away => random.random_range(MINUTE..5 * MINUTE),
            _ => random.random_range(5..40),
        };
        (self.since, self.until) = (second, second + lasts);
        self.phase != Phase::Works
    }
}

fn rings_of_agents(says_here: bool) -> Count {
    let (mut story, mut random) = (Story::new(), StdRng::seed_from_u64(1));
    let start = story.now.unix;
    let agent = |until| ScriptedAgent {
        phase: Phase::HasReplied,
        since: 0,
        until,
        prompts_left: 0,
        turns: 0,
        typed_at: 0,
    };
    let mut agents = [10, 40, 70, 100, 130, 160].map(agent);
    let (mut count, mut rung, mut next_key) = (Count::default(), BTreeSet::new(), 0);
    for second in 0..DAY {
        story.wait(1000);
        let is_away = BREAKS.iter().any(|(from, to)| (*from..*to).contains(&second));
        if says_here && second % (30 * MINUTE) == 0 {
            let here = Whereabouts::Here { until: story.now.unix + HOUR };
            story.send(Event::Whereabouts(if is_away { Whereabouts::Away } else { here }));
        }
        if !is_away && second >= next_key {
            story.send(Event::Typed(Duration::ZERO));
            let pauses = random.random_ratio(1, 30);
            next_key = second + if pauses { random.random_range(5..45) } else { 2 };
        }
        for (agent, number) in agents.iter_mut().zip(0..) {
            if second >= agent.until {
                if agent.phase != Phase::Works && !is_away {
                    agent.typed_at = start + second + 1;
                    story.send(Event::Typed(Duration::ZERO));
                }
                let waits = usize::from(agent.go_on(second, is_away, &mut random));
                *(if is_away { &mut count.away } else { &mut count.at_desk }) += waits;
            }
            if agent.phase != Phase::Works || second < agent.since + 2 {
                let mut snapshot = story.snapshot(&agent.screen());
                snapshot.pane.number = number;
                // The person goes back to their editor after each answer.
                snapshot.status.typed_at = if second == agent.since { agent.typed_at } else { 0 };
                story.send(Event::Seen(Arc::new(snapshot)));
            }
        }
        let sent = story.records.drain(..).filter(|record| !record.is_held && record.card.open);
        let cards = sent.map(|record| record.card).chain(story.notices.drain(..));
        let rings = cards.filter(|card| !card.is_silent && rung.insert(card.key.clone())).count();
        *(if is_away { &mut count.rung_away } else { &mut count.rung_at_desk }) += rings;
    }
    count
}

/// Twenty jobs run each minute, and one of them always fails.
fn rings_of_jobs() -> usize {
    let mut monitors = vec![JobMonitor::new("job"); 20];
    let mut messages: Vec<Card> = Vec::new();
    for now in (0..DAY).step_by(MINUTE as usize) {
        let moment = Moment { now, is_quiet: false, first_reminder: Some(10 * MINUTE) };
        let trouble = Trouble::new("1", &format!("{now}: connection refused"));
        monitors[0].note_trouble(trouble, notice(&now.to_string(), "failed"), moment);
        monitors[1..].iter_mut().for_each(|monitor| monitor.note_success(1, false));
        messages.extend(monitors.iter_mut().filter_map(|own| own.take_cards(now)).flatten());
    }
    let ringing = messages.iter().filter(|card| !card.is_silent).map(|card| &card.key);
    ringing.collect::<BTreeSet<_>>().len()
}

#[test]
fn a_working_day_rings_for_little_at_the_desk_and_for_everything_elsewhere() {
    let (by_keys, with_here, jobs) =
        (rings_of_agents(false), rings_of_agents(true), rings_of_jobs());
    println!("by keys: {by_keys:?}\nwith /here: {with_here:?}\njobs: {jobs}");
    assert!(by_keys.rung_at_desk * 10 < by_keys.at_desk && by_keys.rung_away >= by_keys.away);
    assert!(with_here.rung_at_desk <= 1 && with_here.rung_away >= with_here.away);
    assert_eq!(jobs, 5);
}
