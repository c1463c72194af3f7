//! Reads and changes notes and memory on behalf of one person or agent.

pub mod files;

use anyhow::{Result, bail, ensure};
use engine::notes::{Note, Writer, checked_path, memory, not_found};
use engine::secrets::Masker;
use engine::tools::ErrorCode;
use rust_i18n::t;

use crate::clock;
use crate::store::{NoteName, Store};

pub struct Notes<'a> {
    pub store: &'a Store,
    pub masker: &'a Masker,
    pub writer: Writer,
}

impl Notes<'_> {
    pub async fn get(&self, name: NoteName<'_>) -> Result<Note> {
        Ok(self.readable(self.store.note(name).await?.as_ref())?.clone())
    }

    /// Without words, this gives the latest notes.
    pub async fn search(&self, words: &str, count: usize) -> Result<Vec<Note>> {
        let mut found = match words.trim() {
            "" => self.store.latest_notes(count).await?,
            words => self.store.search_notes(words, count).await?,
        };
        found.retain(|note| self.writer.may_read(&note.path));
        Ok(found)
    }

    /// Masks each text whole, because an excerpt may hold only part of a secret.
    pub async fn search_masked(&self, words: &str, count: usize) -> Result<Vec<Note>> {
        let masked = |note: Note| note.with_body(self.masker.mask_markdown(&note.body));
        Ok(self.search(words, count).await?.into_iter().map(masked).collect())
    }

    /// Gives an earlier version of a note.
    pub async fn version(&self, id: &str, version: i64) -> Result<Note> {
        let found = self.store.note_versions(id, version, 1).await?.pop();
        Ok(self.readable(found.filter(|own| own.version == version).as_ref())?.clone())
    }

    pub async fn create(&self, path: &str, title: &str, body: String) -> Result<Note> {
        let path = checked_path(path)?;
        self.writer.check_write(&path)?;
        let create = |old: Option<&Note>| match old {
            Some(old) => {
                let exists = ErrorCode::Exists.saying(t!("notes.exists", path = old.path));
                bail!(exists.with("id", old.id.clone()))
            }
            None => Ok(Note::new(&path, title, body)),
        };
        Ok(self.change(NoteName::Path(&path), create).await?.0)
    }

    /// Replaces the text, and perhaps the title, of a note that is still at version `over`.
    pub async fn update(
        &self,
        id: &str,
        over: i64,
        title: Option<&str>,
        body: String,
    ) -> Result<Note> {
        let update = |old: Option<&Note>| {
            let old = self.writable(old)?;
            old.check_version(over)?;
            Ok(Note::new(&old.path, title.unwrap_or(&old.title), body))
        };
        Ok(self.change(NoteName::Id(id), update).await?.0)
    }

    /// A note that is named by its path is created if it is not there.
    pub async fn append(&self, name: NoteName<'_>, text: &str) -> Result<Note> {
        ensure!(!text.trim().is_empty(), ErrorCode::BadRequest.saying(t!("notes.no_text")));
        let append = |old: Option<&Note>| match (old, name) {
            (None, NoteName::Path(path)) => {
                self.writer.check_write(path)?;
                Ok(Note::new(path, "", text.to_owned()))
            }
            _ => Ok(self.writable(old)?.appended(text)),
        };
        Ok(self.change(name, append).await?.0)
    }

    /// Gives the note and the line, or `None` if that was remembered already.
    pub async fn remember(&self, path: &str, text: &str) -> Result<Option<(Note, String)>> {
        let line = memory::line_of(text, self.masker)?;
        let add = |old: Option<&Note>| {
            let old = old.cloned().unwrap_or_else(|| Note::new(path, "", String::new()));
            Ok(memory::remember(&old, &line).unwrap_or(old))
        };
        let (note, is_new) = self.change(NoteName::Path(path), add).await?;
        Ok(is_new.then_some((note, line)))
    }

    /// Removes the line that `pick` finds in the note's text, and gives it.
    pub async fn forget(
        &self,
        name: NoteName<'_>,
        pick: impl Fn(&str) -> Result<Option<&str>>,
    ) -> Result<Option<String>> {
        let note = self.store.note(name).await?.filter(|own| memory::is_memory(&own.path));
        let Some(note) = note else { return pick("").map(|_| None) };
        let Some(line) = pick(&note.body)? else { return Ok(None) };
        let remove = |old: Option<&Note>| Ok(memory::without(self.readable(old)?, line));
        Ok(self.change(name, remove).await?.1.then(|| line.to_owned()))
    }

    /// Gives the notes of memory that the writer may read, with the user's first.
    pub async fn memory(&self) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for path in self.store.note_paths(memory::FOLDER).await?.iter().rev() {
            if memory::is_memory(path) && self.writer.may_read(path) {
                notes.extend(self.store.note(NoteName::Path(path)).await?);
            }
        }
        Ok(notes)
    }

    async fn change(
        &self,
        name: NoteName<'_>,
        change: impl FnOnce(Option<&Note>) -> Result<Note>,
    ) -> Result<(Note, bool)> {
        let signed = |old: Option<&Note>| {
            let new = change(old)?;
            new.check(old, self.masker)?;
            Ok(Note { author: self.writer.name().to_owned(), updated_at: clock::now().unix, ..new })
        };
        self.store.change_note(name, signed).await
    }

    fn readable<'a>(&self, note: Option<&'a Note>) -> Result<&'a Note> {
        Ok(note.filter(|own| self.writer.may_read(&own.path)).ok_or_else(not_found)?)
    }

    fn writable<'a>(&self, note: Option<&'a Note>) -> Result<&'a Note> {
        let note = self.readable(note)?;
        self.writer.check_write(&note.path)?;
        Ok(note)
    }
}
