//! Takes what people do on the page. A request is carried out once, and only while it is fresh.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, Query, Request, State};
use axum::response::{IntoResponse, Response as HttpResponse};
use axum::{Extension, Json};
use bots::{Act, Message, MessageRef, Response, Spot, Thread, Upload};
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::app::App;
use super::push::Subscription;
use crate::clock;
use crate::store::Device;

/// A request that a network has held up for longer is no longer what the person wants.
const MAX_AGE_SECONDS: u64 = 10;
const MAX_ID_BYTES: usize = 64;

#[derive(Deserialize)]
pub struct Envelope {
    /// The page repeats this id if it sends the same thing again after getting no response.
    request: String,
    /// The bridge's own time, as the page last heard it. A phone's clock may be wrong.
    heard_at: i64,
    /// The session that is in view.
    topic: Option<String>,
}

#[derive(Deserialize)]
pub struct ActionRequest {
    #[serde(flatten)]
    envelope: Envelope,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Action {
    Press {
        id: String,
        action: String,
        text: Option<String>,
    },
    Say {
        text: String,
        #[serde(skip)]
        files: Vec<Upload>,
    },
    /// Takes these cards out of the inbox.
    Read {
        keys: Vec<String>,
    },
    Subscribe {
        subscription: Option<Subscription>,
    },
    Revoke {
        device: String,
    },
}

#[derive(Deserialize)]
pub struct Attachment {
    name: String,
    text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    is_refused: bool,
    text: Option<String>,
    /// The key of the card that is the result.
    card: Option<String>,
    /// An earlier try may have arrived, so the next one must have the same id.
    keeps_id: bool,
}

impl Outcome {
    fn done(text: impl Into<String>) -> Self {
        Outcome { text: Some(bots::visible(&text.into())), ..Outcome::default() }
    }

    fn refused(text: impl Into<String>) -> Self {
        Outcome { is_refused: true, ..Outcome::done(text) }
    }
}

pub async fn act(
    State(app): State<Arc<App>>,
    Extension(device): Extension<Device>,
    Json(ActionRequest { envelope, action }): Json<ActionRequest>,
) -> Json<Outcome> {
    let arrived_at = clock::now().unix;
    once(app, device, envelope, action, arrived_at).await
}

/// A large file takes its time, so its request is as old as its first byte.
pub async fn upload(
    State(app): State<Arc<App>>,
    Extension(device): Extension<Device>,
    Query(envelope): Query<Envelope>,
    Query(Attachment { name, text }): Query<Attachment>,
    request: Request,
) -> HttpResponse {
    let arrived_at = clock::now().unix;
    let content = match Bytes::from_request(request, &()).await {
        Ok(content) => content.to_vec(),
        Err(refusal) => return refusal.into_response(),
    };
    let file = Upload { name, size: content.len() as u64, content, ..Upload::default() };
    let action = Action::Say { text, files: vec![file] };
    once(app, device, envelope, action, arrived_at).await.into_response()
}

async fn once(
    app: Arc<App>,
    device: Device,
    envelope: Envelope,
    action: Action,
    arrived_at: i64,
) -> Json<Outcome> {
    let work = async move {
        let store = &app.handles.store;
        let id = &envelope.request[..envelope.request.floor_char_boundary(MAX_ID_BYTES)];
        if arrived_at.abs_diff(envelope.heard_at) > MAX_AGE_SECONDS {
            return Outcome { keeps_id: true, ..Outcome::refused(t!("page.too_late")) };
        }
        // While the store fails, the engine sends no key, so going on repeats nothing.
        if let Ok(false) = store.claim_request(id).await {
            let first = store.response(id).await.ok().flatten();
            return match first.and_then(|first| serde_json::from_str(&first).ok()) {
                None => Outcome::refused(t!("page.cut_off")),
                Some(Outcome { text: None, card: None, .. }) => Outcome::done(t!("page.repeated")),
                Some(first) => first,
            };
        }
        let outcome = carry_out(&app, &device, &envelope, action).await;
        let outcome = outcome.unwrap_or_else(|error| Outcome::refused(format!("{error:#}")));
        _ = store.save_response(id, &serde_json::json!(outcome).to_string()).await;
        outcome
    };
    // A connection that drops must not stop the work halfway.
    Json(tokio::spawn(work).await.unwrap_or_else(|_| Outcome::refused(t!("refusal.unreachable"))))
}

async fn carry_out(
    app: &App,
    device: &Device,
    envelope: &Envelope,
    action: Action,
) -> anyhow::Result<Outcome> {
    let store = &app.handles.store;
    let spot = Spot { thread: envelope.topic.clone().map(Thread), ..Spot::default() };
    let act = match action {
        Action::Press { id, action, text } => {
            Act::Press { id, action, text, selected: Vec::new(), sent_at: None, spot }
        }
        Action::Say { text, files } => Act::Say(Message {
            id: MessageRef(envelope.request.clone()),
            text,
            files,
            spot,
            is_addressed: true,
            // Its writer has seen nothing that came later, so it can answer no later prompt.
            sent_at: envelope.heard_at,
            ..Message::default()
        }),
        Action::Read { keys } => {
            for key in keys {
                app.cards.mark_read(&key).await;
            }
            return Ok(Outcome::default());
        }
        Action::Subscribe { subscription } => {
            let text = subscription.as_ref().map(Subscription::checked).transpose()?;
            store.set_subscription(&device.id, text.as_deref()).await?;
            return Ok(text.map_or_else(Outcome::default, |_| Outcome::done(t!("page.subscribed"))));
        }
        Action::Revoke { device } => {
            store.revoke_device(&device).await?;
            return Ok(Outcome::done(t!("page.revoked")));
        }
    };
    Ok(match app.cards.hand_over(act).await {
        Some(Response::Notice(text) | Response::AskText(text)) => Outcome::refused(text),
        Some(Response::Done(text)) => Outcome::done(text),
        Some(Response::Shown(key)) => Outcome { card: Some(key), ..Outcome::default() },
        None => Outcome::default(),
    })
}
