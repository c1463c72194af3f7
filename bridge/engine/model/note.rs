//! Notes are what the engine tells people other than asks.

use bots::Card;

use super::input_status::InputStatus;
use crate::secrets::Masked;

/// A card that asks nothing.
#[derive(Clone)]
pub struct Note {
    pub card: Masked<Card>,
    pub to: Readers,
    /// The status of the task that the card is about, if it is about one.
    pub status: Option<InputStatus>,
}

/// Which of the services that ring get a note. The others get every note.
#[derive(Clone, Debug, PartialEq)]
pub enum Readers {
    Everyone,
    /// Only the service of this name gets it.
    Only(String),
    Nobody,
}
