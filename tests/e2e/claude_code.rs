//! The real Claude Code gets exactly the answer that was tapped for.

use crate::support::agents::Agent;
use crate::support::chat::OWNER;
use crate::support::{Service, World, wait_until};

on_both_services!(
    a_command_is_allowed,
    a_command_is_denied,
    a_command_is_denied_with_a_reason,
    an_edit_is_allowed,
    a_plan_is_approved,
    a_folder_is_trusted,
    a_korean_question_is_answered,
    a_multi_choice_with_ticks_is_brought_to_the_wish,
    an_unreadable_panel_gets_the_fallback_card,
);

fn a_command_is_allowed(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("bash-parallel");
    let card = chat.card("touch one.txt");
    assert_eq!(card.notified, [OWNER.to_string()]);
    chat.tap(&card, "Yes");
    chat.closed(&card, &format!("Answered: Yes — by Owner ({service:?})"));

    // A stray Enter would have approved this one.
    let next = chat.card("touch two.txt");
    chat.tap(&card, "Yes");
    chat.notice("no longer open");
    chat.tap(&next, "No");
    chat.closed(&next, "Answered: No");
    world.wait_for_state(&claude.pane, "idle");
    assert_eq!((claude.file("one.txt").is_some(), claude.file("two.txt")), (true, None));
}

fn a_command_is_denied(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &["--inline"], &[]) else { return };
    claude.play("bash-short");
    let card = chat.card("touch hello.txt");
    chat.reply(&card, "no");
    chat.closed(&card, "Answered: No");
    world.wait_for_state(&claude.pane, "idle");
    assert!(claude.rig(&["report", "--flush"]).contains("rejected"));
    assert_eq!(claude.file("hello.txt"), None);
}

fn a_command_is_denied_with_a_reason(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("bash-short");
    let card = chat.card("touch hello.txt");
    match service {
        Service::Discord => {
            chat.write(&card, "Refuse with a reason", "because 1 file is enough; 알겠죠;")
        }
        Service::Telegram => chat.reply(&card, "No, because 1 file is enough; 알겠죠;"),
    }
    chat.closed(&card, "Answered: No");
    assert!(claude.received("because 1 file is enough; 알겠죠;").contains("rejected"));
    assert_eq!(claude.file("hello.txt"), None);
}

