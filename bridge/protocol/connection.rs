//! A connection to the control socket: a line of JSON for each message.

use std::path::Path;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;
use tokio_util::codec::{Framed, LinesCodec};

pub const SOCKET: &str = "control.sock";
/// Of a line to the bridge.
const MAX_BYTES: usize = 2 * 1024 * 1024;

pub struct Connection {
    lines: Framed<UnixStream, LinesCodec>,
    most_sent: usize,
}

/// Trying again would not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(String);

impl Connection {
    pub async fn connect(state_dir: &Path) -> Result<Self> {
        let stream = UnixStream::connect(state_dir.join(SOCKET)).await;
        let stream = stream.with_context(|| {
            format!("no panetap is running on {}: start `panetap` first", state_dir.display())
        })?;
        Ok(Connection { lines: Framed::new(stream, LinesCodec::new()), most_sent: MAX_BYTES })
    }

    pub fn accepted(stream: UnixStream) -> Self {
        Connection {
            lines: Framed::new(stream, LinesCodec::new_with_max_length(MAX_BYTES)),
            most_sent: usize::MAX,
        }
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message)?;
        anyhow::ensure!(
            line.len() <= self.most_sent,
            Refused("the request is longer than the limit of 2 MB".into())
        );
        Ok(self.lines.send(line).await?)
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(serde_json::from_str(&self.lines.next().await.context("the connection has ended")??)?)
    }

    pub async fn send_reply(&mut self, reply: Result<impl Serialize>) -> Result<()> {
        self.send(&reply.map_err(|error| format!("{error:#}"))).await
    }

    pub async fn reply<T: DeserializeOwned>(&mut self) -> Result<T> {
        let reply: Result<T, String> =
            self.receive().await.context("the bridge stopped before it replied")?;
        Ok(reply.map_err(Refused)?)
    }
}
