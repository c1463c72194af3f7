//! Holds off idle sleep, for as long as the engine wants that.

use std::process::Stdio;
use std::time::Duration;

use engine::Awake;
use tokio::process::{Child, Command};

use super::engine_task::{EngineHandle, EngineQuery};
use crate::{clock, programs};

const CHECK: Duration = Duration::from_secs(2);
/// Each holds until its `cat` ends, which that does when the bridge lets go of its input or dies.
const HOLDERS: [(&str, &[&str]); 2] = [
    ("caffeinate", &["-i", "cat"]),
    (
        "systemd-inhibit",
        &["--what=idle", "--who=panetap", "--why=An agent works or a card waits", "cat"],
    ),
];

pub async fn keep(engine: EngineHandle, limit: Duration) {
    let found = HOLDERS.iter().find_map(|(name, words)| Some((programs::find(name)?, *words)));
    let Some((program, arguments)) = found else { return };
    let (mut awake, mut holder) = (Awake::new(limit), None::<Child>);
    loop {
        let (sessions, cards) = (engine.sessions().await, engine.call(EngineQuery::Waiting).await);
        if !awake.is_needed(&sessions, &cards.unwrap_or_default(), clock::now().steady) {
            holder = None;
        } else if holder.is_none() {
            let mut command = Command::new(&program);
            command
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            holder = command.spawn().ok();
        }
        tokio::time::sleep(CHECK).await;
    }
}
