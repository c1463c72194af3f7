//! Keeps the machine from idle sleep for as long as the engine wants that.

use std::process::Stdio;
use std::time::Duration;

use engine::Awake;
use tokio::process::{Child, Command};

use super::Handles;
use crate::{clock, programs};

const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// The programs that can prevent sleep. Each does so until its `cat` ends, which happens when the
/// bridge closes its input or dies.
const SLEEP_INHIBITORS: [(&str, &[&str]); 2] = [
    ("caffeinate", &["-i", "cat"]),
    (
        "systemd-inhibit",
        &["--what=idle", "--who=panetap", "--why=An agent works or a card waits", "cat"],
    ),
];

pub async fn run(Handles { config, engine, .. }: Handles) {
    let found =
        SLEEP_INHIBITORS.iter().find_map(|(name, words)| Some((programs::find(name)?, *words)));
    let Some(((program, arguments), limit)) = found.zip(config.time_awake()) else { return };
    let mut state = engine.follow(|engine| (engine.sessions(), engine.waiting())).await;
    let mut awake = Awake::new(limit);
    let mut inhibitor: Option<Child> = None;
    loop {
        let (sessions, asks) = state.current().await;
        if !awake.is_needed(sessions, asks, clock::now().steady) {
            inhibitor = None;
            state.changed().await;
        } else if inhibitor.is_none() {
            let mut command = Command::new(&program);
            command
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            inhibitor = command.spawn().ok();
        }
        tokio::time::sleep(CHECK_INTERVAL).await;
    }
}
