use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::card::Card;

/// One service on which cards are shown.
#[async_trait::async_trait]
pub trait Connector: Send + Sync {
    /// How fast the service takes messages for this audience.
    fn pace(&self, audience: &Audience) -> Pace;

    /// Sends a card as a new message, which makes a phone ring.
    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure>;

    /// Replaces a message's content, silently.
    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure>;

    /// Reports what people do, through any passing outage. Returns only when it cannot go on.
    async fn listen(&self, events: mpsc::Sender<Event>) -> Failure;
}

/// Who gets the cards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audience {
    /// The chat or channel. Without one, the first user gets direct messages.
    pub chat: Option<i64>,
    /// The users to notify.
    pub users: Vec<i64>,
    /// Whether a new message should make no sound.
    pub is_quiet: bool,
}

/// A command for the service's own menu. Its use is reported as the message `/name argument`.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// In lower case.
    pub name: &'static str,
    /// At most 100 characters.
    pub description: String,
    /// Whether it needs a name after it.
    pub takes_name: bool,
}

/// A rate limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// How many requests can go out at once.
    pub burst: u32,
    /// The time after which there is room for one more.
    pub interval: Duration,
}

/// Names a message that a connector has posted. Store it; do not look inside.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MessageRef(pub String);

impl MessageRef {
    pub(crate) fn new(chat: impl std::fmt::Display, message: impl std::fmt::Display) -> Self {
        MessageRef(format!("{chat}/{message}"))
    }

    pub(crate) fn parts<C: std::str::FromStr, M: std::str::FromStr>(
        &self,
    ) -> Result<(C, M), Failure> {
        let (chat, message) = self.0.split_once('/').ok_or(Failure::Gone)?;
        chat.parse().ok().zip(message.parse().ok()).ok_or(Failure::Gone)
    }
}

/// Why a request failed. No text here holds a token.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The service asks for a pause.
    #[error("rate-limited for {0:?}")]
    RetryAfter(Duration),
    /// The network or the service is down. The request may have been carried out all the same.
    #[error("{0}")]
    Temporary(String),
    /// The message has been deleted.
    #[error("the message no longer exists")]
    Gone,
    /// The chat has this id now.
    #[error("the chat has moved to {0}")]
    Moved(i64),
    /// The service will refuse this request until someone changes something.
    #[error("{0}")]
    Refused(String),
    /// No request will work. Further ones may get the address banned.
    #[error("{0}")]
    Fatal(String),
}

/// Something that a connector reports.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The service has accepted the bot.
    Ready {
        /// A link that opens a chat with the bot and sends whatever is appended to it.
        start_link: Option<String>,
    },
    /// A person did something. Nobody has checked yet whether they may.
    Act {
        /// Who.
        person: Person,
        /// What.
        act: Act,
        /// What to tell them. Drop it to say nothing.
        respond: oneshot::Sender<Response>,
    },
}

/// A user of a service.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    /// The service's id for them.
    pub id: i64,
    /// The name that they have chosen.
    pub name: String,
}

/// What a person did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// Pressed a button, or changed a menu.
    Press {
        /// The card's id when the button was drawn.
        id: String,
        /// The button's action.
        action: String,
        /// What they wrote with it.
        text: Option<String>,
        /// The numbers of the entries that a menu now has selected.
        selected: Vec<usize>,
        /// When the service got the text, if that came as a message of its own.
        sent_at: Option<i64>,
    },
    /// Wrote a message.
    Say {
        /// The message.
        text: String,
        /// The chat that it was written in.
        chat: i64,
        /// The message that it replies to.
        reply_to: Option<MessageRef>,
        /// When the service got it, in seconds since 1970.
        sent_at: i64,
    },
}

/// What to tell the person who acted.
#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    /// A short notice.
    Notice(String),
    /// The button needs text: ask for it with these words, and report the press again.
    AskText(String),
}

impl Act {
    /// A press, from the data that [`Card::tap_data`] made.
    pub(crate) fn press(
        data: &str,
        text: Option<String>,
        selected: Vec<usize>,
        sent_at: Option<i64>,
    ) -> Act {
        let (id, action) = data.split_once(':').unwrap_or((data, ""));
        Act::Press { id: id.to_owned(), action: action.to_owned(), text, selected, sent_at }
    }
}

/// Reports an act. The future gives the response, so that a caller can go on meanwhile.
pub(crate) async fn report(
    events: &mpsc::Sender<Event>,
    person: Person,
    act: Act,
) -> oneshot::Receiver<Response> {
    let (respond, response) = oneshot::channel();
    // If nobody listens any more, the dropped sender says "no response".
    _ = events.send(Event::Act { person, act, respond }).await;
    response
}
