//! A stand-in for Discord's REST API.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::extract::{Path, Query, Request, State as With};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::{Value, json};

use super::{Fault, Message, Shared, State, delay, fields, gateway, list, require, string};

pub const TOKEN: &str = "bWFkZS11cC1mb3ItdGhlLXRlc3Q.c3RhbmQ.bm90LWEtcmVhbC10b2tlbi1hdC1hbGw";
pub const DIRECT_CHANNEL: i64 = 301;
/// Posts to one channel, in each window.
const BUCKET: (u32, Duration) = (10, Duration::from_secs(1));
const TIME_TO_ACKNOWLEDGE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Own {
    pub gateway: gateway::Own,
    /// The last modal that the bot opened.
    pub modal: Option<Value>,
    /// When each interaction that is still to be acknowledged was made.
    pub interactions: HashMap<String, Instant>,
    pub unauthorized: usize,
    pub has_endpoint: bool,
    /// In every channel of its server.
    pub overwrites: Vec<Value>,
    nonces: HashMap<String, i64>,
    bucket: Option<(Instant, u32)>,
}

/// A status, an error code and its message.
type Reply = Result<Value, (u16, u32, String)>;

pub fn routes() -> Router<Shared> {
    let address = async |With(state): With<Shared>| {
        Json(json!({ "url": format!("{}/socket", state.lock().unwrap().discord.gateway.origin) }))
    };
    Router::new()
        .route("/socket", get(gateway::accept))
        .route("/resume", get(gateway::accept))
        .route("/api/v10/gateway", get(address))
        .route(
            "/files/{index}",
            get(async |With(state): With<Shared>, Path(index): Path<usize>| {
                state.lock().unwrap().uploads[index].clone()
            }),
        )
        .route("/api/v10/{*path}", any(handle))
}

async fn handle(With(state): With<Shared>, Path(path): Path<String>, request: Request) -> Response {
    let is_authorized = request
        .headers()
        .get("authorization")
        .is_some_and(|value| *value == format!("Bot {TOKEN}"));
    let query = Query::<HashMap<String, i64>>::try_from_uri(request.uri()).unwrap_or_default();
    let (mut fields, file) = fields(request).await;
    query.0.into_iter().for_each(|(name, value)| fields[name] = value.into());
    let path: Vec<&str> = path.split('/').collect();
    let kind = match path[..] {
        ["channels", _, "messages"] if fields["nonce"].is_string() => "post",
        ["channels", _, "messages", _] => "edit",
        ["channels", _, "messages"] if fields["after"].is_i64() => "history",
        ["interactions", ..] => "ack",
        _ => "",
    };
    let upload_fault = file.as_ref().and_then(|_| state.lock().unwrap().fault("upload"));
    let fault = upload_fault.or_else(|| state.lock().unwrap().fault(kind));
    delay(fault).await;
    let mut state = state.lock().unwrap();
    let mut headers = HeaderMap::new();
    let reply = match fault {
        _ if !is_authorized || fault == Some(Fault::Status(401)) => {
            state.discord.unauthorized += 1;
            Err((401, 0, "401: Unauthorized".into()))
        }
        Some(Fault::RateLimit(seconds)) => return too_many(Duration::from_secs(seconds)),
        Some(Fault::TooManyEdits) => return too_many(Duration::from_secs(3600)),
        Some(Fault::Status(status)) => Err((status, 0, "upstream error".into())),
        _ if kind == "post"
            && let Err(wait) = take_turn(&mut state, &mut headers) =>
        {
            return too_many(wait);
        }
        _ => call(&mut state, &path, fields, file),
    };
    match reply {
        _ if fault == Some(Fault::LostReply) => StatusCode::GATEWAY_TIMEOUT.into_response(),
        Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
        Ok(value) => (headers, Json(value)).into_response(),
        Err((status, code, message)) => {
            if code == 50035 {
                state.violations.push(message.clone());
            }
            (
                StatusCode::from_u16(status).unwrap(),
                Json(json!({ "code": code, "message": message })),
            )
                .into_response()
        }
    }
}

fn take_turn(state: &mut State, headers: &mut HeaderMap) -> Result<(), Duration> {
    let now = Instant::now();
    let (reset, left) = state
        .discord
        .bucket
        .filter(|(reset, _)| now < *reset)
        .unwrap_or((now + BUCKET.1, BUCKET.0));
    let Some(left) = left.checked_sub(1) else {
        state.rate_limited += 1;
        return Err(reset - now);
    };
    state.discord.bucket = Some((reset, left));
    headers.insert("x-ratelimit-limit", BUCKET.0.into());
    headers.insert("x-ratelimit-remaining", left.into());
    headers.insert(
        "x-ratelimit-reset-after",
        format!("{:.3}", (reset - now).as_secs_f64() + 0.001).parse().unwrap(),
    );
    Ok(())
}

