//! This module describes what people do, as a connector reports it.

use futures_util::{Stream, StreamExt};
use tokio::sync::{mpsc, oneshot};

use crate::{ChatId, Failure, MAX_FILE_BYTES, MessageRef, Thread, UserId};

/// Something that a connector reports.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly every event is the large one")]
pub enum Event {
    /// The service has accepted the bot.
    Ready {
        /// A link that opens a chat with the bot and sends whatever is appended to it.
        start_link: Option<String>,
    },
    /// Taps are not arriving. The connector tries again.
    Disconnected(Failure),
    /// Taps are arriving again.
    Connected,
    /// A message has been deleted. The service does not say by whom.
    Deleted(MessageRef),
    /// A person did something. Nobody has checked yet whether they may.
    Act {
        /// The person who acted.
        person: Person,
        /// The thing that they did.
        act: Act,
        /// The channel for the response to them. Drop it to say nothing.
        respond: oneshot::Sender<Response>,
    },
}

/// A user of a service.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    /// The service's id for them.
    pub id: UserId,
    /// The name that they have chosen.
    pub name: String,
}

/// What a person did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// The person pressed a button, or changed a menu.
    Press {
        /// The card's id when the button was drawn.
        id: String,
        /// The button's action.
        action: String,
        /// The text that the person wrote with the press.
        text: Option<String>,
        /// The numbers of the entries that a menu now has selected.
        selected: Vec<usize>,
        /// The time when the service got the text, if that came as a message of its own.
        sent_at: Option<i64>,
        /// The place where the card is.
        spot: Spot,
    },
    /// The person wrote a message.
    Say(Message),
    /// The person changed the text of an earlier message. Its `sent_at` is the time of the change.
    Edit(Message),
}

/// The place where a person has acted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spot {
    /// The chat or channel.
    pub chat: ChatId,
    /// The thread, if the person may have acted in one. The page puts a topic's key here.
    pub thread: Option<Thread>,
    /// Whether that chat is the person's own with the bot.
    pub is_direct: bool,
}

/// A message from a person.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// The message's id. A service that delivers a message twice gives it the same id.
    pub id: MessageRef,
    /// The message's text. A sticker has none, and Discord omits it if the bot may not read it.
    pub text: String,
    /// The text with its backticks and other marks, where the service has turned them into styles.
    pub marked_up: Option<String>,
    /// The fragment of another message that the person has chosen to quote.
    pub quote: Option<String>,
    /// The number of further messages that have been joined to this one. They are the rest of a
    /// long text, or of an album.
    pub further_parts: usize,
    /// Its photos and documents.
    pub files: Vec<Upload>,
    /// The place where the message was written.
    pub spot: Spot,
    /// The message that it replies to.
    pub reply_to: Option<MessageRef>,
    /// Whether the message is for the bot in any chat: a direct message, a mention or a command.
    pub is_addressed: bool,
    /// The time when the service got the message, in seconds since 1970.
    pub sent_at: i64,
}

/// A file that a person has sent. [`Connector::fetch`](crate::Connector::fetch) gets its content.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Upload {
    /// The file's name as its sender gave it. The name is not checked, and may hold anything.
    pub name: String,
    /// The size in bytes that the service reports.
    pub size: u64,
    /// Whether it is a voice note that was recorded in the chat, and no other file of sound.
    pub is_voice: bool,
    /// The file's id or address at the service.
    pub source: String,
    /// The content, where it came with the message.
    pub content: Vec<u8>,
}

/// A response to the person who acted.
#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    /// The act was refused, or has failed, for this reason.
    Notice(String),
    /// The act has worked, and these words say so.
    Done(String),
    /// The act has worked, and the card with this key is its result.
    Shown(String),
    /// The button needs text: ask for it with these words, and report the press again.
    AskText(String),
}

impl Response {
    /// Returns the words for the person, if there are any.
    pub fn into_text(self) -> Option<String> {
        match self {
            Response::Notice(text) | Response::Done(text) | Response::AskText(text) => Some(text),
            Response::Shown(_) => None,
        }
    }
}

impl Act {
    /// Makes a press from the data that [`Card::tap_data`] made.
    pub(crate) fn press(
        data: &str,
        text: Option<String>,
        selected: Vec<usize>,
        sent_at: Option<i64>,
        spot: Spot,
    ) -> Act {
        let (id, action) = data.split_once(':').unwrap_or((data, ""));
        Act::Press { id: id.to_owned(), action: action.to_owned(), text, selected, sent_at, spot }
    }
}

/// Hands an act to the bridge. The future gives the response, so that a caller can go on meanwhile.
pub(crate) async fn hand_over(
    events: &mpsc::Sender<Event>,
    person: Person,
    act: Act,
) -> oneshot::Receiver<Response> {
    let (respond, response) = oneshot::channel();
    // If nobody listens any more, the dropped sender says "no response".
    _ = events.send(Event::Act { person, act, respond }).await;
    response
}

/// Collects a download, and gives up past the limit whatever size was announced.
pub(crate) async fn collect<B: AsRef<[u8]>>(
    chunks: impl Stream<Item = reqwest::Result<B>>,
) -> Result<Vec<u8>, Failure> {
    let mut chunks = std::pin::pin!(chunks);
    let mut content = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Failure::Temporary(error.without_url().to_string()))?;
        content.extend_from_slice(chunk.as_ref());
        if content.len() as u64 > MAX_FILE_BYTES {
            return Err(Failure::Refused("the file is larger than it was said to be".into()));
        }
    }
    Ok(content)
}
