//! This module runs one connection to the gateway.
//!
//! It avoids serenity's own client, which ignores any proxy, trusts only its bundled certificates,
//! ignores `resume_gateway_url`, and logs in anew where Discord asks for a resume.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use reqwest_websocket::{Message, RequestBuilderExt, WebSocket};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

const DISPATCH: u8 = 0;
const HEARTBEAT: u8 = 1;
pub(super) const IDENTIFY: u8 = 2;
pub(super) const RESUME: u8 = 6;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;
/// The time that the reply to a heartbeat may take. While a heartbeat is on its way, the system
/// sends no keep-alive probes of its own.
const ACK_TIMEOUT: Duration = Duration::from_secs(4);
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Socket {
    stream: WebSocket,
    /// The number of the last event.
    pub sequence: Option<u64>,
    interval: Duration,
    next_heartbeat: Instant,
    /// The deadline for the hello, or for the reply to a heartbeat.
    reply_by: Option<Instant>,
}

/// The reason why a connection has ended.
pub(super) enum Disconnect {
    /// The network has failed, or Discord asks for another connection. The session lives on.
    Broken(String),
    /// Discord has closed the connection with this code.
    Closed(u16),
    /// Discord no longer knows the session.
    InvalidSession,
}

#[derive(Deserialize)]
struct Payload {
    op: u8,
    #[serde(default)]
    d: Value,
    s: Option<u64>,
    t: Option<String>,
}

impl Socket {
    /// Connects, and waits for Discord's hello.
    pub async fn open(client: &reqwest::Client, url: &str) -> Result<Self, Disconnect> {
        let request = client.get(url).query(&[("v", "10"), ("encoding", "json")]).upgrade();
        let stream = request.send().await.map_err(broken)?.into_websocket().await;
        let mut socket = Socket {
            stream: stream.map_err(broken)?,
            sequence: None,
            interval: HELLO_TIMEOUT,
            next_heartbeat: Instant::now() + HELLO_TIMEOUT,
            reply_by: Some(Instant::now() + HELLO_TIMEOUT),
        };
        let hello = socket.next_payload().await?;
        let interval = hello.d["heartbeat_interval"].as_u64().filter(|_| hello.op == HELLO);
        socket.interval = Duration::from_millis(interval.ok_or(broken("it has sent no hello"))?);
        // Discord asks for a random start, so that its clients do not all beat at once.
        socket.next_heartbeat = Instant::now() + socket.interval.mul_f64(rand::random());
        socket.reply_by = None;
        Ok(socket)
    }

    pub async fn send(&mut self, op: u8, data: Value) -> Result<(), Disconnect> {
        let text = json!({ "op": op, "d": data }).to_string();
        self.stream.send(Message::Text(text)).await.map_err(broken)
    }

    /// Returns the name and the data of the next event.
    pub async fn next_event(&mut self) -> Result<(String, Value), Disconnect> {
        loop {
            let Payload { op, d, s, t } = self.next_payload().await?;
            match op {
                DISPATCH => {
                    self.sequence = s.or(self.sequence);
                    return Ok((t.unwrap_or_default(), d));
                }
                HEARTBEAT => self.send(HEARTBEAT, json!(self.sequence)).await?,
                HEARTBEAT_ACK => self.reply_by = None,
                // The data of this payload says whether the session can be resumed all the same.
                INVALID_SESSION if d != true => return Err(Disconnect::InvalidSession),
                RECONNECT | INVALID_SESSION => return Err(broken("it asks for a new connection")),
                _ => {}
            }
        }
    }

    /// Waits for the next payload, and sends the heartbeats meanwhile.
    async fn next_payload(&mut self) -> Result<Payload, Disconnect> {
        loop {
            tokio::select! {
                biased;
                frame = self.stream.next() => match frame.transpose().map_err(broken)? {
                    Some(Message::Text(text)) => return serde_json::from_str(&text).map_err(broken),
                    Some(Message::Close { code, .. }) => {
                        return Err(Disconnect::Closed(code.into()));
                    }
                    Some(_) => {}
                    None => return Err(broken("the connection has ended")),
                },
                () = sleep_until(self.reply_by.unwrap_or(self.next_heartbeat)) => {
                    if self.reply_by.replace(Instant::now() + ACK_TIMEOUT).is_some() {
                        return Err(broken("it has fallen silent"));
                    }
                    self.next_heartbeat = Instant::now() + self.interval;
                    self.send(HEARTBEAT, json!(self.sequence)).await?;
                }
            }
        }
    }
}

fn broken(cause: impl std::fmt::Display) -> Disconnect {
    Disconnect::Broken(format!("no connection to the gateway: {cause}"))
}
