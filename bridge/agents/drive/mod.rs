//! Runs an agent over its protocol, in a pane that shows what it does. It outlasts the bridge.

mod acp;
mod acp_call;
mod claude;
mod link;
mod tool_runs;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::model::{
    AgentQuestion, AgentResponse, AskRequest, Channel, DriverCommand, DriverStatus, SendResult,
    Task, TurnResult,
};
use engine::new_key;
use engine::terminal::HEADLESS;
use pane_parser::Mode;
use serde::{Deserialize, Serialize};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::client::Bridge;
use crate::config::Protocol;
use crate::jobs::{Folder, Plan, Progress, own_binary};
use crate::protocol::{AgentMessage, Refused, Report};

/// The environment variable that holds the [`Drive`]. A command line would show to every user.
const DRIVE: &str = "PANETAP_DRIVE";
/// Set for the agent, and so for its hooks.
pub const DRIVEN: &str = "PANETAP_DRIVEN";
const MAX_LINE_BYTES: usize = 32 * 1024 * 1024;
const RETRY: Duration = Duration::from_secs(1);
/// How long an agent may take to stop, to change its mode, or to exit.
const AGENT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
pub struct Drive {
    pub protocol: Protocol,
    /// For `/bin/sh`.
    pub command: String,
    pub state_dir: PathBuf,
    pub name: String,
    /// A job's one message, and its run's folder.
    pub job: Option<(String, PathBuf)>,
}

/// What the protocols share.
struct Driver {
    bridge: Bridge,
    job: Option<(String, Folder)>,
    standing: watch::Sender<DriverStatus>,
    /// Each open question holds a receiver.
    questions: watch::Sender<()>,
    runs: tool_runs::ToolRuns,
}

/// An agent that is ready for orders. The end of a turn goes to [`Driver::end_turn`].
trait Agent {
    async fn say(&self, text: String) -> Result<()>;
    async fn stop(&self) -> Result<()>;
    async fn set_mode(&self, mode: Mode) -> Result<()>;
}

type Output = FramedRead<ChildStdout, LinesCodec>;
type Input = FramedWrite<ChildStdin, LinesCodec>;

impl Drive {
    /// Makes the plan run this in place of its own command.
    pub fn take_over(&self, plan: &mut Plan) -> Result<()> {
        plan.command = vec![own_binary()?, "drive".into()];
        plan.env.push((DRIVE.into(), OsString::from(serde_json::to_string(self)?)));
        Ok(())
    }
}

