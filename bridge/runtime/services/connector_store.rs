//! Keeps a connector's values in the store, and tells it where to search for missed messages.

use bots::{Audience, ConnectorStore};

use super::ServiceTask;

/// How many threads are searched for missed messages. Each costs a request after each login.
const LATEST_THREADS: i64 = 50;

#[async_trait::async_trait]
impl ConnectorStore for ServiceTask {
    async fn get(&self, name: &str) -> Option<u64> {
        self.handles.store.setting(&format!("{}.{name}", self.name)).await.ok()??.parse().ok()
    }

    async fn set(&self, name: &str, value: u64) {
        _ = self.handles.store.set(&format!("{}.{name}", self.name), &value.to_string()).await;
    }

    async fn audiences(&self) -> Vec<Audience> {
        let home = self.audience.borrow().clone();
        let threads =
            self.handles.store.latest_threads(self.name, LATEST_THREADS).await.unwrap_or_default();
        let threads = threads.into_iter().map(|own| Audience { thread: Some(own), ..home.clone() });
        let direct = home
            .users
            .iter()
            .map(|user| Audience { users: vec![user.clone()], ..Audience::default() });
        home.chat.as_ref().map(|_| home.clone()).into_iter().chain(direct).chain(threads).collect()
    }
}
