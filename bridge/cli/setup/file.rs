//! Edits the configuration file, and keeps all else in it.

use std::path::Path;

use anyhow::{Context, Result};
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

/// What setup has to write. The file is read only when that is done, since a person may edit it
/// while setup waits.
#[derive(Default)]
pub(super) struct Edits {
    pub language: Option<String>,
    pub bot: Option<(Bot, Audience)>,
}

/// One with a fault is refused, and so never written over.
pub(super) fn load(path: &Path) -> Result<Config> {
    if path.exists() { Config::load(Some(path)) } else { Config::defaults_at(path) }
}

impl Edits {
    pub fn save(&self, path: &Path) -> Result<Config> {
        let old = load(path)?;
        let mut document: DocumentMut =
            if path.exists() { read_text(path)? } else { NEW.into() }.parse()?;
        if let Some(language) = &self.language {
            set(&mut document["language"], language, "");
        }
        if let Some((bot, audience)) = &self.bot {
            let section = &mut document[bot.service.name()];
            // An inline table can hold no comment.
            let mut table = std::mem::take(section).into_table().unwrap_or_default();
            table.set_implicit(false);
            let known = old.bot(bot.service).allow;
            let is_new = |user: &i64| known.iter().all(|(own, _)| own != user);
            set_bot(
                &mut table,
                bot,
                audience.users.iter().copied().filter(is_new).collect(),
                audience.chat,
            );
            *section = table.into();
        }
        let text = document.to_string();
        toml::from_str::<Config>(&text)
            .ok()
            .context("setup cannot edit this file: add the keys by hand")?;
        settings_file::replace(path, &text, Some(0o600))?;
        load(path)
    }
}

fn set_bot(table: &mut Table, bot: &Bot, new_users: Vec<i64>, chat: Option<i64>) {
    if let Some(token) = &bot.token {
        set(&mut table["token"], token.expose_secret(), "whoever has it can read and forge cards");
    }
    if let Some(url) = &bot.api_url {
        set(&mut table["api_url"], url.as_str(), "in place of the public service");
    }
    match &mut table["allow"] {
        Item::Value(Value::Array(users)) => users.extend(new_users),
        Item::ArrayOfTables(users) => {
            users.extend(new_users.into_iter().map(|id| Table::from_iter([("id", id)])))
        }
        none => set(none, Array::from_iter(new_users), "the user ids that may answer"),
    }
    if let Some(id) = chat {
        set(
            &mut table[if bot.service == Chat::Discord { "channel" } else { "chat" }],
            id,
            "where the cards go",
        );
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
