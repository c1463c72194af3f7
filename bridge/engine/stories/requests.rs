//! A hook's request: the rules, the grace, and the race between the phone and the keyboard.

use bots::Card;

use super::{REQUEST, Story, agents_dialog, input_box, shell_call};
use crate::event::Event;
use crate::model::{
    AgentQuestion, AgentRequest, AgentResponse, AskRequest, Channel, Outcome, SendResult,
    SessionInfo,
};

impl Story {
    /// A working agent's hook asks about this command.
    fn request(&mut self, command: &str) {
        let session = self.see(10, &input_box(true)).session();
        self.request_in(session, command);
    }

    fn request_in(&mut self, session: SessionInfo, command: &str) {
        let question = AgentQuestion::Permission(shell_call(command));
        let ask = AskRequest {
            channel: Channel::Hook,
            question,
            takes_reason: false,
            only_rules_can_answer: false,
        };
        let request = AgentRequest {
            id: REQUEST,
            session,
            folder: "/app".into(),
            conversation: String::new(),
            ask,
            granted: Vec::new(),
        };
        self.send(Event::AgentRequest(Box::new(request)));
    }

    /// The same for `make`, whose dialog is then drawn. It gives the card.
    fn request_with_dialog(&mut self) -> Card {
        self.request("make");
        self.see(150, &dialog());
        self.cards[0].clone()
    }

    fn receipt(&mut self) {
        self.send(Event::AnswerSent { request: REQUEST, result: SendResult::Sent });
    }
}

fn dialog() -> String {
    agents_dialog(&["make"])
}

#[test]
fn a_tap_is_answered_once_the_screen_has_shown_that_the_keyboard_was_not_first() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.tap(&card);
    assert_eq!(story.responses, []);
    story.see(10, &dialog());
    story.receipt();
    story.see(10, &dialog());
    story.see(10, &input_box(true));
    assert_eq!(story.responses, [AgentResponse::Allow]);
    assert_eq!((story.outcomes(), story.keys), (vec![Outcome::Answered], 0));
}

#[test]
fn a_tap_after_the_keyboard_sends_nothing() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.tap(&card);
    story.see(10, &input_box(true));
    assert_eq!((story.outcomes(), story.responses), (vec![Outcome::MovedOn], vec![]));
}

#[test]
fn a_key_just_before_the_response_leaves_open_who_was_first() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.tap(&card);
    story.see(10, &dialog());
    story.typed_at = story.now.unix;
    story.receipt();
    story.see(10, &input_box(true));
    assert_eq!(story.outcomes(), [Outcome::Handed]);
}

#[test]
fn a_request_that_is_withdrawn_takes_no_tap() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.send(Event::Withdrawn(REQUEST));
    assert!(story.tap(&card).is_some());
    assert_eq!((story.outcomes(), story.responses), (vec![Outcome::Withdrawn], vec![]));
}

#[test]
fn a_card_is_kept_from_phones_for_the_grace_unless_people_are_away() {
    for (is_away, held_after) in [(false, [true, true, false]), (true, [false; 3])] {
        let mut story = Story::new();
        if is_away {
            story.send(Event::Whereabouts(crate::Whereabouts::Away));
        }
        story.typed_at = story.now.unix;
        story.request("make");
        let is_held = |after| {
            story.see(after, &dialog());
            story.records.last().unwrap().is_held
        };
        assert_eq!([150, 9000, 1000].map(is_held), held_after);
    }
}

#[test]
fn a_rule_answers_without_a_card_and_leaves_an_audit_entry() {
    let mut story = Story::new();
    story.request("ls");
    story.receipt();
    assert_eq!((story.responses, story.cards), (vec![AgentResponse::Allow], vec![]));
    let verdicts = story.audit.iter().map(|entry| Some(entry.decision.verdict.as_ref()?.name));
    assert_eq!(verdicts.collect::<Vec<_>>(), [None, Some("answered")]);
}

#[test]
fn on_a_full_disk_a_rule_still_denies_and_leaves_allowing_to_a_person() {
    let mut story = Story { is_disk_full: true, ..Story::new() };
    story.request("ls");
    assert_eq!((story.responses.len(), story.cards.len()), (0, 1));

    let mut story = Story { is_disk_full: true, ..Story::new() };
    story.request("curl");
    assert!(matches!(story.responses[..], [AgentResponse::Deny(_)]) && story.cards.is_empty());
}

#[test]
fn a_grant_whose_answer_was_not_sent_is_never_stored() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.press(&card, "pick.3");
    story.is_disk_full = true;
    story.press(&card, "confirm.1");
    story.see(10, &dialog());
    story.is_disk_full = false;
    story.tap(&story.cards[0].clone());
    story.see(10, &dialog());
    assert_eq!(story.outcomes(), [Outcome::NotStored]);
    assert_eq!((story.responses, story.grants), (vec![AgentResponse::Allow], 0));
}

#[test]
fn a_slow_hook_takes_over_only_the_card_of_its_own_dialog() {
    for (shown, cards) in [(&["make", "all"][..], 1), (&["make all docs"], 2), (&["ls"], 2)] {
        let mut story = Story::new();
        let session = story.see(0, &agents_dialog(shown)).session();
        story.see(60, &agents_dialog(shown));
        story.request_in(session, "make all");
        assert_eq!(story.cards.len(), cards, "{shown:?}");
    }
}

#[test]
fn the_next_request_does_not_hide_that_the_keyboard_may_have_been_first() {
    let mut story = Story::new();
    let card = story.request_with_dialog();
    story.tap(&card);
    story.see(10, &dialog());
    story.typed_at = story.now.unix;
    story.receipt();
    story.report("make more");
    story.see(10, &dialog());
    assert_eq!(story.outcomes(), [Outcome::Handed]);
}
