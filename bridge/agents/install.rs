//! Puts panetap's hooks into an agent's settings, or takes them out. The rest of the file stays as
//! it is, comments included.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstRootNode};
use jsonc_parser::json;

use super::hook::AgentKind;
use crate::user_file::{self, BOM};

/// The timeout of Claude Code's permission hook, which waits for a person.
const PERMISSION_TIMEOUT_SECONDS: u64 = 24 * 3600;
const HOOK_TIMEOUT_SECONDS: u64 = 30;

pub fn settings_file(agent: AgentKind) -> Result<PathBuf> {
    let home = etcetera::home_dir().context("there is no home folder: set HOME")?;
    Ok(match agent {
        AgentKind::Claude => {
            variable("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")).join("settings.json")
        }
        AgentKind::Codex => {
            variable("CODEX_HOME").unwrap_or(home.join(".codex")).join("hooks.json")
        }
        AgentKind::Gemini => {
            variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json")
        }
    })
}

/// Installs hooks that run `command`, or removes them if it is `None`. Gives whether the file has
/// changed.
pub fn set_hooks(agent: AgentKind, file: &Path, command: Option<&str>) -> Result<bool> {
    user_file::edit(file, |text| edited(text, agent, command))
}

/// Gives the path in a variable of the environment, unless that is empty.
pub(super) fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Gives the command of panetap's hook, if there is one, for each event that should have one.
pub fn installed(agent: AgentKind) -> Result<Vec<Option<String>>> {
    let text = std::fs::read_to_string(settings_file(agent)?).unwrap_or_default();
    let root = CstRootNode::parse(text.trim_start_matches(BOM), &ParseOptions::default())?;
    let command = |event: &&str| {
        Some(own_hooks(&root.object_value()?.object_value("hooks")?.array_value(event)?).pop()?.2)
    };
    Ok(agent.events().iter().map(command).collect())
}

/// Gives the agents that have a settings folder.
pub fn present() -> Vec<AgentKind> {
    let is_there = |agent: &AgentKind| {
        settings_file(*agent).is_ok_and(|file| file.parent().is_some_and(Path::is_dir))
    };
    [AgentKind::Claude, AgentKind::Codex, AgentKind::Gemini].into_iter().filter(is_there).collect()
}

fn edited(text: &str, agent: AgentKind, command: Option<&str>) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let Some(command) = command else {
        if let Some(settings) = root.object_value()
            && let Some(events) = settings.object_value("hooks")
        {
            remove_own(&events, |_, _| false);
            if is_bare(events.children()) && root.to_string() != text {
                settings.get("hooks").into_iter().for_each(|hooks| hooks.remove());
            }
        }
        return Ok(root.to_string());
    };
    let settings = root.object_value_or_create().context("it does not hold a JSON object")?;
    let events =
        settings.object_value_or_create("hooks").context("its `hooks` is not an object")?;
    remove_own(&events, |event, own| own == command && agent.events().contains(&event));
    for event in agent.events() {
        let groups = events
            .array_value_or_create(event)
            .with_context(|| format!("its `hooks.{event}` is not a list"))?;
        let seconds = if (agent, *event) == (AgentKind::Claude, "PermissionRequest") {
            PERMISSION_TIMEOUT_SECONDS
        } else {
            HOOK_TIMEOUT_SECONDS
        };
        let timeout = if agent == AgentKind::Gemini { seconds * 1000 } else { seconds };
        if own_hooks(&groups).is_empty() {
            groups.append(
                json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }),
            );
        }
    }
    Ok(root.to_string())
}

/// Removes panetap's hooks unless `is_kept` accepts their event and command. It also removes the
/// groups and events that this leaves empty.
fn remove_own(events: &CstObject, is_kept: impl Fn(&str, &str) -> bool) {
    for event in events.properties() {
        let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else {
            continue;
        };
        let mut unwanted = own_hooks(&groups);
        unwanted.retain(|(.., command)| !is_kept(&name, command));
        for (group, hook, _) in &unwanted {
            hook.clone().remove();
            if group.array_value("hooks").is_some_and(|hooks| is_bare(hooks.children())) {
                group.clone().remove();
            }
        }
        if !unwanted.is_empty() && is_bare(groups.children()) {
            event.remove();
        }
    }
}

/// Tells whether a list or an object holds nothing, not even a comment.
fn is_bare(children: Vec<CstNode>) -> bool {
    children.iter().all(|child| !child.is_comment() && (child.is_trivia() || child.is_token()))
}

/// Gives the group, the entry and the command of each of panetap's hooks, wherever the binary was
/// when the hook was installed.
fn own_hooks(groups: &CstArray) -> Vec<(CstObject, CstObject, String)> {
    let objects = |list: &CstArray| list.elements().into_iter().filter_map(|node| node.as_object());
    let mut found = Vec::new();
    for group in objects(groups) {
        for hook in group.array_value("hooks").iter().flat_map(objects) {
            let command = hook
                .to_serde_value()
                .and_then(|hook| hook["command"].as_str().map(str::to_owned))
                .unwrap_or_default();
            if let Ok([program, verb, ..]) = shell_words::split(&command).as_deref()
                && Path::new(program)
                    .file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with("panetap"))
                && verb == "hook"
            {
                found.push((group.clone(), hook, command));
            }
        }
    }
    found
}
