//! This module keeps a session with the gateway. It resumes where it can, and otherwise logs in.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use serenity::all::GatewayIntents;
use serenity::http::{LightMethod, Request, Route};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use super::Discord;
use super::inbox::{Inbox, Incoming};
use super::interactions::Handler;
use super::logins::Logins;
use super::rest::BAD_TOKEN;
use super::socket::{Disconnect, IDENTIFY, RESUME, Socket};
use crate::act::Event;
use crate::connector::ConnectorStore;
use crate::http::{self, OFFLINE_PAUSE};
use crate::{Failure, wake};

/// Discord takes one login in five seconds.
const LOGINS_APART: Duration = Duration::from_secs(5);
const CONNECTIONS_APART: Duration = Duration::from_millis(500);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// After this many refusals in a row, the pauses grow.
const REFUSALS_BEFORE_BACKOFF: u32 = 3;
const STORED_LOGINS: &str = "logins";

const BAD_AUTHENTICATION: u16 = 4004;
/// These codes close a connection whose session cannot be resumed.
const SESSION_OVER: [u16; 3] = [4003, 4007, 4009];
const BAD_SETTINGS: std::ops::RangeInclusive<u16> = 4010..=4014;
const DISALLOWED_INTENTS: u16 = 4014;

const LOGINS_PAUSED: &str =
    "the gateway keeps dropping the bot; pausing logins to protect its token";
pub(super) const NO_CONTENT: &str = "the bot cannot read plain messages in threads: switch on Message Content Intent on the Bot page of the Developer Portal";

struct Gateway<'a> {
    discord: &'a Discord,
    /// The gateway has a client of its own, since after a change of network a pooled connection of
    /// the other requests may be dead.
    client: reqwest::Client,
    handler: Arc<Handler>,
    inbox: mpsc::UnboundedSender<Incoming>,
    memory: Option<Arc<dyn ConnectorStore>>,
    intents: GatewayIntents,
    session: Option<GatewaySession>,
    logins: Logins,
    next_login: Instant,
    /// Whether the present connection has been accepted.
    is_up: bool,
    /// The number of times that Discord has refused the bot since it last accepted it.
    refusals: u32,
    /// The failure that was last logged as the reason why taps do not arrive.
    failure: Option<Failure>,
}

struct GatewaySession {
    id: Value,
    resume_url: String,
    sequence: Option<u64>,
}

pub(super) async fn run(
    discord: &Discord,
    events: mpsc::Sender<Event>,
    memory: Option<Arc<dyn ConnectorStore>>,
) -> Failure {
    let client = match http::client(HANDSHAKE_TIMEOUT) {
        Ok(client) => client,
        Err(failure) => return failure,
    };
    let handler = Arc::new(Handler::new(discord.rest.new_http(), events, discord.commands.clone()));
    let (inbox, incoming) = mpsc::unbounded_channel();
    let mut intents = GatewayIntents::DIRECT_MESSAGES | GatewayIntents::GUILD_MESSAGES;
    intents.set(GatewayIntents::MESSAGE_CONTENT, discord.reads_threads);
    let logins = match &memory {
        Some(memory) => Logins(memory.get(STORED_LOGINS).await.unwrap_or(0)),
        None => Logins::default(),
    };
    let messages = Inbox::new(discord, handler.clone(), memory.clone());
    let gateway = Gateway {
        discord,
        client,
        handler,
        inbox,
        memory,
        intents,
        session: None,
        logins,
        next_login: Instant::now(),
        is_up: false,
        refusals: 0,
        failure: None,
    };
    tokio::select! {
        failure = gateway.run() => failure,
        () = messages.read_all(incoming) => Failure::Fatal("the gateway client has stopped".into()),
    }
}

