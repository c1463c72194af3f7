//! What people are told of a turn: its progress, its one reply, and the death of its agent.

use std::collections::BTreeSet;

use bots::{Card, Purpose};

use super::{Story, input_box};
use crate::conversation::{Conversation, Recorded, SUBAGENT_TOOL, Shown, TranscriptEvent};
use crate::effects::SessionEvent;
use crate::event::{Event, KeyPurpose, SessionCommand};
use crate::model::{AgentEvent, Author, SendResult, Task, Transcript};
use crate::refusal::Refusal;
use crate::terminal::{PaneId, ServerId};

fn screen(reply: &str, is_working: bool) -> String {
    format!("❯ Fix the flaky test\n\n{reply}\n\n{}", input_box(is_working))
}

fn working() -> Story {
    let mut story = Story::new();
    story.see(0, &input_box(false));
    story.see(5000, &screen("", true));
    story
}

impl Story {
    fn rest_at(&mut self, reply: &str) {
        self.see(10, &screen(reply, false));
        self.see(5000, &screen(reply, false));
    }

    /// Shows `text` for long enough to get the next input, which tmux then sends.
    fn settle_input(&mut self, text: &str) {
        self.see(10, text);
        self.see(2000, text);
        let (pane, purpose) = (PaneId::default(), KeyPurpose::Message);
        self.send(Event::KeySent { pane, purpose, result: SendResult::Sent });
    }

    fn ringing(&self) -> Vec<&str> {
        let ringing = self.notices.iter().filter(|card| !card.is_silent);
        ringing
            .map(|card| if card.text.is_empty() { &*card.question } else { &*card.text })
            .collect()
    }

    fn progress(&self) -> Vec<&Card> {
        self.notices.iter().filter(|card| card.purpose == Purpose::Progress).collect()
    }

    fn steer(&mut self, command: SessionCommand) -> Option<Refusal> {
        self.send(Event::Steer {
            session: PaneId::default().session_id(),
            author: Author::default(),
            command,
        })
    }

    fn lose_pane(&mut self) {
        self.send(Event::Listed {
            server: ServerId::default(),
            panes: BTreeSet::new(),
            left_out: BTreeSet::new(),
        });
    }
}

#[test]
fn many_steps_make_few_edits_of_one_card_and_the_turn_rings_once() {
    let mut story = working();
    for step in 0..50 {
        story.record_call(&step.to_string(), &format!("make {step}"));
        story.see(100, &screen("", true));
    }
    story.record("reply", Recorded::Message("It was a **race** in the parser.".into()));
    story.rest_at("● It was a race in the parser.");
    let progress = story.progress();
    assert!(progress.len() <= 6 && progress.iter().all(|card| card.key == progress[0].key));
    let last = progress.last().unwrap();
    assert!(!last.open && last.question.ends_with("Steps: 50") && last.body.ends_with("make 49"));
    assert_eq!(story.ringing(), ["It was a **race** in the parser."]);
}

#[test]
fn a_reply_waits_for_a_search_that_is_slow_but_not_for_ever() {
    for (is_found, reply) in [(true, "It was a **race**."), (false, "It was a race.")] {
        let mut story = working();
        story.hear(AgentEvent::Transcript { group: None, transcript: Transcript::Sought });
        story.see(10, &screen("● It was a race.", false));
        story.see(2000, &screen("● It was a race.", false));
        if is_found {
            story.record("reply", Recorded::Message(reply.into()));
        }
        story.see(2000, &screen("● It was a race.", false));
        assert_eq!(story.ringing(), [reply]);
    }
}

const WAITING: &str = "● I have started a review.\n\n✻ Waiting for 1 background agent to finish";

fn waiting_for_a_subagent() -> Story {
    let mut story = working();
    let (tool, subject) = (SUBAGENT_TOOL.into(), "Review".into());
    story.record("call", Recorded::Call { tool, subject, input: ().into() });
    story.record("first", Recorded::Message("I have started a review.".into()));
    story.rest_at(WAITING);
    story
}

#[test]
fn a_turn_lasts_until_its_subagents_have_finished_and_rings_then() {
    let mut story = waiting_for_a_subagent();
    story.see(60_000, &screen(WAITING, false));
    let card = *story.progress().last().unwrap();
    assert!(card.open && card.notes == ["Subagent at work: Review"], "{card:?}");
    assert_eq!(story.events, [SessionEvent::Started, SessionEvent::TurnStarted]);
    story.record("call", Recorded::CallEnded { has_failed: false });
    story.record("last", Recorded::Message("It is sound.".into()));
    story.rest_at("● It is sound.");
    let replies = story.notices.iter().filter(|card| card.is_markdown).map(|card| &card.text);
    assert!(replies.eq(["I have started a review.", "It is sound."]));
    assert_eq!(story.ringing(), ["It is sound."]);
    let progress = story.progress();
    assert!(progress.iter().all(|card| card.key == progress[0].key));
    assert_eq!(
        progress.last().map(|card| (card.open, &*card.body)),
        Some((false, "✓ Agent Review"))
    );
}

