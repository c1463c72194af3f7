//! This module starts a run's supervisor in a new tmux session.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::terminal::Origin;

use super::{Run, RunFolder, RunPlan};
use crate::clock;
use crate::tmux::{self, Server, ServerFault};

const START_TIMEOUT: Duration = Duration::from_secs(30);

/// A run that cannot be started ends as such, so that it raises an alarm like any other.
pub async fn launch(folder: &RunFolder, plan: &RunPlan) -> Run {
    start(folder, plan).await.unwrap_or_else(|error| give_up(folder, plan, &error))
}

pub fn give_up(folder: &RunFolder, plan: &RunPlan, error: &anyhow::Error) -> Run {
    // Without its plan, a supervisor that starts late does nothing.
    _ = folder.take_plan();
    let run = plan.run(&folder.id, clock::now().unix).not_started(error);
    _ = folder.write(&run);
    run
}

async fn start(folder: &RunFolder, plan: &RunPlan) -> Result<Run> {
    start_pane(folder, plan, Origin::Run, &plan.name).await?;
    let start = clock::now().steady;
    loop {
        match folder.read(clock::now().unix) {
            Some(run) => return Ok(run),
            None if clock::now().steady - start > START_TIMEOUT => {
                bail!("the run did not start in its tmux pane")
            }
            None => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

/// Gives the name of the new tmux session. The plan is passed in a file, since every user can see a
/// command line.
pub async fn start_pane(
    folder: &RunFolder,
    plan: &RunPlan,
    origin: Origin,
    started_for: &str,
) -> Result<String> {
    tmux::check_installed()?;
    folder.write_plan(plan)?;
    let first = plan.settings.socket.as_ref().context("`sockets` under [tmux] is empty")?;
    let socket = match &plan.settings.spare_socket {
        Some(spare) if Server::local(first.clone()).run("").await == Err(ServerFault::Absent) => {
            spare
        }
        _ => first,
    };
    let verb = if origin == Origin::Run { "supervise" } else { "become" };
    let command = [crate::programs::own_binary()?, verb.into(), folder.path().into()];
    let session = session_name(plan, folder);
    let started =
        Server::local(socket.clone()).start_session(&session, origin, started_for, &command).await;
    started.with_context(|| format!("cannot start a tmux session at {socket}"))?;
    Ok(session)
}

pub fn session_name(plan: &RunPlan, folder: &RunFolder) -> String {
    let words = plan.name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' });
    format!("{}-{}", words.collect::<String>(), &folder.id[folder.id.len() - 4..])
}
