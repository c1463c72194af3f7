//! This module is the connector for Telegram, built on teloxide.

mod inspect;
mod message;
mod parts;
mod poll;
pub(crate) mod render;
mod updates;

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use teloxide_core::net::Download;
use teloxide_core::prelude::*;
use teloxide_core::types::{
    InputFile, LinkPreviewOptions, MessageId, ParseMode, ReplyParameters, ThreadId,
};
use teloxide_core::{ApiError, RequestError};
use tokio::sync::mpsc;
use url::Url;

use crate::act::{Event, Upload, collect};
use crate::card::{Card, File};
use crate::connector::{Audience, Connector, ConnectorStore, Inspection, Pace};
use crate::fit::FILE_NAME;
use crate::http::time_for;
use crate::text::{shorten, visible};
use crate::{Capabilities, Failure, MenuCommand, MessageRef, Thread};

/// The timeout of a request, which must be longer than a poll.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const REMEMBERED_FILES: usize = 64;
const MAX_TOPIC_NAME: usize = 128;

/// Telegram would fetch any address that it finds in a pane's text.
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

/// A Telegram bot. It has no `Debug`, because teloxide's would print the token.
pub struct Telegram {
    bot: Bot,
    token: SecretString,
    commands: Vec<MenuCommand>,
    /// Digests of the latest attachments. Each is a message of its own, sent only once.
    sent_files: Mutex<VecDeque<u64>>,
}

/// The chat, the topic and the reply target of a message to be sent.
#[derive(Clone, Copy)]
struct Destination {
    chat: ChatId,
    topic: Option<ThreadId>,
    reply_to: Option<MessageId>,
}

impl Destination {
    fn of(audience: &Audience) -> Result<Destination, Failure> {
        let chat = audience.destination().and_then(|id| id.parse().ok());
        let chat = ChatId(chat.ok_or_else(|| Failure::Refused("nobody is paired".into()))?);
        // In another chat, the same number is another message.
        let number =
            |name: &str| name.strip_prefix(&format!("{chat}/"))?.parse().ok().map(MessageId);
        Ok(Destination {
            chat,
            topic: audience.thread.as_ref().and_then(|thread| number(&thread.0)).map(ThreadId),
            reply_to: audience.reply_to.as_ref().and_then(|message| number(&message.0)),
        })
    }

    fn reply(self) -> Option<ReplyParameters> {
        self.reply_to.map(|message| ReplyParameters::new(message).allow_sending_without_reply())
    }
}

fn thread(chat: ChatId, topic: ThreadId) -> Thread {
    Thread(format!("{chat}/{topic}"))
}

impl Telegram {
    /// Creates the connector. With `api_url`, every request goes to that Bot API server and none to
    /// Telegram's own.
    pub fn new(
        token: SecretString,
        api_url: Option<Url>,
        commands: Vec<MenuCommand>,
    ) -> Result<Self, Failure> {
        let client = crate::http::client(REQUEST_TIMEOUT)?;
        let bot = Bot::with_client(token.expose_secret(), client);
        let bot = match api_url {
            Some(url) => bot.set_api_url(url),
            None => bot,
        };
        Ok(Telegram { bot, token, commands, sent_files: Mutex::default() })
    }

    /// Returns the same bot with connections and a timeout of its own. teloxide has one timeout for
    /// all requests.
    fn bot_with_limit(&self, limit: Duration) -> Result<Bot, Failure> {
        let client = crate::http::client(limit)?;
        Ok(Bot::with_client(self.token.expose_secret(), client).set_api_url(self.bot.api_url()))
    }

    /// Sends the file first, if the card needs one: nobody should be able to approve what they
    /// cannot read yet. Gives the card to show.
    async fn with_file(&self, place: Destination, card: &Card) -> Result<Card, Failure> {
        let whole_text = |text: String| File {
            name: FILE_NAME.into(),
            is_picture: false,
            bytes: text.into_bytes().into(),
        };
        let Some(file) =
            card.file.clone().or_else(|| render::text(card).attachment.map(whole_text))
        else {
            return Ok(card.clone());
        };
        match self.attach(place, &card.key, &file).await {
            Err(Failure::Refused(_)) => Ok(card.unattached()),
            attached => attached.map(|()| card.clone()),
        }
    }

    async fn attach(&self, place: Destination, key: &str, file: &File) -> Result<(), Failure> {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one((key, &file.bytes));
        if self.sent_files.lock().expect("no panic holds it").contains(&digest) {
            return Ok(());
        }
        let content = InputFile::memory(file.bytes.to_vec()).file_name(file.name.clone());
        let bot = self.bot_with_limit(time_for(file.bytes.len() as u64))?;
        let sent = if file.is_picture {
            let mut request = bot.send_photo(place.chat, content).disable_notification(true);
            request.message_thread_id = place.topic;
            request.reply_parameters = place.reply();
            request.await
        } else {
            let mut request = bot.send_document(place.chat, content).disable_notification(true);
            request.message_thread_id = place.topic;
            request.reply_parameters = place.reply();
            request.await
        };
        sent.map_err(|error| self.failure(error))?;
        let mut sent = self.sent_files.lock().expect("no panic holds it");
        sent.push_front(digest);
        sent.truncate(REMEMBERED_FILES);
        Ok(())
    }

