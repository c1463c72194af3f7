//! People with phones: they answer late, twice, and on cards that are out of date.

use std::time::Duration;

use crate::Io;
use bots::{Button, Card, MessageRef, Tone};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::World;
use crate::ask::ButtonAction;
use crate::event::{AnswerAttempt, Event};
use crate::ids::SessionId;
use crate::model::{Actor, Author};

#[derive(Clone)]
pub struct Tap {
    pub chat: usize,
    pub message: MessageRef,
    /// The card as it was on their phone.
    pub card: Card,
    pub action: String,
    pub label: String,
    pub way: Way,
    pub sent_at: i64,
}

/// How a person picks an option.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Button,
    /// They type its label as a reply to the card.
    Reply,
    /// They type its label beside the card.
    Remark,
    /// They give its label to `panetap answer`.
    CommandLine,
}

impl World {
    pub fn author(&self, chat: usize) -> Author {
        Author { service: self.chats[chat].name.into(), ..Author::default() }
    }

    pub fn someone_answers(&mut self, chat: usize) {
        let sent_at = self.now().unix;
        let messages = &self.chats[chat].messages;
        let random = &mut self.random;
        // It is mostly one of the newest messages, as that now is.
        let mut recent = |count: usize, spread: usize| {
            count.checked_sub(1 + random.random_range(0..spread) / 3 % count.max(1))
        };
        let Some(index) = recent(messages.len(), 7) else { return };
        let versions = &messages[index].versions;
        let card = versions[recent(versions.len(), 5).unwrap_or(0)].clone();

        let toggles =
            card.entries.iter().filter_map(|entry| Some((entry.toggle.clone()?, String::new())));
        // The keypad's keys go wherever a person sends them, so it is only ever put away.
        let buttons = match is_keypad(&card) {
            true => &card.buttons[card.buttons.len() - 1..],
            false => &card.buttons[..],
        };
        let buttons = buttons.iter().filter(|button| button.input.is_none()).take(4);
        let controls: Vec<_> = toggles
            .chain(buttons.map(|button| (button.action.clone(), button.label.clone())))
            .collect();
        let Some((action, label)) = controls.choose(random).cloned() else { return };
        let way = match action.parse() {
            Ok(ButtonAction::Pick(_)) if random.random_bool(0.3) => {
                *[Way::Reply, Way::Reply, Way::Remark, Way::CommandLine].choose(random).unwrap()
            }
            _ => Way::Button,
        };
        let tap =
            Tap { chat, message: MessageRef(index.to_string()), card, action, label, way, sent_at };
        for _ in 0..[1, 1, 1, 2, 3][self.random.random_range(0..5)] {
            let arrival = self.time + self.pause();
            let place = self.taps.partition_point(|(time, _)| *time <= arrival);
            self.taps.insert(place, (arrival, tap.clone()));
        }
    }

    /// Taps a button of the card that needs no second tap, and waits a moment.
    pub fn answer_plainly(&mut self, chat: usize, card: Card) {
        let is_way_out = |button: &&Button| {
            button.tone == Tone::Refuse
                || matches!(
                    button.action.parse(),
                    Ok(ButtonAction::Submit { .. } | ButtonAction::Back)
                )
        };
        let Some(button) = card.buttons.iter().find(is_way_out).or(card.buttons.first()) else {
            return;
        };
        let Button { action, label, .. } = button.clone();
        self.hear(Tap {
            chat,
            message: MessageRef::default(),
            card,
            action,
            label,
            way: Way::Button,
            sent_at: 0,
        });
        self.run_for(Duration::from_secs(1));
    }

    /// A tap arrives at the bridge.
    pub fn hear(&mut self, tap: Tap) -> Option<()> {
        let Tap { card, label: text, sent_at, .. } = tap.clone();
        let attempt = match tap.way {
            Way::Button => AnswerAttempt::Tap {
                id: card.id,
                action: tap.action.clone(),
                text: None,
                selected: Vec::new(),
            },
            Way::Reply => {
                let key = self.bridge.as_ref()?.outboxes[tap.chat].key_of(&tap.message)?.to_owned();
                AnswerAttempt::Reply { key, text, sent_at }
            }
            Way::Remark => AnswerAttempt::Remark {
                session: SessionId(card.topic?.key),
                seen: Some(card.key),
                text,
                sent_at,
            },
            Way::CommandLine => AnswerAttempt::CommandLine {
                id: card.id,
                choices: vec![text],
                text: None,
                confirmed: false,
            },
        };
        let actor = Actor { author: self.author(tap.chat), ..Actor::default() };
        self.judge.tap = Some(tap);
        self.send(Event::Answer { actor, attempt });
        self.judge.tap = None;
        Some(())
    }
}

fn is_keypad(card: &Card) -> bool {
    let action = |button: Option<&Button>| button.and_then(|button| button.action.parse().ok());
    action(card.buttons.first()) == Some(ButtonAction::Key(0))
        && action(card.buttons.last()) == Some(ButtonAction::Dismiss)
}
