//! A relay passes on what it reads from a file, on a thread of its own. A reader that is slow holds
//! up the command, as it would without panetap, but never the deadline.

use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use nix::sys::select::{FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};
use rustix::io::Errno;

/// The most that is read after a request to finish. No pipe or terminal holds more, so anything
/// further is from a process in the background.
const MAX_BUFFERED: usize = 1024 * 1024;

pub struct Relay {
    /// Closing this pipe asks the thread to finish.
    stop: Option<PipeWriter>,
    has_read: Arc<AtomicBool>,
    is_writing: Arc<AtomicBool>,
    thread: JoinHandle<Option<OwnedFd>>,
}

impl Relay {
    /// `pass_on` gives whether it wants more. If not, the source is closed.
    pub fn start(
        source: OwnedFd,
        mut pass_on: impl FnMut(&[u8]) -> bool + Send + 'static,
    ) -> io::Result<Relay> {
        let (stopped, stop) = io::pipe()?;
        let has_read = Arc::<AtomicBool>::default();
        let is_writing = Arc::<AtomicBool>::default();
        let flags = (has_read.clone(), is_writing.clone());
        let thread = std::thread::spawn(move || {
            let (has_read, is_writing) = flags;
            let mut buffer = vec![0; 64 * 1024];
            let mut since_stop = 0;
            loop {
                let [is_ready, is_stopped] =
                    wait_for_input([source.as_fd(), stopped.as_fd()], None);
                if is_stopped && (!is_ready || since_stop > MAX_BUFFERED) {
                    return Some(source);
                } else if !is_ready {
                    continue;
                }
                let length = match rustix::io::read(&source, &mut buffer) {
                    Err(Errno::INTR | Errno::AGAIN) => continue,
                    Ok(0) | Err(_) => return None,
                    Ok(length) => length,
                };
                since_stop += if is_stopped { length } else { 0 };
                has_read.store(true, Ordering::Relaxed);
                is_writing.store(true, Ordering::Relaxed);
                let wants_more = pass_on(&buffer[..length]);
                is_writing.store(false, Ordering::Relaxed);
                if !wants_more {
                    return None;
                }
            }
        });
        Ok(Relay { stop: Some(stop), has_read, is_writing, thread })
    }

    /// Gives whether anything has come since the last call, or waits for a slow reader.
    pub fn take_activity(&self) -> bool {
        self.has_read.swap(false, Ordering::Relaxed) || self.is_writing.load(Ordering::Relaxed)
    }

    /// Asks the relay to end once it has passed on what is waiting. Gives whether it has ended.
    pub fn finish(&mut self) -> bool {
        self.stop = None;
        self.thread.is_finished()
    }

    /// Gives the source, if the relay has ended while some process could still write to it.
    pub fn into_open_source(self) -> Option<OwnedFd> {
        self.thread.is_finished().then(|| self.thread.join().ok())??
    }
}

/// Says for each file whether a read would return at once. macOS cannot `poll` a terminal.
pub fn wait_for_input<const N: usize>(
    files: [BorrowedFd; N],
    limit: Option<Duration>,
) -> [bool; N] {
    let mut ready = FdSet::new();
    files.iter().for_each(|file| ready.insert(*file));
    let mut limit = limit.map(|limit| TimeVal::milliseconds(limit.as_millis() as i64));
    let has_waited = select(None, &mut ready, None, None, limit.as_mut()).is_ok();
    files.map(|file| has_waited && ready.contains(file))
}

/// Writes all the bytes, and waits even if the file's owner has made it non-blocking.
pub fn write_all(file: impl AsFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(&file, bytes) {
            Ok(length) => bytes = &bytes[length..],
            Err(Errno::INTR | Errno::AGAIN) => {
                let mut ready = FdSet::new();
                ready.insert(file.as_fd());
                _ = select(None, None, &mut ready, None, None);
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
