//! This module reads the parts of a person's message that the connector needs.
//!
//! It avoids serenity's own type, which refuses a whole message for one part that it does not know.

use serde::Deserialize;
use serenity::all::{ChannelId, GuildId, MessageId, MessageType, Timestamp, UserId};

use crate::act::{self, Person, Spot, Upload};
use crate::{ChatId, MessageRef, Thread};

const FORWARD: u8 = 1;
const IS_VOICE_MESSAGE: u64 = 1 << 13;

#[derive(Deserialize)]
pub(super) struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    /// The server's id. The gateway gives it, and the history does not.
    pub guild_id: Option<GuildId>,
    #[serde(rename = "type")]
    kind: MessageType,
    author: Author,
    #[serde(flatten)]
    own: Content,
    timestamp: Timestamp,
    pub edited_timestamp: Option<Timestamp>,
    #[serde(default)]
    flags: u64,
    #[serde(default)]
    mention_roles: Vec<String>,
    message_reference: Option<Reference>,
    referenced_message: Option<Referenced>,
    #[serde(default)]
    message_snapshots: Vec<Forwarded>,
}

#[derive(Deserialize)]
struct Author {
    id: UserId,
    username: String,
    global_name: Option<String>,
    #[serde(default)]
    bot: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    content: String,
    attachments: Vec<Attachment>,
}

#[derive(Deserialize)]
struct Attachment {
    filename: String,
    size: u64,
    url: String,
    /// Only a voice note has this, and keeps it when it is forwarded.
    waveform: Option<String>,
}

#[derive(Deserialize)]
struct Reference {
    #[serde(rename = "type", default)]
    kind: u8,
    message_id: Option<MessageId>,
}

#[derive(Deserialize)]
struct Referenced {
    author: Author,
}

#[derive(Deserialize)]
struct Forwarded {
    message: Content,
}

pub(super) fn spot(channel: ChannelId, is_direct: bool) -> Spot {
    Spot { chat: ChatId(channel.to_string()), thread: Some(Thread(channel.to_string())), is_direct }
}

impl Message {
    /// Returns the author, or `None` for a bot and for what Discord writes in a person's name, such
    /// as a pin.
    pub fn writer(&self) -> Option<Person> {
        let Author { id, username, global_name, bot } = &self.author;
        let is_written = matches!(
            self.kind,
            MessageType::Regular | MessageType::InlineReply | MessageType::Unknown(_)
        );
        let name = global_name.as_ref().unwrap_or(username).clone();
        (is_written && !bot).then(|| Person { id: crate::UserId(id.to_string()), name })
    }

    /// Returns the role whose mention starts the message. If the bot may not read the text, this is
    /// the first role that is mentioned anywhere.
    pub fn first_role(&self) -> Option<&str> {
        match self.own.content.as_str() {
            "" => self.mention_roles.first().map(String::as_str),
            text => Some(text.strip_prefix("<@&")?.split_once('>')?.0),
        }
    }

    /// Converts the message to the form that all services share. `names_own_role` says that its
    /// first role is the one that Discord has made for the bot.
    pub fn read(&self, own_id: UserId, is_direct: bool, names_own_role: bool) -> act::Message {
        let text = &self.own.content;
        let is_mention = names_own_role
            || ["", "!"].iter().any(|mark| text.starts_with(&format!("<@{mark}{own_id}>")));
        let text = text.split_once('>').filter(|_| is_mention).map_or(&**text, |(_, rest)| rest);
        let forwarded = || self.message_snapshots.iter().map(|snapshot| &snapshot.message);
        let texts: Vec<&str> =
            [text].into_iter().chain(forwarded().map(|own| &*own.content)).collect();
        let upload = |file: &Attachment| Upload {
            name: file.filename.clone(),
            size: file.size,
            is_voice: file.waveform.is_some() || self.flags & IS_VOICE_MESSAGE != 0,
            source: file.url.clone(),
            content: Vec::new(),
        };
        let files = [&self.own].into_iter().chain(forwarded()).flat_map(|own| &own.attachments);
        let reply_to = self.message_reference.as_ref().filter(|to| to.kind != FORWARD);
        let is_reply_to_bot =
            self.referenced_message.as_ref().is_some_and(|to| to.author.id == own_id);
        act::Message {
            id: MessageRef::new(self.channel_id, self.id),
            text: texts.join("\n").trim().to_owned(),
            files: files.map(upload).collect(),
            spot: spot(self.channel_id, is_direct),
            reply_to: reply_to
                .and_then(|to| Some(MessageRef::new(self.channel_id, to.message_id?))),
            is_addressed: is_direct || is_mention || is_reply_to_bot,
            sent_at: self.timestamp.unix_timestamp(),
            ..act::Message::default()
        }
    }
}
