//! Puts panetap's MCP server into an agent's settings, or takes it out. The rest of the file stays
//! as it is, comments included.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::hook::AgentKind;
use super::install::{settings_file, variable};
use crate::processes::Details;

const SERVER: &str = "panetap";
/// A call waits for a person, and most agents would give up after a minute.
const TIMEOUT_SECONDS: i64 = 24 * 3600;

/// An agent that can use an MCP server.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum McpClient {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Qwen,
    Copilot,
    Crush,
}

use McpClient::*;

/// Each agent has the name of its command, and the name of its profile.
const NAMES: [(McpClient, &str, &str); 7] = [
    (Claude, "claude", "Claude Code"),
    (Codex, "codex", "Codex"),
    (Gemini, "gemini", "Gemini CLI"),
    (Opencode, "opencode", "opencode"),
    (Qwen, "qwen", "Qwen Code"),
    (Copilot, "copilot", "GitHub Copilot"),
    (Crush, "crush", "Crush"),
];

impl McpClient {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn of_title(title: &str) -> Option<Self> {
        NAMES.iter().find(|(.., own)| *own == title).map(|(client, ..)| *client)
    }

    pub fn of_process(process: &Details) -> Option<Self> {
        NAMES.iter().find(|(_, name, _)| process.is_named(name)).map(|(client, ..)| *client)
    }

    /// Whether the agent gives its model a server's `instructions`. Gemini CLI does so only if the
    /// server is up before its first conversation.
    pub fn reads_instructions(self) -> bool {
        !matches!(self, Gemini | Qwen | Copilot)
    }

    /// Gives the agents that have a settings folder.
    pub fn present() -> Vec<Self> {
        let is_there = |client: &McpClient| client.folder().is_ok_and(|folder| folder.is_dir());
        NAMES.into_iter().map(|(client, ..)| client).filter(is_there).collect()
    }

    fn folder(self) -> Result<PathBuf> {
        let home = etcetera::home_dir().context("there is no home folder: set HOME")?;
        let beside_hooks = |agent| Ok(settings_file(agent)?.with_file_name(""));
        match self {
            Claude => beside_hooks(AgentKind::Claude),
            Codex => beside_hooks(AgentKind::Codex),
            Gemini => beside_hooks(AgentKind::Gemini),
            Opencode | Crush => {
                Ok(variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join(self.name()))
            }
            Qwen => Ok(home.join(".qwen")),
            Copilot => Ok(variable("COPILOT_HOME").unwrap_or(home.join(".copilot"))),
        }
    }

    pub fn file(self) -> Result<PathBuf> {
        let folder = self.folder()?;
        Ok(folder.join(match self {
            Claude if variable("CLAUDE_CONFIG_DIR").is_none() => {
                return Ok(folder.with_file_name(".claude.json"));
            }
            Claude => ".claude.json",
            Codex => "config.toml",
            Gemini | Qwen => "settings.json",
            Opencode if folder.join("opencode.jsonc").exists() => "opencode.jsonc",
            Opencode => "opencode.json",
            Copilot => "mcp-config.json",
            Crush => "crush.json",
        }))
    }

    /// Adds a server that runs these words, or removes it if there are none. Gives whether the file
    /// has changed. An entry that is there keeps its other keys, and its own `--tools`.
    pub fn set_server(self, file: &Path, words: Option<&[String]>) -> Result<bool> {
        crate::user_file::edit(file, |text| match self {
            Codex => edit_toml(text, words),
            _ => self.edit_json(text, words),
        })
    }

    fn edit_json(self, text: &str, words: Option<&[String]>) -> Result<String> {
        let table = if matches!(self, Opencode | Crush) { "mcp" } else { "mcpServers" };
        let root = CstRootNode::parse(text, &ParseOptions::default())?;
        let old = root.object_value().and_then(|own| own.object_value(table)?.get(SERVER));
        let Some(words) = words else {
            old.into_iter().for_each(|entry| entry.remove());
            return Ok(root.to_string());
        };
        let old = old.and_then(|entry| entry.to_serde_value()).unwrap_or_default();
        let old_words = old[if self == Opencode { "command" } else { "args" }].as_array();
        let words =
            keeping_limits(words, old_words.into_iter().flatten().filter_map(|own| own.as_str()));
        let (program, arguments) =
            (CstInputValue::from(words[0].clone()), CstInputValue::from(words[1..].to_vec()));
        let command = match self {
            Opencode => vec![("command", words.into())],
            _ => vec![("command", program), ("args", arguments)],
        };
        let millis = CstInputValue::from(TIMEOUT_SECONDS * 1000);
        let defaults = match self {
            Claude | Codex | Crush => vec![("type", json!("stdio"))],
            // Their own dialog would be a second question, which no hook can answer.
            Gemini | Qwen => vec![("timeout", millis), ("trust", json!(true))],
            Opencode => vec![("type", json!("local")), ("timeout", millis)],
            Copilot => vec![("type", json!("local")), ("timeout", millis), ("tools", json!(["*"]))],
        };
        let settings = root.object_value_or_create().context("it does not hold a JSON object")?;
        let entry = (settings.object_value_or_create(table))
            .and_then(|servers| servers.object_value_or_create(SERVER))
            .with_context(|| format!("its `{table}` is not an object of objects"))?;
        let missing = defaults.into_iter().filter(|(name, _)| old.get(name).is_none());
        for (name, value) in command.into_iter().chain(missing) {
            match entry.get(name) {
                Some(own) => own.set_value(value),
                None => _ = entry.append(name, value),
            }
        }
        Ok(root.to_string())
    }
}

fn edit_toml(text: &str, words: Option<&[String]>) -> Result<String> {
    use toml_edit::{Array, DocumentMut, Item, Table, value};
    let mut settings: DocumentMut = text.parse()?;
    let Some(words) = words else {
        settings.get_mut("mcp_servers").and_then(|own| own.as_table_like_mut()?.remove(SERVER));
        return Ok(settings.to_string());
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = settings.entry("mcp_servers").or_insert(implicit.into()).as_table_like_mut();
    let entry = servers
        .and_then(|own| own.entry(SERVER).or_insert(Item::Table(Table::new())).as_table_like_mut())
        .context("its `mcp_servers` is not a table of tables")?;
    let old_words = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    let words = keeping_limits(words, old_words.filter_map(|own| own.as_str()));
    entry.insert("command", value(&words[0]));
    entry.insert("args", value(Array::from_iter(&words[1..])));
    // Codex gives a server only the variables that are named.
    let passed = ["TMUX", "TMUX_PANE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "PANETAP_CONFIG"];
    entry.entry("env_vars").or_insert(value(Array::from_iter(passed)));
    // Otherwise its model is given only the first line of the server's instructions, and no tool.
    entry.entry("omit_tools_from").or_insert(value(Array::from_iter(["deferred"])));
    entry.entry("tool_timeout_sec").or_insert(value(TIMEOUT_SECONDS));
    entry.entry("default_tools_approval_mode").or_insert(value("approve"));
    Ok(settings.to_string())
}

/// Registering again must not give an agent more tools than it had.
fn keeping_limits<'a>(words: &[String], old: impl Iterator<Item = &'a str>) -> Vec<String> {
    let old: Vec<&str> = old.collect();
    let is_limit = |at: &usize| {
        old[*at].starts_with("--tools") || at.checked_sub(1).is_some_and(|at| old[at] == "--tools")
    };
    let limits = (0..old.len()).filter(is_limit).map(|at| old[at].to_owned());
    words.iter().cloned().chain(limits).collect()
}
