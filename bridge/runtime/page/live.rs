//! Keeps one tab up to date over a WebSocket. Browsers allow only six plain connections to a host,
//! and a stream on each of them would keep every tap waiting.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::app::App;
use super::row::{Row, Rows};
use super::views::{Lists, Tab, Wanted};
use crate::clock;
use crate::store::Device;

/// A tab hears from the bridge at least this often, and so can tell that a connection has stalled.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// The engine's changes within this time are sent together.
const BATCH_TIME: Duration = Duration::from_millis(100);
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_MESSAGE_BYTES: usize = 4096;

pub async fn connect(
    State(app): State<Arc<App>>,
    Extension(device): Extension<Device>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let tab = Tab { app, device, wanted: Wanted::default(), cards: None, whole: None };
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).read_buffer_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async |socket| _ = serve(tab, socket).await)
}

async fn serve(mut tab: Tab, mut socket: WebSocket) -> Result<()> {
    let app = tab.app.clone();
    let store = &app.handles.store;
    _ = store.note_visit(&tab.device.id, clock::now().unix).await;
    let mut cards = app.cards.current.subscribe();
    let mut updates = app.handles.engine.listen().await;
    let mut sent = Lists::new();
    let mut message = json!({ "about": {
        "language": app.handles.config.language.code(),
        "push_key": app.push_key,
    }});
    let mut next_beat = Instant::now() + HEARTBEAT;
    loop {
        tokio::select! {
            biased;
            received = socket.recv() => match received.transpose()? {
                Some(Message::Text(text)) => (tab.wanted, tab.cards) = (serde_json::from_str(&text)?, None),
                Some(Message::Close(_)) | None => return Ok(()),
                Some(_) => continue,
            },
            _ = cards.changed() => tab.cards = None,
            _ = updates.next() => match tab.wanted.follows_engine() {
                true => sleep(BATCH_TIME).await,
                false if Instant::now() < next_beat => continue,
                false => {}
            },
            () = sleep_until(next_beat) => {}
        }
        next_beat = Instant::now() + HEARTBEAT;
        // Until the tab has said what it has in view, any list would be the wrong one.
        if tab.wanted.number == 0 {
            continue;
        }
        let is_revoked = |all: Vec<Device>| all.iter().all(|own| own.secret != tab.device.secret);
        if store.devices().await.is_ok_and(is_revoked) {
            return Ok(socket.send(json!({ "is_revoked": true }).to_string().into()).await?);
        }
        let lists = tab.lists().await?;
        let changes =
            lists.iter().map(|(name, rows)| ((*name).to_owned(), changes(sent.get(name), rows)));
        message["lists"] = changes.collect::<Map<_, _>>().into();
        message["number"] = tab.wanted.number.into();
        message["time"] = clock::now().unix.into();
        sent = lists;
        timeout(SEND_TIMEOUT, socket.send(message.take().to_string().into())).await??;
    }
}

/// Gives the rows that are new or different, and the order of all keys if that has changed.
fn changes(old: Option<&Rows>, new: &Rows) -> Value {
    let known: HashMap<&String, &Row> =
        old.into_iter().flatten().map(|(key, row)| (key, row)).collect();
    let changed = new.iter().filter(|(key, row)| known.get(key) != Some(&row));
    let rows: Map<_, _> = changed.map(|(key, row)| (key.clone(), row.to_json())).collect();
    let keys: Vec<&String> = new.iter().map(|(key, _)| key).collect();
    let is_in_order =
        old.is_some_and(|old| old.iter().map(|(key, _)| key).eq(keys.iter().copied()));
    json!({ "rows": rows, "order": (!is_in_order).then_some(keys) })
}
