//! This module reads what an agent's own files say about its turn. It never writes them. Their
//! formats are not guaranteed, so whatever is missing or unknown counts as no evidence.

use std::path::Path;

use serde_json::Value;

use crate::processes;
use crate::transcripts::{AgentProcess, Home, Program, Tail};

/// How many of an agent's latest conversations are looked at.
const LISTED: usize = 20;
/// How much of a conversation's end is read.
const TAIL_BYTES: u64 = 1024 * 1024;
/// This many letters at the end of a reply tell it from another conversation's.
const COMPARED_LETTERS: usize = 40;

/// Gives whether the turn whose last words are `reply` has ended, for the agent below this process.
pub fn has_ended(reply: &str, started_at: i64) -> Option<bool> {
    let pids = processes::descendants(std::process::id());
    let agents = |program| pids.iter().filter_map(move |pid| AgentProcess::of(*pid, program));
    if let Some(is_idle) = agents(Program::Claude).find_map(|own| own.claude_file()?.is_idle) {
        return Some(is_idle);
    }
    let conversations = |program| {
        let mut homes: Vec<Home> = agents(program).map(|own| own.home).collect();
        homes.dedup();
        let stored = homes.into_iter().flat_map(|home| home.list(None, LISTED).unwrap_or_default());
        stored.filter(|own| own.changed_at >= started_at).map(|own| own.file)
    };
    let codex = conversations(Program::Codex);
    let gemini = conversations(Program::Gemini);
    let mut final_replies = codex
        .filter_map(|file| codex_final_reply(&last_records(&file)))
        .chain(gemini.filter_map(|file| gemini_final_reply(&last_records(&file))));
    final_replies.any(|own| is_same_reply(&own, reply)).then_some(true)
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

fn last_records(path: &Path) -> Vec<Value> {
    let mut records = Vec::new();
    Tail::new(path.to_owned(), TAIL_BYTES).read(|record| records.extend(record));
    records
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
