//! Drives an agent over the Agent Client Protocol, as Gemini CLI and opencode speak it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::{ConnectionTo, schema as acp};
use agent_client_protocol::{Client, Lines, on_receive_notification, on_receive_request};
use anyhow::{Context, Result};
use engine::conversation::{Recorded, Usage};
use engine::model::{AgentQuestion, AgentResponse};
use engine::new_key;
use futures_util::{SinkExt, TryStreamExt};
use pane_parser::Mode;
use tokio::sync::watch;

use super::acp_call::{ReportedCalls, call_of};
use super::{AgentStdin, AgentStdout, Driver, HeadlessAgent, acp_events, show};
use crate::programs::own_binary;

/// The agents' mode ids that panetap can switch to. None of them approves everything.
const MODES: [(&str, Mode); 6] = [
    ("default", Mode::Ask),
    ("build", Mode::Ask),
    ("autoEdit", Mode::Edits),
    ("acceptEdits", Mode::Edits),
    ("plan", Mode::Plan),
    ("auto", Mode::Auto),
];

struct AcpClient {
    driver: Arc<Driver>,
    state: Mutex<AgentState>,
    calls: ReportedCalls,
    /// A signal that fires when a turn ends or is stopped, which cancels the turn's open questions.
    turn: watch::Sender<()>,
}

#[derive(Default)]
struct AgentState {
    /// The text that the agent has written since its last tool call.
    reply: String,
    /// The ids of the agent's modes.
    modes: Vec<String>,
    /// The setting that selects the mode, for an agent that lacks the protocol's own modes.
    mode_setting: Option<acp::SessionConfigId>,
    model_setting: Option<acp::SessionConfigId>,
    /// Whether the agent gives a command only as the call's title, as Gemini does.
    titles_commands: bool,
}

struct AcpSession {
    shared: Arc<AcpClient>,
    connection: ConnectionTo<agent_client_protocol::Agent>,
    id: acp::SessionId,
}

