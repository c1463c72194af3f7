//! Translates a tool call of the Agent Client Protocol into the terms that rules and cards use.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use agent_client_protocol::v1::schema as acp;
use engine::rules::ToolCall;
use engine::tools::{FIXED_TOOLS, HOOK_PREFIX};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::tool_calls;

/// How long to wait for a call's arguments. opencode sends them just after it asks for permission.
const ARGUMENTS_TIMEOUT: Duration = Duration::from_secs(1);

/// The fields that the agent has reported for each call that is under way. A permission request may
/// give no more than the call's id.
#[derive(Default)]
pub(super) struct ReportedCalls(watch::Sender<HashMap<acp::ToolCallId, acp::ToolCallUpdateFields>>);

impl ReportedCalls {
    pub fn note(&self, mut update: acp::ToolCallUpdate) {
        self.0.send_modify(|calls| {
            if !calls.contains_key(&update.tool_call_id) {
                update.fields.name = own_tool(&update.fields).or(update.fields.name);
            }
            let call =
                merged(calls.remove(&update.tool_call_id).unwrap_or_default(), update.fields);
            if !matches!(
                call.status,
                Some(acp::ToolCallStatus::Completed | acp::ToolCallStatus::Failed)
            ) {
                calls.insert(update.tool_call_id, call);
            }
        });
    }

    pub fn forget(&self) {
        self.0.send_modify(HashMap::clear);
    }

    pub async fn complete(&self, request: acp::ToolCallUpdate) -> acp::ToolCallUpdate {
        let id = &request.tool_call_id;
        let mut calls = self.0.subscribe();
        let is_early = |call: &acp::ToolCallUpdateFields| {
            call.raw_input.is_some()
                && matches!(call.status, None | Some(acp::ToolCallStatus::Pending))
        };
        let late = calls.wait_for(|calls| !calls.get(id).is_some_and(is_early));
        _ = tokio::time::timeout(ARGUMENTS_TIMEOUT, late).await;
        self.known(request)
    }

    /// Gives the update, filled in with all that has been reported about its call.
    pub fn known(&self, mut request: acp::ToolCallUpdate) -> acp::ToolCallUpdate {
        let reported = self.0.borrow().get(&request.tool_call_id).cloned().unwrap_or_default();
        request.fields = merged(reported, request.fields);
        request
    }
}

/// Gives the name of a declared tool, from the first report of a call. opencode makes that before
/// the model has written any argument, with the tool's name as its title.
fn own_tool(first: &acp::ToolCallUpdateFields) -> Option<String> {
    let name = first.title.as_ref()?.strip_prefix("panetap_")?;
    (first.raw_input == Some(json!({})) && !FIXED_TOOLS.contains(&name))
        .then(|| format!("{HOOK_PREFIX}{name}"))
}

fn merged(
    old: acp::ToolCallUpdateFields,
    mut new: acp::ToolCallUpdateFields,
) -> acp::ToolCallUpdateFields {
    new.kind = new.kind.or(old.kind);
    new.status = new.status.or(old.status);
    new.title = new.title.or(old.title);
    new.name = new.name.or(old.name);
    new.content = new.content.or(old.content);
    new.locations = new.locations.or(old.locations);
    new.raw_input = match (old.raw_input, new.raw_input) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            Some(old.into_iter().chain(new).collect())
        }
        (old, new) => new.or(old),
    };
    new
}

