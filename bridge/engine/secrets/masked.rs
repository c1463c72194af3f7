//! All text is masked here before it leaves the bridge or is stored.
//!
//! The outbox, the store and the replies to a person take only [`Masked`] values, which come from
//! [`Masked::new`] or are a part of one that does. Code that shortens or rewraps text also masks it
//! first, because a secret that has been cut may no longer be recognised here.

use std::ops::Deref;

use bots::{Capabilities, Card, Topic};
use serde::Serialize;

use super::Masker;

/// A value whose text holds no secret that the masker knows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Masked<T>(T);

/// A value that holds text from a screen, an agent or a person.
pub trait Maskable {
    /// Masks all of that text in place.
    fn mask_with(&mut self, masker: &Masker);
}

impl<T: Maskable> Masked<T> {
    pub fn new(mut value: T, masker: &Masker) -> Self {
        value.mask_with(masker);
        Masked(value)
    }
}

impl<T> Masked<T> {
    /// Copies one field of the value, which has been masked with it.
    pub fn part<U: Clone>(&self, field: impl FnOnce(&T) -> &U) -> Masked<U> {
        Masked(field(&self.0).clone())
    }

    pub fn into_inner(self) -> T {
        self.0
    }
}

impl Masked<Card> {
    /// Gives the cards that show this one on a service, which are several if it is too long.
    pub fn split_for(&self, capabilities: Capabilities) -> Vec<Masked<Card>> {
        match capabilities.split {
            Some(split) => split(&self.0).into_iter().map(Masked).collect(),
            None => vec![self.clone()],
        }
    }
}

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Maskable for String {
    fn mask_with(&mut self, masker: &Masker) {
        if !self.is_empty() {
            *self = masker.mask(self);
        }
    }
}

impl<T: Maskable> Maskable for Option<T> {
    fn mask_with(&mut self, masker: &Masker) {
        self.iter_mut().for_each(|value| value.mask_with(masker));
    }
}

impl<T: Maskable> Maskable for Vec<T> {
    fn mask_with(&mut self, masker: &Masker) {
        self.iter_mut().for_each(|value| value.mask_with(masker));
    }
}

impl Maskable for Topic {
    fn mask_with(&mut self, masker: &Masker) {
        self.title.mask_with(masker);
    }
}

impl Maskable for bots::Entry {
    fn mask_with(&mut self, masker: &Masker) {
        let bots::Entry { label, description, group, topic, number: _, ticked: _, toggle: _ } =
            self;
        label.mask_with(masker);
        description.mask_with(masker);
        group.mask_with(masker);
        topic.mask_with(masker);
    }
}

impl Maskable for bots::File {
    /// A picture is drawn from a masked screen, and a binary file with a secret is never read in.
    fn mask_with(&mut self, masker: &Masker) {
        self.name.mask_with(masker);
        if let Ok(text) = str::from_utf8(&self.bytes) {
            self.bytes = masker.mask(text).into_bytes().into();
        }
    }
}

impl Maskable for Card {
    fn mask_with(&mut self, masker: &Masker) {
        // Every field is named, so that a new one does not compile until someone has thought of it.
        let Card {
            topic,
            heading,
            question,
            body,
            text,
            file,
            entries,
            notes,
            buttons,
            is_markdown,
            part: _,
            key: _,
            id: _,
            purpose: _,
            is_silent: _,
            attached_note: _,
            unattached_note: _,
            select: _,
            open: _,
            has_failed: _,
        } = self;
        let labels = buttons.iter_mut().map(|button| &mut button.label);
        labels.chain([heading, question, body]).for_each(|text| text.mask_with(masker));
        *text = if *is_markdown { masker.mask_markdown(text) } else { masker.mask(text) };
        topic.mask_with(masker);
        file.mask_with(masker);
        entries.mask_with(masker);
        notes.mask_with(masker);
    }
}

#[cfg(test)]
mod tests {
    use bots::{Button, Entry, File};

    use super::*;

    #[test]
    fn every_text_of_a_card_is_masked() {
        let secret = || format!("ghp_{}", "aB3xK9mQ7zT2".repeat(3));
        let topic = || Some(Topic { key: "key".into(), title: secret() });
        let card = Card {
            topic: topic(),
            heading: secret(),
            question: secret(),
            body: secret(),
            text: secret(),
            file: Some(File {
                name: secret(),
                is_picture: false,
                bytes: secret().as_bytes().into(),
            }),
            entries: vec![Entry {
                label: secret(),
                description: Some(secret()),
                group: Some(secret()),
                topic: topic(),
                ..Entry::default()
            }],
            notes: vec![secret()],
            buttons: vec![Button { label: secret(), ..Button::default() }],
            ..Card::default()
        };
        let masked = Masked::new(card, &Masker::default());
        assert!(!format!("{masked:?}").contains("aB3x"), "{masked:?}");
        assert_eq!(*masked.file.as_ref().unwrap().bytes, *"‹secret›".as_bytes());
    }
}
