//! A run's command starts as its caller would have started it, but in the foreground of its
//! terminal.

use std::io::{Error, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use command_fds::{CommandFdExt, FdMapping};
use rustix::fs::Mode;
use rustix::process::{self, Pid, Resource, Rlimit};
use serde::{Deserialize, Serialize};

use super::stop::ProcessTree;
use super::streams::Streams;
use super::terminal::Terminal;
use super::{RunFolder, RunPlan, login};

const LIMITS: [Resource; 6] = [
    Resource::Nofile,
    Resource::Cpu,
    Resource::Fsize,
    Resource::Data,
    Resource::Core,
    Resource::As,
];
/// With a terminal, a command that ran well under cron would wait in its pager.
const PAGERS: [&str; 3] = ["PAGER", "GIT_PAGER", "SYSTEMD_PAGER"];

/// What a child inherits beside its folder and environment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Inherited {
    umask: rustix::fs::RawMode,
    nice: Option<i32>,
    limits: [Option<u64>; LIMITS.len()],
}

impl Inherited {
    pub fn own() -> Self {
        // The only way to read the umask is to set it.
        let umask = process::umask(Mode::RWXG | Mode::RWXO);
        process::umask(umask);
        let limits = LIMITS.map(|resource| process::getrlimit(resource).current);
        Inherited { umask: umask.bits(), nice: process::getpriority_process(None).ok(), limits }
    }

    /// Applies these settings to this process, as far as the system allows.
    fn apply(&self) {
        process::umask(Mode::from_bits_truncate(self.umask));
        _ = self.nice.map(|nice| process::setpriority_process(None, nice));
        for (resource, current) in LIMITS.into_iter().zip(self.limits) {
            _ = process::setrlimit(resource, Rlimit { current, ..process::getrlimit(resource) });
        }
    }
}

pub fn spawn(
    plan: &RunPlan,
    terminal: &Terminal,
    streams: Streams,
) -> std::io::Result<ProcessTree> {
    if !Path::new(&plan.dir).is_dir() {
        return Err(Error::new(
            ErrorKind::NotADirectory,
            format!("the folder {} is gone", plan.dir.display()),
        ));
    }
    // What the login shell leaves behind is not the run's, so it is not adopted.
    let mut command = command(plan);
    ProcessTree::adopt_orphans();
    let unset = PAGERS.into_iter().filter(|name| plan.env.iter().all(|(own, _)| own != name));
    command.process_group(0).envs(unset.map(|name| (name, "cat")));
    let or_terminal = |file: Option<OwnedFd>| file.map_or_else(|| terminal.slave.try_clone(), Ok);
    command.stdin(or_terminal(streams.input)?);
    command.stdout(or_terminal(streams.data)?);
    command.stderr(or_terminal(streams.errors)?);
    let inherited = plan.inherited;
    let slave = terminal.slave.try_clone()?;
    // SAFETY: between fork and exec, this only makes system calls. It allocates and locks nothing.
    unsafe {
        command.pre_exec(move || {
            // This must happen before the command starts: a read from the background fails, and a
            // script takes that for an empty answer.
            take_terminal(&slave)?;
            libc::signal(libc::SIGTTIN, libc::SIG_DFL);
            libc::signal(libc::SIGTTOU, libc::SIG_DFL);
            // No shell is there to continue the command after a Ctrl-Z.
            libc::signal(libc::SIGTSTP, libc::SIG_IGN);
            // The tmux server's limit may forbid the number of a file that the caller has open.
            let files = process::getrlimit(Resource::Nofile);
            _ = process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
            // Without its supervisor the command would have no deadline, and the next run would
            // overlap it.
            #[cfg(target_os = "linux")]
            process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
            Ok(())
        });
    }
    let mapping = |(child_fd, parent_fd)| FdMapping { parent_fd, child_fd };
    command.fd_mappings(streams.others.into_iter().map(mapping).collect()).map_err(Error::other)?;
    // SAFETY: this too only makes system calls. It comes last, since a limit on open files could
    // forbid a file's number.
    unsafe {
        command.pre_exec(move || {
            inherited.apply();
            Ok(())
        });
    }
    Ok(ProcessTree { leader: Pid::from_child(&command.spawn()?), status: None })
}

/// Turns this process into the plan's command, with no supervisor. Returns only if it cannot.
pub fn become_command(folder: &RunFolder) -> anyhow::Result<()> {
    let plan = folder.take_plan()?;
    _ = std::fs::remove_dir(folder.path());
    Err(command(&plan).exec().into())
}

fn command(plan: &RunPlan) -> Command {
    let own_terminal: Vec<_> = ["TERM", "TMUX", "TMUX_PANE"]
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)))
        .collect();
    let mut command = Command::new(&plan.command[0]);
    command.args(&plan.command[1..]).current_dir(&plan.dir).env_clear();
    command.envs(login::environment(plan, &own_terminal)).envs(own_terminal);
    command
}

/// Puts this process's group in the foreground.
pub fn take_terminal(terminal: &OwnedFd) -> std::io::Result<()> {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGTTOU, libc::SIG_IGN) };
    Ok(rustix::termios::tcsetpgrp(terminal, process::getpgrp())?)
}
