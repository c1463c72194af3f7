//! The way of every card to the outboxes of the services. Each card is masked on its way.

use std::sync::Arc;

use bots::{Capabilities, Card};
use engine::chat::Outgoing;
use engine::model::{AskRecord, Place, Readers};
use engine::secrets::{Masked, Masker};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::store::Store;

#[derive(Clone)]
pub struct CardPublisher {
    outlets: Vec<Outlet>,
    masker: Arc<Masker>,
    store: Store,
}

/// The way to one service's outbox.
#[derive(Clone)]
struct Outlet {
    service: &'static str,
    capabilities: Capabilities,
    cards: mpsc::UnboundedSender<Outgoing>,
}

impl CardPublisher {
    pub fn new(masker: Masker, store: Store) -> Self {
        CardPublisher { outlets: Vec::new(), masker: Arc::new(masker), store }
    }

    pub fn add(
        &mut self,
        service: &'static str,
        capabilities: Capabilities,
    ) -> mpsc::UnboundedReceiver<Outgoing> {
        let (cards, receiver) = mpsc::unbounded_channel();
        self.outlets.push(Outlet { service, capabilities, cards });
        receiver
    }

    /// The names of the services that pass `test`.
    pub fn services(&self, test: impl Fn(Capabilities) -> bool) -> Vec<&'static str> {
        self.outlets
            .iter()
            .filter(|outlet| test(outlet.capabilities))
            .map(|outlet| outlet.service)
            .collect()
    }

    /// Whether there were services that can ring a phone, and all of them have stopped.
    pub fn has_lost_every_phone(&self) -> bool {
        let mut ringing = self.outlets.iter().filter(|outlet| outlet.capabilities.rings).peekable();
        ringing.peek().is_some() && ringing.all(|outlet| outlet.cards.is_closed())
    }

    /// Masking a large file takes long, so that is done away from the other tasks.
    pub async fn mask(&self, card: Card) -> Masked<Card> {
        if card.file.is_none() {
            return Masked::new(card, &self.masker);
        }
        let masker = self.masker.clone();
        spawn_blocking(move || Masked::new(card, &masker)).await.expect("masking does not panic")
    }

    pub fn show_ask(&self, record: &Masked<AskRecord>) {
        for outlet in &self.outlets {
            if let Some(outgoing) = Outgoing::of_ask(record, outlet.service, outlet.capabilities) {
                _ = outlet.cards.send(outgoing);
            }
        }
    }

    /// The services among these readers for which a note must be stored until it has been posted.
    pub fn keepers(&self, readers: &Readers) -> Vec<&'static str> {
        self.outlets_of(readers)
            .filter(|outlet| outlet.capabilities.keeps_messages)
            .map(|outlet| outlet.service)
            .collect()
    }

    /// Sends a note that the caller has stored.
    pub fn show_note(&self, card: &Masked<Card>, readers: &Readers) {
        for outlet in self.outlets_of(readers) {
            _ = outlet.cards.send(Outgoing::Notice(card.clone(), Place::Own));
        }
    }

    /// Sends a card that must outlast an outage and, unless it has a file, a restart.
    pub async fn announce(&self, card: Card, readers: Readers) {
        let card = self.mask(card).await;
        for service in self.keepers(&readers).into_iter().filter(|_| card.file.is_none()) {
            // If this fails, the card is sent all the same, and only a restart could lose it.
            _ = self.store.save_notice(service, &card, &Place::Own).await;
        }
        self.show_note(&card, &readers);
    }

    /// Sends a card to one service, or edits it there. A restart loses it.
    pub async fn tell(&self, service: &str, card: Card, place: &Place) {
        if let Some(outlet) = self.outlet(service) {
            _ = outlet.cards.send(Outgoing::Notice(self.mask(card).await, place.clone()));
        }
    }

    /// Stores the state that a card is to be brought to after a restart.
    pub async fn keep(&self, service: &str, card: Card, place: &Place) {
        if self.outlet(service).is_some_and(|outlet| outlet.capabilities.keeps_messages) {
            _ = self.store.save_notice(service, &self.mask(card).await, place).await;
        }
    }

    fn outlets_of(&self, readers: &Readers) -> impl Iterator<Item = &Outlet> {
        self.outlets.iter().filter(|outlet| readers.include(outlet.service, outlet.capabilities))
    }

    fn outlet(&self, service: &str) -> Option<&Outlet> {
        self.outlets.iter().find(|outlet| outlet.service == service)
    }
}
