//! Moves a pipeline from step to step, up to its pull request. No model ends a stage: a person's
//! tap, an exit code, the diff or GitHub does.

use super::instructions;
use super::report::Report;
use crate::ids::tag;
use crate::model::pipeline::{
    Cause, Commit, Ending, Failure, Gate, Pipeline, Pull, Request, Stage, Step, Work,
};
use crate::model::{Done, Finding};
use crate::terminal::PaneId;

/// What a person can choose at a gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Approve,
    Change,
    Fix,
    Dismiss,
    Ask,
    Retry,
    Instruct,
    Stop,
}

pub enum Output {
    Work(u64, Work),
    /// A message that the pipeline does not wait for has no key.
    Message {
        pane: PaneId,
        key: Option<String>,
        text: String,
    },
}

/// A pipeline while it handles one event.
pub struct Machine<'a> {
    pub own: &'a mut Pipeline,
    pub now: i64,
    pub outputs: Vec<Output>,
}

impl Pipeline {
    pub(crate) fn gate_key(&self) -> String {
        tag(&format!("focus {} gate {}", self.id, self.gates))
    }

    pub(super) fn may_be_merged_later(&self) -> bool {
        self.pull.as_ref().is_some_and(|pull| pull.looks_since_merge.is_some())
    }

    pub(super) fn is_stopped_with_a_merge_pending(&self) -> bool {
        self.step == Step::Over(Ending::Stopped) && self.may_be_merged_later()
    }

    /// The key of the message whose reply the pipeline waits for.
    pub(super) fn message_key(&self) -> String {
        tag(&format!("focus {} message {}", self.id, self.serial))
    }
}

