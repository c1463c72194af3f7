//! The records here have the shapes that the four agents write, cut down to what is read.

#[path = "../../tests/fuzz/mutator.rs"]
mod mutator;

use std::io::Write;

use engine::conversation::{Conversation, ItemKind, StepState};
use engine::secrets::Masker;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

struct Transcript {
    folder: TempDir,
    reader: Reader,
}

impl Transcript {
    fn of(program: Program) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home { program, path: folder.path().to_owned(), moved_to: None };
        let reader = Reader::new(&home, "id", folder.path().join("id.jsonl"));
        Transcript { folder, reader }
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("id.jsonl")
    }

    fn append(&mut self, bytes: impl AsRef<[u8]>) -> &Conversation {
        let mut file =
            std::fs::File::options().create(true).append(true).open(self.file()).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        self.reader.read(&Masker::default()).unwrap();
        &self.reader.conversation
    }

    fn add(&mut self, records: &[Value]) -> &Conversation {
        self.append(records.iter().map(|record| format!("{record}\n")).collect::<String>())
    }
}

fn outline(conversation: &Conversation) -> Vec<String> {
    let line = |item: &engine::conversation::Item| match &item.kind {
        ItemKind::Step { tool, state: StepState::Open { .. } } => {
            format!("Open {tool} {}", item.text)
        }
        ItemKind::Step { tool, state } => format!("{state:?} {tool} {}", item.text),
        kind => format!("{kind:?} {}", item.text).trim().to_owned(),
    };
    conversation.items_since(0).map(line).collect()
}

fn claude_says(text: &str) -> Value {
    json!({ "type": "assistant", "uuid": text, "message": { "content": [{ "type": "text", "text": text }] } })
}

fn claude_calls(id: &str, name: &str, input: Value) -> Value {
    let call = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
    json!({ "type": "assistant", "message": { "content": [call] } })
}

fn claude_result(id: &str, result: Value) -> Value {
    let block = json!({ "type": "tool_result", "tool_use_id": id });
    json!({ "type": "user", "message": { "content": [block] }, "toolUseResult": result })
}

fn claude_is_asked(parent: &str, text: &str) -> Value {
    json!({ "type": "user", "uuid": text, "parentUuid": parent, "origin": { "kind": "human" }, "message": { "content": text } })
}

