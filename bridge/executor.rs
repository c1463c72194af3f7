//! Runs asynchronous work from a command that is otherwise synchronous.

use anyhow::Result;
use futures_util::FutureExt;

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // Unboxed, the code of a future is compiled once for each of tokio's ways to poll it.
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work.boxed_local())
}
