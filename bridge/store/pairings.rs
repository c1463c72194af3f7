//! Stores who has been paired by a code, and in which group. An empty id in either column means
//! that there is none.

use anyhow::Result;
use bots::{ChatId, UserId};

use super::Store;

#[derive(Default)]
pub struct Pairings {
    /// The paired users, oldest first.
    pub users: Vec<UserId>,
    pub chat: Option<ChatId>,
}

impl Store {
    pub async fn pairings(&self, service: &str) -> Result<Pairings> {
        let query =
            sqlx::query_as("SELECT user, chat FROM pairings WHERE service = ? ORDER BY rowid");
        let rows: Vec<(String, String)> = query.bind(service).fetch_all(&self.pool).await?;
        let chat = rows.last().map(|(_, chat)| chat.clone()).filter(|chat| !chat.is_empty());
        let users = rows.into_iter().map(|(user, _)| user).filter(|user| !user.is_empty());
        Ok(Pairings { users: users.map(UserId).collect(), chat: chat.map(ChatId) })
    }

    pub async fn pair(&self, service: &str, user: &UserId, chat: Option<&ChatId>) -> Result<()> {
        sqlx::query("INSERT OR REPLACE INTO pairings (service, user, chat) VALUES (?, ?, ?)")
            .bind(service)
            .bind(&user.0)
            .bind(chat.map_or("", |chat| &chat.0))
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Removes the user and keeps the row, so that cards still go to the same group.
    pub async fn unpair(&self, service: &str, user: &UserId) -> Result<()> {
        let query =
            sqlx::query("UPDATE OR REPLACE pairings SET user = '' WHERE service = ? AND user = ?");
        query.bind(service).bind(&user.0).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn unpair_all(&self) -> Result<u64> {
        Ok(sqlx::query("DELETE FROM pairings").execute(&self.pool).await?.rows_affected())
    }
}
