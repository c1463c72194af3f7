//! The second half of a double tap can land on a button that has only just appeared.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use bots::{Card, UserId};

/// Nobody can read a card in less than this time.
const MIN_READING_TIME: Duration = Duration::from_millis(500);
/// A tap that is this long after the last one is a new decision.
const TAPS_APART: Duration = Duration::from_secs(3);
const REMEMBERED_BUTTONS: usize = 200;

/// Detects the double taps on one chat service.
#[derive(Default)]
pub struct DoubleTaps {
    /// The id and the label of each button, for each open card by its key.
    buttons: HashMap<String, HashSet<(String, String)>>,
    fresh: Vec<FreshButton>,
    /// The id and the action of the latest buttons, each with the key of its card.
    recent: VecDeque<(String, String, String)>,
    last_taps: HashMap<UserId, Duration>,
}

struct FreshButton {
    id: String,
    action: String,
    /// When the button appeared. This is `None` while the request that shows it is on its way.
    shown_at: Option<Duration>,
}

impl DoubleTaps {
    /// Notes that a request to show this card is about to be made.
    pub fn will_show(&mut self, card: &Card, is_new_message: bool) {
        let old = self.buttons.remove(&card.key).filter(|_| !is_new_message).unwrap_or_default();
        let name = |button: &bots::Button| (card.id.clone(), button.label.clone());
        for button in card.buttons.iter().filter(|button| !old.contains(&name(button))) {
            let id = card.id.clone();
            let action = button.action.clone();
            // A tap does not say which message it is from, and an older one may have the same
            // button.
            let is_on_older_card = |(own_id, own_action, key): &(String, String, String)| {
                (own_id, own_action) == (&id, &action) && *key != card.key
            };
            if !self.recent.iter().any(is_on_older_card) {
                self.recent.push_front((id.clone(), action.clone(), card.key.clone()));
                self.fresh.push(FreshButton { id, action, shown_at: None });
            }
        }
        self.recent.truncate(REMEMBERED_BUTTONS);
        if card.open {
            self.buttons.insert(card.key.clone(), card.buttons.iter().map(name).collect());
        }
    }

    /// Notes that the request announced by `will_show` has ended.
    pub fn has_shown(&mut self, now: Duration) {
        self.fresh
            .retain_mut(|button| now < *button.shown_at.get_or_insert(now) + MIN_READING_TIME);
    }

    /// Notes a tap, and gives whether it must do nothing.
    pub fn is_too_soon(&mut self, user: &UserId, id: &str, action: &str, now: Duration) -> bool {
        let last = self.last_taps.get(user).copied().filter(|last| now < *last + TAPS_APART);
        let has_come_since = |button: &FreshButton, last: Duration| {
            (button.id.as_str(), button.action.as_str()) == (id, action)
                && button.shown_at.is_none_or(|at| last <= at && now < at + MIN_READING_TIME)
        };
        let is_too_soon =
            last.is_some_and(|last| self.fresh.iter().any(|button| has_come_since(button, last)));
        if !is_too_soon {
            self.last_taps.insert(user.clone(), now);
        }
        is_too_soon
    }
}

#[cfg(test)]
mod tests {
    use bots::Button;

    use super::*;

    fn show(taps: &mut DoubleTaps, id: &str, labels: &[&str], is_new: bool, at: u64) {
        let button = |label: &&str| Button {
            label: label.to_string(),
            action: label.to_string(),
            ..Button::default()
        };
        let buttons = labels.iter().map(button).collect();
        taps.will_show(
            &Card { key: "key".into(), id: id.into(), buttons, open: true, ..Card::default() },
            is_new,
        );
        taps.has_shown(Duration::from_millis(at));
    }

    #[test]
    fn only_a_button_that_has_just_come_ignores_the_person_who_has_just_tapped() {
        let mut taps = DoubleTaps::default();
        let at = Duration::from_millis;
        show(&mut taps, "a", &["Yes"], true, 0);
        assert!(!taps.is_too_soon(&UserId("1".into()), "a", "Yes", at(50)));
        show(&mut taps, "b", &["Yes", "Submit"], true, 300);
        assert!(taps.is_too_soon(&UserId("1".into()), "b", "Yes", at(350)));
        assert!(taps.is_too_soon(&UserId("1".into()), "b", "Yes", at(400)));
        assert!(!taps.is_too_soon(&UserId("2".into()), "b", "Yes", at(350)));
        assert!(!taps.is_too_soon(&UserId("1".into()), "b", "Yes", at(800)));
        show(&mut taps, "b", &["Submit", "Confirm"], false, 900);
        assert!(taps.is_too_soon(&UserId("1".into()), "b", "Confirm", at(950)));
        assert!(!taps.is_too_soon(&UserId("1".into()), "b", "Submit", at(950)));
    }
}
