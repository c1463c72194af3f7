//! The checkpoints within a turn, which tell the agent's changes from a person's.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use engine::model::SessionInfo;
use engine::terminal::Snapshot;
use engine::{AnswerAttempt, SessionId, SessionView};
use pane_parser::State;

use super::Checkpointer;
use crate::checkpoints::{Checkpoint, CheckpointOptions, CheckpointRepo, ToolRun, TurnRecord};
use crate::{clock, tmux};

/// A dialog is still drawn for a moment after its answer.
const REDRAW_TIME: Duration = Duration::from_millis(300);
/// The end of a dialog is seen within this time.
const SLOWEST_CAPTURE: Duration = Duration::from_millis(1500);
/// While a dialog waits, the pause between checkpoints is at least this many times their cost.
const PAUSE_COST_FACTOR: u32 = 20;
/// The pause also grows with the time that the dialog has waited, divided by this number.
const PAUSE_WAIT_DIVISOR: u32 = 60;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The state of a session's tool calls.
#[derive(Default)]
pub(super) struct Calls {
    /// This lock is held for a whole step, because each step starts from the result of the last.
    stepping: Arc<tokio::sync::Mutex<()>>,
    /// The last checkpoint was taken just before a call began to run.
    is_start_known: bool,
    /// The files of the calls that have started since one last ended. They may run side by side.
    started: Vec<PathBuf>,
    /// The time at which the current dialog opened, and the time at which its next checkpoint is
    /// due.
    waiting: Option<(Duration, Duration)>,
    /// The last time at which a dialog was surely still open, so that its call had not begun.
    asking_at: Option<SystemTime>,
}

impl Checkpointer {
    /// Takes a checkpoint before a tool call, while the agent waits. `written` are the files that
    /// the call writes, and `named` are all that it may touch.
    pub async fn call_starts(
        &self,
        info: &SessionInfo,
        folder: &Path,
        conversation: &str,
        written: Vec<PathBuf>,
        named: &[PathBuf],
    ) {
        let session = info.id.clone();
        // A turn goes on after its end if a hook blocks that, or a subagent still works.
        let is_known =
            self.state().current.get_mut(&session).map(|turn| turn.is_open = true).is_some();
        if is_known {
            self.expect_end(&session).await;
        } else {
            self.begin(info, folder, conversation).await;
        }
        let is_taken = self.step(&session, named, None).await;
        let mut state = self.state();
        let calls = state.calls.entry(session).or_default();
        calls.is_start_known = is_taken;
        calls.started.extend(written);
    }

    /// Takes a checkpoint after a hook has reported the end of a call, while the agent waits.
    pub async fn call_ends(&self, info: &SessionInfo, mut run: ToolRun) {
        let session = info.id.clone();
        if let Some(calls) = self.state().calls.get_mut(&session) {
            // The call's own account of its start is only a rough one.
            if calls.is_start_known || !run.files.is_empty() {
                run.from = SystemTime::UNIX_EPOCH;
            } else if let Some(asking_at) = calls.asking_at {
                run.from = run.from.max(asking_at);
            }
            let started = std::mem::take(&mut calls.started);
            if !run.files.is_empty() {
                run.files.extend(started);
            }
        }
        self.calls_have_run(info, vec![run]);
        self.step(&session, &[], None).await;
    }

    /// Records calls that have run. They are taken into account at the next checkpoint.
    pub fn calls_have_run(&self, info: &SessionInfo, runs: Vec<ToolRun>) {
        let mut state = self.state();
        let turn = state.current.get_mut(&info.id);
        if let Some(attribution) = turn.and_then(|turn| turn.attribution.as_mut()) {
            attribution.runs.extend(runs);
        }
    }

    /// Notes that a call waits for a person, who may answer at the keyboard at any time.
    pub fn call_waits(&self, info: &SessionInfo) {
        self.state().calls.entry(info.id.clone()).or_default().is_start_known = false;
    }

    /// Takes a checkpoint before an answer, because what changed while the card waited is not the
    /// work of the call that it asks about.
    pub async fn before_answer(&self, request: &AnswerAttempt) {
        if !self.state().current.values().any(|turn| turn.is_open && turn.fault.is_none()) {
            return;
        }
        let sessions = self.engine.sessions().await;
        let is_asked =
            |session: &&SessionView| session.card.as_ref().is_some_and(|card| request.is_for(card));
        if let Some(session) = sessions.iter().find(is_asked).map(|session| session.info.id.clone())
        {
            let is_taken = self.step(&session, &[], None).await;
            self.state().calls.entry(session).or_default().is_start_known = is_taken;
        }
    }

