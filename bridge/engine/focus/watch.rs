//! Moves a pipeline on by what its pull request shows, from its first checks to its merge.

use super::machine::Machine;
use crate::model::Source;
use crate::model::pipeline::{Cause, Ending, Gate, Stage, Step, Work};
use crate::model::{Finding, Look};

const MAX_FAILED_LOOKS: u32 = 10;
/// With the usual time between looks, a merge queue gets an hour.
const MAX_LOOKS_AFTER_MERGE: u32 = 120;
/// A check that has not ended after this many polls, usually two hours, comes to the person.
const POLLS_FOR_A_CHECK: i64 = 240;
/// Checks take a moment to appear, so a head without any is trusted only after this many polls.
const POLLS_FOR_CHECKS: i64 = 2;
/// Anyone can comment on a public pull request, and must not be able to ring a phone without end.
pub const MAX_STRANGERS_COMMENTS: u32 = 10;

impl Machine<'_> {
    pub(super) fn take_look(&mut self, look: Look) {
        let own = &mut *self.own;
        let Some(pull) = &mut own.pull else { return };
        let has_new_base = std::mem::replace(&mut pull.base, look.base) != pull.base;
        let approved = pull.approved.take().filter(|_| !has_new_base);
        if look.is_merged {
            pull.head = look.head;
            return self.end(Ending::Merged);
        } else if look.is_closed {
            return self.block_before(Step::Work(Work::Look(0)), Cause::PullClosed, "");
        } else if pull.replaced.as_ref() == Some(&look.head) {
            return self.miss_look(String::from("GitHub does not show the commit that was pushed"));
        }
        own.counts.failed_looks = 0;
        let has_moved = pull.head != look.head;
        if has_moved {
            pull.head.clone_from(&look.head);
            (pull.head_seen_at, pull.replaced) = (self.now, None);
        }
        let is_open = |finding: &Finding| !own.settled.contains(&finding.key());
        if let Some(count) = pull.looks_since_merge {
            // GitHub must not go on to merge something other than what was approved.
            let mut news =
                look.checks.iter().chain(look.comments.iter().filter(|own| !own.is_by_stranger()));
            if has_moved || has_new_base || news.any(is_open) {
                return self.work(Work::WithdrawMerge);
            } else if count >= MAX_LOOKS_AFTER_MERGE {
                return self.block_before(Step::Work(Work::WithdrawMerge), Cause::NotMerged, "");
            }
            pull.looks_since_merge = Some(count + 1);
            return self.look_again();
        }
        let has_checks = look.passed_checks + look.running_checks.len() + look.checks.len() > 0;
        let mut running: Vec<Finding> = look.running_checks.into_iter().filter(is_open).collect();
        let mut checks: Vec<Finding> = look.checks.into_iter().filter(is_open).collect();
        if self.now - pull.head_seen_at > POLLS_FOR_A_CHECK * own.order.limits.poll {
            checks.append(&mut running);
        }
        let is_new_head = self.now.abs_diff(pull.head_seen_at)
            < (POLLS_FOR_CHECKS * own.order.limits.poll) as u64;
        // Checks that a pull request has had may be long in coming back, or may have been removed.
        let is_long_ago =
            self.now - pull.head_seen_at > i64::from(MAX_FAILED_LOOKS) * own.order.limits.poll;
        let awaits_checks = !has_checks && (is_new_head || pull.has_had_checks && !is_long_ago);
        let is_waiting = !running.is_empty() || awaits_checks;
        pull.has_had_checks |= has_checks;
        (pull.passed_checks, pull.obstacle) = (look.passed_checks, look.obstacle);

        for comment in look.comments.into_iter().filter(|comment| own.settled.insert(comment.key()))
        {
            own.counts.strangers_comments += u32::from(comment.is_by_stranger());
            if !comment.is_by_stranger() || own.counts.strangers_comments <= MAX_STRANGERS_COMMENTS
            {
                own.unsorted.push_back(comment);
            }
        }
        for check in checks {
            // A first failure goes straight to the agent. A second, or a cancelled run, needs a person.
            let has_failed = matches!(check.source, Source::Check { has_failed: true, .. });
            match has_failed && pull.failed_checks.insert(check.title.clone()) {
                true => own.accepted.push(check),
                false => own.unsorted.push_back(check),
            }
        }
        let gate = Gate::Merge(look.head.clone());
        if !own.unsorted.is_empty() || !own.accepted.is_empty() {
            own.stage = Stage::PrReview;
            self.sort_on();
        } else if is_waiting {
            own.stage = Stage::PrReview;
            self.look_again();
        } else if approved.as_ref() == Some(&look.head) {
            pull.looks_since_merge = Some(0);
            self.work(Work::Merge(look.head));
        } else {
            own.stage = Stage::Merge;
            if has_new_base || own.step != Step::Gate(gate.clone()) {
                self.open_gate(gate);
            }
            self.start(Work::Look(self.own.order.limits.poll));
        }
    }

    /// An open gate stands through any outage. An approval does not wait for the network's return.
    pub(super) fn miss_look(&mut self, error: String) {
        let was_approved =
            self.own.pull.as_mut().is_some_and(|pull| pull.approved.take().is_some());
        self.own.counts.failed_looks += 1;
        if matches!(self.own.step, Step::Gate(_)) {
            self.start(Work::Look(self.own.order.limits.poll));
        } else if was_approved || self.own.counts.failed_looks >= MAX_FAILED_LOOKS {
            self.own.counts.failed_looks = 0;
            self.own.pull.iter_mut().for_each(|pull| pull.replaced = None);
            self.block_before(Step::Work(Work::Look(0)), Cause::WorkFailed, error);
        } else {
            self.look_again();
        }
    }

    fn look_again(&mut self) {
        self.work(Work::Look(self.own.order.limits.poll));
    }
}
