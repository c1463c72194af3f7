//! `panetap hook` installs or removes the agents' hooks, or acts as one.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::agents::hook::{self, AgentKind};
use crate::agents::install::{present, set_hooks, settings_file};
use crate::config::Config;
use crate::programs::own_binary;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Add the hooks to these agents' settings [default: each agent that has a settings folder]
    Install { agents: Vec<AgentKind> },
    /// Remove the hooks from these agents' settings
    Uninstall { agents: Vec<AgentKind> },
    /// Report an event to panetap (Claude Code runs this, not you)
    Claude,
    /// Report an event to panetap (Codex runs this, not you)
    Codex,
    /// Report an event to panetap (Gemini CLI runs this, not you)
    Gemini,
}

pub async fn run(verb: Verb, config: Option<&Path>) -> Result<String> {
    let agent = match verb {
        Verb::Install { agents } => return change(agents, true, config),
        Verb::Uninstall { agents } => return change(agents, false, None),
        Verb::Claude => AgentKind::Claude,
        Verb::Codex => AgentKind::Codex,
        Verb::Gemini => AgentKind::Gemini,
    };
    let decision = async { hook::run(agent, Config::find_state_dir(config)?).await }.await;
    // A hook never fails, because an agent takes some failing exit statuses for a refusal.
    let decision =
        decision.inspect_err(|error| eprintln!("panetap: {error:#}")).unwrap_or_default();
    Ok(decision.map(|decision| format!("{decision}\n")).unwrap_or_default())
}

pub(super) fn change(
    mut agents: Vec<AgentKind>,
    is_wanted: bool,
    config: Option<&Path>,
) -> Result<String> {
    if agents.is_empty() {
        agents = present();
        ensure!(
            !agents.is_empty(),
            "no agent has a settings folder yet: name one, as in `panetap hook install claude`"
        );
    }
    let mut report = String::new();
    for agent in agents {
        let words = own_command(&["hook", agent.name()], config)?;
        let file = settings_file(agent)?;
        let command = is_wanted.then(|| shell_words::join(words));
        let has_changed = set_hooks(agent, &file, command.as_deref())
            .with_context(|| format!("{report}{} is left as it was", file.display()))?;
        let outcome = match (is_wanted, has_changed) {
            (true, true) if agent == AgentKind::Codex => {
                "installed; Codex asks you to trust them when it next starts"
            }
            (true, true) => "installed, for the sessions that start from now on",
            (true, false) => "already installed",
            (false, true) => "removed",
            (false, false) => "not there",
        };
        writeln!(report, "{}: hooks {outcome}.", file.display())?;
    }
    Ok(report)
}

/// Gives the words with which an agent runs a command of panetap, under the same configuration.
pub(super) fn own_command(arguments: &[&str], config: Option<&Path>) -> Result<Vec<String>> {
    let mut words = vec![own_binary()?.to_string_lossy().into_owned()];
    words.extend(arguments.iter().map(|word| word.to_string()));
    if config.is_some() {
        let file = Config::load(config)?.file;
        words.extend(["--config".into(), file.to_string_lossy().into_owned()]);
    }
    Ok(words)
}
