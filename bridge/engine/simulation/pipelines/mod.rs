//! Random histories of pipelines, with crashes, a full disk, late taps and a GitHub that changes.
//!
//! The engine and its dispatcher are the real ones. The judge goes only by what has been stored and
//! by what has been done to the world.

mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use futures_util::FutureExt;
use pane_parser::{Facts, Profiles, Screen, read};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use world::{Disk, PIPELINES, Truth, World};

use crate::model::pipeline::{Ending, Limits, Order, Pipeline, Step};
use crate::model::{Actor, AgentEvent, Assignment, DriverStatus, StoredStage, TurnResult};
use crate::terminal::{PaneId, PaneStatus, Snapshot};
use crate::{AnswerAttempt, Dispatcher, Engine, Event, FocusEvent, Now, Policy, SessionId};

const HISTORIES: u64 = 20;
const STEPS: usize = 150;

struct History {
    world: World,
    dispatcher: Dispatcher,
}

fn new_dispatcher(seed: u64) -> Dispatcher {
    Dispatcher::new(Engine::new(Policy::default(), StdRng::seed_from_u64(seed)))
}

impl History {
    fn send(&mut self, event: Event) {
        if !self.world.is_dead {
            _ = self.dispatcher.dispatch(event, &mut self.world).now_or_never().unwrap();
        }
    }

    /// Shows the engine every pane, and what its driver says.
    fn sweep(&mut self) {
        let reading = read(&Screen::decode(b"").unwrap(), &Facts::default(), Profiles::built_in());
        let agents: Vec<_> = self
            .world
            .agents
            .iter()
            .map(|(pane, own)| (pane.clone(), own.status.clone()))
            .collect();
        for (pane, status) in agents {
            let Now { steady: taken, unix: clock } = self.world.now;
            let (session, status): (SessionId, _) =
                (pane.session_id(), AgentEvent::DriverStatus(status));
            let snapshot = Arc::new(Snapshot {
                pane,
                taken,
                clock,
                status: PaneStatus::default(),
                capture: "".into(),
                reading: reading.clone(),
                turn: None,
            });
            self.send(Event::Seen(snapshot.clone()));
            self.send(Event::Agent { session, event: status });
            self.send(Event::Seen(snapshot));
        }
        let panes = self.world.agents.keys().cloned().collect();
        self.send(Event::Listed {
            server: PaneId::default().server(),
            panes,
            left_out: BTreeSet::new(),
        });
    }

    fn restart(&mut self) {
        self.dispatcher = new_dispatcher(self.world.random.random());
        self.world.is_dead = false;
        // Work that was under way may have had its effect, and nobody hears of it.
        for assignment in std::mem::take(&mut self.world.work) {
            _ = self.world.chance(0.5).then(|| self.world.finish(&assignment));
        }
        let Disk { pipelines, asks, sessions, .. } = &self.world.disk;
        let asks = asks
            .values()
            .filter(|own| own.stage != StoredStage::Closed)
            .map(|own| Event::AskRestored(Box::new(own.clone())));
        let sessions = sessions
            .iter()
            .map(|(pane, own)| Event::SessionRestored(pane.clone(), Box::new(own.clone())));
        let pipelines =
            pipelines.values().map(|own| Event::Focus(FocusEvent::Restored(Box::new(own.clone()))));
        for event in asks.chain(sessions).chain(pipelines).collect::<Vec<_>>() {
            self.send(event);
        }
        self.sweep();
    }

    fn start_missing(&mut self) {
        let running = self.dispatcher.engine().pipelines();
        for id in PIPELINES.into_iter().filter(|id| running.iter().all(|(own, _)| own.id != *id)) {
            assert!(
                self.world.is_dead || !self.world.disk.pipelines.contains_key(id),
                "a pipeline is lost"
            );
            let limits = Limits { build: 3, review: 2, pull_request: 3, poll: 1 };
            let order = Order { goal: id.into(), limits, ..Order::default() };
            self.send(Event::Focus(FocusEvent::Start { id: id.into(), order }));
        }
    }

