//! Messages that reach a real agent in the middle of its turn, and quotes.

use serde_json::json;

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::chat::{Message, Said};
use crate::support::{Chat, Service, World};

with_every_agent!(send_now_is_there_where_the_agent_takes_it);

/// The model's last step comes only if no message has joined the turn before it.
fn hurry(chat: &Chat, agent: &Agent, thread: &Message) {
    chat.progress(&["Looking slowly."]);
    chat.tell_beside(thread, "this can wait");
    chat.tell_beside(thread, "use the other file");
    let queued = chat.card_offering("use the other file", "Send now");
    chat.tap(&queued, "Send now");
    chat.closed(&queued, "Delivered");
    let received = agent.received("this can wait");
    assert!(received.find("use the other file").unwrap() < received.find("this can wait").unwrap());
    assert!(chat.messages().iter().all(|message| !message.text.contains("Both steps are done")));
}

fn send_now_is_there_where_the_agent_takes_it(program: &str, service: Service) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::start(&world, program, false, &[]) else { return };
    world.wait_for_agent(&agent.pane);
    let thread = say(&chat, &agent.pane, "Take two slow steps");
    if program != "gemini" {
        return hurry(&chat, &agent, &thread);
    }
    // Gemini CLI would only keep the message until its turn has ended.
    chat.progress(&["Looking slowly."]);
    chat.tell_beside(&thread, "this can wait");
    assert_eq!(chat.card("this can wait").labels(), ["Withdraw"]);
}

#[test]
fn a_headless_claude_code_takes_a_message_in_its_turn() {
    let Some((_world, chat, claude, thread)) = crate::headless::start(Service::Discord, "claude")
    else {
        return;
    };
    chat.tell_beside(&thread, "Take two slow steps");
    hurry(&chat, &claude, &thread);
}

#[test]
fn a_quoted_fragment_goes_with_the_message() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(claude) = Agent::claude(&world, &[], &[]) else { return };
    claude.play("text-list");
    let reply = chat.message(&["The turn has ended", "Update the docs"]);
    let quote =
        json!({ "quote": { "text": "Update the docs\n3. Tag", "position": 9, "is_manual": true } });
    chat.send(Said {
        text: "not these",
        to: Some(&reply),
        extra: Some(&quote),
        ..Said::beside(&reply)
    });
    claude.received("> Update the docsn> 3. Tagnnnot these");
}
