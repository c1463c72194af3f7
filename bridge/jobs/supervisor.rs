//! The first process of a run's pane. It starts the command, records its output, and ends it in
//! time.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use pane_parser::{Profiles, State};
use regex::Regex;
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep};

use super::cards::last_lines;
use super::recorder::Recorder;
use super::spawn::{spawn, take_terminal};
use super::stop::Family;
use super::watch::{Finding, Sight, Watch};
use super::{Cause, End, Folder, Plan, Run, Signals};
use crate::clock;
use crate::config;
use crate::engine::Look;
use crate::secrets::Masker;
use crate::tmux::{self, Probe, Server};

const CHECK: Duration = Duration::from_millis(500);
/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
const PAST_DEADLINE: u8 = 124;

struct Supervisor {
    folder: Folder,
    run: Run,
    server: Server,
    pane: String,
    profiles: Profiles,
    masker: Masker,
    recorder: Recorder,
}

/// It reads no configuration file: a typo made since the bridge started must not stop every job.
pub async fn supervise(folder: Folder) -> Result<()> {
    let plan = folder.take_plan()?;
    let (_lock, signals) = (folder.lock()?, Signals::catch()?);
    let run =
        Run { pid: rustix::process::getpid().as_raw_pid(), ..plan.run(&folder, clock::now().unix) };
    let server = Server::local(tmux::current_socket().context("this is not a tmux pane")?);
    let pane = std::env::var("TMUX_PANE")?;
    let masker =
        Masker::new(plan.secrets.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect());
    let recorder = match Recorder::start(&folder, &server, &pane, masker.clone()).await {
        Ok(recorder) => recorder,
        Err(error) => return folder.write(&run.not_started(&error)),
    };
    let profiles = config::load_profiles(Path::new(&plan.profiles))
        .unwrap_or_else(|_| Profiles::built_in().clone());
    folder.write(&run)?;
    let mut supervisor = Supervisor { folder, run, server, pane, profiles, masker, recorder };
    let (status, cause) = match spawn(&plan) {
        Ok(family) => supervisor.follow(family, &plan, signals).await?,
        Err(error) => {
            _ = writeln!(
                std::io::stderr(),
                "panetap: cannot run {}: {error}",
                plan.command[0].display()
            );
            (if error.kind() == ErrorKind::NotFound { 127 } else { 126 }, Cause::Failed)
        }
    };
    supervisor.finish(status, cause).await
}

impl Supervisor {
    async fn follow(
        &mut self,
        mut family: Family,
        plan: &Plan,
        mut signals: Signals,
    ) -> Result<(u8, Cause)> {
        let mut watch = Watch::new(self.run.started_at, plan.deadline, plan.stall);
        let mut children = signal(SignalKind::child())?;
        let (mut sight, mut screen) = (Some(Sight::default()), String::new());
        let mut next_check = Instant::now() + CHECK;
        let mut had_written = true;
        loop {
            family.reap();
            if let Some(status) = family.status {
                // The pane's end hangs up on the foreground. What the command has left running in
                // the background lives on, as under cron.
                _ = take_terminal();
                return Ok((status, watch.cause_of_exit(status)));
            }
            tokio::select! {
                _ = children.recv() => continue,
                signal = signals.next() => {
                    let is_fatal = ![Signal::USR1, Signal::USR2].contains(&signal);
                    if is_fatal && self.is_asking(sight.as_ref(), signal).await {
                        end(&mut family, true).await;
                        return Ok((128 + signal.as_raw() as u8, Cause::Failed));
                    }
                    family.signal_group(signal);
                    continue;
                }
                () = tokio::time::sleep_until(next_check) => next_check = Instant::now() + CHECK,
            }
            let (now, is_asked_to_stop) = (clock::now().unix, self.folder.is_asked_to_stop());
            let has_written = self.recorder.take_activity();
            let is_attached = sight.as_ref().is_none_or(|sight| sight.has_viewer);
            if has_written || had_written || is_attached || is_asked_to_stop || watch.is_due(now) {
                (sight, screen) = self
                    .look()
                    .await
                    .map_or((None, screen), |(sight, screen)| (Some(sight), screen));
            }
            had_written = has_written;
            let mut seen = sight.clone().unwrap_or_default();
            seen.is_asking |= self.folder.progress().is_some_and(|progress| progress.is_asking);
            match is_asked_to_stop
                .then_some(Finding::Over(Cause::Stopped))
                .or_else(|| watch.check(now, has_written, &seen))
            {
                None => {}
                Some(Finding::Stalled) => {
                    self.run.stalled_at = Some(watch.active_at());
                    _ = self.folder.write(&Run { output: screen.clone(), ..self.run.clone() });
                }
                Some(Finding::Over(cause)) => {
                    let reply = seen.turn.filter(|_| cause.is_end_of_turn());
                    self.run.output = reply.map_or(screen, |turn| self.masker.mask(&turn.text));
                    end(&mut family, sight.is_none() || seen.is_asking).await;
                    return Ok((status_of(cause), cause));
                }
            }
        }
    }

