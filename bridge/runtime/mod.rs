//! Wires the engine to tmux, the store and the services, and carries out its effects.

mod access;
mod agents;
mod awake;
mod consent;
pub mod control;
mod desk;
pub mod health;
mod heartbeat;
mod hub;
mod outlets;
pub mod pairing;
mod reload;
mod service;
pub mod turns;
pub mod wire;

use std::collections::BTreeSet;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use access::Access;
pub use access::is_strangers_chat;
use agents::Agents;
use anyhow::{Context, Result};
use bots::Web;
use desk::{Desk, Errand};
use futures_util::future::join_all;
use health::Health;
use hub::{Hub, Line};
use outlets::Outlets;
use pane_parser::Profiles;
use rand::distr::{Alphanumeric, SampleString};
pub use reload::serve;
use rust_i18n::t;
use service::{Running, Service};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use turns::Turns;

use crate::config::{Bot, Chat, Config};
use crate::engine::{Actor, Event, PAGE, Request};
use crate::jobs::Keeper;
use crate::store::Store;
use crate::tmux::{self, Server, Watcher};
use crate::{clock, command};

const DEFAULT_PORT: u16 = 7468;
/// The commands that have a button on the page. The others are typed.
const PAGE_TOOLS: [&str; 8] = ["session", "stop", "mode", "diff", "screen", "keys", "jobs", "help"];
const QUEUED_EVENTS: usize = 256;

/// The ways in for what people do.
#[derive(Clone)]
pub struct Inlets {
    hub: Line,
    errands: mpsc::Sender<Errand>,
    health: Health,
    turns: Arc<Turns>,
}

impl Inlets {
    async fn answer(&self, actor: Actor, request: Request) -> hub::Taken {
        self.turns.before_answer(&request).await;
        self.hub.send(Event::Request { actor, request }).await
    }
}

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// Watches and serves. Gives the configuration to go on with, or `None` after a signal to stop.
async fn run(
    config: Arc<Config>,
    files: &mut reload::Watch,
    stop: &mut reload::Stop,
) -> Result<Option<Config>> {
    tmux::check_installed()?;
    let profiles = Arc::new(config.profiles()?);
    let store = Store::open(&config.state_dir()?).await?;
    let (events, from_tmux) = mpsc::channel(QUEUED_EVENTS);
    let (calls, from_people) = mpsc::channel(QUEUED_EVENTS);
    let (errands, to_desk) = mpsc::channel(QUEUED_EVENTS);
    let (line, health) = (Line(calls), Health::default());

    let made = [
        chat(config.bot(Chat::Telegram), &store, &health).await,
        chat(config.bot(Chat::Discord), &store, &health).await,
        match page(&config, &store, &health).await {
            Err(error) if files.has_moved_page => return Err(error),
            page => page.map(Some),
        },
    ];
    let (mut outlets, mut services) = (Outlets::default(), Vec::new());
    for service in made {
        match service {
            Ok(service) => {
                services.extend(service.map(|service| (outlets.add(service.name), service)))
            }
            Err(error) => tracing::error!("{error:#}"),
        }
    }

    let mut hub = Hub::new(store.clone(), outlets.clone(), &config);
    let turns = Arc::new(
        Turns::new(config.clone(), profiles.clone(), store.clone(), line.clone(), outlets.clone())
            .await?,
    );
    let inlets = Inlets { hub: line, errands, health, turns: turns.clone() };
    let keeper =
        Keeper::new(config.clone(), store.clone(), turns.clone(), clock::now().unix).await?;
    let agents = Agents::new(
        config.clone(),
        profiles.clone(),
        store.clone(),
        turns.clone(),
        inlets.hub.clone(),
        outlets.clone(),
    );
    let desk = Desk::new(
        config.clone(),
        store.clone(),
        keeper,
        turns.clone(),
        outlets.clone(),
        inlets.hub.clone(),
    )
    .await?;
    hub.handle(Event::Away(desk.is_away())).await;
    watch(&config, &profiles, &mut hub, &store, events).await?;
    let mut running = Vec::new();
    for (cards, service) in services {
        running.push(service.start(cards, inlets.clone(), &config).await?);
    }
    if let Err(error) = control::serve(&config.state_dir()?, inlets.clone(), Arc::new(agents)) {
        tracing::error!(
            "hooks, headless agents, `panetap list`, `answer` and `jobs` are off: {error:#}"
        );
    }
    if let Some(limit) = config.time_awake() {
        tokio::spawn(awake::keep(inlets.hub.clone(), limit));
    }
    consent::ask(inlets.health.clone());
    let hosts = config.hosts()?.into_iter().map(|host| host.name);
    say(&format!(
        "Watching tmux at {}",
        config.sockets().into_iter().chain(hosts).collect::<Vec<_>>().join(", ")
    ));

    tokio::select! {
        () = hub.run(from_tmux, from_people) => {}
        () = desk.run(to_desk) => {}
        () = stop.wait() => {}
        new = files.next(&config, &inlets, &outlets, &store) => return Ok(Some(new)),
    }
    join_all(running.into_iter().map(Running::stop)).await;
    Ok(None)
}

