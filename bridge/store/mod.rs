//! The state folder: a lock, and asks, cards and decisions in SQLite.

mod audit;
mod chats;
mod grants;
mod jobs;
mod pairings;
mod turns;

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine::SavedSession;
use engine::model::AskRecord;
use engine::terminal::PaneId;
pub use jobs::JobState;
pub use pairings::Pairings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous,
};
use sqlx::{Row, SqlitePool};
pub use turns::Which;

pub const DATABASE: &str = "panetap.db";
static MIGRATIONS: sqlx::migrate::Migrator = sqlx::migrate!("bridge/store/migrations");
/// Closed asks and their decisions are kept this long, and only this many of them. Those that
/// rules have decided count apart, so that they push out no person's.
const RETENTION_SECONDS: i64 = 30 * 24 * 3600;
const RETAINED_ASKS: i64 = 2000;

#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
    /// Two bridges would each send their own key.
    _lock: Option<Arc<File>>,
}

impl Store {
    pub async fn open(folder: &Path) -> Result<Self> {
        let cannot = || format!("cannot use the state folder {} (`state_dir`)", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(cannot)?;
        let create =
            |name| File::options().create(true).append(true).mode(0o600).open(folder.join(name));
        let lock = create("lock").with_context(cannot)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                "another panetap is already running on {}: stop it, or give this one another `state_dir`",
                folder.display()
            ),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
        }
        // SQLite gives its other files the mode of this one.
        create(DATABASE).with_context(cannot)?;
        let pool = connect(folder).await.with_context(cannot)?;
        MIGRATIONS.run(&pool).await.with_context(cannot)?;
        Ok(Store { pool, _lock: Some(Arc::new(lock)) })
    }

    /// For a command, whether or not a bridge is running. `None` if none ever has.
    pub async fn open_beside(folder: &Path) -> Result<Option<Self>> {
        match folder.join(DATABASE).exists() {
            true => Ok(Some(Store { pool: connect(folder).await?, _lock: None })),
            false => Ok(None),
        }
    }

    /// Whether it is sound, and from no later version.
    pub async fn check(&self) -> Result<()> {
        let verdict: String =
            sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&self.pool).await?;
        anyhow::ensure!(verdict == "ok", verdict);
        let version: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations")
            .fetch_one(&self.pool)
            .await?;
        anyhow::ensure!(
            MIGRATIONS.version_exists(version),
            "a later version of panetap has written it"
        );
        Ok(())
    }

    /// All of them, or none. A session without a memory has ended.
    pub async fn save(
        &self,
        records: &[AskRecord],
        memories: &BTreeMap<PaneId, Option<SavedSession>>,
        now: i64,
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (pane, memory) in memories {
            let query = match memory {
                Some(memory) => {
                    sqlx::query("INSERT OR REPLACE INTO sessions (pane, saved) VALUES (?2, ?1)")
                        .bind(serde_json::to_string(memory)?)
                }
                None => sqlx::query("DELETE FROM sessions WHERE pane = ?"),
            };
            query.bind(serde_json::to_string(pane)?).execute(&mut *transaction).await?;
        }
        for record in records {
            sqlx::query(
                "INSERT INTO asks (key, pane, stage, digest, card, opened_at, updated_at, folder, channel, options) VALUES (?1, ?2, ?3, ?4, ?5, ?7, ?6, ?8, ?9, ?10)
                 ON CONFLICT DO UPDATE SET stage = ?3, digest = ?4, card = ?5, updated_at = ?6,
                     channel = ?9, options = iif(?10 = '[]', options, ?10)",
            )
            .bind(&record.card.key)
            .bind(serde_json::to_string(&record.pane)?)
            .bind(name_of(record.stage))
            .bind(&record.digest)
            .bind(serde_json::to_string(&record.card)?)
            .bind(now)
            .bind(record.opened_at)
            .bind(&record.folder)
            .bind(name_of(record.channel))
            .bind(serde_json::to_string(
                &record.card.entries.iter().map(|entry| &entry.label).collect::<Vec<_>>(),
            )?)
            .execute(&mut *transaction)
            .await?;
            let Some(decision) = &record.decision else { continue };
            sqlx::query(
                "INSERT INTO decisions (id, ask, service, user, name, answer, keys, outcome, decided_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
                 ON CONFLICT DO UPDATE SET keys = ?7, outcome = ?8",
            )
            .bind(&decision.id)
            .bind(&record.card.key)
            .bind(&decision.author.service)
            .bind(&decision.author.user.0)
            .bind(&decision.author.name)
            .bind(&decision.answer)
            .bind(decision.keys.join(" "))
            .bind(decision.verdict.as_ref().map(|verdict| verdict.name))
            .bind(now)
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn unclosed(&self) -> Result<Vec<AskRecord>> {
        let rows = sqlx::query("SELECT * FROM asks WHERE stage != 'closed' ORDER BY rowid");
        let record = |row: &SqliteRow| {
            Ok(AskRecord {
                pane: serde_json::from_str(row.try_get("pane")?)?,
                folder: row.try_get("folder")?,
                channel: from_name(row.try_get("channel")?)?,
                stage: from_name(row.try_get("stage")?)?,
                digest: row.try_get("digest")?,
                card: serde_json::from_str(row.try_get("card")?)?,
                opened_at: row.try_get("opened_at")?,
                decision: None,
                is_held: false,
            })
        };
        rows.fetch_all(&self.pool).await?.iter().map(record).collect()
    }

    pub async fn memories(&self) -> Result<Vec<(PaneId, SavedSession)>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT pane, saved FROM sessions").fetch_all(&self.pool).await?;
        rows.iter()
            .map(|(pane, memory)| Ok((serde_json::from_str(pane)?, serde_json::from_str(memory)?)))
            .collect()
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = ?");
        Ok(query.bind(name).fetch_optional(&self.pool).await?)
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<()> {
        let query = sqlx::query("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)");
        query.bind(name).bind(value).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn prune(&self, now: i64) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM asks WHERE key IN (SELECT key FROM (
                 SELECT key, updated_at, row_number() OVER (
                     PARTITION BY key IN (SELECT ask FROM decisions WHERE service = ?3)
                     ORDER BY updated_at DESC) AS place
                 FROM asks WHERE stage = 'closed'
             ) WHERE updated_at < ?1 OR place > ?2)",
        );
        query
            .bind(now - RETENTION_SECONDS)
            .bind(RETAINED_ASKS)
            .bind(engine::rules::SERVICE)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

/// An enum's variant is stored under the name that it has in JSON.
fn name_of(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

fn from_name<T: DeserializeOwned>(name: &str) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}

async fn connect(folder: &Path) -> sqlx::Result<SqlitePool> {
    let options = SqliteConnectOptions::new()
        .filename(folder.join(DATABASE))
        .journal_mode(SqliteJournalMode::Wal)
        // This loses nothing to a crash. A power cut ends the panes as well.
        .synchronous(SqliteSynchronous::Normal)
        .pragma("cache_size", "-256")
        .busy_timeout(Duration::from_secs(1));
    SqlitePoolOptions::new()
        .max_connections(1)
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_with(options)
        .await
}

#[cfg(test)]
mod tests {
    use bots::Card;

    use super::*;
    use engine::Channel;
    use engine::model::StoredStage;

    fn record(key: String, stage: StoredStage) -> AskRecord {
        let card = Card { key, ..Card::default() };
        AskRecord {
            pane: Default::default(),
            folder: String::new(),
            channel: Channel::Screen,
            stage,
            digest: String::new(),
            card,
            opened_at: 0,
            decision: None,
            is_held: false,
        }
    }

    async fn keys(store: &Store) -> Vec<String> {
        sqlx::query_scalar("SELECT key FROM asks ORDER BY rowid")
            .fetch_all(&store.pool)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn old_closed_asks_are_pruned_and_open_ones_never() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        let old =
            [record("open".into(), StoredStage::Open), record("old".into(), StoredStage::Closed)];
        store.save(&old, &BTreeMap::new(), 0).await.unwrap();
        store
            .save(&[record("recent".into(), StoredStage::Closed)], &BTreeMap::new(), 1)
            .await
            .unwrap();
        store.prune(RETENTION_SECONDS + 1).await.unwrap();
        assert_eq!(keys(&store).await, ["open", "recent"]);

        let flood: Vec<AskRecord> =
            (0..RETAINED_ASKS).map(|n| record(n.to_string(), StoredStage::Closed)).collect();
        store.save(&flood, &BTreeMap::new(), 2).await.unwrap();
        store.prune(2).await.unwrap();
        let keys = keys(&store).await;
        assert_eq!((keys.len(), &keys[..2]), (2001, &["open".to_owned(), "0".to_owned()][..]));
    }
}
