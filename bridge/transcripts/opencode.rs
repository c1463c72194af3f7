//! Reads opencode's conversations. They are all in one database, whose rows change in place. The
//! database also holds credentials, so only these three tables are ever read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use engine::conversation::{Recorded, TranscriptEvent, Usage};
use futures_util::TryStreamExt;
use serde_json::Value;

use super::tail::MAX_LINE_BYTES;
use super::{Stored, calls, changed_at, database, text};
use crate::clock;

/// How many of the latest messages are read at first, and later on. Older ones no longer change.
const JOINED_MESSAGES: i64 = 200;
const FOLLOWED_MESSAGES: i64 = 30;

/// Each part of the latest messages, and then the message itself, which has an empty part id. What
/// tools have printed is most of the data, and is left in the database.
const ROWS: &str = "
    WITH latest AS (SELECT id, time_created, time_updated,
            iif(json_valid(data), json_remove(data, '$.summary.diffs'), NULL) AS data
        FROM message WHERE session_id = ?1 ORDER BY time_created DESC, id DESC LIMIT ?2)
    SELECT message, part, created, updated, about, data FROM (
        SELECT latest.time_created AS place, latest.id AS message, part.id AS part,
            part.time_created AS created, part.time_updated AS updated, latest.data AS about,
            iif(octet_length(part.data) <= ?4 AND json_valid(part.data),
                json_remove(part.data, '$.state.output'), NULL) AS data
        FROM latest JOIN part ON part.message_id = latest.id WHERE part.time_updated >= ?3
        UNION ALL
        SELECT time_created, id, '', time_created, time_updated, data, '{}'
        FROM latest WHERE time_updated >= ?3)
    ORDER BY place, message, part = '', part";

type Row = (String, String, i64, i64, Option<String>, Option<String>);

/// Follows one conversation.
#[derive(Default)]
pub struct Rows {
    /// The time of the latest change that has been read, in milliseconds.
    read_until: Option<i64>,
    /// The rows of the last read, with their contents' times, since the next read overlaps it.
    last_rows: HashMap<String, i64>,
    last_head: Option<(String, f64)>,
    /// The second in which the last read began.
    read_at: i64,
    /// The start of the conversation has been left out.
    pub is_cut: bool,
}

impl Rows {
    pub fn read(
        &mut self,
        file: &Path,
        id: &str,
        mut take: impl FnMut(TranscriptEvent),
    ) -> Result<()> {
        let written_at = changed_at(&database::log_of(file)).max(changed_at(file));
        if written_at.is_none_or(|at| at + 1 < self.read_at) {
            return Ok(());
        }
        let now = clock::now().unix;
        let count = if self.read_until.is_some() { FOLLOWED_MESSAGES } else { JOINED_MESSAGES };
        // A row can be written a moment after the time that it carries.
        let since = self.read_until.map_or(0, |until| until - 2000);
        let mut times = HashMap::new();
        let mut messages = 0;
        let head = database::read(file, async |connection| {
            let query = sqlx::query_as::<_, Row>(ROWS)
                .bind(id)
                .bind(count)
                .bind(since)
                .bind(MAX_LINE_BYTES as i64);
            let mut rows = query.fetch(&mut *connection);
            while let Some(row) = rows.try_next().await? {
                let key = format!("{} {}", row.0, row.1);
                messages += i64::from(row.1.is_empty());
                if self.last_rows.get(&key) != Some(&row.3) {
                    read_row(&row).into_iter().for_each(&mut take);
                }
                times.insert(key, row.3);
            }
            drop(rows);
            let query =
                sqlx::query_as::<_, (String, f64)>("SELECT title, cost FROM session WHERE id = ?");
            query.bind(id).fetch_optional(connection).await
        })?;
        self.is_cut |= messages == JOINED_MESSAGES;
        self.read_until = times.values().copied().max().max(self.read_until);
        self.last_rows = times;
        self.read_at = now;
        if let Some((title, cost)) =
            head.filter(|head| self.last_head.replace(head.clone()).as_ref() != Some(head))
        {
            // A model without a price costs zero, and a conversation without a name has this one.
            let usage = Usage { cost: Some(cost).filter(|cost| *cost > 0.0), ..Usage::default() };
            take(TranscriptEvent::new("", 0, Recorded::Usage(usage)));
            if !title.starts_with("New session - ") {
                take(TranscriptEvent::new(
                    "",
                    0,
                    Recorded::Title { text: title, is_by_person: false },
                ));
            }
        }
        Ok(())
    }
}

fn read_row((message_id, part_id, created, _, message, part): &Row) -> Vec<TranscriptEvent> {
    let parse = |json: &Option<String>| serde_json::from_str::<Value>(json.as_ref()?).ok();
    let found = match parse(message).zip(parse(part)) {
        Some((message, _)) if part_id.is_empty() => read_message(&message),
        Some((message, part)) => read_part(&message, &part),
        None => vec![Recorded::Unreadable],
    };
    let id = if part_id.is_empty() { message_id } else { part_id };
    found.into_iter().map(|recorded| TranscriptEvent::new(id, created / 1000, recorded)).collect()
}

fn read_message(message: &Value) -> Vec<Recorded> {
    let error = &message["error"];
    match text(&error["name"]) {
        "MessageAbortedError" => vec![Recorded::Interrupted],
        "" if message["role"] != "assistant" => Vec::new(),
        "" if message["summary"] == true => {
            message["finish"].is_string().then_some(Recorded::Compacted).into_iter().collect()
        }
        "" => vec![Recorded::Usage(Usage {
            model: message["modelID"].as_str().map(str::to_owned),
            context_tokens: message["tokens"]["total"].as_u64().filter(|tokens| *tokens > 0),
            ..Usage::default()
        })],
        name => vec![Recorded::Error(error["data"]["message"].as_str().unwrap_or(name).to_owned())],
    }
}

fn read_part(message: &Value, part: &Value) -> Vec<Recorded> {
    let state = &part["state"];
    let status = text(&state["status"]);
    match text(&part["type"]) {
        _ if message["summary"] == true || part["synthetic"] == true => Vec::new(),
        "text" if message["role"] == "user" => vec![Recorded::Request(text(&part["text"]).into())],
        "text" => vec![Recorded::Message(text(&part["text"]).into())],
        // A pending call has no input yet.
        "tool" if status != "pending" => {
            let mut recorded = calls::call(text(&part["tool"]), state["input"].clone());
            let has_failed =
                status == "error" || state["metadata"]["exit"].as_i64().unwrap_or(0) != 0;
            recorded.extend((status != "running").then_some(Recorded::CallEnded { has_failed }));
            recorded
        }
        _ => Vec::new(),
    }
}

pub fn list(home: &Path, folder: Option<&str>, limit: usize) -> Result<Vec<Stored>> {
    let file: PathBuf = home.join("opencode.db");
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let query = sqlx::query_as(
        "SELECT id, directory, time_updated FROM session
         WHERE parent_id IS NULL AND time_archived IS NULL AND directory = coalesce(?, directory)
         ORDER BY time_updated DESC LIMIT ?",
    );
    let query = query.bind(folder).bind(limit as i64);
    let rows: Vec<(String, String, i64)> =
        database::read(&file, async |connection| query.fetch_all(connection).await)?;
    let stored = |(id, folder, updated): (String, String, i64)| Stored {
        can_resume: true,
        id,
        folder: folder.into(),
        changed_at: updated / 1000,
        file: file.clone(),
    };
    Ok(rows.into_iter().map(stored).collect())
}
