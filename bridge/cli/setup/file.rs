//! Edits the configuration file, and keeps all else in it.

use std::path::Path;

use anyhow::{Context, Result};
use bots::{Audience, UserId};
use secrecy::ExposeSecret;
use toml_edit::{Array, Decor, DocumentMut, Item, RawString, Table, Value, value};

use crate::config::{Bot, ChatService, Config, read_text};
use crate::user_file;

const NEW_FILE: &str = r#"# panetap's configuration. A running bridge takes up each change; `panetap doctor` checks it.

language = "en" # of the cards and the page: "en" or "ko"

[sessions]
roots = [] # where /new may start agents, as in ["~/src"]

[exclude]
folders = [] # panes in these are never read, as in ["~/private"]
"#;

/// The changes that setup has to write. The file is read only when they are saved, since a person
/// may edit it while setup waits.
#[derive(Default)]
pub(super) struct Edits {
    pub language: Option<String>,
    /// These are added to the roots that the file has.
    pub roots: Vec<String>,
    pub bot: Option<(Bot, Audience)>,
    /// The name of a tunnel to the page, and the port to listen on if the file names none.
    pub tunnel: Option<(String, Option<u16>)>,
}

/// Loads the configuration, or the defaults if there is no file. A file with a fault is refused, so
/// it is never overwritten.
pub(super) fn load(path: &Path) -> Result<Config> {
    if path.exists() { Config::load(Some(path)) } else { Config::defaults_at(path) }
}

impl Edits {
    pub fn save(&self, path: &Path) -> Result<Config> {
        let old = load(path)?;
        let mut document: DocumentMut =
            if path.exists() { read_text(path)? } else { NEW_FILE.into() }.parse()?;
        if let Some(language) = &self.language {
            set(&mut document["language"], language, "");
        }
        if !self.roots.is_empty() {
            add_to_list(section(&mut document, "sessions"), "roots", &self.roots)?;
        }
        if let Some((host, port)) = &self.tunnel {
            let web = section(&mut document, "web");
            add_to_list(web, "hosts", std::slice::from_ref(host))?;
            port.inspect(|port| set(&mut web["listen"], format!("127.0.0.1:{port}"), ""));
        }
        if let Some((bot, audience)) = &self.bot {
            let known = old.bot(bot.service).allow;
            let is_new = |user: &&UserId| known.iter().all(|(own, _)| own != *user);
            // The configuration writes the ids of both services as numbers.
            let new_users = audience.users.iter().filter(is_new).map(|user| user.0.parse());
            let chat = audience.chat.as_ref().map(|chat| chat.0.parse()).transpose()?;
            let table = section(&mut document, bot.service.name());
            set_bot(table, bot, new_users.collect::<Result<_, _>>()?, chat);
        }
        let text = document.to_string();
        toml::from_str::<Config>(&text)
            .ok()
            .context("setup cannot edit this file: add the keys by hand")?;
        user_file::replace(path, &text, Some(0o600))?;
        load(path)
    }
}

fn add_to_list(table: &mut Table, key: &str, texts: &[String]) -> Result<()> {
    let list = table.entry(key).or_insert(value(Array::new()));
    let list = list.as_array_mut().with_context(|| format!("`{key}` is not a list"))?;
    for text in texts {
        if list.iter().all(|known| known.as_str() != Some(text)) {
            list.push(text);
        }
    }
    Ok(())
}

/// Gives the section as a table with a header, since an inline table can hold no comment.
fn section<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut Table {
    if !document.get(name).is_some_and(Item::is_table) {
        let (key, old) = document.remove_entry(name).unwrap_or((name.into(), Item::None));
        let beside = text(old.as_value().and_then(|old| old.decor().suffix()));
        // The comments at the end of the file belong to the table before this new one.
        let above = text(Some(document.trailing())) + "\n" + &text(key.leaf_decor().prefix());
        let mut table = old.into_table().unwrap_or_default();
        *table.decor_mut() = Decor::new(above, beside);
        table.set_position(isize::MAX);
        document.set_trailing("");
        document.insert(name, table.into());
    }
    let table = document[name].as_table_mut().expect("it has just been made one");
    table.set_implicit(false);
    table
}

/// Appends a user. If each user has a line of its own, a comment after the last one stays on that
/// line.
fn add_user(users: &mut Array, id: i64) {
    let mut trailing = text(Some(users.trailing()));
    if let Some(last) = users.iter_mut().last() {
        trailing.insert_str(0, &text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    match trailing.rsplit_once('\n') {
        Some((comments, indent)) => {
            users.push_formatted(Value::from(id).decorated(format!("{comments}\n{indent}  "), ""));
            users.set_trailing(format!("\n{indent}"));
        }
        None => users.push(id),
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
        Item::Value(Value::Array(users)) => {
            new_users.into_iter().for_each(|id| add_user(users, id))
        }
        Item::ArrayOfTables(users) => {
            users.extend(new_users.into_iter().map(|id| Table::from_iter([("id", id)])))
        }
        none => set(none, Array::from_iter(new_users), "the user ids that may answer"),
    }
    if let Some(id) = chat {
        set(
            &mut table[if bot.service == ChatService::Discord { "channel" } else { "chat" }],
            id,
            "where the cards go",
        );
    }
}

/// Sets a value. Only a new key gets `comment`: an existing key keeps its own.
fn set(item: &mut Item, new: impl Into<Value>, comment: &str) {
    let mut new = new.into();
    match item.as_value() {
        Some(old) => *new.decor_mut() = old.decor().clone(),
        None if !comment.is_empty() => new.decor_mut().set_suffix(format!(" # {comment}")),
        None => {}
    }
    *item = value(new);
}

fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or("").to_owned()
}
