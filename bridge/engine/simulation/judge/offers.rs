//! A card of choices runs the command that was tapped, at most once, also across restarts.

use super::Judge;
use crate::command::{Command, Verb};
use crate::ids::SessionId;
use crate::model::{ChatMessage, ChosenCommand};
use crate::simulation::disk::Disk;

pub struct MadeOffer {
    pub service: String,
    pub has_seen_restart: bool,
    text: String,
    has_run: bool,
}

impl Judge {
    pub fn offer_made(&mut self, message: &ChatMessage, service: &str) {
        let offer = MadeOffer {
            service: service.to_owned(),
            has_seen_restart: false,
            text: message.text.clone(),
            has_run: false,
        };
        self.offers.insert(message.source.id.clone(), offer);
    }

    pub fn has_run(&self, key: &str) -> bool {
        // A card that was posted again after its deletion has a suffix on its key.
        self.offers[key.split('-').next().unwrap()].has_run
    }

    pub(super) fn review_command(&mut self, chosen: &ChosenCommand, disk: &Disk) {
        self.require(self.tap.is_some(), "a command was run without a tap");
        let tap = self.tap.clone().unwrap();
        let offer = &self.offers[&chosen.key];
        self.require(!offer.has_run, "a card of choices was used twice");
        self.require(disk.has_intent(&tap.card.id), "a command was run before that was stored");
        // The card shows the message masked, and the command must have it as it was written.
        let text = if tap.card.text.starts_with("edited") { &tap.card.text } else { &offer.text };
        let shown = Command::on(&SessionId(tap.label), Verb::Say, text);
        self.require(chosen.command == shown, "another command was run than the one shown");
        if offer.has_seen_restart {
            self.count("choice_after_restart");
        }
        self.offers.get_mut(&chosen.key).unwrap().has_run = true;
    }
}
