//! Runs asynchronous work from a command that is otherwise synchronous.

use anyhow::Result;

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
