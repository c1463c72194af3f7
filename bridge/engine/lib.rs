//! This crate makes every decision of panetap, without any I/O.
//!
//! An [`Event`] goes into the [`Engine`], which changes its state and gives effects. The
//! [`Dispatcher`] stores those effects and only then acts on them, through an [`Io`] that the
//! bridge and the simulator each implement. `docs/architecture.md` explains the terms.

mod ask;
mod awake;
pub mod chat;
pub mod command;
mod context;
pub mod conversation;
mod dispatch;
mod effects;
mod event;
pub mod focus;
mod ids;
mod location;
pub mod model;
pub mod monitor;
pub mod notes;
mod notice;
mod presence;
mod refusal;
mod reminder;
pub mod rules;
pub mod scope;
pub mod secrets;
mod session;
mod state;
mod target;
pub mod terminal;
mod time;
pub mod tools;
mod views;
pub mod wording;

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod stories;

pub use awake::Awake;
pub use context::Policy;
pub use dispatch::{Dispatcher, Instruction, Io};
pub use effects::{Effects, KeyPress, SessionEvent, TurnEnd, Update};
pub use event::{AnswerAttempt, Event, FocusEvent, KeyPurpose, SessionCommand};
pub use ids::{RequestId, SessionId, new_key, tag};
pub use location::Location;
pub use notice::{NOTICE_ID, notice};
pub use presence::{HERE_SECONDS, Whereabouts};
pub use refusal::Refusal;
pub use reminder::Reminders;
pub use state::Engine;
pub use target::{Target, find_target};
pub use time::Now;
pub use views::{AskListing, Badge, SessionView, WaitingAsk};

rust_i18n::i18n!("locales", fallback = "en");
