//! This module notices that the machine has slept. Connections are then dead, but report no error.

use std::time::{Duration, SystemTime};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const SHORTEST_SLEEP: Duration = Duration::from_secs(10);

/// Returns after the next sleep. Timers stand still during one, and the wall clock does not.
pub(crate) async fn next() {
    loop {
        let before = SystemTime::now();
        tokio::time::sleep(CHECK_INTERVAL).await;
        if before.elapsed().is_ok_and(|passed| passed > SHORTEST_SLEEP) {
            return;
        }
    }
}
