//! This module reads what an agent's own files say about its turn. It never writes them. Their
//! formats are not guaranteed, so whatever is missing or unknown counts as no evidence.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use globset::GlobBuilder;
use serde_json::Value;

use crate::processes;

/// How much of a conversation's end is read.
const TAIL_BYTES: u64 = 1024 * 1024;
/// This many letters at the end of a reply tell it from another conversation's.
const COMPARED_LETTERS: usize = 40;

/// Gives whether the turn whose last words are `reply` has ended, for the agent below this process.
pub fn has_ended(reply: &str, started_at: i64) -> Option<bool> {
    let since = SystemTime::UNIX_EPOCH + Duration::from_secs(started_at.max(0) as u64);
    let pids = processes::descendants(std::process::id());
    if let Some(status) = pids.iter().find_map(|pid| claude_status(*pid)) {
        return Some(status == "idle");
    }
    let conversations = |variable, folder, pattern| {
        let mut homes: Vec<PathBuf> =
            pids.iter().filter_map(|pid| home(*pid, variable, folder)).collect();
        homes.dedup();
        homes.into_iter().flat_map(move |home| changed_files(&home, pattern, since))
    };
    let codex = conversations("CODEX_HOME", ".codex", "sessions/*/*/*/rollout-*.jsonl");
    let gemini = conversations("GEMINI_CLI_HOME", "", ".gemini/tmp/*/chats/session-*.jsonl");
    let mut final_replies = codex
        .filter_map(|file| codex_final_reply(&last_records(&file)))
        .chain(gemini.filter_map(|file| gemini_final_reply(&last_records(&file))));
    final_replies.any(|own| is_same_reply(&own, reply)).then_some(true)
}

/// Claude Code keeps a file for each of its processes: `idle`, `busy` or `waiting`.
fn claude_status(pid: u32) -> Option<String> {
    let file = home(pid, "CLAUDE_CONFIG_DIR", ".claude")?.join(format!("sessions/{pid}.json"));
    let record: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    record["status"].as_str().map(str::to_owned)
}

/// Codex notes the start and the end of each turn.
fn codex_final_reply(records: &[Value]) -> Option<String> {
    let mut events = records.iter().map(|record| &record["payload"]);
    let last = events
        .rfind(|event| event["type"].as_str().is_some_and(|kind| kind.starts_with("task_")))?;
    last["last_agent_message"].as_str().map(str::to_owned)
}

/// Gemini CLI stores a reply when it is whole. One that calls no tool ends the turn.
fn gemini_final_reply(records: &[Value]) -> Option<String> {
    let last =
        records.iter().rfind(|record| record["type"] == "gemini" || record["type"] == "user")?;
    last["content"]
        .as_str()
        .filter(|_| last["type"] == "gemini" && last["toolCalls"].is_null())
        .map(str::to_owned)
}

/// The screen shows a reply wrapped and without its Markdown, and may have a notice under it.
fn is_same_reply(stored: &str, shown: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>();
    let stored = letters(stored);
    let end = &stored[stored.len().saturating_sub(COMPARED_LETTERS)..];
    !end.is_empty() && letters(shown).windows(end.len()).any(|own| own == end)
}

/// Gives the folder that `variable` names for this process, or else `folder` in its home.
fn home(pid: u32, variable: &str, folder: &str) -> Option<PathBuf> {
    let in_home = || Some(Path::new(&processes::variable(pid, "HOME")?).join(folder));
    processes::variable(pid, variable).map(PathBuf::from).or_else(in_home)
}

/// Gives the files under `folder` that match `pattern`, and were written at `since` or later.
fn changed_files(folder: &Path, pattern: &str, since: SystemTime) -> Vec<PathBuf> {
    let mut found = vec![folder.to_owned()];
    for part in pattern.split('/') {
        let name = GlobBuilder::new(part).build().expect("a valid pattern").compile_matcher();
        let entries = found.iter().flat_map(fs::read_dir).flatten().flatten();
        found = entries
            .filter(|entry| name.is_match(entry.file_name()))
            .map(|entry| entry.path())
            .collect();
    }
    found.retain(|file| {
        file.metadata().and_then(|data| data.modified()).is_ok_and(|at| at >= since)
    });
    found
}

fn last_records(path: &Path) -> Vec<Value> {
    let mut bytes = Vec::new();
    _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut bytes)
    });
    bytes
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_is_final_only_if_no_work_follows_it() {
        let complete =
            json!({ "payload": { "type": "task_complete", "last_agent_message": "Done." } });
        let started = json!({ "payload": { "type": "task_started" } });
        assert_eq!(codex_final_reply(&[started.clone(), complete.clone()]), Some("Done.".into()));
        assert_eq!(codex_final_reply(&[complete, started]), None);

        let said = json!({ "type": "gemini", "content": "Done." });
        let calls = json!({ "type": "gemini", "content": "Done.", "toolCalls": [] });
        let result = json!({ "type": "user", "content": [] });
        assert_eq!(
            gemini_final_reply(&[said.clone(), json!({ "$set": {} })]),
            Some("Done.".into())
        );
        assert_eq!(gemini_final_reply(&[said.clone(), calls]), None);
        assert_eq!(gemini_final_reply(&[said, result]), None);
    }

    #[test]
    fn a_stored_reply_is_known_on_the_screen_without_its_markdown() {
        assert!(is_same_reply("All is **well**.", "All is\nwell.\n\nTip: try /help"));
        assert!(!is_same_reply("All is well.", "First I will look."));
        assert!(!is_same_reply("", "First I will look."));
    }
}
