//! This module decides what each open file of `panetap exec` is for, and passes the files to the
//! run's supervisor.
//!
//! They are handed over a Unix socket, so the command reads and writes the caller's own files.

use std::io::{IoSlice, IoSliceMut, IsTerminal};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::time::Duration;

use anyhow::{Result, ensure};
use rustix::fs::{FileType, Stat, fstat};
use rustix::io::{FdFlags, fcntl_getfd, fcntl_setfd, ioctl_fionread};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

use super::relay::wait_for_input;

/// cron closes its end of the command's input just after it has started the command.
const EMPTY_PIPE_WAIT: Duration = Duration::from_secs(1);
const MAX_STREAMS: usize = 64;

/// What one of the caller's files is for. A standard stream without a role uses the run's terminal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Input,
    /// The file gets the command's standard output, byte for byte.
    Data,
    /// The file gets the command's standard error, byte for byte.
    Errors,
    /// The file gets what the terminal shows, as plain text.
    Log,
    /// The command gets the file under this number, as for `3> file` or `<(command)`.
    Other(RawFd),
}

/// The supervisor's copies of the caller's files.
#[derive(Default)]
pub struct Streams {
    pub input: Option<OwnedFd>,
    pub data: Option<OwnedFd>,
    pub errors: Option<OwnedFd>,
    pub log: Option<OwnedFd>,
    pub others: Vec<(RawFd, OwnedFd)>,
}

/// Gives the roles of this process's open files. With `wants_terminal`, the output is never data.
pub fn roles(wants_terminal: bool) -> Result<Vec<Role>> {
    let (output, errors) = (std::io::stdout(), std::io::stderr());
    let mut roles = if wants_terminal || is_same_file(&fstat(&output)?, &fstat(&errors)?) {
        vec![Role::Log]
    } else if keeps_bytes(output.as_fd()) {
        vec![Role::Data, Role::Errors]
    } else {
        vec![Role::Log, Role::Errors]
    };
    roles.extend(has_input(std::io::stdin().as_fd()).then_some(Role::Input));
    roles.extend(inherited().into_iter().map(Role::Other));
    ensure!(roles.len() <= MAX_STREAMS, "a command can be given at most {MAX_STREAMS} open files");
    Ok(roles)
}

/// Gives false for a terminal, which only shows bytes, and for `/dev/null`, which drops them.
pub(super) fn keeps_bytes(file: BorrowedFd) -> bool {
    let null = fstat(file).ok().zip(rustix::fs::stat("/dev/null").ok());
    !file.is_terminal() && !null.is_some_and(|(own, null)| is_same_file(&own, &null))
}

/// Without input the command reads its terminal, so that a question waits for a person.
fn has_input(file: BorrowedFd) -> bool {
    match fstat(file).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
        Ok(FileType::Fifo | FileType::Socket) => {
            let is_ready = wait_for_input([file], Some(EMPTY_PIPE_WAIT)) == [true];
            !(is_ready && ioctl_fionread(file) == Ok(0))
        }
        _ => keeps_bytes(file),
    }
}

fn is_same_file(one: &Stat, other: &Stat) -> bool {
    (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)
}

/// Gives the further files that the caller has left open for its command.
fn inherited() -> Vec<RawFd> {
    let is_inherited = |number: &RawFd| {
        fcntl_getfd(own_file(*number)).is_ok_and(|flags| !flags.contains(FdFlags::CLOEXEC))
    };
    // A daemon that the command starts would hold the lock of a `flock` in front for good.
    let is_lock = |number: &RawFd| {
        std::fs::read_to_string(format!("/proc/self/fdinfo/{number}"))
            .is_ok_and(|about| about.contains("\nlock:"))
    };
    crate::processes::inherited_files()
        .filter(|number| is_inherited(number) && !is_lock(number))
        .collect()
}

fn own_file(number: RawFd) -> BorrowedFd<'static> {
    // SAFETY: the standard streams and inherited files stay open for as long as the process.
    unsafe { BorrowedFd::borrow_raw(number) }
}

/// Sends this process's file for each role, in order.
pub fn send(socket: impl AsFd, roles: &[Role]) -> Result<()> {
    let file = |role: &Role| {
        own_file(match role {
            Role::Input => 0,
            Role::Data | Role::Log => 1,
            Role::Errors => 2,
            Role::Other(number) => *number,
        })
    };
    let files: Vec<BorrowedFd> = roles.iter().map(file).collect();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_STREAMS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    sendmsg(socket, &[IoSlice::new(b"\n")], &mut control, SendFlags::empty())?;
    Ok(())
}

pub fn receive(socket: impl AsFd, roles: &[Role]) -> Result<Streams> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_STREAMS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())?;
    let files: Vec<OwnedFd> = match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(files)) => files.collect(),
        _ => Vec::new(),
    };
    ensure!(files.len() == roles.len(), "`panetap exec` has not handed over its open files");
    let mut streams = Streams::default();
    for (role, file) in roles.iter().zip(files) {
        fcntl_setfd(&file, FdFlags::CLOEXEC)?;
        match role {
            Role::Input => streams.input = Some(file),
            Role::Data => streams.data = Some(file),
            Role::Errors => streams.errors = Some(file),
            Role::Log => streams.log = Some(file),
            Role::Other(number) => streams.others.push((*number, file)),
        }
    }
    Ok(streams)
}
