//! A page on this machine that shows the same cards, and needs no account.

mod gate;
mod routes;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gate::Gate;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};

use crate::card::Card;
use crate::connector::{Audience, Connector, Event, Failure, MessageRef, Pace};
use crate::text::visible;

const CLOSED_CARDS_KEPT: usize = 20;

/// The local page.
pub struct Web {
    listener: Mutex<Option<TcpListener>>,
    address: SocketAddr,
    gate: Arc<Gate>,
    words: BTreeMap<String, String>,
    /// Oldest first.
    cards: watch::Sender<Vec<Card>>,
}

impl Web {
    /// A page at `/SECRET/`. `hosts` are the names, beside the loopback ones, by which a tunnel
    /// reaches it. `words` are the page's own: `lang`, `empty`, `live`, `offline`, `send`,
    /// `failed` and `earlier`.
    pub fn new(
        listener: TcpListener,
        secret: String,
        hosts: Vec<String>,
        words: BTreeMap<String, String>,
    ) -> std::io::Result<Self> {
        Ok(Web {
            address: listener.local_addr()?,
            listener: Mutex::new(Some(listener)),
            gate: Arc::new(Gate::new(secret, hosts)),
            words,
            cards: watch::Sender::default(),
        })
    }

    /// The page's address. Whoever has it can answer.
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
        });
    }
}

#[async_trait::async_trait]
impl Connector for Web {
    fn pace(&self, _: &Audience) -> Pace {
        Pace { burst: 1000, interval: Duration::from_millis(1) }
    }

    async fn post(&self, _: &Audience, card: &Card) -> Result<MessageRef, Failure> {
        self.show(card);
        Ok(MessageRef(card.key.clone()))
    }

    async fn edit(&self, _: &MessageRef, card: &Card) -> Result<(), Failure> {
        self.show(card);
        Ok(())
    }

    async fn listen(&self, events: mpsc::Sender<Event>) -> Failure {
        let Some(listener) = self.listener.lock().expect("no panic holds it").take() else {
            return Failure::Fatal("the page is already being served".into());
        };
        let page = routes::Page {
            cards: self.cards.subscribe(),
            words: Arc::new(self.words.clone()),
            events,
        };
        let served = axum::serve(listener, routes::router(page, self.gate.clone())).await;
        Failure::Fatal(
            served.map_or_else(|error| error.to_string(), |()| "the server has stopped".into()),
        )
    }
}
