//! Keeps what is needed to run an `exec` job again, and nothing that may be a secret.
//!
//! Any variable may hold a secret, whatever its name. So a value is stored only if it is known to be
//! harmless, and of the other variables only the names are.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use engine::{new_key, tag};
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::folder::replace;
use super::spawn::Inherited;
use super::streams::Role;
use super::{Run, RunFolder, RunOrigin, RunPlan, RunSettings};
use crate::config::{ChatService, Config};

const FILE: &str = "repeat";
/// A shorter value is too likely to be an argument, or a part of one, by chance.
const SHORTEST_ARGUMENT: usize = 4;
const SHORTEST_PART: usize = 6;

/// These variables hold no secret.
static HARMLESS: Lazy<Regex> = Lazy::new(|| {
    let names = r"PATH|HOME|PWD|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|CRON_TZ|TMPDIR|XDG_[A-Z]+_(HOME|DIRS?)|DBUS_SESSION_BUS_ADDRESS|EDITOR|VISUAL|PAGER|MAILTO|MAILFROM";
    Regex::new(&format!("^({names})$")).expect("a valid pattern")
});
/// These describe one start by a shell, ssh, systemd or launchd, and no job depends on them.
static INCIDENTAL: Lazy<Regex> = Lazy::new(|| {
    let names = r"_|SHLVL|OLDPWD|TERM|TERM_PROGRAM(_VERSION)?|COLORTERM|LS_COLORS|TMUX(_PANE)?|SSH_(CLIENT|CONNECTION|TTY)|XDG_SESSION_[A-Z]+|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MANAGERPID(FDID)?|MEMORY_PRESSURE_[A-Z]+|TRIGGER_[A-Z_]+|XPC_[A-Z_]+|__CF_USER_TEXT_ENCODING";
    Regex::new(&format!("^({names})$")).expect("a valid pattern")
});

#[derive(Serialize, Deserialize)]
enum Stored {
    Repeat(Box<Repeat>),
    CommandHoldsSecret,
    NeedsInput,
}

#[derive(Serialize, Deserialize)]
pub struct Repeat {
    command: Vec<OsString>,
    dir: OsString,
    env: Vec<(OsString, OsString)>,
    /// The variables that the bridge had with the same values, and the others that were left out.
    shared: Vec<OsString>,
    missing: Vec<OsString>,
    bridge: String,
    has_data_output: bool,
    has_further_files: bool,
    deadline: Option<i64>,
    stall: Option<i64>,
    inherited: Inherited,
}

/// The digests of the variables that a bridge has too, and the id of that bridge's process.
#[derive(Default, Serialize, Deserialize)]
pub struct Shared {
    bridge: String,
    digests: Vec<String>,
}

/// A bridge that has been started anew may have other values under the same names.
static THIS_PROCESS: Lazy<String> = Lazy::new(new_key);

type Variable = (OsString, OsString);

/// Gives a digest by which two processes can compare a variable. It is never stored.
pub fn digest((name, value): &Variable) -> String {
    tag(&format!("{name:?}={value:?}"))
}

/// Gives those of these variables that this process could hand to a run.
pub fn shared_with(mut digests: Vec<String>) -> Shared {
    let is_token = |name: &OsStr| ChatService::ALL.iter().any(|own| name == own.token_variable());
    let own = std::env::vars_os().filter(|(name, _)| !is_token(name));
    let own: Vec<String> = own.map(|variable| digest(&variable)).collect();
    digests.retain(|digest| own.contains(digest));
    Shared { bridge: THIS_PROCESS.clone(), digests }
}

/// Gives the plan's variables whose values are not stored.
pub fn withheld(plan: &RunPlan) -> impl Iterator<Item = &Variable> {
    plan.env
        .iter()
        .filter(|own| !is_harmless(own) && !INCIDENTAL.is_match(&own.0.to_string_lossy()))
}

/// The path of a file that exists is there for anyone on this machine to see.
fn is_harmless((name, value): &Variable) -> bool {
    let (name, path) = (name.to_string_lossy(), Path::new(value));
    let is_plain =
        HARMLESS.is_match(&name) || value.is_empty() || path.is_absolute() && path.exists();
    is_plain && !INCIDENTAL.is_match(&name)
}

impl Stored {
    fn write(&self, folder: &RunFolder) -> Result<()> {
        replace(&folder.path().join(FILE), &serde_json::to_vec(self)?)
    }
}

