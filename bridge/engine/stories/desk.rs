//! How long phones stay quiet while the person is at their desk.

use std::time::Duration;

use super::{DIALOG, Story, input_box};
use crate::event::Event;
use crate::presence::Whereabouts;

/// Shows a prompt from now on, with a key in another pane in each second for which `types` holds.
/// It gives the second in which phones get the card.
fn rings_after(story: &mut Story, types: impl Fn(u64) -> bool) -> u64 {
    let is_out = |second: &u64| {
        story.wait(950);
        if types(*second) {
            story.send(Event::Typed(Duration::ZERO));
        }
        story.see(0, DIALOG);
        story.see(50, DIALOG);
        !story.records.last().unwrap().is_held
    };
    (0..1000).find(is_out).unwrap()
}

#[test]
fn a_card_rings_three_graces_after_the_last_key_elsewhere_or_after_three_minutes() {
    type IsTyping = fn(u64) -> bool;
    let cases: [(IsTyping, u64); 4] = [
        (|_| false, 0),
        (|second| second == 0, 30),
        (|second| second <= 50 && second % 25 == 0, 80),
        (|_| true, 180),
    ];
    for (types, expected) in cases {
        let mut story = Story::new();
        assert_eq!(rings_after(&mut story, types), expected);
        assert_eq!(story.desk_lines.len(), usize::from(expected > 0));
    }
}

#[test]
fn an_old_key_on_another_server_does_not_undo_a_new_one() {
    let mut story = Story::new();
    story.send(Event::Typed(Duration::ZERO));
    story.send(Event::Typed(Duration::from_secs(5000)));
    assert_eq!(rings_after(&mut story, |_| false), 29);
}

#[test]
fn here_holds_without_keys_until_it_runs_out() {
    for (seconds_left, expected) in [(3600, 180), (30, 29), (-5, 0)] {
        let mut story = Story::new();
        story.send(Event::Whereabouts(Whereabouts::Here { until: story.now.unix + seconds_left }));
        assert_eq!(rings_after(&mut story, |_| false), expected);
    }
}

#[test]
fn a_prompt_before_the_persons_eyes_gets_no_line_in_tmux_and_one_grace() {
    let mut story = Story::new();
    story.typed_at = story.now.unix;
    story.send(Event::Typed(Duration::ZERO));
    story.settle(DIALOG);
    assert!(story.records.last().unwrap().is_held && story.desk_lines.is_empty());
    assert_eq!(rings_after(&mut story, |_| false), 9);
}

#[test]
fn a_reply_in_the_pane_that_the_person_has_left_rings_after_three_minutes() {
    let mut story = Story::new();
    story.typed_at = story.now.unix;
    story.see(0, &format!("❯ Fix it\n\n{}", input_box(true)));
    let replied = format!("❯ Fix it\n\n● Fixed.\n\n{}", input_box(false));
    let rings = |_: &u64| {
        story.see(1000, &replied);
        story.notices.iter().any(|card| !card.is_silent)
    };
    assert_eq!((1..1000).find(rings), Some(191));
}
