//! Wires the engine to tmux, the store and the services, and carries out its effects.

mod access;
pub mod control;
mod hub;
mod service;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use access::Access;
use anyhow::{Context, Result};
use bots::{Connector, Discord, Failure, Telegram, Web};
use futures_util::future::join_all;
use hub::Hub;
use rand::distr::{Alphanumeric, SampleString};
use rust_i18n::t;
use service::Service;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::config::{Bot, Config};
use crate::engine::{Event, PAGE};
use crate::store::Store;
use crate::tmux::{self, Server, Watcher};

const DEFAULT_PORT: u16 = 7468;
const QUEUED_EVENTS: usize = 256;

/// Watches and serves until a signal asks it to stop.
pub async fn run(config: &Config) -> Result<()> {
    tmux::check_installed()?;
    let profiles = Arc::new(config.profiles()?);
    let store = Store::open(&config.state_dir()?).await?;
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (events, from_tmux) = mpsc::channel(QUEUED_EVENTS);
    let (calls, from_people) = mpsc::channel(QUEUED_EVENTS);
    let mut hub = Hub::new(store.clone(), config.masker());

    let sockets = config.sockets();
    for record in store.unclosed().await? {
        let socket = record.pane.socket.clone();
        hub.handle(Event::Restored(Box::new(record))).await;
        if !sockets.contains(&socket) {
            hub.handle(Event::Listed { socket, panes: BTreeSet::new() }).await;
        }
    }
    // Old cards are matched with their panes before any tap on them can arrive.
    let first_sweeps = sockets.iter().map(async |socket| {
        let mut watcher =
            Watcher::new(Server { socket: socket.clone() }, config.exclude(), profiles.clone());
        (watcher.poll().await, watcher, socket.clone())
    });
    for (seen, watcher, socket) in join_all(first_sweeps).await {
        tokio::spawn(watcher.run(hub.add_source(socket), events.clone()));
        for event in seen {
            hub.handle(event).await;
        }
    }

    let services = [
        chat("telegram", config.telegram(), &store, Telegram::new).await,
        chat("discord", config.discord(), &store, Discord::new).await,
        page(config, &store).await.map(Some),
    ];
    for service in services {
        match service {
            Ok(Some(service)) => service.start(hub.add_service(), calls.clone()).await?,
            Ok(None) => {}
            Err(error) => tracing::error!("{error:#}"),
        }
    }
    if let Err(error) = control::serve(&config.state_dir()?, calls) {
        tracing::error!("`panetap list` and `panetap answer` are off: {error:#}");
    }
    say(&format!("Watching tmux at {}", sockets.join(", ")));

    tokio::select! {
        () = hub.run(from_tmux, from_people) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    Ok(())
}

async fn chat<C: Connector + 'static>(
    name: &'static str,
    bot: Option<Bot>,
    store: &Store,
    connect: fn(secrecy::SecretString, Option<url::Url>) -> Result<C, Failure>,
) -> Result<Option<Service>> {
    let Some(bot) = bot else { return Ok(None) };
    let access = Access::load(name, bot.allow, bot.chat, store.clone()).await?;
    let connector = connect(bot.token, bot.api_url).context(name)?;
    Ok(Some(Service { name, connector: Arc::new(connector), access, store: store.clone() }))
}

async fn page(config: &Config, store: &Store) -> Result<Service> {
    let local = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let listener = match (config.web.listen, local(DEFAULT_PORT)) {
        (Some(listen), _) => TcpListener::bind(listen.0).await,
        (None, default) => TcpListener::bind(&[default, local(0)][..]).await,
    };
    let listener =
        listener.context("the local page is off: choose another `listen` under [web]")?;
    // Kept, so that a phone's bookmark outlives a restart.
    let secret = store.setting("page.secret").await?;
    let secret = secret.unwrap_or_else(|| Alphanumeric.sample_string(&mut rand::rng(), 24));
    store.set("page.secret", &secret).await?;
    let names = ["lang", "empty", "live", "offline", "send", "failed", "earlier"];
    let words = BTreeMap::from(
        names.map(|name| (name.to_owned(), t!(format!("page.{name}")).into_owned())),
    );
    let web = Web::new(listener, secret, config.web.hosts.clone(), words)?;
    say(&format!("Local page: {}", web.url()));
    Ok(Service {
        name: PAGE,
        connector: Arc::new(web),
        access: Access::for_page(store.clone()),
        store: store.clone(),
    })
}

/// Prints for the person at the terminal. A closed pipe or a full disk must not stop the bridge.
fn say(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}
