//! Brings one service's messages to the wanted state of each card, through any outage.

use std::collections::VecDeque;
use std::time::Duration;

use bots::{Card, Failure, MessageRef, Purpose};
use rust_i18n::t;

use crate::ids::SessionId;
use crate::model::Place;
use crate::secrets::Masked;

/// The most notices that wait during an outage. Past that, the oldest are dropped.
pub const MAX_NOTICES: usize = 200;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A card with more bytes than this would keep the next one waiting on a slow link.
const LARGE_CARD_BYTES: usize = 100_000;
/// A file is given up after this many tries, or once its failed tries have taken this long.
const UPLOAD_TRIES: u32 = 3;
const MAX_UPLOAD_TIME: Duration = Duration::from_secs(60);
/// A card whose upload is given up keeps this much of its text and of its body, so that both fit
/// into one message.
const KEPT_BYTES: usize = 600;
const UPLOAD_PAUSE: Duration = Duration::from_secs(4);

/// Each lane has one request under way at most, so that no upload holds up a prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lane {
    Cards,
    /// The lane for prompts that are so long that they go as a file.
    LongPrompts,
    Uploads,
    /// The lane for progress cards, which has a slower pace of its own.
    Progress,
}

#[derive(Default)]
pub struct Outbox {
    /// The cards that are open or still need a request, oldest first.
    cards: VecDeque<TrackedCard>,
    /// The keys of the notices that ask what a reply has meant, each with that of its prompt.
    questions: VecDeque<(String, String)>,
    /// The pause for all cards, while the whole service is down or has asked for one.
    backoff: Backoff,
    /// The warning that each open prompt shows while its buttons do not work.
    warning: Option<String>,
    /// The session of the last new message, if it had one.
    pub last_speaker: Option<SessionId>,
}

/// One card on this service.
#[derive(Default)]
struct TrackedCard {
    wanted: Card,
    place: Place,
    message: Option<MessageRef>,
    /// What the message is known to show.
    shown: Option<Card>,
    /// A post may have got through unconfirmed. A service that recognises the repeated post gives
    /// back the message as it was then.
    may_exist: bool,
    /// The card asks nothing. It is posted even if it is closed, and only once.
    is_notice: bool,
    /// The card is a notice whose message a person has deleted.
    is_unwanted: bool,
    reposts: usize,
    /// When the request that is under way for this card began.
    busy_since: Option<Duration>,
    /// How many uploads of the card's file have failed, and how long they have taken together.
    failed_uploads: (u32, Duration),
    /// When the last request for this card ended.
    sent_at: Duration,
    /// When the message first showed the card's present id.
    shown_at: Option<Duration>,
    backoff: Backoff,
}

#[derive(Default)]
struct Backoff {
    until: Duration,
    pause: Duration,
}

/// An edit of `message`, or a post if there is none.
pub struct SendRequest {
    pub key: String,
    pub message: Option<MessageRef>,
    pub card: Card,
    pub place: Place,
}

impl Backoff {
    fn fail(&mut self, now: Duration) {
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.until = now + self.pause;
    }
}

impl TrackedCard {
    fn new(wanted: Card) -> Self {
        TrackedCard { wanted, ..TrackedCard::default() }
    }

    fn is_current(&self) -> bool {
        self.is_unwanted || self.shown.as_ref() == Some(&self.wanted)
    }

    fn lane(&self) -> Lane {
        let Card { text, body, file, .. } = &self.wanted;
        let bytes = text.len() + body.len() + file.as_ref().map_or(0, |file| file.bytes.len());
        match self.is_notice {
            true if self.wanted.purpose == Purpose::Progress => Lane::Progress,
            true if bytes > LARGE_CARD_BYTES || file.is_some() => Lane::Uploads,
            false if bytes > LARGE_CARD_BYTES => Lane::LongPrompts,
            _ => Lane::Cards,
        }
    }

    /// While the whole service is out of reach, a try does not count.
    fn fail_upload(&mut self, took: Duration, counts: bool, now: Duration) {
        self.shown = None;
        self.may_exist = true;
        self.backoff.until = now + UPLOAD_PAUSE;
        let (tries, time) = &mut self.failed_uploads;
        if counts {
            *tries += 1;
            *time += took;
        }
        if *tries >= UPLOAD_TRIES || *time >= MAX_UPLOAD_TIME {
            self.wanted = without_upload(self.wanted.clone());
            self.backoff = Backoff::default();
        }
    }

    fn lose_message(&mut self) {
        self.message = None;
        self.shown = None;
        self.reposts += 1;
    }
}

/// Gives what is left of a card whose file, or whose whole text, does not get through.
fn without_upload(mut card: Card) -> Card {
    card.unattached_note = t!("file.not_uploaded").into();
    card.notes.extend(card.file.is_none().then(|| card.unattached_note.clone()));
    for text in [&mut card.text, &mut card.body].into_iter().filter(|text| text.len() > KEPT_BYTES)
    {
        text.replace_range(text.floor_char_boundary(KEPT_BYTES).., "…");
    }
    card.unattached()
}

