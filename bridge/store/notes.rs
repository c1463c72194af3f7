//! Stores notes, their earlier versions and their search index.

use anyhow::{Result, ensure};
use engine::new_key;
use engine::notes::{KEPT_VERSIONS, MAX_NOTES, Note, memory, search};
use engine::tools::ErrorCode;
use rust_i18n::t;
use sqlx::Row;
use sqlx::sqlite::{SqliteConnection, SqliteRow};

use super::Store;

#[derive(Clone, Copy)]
pub enum NoteName<'a> {
    Id(&'a str),
    Path(&'a str),
}

impl Store {
    pub async fn note(&self, name: NoteName<'_>) -> Result<Option<Note>> {
        find(&mut *self.pool.acquire().await?, name).await
    }

    /// Gives the notes that were changed last, newest first.
    pub async fn latest_notes(&self, count: usize) -> Result<Vec<Note>> {
        let query =
            sqlx::query("SELECT * FROM notes ORDER BY updated_at DESC, number DESC LIMIT ?");
        Ok(query.bind(count as i64).map(note_of).fetch_all(&self.pool).await?)
    }

    /// Gives the paths that start with `folder`, in order.
    pub async fn note_paths(&self, folder: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT path FROM notes WHERE path >= ?1 AND path < ?1 || char(0x10ffff) ORDER BY path",
        );
        Ok(query.bind(folder).fetch_all(&self.pool).await?)
    }

    /// Gives the best matches first. A word in a title or a path counts for more than one in a text.
    pub async fn search_notes(&self, words: &str, count: usize) -> Result<Vec<Note>> {
        let Some(terms) = search::query(words) else { return Ok(Vec::new()) };
        let query = sqlx::query(
            "SELECT notes.* FROM (
                 SELECT rowid, bm25(note_terms, 10, 1) AS score FROM note_terms
                 WHERE note_terms MATCH ? ORDER BY score, rowid DESC LIMIT ?
             ) AS found JOIN notes ON number = found.rowid ORDER BY score, number DESC",
        );
        Ok(query.bind(terms).bind(count as i64).map(note_of).fetch_all(&self.pool).await?)
    }

    /// Gives up to `count` earlier versions of a note, from version `from` down.
    pub async fn note_versions(&self, id: &str, from: i64, count: usize) -> Result<Vec<Note>> {
        let query = sqlx::query(
            "SELECT id, path, old.* FROM notes JOIN note_versions AS old USING (number)
             WHERE id = ? AND old.version <= ? ORDER BY old.version DESC LIMIT ?",
        );
        Ok(query.bind(id).bind(from).bind(count as i64).map(note_of).fetch_all(&self.pool).await?)
    }

    /// Reads a note and stores what `change` makes of it, in one transaction, so that no other
    /// writer comes between. It gives the note as it then is, and whether it has changed.
    pub async fn change_note(
        &self,
        name: NoteName<'_>,
        change: impl FnOnce(Option<&Note>) -> Result<Note>,
    ) -> Result<(Note, bool)> {
        let mut to = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        let old = find(&mut to, name).await?;
        let mut new = change(old.as_ref())?;
        match old {
            Some(old) if (&old.title, &old.body) == (&new.title, &new.body) => {
                return Ok((old, false));
            }
            Some(old) => {
                let query = sqlx::query(
                    "INSERT INTO note_versions
                     SELECT number, version, title, updated_at, author, body FROM notes WHERE id = ?1;
                     DELETE FROM note_versions
                     WHERE number = (SELECT number FROM notes WHERE id = ?1) AND version <= ?2",
                );
                query.bind(&old.id).bind(old.version - KEPT_VERSIONS).execute(&mut *to).await?;
                new = Note { id: old.id, path: old.path, version: old.version + 1, ..new };
            }
            None => {
                let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM notes");
                let too_many =
                    || ErrorCode::TooLarge.saying(t!("notes.too_many", limit = MAX_NOTES));
                ensure!(count.fetch_one(&mut *to).await? < MAX_NOTES, too_many());
                new = Note { id: new_key(), version: 1, ..new };
            }
        }
        save(&mut to, &new).await?;
        to.commit().await?;
        Ok((new, true))
    }

    /// Deletes a note with its versions, unless it has changed. Gives whether it has done so.
    pub async fn delete_note(&self, id: &str, version: i64) -> Result<bool> {
        let mut to = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        let query =
            sqlx::query_scalar("DELETE FROM notes WHERE id = ? AND version = ? RETURNING number");
        let number: Option<i64> = query.bind(id).bind(version).fetch_optional(&mut *to).await?;
        sqlx::query("DELETE FROM note_terms WHERE rowid = ?")
            .bind(number)
            .execute(&mut *to)
            .await?;
        to.commit().await?;
        Ok(number.is_some())
    }
}

async fn find(from: &mut SqliteConnection, name: NoteName<'_>) -> Result<Option<Note>> {
    let query = match name {
        NoteName::Id(id) => sqlx::query("SELECT * FROM notes WHERE id = ?").bind(id),
        NoteName::Path(path) => sqlx::query("SELECT * FROM notes WHERE path = ?").bind(path),
    };
    Ok(query.map(note_of).fetch_optional(from).await?)
}

async fn save(to: &mut SqliteConnection, note: &Note) -> Result<()> {
    let query = sqlx::query_scalar(
        "INSERT INTO notes (id, path, title, version, updated_at, author, body)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (id) DO UPDATE SET (title, version, updated_at, author, body) = (?3, ?4, ?5, ?6, ?7)
         RETURNING number",
    );
    let query = query.bind(&note.id).bind(&note.path).bind(&note.title).bind(note.version);
    let query = query.bind(note.updated_at).bind(&note.author).bind(&note.body);
    let number: i64 = query.fetch_one(&mut *to).await?;
    // A search is the same for every agent, so it leaves out what only one of them may read.
    if !memory::is_an_agents(&note.path) {
        let names = format!("{} {}", note.title, note.path.trim_end_matches(".md"));
        let query =
            sqlx::query("INSERT OR REPLACE INTO note_terms (rowid, title, body) VALUES (?, ?, ?)");
        query
            .bind(number)
            .bind(search::terms(&names))
            .bind(search::terms(&note.body))
            .execute(to)
            .await?;
    }
    Ok(())
}

fn note_of(row: SqliteRow) -> Note {
    Note {
        id: row.get("id"),
        path: row.get("path"),
        title: row.get("title"),
        body: row.get("body"),
        version: row.get("version"),
        updated_at: row.get("updated_at"),
        author: row.get("author"),
    }
}
