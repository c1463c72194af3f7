//! The chat services as they behave on a bad day.

use std::time::{Duration, Instant};

use crate::support::chat::{OWNER, unix_time};
use crate::support::{Chat, Fault, Service, World, wait_until};

on_both_services!(
    a_card_waits_out_rate_limits_and_outages,
    a_deleted_card_is_posted_again_when_it_changes,
    fifty_prompts_at_once_all_arrive,
    a_wrong_token_gives_one_line_and_stops_nothing_else,
    an_old_reply_is_refused,
);

fn a_card_waits_out_rate_limits_and_outages(service: Service) {
    let (world, chat) = World::with(service);
    chat.fail("post", &[Fault::RateLimit(2), Fault::Status(502)]);
    chat.fail("edit", &[Fault::Status(502), Fault::LostReply]);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    assert_eq!((pane.result().as_str(), chat.messages().len()), ("y", 1));
}

fn a_deleted_card_is_posted_again_when_it_changes(service: Service) {
    let (world, chat) = World::with(service);
    let pane = world.confirm("Deploy?");
    chat.card("Deploy?");
    chat.state().messages[0].is_deleted = true;
    pane.command(&["rename-session", "renamed"]);
    pane.keys(&["y"]);
    chat.tap(&chat.card("Already typed: y"), "No");
    assert_eq!(pane.result(), "n");
}

fn fifty_prompts_at_once_all_arrive(service: Service) {
    let mut world = World::new();
    let chat = world.add(service);
    for number in 0..50 {
        world.confirm(&format!("Job {number}?"));
    }
    world.start();
    for number in 0..50 {
        chat.card(&format!("Job {number}?"));
    }
    assert_eq!(chat.messages().len(), 50);
    // Telegram publishes no limit to follow, so the bridge must stay under it by itself.
    assert!(chat.state().rate_limited <= if service == Service::Telegram { 0 } else { 10 });
}

