//! When a screen gets a card, and when a tap on that card sends a key.

use std::time::Duration;

use super::{DIALOG, STEPS, Story, agents_dialog};
use crate::event::{Event, KeyPurpose};
use crate::model::{Outcome, SendResult};
use crate::terminal::PaneId;

const UNREADABLE: &str = "~~ widget ~~\nPress any key to go on";

#[test]
fn a_night_without_an_answer_sends_no_key() {
    let mut story = Story::new();
    for _ in 0..8 * 60 {
        story.see(60_000, DIALOG);
    }
    assert_eq!((story.keys, story.cards.len()), (0, 1));
}

#[test]
fn a_frame_gets_a_card_only_once_it_has_been_seen_twice() {
    let mut story = Story::new();
    story.see(0, &DIALOG.replace("Deploy?", "Depl?"));
    story.see(60, DIALOG);
    assert!(story.cards.is_empty());
    story.see(60, DIALOG);
    assert_eq!(story.cards.iter().map(|card| &card.question).collect::<Vec<_>>(), ["Deploy?"]);
}

#[test]
fn an_unreadable_screen_is_tried_for_two_seconds_before_the_fallback_card() {
    let mut story = Story::new();
    story.see(0, UNREADABLE);
    story.see(1900, UNREADABLE);
    assert!(story.cards.is_empty());
    story.see(100, UNREADABLE);
    assert_eq!(story.cards[0].buttons[0].label, "Approve");
}

#[test]
fn a_question_above_the_cursor_gets_a_card_unless_it_was_seen_to_take_its_enter() {
    let (open, under) = ("Go on? [Y/n] ", "Go on? [Y/n]\n");
    let again = format!("{under}{under}");
    // A question that was seen only once may have been a frame half drawn.
    let cases = [
        (&[under][..], 1),
        (&[open, under], 1),
        (&[open, open, under], 0),
        (&[under, under, "Go on? [Y/n]\n\n"], 0),
        (&[under, under, "Go on? [Y/n]\n\n", &again], 1),
    ];
    for (screens, open_cards) in cases {
        let mut story = Story::new();
        screens.iter().for_each(|text| story.see_relayed(100, text));
        (0..5).for_each(|_| story.see_relayed(1000, screens[screens.len() - 1]));
        assert_eq!(story.cards.iter().filter(|card| card.open).count(), open_cards, "{screens:?}");
    }
}

#[test]
fn a_prompt_that_is_back_after_a_gap_keeps_its_card_but_not_its_buttons() {
    let mut story = Story::new();
    let before = story.settle(DIALOG);
    story.see(10, "");
    let after = story.settle(DIALOG);
    story.tap(&before);
    story.see(10, DIALOG);
    assert_eq!((story.keys, story.cards.len()), (0, 1));
    story.tap(&after);
    story.see(10, DIALOG);
    assert_eq!(story.keys, 1);
}

#[test]
fn a_prompt_below_numbered_rows_keeps_its_buttons_while_it_stands() {
    let screen = format!("Copied part 1\nCopied part 2\nCopied part 3\n{DIALOG}");
    let mut story = Story::new();
    let card = story.settle(&screen);
    assert!(card.body.contains("Copied part 1"));
    story.see(1000, &screen);
    assert_eq!(story.tap(&card), None);
    story.see(10, &screen);
    assert_eq!(story.keys, 1);
}

#[test]
fn an_agents_dialog_that_is_filled_in_at_once_keeps_its_card_but_not_its_buttons() {
    for (first, after, cards) in [(&[][..], 200, 1), (&[], 4000, 2), (&["pwd"], 200, 2)] {
        let mut story = Story::new();
        story.see(0, &agents_dialog(first));
        story.see(60, &agents_dialog(first));
        let (before, whole) = (story.cards[0].clone(), agents_dialog(&STEPS));
        story.see(after, &whole);
        assert!(story.settle(&whole).body.contains(STEPS[3]));
        story.tap(&before);
        story.see(10, &whole);
        assert_eq!((story.keys, story.cards.len()), (0, cards));
    }
}

#[test]
fn an_agents_dialog_gets_no_key_in_its_first_moments() {
    let agents = agents_dialog(&["ls"]);
    for (dialog, keys_at_once) in [(agents.as_str(), 0), (DIALOG, 1)] {
        let mut story = Story::new();
        story.see(0, dialog);
        story.see(60, dialog);
        story.tap(&story.cards[0].clone());
        story.see(100, dialog);
        assert_eq!(story.keys, keys_at_once);
        story.see(500, dialog);
        assert_eq!(story.keys, 1);
    }
}

#[test]
fn a_screen_that_changes_after_the_tap_gets_no_key() {
    for (shown, then) in [
        (DIALOG, DIALOG.replace("Deploy", "Wipe")),
        (UNREADABLE, UNREADABLE.replace("widget", "other")),
    ] {
        let mut story = Story::new();
        let card = story.settle(shown);
        story.tap(&card);
        story.see(10, &then);
        assert_eq!(story.keys, 0);
    }
}

#[test]
fn a_capture_from_before_the_tap_is_not_acted_on() {
    let mut story = Story::new();
    let card = story.settle(DIALOG);
    let old = story.see(10, DIALOG);
    story.now.steady += Duration::from_millis(500);
    story.tap(&card);
    story.send(Event::Seen(old));
    assert_eq!(story.keys, 0);
}

#[test]
fn a_tap_is_not_carried_out_after_a_long_stall() {
    let mut story = Story::new();
    let card = story.settle(DIALOG);
    story.tap(&card);
    story.see(60_000, DIALOG);
    assert_eq!(story.keys, 0);
    assert_eq!(story.outcomes(), [Outcome::Interrupted]);
}

#[test]
fn a_torn_frame_after_the_last_key_does_not_decide_the_outcome() {
    for (then, outcome) in [("$ ", Outcome::Answered), (DIALOG, Outcome::Unconfirmed)] {
        let mut story = Story::new();
        let card = story.settle(DIALOG);
        story.tap(&card);
        story.see(10, DIALOG);
        story.send(Event::KeySent {
            pane: PaneId::default(),
            purpose: KeyPurpose::Answer,
            result: SendResult::Sent,
        });
        for (after, text) in [(20, ""), (20, DIALOG), (20, then), (4000, then)] {
            story.see(after, text);
        }
        assert_eq!(story.outcomes(), [outcome]);
        assert_eq!(story.keys, 1);
    }
}

#[test]
fn a_question_that_changes_every_second_does_not_flood_the_chat() {
    let mut story = Story::new();
    for second in 0..60 {
        let text = DIALOG.replace("Deploy", &format!("Deploy build {second}"));
        story.see(500, &text);
        story.see(500, &text);
    }
    assert_eq!(story.cards.len(), 5);
    assert!(story.settle(DIALOG).open);
}

#[test]
fn an_old_submit_sends_no_other_ticks_after_a_crash_on_a_full_disk() {
    let parts = "? Parts?\n❯ [ ] Auth\n  [ ] Search\n\nspace to toggle · enter to submit";
    let mut story = Story::new();
    let card = story.settle(parts);
    let stored = story.records[0].clone();
    story.press(&card, "on.0");
    let with_auth = story.cards[0].clone();

    story.restart(vec![stored]);
    story.see(10, parts);
    story.press(&card, "on.1");
    story.tap(&with_auth);
    story.see(10, parts);
    assert_eq!(story.keys, 0);
}
