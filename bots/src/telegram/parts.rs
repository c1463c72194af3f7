//! Telegram delivers an album, and a text that its app has split, as several messages. This module
//! tells which of them belong together.

use teloxide_core::types::Message;

use super::message::topic_of;
use crate::text::length;

/// The longest text of one message.
const MAX_TEXT_LENGTH: usize = 4096;
/// Some apps look for a good place to split as far back as half of the limit.
const SHORTEST_PART: usize = 2000;
const MOST_SECONDS_APART: i64 = 5;

/// Returns whether another part may still be on its way.
pub(super) fn may_go_on(message: &Message) -> bool {
    message.media_group_id().is_some() || is_long(message)
}

/// Returns whether two messages are from the same person, in the same chat and topic.
pub(super) fn share_writer(one: &Message, other: &Message) -> bool {
    let writer = |message: &Message| message.from.as_ref().map(|user| user.id);
    (one.chat.id, topic_of(one), writer(one)) == (other.chat.id, topic_of(other), writer(other))
}

/// Returns whether `next`, the next message of the same writer, continues `last`.
pub(super) fn goes_on(last: &Message, next: &Message) -> bool {
    match last.media_group_id() {
        Some(album) => next.media_group_id() == Some(album),
        // A command is never the rest of a text: it may be the `/stop` that follows a mistake.
        None => {
            is_long(last)
                && (next.date - last.date).num_seconds() <= MOST_SECONDS_APART
                && next.text().is_some_and(|text| !is_command(text))
        }
    }
}

/// Joins the parts' texts. A part that is not full was split at white space, which the app drops.
pub(super) fn join(parts: &[&Message], text_of: impl Fn(&Message) -> Option<String>) -> String {
    let mut joined = String::new();
    let mut separator = "";
    for (part, text) in parts.iter().filter_map(|part| Some((part, text_of(part)?))) {
        joined.extend([separator, &text]);
        separator =
            if part.text().is_some_and(|text| length(text) >= MAX_TEXT_LENGTH) { "" } else { "\n" };
    }
    joined
}

fn is_long(message: &Message) -> bool {
    message.text().is_some_and(|text| length(text) >= SHORTEST_PART)
}

fn is_command(text: &str) -> bool {
    text.strip_prefix('/')
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "@_".contains(c)))
}
