//! What `/proc` says about a terminal's foreground processes.

use std::fs;
use std::path::Path;

/// Calls that wait on a set of files which `/proc` does not list.
#[cfg(target_arch = "x86_64")]
const POLLS: &[libc::c_long] =
    &[libc::SYS_pselect6, libc::SYS_ppoll, libc::SYS_select, libc::SYS_poll];
#[cfg(not(target_arch = "x86_64"))]
const POLLS: &[libc::c_long] = &[libc::SYS_pselect6, libc::SYS_ppoll];

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

pub(super) struct Processes(Vec<Process>);

struct Process {
    pid: u32,
    name: String,
    parent: u32,
    group: u32,
    /// The group that has its terminal.
    foreground_group: Option<u32>,
}

impl Processes {
    pub fn scan() -> Self {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        Processes(pids.filter_map(Process::read).collect())
    }

    pub fn descendants(&self, pid: u32) -> Vec<u32> {
        let children = self.0.iter().filter(|process| process.parent == pid);
        children.flat_map(|child| [vec![child.pid], self.descendants(child.pid)].concat()).collect()
    }

    /// Their names, and whether one of them waits for the terminal.
    pub fn foreground(&self, tty: &str, pane_pid: u32) -> (Vec<String>, Option<bool>) {
        let group =
            self.0.iter().find(|process| process.pid == pane_pid).and_then(|p| p.foreground_group);
        let members: Vec<&Process> = self.0.iter().filter(|p| Some(p.group) == group).collect();
        let threads: Vec<Option<bool>> =
            members.iter().flat_map(|process| process.threads_reading(tty)).collect();
        let reading = match threads.contains(&Some(true)) {
            true => Some(true),
            false => (!threads.is_empty() && !threads.contains(&None)).then_some(false),
        };
        (members.iter().map(|process| process.own_name()).collect(), reading)
    }
}

impl Process {
    fn read(pid: u32) -> Option<Self> {
        let stat = text(format!("/proc/{pid}/stat"))?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let field = |index| rest.split(' ').nth(index)?.parse().ok();
        let process = Process {
            pid,
            name: name.to_owned(),
            parent: field(1)?,
            group: field(2)?,
            foreground_group: field(5),
        };
        (!rest.starts_with('Z')).then_some(process)
    }

    /// A shell that runs a script is not a shell at its prompt.
    fn own_name(&self) -> String {
        let line = text(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default();
        let mut arguments = line.split_terminator('\0');
        let program = arguments.next().and_then(|path| path.rsplit('/').next()).unwrap_or("");
        if !SHELLS.contains(&program) && !program.starts_with("python") {
            return self.name.clone();
        }
        while let Some(argument) = arguments.next() {
            match argument {
                // `python -m pdb` is a REPL.
                "-m" => break,
                "--rcfile" | "--init-file" | "-o" | "-O" => _ = arguments.next(),
                _ if argument.starts_with(['-', '+']) => {}
                _ => return "script".to_owned(),
            }
        }
        self.name.clone()
    }

    /// For each thread, since some programs read on another than their first.
    fn threads_reading(&self, tty: &str) -> Vec<Option<bool>> {
        match fs::read_dir(format!("/proc/{}/task", self.pid)) {
            Ok(threads) => {
                threads.flatten().map(|thread| self.is_reading(&thread.path(), tty)).collect()
            }
            Err(_) => vec![None],
        }
    }

    fn is_reading(&self, thread: &Path, tty: &str) -> Option<bool> {
        let call = text(thread.join("syscall"))?;
        let mut words = call.split(' ');
        let (Some(Ok(number)), Some(first_argument)) = (words.next().map(str::parse), words.next())
        else {
            return Some(false);
        };
        let file = u64::from_str_radix(first_argument.trim_start_matches("0x"), 16).ok()?;
        let is_tty = |file: &str| {
            let target = fs::read_link(format!("/proc/{}/fd/{file}", self.pid));
            target.is_ok_and(|target| target == Path::new(tty) || target == Path::new("/dev/tty"))
        };
        match number {
            libc::SYS_read | libc::SYS_readv => Some(is_tty(&file.to_string())),
            _ if POLLS.contains(&number) => None,
            // If this is an epoll, its entry lists the files that it waits on.
            _ => {
                let entry = text(format!("/proc/{}/fdinfo/{file}", self.pid)).unwrap_or_default();
                let mut watched = entry
                    .lines()
                    .filter_map(|line| line.strip_prefix("tfd:")?.split_whitespace().next());
                Some(watched.any(is_tty))
            }
        }
    }
}

fn text(path: impl AsRef<Path>) -> Option<String> {
    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
