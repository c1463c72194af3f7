//! Decides which service shows which card, and puts that card into the service's outbox.

use bots::{Capabilities, Card, MessageRef};

use super::outbox::Outbox;
use crate::model::{AskRecord, Place, Readers};
use crate::secrets::Masked;

/// A card on its way to one service's outbox.
#[derive(Clone)]
pub enum Outgoing {
    /// A prompt. It goes to its session's thread, and is not posted once it is closed.
    Prompt(Masked<Card>),
    /// Any other card. It is posted even if it is closed by then.
    Notice(Masked<Card>, Place),
}

impl Outgoing {
    /// Gives what the service of this name is to show of an ask, if anything.
    pub fn of_ask(
        record: &Masked<AskRecord>,
        service: &str,
        capabilities: Capabilities,
    ) -> Option<Outgoing> {
        let card = || record.part(|record| &record.card);
        match &record.offer {
            Some(offer) => (offer.author.service == service)
                .then(|| Outgoing::Notice(card(), offer.place.clone())),
            None => (!record.is_held || !capabilities.rings).then(|| Outgoing::Prompt(card())),
        }
    }

    pub fn put_in(self, outbox: &mut Outbox) {
        match self {
            Outgoing::Prompt(card) => outbox.set_prompt(card),
            Outgoing::Notice(card, place) => outbox.set_notice(card, place, None),
        }
    }

    /// Takes up a card from before a restart, with the message that shows an earlier state of it.
    pub fn restore_in(self, outbox: &mut Outbox, message: Option<MessageRef>) {
        match self {
            Outgoing::Prompt(card) => outbox.restore(card, message),
            Outgoing::Notice(card, place) => outbox.set_notice(card, place, message),
        }
    }
}

impl Readers {
    pub fn include(&self, service: &str, capabilities: Capabilities) -> bool {
        match self {
            _ if !capabilities.rings => true,
            Readers::Everyone => true,
            Readers::Only(name) => name == service || capabilities.notifies_for == Some(name),
            Readers::Nobody => false,
        }
    }
}
