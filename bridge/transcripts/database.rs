//! Reads another program's SQLite database, and leaves no trace in its folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

const BUSY_TIMEOUT: Duration = Duration::from_millis(200);

/// A connection has a thread of its own, so none is kept between two reads.
pub fn read<T>(
    file: &Path,
    query: impl AsyncFnOnce(&mut SqliteConnection) -> sqlx::Result<T>,
) -> Result<T> {
    // Without its log, nobody has the database open, and SQLite would make a log for a reader.
    let options = SqliteConnectOptions::new()
        .filename(file)
        .read_only(true)
        .immutable(!log_of(file).exists())
        .pragma("cache_size", "-256")
        .busy_timeout(BUSY_TIMEOUT);
    // SQLite works on the connection's own thread, so this needs no runtime.
    futures_executor::block_on(async {
        let mut connection = options.connect().await?;
        let result = query(&mut connection).await;
        _ = connection.close().await;
        Ok(result?)
    })
}

/// Gives the file to which SQLite writes each change first.
pub fn log_of(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}
