//! `panetap exec` runs a command in a watched pane. To its caller, it behaves like that command.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use engine::new_key;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::net::UnixListener;

use crate::clock;
use crate::config::{Config, period, seconds};
use crate::jobs::repeat::{self, Repeat, Shared};
use crate::jobs::{self, Cause, Run, RunFolder, RunOrigin, RunPlan, RunSettings, Signals, streams};
use crate::protocol::{self, Query};
use crate::runtime::scheduler::cards;

/// A bridge that is stuck must not hold up the job.
const BRIDGE_TIMEOUT: Duration = Duration::from_secs(3);
/// Each agent, and the arguments with which it prints a result in place of its full screen.
const AGENTS: [(&str, &[&str]); 5] = [
    ("claude", &["-p", "--print", "mcp", "agents"]),
    ("codex", &["exec", "e", "review", "mcp"]),
    ("gemini", &["-p", "--prompt", "-o", "--output-format", "mcp"]),
    ("opencode", &["run", "export", "session", "models", "stats", "mcp"]),
    ("aider", &["-m", "--message", "--msg", "-f", "--message-file"]),
];

#[derive(clap::Args)]
pub struct Args {
    /// The job's name in alarms and `/jobs` [default: the command's name]
    #[arg(long)]
    name: Option<String>,
    /// Stop the command after this long, as in 90s, 45m or 1h30m, and exit with 124
    #[arg(long, value_name = "DURATION", value_parser = seconds)]
    deadline: Option<i64>,
    /// Raise an alarm when the command has printed nothing for this long
    #[arg(long, value_name = "DURATION", value_parser = seconds)]
    stall: Option<i64>,
    /// Raise an alarm if its next run does not start in time; WHEN is a duration or a cron schedule
    #[arg(long, value_name = "WHEN", value_parser = expected)]
    expect: Option<String>,
    /// Exit with 75 and run nothing while the job's last run is still going
    #[arg(long)]
    no_overlap: bool,
    /// Send a message when it succeeds too
    #[arg(long)]
    report_success: bool,
    /// Give its output and errors a terminal even when redirected, and print them as one text log
    #[arg(long)]
    terminal: bool,
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn expected(when: &str) -> Result<String, String> {
    period(when, None).map(|period| period.when)
}

/// Gives the run's exit status.
pub async fn run(args: Args, file: Option<&Path>) -> Result<u8> {
    let Args { name, deadline, stall, expect, no_overlap, report_success, terminal, command } =
        args;
    let program = Path::new(&command[0]).file_name().unwrap_or_default().to_string_lossy();
    let streams = streams::roles(terminal || is_full_screen_agent(&program, &command[1..]))?;
    let dir = std::env::current_dir()?;
    let name = name.filter(|name| !name.trim().is_empty());
    let origin = RunOrigin {
        unnamed: name.is_none().then(|| RunOrigin::digest(&command, &dir)),
        // cron goes by the machine's zone or by this variable, and never by the job's own `TZ`.
        timezone: expect.as_ref().and(std::env::var("CRON_TZ").ok()),
        expect,
        ..RunOrigin::default()
    };
    let name = name.unwrap_or(program.into_owned());
    let (state_dir, settings) = settings(file, &dir).await?;
    rust_i18n::set_locale(&settings.language);
    let plan = RunPlan {
        deadline,
        stall,
        report_success,
        origin,
        streams,
        ..RunPlan::new(name, command, dir, settings)
    };

    let (ended, is_on_file) = match make_folder(&state_dir, &plan) {
        Ok((folder, temporary)) => {
            let ended = run_in(&folder, &plan, no_overlap, &state_dir);
            let (ended, ()) = tokio::join!(ended, keep_for_repeat(&folder, &plan, &state_dir));
            (ended, temporary.is_none())
        }
        Err(error) => (Err(error), false),
    };
    let now = clock::now().unix;
    let is_on_file = is_on_file && ended.is_ok();
    let run = ended.unwrap_or_else(|error| plan.run(&new_key(), now).not_started(&error));
    if !is_on_file {
        _ = ask_bridge(&state_dir, &Query::Ended(run.clone())).await;
    }
    run.start_error().map_or(Ok(()), Err)?;
    let Some(end) = run.end else { return Ok(jobs::LOST_STATUS) };
    if !matches!(end.cause, Cause::Succeeded | Cause::Failed) {
        let why = if end.cause == Cause::OutputLost {
            format!(": {}", run.output)
        } else {
            String::new()
        };
        _ = writeln!(
            std::io::stderr(),
            "\npanetap: {}: {}{why}",
            run.name,
            cards::outcome(&run, now)
        );
    }
    if end.cause.is_end_of_turn() {
        _ = writeln!(std::io::stdout(), "{}", run.output);
    }
    Ok(end.status)
}

/// Tells whether the command starts an agent's full-screen interface. Such an agent asks for
/// approval only if its output is a terminal.
fn is_full_screen_agent(program: &str, arguments: &[OsString]) -> bool {
    let Some((_, printing)) = AGENTS.iter().find(|(name, _)| *name == program) else {
        return false;
    };
    let prints = |argument: &OsString| {
        let argument = argument.to_string_lossy();
        let word = argument.split('=').next().unwrap_or("");
        printing.contains(&word) || ["--version", "--help"].contains(&word)
    };
    !arguments.iter().any(prints)
}

/// Gives the state folder and the run's settings, even if the configuration has a fault. Such a
/// fault must not keep a job, such as a backup, from running.
async fn settings(file: Option<&Path>, dir: &Path) -> Result<(PathBuf, RunSettings)> {
    let fault = match Config::load(file) {
        Ok(config) => return Ok((config.state_dir()?, RunSettings::of(&config, dir))),
        Err(fault) => fault,
    };
    _ = writeln!(
        std::io::stderr(),
        "panetap: the job runs in spite of this: {}",
        bots::visible(&format!("{fault:#}"))
    );
    let config = Config::valid_parts(file)?;
    let state_dir = config.state_dir()?;
    let in_force = ask_bridge(&state_dir, &Query::Settings(dir.into())).await;
    let in_force = in_force.and_then(|settings| Ok(serde_json::from_value(settings)?));
    // The fault may be in a part that keeps output private.
    let guessed = |_| RunSettings { is_private: true, ..RunSettings::of(&config, dir) };
    Ok((state_dir, in_force.unwrap_or_else(guessed)))
}

/// If the state folder is full, the run gets a temporary folder, which the bridge does not read.
fn make_folder(state_dir: &Path, plan: &RunPlan) -> Result<(RunFolder, Option<TempDir>)> {
    let create = |parent: &Path| {
        let folder = RunFolder::create(parent, jiff::Timestamp::now())?;
        folder.write_plan(plan).inspect_err(|_| _ = std::fs::remove_dir_all(folder.path()))?;
        anyhow::Ok(folder)
    };
    create(state_dir).map(|folder| (folder, None)).or_else(|fault| {
        let temporary = tempfile::tempdir().ok();
        let folder = temporary.as_ref().and_then(|parent| create(parent.path()).ok());
        Ok((folder.ok_or(fault)?, temporary))
    })
}

async fn run_in(
    folder: &RunFolder,
    plan: &RunPlan,
    no_overlap: bool,
    state_dir: &Path,
) -> Result<Run> {
    let run = plan.run(&folder.id, clock::now().unix);
    match no_overlap.then(|| jobs::claim(state_dir, run.job(), run.started_at)) {
        Some(None) => {
            let run = run.overlapped();
            folder.take_plan()?;
            folder.write(&run).map(|()| run)
        }
        _claim => follow(folder, plan).await,
    }
}

/// Stores what **Run again** needs. The bridge can supply the variables that it has itself.
async fn keep_for_repeat(folder: &RunFolder, plan: &RunPlan, state_dir: &Path) {
    _ = Repeat::save(folder, plan, Shared::default());
    let digests: Vec<String> = repeat::withheld(plan).map(repeat::digest).collect();
    if !digests.is_empty()
        && let Ok(shared) = ask_bridge(state_dir, &Query::SharedVariables(digests)).await
    {
        _ = Repeat::save(folder, plan, serde_json::from_value(shared).unwrap_or_default());
    }
}

/// Starts the run, passes signals on, and gives the run once it has ended.
async fn follow(folder: &RunFolder, plan: &RunPlan) -> Result<Run> {
    let mut signals = Signals::catch()?;
    let listener = folder.listen()?;
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let roles = plan.streams.clone();
    let mut final_report = tokio::spawn(async move {
        let (mut supervisor, _) = listener.accept().await?;
        streams::send(&supervisor, &roles)?;
        let mut json = Vec::new();
        supervisor.read_to_end(&mut json).await?;
        anyhow::Ok(serde_json::from_slice::<Run>(&json)?)
    });
    let run = jobs::launch(folder, plan).await;
    if run.start_error().is_some() {
        return Ok(run);
    }
    let ended = loop {
        tokio::select! {
            ended = &mut final_report => break ended?,
            signal = signals.next() => folder.signal(&run, signal),
        }
    };
    let now = clock::now().unix;
    Ok(ended.unwrap_or_else(|_| folder.read(now).unwrap_or(run).lost(now)))
}

async fn ask_bridge(state_dir: &Path, query: &Query) -> Result<serde_json::Value> {
    tokio::time::timeout(BRIDGE_TIMEOUT, protocol::ask(state_dir, query)).await?
}
