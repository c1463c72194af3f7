//! When the engine says that a turn has ended.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{DIALOG, Story, input_box};
use crate::effects::{SessionEvent, TurnEnd};
use crate::event::Event;
use crate::model::{AgentEvent, SavedSession, TurnResult};
use crate::terminal::{HEADLESS, Origin, PaneId, ServerId};

fn started() -> Story {
    let mut story = Story::new();
    story.see(0, &input_box(false));
    story.wait(60_000);
    story.hear(AgentEvent::TurnStarted { hook_answers: true, info: None });
    story
}

impl Story {
    fn turn_ends(&self) -> Vec<TurnEnd> {
        let how = |event: &SessionEvent| {
            if let SessionEvent::TurnEnded(how) = event { Some(*how) } else { None }
        };
        self.events.iter().filter_map(how).collect()
    }
}

#[test]
fn a_reported_end_counts_once_the_screen_agrees() {
    let mut story = started();
    story.hear(AgentEvent::TurnEnded(TurnResult::default()));
    story.see(5000, &input_box(true));
    story.see(10, &input_box(false));
    assert_eq!(story.turn_ends(), []);
    story.see(1000, &input_box(false));
    assert_eq!(story.turn_ends(), [TurnEnd::Reported]);
}

#[test]
fn an_interrupted_turn_ends_after_a_rest_that_began_within_it() {
    let mut story = started();
    story.see(10, &input_box(false));
    story.see(2900, &input_box(false));
    assert_eq!(story.turn_ends(), []);
    story.see(100, &input_box(false));
    assert_eq!(story.turn_ends(), [TurnEnd::Observed]);
}

#[test]
fn a_turn_outlasts_an_outage_and_ends_with_its_pane() {
    let mut story = started();
    story.send(Event::Unreachable { server: ServerId::default(), cause: String::new() });
    story.wait(60_000);
    story.send(Event::Listed {
        server: ServerId::default(),
        panes: BTreeSet::new(),
        left_out: BTreeSet::new(),
    });
    use crate::SessionEvent::*;
    assert_eq!(story.events, [Started, TurnStarted, TurnEnded(TurnEnd::Exited), Ended]);
}

#[test]
fn the_turn_of_an_unknown_program_ends_when_its_hooks_fall_silent() {
    let mut story = Story::new();
    story.see(0, "$ ");
    for _ in 0..3 {
        story.hear(AgentEvent::TurnGoesOn);
        story.see(10, "$ ");
        story.see(2000, "$ ");
    }
    assert_eq!(story.turn_ends(), []);
    story.see(1000, "$ ");
    assert_eq!(story.turn_ends(), [TurnEnd::Observed]);
}

#[test]
fn the_turn_of_a_headless_agent_ends_if_its_driver_does_not_come_back() {
    let mut story = Story::new();
    let saved = SavedSession { is_agent: true, ..SavedSession::default() };
    story.send(Event::SessionRestored(PaneId::default(), Box::new(saved)));
    let see = |story: &mut Story, after| {
        story.wait(after);
        let mut snapshot = story.snapshot("[#] It runs headless.");
        snapshot.status.facts.title = Some(format!("{HEADLESS}claude"));
        story.send(Event::Seen(Arc::new(snapshot)));
    };
    see(&mut story, 0);
    story.hear(AgentEvent::TurnGoesOn);
    see(&mut story, 10);
    see(&mut story, 3000);
    assert_eq!(story.turn_ends(), [TurnEnd::Observed]);
}

#[test]
fn the_pane_of_a_driver_that_has_not_attached_yet_gets_no_card() {
    for (origin, asks) in [(Origin::Agent, 0), (Origin::Run, 0), (Origin::User, 1)] {
        let mut story = Story::new();
        for after in [0, 3000] {
            story.wait(after);
            let mut snapshot = story.snapshot(DIALOG);
            snapshot.status.origin = origin;
            snapshot.status.facts.title = Some(format!("{HEADLESS}claude"));
            story.send(Event::Seen(Arc::new(snapshot)));
        }
        assert_eq!(story.cards.len(), asks, "{origin:?}");
    }
}
