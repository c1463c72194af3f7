//! Reads the rows of the views for notes and memory.

use anyhow::Result;
use bots::visible;
use engine::command::NoteVerb;
use engine::notes::{Note, Writer, memory, search};
use serde_json::json;

use super::row::{Row, Rows};
use crate::notes::Notes;
use crate::runtime::{Handles, note_cards as cards};
use crate::store::NoteName;

const MAX_LISTED: usize = 240;

fn reader(handles: &Handles) -> Notes<'_> {
    handles.notes(Writer::Person(String::new()))
}

pub async fn list(handles: &Handles, words: &str, count: usize) -> Result<Rows> {
    let shown = |text: &str| visible(&handles.masker.mask(text));
    let row = |note: Note| {
        let about = json!({
            "id": note.id,
            "title": shown(&note.title),
            "path": shown(&note.path),
            "excerpt": visible(&search::excerpt(&note.body, words)),
            "at": note.updated_at,
        });
        (note.id, Row::Plain(about))
    };
    let found = reader(handles).search_masked(words, count.min(MAX_LISTED)).await?;
    Ok(found.into_iter().map(row).collect())
}

/// Gives the note's card, and its text for the editor unless that holds a secret.
pub async fn one(handles: &Handles, id: &str) -> Result<Rows> {
    let Some(note) = handles.store.note(NoteName::Id(id)).await? else { return Ok(Rows::new()) };
    let has_secret = note.has_secret(&handles.masker);
    let mut card = bots::Card { key: note.id.clone(), ..cards::note(&note, has_secret) };
    let replace = NoteVerb::Replace { over: note.version, text: String::new() };
    let save = cards::on(&note, replace).to_string();
    card.buttons.retain(|button| button.action != save);
    let card = handles.publisher.mask(card).await.to_json();
    let about = json!({ "card": card, "save": save, "text": (!has_secret).then_some(note.body) });
    Ok(vec![(note.id, Row::Plain(about))])
}

pub async fn memory(handles: &Handles) -> Result<Rows> {
    let row = |note: Note| {
        let line = |line: &str| {
            let forget = cards::forget(&note, line).to_string();
            json!({ "text": visible(&handles.masker.mask(line)), "forget": forget })
        };
        let lines: Vec<_> = memory::lines(&note.body).rev().map(line).collect();
        let about = json!({ "id": note.id, "audience": cards::audience(&note), "lines": lines });
        (note.id, Row::Plain(about))
    };
    Ok(reader(handles).memory().await?.into_iter().map(row).collect())
}
