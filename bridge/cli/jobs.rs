//! `panetap jobs` lists and controls jobs through the running bridge.

use anyhow::Result;
use engine::wording;
use jiff::tz::TimeZone;

use crate::clock;
use crate::config::Config;
use crate::jobs::Run;
use crate::protocol::{self, JobsQuery, Query};
use crate::runtime::scheduler::{SNOOZE_SECONDS, Summary, cards, snooze_seconds};

#[derive(clap::Args)]
pub struct Args {
    /// Print the list or the history as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Start a scheduled job now, or repeat the last run of `exec` with this name
    Run { name: String },
    /// Skip a job's scheduled runs until it is resumed
    Pause { name: String },
    /// Run a paused job on its schedule again
    Resume { name: String },
    /// Keep a job's alarms quiet
    Snooze {
        name: String,
        /// For how long, as in 90m or 2d; `off` ends it [default: 8h]
        #[arg(value_parser = snooze_seconds)]
        duration: Option<i64>,
    },
    /// Stop expecting a job's next run, and end its alarm
    Forget { name: String },
    /// Stop a run and its child processes; give the job's name or the run's id
    Stop { name: String },
    /// Print the log of a job's latest run, or of the run with this id
    Log { name: String },
    /// List the latest runs
    History { name: Option<String> },
}

pub async fn run(args: Args, config: &Config) -> Result<String> {
    let query = Query::Jobs(match args.verb {
        None => JobsQuery::List,
        Some(Verb::Run { name }) => JobsQuery::Run(name),
        Some(Verb::Pause { name }) => JobsQuery::Pause(name),
        Some(Verb::Resume { name }) => JobsQuery::Resume(name),
        Some(Verb::Snooze { name, duration }) => {
            JobsQuery::Snooze { job: name, seconds: duration.unwrap_or(SNOOZE_SECONDS) }
        }
        Some(Verb::Forget { name }) => JobsQuery::Forget(name),
        Some(Verb::Stop { name }) => JobsQuery::Stop(name),
        Some(Verb::Log { name }) => JobsQuery::Log(name),
        Some(Verb::History { name }) => JobsQuery::History(name),
    });
    let reply = protocol::ask(&config.state_dir()?, &query).await?;
    let now = clock::now().unix;
    let lines: Vec<String> = match (reply.as_str(), query) {
        (Some(text), _) => return Ok(format!("{}\n", text.trim_end())),
        _ if args.json => return Ok(format!("{reply}\n")),
        (_, Query::Jobs(JobsQuery::History(_))) => {
            let started = |run: &Run| wording::moment(run.started_at, &TimeZone::system());
            let line = |run: &Run| {
                format!(
                    "{}  {}  {}: {}\n",
                    run.id,
                    started(run),
                    run.name,
                    cards::outcome(run, now)
                )
            };
            serde_json::from_value::<Vec<Run>>(reply)?.iter().map(line).collect()
        }
        _ => {
            let line = |job: &Summary| format!("{}: {}\n", job.name, job.describe(now).join(" · "));
            serde_json::from_value::<Vec<Summary>>(reply)?.iter().map(line).collect()
        }
    };
    Ok(if lines.is_empty() {
        format!("{}\n", rust_i18n::t!("jobs.none"))
    } else {
        bots::visible(&lines.concat())
    })
}
