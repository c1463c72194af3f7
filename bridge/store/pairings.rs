//! Who has been paired by a code, and in which group. A 0 in either column stands for none.

use anyhow::Result;

use super::Store;

#[derive(Default)]
pub struct Pairings {
    /// Oldest first.
    pub users: Vec<i64>,
    pub chat: Option<i64>,
}

impl Store {
    pub async fn pairings(&self, service: &str) -> Result<Pairings> {
        let query =
            sqlx::query_as("SELECT user, chat FROM pairings WHERE service = ? ORDER BY rowid");
        let rows: Vec<(i64, i64)> = query.bind(service).fetch_all(&self.pool).await?;
        let users = rows.iter().map(|(user, _)| *user).filter(|user| *user != 0).collect();
        Ok(Pairings { users, chat: rows.last().map(|(_, chat)| *chat).filter(|chat| *chat != 0) })
    }

    pub async fn pair(&self, service: &str, user: i64, chat: Option<i64>) -> Result<()> {
        let query = sqlx::query("INSERT OR REPLACE INTO pairings VALUES (?, ?, ?)");
        query.bind(service).bind(user).bind(chat.unwrap_or(0)).execute(&self.pool).await?;
        Ok(())
    }

    /// The cards go on going to the same group.
    pub async fn unpair(&self, service: &str, user: i64) -> Result<()> {
        let query =
            sqlx::query("UPDATE OR REPLACE pairings SET user = 0 WHERE service = ? AND user = ?");
        query.bind(service).bind(user).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn unpair_all(&self) -> Result<u64> {
        Ok(sqlx::query("DELETE FROM pairings").execute(&self.pool).await?.rows_affected())
    }
}
