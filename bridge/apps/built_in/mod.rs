//! The built-in app, whose tools work on notes and memory.

use anyhow::{Context, Result, bail};
use engine::notes::{Note, checked_path, memory, search};
use engine::tools::ErrorCode;
use rust_i18n::t;
use serde::Deserialize;
use serde_json::{Value, json};

use super::manifest::{self, App};
use crate::notes::Notes;
use crate::store::NoteName;

pub const REMEMBER: &str = "memory.remember";
const FOUND_NOTES: usize = 20;
const SCHEMAS: [(&str, &str); 6] = [
    ("append.json", include_str!("append.json")),
    ("create.json", include_str!("create.json")),
    ("get.json", include_str!("get.json")),
    ("memory.json", include_str!("memory.json")),
    ("search.json", include_str!("search.json")),
    ("update.json", include_str!("update.json")),
];

/// The arguments of all the tools. Each tool's schema says which of them it has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    id: Option<String>,
    path: Option<String>,
    title: Option<String>,
    body: String,
    text: String,
    query: String,
    scope: String,
    expected_version: i64,
}

pub struct Done {
    pub output: Value,
    /// A line that has been added to memory, with its note.
    pub remembered: Option<(Note, String)>,
}

pub(super) fn app() -> App {
    let schema = |name: &str| {
        let (_, text) = SCHEMAS.iter().find(|(own, _)| *own == name).context("no such schema")?;
        Ok(serde_json::from_str(text)?)
    };
    manifest::parse(include_str!("app.toml"), None, schema).expect("a valid manifest")
}

/// The input has been checked against the tool's schema.
pub async fn call(key: &str, input: &Value, notes: &Notes<'_>) -> Result<Done> {
    let Arguments { id, path, title, body, text, query, scope, expected_version } =
        Arguments::deserialize(input)
            .map_err(|cause| ErrorCode::BadRequest.saying(cause.to_string()))?;
    // Some models send an empty string for an argument that they leave out.
    let [id, path, title] = [id, path, title].map(|own| own.filter(|own| !own.is_empty()));
    let path = path.as_deref().map(checked_path).transpose()?;
    let name = (id.as_deref().map(NoteName::Id).or(path.as_deref().map(NoteName::Path)))
        .ok_or_else(|| ErrorCode::BadRequest.saying(t!("notes.needs_name")));
    let memory_path = match scope.as_str() {
        "agent" => memory::path_of(notes.writer.name()),
        _ => memory::USERS_PATH.to_owned(),
    };
    let (id, title) = (id.as_deref().unwrap_or(""), title.as_deref());
    let mut remembered = None;
    let output = match key {
        "notes.search" => {
            let found = notes.search(&query, FOUND_NOTES).await?;
            json!({ "notes": found.into_iter().map(|own| summary(own, &query)).collect::<Value>() })
        }
        "notes.get" => whole(notes.get(name?).await?),
        "notes.create" => {
            whole(notes.create(path.as_deref().unwrap_or(""), title.unwrap_or(""), body).await?)
        }
        "notes.update" => whole(notes.update(id, expected_version, title, body).await?),
        "notes.append" => whole(notes.append(name?, &text).await?),
        REMEMBER => {
            remembered = notes.remember(&memory_path, &text).await?;
            json!({ "remembered": true, "is_new": remembered.is_some(), "path": memory_path })
        }
        "memory.forget" => {
            let name = NoteName::Path(&memory_path);
            let line = notes.forget(name, |body| Ok(memory::find(body, &text)?)).await?;
            json!({ "removed": line.is_some(), "line": line })
        }
        _ => bail!("{key} is not built in"),
    };
    Ok(Done { output, remembered })
}

fn whole(note: Note) -> Value {
    let time = jiff::Timestamp::from_second(note.updated_at).unwrap_or_default();
    let mut value = json!(note);
    value["updated_at"] = time.to_string().into();
    value
}

fn summary(note: Note, query: &str) -> Value {
    let excerpt = search::excerpt(&note.body, query);
    let mut value = whole(note);
    value.as_object_mut().map(|fields| fields.remove("body"));
    value["excerpt"] = excerpt.into();
    value
}
