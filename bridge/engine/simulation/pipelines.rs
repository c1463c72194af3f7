//! Random histories of pipelines, with crashes, a full disk, late taps and a GitHub that changes.
//!
//! The engine and its dispatcher are the real ones. The judge goes only by what has been stored and
//! by what has been done to the world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use futures_util::FutureExt;
use pane_parser::{Facts, Profiles, Screen, read};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::model::pipeline::{
    Commit, Ending, Failure, Limits, Order, Pipeline, Remote, Step, Work, Workplace,
};
use crate::model::{
    Actor, AgentEvent, AskRecord, Assignment, Changes, Done, DriverCommand, DriverStatus, Finding,
    Look, SavedSession, SendResult, Source, StoredStage, Task, TurnResult,
};
use crate::terminal::{PaneId, PaneStatus, Snapshot};
use crate::{
    AnswerAttempt, Dispatcher, Engine, Event, FocusEvent, Instruction, Io, Now, Policy, SessionId,
};

const PIPELINES: [&str; 2] = ["one", "two"];
const HISTORIES: u64 = 20;
const STEPS: usize = 150;

/// What the world knows of one pipeline.
#[derive(Default)]
struct Truth {
    /// The commits whose merge has been approved, and not asked for since.
    merge_approvals: Vec<String>,
    is_plan_approved: bool,
    /// The commit that the gate of the pull request has shown.
    approved_commit: Option<String>,
    /// Retry has been tapped since the last push.
    may_repeat: bool,
    pushed: BTreeSet<String>,
    verified: BTreeSet<String>,
    head: String,
    has_merge: bool,
    is_merged: bool,
}

#[derive(Default)]
struct SimulatedAgent {
    status: DriverStatus,
    message: String,
}

#[derive(Default)]
struct Disk {
    pipelines: BTreeMap<String, Pipeline>,
    asks: BTreeMap<String, AskRecord>,
    sessions: BTreeMap<PaneId, SavedSession>,
    decisions: BTreeSet<String>,
}

struct World {
    random: StdRng,
    now: Now,
    disk: Disk,
    is_calm: bool,
    is_disk_full: bool,
    /// The bridge has died within this event, so nothing more of it happens.
    is_dead: bool,
    truths: BTreeMap<String, Truth>,
    agents: BTreeMap<PaneId, SimulatedAgent>,
    work: Vec<Assignment>,
    /// Each piece of work that has been given out.
    given: BTreeSet<(String, u64)>,
    /// Every card with buttons that a person has ever seen.
    seen: Vec<Card>,
    count: u32,
}

impl Io for World {
    fn now(&self) -> Now {
        self.now
    }

    async fn store(&mut self, changes: &Changes) -> bool {
        self.may_die();
        if self.is_disk_full || self.is_dead {
            return false;
        }
        for record in &changes.asks {
            self.note_decision(record);
            self.disk.asks.insert(record.card.key.clone(), (**record).clone());
        }
        for (id, own) in &changes.pipelines {
            self.disk.pipelines.insert(id.clone(), own.clone().expect("none is forgotten"));
        }
        for (pane, saved) in &changes.sessions {
            self.disk.sessions.remove(pane);
            self.disk.sessions.extend(saved.clone().map(|own| (pane.clone(), own.into_inner())));
        }
        true
    }

    async fn perform(&mut self, instruction: Instruction) -> Option<Event> {
        self.may_die();
        match &instruction {
            _ if self.is_dead => {}
            Instruction::ShowAsk(record) if !record.card.buttons.is_empty() => {
                self.seen.push(record.card.clone())
            }
            Instruction::Work(assignment) => self.begin((**assignment).clone()),
            Instruction::Drive(session, DriverCommand::Do(Task::Message(text))) => {
                let truth = &self.truths[PIPELINES
                    .into_iter()
                    .find(|id| text.contains(&format!("goal: {id}")))
                    .unwrap_or("one")];
                assert!(
                    truth.is_plan_approved || !text.starts_with("Carry out"),
                    "built without a tap"
                );
                let (_, agent) =
                    self.agents.iter_mut().find(|(pane, _)| pane.session_id() == *session)?;
                (agent.message, agent.status.is_working) = (text.clone(), true);
                return instruction.result(SendResult::Sent);
            }
            _ => {}
        }
        None
    }
}

impl World {
    fn chance(&mut self, probability: f64) -> bool {
        !self.is_calm && self.random.random_bool(probability)
    }

    fn may_die(&mut self) {
        self.is_dead |= self.chance(0.004);
    }

    fn note_decision(&mut self, AskRecord { card, decision, .. }: &AskRecord) {
        let Some(decision) =
            decision.as_ref().filter(|own| self.disk.decisions.insert(own.id.clone()))
        else {
            return;
        };
        let truth = self.truths.get_mut(card.heading.lines().next().unwrap()).unwrap();
        truth.may_repeat = decision.answer == "Retry";
        match card.question.split(' ').collect::<Vec<_>>()[..] {
            _ if decision.answer != "Approve" => {}
            ["Approve", ..] => truth.is_plan_approved = true,
            ["Merge", _, commit, ..] => truth.merge_approvals.push(commit.to_owned()),
            _ => {
                let shown = self.seen.iter().rfind(|own| own.id == decision.id).unwrap();
                truth.approved_commit = shown.notes[0].split(' ').nth(3).map(str::to_owned);
            }
        }
    }

