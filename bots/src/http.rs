//! The HTTP client of a chat service.

use std::time::Duration;

use crate::connector::Failure;

/// A burst of taps opens a connection for each. Kept, they would use up the open files.
const IDLE_CONNECTIONS: usize = 4;

pub(crate) fn client(timeout: Duration) -> Result<reqwest::Client, Failure> {
    let builder =
        reqwest::Client::builder().timeout(timeout).pool_max_idle_per_host(IDLE_CONNECTIONS);
    builder.build().map_err(|error| Failure::Fatal(error.to_string()))
}
