//! An incident lasts from a job's first trouble until the job has been well for some hours. Its
//! repeats are counted on one card, and only news rings.

use bots::Card;
use once_cell::sync::Lazy;
use regex::Regex;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::Moment;
use crate::ids::tag;
use crate::notice::notice;
use crate::reminder::WAIT_FACTOR;
use crate::wording::span;

const HOUR: i64 = 3600;
/// This is just under a day, so that a nightly job that keeps failing rings every night.
const LONGEST_WAIT: i64 = 23 * HOUR;
/// A job that fails again within this time after its last trouble is flapping.
const CALM_SECONDS: i64 = 6 * HOUR;
/// A card is edited for this long after its last trouble. By then a reminder is due anyway.
const EDITED_SECONDS: i64 = 25 * HOUR;
/// After this many causes, further ones wait for the next reminder.
const MAX_CAUSES: usize = 8;
const ABSENT: &str = "absent";

/// What has gone wrong, in a form that is equal for equal causes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    kind: String,
    /// A digest of the words in the last row of output.
    words: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Incident {
    since: i64,
    count: u32,
    last: Trouble,
    last_at: i64,
    /// The card of the last trouble, under the key of the message that shows it.
    card: Card,
    /// The last two troubles had different words, so new words may well be noise.
    is_varying: bool,
    /// The causes that have rung.
    rung: Vec<Trouble>,
    rung_at: Option<i64>,
    reminders: u32,
    /// Whether the last run has succeeded, and whether people were last told that the job is well.
    is_well: bool,
    is_told_well: bool,
    /// How many results in a row have gone against what people were told.
    streak: u32,
    /// How often people have been told of a recovery or a relapse.
    turns: u32,
    is_forgotten: bool,
    #[serde(skip)]
    news: News,
}

/// What has happened since the cards were last taken.
#[derive(Clone, Debug, Default)]
struct News {
    needs_edit: bool,
    has_new_card: bool,
    has_recovered: bool,
    /// The last state of the card whose place the new one takes.
    replaced: Option<Card>,
}

impl Trouble {
    /// `kind` is the same for troubles that have the same outcome, such as one exit status. Of the
    /// output only plain words count, since times, counts, ids and paths differ with each run.
    pub fn new(kind: impl Into<String>, output: &str) -> Self {
        static WORD: Lazy<Regex> = Lazy::new(|| {
            Regex::new(r"^\W*(\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+)\W*$").expect("a valid pattern")
        });
        static DATE: Lazy<Regex> = Lazy::new(|| {
            let names =
                "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";
            Regex::new(&format!("^({names}|AM|PM)$")).expect("a valid pattern")
        });
        let last_row = output.lines().rfind(|row| !row.trim().is_empty()).unwrap_or("");
        let words = last_row.split_whitespace().filter_map(|own| WORD.captures(own)?.get(1));
        let words: Vec<&str> =
            words.map(|word| word.as_str()).filter(|word| !DATE.is_match(word)).collect();
        Trouble { kind: kind.into(), words: tag(&words.join(" ")) }
    }

    /// The trouble of a job whose expected run has not come.
    pub fn absent() -> Self {
        Trouble::new(ABSENT, "")
    }
}

impl Incident {
    pub fn new(now: i64) -> Self {
        Incident { since: now, ..Incident::default() }
    }

    pub fn add(&mut self, trouble: Trouble, card: Card, is_snoozed: bool, moment: Moment) {
        let is_new_cause = self.is_new_cause(&trouble);
        let is_reminder_due = self.is_reminder_due(moment);
        self.streak = if self.is_told_well { self.streak + 1 } else { 0 };
        let is_news = is_new_cause || self.has_turned();
        let rings = !is_snoozed && (is_news || is_reminder_due && !moment.is_quiet);
        let (mut key, mut is_silent) = (self.card.key.clone(), self.card.is_silent);
        if rings || !self.card.open {
            if self.card.open && !self.news.has_new_card {
                self.news.replaced = Some(self.draw());
            }
            self.news.has_new_card = true;
            key = tag(&format!("{} {} {}", card.key, self.since, self.count));
            is_silent = !rings || moment.is_quiet;
        }
        if rings {
            self.reminders += u32::from(!is_news);
            self.rung_at = Some(moment.now);
            if self.rung.len() >= MAX_CAUSES && !is_news {
                self.rung.clear();
            }
            if !self.rung.contains(&trouble) {
                self.rung.push(trouble.clone());
            }
            if self.is_told_well {
                self.turn();
            }
        }
        self.card = Card { key, is_silent, open: true, ..card };
        self.is_varying = self.count > 0 && trouble != self.last;
        self.count += 1;
        self.last = trouble;
        self.last_at = moment.now;
        self.is_well = false;
        self.news.needs_edit = true;
        self.news.has_recovered = false;
    }

