//! Calls a monitor now and then, so that it can tell when the bridge is dead.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use crate::config;

const DEFAULT_SECONDS: i64 = 300;
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Heartbeat {
    client: reqwest::Client,
    url: Url,
    every: Duration,
    next: Instant,
}

impl Heartbeat {
    pub fn new(keys: &config::Heartbeat) -> Option<Self> {
        let url = keys.url.as_ref()?.0.clone();
        let every = Duration::from_secs(keys.every.map_or(DEFAULT_SECONDS, |every| every.0) as u64);
        let client = reqwest::Client::builder().timeout(TIMEOUT).build();
        let client =
            client.inspect_err(|error| tracing::error!("the heartbeat is off: {error}")).ok()?;
        Some(Heartbeat { client, url, every, next: Instant::now() })
    }

    pub fn beat_if_due(&mut self) {
        if Instant::now() < self.next {
            return;
        }
        self.next = Instant::now() + self.every;
        let request = self.client.get(self.url.clone()).send();
        tokio::spawn(async move {
            if let Err(error) = request.await.and_then(reqwest::Response::error_for_status) {
                // Whoever has the address can silence the monitor.
                tracing::warn!("the heartbeat did not get through: {}", error.without_url());
            }
        });
    }
}
