//! `panetap mcp` is an agent's MCP server, or registers that with agents.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::tools::ToolLimits;

use super::hook::own_command;
use crate::agents::mcp;
use crate::agents::register::McpClient;
use crate::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// Offer only the tools whose key or scope matches, as in 'notes.*'; may be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    #[arg(long, hide = true)]
    state_dir: Option<PathBuf>,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Add the server to these agents' settings [default: each agent that has a settings folder]
    Install { agents: Vec<McpClient> },
    /// Take it out again
    Uninstall { agents: Vec<McpClient> },
}

pub async fn run(Args { tools, state_dir, verb }: Args, config: Option<&Path>) -> Result<String> {
    ensure!(
        verb.is_none() || tools.is_none(),
        "add --tools to the server's entry in the agent's file"
    );
    let (state_dir, apps_folder) = match (verb, state_dir) {
        (Some(Verb::Install { agents }), _) => return change(agents, true, config),
        (Some(Verb::Uninstall { agents }), _) => return change(agents, false, None),
        (None, Some(state_dir)) => (state_dir, None),
        (None, None) => {
            let config = Config::valid_parts(config)?;
            (config.state_dir()?, Some(config.apps_folder()))
        }
    };
    mcp::serve(state_dir, apps_folder, ToolLimits(tools.into_iter().collect())).await?;
    Ok(String::new())
}

pub(super) fn change(
    mut agents: Vec<McpClient>,
    is_wanted: bool,
    config: Option<&Path>,
) -> Result<String> {
    if agents.is_empty() {
        agents = McpClient::present();
        ensure!(
            !agents.is_empty(),
            "no agent has a settings folder yet: name one, as in `panetap mcp install claude`"
        );
    }
    let words = own_command(&["mcp"], config)?;
    let mut report = String::new();
    for agent in agents {
        let file = agent.file()?;
        let has_changed = agent
            .set_server(&file, is_wanted.then_some(&words))
            .with_context(|| format!("{report}{} is left as it was", file.display()))?;
        let outcome = match (is_wanted, has_changed) {
            (true, true) => "registered, for the sessions that start from now on",
            (true, false) => "already registered",
            (false, true) => "removed",
            (false, false) => "not there",
        };
        writeln!(report, "{}: the server is {outcome}.", file.display())?;
    }
    Ok(report)
}
