//! Notices are cards that tell people something and ask nothing.

use bots::{Card, Purpose};
use rust_i18n::t;

use crate::ids::{new_key, tag};

/// The id of every card whose buttons are commands. No ask has so short an id.
pub const NOTICE_ID: &str = "do";

/// Makes a card that is posted once and asks nothing. `event` names what it reports, so that it is
/// not posted twice. If `event` is empty, the card is always new.
pub fn notice(event: &str, question: impl Into<String>) -> Card {
    Card {
        key: if event.is_empty() { new_key() } else { tag(event) },
        id: NOTICE_ID.into(),
        purpose: Purpose::Note,
        heading: "panetap".into(),
        question: question.into(),
        attached_note: t!("note.attached").into(),
        unattached_note: t!("note.unattached").into(),
        ..Card::default()
    }
}
