//! This module serves a page on this machine that shows the same cards, and needs no account.

mod gate;
mod routes;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gate::Gate;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};

use crate::act::{Event, Upload};
use crate::card::Card;
use crate::connector::{Audience, Connector, Pace};
use crate::text::visible;
use crate::{Capabilities, Failure, MenuCommand, MessageRef, Thread};

const CLOSED_CARDS_KEPT: usize = 60;
const FILES_KEPT: usize = 3;

/// The local page.
pub struct Web {
    listener: Mutex<Option<TcpListener>>,
    address: SocketAddr,
    gate: Arc<Gate>,
    /// The page's words and commands, which never change.
    fixed: Arc<Value>,
    /// The cards on the page, with the oldest first.
    cards: watch::Sender<Vec<Card>>,
}

impl Web {
    /// The page has no accounts, so whoever has its address is this user.
    pub const USER: &str = "0";

    /// The names of the page's own words.
    pub const WORDS: &[&str] = &[
        "lang",
        "empty",
        "live",
        "offline",
        "send",
        "failed",
        "earlier",
        "back",
        "message",
        "command",
        "attach",
        "too_large",
        "file_gone",
        "quote",
    ];

    /// Creates a page at `/SECRET/`. `hosts` are the names, beside the loopback ones, by which a
    /// tunnel reaches it. `words` has an entry for each of [`Web::WORDS`], and a label for each
    /// command.
    pub fn new(
        listener: TcpListener,
        secret: String,
        hosts: Vec<String>,
        words: BTreeMap<String, String>,
        commands: Vec<MenuCommand>,
    ) -> std::io::Result<Self> {
        Ok(Web {
            address: listener.local_addr()?,
            listener: Mutex::new(Some(listener)),
            gate: Arc::new(Gate::new(secret, hosts)),
            fixed: Arc::new(json!({ "words": words, "commands": commands })),
            cards: watch::Sender::default(),
        })
    }

    /// Returns the page's address. Whoever has it can answer.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.gate.secret())
    }

    fn show(&self, card: &Card) {
        let mut card = card.map_text(|text, _| visible(text));
        card.buttons.iter_mut().for_each(|button| button.label = visible(&button.label));
        self.cards.send_modify(|cards| {
            match cards.iter_mut().find(|known| known.key == card.key) {
                Some(known) => *known = card,
                None => cards.push(card),
            }
            let closed = cards.iter().enumerate().rev().filter(|(_, card)| !card.open);
            if let Some(oldest) = closed.map(|(index, _)| index).nth(CLOSED_CARDS_KEPT) {
                cards.remove(oldest);
            }
            for old in cards.iter_mut().rev().filter(|card| card.file.is_some()).skip(FILES_KEPT) {
                old.file = None;
                old.notes.extend(self.fixed["words"]["file_gone"].as_str().map(str::to_owned));
            }
        });
    }
}

#[async_trait::async_trait]
impl Connector for Web {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            takes_secrets: true,
            groups_by_topic: true,
            guards_double_taps: true,
            ..Capabilities::default()
        }
    }

    fn pace(&self, _: &Audience) -> Pace {
        Pace::new(1000, Duration::from_millis(1))
    }

    async fn post(&self, _: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        self.show(card);
        Ok(MessageRef(card.key.clone()))
    }

    async fn edit(&self, _: &MessageRef, card: &Card) -> Result<(), Failure> {
        self.show(card);
        Ok(())
    }

    async fn open_thread(&self, _: &Audience, _: &str) -> Result<Thread, Failure> {
        Err(Failure::Refused("the page sorts cards by their topics itself".into()))
    }

    async fn fetch(&self, upload: Upload) -> Result<Vec<u8>, Failure> {
        Ok(upload.content)
    }

    async fn listen(
        &self,
        events: mpsc::Sender<Event>,
        _: Option<Arc<dyn crate::ConnectorStore>>,
    ) -> Failure {
        let Some(listener) = self.listener.lock().expect("no panic holds it").take() else {
            return Failure::Fatal("the page is already being served".into());
        };
        let page =
            routes::Page { cards: self.cards.subscribe(), fixed: self.fixed.clone(), events };
        let served = axum::serve(listener, routes::router(page, self.gate.clone())).await;
        Failure::Fatal(
            served.map_or_else(|error| error.to_string(), |()| "the server has stopped".into()),
        )
    }
}