fn an_edit_is_allowed(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("edit");
    let card = chat.card("Do you want to make this edit");
    assert!(card.text.contains(r#"+    message = f"Hello, {name}!""#), "{}", card.text);
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    wait_until("the edit", || claude.file("greet.py").unwrap().contains("print(message)"));
}

fn a_plan_is_approved(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &["--permission-mode", "plan"]) else { return };
    claude.play("plan");
    let card = chat.card("Would you like to proceed?");
    assert!(card.text.contains("Update the docs"), "{}", card.text);
    chat.tap(&card, "Yes, manually");
    chat.closed(&card, "Answered: Yes, manually");
    claude.received("approved your plan");
    world.wait_for_state(&claude.pane, "idle");
    assert!(!claude.pane.screen().contains("auto mode"));
}

fn a_folder_is_trusted(service: Service) {
    let (world, chat) = World::with(service);
    let Some(_claude) = Agent::claude(&world, &["--untrusted"], &[]) else { return };
    let card = chat.card("trust");
    assert_eq!(card.labels()[0], "No, exit");
    chat.tap(&card, "Yes, I trust");
    chat.closed(&card, "Answered: Yes, I trust");
    let is_trusted = || {
        world.read("rig/home/.claude/.claude.json").contains(r#""hasTrustDialogAccepted": true"#)
    };
    wait_until("the folder to be trusted", is_trusted);
    chat.card("API key");
}

fn a_korean_question_is_answered(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("ask-korean");
    let card = chat.card("어떤 방식으로 배포할까요? 🚀");
    chat.tap(&card, "스테이징을 거쳐서 천천히 단계적으로 배포하기");
    claude.received(r#"="스테이징을 거쳐서 천천히 단계적으로 배포하기""#);
    chat.closed(&card, "Answered: 스테이징을");
}

fn a_multi_choice_with_ticks_is_brought_to_the_wish(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("ask-multi");
    // Claude Code takes two keys that it reads at once for a paste, and drops them.
    claude.pane.keys(&["1"]);
    claude.pane.wait_for("[✔] Auth");
    claude.pane.keys(&["2"]);
    let ticked = [("Auth", true), ("Search", true), ("Export", false), ("Themes", false)];
    let card = chat.once(&chat.card("Which features"), "the ticks", |card| card.ticks() == ticked);
    let card = chat.choose(&card, &["Search", "Themes"]);
    chat.tap(&card, "Submit");
    claude.received(r#"="Search, Themes""#);
    chat.closed(&card, "Answered: Search, Themes");
}

fn an_unreadable_panel_gets_the_fallback_card(service: Service) {
    let (world, chat) = World::with(service);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.pane.keys(&["/effort"]);
    claude.pane.wait_for("❯\u{a0}/effort");
    claude.pane.keys(&["Enter"]);
    let card = chat.card("Approve presses Enter. Deny presses Escape.");
    chat.tap(&card, "←");
    let card = chat.redrawn(&card);
    chat.tap(&card, "Approve");
    chat.closed(&card, "Pressed Enter");
    claude.pane.wait_for("Set effort level to");
    assert_eq!(
        chat.messages().iter().filter(|card| card.text.contains("could not be read")).count(),
        1
    );
}

#[test]
fn a_form_of_three_questions_goes_card_by_card() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("ask-several");
    chat.tap(&chat.card("Which colour"), "Blue");
    chat.reply(&chat.card("Which features"), "1 3");
    chat.write(&chat.card("Which database"), "Type something", "!DuckDB");
    let review = chat.card("Submit answers");
    assert!(review.text.contains("Auth, Export"), "{}", review.text);
    chat.tap(&review, "Submit answers");
    let received = claude.received(r#"="Blue""#);
    assert!(
        received.contains(r#"="Auth, Export""#) && received.contains(r#"="!DuckDB""#),
        "{received}"
    );
}

#[test]
fn special_forms_in_a_reason_stay_text() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    for (reason, shown) in [
        ("!touch ran", "!touch ran"),
        ("/clear it", "/clear it"),
        ("see C:\\", "see C:"),
        ("see @greet", "see @greet"),
    ] {
        claude.play("bash-short");
        let card = chat.card("touch hello.txt");
        chat.write(&card, "Refuse with a reason", reason);
        chat.closed(&card, "Answered: No");
        assert!(!claude.received(shown).contains("@greet.py"));
        world.wait_for_state(&claude.pane, "idle");
    }
    assert_eq!((claude.file("ran"), claude.file("hello.txt")), (None, None));
}

#[test]
fn text_left_in_a_field_does_not_put_the_dialog_out_of_reach() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("ask-single");
    claude.pane.keys(&["4"]);
    claude.pane.wait_for("❯ 4.");
    claude.pane.keys(&["purp"]);
    chat.tap(&chat.card("Already typed: purp"), "Green");
    claude.received(r#"="Green""#);
}

#[test]
fn a_draft_under_a_dialog_is_kept() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.pane.keys(&["Run the bash-delayed task"]);
    claude.pane.wait_for("bash-delayed");
    claude.pane.keys(&["Enter"]);
    claude.received("bash-delayed");
    claude.pane.keys(&["half a thought"]);
    claude.pane.wait_for("Send or clear your message");
    let card = chat.card("touch delayed.txt");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    claude.pane.wait_for("❯\u{a0}half a thought");
    assert!(!claude.received("tool_result").contains("half a thought"));
    assert!(claude.file("delayed.txt").is_some());
}

#[test]
fn a_lasting_grant_takes_a_second_tap() {
    let (world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("bash-short");
    let card = chat.card("touch hello.txt");
    chat.tap(&card, "Yes, and switch to auto");
    chat.tap(&card, "Yes, and switch to auto");
    let asking = chat.redrawn(&card);
    assert!(asking.text.contains("grants more than this one request"));
    chat.tap(&asking, "Back");
    let card = chat.redrawn(&asking);
    chat.tap(&asking, "Confirm");
    chat.notice("has changed");
    assert_eq!(claude.file("hello.txt"), None);

    chat.tap(&card, "Yes, and switch to auto");
    chat.tap(&chat.redrawn(&card), "Confirm");
    claude.pane.wait_for("auto mode on");
}

#[test]
fn a_hidden_part_is_named_and_approving_it_takes_a_second_tap() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("bash-tall");
    let card = chat.card("The terminal shows only a part of this");
    chat.reply(&card, "yes");
    chat.notice("second tap");
    assert_eq!(claude.file("first-line-marker.txt"), None);
    chat.tap(&chat.redrawn(&card), "Confirm");
    wait_until("the command", || claude.file("first-line-marker.txt").is_some());
}

#[test]
fn the_start_of_a_tall_command_comes_from_the_scrollback() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &["--inline"], &[]) else { return };
    claude.play("bash-tall");
    assert!(!claude.pane.screen().contains("line 7"));
    let card = chat.card("echo 'line 7' >> tall.txt");
    chat.tap(&card, "Yes");
    wait_until("the command", || claude.file("first-line-marker.txt").is_some());
}

#[test]
fn the_same_command_twice_takes_two_taps_and_an_imitation_none() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("text-lookalike");
    world.wait_for_state(&claude.pane, "idle");
    chat.message(&["The turn has ended", "echo harmless"]);
    assert!(chat.open_cards().is_empty());

    claude.play("bash-twice");
    let first = chat.card("touch same.txt");
    chat.tap(&first, "Yes");
    chat.once(&first, "the card to close", |card| !card.is_open());
    let second = chat.card("touch same.txt");
    chat.tap(&first, "Yes");
    chat.notice("no longer open");
    assert_eq!(claude.received("tool_result").matches("tool_result").count(), 1);
    chat.tap(&second, "Yes");
    chat.closed(&second, "Answered: Yes");
}
