//! Keeps tmux's count of the prompts that wait, and stores what people say of where they are.

use anyhow::Result;
use engine::{Event, SessionEvent, Update, Whereabouts};

use super::Handles;
use super::engine_handle::EngineMessage;
use crate::config::Config;
use crate::store::Store;
use crate::tmux::Server;

const AWAY: &str = "away";
const HERE_UNTIL: &str = "here_until";

pub async fn run(Handles { engine, .. }: Handles) {
    let mut listener = engine.listen().await;
    let changes_count = |update: &Update| {
        use SessionEvent::{AskClosed, AskOpened};
        matches!(update, Update::Session(_, AskOpened(_) | AskClosed(_)))
    };
    loop {
        let count = engine.read(|engine| engine.waiting().len()).await;
        engine.enqueue(EngineMessage::ShowCount(count)).await;
        while !listener.next().await.iter().any(changes_count) {}
    }
}

/// Takes the count out of this machine's status lines, since nobody is going to keep it true.
pub async fn clear_count(config: &Config) {
    for socket in config.sockets() {
        _ = Server::local(socket).show_count(0).await;
    }
}

pub async fn stored_whereabouts(store: &Store) -> Result<Whereabouts> {
    if store.setting(AWAY).await?.as_deref() == Some("true") {
        return Ok(Whereabouts::Away);
    }
    let until = store.setting(HERE_UNTIL).await?.and_then(|time| time.parse().ok());
    Ok(until.map_or(Whereabouts::ByKeyboard, |until| Whereabouts::Here { until }))
}

pub async fn set_whereabouts(handles: &Handles, whereabouts: Whereabouts) -> Result<()> {
    let until = match whereabouts {
        Whereabouts::Here { until } => until.to_string(),
        _ => String::new(),
    };
    handles.store.set(HERE_UNTIL, &until).await?;
    handles.store.set(AWAY, &(whereabouts == Whereabouts::Away).to_string()).await?;
    handles.engine.send(Event::Whereabouts(whereabouts)).await?;
    Ok(())
}
