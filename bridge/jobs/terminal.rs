//! This module opens the terminal of a run's command.
//!
//! When a pane is killed, its terminal hangs up and every read of it returns an empty line, which a
//! script takes for its default answer. So the command gets a terminal of its own. The supervisor
//! copies between the two, and keeps this one open until the command is dead.

use std::io::{self, stdin};
use std::os::fd::{AsFd, OwnedFd};

use anyhow::{Context, Result};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::termios::{
    OptionalActions, SpecialCodeIndex, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize,
};

use super::relay::{Relay, write_all};
use crate::tmux::Device;

pub struct Terminal {
    /// The end that the supervisor reads and types into.
    pub master: OwnedFd,
    /// The end that the command has.
    pub slave: OwnedFd,
}

impl Terminal {
    /// Opens a terminal with the size and the settings of the pane's.
    pub fn open() -> Result<Terminal> {
        let pair = nix::pty::openpty(None, None).context("cannot open a terminal")?;
        let terminal = Terminal { master: pair.master, slave: pair.slave };
        fcntl_setfd(&terminal.master, FdFlags::CLOEXEC)?;
        fcntl_setfd(&terminal.slave, FdFlags::CLOEXEC)?;
        tcsetattr(&terminal.slave, OptionalActions::Now, &tcgetattr(stdin())?)?;
        terminal.follow_size();
        Ok(terminal)
    }

    /// Makes the terminal this process's controlling terminal, and starts to copy the pane's keys
    /// to it.
    pub fn adopt(&self) -> Result<(Device, Relay)> {
        let mut raw = tcgetattr(stdin())?;
        raw.make_raw();
        tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        rustix::process::setsid()?;
        rustix::process::ioctl_tiocsctty(&self.slave)?;
        let path = nix::unistd::ttyname(&self.slave)?.to_string_lossy().into_owned();
        let master = self.master.try_clone()?;
        let pane = stdin().as_fd().try_clone_to_owned()?;
        let keys = Relay::start(pane, move |keys| write_all(&master, keys).is_ok())?;
        Ok((Device { path, leader: std::process::id() }, keys))
    }

    pub fn follow_size(&self) {
        _ = tcgetwinsize(stdin()).map(|size| tcsetwinsize(&self.master, size));
    }

    /// Ends the input of a program that reads lines.
    pub fn end_input(&self) -> io::Result<()> {
        write_all(&self.master, &[tcgetattr(&self.slave)?.special_codes[SpecialCodeIndex::VEOF]])
    }
}

/// Gives whether the pane's own terminal has hung up.
pub fn has_lost_pane() -> bool {
    tcgetattr(stdin()).is_err()
}
