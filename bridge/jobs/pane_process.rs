//! The first process of a run's pane. It splits off the supervisor, and stays as its backstop.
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

use super::stop::Family;
use super::terminal::Terminal;
use super::{Folder, Signals, supervisor};
use crate::executor::block_on;

/// The supervisor's connection to this process.
pub struct PaneProcess {
    pub pid: Pid,
    socket: UnixStream,
}

impl PaneProcess {
    /// tmux takes this process's folder for the pane's. Returns once it has changed.
    pub fn move_to(&mut self, folder: &Path) {
        let order = [folder.as_os_str().as_bytes(), b"\0"].concat();
        _ = self.socket.write_all(&order).and_then(|()| self.socket.read_exact(&mut [0]));
    }
}

pub fn run(folder: Folder) -> Result<()> {
    let terminal = Terminal::open()?;
    let pid = rustix::process::getpid();
    let (socket, orders) = UnixStream::pair()?;
    // SAFETY: no thread and no runtime has been started yet.
    match unsafe { fork() }? {
        ForkResult::Child => {
            drop(orders);
            block_on(supervisor::supervise(folder, terminal, PaneProcess { pid, socket }))
        }
        ForkResult::Parent { child } => {
            std::thread::spawn(move || follow_folder(&orders));
            Family::adopt_orphans();
            let leader = Pid::from_raw(child.as_raw()).expect("a child has a pid");
            block_on(stand_by(Family { leader, status: None }))
        }
    }
}

fn follow_folder(mut orders: &UnixStream) {
    for folder in BufReader::new(orders).split(0).map_while(Result::ok) {
        _ = std::env::set_current_dir(OsStr::from_bytes(&folder));
        _ = orders.write_all(&[0]);
    }
}

/// Passes signals on until the supervisor has ended.
async fn stand_by(mut family: Family) -> Result<()> {
    let mut signals = Signals::catch()?;
    let mut children = signal(SignalKind::child())?;
    loop {
        family.reap();
        match family.status {
            Some(0) => return Ok(()),
            Some(_) => break,
            None => {}
        }
        tokio::select! {
            _ = children.recv() => {}
            signal = signals.next() => drop(kill_process(family.leader, signal)),
        }
    }
    family.end(&[Signal::KILL]).await;
    Ok(())
}