impl Gateway<'_> {
    async fn run(mut self) -> Failure {
        loop {
            let start = Instant::now();
            let end = tokio::select! {
                end = self.connect() => end,
                () = wake::next() => Ok(Disconnect::Broken("the machine has slept".into())),
            };
            let was_up = std::mem::take(&mut self.is_up);
            match end.and_then(|end| self.handle_end(end, was_up)) {
                Ok(()) => sleep_until(start + CONNECTIONS_APART).await,
                Err(failure @ Failure::Fatal(_)) => return failure,
                Err(Failure::RetryAfter(delay)) => sleep(delay).await,
                Err(failure) => {
                    if self.failure.replace(failure.clone()).as_ref() != Some(&failure) {
                        tracing::warn!("Discord: taps are not arriving: {failure}");
                    }
                    _ = self.handler.events.send(Event::Disconnected(failure)).await;
                    sleep(OFFLINE_PAUSE).await;
                }
            }
        }
    }

    /// Handles the end of a connection. `Ok` means that a new one will most likely work at once.
    fn handle_end(&mut self, end: Disconnect, was_up: bool) -> Result<(), Failure> {
        match end {
            Disconnect::Broken(_) if was_up => return Ok(()),
            Disconnect::Broken(cause) => return Err(Failure::Temporary(cause)),
            Disconnect::Closed(BAD_AUTHENTICATION) => return Err(Failure::Fatal(BAD_TOKEN.into())),
            Disconnect::Closed(DISALLOWED_INTENTS) if self.intents.message_content() => {
                tracing::warn!("Discord: {NO_CONTENT}");
                self.intents.remove(GatewayIntents::MESSAGE_CONTENT);
                self.session = None;
            }
            Disconnect::Closed(code) if BAD_SETTINGS.contains(&code) => {
                return Err(Failure::Fatal(format!(
                    "the gateway refused the bot, with code {code}"
                )));
            }
            Disconnect::Closed(code) if was_up && !SESSION_OVER.contains(&code) => return Ok(()),
            Disconnect::Closed(_) | Disconnect::InvalidSession => self.session = None,
        }
        self.refusals += u32::from(!was_up);
        if self.refusals >= REFUSALS_BEFORE_BACKOFF {
            let pause = LOGINS_APART.saturating_mul(2u32.saturating_pow(self.refusals - 1));
            self.next_login = Instant::now() + pause.min(LONGEST_PAUSE);
        }
        Ok(())
    }

    /// Runs one connection until it ends. `Err` means that no connection was tried.
    async fn connect(&mut self) -> Result<Disconnect, Failure> {
        if let Some(session) = &self.session
            && let Ok(socket) = Socket::open(&self.client, &session.resume_url).await
        {
            return Ok(self.listen(socket).await);
        }
        if self.session.is_none() {
            if self.next_login > Instant::now() + LOGINS_APART || !self.logins.has_one(now()) {
                return Err(Failure::Temporary(LOGINS_PAUSED.into()));
            }
            sleep_until(self.next_login).await;
        }
        // The general address takes a resume too, if the session's own is out of reach.
        let request = Request::new(Route::Gateway, LightMethod::Get);
        let address: serenity::all::Gateway = self.discord.rest.call(request).await?;
        Ok(match Socket::open(&self.client, &address.url).await {
            Ok(socket) => self.listen(socket).await,
            Err(end) => end,
        })
    }

    async fn listen(&mut self, mut socket: Socket) -> Disconnect {
        if let Err(end) = self.introduce(&mut socket).await {
            return end;
        }
        loop {
            match socket.next_event().await {
                Ok((name, data)) => self.dispatch(&name, data, socket.sequence).await,
                Err(end) => return end,
            }
        }
    }

    async fn introduce(&mut self, socket: &mut Socket) -> Result<(), Disconnect> {
        let token = self.discord.rest.token();
        if let Some(GatewaySession { id, sequence, .. }) = &self.session {
            socket.sequence = *sequence;
            let resume = json!({ "token": token, "session_id": id, "seq": sequence });
            return socket.send(RESUME, resume).await;
        }
        // The login is counted first, so that a program which crashes at each login is limited too.
        self.logins.take(now());
        if let Some(memory) = &self.memory {
            memory.set(STORED_LOGINS, self.logins.0).await;
        }
        self.next_login = Instant::now() + LOGINS_APART;
        let properties =
            json!({ "os": std::env::consts::OS, "browser": "panetap", "device": "panetap" });
        let login =
            json!({ "token": token, "intents": self.intents.bits(), "properties": properties });
        socket.send(IDENTIFY, login).await
    }

    async fn dispatch(&mut self, name: &str, data: Value, sequence: Option<u64>) {
        if let Some(session) = &mut self.session {
            session.sequence = sequence;
        }
        if matches!(name, "READY" | "RESUMED") {
            self.is_up = true;
            self.refusals = 0;
            self.failure = None;
            _ = self.handler.events.send(Event::Connected).await;
        }
        match name {
            "READY" => {
                let resume_url = data["resume_gateway_url"].as_str().unwrap_or("").to_owned();
                self.session =
                    Some(GatewaySession { id: data["session_id"].clone(), resume_url, sequence });
                self.handler.clone().on_ready(&data).await;
                _ = self.inbox.send(Incoming::NewSession);
            }
            // An interaction must be acknowledged within three seconds, so none waits for another.
            "INTERACTION_CREATE" => _ = tokio::spawn(self.handler.clone().on_interaction(data)),
            "MESSAGE_CREATE" => _ = self.inbox.send(Incoming::Written(data)),
            "MESSAGE_UPDATE" => _ = self.inbox.send(Incoming::Updated(data)),
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => {
                _ = self.inbox.send(Incoming::Deleted(data))
            }
            _ => {}
        }
    }
}

/// Returns the current time, in seconds since 1970.
pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