pub(super) fn call_of(
    request: &acp::ToolCallUpdate,
    titles_commands: bool,
    folder: &Path,
) -> ToolCall {
    let call = &request.fields;
    let title = call.title.as_deref().unwrap_or("");
    let input = call.raw_input.as_ref().unwrap_or(&Value::Null);
    let mut paths: Vec<&Path> =
        call.locations.iter().flatten().map(|location| location.path.as_path()).collect();
    let mut diffs = Vec::new();
    let mut remarks = vec![title.to_owned()];
    for content in call.content.iter().flatten() {
        match content {
            acp::ToolCallContent::Diff(diff) => {
                diffs.push(tool_calls::diff(
                    &diff.path.to_string_lossy(),
                    diff.old_text.as_deref().unwrap_or(""),
                    &diff.new_text,
                ));
                paths.push(&diff.path);
            }
            acp::ToolCallContent::Content(acp::Content {
                content: acp::ContentBlock::Text(text),
                ..
            }) => remarks.push(text.text.clone()),
            _ => {}
        }
    }
    paths.dedup();
    let detail = if diffs.is_empty() {
        format!("{}\n{}", remarks.join("\n"), tool_calls::fields(input, &[]))
    } else {
        diffs.join("\n")
    };
    let detail = detail.trim().to_owned();
    if let Some(tool) = mcp_name(request) {
        // The title of an MCP call holds its arguments.
        return ToolCall { tool, detail, ..ToolCall::default() };
    }
    let tool = match call.kind.unwrap_or_default() {
        acp::ToolKind::Execute => {
            return match input["command"].as_str() {
                Some(command) => tool_calls::shell(command, input, folder),
                None if titles_commands => {
                    let place = json!({ "dir_path": gemini_folder(&remarks[1..]).unwrap_or("/") });
                    ToolCall { detail, ..tool_calls::shell(title, &place, folder) }
                }
                None => ToolCall { detail, ..tool_calls::shell("", input, folder) },
            };
        }
        acp::ToolKind::Read => "Read",
        acp::ToolKind::Edit => "Edit",
        acp::ToolKind::Delete => "Delete",
        acp::ToolKind::Move => "Move",
        acp::ToolKind::Fetch => {
            return ToolCall { tool: "WebFetch".into(), detail, ..ToolCall::default() };
        }
        // A model may write the title, so it must not pass for a tool's name.
        _ => {
            let is_partial = detail == title.trim();
            return ToolCall {
                tool: call.name.clone().unwrap_or_else(|| format!("acp:{title}")),
                command: is_partial.then(String::new),
                is_partial,
                detail,
                ..ToolCall::default()
            };
        }
    };
    tool_calls::on_files(tool, paths.iter().filter_map(|path| path.to_str()), detail, folder)
}

/// Gemini gives a command's folder only in words, with the model's description after it.
fn gemini_folder(remarks: &[String]) -> Option<&str> {
    remarks.iter().find_map(|text| match text.strip_prefix("[in ") {
        Some(rest) => {
            let (folder, after) = rest.trim_end_matches(" [background]").split_once(']')?;
            (!after.contains(']')).then_some(folder)
        }
        None => text.starts_with("[current working directory ").then_some("."),
    })
}

/// Gives the name of an MCP tool. The protocol has no field for it, but Gemini adds its own.
fn mcp_name(request: &acp::ToolCallUpdate) -> Option<String> {
    let mcp = &request.meta.as_ref()?.get("gemini-cli")?["mcp"];
    Some(format!("mcp__{}__{}", mcp["server_name"].as_str()?, mcp["tool_name"].as_str()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(mut fields: Value) -> acp::ToolCallUpdate {
        fields["toolCallId"] = "1".into();
        serde_json::from_value(fields).unwrap()
    }

    fn call(request: &acp::ToolCallUpdate) -> ToolCall {
        call_of(request, true, Path::new("/src/app"))
    }

    #[tokio::test]
    async fn a_request_gets_the_arguments_that_are_reported_before_or_just_after_it() {
        let reported = ReportedCalls::default();
        reported.note(update(json!({ "title": "query", "status": "pending", "rawInput": {} })));
        let late = json!({ "status": "in_progress", "rawInput": { "sql": "DROP TABLE t" } });
        let (request, ()) =
            tokio::join!(reported.complete(update(json!({ "rawInput": {} }))), async {
                reported.note(update(late))
            });
        assert_eq!(
            (call(&request).detail.as_str(), call(&request).is_partial),
            ("query\nsql: DROP TABLE t", false)
        );

        reported.note(update(json!({ "status": "completed" })));
        let blind = call(&reported.complete(update(json!({}))).await);
        assert_eq!((blind.is_partial, blind.command.as_deref()), (true, Some("")));
    }

    #[test]
    fn geminis_own_words_give_a_commands_folder_and_a_tools_name() {
        let saying = |text: &str| json!([{ "type": "content", "content": { "type": "text", "text": text } }]);
        for (place, is_elsewhere) in [
            ("[current working directory /src/app]", false),
            ("[in lib] (build it) [background]", false),
            ("[in ../other]", true),
            ("[in a]/../../other]", true),
        ] {
            let request =
                update(json!({ "kind": "execute", "title": "make", "content": saying(place) }));
            let call = call(&request);
            assert_eq!((call.command.as_deref(), call.is_elsewhere), (Some("make"), is_elsewhere));
        }
        let meta =
            json!({ "gemini-cli": { "mcp": { "server_name": "db", "tool_name": "query" } } });
        let query = call(&update(json!({ "title": "query(sql: 1)", "_meta": meta })));
        assert_eq!((query.tool.as_str(), query.is_partial), ("mcp__db__query", false));
    }
}
