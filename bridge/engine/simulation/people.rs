//! People with phones: they tap late, twice, and on cards that are out of date.

use bots::{Card, MessageRef};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::World;
use crate::ask::ButtonAction;

#[derive(Clone)]
pub struct Tap {
    pub chat: usize,
    pub message: MessageRef,
    /// As it was on their phone.
    pub card: Card,
    pub act: Act,
}

#[derive(Clone)]
pub enum Act {
    Press { action: String, label: String },
    Reply { label: String, sent_at: i64 },
}

impl World {
    pub fn someone_acts(&mut self, chat: usize) {
        let messages = &self.chats[chat].messages;
        let random = &mut self.random;
        // Mostly one of the newest messages, as it now is.
        let mut recent = |count: usize, spread: usize| {
            count.checked_sub(1 + random.random_range(0..spread) / 3 % count.max(1))
        };
        let Some(index) = recent(messages.len(), 7) else { return };
        let versions = &messages[index].versions;
        let card = versions[recent(versions.len(), 5).unwrap_or(0)].clone();

        let toggles =
            card.entries.iter().filter_map(|entry| Some((entry.toggle.clone()?, String::new())));
        let buttons = card.buttons.iter().filter(|button| button.input.is_none()).take(4);
        let controls: Vec<_> = toggles
            .chain(buttons.map(|button| (button.action.clone(), button.label.clone())))
            .collect();
        let Some((action, label)) = controls.choose(random).cloned() else { return };
        let act = match action.parse() {
            Ok(ButtonAction::Pick(_)) if random.random_bool(0.2) => {
                Act::Reply { label, sent_at: self.now().unix }
            }
            _ => Act::Press { action, label },
        };
        let tap = Tap { chat, message: MessageRef(index.to_string()), card, act };
        for _ in 0..[1, 1, 1, 2, 3][self.random.random_range(0..5)] {
            let arrival = self.time + self.pause();
            self.taps.insert(
                self.taps.partition_point(|(time, _)| *time <= arrival),
                (arrival, tap.clone()),
            );
        }
    }

    /// Taps the live card's way out, or its Submit.
    pub fn answer_plainly(&mut self, chat: usize, id: &str) {
        for _ in 0..2 {
            let cards =
                self.chats[chat].messages.iter().filter_map(|message| message.versions.last());
            let Some(card) = cards.rev().find(|card| card.id == id && card.open).cloned() else {
                return;
            };
            let is_plain = |label: &str| ["No", "Deny", "Submit", "Back"].contains(&label);
            let Some(button) = card.buttons.iter().find(|button| is_plain(&button.label)).cloned()
            else {
                return;
            };
            let act = Act::Press { action: button.action, label: button.label };
            self.taps.push_back((
                self.time,
                Tap { chat, message: MessageRef(String::new()), card, act },
            ));
            self.run_for(std::time::Duration::from_secs(1));
        }
    }
}
