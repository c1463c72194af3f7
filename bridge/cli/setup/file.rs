//! Edits the configuration file, and keeps all else in it.

use std::path::PathBuf;

use anyhow::Result;
use bots::Audience;
use secrecy::ExposeSecret;
use toml_edit::{Array, DocumentMut, Item, Table, Value, value};

use crate::config::{Bot, Chat, Config, read_text};
use crate::settings_file;

const NEW: &str = r#"# panetap's configuration. A running bridge takes up each change; `panetap doctor` checks it.

language = "en" # of the cards and the page: "en" or "ko"

[sessions]
roots = [] # where /new may start agents, as in ["~/src"]

[exclude]
folders = [] # panes in these are never read, as in ["~/private"]
"#;

pub(super) struct File {
    path: PathBuf,
    document: DocumentMut,
}

impl File {
    /// One with a fault is refused, and not written over.
    pub fn open(path: PathBuf) -> Result<Self> {
        let text = if path.exists() {
            Config::load(Some(&path)).and_then(|_| read_text(&path))?
        } else {
            NEW.into()
        };
        Ok(File { document: text.parse()?, path })
    }

    /// As it was last saved.
    pub fn load(&self) -> Result<Config> {
        if self.path.exists() {
            Config::load(Some(&self.path))
        } else {
            Config::defaults_at(&self.path)
        }
    }

    pub fn save(&self) -> Result<Config> {
        settings_file::replace(&self.path, &self.document.to_string(), Some(0o600))?;
        self.load()
    }

    pub fn set_language(&mut self, language: &str) {
        set(&mut self.document["language"], language, "");
    }

    pub fn set_bot(&mut self, bot: &Bot) {
        let section = self.document.entry(bot.service.name()).or_insert(Table::new().into());
        if let Some(token) = &bot.token {
            set(
                &mut section["token"],
                token.expose_secret(),
                "whoever has it can read and forge cards",
            );
        }
        if let Some(url) = &bot.api_url {
            set(&mut section["api_url"], url.as_str(), "in place of the public service");
        }
    }

    pub fn set_audience(&mut self, chat: Chat, audience: &Audience) {
        let section = &mut self.document[chat.name()];
        if section.get("allow").is_none() {
            set(&mut section["allow"], Array::new(), "the user ids that may answer");
        }
        let known = self.load().map(|config| config.bot(chat).allow).unwrap_or_default();
        let section = &mut self.document[chat.name()];
        if let Some(allow) = section["allow"].as_array_mut() {
            allow.extend(
                audience
                    .users
                    .iter()
                    .copied()
                    .filter(|user| known.iter().all(|(own, _)| own != user)),
            );
        }
        if let Some(id) = audience.chat {
            set(
                &mut section[if chat == Chat::Discord { "channel" } else { "chat" }],
                id,
                "where the cards go",
            );
        }
    }
}

/// A key that is there keeps its own comment.
fn set(item: &mut Item, new: impl Into<Value>, comment: &str) {
    let mut new = new.into();
    match item.as_value() {
        Some(old) => *new.decor_mut() = old.decor().clone(),
        None if !comment.is_empty() => new.decor_mut().set_suffix(format!(" # {comment}")),
        None => {}
    }
    *item = value(new);
}
