//! Tells, without asking tmux, that a server has had no output from any pane.
//!
//! Linux counts the bytes that a process reads. The server reads each pane's output, and its
//! clients' keys, but a command reaches it in a way that is not counted.

use std::fs::{File, read_to_string};
use std::os::unix::fs::FileExt;

pub(super) struct Meter {
    pub pid: u32,
    counters: Option<File>,
}

impl Meter {
    pub fn of(pid: u32) -> Self {
        // From within a container, the same number is another process.
        let is_tmux = read_to_string(format!("/proc/{pid}/comm"))
            .is_ok_and(|name| name.starts_with("tmux: server"));
        Meter { pid, counters: File::open(format!("/proc/{pid}/io")).ok().filter(|_| is_tmux) }
    }

    /// Gives how many bytes the server has read, or `None` if the system does not say or count.
    pub fn read(&self) -> Option<u64> {
        let mut start = [0; 32];
        self.counters.as_ref()?.read_at(&mut start, 0).ok()?;
        let count = str::from_utf8(&start).ok()?.lines().next()?.strip_prefix("rchar: ")?;
        count.parse().ok().filter(|count| *count > 0)
    }
}
