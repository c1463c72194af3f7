//! This module reads `[telegram]` and `[discord]`.

use std::sync::Arc;

use bots::{ChatId, Connector, Discord, Failure, Telegram, UserId};
use engine::command;
use engine::scope::Scope;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::Config;
use super::permissions::User;
use super::values::{ApiUrl, Id, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum ChatService {
    Telegram,
    Discord,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TelegramKeys {
    pub token: Token,
    allow: Vec<User>,
    chat: Option<Id>,
    threads: Option<bool>,
    api_url: Option<ApiUrl>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct DiscordKeys {
    pub token: Token,
    allow: Vec<User>,
    channel: Option<Id>,
    threads: Option<bool>,
    api_url: Option<ApiUrl>,
}

/// A chat service's settings. Without a token, it is off.
pub struct Bot {
    pub service: ChatService,
    pub token: Option<SecretString>,
    pub allow: Vec<(UserId, Scope)>,
    pub chat: Option<ChatId>,
    pub threads: bool,
    pub api_url: Option<url::Url>,
}

impl ChatService {
    pub const ALL: [ChatService; 2] = [ChatService::Telegram, ChatService::Discord];

    /// Gives the name that the service has as a section of the configuration, and in the store.
    pub fn name(self) -> &'static str {
        match self {
            ChatService::Telegram => "telegram",
            ChatService::Discord => "discord",
        }
    }

    pub fn title(self) -> String {
        rust_i18n::t!(format!("service.{}", self.name()), locale = "en").into()
    }

    /// Gives whether `chat` is the private chat of someone who is not among `users`. On Telegram, a
    /// person's chat with a bot has their own id, and a group's id is negative.
    pub fn is_strangers_chat(self, chat: &ChatId, users: &[UserId]) -> bool {
        let is_private = self == ChatService::Telegram && !chat.0.starts_with('-');
        is_private && !users.is_empty() && users.iter().all(|user| user.0 != chat.0)
    }

    pub fn token_variable(self) -> &'static str {
        match self {
            ChatService::Telegram => "TELEGRAM_BOT_TOKEN",
            ChatService::Discord => "DISCORD_BOT_TOKEN",
        }
    }
}

impl Config {
    pub fn bot(&self, service: ChatService) -> Bot {
        let TelegramKeys { token, allow, chat, threads, api_url } = &self.telegram;
        let discord = &self.discord;
        let (token, allow, chat, threads, api_url) = match service {
            ChatService::Telegram => (token, allow, chat, threads, api_url),
            ChatService::Discord => (
                &discord.token,
                &discord.allow,
                &discord.channel,
                &discord.threads,
                &discord.api_url,
            ),
        };
        Bot {
            service,
            token: token.0.clone(),
            allow: self.scopes(allow),
            chat: chat.map(|id| ChatId(id.0.to_string())),
            threads: *threads != Some(false),
            api_url: api_url.as_ref().map(|url| url.0.clone()),
        }
    }

    /// Gives whether the token is in the file, and not only in the environment.
    pub fn file_has_token(&self, chat: ChatService) -> bool {
        let keys =
            super::read_text(&self.file).ok().and_then(|text| text.parse::<toml::Table>().ok());
        keys.is_some_and(|keys| {
            keys.get(chat.name()).is_some_and(|section| section.get("token").is_some())
        })
    }
}

impl Bot {
    /// Gives `None` without a token. It makes no request yet.
    pub fn connector(&self) -> Result<Option<Arc<dyn Connector>>, Failure> {
        let Some(token) = self.token.clone() else { return Ok(None) };
        let url = self.api_url.clone();
        let commands = command::listed();
        Ok(Some(match self.service {
            ChatService::Telegram => Arc::new(Telegram::new(token, url, commands)?),
            // Direct messages have no threads. A pairing may yet name a channel.
            ChatService::Discord => {
                let reads_threads = self.threads && (self.chat.is_some() || self.allow.is_empty());
                Arc::new(Discord::new(token, url, commands)?.reading_threads(reads_threads))
            }
        }))
    }

    pub fn logs_in_as(&self, other: &Bot) -> bool {
        let [own, others] =
            [self, other].map(|bot| bot.token.as_ref().map(SecretString::expose_secret));
        own == others && self.api_url == other.api_url
    }

    /// Gives the reason why the service is off, if it looks as if it were meant to be on.
    pub fn lacks_token(&self) -> Option<String> {
        let is_meant = self.token.is_none() && (!self.allow.is_empty() || self.chat.is_some());
        is_meant.then(|| {
            format!(
                "[{}] has no token, so it is off: set `token`, or {}",
                self.service.name(),
                self.service.token_variable()
            )
        })
    }
}
