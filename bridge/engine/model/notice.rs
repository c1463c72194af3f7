//! A notice of the engine, with those who are to read it.

use bots::Card;

use super::input_status::InputStatus;
use crate::secrets::Masked;

/// A card that asks nothing.
#[derive(Clone)]
pub struct Notice {
    pub card: Masked<Card>,
    pub to: Readers,
    /// The status of the task that the card is about, if it is about one.
    pub status: Option<InputStatus>,
}

/// Which of the services that ring get a notice. The others get every notice.
#[derive(Clone, Debug, PartialEq)]
pub enum Readers {
    Everyone,
    /// Only the service of this name gets it.
    Only(String),
    Nobody,
}