impl Outbox {
    /// Takes up a card from before a restart. Its last edit may or may not have been made.
    pub fn restore(&mut self, card: Masked<Card>, message: Option<MessageRef>) {
        let card = card.into_inner();
        self.cards.push_back(TrackedCard { message, may_exist: true, ..TrackedCard::new(card) });
    }

    /// Puts a warning on each open prompt, or takes it off.
    pub fn warn(&mut self, warning: Option<String>) {
        let old = std::mem::replace(&mut self.warning, warning);
        for tracked in
            self.cards.iter_mut().filter(|tracked| tracked.wanted.open && !tracked.is_notice)
        {
            tracked.wanted.notes.retain(|note| Some(note) != old.as_ref());
            tracked.wanted.notes.extend(self.warning.clone());
        }
    }

    /// The network is back, so no card needs to sit out its pause. A rate limit still holds.
    pub fn end_outage(&mut self) {
        let backoffs = self.cards.iter_mut().map(|tracked| &mut tracked.backoff);
        for backoff in backoffs.chain([&mut self.backoff]).filter(|own| !own.pause.is_zero()) {
            *backoff = Backoff::default();
        }
    }

    /// Gives whether each prompt that has a message shows what it should.
    pub fn has_updated_prompts(&self) -> bool {
        self.cards
            .iter()
            .all(|tracked| tracked.is_notice || tracked.message.is_none() || tracked.is_current())
    }

    pub fn set_prompt(&mut self, card: Masked<Card>) {
        let mut card = card.into_inner();
        card.notes.extend(self.warning.clone().filter(|_| card.open));
        match self.cards.iter_mut().find(|tracked| tracked.wanted.key == card.key) {
            Some(tracked) => tracked.wanted = card,
            None => self.cards.push_back(TrackedCard::new(card)),
        }
    }

