//! Carries out `/notes` and `/memory`, and the buttons of their cards.

use anyhow::{Result, bail, ensure};
use bots::{Card, MAX_ENTRIES};
use engine::command::{NoteVerb, NotesCommand};
use engine::notes::{Note, Writer, checked_path, memory, not_found};
use engine::scope::Can;
use engine::wording::who;
use engine::{notice, tag};
use rust_i18n::t;

use super::{Caller, Commands, Reply};
use crate::notes::Notes;
use crate::runtime::note_cards as cards;
use crate::store::NoteName;

const LISTED_NOTES: usize = 10;

impl Commands {
    /// Notes belong to no folder, so a person who is limited to some folders has no access.
    pub(super) fn notes_for(&self, caller: &Caller, needed: Can) -> Result<Notes<'_>> {
        caller.actor.scope.require(needed, None)?;
        let author = &caller.actor.author;
        Ok(self.handles.notes(Writer::Person(who(&author.name, &author.service))))
    }

    pub(super) async fn act_on_notes(
        &self,
        command: NotesCommand,
        caller: &Caller,
    ) -> Result<Reply> {
        match command {
            NotesCommand::Typed(text) => self.find_or_add(&text, caller).await,
            NotesCommand::On(id, verb) => self.act_on_note(&id, verb, caller).await,
            NotesCommand::Memory(text) => {
                let words = match text.split_once(char::is_whitespace) {
                    Some(("add" | "추가", line)) => return self.remember(line, caller).await,
                    // The lines are listed, each with its button.
                    Some(("forget" | "잊기", words)) => words,
                    _ => &text,
                };
                let notes = self.notes_for(caller, Can::View)?.memory().await?;
                Ok(Reply::card(cards::memory(&notes, words)))
            }
            NotesCommand::Remember(line) => self.remember(&line, caller).await,
            NotesCommand::Forget { note, line } => {
                let notes = self.notes_for(caller, Can::All)?;
                let gone = notes
                    .forget(NoteName::Id(&note), |body| {
                        Ok(memory::lines(body).find(|own| tag(own) == line))
                    })
                    .await?;
                let said = gone.map(|line| t!("memory.forgotten", line = line));
                Ok(Reply::line(said.unwrap_or(t!("memory.not_there"))))
            }
        }
    }

    async fn remember(&self, line: &str, caller: &Caller) -> Result<Reply> {
        self.notes_for(caller, Can::All)?.remember(memory::USERS_PATH, line).await?;
        Ok(Reply::line(t!("memory.remembered")))
    }

    async fn find_or_add(&self, text: &str, caller: &Caller) -> Result<Reply> {
        let notes = self.notes_for(caller, Can::View)?;
        let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if first.ends_with(".md") && !rest.is_empty() {
            let notes = self.notes_for(caller, Can::All)?;
            return Ok(self.show_note(
                &notes.append(NoteName::Path(&checked_path(first)?), rest.trim()).await?,
            ));
        }
        if text.ends_with(".md")
            && let Ok(note) = notes.get(NoteName::Path(&checked_path(text)?)).await
        {
            return Ok(self.show_note(&note));
        }
        let found = notes.search_masked(text.trim_end_matches(".md"), LISTED_NOTES).await?;
        Ok(Reply::card(cards::list(&found, text)))
    }

    async fn act_on_note(&self, id: &str, verb: NoteVerb, caller: &Caller) -> Result<Reply> {
        let only_reads = matches!(verb, NoteVerb::Show(_) | NoteVerb::Versions(_));
        let notes = self.notes_for(caller, if only_reads { Can::View } else { Can::All })?;
        let note = notes.get(NoteName::Id(id)).await?;
        let saved = |note: Note| Reply::line(t!("notes.saved", version = note.version));
        Ok(match verb {
            NoteVerb::Show(None) => self.show_note(&note),
            NoteVerb::Show(Some(version)) => {
                Reply::card(cards::old_version(&notes.version(id, version).await?, &note))
            }
            NoteVerb::Versions(from) => {
                let from = from.unwrap_or(note.version);
                let found = notes.store.note_versions(id, from, MAX_ENTRIES + 1).await?;
                Reply::card(cards::versions(&note, &found))
            }
            NoteVerb::Add(text) => saved(notes.append(NoteName::Id(id), &text).await?),
            NoteVerb::Replace { over, text } => {
                ensure!(!note.has_secret(notes.masker), t!("notes.has_secret").into_owned());
                saved(notes.update(id, over, None, text).await?)
            }
            NoteVerb::Restore { over, version } => {
                let old = notes.version(id, version).await?;
                self.show_note(&notes.update(id, over, Some(&old.title), old.body).await?)
            }
            NoteVerb::AskToDelete => {
                let question = notice("", t!("notes.delete_question", path = note.path));
                let delete = cards::on(&note, NoteVerb::Delete { over: note.version });
                let card = Card { notes: vec![cards::about(&note)], ..question };
                Reply::choices(card, [(t!("notes.delete").into(), delete)])
            }
            NoteVerb::Delete { over } => {
                note.check_version(over)?;
                if !notes.store.delete_note(id, over).await? {
                    bail!(not_found());
                }
                Reply::line(t!("notes.deleted", path = note.path))
            }
        })
    }

    fn show_note(&self, note: &Note) -> Reply {
        Reply::card(cards::note(note, note.has_secret(&self.handles.masker)))
    }
}
