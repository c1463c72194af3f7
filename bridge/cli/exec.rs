//! `panetap exec`: runs a command in a watched pane, and stands in for it towards its caller.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::unix::pipe;

use crate::clock;
use crate::config::{Config, seconds};
use crate::jobs::{self, Cause, Folder, Plan, Signals};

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
    let Args { name, deadline, stall, report_success, command } = args;
    let program =
        || Path::new(&command[0]).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(program);
    let plan = Plan {
        deadline,
        stall,
        report_success,
        ..Plan::new(name, command, std::env::current_dir()?, config)
    };

    let mut signals = Signals::catch()?;
    let folder = Folder::create(&config.state_dir()?, jiff::Timestamp::now())?;
    jobs::make_pipe(&folder.output_pipe())?;
    let mut output = pipe::OpenOptions::new().open_receiver(folder.output_pipe())?;
    // Without a writer, the pipe would be at its end before the supervisor has opened it.
    let mut own_end = Some(pipe::OpenOptions::new().open_sender(folder.output_pipe())?);
    let run = jobs::launch(&folder, &plan, config).await;
    run.start_error().map_or(Ok(()), Err)?;

    let printing = async {
        let printed = tokio::io::copy(&mut output, &mut tokio::io::stdout()).await;
        // A caller that has stopped reading does not stop the run.
        _ = tokio::io::copy(&mut output, &mut tokio::io::sink()).await;
        printed.err().filter(|error| error.kind() != ErrorKind::BrokenPipe)
    };
    tokio::pin!(printing);
    let print_error = loop {
        tokio::select! {
            error = &mut printing => break error,
            signal = signals.next() => match folder.read(clock::now().unix).and_then(|run| run.end) {
                // Only a caller that does not read is left to wait for.
                Some(end) => std::process::exit(end.status.into()),
                None => folder.signal(&run, signal),
            },
            () = tokio::time::sleep(CHECK) => drop(own_end.take_if(|_| !folder.is_alive())),
        }
    };

    let now = clock::now().unix;
    let run = folder.read(now).unwrap_or_else(|| run.lost(now));
    if run.end.is_some_and(|end| !matches!(end.cause, Cause::Succeeded | Cause::Failed)) {
        _ = writeln!(std::io::stderr(), "\npanetap: {}: {}", run.name, jobs::outcome(&run, now));
    }
    if run.end.is_some_and(|end| end.cause.is_end_of_turn()) {
        _ = writeln!(std::io::stdout(), "{}", run.output);
    }
    match (run.end.map_or(jobs::LOST, |end| end.status), print_error) {
        (0, Some(error)) => {
            Err(error).context("the command succeeded, but its output could not be written")
        }
        (status, _) => Ok(status),
    }
}