    /// After a hang-up there is no pane to look at, and no time to lose.
    async fn is_asking(&self, last: Option<&Sight>, signal: Signal) -> bool {
        let was_asking = last.is_some_and(|sight| sight.is_asking);
        was_asking && signal == Signal::HUP
            || self.look().await.map_or(was_asking, |(sight, _)| sight.is_asking)
    }

    /// What the pane shows, and its last rows.
    async fn look(&self) -> Option<(Sight, String)> {
        let capture = tmux::capture(&self.server, &self.pane).await.ok()??;
        let look = capture.read(0, clock::now().steady, &Probe::default(), &self.profiles)?;
        let (screen, Look { status, reading, turn, .. }) = (look.screen(), look);
        let is_reading = status
            .facts
            .tty
            .is_some_and(|tty| tty.line_mode == Some(true) && tty.reading == Some(true));
        let sight = Sight {
            is_asking: matches!(reading.state, State::Prompt(_)) || reading.waiting || is_reading,
            is_working: reading.state == State::Working,
            turn,
            has_viewer: status.typed_at != 0,
        };
        Some((sight, last_lines(&self.masker.mask(screen.text()))))
    }

    async fn finish(mut self, mut status: u8, mut cause: Cause) -> Result<()> {
        if let Some(said) = self
            .folder
            .take_progress()
            .and_then(|progress| progress.said)
            .filter(|_| cause == Cause::Succeeded)
        {
            cause = match (said.text.is_empty(), said.is_error) {
                (true, _) => Cause::AgentInterrupted,
                (_, true) => Cause::AgentError,
                _ => Cause::Replied,
            };
            (status, self.run.output) = (status_of(cause), self.masker.mask(&said.text));
        }
        self.recorder.drain().await;
        if self.run.output.is_empty() {
            self.run.output = self.look().await.map(|(_, screen)| screen).unwrap_or_default();
        }
        self.run.end = Some(End { at: clock::now().unix, status, cause });
        let written = self.folder.write(&self.run);
        self.recorder.close();
        written
    }
}

/// Ends every process. A script that traps a signal comes back from `read` with an empty answer,
/// which may mean yes, so one that may be asking gets no chance to go on.
async fn end(family: &mut Family, may_be_asking: bool) {
    let signals = if may_be_asking { &[Signal::KILL][..] } else { &[Signal::TERM, Signal::KILL] };
    for signal in signals {
        family.signal_all(*signal);
        let start = Instant::now();
        while family.reap() && start.elapsed() < GRACE {
            sleep(Duration::from_millis(10)).await;
        }
    }
}

fn status_of(cause: Cause) -> u8 {
    match cause {
        Cause::Replied => 0,
        Cause::AgentError | Cause::AgentInterrupted => 1,
        Cause::Stopped => 128 + Signal::TERM.as_raw() as u8,
        _ => PAST_DEADLINE,
    }
}
