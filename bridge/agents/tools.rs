//! Works out which files a tool call may change, so that an undo takes back only the agent's work.

use std::path::{Path, PathBuf};

use engine::rules::ToolCall;
use serde_json::Value;
use soft_canonicalize::soft_canonicalize;

use crate::tool_calls;

/// The tools of Claude Code, Codex and Gemini CLI that change no file themselves. Some wait for a
/// person, or for a subagent whose own calls are reported.
const NON_WRITING_TOOLS: &str = "Read Glob Grep WebFetch WebSearch TodoWrite TaskCreate \
    TaskUpdate TaskList \
    TaskGet TaskOutput Task Agent AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch Skill \
    update_plan view_image request_user_input spawn_agent wait_agent \
    read_file read_many_files list_directory glob grep_search web_fetch google_web_search ask_user \
    write_todos enter_plan_mode exit_plan_mode invoke_agent";
const MAX_NAMED_FILES: usize = 50;

/// Gives `None` for a call that changes no file.
pub fn writing_call(tool: &str, input: &Value, folder: &Path) -> Option<ToolCall> {
    let is_own = tool.starts_with("mcp__panetap__") || tool.starts_with("mcp_panetap_");
    if is_own || NON_WRITING_TOOLS.split_whitespace().any(|own| own == tool) {
        return None;
    }
    Some(match tool {
        "Edit" | "Write" | "write_file" | "replace" => {
            tool_calls::on_files("Edit", input["file_path"].as_str(), String::new(), folder)
        }
        _ => tool_calls::named(tool, input, folder),
    })
}

/// Gives the files that a call writes, and each word of its command that may be a file.
pub fn named_files(call: &ToolCall, folder: &Path) -> Vec<PathBuf> {
    let words = call
        .command
        .iter()
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "<>;&|()'\"=".contains(c)));
    let words = words.filter(|word| word.contains(['.', '/'])).take(MAX_NAMED_FILES);
    words
        .filter_map(|word| soft_canonicalize(folder.join(word)).ok())
        .chain(call.paths.iter().cloned())
        .collect()
}
