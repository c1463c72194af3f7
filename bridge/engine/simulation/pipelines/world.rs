//! The disk, the agents and GitHub of a history. The world judges each piece of work as it begins.

use std::collections::{BTreeMap, BTreeSet};

use bots::Card;
use rand::Rng;
use rand::rngs::StdRng;

use crate::model::pipeline::{Commit, Failure, Pipeline, Remote, Work, Workplace};
use crate::model::{
    AskRecord, Assignment, Changes, Done, DriverCommand, DriverStatus, Finding, Look, SavedSession,
    SendResult, Source, Task,
};
use crate::terminal::PaneId;
use crate::{Event, Instruction, Io, Now};

pub const PIPELINES: [&str; 2] = ["one", "two"];

/// What the world knows of one pipeline.
#[derive(Default)]
pub struct Truth {
    /// The commits whose merge has been approved, and not asked for since.
    pub merge_approvals: Vec<String>,
    pub is_plan_approved: bool,
    /// The commit that the gate of the pull request has shown.
    pub approved_commit: Option<String>,
    /// Retry has been tapped since the last push.
    pub may_repeat: bool,
    pub pushed: BTreeSet<String>,
    pub verified: BTreeSet<String>,
    pub head: String,
    pub has_merge: bool,
    pub is_merged: bool,
}

#[derive(Default)]
pub struct SimulatedAgent {
    pub status: DriverStatus,
    pub message: String,
}

#[derive(Default)]
pub struct Disk {
    pub pipelines: BTreeMap<String, Pipeline>,
    pub asks: BTreeMap<String, AskRecord>,
    pub sessions: BTreeMap<PaneId, SavedSession>,
    pub decisions: BTreeSet<String>,
}

pub struct World {
    pub random: StdRng,
    pub now: Now,
    pub disk: Disk,
    pub is_calm: bool,
    pub is_disk_full: bool,
    /// The bridge has died within this event, so nothing more of it happens.
    pub is_dead: bool,
    pub truths: BTreeMap<String, Truth>,
    pub agents: BTreeMap<PaneId, SimulatedAgent>,
    pub work: Vec<Assignment>,
    /// Each piece of work that has been given out.
    pub given: BTreeSet<(String, u64)>,
    /// Every card with buttons that a person has ever seen.
    pub seen: Vec<Card>,
    pub count: u32,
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
    pub fn chance(&mut self, probability: f64) -> bool {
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
                assert!(!truth.has_merge, "pushed while GitHub may still merge");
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

    pub fn next_commit(&mut self) -> String {
        self.count += 1;
        format!("c{}", self.count)
    }

    pub fn finish(&mut self, Assignment { pipeline, work, .. }: &Assignment) -> Done {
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

    pub fn reply_to(&mut self, message: &str) -> &'static str {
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
