//! Reads Claude Code's transcripts. A headless Claude Code writes the same records to its output.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use engine::conversation::{Recorded, Todo, TodoState, TranscriptEvent, Usage};
use serde_json::Value;

use super::tail::{Tail, find_at_start};
use super::{Stored, calls, changed_at, files_in, list, read_json, text, text_of_parts, time_of};
use crate::clock;

/// A subagent that has been silent for this long is not looked at for the first time any more.
const SUBAGENT_SILENCE_SECONDS: i64 = 3600;
const SUBAGENT_JOIN_BYTES: u64 = 1024 * 1024;
const REMEMBERED_REQUESTS: usize = 100;
const MAX_TASKS: usize = 100;

/// Turns the records of one conversation into events.
#[derive(Default)]
pub struct Records {
    /// The latest requests, each with its parent. A second child of a parent is a rewind.
    requests: VecDeque<(String, String)>,
    tasks: Vec<(String, Todo)>,
}

/// The transcripts of a conversation's subagents. A finished one has `None`.
pub struct Subagents {
    folder: PathBuf,
    known: BTreeMap<PathBuf, Option<(Tail, Records)>>,
}

/// The file that each running Claude Code keeps about itself.
pub struct ProcessFile {
    pub conversation: String,
    pub is_idle: Option<bool>,
}

impl Records {
    pub fn read(&mut self, record: &Value) -> Vec<TranscriptEvent> {
        let at = time_of(record);
        let id = text(&record["uuid"]);
        let one = |recorded| vec![(id.to_owned(), recorded)];
        let attachment = &record["attachment"];
        let found = match (text(&record["type"]), text(&record["subtype"])) {
            ("assistant", _) => self.read_response(record),
            ("user", _) => self.read_user(record),
            // A message that was sent in the middle of a turn is recorded in this way.
            ("attachment", _) if attachment["type"] == "queued_command" => {
                self.read_text(&text_of_parts(&attachment["prompt"]), attachment, id)
            }
            ("system", "local_command") => {
                self.read_text(text(&record["content"]), &Value::Null, id)
            }
            ("system", "compact_boundary") => {
                let context_tokens = record["compactMetadata"]["postTokens"].as_u64();
                let usage = Recorded::Usage(Usage { context_tokens, ..Usage::default() });
                [one(Recorded::Compacted), one(usage)].concat()
            }
            ("declined-call", _) => {
                vec![(text(&record["call"]["id"]).into(), Recorded::CallEnded { has_failed: true })]
            }
            ("ai-title", _) => {
                one(Recorded::Title { text: text(&record["aiTitle"]).into(), is_by_person: false })
            }
            ("custom-title", _) => one(Recorded::Title {
                text: text(&record["customTitle"]).into(),
                is_by_person: true,
            }),
            _ => Vec::new(),
        };
        found.into_iter().map(|(id, recorded)| TranscriptEvent::new(&id, at, recorded)).collect()
    }

    fn read_response(&mut self, record: &Value) -> Vec<(String, Recorded)> {
        let id = text(&record["uuid"]).to_owned();
        let message = &record["message"];
        let said = text_of_parts(&message["content"]);
        if record["isApiErrorMessage"] == true {
            return vec![(id, Recorded::Error(said))];
        } else if message["model"] == "<synthetic>" {
            return Vec::new();
        }
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let counts = counts.iter().filter_map(|name| message["usage"][name].as_u64());
        let usage = Usage {
            model: message["model"].as_str().map(str::to_owned),
            context_tokens: counts.reduce(u64::saturating_add).filter(|tokens| *tokens > 0),
            ..Usage::default()
        };
        let mut found = vec![(id.clone(), Recorded::Message(said)), (id, Recorded::Usage(usage))];
        for block in list(&message["content"]).iter().filter(|block| block["type"] == "tool_use") {
            let mut recorded = calls::call(text(&block["name"]), block["input"].clone());
            if block["name"] == "TaskUpdate" && block["input"]["status"].is_string() {
                recorded.push(self.update_task(&block["input"]));
            }
            found.extend(recorded.into_iter().map(|own| (text(&block["id"]).to_owned(), own)));
        }
        found
    }

    fn read_user(&mut self, record: &Value) -> Vec<(String, Recorded)> {
        let content = &record["message"]["content"];
        let result = record.get("toolUseResult").unwrap_or(&record["tool_use_result"]);
        let mut found = Vec::new();
        // The call that starts a subagent in the background counts as open until that has ended.
        for block in list(content).iter().filter(|_| result["status"] != "async_launched") {
            let ended = Recorded::CallEnded { has_failed: block["is_error"] == true };
            found.extend(block["tool_use_id"].as_str().map(|id| (id.to_owned(), ended)));
        }
        let task = &result["task"];
        if let Some((id, subject)) = task["id"].as_str().zip(task["subject"].as_str()) {
            self.tasks.retain(|(own, _)| own != id);
            self.tasks.push((id.into(), Todo { text: subject.into(), state: TodoState::Pending }));
            self.tasks.drain(..self.tasks.len().saturating_sub(MAX_TASKS));
            found.push((String::new(), self.todos()));
        }
        if record["isMeta"] != true && record["isCompactSummary"] != true {
            found.extend(self.read_text(&text_of_parts(content), record, text(&record["uuid"])));
        }
        found
    }

