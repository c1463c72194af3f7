//! Turns the tool calls of every agent into calls that rules and people can read. The tools go by
//! Claude Code's names.

use std::path::{Path, PathBuf};
use std::time::Duration;

use engine::rules::{ToolCall, original_of};
use engine::secrets::Masker;
use serde_json::Value;
use similar::TextDiff;
use soft_canonicalize::soft_canonicalize;

const MAX_COMPARED_BYTES: u64 = 1024 * 1024;
const DIFF_TIMEOUT: Duration = Duration::from_millis(300);
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// The ends of the paths of files that say what an agent may do.
const PERMISSION_FILES: [&str; 12] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude.json",
    ".mcp.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/default.rules",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    "opencode.json",
    "opencode.jsonc",
    "panetap/config.toml",
];

/// Builds the call for a tool of Claude Code or Codex from its name and input.
pub fn named(tool: &str, input: &Value, folder: &Path) -> ToolCall {
    let mut call = by_tool(tool, input, folder);
    call.widens_rights |= !tool.starts_with("mcp__") && asks_for_rights(input);
    call
}

/// Each agent has its own argument for leaving its sandbox, or for a subagent that asks nobody.
fn asks_for_rights(input: &Value) -> bool {
    let is_set = |name: &str| match &input[name] {
        Value::Null | Value::Bool(false) => false,
        Value::String(word) => !["false", "use_default"].contains(&word.as_str()),
        _ => true,
    };
    let flags = [
        "dangerouslyDisableSandbox",
        "with_escalated_permissions",
        "sandbox_permissions",
        "additional_permissions",
    ];
    flags.into_iter().any(is_set)
        || ["bypassPermissions", "acceptEdits", "auto"].iter().any(|mode| input["mode"] == *mode)
}

fn by_tool(tool: &str, input: &Value, folder: &Path) -> ToolCall {
    let field = |name: &str| input[name].as_str().unwrap_or("");
    let path =
        ["file_path", "notebook_path", "path"].into_iter().find_map(|name| input[name].as_str());
    let call =
        ToolCall { tool: tool.to_owned(), detail: fields(input, &[]), ..ToolCall::default() };
    match tool {
        "Edit" => {
            let rest = fields(input, &["file_path", "old_string", "new_string"]);
            let is_everywhere =
                ["replace_all", "allow_multiple"].iter().any(|name| input[name] == true);
            let [old, new] = ["old_string", "new_string"].map(field);
            let content = content_of(&folder.join(field("file_path")));
            let describe = |old: &str, new: &str| {
                format!("{}\n{rest}", diff(field("file_path"), old, new).trim_end())
            };
            // Where the place of the edit is not certain, only the replaced text can be shown.
            let count = if old.is_empty() { 0 } else { content.matches(old).count() };
            let is_certain = count == 1 || count > 1 && is_everywhere;
            let diff = is_certain
                .then(|| describe(&content, &content.replace(old, new)).trim_end().to_owned());
            ToolCall { diff, ..on_files("Edit", path, describe(old, new), folder) }
        }
        "Write" => {
            let from = |old: &str| diff(field("file_path"), old, field("content"));
            let diff = from(&content_of(&folder.join(field("file_path")))).trim_end().to_owned();
            ToolCall { diff: Some(diff), ..on_files("Edit", path, from(""), folder) }
        }
        "ExitPlanMode" => ToolCall { detail: field("plan").to_owned(), ..call },
        "MultiEdit" | "NotebookEdit" => on_files("Edit", path, call.detail, folder),
        // Such a pattern leads out of the folder that the call names.
        "Glob" if field("pattern").contains("..") || field("pattern").starts_with(['/', '~']) => {
            on_files(tool, None, call.detail, folder)
        }
        "Read" | "Glob" | "Grep" => on_files(tool, path, call.detail, folder),
        "apply_patch" => {
            on_files("Edit", patched_files(field("command")), field("command").to_owned(), folder)
        }
        _ if tool == "Bash" || input["command"].is_string() && !tool.starts_with("mcp__") => {
            ToolCall { tool: call.tool, ..shell(field("command"), input, folder) }
        }
        _ => call,
    }
}

/// A diff has more of its file than the agent has asked about. That must not be a private file, and
/// may be the middle of a key, which only its place in a patch marks as one.
pub fn protect_diff(call: &mut ToolCall, is_private: impl Fn(&Path) -> bool, masker: &Masker) {
    let diff = call.diff.take().filter(|_| !call.paths.iter().any(|path| is_private(path)));
    call.diff = diff.map(|diff| masker.mask_patch(&diff));
}

/// Marks a call that writes into the folder of the apps, since that changes what agents may do.
pub fn protect_folder(call: &mut ToolCall, apps: &Path) {
    if !writes(&call.tool) {
        return;
    }
    // An app may be a link into a repository.
    let linked =
        apps.read_dir().into_iter().flatten().flatten().flat_map(|own| own.path().canonicalize());
    let folders: Vec<PathBuf> = linked.chain([apps.to_owned()]).collect();
    let is_within = |path: &PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    call.widens_rights |= call.aliases.iter().chain(&call.paths).any(is_within);
}

fn writes(tool: &str) -> bool {
    matches!(tool, "Edit" | "Delete" | "Move")
}

pub fn patched_files(patch: &str) -> Vec<&str> {
    let file = |line| PATCH_HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
    patch.lines().map(str::trim).filter_map(file).map(str::trim).collect()
}

