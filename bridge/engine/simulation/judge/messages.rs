//! A message reaches its agent as it was last written, in order and at most once, and its card
//! tells the truth.

use super::{Judge, shows_secret};
use crate::ids::SessionId;
use crate::model::{InputStatus, Notice};
use crate::simulation::disk::Disk;

pub struct WrittenMessage {
    pub asker: usize,
    pub session: SessionId,
    /// The text as it was first written.
    pub text: String,
    /// What it must say if it arrives. This is `None` once it has been deleted.
    meant: Option<String>,
    is_accepted: bool,
    has_arrived: bool,
    was_held: bool,
    /// Someone has tapped "Send now" on it.
    was_hurried: bool,
    /// It was delivered again, so it may have joined the queue only then.
    pub may_be_late: bool,
    status: Option<InputStatus>,
    pub may_be_forgotten: bool,
}

impl Judge {
    pub fn message_written(&mut self, key: &str, asker: usize, session: SessionId, text: &str) {
        let message = WrittenMessage {
            asker,
            session,
            text: text.to_owned(),
            meant: Some(text.to_owned()),
            is_accepted: false,
            has_arrived: false,
            was_held: false,
            was_hurried: false,
            may_be_late: false,
            status: None,
            may_be_forgotten: false,
        };
        self.messages.insert(key.to_owned(), message);
    }

    pub fn message_accepted(&mut self, key: &str) {
        self.messages.get_mut(key).unwrap().is_accepted = true;
    }

    pub fn message_hurried(&mut self, key: &str) {
        self.messages.get_mut(key).into_iter().for_each(|message| message.was_hurried = true);
    }

    /// A turn that has only just begun may not be known to the bridge, so this counts and no more.
    pub fn message_arrives_in_turn(&mut self, text: &str) {
        if self.messages.get(key_in(text)).is_some_and(|message| message.was_hurried) {
            self.count("message_in_turn");
        }
    }

    pub fn message_amended(&mut self, key: &str, text: Option<String>) {
        if let Some(message) = self.messages.get_mut(key) {
            message.meant = text;
        }
    }

    pub(super) fn review_notice(&mut self, notice: &Notice) {
        self.require(!shows_secret(&notice.card), "a secret was posted");
        self.review_progress(&notice.card);
        if let Some(message) = self.messages.get_mut(&notice.card.key) {
            message.status = notice.status;
            message.was_held |= notice.status == Some(InputStatus::UnseenQuestion);
        }
    }

    pub(super) fn review_message_sent(&self, text: &str, disk: &Disk) {
        let mut stored = disk.sessions.values().flat_map(|saved| &saved.queue);
        let has_begun = stored.any(|queued| queued.key == key_in(text) && queued.has_begun);
        self.require(has_begun, "a message was sent before that was stored");
    }

    pub fn message_arrived(&mut self, asker: usize, text: &str) {
        self.count("message_delivered");
        let key = key_in(text);
        self.require(self.messages.contains_key(key), "an agent got text that nobody has written");
        let message = &self.messages[key];
        self.require(
            message.asker == asker && !message.has_arrived,
            "a message arrived twice, or at another agent",
        );
        // An edit may have been stored just before a crash, so it counts even without its receipt.
        let is_meant = message.meant.as_deref() == Some(text)
            || message.meant.is_some() && text == format!("edited {key}");
        self.require(
            is_meant || message.may_be_forgotten,
            "a message arrived that was no longer meant",
        );
        self.messages.get_mut(key).unwrap().has_arrived = true;
        self.require(self.is_in_order(key), "a message has overtaken an earlier one");
    }

    /// Only a message that has waited for a tap, or that was delivered again, may come late. One
    /// that a person has hurried may come early.
    fn is_in_order(&self, key: &str) -> bool {
        let message = &self.messages[key];
        let mut later = self.messages.iter().filter(|(other, _)| other.as_str() > key);
        message.was_held
            || message.may_be_late
            || !later.any(|(_, other)| {
                other.asker == message.asker && other.has_arrived && !other.was_hurried
            })
    }

    /// The messages that wait for a tap, each with its agent.
    pub fn held_messages(&self) -> Vec<(String, usize)> {
        let held = self
            .messages
            .iter()
            .filter(|(_, message)| message.status == Some(InputStatus::UnseenQuestion));
        held.map(|(key, message)| (key.clone(), message.asker)).collect()
    }

    pub fn check_messages_at_rest(&mut self) {
        for message in self
            .messages
            .values()
            .filter(|message| message.is_accepted && !message.may_be_forgotten)
        {
            let is_true = match message.status {
                Some(InputStatus::Submitted) => message.has_arrived,
                Some(InputStatus::Unconfirmed) => true,
                Some(status) => !status.is_waiting() && !message.has_arrived,
                None => false,
            };
            self.require(is_true, &format!("{:?} has ended as {:?}", message.text, message.status));
            *self.tally.entry("message_checked").or_default() +=
                u64::from(message.status != Some(InputStatus::Unconfirmed));
        }
    }
}

fn key_in(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or("")
}
