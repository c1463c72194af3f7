//! Runs a command to its end within a time limit, and ends whatever it has started.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

/// Something that has left the command's process group may hold its output open for ever.
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// Ends a command with all that it has started, also when the bridge stops waiting for it.
pub struct ProcessGroup(pub Option<Pid>);

impl ProcessGroup {
    /// The child must lead a group of its own.
    pub fn of(child: &Child) -> Self {
        ProcessGroup(child.id().and_then(|id| Pid::from_raw(id as i32)))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        _ = self.0.map(|group| kill_process_group(group, Signal::KILL));
    }
}

pub struct Ended {
    /// This is `None` if the time has run out. A signal counts as in a shell.
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

/// Gives the last `kept_bytes` or more of each stream.
pub async fn run(mut command: Command, limit: Duration, kept_bytes: usize) -> Result<Ended> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    // Without a terminal, nothing that it starts can ask for a password there.
    // SAFETY: setsid is safe to call between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let program = command.as_std().get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
    let group = ProcessGroup::of(&child);
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("no pipes")?;
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let status = {
        let reading = async {
            tokio::join!(
                read_end(stdout, &mut output, kept_bytes),
                read_end(stderr, &mut errors, kept_bytes)
            )
        };
        let mut reading = std::pin::pin!(futures_util::future::maybe_done(reading));
        let mut waiting = std::pin::pin!(timeout(limit, child.wait()));
        let status = tokio::select! {
            status = &mut waiting => status,
            () = &mut reading => waiting.await,
        };
        drop(group);
        tokio::select! {
            () = reading => {}
            () = sleep(DRAIN_TIME) => {}
        }
        status.ok().transpose()?
    };
    let code = |status: std::process::ExitStatus| {
        status
            .code()
            .or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal))
    };
    let [output, errors] =
        [output, errors].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Ended { status: status.and_then(code), output, errors })
}

async fn read_end(mut stream: impl AsyncRead + Unpin, end: &mut Vec<u8>, kept_bytes: usize) {
    while let Ok(1..) = stream.read_buf(end).await {
        if end.len() > 2 * kept_bytes {
            end.drain(..end.len() - kept_bytes);
        }
    }
}