    fn tap(&mut self) {
        let world = &mut self.world;
        let open: Vec<Card> =
            self.dispatcher.engine().listings().map(|own| own.card.into_inner()).collect();
        let cards = if world.chance(0.3) { world.seen.clone() } else { open };
        let Some(card) = cards
            .choose(&mut world.random)
            .filter(|card| world.seen.iter().any(|own| own.id == card.id))
        else {
            return;
        };
        let buttons: Vec<_> = card.buttons.iter().filter(|own| own.label != "Stop").collect();
        let button = if world.chance(0.25) {
            buttons.choose(&mut world.random).unwrap()
        } else {
            &buttons[0]
        };
        let attempt = match world.chance(0.1) {
            true => AnswerAttempt::Reply {
                key: card.key.clone(),
                text: "yes".into(),
                sent_at: world.now.unix,
            },
            false => AnswerAttempt::Tap {
                id: card.id.clone(),
                action: button.action.clone(),
                text: Some("so".into()),
                selected: Vec::new(),
            },
        };
        self.send(Event::Answer { actor: Actor::default(), attempt });
    }

    fn step(&mut self) {
        let world = &mut self.world;
        world.now =
            Now { steady: world.now.steady + Duration::from_secs(1), unix: world.now.unix + 1 };
        world.is_disk_full = world.chance(0.03);
        if world.is_dead || world.chance(0.02) {
            self.restart();
        }
        self.start_missing();
        let world = &mut self.world;
        if !world.work.is_empty() {
            let assignment = world.work.remove(world.random.random_range(0..world.work.len()));
            let result = if world.chance(0.05) {
                Err("it has failed".into())
            } else {
                Ok(world.finish(&assignment))
            };
            self.sweep();
            let Assignment { pipeline, serial, .. } = assignment;
            self.send(Event::Focus(FocusEvent::Result {
                id: pipeline.id,
                serial,
                result: Box::new(result),
            }));
        }
        let world = &mut self.world;
        for (pane, mut agent) in std::mem::take(&mut world.agents) {
            if agent.status.is_working && !world.chance(0.5) {
                let said = TurnResult {
                    id: world.next_commit(),
                    text: world.reply_to(&agent.message).into(),
                    ..TurnResult::default()
                };
                agent.status = DriverStatus { said: Some(said), ..DriverStatus::default() };
            }
            if !world.chance(0.01) {
                world.agents.insert(pane, agent);
            }
        }
        let (id, commit, is_pushed) = (
            *PIPELINES.choose(&mut world.random).unwrap(),
            world.next_commit(),
            world.chance(0.05),
        );
        let truth = world.truths.get_mut(id).unwrap();
        if is_pushed && !truth.has_merge && !truth.head.is_empty() {
            truth.head = commit;
        }
        self.sweep();
        self.tap();
    }
}

fn play(seed: u64) {
    let world = World {
        random: StdRng::seed_from_u64(seed),
        now: Now::default(),
        disk: Disk::default(),
        is_calm: false,
        is_disk_full: false,
        is_dead: false,
        truths: PIPELINES.map(|id| (id.to_owned(), Truth::default())).into(),
        agents: BTreeMap::new(),
        work: Vec::new(),
        given: BTreeSet::new(),
        seen: Vec::new(),
        count: 0,
    };
    let mut history = History { world, dispatcher: new_dispatcher(seed) };
    (0..STEPS).for_each(|_| history.step());
    // Once nothing goes wrong any more, taps alone must bring every pipeline to its merge.
    history.world.is_calm = true;
    let is_merged = |own: &Pipeline| own.step == Step::Over(Ending::Merged);
    for _ in 0..2 * STEPS {
        history.step();
        // The bridge does this each minute, for whatever a full disk has refused.
        history.dispatcher.save(&mut history.world).now_or_never();
        if history.world.disk.pipelines.values().filter(|own| is_merged(own)).count()
            == PIPELINES.len()
        {
            return assert!(history.world.truths.values().all(|truth| truth.is_merged));
        }
    }
    let steps: Vec<_> = history.world.disk.pipelines.values().map(|own| &own.step).collect();
    panic!("it is stuck at {steps:?}");
}

#[test]
fn no_gate_is_passed_without_its_tap_and_no_crash_loses_a_pipeline() {
    let count =
        std::env::var("PANETAP_HISTORIES").map_or(HISTORIES, |count| count.parse().unwrap());
    for seed in 0..count {
        assert!(
            std::panic::catch_unwind(|| play(seed)).is_ok(),
            "in the history with the seed {seed}"
        );
    }
}