impl Repeat {
    pub fn save(folder: &RunFolder, plan: &RunPlan, in_bridge: Shared) -> Result<()> {
        let (shared, missing): (Vec<&Variable>, Vec<&Variable>) =
            withheld(plan).partition(|own| in_bridge.digests.contains(&digest(own)));
        let names = |all: Vec<&Variable>| all.into_iter().map(|(name, _)| name.clone()).collect();
        let stored = if holds_secret(plan) {
            Stored::CommandHoldsSecret
        } else if needs_input(plan) {
            Stored::NeedsInput
        } else {
            Stored::Repeat(Box::new(Repeat {
                command: plan.command.clone(),
                dir: plan.dir.clone(),
                env: plan.env.iter().filter(|own| is_harmless(own)).cloned().collect(),
                shared: names(shared),
                missing: names(missing),
                bridge: in_bridge.bridge,
                has_data_output: plan.streams.contains(&Role::Data),
                // A shell's redirections have one digit. Higher numbers are mostly left open by
                // accident.
                has_further_files: plan
                    .streams
                    .iter()
                    .any(|role| matches!(role, Role::Other(..10))),
                deadline: plan.deadline,
                stall: plan.stall,
                inherited: plan.inherited,
            }))
        };
        stored.write(folder)
    }

    /// The error says why the run cannot be repeated at all.
    pub fn load(folder: &RunFolder, name: &str) -> Result<Repeat> {
        let json = std::fs::read(folder.path().join(FILE)).ok();
        let stored = json.and_then(|json| serde_json::from_slice(&json).ok());
        match stored.with_context(|| t!("repeat.unknown", name = name).into_owned())? {
            Stored::Repeat(repeat) => Ok(*repeat),
            Stored::CommandHoldsSecret => bail!(t!("repeat.secret", name = name).into_owned()),
            Stored::NeedsInput => bail!(t!("repeat.input", name = name).into_owned()),
        }
    }

    /// Lets the new run be repeated in its turn.
    pub fn pass_on(self, folder: &RunFolder) -> Result<()> {
        Stored::Repeat(Box::new(self)).write(folder)
    }

    /// Says in what a new run would differ from the stored one.
    pub fn differences(&self) -> Vec<String> {
        let lost = self.shared.iter().filter(|_| self.bridge != *THIS_PROCESS);
        let names: Vec<_> =
            self.missing.iter().chain(lost).map(|own| own.to_string_lossy()).collect();
        let variables =
            (!names.is_empty()).then(|| t!("repeat.variables", names = names.join(", ")));
        let output = self.has_data_output.then(|| t!("repeat.output"));
        let files = self.has_further_files.then(|| t!("repeat.files"));
        [variables, output, files].into_iter().flatten().map(String::from).collect()
    }

    pub fn plan(&self, earlier: &Run, config: &Config) -> RunPlan {
        // Data must reach no log and no chat, so it cannot go to the run's terminal.
        let without_output = ["/bin/sh", "-c", r#"exec "$@" >/dev/null"#, "sh"].map(OsString::from);
        let wrapper = without_output.into_iter().filter(|_| self.has_data_output);
        let command = wrapper.chain(self.command.clone()).collect();
        let dir = PathBuf::from(&self.dir);
        let settings = RunSettings::of(config, &dir);
        let is_shared =
            |name: &OsString| self.bridge == *THIS_PROCESS && self.shared.contains(name);
        let shared = std::env::vars_os().filter(|(name, _)| is_shared(name));
        RunPlan {
            env: self.env.iter().cloned().chain(shared).collect(),
            deadline: self.deadline,
            stall: self.stall,
            report_success: earlier.report_success,
            inherited: self.inherited,
            origin: RunOrigin {
                unnamed: earlier.origin.unnamed.clone(),
                is_by_hand: true,
                is_unfaithful: !self.differences().is_empty(),
                ..RunOrigin::default()
            },
            ..RunPlan::new(earlier.name.clone(), command, dir, settings)
        }
    }
}

/// Gives whether the command reads what its caller feeds it, as through a pipe or `<(command)`.
fn needs_input(plan: &RunPlan) -> bool {
    let names_open_file = |argument: &OsString| {
        ["/dev/fd/", "/proc/self/fd/"].iter().any(|own| argument.to_string_lossy().contains(own))
    };
    plan.streams.contains(&Role::Input) || plan.command.iter().any(names_open_file)
}

/// The caller's shell may have put a secret of its environment into an argument.
fn holds_secret(plan: &RunPlan) -> bool {
    let line = plan.command.join(OsStr::new(" "));
    let has_value = |(_, value): &Variable| match value.len() {
        ..SHORTEST_ARGUMENT => false,
        SHORTEST_ARGUMENT..SHORTEST_PART => plan.command[1..].contains(value),
        length => line.as_bytes().windows(length).any(|part| part == value.as_bytes()),
    };
    withheld(plan).any(has_value)
        || !plan.settings.masker().find(&line.to_string_lossy()).is_empty()
}
