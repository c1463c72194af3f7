//! `panetap mcp` serves the fixed tools and those of the apps. The bridge decides about each call,
//! and carries it out.

mod fixed;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use engine::tools::{ErrorCode, FIXED_TOOLS, ToolError, ToolLimits};
use fixed::FixedTools;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities,
    ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::client::{BridgeClient, is_under_shared_daemon};
use super::register::McpClient;
use crate::apps::{self, Catalog};
use crate::processes;
use crate::protocol::{AgentMessage, CallStep, McpCall, Refused, ToolList};

const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// A pane that the bridge does not watch seldom comes to be watched.
const REFUSED_PAUSE: Duration = Duration::from_secs(15);

struct Server {
    bridge: BridgeClient,
    /// Where the apps are, for an agent that starts before the bridge.
    apps_folder: Option<PathBuf>,
    limits: ToolLimits,
    /// The remembered lines as they were at the start. A change would spoil the model's cache.
    memory: Option<String>,
    client: Option<McpClient>,
    /// The tools as the agent was last told them.
    listed: watch::Sender<Vec<Tool>>,
}

pub async fn serve(
    state_dir: PathBuf,
    apps_folder: Option<PathBuf>,
    limits: ToolLimits,
) -> Result<()> {
    let mut bridge = BridgeClient::new(state_dir, "mcp");
    // Nothing tells which of a daemon's panes has made a call, so its cards go to no thread.
    bridge.sender.pane.take_if(|_| is_under_shared_daemon());
    let mut above =
        processes::ancestors(std::process::id()).into_iter().filter_map(processes::details);
    let client = above.find_map(|own| McpClient::of_process(&own));
    let mut server = Server {
        bridge,
        apps_folder,
        limits,
        memory: None,
        client,
        listed: watch::Sender::default(),
    };
    let first = server.ask_for_list().await;
    server.memory.clone_from(&first.memory);
    server.listed.send_replace(server.offered(first));

    let server = Arc::new(server);
    let mut changes = server.listed.subscribe();
    let serving = async {
        let running = server.clone().serve(rmcp::transport::stdio()).await?;
        let peer = running.peer().clone();
        tokio::spawn(async move {
            while changes.changed().await.is_ok() {
                _ = peer.notify_tool_list_changed().await;
            }
        });
        Ok(running.waiting().await.map(drop)?)
    };
    tokio::select! {
        result = serving => result,
        never = server.follow_bridge() => never,
    }
}

impl Server {
    async fn ask_for_list(&self) -> ToolList {
        let reply = self.bridge.send(AgentMessage::ListTools).await;
        reply.and_then(|list| Ok(serde_json::from_value(list)?)).unwrap_or_else(|_| {
            // Some agents ask only once. The bridge still checks each call.
            let catalog = Catalog::load(self.apps_folder.as_deref());
            ToolList {
                tools: catalog.tools().map(apps::Tool::listed).collect(),
                ..ToolList::default()
            }
        })
    }

    fn offered(&self, ToolList { mut tools, limits, .. }: ToolList) -> Vec<Tool> {
        let allows = |key: &str, scope: Option<&str>| {
            limits.allow(key, scope) && self.limits.allow(key, scope)
        };
        let mut offered = FixedTools::tool_router().list_all();
        offered.retain(|tool| allows(&tool.name, None));
        tools.retain(|tool| allows(&tool.key, tool.scope.as_deref()));
        offered
            .extend(tools.into_iter().filter_map(|tool| serde_json::from_value(tool.listing).ok()));
        // For the other agents, the lines stand in a tool's description. Qwen Code gives its model
        // only the first line of that, until the model asks for more.
        let carrier = offered.iter().position(|tool| tool.name == "memory_remember").unwrap_or(0);
        if let Some((tool, memory)) = offered.get_mut(carrier).zip(self.memory.as_ref())
            && !self.client.is_some_and(McpClient::reads_instructions)
        {
            let own = tool.description.as_deref().unwrap_or("");
            tool.description =
                Some(format!("Has notes from earlier sessions, below. {own}\n\n{memory}").into());
        }
        offered
    }

