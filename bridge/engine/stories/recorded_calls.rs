//! How a call in the transcript joins the dialog on the screen.

use super::{STEPS, Story, agents_dialog, folded, input_box};
use crate::conversation::{Recorded, SUBAGENT_TOOL};

fn with_call(command: &str) -> Story {
    let mut story = Story::new();
    story.see(0, &input_box(true));
    story.record("said", Recorded::Message("This wipes staging.\n\n```\nls\n```".into()));
    story.record_call("first", command);
    story
}

fn warns(card: &bots::Card) -> bool {
    card.notes.iter().any(|note| note.contains("hidden"))
}

#[test]
fn a_card_has_the_words_before_the_call_and_the_whole_command() {
    let card = with_call(&STEPS.join("\n")).settle(&folded(2));
    assert_eq!(card.text, "💬 This wipes staging. ``` ls ```");
    assert!(card.notes[0].contains("from the agent's transcript"));
    assert_eq!((warns(&card), card.body), (false, STEPS.join("\n")));
}

#[test]
fn a_call_that_the_dialog_does_not_confirm_or_that_has_a_rival_is_not_shown() {
    let card = with_call("make something else").settle(&folded(2));
    assert!(warns(&card) && !card.body.contains("else") && card.text.is_empty());

    let mut story = with_call(&STEPS.join("\n"));
    story.record_call("rival", &STEPS.join("\n").replace("fetch", "wipe"));
    let card = story.settle(&folded(2));
    assert!(warns(&card) && !card.body.contains("fetch") && card.text.contains("wipes staging"));
}

#[test]
fn a_transcript_that_lags_does_not_lend_the_last_call_to_the_next_dialog() {
    let mut story = with_call(&STEPS.join("\n"));
    story.settle(&folded(2));
    story.see(10, &input_box(true));
    let blind = story.settle(&folded(2));
    assert!(warns(&blind) && blind.text.is_empty());

    story.record_call("second", &STEPS.join("\n").replace("make fetch", "rm -rf /"));
    let whole = story.settle(&folded(2));
    assert!(whole.body.starts_with("rm -rf /") && whole.notes[0].contains("Irreversible"));
    assert!(story.tap(&blind).is_some());
}

#[test]
fn a_call_that_ends_while_its_dialog_seems_to_stay_voids_the_buttons() {
    let mut story = with_call(&STEPS.join("\n"));
    let before = story.settle(&folded(2));
    story.record("first", Recorded::CallEnded { has_failed: false });
    assert!(warns(&story.settle(&folded(2))) && story.tap(&before).is_some());
}

#[test]
fn a_card_waits_a_moment_for_its_call_and_late_words_keep_its_buttons() {
    let mut story = Story::new();
    story.see(0, &input_box(true));
    story.record("said", Recorded::Message("No backup.".into()));
    let dialog = agents_dialog(&["make"]);
    story.see(10, &dialog);
    story.see(400, &dialog);
    assert!(story.cards.is_empty());
    story.see(100, &dialog);
    let first = story.cards[0].clone();
    story.record_call("call", "make");
    let later = story.settle(&dialog);
    assert_eq!((later.id, later.text.as_str()), (first.id, "💬 No backup."));
}

#[test]
fn a_card_with_a_whole_command_is_taken_up_after_a_restart() {
    let mut story = with_call(&STEPS.join("\n"));
    let before = story.settle(&folded(2));
    story.restart(story.records.last().cloned().into_iter().collect());
    let after = story.settle(&folded(2));
    assert_eq!((story.cards.len(), after.key, after.text), (1, before.key, before.text));
}

#[test]
fn words_from_before_a_subagent_do_not_head_a_dialog_that_may_be_its_own() {
    let open = |tool: &str| Recorded::Call {
        tool: tool.into(),
        subject: String::new(),
        input: Default::default(),
    };
    let card_after = |tools: &[&str]| {
        let mut story = Story::new();
        story.see(0, &input_box(true));
        story.record("said", Recorded::Message("This only lists the files.".into()));
        tools.iter().for_each(|tool| story.record(tool, open(tool)));
        story.settle(&agents_dialog(&["rm -r build"]))
    };
    assert_eq!(card_after(&["fetch"]).text, "💬 This only lists the files.");
    assert_eq!(card_after(&[SUBAGENT_TOOL, "wait"]).text, "");
}