    /// Adds or updates a notice. `message` shows an earlier state of it, from before a restart.
    pub fn set_notice(&mut self, card: Masked<Card>, place: Place, message: Option<MessageRef>) {
        let card = card.into_inner();
        match self.cards.iter_mut().find(|tracked| tracked.wanted.key == card.key) {
            Some(tracked) => tracked.wanted = card,
            None => self.cards.push_back(TrackedCard {
                is_notice: true,
                place,
                message,
                ..TrackedCard::new(card)
            }),
        }
        let notices = self
            .cards
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, tracked)| tracked.is_notice && !tracked.wanted.open);
        if let Some(oldest) = notices.map(|(index, _)| index).nth(MAX_NOTICES) {
            self.cards.remove(oldest);
        }
    }

    /// Posts the cards anew, because they go to another chat and their messages are left behind.
    pub fn post_all_again(&mut self) {
        self.cards.iter_mut().for_each(TrackedCard::lose_message);
    }

    /// Makes a reply to `notice` count as a reply to `prompt`.
    pub fn ask_back(&mut self, notice: String, prompt: String) {
        self.questions.push_front((notice, prompt));
        self.questions.truncate(MAX_NOTICES);
    }

    /// Gives the key of the open prompt that a message shows, or asks back about.
    pub fn key_of(&self, message: &MessageRef) -> Option<&str> {
        let tracked =
            self.cards.iter().find(|tracked| tracked.message.as_ref() == Some(message))?;
        let asked = self.questions.iter().find(|(notice, _)| *notice == tracked.wanted.key);
        let key = asked.map_or(&tracked.wanted.key, |(_, prompt)| prompt);
        let tracked = self.cards.iter().find(|tracked| tracked.wanted.key == *key)?;
        (tracked.wanted.open && !tracked.is_notice).then_some(key)
    }

    /// Gives the key of a session's open prompt, and since when its message has shown it as it is.
    pub fn prompt_of(&self, session: &SessionId) -> Option<(&str, Option<Duration>)> {
        let is_its = |tracked: &&TrackedCard| {
            let topic = tracked.wanted.topic.as_ref();
            tracked.wanted.open
                && !tracked.is_notice
                && topic.is_some_and(|topic| topic.key == session.0)
        };
        let tracked = self.cards.iter().find(is_its)?;
        let is_shown = tracked.shown.as_ref().is_some_and(|shown| shown.id == tracked.wanted.id);
        Some((&tracked.wanted.key, tracked.shown_at.filter(|_| is_shown)))
    }

    /// Drops the progress cards whose turns have ended before they could be posted, and gives their
    /// keys. Such a card would stand below the turn's reply.
    pub fn drop_late_progress(&mut self) -> Vec<String> {
        let is_late = |tracked: &TrackedCard| {
            tracked.lane() == Lane::Progress
                && !tracked.wanted.open
                && !tracked.may_exist
                && tracked.message.is_none()
                && tracked.busy_since.is_none()
        };
        let late = self.cards.iter().filter(|tracked| is_late(tracked));
        let keys = late.map(|tracked| tracked.wanted.key.clone()).collect();
        self.cards.retain(|tracked| !is_late(tracked));
        keys
    }

    /// Gives the next request of a lane, or else the time at which there may be one. Tell
    /// [`Outbox::begin`] when it is made, and [`Outbox::done`] its result.
    pub fn next(&mut self, lane: Lane, now: Duration) -> Result<SendRequest, Option<Duration>> {
        // A prompt that closed before it could be posted rings no phone.
        self.cards.retain(|tracked| {
            tracked.wanted.open
                || tracked.busy_since.is_some()
                || (tracked.is_notice || tracked.message.is_some()) && !tracked.is_current()
        });
        let due = |tracked: &TrackedCard| tracked.backoff.until.max(self.backoff.until);
        let is_free =
            |tracked: &&TrackedCard| tracked.lane() == lane && tracked.busy_since.is_none();
        let behind = || self.cards.iter().filter(is_free).filter(|tracked| !tracked.is_current());
        // New prompts go first, then those that someone may be looking at, then notices, and then
        // outcomes.
        let urgency = |tracked: &&TrackedCard| {
            let is_board_edit =
                tracked.wanted.purpose == Purpose::Board && tracked.message.is_some();
            // Progress cards take turns, or the busiest session would starve the others.
            let last_turn = (lane == Lane::Progress).then_some(tracked.sent_at);
            (
                tracked.is_notice || !tracked.wanted.open,
                last_turn,
                tracked.message.is_some(),
                is_board_edit,
            )
        };
        let tracked = behind().filter(|tracked| due(tracked) <= now).min_by_key(urgency);
        let tracked = tracked.ok_or_else(|| behind().map(due).min())?;
        let mut card = tracked.wanted.clone();
        if tracked.message.is_none() && tracked.reposts > 0 {
            // Under its old key, a service would give back the message that was deleted.
            card.key = format!("{}-{}", card.key, tracked.reposts);
        }
        Ok(SendRequest {
            key: tracked.wanted.key.clone(),
            message: tracked.message.clone(),
            card,
            place: tracked.place.clone(),
        })
    }

    pub fn begin(&mut self, request: &SendRequest, now: Duration) {
        if let Some(tracked) =
            self.cards.iter_mut().find(|tracked| tracked.wanted.key == request.key)
        {
            tracked.busy_since = Some(now);
        }
    }

    /// Gives whether the message now shows its outcome, and needs no more edits.
    pub fn done(
        &mut self,
        request: SendRequest,
        result: &Result<MessageRef, Failure>,
        now: Duration,
    ) -> bool {
        let Some(index) = self.cards.iter().position(|tracked| tracked.wanted.key == request.key)
        else {
            return true;
        };
        let tracked = &mut self.cards[index];
        tracked.sent_at = now;
        let took = now - tracked.busy_since.take().unwrap_or(now);
        match result {
            Ok(message) => {
                if request.message.is_none() {
                    let topic = request.card.topic.as_ref();
                    self.last_speaker = topic.map(|topic| SessionId(topic.key.clone()));
                }
                let is_sure = request.message.is_some()
                    || !tracked.may_exist
                    || tracked.wanted.file.is_some();
                if request.message.is_none()
                    || tracked.shown.as_ref().is_none_or(|old| old.id != request.card.id)
                {
                    tracked.shown_at = Some(now);
                }
                tracked.shown = is_sure.then_some(Card { key: request.key, ..request.card });
                tracked.message = Some(message.clone());
                tracked.backoff = Backoff::default();
                // `until` stays, because another lane may have met a rate limit meanwhile.
                self.backoff.pause = Duration::ZERO;
                return tracked.shown.as_ref().is_some_and(|card| !card.open);
            }
            Err(Failure::RetryAfter(delay)) => {
                self.backoff = Backoff { until: now + *delay, ..Backoff::default() }
            }
            Err(Failure::Gone) if tracked.is_notice && request.message.is_some() => {
                tracked.is_unwanted = true;
                return !tracked.wanted.open;
            }
            Err(Failure::Gone | Failure::Moved(_)) if request.message.is_some() => {
                tracked.lose_message()
            }
            Err(Failure::Temporary(_))
                if matches!(tracked.lane(), Lane::LongPrompts | Lane::Uploads) =>
            {
                tracked.fail_upload(took, self.warning.is_none(), now)
            }
            Err(Failure::Temporary(_)) => {
                tracked.shown = None;
                tracked.may_exist = true;
                self.backoff.fail(now);
                // If this card is what the service chokes on, the others still get their turn.
                tracked.backoff.fail(self.backoff.until);
            }
            Err(_) if tracked.wanted.open || tracked.is_notice => tracked.backoff.fail(now),
            Err(_) => _ = self.cards.remove(index),
        }
        false
    }
}

#[cfg(test)]
mod tests;
