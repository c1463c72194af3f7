//! A model of one chat service.

use std::time::Duration;

use bots::{Card, Failure, MessageRef};
use rand::Rng;
use rand::rngs::StdRng;

use crate::chat::SendRequest;

pub struct Chat {
    pub name: &'static str,
    /// Like Discord, it gives back the first message when a post is repeated.
    has_nonces: bool,
    pub down_until: Duration,
    pub messages: Vec<Message>,
}

pub struct Message {
    /// Each version, the present one last. A phone may still be showing an older one.
    pub versions: Vec<Card>,
    is_deleted: bool,
    /// The bridge may never have learnt of it, and then cannot edit it.
    pub may_be_orphan: bool,
}

impl Chat {
    pub fn new(name: &'static str, has_nonces: bool) -> Self {
        Chat { name, has_nonces, down_until: Duration::ZERO, messages: Vec::new() }
    }

    pub fn send(&mut self, job: &SendRequest, now: Duration) -> Result<usize, Failure> {
        if now < self.down_until {
            return Err(Failure::Temporary("down".into()));
        }
        if let Some(MessageRef(index)) = &job.message {
            let index = index.parse::<usize>().unwrap();
            let message = Some(&mut self.messages[index]).filter(|message| !message.is_deleted);
            message.ok_or(Failure::Gone)?.versions.push(job.card.clone());
            return Ok(index);
        }
        let is_repeated =
            |message: &Message| self.has_nonces && message.versions[0].key == job.card.key;
        Ok(self.messages.iter().position(is_repeated).unwrap_or_else(|| {
            self.messages.push(Message {
                versions: vec![job.card.clone()],
                is_deleted: false,
                may_be_orphan: false,
            });
            self.messages.len() - 1
        }))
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
            |(message, _): &&(&Message, &Card)| !message.is_deleted && !message.may_be_orphan;
        let copies = if self.has_nonces {
            live.iter().filter(|(message, _)| !message.is_deleted).count()
        } else {
            live.iter().filter(is_own).count()
        };
        live.is_empty() == id.is_none() && copies <= 1 && dead.iter().filter(is_own).count() == 0
    }
}
