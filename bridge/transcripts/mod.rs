//! Finds and reads the transcripts that Claude Code, Codex, Gemini CLI and opencode keep of their
//! conversations. It never writes them. No maker promises a format, so an unknown record is passed
//! over.
//!
//! Everything here waits for the disk, and belongs in a blocking task.

mod calls;
pub mod claude;
mod codex;
mod database;
mod gemini;
mod home;
mod opencode;
mod process;
mod reader;
mod tail;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use home::{Home, Program, Stored};
pub use process::AgentProcess;
pub use reader::Reader;
use serde_json::Value;
pub use tail::Tail;

/// Gives the text of a field, which is empty if the field is missing or of another type.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Gives the text of a message's content, which is a string or a list of parts.
fn text_of_parts(content: &Value) -> String {
    let is_shown = |part: &&Value| part["thought"] != true;
    let parts = list(content).iter().filter(is_shown).filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
}

/// Gives the second of a record. One without a time counts as old.
fn time_of(record: &Value) -> i64 {
    text(&record["timestamp"]).parse().map_or(0, jiff::Timestamp::as_second)
}

fn changed_at(file: &Path) -> Option<i64> {
    let time = file.metadata().ok()?.modified().ok()?;
    Some(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs() as i64)
}

/// Lists the files of a folder whose names start and end with these words.
fn files_in(folder: &Path, start: &str, end: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let is_named = |entry: &std::fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(start) && name.ends_with(end))
    };
    entries.filter(is_named).map(|entry| entry.path()).collect()
}

/// Reads a small file that holds one JSON value.
fn read_json(file: &Path) -> Option<Value> {
    let data = file.metadata().ok()?;
    let is_small = data.is_file() && data.len() <= tail::MAX_LINE_BYTES;
    serde_json::from_slice(&is_small.then(|| std::fs::read(file))?.ok()?).ok()
}
