//! Checks that a scratch bridge can answer a real prompt on a scratch tmux server. Nothing is sent
//! to a chat.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::config::ChatService;
use crate::programs::own_binary;
use crate::protocol::{self, Query};

const CONFIG: &str =
    "state_dir = 'state'\n[tmux]\nsockets = ['tmux']\n[web]\nlisten = '127.0.0.1:0'\n";
/// The script that shows the prompt. It ends by itself, in case the doctor is killed.
const SCRIPT: &str = r#"(sleep 60; kill $$) & printf 'Is the doctor in? [y/N] '; read -r answer; echo "$answer" > answer; wait"#;
const ROUND_TRIP_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) async fn run() -> Result<()> {
    let folder = tempfile::tempdir().context("set TMPDIR to a folder that can be written")?;
    std::fs::write(folder.path().join("config.toml"), CONFIG)?;
    let tmux = |arguments: &[&str]| {
        Command::new(crate::programs::locate("tmux"))
            .args(["-f", "/dev/null", "-S"])
            .arg(folder.path().join("tmux"))
            .args(arguments)
            .current_dir(&folder)
            .output()
    };
    let started = tmux(&["new-session", "-d", "sh", "-c", SCRIPT]).await?;
    ensure!(
        started.status.success(),
        "tmux cannot start a server; try `tmux` by hand: {}",
        String::from_utf8_lossy(&started.stderr).trim()
    );
    let answered = tokio::time::timeout(ROUND_TRIP_TIMEOUT, answer(folder.path())).await;
    _ = tmux(&["kill-server"]).await;
    let fix = "this tmux may behave in a way that panetap does not know; try another version, and report it";
    answered.context("no prompt was read").and_then(|result| result).context(fix)
}

async fn answer(folder: &Path) -> Result<()> {
    let mut bridge = Command::new(own_binary()?);
    ChatService::ALL.into_iter().for_each(|chat| _ = bridge.env_remove(chat.token_variable()));
    bridge
        .arg("--config")
        .arg(folder.join("config.toml"))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _bridge = bridge.kill_on_drop(true).spawn()?;
    let state_dir = folder.join("state");
    let pause = || tokio::time::sleep(Duration::from_millis(50));
    let id = loop {
        let listing = protocol::ask(&state_dir, &Query::List).await.unwrap_or_default();
        if let Some(id) = listing["prompts"][0]["id"].as_str() {
            break id.to_owned();
        }
        pause().await;
    };
    protocol::ask(
        &state_dir,
        &Query::Answer { id, choices: vec!["yes".into()], text: None, confirmed: false },
    )
    .await?;
    while std::fs::read_to_string(folder.join("answer")).unwrap_or_default() != "y\n" {
        pause().await;
    }
    Ok(())
}
