//! A record is what is stored of an ask.

use bots::Card;
use serde::{Deserialize, Serialize};

use super::agent::Channel;
use super::audit::Decision;
use super::offer::Offer;
use super::outcome::Outcome;
use crate::secrets::{Maskable, Masker};
use crate::terminal::PaneId;

/// One state of an ask. It is stored first, and then its card is shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AskRecord {
    pub pane: Option<PaneId>,
    pub folder: String,
    pub channel: Channel,
    pub stage: StoredStage,
    /// A hash of the whole screen, by which that screen is recognised after a restart.
    pub digest: String,
    pub card: Card,
    pub opened_at: i64,
    pub decision: Option<Decision>,
    /// How the ask or its last answer has ended, if that has just happened. It is not stored.
    pub outcome: Option<Outcome>,
    /// Someone is at the keyboard, so the services that ring do not get the card yet.
    pub is_held: bool,
    /// The commands behind a card of choices.
    pub offer: Option<Offer>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredStage {
    #[default]
    Open,
    /// The buttons are void until the screen has settled.
    Paused,
    Delivering,
    /// A key of the fallback card was taken, and the card says so.
    Pressed,
    Closed,
}

impl AskRecord {
    /// A closed card of choices keeps none of the text that it would have sent.
    pub(crate) fn forget_commands_if_closed(&mut self) {
        if let (StoredStage::Closed, Some(offer)) = (self.stage, &mut self.offer) {
            offer.commands.clear();
            offer.message = None;
        }
    }
}

impl Maskable for AskRecord {
    fn mask_with(&mut self, masker: &Masker) {
        self.folder.mask_with(masker);
        self.card.mask_with(masker);
        self.decision.mask_with(masker);
        self.offer.mask_with(masker);
    }
}
