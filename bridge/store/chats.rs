//! Stores the state of the chats: notices on their way, threads, and the messages of sessions.

use anyhow::Result;
use bots::{Card, ChatId, MessageRef, Thread};
use engine::SessionId;
use engine::chat::MAX_NOTICES;
use engine::model::Place;
use engine::secrets::Masked;
use sqlx::SqliteExecutor;

use super::Store;

const RETAINED_THREADS: i64 = 2000;
const RETAINED_POSTS: i64 = 10_000;

impl Store {
    pub async fn save_notice(
        &self,
        service: &str,
        card: &Masked<Card>,
        place: &Place,
    ) -> Result<()> {
        insert_notice(&self.pool, service, card, place).await
    }

    /// Gives the notices that must still be sent to this service, or that will be edited there.
    pub async fn notices(&self, service: &str) -> Result<Vec<(Card, Place, Option<MessageRef>)>> {
        let query = sqlx::query_as(
            "SELECT card, place, message FROM notices WHERE service = ? ORDER BY rowid",
        );
        let rows: Vec<(String, String, Option<String>)> =
            query.bind(service).fetch_all(&self.pool).await?;
        let decode = |(card, place, message): (String, String, Option<String>)| {
            Ok((
                serde_json::from_str(&card)?,
                serde_json::from_str(&place)?,
                message.map(MessageRef),
            ))
        };
        rows.into_iter().map(decode).collect()
    }

    /// Stores which message shows a card on this service. `None` means that the card needs no more
    /// edits there.
    pub async fn save_message(
        &self,
        service: &str,
        key: &str,
        message: Option<&MessageRef>,
    ) -> Result<()> {
        let query = match message {
            Some(message) => sqlx::query(
                "INSERT OR REPLACE INTO messages (ask, service, message) SELECT key, ?3, ?1 FROM asks WHERE key = ?2;
                 UPDATE notices SET message = ?1 WHERE key = ?2 AND service = ?3",
            )
            .bind(&message.0),
            None => sqlx::query(
                "DELETE FROM messages WHERE ask = ?1 AND service = ?2;
                 DELETE FROM notices WHERE key = ?1 AND service = ?2",
            ),
        };
        query.bind(key).bind(service).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn forget_messages(&self, service: &str) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM messages WHERE service = ?1;
             UPDATE notices SET message = NULL WHERE service = ?1",
        );
        query.bind(service).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn thread(
        &self,
        service: &str,
        chat: Option<&ChatId>,
        session: &SessionId,
    ) -> Result<Option<Thread>> {
        let query = sqlx::query_scalar(
            "SELECT thread FROM threads WHERE (service, chat, session) = (?, ?, ?)",
        );
        Ok(query
            .bind(service)
            .bind(chat.map_or("", |chat| &chat.0))
            .bind(&session.0)
            .fetch_optional(&self.pool)
            .await?
            .map(Thread))
    }

    pub async fn save_thread(
        &self,
        service: &str,
        chat: Option<&ChatId>,
        session: &SessionId,
        thread: &Thread,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO threads (service, chat, session, thread) VALUES (?1, ?2, ?3, ?4);
             DELETE FROM threads WHERE rowid <= (SELECT max(rowid) FROM threads) - ?5",
        );
        query
            .bind(service)
            .bind(chat.map_or("", |chat| &chat.0))
            .bind(&session.0)
            .bind(&thread.0)
            .bind(RETAINED_THREADS)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Gives the threads of the `count` sessions that have most recently had a message.
    pub async fn latest_threads(&self, service: &str, count: i64) -> Result<Vec<Thread>> {
        let query = sqlx::query_scalar(
            "SELECT thread FROM threads WHERE service = ?1 AND session IN (
                 SELECT session FROM posts WHERE service = ?1
                 GROUP BY session ORDER BY max(rowid) DESC LIMIT ?2)",
        );
        Ok(query
            .bind(service)
            .bind(count)
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(Thread)
            .collect())
    }

    pub async fn session_in(&self, service: &str, thread: &Thread) -> Result<Option<SessionId>> {
        let query =
            sqlx::query_scalar("SELECT session FROM threads WHERE service = ? AND thread = ?");
        Ok(query.bind(service).bind(&thread.0).fetch_optional(&self.pool).await?.map(SessionId))
    }

    pub async fn save_post(
        &self,
        service: &str,
        message: &MessageRef,
        session: &SessionId,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO posts (service, message, session) VALUES (?1, ?2, ?3);
             DELETE FROM posts WHERE rowid <= (SELECT max(rowid) FROM posts) - ?4",
        );
        query
            .bind(service)
            .bind(&message.0)
            .bind(&session.0)
            .bind(RETAINED_POSTS)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn session_of(
        &self,
        service: &str,
        message: &MessageRef,
    ) -> Result<Option<SessionId>> {
        let query =
            sqlx::query_scalar("SELECT session FROM posts WHERE service = ? AND message = ?");
        Ok(query.bind(service).bind(&message.0).fetch_optional(&self.pool).await?.map(SessionId))
    }

    pub async fn last_post(
        &self,
        service: &str,
        session: &SessionId,
    ) -> Result<Option<MessageRef>> {
        let query = sqlx::query_scalar(
            "SELECT message FROM posts WHERE service = ? AND session = ? ORDER BY rowid DESC LIMIT 1",
        );
        Ok(query.bind(service).bind(&session.0).fetch_optional(&self.pool).await?.map(MessageRef))
    }
}

pub(super) async fn insert_notice(
    to: impl SqliteExecutor<'_>,
    service: &str,
    card: &Masked<Card>,
    place: &Place,
) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO notices (key, service, card, place) VALUES (?1, ?2, ?3, ?5)
         ON CONFLICT DO UPDATE SET card = ?3;
         DELETE FROM notices WHERE rowid IN (
             SELECT rowid FROM notices WHERE service = ?2 AND NOT card ->> 'open'
             ORDER BY rowid DESC LIMIT -1 OFFSET ?4)",
    );
    let query = query.bind(&card.key).bind(service).bind(serde_json::to_string(card)?);
    query.bind(MAX_NOTICES as i64).bind(serde_json::to_string(place)?).execute(to).await?;
    Ok(())
}
