//! The driver runs a headless agent over its protocol, in a pane that shows what the agent does. It
//! keeps running when the bridge stops.

mod acp;
mod acp_call;
mod acp_events;
mod claude;
mod connection;
mod event_log;
mod tool_runs;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::conversation::{Recorded, TranscriptEvent};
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

use super::client::BridgeClient;
use crate::clock;
use crate::config::Protocol;
use crate::jobs::{Progress, RunFolder, RunPlan};
use crate::programs::own_binary;
use crate::protocol::{AgentMessage, Refused, Report};

/// The environment variable that holds the [`DriverSettings`]. A command line would show to every user.
const DRIVE: &str = "PANETAP_DRIVE";
/// The environment variable that tells an agent's hooks that a driver runs the agent.
pub const DRIVEN: &str = "PANETAP_DRIVEN";
const MAX_LINE_BYTES: usize = 32 * 1024 * 1024;
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// How long an agent may take to stop, to change its mode, or to exit.
const AGENT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
pub struct DriverSettings {
    pub protocol: Protocol,
    /// The command line that starts the agent, which `/bin/sh` runs.
    pub command: String,
    pub state_dir: PathBuf,
    pub name: String,
    /// The prompt and the run's folder, if the agent runs as a job.
    pub job: Option<(String, PathBuf)>,
}

/// The state of a driver that is the same for every protocol.
struct Driver {
    bridge: BridgeClient,
    job: Option<(String, RunFolder)>,
    status: watch::Sender<DriverStatus>,
    events: watch::Sender<event_log::EventLog>,
    /// Each open question holds a receiver.
    questions: watch::Sender<()>,
    runs: tool_runs::ToolRuns,
}

/// An agent that is ready for commands. It reports the end of a turn to [`Driver::end_turn`].
trait HeadlessAgent {
    async fn say(&self, text: String) -> Result<()>;
    async fn stop(&self) -> Result<()>;
    async fn set_mode(&self, mode: Mode) -> Result<()>;
    /// Takes the id of one of the models in the driver's status.
    async fn set_model(&self, id: &str) -> Result<()>;
}

type AgentStdout = FramedRead<ChildStdout, LinesCodec>;
type AgentStdin = FramedWrite<ChildStdin, LinesCodec>;

impl DriverSettings {
    /// Makes the plan run this driver in place of its own command.
    pub fn take_over(&self, plan: &mut RunPlan) -> Result<()> {
        plan.command = vec![own_binary()?, "drive".into()];
        plan.env.push((DRIVE.into(), OsString::from(serde_json::to_string(self)?)));
        Ok(())
    }
}

pub async fn run() -> Result<()> {
    let DriverSettings { protocol, command, state_dir, name, job } =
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
        bridge: BridgeClient::new(state_dir, &name),
        status: watch::Sender::new(DriverStatus {
            is_working: job.is_some(),
            ..DriverStatus::default()
        }),
        job: job.map(|(prompt, folder)| (prompt, RunFolder::at(folder))),
        events: Default::default(),
        questions: watch::Sender::new(()),
        runs: Default::default(),
    });
    let result = match protocol {
        Protocol::Claude => claude::run(driver, input, output).await,
        Protocol::Acp => acp::run(driver, input, output).await,
    };
    // The agent's input has been closed, which tells it to save its session and exit.
    let status = tokio::time::timeout(AGENT_TIMEOUT, child.wait()).await;
    match (result, status) {
        (Err(error), Ok(Ok(status))) if !status.success() => {
            bail!("{name} has ended with {status}: {error:#}")
        }
        (result, _) => result,
    }
}

impl Driver {
    /// Takes commands from the bridge. It returns only in a job, when the job's turn is over.
    async fn serve(&self, agent: &impl HeadlessAgent) -> Result<()> {
        let Some((prompt, _)) = &self.job else { return self.stay_attached(agent).await };
        let turn = async {
            self.begin_turn(agent, prompt).await?;
            let mut updates = self.status.subscribe();
            updates.wait_for(|status| status.said.is_some()).await?;
            Ok(())
        };
        tokio::select! {
            result = turn => result,
            result = self.stay_attached(agent) => result,
        }
    }

