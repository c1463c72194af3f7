//! This module finds the environment that the user's login shell would give a command. A service
//! reads no start-up files, so it lacks what they export, such as an agent's API key.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group, setsid};
use tokio::task::spawn_blocking;

use super::RunPlan;
use crate::config::{ChatService, Config};

const LOGIN_SHELL_TIMEOUT: Duration = Duration::from_secs(10);
/// This mark sets the variables apart from whatever the start-up files print.
const MARK: &str = "panetap-environment";
/// These variables describe the shell that was asked, and not the command.
const SHELLS_OWN: [&str; 5] = ["_", "SHLVL", "PWD", "OLDPWD", "PS1"];

type Environment = BTreeMap<OsString, OsString>;

/// Gives the command's environment. That is the plan's own if the plan uses no login shell, or if
/// the shell fails. After a failure, the pane says why.
pub fn environment(plan: &RunPlan, terminal: &[(&str, OsString)]) -> Environment {
    let own: Environment = plan.env.iter().cloned().collect();
    let Some(shell) = own.get(OsStr::new("SHELL")).filter(|_| plan.uses_login_shell) else {
        return own;
    };
    let mut command = Command::new(shell);
    // With TMUX set, a start-up file does not go off to start tmux.
    command.env_clear().envs(&own).envs(terminal.iter().cloned()).current_dir(&plan.dir);
    let mut found = match ask(command) {
        Ok(found) => found,
        Err(error) => {
            eprintln!("panetap: going on without the settings of {}: {error:#}", shell.display());
            return own;
        }
    };
    let tokens = ChatService::ALL.map(ChatService::token_variable);
    found.retain(|name, _| SHELLS_OWN.iter().chain(&tokens).all(|left_out| name != left_out));
    // A system's profile may start PATH afresh, without what the service was installed with.
    let paths = [&found, &own].into_iter().filter_map(|all| all.get(OsStr::new("PATH")));
    let mut folders: Vec<_> = paths.flat_map(split_paths).collect();
    let mut seen = std::collections::HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    found.extend(join_paths(folders).map(|path| ("PATH".into(), path)));
    found
}

/// Gives the environment for a command that the bridge itself runs in `folder`, outside any pane.
pub async fn environment_in(folder: PathBuf, config: &Config) -> Environment {
    let plan = RunPlan::for_shell(String::new(), "", folder, config);
    let ask = move || environment(&plan, &[("TMUX", "panetap".into())]);
    let mut found = spawn_blocking(ask).await.expect("asking a shell does not panic");
    // A token may also stand in a variable of another name.
    found.retain(|name, value| {
        !name.to_string_lossy().starts_with("TMUX")
            && config.tokens().all(|token| !value.to_string_lossy().contains(token))
    });
    found
}

fn ask(mut shell: Command) -> Result<Environment> {
    // A daemon that a start-up file leaves behind would hold a pipe open for good.
    let mut output = tempfile::tempfile()?;
    // Many export their keys in a file that only an interactive shell reads.
    shell.args(["-l", "-i", "-c", &format!("printf '\\0{MARK}\\0'; /usr/bin/env -0")]);
    shell.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(Stdio::null());
    // SAFETY: this is one system call. Without a terminal, the shell cannot take over the pane's.
    unsafe { shell.pre_exec(|| Ok(setsid().map(drop)?)) };
    let mut child = shell.spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > LOGIN_SHELL_TIMEOUT {
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            _ = child.wait();
            bail!("it has not started within {} seconds", LOGIN_SHELL_TIMEOUT.as_secs());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    let entries = printed.split(|byte| *byte == 0).skip_while(|entry| *entry != MARK.as_bytes());
    let variable = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
    };
    let found: Environment = entries.filter_map(variable).collect();
    Some(found).filter(|found| !found.is_empty()).context("it has not run the command")
}
