//! `panetap hook AGENT` reads one event from standard input, and may print a decision on standard
//! output.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use engine::model::{AgentInfo, AgentResponse, AskRequest, Channel, TurnResult};
use engine::rules::ToolCall;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{BridgeClient, is_under_shared_daemon};
use super::{claude, tools};
use crate::checkpoints::{ToolRun, checkout_root_of};
use crate::protocol::{AgentMessage, Report};
use crate::{repository, tool_calls};

const MAX_EVENT_BYTES: u64 = 8 * 1024 * 1024;
/// The time that an agent may take to start a hook after a tool call.
const HOOK_START_DELAY: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum AgentKind {
    Claude,
    Codex,
    Gemini,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookEvent {
    hook_event_name: String,
    session_id: String,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    tool_name: String,
    tool_input: Value,
    #[serde(alias = "prompt_response")]
    last_assistant_message: Option<String>,
    stop_hook_active: bool,
    context_window: Value,
    prompt: Option<String>,
    /// How long a tool call has run, without its wait for approval.
    duration_ms: Option<u64>,
    /// The details of a notification from Gemini.
    details: Value,
}

impl AgentKind {
    pub fn name(self) -> &'static str {
        match self {
            AgentKind::Claude => "claude",
            AgentKind::Codex => "codex",
            AgentKind::Gemini => "gemini",
        }
    }

    pub fn events(self) -> &'static [&'static str] {
        match self {
            AgentKind::Claude => &[
                "UserPromptSubmit",
                "PreToolUse",
                "PermissionRequest",
                "PostToolUse",
                "PostToolUseFailure",
                "Stop",
                "StopFailure",
            ],
            AgentKind::Codex => {
                &["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop"]
            }
            AgentKind::Gemini => {
                &["BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent"]
            }
        }
    }
}

