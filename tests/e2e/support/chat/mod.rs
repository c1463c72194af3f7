//! Loopback stand-ins for Discord and Telegram.
//!
//! They are written from the services' specifications, and refuse what the services refuse.

mod discord;
mod gateway;
mod person;
pub mod proxy;
mod telegram;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::extract::{FromRequest, Multipart, Request};
use serde_json::Value;

use super::wait_until;

pub const OWNER: i64 = 42;
pub const STRANGER: i64 = 66;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    Discord,
    Telegram,
}

/// One of the bot's messages, as a phone shows it.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    pub reply_to: Option<i64>,
    pub is_silent: bool,
    /// With its markup applied.
    pub text: String,
    /// Each label, and the data that it sends.
    pub buttons: Vec<(String, String)>,
    /// The menu's data, and its entries.
    pub menu: Option<(String, Vec<MenuEntry>)>,
    pub file: Option<String>,
    /// The users whose phones it rang.
    pub notified: Vec<String>,
    /// What the service would turn into a link, a command or a mention.
    pub active: Vec<String>,
    pub is_deleted: bool,
    #[allow(dead_code, reason = "the benchmarks read it")]
    pub posted_at: Option<SystemTime>,
    /// The request that made it, or last changed it.
    pub request: Value,
}

/// A Discord thread or a Telegram topic.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub id: i64,
    pub title: String,
    /// Archived, or closed.
    pub is_shut: bool,
    pub is_deleted: bool,
}

/// A person's message.
#[derive(Clone, Copy, Default)]
pub struct Said<'a> {
    pub user: i64,
    pub text: &'a str,
    pub to: Option<&'a Message>,
    /// It is written in the chat and the thread of this message.
    pub beside: Option<&'a Message>,
    /// Its name, and its content.
    pub file: Option<(&'a str, &'a [u8])>,
    /// Further fields of the service's message. A null takes one out.
    pub extra: Option<&'a Value>,
    pub sent_at: i64,
    /// The id of the earlier message that this is an edit of.
    pub edits: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// 429, with this delay in seconds.
    RateLimit(u64),
    Status(u16),
    /// The request is carried out, and its reply is lost.
    LostReply,
    /// Never answered.
    Hang,
    /// Answered after this many seconds.
    Slow(u64),
    /// Telegram: another poller has taken over.
    Conflict,
    /// Discord: a 429 of an hour that holds for this message alone.
    TooManyEdits,
}

#[derive(Default)]
pub struct State {
    pub messages: Vec<Message>,
    /// Alerts, private follow-ups and replies.
    pub notices: Vec<String>,
    /// For the next requests of a kind: `post`, `upload`, `edit`, `poll`, `history` or `ack`.
    pub faults: VecDeque<(&'static str, Fault)>,
    /// Requests that broke a rule of the service. Any fails the test.
    pub violations: Vec<String>,
    pub is_connected: bool,
    pub refuses_files: bool,
    pub allows_threads: bool,
    pub threads: Vec<Thread>,
    /// The bot's last file, byte for byte.
    pub last_file: Vec<u8>,
    /// People's files, and the id of their last message.
    uploads: Vec<Vec<u8>>,
    said: i64,
    /// When the owner last tapped, and when each set of buttons first had their attention.
    taps: usize,
    noticed: std::collections::HashMap<Vec<(String, String)>, std::time::Instant>,
    /// Those in the service's own menu.
    pub commands: Vec<String>,
    /// Taps that the bot has acknowledged, or tried to.
    pub acknowledged: usize,
    pub rate_limited: usize,
    pub telegram: telegram::Own,
    pub discord: discord::Own,
    /// No post may come before this, after a 429.
    not_before: Option<std::time::Instant>,
}

/// A label, its value and its tick.
type MenuEntry = (String, String, bool);
type Shared = Arc<Mutex<State>>;

pub struct Chat {
    pub service: Service,
    pub address: SocketAddr,
    state: Shared,
    runtime: tokio::runtime::Runtime,
}

impl Message {
    pub fn is_open(&self) -> bool {
        !self.is_deleted && !self.buttons.is_empty()
    }

