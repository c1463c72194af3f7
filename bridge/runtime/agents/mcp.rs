//! The bridge's end of the MCP server: it lists an agent's tools, and carries its calls out.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bots::Card;
use engine::model::{
    AgentQuestion, AgentResponse, AskRequest, AuditEntry, Author, Channel, Decision, Readers,
    SessionInfo,
};
use engine::new_key;
use engine::notes::Writer;
use engine::rules::ToolCall;
use engine::tools::{ErrorCode, HOOK_PREFIX, ToolError, ToolLimits, verdict};
use rust_i18n::t;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::caller::ToolCaller;
use super::{Agents, CARDS_PER_MINUTE, MESSAGES_AT_ONCE, NOT_WATCHED};
use crate::apps::{Tool, built_in};
use crate::files;
use crate::protocol::{AgentMessage, CallStep, Connection, McpCall, Sender, ToolList};
use crate::runtime::{Handles, note_cards};

impl Agents {
    pub(super) async fn serve_mcp(
        &self,
        mut connection: Connection,
        sender: Sender,
        message: AgentMessage,
    ) -> Result<()> {
        let Some(caller) = self.identify(&sender, connection.peer()).await else {
            return connection.send_reply(None::<()>.context(NOT_WATCHED)).await;
        };
        if let Some(Err(refusal)) = message.fixed_tool().map(|key| caller.limits.require(key, None))
        {
            return connection.send_reply(Err::<(), _>(refusal.into())).await;
        }
        let sent = match message {
            AgentMessage::Ask(ask) => {
                return self.ask(connection, sender, caller.session, ask).await;
            }
            AgentMessage::ListTools => {
                return connection.send_reply(Ok(self.list_tools(caller).await)).await;
            }
            AgentMessage::WatchTools { memory } => {
                return self.watch_tools(connection, sender, caller, memory).await;
            }
            AgentMessage::CallTool(call) => {
                return self.call_tool(connection, sender, caller, call).await;
            }
            AgentMessage::Notify(text) => self.notify(&caller.session, text, None).await,
            AgentMessage::File { path, caption } => {
                self.notify(&caller.session, caption, Some((sender.folder.into(), path))).await
            }
            _ => bail!("it comes from a hook or a driver"),
        };
        connection.send_reply(sent).await
    }

    /// Sends people an agent's message. `file` is a folder, and a name within it.
    async fn notify(
        &self,
        session: &SessionInfo,
        text: String,
        file: Option<(PathBuf, String)>,
    ) -> Result<()> {
        let Handles { config, engine, publisher, .. } = &self.handles;
        ensure!(file.is_some() || !text.trim().is_empty(), "the message is empty");
        ensure!(
            self.messages.check().is_ok(),
            "too many messages: the limit is {MESSAGES_AT_ONCE} at once, and then {CARDS_PER_MINUTE} a minute"
        );
        let is_silent = engine.session(&session.id).await.is_some_and(|view| view.is_muted);
        let mut card = Card { text, is_silent, ..session.notice(t!("agent.says")) };
        if let Some((folder, name)) = file {
            files::attach(&mut card, folder, name, config).await?;
        }
        publisher.announce(card, Readers::Everyone).await;
        Ok(())
    }

    async fn list_tools(&self, caller: ToolCaller) -> ToolList {
        ToolList {
            tools: self.handles.apps.current().tools().map(Tool::listed).collect(),
            memory: self.memory_for(&caller.name).await,
            limits: caller.limits,
        }
    }

    /// Tells an MCP server of each change of the apps, for as long as it runs.
    async fn watch_tools(
        &self,
        mut connection: Connection,
        sender: Sender,
        caller: ToolCaller,
        memory: Option<String>,
    ) -> Result<()> {
        let _registered = self.servers.add(&caller, sender.folder, memory);
        tracing::info!("{} has the MCP server", bots::visible(&caller.name));
        let mut catalog = self.handles.apps.catalog.subscribe();
        loop {
            connection.send_reply(Ok(())).await?;
            tokio::select! {
                changed = catalog.changed() => changed?,
                _ = connection.receive::<IgnoredAny>() => return Ok(()),
            }
        }
    }

