//! Draws a pipeline's gates, and the card that says where it stands.

use bots::Card;
use once_cell::sync::Lazy;
use pane_parser::{Meaning, Prompt, Role};
use regex::Regex;
use rust_i18n::t;

use super::instructions::end_of;
use super::machine::Choice;
use super::watch::MAX_STRANGERS_COMMENTS;
use crate::ask::GateFace;
use crate::command::{Command, PipelineVerb, Verb};
use crate::model::pipeline::{Ending, Gate, Pipeline, Request, Stage, Step, Work};
use crate::model::{Finding, Source};
use crate::notice::notice;
use crate::wording::{first_line, variant_name};

const GOAL_CHARS: usize = 80;
const DETAIL_CHARS: usize = 900;
const LISTED_PATHS: usize = 12;
const COMMIT_CHARS: usize = 10;
const STAGES: [Stage; 6] =
    [Stage::Plan, Stage::Build, Stage::Review, Stage::Pr, Stage::PrReview, Stage::Merge];

fn short(commit: &str) -> &str {
    commit.get(..COMMIT_CHARS).unwrap_or(commit)
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a String>, separator: &str) -> String {
    let mut paths: Vec<String> = paths.into_iter().cloned().collect();
    let more = paths.drain(LISTED_PATHS.min(paths.len())..).count();
    paths.extend((more > 0).then(|| t!("focus.more", count = more).into()));
    paths.join(separator)
}

impl Pipeline {
    pub fn title(&self) -> String {
        first_line(&self.order.goal, GOAL_CHARS)
    }

    /// Gives the name of each stage, and whether it is before, at or after the present one.
    pub fn stages(&self) -> Vec<(String, std::cmp::Ordering)> {
        let present = match self.step {
            Step::Over(Ending::Branch(_)) => Stage::Pr,
            Step::Over(Ending::Stopped) => return Vec::new(),
            _ => self.stage,
        };
        let one = |stage: Stage| {
            (
                t!(format!("focus.stage.{}", variant_name(stage))).into(),
                (stage as u8).cmp(&(present as u8)),
            )
        };
        STAGES.map(one).into()
    }

    fn stage_line(&self) -> String {
        let mark = |(name, place): (String, std::cmp::Ordering)| match place {
            std::cmp::Ordering::Less => format!("✓ {name}"),
            std::cmp::Ordering::Equal => format!("▶ {name}"),
            std::cmp::Ordering::Greater => name,
        };
        self.stages().into_iter().map(mark).collect::<Vec<_>>().join(" · ")
    }

    /// Says in a line what the pipeline waits for, or how it has ended.
    pub fn status(&self) -> String {
        let name = match &self.step {
            Step::Work(Work::Prepare | Work::Launch(_)) => "starting",
            Step::Work(Work::Verify) => "verifying",
            Step::Work(Work::Look(_)) if self.may_be_merged_later() => "queued",
            Step::Work(Work::Look(_)) => "watching",
            Step::Work(_) => "publishing",
            Step::Turn { request: Request::Plan, .. } => "planning",
            Step::Turn { request: Request::Review, .. } => "reviewing",
            Step::Turn { .. } => "building",
            Step::Gate(Gate::Blocked { .. }) => "blocked",
            Step::Gate(_) => "asking",
            Step::Over(Ending::Merged) => "merged",
            Step::Over(Ending::Branch(_)) => "branch",
            Step::Over(_) if self.is_stopped_with_a_merge_pending() => "stopped_may_merge",
            Step::Over(Ending::Stopped) => "stopped",
        };
        let branch = self.place.as_ref().map_or("", |place| &place.branch);
        t!(format!("focus.status.{name}"), branch = branch).into()
    }

    /// Gives the pipeline as `panetap focus list --json` shows it.
    pub fn listing(&self) -> serde_json::Value {
        let state = match &self.step {
            Step::Work(_) | Step::Turn { .. } => "running",
            Step::Gate(Gate::Blocked { .. }) => "blocked",
            Step::Gate(_) => "gate",
            Step::Over(Ending::Merged) => "merged",
            Step::Over(Ending::Branch(_)) => "branch",
            Step::Over(Ending::Stopped) => "stopped",
        };
        serde_json::json!({
            "id": self.id,
            "goal": self.order.goal,
            "stage": self.stage,
            "state": state,
            "status": self.status(),
            "folder": self.order.folder.to_string_lossy(),
            "branch": self.place.as_ref().map(|place| &place.branch),
            "pull_request": self.pull.as_ref().map(|pull| &pull.url),
        })
    }