    pub fn is_progress(&self) -> bool {
        let titles = ["⏳ Working", "✋ Waiting for your", "✓ Worked for", "■ Cut short"];
        self.text.lines().take(2).any(|line| titles.iter().any(|title| line.starts_with(title)))
    }

    pub fn labels(&self) -> Vec<&str> {
        self.buttons.iter().map(|(label, _)| label.as_str()).collect()
    }

    /// The data of the button with this label, or else of the first that starts with it.
    #[track_caller]
    pub fn data(&self, label: &str) -> &str {
        let exact = self.buttons.iter().find(|(own, _)| own == label);
        let button = exact.or_else(|| self.buttons.iter().find(|(own, _)| own.starts_with(label)));
        &button.unwrap_or_else(|| panic!("no button {label:?} among {:?}", self.labels())).1
    }

    /// Each label that has a tick box, and its tick.
    pub fn ticks(&self) -> Vec<(&str, bool)> {
        let entries = self
            .menu
            .iter()
            .flat_map(|(_, entries)| entries)
            .map(|(label, _, on)| (label.as_str(), *on));
        let boxes = self.labels().into_iter().filter_map(|label| {
            let unticked = || Some((label.strip_prefix("☐ ")?, false));
            label.strip_prefix("☑ ").map(|label| (label, true)).or_else(unticked)
        });
        entries.chain(boxes).collect()
    }
}

impl<'a> Said<'a> {
    pub fn beside(card: &'a Message) -> Self {
        Said { user: OWNER, beside: Some(card), sent_at: unix_time(), ..Said::default() }
    }
}

impl State {
    fn fault(&mut self, kind: &str) -> Option<Fault> {
        let now = std::time::Instant::now();
        if kind == "post" && self.not_before.is_some_and(|time| now < time) {
            self.violations.push("a request did not wait out its 429".into());
        }
        let index = self.faults.iter().position(|(own, _)| *own == kind)?;
        let (_, fault) = self.faults.remove(index)?;
        if let Fault::RateLimit(seconds) = fault {
            self.not_before = Some(now + Duration::from_secs(seconds));
        }
        Some(fault)
    }

    fn add(&mut self, message: Message) -> Message {
        self.messages.push(Message {
            id: 1000 + self.messages.len() as i64,
            posted_at: Some(SystemTime::now()),
            ..message
        });
        self.messages[self.messages.len() - 1].clone()
    }

    fn open_thread(&mut self, title: String) -> i64 {
        let id = 700 + self.threads.len() as i64;
        self.threads.push(Thread { id, title, ..Thread::default() });
        id
    }

    fn thread(&mut self, id: i64) -> Option<&mut Thread> {
        self.threads.iter_mut().find(|thread| thread.id == id)
    }

    /// Keeps its bytes, and gives its text.
    fn receive(&mut self, file: Option<Vec<u8>>) -> Option<String> {
        self.last_file = file?;
        Some(String::from_utf8_lossy(&self.last_file).into_owned())
    }

    /// Gives the message's id, which is at least `least`, and the index of its file.
    fn record(&mut self, said: &Said, least: i64) -> (i64, usize) {
        self.uploads.extend(said.file.map(|(_, content)| content.to_vec()));
        self.said = least.max(self.said + 1);
        (said.edits.unwrap_or(self.last_said()), self.uploads.len().saturating_sub(1))
    }

    /// The id of the message that a person has written last.
    pub fn last_said(&self) -> i64 {
        self.said
    }

