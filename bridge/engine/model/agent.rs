//! An agent's hooks, its MCP server and its driver exchange these types with the engine.

use std::path::PathBuf;
use std::sync::Arc;

use bots::{Button, Card};
use pane_parser::{Choice, Mode};
use serde::{Deserialize, Serialize};

use super::message::Task;
use super::session_info::SessionInfo;
use crate::conversation::Conversation;
use crate::ids::RequestId;
use crate::rules::{Rule, ToolCall};

/// What an agent has said about its conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentInfo {
    /// The agent's own id for the conversation.
    pub conversation: String,
    /// The file in which the agent records the conversation.
    pub transcript: Option<PathBuf>,
}

/// An agent's question, whose answer goes back over the connection that brought it.
#[derive(Clone, Debug)]
pub struct AgentRequest {
    pub id: RequestId,
    pub session: SessionInfo,
    /// The agent's working folder, which rules go by. Its pane's folder can be another one.
    pub folder: PathBuf,
    pub conversation: String,
    pub ask: AskRequest,
    /// The rules that cards have made. `panetap rules revoke` changes them without telling the
    /// engine, so each request brings the current ones.
    pub granted: Vec<Rule>,
}

/// A question, with how the agent can take its answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskRequest {
    pub channel: Channel,
    pub question: AgentQuestion,
    /// Whether a refusal can carry a reason.
    pub takes_reason: bool,
    /// The agent draws its dialog only once it has the response. So only a rule can answer this
    /// way, and a person answers the dialog with keys.
    pub only_rules_can_answer: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentQuestion {
    Permission(ToolCall),
    Plan(String),
    /// A question with options to choose from. Without options, it asks for text.
    Choice {
        question: String,
        options: Vec<Choice>,
        is_multi: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentResponse {
    Allow,
    /// The text tells the agent why.
    Deny(String),
    Chosen {
        labels: Vec<String>,
        text: Option<String>,
    },
    /// No answer comes this way, so the agent goes on as it would without panetap.
    Pass,
}

/// How a question or an action has come to the bridge. The audit trail shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Screen,
    Hook,
    Protocol,
    Mcp,
    /// The action is an undo.
    Checkpoint,
    /// The action is a command such as `/new` or `/close`.
    Command,
    /// The ask is a gate of a pipeline.
    Focus,
}

/// An event about an agent that does not come from its screen.
#[derive(Clone, Debug)]
pub enum AgentEvent {
    /// `hook_answers` says that its permission requests can be answered through a hook.
    TurnStarted {
        hook_answers: bool,
        info: Option<AgentInfo>,
    },
    /// There is a sign of a turn whose start the engine may not know, such as a tool call after
    /// the reported end. The engine will publish that turn's end like any other.
    TurnGoesOn,
    /// The dialog for this call is on the screen or about to be, and it takes only keys.
    DialogShown(ToolCall),
    /// The tool call with this detail has been carried out.
    CallRan(String),
    /// The turn that is about to end has changed files.
    FilesChanged(Footer),
    TurnEnded(TurnResult),
    DriverStatus(DriverStatus),
    /// This is what became of the last [`DriverCommand`].
    DriverReplied(SendResult),
    DriverGone,
    /// The agent's transcript has been read, or looked for.
    Transcript {
        /// The process group of the agent that this is about. A driver gives none.
        group: Option<u32>,
        transcript: Transcript,
    },
}

/// What is known of an agent's transcript.
#[derive(Clone, Debug, Default)]
pub enum Transcript {
    /// There is none that panetap can read. The screen serves alone.
    #[default]
    Unknown,
    /// The agent keeps one, and the search has not found it so far.
    Sought,
    /// One fits the screen, and will be certain in a moment unless another fits too.
    Likely,
    Read(Arc<Conversation>),
}

impl Transcript {
    pub fn conversation(&self) -> Option<&Arc<Conversation>> {
        match self {
            Transcript::Read(conversation) => Some(conversation),
            _ => None,
        }
    }
}

/// An agent's reply at the end of a turn, in its own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnResult {
    /// The id tells this reply from the same words in another turn.
    pub id: String,
    pub text: String,
    pub is_error: bool,
    /// The turn had ended once, and another hook has made it go on.
    #[serde(default)]
    pub has_gone_on: bool,
    /// The size of the model's context window in tokens, which Claude Code tells only its hooks.
    #[serde(default)]
    pub context_window: Option<u64>,
}

/// The state of a headless agent, as its driver reports it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriverStatus {
    pub is_working: bool,
    pub mode: Option<Mode>,
    pub modes: Vec<Mode>,
    /// The models that the agent offers, each with its name and its id.
    pub models: Vec<(String, String)>,
    pub takes_message_while_working: bool,
    /// The end of the last turn. It is repeated, so that a bridge that was down still gets it.
    pub said: Option<TurnResult>,
}

/// What a driver is to do with its headless agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum DriverCommand {
    Do(Task),
    Stop,
}

/// Lines and buttons about the files that a turn has changed, for the end of its reply.
#[derive(Clone, Debug, Default)]
pub struct Footer {
    pub notes: Vec<String>,
    pub buttons: Vec<Button>,
}

/// What became of a key, a response or a command that the engine wanted sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SendResult {
    Sent,
    /// It was not sent, because the screen was no longer the one that it was planned on.
    Stale,
    /// It was not sent, because the intent could not be stored first.
    NotStored,
    /// No program has read the key, so it has been taken back.
    Unread,
    /// It may or may not have arrived.
    Unknown,
}

impl Footer {
    pub fn put_on(self, mut card: Card) -> Card {
        card.notes.extend(self.notes);
        card.buttons.extend(self.buttons);
        card
    }
}
