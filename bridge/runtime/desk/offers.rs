//! Cards that offer a few commands, and take one tap. An old or a second tap does nothing.

use std::collections::VecDeque;

use anyhow::{Result, anyhow};
use bots::{Button, Card};
use rust_i18n::t;

use super::{Caller, Desk, Reply};
use crate::clock;
use crate::command::Command;
use crate::engine::{Actor, Place};
use crate::scope::Can;

const OPEN_SECONDS: i64 = 600;
const MAX_OPEN: usize = 50;

/// Oldest first.
#[derive(Default)]
pub struct Offers(VecDeque<Offer>);

struct Offer {
    maker: Actor,
    card: Card,
    /// One for each button but the last, which cancels.
    commands: Vec<Command>,
    made_at: i64,
}

impl Desk {
    /// The card's entries, if it has any, stand for the choices in order.
    pub(super) fn offer(
        &mut self,
        mut card: Card,
        choices: Vec<(String, Command)>,
        caller: &Caller,
    ) -> Reply {
        let (labels, commands): (Vec<String>, Vec<Command>) = choices.into_iter().unzip();
        for (index, label) in labels.into_iter().chain([t!("offer.cancel").into()]).enumerate() {
            let button =
                Command::Take { offer: card.key.clone(), index }.button(self.masker.mask(&label));
            card.buttons.push(Button {
                entry: card.entries.get(index).map(|entry| entry.number),
                ..button
            });
        }
        (card.open, card.is_silent) = (true, true);
        let offer = Offer {
            maker: caller.actor.clone(),
            card: card.clone(),
            commands,
            made_at: clock::now().unix,
        };
        self.offers.0.push_back(offer);
        Reply::card(card)
    }

    /// `None` is Cancel.
    pub(super) fn take_offer(
        &mut self,
        key: &str,
        index: usize,
        taker: &Actor,
    ) -> Result<Option<Command>> {
        let found = self
            .offers
            .0
            .iter()
            .position(|offer| offer.card.key == key && index < offer.card.buttons.len());
        if found.is_some_and(|at| self.offers.0[at].maker != *taker) {
            taker.scope.require(Can::All, None)?;
        }
        let offer = found
            .and_then(|at| self.offers.0.remove(at))
            .ok_or_else(|| anyhow!(t!("refusal.not_open").into_owned()))?;
        let (command, label) =
            (offer.commands.get(index).cloned(), format!("→ {}", offer.card.buttons[index].label));
        self.close_offer(offer, label);
        Ok(command)
    }

    pub(super) fn expire_offers(&mut self, now: i64) {
        loop {
            let is_full = self.offers.0.len() > MAX_OPEN;
            let Some(offer) = self
                .offers
                .0
                .pop_front_if(|offer| is_full || (now - offer.made_at).abs() > OPEN_SECONDS)
            else {
                return;
            };
            self.close_offer(offer, t!("offer.expired").into());
        }
    }

    fn close_offer(&self, offer: Offer, note: String) {
        let closed = Card {
            open: false,
            buttons: Vec::new(),
            entries: Vec::new(),
            notes: vec![note],
            ..offer.card
        };
        self.outlets.tell(offer.maker.service, &closed, &Place::Own);
    }
}
