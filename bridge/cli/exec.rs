//! `panetap exec`: runs a command in a watched pane, and stands in for it towards its caller.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::net::unix::pipe;

use crate::config::{Config, seconds};
use crate::jobs::{self, Cause, Folder, Plan, Signals};
use crate::{clock, tmux};

const CHECK: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Args {
    /// What alarms and `/jobs` call it [default: the command's name]
    #[arg(long)]
    name: Option<String>,
    /// Stop it after this long, as in 90s, 45m or 1h30m, and exit with 124
    #[arg(long, value_name = "DURATION", value_parser = seconds)]
    deadline: Option<i64>,
    /// Raise an alarm when it has written nothing for this long
    #[arg(long, value_name = "DURATION", value_parser = seconds)]
    stall: Option<i64>,
    /// Send a message when it succeeds too
    #[arg(long)]
    report_success: bool,
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Gives the run's status.
pub async fn run(args: Args, config: &Config) -> Result<u8> {
    tmux::check_installed()?;
    config.profiles()?;
    let Args { name, deadline, stall, report_success, command } = args;
    let program =
        || Path::new(&command[0]).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(program);
    let (dir, env) = (std::env::current_dir()?.into(), std::env::vars_os().collect());
    let plan = Plan { name, command, dir, env, deadline, stall, report_success };

    let mut signals = Signals::catch()?;
    let folder = Folder::create(&config.state_dir()?, clock::now().unix)?;
    jobs::make_pipe(&folder.output_pipe())?;
    let mut output = pipe::OpenOptions::new().open_receiver(folder.output_pipe())?;
    // Without a writer, the pipe would be at its end before the supervisor has opened it.
    let mut own_end = Some(pipe::OpenOptions::new().open_sender(folder.output_pipe())?);
    let run = jobs::launch(&folder, &plan, config).await?;

    let printed = async {
        _ = tokio::io::copy(&mut output, &mut tokio::io::stdout()).await;
        // A caller that has stopped reading does not stop the run.
        _ = tokio::io::copy(&mut output, &mut tokio::io::sink()).await;
    };
    tokio::pin!(printed);
    loop {
        tokio::select! {
            () = &mut printed => break,
            signal = signals.next() => folder.signal(&run, signal),
            () = tokio::time::sleep(CHECK) => drop(own_end.take_if(|_| !folder.is_alive())),
        }
    }

    let now = clock::now().unix;
    let run = folder.read(now).unwrap_or_else(|| run.lost(now));
    if run.end.is_some_and(|end| !matches!(end.cause, Cause::Succeeded | Cause::Failed)) {
        _ = writeln!(std::io::stderr(), "\npanetap: {}: {}", run.name, jobs::outcome(&run, now));
    }
    if run.end.is_some_and(|end| matches!(end.cause, Cause::Replied | Cause::AgentError)) {
        _ = writeln!(std::io::stdout(), "{}", run.output);
    }
    Ok(run.end.map_or(jobs::LOST, |end| end.status))
}
