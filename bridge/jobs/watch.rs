//! When a run has stalled, or must be ended. It does no I/O.

use pane_parser::{Tty, Turn};

use super::Cause;
use super::run::Stall;

/// An agent's input box also shows for a moment between the steps of a turn.
const AT_REST_SECONDS: i64 = 3;
/// How long a command may wait for input without a question before that is reported.
const INPUT_SECONDS: i64 = 5;
/// How long an agent may look idle without evidence that its turn has ended.
const UNCERTAIN_SECONDS: i64 = 120;

/// What the run's pane shows.
#[derive(Clone, Default)]
pub struct Sight {
    /// It shows something that gets a card.
    pub is_asking: bool,
    /// A program other than an agent waits for a line or a key.
    pub waits_for_input: bool,
    /// That program only reads data, and nothing has been asked: its input was empty.
    pub is_filter_waiting: bool,
    pub may_lack_question: bool,
    pub is_working: bool,
    /// The agent's last words, if its input box is there.
    pub turn: Option<Turn>,
    /// What the agent's own files say. They know better than its screen.
    pub record_says_ended: Option<bool>,
    pub has_viewer: bool,
    pub tty: Tty,
    /// The last rows, masked.
    pub rows: String,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    Stalled(Stall),
    Over(Cause),
}

impl Sight {
    /// A missing spinner is no evidence: settings and versions change what an agent draws.
    fn has_turn_ended(&self, turn: &Turn) -> bool {
        let on_screen = turn.has_ended != Some(false) || turn.is_error || turn.is_interrupted;
        self.record_says_ended.unwrap_or(on_screen)
    }
}

#[derive(Default)]
pub struct Watch {
    deadline: Option<i64>,
    stall: Option<i64>,
    has_agent: bool,
    has_worked: bool,
    /// The turn that has ended, and since when.
    at_rest: Option<(Turn, i64)>,
    /// The last time that it wrote or asked, and whether the silence since has been reported.
    active_at: i64,
    is_stalled: bool,
    /// Since when it has waited for input without a question.
    waiting_since: Option<i64>,
}

impl Watch {
    pub fn new(now: i64, deadline: Option<i64>, stall: Option<i64>) -> Self {
        Watch {
            deadline: deadline.map(|seconds| now + seconds),
            stall,
            active_at: now,
            ..Watch::default()
        }
    }

    pub fn is_due(&self, now: i64) -> bool {
        // Times are whole seconds, and a run must get all of its last one.
        self.deadline.is_some_and(|deadline| now > deadline)
    }

    pub fn active_at(&self) -> i64 {
        self.active_at
    }

    pub fn check(&mut self, now: i64, has_written: bool, sight: &Sight) -> Option<Finding> {
        if self.is_due(now) {
            return Some(Finding::Over(if sight.is_asking {
                Cause::Unanswered
            } else {
                Cause::Deadline
            }));
        }
        self.has_agent |= sight.turn.is_some();
        self.has_worked |= sight.turn.is_some() && sight.is_working;
        // Someone who has attached may want to go on talking to the agent.
        let may_be_over = !sight.is_working && !sight.is_asking && !sight.has_viewer;
        let has_begun = |turn: &&Turn| !turn.text.is_empty() && (turn.is_whole || self.has_worked);
        let idle = sight.turn.as_ref().filter(|_| may_be_over).filter(has_begun);
        match (idle.filter(|turn| sight.has_turn_ended(turn)), &self.at_rest) {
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
        if has_written || sight.is_asking {
            (self.active_at, self.is_stalled) = (now, false);
        }
        let waits = sight.waits_for_input && !sight.is_asking && !sight.has_viewer && !has_written;
        self.waiting_since = self.waiting_since.or(Some(now)).filter(|_| waits);
        let silence = now - self.active_at;
        let stall = if self.waiting_since.is_some_and(|since| now - since > INPUT_SECONDS) {
            Stall::WaitsForInput
        } else if idle.is_some() && sight.record_says_ended.is_none() && silence > UNCERTAIN_SECONDS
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
        watch: &mut Watch,
        seconds: std::ops::Range<i64>,
        sight: &Sight,
    ) -> Vec<(i64, Finding)> {
        seconds.filter_map(|now| Some((now, watch.check(now, false, sight)?))).collect()
    }

    fn agent(text: &str, is_whole: bool) -> Sight {
        let mut turn = Turn::default();
        (turn.text, turn.is_whole) = (text.into(), is_whole);
        Sight { turn: Some(turn), ..Sight::default() }
    }

    #[test]
    fn a_night_without_an_answer_fails_at_the_deadline() {
        let mut watch = Watch::new(0, Some(8 * 3600), Some(600));
        let asking = Sight { is_asking: true, ..Sight::default() };
        let first = findings(&mut watch, 0..9 * 3600, &asking).remove(0);
        assert_eq!(first, (8 * 3600 + 1, Finding::Over(Cause::Unanswered)));
    }

    #[test]
    fn each_silence_is_reported_once() {
        let (mut watch, silent) = (Watch::new(0, None, Some(10)), Sight::default());
        assert_eq!(findings(&mut watch, 0..100, &silent), [(11, Finding::Stalled(Stall::Silent))]);
        assert_eq!(watch.check(100, true, &silent), None);
        assert_eq!(
            findings(&mut watch, 101..200, &silent),
            [(111, Finding::Stalled(Stall::Silent))]
        );
    }

    #[test]
    fn an_agent_that_only_looks_idle_is_left_running_and_reported() {
        let mut sight = agent("First I will look.", true);
        sight.turn.as_mut().unwrap().has_ended = Some(false);
        let uncertain = [(121, Finding::Stalled(Stall::UncertainTurn))];
        assert_eq!(findings(&mut Watch::new(0, None, None), 0..500, &sight), uncertain);
        let ended = Sight { record_says_ended: Some(true), ..sight };
        let replied = [(3, Finding::Over(Cause::Replied))];
        assert_eq!(findings(&mut Watch::new(0, None, None), 0..4, &ended), replied);
        let busy = Sight { record_says_ended: Some(false), ..agent("Done.", true) };
        assert_eq!(findings(&mut Watch::new(0, None, None), 0..500, &busy), []);
    }

    #[test]
    fn an_agent_is_finished_once_it_has_rested_after_a_turn() {
        let mut watch = Watch::new(0, None, None);
        assert_eq!(findings(&mut watch, 0..10, &agent("Welcome!", false)), []);
        assert_eq!(findings(&mut watch, 10..12, &agent("First I will look.", true)), []);
        assert_eq!(
            findings(&mut watch, 12..20, &Sight { is_working: true, ..agent("Looking", true) }),
            []
        );
        assert_eq!(watch.cause_of_exit(0), Cause::AgentExited);
        assert_eq!(
            findings(&mut watch, 20..30, &Sight { has_viewer: true, ..agent("Done.", false) }),
            []
        );
        assert_eq!(
            findings(&mut watch, 30..34, &agent("Done.", false)),
            [(33, Finding::Over(Cause::Replied))]
        );
    }
}