    /// Draws the silent card that follows the pipeline. The one at its end rings.
    pub fn status_card(&self, event: &str) -> Card {
        let mut card = Card {
            heading: self.title(),
            text: self.stage_line(),
            is_silent: true,
            ..notice(event, self.status())
        };
        if let Step::Over(Ending::Branch(why)) = &self.step {
            card.notes.push(why.clone());
        }
        card.notes.extend(self.pull.iter().map(|pull| pull.url.clone()));
        card.notes.extend(self.changed_tests());
        let command = |verb| Command::Pipeline(self.id.clone(), verb);
        if let Some(place) = self.place.as_ref().filter(|_| !self.is_worktree_removed) {
            card.notes.push(t!("focus.place", path = place.root.display()).into());
            card.buttons.push(command(PipelineVerb::Diff).button(t!("tool.diff")));
        }
        if let Some(session) = self.builder.as_ref().map(|pane| pane.session_id()) {
            card.buttons.push(Command::on(&session, Verb::Session, "").button(t!("focus.session")));
            card.buttons.push(Command::on(&session, Verb::Undo, "").button(t!("button.undo")));
        }
        card.buttons.extend(
            (!self.is_over()).then(|| command(PipelineVerb::AskToStop).button(t!("button.stop"))),
        );
        card
    }

    /// Work that passes its checks proves less if it has changed them too.
    fn changed_tests(&self) -> Option<String> {
        static VERIFIES: Lazy<Regex> = Lazy::new(|| {
            let tests = r"(?i:(^|[/_.-])(tests?|specs?|e2e|fixtures|snap|conftest)([/_.-]|$))|[a-z](Tests?|Spec)\.";
            let settings = r"(^|/)(\.github|\.ci|\.circleci|\.gitlab-ci|\.cargo|(GNU)?[Mm]akefile|[Jj]ustfile|package\.json|Cargo\.toml|build\.(rs|gradle)|pom\.xml|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|tsconfig|\.?eslint|[a-z]+\.config\.)";
            Regex::new(&format!("{tests}|{settings}")).expect("a valid pattern")
        });
        let commands = self.plan.verify.join("\n");
        let words: Vec<&str> = commands
            .split(|own: char| own.is_whitespace() || "\"';&|()=<>".contains(own))
            .collect();
        let is_named = |path: &str| {
            let is_it = |word: &&str| {
                format!("/{path}").ends_with(&format!("/{}", word.trim_start_matches("./")))
            };
            words.iter().any(is_it)
        };
        let verifies = |path: &&String| {
            VERIFIES.is_match(path)
                || is_named(path)
                || self.verified.with_changed_tests.contains(path)
        };
        let paths = listed(self.verified.paths.iter().filter(verifies), ", ");
        (!paths.is_empty()).then(|| t!("focus.changed_tests", paths = paths).into())
    }

    pub(super) fn choices(&self, gate: &Gate) -> Vec<Choice> {
        use Choice::*;
        let can_ask = self.reviewer.is_some() || self.builder.is_some();
        match gate {
            Gate::Finding if self.unsorted.front().is_some_and(Finding::is_by_stranger) => {
                vec![Instruct, Dismiss]
            }
            Gate::Finding => [Fix, Dismiss].into_iter().chain(can_ask.then_some(Ask)).collect(),
            Gate::Blocked { .. } if self.place.is_none() => vec![Retry, Stop],
            Gate::Blocked { .. } => vec![Retry, Instruct, Stop],
            _ => vec![Approve, Change, Stop],
        }
    }

