//! A question for text has a button for each answer that it names or implies.

use crate::support::{Service, World};

#[test]
fn each_suggestion_types_its_answer_and_other_text_still_goes() {
    for service in [Service::Telegram, Service::Discord] {
        let (world, chat) = World::with(service);
        let pane = world.ask(
            r#"read -p 'Format (json, yaml) [json]: ' a; read -p 'Delete notes.txt? ' b
            read -p 'Cache (1 - redis, 2 - memcached, default - memory): ' c
            read -p 'Region (eu|us): ' d; echo "got=[$a $b $c $d]""#,
        );
        let card = chat.card("Format");
        assert_eq!(card.labels(), ["json", "yaml", "Type an answer…", "Just Enter"]);
        chat.tap(&card, "yaml");
        chat.tap(&chat.card_offering("are guesses", "n"), "n");
        chat.tap(&chat.card_with("memcached"), "memcached");
        chat.reply(&chat.card_with("eu"), "ap");
        assert_eq!(pane.result(), "yaml n 2 ap");
    }
}

#[test]
fn a_suggestion_for_what_cannot_be_taken_back_needs_a_second_tap() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(r#"read -p 'Run rm -rf build? ' a; echo "got=[$a]""#);
    chat.tap(&chat.card_with("y"), "y");
    let again = chat.card_with("Back");
    assert!(!pane.screen().contains("build? y"));
    chat.tap(&again, "Confirm");
    assert_eq!(pane.result(), "y");
}

#[test]
fn answers_above_a_mark_are_suggested_and_entered() {
    let (world, chat) = World::with(Service::Telegram);
    let menu = r"Select a mode.\n1 = fast\n(may lose data)\n2 = safe\n(is slow)\nMode: ";
    let pane = world.ask(&format!(
        r#"perl -e '$| = 1; for ("Which colours?\n (light|dark)\n> ", "{menu}") {{ print; chomp($a = <>); push @all, $a }}
        print "got=[@all]\n"'"#
    ));
    chat.tap(&chat.card_with("dark"), "dark");
    chat.tap(&chat.card_offering("are guesses", "safe"), "safe");
    assert_eq!(pane.result(), "dark 2");
}