fn a_wrong_token_gives_one_line_and_stops_nothing_else(service: Service) {
    let mut world = World::new();
    let wrong = world.add(service);
    world.config =
        world.config.replace(wrong.token(), "123456:this-is-not-the-right-token-at-all-00");
    let other =
        world.add(if service == Service::Discord { Service::Telegram } else { Service::Discord });
    world.start();
    other.wait_connected();
    let pane = world.confirm("Deploy?");
    assert!(world.wait_for_log("the bot token was refused").contains("_BOT_TOKEN"));
    other.tap(&other.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
    assert_eq!(world.read("log").matches("was refused").count(), 1);
}

fn an_old_reply_is_refused(service: Service) {
    let (world, chat) = World::with(service);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    chat.say(OWNER, "yes", Some(&card), unix_time() - 3600);
    chat.notice("too late");
    chat.reply(&card, "no");
    assert_eq!(pane.result(), "n");
}

#[test]
fn discord_with_serenitys_own_limiter_waits_out_a_429_and_follows_the_bucket() {
    let (mut world, chat) = (World::new(), Chat::start(Service::Discord));
    let (proxy, certificate) = chat.impersonate("discord.com");
    world.write("ca.pem", certificate);
    world.env.push(("SSL_CERT_FILE", world.path("ca.pem").display().to_string()));
    world.env.push(("HTTPS_PROXY", format!("http://{proxy}")));
    world.env.push(("DISCORD_BOT_TOKEN", format!("{} ", chat.token())));
    world.config = format!("[discord]\nallow = [{OWNER}]");
    chat.fail("post", &[Fault::RateLimit(2)]);
    let panes: Vec<_> = (0..25).map(|number| world.confirm(&format!("Job {number}?"))).collect();
    world.start();
    chat.wait_connected();
    wait_until("every card", || chat.open_cards().len() == 25);
    chat.tap(&chat.card("Job 7?"), "Yes");
    assert_eq!((panes[7].result().as_str(), chat.state().rate_limited), ("y", 0));
}

#[test]
fn a_board_that_discord_will_not_edit_holds_up_no_prompt() {
    let (world, chat) = World::with(Service::Discord);
    chat.command("board", None);
    chat.card("No agent is running");
    chat.fail("edit", &[Fault::TooManyEdits]);
    world.confirm("First?");
    wait_until("the board's edit", || chat.state().faults.is_empty());
    world.confirm("Second?");
    chat.card("Second?");
}

#[test]
fn discord_does_not_repeat_a_card_after_a_time_out() {
    let (world, chat) = World::with(Service::Discord);
    chat.fail("post", &[Fault::LostReply]);
    world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    // An edit shows that the bridge has got its message back.
    chat.once(&card, "an edit", |card| card.request["nonce"].is_null());
    chat.tap(&card, "Yes");
    chat.closed(&card, "Answered: Yes");
    assert_eq!(chat.messages().len(), 1);
}

#[test]
fn of_telegrams_two_copies_after_a_time_out_only_one_acts() {
    let (world, chat) = World::with(Service::Telegram);
    chat.fail("post", &[Fault::LostReply]);
    let pane = world.confirm("Deploy?");
    wait_until("both copies", || chat.open_cards().len() == 2);
    for copy in chat.open_cards() {
        chat.tap(&copy, "Yes");
    }
    chat.notice("Nothing");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_request_that_hangs_is_given_up_and_made_again() {
    let mut world = World::new();
    let chats = [world.add(Service::Discord), world.add(Service::Telegram)];
    chats.iter().for_each(|chat| chat.fail("post", &[Fault::Hang]));
    chats[1].fail("poll", &[Fault::Hang]);
    world.start();
    let pane = world.confirm("Deploy?");
    chats[0].card("Deploy?");
    chats[1].tap(&chats[1].card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn discord_stops_at_the_first_401() {
    let (world, chat) = World::with(Service::Discord);
    chat.fail("post", &[Fault::Status(401); 3]);
    world.confirm("Deploy?");
    world.wait_for_log("Discord is off");
    world.confirm("Again?");
    world.prompt("Again?");
    assert_eq!(chat.state().discord.unauthorized, 1);
}

#[test]
fn the_gateway_resumes_and_a_tap_too_old_to_acknowledge_does_nothing() {
    let (world, chat) = World::with(Service::Discord);
    let pane = world.confirm("Deploy?");
    let card = chat.card("Deploy?");
    let mut state = chat.state();
    state.faults.push_back(("ack", Fault::Status(404)));
    drop(state);
    chat.close_gateway(4000);
    chat.tap(&card, "Yes");
    world.wait_for_log("could not respond to a tap");
    chat.tap(&card, "No");
    assert_eq!(pane.result(), "n");
    let gateway = &chat.state().discord.gateway;
    assert_eq!((gateway.logins, gateway.resumes, gateway.resume_connections), (1, 1, 1));
}

#[test]
fn discord_acknowledges_a_tap_while_tmux_hangs() {
    let mut world = World::new();
    world.intercept_keys("until [ -e release ]; do sleep 0.01; done", ":");
    let chat = world.add(Service::Discord);
    world.start();
    chat.wait_connected();
    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    wait_until("the acknowledgement", || chat.state().acknowledged == 1);
    world.write("release", "");
    assert_eq!(pane.result(), "y");
}

#[test]
fn a_gateway_that_drops_every_login_trips_the_breaker() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    chat.state().discord.gateway.refusal = Some(4000);
    world.start();
    world.wait_for_log("pausing logins");
    let logins = chat.state().discord.gateway.logins;
    wait_until("doctor to name it", || {
        String::from_utf8_lossy(&world.run(&["doctor"]).stdout).contains("keeps dropping the bot")
    });
    // Only time can show that something no longer happens. So far, it has tried every five seconds.
    let start = Instant::now();
    wait_until("the time of two attempts to pass", || start.elapsed() > Duration::from_secs(11));
    assert!(logins <= 8, "{logins}");
    assert_eq!(chat.state().discord.gateway.logins, logins);
}

#[test]
fn telegram_names_a_second_poller_and_goes_on_listening() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    chat.fail("poll", &[Fault::Conflict, Fault::Status(502), Fault::RateLimit(0)]);
    world.start();
    world.wait_for_log("another program polls with this bot token");
    let pane = world.confirm("Deploy?");
    chat.tap(&chat.card("Deploy?"), "Yes");
    assert_eq!(pane.result(), "y");
}

#[test]
fn telegram_follows_a_group_that_becomes_a_supergroup() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    world.config = world.config.replace("chat = 42", "chat = -5");
    world.start();
    let pane = world.confirm("Before?");
    chat.card("Before?");
    chat.state().telegram.migration = Some((-5, -1001234567890));
    world.confirm("After?");
    let moved = || chat.open_cards().into_iter().filter(|card| card.chat == -1001234567890).count();
    wait_until("both cards in the new chat", || moved() == 2);
    chat.reply(&chat.card("Before?"), "yes");
    assert_eq!(pane.result(), "y");
}
