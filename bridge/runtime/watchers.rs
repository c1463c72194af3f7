//! Restores the state from before a restart, and starts a watcher for each tmux server.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use engine::terminal::PaneId;
use engine::{Event, FocusEvent};
use futures_util::future::join_all;
use pane_parser::Profiles;
use rust_i18n::t;
use tokio::sync::mpsc;

use super::engine_task::EngineTask;
use crate::config::Config;
use crate::store::Store;
use crate::tmux::{Server, Watcher};

/// Starts the watchers. Old cards are matched with this machine's panes before any tap on them can
/// arrive. The start does not wait for a remote host.
pub async fn start(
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
        tokio::spawn(watcher.run(engine.add_watcher(id), events.clone()));
        for event in seen {
            engine.handle(event).await;
        }
    }
    Ok(())
}

/// Restores the asks, sessions and pipelines from before a restart.
async fn restore(engine: &mut EngineTask, store: &Store, watched: &[Server]) -> Result<()> {
    let mut panes = BTreeSet::new();
    for record in store.unclosed().await? {
        panes.extend(record.pane.clone());
        engine.handle(Event::AskRestored(Box::new(record))).await;
    }
    for (pane, saved) in store.sessions().await? {
        panes.insert(pane.clone());
        engine.handle(Event::SessionRestored(pane, Box::new(saved))).await;
    }
    for pipeline in store.pipelines().await? {
        panes.extend(pipeline.builder.iter().chain(&pipeline.reviewer).cloned());
        engine.handle(Event::Focus(FocusEvent::Restored(Box::new(pipeline)))).await;
    }
    let servers: BTreeSet<_> = panes.iter().map(PaneId::server).collect();
    for server in servers.into_iter().filter(|server| watched.iter().all(|own| own.id != *server)) {
        let left_out = panes.iter().filter(|pane| pane.is_on(&server)).cloned().collect();
        engine.handle(Event::Listed { server, panes: BTreeSet::new(), left_out }).await;
    }
    Ok(())
}