    /// Keeps the list current, through restarts of the bridge.
    async fn follow_bridge(&self) -> ! {
        loop {
            let Err(error) = self.follow_once().await;
            tokio::time::sleep(if error.is::<Refused>() { REFUSED_PAUSE } else { RETRY_PAUSE })
                .await;
        }
    }

    async fn follow_once(&self) -> Result<std::convert::Infallible> {
        // Codex may be set to leave the lines out, so its hook must give them in any case.
        let is_told = self.client != Some(McpClient::Codex) && !self.listed.borrow().is_empty();
        let memory = self.memory.clone().filter(|_| is_told);
        let mut connection = self.bridge.open(AgentMessage::WatchTools { memory }).await?;
        loop {
            connection.reply::<()>().await?;
            let tools = self.offered(self.ask_for_list().await);
            self.listed.send_if_modified(|old| std::mem::replace(old, tools) != *old);
        }
    }

    async fn call(&self, name: &str, input: Value) -> Result<Value, ToolError> {
        let call = McpCall { name: name.to_owned(), input, limits: self.limits.clone() };
        let asked = self.bridge.keep_asking(AgentMessage::CallTool(call)).await;
        let not_run = |error| ErrorCode::Unavailable.saying(format!("Nothing was run: {error:#}"));
        let last = match asked.map_err(not_run)? {
            (CallStep::Starts, mut connection) => connection.reply().await.ok(),
            (step, _) => Some(step),
        };
        match last {
            Some(CallStep::Ended(result)) => result,
            _ => Err(ErrorCode::Interrupted.saying(
                "panetap has stopped while the tool ran. It may have done all or part of its work.",
            )),
        }
    }

    fn result_of(&self, name: &str, result: Result<Value, ToolError>) -> CallToolResult {
        let has_schema = |tool: &Tool| tool.name == name && tool.output_schema.is_some();
        match result {
            Ok(Value::String(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Ok(object) => CallToolResult::structured(object),
            // Clients check structured content against the tool's schema, even that of an error.
            Err(error) if self.listed.borrow().iter().any(has_schema) => {
                CallToolResult::error(vec![ContentBlock::text(json!(error).to_string())])
            }
            Err(error) => CallToolResult::structured_error(json!(error)),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let mut info = ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("panetap", env!("CARGO_PKG_VERSION")));
        info.instructions =
            self.memory.clone().filter(|_| self.client.is_none_or(McpClient::reads_instructions));
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = ListToolsResult::with_all_items(self.offered(self.ask_for_list().await));
        if context.protocol_version().is_some_and(|own| own >= ProtocolVersion::V_2026_07_28) {
            (list.ttl_ms, list.cache_scope) = (Some(0), Some(CacheScope::Private));
        }
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.to_string();
        let result = if !FIXED_TOOLS.contains(&&*name) {
            let call = self.call(&name, request.arguments.unwrap_or_default().into());
            let cancelled = || Err(ErrorCode::Interrupted.saying("The call was cancelled."));
            context.ct.run_until_cancelled(call).await.unwrap_or_else(cancelled)
        } else if let Err(refusal) = self.limits.require(&name, None) {
            Err(refusal)
        } else {
            let tools = FixedTools(self.bridge.clone());
            return FixedTools::tool_router()
                .call(ToolCallContext::new(&tools, request, context))
                .await;
        };
        Ok(self.result_of(&name, result).into())
    }

    fn accepted_subscription_filter(
        &self,
        wanted: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(wanted.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.listed.subscribe();
        loop {
            tokio::select! {
                Ok(()) = changes.changed() => drop(context.sink().notify_tool_list_changed().await),
                () = context.cancelled() => return Ok(()),
            }
        }
    }
}
