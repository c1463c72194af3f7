//! A stand-in for Discord's gateway.

use std::net::SocketAddr;
use std::time::Instant;

use axum::extract::ws::{CloseFrame, Message as Frame, WebSocket};
use axum::extract::{State as With, WebSocketUpgrade};
use axum::http::Uri;
use axum::response::Response;
use serde_json::{Value, json};
use serenity::all::Timestamp;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::discord::{DIRECT_CHANNEL, TOKEN};
use super::{Message, OWNER, Said, Shared, State, add_extra, unix_time};

const PRIVILEGED_INTENTS: u64 = 1 << 1 | 1 << 8;
const MESSAGE_CONTENT: u64 = 1 << 15;
const BOT: i64 = 100;

#[derive(Default)]
pub struct Own {
    pub logins: usize,
    pub resumes: usize,
    /// How many connections have come to the address that it has named for resuming.
    pub resume_connections: usize,
    /// The scheme and the host of its addresses.
    pub origin: String,
    /// It no longer knows the session, as after a long absence.
    pub has_forgotten: bool,
    /// People's messages, as the REST API gives them.
    pub history: Vec<Value>,
    /// The Message Content switch is off in the portal.
    pub withholds_content: bool,
    reads_content: bool,
    /// Each login is closed with this code.
    pub refusal: Option<u16>,
    /// This session's events. A resume replays those that were missed.
    events: Vec<Value>,
    pub(super) socket: Option<UnboundedSender<Frame>>,
    interactions: usize,
}

pub async fn accept(With(state): With<Shared>, uri: Uri, upgrade: WebSocketUpgrade) -> Response {
    state.lock().unwrap().discord.gateway.resume_connections +=
        usize::from(uri.path() == "/resume");
    upgrade.on_upgrade(|socket| serve(socket, state))
}

async fn serve(mut socket: WebSocket, state: Shared) {
    let (sender, mut frames) = unbounded_channel();
    _ = sender.send(frame(&json!({ "op": 10, "d": { "heartbeat_interval": 41250 } })));
    loop {
        tokio::select! {
            Some(frame) = frames.recv() => drop(socket.send(frame).await),
            received = socket.recv() => match received {
                Some(Ok(Frame::Text(text))) => receive(&mut state.lock().unwrap(), &serde_json::from_str(&text).unwrap(), &sender),
                Some(Ok(_)) => {}
                _ => return,
            },
        }
    }
}

fn receive(state: &mut State, payload: &Value, socket: &UnboundedSender<Frame>) {
    let (own, data) = (&mut state.discord.gateway, &payload["d"]);
    match payload["op"].as_u64() {
        Some(1) => _ = socket.send(frame(&json!({ "op": 11 }))),
        Some(2) => {
            (own.logins, own.has_forgotten) = (own.logins + 1, false);
            (own.socket, own.events) = (Some(socket.clone()), Vec::new());
            let wrong_token = (data["token"] != format!("Bot {TOKEN}")).then_some(4004);
            let intents = data["intents"].as_u64().unwrap_or(0);
            own.reads_content = intents & MESSAGE_CONTENT != 0;
            let privileged = (intents & PRIVILEGED_INTENTS != 0
                || own.reads_content && own.withholds_content)
                .then_some(4014);
            if let Some(code) = wrong_token.or(privileged).or(own.refusal) {
                return close(state, code);
            }
            let application = json!({ "id": BOT.to_string(), "flags": 0 });
            let ready = json!({
                "v": 10, "user": user_json(BOT), "guilds": [], "session_id": "s1",
                "resume_gateway_url": format!("{}/resume", own.origin), "shard": [0, 1], "application": application,
            });
            dispatch(state, "READY", ready);
            state.is_connected = true;
        }
        Some(6) if own.has_forgotten => _ = socket.send(frame(&json!({ "op": 9, "d": false }))),
        Some(6) => {
            own.resumes += 1;
            for event in
                own.events.iter().filter(|event| event["s"].as_u64() > data["seq"].as_u64())
            {
                _ = socket.send(frame(event));
            }
            own.socket = Some(socket.clone());
            dispatch(state, "RESUMED", json!({}));
            state.is_connected = true;
        }
        _ => {}
    }
}

pub fn close(state: &mut State, code: u16) {
    state.is_connected = false;
    if let Some(socket) = state.discord.gateway.socket.take() {
        _ = socket.send(Frame::Close(Some(CloseFrame { code, reason: "".into() })));
    }
}

fn frame(payload: &Value) -> Frame {
    Frame::text(payload.to_string())
}

fn dispatch(state: &mut State, name: &str, data: Value) {
    let own = &mut state.discord.gateway;
    let event = json!({ "op": 0, "s": own.events.len() + 1, "t": name, "d": data });
    if let Some(socket) = &own.socket {
        _ = socket.send(frame(&event));
    }
    own.events.push(event);
}

