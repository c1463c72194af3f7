//! Shows cards with buttons on Discord, Telegram and a local page, and reports what people do.
//!
//! A [`Card`] says what to show. A [`Connector`] fits it to its service, and sends back an
//! [`Event`] for each tap or message. Connectors decide nothing: who may answer, and what a
//! button means, are the caller's business.
//!
//! A struct that has a default may gain fields: build it with `..Default::default()`.

#![deny(missing_docs)]

mod act;
mod card;
mod connector;
mod discord;
mod fit;
mod http;
mod telegram;
mod text;
mod wake;
mod web;

pub use act::{Act, Event, Message, Person, Response, Spot, Upload};
pub use card::{Button, Card, Entry, File, Input, MAX_ENTRIES, Purpose, Tone, Topic};
pub use connector::{
    Audience, Command, Connector, Failure, Inspection, MAX_FILE_BYTES, Memory, MessageRef, Pace,
    Thread,
};
pub use discord::Discord;
pub use telegram::Telegram;
pub use text::visible;
pub use web::Web;

/// Whether the service of this name cuts a part out of the card, to fit it into one message.
pub fn is_cut_on(service: &str, card: &Card) -> bool {
    match service {
        "discord" => discord::may_cut(card),
        "telegram" => telegram::cuts(card),
        _ => false,
    }
}
