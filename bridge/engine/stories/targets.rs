//! Which session a typed command or a message is for.

use std::sync::Arc;

use super::{DIALOG, Story, input_box};
use crate::command::{Addressee, Verb};
use crate::event::Event;
use crate::location::Location;
use crate::scope::Scope;
use crate::target::{Target, find_target};
use crate::views::SessionView;

/// An agent and a shell in `/srv/app`, and an agent in `/srv/docs`.
fn three_panes() -> Story {
    let mut story = Story::new();
    let panes = [
        ("/srv/app", input_box(false)),
        ("/srv/app", "$ ".into()),
        ("/srv/docs", input_box(false)),
    ];
    for ((folder, text), number) in panes.into_iter().zip(0..) {
        let mut snapshot = story.snapshot(&text);
        snapshot.pane.number = number;
        snapshot.status.name = format!("work:{number}.0");
        snapshot.status.location = Location::local(folder);
        story.send(Event::Seen(Arc::new(snapshot)));
    }
    story
}

fn sessions() -> Vec<SessionView> {
    three_panes().dispatcher.unwrap().engine().sessions()
}

/// The numbers of the panes, a question mark if the caller must choose, and the argument.
fn target(to: Addressee, verb: Verb, argument: &str, scope: &Scope) -> String {
    let number = |session: &SessionView| session.snapshot.pane.number.to_string();
    match find_target(&sessions(), &to, verb, argument, None, scope, false) {
        Ok(Target::Sure(session, rest)) => format!("{} {rest}", number(session)),
        Ok(Target::Unsure(all, rest)) => {
            format!("{}? {rest}", all.into_iter().map(number).collect::<String>())
        }
        Ok(Target::Missing) | Err(_) => "none".into(),
    }
}

#[test]
fn a_name_picks_its_session_and_any_doubt_is_asked_about() {
    let cases = [
        (Verb::Say, "App run the tests", "0 run the tests"),
        (Verb::Say, "%2 hello", "2 hello"),
        (Verb::Say, "ap run the tests", "02? ap run the tests"),
        (Verb::Say, "%9 hello", "none"),
        (Verb::Say, "work hello", "02? hello"),
        (Verb::Screen, "app", "01? "),
        (Verb::Stop, "app", "0 "),
        (Verb::Stop, "ap", "none"),
    ];
    for (verb, argument, expected) in cases {
        assert_eq!(
            target(Addressee::Typed, verb, argument, &Scope::default()),
            expected,
            "{argument}"
        );
    }
}

#[test]
fn a_plain_message_goes_to_the_only_agent_unless_it_may_be_for_another_pane() {
    let mut story = three_panes();
    let docs = Scope { folders: Some(vec!["/srv/docs".into()]), ..Scope::default() };
    let finds = |story: &Story, text, scope: &Scope| {
        story.dispatcher.as_ref().unwrap().engine().only_agent(text, scope, None).is_some()
    };
    assert!(!finds(&story, "docs are old", &Scope::default()));
    assert!(finds(&story, "docs are old", &docs) && !finds(&story, "yes", &docs));

    let show = |story: &mut Story, text| {
        story.wait(2000);
        let mut snapshot = story.snapshot(text);
        snapshot.pane.number = 3;
        snapshot.status.location = Location::local("/srv/docs");
        story.send(Event::Seen(Arc::new(snapshot)));
    };
    show(&mut story, DIALOG);
    show(&mut story, DIALOG);
    assert!(!finds(&story, "hunter2", &docs));
    show(&mut story, "$ ");
    assert!(finds(&story, "docs are old", &docs));
}

#[test]
fn a_name_is_asked_about_while_another_session_may_be_getting_it() {
    let sessions = sessions();
    let found = find_target(
        &sessions,
        &Addressee::Typed,
        Verb::Say,
        "app hello",
        None,
        &Scope::default(),
        true,
    );
    assert!(matches!(found, Ok(Target::Unsure(..))));
}