    pub fn add_success(&mut self) {
        self.news.needs_edit |= !std::mem::replace(&mut self.is_well, true);
        self.streak = if self.is_told_well { 0 } else { self.streak + 1 };
        if self.has_turned() {
            self.turn();
            self.news.has_recovered = true;
        }
    }

    fn is_new_cause(&self, trouble: &Trouble) -> bool {
        let is_new_kind = self.rung.iter().all(|known| known.kind != trouble.kind);
        let has_new_words = !self.rung.contains(trouble) && !self.is_varying;
        (is_new_kind || has_new_words) && self.rung.len() < MAX_CAUSES
    }

    fn is_reminder_due(&self, moment: Moment) -> bool {
        let grown = |first: i64| first.saturating_mul(WAIT_FACTOR.saturating_pow(self.reminders));
        let wait = moment.first_reminder.map_or(LONGEST_WAIT, grown).min(LONGEST_WAIT);
        // The first waits are shorter than the turns of a job that flaps slowly.
        let wait = if self.turns > 1 { wait.max(CALM_SECONDS) } else { wait };
        self.rung_at.is_none_or(|at| (moment.now - at).abs() >= wait)
    }

    /// The first recovery and the first relapse are told at once. After that, a job must keep to
    /// its new result for 3 runs, then for 9, and so on.
    fn has_turned(&self) -> bool {
        self.streak >= 3_u32.saturating_pow(self.turns / 2)
    }

    fn turn(&mut self) {
        self.is_told_well = !self.is_told_well;
        self.turns += 1;
        self.streak = 0;
    }

    pub fn snooze(&mut self) {
        self.rung_at = None;
    }

    pub fn note_ring(&mut self, now: i64) {
        self.rung_at = Some(now);
    }

    pub fn forget(&mut self) {
        self.is_forgotten = true;
    }

    pub fn is_failing(&self) -> bool {
        !self.is_well
    }

    pub fn is_absent(&self) -> bool {
        self.last.kind == ABSENT
    }

    pub fn is_shown(&self) -> bool {
        self.card.open
    }

    pub fn has_new_card(&self) -> bool {
        self.news.has_new_card
    }

    pub fn is_over(&self, now: i64) -> bool {
        self.is_forgotten || self.is_well && now - self.last_at >= CALM_SECONDS
    }

    pub fn take_cards(&mut self, name: &str, now: i64) -> Vec<Card> {
        let News { needs_edit, has_new_card, has_recovered, replaced } =
            std::mem::take(&mut self.news);
        let is_over = self.is_over(now);
        let mut cards = Vec::new();
        if let Some(mut old) = replaced {
            old.notes.push(t!("alarm.replaced").into());
            cards.push(Card { open: false, buttons: Vec::new(), ..old });
        }
        let must_close = is_over || now - self.last_at >= EDITED_SECONDS;
        if self.card.open && (needs_edit || must_close) {
            self.card.open = !must_close;
            cards.push(self.draw());
        }
        let is_owed = is_over && self.is_well && !self.is_told_well;
        // An alarm that is posted only now says itself that the job has recovered.
        if (has_recovered || is_owed) && !has_new_card && !self.is_forgotten {
            let event = format!("{} recovered {}", self.card.key, self.turns);
            let mut card = notice(&event, format!("{name}: {}", t!("alarm.recovered")));
            card.notes
                .push(t!("alarm.total", count = self.count, time = span(now - self.since)).into());
            cards.push(Card { is_silent: true, ..card });
        }
        cards
    }

    fn draw(&self) -> Card {
        let mut card = self.card.clone();
        let time = span(self.last_at - self.since);
        // Under a missing run, "5 times" would be read as five missing runs.
        let count = if self.is_absent() { "alarm.total" } else { "alarm.repeats" };
        let notes = [
            (self.count > 1, t!(count, count = self.count, time = time)),
            (self.turns > 1, t!("alarm.flaps")),
            (self.is_well, t!("alarm.is_well")),
            (self.is_forgotten, t!("alarm.forgotten")),
        ];
        card.notes.extend(notes.into_iter().filter(|(holds, _)| *holds).map(|(_, own)| own.into()));
        if self.is_forgotten {
            card.buttons.clear();
        }
        card
    }
}