fn user_json(user: i64) -> Value {
    json!({ "id": user.to_string(), "username": "owner", "global_name": "Owner", "discriminator": "0", "avatar": null, "bot": user == BOT })
}

pub fn message_json(message: &Message) -> Value {
    json!({
        "id": message.id.to_string(), "channel_id": message.chat.to_string(), "type": 0, "author": user_json(BOT),
        "content": message.text, "timestamp": Timestamp::from_unix_timestamp(unix_time()).unwrap(),
        "edited_timestamp": null, "tts": false, "mention_everyone": false, "mentions": [], "mention_roles": [],
        "attachments": [], "embeds": [], "pinned": false, "components": super::list(&message.request["components"]),
    })
}

fn interact(state: &mut State, user: i64, card: &Message, kind: u8, data: Value) {
    state.discord.gateway.interactions += 1;
    let id = state.discord.gateway.interactions.to_string();
    state.discord.interactions.insert(id.clone(), Instant::now());
    let mut interaction = json!({
        "id": id, "application_id": BOT.to_string(), "type": kind, "data": data, "channel_id": card.chat.to_string(),
        "token": format!("interaction-token-{id}"), "version": 1, "app_permissions": "2048", "locale": "en-US",
        "entitlements": [], "attachment_size_limit": 10_485_760, "message": message_json(card),
    });
    if card.chat == DIRECT_CHANNEL {
        interaction["user"] = user_json(user);
    } else {
        interaction["guild_id"] = "200".into();
        interaction["member"] = json!({ "user": user_json(user), "roles": [], "joined_at": null, "deaf": false, "mute": false, "flags": 0 });
    }
    dispatch(state, "INTERACTION_CREATE", interaction);
}

pub fn tap(state: &mut State, user: i64, card: &Message, data: &str, values: Option<Vec<&str>>) {
    let data = match values {
        Some(values) => json!({ "custom_id": data, "component_type": 3, "values": values }),
        None => json!({ "custom_id": data, "component_type": 2 }),
    };
    interact(state, user, card, 3, data);
}

pub fn submit(state: &mut State, card: &Message, modal: &Value, text: &str) {
    let input = json!({ "type": 4, "custom_id": modal["components"][0]["components"][0]["custom_id"], "value": text });
    let data = json!({ "custom_id": modal["custom_id"], "components": [{ "type": 1, "components": [input] }] });
    interact(state, OWNER, card, 5, data);
}

pub fn command(state: &mut State, name: &str, argument: Option<&str>) {
    let options = argument.map(|value| json!({ "name": "name", "type": 3, "value": value }));
    let data = json!({ "id": "700", "name": name, "type": 1, "options": options.as_slice() });
    interact(state, OWNER, &Message { id: 1, chat: DIRECT_CHANNEL, ..Message::default() }, 2, data);
}

pub fn say(state: &mut State, said: Said, address: SocketAddr) {
    // An id holds the milliseconds since the start of 2015.
    let now =
        (std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 - 1_420_070_400_000) << 22;
    let ((id, upload), chat) =
        (state.record(&said, now), said.beside.map_or(DIRECT_CHANNEL, |card| card.chat));
    let mut message =
        message_json(&Message { id, chat, text: said.text.into(), ..Message::default() });
    (message["author"], message["timestamp"]) =
        (user_json(said.user), json!(Timestamp::from_unix_timestamp(said.sent_at).unwrap()));
    if let Some(to) = said.to {
        message["message_reference"] =
            json!({ "message_id": to.id.to_string(), "channel_id": chat.to_string() });
        (message["type"], message["referenced_message"]) = (19.into(), message_json(to));
    }
    if let Some((name, content)) = said.file {
        let url = format!("http://{address}/files/{upload}");
        message["attachments"] = json!([{ "id": "1", "filename": name, "size": content.len(), "url": url, "proxy_url": url }]);
        if name.ends_with(".ogg") {
            message["flags"] = (1 << 13).into();
            message["attachments"][0]["duration_secs"] = 3.2.into();
            message["attachments"][0]["waveform"] = "AAAA".into();
        }
    }
    add_extra(&mut message, &said);
    if chat != DIRECT_CHANNEL {
        let mentions_bot = said.to.is_some() || said.text.contains(&format!("<@{BOT}>"));
        if !mentions_bot && !state.discord.gateway.reads_content {
            (message["content"], message["attachments"]) = ("".into(), json!([]));
        }
    }
    match said.edits {
        Some(_) => message["edited_timestamp"] = message["timestamp"].clone(),
        None => state.discord.gateway.history.push(message.clone()),
    }
    if chat != DIRECT_CHANNEL {
        message["guild_id"] = "200".into();
    }
    dispatch(
        state,
        if said.edits.is_some() { "MESSAGE_UPDATE" } else { "MESSAGE_CREATE" },
        message,
    );
}

pub fn delete(state: &mut State, channel: i64, id: i64) {
    dispatch(
        state,
        "MESSAGE_DELETE",
        json!({ "id": id.to_string(), "channel_id": channel.to_string() }),
    );
}
