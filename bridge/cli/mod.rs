//! Defines the command line, and runs each subcommand.

mod apps;
mod capture;
mod client;
mod devices;
mod doctor;
mod exec;
mod focus;
mod hook;
mod jobs;
mod jump;
mod mcp;
mod notes;
pub mod parse;
mod rules;
mod service;
mod setup;
mod tailscale;
mod turns;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::agents::drive;
use crate::config::Config;
use crate::executor::block_on;
use crate::jobs::{LOST_STATUS, RunFolder, become_command, pane_process};
use crate::{desktop, runtime};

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
    /// Run the bridge, which watches tmux and sends its prompts to your phone (the default)
    Run,
    /// Connect Telegram, Discord or the page, and offer to install the hooks and the service
    Setup(setup::Args),
    /// Check everything that panetap needs, and say how to fix each problem
    Doctor,
    /// Keep panetap running in the background, with systemd or launchd
    #[command(subcommand)]
    Service(service::Verb),
    /// Show the sessions and open prompts of the running bridge
    List(client::ListArgs),
    /// Answer a prompt, by the same path as a tap
    Answer(client::AnswerArgs),
    /// Go to the pane that has waited longest (meant for a tmux key binding)
    Jump,
    /// Open the local page in this machine's browser (meant for a keyboard shortcut)
    Open,
    /// List the browsers that have the page, or revoke one
    Devices(devices::Args),
    /// Print what an agent's last turn changed in this folder, as a patch
    Diff,
    /// Undo what an agent's last turn changed in this folder, after a preview
    Undo(turns::UndoArgs),
    /// Run a command in a watched pane, and exit with its status
    Exec(exec::Args),
    /// List, start, pause and stop jobs, and print their logs
    Jobs(jobs::Args),
    /// Have agents take a goal to a merged pull request, with your approval at the key steps
    #[command(subcommand)]
    Focus(focus::Verb),
    /// Install or remove the hooks through which agents report to panetap
    #[command(subcommand)]
    Hook(hook::Verb),
    /// Give an agent your tools, notes and memory over MCP, or register that server
    Mcp(mcp::Args),
    /// List and check the apps that declare your tools, or start a new one
    Apps(apps::Args),
    /// Search, export and import the shared notes
    #[command(subcommand)]
    Notes(notes::Verb),
    /// List, explain and revoke the rules that decide agents' permission requests
    Rules(rules::Args),
    /// Print the audit trail: what was shown, who decided, and what became of it
    Log(rules::LogArgs),
    /// Forget everyone who has been paired by a code
    Unpair,
    /// Show how a saved screen is read: whether it holds a prompt, and with which options
    Parse(parse::Args),
    /// Save a pane's screen and terminal state, with secrets masked
    Capture(capture::Args),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each command into a folder
    Man { folder: Option<PathBuf> },
    /// The first process of a run's pane
    #[command(hide = true)]
    Supervise { folder: PathBuf },
    /// The first process of a pane that `/new` has made
    #[command(hide = true)]
    Become { folder: PathBuf },
    /// Runs a headless agent in its pane
    #[command(hide = true)]
    Drive,
    /// Shows the tray icon and the notifications, for the bridge
    #[command(hide = true)]
    Desktop { language: String },
}

pub enum Done {
    Text(String),
    Status(u8),
}

impl Cli {
    /// Gives the exit status for a failure of panetap itself. `exec` leaves status 1 to its
    /// command, as `timeout` and `env` do.
    pub fn failure_status(&self) -> u8 {
        if matches!(self.command, Some(Command::Exec(_))) { LOST_STATUS } else { 1 }
    }

    pub fn run(self) -> Result<Done> {
        match self.command {
            None | Some(Command::Run) => {
                runtime::serve(Config::load(self.config.as_deref())?).map(|()| Done::Status(0))
            }
            Some(Command::Supervise { folder }) => {
                pane_process::run(RunFolder::at(folder)).map(|()| Done::Status(0))
            }
            Some(Command::Desktop { language }) => {
                rust_i18n::set_locale(&language);
                desktop::run().map(|()| Done::Status(0))
            }
            Some(command) => block_on(command.run(self.config.as_deref())),
        }
    }
}

impl Command {
    async fn run(self, file: Option<&Path>) -> Result<Done> {
        // The configuration is loaded on demand, so a fault in it fails only commands that need it.
        let config =
            || Config::load(file).inspect(|config| rust_i18n::set_locale(config.language.code()));
        let nothing = |()| String::new();
        let text = match self {
            Command::Run | Command::Supervise { .. } | Command::Desktop { .. } => {
                unreachable!("it has runtimes of its own")
            }
            Command::Setup(args) => setup::run(args, file).await,
            Command::Doctor => return Ok(Done::Status(u8::from(!doctor::run(file).await))),
            Command::Service(verb) => return service::run(verb, file).await,
            Command::List(args) => client::list(&args, &Config::find_state_dir(file)?).await,
            Command::Answer(args) => client::answer(args, &Config::find_state_dir(file)?).await,
            Command::Jump => jump::run(file).await,
            Command::Open => client::open(&Config::find_state_dir(file)?).await,
            Command::Devices(args) => devices::run(args, &Config::find_state_dir(file)?).await,
            Command::Diff => turns::diff(&config()?).await,
            Command::Undo(args) => turns::undo(args, &config()?).await,
            Command::Exec(args) => return exec::run(args, file).await.map(Done::Status),
            Command::Jobs(args) => jobs::run(args, &config()?).await,
            Command::Focus(verb) => focus::run(verb, &Config::find_state_dir(file)?).await,
            Command::Hook(verb) => hook::run(verb, file).await,
            Command::Mcp(args) => mcp::run(args, file).await,
            Command::Apps(args) => return apps::run(args, file),
            Command::Notes(verb) => return notes::run(verb, &config()?).await,
            Command::Rules(args) => rules::run(args, &config()?).await,
            Command::Log(args) => rules::log(args, &config()?).await,
            Command::Unpair => client::unpair(&config()?).await,
            Command::Parse(args) => parse::run(&args, &config()?.profiles()?),
            Command::Capture(args) => capture::run(&args, &config()?).await,
            Command::Completions { shell } => printed(|text| {
                clap_complete::generate(shell, &mut Cli::command(), "panetap", text);
                Ok(())
            }),
            Command::Man { folder: None } => {
                printed(|text| clap_mangen::Man::new(Cli::command()).render(text))
            }
            Command::Man { folder: Some(folder) } => printed(|_| {
                std::fs::create_dir_all(&folder)
                    .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            }),
            Command::Drive => drive::run().await.map(nothing),
            Command::Become { folder } => become_command(&RunFolder::at(folder)).map(nothing),
        };
        text.map(Done::Text)
    }
}

fn printed(print: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<String> {
    let mut text = Vec::new();
    print(&mut text)?;
    Ok(String::from_utf8(text)?)
}
