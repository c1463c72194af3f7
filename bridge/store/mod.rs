//! The state folder: a lock, and asks, cards, decisions and notes in SQLite.

mod asks;
mod audit;
mod chats;
mod devices;
mod grants;
mod jobs;
mod migrations;
mod notes;
mod page;
mod pairings;
#[cfg(test)]
mod tests;
mod turns;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
pub use devices::Device;
pub use jobs::JobState;
pub use notes::NoteName;
pub use page::{CardFilter, PageCard};
pub use pairings::Pairings;
use serde::de::DeserializeOwned;
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
pub use turns::TurnFilter;

pub const DATABASE: &str = "panetap.db";

#[derive(Debug, thiserror::Error)]
#[error(
    "the state folder is in an older format: restart the bridge, as with `panetap service install`"
)]
pub struct OlderFormat;

#[derive(Debug, thiserror::Error)]
#[error("another panetap is already running on {0}: stop it, or give this one another `state_dir`")]
struct InUse(PathBuf);

#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
    /// The lock on the state folder. Without it, two bridges could each send a key for one answer.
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
            Err(TryLockError::WouldBlock) => bail!(InUse(folder.to_owned())),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
        }
        // SQLite gives its other files the mode of this one.
        create(DATABASE).with_context(cannot)?;
        let pool = connect(folder).await.with_context(cannot)?;
        migrations::migrator().run(&pool).await.with_context(cannot)?;
        Ok(Store { pool, _lock: Some(Arc::new(lock)) })
    }

    /// Opens the store for a command, whether or not a bridge is running. It gives `None` if no
    /// bridge has ever run.
    pub async fn open_beside(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(DATABASE).exists() {
            return Ok(None);
        }
        let store = Store { pool: connect(folder).await?, _lock: None };
        if store.version().await.is_ok_and(|version| version < migrations::LATEST) {
            // Migrating takes the lock, since an older bridge could not go on with the new tables.
            match Store::open(folder).await {
                Err(error) if error.is::<InUse>() => bail!(OlderFormat),
                migrated => _ = migrated?,
            }
        }
        Ok(Some(store))
    }

    async fn version(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations")
            .fetch_one(&self.pool)
            .await?)
    }

    /// Checks that the database is intact, and that no later version has written it.
    pub async fn check(&self) -> Result<()> {
        let verdict: String =
            sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&self.pool).await?;
        anyhow::ensure!(verdict == "ok", verdict);
        anyhow::ensure!(
            self.version().await? <= migrations::LATEST,
            "a later version of panetap has written it"
        );
        Ok(())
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
}

/// Reads a variant that is stored under its name in JSON.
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
