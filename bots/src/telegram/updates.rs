//! This module fetches updates as plain JSON, and brings them into a form that teloxide knows.
//!
//! It avoids teloxide's own request, which drops a whole message for one part that is newer than
//! the library.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use teloxide_core::prelude::*;
use teloxide_core::requests::{JsonRequest, Payload, ResponseResult};
use teloxide_core::types::{Message, MessageEntity, Update, UpdateKind};

const KINDS: [&str; 3] = ["message", "edited_message", "callback_query"];
/// The fields that say who has written a message, where, when and what. Every version of the API
/// has them.
const ENVELOPE: [&str; 11] = [
    "message_id",
    "message_thread_id",
    "is_topic_message",
    "from",
    "sender_chat",
    "chat",
    "date",
    "edit_date",
    "reply_to_message",
    "text",
    "caption",
];

#[derive(Serialize)]
struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    timeout: u32,
    allowed_updates: [&'static str; 3],
}

impl Payload for GetUpdates {
    type Output = Vec<Value>;
    const NAME: &'static str = "GetUpdates";
}

/// Returns the updates from `offset` on, and the offset that confirms them. It waits up to
/// `timeout` seconds for an update.
pub(super) async fn fetch(
    bot: &Bot,
    offset: Option<i64>,
    timeout: u32,
) -> ResponseResult<(Vec<UpdateKind>, Option<i64>)> {
    let request = GetUpdates { offset, timeout, allowed_updates: KINDS };
    let updates = JsonRequest::new(bot.clone(), request).await?;
    let next = updates.last().and_then(|update| update["update_id"].as_i64()).map(|id| id + 1);
    Ok((updates.into_iter().map(parse_update).collect(), next))
}

fn parse_update(mut update: Value) -> UpdateKind {
    for place in ["/message", "/edited_message", "/callback_query/message"] {
        update.pointer_mut(place).into_iter().for_each(simplify);
    }
    // teloxide reads an update only from text.
    let kind = serde_json::from_str::<Update>(&update.to_string()).map(|update| update.kind);
    if matches!(kind, Err(_) | Ok(UpdateKind::Error(_))) {
        tracing::warn!("Telegram: an update cannot be read");
    }
    kind.unwrap_or(UpdateKind::Error(Value::Null))
}

fn simplify(message: &mut Value) {
    let Some(fields) = message.as_object_mut() else { return };
    fields.get_mut("reply_to_message").into_iter().for_each(simplify);
    for name in ["entities", "caption_entities"] {
        if let Some(Value::Array(entities)) = fields.get_mut(name) {
            entities.retain(|entity| MessageEntity::deserialize(entity).is_ok());
        }
    }
    // A message is read whole or not at all: an agent must not get half of it.
    if let Some(text) = fields.remove("rich_message").and_then(|rich| block(&rich)) {
        fields.entry("text").or_insert(text.into());
    }
    let is_known = |message: &Value| {
        serde_json::from_str::<Message>(&message.to_string())
            .is_ok_and(|known| known.text().is_some() || message["text"].is_null())
    };
    if !is_known(message) {
        message.as_object_mut().into_iter().for_each(|fields| {
            fields.retain(|name, _| ENVELOPE.contains(&name.as_str()));
        });
    }
}

/// Returns the text of a block of a formatted message, or `None` if any part of it is not text.
fn block(part: &Value) -> Option<String> {
    let field = |name| Some(&part[name]).filter(|value| !value.is_null());
    let body = match part["type"].as_str() {
        _ if let Some(cells) = part.as_array() => cells
            .iter()
            .map(|cell| inline(&cell["text"]).unwrap_or_default())
            .collect::<Vec<_>>()
            .join(" | "),
        Some("pre") => {
            format!("```{}\n{}\n```", part["language"].as_str().unwrap_or(""), inline(part)?)
        }
        Some("divider" | "anchor") => String::new(),
        _ => match field("blocks").or(field("items")).or(field("cells")) {
            Some(parts) => {
                parts.as_array()?.iter().map(block).collect::<Option<Vec<_>>>()?.join("\n")
            }
            None => inline(part)?,
        },
    };
    let label = part["label"].as_str().map(|label| format!("{label} ")).unwrap_or_default();
    let lines = [field("summary").and_then(inline), Some(label + &body)];
    let below = ["caption", "credit"].map(|name| field(name).and_then(inline));
    Some(lines.into_iter().chain(below).flatten().collect::<Vec<_>>().join("\n"))
}

/// Converts styled text, whose styles can nest, to a string.
fn inline(text: &Value) -> Option<String> {
    match text {
        Value::String(plain) => Some(plain.clone()),
        Value::Array(parts) => parts.iter().map(inline).collect(),
        _ => {
            let names = ["text", "expression", "alternative_text"];
            let inner = inline(names.iter().find_map(|name| text.get(name))?)?;
            Some(match (text["type"].as_str(), text["url"].as_str()) {
                (Some("code"), _) => format!("`{inner}`"),
                (_, Some(url)) if url != inner => format!("[{inner}]({url})"),
                _ => inner,
            })
        }
    }
}
