//! The first process of a run's pane forks the supervisor, and stays in case that is killed.
//!
//! Both hold the command's terminal open. Whichever is killed, the other ends the command before
//! that terminal can hang up.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::Result;
use nix::unistd::{ForkResult, fork};
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::stop::ProcessTree;
use super::terminal::Terminal;
use super::{RunFolder, Signals, supervisor};
use crate::executor::block_on;

/// The supervisor's connection to the pane's first process.
pub struct PaneProcess {
    pub pid: Pid,
    socket: UnixStream,
}

impl PaneProcess {
    /// Changes the first process's working folder, which tmux reports as the pane's. Returns once
    /// it has changed.
    pub fn move_to(&mut self, folder: &Path) {
        let command = [folder.as_os_str().as_bytes(), b"\0"].concat();
        _ = self.socket.write_all(&command).and_then(|()| self.socket.read_exact(&mut [0]));
    }
}

pub fn run(folder: RunFolder) -> Result<()> {
    let terminal = Terminal::open()?;
    let pid = rustix::process::getpid();
    let (socket, commands) = UnixStream::pair()?;
    // SAFETY: no thread and no runtime has been started yet.
    match unsafe { fork() }? {
        ForkResult::Child => {
            drop(commands);
            block_on(supervisor::supervise(folder, terminal, PaneProcess { pid, socket }))
        }
        ForkResult::Parent { child } => {
            std::thread::spawn(move || follow_folder(&commands));
            ProcessTree::adopt_orphans();
            let leader = Pid::from_raw(child.as_raw()).expect("a child has a pid");
            block_on(stand_by(ProcessTree { leader, status: None }))
        }
    }
}

fn follow_folder(mut commands: &UnixStream) {
    for folder in BufReader::new(commands).split(0).map_while(Result::ok) {
        _ = std::env::set_current_dir(OsStr::from_bytes(&folder));
        _ = commands.write_all(&[0]);
    }
}

/// Passes signals on until the supervisor has ended.
async fn stand_by(mut processes: ProcessTree) -> Result<()> {
    let mut signals = Signals::catch()?;
    let mut children = signal(SignalKind::child())?;
    loop {
        processes.reap();
        match processes.status {
            Some(0) => return Ok(()),
            Some(_) => break,
            None => {}
        }
        tokio::select! {
            _ = children.recv() => {}
            signal = signals.next() => drop(kill_process(processes.leader, signal)),
        }
    }
    processes.end(&[Signal::KILL]).await;
    Ok(())
}
