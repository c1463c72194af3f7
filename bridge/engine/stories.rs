//! Short stories on a simulated clock, for the rules about time.

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use pane_parser::{Facts, Profiles, Screen, read};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::Engine;
use crate::event::{AgentEvent, Event, Now, Request, SendResult};
use crate::model::{Actor, AskRecord};
use crate::rules::ToolCall;
use crate::terminal::{PaneId, Snapshot, Status};

pub const DIALOG: &str = "? Deploy?\n❯ Yes\n  No\n\nenter to select";
const UNREADABLE: &str = "~~ widget ~~\nPress any key to go on";

const GRACE: Duration = Duration::from_secs(10);

pub struct Story {
    engine: Engine,
    pub now: Now,
    pub cards: Vec<Card>,
    pub keys: usize,
    records: Vec<AskRecord>,
}

impl Story {
    pub fn new() -> Self {
        let engine = Engine::new(Arc::default(), GRACE, StdRng::seed_from_u64(0));
        Story { engine, now: Now::default(), cards: Vec::new(), keys: 0, records: Vec::new() }
    }

    fn handle(&mut self, event: Event) {
        let effects = self.engine.handle(event, self.now);
        self.keys += usize::from(effects.press.is_some());
        self.records.extend(effects.records.iter().cloned());
        for card in effects.records.into_iter().map(|record| record.card) {
            self.cards.retain(|old| old.key != card.key);
            self.cards.push(card);
        }
    }

    /// The pane shows `text`, this many milliseconds after the last event.
    pub fn see(&mut self, after: u64, text: &str) -> Arc<Snapshot> {
        self.now.steady += Duration::from_millis(after);
        self.now.unix = self.now.steady.as_secs() as i64;
        let screen = Screen::decode(text.as_bytes()).unwrap();
        let reading = read(&screen, &Facts::default(), Profiles::built_in());
        let (pane, status, Now { steady, unix }) = (PaneId::default(), Status::default(), self.now);
        let snapshot = Arc::new(Snapshot {
            pane,
            taken: steady,
            clock: unix,
            status,
            capture: text.into(),
            reading,
            turn: None,
        });
        self.handle(Event::Seen(snapshot.clone()));
        snapshot
    }

    fn settle(&mut self, text: &str) -> Card {
        self.see(10, text);
        self.see(2000, text);
        self.cards.last().unwrap().clone()
    }

    /// A hook reports that this command is being asked.
    fn report(&mut self, command: &str) {
        let call = ToolCall {
            command: Some(command.into()),
            detail: command.into(),
            ..ToolCall::default()
        };
        self.handle(Event::AgentEvent { pane: PaneId::default(), heard: AgentEvent::Asks(call) });
    }

    fn tap(&mut self, card: &Card) {
        self.press(card, &card.buttons[0].action);
    }

    fn press(&mut self, card: &Card, action: &str) {
        let (id, action) = (card.id.clone(), action.to_owned());
        let request = Request::Press { id, action, text: None, selected: Vec::new() };
        self.handle(Event::Request { actor: Actor::default(), request });
    }
}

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

fn agents_dialog(rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("   {row}\n")).collect();
    format!(
        "{}\n Bash command\n\n{rows}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend",
        "─".repeat(40)
    )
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
    story.handle(Event::Seen(old));
    assert_eq!(story.keys, 0);
}

#[test]
fn a_tap_is_not_carried_out_after_a_long_stall() {
    let mut story = Story::new();
    let card = story.settle(DIALOG);
    story.tap(&card);
    story.see(60_000, DIALOG);
    assert_eq!(story.keys, 0);
    assert!(story.cards[0].notes[0].contains("stalled"));
}

#[test]
fn a_torn_frame_after_the_last_key_does_not_decide_the_outcome() {
    for (then, outcome) in [("$ ", "Answered"), (DIALOG, "Unconfirmed")] {
        let mut story = Story::new();
        let card = story.settle(DIALOG);
        story.tap(&card);
        story.see(10, DIALOG);
        story.handle(Event::KeySent { pane: PaneId::default(), result: SendResult::Sent });
        for (after, text) in [(20, ""), (20, DIALOG), (20, then), (4000, then)] {
            story.see(after, text);
        }
        assert!(story.cards[0].notes.concat().contains(outcome), "{:?}", story.cards[0]);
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

    story.engine = Engine::new(Arc::default(), GRACE, StdRng::seed_from_u64(1));
    story.handle(Event::Restored(Box::new(stored)));
    story.see(10, parts);
    story.press(&card, "on.1");
    story.tap(&with_auth);
    story.see(10, parts);
    assert_eq!(story.keys, 0);
}

const STEPS: [&str; 4] = ["make fetch", "make configure", "make documentation", "make install-all"];

/// A dialog for [`STEPS`], with the first of them behind a count.
fn folded(hidden: usize) -> String {
    laid_out(hidden, &STEPS[hidden..])
}

fn laid_out(hidden: usize, rows: &[&str]) -> String {
    let rows = rows.join("\n");
    let text = format!("... {hidden} hidden ...\n{rows}\nRun this?\n❯ 1. Yes\n  2. No");
    let framed: String = text.lines().map(|row| format!("│ {row:30} │\n")).collect();
    format!("╭{0}╮\n{framed}╰{0}╯", "─".repeat(32))
}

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
