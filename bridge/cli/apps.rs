//! `panetap apps` lists and checks the apps, and starts a new one. It needs no running bridge.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Done;
use crate::apps::{Catalog, MANIFEST, Tool, is_key};
use crate::config::Config;
use crate::runtime::say;
use crate::user_file;

const EXAMPLE: &str = "machine";

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../apps/", $folder, "/", $name)))),*]
    };
}

const TEMPLATE_FILES: &[(&str, &str)] = files!("template": "app.toml", "hello.json", "hello.sh");
const EXAMPLE_FILES: &[(&str, &str)] =
    files!("machine": "app.toml", "restart.json", "restart.sh", "status.sh");

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List the apps and their tools (the default)
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Name each fault, and fail if there is one
    Check,
    /// Make the folder of a new app, with one small tool to start from
    New { id: String },
    /// Install the example, which reports on this machine and restarts a service
    Example,
}

pub fn run(Args { json, verb }: Args, config: Option<&Path>) -> Result<Done> {
    let folder = Config::valid_parts(config)?.apps_folder();
    let load = || Catalog::load(Some(&folder));
    Ok(Done::Text(match verb.unwrap_or(Verb::List { json }) {
        Verb::List { json: true } => format!("{}\n", as_json(&load())),
        Verb::List { .. } => bots::visible(&list(&load())?),
        Verb::Check => {
            let Catalog { apps, faults, .. } = load();
            faults.iter().for_each(|fault| eprintln!("panetap: {}", bots::visible(fault)));
            say(&format!("Apps in order: {}. Refused: {}.", apps.len(), faults.len()));
            return Ok(Done::Status(u8::from(!faults.is_empty())));
        }
        Verb::New { id } => {
            ensure!(
                is_key(&format!("{id}.hello")) && !id.contains('.'),
                "an app's id is a short word of a-z, 0-9, _ and -, as in \"deploy\""
            );
            create(folder.join(&id), TEMPLATE_FILES, &id)?
        }
        Verb::Example => create(folder.join(EXAMPLE), EXAMPLE_FILES, EXAMPLE)?,
    }))
}

fn create(folder: PathBuf, files: &[(&str, &str)], id: &str) -> Result<String> {
    ensure!(!folder.exists(), "{} is there already", folder.display());
    // The manifest comes last, since a running bridge takes it up at once.
    for (name, text) in files.iter().rev() {
        let mode = name.ends_with(".sh").then_some(0o700);
        user_file::replace(&folder.join(name), &text.replace("template", id), mode)?;
    }
    Ok(format!("Made {}. Edit it, and try it with /do.\n", folder.join(MANIFEST).display()))
}

fn list(catalog: &Catalog) -> Result<String> {
    let mut text = String::new();
    for app in &catalog.apps {
        writeln!(text, "{}: {}", app.id, app.name.local())?;
        for tool in &app.tools {
            let approval = match (tool.is_irreversible, tool.needs_approval) {
                (true, _) => "asks twice",
                (_, true) => "asks",
                _ => "does not ask",
            };
            writeln!(text, "  {:24} {approval:12}  {}", tool.key, tool.title.local())?;
        }
    }
    catalog.faults.iter().try_for_each(|fault| writeln!(text, "refused: {fault}"))?;
    Ok(text)
}

fn as_json(catalog: &Catalog) -> Value {
    let tool = |own: &Tool| {
        json!({
            "key": own.key,
            "title": own.title.local(),
            "scope": own.scope,
            "approval": if own.needs_approval { "ask" } else { "none" },
            "irreversible": own.is_irreversible,
        })
    };
    let apps = catalog.apps.iter().map(|app| {
        json!({ "id": app.id, "name": app.name.local(), "tools": app.tools.iter().map(tool).collect::<Value>() })
    });
    json!({ "apps": apps.collect::<Value>(), "faults": catalog.faults })
}
