//! The bridge, tmux or the machine fails part of the way through.

use std::fs;

use rustix::process::Signal;

use crate::support::chat::{OWNER, unix_time};
use crate::support::world::signal;
use crate::support::{Chat, Fault, Service, World, has, runs, wait_for, wait_until};

on_both_services!(an_open_card_survives_a_crash_without_a_duplicate);

fn an_open_card_survives_a_crash_without_a_duplicate(service: Service) {
    let (mut world, chat) = World::with(service);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    world.wait_until_stored(&card);
    world.restart(&chat);
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("y", 1));
}

#[test]
fn telegrams_request_for_text_outlasts_a_crash_and_answers_only_its_own_prompt() {
    let (mut world, chat) = World::with(Service::Telegram);
    let pane =
        world.ask(r#"for n in 1 2; do read -r -p "Enter name $n: " a; echo "got=[$a]"; done"#);
    let card = chat.card("Enter name 1");
    world.wait_until_stored(&card);
    chat.tap(&card, "Type an answer");
    let question = wait_for("a request for text", || chat.state().telegram.question.take());
    world.restart(&chat);
    chat.reply(&question, "첫째");
    let next = chat.card("Enter name 2");
    chat.reply(&question, "late");
    chat.notice("Nothing");
    chat.write(&next, "Type an answer", "second");
    assert_eq!(pane.result(), "첫째|second");
}

#[test]
fn a_crash_before_the_card_is_posted_loses_nothing() {
    let (mut world, chat) = World::with(Service::Discord);
    chat.fail("post", &[Fault::Hang]);
    let pane = world.confirm("Deploy?");
    wait_until("the post", || chat.state().faults.is_empty());
    world.restart(&chat);
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("y", 1));
}

/// Crashes around the `nth` of the two keys of a y/n line, and gives the screen after a restart.
fn crash_at_key(nth: usize, is_sent: bool) -> (World, Chat, crate::support::Pane) {
    let mut world = World::new();
    let crash = format!(
        "echo >> keys; [ $(wc -l < keys) = {nth} ] && {{ kill -9 $PPID; touch crashed; exit; }}"
    );
    if is_sent {
        world.intercept_keys(":", &crash)
    } else {
        world.intercept_keys(&crash, ":")
    }
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    world.wait_until_stored(&card);
    chat.tap(&card, "Yes");
    wait_until("the crash", || world.path("crashed").exists());
    world.restart(&chat);
    chat.closed(&card, "Unconfirmed");
    // Telegram may deliver the tap again, and so may the person.
    chat.tap(&card, "Yes");
    chat.notice("no longer open");
    (world, chat, pane)
}

#[test]
fn a_crash_before_the_first_key_replays_nothing() {
    let (_world, chat, pane) = crash_at_key(1, false);
    chat.tap(&chat.card("Deploy?"), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_crash_between_two_keys_replays_nothing_and_shows_what_was_typed() {
    let (_world, chat, pane) = crash_at_key(1, true);
    chat.tap(&chat.card("Already typed: y"), "No");
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_crash_after_the_last_key_replays_nothing() {
    let (_world, _chat, pane) = crash_at_key(2, true);
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_crash_before_the_outcome_is_shown_shows_it_afterwards() {
    let (mut world, chat) = World::with(Service::Telegram);
    world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    world.wait_until_stored(&card);
    chat.fail("edit", &[Fault::Hang]);
    chat.tap(&card, "Yes");
    wait_until("the outcome", || {
        chat.state().faults.is_empty() && world.list()["sessions"][0]["state"] != "prompt"
    });
    world.restart(&chat);
    chat.closed(&card, "Answered: Yes");
}

#[test]
fn what_happened_during_downtime_is_not_answered_by_what_waited() {
    let (mut world, chat) = World::with(Service::Telegram);
    let moved_on =
        world.ask(r#"read -p 'Drop a? [y/N] '; read -p 'Drop b? [y/N] ' a; echo "got=[$a]""#);
    let unchanged = world.confirm("Restart?");
    let (old, still_open) = (chat.card("Drop a?"), chat.card("Restart?"));
    world.wait_until_stored(&old);
    world.wait_until_stored(&still_open);
    world.crash();
    moved_on.keys(&["n", "Enter"]);
    chat.tap(&old, "Yes");
    chat.say(OWNER, "yes", Some(&still_open), unix_time() - 2);
    world.restart(&chat);
    chat.notice("no longer open");
    chat.notice("too late");
    chat.closed(&old, "moved on");
    chat.tap(&chat.card("Drop b?"), "No");
    chat.reply(&still_open, "no");
    assert_eq!([moved_on.result(), unchanged.result()], ["n", "n"]);
}

#[test]
fn a_stopped_tmux_is_unreachable_not_gone_and_a_tap_is_not_kept() {
    let (world, chat) = World::with(Service::Telegram);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    let server = world.tmux.pid();
    signal(server, Signal::STOP);
    chat.tap(&card, "Yes");
    let stalled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        chat.closed(&card, "unreachable")
    }));
    signal(server, Signal::CONT);
    assert!(stalled.unwrap().text.contains("Not sent"));
    chat.tap(&chat.redrawn(&card), "No");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("n", 1));
}

#[test]
fn a_key_that_was_on_its_way_through_a_long_stall_is_void() {
    let mut world = World::new();
    // The bridge is frozen, as in a sleep, and its key reaches tmux only afterwards.
    world.intercept_keys(
        "[ -e slept ] || { kill -STOP $PPID; sleep 11; }",
        "touch slept; kill -CONT $PPID",
    );
    let chat = world.add(Service::Telegram);
    world.start();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tap(&card, "Yes");
    chat.once(&card, "a warning", |card| card.text.contains('⚠'));
    chat.tap(&chat.card("Deploy?"), "No");
    assert!(!pane.screen().contains("] y"));
    assert_eq!(pane.result(), "n");
}

#[test]
fn a_jump_of_the_clock_stops_a_delivery_and_nothing_else() {
    for jump in ["+8h", "-8h"] {
        let mut world = World::new();
        if !world.fake_clock("+0") {
            return;
        }
        world.intercept_keys(&format!("echo {jump} > next; mv next clock"), ":");
        let chat = world.add(Service::Telegram);
        world.start();
        let pane = world.confirm("Deploy?");
        chat.tap(&chat.card("Deploy?"), "Yes");
        chat.tap(&chat.card("stalled"), "No");
        assert_eq!(pane.result(), "n");
    }
}

#[test]
fn on_a_full_disk_no_key_is_sent() {
    if !has("Linux with user namespaces", runs(&["unshare", "-rm", "true"])) {
        return;
    }
    let mut world = World::new();
    world.config = "state_dir = '~/disk'\n".into();
    let mount = r#"mkdir disk && mount -t tmpfs -o size=2m none disk && exec "$@""#;
    world.wrapper = ["unshare", "-rm", "sh", "-c", mount, "sh"].map(str::to_owned).into();
    let chat = world.add(Service::Telegram);
    world.start();
    let filler = format!("/proc/{}/root{}", world.pid(), world.path("disk/filler").display());
    assert!(fs::write(&filler, vec![1; 3 << 20]).is_err());

    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    let card = chat.card("could not be stored");
    fs::remove_file(filler).unwrap();
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
}