/// Gives what the agent is to be told. After `None` or an error, the agent goes on as if it had no
/// hook.
pub async fn run(agent: AgentKind, state_dir: PathBuf) -> Result<Option<Value>> {
    let called_at = SystemTime::now();
    let mut input = Vec::new();
    let size = std::io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut input)?;
    ensure!(size as u64 <= MAX_EVENT_BYTES, "the event is larger than the limit of 8 MB");
    let event: HookEvent =
        serde_json::from_slice(&input).context("the event is not a hook's JSON")?;
    // A driver gets all of these events through the agent's protocol.
    if std::env::var_os(super::drive::DRIVEN).is_some() {
        return Ok(None);
    }

    let mut bridge = BridgeClient::new(state_dir, agent.name());
    let folder =
        soft_canonicalize::soft_canonicalize(event.cwd.as_deref().unwrap_or(Path::new(".")))?;
    bridge.sender.folder = folder.to_string_lossy().into_owned();
    bridge.sender.conversation.clone_from(&event.session_id);
    bridge.sender.is_shared = agent == AgentKind::Codex && is_under_shared_daemon();
    let is_in_tmux = bridge.sender.pane.is_some() || bridge.sender.is_shared;
    let writing_call = || tools::writing_call(&event.tool_name, &event.tool_input, &folder);
    if event.hook_event_name != "PermissionRequest"
        && agent == AgentKind::Claude
        && let Some(project) = project_around(&folder)
    {
        bridge.sender.folder = project.to_string_lossy().into_owned();
    }
    let call = || tool_calls::named(&event.tool_name, &event.tool_input, &folder);

    let report = match (event.hook_event_name.as_str(), event.tool_name.as_str()) {
        (name @ ("UserPromptSubmit" | "BeforeAgent"), _) => {
            bridge.sender.request = event.prompt.filter(|_| bridge.sender.is_shared);
            let info =
                AgentInfo { conversation: event.session_id, transcript: event.transcript_path };
            let note_for_agent =
                bridge.begin_turn(agent == AgentKind::Claude, false, Some(info)).await;
            return Ok(note_for_agent.map(|note| {
                let output = json!({ "hookEventName": name, "additionalContext": note });
                json!({ "hookSpecificOutput": output })
            }));
        }
        (name @ ("Stop" | "StopFailure" | "AfterAgent"), _) => Report::TurnEnded(TurnResult {
            text: event.last_assistant_message.unwrap_or_default(),
            is_error: name == "StopFailure",
            has_gone_on: event.stop_hook_active,
            context_window: event.context_window["context_window_size"].as_u64(),
            ..TurnResult::default()
        }),
        // These two dialogs have more options than a hook can answer, and keys reach them all.
        ("PermissionRequest", claude::QUESTIONS) if is_in_tmux => return Ok(None),
        ("PermissionRequest", claude::PLAN) if is_in_tmux => Report::DialogShown(call()),
        ("PermissionRequest", tool) if !tool.is_empty() => {
            let ask = async |question| {
                let request = AskRequest {
                    channel: Channel::Hook,
                    question,
                    takes_reason: true,
                    only_rules_can_answer: agent != AgentKind::Claude,
                };
                bridge.ask(request).await.unwrap_or(AgentResponse::Pass)
            };
            let decision = claude::decide(tool, &event.tool_input, &folder, ask).await;
            return Ok(decision.map(|decision| {
                let output = json!({ "hookEventName": "PermissionRequest", "decision": decision });
                json!({ "hookSpecificOutput": output })
            }));
        }
        ("PreToolUse" | "BeforeTool", _) if is_in_tmux && let Some(call) = writing_call() => {
            let named = tools::named_files(&call, &folder);
            _ = bridge.send(AgentMessage::CallStarts { written: call.paths, named }).await;
            return Ok(None);
        }
        ("PostToolUse" | "PostToolUseFailure" | "AfterTool", _)
            if is_in_tmux && let Some(call) = writing_call() =>
        {
            let took =
                event.duration_ms.map(|millis| Duration::from_millis(millis) + HOOK_START_DELAY);
            let from =
                took.and_then(|took| called_at.checked_sub(took)).unwrap_or(SystemTime::UNIX_EPOCH);
            _ = bridge
                .send(AgentMessage::CallEnds(ToolRun { files: call.paths, from, to: called_at }))
                .await;
            return Ok(None);
        }
        // Only outside tmux is this report needed. In tmux, the screen shows that the dialog was
        // answered at the keyboard.
        ("PostToolUse", _) if !is_in_tmux => Report::CallRan(call().detail),
        ("Notification", _) if let Some(call) = gemini_call(&event.details, &folder) => {
            Report::DialogShown(call)
        }
        _ => return Ok(None),
    };
    _ = bridge.send(AgentMessage::Report(report)).await;
    Ok(None)
}

/// Gives Claude Code's project folder, if `folder` is part of it. Its current folder follows each
/// `cd`, while its turns go on changing the whole project. A worktree that it has entered is a
/// checkout of its own.
fn project_around(folder: &Path) -> Option<PathBuf> {
    let project = PathBuf::from(std::env::var_os("CLAUDE_PROJECT_DIR")?).canonicalize().ok()?;
    let is_in_worktree = repository::checkout(folder)
        .is_some_and(|checkout| Some(&*checkout.repository) != repository::checkout_root(folder));
    let has_left =
        is_in_worktree && repository::checkout_root(folder) != repository::checkout_root(&project);
    (folder.starts_with(&project) && !has_left && checkout_root_of(&project).is_ok())
        .then_some(project)
}

fn gemini_call(details: &Value, folder: &Path) -> Option<ToolCall> {
    match details["type"].as_str()? {
        "exec" => Some(tool_calls::shell(details["command"].as_str()?, &Value::Null, folder)),
        "edit" => Some(tool_calls::on_files(
            "Edit",
            details["filePath"].as_str(),
            details["fileDiff"].as_str()?.to_owned(),
            folder,
        )),
        _ => None,
    }
}
