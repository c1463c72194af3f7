//! A tool call of the Agent Client Protocol, in the terms that rules and cards use.

use std::path::Path;

use agent_client_protocol::v1::schema as acp;
use serde_json::Value;

use crate::agents::calls;
use crate::rules::Call;

pub(super) fn call_of(
    call: &acp::ToolCallUpdateFields,
    titles_commands: bool,
    folder: &Path,
) -> Call {
    let (title, input) =
        (call.title.as_deref().unwrap_or(""), call.raw_input.as_ref().unwrap_or(&Value::Null));
    let mut paths: Vec<&Path> =
        call.locations.iter().flatten().map(|location| location.path.as_path()).collect();
    let (mut diffs, mut remarks) = (Vec::new(), vec![title.to_owned()]);
    for content in call.content.iter().flatten() {
        match content {
            acp::ToolCallContent::Diff(diff) => {
                diffs.push(calls::diff(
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
        format!("{}\n{}", remarks.join("\n"), calls::fields(input, &[]))
    } else {
        diffs.join("\n")
    };
    let detail = detail.trim().to_owned();
    let tool = match call.kind.unwrap_or_default() {
        acp::ToolKind::Execute => {
            return match input["command"].as_str() {
                Some(command) => calls::shell(command, input, folder),
                None => Call {
                    detail,
                    ..calls::shell(if titles_commands { title } else { "" }, input, folder)
                },
            };
        }
        acp::ToolKind::Read => "Read",
        acp::ToolKind::Edit => "Edit",
        acp::ToolKind::Delete => "Delete",
        acp::ToolKind::Move => "Move",
        acp::ToolKind::Fetch => return Call { tool: "WebFetch".into(), detail, ..Call::default() },
        // A model may write the title, so it must not pass for a tool's name.
        _ => {
            return Call {
                tool: call.name.clone().unwrap_or_else(|| format!("acp:{title}")),
                detail,
                ..Call::default()
            };
        }
    };
    calls::on_files(tool, paths.iter().filter_map(|path| path.to_str()), detail, folder)
}
