//! Calls a monitor now and then, so that it can tell when the bridge is dead.

use std::sync::Arc;
use std::time::Duration;

use super::Handles;
use super::scheduler::Scheduler;

const DEFAULT_INTERVAL_SECONDS: i64 = 300;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn run(Handles { config, engine, publisher, .. }: Handles, scheduler: Arc<Scheduler>) {
    let Some(url) = &config.heartbeat.url else { return };
    let every = Duration::from_secs(
        config.heartbeat.every.map_or(DEFAULT_INTERVAL_SECONDS, |every| every.0) as u64,
    );
    let client = match reqwest::Client::builder().timeout(REQUEST_TIMEOUT).build() {
        Ok(client) => client,
        Err(error) => return tracing::error!("the heartbeat is off: {error}"),
    };
    loop {
        // A bridge whose engine or scheduler is stuck, or that can reach nobody, is as good as dead.
        engine.read(|_| ()).await;
        scheduler.ping().await;
        if !publisher.has_lost_every_phone() {
            tokio::spawn(beat(client.get(url.0.clone())));
        }
        tokio::time::sleep(every).await;
    }
}

async fn beat(request: reqwest::RequestBuilder) {
    if let Err(error) = request.send().await.and_then(reqwest::Response::error_for_status) {
        // The log leaves the address out, since whoever has it can silence the monitor.
        tracing::warn!("the heartbeat did not get through: {}", error.without_url());
    }
}
