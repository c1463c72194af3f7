//! The messages on the control socket, between the bridge and the other processes of panetap.

mod agent;
mod connection;
mod desktop;
mod health;
mod listing;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

pub use agent::{
    AgentMessage, CallStep, DriverReport, ListedTool, McpCall, Report, Sender, ToolList,
};
use anyhow::Result;
pub use connection::{Connection, OtherVersion, Refused, SOCKET};
pub use desktop::{FromDesktop, ToDesktop, Tray};
use engine::command::{Part, Undo};
pub use health::HealthReport;
pub use listing::Listing;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::timeout;

use crate::jobs::Run;

const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);

/// The first line of a connection.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    List,
    /// Asks for the panes that want a person, in the order in which to visit them.
    PanesToVisit,
    Health,
    Jobs(JobsQuery),
    Focus(FocusQuery),
    Answer {
        id: String,
        choices: Vec<String>,
        text: Option<String>,
        confirmed: bool,
    },
    /// Asks for the settings that are in force for a run in this folder.
    Settings(OsString),
    /// Asks which of the variables with these digests the bridge has too.
    SharedVariables(Vec<String>),
    /// Reports a run whose end the bridge cannot read from the state folder.
    Ended(Run),
    /// Asks for the preview of an undo of the turn with this id.
    Propose(String, Part),
    Undo(Undo),
    Agent {
        sender: Sender,
        message: Box<AgentMessage>,
    },
}

/// The subcommands of `panetap jobs`. Each names a job, and some also take a run's id.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobsQuery {
    List,
    Run(String),
    Pause(String),
    Resume(String),
    Snooze { job: String, seconds: i64 },
    Forget(String),
    Stop(String),
    Log(String),
    History(Option<String>),
}

/// The subcommands of `panetap focus`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FocusQuery {
    Start { goal: String, folder: OsString, agent: Option<String>, reviewer: Option<String> },
    List,
    Stop(String),
}

pub async fn ask(state_dir: &Path, query: &Query) -> Result<Value> {
    let mut connection = Connection::connect(state_dir).await?;
    connection.send(query).await?;
    connection.reply().await
}

/// Gives `None` unless a bridge is running and responds. A bridge of another version counts as
/// running, and its report says so.
pub async fn health(state_dir: &Path) -> Option<HealthReport> {
    match timeout(HEALTH_TIMEOUT, ask(state_dir, &Query::Health)).await.ok()? {
        Ok(report) => serde_json::from_value(report).ok(),
        Err(error) if error.is::<OtherVersion>() => {
            Some(HealthReport { version: "(unknown)".into(), ..HealthReport::default() })
        }
        Err(_) => None,
    }
}
