//! A thread for each session, or replies where a chat has none.

use crate::support::chat::{Message, STRANGER, Said};
use crate::support::questions::confirm;
use crate::support::{Service, World, wait_until};

on_both_services!(
    a_thread_outlasts_a_restart_archiving_and_deletion,
    without_threads_a_sessions_cards_reply_to_each_other,
    a_command_acts_on_the_session_of_its_thread,
);

fn a_thread_outlasts_a_restart_archiving_and_deletion(service: Service) {
    let (mut world, chat) = World::with_threads(service, "");
    let _quiet = world.ask("");
    let pane = world.ask(&["One?", "Two?", "Three?"].map(confirm).concat());
    let first = chat.card("One?");
    assert_eq!((first.thread.is_some(), chat.state().threads.len()), (true, 1));

    world.wait_until_stored(&first);
    world.restart(&chat);
    chat.state().threads[0].is_shut = true;
    chat.tap(&chat.card("One?"), "Yes");
    chat.closed(&first, "Answered: Yes");
    let second = chat.card("Two?");
    assert_eq!(second.thread, first.thread);

    chat.state().threads[0].is_deleted = true;
    pane.keys(&["n", "Enter"]);
    let third = chat.card("Three?");
    assert_eq!(third.thread, Some(chat.state().threads[1].id));
    chat.reply(&third, "아니요");
    assert_eq!(pane.result(), "y|n|n");
}

fn without_threads_a_sessions_cards_reply_to_each_other(service: Service) {
    let (world, chat) = World::with(service);
    world.ask(&["One?", "Two?"].map(confirm).concat());
    let first = chat.card("One?");
    world.confirm("Other?");
    let other = chat.card("Other?");
    chat.tap(&first, "Yes");
    assert_eq!(
        [first.reply_to, other.reply_to, chat.card("Two?").reply_to],
        [None, None, Some(first.id)]
    );
}

fn a_command_acts_on_the_session_of_its_thread(service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let (kept, closed) = (world.confirm("Keep?"), world.confirm("Drop?"));
    let (other, card) = (chat.card("Keep?"), chat.card("Drop?"));
    assert_ne!(other.thread, card.thread);
    chat.send(Said { user: STRANGER, text: "/close", ..Said::beside(&card) });
    chat.tell_beside(&card, "/close");
    let question = chat.card("Close this session?");
    chat.tap(&question, "Cancel");
    chat.closed(&question, "Cancel");
    chat.tap(&question, "Close");
    chat.notice("no longer open");
    assert_eq!((question.thread, chat.messages().len()), (card.thread, 3));

    closed.wait_for("Drop?");
    chat.tell_beside(&card, "/close");
    chat.tap(&chat.card("Close this session?"), "Close");
    chat.notice("The session is closed");
    assert_eq!(world.tmux.run(&["list-panes", "-a", "-F", "#D"]), kept.id);
}

#[test]
fn without_the_content_intent_discord_still_connects_and_names_the_fix() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    (chat.state().allows_threads) = true;
    chat.state().discord.gateway.withholds_content = true;
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.wait_connected();
    world.wait_for_log("Message Content Intent");
    chat.tell_beside(&card, "hello");
    chat.notice("Message Content Intent");
    chat.reply(&card, "yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_discord_channel_that_a_pairing_has_named_has_its_threads_read() {
    let (mut world, chat, code) = crate::access::unpaired(Service::Discord);
    chat.state().allows_threads = true;
    let channel = Message { chat: 300, ..Message::default() };
    chat.wait_connected();
    chat.tell_beside(&channel, &format!("<@100> {code}"));
    chat.notice("Paired");
    world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tell_beside(&card, "hello");
    chat.notice("never typed into a shell");

    // Setup takes the pairing as it is.
    world.crash();
    world.output(&["setup", "discord", "--no-wait"]);
    assert_eq!(chat.message(&["test card"]).chat, 300);
    assert!(!world.read(".config/panetap/config.toml").contains("42]"));
}

#[test]
fn threads_can_be_turned_off_and_talk_among_people_is_ignored() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    chat.state().allows_threads = true;
    world.config += "threads = false\n";
    world.start();
    chat.wait_connected();
    world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tell_beside(&card, "lunch, anyone?");
    chat.tell_beside(&card, "<@100> /dance");
    wait_until("an answer", || !chat.state().notices.is_empty());
    chat.notice("no command /dance");
    assert_eq!((card.thread, chat.state().notices.len()), (None, 0));
}
