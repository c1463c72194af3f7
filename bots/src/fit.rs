//! This module fits a card into one chat message. If text is cut, the whole text is attached.

use std::fmt::Write;

use crate::card::Card;
use crate::text::{length, shorten, visible};

/// The name of the attached file.
pub(crate) const FILE_NAME: &str = "full-text.txt";
/// The limit of an attachment's length. It keeps the file under Discord's 10 MiB, the lower of the
/// two services' limits.
const MAX_ATTACHMENT: usize = 3_000_000;

pub(crate) struct Fitted {
    pub text: String,
    /// The card's whole text, if the message does not hold it.
    pub attachment: Option<String>,
}

/// Cuts a card until it fits in `limit`. `render` adds the service's markup, so that text is cut
/// before it is escaped.
pub(crate) fn fit(card: &Card, limit: usize, render: impl Fn(&Card) -> String) -> Fitted {
    let card = card.map_text(|text, _| visible(text));
    let mut text = render(&card);
    if length(&text) <= limit {
        return Fitted { text, attachment: None };
    }
    let mut room = limit;
    while length(&text) > limit && room > 0 {
        room = room * 7 / 8;
        let mut cut = card.map_text(|text, is_body| match is_body {
            true => shorten(text, room, "\n[…]\n"),
            false => shorten(text, room / 4 + 8, "…"),
        });
        cut.part = None;
        cut.notes.insert(0, card.attached_note.clone());
        text = render(&cut);
    }
    Fitted { text, attachment: Some(shorten(&whole_text(&card), MAX_ATTACHMENT, "\n[…]\n")) }
}

fn whole_text(card: &Card) -> String {
    let mut text = format!("{}\n\n{}{}\n\n{}\n", card.heading, card.text, card.body, card.question);
    for entry in &card.entries {
        _ = writeln!(text, "{}. {}", entry.number, entry.label);
        if let Some(description) = &entry.description {
            _ = writeln!(text, "   {description}");
        }
    }
    text
}

pub(crate) fn tick_mark(ticked: Option<bool>) -> &'static str {
    match ticked {
        Some(true) => "☑ ",
        Some(false) => "☐ ",
        None => "",
    }
}