pub async fn run(driver: Arc<Driver>, input: AgentStdin, output: AgentStdout) -> Result<()> {
    let shared = Arc::new(AcpClient {
        driver,
        state: Mutex::default(),
        calls: ReportedCalls::default(),
        turn: watch::Sender::new(()),
    });
    let for_updates = shared.clone();
    let for_requests = shared.clone();
    let lines = Lines::new(
        SinkExt::<String>::sink_map_err(input, std::io::Error::other),
        output.map_err(std::io::Error::other),
    );
    let client = Client
        .v1()
        .on_receive_notification(
            async move |notification: acp::SessionNotification, _| {
                for_updates.follow(notification.update);
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: acp::RequestPermissionRequest,
                        responder,
                        connection: ConnectionTo<agent_client_protocol::Agent>| {
                let shared = for_requests.clone();
                connection.spawn(async move {
                    responder
                        .respond(acp::RequestPermissionResponse::new(shared.permit(request).await))
                })
            },
            on_receive_request!(),
        )
        // The crate would keep an unknown request of a session waiting for a handler.
        .on_receive_request(
            async move |_: agent_client_protocol::UntypedMessage, responder, _| {
                responder.respond_with_error(agent_client_protocol::Error::method_not_found())
            },
            on_receive_request!(),
        );
    let serve = async |connection: ConnectionTo<agent_client_protocol::Agent>| {
        let work = async {
            shared.driver.serve(&AcpSession::open(shared.clone(), connection.clone()).await?).await
        };
        Ok(tokio::select! {
            result = work => result,
            _ = connection.incoming_closed() => Err(anyhow::anyhow!("its output has ended")),
        })
    };
    client.connect_with(lines, serve).await?
}

impl AcpSession {
    async fn open(
        shared: Arc<AcpClient>,
        connection: ConnectionTo<agent_client_protocol::Agent>,
    ) -> Result<Self> {
        let agent = connection
            .send_request(acp::InitializeRequest::new(ProtocolVersion::V1))
            .block_task()
            .await?;
        shared.state().titles_commands =
            agent.agent_info.is_some_and(|info| info.name == "gemini-cli");

        // The protocol cannot carry questions, so the agent gets the MCP server with `ask_user`.
        let bridge = &shared.driver.bridge;
        let pane = ["TMUX", "TMUX_PANE"]
            .into_iter()
            .filter_map(|name| Some(acp::EnvVariable::new(name, std::env::var(name).ok()?)));
        let arguments = vec![
            "mcp".into(),
            "--state-dir".into(),
            bridge.state_dir.to_string_lossy().into_owned(),
        ];
        let tools =
            acp::McpServerStdio::new("panetap", own_binary()?).args(arguments).env(pane.collect());
        let request = acp::NewSessionRequest::new(&bridge.sender.folder)
            .mcp_servers(vec![acp::McpServer::Stdio(tools)]);
        let session = connection.send_request(request).block_task().await?;

        shared.driver.events.send_modify(|log| log.name(&session.session_id.to_string()));
        let settings = session.config_options.unwrap_or_default();
        shared.note_models(&settings);
        match session.modes {
            Some(modes) => shared.note_modes(
                modes.available_modes.iter().map(|mode| mode.id.to_string()).collect(),
                &modes.current_mode_id.0,
            ),
            None => shared.note_settings(&settings),
        }
        Ok(AcpSession { shared, connection, id: session.session_id })
    }
}

impl HeadlessAgent for AcpSession {
    async fn say(&self, text: String) -> Result<()> {
        let shared = self.shared.clone();
        let prompt = vec![acp::ContentBlock::Text(acp::TextContent::new(text))];
        shared.state().reply.clear();
        let sent = self.connection.send_request(acp::PromptRequest::new(self.id.clone(), prompt));
        Ok(self.connection.spawn(async move {
            let result = sent.block_task().await;
            shared.turn.send_replace(());
            shared.calls.forget();
            let reply = shared.take_reply();
            match result.map(|response| response.stop_reason) {
                Ok(acp::StopReason::Cancelled) => {
                    shared.driver.end_turn(String::new(), false).await
                }
                Ok(reason) => {
                    shared.driver.end_turn(reply, reason != acp::StopReason::EndTurn).await
                }
                Err(error) => shared.driver.end_turn(error.to_string(), true).await,
            }
            Ok(())
        })?)
    }

    async fn stop(&self) -> Result<()> {
        self.connection.send_notification(acp::CancelNotification::new(self.id.clone()))?;
        self.shared.turn.send_replace(());
        Ok(())
    }

    async fn set_mode(&self, mode: Mode) -> Result<()> {
        let (modes, setting) = {
            let state = self.shared.state();
            (state.modes.clone(), state.mode_setting.clone())
        };
        let id = modes.iter().find(|id| mode_of(id) == mode).context("no such mode")?.clone();
        match setting {
            Some(setting) => {
                let request = acp::SetSessionConfigOptionRequest::new(
                    self.id.clone(),
                    setting,
                    acp::SessionConfigValueId::new(id),
                );
                self.shared.note_settings(
                    &self.connection.send_request(request).block_task().await?.config_options,
                );
            }
            None => {
                self.connection
                    .send_request(acp::SetSessionModeRequest::new(self.id.clone(), id.clone()))
                    .block_task()
                    .await?;
                self.shared.note_modes(modes, &id);
            }
        }
        Ok(())
    }

    async fn set_model(&self, id: &str) -> Result<()> {
        let setting = self.shared.state().model_setting.clone().context("no such model")?;
        let value = acp::SessionConfigValueId::new(id.to_owned());
        let request = acp::SetSessionConfigOptionRequest::new(self.id.clone(), setting, value);
        let response = self.connection.send_request(request).block_task().await?;
        self.shared.note_models(&response.config_options);
        Ok(())
    }
}

impl AcpClient {
    fn state(&self) -> MutexGuard<'_, AgentState> {
        self.state.lock().expect("no panic holds it")
    }

    fn follow(&self, update: acp::SessionUpdate) {
        match update {
            acp::SessionUpdate::AgentMessageChunk(acp::ContentChunk {
                content: acp::ContentBlock::Text(chunk),
                ..
            }) => self.state().reply.push_str(&chunk.text),
            acp::SessionUpdate::ToolCall(call) => {
                show("<", &self.take_reply());
                show("*", &call.title);
                self.follow_tool(call.into());
            }
            acp::SessionUpdate::ToolCallUpdate(update) => self.follow_tool(update),
            acp::SessionUpdate::CurrentModeUpdate(update) => self
                .driver
                .status
                .send_modify(|status| status.mode = Some(mode_of(&update.current_mode_id.0))),
            acp::SessionUpdate::ConfigOptionUpdate(update) => {
                self.note_models(&update.config_options);
                self.note_settings(&update.config_options)
            }
            other => {
                acp_events::of_update(other).into_iter().for_each(|own| self.driver.record("", own))
            }
        }
    }

    fn follow_tool(&self, update: acp::ToolCallUpdate) {
        // A call that has ended is forgotten, so it is filled in first.
        self.note_run(&self.calls.known(update.clone()));
        self.calls.note(update);
    }

    /// Takes the text that the agent has written since its last tool call, and records it.
    fn take_reply(&self) -> String {
        let reply = std::mem::take(&mut self.state().reply);
        self.driver.record(&new_key(), Recorded::Message(reply.clone()));
        reply
    }

    fn note_models(&self, settings: &[acp::SessionConfigOption]) {
        let Some((setting, options, current)) =
            selection(settings, acp::SessionConfigOptionCategory::Model)
        else {
            return;
        };
        self.state().model_setting = Some(setting);
        let models = options.iter().map(|option| (option.name.clone(), option.value.to_string()));
        self.driver.status.send_modify(|status| status.models = models.collect());
        self.driver.record("", Recorded::Usage(Usage { model: Some(current), ..Usage::default() }));
    }

    fn note_run(&self, call: &acp::ToolCallUpdate) {
        use acp::ToolKind::{Edit, Fetch, Read, Search, SwitchMode, Think};
        let id = call.tool_call_id.to_string();
        acp_events::of_call(&call.fields).into_iter().for_each(|own| self.driver.record(&id, own));
        let runs = &self.driver.runs;
        let folder = Path::new(&self.driver.bridge.sender.folder);
        match call.fields.kind {
            Some(Read | Search | Think | Fetch | SwitchMode) => {}
            Some(Edit) => runs.start(&id, call_of(call, false, folder).paths),
            _ => runs.start(&id, Vec::new()),
        }
        if matches!(
            call.fields.status,
            Some(acp::ToolCallStatus::Completed | acp::ToolCallStatus::Failed)
        ) {
            runs.end(&id);
        }
    }

    fn note_settings(&self, settings: &[acp::SessionConfigOption]) {
        if let Some((setting, options, current)) =
            selection(settings, acp::SessionConfigOptionCategory::Mode)
        {
            self.state().mode_setting = Some(setting);
            self.note_modes(
                options.iter().map(|option| option.value.to_string()).collect(),
                &current,
            );
        }
    }

    fn note_modes(&self, ids: Vec<String>, current: &str) {
        let modes = ids.iter().map(|id| mode_of(id)).filter(|mode| *mode != Mode::Other).collect();
        self.driver.status.send_modify(|status| {
            status.mode = Some(mode_of(current));
            status.modes = modes;
        });
        self.state().modes = ids;
    }

    /// Asks for permission, and allows only this one call. A lasting grant would be kept by the
    /// agent, where `/rules` cannot reach it.
    async fn permit(
        &self,
        request: acp::RequestPermissionRequest,
    ) -> acp::RequestPermissionOutcome {
        let option = |kind| {
            request
                .options
                .iter()
                .find(|option| option.kind == kind)
                .map(|option| option.option_id.clone())
        };
        let Some(allow) = option(acp::PermissionOptionKind::AllowOnce) else {
            show("!", "refused a request that cannot be allowed just once");
            return acp::RequestPermissionOutcome::Cancelled;
        };
        show("<", &self.take_reply());
        let mut turn = self.turn.subscribe();
        let reported = self.calls.complete(request.tool_call.clone()).await;
        self.note_run(&reported);
        let call = call_of(
            &reported,
            self.state().titles_commands,
            Path::new(&self.driver.bridge.sender.folder),
        );
        let is_plan = reported.fields.kind == Some(acp::ToolKind::SwitchMode);
        let question = if is_plan {
            AgentQuestion::Plan(call.detail)
        } else {
            AgentQuestion::Permission(call)
        };
        let chosen = tokio::select! {
            response = self.driver.ask(question, false) => {
                if response == AgentResponse::Allow {
                    Some(allow)
                } else {
                    option(acp::PermissionOptionKind::RejectOnce)
                }
            }
            _ = turn.changed() => None,
        };
        chosen.map_or(acp::RequestPermissionOutcome::Cancelled, |id| {
            acp::RequestPermissionOutcome::Selected(acp::SelectedPermissionOutcome::new(id))
        })
    }
}

/// Finds the setting of this category, and gives its id, its options and its present value.
fn selection(
    settings: &[acp::SessionConfigOption],
    category: acp::SessionConfigOptionCategory,
) -> Option<(acp::SessionConfigId, &[acp::SessionConfigSelectOption], String)> {
    let setting = settings.iter().find(|setting| setting.category.as_ref() == Some(&category))?;
    let acp::SessionConfigKind::Select(select) = &setting.kind else { return None };
    let acp::SessionConfigSelectOptions::Ungrouped(options) = &select.options else { return None };
    Some((setting.id.clone(), options, select.current_value.to_string()))
}

fn mode_of(id: &str) -> Mode {
    MODES.iter().find(|(own, _)| *own == id).map_or(Mode::Other, |(_, mode)| *mode)
}
