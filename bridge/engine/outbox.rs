//! Brings one service's messages to the wanted state of each card, through any outage.

use std::collections::VecDeque;
use std::time::Duration;

use bots::{Card, Failure, MessageRef, Purpose, Thread};

/// How many alarms wait out an outage. Past that, the oldest are dropped.
pub const MAX_NOTICES: usize = 200;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Outbox {
    /// Oldest first.
    copies: VecDeque<Copy>,
    /// The keys of the notices that ask what a reply has meant, each with that of its prompt.
    questions: VecDeque<(String, String)>,
    /// The whole service is down, or has asked for a pause.
    backoff: Backoff,
}

/// One card on this service.
#[derive(Default)]
struct Copy {
    wanted: Card,
    place: Place,
    message: Option<MessageRef>,
    /// What the message is known to show.
    shown: Option<Card>,
    /// A post may have got through unseen. A service that knows it again gives back the message
    /// as it was then.
    may_exist: bool,
    /// It asks nothing. It is posted even if it is closed, and only once.
    is_notice: bool,
    /// It is a notice whose message a person has deleted.
    is_unwanted: bool,
    reposts: usize,
    /// When its message got the card's present id.
    shown_at: Option<Duration>,
    backoff: Backoff,
}

#[derive(Default)]
struct Backoff {
    until: Duration,
    pause: Duration,
}

/// Where a card is posted.
#[derive(Clone, Debug, Default)]
pub enum Place {
    /// In its session's thread.
    #[default]
    Own,
    /// Where it was asked for: in this thread, or in the chat itself.
    Asked(Option<Thread>),
}

/// An edit of `message`, or a post if there is none.
pub struct Job {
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

impl Copy {
    fn new(wanted: Card) -> Self {
        Copy { wanted, ..Copy::default() }
    }

    fn is_current(&self) -> bool {
        self.is_unwanted || self.shown.as_ref() == Some(&self.wanted)
    }

    fn lose_message(&mut self) {
        (self.message, self.shown) = (None, None);
        self.reposts += 1;
    }
}

impl Outbox {
    /// Takes up a card from before a restart. Its last edit may or may not have been made.
    pub fn restore(&mut self, card: Card, message: Option<MessageRef>) {
        self.copies.push_back(Copy { message, may_exist: true, ..Copy::new(card) });
    }

    pub fn want(&mut self, card: Card) {
        match self.copies.iter_mut().find(|copy| copy.wanted.key == card.key) {
            Some(copy) => copy.wanted = card,
            None => self.copies.push_back(Copy::new(card)),
        }
    }