    /// Reads text in the user's role, most of which no person has written.
    fn read_text(&mut self, words: &str, record: &Value, id: &str) -> Vec<(String, Recorded)> {
        let one = |recorded| vec![(id.to_owned(), recorded)];
        let is_by_person = record["origin"]["kind"] == "human";
        match words {
            "" => Vec::new(),
            _ if is_by_person && !words.starts_with("<command-") => {
                self.read_request(words, record, id)
            }
            _ if words.starts_with("[Request interrupted by user") => one(Recorded::Interrupted),
            _ if words.starts_with("<task-notification>") => {
                let ended = |call: &str| (call.into(), Recorded::CallEnded { has_failed: false });
                tagged(words, "tool-use-id").map(ended).into_iter().collect()
            }
            _ if let Some(output) = tagged(words, "local-command-stdout") => {
                one(Recorded::CommandOutput(anstream::adapter::strip_str(output).to_string()))
            }
            // Older versions, and a headless one, say nothing of a request's origin.
            _ if record.is_null() || !record["origin"].is_null() || words.starts_with('<') => {
                Vec::new()
            }
            _ => self.read_request(words, record, id),
        }
    }

    fn read_request(&mut self, words: &str, record: &Value, id: &str) -> Vec<(String, Recorded)> {
        let mut found = Vec::new();
        if let Some(parent) = record["parentUuid"].as_str() {
            let twin = self.requests.iter().rfind(|(other, own)| own == parent && other != id);
            found.extend(twin.map(|(earlier, _)| (earlier.clone(), Recorded::Rewound)));
            self.requests.push_back((id.to_owned(), parent.to_owned()));
            self.requests.drain(..self.requests.len().saturating_sub(REMEMBERED_REQUESTS));
        }
        found.push((id.to_owned(), Recorded::Request(words.to_owned())));
        found
    }

    fn update_task(&mut self, input: &Value) -> Recorded {
        let state = calls::todo_state(&input["status"]);
        self.tasks.retain_mut(|(id, todo)| {
            input["taskId"] != **id || state.inspect(|state| todo.state = *state).is_some()
        });
        self.todos()
    }

    fn todos(&self) -> Recorded {
        Recorded::Todos(self.tasks.iter().map(|(_, todo)| todo.clone()).collect())
    }
}

fn tagged<'a>(words: &'a str, tag: &str) -> Option<&'a str> {
    Some(words.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

impl Subagents {
    pub fn of(transcript: &Path) -> Self {
        Subagents {
            folder: transcript.with_extension("").join("subagents"),
            known: BTreeMap::new(),
        }
    }

    pub fn read(&mut self, mut take: impl FnMut(TranscriptEvent)) {
        for file in files_in(&self.folder, "agent-", ".jsonl") {
            let is_recent =
                || changed_at(&file) > Some(clock::now().unix - SUBAGENT_SILENCE_SECONDS);
            let start = || (Tail::new(file.clone(), SUBAGENT_JOIN_BYTES), Records::default());
            let is_new = !self.known.contains_key(&file);
            let slot = self.known.entry(file.clone()).or_insert_with(|| is_recent().then(start));
            let Some((tail, records)) = slot else { continue };
            let about = read_json(&file.with_extension("meta.json")).unwrap_or_default();
            let is_finished = about["finished"] == true;
            if !(is_new && is_finished) {
                tail.read(|record| {
                    let lost = || vec![TranscriptEvent::new("", 0, Recorded::Unreadable)];
                    for event in record.map_or_else(lost, |record| records.read(&record)) {
                        take(TranscriptEvent {
                            subagent: Some(text(&about["description"]).into()),
                            ..event
                        });
                    }
                });
            }
            slot.take_if(|_| is_finished);
        }
    }
}

impl ProcessFile {
    /// The file stays after a `kill -9`, so one from before the process started is another's.
    pub fn read(home: &Path, pid: u32, started_at: i64) -> Option<Self> {
        let file = home.join(format!("sessions/{pid}.json"));
        let record = read_json(&file).filter(|_| changed_at(&file) >= Some(started_at))?;
        Some(ProcessFile {
            conversation: record["sessionId"].as_str()?.to_owned(),
            is_idle: record["status"].as_str().map(|status| status == "idle"),
        })
    }
}

/// The name of a project's folder is cut and hashed in ways of its own, so every one is tried.
pub fn file_of(home: &Path, conversation: &str) -> Option<PathBuf> {
    let projects = files_in(&home.join("projects"), "", "").into_iter();
    projects
        .map(|project| project.join(format!("{conversation}.jsonl")))
        .find(|file| file.is_file())
}

pub fn files(home: &Path) -> Vec<PathBuf> {
    let projects = files_in(&home.join("projects"), "", "");
    projects.iter().flat_map(|project| files_in(project, "", ".jsonl")).collect()
}

pub fn stored(file: PathBuf) -> Option<Stored> {
    Some(Stored {
        can_resume: true,
        id: file.file_stem()?.to_str()?.to_owned(),
        folder: find_at_start(&file, |record| record["cwd"].as_str().map(PathBuf::from))?,
        changed_at: changed_at(&file)?,
        file,
    })
}
