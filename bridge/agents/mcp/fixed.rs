//! The tools with which any agent reaches its user. None of them can answer an ask.

use anyhow::Result;
use engine::model::{AgentQuestion, AgentResponse, AskRequest, Channel};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, schemars, tool, tool_router};
use serde::{Deserialize, Serialize};

use crate::agents::client::BridgeClient;
use crate::protocol::AgentMessage;

#[derive(Clone)]
pub struct FixedTools(pub BridgeClient);

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskUser {
    /// The question, complete in itself: the user does not see the conversation.
    question: String,
    /// Up to 100 short answers to choose from. Leave it out to ask for text.
    #[serde(default)]
    options: Vec<String>,
    /// Whether several options may be chosen.
    #[serde(default)]
    multiple: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Answer {
    /// The options that the user has chosen.
    choices: Vec<String>,
    /// What the user has written, if anything.
    text: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Notify {
    /// Plain text. Lines of three backticks mark code.
    message: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendFile {
    /// A file within the working folder, of at most 10 MB.
    path: String,
    /// A few words to go with it.
    #[serde(default)]
    caption: String,
}

#[tool_router(vis = "pub")]
impl FixedTools {
    /// Ask the user a question on their phone, and wait for the answer: one option, several, or text.
    #[tool(annotations(title = "Ask the user", read_only_hint = true, open_world_hint = true))]
    async fn ask_user(
        &self,
        Parameters(AskUser { question, options, multiple }): Parameters<AskUser>,
        context: RequestContext<RoleServer>,
    ) -> Result<Json<Answer>, String> {
        let choice = |label| {
            let mut choice = pane_parser::Choice::default();
            choice.label = label;
            choice
        };
        let question = AgentQuestion::Choice {
            question,
            options: options.into_iter().map(choice).collect(),
            is_multi: multiple,
        };
        let response = self.0.keep_asking(AgentMessage::Ask(AskRequest {
            channel: Channel::Mcp,
            question,
            takes_reason: false,
            only_rules_can_answer: false,
        }));
        let response =
            context.ct.run_until_cancelled(response).await.transpose().map_err(explain)?;
        match response.map(|(response, _)| response) {
            Some(AgentResponse::Chosen { labels, text }) => {
                Ok(Json(Answer { choices: labels, text: text.unwrap_or_default() }))
            }
            Some(AgentResponse::Deny(reason)) => Err(reason),
            _ => {
                Err("No answer has come: the question could not be shown, or its card was closed."
                    .into())
            }
        }
    }

    /// Send the user a message on their phone. It does not wait for them.
    #[tool(annotations(
        title = "Notify the user",
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn notify(
        &self,
        Parameters(Notify { message }): Parameters<Notify>,
    ) -> Result<String, String> {
        self.send(AgentMessage::Notify(message)).await
    }

    /// Send the user a file from the working folder. Secrets in text are masked.
    #[tool(annotations(
        title = "Send a file",
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = false,
        open_world_hint = true
    ))]
    async fn send_file(
        &self,
        Parameters(SendFile { path, caption }): Parameters<SendFile>,
    ) -> Result<String, String> {
        self.send(AgentMessage::File { path, caption }).await
    }

    async fn send(&self, message: AgentMessage) -> Result<String, String> {
        self.0.send(message).await.map(|_| "It is on its way.".to_owned()).map_err(explain)
    }
}

fn explain(error: anyhow::Error) -> String {
    format!("{error:#}")
}