#[test]
fn a_turn_rings_at_its_end_although_its_last_words_repeat_earlier_ones() {
    let mut story = waiting_for_a_subagent();
    story.see(5000, &screen(WAITING, false));
    story.record("call", Recorded::CallEnded { has_failed: false });
    story.record("last", Recorded::Message("I have started a review.".into()));
    story.rest_at("● I have started a review.");
    assert_eq!(story.ringing(), ["I have started a review."]);
}

#[test]
fn an_agent_that_dies_while_it_waits_for_subagents_rings() {
    let mut story = waiting_for_a_subagent();
    story.see(5000, &screen(WAITING, false));
    story.lose_pane();
    assert_eq!(story.ringing(), ["⚠ The agent has ended in the middle of a turn."]);
}

#[test]
fn an_agent_that_waits_for_subagents_takes_a_message() {
    let mut story = waiting_for_a_subagent();
    let task = Task::Message("And the docs".into());
    story.steer(SessionCommand::Queue { key: "message".into(), task, source: None });
    story.settle_input(&screen(WAITING, false));
    assert_eq!(story.keys, 1);
}

#[test]
fn a_stop_ends_the_agents_own_work_and_then_that_of_its_subagents() {
    let mut story = working();
    story.steer(SessionCommand::Stop(None));
    story.settle_input(&screen("", true));
    for _ in 0..6 {
        story.settle_input(&screen(WAITING, false));
    }
    let is_stopped = |card: &Card| card.question.contains("The turn is stopped");
    assert!(story.keys == 5 && !story.notices.iter().any(is_stopped));
    story.see(10, &screen("∷ Background agents stopped", true));
    assert!(story.keys == 5 && story.notices.iter().any(is_stopped));
}

#[test]
fn the_stop_of_an_old_card_does_not_stop_the_next_turn() {
    let mut story = working();
    story.see(3000, &screen("", true));
    let old = story.progress()[0].key.clone();
    story.rest_at("● Done.");
    story.see(10, &screen("● More.", true));
    story.see(3000, &screen("● More.", true));
    assert!(story.steer(SessionCommand::Stop(Some(old))).is_some());
    story.see(10, &screen("● More.", true));
    assert_eq!(story.keys, 0);
    story.steer(SessionCommand::Stop(story.progress().last().map(|card| card.key.clone())));
    story.see(10, &screen("● More.", true));
    assert_eq!(story.keys, 1);
}

#[test]
fn a_stop_right_behind_a_message_waits_until_that_is_seen_to_have_arrived() {
    let mut story = Story::new();
    story.see(0, &input_box(false));
    let task = Task::Message("Fix it".into());
    story.steer(SessionCommand::Queue { key: "message".into(), task, source: None });
    for text in [input_box(false), input_box(false).replace('\u{a0}', "\u{a0}Fix it")] {
        story.settle_input(&text);
    }
    assert_eq!(story.keys, 2);
    assert!(story.steer(SessionCommand::Stop(None)).is_none());
    assert!(story.steer(SessionCommand::Stop(None)).is_some());
    story.settle_input(&screen("", true));
    assert_eq!(story.keys, 3);
    story.settle_input(&screen("", false));
    assert!(story.notices.iter().any(|card| card.question.contains("The turn is stopped")));
}

#[test]
fn in_vim_mode_the_second_escape_waits_until_the_first_has_been_read() {
    let inserting = screen("", true).replace("  ⏸", "  -- INSERT -- ⏸");
    let mut story = working();
    story.steer(SessionCommand::Stop(None));
    story.settle_input(&inserting);
    story.settle_input(&inserting);
    assert_eq!(story.keys, 1);
    story.settle_input(&screen("", true));
    assert_eq!(story.keys, 2);
}

#[test]
fn a_clock_that_is_set_back_repeats_no_reply() {
    let mut story = working();
    story.record("reply", Recorded::Message("Done.".into()));
    story.rest_at("● Done.");
    for _ in 0..4 {
        story.wait(5000);
        story.now.unix -= 900;
        let snapshot = story.snapshot(&screen("● Done.", false));
        story.send(Event::Seen(snapshot.into()));
    }
    assert_eq!(story.ringing(), ["Done."]);
}

#[test]
fn a_reply_waits_for_a_late_transcript_and_falls_back_to_the_screen() {
    for is_written in [true, false] {
        let mut story = working();
        story.record("request", Recorded::Request("Fix the flaky test".into()));
        story.see(10, &screen("● On the screen.", false));
        story.see(2000, &screen("● On the screen.", false));
        assert_eq!(story.ringing(), [""; 0]);
        if is_written {
            story.record("reply", Recorded::Message("On the *screen*.".into()));
        }
        story.see(1000, &screen("● On the screen.", false));
        story.rest_at("● On the screen.");
        assert_eq!(
            story.ringing(),
            [if is_written { "On the *screen*." } else { "On the screen." }]
        );
    }
}

