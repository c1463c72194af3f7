//! A stand-in for the Bot API.

use std::time::{Duration, Instant};

use axum::extract::{Path, Request, State as With};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::{Value, json};

use super::{
    Fault, Message, Said, Shared, State, add_extra, delay, fields, list, require, string, unix_time,
};

pub const TOKEN: &str = "123456:made-up-token-for-the-stand-in-000000";
/// A chat takes about this many messages at once, and then one a second.
const BURST: u32 = 21;

#[derive(Default)]
pub struct Own {
    /// The last message that asked for a reply.
    pub question: Option<Message>,
    /// A group's old id, and its new one.
    pub migration: Option<(i64, i64)>,
    pub documents: Vec<String>,
    pub has_webhook: bool,
    pub is_blocked: bool,
    /// Not yet confirmed.
    pub updates: Vec<Value>,
    /// The latest of them has been given out.
    pub is_polled: bool,
    /// How often the poll that was under way has been left without an answer.
    pub silenced: usize,
    next_update: i64,
    /// When the chat's allowance will be full again.
    rested: Option<Instant>,
}

type Reply = Result<Value, (u16, String, Value)>;

pub fn routes() -> Router<Shared> {
    let download = async |With(state): With<Shared>, Path((_, index)): Path<(String, usize)>| {
        state.lock().unwrap().uploads[index].clone()
    };
    Router::new().route("/{bot}/{method}", post(handle)).route("/file/{bot}/{index}", get(download))
}

