//! This module serves the page's files and cards, and takes its taps, messages and uploads.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::SystemTime;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use futures_util::{Stream, stream};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::Web;
use super::gate::{Gate, guard};
use crate::act::{Act, Event, Message, Person, Response, Spot, Upload, hand_over};
use crate::card::Card;
use crate::{MAX_FILE_BYTES, MessageRef, Thread, UserId};

const MAX_REQUEST_BYTES: usize = 64 * 1024;

#[derive(Clone)]
pub(super) struct Page {
    pub cards: watch::Receiver<Vec<Card>>,
    pub fixed: Arc<Value>,
    pub events: mpsc::Sender<Event>,
}

#[derive(serde::Deserialize)]
struct Press {
    id: String,
    action: String,
    text: Option<String>,
    topic: Option<String>,
}

#[derive(serde::Deserialize)]
struct MessageRequest {
    topic: Option<String>,
    #[serde(default)]
    text: String,
    /// The name of the file that is the request's body.
    name: Option<String>,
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
        .route(
            "/{secret}/cards.js",
            asset("text/javascript; charset=utf-8", include_str!("cards.js")),
        )
        .route("/{secret}/file/{key}", get(file))
        .route("/{secret}/say", post(say))
        .route(
            "/{secret}/upload",
            post(upload).layer(DefaultBodyLimit::max(MAX_FILE_BYTES as usize)),
        )
        .route("/{secret}/events", get(events))
        .route("/{secret}/press", post(press))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(gate, guard))
        .with_state(page)
}

/// Streams all cards, at once and again after each change.
async fn events(
    State(mut page): State<Page>,
) -> Sse<impl Stream<Item = Result<sse::Event, Infallible>>> {
    page.cards.mark_changed();
    let updates = stream::unfold(page, async |mut page| {
        page.cards.changed().await.ok()?;
        let mut state = (*page.fixed).clone();
        state["cards"] = page.cards.borrow_and_update().iter().map(to_draw).collect();
        Some((Ok(sse::Event::default().data(state.to_string())), page))
    });
    Sse::new(updates).keep_alive(KeepAlive::default())
}

/// Returns a card as JSON, with its text split as the chats split it.
fn to_draw(card: &Card) -> Value {
    let mut json = json!(Card { text: String::new(), body: String::new(), ..card.clone() });
    json["blocks"] = json!(card.blocks());
    json
}

async fn press(State(page): State<Page>, Json(press): Json<Press>) -> Json<Value> {
    let act = Act::Press {
        id: press.id,
        action: press.action,
        text: press.text,
        selected: Vec::new(),
        sent_at: None,
        spot: Spot { thread: press.topic.map(Thread), ..Spot::default() },
    };
    respond(&page, act).await
}

async fn say(State(page): State<Page>, Json(request): Json<MessageRequest>) -> Json<Value> {
    respond(&page, request.with(Vec::new())).await
}

async fn upload(
    State(page): State<Page>,
    Query(request): Query<MessageRequest>,
    content: Bytes,
) -> Json<Value> {
    let name = request.name.clone().unwrap_or_default();
    let file = Upload {
        name,
        is_voice: false,
        size: content.len() as u64,
        source: String::new(),
        content: content.into(),
    };
    respond(&page, request.with(vec![file])).await
}

/// Serves a card's file. Only a picture is ever shown in place: any other file could be a page with
/// a script.
async fn file(
    State(page): State<Page>,
    Path((_, key)): Path<(String, String)>,
) -> Result<impl IntoResponse, StatusCode> {
    let file =
        page.cards.borrow().iter().find(|card| card.key == key).and_then(|card| card.file.clone());
    let file = file.ok_or(StatusCode::NOT_FOUND)?;
    let (kind, how) = if file.is_picture {
        ("image/png", "inline")
    } else {
        ("application/octet-stream", "attachment")
    };
    Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, how)], file.bytes.to_vec()))
}

impl MessageRequest {
    fn with(self, files: Vec<Upload>) -> Act {
        Act::Say(Message {
            id: MessageRef(rand::random::<u64>().to_string()),
            text: self.text,
            files,
            spot: Spot { thread: self.topic.map(Thread), ..Spot::default() },
            is_addressed: true,
            sent_at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64,
            ..Message::default()
        })
    }
}

async fn respond(page: &Page, act: Act) -> Json<Value> {
    let person = Person { id: UserId(Web::USER.into()), name: String::new() };
    let response = hand_over(&page.events, person, act).await;
    let notice = match response.await {
        Ok(Response::Notice(text) | Response::AskText(text)) => Some(text),
        Err(_) => None,
    };
    Json(json!({ "notice": notice }))
}
