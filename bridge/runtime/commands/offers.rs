//! Cards that offer a few commands, and take one tap. An old or a second tap does nothing.

use std::collections::VecDeque;

use anyhow::{Result, anyhow};
use bots::{Button, Card};
use engine::chat::Place;
use engine::command::{Command, Verb};
use engine::model::Actor;
use engine::scope::Can;
use engine::{Edit, Refusal, Source};
use rust_i18n::t;

use super::{Caller, Desk, Reply};
use crate::clock;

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
    /// The chat message that it asks about, and its text.
    message: Option<(Source, String)>,
}

impl Offer {
    /// Gives whether its choices send the message as it was written, and now send the edit.
    fn apply(&mut self, edit: &Edit) -> bool {
        let Some((source, text)) = &mut self.message else { return false };
        for command in &mut self.commands {
            match command {
                Command::Session { verb: Verb::Say, argument, .. } if argument == text => {
                    argument.clone_from(&edit.text)
                }
                _ => return false,
            }
        }
        text.clone_from(&edit.text);
        source.further_parts == edit.further_parts
    }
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
            message: caller.message.clone(),
        };
        self.offers.0.push_back(offer);
        Reply::card(card)
    }

    /// `None` is Cancel. The caller goes on with the message that the offer was made for.
    pub(super) fn take_offer(
        &mut self,
        key: &str,
        index: usize,
        caller: &mut Caller,
    ) -> Result<Option<Command>> {
        let found = self
            .offers
            .0
            .iter()
            .position(|offer| offer.card.key == key && index < offer.card.buttons.len());
        if found.is_some_and(|at| !self.offers.0[at].maker.author.is(&caller.actor.author)) {
            caller.actor.scope.require(Can::All, None)?;
        }
        let offer = found
            .and_then(|at| self.offers.0.remove(at))
            .ok_or_else(|| anyhow!(t!("refusal.not_open").into_owned()))?;
        let (command, label) =
            (offer.commands.get(index).cloned(), format!("→ {}", offer.card.buttons[index].label));
        caller.message.clone_from(&offer.message);
        self.close_offer(offer, label);
        Ok(command)
    }

    /// A message can be edited or deleted while a card asks whom it is for. `None` if none does.
    pub(super) fn amend_offer(
        &mut self,
        source: &str,
        edit: Option<&Edit>,
    ) -> Option<Result<(), Refusal>> {
        let is_for_it =
            |offer: &Offer| offer.message.as_ref().is_some_and(|(own, _)| own.id == source);
        let index = self.offers.0.iter().position(is_for_it)?;
        if let Some(edit) = edit.filter(|edit| self.offers.0[index].apply(edit)) {
            let offer = &mut self.offers.0[index];
            offer.card.text = self.masker.mask(&edit.text);
            self.publisher.tell(&offer.maker.author.service, &offer.card, &Place::Own);
            return Some(Ok(()));
        }
        let mut offer = self.offers.0.remove(index)?;
        offer.card.text.clear();
        self.close_offer(offer, t!("fate.withdrawn").into());
        Some(edit.map_or(Ok(()), |_| Err(Refusal::notice(t!("refusal.unfit_edit")))))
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
        self.publisher.tell(&offer.maker.author.service, &closed, &Place::Own);
    }
}
