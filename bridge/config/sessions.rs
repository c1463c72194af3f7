//! `[sessions]` and `[[agent]]` say what `/new` may start, and where.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::values::{ConfigPath, Pause, Word};
use super::{Config, resolve};

const DEFAULT_GRACE: Duration = Duration::from_secs(10);
/// These agents are offered where they are on PATH, unless the configuration lists its own.
const KNOWN_AGENTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Claude,
    Acp,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sessions {
    roots: Vec<ConfigPath>,
    grace: Option<Pause>,
    progress: Option<bool>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    name: Word,
    command: Option<String>,
    pub protocol: Option<Protocol>,
    pub(super) tools: Option<Vec<String>>,
}

impl AgentConfig {
    pub fn name(&self) -> &str {
        &self.name.0
    }

    pub fn command(&self) -> &str {
        self.command.as_deref().unwrap_or(self.name())
    }
}

impl Config {
    pub fn grace(&self) -> Duration {
        self.sessions.grace.map_or(DEFAULT_GRACE, |grace| grace.0)
    }

    pub fn shows_progress(&self) -> bool {
        self.sessions.progress != Some(false)
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.sessions.roots.iter().map(|root| resolve(&self.folder.join(&root.0))).collect()
    }

    pub fn agents(&self) -> Vec<AgentConfig> {
        if !self.agent.is_empty() {
            return self.agent.clone();
        }
        KNOWN_AGENTS
            .into_iter()
            .filter(|name| crate::programs::find(name).is_some())
            .map(|name| AgentConfig {
                name: Word(name.into()),
                command: None,
                protocol: None,
                tools: None,
            })
            .collect()
    }
}
