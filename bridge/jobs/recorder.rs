//! Records the output of a run's pane.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use tokio::time::{Instant, sleep};

use super::Folder;
use super::log::{Log, Plain};
use crate::secrets::Masker;
use crate::tmux::Server;

const LAST_OUTPUT: Duration = Duration::from_secs(2);

/// Copies what the pane is sent to the log and to `panetap exec`, on a thread of its own: a caller
/// that stops reading must not hold up the deadline.
pub struct Recorder {
    log: Arc<Mutex<Log>>,
    has_written: Arc<AtomicBool>,
    /// More output may be waiting behind a caller that is slow to read.
    is_printing: Arc<AtomicBool>,
    /// Draws nothing. Once it has come through, so has all output before it.
    end_mark: String,
    is_marked: bool,
    thread: JoinHandle<()>,
}

impl Recorder {
    pub async fn start(
        folder: &Folder,
        server: &Server,
        pane: &str,
        masker: Masker,
    ) -> Result<Self> {
        let pipe = folder.path().join("pane");
        make_pipe(&pipe)?;
        server.pipe_pane(pane, &pipe).await?;
        let log = Arc::new(Mutex::new(Log::create(folder.log(), masker)?));
        let (has_written, end_mark) =
            (Arc::<AtomicBool>::default(), format!("\x1bP{}\x1b\\", folder.id));
        let caller = folder.output_pipe();
        let is_printing = Arc::<AtomicBool>::default();
        let shared = (log.clone(), has_written.clone(), is_printing.clone(), end_mark.clone());
        let thread = std::thread::spawn(move || {
            let (log, has_written, is_printing, end_mark) = shared;
            let mut caller = open_pipe(&caller);
            let (mut plain, mut buffer, mut recent) =
                (Plain::default(), vec![0; 64 * 1024], Vec::new());
            let Ok(mut pane) = File::open(pipe) else { return };
            while let Ok(length @ 1..) = pane.read(&mut buffer) {
                has_written.store(true, Ordering::Relaxed);
                let text = plain.next(&buffer[..length]);
                log.lock().expect("no panic holds it").write(&text);
                is_printing.store(true, Ordering::Relaxed);
                caller.take_if(|caller| caller.write_all(&text).is_err());
                is_printing.store(false, Ordering::Relaxed);
                recent =
                    [&recent[recent.len().saturating_sub(end_mark.len())..], &buffer[..length]]
                        .concat();
                if recent.windows(end_mark.len()).any(|bytes| bytes == end_mark.as_bytes()) {
                    break;
                }
            }
            log.lock().expect("no panic holds it").flush();
        });
        Ok(Recorder { log, has_written, is_printing, end_mark, is_marked: false, thread })
    }

    /// Whether there has been output since the last call. If not, a last unfinished line is logged.
    pub fn take_activity(&self) -> bool {
        let has_written = self.has_written.swap(false, Ordering::Relaxed);
        if !has_written {
            self.log.lock().expect("no panic holds it").flush();
        }
        has_written || self.is_printing.load(Ordering::Relaxed)
    }

    /// Waits a moment for the last output to come through.
    pub async fn drain(&mut self) {
        self.is_marked = write!(std::io::stderr(), "{}", self.end_mark).is_ok();
        let start = Instant::now();
        while !self.thread.is_finished() && start.elapsed() < LAST_OUTPUT {
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// Waits for the rest, however slowly the caller reads.
    pub fn close(self) {
        if self.is_marked {
            _ = self.thread.join();
        }
    }
}

pub fn make_pipe(path: &Path) -> Result<()> {
    let made =
        nix::unistd::mkfifo(path, nix::sys::stat::Mode::S_IRUSR | nix::sys::stat::Mode::S_IWUSR);
    made.with_context(|| format!("cannot make the pipe {}", path.display()))
}

/// `None` if nobody reads it: a plain open would wait for a caller that may be dead.
fn open_pipe(path: &Path) -> Option<File> {
    let pipe =
        rustix::fs::open(path, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())
            .ok()?;
    rustix::fs::fcntl_setfl(&pipe, OFlags::empty()).ok()?;
    Some(pipe.into())
}