impl Machine<'_> {
    pub fn work(&mut self, work: Work) {
        self.own.step = Step::Work(work.clone());
        self.start(work);
    }

    /// Starts work that does not change the step.
    pub(super) fn start(&mut self, work: Work) {
        self.own.serial += 1;
        self.outputs.push(Output::Work(self.own.serial, work));
    }

    pub fn open_gate(&mut self, gate: Gate) {
        self.own.gates += 1;
        self.own.step = Step::Gate(gate);
    }

    pub(super) fn block_before(&mut self, retry: Step, cause: Cause, detail: impl Into<String>) {
        self.open_gate(Gate::Blocked { cause, detail: detail.into(), retry: Box::new(retry) });
    }

    /// Blocks so that Retry repeats the present step. A merge is never repeated without its gate.
    pub fn block(&mut self, cause: Cause, detail: impl Into<String>) {
        let retry = match &self.own.step {
            // GitHub may have taken the request all the same.
            Step::Work(Work::Merge(_)) => Step::Work(Work::WithdrawMerge),
            // Someone else may have pushed, which the verification takes in first.
            Step::Work(Work::Push) => Step::Work(Work::Verify),
            step => step.clone(),
        };
        self.block_before(retry, cause, detail);
    }

    /// Each review has a new agent, which knows nothing of how the work was done.
    pub(super) fn ask(&mut self, request: Request) {
        if request == Request::Review {
            self.close_reviewer();
        }
        match self.own.pane_for(&request).cloned() {
            Some(pane) => self.send(pane, request),
            None => self.work(Work::Launch(request)),
        }
    }

    fn send(&mut self, pane: PaneId, request: Request) {
        self.own.serial += 1;
        let text = instructions::message(self.own, &request);
        self.outputs.push(Output::Message { pane, key: Some(self.own.message_key()), text });
        self.own.step = Step::Turn { request, is_submitted: false };
    }

    fn close_reviewer(&mut self) {
        if let Some(pane) = self.own.reviewer.take() {
            self.start(Work::Close(vec![pane], false));
        }
    }

    /// At a branch, the builder stays for whoever goes on with it.
    pub fn end(&mut self, ending: Ending) {
        let builder = self.own.builder.take().filter(|_| !matches!(ending, Ending::Branch(_)));
        let panes = builder.into_iter().chain(self.own.reviewer.take()).collect();
        self.start(Work::Close(panes, ending == Ending::Merged));
        self.own.stage = Stage::Done;
        self.own.step = Step::Over(ending);
        // This comes last, because only the latest work has its result taken.
        if self.own.is_stopped_with_a_merge_pending() {
            self.start(Work::WithdrawMerge);
        }
    }

    /// Only a look is repeated by itself, since it changes nothing. An agent's turn goes on in tmux.
    pub fn resume(&mut self) {
        self.own.pull.iter_mut().for_each(|pull| pull.approved = None);
        match self.own.step {
            Step::Work(Work::Look(_)) | Step::Gate(Gate::Merge(_)) => self.start(Work::Look(0)),
            Step::Work(_) => self.block(Cause::CutOff, ""),
            _ => {}
        }
    }

    pub fn take_result(&mut self, serial: u64, result: Result<Done, String>) {
        let step = self.own.step.clone();
        let is_looking = matches!(step, Step::Work(Work::Look(_)) | Step::Gate(Gate::Merge(_)));
        match (step, result) {
            _ if serial != self.own.serial => {}
            (_, Ok(Done::Closed { is_worktree_removed })) => {
                self.own.is_worktree_removed = is_worktree_removed
            }
            (step, Ok(Done::MergeWithdrawn)) => {
                self.own.pull.iter_mut().for_each(|pull| pull.looks_since_merge = None);
                match step {
                    Step::Over(_) => {}
                    _ if self.own.wish.is_some() => self.follow_wish(),
                    _ => self.work(Work::Look(0)),
                }
            }
            (_, Ok(Done::Looked(look))) if is_looking => self.take_look(look),
            (_, Err(error)) if is_looking => self.miss_look(error),
            (Step::Work(_), Err(error)) => self.block(Cause::WorkFailed, error),
            (Step::Work(work), Ok(done)) => self.go_on_after(work, done),
            _ => {}
        }
    }

    fn go_on_after(&mut self, work: Work, done: Done) {
        match (done, work) {
            (Done::Prepared(place), _) => {
                self.own.place = Some(place);
                self.ask(Request::Plan);
            }
            (Done::Launched(pane, _), Work::Launch(Request::Review)) => {
                self.own.reviewer = Some(pane.clone());
                self.send(pane, Request::Review);
            }
            (Done::Launched(pane, topic), Work::Launch(request)) => {
                (self.own.builder, self.own.topic) = (Some(pane.clone()), topic);
                self.send(pane, request);
            }
            (Done::VerificationFailed(failure), _) => self.send_back(failure),
            (Done::Verified(commit), _) => self.go_on_with(commit),
            (Done::FoundRemote(Err(why)), _) => self.end(Ending::Branch(why)),
            (Done::FoundRemote(Ok(remote)), _) => {
                (self.own.remote, self.own.stage) = (remote, Stage::Pr);
                self.ask(Request::Draft);
            }
            (Done::Published(number, url), _) => {
                self.own.pull = Some(Pull { number, url, ..Pull::default() });
                self.own.stage = Stage::PrReview;
                self.work(Work::Look(0));
            }
            (Done::Pushed, _) => {
                self.own.pull.iter_mut().for_each(|pull| pull.replaced = Some(pull.head.clone()));
                self.work(Work::Look(self.own.order.limits.poll));
            }
            (Done::Updated(request), _) => self.ask(request),
            (Done::MergeAsked, _) => self.work(Work::Look(0)),
            // The pull request has ended while the agent was working.
            (Done::Looked(look), _) => self.take_look(look),
            (Done::Launched(..) | Done::Closed { .. } | Done::MergeWithdrawn, _) => {}
        }
    }

    pub fn take_report(&mut self, request: &Request, report: Result<Report, String>) {
        let wish = self.own.wish.take();
        self.own.complaint = None;
        match (request, report) {
            (Request::Plan, Ok(Report::Plan(plan))) => {
                self.own.plan = plan;
                self.open_gate(Gate::Plan);
            }
            (Request::Review, Ok(Report::Findings(findings))) => {
                self.own.counts.reviews += 1;
                let is_new = |finding: &Finding| !self.own.settled.contains(&finding.key());
                self.own.unsorted = findings.into_iter().filter(is_new).collect();
                self.sort_on();
            }
            (Request::Draft, Ok(Report::Draft(draft))) => {
                self.own.draft = draft;
                self.open_gate(Gate::Publish);
            }
            (
                Request::Build | Request::Repair(_) | Request::Fix(_) | Request::Follow,
                Ok(Report::Progress { done }),
            ) => {
                // A wish at the gate of the pull request may be about its text.
                self.own.wish = wish.filter(|_| self.own.stage == Stage::Pr);
                self.own.is_claimed_done = done;
                self.work(Work::Verify);
            }
            (_, other) => {
                let fault =
                    other.err().unwrap_or("the block is not of the kind that was asked for".into());
                (self.own.wish, self.own.complaint) = (wish, Some(fault.clone()));
                self.block(Cause::NoReport, fault);
            }
        }
    }

    /// Times and addresses differ from run to run, so digits and spacing do not tell failures apart.
    fn send_back(&mut self, failure: Failure) {
        let mut gist = failure.output.clone();
        gist.retain(|own| !own.is_ascii_digit() && !own.is_whitespace());
        let digest = tag(&format!("{} {gist}", failure.command));
        let is_same = self.own.last_failure.replace(digest.clone()) == Some(digest);
        self.own.counts.failures += 1;
        let detail = format!("$ {}\n{}", failure.command, failure.output);
        let repair = Request::Repair(failure);
        match is_same {
            true => self.block_before(turn(repair), Cause::SameFailure, detail),
            _ if self.own.counts.failures >= self.own.order.limits.build => {
                self.block_before(turn(repair), Cause::TooManyFailures, detail)
            }
            _ => self.ask(repair),
        }
    }

    fn go_on_with(&mut self, commit: Commit) {
        let own = &mut *self.own;
        let is_unchanged = commit.id == own.verified.id;
        let is_pushed = own.pull.as_ref().map(|pull| pull.head == commit.id);
        (own.verified, own.last_failure, own.counts.failures) = (commit, None, 0);
        own.pull.iter_mut().for_each(|pull| pull.is_unfixed = is_pushed == Some(true));
        let limits = own.order.limits;
        match (own.stage, is_pushed) {
            _ if !own.is_claimed_done => {
                own.counts.build_turns += 1;
                match own.counts.build_turns >= 2 * own.plan.tasks.len() as u32 + limits.build {
                    true => self.block_before(turn(Request::Build), Cause::TooManyTurns, ""),
                    false => self.ask(Request::Build),
                }
            }
            (_, Some(true)) => self.work(Work::Look(0)),
            (_, Some(false)) => self.work(Work::Push),
            _ if own.verified.paths.is_empty() => {
                self.block_before(turn(Request::Build), Cause::NothingChanged, "")
            }
            (Stage::Pr, _) if is_unchanged => self.ask(Request::Draft),
            (Stage::Review, _) if own.counts.reviews >= limits.review => {
                self.block_before(turn(Request::Review), Cause::TooManyReviews, "")
            }
            _ => {
                (own.stage, own.wish) = (Stage::Review, None);
                self.ask(Request::Review);
            }
        }
    }

    /// Shows the next finding. After the last, it sends all that were accepted in one message.
    pub(super) fn sort_on(&mut self) {
        if !self.own.unsorted.is_empty() {
            return self.open_gate(Gate::Finding);
        }
        self.close_reviewer();
        let accepted = std::mem::take(&mut self.own.accepted);
        match (accepted.is_empty(), &self.own.pull) {
            (true, None) => self.work(Work::FindRemote),
            (true, Some(_)) => self.work(Work::Look(0)),
            (false, None) => self.ask(Request::Fix(accepted)),
            (false, Some(_)) => {
                let update = Work::Update(Request::Fix(accepted));
                self.own.counts.pull_fixes += 1;
                match self.own.counts.pull_fixes > self.own.order.limits.pull_request {
                    true => self.block_before(Step::Work(update), Cause::TooManyFixes, ""),
                    false => self.work(update),
                }
            }
        }
    }

    /// Takes a person's choice at the open gate. `text` comes with the choices that need one.
    pub fn choose(&mut self, choice: Choice, text: Option<String>) {
        let Step::Gate(gate) = self.own.step.clone() else { return };
        if matches!(choice, Choice::Change | Choice::Instruct) {
            self.own.wish.clone_from(&text);
        }
        match (gate, choice) {
            (_, Choice::Stop) => self.end(Ending::Stopped),
            (Gate::Finding, _) => self.sort(choice, &text.unwrap_or_default()),
            (Gate::Plan, Choice::Approve) => {
                self.own.stage = Stage::Build;
                self.ask(Request::Build);
            }
            (Gate::Publish, Choice::Approve) => self.work(Work::Publish),
            (Gate::Merge(commit), Choice::Approve) => {
                self.own.pull.iter_mut().for_each(|pull| pull.approved = Some(commit.clone()));
                self.work(Work::Look(0));
            }
            (Gate::Blocked { retry, .. }, _) => match *retry {
                Step::Turn { request, .. } | Step::Work(Work::Launch(request))
                    if choice == Choice::Retry || request != Request::Review =>
                {
                    self.ask(request)
                }
                Step::Work(work) if choice == Choice::Retry || matches!(work, Work::Update(_)) => {
                    self.work(work)
                }
                _ => self.follow_wish(),
            },
            (Gate::Plan, _) => self.ask(Request::Plan),
            (Gate::Publish | Gate::Merge(_), _) => self.follow_wish(),
        }
    }

    fn follow_wish(&mut self) {
        match self.own.stage {
            // Otherwise GitHub could merge the agent's next commit, which nobody has approved.
            _ if self.own.may_be_merged_later() => self.work(Work::WithdrawMerge),
            Stage::PrReview | Stage::Merge => {
                self.own.stage = Stage::PrReview;
                self.work(Work::Update(Request::Follow));
            }
            _ => self.ask(Request::Follow),
        }
    }

    fn sort(&mut self, choice: Choice, text: &str) {
        let Some(finding) = self.own.unsorted.pop_front() else { return self.sort_on() };
        match choice {
            Choice::Fix => self.own.accepted.push(finding),
            // The person's own words go in the place of a stranger's.
            Choice::Instruct => {
                let wish = Finding {
                    title: "The person asks for this".into(),
                    scenario: self.own.wish.take(),
                    ..Finding::default()
                };
                self.own.accepted.push(wish);
            }
            Choice::Ask => {
                let pane = self.own.reviewer.clone().or(self.own.builder.clone());
                let text = instructions::question(&finding, text);
                self.outputs.extend(pane.map(|pane| Output::Message { pane, key: None, text }));
                self.own.unsorted.push_front(finding);
            }
            _ => _ = self.own.settled.insert(finding.key()),
        }
        self.sort_on();
    }
}

fn turn(request: Request) -> Step {
    Step::Turn { request, is_submitted: false }
}
