//! This module describes what a service can do, so that no caller has to know it by name.

use crate::Card;

/// The size of the largest file that can be sent or received. Every service takes this much.
pub const MAX_FILE_BYTES: u64 = 10_000_000;

/// The ways in which services differ. The default describes a service with none of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// What a person types reaches no third party, so it may be a password.
    pub takes_secrets: bool,
    /// A new message notifies people. A service that disturbs nobody can be shown every card.
    pub rings: bool,
    /// It only notifies people of what the service of this name shows.
    pub notifies_for: Option<&'static str>,
    /// Its messages outlast this program, so they can be edited after a restart.
    pub keeps_messages: bool,
    /// It shows the board as its home, and each topic in a view of its own. It reports that view
    /// as a thread whose name is the topic's key.
    pub groups_by_topic: bool,
    /// It ignores the second half of a double tap by itself.
    pub guards_double_taps: bool,
    /// It may deliver a message from a shared chat without its text.
    pub may_withhold_text: bool,
    /// Tells whether a card is too long for one message. `None` means that every card fits.
    pub is_too_long: Option<fn(&Card) -> bool>,
    /// Splits a card with a long Markdown text into cards that each fit into one message.
    pub split: Option<fn(&Card) -> Vec<Card>>,
}

/// A command for the service's own menu. Its use is reported as the message `/name argument`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct MenuCommand {
    /// The command's name, in lower case.
    pub name: &'static str,
    /// The description in the menu, of at most 100 characters.
    pub description: String,
    /// A lower-case word for the argument that may follow the command.
    pub argument: Option<&'static str>,
    /// Whether the command does nothing without an argument.
    pub needs_argument: bool,
    /// Whether it acts on a topic.
    pub is_for_topic: bool,
}
