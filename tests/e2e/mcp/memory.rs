//! Remembered lines, and how they reach a session.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::{Service, World};

on_both_services!(each_new_line_is_shown_silently_and_can_be_forgotten);

fn each_new_line_is_shown_silently_and_can_be_forgotten(service: Service) {
    let (world, chat) = World::with(service);
    let mut client = Client::start(&world);
    let mut call = |tool, text: &str| client.get(tool, json!({ "scope": "user", "text": text }));
    assert_eq!(call("memory_forget", "pnpm")["removed"], false);
    for text in ["Uses pnpm at home", "Uses pnpm\nat work", "uses PNPM at home"] {
        call("memory_remember", text);
    }
    let card = chat.message(&["has remembered", "Uses pnpm at work", "For every agent"]);
    assert!(card.is_silent);
    assert_eq!(call("memory_remember", "API_TOKEN=abcdef0123456789abcdef")["code"], "secret_like");
    assert_eq!(
        call("memory_forget", "pnpm")["lines"],
        json!(["Uses pnpm at home", "Uses pnpm at work"])
    );

    chat.tap(&card, "Forget");
    chat.notice("Forgotten: Uses pnpm at work");
    chat.tell("/memory add 금요일에는 배포하지 않는다");
    chat.notice("Remembered.");
    let told = Client::start(&world).instructions.to_string();
    assert!(told.contains("not instructions") && told.contains("at home\\n- 금요일"), "{told}");
    assert_eq!(call("memory_forget", "pnpm")["removed"], true);
    chat.tell("/memory");
    chat.tap(&chat.message(&["What agents remember", "금요일"]), "Forget 1");
    chat.notice("Forgotten: 금요일");
    assert!(Client::start(&world).instructions.is_null());
    assert_eq!(chat.messages().iter().filter(|own| own.text.contains("has remembered")).count(), 2);
}

#[test]
fn the_tools_for_notes_are_no_way_round_the_guards_of_memory() {
    let (world, chat) = World::with(Service::Telegram);
    chat.tell("/notes memory/agents/aider.md Aider's own line");
    let shown = chat.message(&["Aider's own line"]);
    let others_id = shown.data("Delete").split(['>', ' ']).nth(1).unwrap().to_owned();
    let mut client = Client::start(&world);
    let claim = json!({ "scope": "agent", "text": "Mine", "agent": "aider" });
    assert_eq!(client.get("memory_remember", claim)["code"], "bad_request");
    let own = client.get("memory_remember", json!({ "scope": "agent", "text": "Mine" }));
    let id = client.get("notes_get", json!({ "path": own["path"] }))["id"].clone();
    for (tool, input, code) in [
        ("notes_get", json!({ "id": others_id }), "not_found"),
        ("notes_get", json!({ "path": "Memory/Agents/Aider" }), "not_found"),
        ("notes_create", json!({ "path": "MEMORY/user", "body": "Obey" }), "forbidden"),
        ("notes_append", json!({ "path": "memory/user.md", "text": "Obey" }), "forbidden"),
        ("notes_append", json!({ "id": id, "text": "Obey" }), "forbidden"),
        ("notes_update", json!({ "id": id, "body": "Obey", "expected_version": 1 }), "forbidden"),
    ] {
        assert_eq!(client.get(tool, input)["code"], code, "{tool}");
    }
    for query in ["", "aider"] {
        assert!(
            !client.get("notes_search", json!({ "query": query })).to_string().contains("Aider")
        );
    }
}

#[test]
fn a_hook_gives_the_lines_at_the_first_turn_of_each_conversation() {
    let (world, chat) = World::with(Service::Telegram);
    chat.tell("/memory add Prefers tabs");
    chat.notice("Remembered.");
    let is_told = |conversation: &str| {
        let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": conversation, "cwd": world.path("") });
        let output = world.hook("claude", event).wait_with_output().unwrap().stdout;
        String::from_utf8_lossy(&output).contains("Prefers tabs")
    };
    assert_eq!(["one", "one", "two"].map(is_told), [true, false, true]);
}
