//! Reads a terminal's foreground processes from `/proc`.

mod polls;
mod threads;

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::OnceLock;

use nix::unistd::{Pid, getpgid};
use pane_parser::Tty;
use threads::ThreadWait;

/// These programs poll for their log, and never for the terminal.
const LOG_FOLLOWERS: [&str; 3] = ["tail", "journalctl", "dmesg"];

/// The id of each process with that of its group. Finding a group takes one cheap call, so a file
/// is read only for the few processes that matter.
#[derive(Default)]
pub struct Processes(OnceLock<Vec<(u32, u32)>>);

struct Process {
    pid: u32,
    name: String,
    /// The process group in the foreground of this process's terminal.
    foreground_group: Option<u32>,
}

pub fn has_proc() -> bool {
    static HAS_PROC: OnceLock<bool> = OnceLock::new();
    *HAS_PROC.get_or_init(|| Path::new("/proc/self/stat").exists())
}

fn pids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

impl Processes {
    /// Adds the foreground processes to `state`: their group, their names, and whether one of them
    /// waits for the terminal.
    pub(super) fn add_foreground(&self, state: &mut Tty, tty: &str, leader: u32) {
        let with_group =
            |pid: u32| Some((pid, getpgid(Some(Pid::from_raw(pid as i32))).ok()?.as_raw() as u32));
        let all = self.0.get_or_init(|| pids().filter_map(with_group).collect());
        let group = Process::read(leader).and_then(|process| process.foreground_group);
        let members: Vec<Process> = all
            .iter()
            .filter(|(_, own)| Some(*own) == group)
            .filter_map(|(pid, _)| Process::read(*pid))
            .collect();
        let mut threads = Vec::new();
        for process in &members {
            let mut own = threads::waits(process.pid, tty, state.line_mode == Some(true));
            if own.contains(&ThreadWait::Unknown) && process.is_surely_not_reading() {
                own = vec![ThreadWait::No];
            }
            state.readers.extend(own.iter().any(ThreadWait::is_sure).then(|| process.own_name()));
            threads.extend(own);
        }
        state.reading = match threads.iter().any(ThreadWait::is_sure) {
            true => Some(true),
            false => {
                (!threads.is_empty() && !threads.contains(&ThreadWait::Unknown)).then_some(false)
            }
        };
        state.only_listens =
            threads.contains(&ThreadWait::InEventLoop) && !threads.contains(&ThreadWait::Blocked);
        for process in members.iter().filter(|process| process.may_use(tty)) {
            let arguments = process.arguments();
            let arguments = || arguments.split_terminator('\0');
            state.foreground.push(super::own_name(&process.name, arguments()));
            state.node_script = state.node_script.take().or(super::node_script(arguments()));
        }
        state.group = group;
    }
}

impl Process {
    fn read(pid: u32) -> Option<Self> {
        let stat = text(format!("/proc/{pid}/stat"))?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let field = |index| rest.split(' ').nth(index)?.parse().ok();
        let process = Process { pid, name: name.to_owned(), foreground_group: field(5) };
        (!rest.starts_with('Z')).then_some(process)
    }

    /// `/proc` cannot show what these processes wait for, but it is not the terminal: they follow a
    /// log, or have ended since they were listed.
    fn is_surely_not_reading(&self) -> bool {
        self.follows_log() || Process::read(self.pid).is_none()
    }

    fn follows_log(&self) -> bool {
        LOG_FOLLOWERS.contains(&self.name.as_str())
    }

    fn own_name(&self) -> String {
        super::own_name(&self.name, self.arguments().split_terminator('\0'))
    }

    fn arguments(&self) -> String {
        text(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default()
    }

    /// Tells whether a standard stream of the process may be the terminal. A helper that only talks
    /// to its parent, such as Claude Code's `tmux`, says nothing about the screen.
    fn may_use(&self, tty: &str) -> bool {
        // A log's follower that a script has put in the background has another input.
        let files = if self.follows_log() { &["0"][..] } else { &["0", "1", "2"] };
        files.iter().any(|file| match is_open_on(self.pid, file, tty) {
            Ok(is_open) => is_open,
            Err(error) => error.kind() == ErrorKind::PermissionDenied,
        })
    }
}

fn is_open_on(pid: u32, file: &str, tty: &str) -> io::Result<bool> {
    Ok(is_terminal(&fs::read_link(format!("/proc/{pid}/fd/{file}"))?, tty))
}

fn is_terminal(target: &Path, tty: &str) -> bool {
    target == Path::new(tty) || target == Path::new("/dev/tty")
}

fn text(path: impl AsRef<Path>) -> Option<String> {
    // These files claim to be empty, so `fs::read` would take them in many small steps.
    let mut bytes = Vec::with_capacity(1024);
    fs::File::open(path).ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