    /// `message` shows an earlier state of it, from before a restart.
    pub fn announce(&mut self, card: Card, place: Place, message: Option<MessageRef>) {
        match self.copies.iter_mut().find(|copy| copy.wanted.key == card.key) {
            Some(copy) => copy.wanted = card,
            None => {
                self.copies.push_back(Copy { is_notice: true, place, message, ..Copy::new(card) })
            }
        }
        let notices = self
            .copies
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, copy)| copy.is_notice && !copy.wanted.open);
        if let Some(oldest) = notices.map(|(index, _)| index).nth(MAX_NOTICES) {
            self.copies.remove(oldest);
        }
    }

    /// Cards go to another chat now, and their messages are left behind.
    pub fn post_all_again(&mut self) {
        self.copies.iter_mut().for_each(Copy::lose_message);
    }

    /// A reply to that notice will be a reply to this prompt.
    pub fn ask_back(&mut self, notice: String, prompt: String) {
        self.questions.push_front((notice, prompt));
        self.questions.truncate(MAX_NOTICES);
    }

    /// The key of the open prompt that a message shows, or asks back about.
    pub fn key_of(&self, message: &MessageRef) -> Option<&str> {
        let copy = self.copies.iter().find(|copy| copy.message.as_ref() == Some(message))?;
        let asked = self.questions.iter().find(|(notice, _)| *notice == copy.wanted.key);
        let key = asked.map_or(&copy.wanted.key, |(_, prompt)| prompt);
        let copy = self.copies.iter().find(|copy| copy.wanted.key == *key)?;
        (copy.wanted.open && !copy.is_notice).then_some(key)
    }

    /// The key of a session's open prompt, and since when its message has shown it as it is.
    pub fn prompt_of(&self, session: &str) -> Option<(&str, Option<Duration>)> {
        let is_its = |copy: &&Copy| {
            let topic = copy.wanted.topic.as_ref();
            copy.wanted.open && !copy.is_notice && topic.is_some_and(|topic| topic.key == session)
        };
        let copy = self.copies.iter().find(is_its)?;
        let is_shown = copy.shown.as_ref().is_some_and(|shown| shown.id == copy.wanted.id);
        Some((&copy.wanted.key, copy.shown_at.filter(|_| is_shown)))
    }

    /// The next request, or else the time at which there may be one. Report its result to
    /// [`Outbox::done`] before asking again.
    pub fn next(&mut self, now: Duration) -> Result<Job, Option<Duration>> {
        // A prompt that closed before it could be posted rings no phone.
        self.copies.retain(|copy| {
            copy.wanted.open || (copy.is_notice || copy.message.is_some()) && !copy.is_current()
        });
        let due = |copy: &Copy| copy.backoff.until.max(self.backoff.until);
        let behind = || self.copies.iter().filter(|copy| !copy.is_current());
        // New prompts first, then those that someone may be looking at, then notices, then outcomes.
        let urgency = |copy: &&Copy| {
            let is_board_edit = copy.wanted.purpose == Purpose::Board && copy.message.is_some();
            (copy.is_notice || !copy.wanted.open, copy.message.is_some(), is_board_edit)
        };
        let copy = behind().filter(|copy| due(copy) <= now).min_by_key(urgency);
        let copy = copy.ok_or_else(|| behind().map(due).min())?;
        let mut card = copy.wanted.clone();
        if copy.message.is_none() && copy.reposts > 0 {
            // Under its old key, a service would give back the message that was deleted.
            card.key = format!("{}-{}", card.key, copy.reposts);
        }
        Ok(Job {
            key: copy.wanted.key.clone(),
            message: copy.message.clone(),
            card,
            place: copy.place.clone(),
        })
    }

    /// Gives whether the message now shows its outcome, and needs no more edits.
    pub fn done(&mut self, job: Job, result: &Result<MessageRef, Failure>, now: Duration) -> bool {
        let Some(index) = self.copies.iter().position(|copy| copy.wanted.key == job.key) else {
            return true;
        };
        let copy = &mut self.copies[index];
        match result {
            Ok(message) => {
                let is_sure =
                    job.message.is_some() || !copy.may_exist || copy.wanted.file.is_some();
                if job.message.is_none()
                    || copy.shown.as_ref().is_none_or(|old| old.id != job.card.id)
                {
                    copy.shown_at = Some(now);
                }
                copy.shown = is_sure.then_some(Card { key: job.key, ..job.card });
                copy.message = Some(message.clone());
                (copy.backoff, self.backoff) = Default::default();
                return copy.shown.as_ref().is_some_and(|card| !card.open);
            }
            Err(Failure::RetryAfter(delay)) => self.backoff.until = now + *delay,
            Err(Failure::Gone) if copy.is_notice && job.message.is_some() => {
                copy.is_unwanted = true;
                return !copy.wanted.open;
            }
            Err(Failure::Gone | Failure::Moved(_)) if job.message.is_some() => copy.lose_message(),
            Err(Failure::Temporary(_)) => {
                (copy.shown, copy.may_exist) = (None, true);
                self.backoff.fail(now);
                // If this card is what the service chokes on, the others still get their turn.
                copy.backoff.fail(self.backoff.until);
            }
            Err(_) if copy.wanted.open || copy.is_notice => copy.backoff.fail(now),
            Err(_) => _ = self.copies.remove(index),
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::from_secs(1);

    fn card(key: &str, open: bool) -> Card {
        Card { key: key.into(), open, ..Card::default() }
    }

    fn send(outbox: &mut Outbox, result: Result<&str, Failure>) -> String {
        let job = outbox.next(NOW).expect("a job");
        let key = job.card.key.clone();
        outbox.done(job, &result.map(|message| MessageRef(message.into())), NOW);
        key
    }

    #[test]
    fn a_new_prompt_goes_ahead_of_an_outcome() {
        let mut outbox = Outbox::default();
        outbox.want(card("old", true));
        send(&mut outbox, Ok("1"));
        outbox.want(card("old", false));
        outbox.want(card("new", true));
        assert_eq!([send(&mut outbox, Ok("2")), send(&mut outbox, Ok("1"))], ["new", "old"]);
        assert_eq!(outbox.next(NOW).err(), Some(None));
    }

    #[test]
    fn a_refused_card_holds_up_no_other() {
        let mut outbox = Outbox::default();
        outbox.want(card("bad", true));
        outbox.want(card("good", true));
        send(&mut outbox, Err(Failure::Refused("no".into())));
        assert_eq!(send(&mut outbox, Ok("1")), "good");
        assert_eq!(outbox.next(NOW).err(), Some(Some(NOW + FIRST_PAUSE)));
    }

    #[test]
    fn a_rate_limit_holds_up_every_card_for_its_delay() {
        let mut outbox = Outbox::default();
        outbox.want(card("a", true));
        outbox.want(card("b", true));
        send(&mut outbox, Err(Failure::RetryAfter(Duration::from_secs(7))));
        assert_eq!(outbox.next(NOW).err(), Some(Some(Duration::from_secs(8))));
    }
}
