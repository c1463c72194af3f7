//! Connects a hook, an MCP server or a driver to the bridge.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use engine::model::{AgentInfo, AgentResponse, AskRequest};
use engine::new_key;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use crate::processes;
use crate::protocol::{AgentMessage, Connection, Query, Refused, Report, Sender};

/// How long the bridge may take to acknowledge a message. A bridge that is suspended or stuck still
/// accepts connections.
const ACK_TIMEOUT: Duration = Duration::from_secs(1);
/// A turn whose start is not acknowledged cannot be undone, so that is worth a longer wait.
const TURN_START_ACK_TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait for a reply that needs no person.
const REPLY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct BridgeClient {
    pub state_dir: PathBuf,
    pub sender: Sender,
}

impl BridgeClient {
    /// Makes a client whose sender is this process's pane and folder.
    pub fn new(state_dir: PathBuf, program: &str) -> Self {
        let number =
            std::env::var("TMUX_PANE").ok().and_then(|pane| pane.strip_prefix('%')?.parse().ok());
        let sender = Sender {
            pane: crate::programs::current_socket().map(PathBuf::from).zip(number),
            folder: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
            program: program.to_owned(),
            conversation: new_key(),
            ..Sender::default()
        };
        BridgeClient { state_dir, sender }
    }

    /// Returns once the bridge has acknowledged the message.
    pub async fn open(&self, message: AgentMessage) -> Result<Connection> {
        let is_start = matches!(message, AgentMessage::Report(Report::TurnStarted { .. }));
        let opening = async {
            let mut connection = Connection::connect(&self.state_dir).await?;
            connection
                .send(&Query::Agent { sender: self.sender.clone(), message: Box::new(message) })
                .await?;
            connection.reply::<()>().await.map(|()| connection)
        };
        timeout(if is_start { TURN_START_ACK_TIMEOUT } else { ACK_TIMEOUT }, opening)
            .await
            .context("the bridge does not respond")?
    }

    pub async fn send(&self, message: AgentMessage) -> Result<Value> {
        timeout(REPLY_TIMEOUT, self.open(message).await?.reply())
            .await
            .context("the bridge does not respond")?
    }

    /// Reports the start of a turn, and waits for its checkpoint. Gives any note that the agent is
    /// to get with its message.
    pub async fn begin_turn(
        &self,
        hook_answers: bool,
        is_command: bool,
        info: Option<AgentInfo>,
    ) -> Option<String> {
        let reply = self
            .send(AgentMessage::Report(Report::TurnStarted { hook_answers, is_command, info }))
            .await;
        let is_missed = reply.as_ref().is_err_and(|error| !error.is::<Refused>());
        if is_missed && (self.sender.pane.is_some() || self.sender.is_shared) {
            super::missed::leave(&self.state_dir, &self.sender);
        }
        reply.ok()?.as_str().map(str::to_owned)
    }

    /// Waits for as long as a person takes. Dropping this withdraws the question.
    pub async fn ask(&self, request: AskRequest) -> Result<AgentResponse> {
        let limit = if request.only_rules_can_answer { REPLY_TIMEOUT } else { Duration::MAX };
        timeout(limit, response(&mut self.open(AgentMessage::Ask(request)).await?)).await?
    }

    /// Sends a message, and waits for its first reply. It sends the message again if the bridge
    /// stops before that and is soon back, as in a reload.
    pub async fn keep_asking<T: DeserializeOwned>(
        &self,
        message: AgentMessage,
    ) -> Result<(T, Connection)> {
        let mut connection = self.open(message.clone()).await?;
        loop {
            let lost = match response(&mut connection).await {
                Err(error) if !error.is::<Refused>() => error,
                result => return Ok((result?, connection)),
            };
            let reopen = async {
                loop {
                    tokio::time::sleep(ACK_TIMEOUT).await;
                    if let Ok(connection) = self.open(message.clone()).await {
                        return connection;
                    }
                }
            };
            connection = timeout(REPLY_TIMEOUT, reopen).await.map_err(|_| lost)?;
        }
    }
}

async fn response<T: DeserializeOwned>(connection: &mut Connection) -> Result<T> {
    let response = connection.reply().await?;
    _ = connection.send(&()).await;
    Ok(response)
}

pub fn is_under_shared_daemon() -> bool {
    let mut above =
        processes::ancestors(std::process::id()).into_iter().filter_map(processes::details);
    above.any(|own| own.is_shared_daemon())
}
