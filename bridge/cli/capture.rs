//! `panetap capture` saves a screen in the form of a fixture, for a bug report.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::secrets::Masker;
use engine::terminal::Snapshot;
use serde_json::json;

use super::parse;
use crate::config::Config;
use crate::tmux::{self, Capture, ESCAPES, Probe, Server};

#[derive(clap::Args)]
pub struct Args {
    /// A pane as tmux names it, such as %3 or work:1.0
    pane: String,
    /// Write NAME.ansi and NAME.json [default: capture-PANE-TIME]
    #[arg(long, short, value_name = "NAME")]
    output: Option<String>,
}

pub async fn run(args: &Args, config: &Config) -> Result<String> {
    tmux::check_installed()?;
    let mut capture = find(&args.pane, config).await?;
    if capture.pane.is_left_out(&config.exclude()) {
        bail!("pane {} is dead, or left out by [exclude] or @panetap", args.pane);
    }
    let masker = config.masker();
    capture.text = mask(&capture.text, &masker);
    capture.status.facts.title = capture.status.facts.title.map(|title| masker.mask(&title));
    let snapshot = capture.read(0, Duration::ZERO, &Probe::default(), &config.profiles()?);
    let Snapshot { pane, clock, status, capture: text, reading, .. } =
        snapshot.context("the screen is too large")?;
    let label = json!({ "facts": status.facts, "read_as": parse::to_json(&reading) });

    let name = args.output.clone().unwrap_or_else(|| format!("capture-{}-{}", pane.number, clock));
    for (path, content) in
        [(format!("{name}.ansi"), text), (format!("{name}.json"), format!("{label:#}\n"))]
    {
        let file = std::fs::File::options().write(true).create_new(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(content.as_bytes()))
            .with_context(|| format!("cannot write {path}"))?;
    }
    Ok(format!("Saved {name}.ansi and {name}.json. Read them before you share them.\n"))
}

async fn find(target: &str, config: &Config) -> Result<Capture> {
    for socket in config.sockets() {
        if let Ok(Some(capture)) = tmux::capture(&Server::local(socket), target).await {
            return Ok(capture);
        }
    }
    bail!("tmux has no pane {target}: `panetap list` shows their names")
}

/// Replaces secrets with stars, and leaves colours and columns as they are. Links are removed,
/// because they can hide a secret.
fn mask(capture: &str, masker: &Masker) -> String {
    let secrets = masker.find(&ESCAPES.replace_all(capture, ""));
    let escapes = ESCAPES.find_iter(capture).map(|escape| escape.as_str()).chain([""]);
    let mut masked = String::new();
    let mut offset = 0;
    for (text, escape) in ESCAPES.split(capture).zip(escapes) {
        let is_secret = |at| secrets.iter().any(|secret| secret.contains(&(offset + at)));
        masked.extend(
            text.char_indices().map(|(at, character)| if is_secret(at) { '*' } else { character }),
        );
        masked.push_str(if escape.starts_with("\x1b]") { "" } else { escape });
        offset += text.len();
    }
    masked
}
