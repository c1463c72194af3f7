//! Reads `app.toml`. A fault names its file, its line and its cause.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::tool::{Tool, Words};
use crate::config::{line_at, parse_toml, seconds};

pub const MANIFEST: &str = "app.toml";
/// Agents put their own words in front of a tool's name, and models' APIs allow 64 characters.
const MAX_KEY_CHARS: usize = 48;
const DEFAULT_TIMEOUT_SECONDS: i64 = 300;
const MAX_TIMEOUT_SECONDS: i64 = 3600;

pub struct App {
    pub id: String,
    pub name: Words,
    pub tools: Vec<Tool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AppKeys {
    id: String,
    name: Words,
    #[serde(default)]
    tool: Vec<ToolKeys>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolKeys {
    key: Spanned<String>,
    title: Words,
    description: Option<String>,
    input: Option<Spanned<String>>,
    output: Option<Spanned<String>>,
    command: Option<String>,
    scope: Option<String>,
    #[serde(default)]
    approval: Approval,
    #[serde(default)]
    irreversible: bool,
    timeout: Option<Spanned<String>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Approval {
    #[default]
    Ask,
    None,
}

/// `folder` is `None` for the built-in app, whose tools have no command. `schema` reads a schema by
/// the name of its file.
pub fn parse(
    text: &str,
    folder: Option<&Path>,
    mut schema: impl FnMut(&str) -> Result<Value>,
) -> Result<App> {
    let file = folder.unwrap_or(Path::new("the built-in app")).join(MANIFEST);
    let AppKeys { id, name, tool } = parse_toml(text, &file)?;
    let place = |value: &Spanned<String>| {
        format!("{}, line {}", file.display(), line_at(text, value.span().start))
    };
    let mut tools = Vec::new();
    for keys in tool {
        let key = keys.key.get_ref().trim().to_owned();
        let declared_at = place(&keys.key);
        ensure!(
            is_key(&key),
            "{declared_at}: a key is like \"deploy.staging\": it starts with a letter, and has up to {MAX_KEY_CHARS} of a-z, A-Z, 0-9, _, - and dots"
        );
        let command = keys.command.filter(|line| !line.trim().is_empty());
        ensure!(command.is_some() || folder.is_none(), "{declared_at}: {key} needs a `command`");
        let mut read = |name: Option<Spanned<String>>| {
            name.map(|name| schema(name.get_ref()).with_context(|| place(&name))).transpose()
        };
        let timeout = |own: Spanned<String>| time_limit(own.get_ref()).with_context(|| place(&own));
        tools.push(Tool {
            key,
            title: keys.title,
            description: keys.description,
            // A tool without a schema takes no arguments.
            input: read(keys.input)?.unwrap_or_else(
                || json!({ "type": "object", "properties": {}, "additionalProperties": false }),
            ),
            output: read(keys.output)?,
            scope: keys.scope,
            needs_approval: keys.approval == Approval::Ask || keys.irreversible,
            is_irreversible: keys.irreversible,
            command: command.zip(folder.map(Path::to_owned)),
            timeout_seconds: keys.timeout.map_or(Ok(DEFAULT_TIMEOUT_SECONDS), timeout)?,
            place: declared_at,
        });
    }
    Ok(App { id, name, tools })
}

pub fn is_key(key: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    key.len() <= MAX_KEY_CHARS
        && key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.split('.').all(is_part)
}

fn time_limit(text: &str) -> Result<i64> {
    let limit = seconds(text).map_err(anyhow::Error::msg)?;
    ensure!(limit <= MAX_TIMEOUT_SECONDS, "`timeout` is at most 1h: longer work is a [[job]]");
    Ok(limit)
}
