//! A card of choices: one use, its time limit, and restarts.

use bots::{Card, UserId};

use super::Story;
use crate::command::{Command, Verb};
use crate::event::{AnswerAttempt, Event};
use crate::ids::SessionId;
use crate::model::{Actor, Author, Choices, Outcome, Place};
use crate::notice::notice;
use crate::scope::{Can, Scope};

impl Story {
    /// Offers to send this text to a session, and gives the card.
    fn offer(&mut self, text: &str) -> Card {
        let choices = Box::new(Choices {
            card: notice("", "Send it?"),
            choices: vec![("Send".into(), say(text))],
        });
        self.send(Event::Offer {
            choices,
            author: Author::default(),
            place: Place::Own,
            message: None,
        });
        self.cards[0].clone()
    }
}

fn say(text: &str) -> Command {
    Command::on(&SessionId::default(), Verb::Say, text)
}

#[test]
fn a_choice_works_once_also_after_a_restart() {
    let mut story = Story::new();
    let card = story.offer("hello");
    story.restart(story.records.clone());
    assert_eq!([story.tap(&card).is_some(), story.tap(&card).is_some()], [false, true]);
    assert_eq!((story.outcomes(), story.commands), (vec![Outcome::Chosen], vec![say("hello")]));
}

#[test]
fn a_choice_with_a_secret_is_sent_whole_or_closed_by_a_restart() {
    let text = format!("use ghp_{}", "aB3xK9mQ7zT2".repeat(3));
    for (restarts, outcome, commands) in
        [(false, Outcome::Chosen, vec![say(&text)]), (true, Outcome::Forgotten, vec![])]
    {
        let mut story = Story::new();
        let card = story.offer(&text);
        if restarts {
            story.restart(story.records.clone());
        }
        story.tap(&card);
        assert_eq!((story.outcomes(), story.commands), (vec![outcome], commands));
    }
}

#[test]
fn a_late_tap_runs_nothing_even_if_no_timeout_has_come() {
    let mut story = Story::new();
    let card = story.offer("hello");
    story.wait(601_000);
    story.tap(&card);
    assert!(!format!("{:?}", story.records.last()).contains("hello"));
    assert_eq!((story.outcomes(), story.commands), (vec![Outcome::Expired], vec![]));
}

#[test]
fn someone_with_fewer_rights_cannot_use_up_the_card_of_another() {
    let mut story = Story::new();
    let card = story.offer("hello");
    let author = Author { user: UserId("guest".into()), ..Author::default() };
    let actor =
        Actor { author, scope: Scope { can: Can::Answer, folders: None }, ..Actor::default() };
    let attempt = AnswerAttempt::Tap {
        id: card.id,
        action: "dismiss.0".into(),
        text: None,
        selected: Vec::new(),
    };
    assert!(story.send(Event::Answer { actor, attempt }).is_some());
    assert!(story.cards[0].open);
}
