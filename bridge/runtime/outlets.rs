//! The way to each service's outbox.

use bots::Card;
use tokio::sync::mpsc;

use crate::engine::{Outbox, PAGE};

pub enum Outgoing {
    Ask(Card),
    Notice(Card),
}

#[derive(Clone, Default)]
pub struct Outlets(Vec<(&'static str, mpsc::UnboundedSender<Outgoing>)>);

impl Outgoing {
    pub fn put_in(self, outbox: &mut Outbox) {
        match self {
            Outgoing::Ask(card) => outbox.want(card),
            Outgoing::Notice(card) => outbox.announce(card),
        }
    }
}

impl Outlets {
    pub fn add(&mut self, service: &'static str) -> mpsc::UnboundedReceiver<Outgoing> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.push((service, sender));
        receiver
    }

    pub fn chats(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0
            .iter()
            .map(|(service, _)| *service)
            .filter(|service| *service != PAGE)
            .collect::<Vec<_>>()
            .into_iter()
    }

    pub fn has_lost_every_chat(&self) -> bool {
        let mut chats = self.0.iter().filter(|(service, _)| *service != PAGE).peekable();
        chats.peek().is_some() && chats.all(|(_, outlet)| outlet.is_closed())
    }

    /// The present state of an ask, for every service.
    pub fn show(&self, card: &Card) {
        self.0.iter().for_each(|(_, outlet)| _ = outlet.send(Outgoing::Ask(card.clone())));
    }

    pub fn tell(&self, service: &str, notice: &Card) {
        let outlets = self.0.iter().filter(|(own, _)| *own == service);
        outlets.for_each(|(_, outlet)| _ = outlet.send(Outgoing::Notice(notice.clone())));
    }
}
