//! This crate shows cards with buttons on Discord and Telegram, and reports what people do.
//!
//! A [`Card`] says what to show. A [`Connector`] fits it to its service, and sends back an
//! [`Event`] for each tap or message. Connectors decide nothing: who may answer, and what a
//! button means, are the caller's business.
//!
//! A struct that has a default may gain fields: build it with `..Default::default()`.

#![deny(missing_docs)]

mod capabilities;
mod card;
mod failure;
mod ids;

pub use capabilities::{Capabilities, MAX_FILE_BYTES, MenuCommand};
pub use card::{Button, Card, Entry, File, Input, MAX_ENTRIES, Purpose, Tone, Topic};
pub use failure::Failure;
pub use ids::{ChatId, MessageRef, Thread, UserId};

#[cfg(feature = "connectors")]
mod act;
#[cfg(feature = "connectors")]
mod connector;
#[cfg(feature = "connectors")]
mod discord;
#[cfg(feature = "connectors")]
mod fit;
#[cfg(feature = "connectors")]
mod http;
#[cfg(feature = "connectors")]
mod prose;
#[cfg(feature = "connectors")]
mod telegram;
#[cfg(feature = "connectors")]
mod text;
#[cfg(feature = "connectors")]
mod wake;

#[cfg(feature = "connectors")]
pub use {
    act::{Act, Event, Message, Person, Response, Spot, Upload},
    connector::{Audience, Connector, ConnectorStore, Inspection, Pace},
    discord::Discord,
    telegram::Telegram,
    text::visible,
};
