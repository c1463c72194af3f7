//! A machine that sleeps, changes its network, or sits behind a proxy.

use rustix::process::Signal;

use crate::support::chat::{Message, OWNER, Said, unix_time};
use crate::support::world::signal;
use crate::support::{Chat, Fault, Service, World, wait_until};

on_both_services!(
    taps_are_heard_after_each_sleep,
    a_card_says_when_nobody_listens,
    everything_goes_through_a_socks_proxy,
);

/// In libfaketime's notation, and ten seconds is the least that counts as sleep.
fn sleep(world: &World, chat: &Chat, count: usize) {
    chat.fall_silent();
    world.write("clock", format!("+{}", count * 20));
    chat.wait_connected();
}

fn taps_are_heard_after_each_sleep(service: Service) {
    let mut world = World::new();
    let chat = world.add(service);
    if !world.fake_clock("+0") {
        return;
    }
    world.start();
    chat.wait_connected();
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    // A silent gateway is never given up by itself here, and a silent poll after twenty seconds.
    (1..=7).for_each(|count| sleep(&world, &chat, count));
    chat.tap(&card, "Yes");
    assert_eq!(pane.result(), "y");
    assert!(!world.read("log").contains("taps are not arriving"));
    let gateway = &chat.state().discord.gateway;
    if service == Service::Discord {
        assert_eq!((gateway.logins, gateway.resumes), (1, 7));
    }
}

fn a_card_says_when_nobody_listens(service: Service) {
    let (mut world, chat) = World::with(service);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.fail("poll", &[Fault::Conflict; 100]);
    chat.state().discord.gateway.refusal = Some(4000);
    chat.close_gateway(4009);
    chat.once(&card, "the warning", |card| card.text.contains("Taps are not reaching"));
    let state = |change: fn(&mut crate::support::chat::State)| change(&mut chat.state());
    state(|state| (state.faults, state.discord.gateway.refusal) = Default::default());
    chat.once(&card, "the end of the warning", |card| !card.text.contains('⚠'));

    signal(world.pid(), Signal::TERM);
    chat.once(&card, "word of the stop", |card| card.text.contains("has stopped listening"));
    world.restart(&chat);
    chat.tap(&chat.once(&card, "a live card", |card| !card.text.contains('⚠')), "Yes");
    assert_eq!(pane.result(), "y");
}

fn everything_goes_through_a_socks_proxy(service: Service) {
    let mut world = World::new();
    let chat = world.add(service);
    // Whatever dials this address directly gets no answer.
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = mute.local_addr().unwrap().to_string();
    world.config = world.config.replace(&chat.address.to_string(), &address);
    chat.state().discord.gateway.origin = format!("ws://{address}");
    world.env.push(("ALL_PROXY", format!("socks5://{}", chat.socks_proxy())));
    world.start();
    chat.wait_connected();
    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn discord_fetches_what_was_written_while_it_was_away_and_acts_on_it_once() {
    let (mut world, chat) = World::with_threads(Service::Discord, "");
    let pane = world.ask(r#"for n in 1 2 3; do read -r -p "Name $n: " a; echo "got=[$a]"; done"#);
    let first = chat.card("Name 1:");
    world.wait_until_stored(&first);
    chat.state().discord.gateway.has_forgotten = true;
    chat.fall_silent();
    // This is more than a page of the history.
    let channel = Message { chat: 300, ..Message::default() };
    for _ in 0..120 {
        chat.send(Said { user: 7, text: "chatter", ..Said::beside(&channel) });
    }
    chat.tell_beside(&channel, "<@100> /unheard");
    chat.say(OWNER, "old", Some(&first), unix_time() - 3600);
    chat.tell_beside(&first, "/pending");
    world.restart(&chat);
    chat.notice("too late");
    chat.notice("unheard");
    assert_eq!(chat.message(&["Waiting for you"]).thread, first.thread);
    chat.reply(&first, "one");

    let second = chat.card("Name 2:");
    chat.state().discord.gateway.has_forgotten = true;
    chat.fail("history", &[Fault::Status(502); 3]);
    chat.close_gateway(4000);
    chat.reply(&second, "two");
    chat.after("Waiting for you", || chat.tell("/pending"));
    let third = chat.card("Name 3:");
    world.wait_until_stored(&third);
    world.restart(&chat);
    chat.after("/board", || chat.tell("/help"));
    chat.reply(&third, "three");
    assert_eq!(pane.result(), "one|two|three");
    assert_eq!(chat.state().notices, Vec::<String>::new());
}

#[test]
fn discord_keeps_its_count_of_logins_across_restarts() {
    let (mut world, chat) = World::with(Service::Discord);
    world.crash();
    // This leaves one of the hundred.
    let script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); assert db.execute(\"UPDATE settings SET value = CAST(value + 98 * 120 AS TEXT) WHERE name = 'discord.logins'\").rowcount; db.commit()";
    let database = world.path(".local/state/panetap/panetap.db").display().to_string();
    assert!(crate::support::runs(&["python3", "-c", script, &database]));
    world.restart(&chat);
    world.crash();
    world.start();
    world.wait_for_log("pausing logins");
    assert_eq!(chat.state().discord.gateway.logins, 2);
}

#[test]
fn idle_sleep_is_held_off_while_a_card_waits_and_for_no_longer_than_the_limit() {
    for (program, arguments) in [("caffeinate", "-i cat"), ("systemd-inhibit", "--what=idle")] {
        if cfg!(target_os = "macos") && program != "caffeinate" {
            continue;
        }
        let mut world = World::new();
        world.wrap(program, r#"echo "$@" > held; cat; rm held"#);
        let is_held = |world: &World| world.read("held").contains(arguments);
        world.config = "[awake]\n".into();
        world.start();
        let pane = world.confirm("Deploy?");
        wait_until("the hold", || is_held(&world));
        pane.keys(&["y", "Enter"]);
        wait_until("its end", || !is_held(&world));
        world.confirm("Again?");
        wait_until("the next hold", || is_held(&world));
        world.crash();
        wait_until("its end with the bridge", || !is_held(&world));
        world.config = "[awake]\nlimit = '3s'\n".into();
        world.start();
        wait_until("a short hold", || is_held(&world));
        wait_until("its end at the limit", || !is_held(&world));
        world.prompt("Again?");
    }
}