/// Old cards are matched with this machine's panes before any tap on them can arrive. Nothing
/// waits for a host.
async fn watch(
    config: &Config,
    profiles: &Arc<Profiles>,
    hub: &mut Hub,
    store: &Store,
    events: mpsc::Sender<Event>,
) -> Result<()> {
    let servers = Server::all(config)?;
    restore(hub, store, &servers).await?;
    let first_sweeps = servers.into_iter().map(async |server| {
        let id = server.id.clone();
        let mut watcher = Watcher::new(server, config.exclude(), profiles.clone());
        let seen = match id.host {
            Some(_) => {
                vec![Event::Unreachable { server: id.clone(), cause: t!("host.connecting").into() }]
            }
            None => watcher.catch_up().await,
        };
        (seen, watcher, id)
    });
    for (seen, watcher, id) in join_all(first_sweeps).await {
        tokio::spawn(watcher.run(hub.add_source(id), events.clone()));
        for event in seen {
            hub.handle(event).await;
        }
    }
    Ok(())
}

/// Takes up the asks and sessions from before a restart.
async fn restore(hub: &mut Hub, store: &Store, watched: &[Server]) -> Result<()> {
    let mut servers = BTreeSet::new();
    for record in store.unclosed().await? {
        servers.insert(record.pane.server());
        hub.handle(Event::Restored(Box::new(record))).await;
    }
    for (pane, memory) in store.memories().await? {
        servers.insert(pane.server());
        hub.handle(Event::Remembered(pane, Box::new(memory))).await;
    }
    for server in servers.into_iter().filter(|server| watched.iter().all(|own| own.id != *server)) {
        hub.handle(Event::Listed { server, panes: BTreeSet::new() }).await;
    }
    Ok(())
}

async fn chat(bot: Bot, store: &Store, health: &Health) -> Result<Option<Service>> {
    let name = bot.service.name();
    let Some(connector) = bot.connector().context(name)? else {
        bot.lacks_token().inspect(|warning| tracing::warn!("{warning}"));
        let cause = "the running bridge has no token: set `token` in the configuration, since a service lacks your shell's variables";
        health.note(name, cause.into(), true);
        return Ok(None);
    };
    let access = Access::load(name, bot.allow, bot.chat, store.clone()).await?;
    Ok(Some(Service { name, connector, access, has_threads: bot.threads, store: store.clone() }))
}

async fn page(config: &Config, store: &Store, health: &Health) -> Result<Service> {
    let wanted =
        config.web.listen.map_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), |listen| listen.0);
    // A port that the system has picked is asked for again, so that a tab or a tunnel goes on working.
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
    // Kept, so that a phone's bookmark outlives a restart.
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
        store: store.clone(),
    })
}

/// Prints for the person at the terminal. A closed pipe or a full disk must not stop the bridge.
pub fn say(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}
