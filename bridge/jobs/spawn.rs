//! Starts a run's command as its caller would have, but in the foreground of the pane.

use std::io::{Error, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::fs::Mode;
use rustix::process::{self, Pid, Resource, Rlimit};
use serde::{Deserialize, Serialize};

use super::stop::Family;
use super::{Folder, Plan};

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
        // The only way to read it is to set it.
        let umask = process::umask(Mode::RWXG | Mode::RWXO);
        process::umask(umask);
        let limits = LIMITS.map(|resource| process::getrlimit(resource).current);
        Inherited { umask: umask.bits(), nice: process::getpriority_process(None).ok(), limits }
    }

    /// As far as the system allows.
    fn apply(&self) {
        process::umask(Mode::from_bits_truncate(self.umask));
        _ = self.nice.map(|nice| process::setpriority_process(None, nice));
        for (resource, current) in LIMITS.into_iter().zip(self.limits) {
            _ = process::setrlimit(resource, Rlimit { current, ..process::getrlimit(resource) });
        }
    }
}

pub fn spawn(plan: &Plan) -> std::io::Result<Family> {
    if !Path::new(&plan.dir).is_dir() {
        return Err(Error::new(
            ErrorKind::NotADirectory,
            format!("the folder {} is gone", plan.dir.display()),
        ));
    }
    Family::adopt_orphans();
    let mut command = command(plan);
    command.process_group(0).envs(
        PAGERS
            .into_iter()
            .filter(|name| plan.env.iter().all(|(own, _)| own != name))
            .map(|name| (name, "cat")),
    );
    let inherited = plan.inherited;
    // SAFETY: between fork and exec, this only makes system calls. It allocates and locks nothing.
    unsafe {
        command.pre_exec(move || {
            // Before the first instruction of the command: a read from the background fails, and a
            // script takes that for an empty answer.
            take_terminal()?;
            libc::signal(libc::SIGTTIN, libc::SIG_DFL);
            libc::signal(libc::SIGTTOU, libc::SIG_DFL);
            // No shell is there to continue it after a Ctrl-Z.
            libc::signal(libc::SIGTSTP, libc::SIG_IGN);
            // Without its supervisor it would have no deadline, and the next run would overlap it.
            #[cfg(target_os = "linux")]
            process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
            inherited.apply();
            Ok(())
        });
    }
    Ok(Family { leader: Pid::from_child(&command.spawn()?), status: None })
}

/// Turns this process into the plan's command, with no supervisor. Returns only if it cannot.
pub fn become_command(folder: &Folder) -> anyhow::Result<()> {
    let plan = folder.take_plan()?;
    _ = std::fs::remove_dir(folder.path());
    Err(command(&plan).exec().into())
}

fn command(plan: &Plan) -> Command {
    let own_terminal = ["TERM", "TMUX", "TMUX_PANE"]
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(&plan.command[0]);
    command.args(&plan.command[1..]).current_dir(&plan.dir).env_clear();
    command.envs(plan.env.iter().cloned()).envs(own_terminal);
    command
}

/// Puts this process's group in the foreground.
pub fn take_terminal() -> std::io::Result<()> {
    // SAFETY: ignoring a signal runs no code. Standard input is open for as long as the process.
    let terminal = unsafe {
        libc::signal(libc::SIGTTOU, libc::SIG_IGN);
        std::os::fd::BorrowedFd::borrow_raw(0)
    };
    Ok(rustix::termios::tcsetpgrp(terminal, process::getpgrp())?)
}
