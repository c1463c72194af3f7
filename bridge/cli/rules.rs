//! Implements `panetap rules` and `panetap log`. Neither needs a running bridge.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use engine::rules::{self, CallSite, Rule, ToolCall};

use crate::clock;
use crate::config::Config;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Explain what the rules say to a shell command
    Test {
        /// The command, in quotes so that your own shell leaves it alone
        command: String,
        /// The folder that it would run in
        #[arg(long, default_value = ".")]
        dir: PathBuf,
        /// The job that would run it
        #[arg(long)]
        job: Option<String>,
    },
    /// Remove a rule that a card has made
    Revoke { id: String },
}

#[derive(clap::Args)]
pub struct LogArgs {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// How many of the latest entries to print
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: usize,
}

pub async fn run(args: Args, config: &Config) -> Result<String> {
    let store = Store::open_beside(&config.state_dir()?).await?;
    let grants = match &store {
        Some(store) => store.grants(clock::now().unix).await?,
        None => Vec::new(),
    };
    let mut text = String::new();
    match args.verb {
        None => {
            config
                .rules()
                .iter()
                .try_for_each(|rule| writeln!(text, "{:10}  {rule}", "configured"))?;
            grants.iter().try_for_each(|grant| {
                writeln!(text, "{}  {}  {}", grant.id, grant.rule, grant.term())
            })?;
            if text.is_empty() {
                text.push_str("There are no rules, so everything is asked.\n");
            }
        }
        Some(Verb::Revoke { id }) => {
            ensure!(
                matches!(&store, Some(store) if store.revoke(&id).await?),
                "no card has made a rule {id}: `panetap rules` lists them"
            );
            text.push_str("Revoked.\n");
        }
        Some(Verb::Test { command, dir, job }) => {
            let rules: Vec<Rule> = config
                .rules()
                .into_iter()
                .chain(grants.into_iter().map(|grant| grant.rule))
                .collect();
            let call = ToolCall {
                tool: "Bash".into(),
                detail: command.clone(),
                command: Some(command),
                ..ToolCall::default()
            };
            let setting = CallSite {
                folder: &soft_canonicalize::soft_canonicalize(dir)?,
                job: job.as_deref(),
                conversation: "",
            };
            let ruling = rules::decide(&call, setting, &rules, &config.irreversible());
            writeln!(text, "{}", format!("{:?}", ruling.action).to_lowercase())?;
            for (part, rule) in &ruling.parts {
                writeln!(text, "  {part}: {}", rule.map_or("no rule".into(), Rule::to_string))?;
            }
            ruling.obstacle.iter().try_for_each(|obstacle| writeln!(text, "  {obstacle}"))?;
        }
    }
    Ok(bots::visible(&text))
}

pub async fn log(args: LogArgs, config: &Config) -> Result<String> {
    let trail = match Store::open_beside(&config.state_dir()?).await? {
        Some(store) => store.trail(args.limit, |_| true).await?,
        None => Vec::new(),
    };
    Ok(match (args.json, trail.is_empty()) {
        (true, _) => format!("{}\n", serde_json::to_string(&trail)?),
        (_, true) => format!("{}\n", rust_i18n::t!("audit.empty")),
        _ => bots::visible(
            &trail.iter().map(|entry| entry.describe(usize::MAX)).collect::<Vec<_>>().join("\n"),
        ),
    })
}
