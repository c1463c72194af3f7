//! Telegram, through teloxide.

mod poll;
mod render;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use teloxide::prelude::*;
use teloxide::types::{InputFile, LinkPreviewOptions, MessageId, ParseMode};
use teloxide::{ApiError, RequestError};
use tokio::sync::mpsc;
use url::Url;

use crate::card::Card;
use crate::connector::{Audience, Command, Connector, Event, Failure, MessageRef, Pace};
use crate::fit::FILE_NAME;

/// Longer than a poll.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const REMEMBERED_FILES: usize = 64;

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
    commands: Vec<Command>,
    /// The latest attachments and their cards' keys. Each is a message of its own, sent only once.
    sent_files: Mutex<VecDeque<(String, String)>>,
}

impl Telegram {
    /// With `api_url`, every request goes to that Bot API server and none to Telegram's own.
    pub fn new(
        token: SecretString,
        api_url: Option<Url>,
        commands: Vec<Command>,
    ) -> Result<Self, Failure> {
        let client = reqwest::Client::builder().timeout(REQUEST_TIMEOUT).build();
        let client = client.map_err(|error| Failure::Fatal(error.to_string()))?;
        let bot = Bot::with_client(token.expose_secret(), client);
        let bot = match api_url {
            Some(url) => bot.set_api_url(url),
            None => bot,
        };
        Ok(Telegram { bot, token, commands, sent_files: Mutex::default() })
    }

    /// Sends the file first, if the card needs one: nobody should be able to approve what they
    /// cannot read yet. Gives the card to show.
    async fn with_file(&self, chat: ChatId, card: &Card) -> Result<Card, Failure> {
        match self.attach(chat, card, render::text(card).attachment).await {
            Err(Failure::Refused(_)) => Ok(card.unattached()),
            attached => attached.map(|()| card.clone()),
        }
    }

    async fn attach(&self, chat: ChatId, card: &Card, text: Option<String>) -> Result<(), Failure> {
        let Some(file) = text.map(|text| (card.key.clone(), text)) else {
            return Ok(());
        };
        if self.sent_files.lock().expect("no panic holds it").contains(&file) {
            return Ok(());
        }
        let document = InputFile::memory(file.1.clone()).file_name(FILE_NAME);
        let request = self.bot.send_document(chat, document).disable_notification(true);
        request.await.map_err(|error| self.failure(error))?;
        let mut sent = self.sent_files.lock().expect("no panic holds it");
        sent.push_front(file);
        sent.truncate(REMEMBERED_FILES);
        Ok(())
    }

    fn failure(&self, error: RequestError) -> Failure {
        // teloxide hides the token only in addresses of the shape that it expects.
        let text = error.to_string().replace(self.token.expose_secret(), "<token>");
        match error {
            RequestError::RetryAfter(seconds) => Failure::RetryAfter(seconds.duration()),
            RequestError::MigrateToChatId(chat) => Failure::Moved(chat.0),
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
            "another program polls with this bot token: stop it, or give each machine a bot of its own".into(),
        ),
        ApiError::BotBlocked | ApiError::ChatNotFound | ApiError::CantInitiateConversation => {
            Failure::Refused("the bot cannot write to the chat: open it in Telegram and press Start, or correct `chat`".into())
        }
        _ if text.contains("webhook is active") => Failure::Refused(
            "the bot has a webhook, so it cannot be polled: remove it with deleteWebhook, or use another bot".into(),
        ),
        _ if is_outage.iter().any(|words| text.contains(words)) => Failure::Temporary(text),
        _ => Failure::Refused(text),
    }
}

#[async_trait::async_trait]
impl Connector for Telegram {
    fn pace(&self, audience: &Audience) -> Pace {
        // About one message a second in a private chat, and twenty a minute in a group.
        match audience.chat.is_some_and(|chat| chat < 0) {
            true => Pace { burst: 10, interval: Duration::from_millis(3100) },
            false => Pace { burst: 20, interval: Duration::from_secs(1) },
        }
    }

    async fn post(&self, audience: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        let chat = audience.chat.or(audience.users.first().copied());
        let chat = ChatId(chat.ok_or_else(|| Failure::Refused("nobody is paired".into()))?);
        let card = &self.with_file(chat, card).await?;
        let fitted = render::text(card);
        let request = self.bot.send_message(chat, fitted.text).parse_mode(ParseMode::Html);
        let request = request.link_preview_options(NO_PREVIEW).reply_markup(render::keyboard(card));
        let message = request
            .disable_notification(audience.is_quiet)
            .await
            .map_err(|error| self.failure(error))?;
        Ok(MessageRef::new(chat, message.id))
    }

    async fn edit(&self, message: &MessageRef, card: &Card) -> Result<(), Failure> {
        let (chat, id) = message.parts()?;
        let card = if card.open { &self.with_file(ChatId(chat), card).await? } else { card };
        let fitted = render::text(card);
        let request = self.bot.edit_message_text(ChatId(chat), MessageId(id), fitted.text);
        let request = request.parse_mode(ParseMode::Html).link_preview_options(NO_PREVIEW);
        match request.reply_markup(render::keyboard(card)).await {
            Ok(_) | Err(RequestError::Api(ApiError::MessageNotModified)) => Ok(()),
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn listen(&self, events: mpsc::Sender<Event>) -> Failure {
        poll::run(self, events).await
    }
}
