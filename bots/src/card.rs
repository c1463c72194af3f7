use serde::{Deserialize, Serialize};

/// The most entries that a card can hold on every service. It can have five more buttons than that.
pub const MAX_ENTRIES: usize = 20;

/// One message with buttons. All of its text is plain: connectors escape it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// Stays the same through all edits of the message. At most 25 characters.
    pub key: String,
    /// Comes back with each tap. With an action, at most 60 bytes; neither holds a colon.
    pub id: String,
    /// Where the question comes from.
    pub heading: String,
    /// The question.
    pub question: String,
    /// A command, diff or screen, shown in a fixed-width font.
    pub body: String,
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
    /// Whether it still waits for an answer.
    pub open: bool,
}

/// One option in a card's list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The number by which a typed reply names it.
    pub number: usize,
    /// Its words.
    pub label: String,
    /// Its explanation.
    pub description: Option<String>,
    /// Whether it is ticked, if it has a tick box.
    pub ticked: Option<bool>,
    /// The action that changes its tick.
    pub toggle: Option<String>,
}

/// One button.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Button {
    /// Its words.
    pub label: String,
    /// Comes back when it is pressed.
    pub action: String,
    /// Its colour.
    pub tone: Tone,
    /// The number of the entry that it chooses. Other buttons are drawn after those.
    pub entry: Option<usize>,
    /// What the person must write before the press counts.
    pub input: Option<Input>,
}

/// A button's colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Tone {
    #[default]
    Plain,
    Approve,
    Refuse,
}

/// Text that goes with a button.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// A line of text.
    Text,
    /// A password. Chat services are never given such a button.
    Secret,
}

impl Card {
    pub(crate) fn chat_buttons(&self) -> impl Iterator<Item = &Button> {
        self.buttons.iter().filter(|button| button.input != Some(Input::Secret))
    }

    /// Nobody should be able to approve with a tap what they cannot read.
    pub(crate) fn unattached(&self) -> Card {
        let mut card =
            Card { attached_note: self.unattached_note.clone(), select: None, ..self.clone() };
        card.buttons.retain(|button| button.tone == Tone::Refuse || !self.open);
        card.entries.iter_mut().for_each(|entry| entry.toggle = None);
        card
    }

    /// What a service sends back when `action` is taken on this card.
    pub(crate) fn tap_data(&self, action: &str) -> String {
        format!("{}:{action}", self.id)
    }

    /// This card with each piece of outside text changed. The flag marks the body.
    pub(crate) fn map_text(&self, change: impl Fn(&str, bool) -> String) -> Card {
        let mut card = self.clone();
        card.body = change(&card.body, true);
        let entries = card.entries.iter_mut();
        let labels = entries.flat_map(|entry| [Some(&mut entry.label), entry.description.as_mut()]);
        let lines = [&mut card.heading, &mut card.question].into_iter().chain(&mut card.notes);
        for text in lines.chain(labels.flatten()) {
            *text = change(text, false);
        }
        card
    }
}
