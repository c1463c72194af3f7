//! This module reads `[[job]]`. An error names the job, which says more than a line number would.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::schedule::Schedule;
use super::sessions::Protocol;
use super::values::{ConfigPath, seconds};
use crate::programs;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JobKeys {
    pub name: String,
    schedule: String,
    command: Option<String>,
    /// The goal of a pipeline that the job starts, in place of a command.
    focus: Option<String>,
    protocol: Option<Protocol>,
    prompt: Option<String>,
    timezone: Option<String>,
    dir: Option<String>,
    deadline: Option<toml::Value>,
    stall: Option<toml::Value>,
    #[serde(default)]
    catch_up: bool,
    #[serde(default)]
    report_success: bool,
    worktree: Option<bool>,
    pub tools: Option<Vec<String>>,
}

pub struct Job {
    pub name: String,
    pub pattern: String,
    pub schedule: Schedule,
    pub command: String,
    /// The protocol and the prompt, if the command is a headless agent.
    pub headless: Option<(Protocol, String)>,
    pub dir: PathBuf,
    /// How long a run may take, in seconds. `stall` is in seconds too.
    pub deadline: Option<i64>,
    pub stall: Option<i64>,
    pub catch_up: bool,
    pub report_success: bool,
    /// True if the job gets a worktree while a turn holds its checkout.
    pub may_move: bool,
}

impl JobKeys {
    /// A relative `dir` starts at `base`. `file` is the configuration file.
    pub fn check(&self, base: &Path, file: &Path) -> Result<Job> {
        let command = match (&self.command, &self.focus) {
            (Some(command), None) => command.clone(),
            (None, Some(goal)) if !goal.trim().is_empty() && self.protocol.is_none() => {
                let (binary, file) = (programs::own_binary()?, file.to_string_lossy());
                shell_words::join([
                    &binary.to_string_lossy(),
                    "--config",
                    &file,
                    "focus",
                    "start",
                    "--",
                    goal,
                ])
            }
            _ => bail!("it needs either a `command`, or a goal in `focus` and no `protocol`"),
        };
        if self.focus.is_some() && self.tools.is_some() {
            bail!("a pipeline's agents are limited by the `tools` of their own [[agent]]");
        }
        if self.name.trim().is_empty() || command.trim().is_empty() {
            bail!("`name` and `command` must not be empty");
        }
        let prompt = self.prompt.as_ref().filter(|prompt| !prompt.trim().is_empty());
        let headless = match (self.protocol, prompt) {
            (Some(protocol), Some(prompt)) => Some((protocol, prompt.clone())),
            (None, None) => None,
            _ => bail!("a headless agent needs both `protocol` and `prompt`"),
        };
        let zone = match self.timezone.as_deref().map(str::trim) {
            Some(name) => TimeZone::get(name)
                .map_err(|_| anyhow!("unknown timezone {name:?}: use a name such as Asia/Seoul"))?,
            None => TimeZone::system(),
        };
        let schedule = Schedule::new(&self.schedule, zone);
        let schedule = schedule.map_err(|cause| {
            anyhow!(
                "the schedule {:?} is not one such as \"0 3 * * *\" or \"@daily\": {cause}",
                self.schedule
            )
        })?;
        let dir = ConfigPath::try_from(self.dir.clone().unwrap_or_else(|| "~".into()));
        let dir = base.join(dir.map_err(|cause| anyhow!("`dir`: {cause}"))?.0);
        if !dir.is_dir() {
            bail!("the folder {} (`dir`) does not exist", dir.display());
        }
        let duration = |key: &str, value: &Option<toml::Value>| {
            let parsed = value.as_ref().map(|value| seconds(value.as_str().unwrap_or("")));
            parsed.transpose().map_err(|cause| anyhow!("`{key}`: {cause}"))
        };
        Ok(Job {
            name: self.name.trim().to_owned(),
            pattern: self.schedule.trim().to_owned(),
            schedule,
            command,
            headless,
            dir,
            deadline: duration("deadline", &self.deadline)?,
            stall: duration("stall", &self.stall)?,
            catch_up: self.catch_up,
            report_success: self.report_success,
            may_move: self.worktree != Some(false) && self.focus.is_none(),
        })
    }
}
