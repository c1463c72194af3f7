//! panetap lets you answer the prompts in your tmux panes from a phone.

mod agents;
mod apps;
mod browser;
mod checkpoints;
mod child;
mod cli;
mod clock;
mod config;
mod desktop;
mod executor;
mod files;
mod focus;
mod jobs;
mod notes;
mod processes;
mod programs;
mod protocol;
mod repository;
mod runtime;
mod screenshot;
mod speech;
mod store;
mod tmux;
mod tool_calls;
mod transcripts;
mod user_file;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

// `t!` looks for a catalogue in this crate, and this one forwards to the engine's.
rust_i18n::i18n!(fallback = "en", backend = engine::wording::Catalogue);

fn main() -> ExitCode {
    start_log();
    let cli = cli::Cli::parse();
    let failure = cli.failure_status();
    ExitCode::from(match cli.run() {
        Ok(cli::Done::Status(status)) => status,
        Ok(cli::Done::Text(text)) => {
            // `panetap list | head` closes the pipe early, which is no fault.
            _ = std::io::stdout().write_all(text.as_bytes());
            0
        }
        Err(error) => {
            eprintln!("panetap: {}", bots::visible(&format!("{error:#}").replace('\n', " ")));
            failure
        }
    })
}

/// Logs only panetap's own messages, because those of libraries can hold tokens and request bodies.
fn start_log() {
    let level = std::env::var("PANETAP_LOG")
        .ok()
        .and_then(|name| name.parse().ok())
        .unwrap_or(LevelFilter::INFO);
    let own = Targets::new().with_target("panetap", level).with_target("bots", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(own).init();
}
