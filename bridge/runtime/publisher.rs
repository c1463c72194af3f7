//! The way to each service's outbox.

use bots::Card;
use engine::chat::{Outbox, Place};
use engine::model::AskRecord;
use engine::{Note, PAGE, Readers};
use tokio::sync::mpsc;

use crate::store::Store;

pub enum Outgoing {
    Ask(Card),
    Notice(Card, Place),
}

#[derive(Clone, Default)]
pub struct CardPublisher(Vec<(&'static str, mpsc::UnboundedSender<Outgoing>)>);

impl Outgoing {
    pub fn put_in(self, outbox: &mut Outbox) {
        match self {
            Outgoing::Ask(card) => outbox.want(card),
            Outgoing::Notice(card, place) => outbox.announce(card, place, None),
        }
    }
}

impl CardPublisher {
    pub fn add(&mut self, service: &'static str) -> mpsc::UnboundedReceiver<Outgoing> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.push((service, sender));
        receiver
    }

    pub fn chats(&self) -> Vec<&'static str> {
        self.0.iter().map(|(service, _)| *service).filter(|service| *service != PAGE).collect()
    }

    pub fn has_lost_every_chat(&self) -> bool {
        let mut chats = self.0.iter().filter(|(service, _)| *service != PAGE).peekable();
        chats.peek().is_some() && chats.all(|(_, outlet)| outlet.is_closed())
    }

    /// The present state of an ask. The page disturbs nobody, so it gets a held one too.
    pub fn show(&self, record: &AskRecord) {
        let publisher = self.0.iter().filter(|(service, _)| *service == PAGE || !record.is_held);
        publisher.for_each(|(_, outlet)| _ = outlet.send(Outgoing::Ask(record.card.clone())));
    }

    pub fn tell(&self, service: &str, notice: &Card, place: &Place) {
        let publisher = self.0.iter().filter(|(own, _)| *own == service);
        publisher.for_each(|(_, outlet)| {
            _ = outlet.send(Outgoing::Notice(notice.clone(), place.clone()))
        });
    }

    /// Like [`CardPublisher::tell`], for what must outlast an outage and, unless it has a file, a restart.
    pub async fn announce(&self, Note { card, to }: &Note, store: &Store) {
        for service in self.chats() {
            if *to == Readers::Everyone || *to == Readers::Only(service.to_owned()) {
                // It is sent all the same, and only a restart could lose it.
                if card.file.is_none() {
                    _ = store.save_notice(service, card).await;
                }
                self.tell(service, card, &Place::Own);
            }
        }
        self.tell(PAGE, card, &Place::Own);
    }

    pub async fn announce_to_all(&self, card: Card, store: &Store) {
        self.announce(&Note { card, to: Readers::Everyone }, store).await;
    }
}
