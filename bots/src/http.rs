//! This module builds the HTTP client of a chat service. The client takes its proxy and
//! certificates from the environment.

use std::time::Duration;

use crate::Failure;

/// The most idle connections that are kept. A burst of taps opens a connection for each, and
/// keeping them all would use up the open files.
const IDLE_CONNECTIONS: usize = 4;
/// A change of network ends no connection: it only falls silent. These probes find that out in
/// four seconds.
const FIRST_PROBE: Duration = Duration::from_secs(2);
const NEXT_PROBE: Duration = Duration::from_secs(1);
const PROBES: u32 = 2;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The speed of a poor mobile connection, which is a quarter of a megabit a second.
const SLOWEST_BYTES_A_SECOND: u64 = 32_000;
const TIME_BESIDE_A_FILE: Duration = Duration::from_secs(20);
/// While the network is down, another try costs the service nothing.
pub(crate) const OFFLINE_PAUSE: Duration = Duration::from_secs(2);

pub(crate) fn client(timeout: Duration) -> Result<reqwest::Client, Failure> {
    let builder = reqwest::Client::builder()
        .timeout(timeout)
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(IDLE_CONNECTIONS)
        .tcp_keepalive(FIRST_PROBE)
        .tcp_keepalive_interval(NEXT_PROBE)
        .tcp_keepalive_retries(PROBES)
        // Discord's gateway is reached by an upgrade, which HTTP/2 lacks.
        .http1_only();
    // With this time-out, Linux would not go by the number of probes.
    #[cfg(target_os = "linux")]
    let builder = builder.tcp_user_timeout(None);
    builder.build().map_err(|error| Failure::Fatal(error.to_string()))
}

/// Returns how long a request that carries a file of this size may take.
pub(crate) fn time_for(bytes: u64) -> Duration {
    TIME_BESIDE_A_FILE + Duration::from_secs(bytes / SLOWEST_BYTES_A_SECOND)
}
