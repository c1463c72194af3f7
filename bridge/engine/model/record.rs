//! What is stored of an ask, and of each answer to it.

use bots::Card;
use pane_parser::Input;
use serde::{Deserialize, Serialize};

use super::actor::Author;
use crate::event::Channel;
use crate::secrets::Masker;
use crate::terminal::{PaneId, Snapshot};

/// Stands for pasted text, which may be a password.
pub const PASTE: &str = "paste";

/// An ask as it is stored. Its text is masked.
#[derive(Clone, Debug, PartialEq)]
pub struct AskRecord {
    pub pane: PaneId,
    pub folder: String,
    pub channel: Channel,
    pub stage: StoredStage,
    /// Of the whole screen, to know it again after a restart.
    pub digest: String,
    pub card: Card,
    pub opened_at: i64,
    pub decision: Option<Decision>,
    /// Someone is at the keyboard, so the chats do not get it yet.
    pub is_held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredStage {
    Open,
    /// Its buttons are void until the screen has settled.
    Paused,
    Delivering,
    /// A key of the fallback card was taken, and the card says so.
    Pressed,
    Closed,
}

/// One person's answer, and how far it got.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The card's id that it used up.
    pub id: String,
    pub author: Author,
    pub answer: String,
    /// The inputs so far. The last may only be intended. Pasted text is left out.
    pub keys: Vec<String>,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub is_done: bool,
    /// A fixed name for the outcome.
    pub name: &'static str,
    /// The same for a person.
    pub text: String,
}

/// An input as it stands in [`Decision::keys`].
pub fn name_of(input: &Input) -> String {
    match input {
        Input::Key(key) => key.to_string(),
        Input::Paste(_) => PASTE.to_owned(),
    }
}

impl AskRecord {
    /// Of something that never had an open card. Only the audit trail shows it.
    pub fn closed(
        card: Card,
        decision: Decision,
        snapshot: &Snapshot,
        channel: Channel,
        now: i64,
        masker: &Masker,
    ) -> AskRecord {
        let (pane, folder) = (snapshot.pane.clone(), masker.mask(&snapshot.status.folder));
        AskRecord {
            pane,
            folder,
            channel,
            stage: StoredStage::Closed,
            digest: String::new(),
            card,
            opened_at: now,
            decision: Some(decision),
            is_held: false,
        }
    }
}
