//! A model of one chat service.

use std::time::Duration;

use bots::{Capabilities, Card, Failure, MessageRef};
use rand::Rng;
use rand::rngs::StdRng;

use super::World;
use crate::chat::{Lane, SendRequest};

pub struct ModelChat {
    pub name: &'static str,
    /// Like Discord, it gives back the first message when a post is repeated.
    has_nonces: bool,
    pub down_until: Duration,
    pub messages: Vec<ChatPost>,
}

pub struct ChatPost {
    /// Each version, the present one last. A phone may still be showing an older one.
    pub versions: Vec<Card>,
    is_deleted: bool,
    /// The bridge may never have learnt of it, and then cannot edit it.
    pub may_be_orphan: bool,
}

impl ModelChat {
    pub fn new(name: &'static str, has_nonces: bool) -> Self {
        ModelChat { name, has_nonces, down_until: Duration::ZERO, messages: Vec::new() }
    }

    pub fn capabilities() -> Capabilities {
        Capabilities { rings: true, keeps_messages: true, ..Capabilities::default() }
    }

    pub fn send(&mut self, request: &SendRequest, now: Duration) -> Result<usize, Failure> {
        if now < self.down_until {
            return Err(Failure::Temporary("down".into()));
        }
        if let Some(MessageRef(index)) = &request.message {
            let index = index.parse::<usize>().unwrap();
            let message = Some(&mut self.messages[index]).filter(|message| !message.is_deleted);
            message.ok_or(Failure::Gone)?.versions.push(request.card.clone());
            return Ok(index);
        }
        let is_repeated =
            |message: &ChatPost| self.has_nonces && message.versions[0].key == request.card.key;
        Ok(self.messages.iter().position(is_repeated).unwrap_or_else(|| {
            self.messages.push(ChatPost {
                versions: vec![request.card.clone()],
                is_deleted: false,
                may_be_orphan: false,
            });
            self.messages.len() - 1
        }))
    }

    /// The cards that have buttons, of the messages that the bridge knows and can still edit.
    pub fn live_cards(&self) -> impl Iterator<Item = &Card> {
        let own =
            self.messages.iter().filter(|message| !message.is_deleted && !message.may_be_orphan);
        own.filter_map(|message| message.versions.last()).filter(|card| !card.buttons.is_empty())
    }

    pub fn delete_one(&mut self, random: &mut StdRng) {
        let index = random.random_range(0..=self.messages.len());
        if let Some(message) = self.messages.get_mut(index) {
            message.is_deleted = true;
        }
    }

    /// Whether the pane's cards with buttons are exactly one with this id, or none without one.
    /// A card that a person has deleted still counts: no service tells the bridge of that.
    pub fn shows_only(&self, pane: usize, id: Option<&str>) -> bool {
        let cards =
            self.messages.iter().filter_map(|message| Some((message, message.versions.last()?)));
        let with_buttons = cards.filter(|(_, card)| {
            !card.buttons.is_empty() && card.heading.ends_with(&format!("pane {pane}"))
        });
        let (live, dead): (Vec<_>, Vec<_>) =
            with_buttons.partition(|(_, card)| Some(card.id.as_str()) == id);
        let is_own =
            |(message, _): &&(&ChatPost, &Card)| !message.is_deleted && !message.may_be_orphan;
        let copies = if self.has_nonces {
            live.iter().filter(|(message, _)| !message.is_deleted).count()
        } else {
            live.iter().filter(is_own).count()
        };
        live.is_empty() == id.is_none() && copies <= 1 && dead.iter().filter(is_own).count() == 0
    }
}

impl World {
    /// Starts the next request of each lane. A card is sent at once, and an upload takes a while.
    pub fn serve_outbox(&mut self, chat: usize) -> Option<()> {
        let (now, latency, upload_time) = (self.time, self.up_to(200), self.up_to(4000));
        let bridge = self.bridge.as_mut()?;
        let outbox = &mut bridge.outboxes[chat];
        let mut upload_due = None;
        if bridge.uploads[chat].is_none() {
            match outbox.next(Lane::Uploads, now) {
                Ok(upload) => {
                    outbox.begin(&upload, now);
                    bridge.uploads[chat] = Some((now + upload_time, upload));
                    self.judge.count("upload");
                }
                Err(due) => upload_due = due,
            }
        }
        let next = outbox.next(Lane::Cards, now);
        let card_due = next.as_ref().map_or_else(|due| *due, |_| Some(now + latency));
        bridge.outbox_due[chat] = card_due.into_iter().chain(upload_due).min();
        self.send_to_chat(chat, next.ok()?)
    }

    pub fn send_to_chat(&mut self, chat: usize, request: SendRequest) -> Option<()> {
        let now = self.time;
        self.judge.review_posted(self.chats[chat].name, &request.card);
        let sent = match self.strikes(0.03) {
            true => Err(Failure::RetryAfter(self.up_to(3000))),
            false => self.chats[chat].send(&request, now),
        };
        let is_lost = self.strikes(0.03);
        let is_full = now < self.disk.full_until;
        let has_crashed = self.survivor().is_none();
        if let Ok(index) = sent {
            // After a restart, the bridge knows neither a message nor an ask that it has not stored.
            let is_unknown = is_lost || has_crashed || is_full || self.disk.is_behind;
            self.chats[chat].messages[index].may_be_orphan |=
                request.message.is_none() && is_unknown;
        }
        self.trace(|| {
            Some(format!(
                "{} gets card {}, id {}: {sent:?}, reply lost: {is_lost}",
                self.chats[chat].name, request.card.key, request.card.id
            ))
        });
        let result = match is_lost {
            true => Err(Failure::Temporary("timed out".into())),
            false => sent.map(|index| MessageRef(index.to_string())),
        };
        let key = request.key.clone();
        let bridge = self.bridge.as_mut()?;
        let is_finished = bridge.outboxes[chat].done(request, &result, now);
        bridge.outbox_due[chat].get_or_insert(now);
        let message = result.ok().filter(|_| !is_full)?;
        if is_finished {
            self.disk.messages.remove(&(chat, key));
        } else {
            self.disk.messages.insert((chat, key), message);
        }
        Some(())
    }
}