    async fn execute(&self, agent: &impl HeadlessAgent, command: DriverCommand) -> SendResult {
        let stop = async {
            agent.stop().await?;
            let mut updates = self.status.subscribe();
            updates.wait_for(|status| !status.is_working).await?;
            Ok(())
        };
        let result = match command {
            DriverCommand::Do(Task::Message(text)) => {
                self.begin_turn(agent, &pane_parser::as_message(&text)).await
            }
            DriverCommand::Do(Task::Command(text)) if let Some(id) = self.model_in(&text) => {
                with_timeout(agent.set_model(&id))
                    .await
                    .inspect(|()| self.finish(String::new(), false))
            }
            DriverCommand::Do(Task::Command(text)) => self.begin_turn(agent, text.trim_end()).await,
            DriverCommand::Do(Task::Mode(mode)) => with_timeout(agent.set_mode(mode)).await,
            DriverCommand::Stop => with_timeout(stop).await,
        };
        result
            .inspect_err(|error| show("!", &format!("{error:#}")))
            .map_or(SendResult::Unknown, |()| SendResult::Sent)
    }

    /// Gives the model that a `/model` command names, if the agent offers it.
    fn model_in(&self, command: &str) -> Option<String> {
        let wanted = command.strip_prefix("/model ")?.trim();
        self.status.borrow().models.iter().map(|(_, id)| id).find(|id| *id == wanted).cloned()
    }

    fn record(&self, id: &str, recorded: Recorded) {
        self.events
            .send_modify(|log| log.add(TranscriptEvent::new(id, clock::now().unix, recorded)));
    }

    async fn begin_turn(&self, agent: &impl HeadlessAgent, text: &str) -> Result<()> {
        self.status.send_modify(|status| status.is_working = true);
        if !text.starts_with('/') {
            self.record(&new_key(), Recorded::Request(text.to_owned()));
        }
        let note_for_agent = self.bridge.begin_turn(false, text.starts_with('/'), None).await;
        let text = note_for_agent.map_or(text.to_owned(), |note| format!("{note}\n\n{text}"));
        show(">", &text);
        agent.say(text).await
    }

    /// A turn that was cut short has no text.
    async fn end_turn(&self, text: String, is_error: bool) {
        show(if is_error { "!" } else { "<" }, &text);
        self.report_runs(true).await;
        _ = self.bridge.send(AgentMessage::Report(Report::TurnEnded(TurnResult::default()))).await;
        self.finish(text, is_error);
    }

    fn finish(&self, text: String, is_error: bool) {
        let said = TurnResult { id: new_key(), text, is_error, ..TurnResult::default() };
        self.status.send_modify(|status| {
            status.is_working = false;
            status.said = Some(said);
        });
        self.update_supervisor();
    }

    /// Puts a question to the user. It waits for a bridge to run, and asks again if that restarts.
    async fn ask(&self, question: AgentQuestion, takes_reason: bool) -> AgentResponse {
        show(
            "?",
            match &question {
                AgentQuestion::Permission(call) => &call.detail,
                AgentQuestion::Plan(text) | AgentQuestion::Choice { question: text, .. } => text,
            },
        );
        let request = AskRequest {
            channel: Channel::Protocol,
            question,
            takes_reason,
            only_rules_can_answer: false,
        };
        let _open = OpenQuestion::new(self);
        self.report_runs(false).await;
        loop {
            match self.bridge.ask(request.clone()).await {
                Ok(response) => return response,
                Err(error) if error.is::<Refused>() => {
                    return AgentResponse::Deny(error.to_string());
                }
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    /// Reports the tool calls that have ended, which the bridge needs before its next checkpoint.
    async fn report_runs(&self, has_turn_ended: bool) {
        let runs = self.runs.take(has_turn_ended);
        if !runs.is_empty() {
            _ = self.bridge.send(AgentMessage::CallsHaveRun(runs)).await;
        }
    }

    fn update_supervisor(&self) {
        if let Some((_, folder)) = &self.job {
            folder.write_progress(&Progress {
                is_asking: self.questions.receiver_count() > 0,
                said: self.status.borrow().said.clone(),
            });
        }
    }
}

/// A guard that tells a job's supervisor when a question opens and when it ends, however it ends.
struct OpenQuestion<'a>(&'a Driver, Option<watch::Receiver<()>>);

impl<'a> OpenQuestion<'a> {
    fn new(driver: &'a Driver) -> Self {
        let open = OpenQuestion(driver, Some(driver.questions.subscribe()));
        driver.update_supervisor();
        open
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.1 = None;
        self.0.update_supervisor();
    }
}

async fn with_timeout(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::time::timeout(AGENT_TIMEOUT, work).await.context("the agent does not respond")?
}

/// Prints text for the pane and a job's log. The mark on each row keeps the text from looking like
/// a dialog.
fn show(mark: &str, text: &str) {
    for line in bots::visible(text).lines() {
        _ = writeln!(std::io::stdout(), "[{mark}] {line}");
    }
}
