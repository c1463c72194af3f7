//! The commands.

mod capture;
mod client;
mod exec;
mod hook;
mod jobs;
pub mod parse;
mod rules;
mod turns;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::agents::{drive, mcp};
use crate::config::Config;
use crate::jobs::{Folder, LOST, become_command, supervisor};
use crate::runtime;

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    /// The configuration file [default: ~/.config/panetap/config.toml]
    #[arg(long, global = true, env = "PANETAP_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Watch tmux and serve cards until stopped (the default)
    Run,
    /// Show the sessions and open prompts of the running bridge
    List(client::ListArgs),
    /// Answer a prompt, by the same path as a tap
    Answer(client::AnswerArgs),
    /// Print the patch of the last turn in this folder
    Diff,
    /// Undo the last turn in this folder, after a preview
    Undo(turns::UndoArgs),
    /// Run a command in a watched pane, and exit with its status
    Exec(exec::Args),
    /// List, start, pause and stop jobs, and print their logs
    Jobs(jobs::Args),
    /// Install the agents' hooks, or act as one
    #[command(subcommand)]
    Hook(hook::Verb),
    /// Serve `ask_user`, `notify` and `send_file` to an agent, on standard input and output
    Mcp {
        #[arg(long, hide = true)]
        state_dir: Option<PathBuf>,
    },
    /// List, explain and revoke rules
    Rules(rules::Args),
    /// Print the audit trail: what was shown, who decided, and what became of it
    Log(rules::LogArgs),
    /// Forget everyone who has been paired by a code
    Unpair,
    /// Show how a saved screen is read
    Parse(parse::Args),
    /// Save a pane's screen and facts, with secrets masked
    Capture(capture::Args),
    /// The first process of a run's pane
    #[command(hide = true)]
    Supervise { folder: PathBuf },
    /// The first process of a pane that `/new` has made
    #[command(hide = true)]
    Become { folder: PathBuf },
    /// Runs a headless agent in its pane
    #[command(hide = true)]
    Drive,
}

pub enum Done {
    Text(String),
    Status(u8),
}

impl Cli {
    /// `exec` keeps 1 for its command, as `timeout` and `env` do.
    pub fn failure_status(&self) -> u8 {
        if matches!(self.command, Some(Command::Exec(_))) { LOST } else { 1 }
    }

    pub async fn run(self) -> Result<Done> {
        let config = match self.command {
            Some(
                Command::Supervise { .. }
                | Command::Become { .. }
                | Command::Drive
                | Command::Hook(_)
                | Command::Mcp { state_dir: Some(_) },
            ) => Config::default(),
            _ => Config::load(self.config.as_deref())?,
        };
        rust_i18n::set_locale(config.language.code());
        let nothing = |()| String::new();
        let text = match self.command.unwrap_or(Command::Run) {
            Command::Run => runtime::run(config).await.map(nothing),
            Command::List(args) => client::list(&args, &config).await,
            Command::Answer(args) => client::answer(args, &config).await,
            Command::Exec(args) => return exec::run(args, &config).await.map(Done::Status),
            Command::Diff => turns::diff(&config).await,
            Command::Undo(args) => turns::undo(args, &config).await,
            Command::Jobs(args) => jobs::run(args, &config).await,
            Command::Hook(verb) => hook::run(verb, self.config.as_deref()).await,
            Command::Mcp { state_dir } => {
                mcp::serve(state_dir.map_or_else(|| config.state_dir(), Ok)?).await.map(nothing)
            }
            Command::Rules(args) => rules::run(args, &config).await,
            Command::Log(args) => rules::log(args, &config).await,
            Command::Drive => drive::run().await.map(nothing),
            Command::Unpair => client::unpair(&config).await,
            Command::Parse(args) => parse::run(&args, &config.profiles()?),
            Command::Capture(args) => capture::run(&args, &config).await,
            Command::Become { folder } => become_command(&Folder::at(folder)).map(nothing),
            Command::Supervise { folder } => {
                supervisor::supervise(Folder::at(folder)).await.map(nothing)
            }
        };
        text.map(Done::Text)
    }
}
