//! This module decides when a run has stalled, or must be ended. It does no I/O.

use pane_parser::{Tty, Turn};

use super::Cause;
use super::run::Stall;

/// How long an agent must stay idle after its turn. Its input box also shows for a moment between
/// the steps of a turn.
const AT_REST_SECONDS: i64 = 3;
/// How long a command may wait for input without a question before that is reported.
const INPUT_SECONDS: i64 = 5;
/// How long an agent may look idle without evidence that its turn has ended.
const UNCERTAIN_SECONDS: i64 = 120;

/// What the run's pane shows.
#[derive(Clone, Default)]
pub struct PaneSnapshot {
    /// The pane shows something that gets a card.
    pub is_asking: bool,
    /// A program other than an agent waits for a line or a key.
    pub waits_for_input: bool,
    /// The waiting program only reads data, and nothing has been asked: its input was empty.
    pub is_filter_waiting: bool,
    pub may_lack_question: bool,
    pub is_working: bool,
    /// The agent's last words, if its input box is there.
    pub turn: Option<Turn>,
    /// Whether the agent's own files say that the turn has ended. They overrule its screen.
    pub record_says_ended: Option<bool>,
    pub has_viewer: bool,
    pub tty: Tty,
    /// The last rows of the pane, with secrets masked.
    pub rows: String,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    Stalled(Stall),
    Over(Cause),
}

impl PaneSnapshot {
    /// A missing spinner is no evidence: settings and versions change what an agent draws.
    fn has_turn_ended(&self, turn: &Turn) -> bool {
        let on_screen = turn.has_ended != Some(false) || turn.is_error || turn.is_interrupted;
        self.record_says_ended.unwrap_or(on_screen)
    }
}

#[derive(Default)]
pub struct RunMonitor {
    deadline: Option<i64>,
    stall: Option<i64>,
    has_agent: bool,
    has_worked: bool,
    /// The turn that has ended, and the time at which that was first seen.
    at_rest: Option<(Turn, i64)>,
    /// The last time at which the command wrote or asked something.
    active_at: i64,
    /// Whether the silence since `active_at` has been reported.
    is_stalled: bool,
    /// The time since which the command has waited for input without a question.
    waiting_since: Option<i64>,
}

impl RunMonitor {
    pub fn new(now: i64, deadline: Option<i64>, stall: Option<i64>) -> Self {
        RunMonitor {
            deadline: deadline.map(|seconds| now + seconds),
            stall,
            active_at: now,
            ..RunMonitor::default()
        }
    }

    pub fn is_due(&self, now: i64) -> bool {
        // Times are whole seconds, and a run must get all of its last one.
        self.deadline.is_some_and(|deadline| now > deadline)
    }

    pub fn active_at(&self) -> i64 {
        self.active_at
    }

    pub fn check(
        &mut self,
        now: i64,
        has_written: bool,
        snapshot: &PaneSnapshot,
    ) -> Option<Finding> {
        if self.is_due(now) {
            let cause = if snapshot.is_asking { Cause::Unanswered } else { Cause::Deadline };
            return Some(Finding::Over(cause));
        }
        self.has_agent |= snapshot.turn.is_some();
        self.has_worked |= snapshot.turn.is_some() && snapshot.is_working;
        // Someone who has attached may want to go on talking to the agent.
        let may_be_over = !snapshot.is_working && !snapshot.is_asking && !snapshot.has_viewer;
        let has_begun = |turn: &&Turn| !turn.text.is_empty() && (turn.is_whole || self.has_worked);
        let idle = snapshot.turn.as_ref().filter(|_| may_be_over).filter(has_begun);
        match (idle.filter(|turn| snapshot.has_turn_ended(turn)), &self.at_rest) {
            (Some(turn), Some((same, since))) if turn == same => {
                let cause = match (turn.is_error, turn.is_interrupted) {
                    (true, _) => Cause::AgentError,
                    (_, true) => Cause::AgentInterrupted,
                    _ => Cause::Replied,
                };
                return (now - since >= AT_REST_SECONDS).then_some(Finding::Over(cause));
            }
            (turn, _) => self.at_rest = turn.map(|turn| (turn.clone(), now)),
        }
        // A question has a card and reminders of its own.
        if has_written || snapshot.is_asking {
            self.active_at = now;
            self.is_stalled = false;
        }
        let waits =
            snapshot.waits_for_input && !snapshot.is_asking && !snapshot.has_viewer && !has_written;
        self.waiting_since = self.waiting_since.or(Some(now)).filter(|_| waits);
        let silence = now - self.active_at;
        let stall = if self.waiting_since.is_some_and(|since| now - since > INPUT_SECONDS) {
            Stall::WaitsForInput
        } else if idle.is_some()
            && snapshot.record_says_ended.is_none()
            && silence > UNCERTAIN_SECONDS
        {
            Stall::UncertainTurn
        } else if self.stall.is_some_and(|stall| silence > stall) {
            Stall::Silent
        } else {
            return None;
        };
        (!std::mem::replace(&mut self.is_stalled, true)).then_some(Finding::Stalled(stall))
    }

