//! Runs a command to its end within a time limit, and ends whatever it has started.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

/// Something that has left the command's process group may hold its output open for ever.
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// Ends a command with all that it has started, also when the bridge stops waiting for it.
struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let Some(leader) = self.0 else { return };
        _ = kill_process_group(leader, Signal::KILL);
        // Some programs, such as `timeout`, make a group of their own within the session.
        let pids =
            crate::processes::all().into_iter().map(|pid| nix::unistd::Pid::from_raw(pid as i32));
        let is_within = |pid: &_| {
            nix::unistd::getsid(Some(*pid)).is_ok_and(|own| own.as_raw() == leader.as_raw_pid())
        };
        for pid in pids.filter(is_within).filter_map(|pid| Pid::from_raw(pid.as_raw())) {
            _ = kill_process(pid, Signal::KILL);
        }
    }
}

pub struct Terms<'a> {
    pub time_limit: Duration,
    /// At least this much of the end of each stream is kept.
    pub kept_bytes: usize,
    /// The command is stopped if its standard output grows past this.
    pub max_output_bytes: Option<usize>,
    pub input: &'a [u8],
    /// What the command leaves in the background goes on, if the command has ended by itself.
    pub keeps_background: bool,
}

impl Terms<'_> {
    pub fn new(time_limit: Duration, kept_bytes: usize) -> Self {
        Terms {
            time_limit,
            kept_bytes,
            max_output_bytes: None,
            input: &[],
            keeps_background: false,
        }
    }
}

pub struct Ended {
    /// This is `None` if the command was stopped. A signal counts as in a shell.
    pub status: Option<i32>,
    pub is_too_long: bool,
    pub output: String,
    pub errors: String,
}

pub async fn run(mut command: Command, terms: Terms<'_>) -> Result<Ended> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    // Without a terminal, nothing that it starts can ask for a password there.
    // SAFETY: setsid is safe to call between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let program = command.as_std().get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
    let mut group = ProcessGroup(child.id().and_then(|id| Pid::from_raw(id as i32)));
    let mut stdin = child.stdin.take().context("no pipes")?;
    let (mut stdout, mut stderr) =
        child.stdout.take().zip(child.stderr.take()).context("no pipes")?;
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let max_bytes = terms.max_output_bytes.unwrap_or(usize::MAX);
    let (status, is_still_open) = {
        let exchange = async {
            tokio::try_join!(
                // A command need not read its input.
                async move { stdin.write_all(terms.input).await.or(Ok(())) },
                read_end(&mut stdout, &mut output, terms.kept_bytes, max_bytes),
                read_end(&mut stderr, &mut errors, terms.kept_bytes, usize::MAX),
            )
        };
        let mut exchange = std::pin::pin!(futures_util::future::maybe_done(exchange));
        let mut waiting = std::pin::pin!(timeout(terms.time_limit, child.wait()));
        let status = tokio::select! {
            status = &mut waiting => status.ok(),
            () = &mut exchange => match exchange.as_mut().output_mut() {
                Some(Err(TooLong)) => None,
                _ => waiting.await.ok(),
            },
        };
        group.0.take_if(|_| terms.keeps_background && status.is_some());
        drop(group);
        (status.transpose()?, timeout(DRAIN_TIME, exchange).await.is_err())
    };
    if terms.keeps_background && is_still_open {
        discard(stdout.try_into()?)?;
        discard(stderr.try_into()?)?;
    }
    let code = |status: ExitStatus| status.code().or(status.signal().map(|signal| 128 + signal));
    let is_too_long = output.len() > max_bytes;
    let [output, errors] =
        [output, errors].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Ended { status: status.and_then(code), is_too_long, output, errors })
}

/// A pipe that nobody reads would end what is left running, at its next line. The reader is a
/// process of its own, so that it outlasts the bridge, and it ends with the last writer.
fn discard(pipe: Stdio) -> std::io::Result<()> {
    let mut reader = Command::new(crate::programs::locate("cat"));
    reader.stdin(pipe).stdout(Stdio::null()).stderr(Stdio::null());
    reader.env_clear().current_dir("/").process_group(0).spawn().map(drop)
}

struct TooLong;

async fn read_end(
    mut stream: impl AsyncRead + Unpin,
    end: &mut Vec<u8>,
    kept_bytes: usize,
    max_bytes: usize,
) -> Result<(), TooLong> {
    while let Ok(1..) = stream.read_buf(end).await {
        if end.len() > max_bytes {
            return Err(TooLong);
        } else if end.len() > 2 * kept_bytes {
            end.drain(..end.len() - kept_bytes);
        }
    }
    Ok(())
}
