//! This module defines the trait that every service implements.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::act::{Event, Spot, Upload};
use crate::{Capabilities, Card, ChatId, Failure, MessageRef, Thread, UserId};

/// One service on which cards are shown.
#[async_trait::async_trait]
pub trait Connector: Send + Sync {
    /// Returns the ways in which the service differs from others.
    fn capabilities(&self) -> Capabilities;

    /// Returns how fast the service takes messages for this audience.
    fn pace(&self, audience: &Audience) -> Pace;

    /// Sends a card as a new message, which makes a phone ring.
    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure>;

    /// Replaces a message's content, silently.
    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure>;

    /// Starts a thread in the audience's chat. [`Failure::Refused`] means that the chat has no
    /// threads.
    async fn open_thread(&self, audience: &Audience, title: &str) -> Result<Thread, Failure>;

    /// Returns the content of a file that a person has sent, up to [`crate::MAX_FILE_BYTES`].
    async fn fetch(&self, upload: Upload) -> Result<Vec<u8>, Failure>;

    /// Checks the token, the bot's settings and its rights in the audience's chat. The check posts
    /// nothing.
    async fn inspect(&self, _audience: &Audience) -> Result<Inspection, Failure> {
        Ok(Inspection::default())
    }

    /// Listens for a few seconds, and fails if another program takes this bot's taps. It takes none
    /// itself. A connector that is listening would count as such a program.
    async fn find_other_poller(&self) -> Result<(), Failure> {
        Ok(())
    }

    /// Returns whether a spot lies in the audience's chat, or in one of that chat's threads.
    async fn is_within(&self, spot: &Spot, audience: &Audience) -> bool {
        audience.chat.as_ref() == Some(&spot.chat)
    }

    /// Reports what people do, through any passing outage. It returns only when it cannot go on.
    /// Without a [`ConnectorStore`], it does not fetch what was written while it was away.
    async fn listen(
        &self,
        events: mpsc::Sender<Event>,
        memory: Option<Arc<dyn ConnectorStore>>,
    ) -> Failure;
}

/// The storage for what a listening connector needs to know after a restart.
#[async_trait::async_trait]
pub trait ConnectorStore: Send + Sync {
    /// Returns the number that has been stored under this name.
    async fn get(&self, name: &str) -> Option<u64>;

    /// Stores a number, as far as that is possible.
    async fn set(&self, name: &str, value: u64);

    /// Returns the chats and threads in which people may have written to the bot.
    async fn audiences(&self) -> Vec<Audience>;
}

/// The result of checking a bot whose token the service has accepted.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The bot's name.
    pub name: String,
    /// The address at which a person adds it to a server of theirs.
    pub invite_link: Option<String>,
    /// The problems that keep cards or taps from arriving, each with its fix.
    pub faults: Vec<String>,
    /// The problems that only take a feature away, each with its fix.
    pub hints: Vec<String>,
}

/// The recipients of a card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audience {
    /// The chat or channel. Without one, the first user gets direct messages.
    pub chat: Option<ChatId>,
    /// The users to notify.
    pub users: Vec<UserId>,
    /// Whether a new message should make no sound.
    pub is_quiet: bool,
    /// The thread of that chat to post in.
    pub thread: Option<Thread>,
    /// The message to post a reply to, if it is still there.
    pub reply_to: Option<MessageRef>,
}

/// A rate limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// The number of requests that can go out at once.
    pub burst: u32,
    /// The time after which there is room for one more.
    pub interval: Duration,
    /// The time between two requests for progress cards, which leaves room for all other cards.
    pub progress_interval: Duration,
    /// The same where each topic has a thread, since a service may limit each thread by itself.
    pub progress_interval_in_threads: Duration,
}

impl Pace {
    /// Makes a pace of which progress cards take two thirds at most.
    pub fn new(burst: u32, interval: Duration) -> Self {
        let progress_interval = interval * 3 / 2;
        Pace { burst, interval, progress_interval, progress_interval_in_threads: progress_interval }
    }
}

impl Audience {
    /// Returns the id of the chat, or else of the user who gets direct messages.
    pub fn destination(&self) -> Option<&str> {
        self.chat.as_ref().map(|chat| &*chat.0).or(self.users.first().map(|user| &*user.0))
    }
}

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
