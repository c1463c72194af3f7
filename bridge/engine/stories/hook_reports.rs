//! How a hook's report of a call joins the dialog that only keys can answer.

use super::{DIALOG, STEPS, Story, folded, laid_out};

#[test]
fn a_dialog_that_hides_one_more_row_keeps_its_card_and_its_report_but_not_its_buttons() {
    let mut story = Story::new();
    story.see(0, "");
    story.report(&STEPS.join("\n"));
    let before = story.settle(&folded(1));
    let after = story.settle(&folded(2));
    story.tap(&before);
    story.see(10, &folded(2));
    assert_eq!((story.keys, story.cards.len(), after.body), (0, 1, STEPS.join("\n")));
}

#[test]
fn a_dialog_that_is_first_drawn_without_its_last_row_ends_as_one_whole_card() {
    for is_torn in [false, true] {
        let mut story = Story::new();
        story.see(0, "");
        story.report(&STEPS.join("\n"));
        let before = story.settle(&laid_out(1, &STEPS[1..3]));
        assert!(before.notes[0].contains("hidden"));
        if is_torn {
            story.see(10, "╭───╮\n│ ... 2 hid");
        }
        let after = story.settle(&folded(2));
        assert_ne!(before.id, after.id);
        assert_eq!((story.cards.len(), after.body, after.notes), (1, STEPS.join("\n"), vec![]));
    }
}

#[test]
fn a_last_row_that_the_report_lacks_or_a_rival_shares_leaves_the_warning() {
    let (steps, rival) = (STEPS.join("\n"), STEPS.join("\n").replace("fetch", "wipe"));
    let longer = laid_out(2, &[STEPS[2], STEPS[3], "make wipe"]);
    let cases = [(folded(1), None, longer), (laid_out(1, &STEPS[1..3]), Some(rival), folded(2))];
    for (first, rival, last) in cases {
        let mut story = Story::new();
        story.see(0, "");
        story.report(&steps);
        story.settle(&first);
        rival.inspect(|rival| story.report(rival));
        assert!(story.settle(&last).notes[0].contains("hidden"));
        assert_eq!(story.cards.len(), 1);
    }
}

#[test]
fn a_rival_that_has_expired_still_leaves_the_warning() {
    let (mut story, first) = (Story::new(), laid_out(1, &STEPS[1..3]));
    story.see(0, "");
    story.report(&STEPS.join("\n"));
    story.settle(&first);
    story.report(&STEPS[..3].join("\n"));
    story.see(10, &first);
    story.see(60_000, &first);
    assert!(story.settle(&folded(2)).notes[0].contains("hidden"));
    assert_eq!(story.cards.len(), 1);
}

#[test]
fn a_report_outlasts_the_wait_that_a_flood_puts_on_its_card() {
    let mut story = Story::new();
    for build in 0..12 {
        let text = DIALOG.replace("Deploy", &format!("Deploy build {build}"));
        story.see(10, &text);
        story.see(10_000, &text);
    }
    story.see(10, "$ ");
    story.see(2000, "$ ");
    story.report(&STEPS.join("\n"));
    story.settle(&folded(2));
    assert!(story.cards.iter().all(|card| !card.open));
    story.see(8000, &folded(2));
    assert_eq!(story.cards.last().unwrap().body, STEPS.join("\n"));
}

#[test]
fn a_report_that_comes_while_the_screen_is_redrawn_joins_the_card() {
    let mut story = Story::new();
    story.settle(&folded(2));
    story.see(10, "");
    story.report(&STEPS.join("\n"));
    assert_eq!(story.settle(&folded(2)).body, STEPS.join("\n"));
}

#[test]
fn a_second_report_that_fits_the_same_rows_brings_back_the_warning() {
    let mut story = Story::new();
    story.see(0, "");
    story.report(&STEPS.join("\n"));
    assert!(story.settle(&folded(2)).notes.is_empty());
    story.report(&STEPS.join("\n").replace("fetch", "wipe"));
    assert!(story.settle(&folded(2)).notes[0].contains("hidden"));
}
