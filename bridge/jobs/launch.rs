//! Starts a run's supervisor in a new tmux session.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Folder, Plan, Run};
use crate::clock;
use crate::config::Config;
use crate::tmux::Server;

const START_TIME: Duration = Duration::from_secs(30);
/// Tall, so that a whole dialog or reply is on the screen, where it can be read.
const SIZE: (usize, usize) = (100, 200);

pub async fn launch(folder: &Folder, plan: &Plan, config: &Config) -> Result<Run> {
    let started = start(folder, plan, config).await;
    if started.is_err() {
        // Without its plan, a supervisor that starts late does nothing.
        folder.remove();
    }
    started
}

async fn start(folder: &Folder, plan: &Plan, config: &Config) -> Result<Run> {
    folder.write_plan(plan)?;
    let socket = config.sockets().into_iter().next().context("`sockets` under [tmux] is empty")?;
    let mut command: Vec<OsString> = vec![own_binary()?];
    command.extend(config.file.iter().flat_map(|file| ["--config".into(), file.into()]));
    command.extend(["supervise".into(), folder.path().into()]);
    let words = plan.name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' });
    let session = format!("{}-{}", words.collect::<String>(), &folder.id[folder.id.len() - 4..]);
    let started = Server { socket: socket.clone() }.start_session(&session, SIZE, &command).await;
    started.with_context(|| format!("cannot start a tmux session at {socket}"))?;

    let start = clock::now().steady;
    loop {
        match folder.read(clock::now().unix) {
            Some(run) => return Ok(run),
            None if clock::now().steady - start > START_TIME => {
                bail!("the run did not start in its tmux pane")
            }
            None => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

fn own_binary() -> Result<OsString> {
    // Linux adds this once an upgrade has replaced the file.
    Ok(std::env::current_exe()?.to_string_lossy().trim_end_matches(" (deleted)").into())
}