fn too_many(wait: Duration) -> Response {
    let body = json!({ "message": "You are being rate limited.", "retry_after": wait.as_secs_f64(), "global": false });
    (
        StatusCode::TOO_MANY_REQUESTS,
        [("retry-after", wait.as_secs_f64().ceil().to_string())],
        Json(body),
    )
        .into_response()
}

fn call(state: &mut State, path: &[&str], fields: Value, file: Option<Vec<u8>>) -> Reply {
    let (invalid, file) = (|cause| (400, 50035, cause), state.receive(file));
    let thread = path.get(1).and_then(|id| state.thread(id.parse().ok()?)).map(|thread| {
        // A new message brings an archived thread back.
        thread.is_shut &=
            fields["content"].is_null() && fields["archived"] != false || path.len() > 3;
        thread.clone()
    });
    match *path {
        _ if thread.as_ref().is_some_and(|thread| thread.is_deleted) => {
            Err((404, 10003, "Unknown Channel".into()))
        }
        ["channels", channel, "messages"] if fields["after"].is_i64() => {
            let written =
                state.discord.gateway.history.iter().filter(|own| own["channel_id"] == channel);
            let later =
                written.filter(|own| string(&own["id"]).parse().ok() > fields["after"].as_i64());
            let page: Vec<&Value> =
                later.take(fields["limit"].as_u64().unwrap_or(50) as usize).collect();
            Ok(page.into_iter().rev().cloned().collect())
        }
        _ if thread.as_ref().is_some_and(|thread| thread.is_shut) => {
            Err((400, 50083, "Thread is archived".into()))
        }
        ["channels", id] if id == DIRECT_CHANNEL.to_string() => Ok(json!({ "id": id })),
        ["channels", id] => Ok(
            json!({ "id": id, "guild_id": "200", "parent_id": thread.map(|_| "300"), "permission_overwrites": state.discord.overwrites }),
        ),
        ["oauth2", "applications", "@me"] => {
            let flags = if state.discord.gateway.withholds_content { 0 } else { 1 << 19 };
            let endpoint = state.discord.has_endpoint.then_some("https://example.com/hook");
            Ok(
                json!({ "id": "100", "name": "bridge", "flags": flags, "interactions_endpoint_url": endpoint }),
            )
        }
        ["users", "@me"] => Ok(json!({ "id": "100" })),
        ["guilds", "200", "members", "100"] => Ok(json!({ "roles": ["201"] })),
        ["guilds", "200", "roles"] => {
            let roles = [("200", "0"), ("201", "309237746688"), ("202", "8")];
            Ok(roles
                .map(|(id, permissions)| json!({ "id": id, "permissions": permissions, "tags": { "bot_id": (id == "201").then_some("100") } }))
                .into())
        }
        ["channels", channel, "threads"] if channel == DIRECT_CHANNEL.to_string() => {
            Err((400, 50024, "Cannot execute action on this channel type".into()))
        }
        ["channels", _, "threads"] if !state.allows_threads => {
            Err((403, 50013, "Missing Permissions".into()))
        }
        ["channels", _, "threads"] => {
            require(fits(&fields["name"], 100) && fields["type"] == 11, "bad thread")
                .map_err(invalid)?;
            Ok(json!({ "id": state.open_thread(string(&fields["name"])).to_string() }))
        }
        _ if file.is_some() && state.refuses_files => {
            Err((403, 50013, "Missing Permissions".into()))
        }
        ["users", "@me", "channels"] => Ok(json!({ "id": DIRECT_CHANNEL.to_string(), "type": 1 })),
        ["channels", channel, "messages"] if fields["nonce"].is_string() => {
            let nonce = Some(string(&fields["nonce"])).filter(|_| fields["enforce_nonce"] == true);
            if let Some(first) = nonce.as_ref().and_then(|nonce| state.discord.nonces.get(nonce)) {
                return Ok(json!({ "id": first.to_string() }));
            }
            let message = state.add(Message {
                chat: channel.parse().unwrap(),
                thread: thread.map(|thread| thread.id),
                reply_to: string(&fields["message_reference"]["message_id"]).parse().ok(),
                is_silent: fields["flags"].as_u64().unwrap_or(0) & 1 << 12 != 0,
                file,
                ..read(fields).map_err(invalid)?
            });
            state.discord.nonces.extend(nonce.map(|nonce| (nonce, message.id)));
            Ok(gateway::message_json(&message))
        }
        ["channels", _, "messages"] | ["webhooks", ..] => {
            let notice = read(fields).map_err(invalid)?;
            state.notices.push(notice.text.clone());
            Ok(gateway::message_json(&Message { id: 1, chat: 1, ..notice }))
        }
        ["channels", channel, "messages", id] => {
            let new = read(fields).map_err(invalid)?;
            let old = state.find(id.parse().unwrap()).filter(|old| old.chat.to_string() == channel);
            let old = old.ok_or((404, 10008, "Unknown Message".into()))?;
            let Message { text, buttons, menu, active, request, .. } = new;
            *old = Message { text, buttons, menu, active, request, file, ..old.clone() };
            Ok(gateway::message_json(old))
        }
        ["applications", _, "commands"] => {
            let is_named =
                |item: &Value| fits(&item["name"], 32) && fits(&item["description"], 100);
            let is_sound = |command: &Value| {
                is_named(command) && list(&command["options"]).iter().all(is_named)
            };
            require(list(&fields).iter().all(is_sound), "bad command").map_err(invalid)?;
            state.commands = list(&fields).iter().map(|command| string(&command["name"])).collect();
            Ok(json!([]))
        }
        ["interactions", id, _, "callback"] => {
            state.acknowledged += 1;
            let made = state
                .discord
                .interactions
                .remove(id)
                .filter(|made| made.elapsed() < TIME_TO_ACKNOWLEDGE);
            made.ok_or((404, 10062, "Unknown interaction".into()))?;
            if fields["type"] == 9 {
                let modal = &fields["data"];
                let input = &modal["components"][0]["components"][0];
                require(fits(&modal["title"], 45) && fits(&input["label"], 45), "modal text")
                    .map_err(invalid)?;
                state.discord.modal = Some(modal.clone());
            }
            Ok(Value::Null)
        }
        _ => Err(invalid(format!("unknown route {path:?}"))),
    }
}

