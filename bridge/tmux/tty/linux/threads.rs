//! Tells from `/proc` whether the threads of a process wait for a terminal.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use super::{is_open_on, is_terminal, polls, text};

/// Parts of the names of the kernel's functions in which a thread sleeps, or waits for a lock, a child,
/// a signal, a pipe or a socket.
const OTHER_WAITS: [&str; 9] = [
    "nanosleep",
    "futex",
    "do_wait",
    "sigsuspend",
    "sigtimedwait",
    "pause",
    "pipe_",
    "unix_stream",
    "accept",
];

/// Whether a thread waits for the terminal.
#[derive(PartialEq)]
pub enum ThreadWait {
    Blocked,
    /// Go's runtime waits like this for any terminal that its program has opened.
    InEventLoop,
    No,
    Unknown,
}

impl ThreadWait {
    pub fn is_sure(&self) -> bool {
        matches!(self, ThreadWait::Blocked | ThreadWait::InEventLoop)
    }
}

/// Gives the answer for each thread, since some programs do not read on their main thread.
pub fn waits(pid: u32, tty: &str, is_line_mode: bool) -> Vec<ThreadWait> {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else {
        return vec![ThreadWait::Unknown];
    };
    let files = LazyCell::new(|| open_files(pid));
    // Ubuntu's kernel shows a system call only to the ancestors of its process.
    let wait_of = |thread: PathBuf| match text(thread.join("syscall")) {
        Some(call) => by_system_call(&call, pid, tty, is_line_mode),
        None => by_kernel_function(&thread, files.as_deref()?, pid, tty),
    };
    threads.flatten().map(|own| wait_of(own.path()).unwrap_or(ThreadWait::Unknown)).collect()
}

fn by_system_call(call: &str, pid: u32, tty: &str, is_line_mode: bool) -> Option<ThreadWait> {
    let mut words = call.split(' ');
    let (Some(Ok(number)), Some(first), Some(second)) =
        (words.next().map(str::parse), words.next(), words.next())
    else {
        return Some(ThreadWait::No);
    };
    let value = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
    let arguments = [value(first)?, value(second)?];
    let file = arguments[0].to_string();
    match number {
        libc::SYS_read | libc::SYS_readv if is_open_on(pid, &file, tty).unwrap_or(false) => {
            Some(ThreadWait::Blocked)
        }
        libc::SYS_read | libc::SYS_readv => Some(ThreadWait::No),
        // A poll of the terminal may be a question or only a check for keys. And a program that takes
        // keys may have handed the terminal to its server, as tmux does.
        _ if polls::is_poll(number) => {
            let leads_to_terminal = |file: String| {
                is_open_on(pid, &file, tty).unwrap_or(false) || watches_terminal(pid, &file, tty)
            };
            let files = is_line_mode.then(|| polls::files(pid, number, arguments))??;
            (!files.iter().map(i32::to_string).any(leads_to_terminal)).then_some(ThreadWait::No)
        }
        _ if watches_terminal(pid, &file, tty) => Some(ThreadWait::InEventLoop),
        _ => Some(ThreadWait::No),
    }
}

/// The function in which a thread sleeps does not name a file. So the files that its process has open
/// must leave no doubt.
fn by_kernel_function(
    thread: &Path,
    files: &[(String, PathBuf)],
    pid: u32,
    tty: &str,
) -> Option<ThreadWait> {
    let function = text(thread.join("wchan"))?;
    let is_running = || text(thread.join("stat")).is_some_and(|stat| stat.contains(") R "));
    match function.as_str() {
        "wait_woken" | "n_tty_read" => {
            let has_terminal = files.iter().any(|(_, target)| is_terminal(target, tty));
            let has_other = files
                .iter()
                .any(|(_, target)| !is_terminal(target, tty) && waits_like_terminal(target));
            (!has_other).then_some(if has_terminal { ThreadWait::Blocked } else { ThreadWait::No })
        }
        "do_epoll_wait" | "ep_poll" => {
            let mut loops =
                files.iter().filter(|(_, target)| target == Path::new("anon_inode:[eventpoll]"));
            let is_watched = loops.any(|(file, _)| watches_terminal(pid, file, tty));
            Some(if is_watched { ThreadWait::InEventLoop } else { ThreadWait::No })
        }
        "0" => is_running().then_some(ThreadWait::No),
        _ => OTHER_WAITS.iter().any(|own| function.contains(own)).then_some(ThreadWait::No),
    }
}

/// Tells whether the kernel waits for this file in the same function as for a terminal.
fn waits_like_terminal(target: &Path) -> bool {
    let kinds = ["socket:", "anon_inode:inotify", "anon_inode:[fanotify]", "/dev/tty", "/dev/pt"];
    kinds.iter().any(|kind| target.to_string_lossy().starts_with(kind))
}

/// If the file is an epoll, its entry lists the files that it waits on.
fn watches_terminal(pid: u32, file: &str, tty: &str) -> bool {
    let entry = text(format!("/proc/{pid}/fdinfo/{file}")).unwrap_or_default();
    let mut watched =
        entry.lines().filter_map(|line| line.strip_prefix("tfd:")?.split_whitespace().next());
    watched.any(|own| is_open_on(pid, own, tty).unwrap_or(false))
}

/// Gives the number of each open file with what it is.
fn open_files(pid: u32) -> Option<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.flatten();
    let with_target = |own: fs::DirEntry| {
        Some((own.file_name().into_string().ok()?, fs::read_link(own.path()).ok()?))
    };
    Some(entries.filter_map(with_target).collect())
}