    /// Nothing announces an answer at the keyboard, so a dialog gets checkpoints while it waits.
    pub(super) fn follow_dialogs(self: &Arc<Self>, sessions: &[SessionView]) {
        let state = &mut *self.state();
        let now = clock::now().steady;
        state.calls.retain(|session, _| state.current.contains_key(session));
        for session in sessions {
            let key = session.info.id.clone();
            if !state.current.get(&key).is_some_and(|turn| turn.is_open) {
                continue;
            }
            let calls = state.calls.entry(key.clone()).or_default();
            if !matches!(session.snapshot.reading.state, State::Prompt(_)) {
                calls.waiting = None;
                continue;
            }
            calls.asking_at = Some(SystemTime::now() - SLOWEST_CAPTURE);
            let (since, due) = calls.waiting.get_or_insert((now, now));
            if now < *due {
                continue;
            }
            *due = now + LONGEST_PAUSE;
            let checkpointer = self.clone();
            let snapshot = session.snapshot.clone();
            let waited = now - *since;
            tokio::spawn(async move {
                checkpointer.step(&key, &[], Some(&snapshot)).await;
                let cost = (clock::now().steady - now).saturating_sub(REDRAW_TIME);
                let pause =
                    (waited / PAUSE_WAIT_DIVISOR).min(LONGEST_PAUSE).max(cost * PAUSE_COST_FACTOR);
                let mut state = checkpointer.state();
                if let Some((_, due)) =
                    state.calls.get_mut(&key).and_then(|calls| calls.waiting.as_mut())
                {
                    *due = now + pause;
                }
            });
        }
    }

    /// Takes a checkpoint of an open turn, and gives whether that worked. With `dialog`, the
    /// checkpoint counts only if files have changed and that dialog is still open afterwards.
    async fn step(
        &self,
        session: &SessionId,
        named: &[PathBuf],
        dialog: Option<&Snapshot>,
    ) -> bool {
        let stepping = self.state().calls.entry(session.to_owned()).or_default().stepping.clone();
        let _stepping = stepping.lock().await;
        let open = self
            .state()
            .current
            .get(session)
            .filter(|turn| turn.is_open && turn.fault.is_none())
            .cloned();
        let Some(mut turn) = open else { return false };
        let Some(attribution) = &mut turn.attribution else { return false };
        attribution.watch(&turn.checkout_root, named);
        let mut next = attribution.clone();
        let id = turn.id.clone();
        let counted_runs = next.runs.len();
        let advance = move |repo: &CheckpointRepo, terms: &CheckpointOptions| {
            let now: Checkpoint = repo.checkpoint(terms)?;
            let has_changed = now.tree != next.last.tree;
            next.advance(now, repo)?;
            if has_changed {
                repo.keep(&id, &next.trees())?;
            }
            Ok((next, has_changed))
        };
        let Ok((mut next, has_changed)) = self.with_repo_in_time(&turn, advance).await else {
            return false;
        };
        if let Some(dialog) = dialog
            && !(has_changed && self.is_still_open(dialog).await)
        {
            return false;
        }
        let stepped: Option<TurnRecord> = {
            let state = &mut *self.state();
            state.upkeep.new_bytes += next.last.new_bytes;
            let own = state.current.get_mut(session).filter(|own| own.id == turn.id && own.is_open);
            own.map(|own| {
                next.runs = own
                    .attribution
                    .take()
                    .map(|old| old.runs[counted_runs..].to_vec())
                    .unwrap_or_default();
                own.attribution = Some(next);
                own.clone()
            })
        };
        if let Some(turn) = stepped.as_ref().filter(|_| has_changed) {
            self.save(turn).await;
        }
        stepped.is_some()
    }

    async fn is_still_open(&self, dialog: &Snapshot) -> bool {
        tokio::time::sleep(REDRAW_TIME).await;
        let now = tmux::snapshot(&dialog.pane, &self.profiles).await;
        match (&dialog.reading.state, now.as_ref().map(|snapshot| &snapshot.reading.state)) {
            (State::Prompt(then), Some(State::Prompt(now))) => {
                then.question == now.question && then.options == now.options
            }
            _ => false,
        }
    }
}
