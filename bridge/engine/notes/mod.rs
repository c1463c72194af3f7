//! Notes are Markdown texts that a person and their agents share. This module decides what may be
//! written, and by whom.

pub mod file;
pub mod memory;
pub mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use rust_i18n::t;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::secrets::Masker;
use crate::tools::{ErrorCode, ToolError};

pub const MAX_BODY_BYTES: usize = 256_000;
pub const MAX_NOTES: i64 = 50_000;
/// How many earlier versions of each note are kept.
pub const KEPT_VERSIONS: i64 = 100;
const MAX_TITLE_CHARS: usize = 200;
/// A path must also fit a file system, whose names have at most 255 bytes.
const MAX_PATH_BYTES: usize = 240;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Note {
    pub id: String,
    pub path: String,
    pub title: String,
    pub body: String,
    pub version: i64,
    /// In seconds since 1970.
    pub updated_at: i64,
    /// Who has written this version.
    pub author: String,
}

/// Who reads or writes a note, with their name.
#[derive(Clone, Debug, PartialEq)]
pub enum Writer {
    Person(String),
    Agent(String),
}

impl Writer {
    pub fn name(&self) -> &str {
        let (Writer::Person(name) | Writer::Agent(name)) = self;
        name
    }

    /// An agent does not see what another has remembered for itself.
    pub fn may_read(&self, path: &str) -> bool {
        match self {
            Writer::Agent(name) if memory::is_an_agents(path) => path == memory::path_of(name),
            _ => true,
        }
    }

    /// An agent changes memory only a line at a time, so that the person is shown each new line.
    pub fn check_write(&self, path: &str) -> Result<(), ToolError> {
        match self {
            Writer::Agent(_) if memory::is_memory(path) => {
                Err(ErrorCode::Forbidden.saying(t!("notes.is_memory")))
            }
            _ => Ok(()),
        }
    }
}

impl Note {
    /// Makes a note that is not stored yet. Without a title, it goes by its heading or its name.
    pub fn new(path: &str, title: &str, body: String) -> Note {
        let title = match one_line(title) {
            none if none.is_empty() => file::implied_title(path, &body),
            title => title,
        };
        Note { path: path.to_owned(), title, body, ..Note::default() }
    }

    pub fn with_body(&self, body: String) -> Note {
        Note { body, ..self.clone() }
    }

    /// Gives whether this note from a file has the title and the text of `stored`. A file's line
    /// ends do not count.
    pub fn reads_as(&self, stored: &Note) -> bool {
        self.title == stored.title && self.body == stored.body.replace("\r\n", "\n")
    }

    /// Gives the note with a blank line and `text` at its end.
    pub fn appended(&self, text: &str) -> Note {
        let old = self.body.trim_end_matches('\n');
        self.with_body(if old.is_empty() { text.to_owned() } else { format!("{old}\n\n{text}") })
    }

    /// Refuses a change that was made from an older version, since it would drop what came since.
    pub fn check_version(&self, expected: i64) -> Result<(), ToolError> {
        if self.version == expected {
            return Ok(());
        }
        Err(ErrorCode::Conflict
            .saying(t!("notes.conflict", version = self.version, who = self.author))
            .with("current_version", self.version)
            .with("current_body", self.body.clone()))
    }

    /// A person is shown such a note masked, so text that they have edited must not replace it.
    pub fn has_secret(&self, masker: &Masker) -> bool {
        masker.mask_markdown(&self.body) != self.body
    }

    /// Checks what is about to be stored in place of `old`.
    pub fn check(&self, old: Option<&Note>, masker: &Masker) -> Result<(), ToolError> {
        if self.body.len() > MAX_BODY_BYTES || self.title.chars().count() > MAX_TITLE_CHARS {
            let limits = t!("notes.too_large", kb = MAX_BODY_BYTES / 1000, title = MAX_TITLE_CHARS);
            return Err(ErrorCode::TooLarge.saying(limits));
        }
        if !memory::is_memory(&self.path) {
            return Ok(());
        }
        // A line that a later pattern takes for a secret must not block every other change.
        let known: HashSet<&str> = old.iter().flat_map(|old| memory::lines(&old.body)).collect();
        let mut added = memory::lines(&self.body).filter(|line| !known.contains(line));
        added.try_for_each(|line| memory::check(line, masker))
    }
}

/// Gives the one spelling of a path. It ends in `.md`, and stays within a folder when exported.
pub fn checked_path(written: &str) -> Result<String, ToolError> {
    let path: String = written.trim().nfc().collect();
    let stem = path.strip_suffix(".md").or(path.strip_suffix(".MD")).unwrap_or(&path);
    let is_name = |name: &str| {
        !name.is_empty()
            && name.trim() == name
            && !name.starts_with('.')
            // A folder with a note's name would keep that note from being exported.
            && !name.ends_with(".md")
            && !name.contains(|c: char| c.is_control() || c == '\\')
    };
    if path.len() > MAX_PATH_BYTES || !stem.split('/').all(is_name) {
        return Err(ErrorCode::BadRequest.saying(t!("notes.bad_path", limit = MAX_PATH_BYTES)));
    }
    let path = format!("{stem}.md");
    Ok(if memory::is_memory(&path) { path.to_lowercase() } else { path })
}

pub fn not_found() -> ToolError {
    ErrorCode::NotFound.saying(t!("notes.not_found"))
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Gives the text in the form in which it is compared: composed, and in lower case.
fn folded(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}
