//! The tasks of a running bridge. They do the I/O, and leave the decisions to the engine.

mod agents;
mod apps;
mod awake;
mod board;
pub mod checkpoints;
mod commands;
mod consent;
mod desk;
mod desktop;
mod engine_handle;
mod engine_task;
mod focus;
mod health;
mod heartbeat;
mod note_cards;
pub mod page;
pub mod pairing;
mod publisher;
mod reload;
mod reminders;
pub mod scheduler;
mod services;
mod socket;
mod transcripts;
mod watchers;

use std::io::Write;
use std::sync::Arc;

use agents::Agents;
use anyhow::Result;
use apps::Apps;
use board::Board;
use checkpoints::Checkpointer;
use commands::Commands;
use engine::Event;
use engine::notes::Writer;
use engine::secrets::Masker;
use engine_handle::EngineHandle;
use engine_task::EngineTask;
use futures_util::FutureExt;
use futures_util::future::join_all;
use health::Health;
use page::Page;
use pane_parser::Profiles;
use publisher::CardPublisher;
pub use reload::serve;
use scheduler::Scheduler;
use services::{Running, Service};
use socket::ControlSocket;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::config::{ChatService, Config};
use crate::notes::Notes;
use crate::store::Store;
use crate::tmux;

const QUEUED_EVENTS: usize = 256;

/// What the tasks share. Each of these is a handle, and cheap to clone.
#[derive(Clone)]
pub struct Handles {
    config: Arc<Config>,
    masker: Arc<Masker>,
    profiles: Arc<Profiles>,
    store: Store,
    engine: EngineHandle,
    publisher: CardPublisher,
    health: Health,
    apps: Arc<Apps>,
}

impl Handles {
    fn notes(&self, writer: Writer) -> Notes<'_> {
        Notes { store: &self.store, masker: &self.masker, writer }
    }
}

/// Runs the bridge with one configuration. It gives the next configuration after a reload, or
/// `None` after a signal to stop.
async fn run(
    config: Arc<Config>,
    files: &mut reload::Watch,
    stop: &mut reload::StopSignals,
) -> Result<Option<Config>> {
    tmux::check_installed()?;
    let profiles = Arc::new(config.profiles()?);
    let store = Store::open(&config.state_dir()?).await?;
    let health = Health::default();
    let mut publisher = CardPublisher::new(config.masker(), store.clone());
    let mut services = Vec::new();
    // A page whose address a reload has changed makes that reload fail.
    let page = match Page::open(&config, &store, &health).await {
        Err(error) if files.has_moved_page => return Err(error),
        page => page.inspect_err(|error| tracing::error!("{error:#}")).ok(),
    };
    for service in make_services(&config, &store, &health, page.as_ref()).await {
        services.push((publisher.add(service.name, service.connector.capabilities()), service));
    }

    let (events, from_tmux) = mpsc::channel(QUEUED_EVENTS);
    let (queries, from_tasks) = mpsc::channel(QUEUED_EVENTS);
    let (to_do, assignments) = mpsc::unbounded_channel();
    let mut engine_task = EngineTask::new(store.clone(), publisher.clone(), to_do, &config);
    let masker = Arc::new(config.masker());
    let handles = Handles {
        apps: Arc::new(Apps::new(config.clone())),
        config,
        masker,
        profiles,
        store,
        engine: EngineHandle(queries),
        publisher,
        health,
    };
    let Handles { config, store, .. } = &handles;

    let checkpointer = Arc::new(Checkpointer::new(handles.clone()).await?);
    let scheduler = Arc::new(Scheduler::new(handles.clone(), checkpointer.clone()).await?);
    let board = Arc::new(Board::load(handles.clone()).await?);
    let commands = Arc::new(Commands::new(
        handles.clone(),
        checkpointer.clone(),
        scheduler.clone(),
        board.clone(),
    ));
    engine_task.handle(Event::Whereabouts(desk::stored_whereabouts(store).await?)).await;
    watchers::start(config, &handles.profiles, &mut engine_task, store, events).await?;
    let mut running = Vec::new();
    for (cards, service) in services {
        running.push(service.start(cards, handles.clone(), commands.clone()).await?);
    }
    let socket = ControlSocket {
        agents: Agents::new(handles.clone(), checkpointer.clone()),
        handles: handles.clone(),
        commands: commands.clone(),
        checkpointer: checkpointer.clone(),
        scheduler: scheduler.clone(),
        has_warned: false.into(),
    };
    if let Err(error) = socket.serve() {
        tracing::error!(
            "hooks, headless agents, `panetap list`, `answer` and `jobs` are off: {error:#}"
        );
    }
    // Boxed, all tasks share one copy of tokio's code for running them.
    let mut tasks = JoinSet::new();
    tasks.spawn(checkpointer.run().boxed());
    tasks.spawn(scheduler.clone().run().boxed());
    tasks.spawn(board.run().boxed());
    tasks.spawn(
        desktop::run(handles.clone(), commands.clone(), page.as_ref().map(Page::cards)).boxed(),
    );
    if let Some(page) = page {
        tasks.spawn(page.serve(handles.clone(), scheduler.clone()).boxed());
    }
    tasks.spawn(focus::run(handles.clone(), commands.clone(), assignments).boxed());
    tasks.spawn(transcripts::run(handles.clone()).boxed());
    tasks.spawn(commands.close_idle_diffs().boxed());
    tasks.spawn(desk::run(handles.clone()).boxed());
    tasks.spawn(reminders::run(handles.clone()).boxed());
    tasks.spawn(heartbeat::run(handles.clone(), scheduler.clone()).boxed());
    tasks.spawn(apps::watch(handles.apps.clone(), handles.publisher.clone()).boxed());
    tasks.spawn(awake::run(handles.clone()).boxed());
    consent::ask(handles.health.clone());
    let hosts = config.hosts()?.into_iter().map(|host| host.name);
    let servers: Vec<_> = config.sockets().into_iter().chain(hosts).collect();
    say(&format!("Watching tmux at {}", servers.join(", ")));

    tokio::select! {
        () = engine_task.run(from_tmux, from_tasks) => {}
        // This ends only if a task panics. A bridge without its scheduler must not seem alive.
        _ = tasks.join_all() => {}
        () = stop.wait() => {}
        new = files.next(&handles) => return Ok(Some(new)),
    }
    tokio::join!(join_all(running.into_iter().map(Running::stop)), desk::clear_count(config));
    Ok(None)
}

/// Makes the services, and leaves out any that cannot start.
async fn make_services(
    config: &Config,
    store: &Store,
    health: &Health,
    page: Option<&Page>,
) -> Vec<Service> {
    let mut made = Vec::new();
    for chat in ChatService::ALL {
        match services::chat(config.bot(chat), store, health).await {
            Ok(service) => made.extend(service),
            Err(error) => tracing::error!("{error:#}"),
        }
    }
    let of_page = page.into_iter().flat_map(Page::connectors);
    made.extend(of_page.map(|(name, connector)| services::of_page(name, connector, store)));
    made
}

/// Prints for the person at the terminal. A closed pipe or a full disk must not stop the bridge.
pub fn say(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}
