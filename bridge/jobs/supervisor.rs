//! The supervisor starts a run's command, follows it, and ends it in time.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::Result;
use rust_i18n::t;
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep, sleep_until};

use super::log::Log;
use super::output::Output;
use super::pane::RunPane;
use super::pane_process::PaneProcess;
use super::relay::{Relay, write_all};
use super::spawn::{spawn, take_terminal};
use super::stop::ProcessTree;
use super::streams::{self, Streams};
use super::terminal::{Terminal, has_lost_pane};
use super::watch::{Finding, PaneSnapshot, RunMonitor};
use super::{Cause, End, LOST_STATUS, Run, RunFolder, RunPlan, Signals};
use crate::clock;

const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// The shorter interval while a dialog is copied from the command's data. The effect of a key shows
/// only with the next copy.
const DIALOG_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// How long the alarm of a failed run waits for a caller that is slow to read.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_secs(2);
const PAST_DEADLINE_STATUS: u8 = 124;

struct Supervisor {
    folder: RunFolder,
    run: Run,
    monitor: RunMonitor,
    signals: Signals,
    terminal: Terminal,
    pane: RunPane,
    output: Output,
    _keys: Relay,
    /// What the pane showed in the last snapshot that could be taken.
    snapshot: PaneSnapshot,
}

pub async fn supervise(
    folder: RunFolder,
    terminal: Terminal,
    first_process: PaneProcess,
) -> Result<()> {
    let plan = folder.take_plan()?;
    rust_i18n::set_locale(&plan.settings.language);
    let _lock = folder.lock()?;
    let run =
        Run { pid: first_process.pid.as_raw_pid(), ..plan.run(&folder.id, clock::now().unix) };
    let started = Supervisor::start(
        RunFolder::at(folder.path().into()),
        run.clone(),
        terminal,
        first_process,
        &plan,
    );
    let (mut supervisor, streams, caller) = match started.await {
        Ok(started) => started,
        Err(error) => return folder.write(&run.not_started(&error)),
    };
    let errors = streams.errors.as_ref().unwrap_or(&supervisor.terminal.slave).try_clone()?;
    let (status, cause) = match spawn(&plan, &supervisor.terminal, streams) {
        Ok(processes) => {
            drop(errors);
            supervisor.follow(processes).await?
        }
        Err(error) => {
            let words = format!("panetap: cannot run {}: {error}\n", plan.command[0].display());
            _ = write_all(errors, words.as_bytes());
            (if error.kind() == ErrorKind::NotFound { 127 } else { 126 }, Cause::Failed)
        }
    };
    let run = supervisor.finish(status, cause).await;
    // The folder may be on a disk that has filled up meanwhile.
    _ = caller.map(|caller| serde_json::to_writer(caller, &run));
    Ok(())
}

impl Supervisor {
    /// Gives the supervisor, the files for the command, and the connection to `panetap exec`.
    async fn start(
        folder: RunFolder,
        run: Run,
        terminal: Terminal,
        first_process: PaneProcess,
        plan: &RunPlan,
    ) -> Result<(Supervisor, Streams, Option<UnixStream>)> {
        let signals = Signals::catch()?;
        let (device, _keys) = terminal.adopt()?;
        take_terminal(&terminal.slave)?;
        let pane = RunPane::own(plan, device, plan.settings.masker()).await?;
        let log = Log::create(folder.log(), pane.masker.clone())?;
        let caller = (!plan.streams.is_empty()).then(|| folder.connect()).transpose()?;
        let received = caller.as_ref().map(|caller| streams::receive(caller, &plan.streams));
        let mut streams = received.transpose()?.unwrap_or_default();
        let follower = pane.follower(plan, terminal.master.try_clone()?, first_process).await?;
        let output = Output::start(&terminal, &mut streams, log, follower)?;
        folder.write(&run)?;
        let monitor = RunMonitor::new(run.started_at, plan.deadline, plan.stall);
        let snapshot = PaneSnapshot::default();
        let supervisor =
            Supervisor { folder, run, monitor, signals, terminal, pane, output, _keys, snapshot };
        Ok((supervisor, streams, caller))
    }

    /// Gives the run's status and why it has ended.
    async fn follow(&mut self, mut processes: ProcessTree) -> Result<(u8, Cause)> {
        let mut children = signal(SignalKind::child())?;
        let mut next_check = Instant::now() + CHECK_INTERVAL;
        let mut had_written = true;
        loop {
            processes.reap();
            if let Some(status) = processes.status {
                // The supervisor's end hangs up on the foreground. What the command has left
                // running in the background lives on, as under cron.
                _ = take_terminal(&self.terminal.slave);
                return Ok((status, self.monitor.cause_of_exit(status)));
            }
            let signal = tokio::select! {
                _ = children.recv() => continue,
                signal = self.signals.next() => Some(signal),
                () = sleep_until(next_check) => None,
            };
            let cause = match signal {
                _ if has_lost_pane() => Cause::PaneClosed,
                _ if self.folder.is_asked_to_stop() => Cause::Stopped,
                Some(signal) => {
                    let is_fatal = ![Signal::USR1, Signal::USR2].contains(&signal);
                    if is_fatal && self.may_be_asking().await {
                        processes.end(&[Signal::KILL]).await;
                        return Ok((128 + signal.as_raw() as u8, Cause::Failed));
                    }
                    processes.signal_group(signal);
                    continue;
                }
                None => {
                    let cause = self.check(&mut had_written).await;
                    let pause = if self.output.is_copying_dialog {
                        DIALOG_CHECK_INTERVAL
                    } else {
                        CHECK_INTERVAL
                    };
                    next_check = Instant::now() + pause;
                    let Some(cause) = cause else { continue };
                    cause
                }
            };
            self.stop(&mut processes, cause).await;
            return Ok((status_of(cause), cause));
        }
    }

