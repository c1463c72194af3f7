//! These types describe what to run, and how the run went.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use engine::model::TurnResult;
use engine::secrets::Masker;
use engine::tag;
use once_cell::sync::Lazy;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::spawn::Inherited;
use super::streams::Role;
use crate::config::{ChatService, Config};

/// The exit status that a run gets when its real status is not known.
pub const LOST_STATUS: u8 = 125;
/// `EX_TEMPFAIL` of sysexits.h: the same call may work later.
const OVERLAP_STATUS: u8 = 75;

/// What to run. It holds the caller's environment, and is deleted as soon as it has been read.
#[derive(Serialize, Deserialize)]
pub struct RunPlan {
    pub name: String,
    pub command: Vec<OsString>,
    pub dir: OsString,
    pub env: Vec<(OsString, OsString)>,
    /// Whether the command also gets what the start-up files of the shell in `SHELL` export.
    #[serde(default)]
    pub uses_login_shell: bool,
    /// How long the run may take, in seconds. All times in this file are in seconds.
    pub deadline: Option<i64>,
    pub stall: Option<i64>,
    pub report_success: bool,
    pub origin: RunOrigin,
    pub inherited: Inherited,
    /// The files that `panetap exec` hands over. A scheduled job has none.
    pub streams: Vec<Role>,
    pub settings: RunSettings,
}

/// Which job a run belongs to, and how it has come about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOrigin {
    /// What tells the job from others, if it was given no name and only goes by its program's.
    pub unnamed: Option<String>,
    /// When the next run is expected: a duration or a schedule, and that schedule's time zone.
    pub expect: Option<String>,
    pub timezone: Option<String>,
    /// A person has started it through the bridge.
    pub is_by_hand: bool,
    /// It repeats a run of `exec`, without all that this run had.
    pub is_unfaithful: bool,
}

/// What a run needs of the configuration. The supervisor reads no file that may have a typo.
#[derive(Serialize, Deserialize)]
pub struct RunSettings {
    /// The socket of the tmux server which gets the run.
    pub socket: Option<String>,
    /// The socket of the server that gets the run while the first is not running.
    pub spare_socket: Option<String>,
    /// True if the run's output must reach no chat.
    pub is_private: bool,
    /// The user's own patterns for text that must be masked.
    pub secrets: Vec<String>,
    /// The folder of the user's own profiles.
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
    pub origin: RunOrigin,
    /// True if the run's output must reach no chat.
    pub is_private: bool,
    /// True if its standard output goes to a file or a pipe of its own, and so into no log.
    pub has_data: bool,
    /// The id of the pane's first process, which passes signals on to the supervisor.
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
    /// The command has written nothing for as long as its `stall` allows.
    #[default]
    Silent,
    /// The command waits for its terminal, and shows no question that a card could ask.
    WaitsForInput,
    /// The agent looks idle, but nothing shows that the turn has ended.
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
    /// The agent's turn ended in a usage limit or an API error.
    AgentError,
    /// The agent's turn ended in a refusal or an interruption.
    AgentInterrupted,
    /// The agent left before its turn was over.
    AgentExited,
    Deadline,
    /// The deadline came while the run waited for an answer.
    Unanswered,
    /// A person stopped the run.
    Stopped,
    /// The run's pane or its tmux server was killed.
    PaneClosed,
    /// The command succeeded, but its caller has not got all of its output.
    OutputLost,
    NotStarted,
    /// `exec --no-overlap` has not started it, because the job's last run was still going.
    Overlapped,
    /// The supervisor was killed, or the machine went down.
    Lost,
}

/// What the driver of a headless agent tells the supervisor, since its screen does not.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub is_asking: bool,
    pub said: Option<TurnResult>,
}

impl RunSettings {
    /// Gives the settings for a run in `dir`.
    pub fn of(config: &Config, dir: &Path) -> Self {
        RunSettings {
            socket: config.sockets().into_iter().next(),
            spare_socket: config.spare_socket(),
            is_private: config.exclude().covers_folder(dir),
            secrets: config.masker().own_patterns(),
            profiles: config.profiles_folder().into(),
            language: config.language.code().into(),
        }
    }

