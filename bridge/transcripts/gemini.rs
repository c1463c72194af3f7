//! Reads Gemini CLI's transcripts, in which a line may repeat or take back an earlier one.

use std::path::{Path, PathBuf};

use engine::conversation::{Recorded, TranscriptEvent, Usage};
use serde_json::Value;

use super::tail::find_at_start;
use super::{Stored, calls, changed_at, files_in, list, read_json, text, text_of_parts, time_of};

/// Turns the records of one conversation into events.
#[derive(Default)]
pub struct Records {
    /// The id of the last record, if that was a request.
    request: Option<String>,
    /// A compaction writes a summary as a request, and then the messages that it keeps once more.
    /// The next record that is no message ends that.
    is_repeating: bool,
}

impl Records {
    pub fn read(&mut self, record: &Value) -> Vec<TranscriptEvent> {
        let at = time_of(record);
        let id = text(&record["id"]);
        let event = |id: &str, recorded| TranscriptEvent::new(id, at, recorded);
        let said = text_of_parts(&record["content"]);
        let request = self.request.take();
        self.is_repeating &= !id.is_empty();
        match text(&record["type"]) {
            _ if self.is_repeating => Vec::new(),
            "user" if !said.is_empty() && !said.starts_with("<session_context>") => {
                self.request = Some(id.to_owned());
                // What a person has typed is kept apart if files have been added to it.
                let typed =
                    Some(text_of_parts(&record["displayContent"])).filter(|own| !own.is_empty());
                vec![event(id, Recorded::Request(typed.unwrap_or(said)))]
            }
            "gemini" if record["model"].is_null() && record["content"].is_array() => {
                self.is_repeating = true;
                let undone = |summary: String| {
                    [event(&summary, Recorded::Rewound), event(id, Recorded::Compacted)]
                };
                request.into_iter().flat_map(undone).collect()
            }
            "gemini" => {
                let usage = Usage {
                    model: record["model"].as_str().map(str::to_owned),
                    context_tokens: record["tokens"]["input"].as_u64(),
                    ..Usage::default()
                };
                let mut events =
                    vec![event(id, Recorded::Message(said)), event(id, Recorded::Usage(usage))];
                for call in list(&record["toolCalls"]) {
                    events.extend(
                        read_call(call).into_iter().map(|own| event(text(&call["id"]), own)),
                    );
                }
                events
            }
            "error" => vec![event(id, Recorded::Error(said))],
            "info" if said.starts_with("Request cancelled") => {
                vec![event(id, Recorded::Interrupted)]
            }
            _ if let Some(id) = record["$rewindTo"].as_str() => vec![event(id, Recorded::Rewound)],
            _ if let Some(summary) = record["$set"]["summary"].as_str() => {
                vec![event("", Recorded::Title { text: summary.into(), is_by_person: false })]
            }
            _ => Vec::new(),
        }
    }
}

fn read_call(call: &Value) -> Vec<Recorded> {
    let mut recorded = calls::call(text(&call["name"]), call["args"].clone());
    let status = text(&call["status"]);
    if ["success", "error", "cancelled"].contains(&status) {
        recorded.push(Recorded::CallEnded { has_failed: status != "success" });
    }
    recorded
}

/// Gives the transcripts of one folder, or of all, each with its folder.
pub fn files(home: &Path, folder: Option<&str>) -> Vec<(PathBuf, PathBuf)> {
    let index = read_json(&home.join("projects.json")).unwrap_or_default();
    let projects = index["projects"].as_object().into_iter().flatten();
    let files = |(folder, name): (&String, &Value)| {
        let files =
            files_in(&home.join("tmp").join(text(name)).join("chats"), "session-", ".jsonl");
        files.into_iter().map(|file| (file, PathBuf::from(folder))).collect::<Vec<_>>()
    };
    projects.filter(|(own, _)| folder.is_none_or(|folder| folder == *own)).flat_map(files).collect()
}

/// A Gemini that starts deletes every transcript without a message, also that of another pane. That
/// one is then written anew without its head, and only the file's name has the start of its id.
pub fn stored((file, folder): (PathBuf, PathBuf)) -> Option<Stored> {
    let head = find_at_start(&file, |record| Some(record.clone()))?;
    let whole_id = head["sessionId"].as_str();
    let id = whole_id.or_else(|| file.file_stem()?.to_str()?.rsplit('-').next())?.to_owned();
    let can_resume = whole_id.is_some();
    let changed_at = changed_at(&file).filter(|_| head["kind"] != "subagent")?;
    Some(Stored { id, file, folder, changed_at, can_resume })
}