async fn handle(
    With(state): With<Shared>,
    Path((bot, method)): Path<(String, String)>,
    request: Request,
) -> Response {
    let (fields, file) = fields(request).await;
    let method = method.to_lowercase();
    let kind = match method.as_str() {
        "sendmessage" if is_card(&fields) => "post",
        "senddocument" | "sendphoto" => "upload",
        "editmessagetext" => "edit",
        "getupdates" => "poll",
        _ => "",
    };
    let fault = state.lock().unwrap().fault(kind);
    delay(fault).await;
    let reply = match fault {
        _ if bot != format!("bot{TOKEN}") => refuse(401, "Unauthorized"),
        Some(Fault::RateLimit(seconds)) => too_many(seconds),
        Some(Fault::Status(401)) => refuse(401, "Unauthorized"),
        Some(Fault::Status(status)) => refuse(status, "Bad Gateway"),
        Some(Fault::Conflict) => refuse(
            409,
            "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
        ),
        _ if kind == "poll" => Ok(poll(&state, &fields).await),
        _ => call(&mut state.lock().unwrap(), &method, fields, file),
    };
    match reply {
        _ if fault == Some(Fault::LostReply) => "<html>timed out</html>".into_response(),
        Ok(result) => Json(json!({ "ok": true, "result": result })).into_response(),
        Err((status, description, parameters)) => {
            let body = json!({ "ok": false, "error_code": status, "description": description, "parameters": parameters });
            (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
        }
    }
}

/// A short notice has no keyboard, not even an empty one.
fn is_card(request: &Value) -> bool {
    request["reply_markup"]["inline_keyboard"].is_array()
}

fn refuse(status: u16, description: &str) -> Reply {
    Err((status, description.to_owned(), Value::Null))
}

fn too_many(seconds: u64) -> Reply {
    Err((
        429,
        format!("Too Many Requests: retry after {seconds}"),
        json!({ "retry_after": seconds }),
    ))
}

async fn poll(state: &Shared, fields: &Value) -> Value {
    let end = Instant::now() + Duration::from_secs(fields["timeout"].as_u64().unwrap_or(0));
    let silenced = {
        let mut state = state.lock().unwrap();
        state.is_connected = true;
        state
            .telegram
            .updates
            .retain(|update| update["update_id"].as_i64() >= fields["offset"].as_i64());
        state.telegram.silenced
    };
    loop {
        if state.lock().unwrap().telegram.silenced != silenced {
            delay(Some(Fault::Hang)).await;
        }
        let updates: Vec<Value> = {
            let own = &mut state.lock().unwrap().telegram;
            own.is_polled = true;
            own.updates.iter().take(100).cloned().collect()
        };
        if !updates.is_empty() || Instant::now() >= end {
            return updates.into();
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

fn call(state: &mut State, method: &str, fields: Value, file: Option<Vec<u8>>) -> Reply {
    let file = state.receive(file);
    let chat = fields["chat_id"].as_i64().unwrap_or(0);
    if let Some((_, new)) = state.telegram.migration.filter(|(old, _)| *old == chat) {
        let description = "Bad Request: group chat was upgraded to a supergroup chat";
        return Err((400, description.into(), json!({ "migrate_to_chat_id": new })));
    }
    if chat != 0 {
        let now = Instant::now();
        let rested = state.telegram.rested.unwrap_or(now).max(now) + Duration::from_secs(1);
        if rested > now + Duration::from_secs(BURST.into()) {
            state.rate_limited += 1;
            return too_many(1);
        }
        state.telegram.rested = Some(rested);
    }
    if let Some(id) = fields["message_thread_id"].as_i64() {
        match state.thread(id).filter(|topic| !topic.is_deleted) {
            None => return refuse(400, "Bad Request: message thread not found"),
            Some(topic) if method == "reopenforumtopic" => topic.is_shut = false,
            Some(topic) if topic.is_shut => return refuse(400, "Bad Request: TOPIC_CLOSED"),
            Some(_) => {}
        }
    }
    let result = match method {
        "createforumtopic" if !state.allows_threads => {
            Ok(refuse(400, "Bad Request: the chat is not a forum"))
        }
        "createforumtopic" => {
            let name = string(&fields["name"]);
            require((1..=128).contains(&name.chars().count()), "bad topic name").map(|()| {
                Ok(json!({ "message_thread_id": state.open_thread(name.clone()), "name": name, "icon_color": 7_322_096 }))
            })
        }
        "sendchataction" if state.telegram.is_blocked => {
            Ok(refuse(403, "Forbidden: bot was blocked by the user"))
        }
        "reopenforumtopic" | "sendchataction" => Ok(Ok(true.into())),
        "getwebhookinfo" => {
            let url = if state.telegram.has_webhook { "https://example.com/hook" } else { "" };
            Ok(Ok(
                json!({ "url": url, "has_custom_certificate": false, "pending_update_count": 0 }),
            ))
        }
        "getchatmember" => Ok(Ok(json!({ "status": "member", "user": user_json(123456) }))),
        "getfile" => Ok(Ok(
            json!({ "file_id": fields["file_id"], "file_unique_id": "u", "file_size": 1, "file_path": fields["file_id"] }),
        )),
        "getme" => Ok(Ok(json!({
            "id": 123456, "is_bot": true, "first_name": "bridge", "username": "bridge_bot", "can_join_groups": true,
            "can_read_all_group_messages": false, "supports_inline_queries": false,
            "can_connect_to_business": false, "has_main_web_app": false,
        }))),
        "answercallbackquery" => {
            state.acknowledged += 1;
            state.notices.extend(fields["text"].as_str().map(str::to_owned));
            require(string(&fields["text"]).chars().count() <= 200, "MESSAGE_TOO_LONG")
                .map(|()| Ok(true.into()))
        }
        "setmycommands" => {
            state.commands = list(&fields["commands"])
                .iter()
                .map(|command| string(&command["command"]))
                .collect();
            Ok(Ok(true.into()))
        }
        "senddocument" | "sendphoto" if state.refuses_files => {
            Ok(refuse(400, "Bad Request: not enough rights to send documents to the chat"))
        }
        "senddocument" | "sendphoto" => {
            state.telegram.documents.extend(file);
            Ok(Ok(message_json(&Message { id: 1, chat, ..Message::default() })))
        }
        "sendmessage" => read(fields).map(|message| Ok(send(state, message))),
        "editmessagetext" => read(fields).map(|message| edit(state, message)),
        other => Err(format!("unknown method {other}")),
    };
    result.unwrap_or_else(|violation| {
        state.violations.push(violation.clone());
        refuse(400, &format!("Bad Request: {violation}"))
    })
}

fn send(state: &mut State, mut message: Message) -> Value {
    if is_card(&message.request) {
        message.thread = message.request["message_thread_id"].as_i64();
        message.reply_to = message.request["reply_parameters"]["message_id"].as_i64();
        message.is_silent = message.request["disable_notification"] == true;
        message.file = state.telegram.documents.pop();
        message.notified = vec![message.chat.to_string()];
        return message_json(&state.add(message));
    }
    message.id = 500_000 + state.telegram.next_update;
    match message.request["reply_markup"]["force_reply"] == true {
        true => state.telegram.question = Some(message.clone()),
        false => state.notices.push(message.text.clone()),
    }
    message_json(&message)
}

fn edit(state: &mut State, new: Message) -> Reply {
    let Some(old) = state.find(new.request["message_id"].as_i64().unwrap_or(0)) else {
        return refuse(400, "Bad Request: message to edit not found");
    };
    if (&old.text, &old.buttons) == (&new.text, &new.buttons) {
        return refuse(
            400,
            "Bad Request: message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message",
        );
    }
    let Message { text, buttons, active, request, .. } = new;
    *old = Message { text, buttons, active, request, ..old.clone() };
    Ok(message_json(old))
}

fn read(request: Value) -> Result<Message, String> {
    require(request["link_preview_options"]["is_disabled"] == true, "link previews are on")?;
    require(request["parse_mode"] == "HTML", "the stand-in knows only HTML")?;
    let (text, active) = apply_html(&string(&request["text"]))?;
    require(!text.trim().is_empty(), "message text is empty")?;
    require(text.encode_utf16().count() <= 4096, "message is too long")?;
    let rows = list(&request["reply_markup"]["inline_keyboard"]);
    let buttons = rows
        .iter()
        .flat_map(list)
        .map(|button| (string(&button["text"]), string(&button["callback_data"])));
    let buttons: Vec<(String, String)> = buttons.collect();
    require(
        buttons.len() <= 100 && rows.iter().all(|row| list(row).len() <= 8),
        "reply markup is too long",
    )?;
    require(
        buttons.iter().all(|(label, data)| !label.is_empty() && (1..=64).contains(&data.len())),
        "BUTTON_DATA_INVALID",
    )?;
    Ok(Message {
        chat: request["chat_id"].as_i64().unwrap_or(0),
        text,
        active,
        buttons,
        request,
        ..Message::default()
    })
}

/// The text that is shown, and the mentions, commands and links that Telegram would find in it.
fn apply_html(html: &str) -> Result<(String, Vec<String>), String> {
    static PIECE: Lazy<Regex> = Lazy::new(|| Regex::new(r"<(/?)([^<>]*)>|[^<]+|<").unwrap());
    static ACTIVE: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\B[@/]\w+|https?://\S+|\w+\.(com|md|py|rs|sh)(?-u:\b)").unwrap());
    let (mut text, mut active, mut open) = (String::new(), Vec::new(), Vec::new());
    for piece in PIECE.captures_iter(html) {
        match piece.get(2).map(|tag| tag.as_str()) {
            Some(tag) if &piece[1] == "/" => {
                require(open.pop() == Some(tag), "can't parse entities: unmatched end tag")?
            }
            Some(tag @ ("b" | "i" | "s" | "code" | "pre" | "tg-spoiler")) => open.push(tag),
            Some(tag) => {
                return Err(format!("can't parse entities: Unsupported start tag \"{tag}\""));
            }
            None => {
                require(&piece[0] != "<", "can't parse entities: unclosed start tag")?;
                let plain =
                    piece[0].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
                if !open.iter().any(|tag| ["code", "pre"].contains(tag)) {
                    active.extend(ACTIVE.find_iter(&plain).map(|found| found.as_str().to_owned()));
                }
                text += &plain;
            }
        }
    }
    require(open.is_empty(), "can't parse entities: can't find end tag").map(|()| (text, active))
}

fn message_json(message: &Message) -> Value {
    let kind = if message.chat < 0 { "group" } else { "private" };
    let chat = json!({ "id": message.chat, "type": kind });
    let bot = json!({ "id": 123456, "is_bot": true, "first_name": "bridge" });
    let mut json = json!({ "message_id": message.id, "chat": chat, "from": bot, "date": unix_time(), "text": "…" });
    let html = string(&message.request["text"]);
    if let Some((before, _)) = html.split_once("<tg-spoiler>") {
        let (through, _) = html.split_once("</tg-spoiler>").unwrap();
        let units = |html: &str| apply_html(html).unwrap().0.encode_utf16().count();
        let (offset, end) = (units(before), units(&format!("{through}</tg-spoiler>")));
        json["entities"] = json!([{ "type": "spoiler", "offset": offset, "length": end - offset }]);
        json["text"] = message.text.clone().into();
    }
    if let Some(topic) = message.thread {
        (json["message_thread_id"], json["is_topic_message"]) = (topic.into(), true.into());
    }
    json
}

fn user_json(user: i64) -> Value {
    json!({ "id": user, "is_bot": false, "first_name": "Owner" })
}

fn push(state: &mut State, kind: &str, content: Value) {
    (state.telegram.next_update, state.telegram.is_polled) =
        (state.telegram.next_update + 1, false);
    state.telegram.updates.push(json!({ "update_id": state.telegram.next_update, kind: content }));
}

pub fn tap(state: &mut State, user: i64, card: &Message, data: &str) {
    let id = state.telegram.next_update.to_string();
    let query = json!({ "id": id, "from": user_json(user), "message": message_json(card), "chat_instance": "1", "data": data });
    push(state, "callback_query", query);
}

pub fn say(state: &mut State, said: Said) {
    let (id, upload) = state.record(&said, 900_001);
    let (chat, thread) = said.beside.map_or((said.user, None), |card| (card.chat, card.thread));
    let mut message = message_json(&Message { id, chat, thread, ..Message::default() });
    (message["from"], message["text"], message["date"]) =
        (user_json(said.user), said.text.into(), said.sent_at.into());
    // In a topic, a message that is no reply counts as one to the topic's first.
    let opener = thread.map(|id| Message { id, chat, thread, ..Message::default() });
    if let Some(to) = said.to.or(opener.as_ref()) {
        message["reply_to_message"] = message_json(to);
    }
    if let Some((name, content)) = said.file {
        message["caption"] = message.as_object_mut().unwrap().remove("text").unwrap();
        let file = json!({ "file_id": upload.to_string(), "file_unique_id": "u", "file_size": content.len(), "file_name": name, "width": 9, "height": 9 });
        match name.rsplit('.').next() {
            Some("jpg") => message["photo"] = json!([file]),
            Some("ogg") => {
                message["voice"] = file;
                message["voice"]["duration"] = 3.into();
                message["voice"]["mime_type"] = "audio/ogg".into();
            }
            Some("mp3") => {
                message["audio"] = file;
                (message["audio"]["duration"], message["audio"]["mime_type"]) =
                    (1.into(), "audio/mpeg".into());
            }
            _ => message["document"] = file,
        }
    }
    add_extra(&mut message, &said);
    if said.edits.is_some() {
        message["edit_date"] = said.sent_at.into();
    }
    push(state, if said.edits.is_some() { "edited_message" } else { "message" }, message);
}
