//! The commands. Each gives the text to print.

mod capture;
mod client;
pub mod parse;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::config::Config;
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
    /// Show how a saved screen is read
    Parse(parse::Args),
    /// Save a pane's screen and facts, with secrets masked
    Capture(capture::Args),
}

impl Cli {
    pub async fn run(self) -> Result<String> {
        let config = Config::load(self.config.as_deref())?;
        rust_i18n::set_locale(config.language.code());
        match self.command.unwrap_or(Command::Run) {
            Command::Run => runtime::run(&config).await.map(|()| String::new()),
            Command::List(args) => client::list(&args, &config).await,
            Command::Answer(args) => client::answer(args, &config).await,
            Command::Parse(args) => parse::run(&args, &config.profiles()?),
            Command::Capture(args) => capture::run(&args, &config).await,
        }
    }
}
