//! This module defines the card: a message with buttons, in a form that suits every service.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The most entries that a card can hold on every service. A card can have five more buttons than
/// that.
pub const MAX_ENTRIES: usize = 20;

/// One message with buttons. Its text is plain, unless it is marked as Markdown. Connectors escape
/// it in either case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// The key that stays the same through all edits of the message. It has at most 25 characters.
    pub key: String,
    /// The id that comes back with each tap. The id and an action together take at most 60 bytes,
    /// and neither holds a colon.
    pub id: String,
    /// The purpose of the card.
    pub purpose: Purpose,
    /// The conversation that it belongs to.
    pub topic: Option<Topic>,
    /// Whether posting it should make no sound.
    pub is_silent: bool,
    /// The heading, which says where the question comes from.
    pub heading: String,
    /// The question.
    pub question: String,
    /// A command, diff or screen, shown in a fixed-width font.
    pub body: String,
    /// The card's prose. Text between lines of three backticks is shown like the body.
    pub text: String,
    /// Whether the prose is Markdown, which each connector renders in its service's own styles.
    pub is_markdown: bool,
    /// The stretch of the prose that this message shows, if a connector has split the card.
    pub part: Option<Range<usize>>,
    /// A picture or a document. It is sent with the post, and not with an edit.
    pub file: Option<File>,
    /// The options, as a list.
    pub entries: Vec<Entry>,
    /// Warnings, hints and the outcome, a line each.
    pub notes: Vec<String>,
    /// The note to add if the text is too long for the service, and is attached instead.
    pub attached_note: String,
    /// The note to add instead if the service refuses the file. Only refusals can then be pressed.
    pub unattached_note: String,
    /// The buttons.
    pub buttons: Vec<Button>,
    /// The action to report with a whole selection, where a service has a menu for ticks.
    pub select: Option<String>,
    /// Whether it still waits for an answer, or will be edited.
    pub open: bool,
    /// Whether it has been given an answer that did not arrive, or may not have.
    pub has_failed: bool,
}

/// The purpose of a card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Purpose {
    /// The card asks a question.
    #[default]
    Prompt,
    /// The card offers plain keys for a pane that asks nothing.
    Keypad,
    /// The card gives information.
    Note,
    /// The card holds an agent's reply.
    Reply,
    /// The card says what has become of a person's message.
    Sent,
    /// The card is the result of a person's command.
    Result,
    /// The card is a page of a diff.
    Diff,
    /// The card only rings for another one.
    Reminder,
    /// The card lists the topics, and is the page's home.
    Board,
    /// The card follows work that is under way, and is edited often. Every other card comes first.
    Progress,
}

impl Purpose {
    /// Returns whether the card's buttons send keys or answers to a program.
    pub fn takes_answers(self) -> bool {
        matches!(self, Purpose::Prompt | Purpose::Keypad)
    }
}

/// A conversation. A chat may give it a thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    /// The topic's key, which never changes.
    pub key: String,
    /// The name that people see.
    pub title: String,
}

/// A file on a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Its name, without a folder.
    pub name: String,
    /// Whether it is a PNG to show in place.
    pub is_picture: bool,
    /// Its content, which is left out of the card's JSON.
    #[serde(skip)]
    pub bytes: Arc<[u8]>,
}

/// One option in a card's list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The number by which a typed reply names it.
    pub number: usize,
    /// The option's text.
    pub label: String,
    /// Its explanation.
    pub description: Option<String>,
    /// Whether it is ticked, if it has a tick box.
    pub ticked: Option<bool>,
    /// The action that changes its tick.
    pub toggle: Option<String>,
    /// A heading above it.
    pub group: Option<String>,
    /// The topic that it stands for.
    pub topic: Option<Topic>,
}

/// One button.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Button {
    /// The text on the button.
    pub label: String,
    /// The action that is reported when the button is pressed.
    pub action: String,
    /// Its colour.
    pub tone: Tone,
    /// The number of the entry that it chooses. Other buttons are drawn after those.
    pub entry: Option<usize>,
    /// The kind of text that the person must write before the press counts.
    pub input: Option<Input>,
}

/// A button's colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Tone {
    #[default]
    Plain,
    Approve,
    Refuse,
}

/// Text that goes with a button.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Input {
    /// A line of text.
    Text,
    /// A password. Chat services are never given such a button.
    Secret,
}

impl Card {
    /// Returns the card to show when its file cannot be sent. Nobody should be able to approve with
    /// a tap what they cannot read.
    pub fn unattached(&self) -> Card {
        let mut card =
            Card { attached_note: self.unattached_note.clone(), select: None, ..self.clone() };
        if card.file.take().is_some() {
            card.notes.push(self.unattached_note.clone());
        }
        card.buttons.retain(|button| button.tone == Tone::Refuse || !self.purpose.takes_answers());
        card.entries.iter_mut().for_each(|entry| entry.toggle = None);
        card
    }
}

#[cfg(feature = "connectors")]
impl Card {
    pub(crate) fn chat_buttons(&self) -> impl Iterator<Item = &Button> {
        self.buttons.iter().filter(|button| button.input != Some(Input::Secret))
    }

    /// Returns the data that a service sends back when `action` is taken on this card.
    pub(crate) fn tap_data(&self, action: &str) -> String {
        format!("{}:{action}", self.id)
    }

    /// Returns this card with `change` applied to each piece of outside text. The flag is true for
    /// the long pieces, which are the body and the prose.
    pub(crate) fn map_text(&self, change: impl Fn(&str, bool) -> String) -> Card {
        let mut card = self.clone();
        card.body = change(&card.body, true);
        card.text = change(&card.text, true);
        let entries = card.entries.iter_mut();
        let labels = entries.flat_map(|entry| {
            [Some(&mut entry.label), entry.description.as_mut(), entry.group.as_mut()]
        });
        let lines = [&mut card.heading, &mut card.question].into_iter().chain(&mut card.notes);
        for text in lines.chain(labels.flatten()) {
            *text = change(text, false);
        }
        card
    }
}