pub async fn run() -> Result<()> {
    let Drive { protocol, command, state_dir, name, job } =
        serde_json::from_str(&std::env::var(DRIVE).context(DRIVE)?)?;
    print!("\x1b]2;{HEADLESS}{}\x07", bots::visible(&name));
    show("#", &format!("{name} runs headless. Write to it, and answer it, through panetap."));

    let (arguments, suffix) = if protocol == Protocol::Claude {
        (&claude::ARGUMENTS[..], r#" "$@""#)
    } else {
        (&[][..], "")
    };
    let mut child = Command::new("/bin/sh");
    child.args(["-c", &format!("{}{suffix}", command.trim_end()), "sh"]).args(arguments);
    child
        .env_remove(DRIVE)
        .env(DRIVEN, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    let mut child = child.spawn()?;
    let input = FramedWrite::new(child.stdin.take().context("no input")?, LinesCodec::new());
    let output = FramedRead::new(
        child.stdout.take().context("no output")?,
        LinesCodec::new_with_max_length(MAX_LINE_BYTES),
    );

    let driver = Arc::new(Driver {
        bridge: Bridge::new(state_dir, &name),
        standing: watch::Sender::new(DriverStatus {
            is_working: job.is_some(),
            ..DriverStatus::default()
        }),
        job: job.map(|(prompt, folder)| (prompt, Folder::at(folder))),
        questions: watch::Sender::new(()),
        runs: Default::default(),
    });
    let result = match protocol {
        Protocol::Claude => claude::run(driver, input, output).await,
        Protocol::Acp => acp::run(driver, input, output).await,
    };
    // Its input has ended, which tells it to save its session and go.
    let status = tokio::time::timeout(AGENT_TIMEOUT, child.wait()).await;
    match (result, status) {
        (Err(error), Ok(Ok(status))) if !status.success() => {
            bail!("{name} has ended with {status}: {error:#}")
        }
        (result, _) => result,
    }
}

impl Driver {
    /// Returns when a job's turn is over.
    async fn serve(&self, agent: &impl Agent) -> Result<()> {
        let Some((prompt, _)) = &self.job else { return self.stay_attached(agent).await };
        let turn = async {
            self.begin_turn(agent, prompt).await?;
            Ok(self
                .standing
                .subscribe()
                .wait_for(|standing| standing.said.is_some())
                .await
                .map(drop)?)
        };
        tokio::select! {
            result = turn => result,
            result = self.stay_attached(agent) => result,
        }
    }

    async fn obey(&self, agent: &impl Agent, order: DriverCommand) -> SendResult {
        let stop = async {
            agent.stop().await?;
            Ok(self
                .standing
                .subscribe()
                .wait_for(|standing| !standing.is_working)
                .await
                .map(drop)?)
        };
        let result = match order {
            DriverCommand::Do(Task::Message(text)) => {
                self.begin_turn(agent, &pane_parser::as_message(&text)).await
            }
            DriverCommand::Do(Task::Command(text)) => self.begin_turn(agent, text.trim_end()).await,
            DriverCommand::Do(Task::Mode(mode)) => in_time(agent.set_mode(mode)).await,
            DriverCommand::Stop => in_time(stop).await,
        };
        result
            .inspect_err(|error| show("!", &format!("{error:#}")))
            .map_or(SendResult::Unknown, |()| SendResult::Sent)
    }

    async fn begin_turn(&self, agent: &impl Agent, text: &str) -> Result<()> {
        self.standing.send_modify(|standing| standing.is_working = true);
        let news = self.bridge.begin_turn(false, text.starts_with('/'), None).await;
        let text = news.map_or(text.to_owned(), |news| format!("{news}\n\n{text}"));
        show(">", &text);
        agent.say(text).await
    }

    /// A turn that was cut short has no text.
    async fn end_turn(&self, text: String, is_error: bool) {
        show(if is_error { "!" } else { "<" }, &text);
        let said = TurnResult { id: new_key(), text, is_error, has_gone_on: false };
        self.report_runs(true).await;
        _ = self.bridge.tell(AgentMessage::Report(Report::TurnEnded(TurnResult::default()))).await;
        self.standing
            .send_modify(|standing| (standing.is_working, standing.said) = (false, Some(said)));
        self.tell_supervisor();
    }

    /// Waits for a bridge, and asks again after its restart.
    async fn ask(&self, question: AgentQuestion, takes_reason: bool) -> AgentResponse {
        show(
            "?",
            match &question {
                AgentQuestion::Permission(call) => &call.detail,
                AgentQuestion::Plan(text) | AgentQuestion::Choice { question: text, .. } => text,
            },
        );
        let asking =
            AskRequest { channel: Channel::Protocol, question, takes_reason, is_for_rules: false };
        let _open = OpenQuestion::new(self);
        self.report_runs(false).await;
        loop {
            match self.bridge.ask(asking.clone()).await {
                Ok(response) => return response,
                Err(error) if error.is::<Refused>() => {
                    return AgentResponse::Deny(error.to_string());
                }
                Err(_) => tokio::time::sleep(RETRY).await,
            }
        }
    }

    /// The bridge must know of them before its next checkpoint.
    async fn report_runs(&self, has_turn_ended: bool) {
        let runs = self.runs.take(has_turn_ended);
        if !runs.is_empty() {
            _ = self.bridge.tell(AgentMessage::CallsHaveRun(runs)).await;
        }
    }

    fn tell_supervisor(&self) {
        if let Some((_, folder)) = &self.job {
            folder.write_progress(&Progress {
                is_asking: self.questions.receiver_count() > 0,
                said: self.standing.borrow().said.clone(),
            });
        }
    }
}

/// Keeps a job's supervisor informed, however the question ends.
struct OpenQuestion<'a>(&'a Driver, Option<watch::Receiver<()>>);

impl<'a> OpenQuestion<'a> {
    fn new(driver: &'a Driver) -> Self {
        let open = OpenQuestion(driver, Some(driver.questions.subscribe()));
        driver.tell_supervisor();
        open
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.1 = None;
        self.0.tell_supervisor();
    }
}

async fn in_time(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::time::timeout(AGENT_TIMEOUT, work).await.context("the agent does not respond")?
}

/// For the pane and a job's log. The mark on each row keeps it from looking like a dialog.
fn show(mark: &str, text: &str) {
    for line in bots::visible(text).lines() {
        _ = writeln!(std::io::stdout(), "[{mark}] {line}");
    }
}
