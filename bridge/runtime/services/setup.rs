//! Makes the services that the configuration asks for.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result};
use bots::Web;
use engine::command;
use rand::distr::{Alphanumeric, SampleString};
use rust_i18n::t;
use tokio::net::TcpListener;

use super::Service;
use super::access::Access;
use crate::config::{Bot, Config};
use crate::runtime::health::Health;
use crate::runtime::say;
use crate::store::Store;

/// The page's name in the audit trail.
pub const PAGE: &str = "page";
const DEFAULT_PORT: u16 = 7468;
/// The commands that have a button on the page. The others are typed.
const PAGE_TOOLS: [&str; 12] = [
    "session", "history", "usage", "model", "continue", "stop", "mode", "diff", "screen", "keys",
    "jobs", "help",
];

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

pub async fn page(config: &Config, store: &Store, health: &Health) -> Result<Service> {
    let wanted =
        config.web.listen.map_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), |listen| listen.0);
    // The port that the system picked last is tried again, so that a tab or tunnel keeps working.
    let last = store.setting("page.port").await?.and_then(|port| port.parse().ok()).unwrap_or(0);
    let any = [last, 0].map(|port| SocketAddr::new(wanted.ip(), port));
    let addresses = match config.web.listen {
        Some(_) if wanted.port() == 0 => any.to_vec(),
        Some(_) => vec![wanted],
        None => [&[wanted], &any[..]].concat(),
    };
    let listener = TcpListener::bind(&addresses[..]).await;
    let listener =
        listener.context("the local page is off: choose another `listen` under [web]")?;
    store.set("page.port", &listener.local_addr()?.port().to_string()).await?;
    // The secret is stored, so that a phone's bookmark outlives a restart.
    let secret = store.setting("page.secret").await?;
    let secret = secret.unwrap_or_else(|| Alphanumeric.sample_string(&mut rand::rng(), 24));
    store.set("page.secret", &secret).await?;
    let own =
        Web::WORDS.iter().map(|&name| (name.to_owned(), t!(format!("page.{name}")).into_owned()));
    let tools = PAGE_TOOLS
        .map(|name| format!("tool.{name}"))
        .map(|key| (key.clone(), t!(&key).into_owned()));
    let words = own.chain(tools).collect();
    let web = Web::new(listener, secret, config.web.hosts.clone(), words, command::listed())?;
    say(&format!("Local page: {}", web.url()));
    health.set_page(web.url());
    Ok(Service {
        name: PAGE,
        connector: Arc::new(web),
        access: Access::for_page(store.clone()),
        has_threads: false,
    })
}
