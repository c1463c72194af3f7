//! What crosses the control socket.

mod agent;
mod connection;
mod health;

use std::ffi::OsString;
use std::path::Path;

pub use agent::{AgentQuestion, AgentResponse, AskRequest, Message, Sender};
use anyhow::Result;
pub use connection::{Connection, Refused, SOCKET};
use engine::command::{Command, Part, Undo};
pub use health::HealthReport;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::jobs::Run;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    List,
    Health,
    Command(Command),
    History(Option<String>),
    Answer {
        id: String,
        choices: Vec<String>,
        text: Option<String>,
        confirmed: bool,
    },
    /// The settings in force for a run in this folder.
    Settings(OsString),
    /// A run whose end the bridge cannot read from the state folder.
    Ended(Run),
    /// The preview for the turn with this id.
    Propose(String, Part),
    Undo(Undo),
    Agent {
        sender: Sender,
        message: Box<Message>,
    },
}

pub async fn ask(state_dir: &Path, query: &Query) -> Result<Value> {
    let mut connection = Connection::connect(state_dir).await?;
    connection.send(query).await?;
    connection.reply().await
}

/// `None` unless a bridge is running, and responds.
pub async fn health(state_dir: &Path) -> Option<HealthReport> {
    let reply =
        tokio::time::timeout(std::time::Duration::from_secs(3), ask(state_dir, &Query::Health))
            .await;
    serde_json::from_value(reply.ok()?.ok()?).ok()
}
