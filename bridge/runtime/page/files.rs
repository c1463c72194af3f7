//! Serves the page's own files, which are part of the binary, and the files on cards.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};

use super::app::App;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../page/", $name)))),*]
    };
}

const ASSETS: &[(&str, &[u8])] = embed![
    "actions.js",
    "card.js",
    "composer.js",
    "connection.js",
    "focus.js",
    "frame.js",
    "home.js",
    "lists.js",
    "main.js",
    "notes.js",
    "notifications.js",
    "prose.js",
    "session.js",
    "settle.js",
    "state.js",
    "words.js",
    "worker.js",
    "vendor/preact.js",
    "page.css",
    "manifest.json",
    "icon-192.png",
    "icon-512.png",
];

pub async fn index() -> Html<&'static str> {
    Html(include_str!("../../../page/index.html"))
}

pub async fn asset(
    Path((_, name)): Path<(String, String)>,
) -> Result<impl IntoResponse, StatusCode> {
    let (_, bytes) = ASSETS.iter().find(|(own, _)| *own == name).ok_or(StatusCode::NOT_FOUND)?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/manifest+json",
        _ => "image/png",
    };
    Ok(([(CONTENT_TYPE, kind)], *bytes))
}

/// Only a picture is ever shown in place: any other file could be a page with a script.
pub async fn of_card(
    State(app): State<Arc<App>>,
    Path((_, key)): Path<(String, String)>,
) -> Result<impl IntoResponse, StatusCode> {
    let file = app.cards.find(&key).await.and_then(|own| own.card.file.clone());
    let file = file.ok_or(StatusCode::NOT_FOUND)?;
    let (kind, how) = match file.is_picture {
        true => ("image/png", "inline"),
        false => ("application/octet-stream", "attachment"),
    };
    Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, how)], file.bytes.to_vec()))
}