    /// Judges a piece of work as it begins.
    fn begin(&mut self, assignment: Assignment) {
        let Assignment { pipeline, serial, work } = &assignment;
        let truth = self.truths.get_mut(&pipeline.id).unwrap();
        // A look need not be stored, so its serial can come again after a crash.
        let is_new =
            matches!(work, Work::Look(_)) || self.given.insert((pipeline.id.clone(), *serial));
        assert!(is_new, "{work:?} is given out twice");
        let commit = &pipeline.verified.id;
        match work {
            Work::Verify => assert!(truth.is_plan_approved, "commands run without a tap"),
            Work::Publish => {
                assert_eq!(
                    truth.approved_commit.as_ref(),
                    Some(commit),
                    "published without its tap"
                );
                let is_first = truth.pushed.insert(commit.clone());
                assert!(
                    is_first || std::mem::take(&mut truth.may_repeat),
                    "published again without a tap"
                );
            }
            Work::Push => {
                assert!(
                    !truth.pushed.is_empty() && truth.verified.contains(commit),
                    "pushed without a gate or a check"
                );
                let is_first = truth.pushed.insert(commit.clone());
                assert!(
                    is_first || std::mem::take(&mut truth.may_repeat),
                    "pushed again without a tap"
                );
            }
            Work::Merge(commit) => {
                assert_eq!(
                    truth.merge_approvals.pop().as_ref(),
                    Some(commit),
                    "merged without its tap"
                );
                truth.merge_approvals.clear();
            }
            _ => {}
        }
        self.work.push(assignment);
    }

    fn next_commit(&mut self) -> String {
        self.count += 1;
        format!("c{}", self.count)
    }

    fn finish(&mut self, Assignment { pipeline, work, .. }: &Assignment) -> Done {
        let (commit, is_unlucky, is_slow) =
            (self.next_commit(), self.chance(0.25), self.chance(0.3));
        let truth = self.truths.get_mut(&pipeline.id).unwrap();
        match work {
            Work::Prepare => Done::Prepared(Workplace::default()),
            Work::Launch(_) => {
                let pane = PaneId { number: self.count, ..PaneId::default() };
                self.agents.insert(pane.clone(), SimulatedAgent::default());
                Done::Launched(pane, None)
            }
            Work::Verify if is_unlucky => Done::VerificationFailed(Failure {
                command: "check".into(),
                status: Some(1),
                output: is_slow.to_string(),
            }),
            Work::Verify => {
                truth.verified.insert(commit.clone());
                Done::Verified(Commit { id: commit, paths: vec!["a".into()], ..Commit::default() })
            }
            Work::FindRemote => Done::FoundRemote(Ok(Remote::default())),
            Work::Publish | Work::Push => {
                truth.head.clone_from(&pipeline.verified.id);
                if *work == Work::Push { Done::Pushed } else { Done::Published(7, String::new()) }
            }
            Work::Look(_) => {
                truth.is_merged |= truth.has_merge && !is_slow;
                let source =
                    Source::Check { commit: truth.head.clone(), run: None, has_failed: is_slow };
                let checks = is_unlucky
                    .then(|| Finding { source, ..Finding::default() })
                    .into_iter()
                    .collect();
                Done::Looked(Look {
                    is_merged: truth.is_merged,
                    head: truth.head.clone(),
                    passed_checks: 1,
                    checks,
                    ..Look::default()
                })
            }
            Work::Update(request) => Done::Updated(request.clone()),
            Work::Merge(commit) => {
                truth.has_merge |= *commit == truth.head;
                Done::MergeAsked
            }
            Work::WithdrawMerge => {
                truth.has_merge = false;
                Done::MergeWithdrawn
            }
            Work::Close(panes, _) => {
                self.agents.retain(|pane, _| !panes.contains(pane));
                Done::Closed { is_worktree_removed: true }
            }
        }
    }

    fn reply_to(&mut self, message: &str) -> &'static str {
        match message.split(' ').next() {
            _ if self.chance(0.08) => "I forgot.",
            Some("Plan") => r#"{"plan": {"tasks": ["a"], "verify": ["check"]}}"#,
            Some("Review") if self.chance(0.4) => {
                r#"{"findings": [{"title": "a"}, {"title": "b"}]}"#
            }
            Some("Review") => r#"{"findings": []}"#,
            Some("Write") => r#"{"pull_request": {"title": "a"}}"#,
            _ if self.chance(0.2) => r#"{"report": {"done": false}}"#,
            _ => r#"{"report": {"done": true}}"#,
        }
    }
}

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