fn claude_records() -> Vec<Value> {
    let user = |text: &str| json!({ "type": "user", "message": { "content": text } });
    let usage = json!({ "input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 5 });
    vec![
        claude_is_asked("a", "Taken back"),
        claude_says("Also taken back"),
        claude_is_asked("a", "<b> is wrong"),
        json!({ "type": "custom-title", "customTitle": "Mine" }),
        json!({ "type": "ai-title", "aiTitle": "Its own" }),
        json!({ "type": "user", "isMeta": true, "message": { "content": "Injected" } }),
        json!({ "type": "a-new-kind", "message": 7 }),
        json!({ "type": "assistant", "message": { "model": "opus", "usage": usage } }),
        claude_calls("1", "TaskCreate", json!({ "subject": "Check" })),
        claude_result("1", json!({ "task": { "id": "1", "subject": "Check" } })),
        claude_calls("2", "TaskUpdate", json!({ "taskId": "1", "status": "completed" })),
        json!({ "type": "declined-call", "call": { "id": "2" } }),
        claude_calls("3", "Agent", json!({ "description": "Search" })),
        claude_result("3", json!({ "status": "async_launched" })),
        user("<local-command-stdout>\u{1b}[1m3k tokens\u{1b}[0m</local-command-stdout>"),
    ]
}

#[test]
fn claude_code_has_requests_steps_todos_and_a_rewind() {
    let user = |text: &str| json!({ "type": "user", "message": { "content": text } });
    let mut transcript = Transcript::of(Program::Claude);
    let conversation = transcript.add(&claude_records());
    assert_eq!(
        outline(conversation),
        [
            "Request <b> is wrong",
            "Done TaskCreate Check",
            "Failed TaskUpdate ",
            "Open Agent Search",
            "CommandOutput 3k tokens"
        ]
    );
    assert_eq!(conversation.usage.in_short(), ["opus", "1,000 tokens"]);
    assert_eq!(
        format!("{:?}", conversation.todos),
        r#"[Todo { text: "Check", state: Completed }]"#
    );
    assert_eq!(conversation.title(), Some("Mine"));
    let conversation = transcript.add(&[
        user("<task-notification>\n<tool-use-id>3</tool-use-id>"),
        user("[Request interrupted by user]"),
    ]);
    assert_eq!(
        outline(conversation)[3..],
        ["Done Agent Search", "CommandOutput 3k tokens", "Interrupted"]
    );
}

fn codex_records() -> Vec<Value> {
    let record = |kind: &str, payload: Value| json!({ "type": kind, "payload": payload });
    let item = |item: Value| record("event_msg", json!({ "type": "item_completed", "item": item }));
    let call = json!({ "type": "function_call", "name": "exec_command", "call_id": "c", "arguments": r#"{"cmd":"make"}"# });
    let patch = json!({ "type": "custom_tool_call", "name": "apply_patch", "call_id": "p", "input": "*** Update File: a.txt" });
    let limits =
        json!({ "primary": { "used_percent": 12.0, "window_minutes": 300 }, "secondary": null });
    let info = json!({ "last_token_usage": { "total_tokens": 50 }, "model_context_window": 200 });
    vec![
        record(
            "response_item",
            json!({ "type": "message", "role": "user", "content": [{ "text": "Go" }] }),
        ),
        item(json!({ "type": "UserMessage", "id": "1", "content": [{ "text": "Go" }] })),
        record("response_item", call),
        item(
            json!({ "type": "CommandExecution", "id": "c", "status": "completed", "exit_code": 2 }),
        ),
        record("response_item", json!({ "type": "function_call_output", "call_id": "c" })),
        record("response_item", patch),
        record("event_msg", json!({ "type": "token_count", "info": info, "rate_limits": limits })),
        record(
            "event_msg",
            json!({ "type": "task_complete", "error": { "message": "Out of quota" } }),
        ),
    ]
}

#[test]
fn codex_has_each_message_once_and_its_limits() {
    let mut transcript = Transcript::of(Program::Codex);
    let conversation = transcript.add(&codex_records());
    assert_eq!(
        outline(conversation),
        ["Request Go", "Failed Bash make", "Open apply_patch a.txt", "Error Out of quota"]
    );
    assert_eq!(conversation.usage.in_short(), ["context 25%", "limit 12%"]);
}

fn gemini_records() -> Vec<Value> {
    let user =
        |id: &str, text: &str| json!({ "id": id, "type": "user", "content": [{ "text": text }] });
    let reply = |status: &str| {
        let call = json!({ "id": "c", "name": "read_file", "args": { "file_path": "a" }, "status": status });
        json!({ "id": "2", "type": "gemini", "content": "Looking.", "model": "pro", "toolCalls": [call] })
    };
    let kept =
        |id: &str| json!({ "id": id, "type": "gemini", "content": [{ "text": "Looking." }] });
    let set = json!({ "$set": { "lastUpdated": "" } });
    vec![
        user("0", "<session_context>"),
        user("1", "Go"),
        reply("scheduled"),
        reply("success"),
        user("3", "The summary"),
        kept("4"),
        user("5", "Go"),
        kept("6"),
        set,
        user("7", "Refused"),
        json!({ "$rewindTo": "7" }),
        user("8", "Next"),
    ]
}

#[test]
fn gemini_replaces_repeated_messages_and_a_compaction_adds_none() {
    let mut transcript = Transcript::of(Program::Gemini);
    let conversation = transcript.add(&gemini_records());
    assert_eq!(
        outline(conversation),
        ["Request Go", "Message Looking.", "Done Read a", "Compacted", "Request Next"]
    );
}

#[test]
fn a_huge_damaged_or_half_written_line_costs_that_record_only() {
    let mut transcript = Transcript::of(Program::Claude);
    transcript.add(&[claude_says("first")]);
    let huge = claude_says(&"x".repeat(5_000_000));
    transcript.append(format!("{}\n{huge}\n{}\n", claude_says("before"), claude_says("after")));
    transcript.append(b"{\"type\": \xff\n\r\n[[[[\n");
    let line = format!("{}\r\n", claude_says("한글"));
    let (start, end) = line.as_bytes().split_at(line.len() - 10);
    assert_eq!(outline(transcript.append(start)).len(), 3);
    assert_eq!(
        outline(transcript.append(end)),
        ["Message first", "Message before", "Message after", "Message 한글"]
    );
}

#[test]
fn a_lost_record_leaves_no_call_that_its_dialog_could_be_taken_for() {
    let mut transcript = Transcript::of(Program::Claude);
    assert_eq!(transcript.add(&[claude_calls("1", "Bash", json!({}))]).open_calls().len(), 1);
    assert_eq!(transcript.append("{\"type\":\"assistant\",\n").open_calls().len(), 0);
}

#[test]
fn a_file_that_vanishes_and_comes_back_repeats_nothing() {
    let mut transcript = Transcript::of(Program::Claude);
    transcript.add(&[claude_says("one"), claude_says("a long second one")]);
    std::fs::remove_file(transcript.file()).unwrap();
    transcript.reader.read(&Masker::default()).unwrap();
    let conversation = transcript.add(&[claude_says("one"), claude_says("new")]);
    assert_eq!(outline(conversation), ["Message one", "Message a long second one", "Message new"]);
}

#[test]
fn a_large_file_is_joined_at_its_end() {
    let mut transcript = Transcript::of(Program::Claude);
    std::fs::write(transcript.file(), format!("{}\n", claude_says("old"))).unwrap();
    std::fs::File::options()
        .append(true)
        .open(transcript.file())
        .unwrap()
        .set_len(200_000_000)
        .unwrap();
    let conversation = transcript.append(format!("\n{}\n", claude_says("new")));
    assert_eq!((outline(conversation), conversation.is_cut), (vec!["Message new".into()], true));
}

#[test]
fn a_database_of_another_format_is_an_error_and_gains_no_files() {
    let folder = tempfile::tempdir().unwrap();
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript('PRAGMA journal_mode = wal; CREATE TABLE other (a)')";
    let mut python = std::process::Command::new("python3");
    assert!(
        python
            .args(["-c", script])
            .arg(folder.path().join("opencode.db"))
            .status()
            .unwrap()
            .success()
    );
    let home = Home { program: Program::Opencode, path: folder.path().to_owned(), moved_to: None };
    assert!(home.list(None, 1).unwrap_err().to_string().contains("no such table"));
    assert_eq!(files_in(folder.path(), "", "").len(), 1);
}

#[test]
fn a_transcript_of_gemini_without_its_head_is_found_but_cannot_be_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let chats = folder.path().join("tmp/app/chats");
    std::fs::create_dir_all(&chats).unwrap();
    let projects = json!({ "projects": { "/src/app": "app" } });
    let request = json!({ "id": "1", "type": "user", "content": "Go" });
    std::fs::write(folder.path().join("projects.json"), projects.to_string()).unwrap();
    std::fs::write(chats.join("session-2026-01-01T09-30-67628f1e.jsonl"), format!("{request}\n"))
        .unwrap();
    let home = Home { program: Program::Gemini, path: folder.path().to_owned(), moved_to: None };
    let found = home.list(Some(Path::new("/src/app")), 10).unwrap();
    let found: Vec<_> = found.iter().map(|own| (&*own.id, own.can_resume)).collect();
    assert_eq!(found, [("67628f1e", false)]);
}

#[test]
fn fuzzed_transcripts_are_read_and_shown_without_a_panic() {
    let edit = json!({ "file_path": "a", "old_string": "b\n", "new_string": "c\n" });
    let claude = [claude_records(), vec![claude_calls("4", "Edit", edit)]].concat();
    let all = [
        (Program::Claude, claude),
        (Program::Codex, codex_records()),
        (Program::Gemini, gemini_records()),
    ];
    mutator::fuzz("Transcripts", |mutator| {
        let (program, mut records) = mutator.pick(&all).clone();
        records.iter_mut().for_each(|record| record["timestamp"] = "2026-01-01T00:00:00Z".into());
        for _ in 0..=mutator.below(12) {
            let [from, to] = [0; 2].map(|_| mutator.below(records.len()));
            match mutator.below(6) {
                0 => records.insert(to, records[from].clone()),
                _ => mutator.json(&mut records[to]),
            }
        }
        let lines =
            records.iter().map(|record| format!("{record}\n")).collect::<String>().into_bytes();
        let lines = if mutator.below(4) == 0 { mutator.bytes(&lines, &lines) } else { lines };
        let (first, second) = lines.split_at(mutator.below(lines.len()));
        let mut transcript = Transcript::of(program);
        for part in [first, second] {
            let mut file =
                std::fs::File::options().create(true).append(true).open(transcript.file()).unwrap();
            file.write_all(part).unwrap();
            // A file of nothing but unknown records is an error, which is no fault here.
            _ = transcript.reader.read(&Masker::default());
        }
        let conversation = &transcript.reader.conversation;
        conversation.history(None);
        conversation.open_calls();
        conversation.replies_in(0..=i64::MAX);
        conversation.usage.lines(&jiff::tz::TimeZone::UTC);
        conversation.usage.in_short();
    });
}
