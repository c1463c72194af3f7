//! Who may answer.

use crate::support::chat::{OWNER, STRANGER, unix_time};
use crate::support::{Chat, Service, World, wait_until};

on_both_services!(a_stranger_cannot_answer, a_pairing_code_binds_its_sender_once);

fn a_stranger_cannot_answer(service: Service) {
    let (world, chat) = World::with(service);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.say(STRANGER, "yes", Some(&card), unix_time());
    chat.tap_as(STRANGER, &card, card.data("Yes"));
    chat.notice("not allowed");
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
}

pub fn unpaired(service: Service) -> (World, Chat, String) {
    let (mut world, chat) = (World::new(), Chat::start(service));
    world.config = chat.unpaired_config();
    world.start();
    let code = world.wait_for_log("pairing code: ")[..10].to_owned();
    (world, chat, code)
}

fn a_pairing_code_binds_its_sender_once(service: Service) {
    let (mut world, chat, code) = unpaired(service);
    let pane = world.confirm("Deploy?");
    world.prompt("Deploy?");
    chat.say(STRANGER, "AAAAAAAAAA", None, unix_time());
    chat.notice("pairing code");
    assert!(chat.messages().is_empty());

    if service == Service::Telegram {
        assert_eq!(world.wait_for_log("Or open "), format!("https://t.me/bridge_bot?start={code}"));
        assert!(world.read("log").contains("▄▄▄▄▄"));
    }
    chat.say(OWNER, &format!("/start {}", code.to_lowercase()), None, unix_time());
    chat.notice("Paired");
    let card = chat.card("Deploy?");
    chat.say(STRANGER, &code, None, unix_time());
    chat.tap_as(STRANGER, &card, card.data("Yes"));
    chat.notice("not allowed");

    world.wait_until_stored(&card);
    world.restart(&chat);
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
    assert!(!world.read("log").contains("pairing code"));

    world.crash();
    assert!(world.run(&["unpair"]).status.success());
    world.start();
    world.wait_for_log("pairing code");
}

#[test]
fn five_wrong_guesses_void_a_pairing_code() {
    let (world, chat, code) = unpaired(Service::Telegram);
    for guess in ["AAAAAAAAAA"; 5].into_iter().chain([code.as_str()]) {
        chat.say(STRANGER, guess, None, unix_time());
        chat.notice("pairing code");
    }
    assert_eq!(world.read("log").matches("pairing code: ").count(), 2);
    assert!(!world.read("log").contains("Paired"));
}

#[test]
fn a_flood_of_taps_is_refused_and_a_strangers_costs_the_owner_nothing() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    for _ in 0..300 {
        chat.tap_as(STRANGER, &card, card.data("Yes"));
    }
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
    wait_until("every tap to be acknowledged", || chat.state().acknowledged == 301);
    assert!(chat.state().notices.len() < 300);
    let open_files =
        || std::fs::read_dir(format!("/proc/{}/fd", world.pid())).map_or(0, Iterator::count);
    // Well before idle connections would time out by themselves.
    assert!(
        (0..1000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            open_files() < 40
        }),
        "{}",
        open_files()
    );

    for _ in 0..300 {
        chat.tap(&card, "No");
    }
    chat.notice("Too many taps");
}

#[test]
fn whoever_is_taken_out_of_allow_is_out_though_once_paired_and_gets_no_card() {
    let (mut world, chat, code) = unpaired(Service::Telegram);
    chat.tell(&code);
    chat.notice("Paired");
    for allow in ["[7, { id = 42, can = 'view' }]", "[7]"] {
        world.crash();
        world.config = format!("{}chat = 42\nallow = {allow}", chat.unpaired_config());
        world.restart(&chat);
    }
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tap(&card, "Yes");
    chat.notice("not allowed");
    chat.tap_as(7, &card, card.data("No"));
    assert_eq!((card.chat, pane.result().as_str()), (7, "n"));
}