    /// Gives a cause if the run must be ended.
    async fn check(&mut self, had_written: &mut bool) -> Option<Cause> {
        let now = clock::now().unix;
        self.terminal.follow_size();
        let has_written = self.output.take_activity();
        let may_have_changed = std::mem::replace(had_written, has_written)
            || has_written
            || self.snapshot.has_viewer
            || self.snapshot.tty != self.pane.tty();
        if may_have_changed || self.monitor.is_due(now) {
            // A snapshot that fails keeps only the earlier rows, and is tried again.
            let snapshot = self.pane.snapshot().await;
            *had_written |= snapshot.is_none();
            self.snapshot = snapshot.unwrap_or_else(|| PaneSnapshot {
                rows: self.snapshot.rows.clone(),
                ..PaneSnapshot::default()
            });
        }
        let is_quiet = !has_written && !*had_written;
        let may_lack_question = is_quiet && self.snapshot.may_lack_question;
        if !self.output.show_question(&self.snapshot.tty, may_lack_question)
            && self.snapshot.is_filter_waiting
            && is_quiet
        {
            _ = self.terminal.end_input();
        }
        RunPane::consult_records(&mut self.snapshot, self.run.started_at);
        let mut seen = self.snapshot.clone();
        seen.is_asking |= self.folder.progress().is_some_and(|progress| progress.is_asking);
        match self.monitor.check(now, has_written, &seen)? {
            Finding::Over(cause) => Some(cause),
            Finding::Stalled(stall) => {
                self.run.stalled_at = Some(self.monitor.active_at());
                self.run.stall = stall;
                _ = self.folder.write(&Run { output: seen.rows, ..self.run.clone() });
                None
            }
        }
    }

    /// Ends every process. A script that traps a signal comes back from `read` with an empty
    /// answer, which may mean yes, so one that may be asking gets no chance to go on.
    async fn stop(&mut self, processes: &mut ProcessTree, cause: Cause) {
        let reply = self.snapshot.turn.clone().filter(|_| cause.is_end_of_turn());
        let may_be_asking = self.may_be_asking().await;
        self.run.output = reply.map_or(self.snapshot.rows.clone(), |turn| {
            let cut_mark = if turn.is_cut { "[…]\n" } else { "" };
            format!("{cut_mark}{}", self.pane.masker.mask(&turn.text))
        });
        let signals =
            if may_be_asking { &[Signal::KILL][..] } else { &[Signal::TERM, Signal::KILL] };
        processes.end(signals).await;
    }

    async fn may_be_asking(&mut self) -> bool {
        let Some(snapshot) = self.pane.snapshot().await else {
            return self.snapshot.is_asking || self.pane.tty().reading != Some(false);
        };
        self.snapshot = snapshot;
        // Where the system does not show whether the terminal is being read, a script that runs no
        // other program is most likely reading.
        let tty = &self.snapshot.tty;
        let is_agent = self.snapshot.turn.is_some();
        let is_script = |name: &String| name == "script";
        let reads = tty.reading.unwrap_or_else(|| tty.foreground.iter().all(is_script));
        self.snapshot.is_asking || reads && !is_agent
    }

    async fn finish(mut self, mut status: u8, mut cause: Cause) -> Run {
        let said = self.folder.take_progress().and_then(|progress| progress.said);
        if let Some(said) = said.filter(|_| cause == Cause::Succeeded) {
            cause = match (said.text.is_empty(), said.is_error) {
                (true, _) => Cause::AgentInterrupted,
                (_, true) => Cause::AgentError,
                _ => Cause::Replied,
            };
            status = status_of(cause);
            self.run.output = self.pane.masker.mask(&said.text);
        }
        // A success is not one until all of its output has arrived.
        let is_passed_on = self.pass_on_output((status != 0).then_some(LAST_OUTPUT_TIMEOUT)).await;
        let unread = (!is_passed_on).then(|| t!("run.unread").into_owned());
        if let Some(loss) = self.output.loss().map(str::to_owned).or(unread).filter(|_| status == 0)
        {
            status = LOST_STATUS;
            cause = Cause::OutputLost;
            self.run.output = loss;
        }
        if self.run.output.is_empty() {
            self.run.output =
                self.pane.snapshot().await.map(|snapshot| snapshot.rows).unwrap_or_default();
        }
        self.run.end = Some(End { at: clock::now().unix, status, cause });
        _ = self.folder.write(&self.run);
        if cause == Cause::Failed {
            self.pass_on_output(None).await;
        }
        self.output.hand_over();
        self.run
    }

    /// Waits for a slow reader, but not past `limit`, the deadline, a stop or a signal. Gives
    /// whether all output has been passed on.
    async fn pass_on_output(&mut self, limit: Option<Duration>) -> bool {
        let start = Instant::now();
        while !self.output.finish() {
            let must_end = self.monitor.is_due(clock::now().unix) || self.folder.is_asked_to_stop();
            let timeout = limit.or(must_end.then_some(LAST_OUTPUT_TIMEOUT));
            if timeout.is_some_and(|timeout| start.elapsed() > timeout) {
                return false;
            }
            tokio::select! {
                _ = self.signals.next(), if !has_lost_pane() => return false,
                () = sleep(Duration::from_millis(5)) => {}
            }
        }
        true
    }
}

fn status_of(cause: Cause) -> u8 {
    match cause {
        Cause::Replied => 0,
        Cause::AgentError | Cause::AgentInterrupted => 1,
        Cause::Stopped => 128 + Signal::TERM.as_raw() as u8,
        Cause::PaneClosed => 128 + Signal::HUP.as_raw() as u8,
        _ => PAST_DEADLINE_STATUS,
    }
}