    /// Gives whether the call is on its way to panetap's own MCP server, which asks for it. The
    /// agent's own question would be a second one. A server of that name may also be a stranger's.
    pub(super) async fn is_asked_by_server(
        &self,
        call: &ToolCall,
        sender: &Sender,
        pid: Option<u32>,
    ) -> bool {
        let name = call.tool.strip_prefix(HOOK_PREFIX);
        let has_server = |caller| !self.servers.memories_of(&caller, &sender.folder).is_empty();
        name.is_some_and(|name| self.handles.apps.current().find(name).is_some())
            && self.identify(sender, pid).await.is_some_and(has_server)
    }

    async fn call_tool(
        &self,
        mut connection: Connection,
        sender: Sender,
        caller: ToolCaller,
        McpCall { name, input, limits }: McpCall,
    ) -> Result<()> {
        let call = async {
            let tool = self.find_tool(&name, &caller, &limits)?;
            tool.check_input(&input)?;
            self.approve_and_run(&mut connection, sender, &caller, &tool, &input).await
        };
        let result = call.await.map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| ErrorCode::Unavailable.saying(format!("{error:#}")))
        });
        connection.send_reply(Ok(CallStep::Ended(result))).await
    }

    /// Gives a copy of the tool, so that what runs is what its card has shown.
    fn find_tool(
        &self,
        name: &str,
        caller: &ToolCaller,
        limits: &ToolLimits,
    ) -> Result<Tool, ToolError> {
        let catalog = self.handles.apps.current();
        let unknown = || ErrorCode::NotFound.saying(format!("The tool {name} was not found."));
        let tool = catalog.find(name).ok_or_else(unknown)?;
        for own in [&caller.limits, limits] {
            own.require(&tool.key, tool.scope.as_deref())?;
        }
        Ok(tool.clone())
    }

    async fn approve_and_run(
        &self,
        connection: &mut Connection,
        sender: Sender,
        caller: &ToolCaller,
        tool: &Tool,
        input: &Value,
    ) -> Result<Value> {
        let call = tool.call(input);
        let ask = AskRequest {
            channel: Channel::Mcp,
            question: AgentQuestion::Permission(call.clone()),
            takes_reason: true,
            only_rules_can_answer: false,
        };
        let (request, response) =
            self.wait_for_response(connection, sender, caller.session.clone(), ask).await?;
        let slot = match response {
            AgentResponse::Allow => self.handles.apps.reserve(),
            AgentResponse::Deny(reason) => Err(ErrorCode::Denied.saying(reason)),
            _ => return Err(ErrorCode::Unavailable.saying(t!("tools.unanswered")).into()),
        };
        let step = slot
            .as_ref()
            .map_or_else(|error| CallStep::Ended(Err(error.clone())), |_| CallStep::Starts);
        ensure!(self.hand_over(connection, request, step).await?, "the sender has gone");
        let slot = slot?;
        let Some(invocation) = tool.invocation(input) else {
            return self.call_built_in(tool, input, caller).await;
        };
        let result = slot.run(&invocation).await;
        // The audit trail has the approval, which alone would read as if the tool had worked.
        if result.is_err() {
            let author =
                Author { service: "mcp".into(), name: caller.name.clone(), ..Author::default() };
            let verdict = Some(verdict(&result));
            let decision = Decision {
                id: new_key(),
                author,
                answer: tool.key.clone(),
                verdict,
                ..Decision::default()
            };
            let question = t!("tools.not_done", title = invocation.title);
            let entry = AuditEntry::new(&caller.session, Channel::Mcp, question, decision);
            self.handles.engine.audit(AuditEntry { context: call.detail, ..entry }).await;
        }
        Ok(result?)
    }

    async fn call_built_in(
        &self,
        tool: &Tool,
        input: &Value,
        caller: &ToolCaller,
    ) -> Result<Value> {
        ensure!(
            tool.key != built_in::REMEMBER || self.remembering.check().is_ok(),
            ErrorCode::Unavailable.saying(t!("memory.too_fast"))
        );
        let notes = self.handles.notes(Writer::Agent(caller.name.clone()));
        let done = built_in::call(&tool.key, input, &notes).await?;
        if let Some((note, line)) = done.remembered {
            let card = caller.session.notice(t!("memory.new", agent = caller.name));
            let card = note_cards::remembered(card, &note, &line);
            self.handles.publisher.announce(card, Readers::Everyone).await;
        }
        Ok(done.output)
    }
}
