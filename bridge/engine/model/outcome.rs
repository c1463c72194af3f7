//! An outcome says how an ask has ended, and has the words for it.

use pane_parser::Stop;
use rust_i18n::t;

use super::audit::{Decision, Verdict};
use crate::wording;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Answered,
    /// The agent has the answer, but may have had one from its keyboard first.
    Handed,
    /// A key of the fallback card has changed the screen.
    KeyTaken,
    Explored,
    MovedOn,
    /// The agent has taken its question back, or has died.
    Withdrawn,
    Gone,
    Reposted,
    Restarted,
    /// The keypad is no longer wanted.
    PutAway,
    /// The screen never stood still for the keypad.
    Restless,
    /// The last key may or may not have answered.
    Unconfirmed,
    /// No program was reading, so the answer has been taken back.
    Unread,
    Stopped(Stop),
    /// A choice of a card has been taken.
    Chosen,
    /// Nobody has taken a choice in time.
    Expired,
    /// The chat message that a card of choices asks about has been deleted.
    MessageWithdrawn,
    /// The commands of a card of choices held a secret, so they did not outlast a restart.
    Forgotten,
    /// The bridge stopped between a choice and its command.
    PerhapsRun,
    NotStored,
    Interrupted,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Answered => "answered",
            Outcome::Handed => "handed",
            Outcome::Withdrawn => "withdrawn",
            Outcome::KeyTaken => "key_taken",
            Outcome::Explored => "explored",
            Outcome::MovedOn => "moved_on",
            Outcome::Chosen => "chosen",
            Outcome::Expired => "expired",
            Outcome::MessageWithdrawn => "message_withdrawn",
            Outcome::Forgotten => "forgotten",
            Outcome::PerhapsRun => "perhaps_run",
            Outcome::Gone => "gone",
            Outcome::Reposted => "reposted",
            Outcome::Restarted => "restarted",
            Outcome::PutAway => "put_away",
            Outcome::Restless => "restless",
            Outcome::Unconfirmed => "unconfirmed",
            Outcome::Unread => "unread",
            Outcome::NotStored => "not_stored",
            Outcome::Interrupted => "interrupted",
            Outcome::Stopped(Stop::MayNeedEnter) => "typed",
            Outcome::Stopped(Stop::NoEffect) => "no_effect",
            Outcome::Stopped(Stop::Typing) => "typing",
            Outcome::Stopped(Stop::UnseenTick) => "unseen_tick",
            Outcome::Stopped(Stop::Unreachable) => "out_of_reach",
            Outcome::Stopped(_) => "changed",
        }
    }

    /// Gives whether the answer has had the effect that it was given for.
    pub fn is_done(self) -> bool {
        use Outcome::*;
        matches!(self, Answered | Handed | KeyTaken | Explored | Chosen)
    }

    pub fn verdict(self, decision: Option<&Decision>) -> Verdict {
        Verdict { is_done: self.is_done(), name: self.name(), text: self.words(decision) }
    }

    pub fn words(self, decision: Option<&Decision>) -> String {
        let answer = decision.map_or("", |decision| &decision.answer);
        let who =
            decision.map(|Decision { author, .. }| wording::who(&author.name, &author.service));
        let who = who.unwrap_or_default();
        t!(format!("outcome.{}", self.name()), answer = answer, who = who).into_owned()
    }
}