fn fits(text: &Value, limit: usize) -> bool {
    (1..=limit).contains(&string(text).trim().chars().count())
}

fn read(request: Value) -> Result<Message, String> {
    require(fits(&request["content"], 2000), "content must be 1 to 2000 characters")?;
    require(string(&request["nonce"]).len() <= 25, "the nonce is too long")?;
    let mentions = &request["allowed_mentions"];
    require(mentions["parse"] == json!([]), "any mention in the text would ring")?;
    let content = string(&request["content"]);
    let (text, active) = apply_markdown(&content);
    let notified = list(&mentions["users"])
        .iter()
        .map(string)
        .filter(|user| content.contains(&format!("<@{user}>")));
    let mut message = Message { text, active, notified: notified.collect(), ..Message::default() };

    let rows = list(&request["components"]);
    require(rows.len() <= 5, "more than 5 rows")?;
    for row in rows.iter().map(|row| list(&row["components"])) {
        require((1..=5).contains(&row.len()), "a row holds 1 to 5 components")?;
        for component in row {
            let data = string(&component["custom_id"]);
            require(fits(&component["custom_id"], 100), "custom_id must be 1 to 100 characters")?;
            require(
                message.buttons.iter().all(|(_, other)| *other != data),
                "duplicate custom_id",
            )?;
            if component["type"] == 2 {
                require(fits(&component["label"], 80), "a label must be 1 to 80 characters")?;
                message.buttons.push((string(&component["label"]), data));
                continue;
            }
            let options = list(&component["options"]);
            let is_sound = |o: &Value| {
                fits(&o["label"], 100)
                    && (o["description"].is_null() || fits(&o["description"], 100))
            };
            require(
                row.len() == 1 && (1..=25).contains(&options.len()) && options.iter().all(is_sound),
                "bad select",
            )?;
            require(
                component["max_values"].as_u64() <= Some(options.len() as u64),
                "max_values is too high",
            )?;
            let entry =
                |o: &Value| (string(&o["label"]), string(&o["value"]), o["default"] == true);
            message.menu = Some((data, options.iter().map(entry).collect()));
        }
    }
    Ok(Message { request, ..message })
}

/// The text that is shown, and the mentions and links that Discord would draw in it.
fn apply_markdown(content: &str) -> (String, Vec<String>) {
    static PIECE: Lazy<Regex> = Lazy::new(|| {
        let active = r"<[@#][!&]?\d+>|@everyone|@here|https?://\S+|\[[^\]]*\]\([^)]*\)";
        Regex::new(&format!(r"(?s)```\n?(.*?)```|\\(\W|_)|`([^`]+)`|({active})|[*_~|]+|(.)"))
            .unwrap()
    });
    let (mut text, mut active) = (String::new(), Vec::new());
    for piece in PIECE.captures_iter(content) {
        text.extend(piece.iter().skip(1).flatten().map(|shown| shown.as_str()));
        active.extend(piece.get(4).map(|found| found.as_str().to_owned()));
    }
    (text.replace('\u{200b}', ""), active)
}
