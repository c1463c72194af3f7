//! Checks that an agent will run panetap's hooks, and that they reach this bridge.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::CheckResult;
use crate::agents::hook::AgentKind;
use crate::agents::install;
use crate::config::Config;

/// The files of an administrator's settings for Claude Code, which win over the user's.
const CLAUDE_MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

pub(super) fn check(agent: AgentKind, config: Option<&Path>) -> Result<CheckResult> {
    let fix = format!("run `panetap hook install {}`", agent.name());
    let file = install::settings_file(agent)?;
    let commands = install::installed(agent).with_context(|| format!("mend {}", file.display()))?;
    let settings = read_as_agent(agent, &file).with_context(|| {
        format!(
            "{} cannot parse {}, and runs no hook from it: mend it",
            agent.name(),
            file.display()
        )
    })?;
    if commands.iter().all(Option::is_none) {
        return Ok(CheckResult::Note(format!(
            "not installed; for whole commands, rules and undo, {fix}"
        )));
    }
    for command in commands {
        let words =
            shell_words::split(&command.with_context(|| format!("some are missing: {fix}"))?)?;
        if let Some(gone) =
            words.iter().find(|word| word.starts_with('/') && !Path::new(word).exists())
        {
            anyhow::bail!("they name {gone}, which is gone: {fix}");
        }
        let theirs = words.iter().skip_while(|word| *word != "--config").nth(1).map(Path::new);
        if let [Ok(own), Ok(theirs)] = [config, theirs].map(Config::find_state_dir) {
            let theirs_shown = theirs.display();
            ensure!(
                own == theirs,
                "they report to the bridge of {theirs_shown}: {fix} with this configuration"
            );
        }
    }
    if let Some(switch) = switched_off(agent, &file, &settings) {
        anyhow::bail!("they are installed, and turned off by {switch}: remove that");
    }
    Ok(CheckResult::Fine("installed".into()))
}

/// Parses the settings as strictly as the agent does. panetap's own reader is more lenient than any
/// of the agents.
fn read_as_agent(agent: AgentKind, file: &Path) -> Result<Value> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let text = if agent == AgentKind::Claude { text.trim_start_matches('\u{feff}') } else { &text };
    if text.trim().is_empty() {
        return Ok(Value::Null);
    } else if agent != AgentKind::Gemini {
        return Ok(serde_json::from_str(text)?);
    }
    let with_comments = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    };
    Ok(jsonc_parser::parse_to_serde_value(text, &with_comments)?)
}

/// Names the setting that keeps the agent from running the hooks, and the file that holds it.
fn switched_off(agent: AgentKind, file: &Path, settings: &Value) -> Option<String> {
    let named = |key: &str, file: &Path| format!("`{key}` in {}", file.display());
    match agent {
        AgentKind::Claude if settings["disableAllHooks"] == true => {
            Some(named("disableAllHooks", file))
        }
        AgentKind::Claude => CLAUDE_MANAGED.map(Path::new).into_iter().find_map(|file| {
            let managed = read_as_agent(agent, file).ok()?;
            let keys = ["disableAllHooks", "allowManagedHooksOnly"];
            keys.into_iter().find(|key| managed[key] == true).map(|key| named(key, file))
        }),
        AgentKind::Gemini => {
            let hooks = &settings["hooksConfig"];
            let is_listed = hooks["disabled"].to_string().contains(" hook gemini");
            let key = if is_listed { "hooksConfig.disabled" } else { "hooksConfig.enabled" };
            (is_listed || hooks["enabled"] == false).then(|| named(key, file))
        }
        AgentKind::Codex => {
            let file = file.with_file_name("config.toml");
            let config: toml::Table = std::fs::read_to_string(&file).ok()?.parse().ok()?;
            let features = config.get("features")?;
            let is_off =
                |key: &&str| features.get(key).and_then(toml::Value::as_bool) == Some(false);
            let key = ["hooks", "codex_hooks"].into_iter().find(is_off)?;
            Some(named(&format!("features.{key}"), &file))
        }
    }
}
