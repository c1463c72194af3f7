//! Asks the system about the processes of this machine.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// The arguments that a process was started with, and its current folder.
pub struct Details {
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
}

impl Details {
    /// Gives the program's name as tmux would: the first word of its command, without a folder.
    pub fn program(&self) -> String {
        let first = self.arguments.first().map(|word| word.to_string_lossy()).unwrap_or_default();
        let path = first.split(' ').next().unwrap_or("").trim_start_matches('-');
        path.rsplit('/').next().unwrap_or(path).to_owned()
    }

    /// Codex runs the hooks and MCP servers of all its panes in one daemon, which has the
    /// environment of the pane that started it.
    pub fn is_shared_daemon(&self) -> bool {
        self.arguments.iter().any(|word| word == "app-server")
    }

    /// Gives whether this is the program of that name. The first word may be an interpreter.
    pub fn is_named(&self, program: &str) -> bool {
        let words = self.arguments.iter().filter_map(|word| word.to_str());
        words.filter(|word| !word.starts_with('-')).take(2).any(|word| names(word, program))
    }
}

/// Gives whether a word of a command line names this program, perhaps with a version or a suffix.
pub fn names(word: &str, program: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).trim_start_matches('.');
    name.split(['.', '-', '@']).next() == Some(program)
}

/// Gives all living processes below `pid`, parents first.
pub fn descendants(pid: u32) -> Vec<u32> {
    let mut others = system::parents();
    let mut found = vec![pid];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(others.extract_if(.., |(_, own)| *own == parent).map(|(child, _)| child));
        next += 1;
    }
    found.split_off(1)
}

/// Gives every living process of the machine.
pub fn all() -> Vec<u32> {
    system::parents().into_iter().map(|(pid, _)| pid).collect()
}

pub fn group(pid: u32) -> Option<u32> {
    let pid = nix::unistd::Pid::from_raw(pid as i32);
    nix::unistd::getpgid(Some(pid)).ok().map(|group| group.as_raw() as u32)
}

/// Gives the parent of `pid`, then that process's parent, and so on.
pub fn ancestors(pid: u32) -> Vec<u32> {
    let mut parents: HashMap<u32, u32> = system::parents().into_iter().collect();
    std::iter::successors(Some(pid), |pid| parents.remove(pid)).skip(1).collect()
}

/// Gives a variable of the environment that the process was started with, unless it is empty.
pub fn variable(pid: u32, name: &str) -> Option<OsString> {
    let value = |entry: &OsString| {
        let value = entry.as_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
        (!value.is_empty()).then(|| std::ffi::OsStr::from_bytes(value).to_owned())
    };
    system::environment(pid).iter().find_map(value)
}

/// Gives the file descriptors that this process has open, apart from its three standard streams.
pub fn inherited_files() -> impl Iterator<Item = RawFd> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(|file| *file > 2)
}

pub use system::{details, started_at};

#[cfg(target_os = "linux")]
mod system {
    use std::fs;

    use super::*;

    /// Gives the id of each process that is not a zombie, with the id of its parent.
    pub fn parents() -> Vec<(u32, u32)> {
        let with_parent = |entry: fs::DirEntry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            let mut fields = stat.rsplit_once(") ")?.1.split(' ');
            fields.next().filter(|state| *state != "Z")?;
            Some((pid, fields.next()?.parse().ok()?))
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(with_parent).collect()
    }

    pub fn details(pid: u32) -> Option<Details> {
        let folder = fs::read_link(format!("/proc/{pid}/cwd")).ok()?;
        Some(Details { arguments: words(pid, "cmdline"), folder })
    }

    /// Gives the second in which the process started. It may be up to two seconds early.
    pub fn started_at(pid: u32) -> Option<i64> {
        // These times are in hundredths of a second on every Linux.
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let ticks: i64 = stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()?;
        let system = fs::read_to_string("/proc/stat").ok()?;
        let boot = system.lines().find_map(|line| line.strip_prefix("btime "))?;
        Some(boot.parse::<i64>().ok()? + ticks / 100)
    }

    pub fn environment(pid: u32) -> Vec<OsString> {
        words(pid, "environ")
    }

    fn words(pid: u32, file: &str) -> Vec<OsString> {
        let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let words = bytes.split(|byte| *byte == 0).filter(|word| !word.is_empty());
        words.map(|word| std::ffi::OsStr::from_bytes(word).to_owned()).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

    use super::*;

    /// Gives the id of each process that is not a zombie, with the id of its parent.
    pub fn parents() -> Vec<(u32, u32)> {
        let system = read(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
        let living =
            system.processes().values().filter(|own| own.status() != ProcessStatus::Zombie);
        living.filter_map(|own| Some((own.pid().as_u32(), own.parent()?.as_u32()))).collect()
    }

    pub fn details(pid: u32) -> Option<Details> {
        let pid = Pid::from_u32(pid);
        let wanted =
            ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
        let system = read(ProcessesToUpdate::Some(&[pid]), wanted);
        let process = system.process(pid)?;
        Some(Details { arguments: process.cmd().to_vec(), folder: process.cwd()?.to_owned() })
    }

    /// Gives the second in which the process started.
    pub fn started_at(pid: u32) -> Option<i64> {
        let pid = Pid::from_u32(pid);
        let system = read(ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::nothing());
        Some(system.process(pid)?.start_time() as i64)
    }

    pub fn environment(pid: u32) -> Vec<OsString> {
        let pid = Pid::from_u32(pid);
        let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
        let system = read(ProcessesToUpdate::Some(&[pid]), wanted);
        system.process(pid).map(|process| process.environ().to_vec()).unwrap_or_default()
    }

    fn read(which: ProcessesToUpdate, wanted: ProcessRefreshKind) -> System {
        let mut system = System::new();
        system.refresh_processes_specifics(which, true, wanted);
        system
    }
}
