//! The real Codex, Gemini CLI and opencode.

use crate::support::agents::Agent;
use crate::support::{Service, World, wait_until};

fn deny_allow_and_answer(program: &str, service: Service, deny: &str, allow: &str) {
    let (world, chat) = World::with(service);
    let Some(agent) = Agent::other(&world, program) else { return };

    agent.play("shell");
    let card = chat.card("touch marker.txt");
    chat.insist(&card, deny, &format!("Answered: {deny}"));
    world.wait_for_state(&agent.pane, "idle");
    assert_eq!(agent.file("marker.txt"), None);

    agent.play("shell");
    let card = chat.card("touch marker.txt");
    chat.insist(&card, allow, &format!("Answered: {allow}"));
    wait_until("the command", || agent.file("marker.txt").is_some());
    agent.pane.wait_for("Done.");
    world.wait_for_state(&agent.pane, "idle");

    agent.play("ask_single");
    let card = chat.card("Which database should the service use?");
    chat.insist(&card, "SQLite", "Answered: SQLite");
    assert!(!agent.received("SQLite").contains("PostgreSQL"));
    assert_eq!(chat.prompts(), 3);
}

#[test]
fn codex_gets_a_denial_an_approval_and_an_answer() {
    deny_allow_and_answer("codex", Service::Discord, "No", "Yes, proceed");
}

#[test]
fn gemini_gets_a_denial_an_approval_and_an_answer() {
    deny_allow_and_answer("gemini", Service::Telegram, "No", "Allow once");
}

#[test]
fn opencode_gets_a_denial_an_approval_and_an_answer() {
    deny_allow_and_answer("opencode", Service::Discord, "Reject", "Allow once");
}

#[test]
fn gemini_gets_a_multi_choice_with_hidden_rows() {
    let (world, chat) = World::with(Service::Discord);
    let Some(gemini) = Agent::other(&world, "gemini") else { return };
    gemini.play("ask_multi");
    let card = chat.choose(&chat.card("Which features"), &["Auth"]);
    assert!(!card.text.contains("All of the above"));
    chat.insist_until(&card, &["More options"], |now| now.text.contains("All of the above"));
    let card = chat.card("All of the above");
    assert_eq!(card.ticks(), [("Auth", true), ("Billing", false), ("Search", false)]);
    chat.tap(&chat.choose(&card, &["Auth", "Search"]), "Submit");
    assert!(!gemini.received("Auth, Search").contains("Billing"));
    chat.closed(&card, "Answered: Auth, Search");
    assert_eq!(chat.prompts(), 1);
}

#[test]
fn opencode_gets_a_multi_choice_through_its_review_page() {
    let (world, chat) = World::with(Service::Telegram);
    let Some(opencode) = Agent::other(&world, "opencode") else { return };
    opencode.play("ask_multi");
    chat.reply(&chat.card("Which features"), "1 3");
    let review = chat.card("Review");
    chat.reply(&review, "1");
    assert!(!opencode.received("Auth, Search").contains("Billing"));
}