    pub(super) fn draw_gate(&self, gate: &Gate) -> (Prompt, GateFace) {
        let place = self.place.clone().unwrap_or_default();
        let mut face = GateFace {
            heading: format!("{}\n{}", self.title(), self.stage_line()),
            topic: self.topic.clone().filter(|_| self.builder.is_some()),
            command: (self.stage > Stage::Plan).then(|| {
                (t!("tool.diff").into(), Command::Pipeline(self.id.clone(), PipelineVerb::Diff))
            }),
            ..GateFace::default()
        };
        let mut prompt = Prompt::default();
        (prompt.question, prompt.context) = match gate {
            Gate::Plan => {
                let tasks = self
                    .plan
                    .tasks
                    .iter()
                    .zip(1..)
                    .map(|(task, number)| format!("{number}. {task}"));
                face.text = tasks.collect::<Vec<_>>().join("\n");
                face.notes.push(
                    t!(if self.plan.verify.is_empty() {
                        "focus.no_commands"
                    } else {
                        "focus.commands"
                    })
                    .into(),
                );
                let commands: Vec<String> =
                    self.plan.verify.iter().map(|own| format!("$ {own}")).collect();
                (t!("focus.gate.plan").into(), commands.join("\n"))
            }
            Gate::Finding => self.draw_finding(&mut face),
            Gate::Publish => {
                face.text = format!("{}\n\n{}", self.draft.title, self.draft.body);
                face.notes.push(
                    t!(
                        "focus.pushes",
                        commit = short(&self.verified.id),
                        branch = place.branch,
                        url = self.remote.url
                    )
                    .into(),
                );
                let ignored = t!("focus.ignored", paths = listed(&self.verified.ignored, ", "));
                face.notes.extend((!self.verified.ignored.is_empty()).then(|| ignored.into()));
                let unpushed =
                    t!("focus.unpushed", count = self.remote.unpushed, base = place.base_branch);
                face.notes.extend((self.remote.unpushed > 0).then(|| unpushed.into()));
                (
                    t!("focus.gate.publish", base = place.base_branch).into(),
                    listed(&self.verified.paths, "\n"),
                )
            }
            Gate::Merge(commit) => {
                let pull = self.pull.clone().unwrap_or_default();
                face.text = format!("{}\n{}", self.draft.title, pull.url);
                face.notes.push(t!("focus.passed", count = pull.passed_checks).into());
                let dismissed = self.settled.iter().filter_map(|key| key.strip_prefix(commit));
                face.notes.extend(
                    dismissed.map(|name| t!("focus.dismissed_check", name = name.trim()).into()),
                );
                face.notes.extend(
                    (*commit != self.verified.id).then(|| t!("focus.foreign_commit").into()),
                );
                face.notes
                    .extend(pull.obstacle.map(|own| t!("focus.obstacle", state = own).into()));
                face.notes.extend(pull.is_unfixed.then(|| t!("focus.unfixed").into()));
                let unseen = self.counts.strangers_comments.saturating_sub(MAX_STRANGERS_COMMENTS);
                face.notes.extend(
                    (unseen > 0).then(|| t!("focus.unseen_comments", count = unseen).into()),
                );
                (
                    t!("focus.gate.merge", commit = short(commit), base = pull.base).into(),
                    String::new(),
                )
            }
            Gate::Blocked { cause, detail, .. } => {
                let (first, rest) = detail.split_once('\n').unwrap_or((detail, ""));
                let shown =
                    format!("{}\n{}", first_line(first, DETAIL_CHARS), end_of(rest, DETAIL_CHARS));
                (
                    t!(format!("focus.blocked.{}", variant_name(cause))).into(),
                    shown.trim().to_owned(),
                )
            }
        };
        face.notes.extend(self.changed_tests());
        prompt.options = self.choices(gate).into_iter().map(option).collect();
        (prompt, face)
    }

    fn draw_finding(&self, face: &mut GateFace) -> (String, String) {
        let finding = self.unsorted.front().cloned().unwrap_or_default();
        let facts: Vec<String> =
            finding.severity.clone().into_iter().chain(finding.location()).collect();
        face.text = format!("{}\n{}", facts.join(" · "), finding.scenario.as_deref().unwrap_or(""))
            .trim()
            .to_owned();
        face.notes.extend(finding.is_by_stranger().then(|| t!("focus.stranger").into()));
        face.notes.extend(
            (self.unsorted.len() > 1)
                .then(|| t!("focus.further", count = self.unsorted.len() - 1).into()),
        );
        let kind = match finding.source {
            Source::Reviewer => "finding",
            Source::Check { .. } => "check",
            Source::Comment { .. } => "comment",
        };
        (t!(format!("focus.gate.{kind}"), title = finding.title).into(), String::new())
    }
}

fn option(choice: Choice) -> pane_parser::Choice {
    let mut option = pane_parser::Choice::default();
    option.label = t!(format!("focus.choice.{choice:?}").to_lowercase()).into();
    option.meaning = match choice {
        Choice::Approve | Choice::Fix | Choice::Retry => Some(Meaning::Yes),
        Choice::Stop => Some(Meaning::No),
        _ => None,
    };
    if matches!(choice, Choice::Change | Choice::Ask | Choice::Instruct) {
        option.role = Role::Text;
    }
    option
}
