//! This module signals and ends every process that a run has started.

use std::time::Duration;

use rustix::process::{
    Pid, Signal, WaitOptions, WaitStatus, kill_process, kill_process_group, wait,
};
use tokio::time::{Instant, sleep};

/// The time between one signal and the next.
const TIME_TO_EXIT: Duration = Duration::from_secs(5);

/// The command, in a process group of its own, and all that descends from it.
pub struct ProcessTree {
    pub leader: Pid,
    /// The leader's exit status as a shell would give it, once the leader has ended.
    pub status: Option<u8>,
}

impl ProcessTree {
    /// Makes orphans this process's children, so that none gets away.
    pub fn adopt_orphans() {
        #[cfg(target_os = "linux")]
        {
            _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        }
    }

    /// Collects the children that have ended. Gives whether any is left.
    pub fn reap(&mut self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.leader => self.status = shell_status(status),
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    pub fn signal_group(&self, signal: Signal) {
        _ = kill_process_group(self.leader, signal);
    }

    /// Sends each signal in turn, for as long as any of the processes lives.
    pub async fn end(&mut self, signals: &[Signal]) {
        for signal in signals {
            self.signal_all(*signal);
            let start = Instant::now();
            while self.reap() && start.elapsed() < TIME_TO_EXIT {
                sleep(Duration::from_millis(10)).await;
            }
        }
    }

    /// Stops all processes before it signals them. Otherwise one could take the death of another
    /// for an answer and go on.
    fn signal_all(&self, signal: Signal) {
        for signal in [Signal::STOP, Signal::STOP, signal, Signal::CONT] {
            self.signal_group(signal);
            for pid in crate::processes::descendants(std::process::id()) {
                _ = Pid::from_raw(pid as i32).map(|pid| kill_process(pid, signal));
            }
        }
    }
}

fn shell_status(status: WaitStatus) -> Option<u8> {
    status
        .exit_status()
        .or(status.terminating_signal().map(|signal| 128 + signal))
        .map(|status| status as u8)
}
