//! Runs programs in a pipeline's worktree, with the variables of the user's login shell.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Result, bail};
use engine::model::pipeline::{Failure, Workplace};
use tokio::process::Command;

use crate::child::{self, Ended, Terms};

const TOOL_TIMEOUT: Duration = Duration::from_secs(120);
const TOOL_BYTES: usize = 8_000_000;
const OUTPUT_BYTES: usize = 16_000;
/// Nobody is there to answer git or `gh`, and their English is what this code looks for.
const UNATTENDED: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("NO_COLOR", "1"),
    ("LANGUAGE", "en"),
];
/// These would point git or `gh` at another repository, or change the form of its output.
const LEFT_OUT: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GH_REPO", "GH_FORCE_TTY", "CLICOLOR_FORCE"];

pub struct Shell<'a> {
    pub env: &'a BTreeMap<OsString, OsString>,
    pub place: &'a Workplace,
}

impl Shell<'_> {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let env = self.env.iter().filter(|(name, _)| LEFT_OUT.iter().all(|own| name != own));
        command.env_clear().envs(env).envs(UNATTENDED);
        command
    }

    pub(super) async fn attempt(&self, program: &str, arguments: &[&str]) -> Result<Ended> {
        let mut command = self.command(program);
        command.args(arguments).current_dir(&self.place.root);
        child::run(command, Terms::new(TOOL_TIMEOUT, TOOL_BYTES)).await
    }

    /// Gives the output of a program that has succeeded.
    pub(super) async fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        match self.attempt(program, arguments).await? {
            Ended { status: Some(0), output, .. } => Ok(output.trim_end().to_owned()),
            Ended { status: None, .. } => bail!("{program} has not ended in time"),
            Ended { errors, output, .. } => {
                bail!("{program}: {}", format!("{errors}{output}").trim())
            }
        }
    }

    /// Runs the plan's commands in their order, up to the first that fails.
    pub async fn verify(&self, commands: &[String], limit: Duration) -> Result<Option<Failure>> {
        for line in commands {
            let mut command = self.command("/bin/sh");
            command.args(["-c", &format!("exec 2>&1\n{line}")]).current_dir(&self.place.folder);
            let Ended { status, output, .. } =
                child::run(command, Terms::new(limit, OUTPUT_BYTES)).await?;
            if status != Some(0) {
                let output = anstream::adapter::strip_str(&output).to_string();
                return Ok(Some(Failure { command: line.clone(), status, output }));
            }
        }
        Ok(None)
    }
}
