//! Stores turns and worktrees.

use std::path::Path;

use anyhow::Result;
use engine::SessionId;
use serde::de::DeserializeOwned;

use super::Store;
use crate::checkpoints::TurnRecord;
use crate::checkpoints::worktree::Worktree;

pub enum TurnFilter<'a> {
    Id(&'a str),
    Session(&'a SessionId),
    Checkout(&'a Path),
    All,
}

impl Store {
    pub async fn save_turn(&self, turn: &TurnRecord) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO turns (id, session, checkout_root, turn) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET turn = ?4",
        );
        query
            .bind(&turn.id)
            .bind(&turn.topic.key)
            .bind(turn.checkout_root.to_string_lossy())
            .bind(serde_json::to_string(turn)?)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Gives the selected turns, latest first.
    pub async fn turns(&self, which: TurnFilter<'_>) -> Result<Vec<TurnRecord>> {
        let query = match which {
            TurnFilter::Id(id) => {
                sqlx::query_scalar("SELECT turn FROM turns WHERE id = ?").bind(id)
            }
            TurnFilter::Session(session) => {
                sqlx::query_scalar("SELECT turn FROM turns WHERE session = ? ORDER BY rowid DESC")
                    .bind(&session.0)
            }
            TurnFilter::Checkout(checkout_root) => sqlx::query_scalar(
                "SELECT turn FROM turns WHERE checkout_root = ? ORDER BY rowid DESC",
            )
            .bind(checkout_root.to_string_lossy().into_owned()),
            TurnFilter::All => sqlx::query_scalar("SELECT turn FROM turns ORDER BY rowid DESC"),
        };
        decoded(query.fetch_all(&self.pool).await?)
    }

    /// Gives the latest turn that has ended and may have changed something. `is_undo` chooses
    /// between undos and agents' turns.
    pub async fn last_turn(
        &self,
        which: TurnFilter<'_>,
        is_undo: bool,
    ) -> Result<Option<TurnRecord>> {
        let counts = |turn: &TurnRecord| {
            !turn.is_open && turn.is_undo == is_undo && (turn.has_changes || turn.fault.is_some())
        };
        Ok(self.turns(which).await?.into_iter().find(counts))
    }

    pub async fn forget_turn(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM turns WHERE id = ?").bind(id).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn save_worktree(&self, worktree: &Worktree) -> Result<()> {
        let query = sqlx::query("INSERT OR REPLACE INTO worktrees (path, worktree) VALUES (?, ?)");
        query
            .bind(worktree.path.to_string_lossy())
            .bind(serde_json::to_string(worktree)?)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn worktrees(&self) -> Result<Vec<Worktree>> {
        decoded(sqlx::query_scalar("SELECT worktree FROM worktrees").fetch_all(&self.pool).await?)
    }

    pub async fn forget_worktree(&self, path: &Path) -> Result<()> {
        sqlx::query("DELETE FROM worktrees WHERE path = ?")
            .bind(path.to_string_lossy())
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

fn decoded<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    Ok(rows.iter().map(|row| serde_json::from_str(row)).collect::<Result<_, _>>()?)
}
