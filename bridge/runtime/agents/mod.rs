//! The bridge's end of hooks, MCP and headless agents.

mod ask;
mod caller;
mod find;
mod mcp;
mod memory;

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use engine::SessionId;
use engine::conversation::Conversation;
use engine::model::{
    AgentEvent, AgentQuestion, AgentResponse, AskRequest, SessionInfo, Transcript,
};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::mpsc;

use super::Handles;
use super::checkpoints::Checkpointer;
use super::engine_handle::EngineMessage;
use crate::config::resolve;
use crate::protocol::{AgentMessage, Connection, DriverReport, Report, Sender};
use crate::tool_calls;

/// How long to wait for a new pane, whose agent may report before a sweep has found it.
const NEW_PANE_WAIT: Duration = Duration::from_secs(2);
const REMEMBERED_AT_ONCE: NonZeroU32 = NonZeroU32::new(200).unwrap();
const MESSAGES_AT_ONCE: NonZeroU32 = NonZeroU32::new(20).unwrap();
const CARDS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(10).unwrap();

const NOT_WATCHED: &str = "panetap does not watch this pane or folder";

pub struct Agents {
    handles: Handles,
    checkpointer: Arc<Checkpointer>,
    next_request: AtomicU64,
    messages: DefaultDirectRateLimiter,
    remembering: DefaultDirectRateLimiter,
    servers: memory::Servers,
    begun: memory::Begun,
}

impl Agents {
    pub fn new(handles: Handles, checkpointer: Arc<Checkpointer>) -> Self {
        let limiter =
            |burst| RateLimiter::direct(Quota::per_minute(CARDS_PER_MINUTE).allow_burst(burst));
        Agents {
            handles,
            checkpointer,
            next_request: AtomicU64::default(),
            messages: limiter(MESSAGES_AT_ONCE),
            remembering: limiter(REMEMBERED_AT_ONCE),
            servers: Default::default(),
            begun: Default::default(),
        }
    }

    pub async fn handle_connection(
        &self,
        mut connection: Connection,
        sender: Sender,
        mut message: AgentMessage,
    ) -> Result<()> {
        // A report still counts after its sender has stopped waiting. Only the checkpoint for the
        // start of a turn would be too late, and the sender has left a note of that.
        let is_awaited = connection.send_reply(Ok(())).await.is_ok();
        let counts_late = match &message {
            AgentMessage::Report(report) => !matches!(report, Report::TurnStarted { .. }),
            AgentMessage::Ask(ask) => ask.only_rules_can_answer,
            other => matches!(other, AgentMessage::CallEnds(_) | AgentMessage::CallsHaveRun(_)),
        };
        ensure!(is_awaited || counts_late, "the sender has gone");
        if message.is_from_mcp_server() {
            return self.serve_mcp(connection, sender, message).await;
        }
        // The end of a turn does not wait for its pane, since that would delay an excluded agent.
        let is_end = matches!(message, AgentMessage::Report(Report::TurnEnded(_)));
        let limit = if is_end { Duration::ZERO } else { NEW_PANE_WAIT };
        let Some(session) = self.find(&sender, limit).await else {
            return match message {
                AgentMessage::Ask(_) => connection.send_reply(Ok(AgentResponse::Pass)).await,
                _ => {
                    let refusal = None::<()>.context(NOT_WATCHED);
                    connection.send_reply(refusal).await
                }
            };
        };
        if let AgentMessage::Ask(AskRequest { question: AgentQuestion::Permission(call), .. })
        | AgentMessage::Report(Report::DialogShown(call)) = &mut message
        {
            let config = &self.handles.config;
            tool_calls::protect_diff(call, config.privacy()?, &self.handles.masker);
            tool_calls::protect_folder(call, &resolve(&config.apps_folder()));
        }
        let folder = Path::new(&sender.folder);
        match message {
            AgentMessage::Ask(AskRequest { question: AgentQuestion::Permission(call), .. })
                if !is_awaited =>
            {
                self.handles.engine.report(&session.id, AgentEvent::DialogShown(call)).await
            }
            AgentMessage::Ask(AskRequest { question: AgentQuestion::Permission(call), .. })
                if self.is_asked_by_server(&call, &sender, connection.peer()).await =>
            {
                return connection.send_reply(Ok(AgentResponse::Allow)).await;
            }
            AgentMessage::Ask(ask) => return self.ask(connection, sender, session, ask).await,
            AgentMessage::Attach => return self.attach(connection, &session.id).await,
            AgentMessage::Report(report) => {
                let memory = match report {
                    Report::TurnStarted { is_command, .. } => {
                        self.memory_at_turn(&sender, connection.peer(), is_command).await
                    }
                    _ => None,
                };
                let note = self.follow_turn(&session, &sender, report).await;
                let all = memory.into_iter().chain(note).reduce(|a, b| format!("{a}\n\n{b}"));
                return connection.send_reply(Ok(all)).await;
            }
            AgentMessage::CallStarts { .. } if session.pane.is_none() => {}
            AgentMessage::CallStarts { written, named } => {
                self.checkpointer
                    .call_starts(&session, folder, &sender.conversation, written, &named)
                    .await
            }
            AgentMessage::CallEnds(run) => self.checkpointer.call_ends(&session, run).await,
            AgentMessage::CallsHaveRun(runs) => self.checkpointer.calls_have_run(&session, runs),
            _ => bail!("it comes from the MCP server"),
        }
        connection.send_reply(Ok(())).await
    }

