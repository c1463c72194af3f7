//! What to run, and what became of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use engine::model::TurnResult;
use serde::{Deserialize, Serialize};

use super::spawn::Inherited;
use super::streams::Role;
use crate::config::{Chat, Config};

/// The status of a run whose own is not known.
pub const LOST: u8 = 125;

/// What to run. It holds the caller's environment, and is deleted as soon as it has been read.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub command: Vec<OsString>,
    pub dir: OsString,
    pub env: Vec<(OsString, OsString)>,
    /// Whether it also gets what the start-up files of the shell in `SHELL` export.
    #[serde(default)]
    pub uses_login_shell: bool,
    /// In seconds, as are all times here.
    pub deadline: Option<i64>,
    pub stall: Option<i64>,
    pub report_success: bool,
    pub inherited: Inherited,
    /// The files that `panetap exec` hands over. A scheduled job has none.
    pub streams: Vec<Role>,
    pub settings: Settings,
}

/// What a run needs of the configuration. The supervisor reads no file that may have a typo.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// That of the tmux server which gets the run.
    pub socket: Option<String>,
    /// The one that gets it instead while that server is not running.
    pub spare_socket: Option<String>,
    /// The run's output must reach no chat.
    pub is_private: bool,
    /// The user's own patterns to mask, and the folder of their profiles.
    pub secrets: Vec<String>,
    pub profiles: OsString,
    pub language: String,
}

/// What the supervisor says of its run. Its text is masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: String,
    pub name: String,
    pub started_at: i64,
    pub report_success: bool,
    /// Its output is not for a chat.
    pub is_private: bool,
    /// That of its pane's first process, which passes signals on to the supervisor.
    pub pid: i32,
    /// The time of the last output before the latest stall.
    pub stalled_at: Option<i64>,
    /// What the latest stall looked like.
    pub stall: Stall,
    /// The end of the output, at a stall or at the end. For an agent, its last reply.
    pub output: String,
    pub end: Option<End>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stall {
    /// It has written nothing for as long as its `stall` allows.
    #[default]
    Silent,
    /// It waits for its terminal, and shows no question that a card could ask.
    WaitsForInput,
    /// Its agent looks idle, but nothing shows that the turn has ended.
    UncertainTurn,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: i64,
    pub status: u8,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Succeeded,
    Failed,
    /// An agent's turn has ended.
    Replied,
    /// It ended in a usage limit or an API error.
    AgentError,
    /// It ended in a refusal or an interruption.
    AgentInterrupted,
    /// The agent left before its turn was over.
    AgentExited,
    Deadline,
    /// The deadline came while it waited for an answer.
    Unanswered,
    /// A person stopped it.
    Stopped,
    /// Its pane or its tmux server was killed.
    PaneClosed,
    /// The command succeeded, but its caller has not got all of its output.
    OutputLost,
    NotStarted,
    /// Its supervisor was killed, or the machine went down.
    Lost,
}

/// What the driver of a headless agent tells the supervisor, since its screen does not.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub is_asking: bool,
    pub said: Option<TurnResult>,
}

impl Settings {
    /// For a run in `dir`.
    pub fn of(config: &Config, dir: &Path) -> Self {
        Settings {
            socket: config.sockets().into_iter().next(),
            spare_socket: config.spare_socket(),
            is_private: config.exclude().covers_folder(dir),
            secrets: config.masker().own_patterns(),
            profiles: config.profiles_folder().into(),
            language: config.language.code().into(),
        }
    }
}

impl Plan {
    /// With this process's environment, and no time limits.
    pub fn new(name: String, command: Vec<OsString>, dir: PathBuf, settings: Settings) -> Self {
        Plan {
            name,
            command,
            dir: dir.into(),
            env: std::env::vars_os().collect(),
            uses_login_shell: false,
            deadline: None,
            stall: None,
            report_success: false,
            inherited: Inherited::own(),
            streams: Vec::new(),
            settings,
        }
    }

    /// A command line from the configuration.
    pub fn for_shell(name: String, line: &str, dir: PathBuf, config: &Config) -> Self {
        let settings = Settings::of(config, &dir);
        let mut plan =
            Plan::new(name, ["/bin/sh", "-c", line].map(Into::into).into(), dir, settings);
        plan.uses_login_shell = true;
        // With a bot's token, it could read the cards, and take the taps that are meant for it.
        plan.env.retain(|(name, _)| Chat::ALL.iter().all(|chat| name != chat.token_variable()));
        plan
    }

    pub fn run(&self, id: &str, started_at: i64) -> Run {
        Run {
            id: id.to_owned(),
            name: self.name.clone(),
            started_at,
            report_success: self.report_success,
            is_private: self.settings.is_private,
            ..Run::default()
        }
    }
}

impl Cause {
    pub fn is_end_of_turn(self) -> bool {
        matches!(self, Cause::Replied | Cause::AgentError | Cause::AgentInterrupted)
    }
}

impl Run {
    /// Success is quiet unless it was asked for. An agent's reply is what its job is for.
    pub fn is_reported(&self) -> bool {
        match self.end.map(|end| end.cause) {
            None => self.stalled_at.is_some(),
            Some(Cause::Succeeded) => self.report_success,
            Some(cause) => cause != Cause::Stopped,
        }
    }

    pub fn not_started(self, error: &anyhow::Error) -> Run {
        let end = Some(End { at: self.started_at, status: LOST, cause: Cause::NotStarted });
        Run { output: format!("{error:#}"), end, ..self }
    }

    /// Why it did not start, if it did not.
    pub fn start_error(&self) -> Option<anyhow::Error> {
        self.end
            .filter(|end| end.cause == Cause::NotStarted)
            .map(|_| anyhow::anyhow!(self.output.clone()))
    }

    /// Its supervisor is gone. Unless it had ended, nobody knows how it did.
    pub fn lost(self, now: i64) -> Run {
        Run { end: self.end.or(Some(End { at: now, status: LOST, cause: Cause::Lost })), ..self }
    }
}