    async fn send(
        &self,
        place: Destination,
        card: &Card,
        is_quiet: bool,
    ) -> Result<MessageRef, Failure> {
        let card = &self.with_file(place, card).await?;
        let request =
            self.bot.send_message(place.chat, render::text(card).text).parse_mode(ParseMode::Html);
        let mut request =
            request.link_preview_options(NO_PREVIEW).reply_markup(render::keyboard(card));
        request.message_thread_id = place.topic;
        request.reply_parameters = place.reply();
        let sent = request.disable_notification(is_quiet || card.is_silent).await;
        Ok(MessageRef::new(place.chat, sent.map_err(|error| self.failure(error))?.id))
    }

    fn failure(&self, error: RequestError) -> Failure {
        // teloxide hides the token only in addresses of the shape that it expects.
        let text = error.to_string().replace(self.token.expose_secret(), "<token>");
        match error {
            RequestError::RetryAfter(seconds) => Failure::RetryAfter(seconds.duration()),
            RequestError::MigrateToChatId(chat) => Failure::Moved(crate::ChatId(chat.to_string())),
            RequestError::Api(error) => api_failure(error, text),
            RequestError::InvalidJson { .. } => {
                Failure::Temporary("the server's reply is not from a Bot API".into())
            }
            RequestError::Network(_) | RequestError::Io(_) => Failure::Temporary(text),
        }
    }
}

fn api_failure(error: ApiError, text: String) -> Failure {
    let is_outage = ["Internal Server", "Bad Gateway", "Unavailable", "Gateway Time", "restart"];
    match error {
        ApiError::InvalidToken => Failure::Fatal(
            "the bot token was refused: copy it again from @BotFather into `token` under [telegram], or TELEGRAM_BOT_TOKEN".into(),
        ),
        ApiError::MessageToEditNotFound | ApiError::MessageIdInvalid | ApiError::MessageCantBeEdited => Failure::Gone,
        ApiError::TerminatedByOtherGetUpdates => Failure::Refused(
            "another program polls with this bot token: stop it; one bridge reaches other machines through [[host]]".into(),
        ),
        ApiError::BotBlocked | ApiError::ChatNotFound | ApiError::CantInitiateConversation => {
            Failure::Refused("the bot cannot write to the chat: open it in Telegram and press Start, or correct `chat`".into())
        }
        _ if text.contains("message thread not found") || text.contains("TOPIC_DELETED") => Failure::ThreadGone,
        _ if text.contains("webhook is active") => Failure::Refused(
            "the bot has a webhook, so it cannot be polled: remove it with deleteWebhook, or use another bot".into(),
        ),
        _ if is_outage.iter().any(|words| text.contains(words)) => Failure::Temporary(text),
        _ => Failure::Refused(text),
    }
}

#[async_trait::async_trait]
impl Connector for Telegram {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            rings: true,
            keeps_messages: true,
            is_too_long: Some(render::cuts),
            split: Some(render::split),
            ..Capabilities::default()
        }
    }

    fn pace(&self, audience: &Audience) -> Pace {
        // Telegram takes about one message a second in a private chat, and twenty a minute in a
        // group.
        match audience.chat.as_ref().is_some_and(|chat| chat.0.starts_with('-')) {
            true => Pace::new(10, Duration::from_millis(3100)),
            false => Pace::new(20, Duration::from_secs(1)),
        }
    }

    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        let place = Destination::of(audience)?;
        match (self.send(place, card, audience.is_quiet).await, place.topic) {
            (Err(Failure::Refused(cause)), Some(topic)) if cause.contains("TOPIC_CLOSED") => {
                self.bot
                    .reopen_forum_topic(place.chat, topic)
                    .await
                    .map_err(|_| Failure::ThreadGone)?;
                self.send(place, card, audience.is_quiet).await
            }
            (sent, _) => sent,
        }
    }

    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure> {
        let (chat, id) = message.parts()?;
        // A reply lands in the topic of the message that it replies to.
        let place = Destination { chat: ChatId(chat), topic: None, reply_to: Some(MessageId(id)) };
        let is_asking = card.open && card.purpose.takes_answers();
        let card = if is_asking { &self.with_file(place, card).await? } else { card };
        let fitted = render::text(card);
        let request = self.bot.edit_message_text(ChatId(chat), MessageId(id), fitted.text);
        let request = request.parse_mode(ParseMode::Html).link_preview_options(NO_PREVIEW);
        match request.reply_markup(render::keyboard(card)).await {
            Ok(_) | Err(RequestError::Api(ApiError::MessageNotModified)) => Ok(()),
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn open_thread(&self, audience: &Audience, title: &str) -> Result<Thread, Failure> {
        let chat = Destination::of(audience)?.chat;
        let topic =
            self.bot.create_forum_topic(chat, shorten(&visible(title), MAX_TOPIC_NAME, "…")).await;
        Ok(thread(chat, topic.map_err(|error| self.failure(error))?.thread_id))
    }

    async fn fetch(&self, upload: Upload) -> Result<Vec<u8>, Failure> {
        let file =
            self.bot.get_file(upload.source.into()).await.map_err(|error| self.failure(error))?;
        collect(self.bot_with_limit(time_for(upload.size))?.download_file_stream(&file.path)).await
    }

    async fn inspect(&self, audience: &Audience) -> Result<Inspection, Failure> {
        self.check(audience).await
    }

    async fn find_other_poller(&self) -> Result<(), Failure> {
        self.poll_once().await
    }

    async fn listen(
        &self,
        events: mpsc::Sender<Event>,
        _: Option<Arc<dyn ConnectorStore>>,
    ) -> Failure {
        // After a change of network, a connection from the pool of the other requests may be dead.
        match self.bot_with_limit(REQUEST_TIMEOUT) {
            Ok(polling) => poll::run(self, polling, events).await,
            Err(failure) => failure,
        }
    }
}
