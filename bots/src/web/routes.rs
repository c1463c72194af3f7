use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use futures_util::{Stream, stream};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::gate::{Gate, guard};
use crate::card::Card;
use crate::connector::{Act, Event, Person, Response, report};

const MAX_REQUEST_BYTES: usize = 16 * 1024;

#[derive(Clone)]
pub(super) struct Page {
    pub cards: watch::Receiver<Vec<Card>>,
    pub words: Arc<BTreeMap<String, String>>,
    pub events: mpsc::Sender<Event>,
}

#[derive(serde::Deserialize)]
struct Press {
    id: String,
    action: String,
    text: Option<String>,
}

pub(super) fn router(page: Page, gate: Arc<Gate>) -> Router {
    let asset = |kind: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, kind)], text) })
    };
    let home = format!("/{}/", gate.secret());
    Router::new()
        .route("/{secret}", get(|| async move { Redirect::to(&home) }))
        .route("/{secret}/", get(Html(include_str!("page.html"))))
        .route("/{secret}/page.css", asset("text/css; charset=utf-8", include_str!("page.css")))
        .route(
            "/{secret}/page.js",
            asset("text/javascript; charset=utf-8", include_str!("page.js")),
        )
        .route("/{secret}/events", get(events))
        .route("/{secret}/press", post(press))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(gate, guard))
        .with_state(page)
}

/// All cards, now and after each change.
async fn events(
    State(mut page): State<Page>,
) -> Sse<impl Stream<Item = Result<sse::Event, Infallible>>> {
    page.cards.mark_changed();
    let updates = stream::unfold(page, async |mut page| {
        page.cards.changed().await.ok()?;
        let state = json!({ "words": *page.words, "cards": *page.cards.borrow_and_update() });
        Some((Ok(sse::Event::default().data(state.to_string())), page))
    });
    Sse::new(updates).keep_alive(KeepAlive::default())
}

async fn press(State(page): State<Page>, Json(press): Json<Press>) -> Json<Value> {
    let act = Act::Press {
        id: press.id,
        action: press.action,
        text: press.text,
        selected: Vec::new(),
        sent_at: None,
    };
    let notice = match report(&page.events, Person { id: 0, name: String::new() }, act).await.await
    {
        Ok(Response::Notice(text) | Response::AskText(text)) => Some(text),
        Err(_) => None,
    };
    Json(json!({ "notice": notice }))
}
