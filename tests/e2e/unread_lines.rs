//! A program that is blocked on a line takes text from the fallback card, whatever it has printed.

use crate::support::chat::Message;
use crate::support::{Service, World};

const UNREAD: &str = "could not be read";
const WRITE: &str = "Type an answer…";
const READ: &str = r#"read -r a; echo "got=[$a]""#;

fn takes_text(card: &Message) -> bool {
    card.labels().contains(&WRITE)
}

#[test]
fn the_text_arrives_whatever_stands_above_the_cursor() {
    let outputs = [r"To go on, write: erase\n======\n", r"me@box:~$ ./job\nVolume label\n\n\n", ""];
    for (output, service) in
        outputs.into_iter().zip([Service::Telegram, Service::Discord].repeat(2))
    {
        let (world, chat) = World::with(service);
        let pane = world.ask(&format!("printf '{output}'; {READ}"));
        let card = chat.card_offering(UNREAD, WRITE);
        chat.write(&card, WRITE, "새 disk: $HOME");
        chat.closed(&card, "Answered");
        assert_eq!(pane.result(), "새 disk: $HOME");
    }
}

#[test]
fn a_reply_is_asked_about_and_what_cannot_be_taken_back_takes_a_second_tap() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.ask(&format!("echo 'Next is DROP DATABASE shop'; {READ}"));
    let card = chat.card_offering(UNREAD, WRITE);
    chat.reply(&card, "shop");
    chat.tap(&chat.card_with("Send it as the answer"), "Send it as the answer");
    let asked = chat.card_with("Confirm: “shop”");
    assert!(!pane.screen().lines().any(|row| row == "shop"));
    chat.tap(&asked, "Confirm");
    assert_eq!(pane.result(), "shop");
}

#[test]
fn the_command_line_gives_the_text_too() {
    let (world, _chat) = World::with(Service::Telegram);
    let pane = world.ask(&format!("echo Volume label; {READ}"));
    let prompt = world.prompt("Volume label");
    world.output(&["answer", prompt["id"].as_str().unwrap(), "--text", "archive"]);
    assert_eq!(pane.result(), "archive");
}

#[test]
fn a_pause_a_secret_and_a_single_key_take_no_text() {
    let (world, chat) = World::with(Service::Telegram);
    let scripts = [
        ("Press Enter to go on", "read"),
        ("Vault password", "echo ----; read"),
        ("Ready when you are", "read -n1"),
        ("Nothing is shown", "read -s"),
    ];
    for (row, rest) in scripts {
        world.ask(&format!("echo '{row}'; {rest}"));
    }
    for (row, _) in scripts {
        assert!(!takes_text(&chat.card(row)), "{row}");
    }
}

#[test]
fn no_text_goes_to_a_screen_that_has_changed() {
    let (world, chat) = World::with(Service::Telegram);
    world.write("next", "");
    let pane = world.ask(&format!(
        r"echo First; echo ----; (until [ ! -e next ]; do sleep 0.1; done; printf '\e[2AOther\n\n') </dev/null & {READ}"
    ));
    let first = world.prompt("First");
    std::fs::remove_file(world.path("next")).unwrap();
    pane.wait_for("Other");
    let late = world.run(&["answer", first["id"].as_str().unwrap(), "--text", "late"]);
    assert!(!late.status.success());
    chat.write(&chat.card_offering("Other", WRITE), WRITE, "fresh");
    assert_eq!(pane.result(), "fresh");
}
