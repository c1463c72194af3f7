//! The first process of a run's pane. It starts the command, records its output, and ends it in
//! time.

use std::io::{ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use pane_parser::{Profiles, Screen, State, last_turn, read};
use rustix::process::{Pid, Signal};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep};

use super::recorder::Recorder;
use super::stop::Family;
use super::watch::{Finding, Sight, Watch};
use super::{Cause, End, Folder, Plan, Run, Signals};
use crate::clock;
use crate::config::Config;
use crate::secrets::Masker;
use crate::tmux::{self, Capture, Probe, Server};

const CHECK: Duration = Duration::from_millis(500);
/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
const SHOWN_ROWS: usize = 20;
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

pub async fn supervise(folder: Folder, config: &Config) -> Result<()> {
    let plan = folder.take_plan()?;
    let (_lock, signals) = (folder.lock()?, Signals::catch()?);
    let server = Server { socket: tmux::current_socket().context("this is not a tmux pane")? };
    let pane = std::env::var("TMUX_PANE")?;
    let recorder = Recorder::start(&folder, &server, &pane, config.masker()).await?;
    let run = Run {
        id: folder.id.clone(),
        name: plan.name.clone(),
        started_at: clock::now().unix,
        report_success: plan.report_success,
        pid: rustix::process::getpid().as_raw_pid(),
        ..Run::default()
    };
    let (profiles, masker) = (config.profiles()?, config.masker());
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

fn spawn(plan: &Plan) -> std::io::Result<Family> {
    Family::adopt_orphans();
    let own_terminal = ["TERM", "TMUX", "TMUX_PANE"]
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(&plan.command[0]);
    command.args(&plan.command[1..]).current_dir(&plan.dir).process_group(0);
    command.env_clear().envs(plan.env.iter().cloned()).envs(own_terminal);
    let family = Family { leader: Pid::from_child(&command.spawn()?), status: None };
    // In the foreground, as under a shell. It has been stopped if it used the terminal before.
    _ = rustix::termios::tcsetpgrp(std::io::stdin(), family.leader);
    family.signal_group(Signal::CONT);
    Ok(family)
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
                return Ok((status, watch.cause_of_exit(status)));
            }
            tokio::select! {
                _ = children.recv() => continue,
                signal = signals.next() => {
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
            let seen = sight.clone().unwrap_or_default();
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
                    let reply =
                        seen.turn.filter(|_| matches!(cause, Cause::Replied | Cause::AgentError));
                    self.run.output = reply.map_or(screen, |turn| self.masker.mask(&turn.text));
                    // A script that traps SIGTERM comes back from `read` with an empty answer,
                    // which may mean yes. So whatever may be asking gets no chance to go on.
                    return Ok((
                        end(&mut family, sight.is_none() || seen.is_asking, cause).await,
                        cause,
                    ));
                }
            }
        }
    }

    /// What the pane shows, and its last rows.
    async fn look(&self) -> Option<(Sight, String)> {
        let Capture { pane, text } =
            tmux::capture(&self.server, std::slice::from_ref(&self.pane), 0).await.ok()?.pop()?;
        let mut facts = pane.status.facts;
        facts.tty = Probe::default().tty(&pane.tty, pane.id.pid);
        let screen = Screen::decode(text.as_bytes()).ok()?;
        let reading = read(&screen, &facts, &self.profiles);
        let is_reading = facts
            .tty
            .as_ref()
            .is_some_and(|tty| tty.line_mode == Some(true) && tty.reading == Some(true));
        let sight = Sight {
            is_asking: matches!(reading.state, State::Prompt(_)) || reading.waiting || is_reading,
            is_working: reading.state == State::Working,
            turn: last_turn(&screen, &facts, &self.profiles),
            has_viewer: pane.status.typed_at != 0,
        };
        let text = self.masker.mask(screen.text());
        let rows: Vec<&str> =
            text.lines().map(str::trim_end).filter(|row| !row.is_empty()).collect();
        Some((sight, rows[rows.len().saturating_sub(SHOWN_ROWS)..].join("\n")))
    }

    async fn finish(mut self, status: u8, cause: Cause) -> Result<()> {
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

/// Ends every process, and gives the run's status.
async fn end(family: &mut Family, at_once: bool, cause: Cause) -> u8 {
    let signals = if at_once { &[Signal::KILL][..] } else { &[Signal::TERM, Signal::KILL] };
    for signal in signals {
        family.signal_all(*signal);
        let start = Instant::now();
        while family.reap() && start.elapsed() < GRACE {
            sleep(Duration::from_millis(10)).await;
        }
    }
    match cause {
        Cause::Replied => 0,
        Cause::AgentError => 1,
        Cause::Stopped => 128 + Signal::TERM.as_raw() as u8,
        _ => PAST_DEADLINE,
    }
}
