//! Gives the tool calls of every agent the names that Claude Code has for them.

use engine::conversation::{Recorded, SUBAGENT_TOOL, Todo, TodoState};
use serde_json::Value;

use super::{list, text};

/// Each tool, with the names that Codex, Gemini CLI and opencode have for it.
const TOOLS: [(&str, &[&str]); 8] = [
    ("Bash", &["exec_command", "shell_command", "run_shell_command", "bash"]),
    ("Edit", &["replace", "edit"]),
    ("Write", &["write_file", "write"]),
    ("Read", &["read_file", "read"]),
    ("Grep", &["grep_search", "grep"]),
    ("Glob", &["glob"]),
    ("TodoWrite", &["update_plan", "write_todos", "todowrite"]),
    (SUBAGENT_TOOL, &["Task", "spawn_agent", "invoke_agent", "task"]),
];
const FIELDS: [(&str, &str); 6] = [
    ("cmd", "command"),
    ("patchText", "command"),
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("replaceAll", "replace_all"),
];
/// The first of these fields that a call has says best what it is about.
const SUBJECTS: [&str; 13] = [
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "subject",
    "description",
    "path",
    "dir_path",
    "skill",
    "message",
    "prompt",
];

/// Gives the call, and the todos that it sets.
pub fn call(name: &str, mut input: Value) -> Vec<Recorded> {
    let known = TOOLS.iter().find(|(_, others)| others.contains(&name));
    let tool = known.map_or(name, |(tool, _)| tool).to_owned();
    if let Some(fields) = input.as_object_mut().filter(|_| known.is_some() || tool == "apply_patch")
    {
        for (theirs, ours) in FIELDS {
            if let Some(value) = fields.remove(theirs) {
                fields.insert(ours.to_owned(), value);
            }
        }
    }
    let subject = match tool.as_str() {
        "apply_patch" => crate::tool_calls::patched_files(text(&input["command"])).join(", "),
        _ => SUBJECTS.iter().find_map(|name| input[name].as_str()).unwrap_or("").to_owned(),
    };
    let items = ["todos", "plan"].iter().find(|name| tool == "TodoWrite" && input[name].is_array());
    let todos =
        items.map(|name| Recorded::Todos(list(&input[name]).iter().filter_map(todo).collect()));
    [Recorded::Call { tool, subject, input }].into_iter().chain(todos).collect()
}

fn todo(item: &Value) -> Option<Todo> {
    let words = ["content", "step", "description"].iter().find_map(|name| item[name].as_str())?;
    Some(Todo { text: words.to_owned(), state: todo_state(&item["status"])? })
}

/// Gives `None` for a todo that has been cancelled or deleted.
pub fn todo_state(status: &Value) -> Option<TodoState> {
    match text(status) {
        "cancelled" | "deleted" => None,
        "completed" => Some(TodoState::Completed),
        "in_progress" => Some(TodoState::InProgress),
        _ => Some(TodoState::Pending),
    }
}
