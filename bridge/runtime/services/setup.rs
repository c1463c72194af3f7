//! Makes the services that the configuration asks for.

use std::sync::Arc;

use anyhow::{Context, Result};
use bots::Connector;

use super::Service;
use super::access::Access;
use crate::config::Bot;
use crate::runtime::health::Health;
use crate::store::Store;

/// Gives `None` for a bot without a token.
pub async fn chat(bot: Bot, store: &Store, health: &Health) -> Result<Option<Service>> {
    let name = bot.service.name();
    let Some(connector) = bot.connector().context(name)? else {
        bot.lacks_token().inspect(|warning| tracing::warn!("{warning}"));
        let cause = "the running bridge has no token: set `token` in the configuration, since a service lacks your shell's variables";
        health.note(name, cause.into(), true);
        return Ok(None);
    };
    let has_threads = bot.threads;
    let access = Access::load(bot, store.clone()).await?;
    Ok(Some(Service { name, connector, access, has_threads }))
}

/// Makes a service of the page, which has no accounts and no threads.
pub fn of_page(name: &'static str, connector: Arc<dyn Connector>, store: &Store) -> Service {
    Service { name, connector, access: Access::for_page(name, store.clone()), has_threads: false }
}
