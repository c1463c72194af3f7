//! Carries every card to the outboxes of the services, and masks it on the way.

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
    channels: Vec<ServiceChannel>,
    masker: Arc<Masker>,
    store: Store,
}

/// The channel to one service's outbox.
#[derive(Clone)]
struct ServiceChannel {
    service: &'static str,
    capabilities: Capabilities,
    cards: mpsc::UnboundedSender<Outgoing>,
}

impl ServiceChannel {
    fn send_notice(&self, card: &Masked<Card>, place: &Place) {
        for part in card.split_for(self.capabilities) {
            _ = self.cards.send(Outgoing::Notice(part, place.clone()));
        }
    }
}

impl CardPublisher {
    pub fn new(masker: Masker, store: Store) -> Self {
        CardPublisher { channels: Vec::new(), masker: Arc::new(masker), store }
    }

    pub fn add(
        &mut self,
        service: &'static str,
        capabilities: Capabilities,
    ) -> mpsc::UnboundedReceiver<Outgoing> {
        let (cards, receiver) = mpsc::unbounded_channel();
        self.channels.push(ServiceChannel { service, capabilities, cards });
        receiver
    }

    /// The names of the services that pass `test`.
    pub fn services(&self, test: impl Fn(Capabilities) -> bool) -> Vec<&'static str> {
        self.channels
            .iter()
            .filter(|channel| test(channel.capabilities))
            .map(|channel| channel.service)
            .collect()
    }

    /// Returns true if there were chats that can ring a phone, and all of them have stopped.
    pub fn has_lost_every_phone(&self) -> bool {
        let is_chat = |own: Capabilities| own.rings && own.notifies_for.is_none();
        let mut ringing = self.channels.iter().filter(|own| is_chat(own.capabilities)).peekable();
        ringing.peek().is_some() && ringing.all(|channel| channel.cards.is_closed())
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
        for channel in &self.channels {
            if let Some(outgoing) = Outgoing::of_ask(record, channel.service, channel.capabilities)
            {
                _ = channel.cards.send(outgoing);
            }
        }
    }

    /// Gives each card of a notice that must be stored until it is posted, with its service.
    pub fn to_store(
        &self,
        card: &Masked<Card>,
        readers: &Readers,
    ) -> Vec<(&'static str, Masked<Card>)> {
        let keeping =
            self.channels_of(readers).filter(|channel| channel.capabilities.keeps_messages);
        let parts = |channel: &ServiceChannel| {
            let service = channel.service;
            card.split_for(channel.capabilities).into_iter().map(move |part| (service, part))
        };
        keeping.filter(|_| card.file.is_none()).flat_map(parts).collect()
    }

    /// Sends a notice that the caller has stored.
    pub fn show_notice(&self, card: &Masked<Card>, readers: &Readers) {
        self.channels_of(readers).for_each(|channel| channel.send_notice(card, &Place::Own));
    }

    /// Sends a card that must outlast an outage and, unless it has a file, a restart.
    pub async fn announce(&self, card: Card, readers: Readers) {
        let card = self.mask(card).await;
        for (service, part) in self.to_store(&card, &readers) {
            // If this fails, the card is sent all the same, and only a restart could lose it.
            _ = self.store.save_notice(service, &part, &Place::Own).await;
        }
        self.show_notice(&card, &readers);
    }

    /// Sends a card to one service, or edits it there. A restart loses it.
    pub async fn tell(&self, service: &str, card: Card, place: &Place) {
        if let Some(channel) = self.channel(service) {
            channel.send_notice(&self.mask(card).await, place);
        }
    }

    /// Stores the state that a card must be edited to after a restart.
    pub async fn keep(&self, service: &str, card: Card, place: &Place) {
        if self.channel(service).is_some_and(|channel| channel.capabilities.keeps_messages) {
            _ = self.store.save_notice(service, &self.mask(card).await, place).await;
        }
    }

    fn channels_of(&self, readers: &Readers) -> impl Iterator<Item = &ServiceChannel> {
        self.channels
            .iter()
            .filter(|channel| readers.include(channel.service, channel.capabilities))
    }

    fn channel(&self, service: &str) -> Option<&ServiceChannel> {
        self.channels.iter().find(|channel| channel.service == service)
    }
}
