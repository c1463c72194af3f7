//! Reads Codex's transcripts, which it calls rollouts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use engine::conversation::{PlanLimit, Recorded, TranscriptEvent, Usage};
use serde_json::{Value, json};

use super::{Stored, calls, changed_at, database, files_in, text, text_of_parts, time_of};

/// Text is recorded twice. A message is taken from its finished item, since the other copy of a
/// request includes what Codex has added to it.
pub fn read(record: &Value) -> Vec<TranscriptEvent> {
    let payload = &record["payload"];
    let item = &payload["item"];
    let id = payload["call_id"].as_str().unwrap_or(text(&item["id"]));
    let found = match (text(&record["type"]), text(&payload["type"])) {
        ("event_msg", "item_completed") => read_item(item).into_iter().collect(),
        ("event_msg", "token_count") => vec![Recorded::Usage(usage(payload))],
        ("event_msg", "turn_aborted") => vec![Recorded::Interrupted],
        ("event_msg", "task_complete") => {
            let error = payload["error"]["message"].as_str();
            error.map(|error| Recorded::Error(error.to_owned())).into_iter().collect()
        }
        ("response_item", "function_call") => {
            let input = serde_json::from_str(text(&payload["arguments"])).unwrap_or_default();
            calls::call(text(&payload["name"]), input)
        }
        ("response_item", "custom_tool_call") => {
            calls::call(text(&payload["name"]), json!({ "command": payload["input"] }))
        }
        ("response_item", "function_call_output" | "custom_tool_call_output") => {
            vec![Recorded::CallEnded { has_failed: false }]
        }
        ("turn_context", _) => {
            let model = payload["model"].as_str().map(str::to_owned);
            vec![Recorded::Usage(Usage { model, ..Usage::default() })]
        }
        ("compacted", _) => vec![Recorded::Compacted],
        _ => Vec::new(),
    };
    found.into_iter().map(|recorded| TranscriptEvent::new(id, time_of(record), recorded)).collect()
}

fn read_item(item: &Value) -> Option<Recorded> {
    Some(match text(&item["type"]) {
        "UserMessage" => Recorded::Request(text_of_parts(&item["content"])),
        "AgentMessage" => Recorded::Message(text_of_parts(&item["content"])),
        "Plan" => Recorded::Message(text(&item["text"]).to_owned()),
        "CommandExecution" | "FileChange" => Recorded::CallEnded {
            has_failed: item["status"] != "completed"
                || item["exit_code"].as_i64().unwrap_or(0) != 0,
        },
        _ => return None,
    })
}

fn usage(payload: &Value) -> Usage {
    let limit = |name: &str| {
        let limit = &payload["rate_limits"][name];
        Some(PlanLimit {
            used_percent: limit["used_percent"].as_f64()?,
            minutes: limit["window_minutes"].as_i64()?,
            resets_at: limit["resets_at"].as_i64(),
        })
    };
    Usage {
        context_tokens: payload["info"]["last_token_usage"]["total_tokens"].as_u64(),
        context_window: payload["info"]["model_context_window"].as_u64(),
        limits: ["primary", "secondary"].into_iter().filter_map(limit).collect(),
        ..Usage::default()
    }
}

/// Gives the file in which Codex names all of its conversations.
pub fn index_of(home: &Path) -> PathBuf {
    home.join("session_index.jsonl")
}

pub fn read_index(record: &Value, conversation: &str) -> Option<TranscriptEvent> {
    let name = record["thread_name"].as_str().filter(|_| record["id"] == conversation)?;
    Some(TranscriptEvent::new("", 0, Recorded::Title { text: name.into(), is_by_person: false }))
}

pub fn list(home: &Path, folder: Option<&str>, limit: usize) -> Result<Vec<Stored>> {
    // The number in the database's name is that of its format.
    let newest = files_in(home, "state_", ".sqlite")
        .into_iter()
        .max_by_key(|file| (file.as_os_str().len(), file.clone()));
    let Some(file) = newest else { return Ok(Vec::new()) };
    let query = sqlx::query_as(
        "SELECT id, cwd, rollout_path FROM threads
         WHERE coalesce(thread_source, 'user') = 'user' AND NOT archived AND cwd = coalesce(?, cwd)
         ORDER BY updated_at_ms DESC LIMIT ?",
    );
    let query = query.bind(folder).bind(limit as i64);
    let rows: Vec<(String, String, String)> =
        database::read(&file, async |connection| query.fetch_all(connection).await)?;
    let stored = |(id, folder, file): (String, String, String)| {
        Some(Stored {
            can_resume: true,
            id,
            changed_at: changed_at(file.as_ref())?,
            folder: folder.into(),
            file: file.into(),
        })
    };
    Ok(rows.into_iter().filter_map(stored).collect())
}
