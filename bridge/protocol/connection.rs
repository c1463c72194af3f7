//! A connection to the control socket: a line of JSON for each message, with a version.

use std::path::Path;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::UnixStream;
use tokio_util::codec::{Framed, LinesCodec};

pub const SOCKET: &str = "control.sock";
/// A driver outlasts the bridge, so an upgrade can bring two versions together. Raise this whenever
/// the JSON of a message changes. Nothing translates between versions.
pub(super) const VERSION: u32 = 1;
/// The greatest length of a line that is sent to the bridge.
const MAX_BYTES: usize = 2 * 1024 * 1024;

pub struct Connection {
    lines: Framed<UnixStream, LinesCodec>,
    max_sent_bytes: usize,
}

/// The other side has refused the request, and trying again would not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(String);

/// The other side is another version of panetap. A restart of one of the two mends that.
#[derive(Debug, thiserror::Error)]
#[error(
    "the running bridge and this process are different versions of panetap: restart the bridge (as with `panetap service install`), and then any agent that was started before the upgrade"
)]
pub struct OtherVersion;

impl Connection {
    pub async fn connect(state_dir: &Path) -> Result<Self> {
        let stream = UnixStream::connect(state_dir.join(SOCKET)).await;
        let stream = stream.with_context(|| {
            format!("no panetap is running on {}: start `panetap` first", state_dir.display())
        })?;
        Ok(Connection { lines: Framed::new(stream, LinesCodec::new()), max_sent_bytes: MAX_BYTES })
    }

    pub fn accepted(stream: UnixStream) -> Self {
        Connection {
            lines: Framed::new(stream, LinesCodec::new_with_max_length(MAX_BYTES)),
            max_sent_bytes: usize::MAX,
        }
    }

    /// Gives the id of the process at the other end, as the system reports it.
    pub fn peer(&self) -> Option<u32> {
        Some(self.lines.get_ref().peer_cred().ok()?.pid()? as u32)
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let line =
            json!({ "version": VERSION, "body": serde_json::to_value(message)? }).to_string();
        anyhow::ensure!(
            line.len() <= self.max_sent_bytes,
            Refused("the request is longer than the limit of 2 MB".into())
        );
        Ok(self.lines.send(line).await?)
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let line = self.lines.next().await.context("the connection has ended")??;
        let mut line: Value = serde_json::from_str(&line)?;
        if line["version"] != VERSION {
            // Every version can read a bare error, even a version whose lines have no number.
            _ = self.lines.send(json!({ "Err": OtherVersion.to_string() }).to_string()).await;
            return Err(OtherVersion.into());
        }
        Ok(serde_json::from_value(line["body"].take())?)
    }

    pub async fn send_reply(&mut self, reply: Result<impl Serialize>) -> Result<()> {
        self.send(&reply.map_err(|error| format!("{error:#}"))).await
    }

    pub async fn reply<T: DeserializeOwned>(&mut self) -> Result<T> {
        match self.receive::<Result<T, String>>().await {
            Ok(reply) => Ok(reply.map_err(Refused)?),
            Err(error) if error.is::<OtherVersion>() => Err(error),
            Err(error) => Err(error.context("the bridge stopped before it replied")),
        }
    }
}
