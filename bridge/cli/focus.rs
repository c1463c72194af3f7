//! `panetap focus` starts, lists and stops pipelines. `panetap answer` passes their gates.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::protocol::{self, FocusQuery, Query};

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Start a pipeline (plan, build, review, pull request) in this folder, and print its id
    Start {
        /// The agent that plans and builds [default: `agent` under [focus], or the first agent]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// The agent that reviews [default: `reviewer` under [focus], or the same agent]
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
        #[arg(required = true)]
        goal: Vec<String>,
    },
    /// List the pipelines
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop a pipeline, and close its agents
    Stop { id: String },
}

pub async fn run(verb: Verb, state_dir: &Path) -> Result<String> {
    let is_json = matches!(verb, Verb::List { json: true });
    let query = match verb {
        Verb::Start { agent, reviewer, goal } => FocusQuery::Start {
            goal: goal.join(" "),
            folder: std::env::current_dir()?.into(),
            agent,
            reviewer,
        },
        Verb::List { .. } => FocusQuery::List,
        Verb::Stop { id } => FocusQuery::Stop(id),
    };
    let line = |own: &Value| {
        let [id, stage, goal, status] =
            ["id", "stage", "goal", "status"].map(|key| own[key].as_str().unwrap_or(""));
        format!("{id}  {stage:9}  {}  {status}\n", goal.lines().next().unwrap_or(""))
    };
    Ok(match protocol::ask(state_dir, &Query::Focus(query)).await? {
        listed if is_json => format!("{listed}\n"),
        Value::Array(all) if all.is_empty() => "There is no pipeline.\n".into(),
        Value::Array(all) => bots::visible(&all.iter().map(line).collect::<String>()),
        text => format!("{}\n", text.as_str().unwrap_or("")),
    })
}
