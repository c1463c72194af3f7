//! GitHub Copilot, Qwen Code, Crush and pi, which are followed by their screens alone.

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Chat, Service, World, wait_until};

/// `answers` are the labels that refuse and that approve, if the agent asks at all.
fn a_whole_session(program: &str, name: &str, service: Service, answers: Option<[&str; 2]>) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::other(&world, program) else { return };
    world.wait_for_listed(&agent.pane, "program", name);
    world.wait_for_agent(&agent.pane);

    let thread = say(&chat, &agent.pane, "Summarise the plan\n계획을 요약해 줘");
    let reply = chat.message(&["The turn has ended", "Here is the plan.", "3. Tag the release"]);
    assert!(reply.text.contains(name) && !reply.text.contains("Summarise"), "{}", reply.text);

    for special in ["!touch ran.txt", "/exit"] {
        say(&chat, &agent.pane, special);
        wait_until("the model", || agent.messages().iter().any(|own| own.contains(special)));
    }
    assert_eq!(agent.file("ran.txt"), None);

    if let Some([refuse, approve]) = answers {
        answer(&world, &chat, &agent, refuse);
        assert_eq!(agent.file("marker.txt"), None);
        answer(&world, &chat, &agent, approve);
        wait_until("the command", || agent.file("marker.txt").is_some());
    }

    say(&chat, &agent.pane, "Think for a while");
    wait_until("the model", || agent.messages().iter().any(|own| own.contains("Think for")));
    world.wait_for_state(&agent.pane, "working");
    chat.tell_beside(&thread, "/stop");
    chat.message(&["The turn is stopped"]);
    assert_eq!(chat.fallback_cards(), 0);
}

fn answer(world: &World, chat: &Chat, agent: &Agent, label: &str) {
    say(chat, &agent.pane, "Create the marker file");
    let card = chat.card("touch marker.txt");
    chat.insist(&card, label, &format!("Answered: {label}"));
    world.wait_for_state(&agent.pane, "idle");
}

#[test]
fn copilot_has_a_whole_session() {
    a_whole_session("copilot", "GitHub Copilot", Service::Discord, Some(["No", "Yes"]));
}

#[test]
fn qwen_has_a_whole_session() {
    a_whole_session("qwen", "Qwen Code", Service::Telegram, Some(["No", "Yes, allow once"]));
}

#[test]
fn crush_has_a_whole_session() {
    a_whole_session("crush", "Crush", Service::Telegram, Some(["Deny", "Allow"]));
}

#[test]
fn pi_has_a_whole_session() {
    a_whole_session("pi", "pi", Service::Discord, None);
}

#[test]
fn copilot_is_refused_with_a_reason_and_changes_its_mode() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(copilot) = Agent::other(&world, "copilot") else { return };
    copilot.play("shell");
    let card = chat.card("touch marker.txt");
    chat.reply(&card, "No, use the staging folder");
    chat.closed(&card, "Answered");
    copilot.received("use the staging folder");
    assert_eq!(copilot.file("marker.txt"), None);
    chat.tell_beside(&card, "/mode plan");
    chat.message(&["The mode is now: plan"]);
}
