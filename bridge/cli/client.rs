//! Implements `panetap list`, `panetap answer`, `panetap open` and `panetap unpair`.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::browser;
use crate::config::Config;
use crate::protocol::{self, Query};
use crate::store::Store;

#[derive(clap::Args)]
pub struct ListArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// The prompt's id, from `panetap list`
    id: String,
    /// Option numbers or labels; the text for a text prompt; `cancel`, `more` or `none`; for a
    /// screen that panetap could not read, `approve`, `deny` or a key
    #[arg(value_name = "CHOICE", required_unless_present = "text")]
    choices: Vec<String>,
    /// Text for the chosen option's field, such as the reason for a refusal
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Confirm an answer that grants more than one request, cannot be undone, or covers hidden text
    #[arg(long)]
    confirm: bool,
}

pub async fn list(args: &ListArgs, state_dir: &Path) -> Result<String> {
    let listing = protocol::ask(state_dir, &Query::List).await?;
    if args.json {
        return Ok(format!("{listing}\n"));
    }
    let mut text = String::new();
    for session in items(&listing["sessions"]) {
        let [pane, name, state, program, folder] =
            ["pane", "name", "state", "program", "folder"].map(|key| words(&session[key]));
        writeln!(text, "{pane:5} {name:16} {state:8} {program:12} {folder}")?;
    }
    for outage in items(&listing["unreachable"]) {
        writeln!(
            text,
            "{} is unreachable: {}",
            outage["host"].as_str().unwrap_or(words(&outage["socket"])),
            words(&outage["cause"])
        )?;
    }
    for prompt in items(&listing["prompts"]) {
        writeln!(text, "\n{}  {}", words(&prompt["id"]), words(&prompt["heading"]))?;
        for line in words(&prompt["context"]).lines() {
            writeln!(text, "  | {line}")?;
        }
        writeln!(text, "  {}", words(&prompt["question"]))?;
        for (option, number) in items(&prompt["options"]).zip(1..) {
            let tick =
                option["checked"].as_bool().map_or("", |on| if on { "[x] " } else { "[ ] " });
            // On the fallback card, a digit is a key.
            let mark = if prompt["kind"] == "fallback" { "-".into() } else { format!("{number}.") };
            let about = option["description"].as_str().map(|about| format!(" — {about}"));
            writeln!(
                text,
                "  {mark} {tick}{}{}",
                words(&option["label"]),
                about.unwrap_or_default()
            )?;
        }
        for note in items(&prompt["notes"]) {
            writeln!(text, "  {}", words(note))?;
        }
    }
    Ok(if text.is_empty() {
        "No tmux pane is being watched.\n".into()
    } else {
        bots::visible(&text)
    })
}

pub async fn answer(args: AnswerArgs, state_dir: &Path) -> Result<String> {
    let AnswerArgs { id, choices, text, confirm } = args;
    let outcome =
        protocol::ask(state_dir, &Query::Answer { id, choices, text, confirmed: confirm }).await?;
    Ok(format!("{}\n", bots::visible(words(&outcome))))
}

pub async fn open(state_dir: &Path) -> Result<String> {
    let report: protocol::HealthReport =
        serde_json::from_value(protocol::ask(state_dir, &Query::Health).await?)?;
    let page = report.page.context("the page is off: choose another `listen` under [web]")?;
    let store = Store::open_beside(state_dir).await?.context("the state folder has no database")?;
    match browser::open_page(&store, &page, None).await {
        Ok(()) => Ok(String::new()),
        Err(error) => anyhow::bail!("{error:#}. Open {page} yourself"),
    }
}

/// Removes every pairing. It takes the state folder's lock, because a running bridge would go on
/// admitting the paired users.
pub async fn unpair(config: &Config) -> Result<String> {
    let count = Store::open(&config.state_dir()?).await?.unpair_all().await?;
    Ok(format!("Pairings removed: {count}. Those in `allow` are still allowed.\n"))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}