#[test]
fn a_record_that_is_dated_at_or_after_the_end_of_its_turn_is_no_second_reply() {
    for delay in [2000, 5000] {
        let mut story = working();
        story.record("request", Recorded::Request("Fix the flaky test".into()));
        story.see(10, &screen("● Done.", false));
        story.see(delay, &screen("● Done.", false));
        story.record("reply", Recorded::Message("Done.".into()));
        story.see(0, &screen("● Done.", false));
        story.rest_at("● Done.");
        assert_eq!(story.ringing(), ["Done."]);
        story.record("again", Recorded::Request("Once more".into()));
        story.record("same", Recorded::Message("Done.".into()));
        story.rest_at("● Done.");
        assert_eq!(story.ringing(), ["Done.", "Done."]);
    }
}

#[test]
fn a_notice_a_tip_or_a_survey_under_a_reply_is_no_second_reply() {
    let survey =
        "● How is Claude doing this session? (optional)\n  1: Bad  2: Fine  3: Good  0: Dismiss";
    let mut story = working();
    story.rest_at("● Done.");
    for below in
        ["  Tip: ask for a plan", "", survey, "✻ Baked for 5s\n  tmux focus-events off", ""]
    {
        story.rest_at(&format!("● Done.\n\n{below}"));
    }
    assert_eq!(story.ringing(), ["Done."]);
}

#[test]
fn an_old_conversation_and_another_agents_transcript_give_no_reply() {
    let mut story = Story::new();
    story.record("old", Recorded::Message("From yesterday.".into()));
    story.see(5000, &input_box(false));
    story.record("title", Recorded::Title { text: "Old".into(), is_by_person: false });
    story.see(5000, &input_box(false));
    let mut other = story.conversation.clone();
    let event = TranscriptEvent::new("new", story.now.unix, Recorded::Message("Other".into()));
    other.apply(event, &Default::default());
    story.hear(AgentEvent::Transcript {
        group: Some(7),
        transcript: Transcript::Read(other.into()),
    });
    story.see(5000, &input_box(false));
    story.see(5000, &input_box(false));
    assert_eq!(story.ringing(), [""; 0]);
}

#[test]
fn a_banner_and_what_stands_above_it_are_no_sign_of_a_conversation() {
    let mut story = Story::new();
    story.record("other", Recorded::Message("## payments-service".into()));
    let banner = "  >_ OpenAI Codex (v0.177.3)\n     ~/src/payments-service";
    let fits = |above: &str, below: &str| {
        let text = format!(
            "{above}\n\n{banner}\n\n{below}\n\n› Ask Codex to do anything\n\n  ? for shortcuts"
        );
        let snapshot = story.snapshot(&text);
        story.conversation.is_on(&Shown::since_banner(&snapshot))
    };
    assert!(!fits("$ ls\npayments-service", ""));
    assert!(fits("", "• payments-service"));
}

#[test]
fn only_an_end_in_mid_turn_that_nobody_has_caused_rings() {
    let mut died = working();
    died.lose_pane();
    assert_eq!(died.ringing(), ["⚠ The agent has ended in the middle of a turn."]);
    assert!(died.notices[0].body.contains("Fix the flaky test"));

    let mut closed = working();
    closed.steer(SessionCommand::Close);
    let mut quit = working();
    quit.typed_at = quit.now.unix;
    quit.see(10, &screen("", true));
    let mut finished = working();
    finished.rest_at("");
    for mut story in [closed, quit, finished] {
        story.lose_pane();
        assert_eq!(story.ringing(), [""; 0]);
    }
}

#[test]
fn a_pane_that_is_left_out_in_mid_turn_has_not_died() {
    let mut story = working();
    let left_out = BTreeSet::from([PaneId::default()]);
    story.send(Event::Listed { server: ServerId::default(), panes: BTreeSet::new(), left_out });
    assert_eq!(story.ringing(), [""; 0]);
    assert!(story.notices.iter().all(|card| !card.body.contains("Fix the flaky test")));
}

#[test]
fn a_conversation_that_is_resumed_in_an_idle_pane_gives_none_of_its_old_replies() {
    let mut story = Story::new();
    story.see(0, &input_box(false));
    let mut resumed = Conversation::new("resumed".into(), None);
    let said = Recorded::Message("Said in another pane.".into());
    resumed.apply(TranscriptEvent::new("1", story.now.unix + 60, said), &Default::default());
    story.see(600_000, &input_box(false));
    story
        .hear(AgentEvent::Transcript { group: None, transcript: Transcript::Read(resumed.into()) });
    story.see(5000, &input_box(false));
    story.see(5000, &input_box(false));
    assert_eq!(story.ringing(), [""; 0]);
}