    pub fn cause_of_exit(&self, status: u8) -> Cause {
        match status {
            0 if self.at_rest.is_some() || !self.has_agent => Cause::Succeeded,
            _ if self.has_agent => Cause::AgentExited,
            _ => Cause::Failed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn findings(
        monitor: &mut RunMonitor,
        seconds: std::ops::Range<i64>,
        snapshot: &PaneSnapshot,
    ) -> Vec<(i64, Finding)> {
        seconds.filter_map(|now| Some((now, monitor.check(now, false, snapshot)?))).collect()
    }

    fn agent(text: &str, is_whole: bool) -> PaneSnapshot {
        let mut turn = Turn::default();
        turn.text = text.into();
        turn.is_whole = is_whole;
        PaneSnapshot { turn: Some(turn), ..PaneSnapshot::default() }
    }

    #[test]
    fn a_night_without_an_answer_fails_at_the_deadline() {
        let mut monitor = RunMonitor::new(0, Some(8 * 3600), Some(600));
        let asking = PaneSnapshot { is_asking: true, ..PaneSnapshot::default() };
        let first = findings(&mut monitor, 0..9 * 3600, &asking).remove(0);
        assert_eq!(first, (8 * 3600 + 1, Finding::Over(Cause::Unanswered)));
    }

    #[test]
    fn each_silence_is_reported_once() {
        let mut monitor = RunMonitor::new(0, None, Some(10));
        let silent = PaneSnapshot::default();
        assert_eq!(
            findings(&mut monitor, 0..100, &silent),
            [(11, Finding::Stalled(Stall::Silent))]
        );
        assert_eq!(monitor.check(100, true, &silent), None);
        assert_eq!(
            findings(&mut monitor, 101..200, &silent),
            [(111, Finding::Stalled(Stall::Silent))]
        );
    }

    #[test]
    fn an_agent_that_only_looks_idle_is_left_running_and_reported() {
        let mut snapshot = agent("First I will look.", true);
        snapshot.turn.as_mut().unwrap().has_ended = Some(false);
        let uncertain = [(121, Finding::Stalled(Stall::UncertainTurn))];
        assert_eq!(findings(&mut RunMonitor::new(0, None, None), 0..500, &snapshot), uncertain);
        let ended = PaneSnapshot { record_says_ended: Some(true), ..snapshot };
        let replied = [(3, Finding::Over(Cause::Replied))];
        assert_eq!(findings(&mut RunMonitor::new(0, None, None), 0..4, &ended), replied);
        let busy = PaneSnapshot { record_says_ended: Some(false), ..agent("Done.", true) };
        assert_eq!(findings(&mut RunMonitor::new(0, None, None), 0..500, &busy), []);
    }

    #[test]
    fn an_agent_is_finished_once_it_has_rested_after_a_turn() {
        let mut monitor = RunMonitor::new(0, None, None);
        assert_eq!(findings(&mut monitor, 0..10, &agent("Welcome!", false)), []);
        assert_eq!(findings(&mut monitor, 10..12, &agent("First I will look.", true)), []);
        assert_eq!(
            findings(
                &mut monitor,
                12..20,
                &PaneSnapshot { is_working: true, ..agent("Looking", true) }
            ),
            []
        );
        assert_eq!(monitor.cause_of_exit(0), Cause::AgentExited);
        assert_eq!(
            findings(
                &mut monitor,
                20..30,
                &PaneSnapshot { has_viewer: true, ..agent("Done.", false) }
            ),
            []
        );
        assert_eq!(
            findings(&mut monitor, 30..34, &agent("Done.", false)),
            [(33, Finding::Over(Cause::Replied))]
        );
    }
}
