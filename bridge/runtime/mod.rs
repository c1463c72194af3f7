//! Wires the engine to tmux, the store and the services, and carries out its effects.

mod agents;
mod awake;
pub mod checkpoints;
mod commands;
mod consent;
mod engine_task;
pub mod health;
mod heartbeat;
pub mod pairing;
mod publisher;
mod reload;
pub mod scheduler;
mod services;
mod socket;

use std::collections::BTreeSet;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use agents::Agents;
use anyhow::{Context, Result};
use bots::Web;
use checkpoints::Checkpointer;
use commands::{CommandRequest, Desk};
use engine::model::Actor;
use engine::{Event, PAGE, Request, command};
use engine_task::{EngineHandle, EngineTask};
use futures_util::future::join_all;
use health::Health;
use pane_parser::Profiles;
use publisher::CardPublisher;
use rand::distr::{Alphanumeric, SampleString};
pub use reload::serve;
use rust_i18n::t;
use scheduler::Scheduler;
use services::{Access, Running, Service};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::clock;
use crate::config::{Bot, Chat, Config};
use crate::store::Store;
use crate::tmux::{self, Server, Watcher};

const DEFAULT_PORT: u16 = 7468;
/// The commands that have a button on the page. The others are typed.
const PAGE_TOOLS: [&str; 8] = ["session", "stop", "mode", "diff", "screen", "keys", "jobs", "help"];
const QUEUED_EVENTS: usize = 256;

/// The ways in for what people do.
#[derive(Clone)]
pub struct Handles {
    engine: EngineHandle,
    errands: mpsc::Sender<CommandRequest>,
    health: Health,
    turns: Arc<Checkpointer>,
}

impl Handles {
    async fn answer(&self, actor: Actor, request: Request) -> engine_task::Taken {
        self.turns.before_answer(&request).await;
        self.engine.send(Event::Request { actor, request }).await
    }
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
    let (line, health) = (EngineHandle(calls), Health::default());

    let made = [
        chat(config.bot(Chat::Telegram), &store, &health).await,
        chat(config.bot(Chat::Discord), &store, &health).await,
        match page(&config, &store, &health).await {
            Err(error) if files.has_moved_page => return Err(error),
            page => page.map(Some),
        },
    ];
    let (mut publisher, mut services) = (CardPublisher::default(), Vec::new());
    for service in made {
        match service {
            Ok(service) => {
                services.extend(service.map(|service| (publisher.add(service.name), service)))
            }
            Err(error) => tracing::error!("{error:#}"),
        }
    }

    let mut engine = EngineTask::new(store.clone(), publisher.clone(), &config);
    let turns = Arc::new(
        Checkpointer::new(
            config.clone(),
            profiles.clone(),
            store.clone(),
            line.clone(),
            publisher.clone(),
        )
        .await?,
    );
    let handles = Handles { engine: line, errands, health, turns: turns.clone() };
    let scheduler =
        Scheduler::new(config.clone(), store.clone(), turns.clone(), clock::now().unix).await?;
    let agents = Agents::new(
        config.clone(),
        profiles.clone(),
        store.clone(),
        turns.clone(),
        handles.engine.clone(),
        publisher.clone(),
    );
    let desk = Desk::new(
        config.clone(),
        store.clone(),
        scheduler,
        turns.clone(),
        publisher.clone(),
        handles.engine.clone(),
    )
    .await?;
    engine.handle(Event::Away(desk.is_away())).await;
    watch(&config, &profiles, &mut engine, &store, events).await?;
    let mut running = Vec::new();
    for (cards, service) in services {
        running.push(service.start(cards, handles.clone(), &config).await?);
    }
    if let Err(error) = socket::serve(&config.state_dir()?, handles.clone(), Arc::new(agents)) {
        tracing::error!(
            "hooks, headless agents, `panetap list`, `answer` and `jobs` are off: {error:#}"
        );
    }
    if let Some(limit) = config.time_awake() {
        tokio::spawn(awake::keep(handles.engine.clone(), limit));
    }
    consent::ask(handles.health.clone());
    let hosts = config.hosts()?.into_iter().map(|host| host.name);
    say(&format!(
        "Watching tmux at {}",
        config.sockets().into_iter().chain(hosts).collect::<Vec<_>>().join(", ")
    ));

    tokio::select! {
        () = engine.run(from_tmux, from_people) => {}
        () = desk.run(to_desk) => {}
        () = stop.wait() => {}
        new = files.next(&config, &handles, &publisher, &store) => return Ok(Some(new)),
    }
    join_all(running.into_iter().map(Running::stop)).await;
    Ok(None)
}

/// Old cards are matched with this machine's panes before any tap on them can arrive. Nothing
/// waits for a host.
async fn watch(
    config: &Config,
    profiles: &Arc<Profiles>,
    engine: &mut EngineTask,
    store: &Store,
    events: mpsc::Sender<Event>,
) -> Result<()> {
    let servers = Server::all(config)?;
    restore(engine, store, &servers).await?;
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
        tokio::spawn(watcher.run(engine.add_source(id), events.clone()));
        for event in seen {
            engine.handle(event).await;
        }
    }
    Ok(())
}

/// Takes up the asks and sessions from before a restart.
async fn restore(engine: &mut EngineTask, store: &Store, watched: &[Server]) -> Result<()> {
    let mut servers = BTreeSet::new();
    for record in store.unclosed().await? {
        servers.insert(record.pane.server());
        engine.handle(Event::Restored(Box::new(record))).await;
    }
    for (pane, memory) in store.memories().await? {
        servers.insert(pane.server());
        engine.handle(Event::Remembered(pane, Box::new(memory))).await;
    }
    for server in servers.into_iter().filter(|server| watched.iter().all(|own| own.id != *server)) {
        engine.handle(Event::Listed { server, panes: BTreeSet::new() }).await;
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
    let has_threads = bot.threads;
    let access = Access::load(bot, store.clone()).await?;
    Ok(Some(Service { name, connector, access, has_threads, store: store.clone() }))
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