pub fn shell(command: &str, input: &Value, folder: &Path) -> ToolCall {
    let elsewhere =
        ["workdir", "cwd", "dir_path"].into_iter().filter_map(|name| input[name].as_str());
    let is_here = elsewhere
        .into_iter()
        .all(|dir| soft_canonicalize(folder.join(dir)).is_ok_and(|dir| dir.starts_with(folder)));
    let remarks: String =
        fields(input, &["command"]).lines().map(|line| format!("\n# {line}")).collect();
    ToolCall {
        tool: "Bash".into(),
        command: Some(command.to_owned()),
        is_elsewhere: !is_here,
        widens_rights: asks_for_rights(input),
        detail: format!("{command}{remarks}"),
        ..ToolCall::default()
    }
}

pub fn on_files<'a>(
    tool: &str,
    names: impl IntoIterator<Item = &'a str>,
    detail: String,
    folder: &Path,
) -> ToolCall {
    let mut aliases: Vec<_> =
        names.into_iter().map(|name| folder.join(&*shellexpand::tilde(name))).collect();
    let paths: Vec<_> =
        aliases.iter().map(soft_canonicalize).collect::<Result<_, _>>().unwrap_or_default();
    aliases.extend(paths.iter().filter_map(|path| original_of(path)));
    let is_permission_file =
        |path: &PathBuf| PERMISSION_FILES.iter().any(|end| path.ends_with(end));
    ToolCall {
        widens_rights: writes(tool) && aliases.iter().chain(&paths).any(is_permission_file),
        aliases,
        tool: tool.to_owned(),
        command: paths.is_empty().then(String::new),
        paths,
        detail: detail.trim_end().to_owned(),
        ..ToolCall::default()
    }
}

pub fn diff(path: &str, old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old, new);
    format!("{path}\n{}", diff.unified_diff().missing_newline_hint(false))
}

/// Gives a line for each field of the input. If some are `shown` in another form, it leaves out
/// those and the flags that are off.
pub fn fields(input: &Value, shown: &[&str]) -> String {
    let Some(object) = input.as_object() else {
        return if input.is_null() { String::new() } else { input.to_string() };
    };
    let others = object.iter().filter(|(name, value)| {
        !shown.contains(&name.as_str()) && (shown.is_empty() || **value != false)
    });
    let line = |(name, value): (&String, &Value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    others.map(line).collect::<Vec<_>>().join("\n")
}

fn content_of(path: &Path) -> String {
    let is_small =
        path.metadata().is_ok_and(|data| data.is_file() && data.len() <= MAX_COMPARED_BYTES);
    is_small.then(|| std::fs::read_to_string(path).ok()).flatten().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_names_the_file_that_it_would_really_write() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path().canonicalize().unwrap();
        let app = home.join("app");
        std::fs::create_dir(&app).unwrap();
        std::os::unix::fs::symlink("../outside", app.join("dangling")).unwrap();
        for name in ["dangling", "missing/../../outside"] {
            assert_eq!(
                named("Write", &json!({ "file_path": name }), &app).paths,
                [home.join("outside")]
            );
        }
        let names = |name: &str| named("Write", &json!({ "file_path": name }), &app).aliases;
        assert_eq!(names("dangling"), [app.join("dangling")]);
        assert!(names(".panetap/worktrees/job-1/keys/a").contains(&app.join("keys/a")));
        let patch = json!({ "command": "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n+*** Add File: c" });
        assert_eq!(named("apply_patch", &patch, &app).paths, [app.join("a"), home.join("b")]);
    }

    #[test]
    fn an_edit_is_a_diff_of_its_file_with_the_lines_around_it() {
        let app = tempfile::tempdir().unwrap();
        std::fs::write(app.path().join("a"), "1\n2\n3\n4\nx = 5\n6\n6\n").unwrap();
        let detail = |old: &str| {
            let input = json!({ "file_path": "a", "old_string": old, "new_string": "new" });
            named("Edit", &input, app.path()).shown().to_owned()
        };
        assert_eq!(detail("5"), "a\n@@ -2,6 +2,6 @@\n 2\n 3\n 4\n-x = 5\n+x = new\n 6\n 6");
        assert_eq!(detail("6"), "a\n@@ -1 +1 @@\n-6\n+new");
    }

    #[test]
    fn the_lines_around_an_edit_give_away_no_private_file_and_no_key() {
        let app = tempfile::tempdir().unwrap();
        let row = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
        std::fs::write(app.path().join("a"), format!("{row}\nold\nsalary\n")).unwrap();
        let calls = [
            ("Edit", json!({ "file_path": "a", "old_string": "old", "new_string": "new" })),
            ("Write", json!({ "file_path": "a", "content": "new\nsalary\n" })),
        ];
        let shown = |is_private: bool| {
            calls.each_ref().map(|(tool, input)| {
                let mut call = named(tool, input, app.path());
                protect_diff(&mut call, |_| is_private, &Masker::default());
                assert!(!call.detail.contains(row));
                call.shown().to_owned()
            })
        };
        assert_eq!(
            shown(true),
            ["a\n@@ -1 +1 @@\n-old\n+new", "a\n@@ -0,0 +1,2 @@\n+new\n+salary"]
        );
        for diff in shown(false) {
            assert!(diff.ends_with("-old\n+new\n salary") && !diff.contains(row), "{diff}");
        }
    }

    #[test]
    fn what_is_not_said_or_runs_elsewhere_is_marked_for_the_rules() {
        let calls = [
            ("Bash", json!({ "command": ["ls"] })),
            ("Edit", json!({})),
            ("Glob", json!({ "path": ".", "pattern": "../**" })),
        ];
        let elsewhere = json!({ "command": "ls", "workdir": ".." });
        assert!(named("Bash", &elsewhere, Path::new("/src/app")).is_elsewhere);
        for (tool, input) in calls {
            assert_eq!(
                named(tool, &input, Path::new("/src/app")).command.as_deref(),
                Some(""),
                "{input}"
            );
        }
    }
}