    pub fn masker(&self) -> Masker {
        Masker::new(self.secrets.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect())
    }
}

impl RunPlan {
    /// Makes a plan with this process's environment, and no time limits.
    pub fn new(name: String, command: Vec<OsString>, dir: PathBuf, settings: RunSettings) -> Self {
        RunPlan {
            name,
            command,
            dir: dir.into(),
            env: std::env::vars_os().collect(),
            uses_login_shell: false,
            deadline: None,
            stall: None,
            report_success: false,
            origin: RunOrigin::default(),
            inherited: Inherited::own(),
            streams: Vec::new(),
            settings,
        }
    }

    /// Makes a plan for a shell command line from the configuration.
    pub fn for_shell(name: String, line: &str, dir: PathBuf, config: &Config) -> Self {
        let settings = RunSettings::of(config, &dir);
        let mut plan =
            RunPlan::new(name, ["/bin/sh", "-c", line].map(Into::into).into(), dir, settings);
        plan.uses_login_shell = true;
        // With a bot's token, the command could read the cards, and take the taps that are meant
        // for it.
        plan.env
            .retain(|(name, _)| ChatService::ALL.iter().all(|chat| name != chat.token_variable()));
        plan
    }

    pub fn run(&self, id: &str, started_at: i64) -> Run {
        Run {
            id: id.to_owned(),
            name: self.name.clone(),
            started_at,
            report_success: self.report_success,
            origin: self.origin.clone(),
            is_private: self.settings.is_private,
            has_data: self.streams.contains(&Role::Data),
            ..Run::default()
        }
    }
}

impl Cause {
    pub fn is_end_of_turn(self) -> bool {
        matches!(self, Cause::Replied | Cause::AgentError | Cause::AgentInterrupted)
    }
}

impl RunOrigin {
    /// Gives what tells one unnamed job from another. Many are `sh` or `python3`, so their
    /// arguments and folders count, apart from any date or time in them.
    pub fn digest(command: &[OsString], dir: &Path) -> String {
        static TIME: Lazy<Regex> = Lazy::new(|| {
            Regex::new(r"\d{6,}|\d+([-/:_T]\d+)+|\d{4}\.\d\d\.\d\d|\d\d\.\d\d\.\d{4}")
                .expect("a valid pattern")
        });
        tag(&TIME.replace_all(&format!("{command:?} {dir:?}"), ""))
    }
}

impl Run {
    /// Gives the key of the run's job, which is its name if it has one of its own.
    pub fn job(&self) -> &str {
        self.origin.unnamed.as_ref().unwrap_or(&self.name)
    }

    /// Success is quiet unless it was asked for. An agent's reply is what its job is for.
    pub fn is_reported(&self) -> bool {
        match self.end.map(|end| end.cause) {
            None => self.stalled_at.is_some(),
            Some(Cause::Succeeded) => self.report_success,
            Some(cause) => cause != Cause::Stopped,
        }
    }

    pub fn not_started(self, error: &anyhow::Error) -> Run {
        let end = Some(End { at: self.started_at, status: LOST_STATUS, cause: Cause::NotStarted });
        Run { output: format!("{error:#}"), end, ..self }
    }

    pub fn overlapped(self) -> Run {
        let end = End { at: self.started_at, status: OVERLAP_STATUS, cause: Cause::Overlapped };
        Run { end: Some(end), ..self }
    }

    /// Gives the error of a run that did not start.
    pub fn start_error(&self) -> Option<anyhow::Error> {
        self.end
            .filter(|end| end.cause == Cause::NotStarted)
            .map(|_| anyhow::anyhow!(self.output.clone()))
    }

    /// Marks a run whose supervisor is gone as lost, unless it had already ended.
    pub fn lost(self, now: i64) -> Run {
        Run {
            end: self.end.or(Some(End { at: now, status: LOST_STATUS, cause: Cause::Lost })),
            ..self
        }
    }
}