    /// Passes a report to the engine, and has the agent wait for the checkpoint at either end of a
    /// turn. It gives any note that must be added to the message that starts the turn.
    async fn follow_turn(
        &self,
        session: &SessionInfo,
        sender: &Sender,
        report: Report,
    ) -> Option<String> {
        let engine = &self.handles.engine;
        let folder = Path::new(&sender.folder);
        // Outside tmux there are no checkpoints, since nothing would show an interrupted turn.
        match report {
            Report::TurnStarted { is_command, .. } if session.pane.is_some() => {
                engine.report(&session.id, report.into()).await;
                self.checkpointer.begin(session, folder, &sender.conversation).await;
                return if is_command {
                    None
                } else {
                    self.checkpointer.take_agent_notes(session).await
                };
            }
            Report::TurnEnded(ref result) if session.pane.is_some() => {
                self.checkpointer.end(session, folder, result.has_gone_on).await
            }
            _ => {}
        }
        engine.report(&session.id, report.into()).await;
        None
    }

    /// Carries commands to a driver, and its reports to the engine, until the driver has gone.
    async fn attach(&self, mut connection: Connection, session: &SessionId) -> Result<()> {
        let engine = &self.handles.engine;
        let (driver, mut commands) = mpsc::unbounded_channel();
        engine.enqueue(EngineMessage::AddDriver(session.clone(), driver)).await;
        let mut conversation = Conversation::default();
        loop {
            tokio::select! {
                Some(command) = commands.recv() => drop(connection.send(&command).await),
                report = connection.receive::<DriverReport>() => match report {
                    Ok(report) => engine.report(session, self.event_for(report, &mut conversation)).await,
                    Err(_) => break,
                },
            }
        }
        engine.report(session, AgentEvent::DriverGone).await;
        Ok(())
    }

    fn event_for(&self, report: DriverReport, conversation: &mut Conversation) -> AgentEvent {
        match report {
            DriverReport::Status(status) => AgentEvent::DriverStatus(status),
            DriverReport::Done(result) => AgentEvent::DriverReplied(result),
            DriverReport::Recorded { conversation: id, events } => {
                // An agent starts a new conversation after `/clear`.
                if conversation.id != id && !conversation.id.is_empty() {
                    *conversation = Conversation::default();
                }
                conversation.id = id;
                events
                    .into_iter()
                    .for_each(|event| conversation.apply(event, &self.handles.masker));
                let transcript = Transcript::Read(Arc::new(conversation.clone()));
                AgentEvent::Transcript { group: None, transcript }
            }
        }
    }
}