    fn find(&mut self, id: i64) -> Option<&mut Message> {
        self.messages.iter_mut().find(|message| message.id == id && !message.is_deleted)
    }
}

impl Chat {
    pub fn start(service: Service) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Shared::default());
        state.lock().unwrap().discord.gateway.origin = format!("ws://{address}");
        let routes = match service {
            Service::Discord => discord::routes(),
            Service::Telegram => telegram::routes(),
        };
        runtime.spawn(axum::serve(listener, routes.with_state(state.clone())).into_future());
        Chat { service, address, state, runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn token(&self) -> &'static str {
        match self.service {
            Service::Discord => discord::TOKEN,
            Service::Telegram => telegram::TOKEN,
        }
    }

    /// Its section, with nobody allowed.
    pub fn unpaired_config(&self) -> String {
        let section = format!("{:?}", self.service).to_lowercase();
        format!("[{section}]\ntoken = '{}'\napi_url = 'http://{}'\n", self.token(), self.address)
    }

    pub fn config(&self) -> String {
        let chat = if self.service == Service::Discord { "channel = 300" } else { "chat = 42" };
        format!("{}allow = [{OWNER}]\n{chat}\n", self.unpaired_config())
    }

    pub fn wait_connected(&self) {
        wait_until("the bot to connect", || self.state().is_connected);
    }

    pub fn fail(&self, kind: &'static str, faults: &[Fault]) {
        self.state().faults.extend(faults.iter().map(|fault| (kind, *fault)));
    }

    /// The connection on which the bot listens stays open, and brings nothing more.
    pub fn fall_silent(&self) {
        let state = &mut *self.state();
        (state.is_connected, state.discord.gateway.socket) = (false, None);
        state.telegram.silenced += 1;
    }

    /// Drops the gateway's connection with this close code.
    pub fn close_gateway(&self, code: u16) {
        gateway::close(&mut self.state(), code);
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        let Ok(state) = self.state.lock() else { return };
        if std::thread::panicking() {
            for message in state.messages.iter().rev().take(12) {
                println!(
                    "--- {:?} message {}\n{}\n{:?}",
                    self.service,
                    message.id,
                    message.text,
                    message.labels()
                );
            }
            println!("--- notices {:?}, violations {:?}", state.notices, state.violations);
        } else {
            assert_eq!(state.violations, Vec::<String>::new());
        }
    }
}

pub fn unix_time() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64
}

/// A request's fields, from JSON or from a form, and its file.
async fn fields(request: Request) -> (Value, Option<Vec<u8>>) {
    let kind = request.headers().get("content-type").and_then(|kind| kind.to_str().ok());
    if !kind.is_some_and(|kind| kind.starts_with("multipart/")) {
        let body = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap_or_default();
        return (serde_json::from_slice(&body).unwrap_or_default(), None);
    }
    let mut form = Multipart::from_request(request, &()).await.unwrap();
    let (mut fields, mut file) = (Value::Null, None);
    while let Some(field) = form.next_field().await.unwrap() {
        let (name, is_file) = (field.name().unwrap_or("").to_owned(), field.file_name().is_some());
        let bytes = field.bytes().await.unwrap();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        match name.as_str() {
            _ if is_file => file = Some(bytes.to_vec()),
            "payload_json" => fields = serde_json::from_str(&text).unwrap(),
            _ => fields[name] = serde_json::from_str(&text).unwrap_or(text.into()),
        }
    }
    (fields, file)
}

/// Carries out the faults that take time.
async fn delay(fault: Option<Fault>) {
    match fault {
        Some(Fault::Hang) => std::future::pending().await,
        Some(Fault::Slow(seconds)) => tokio::time::sleep(Duration::from_secs(seconds)).await,
        _ => {}
    }
}

fn add_extra(message: &mut Value, said: &Said) {
    let fields = message.as_object_mut().unwrap();
    for (name, value) in said.extra.and_then(Value::as_object).into_iter().flatten() {
        match value {
            Value::Null => fields.remove(name),
            _ => fields.insert(name.clone(), value.clone()),
        };
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or("").to_owned()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}
