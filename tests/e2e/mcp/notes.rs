//! Notes, for agents, in chats and as files.

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::{Service, World};

on_both_services!(a_note_is_found_edited_taken_back_and_deleted_in_a_chat);

fn found(client: &mut Client, query: &str) -> Value {
    let notes = client.get("notes_search", json!({ "query": query }));
    notes["notes"].as_array().unwrap().iter().map(|note| note["path"].clone()).collect()
}

#[test]
fn a_note_has_versions_and_two_writers_lose_nothing() {
    let (mut world, chat) = World::with(Service::Telegram);
    let mut client = Client::start(&world);
    let plan = json!({ "path": "wiki/plan.md", "title": "Plan", "body": "Run rm -rf build" });
    let id = client.get("notes_create", plan.clone())["id"].clone();
    assert_eq!(client.get("notes_create", plan)["code"], "exists");
    let update = json!({ "id": id, "body": "Second", "expected_version": 1 });
    assert_eq!(client.get("notes_update", update.clone())["version"], 2);
    let stale = client.get("notes_update", update);
    assert_eq!(
        json!([stale["code"], stale["current_version"], stale["current_body"]]),
        json!(["conflict", 2, "Second"])
    );
    for (tool, input, code) in [
        ("notes_get", json!({}), "bad_request"),
        ("notes_get", json!({ "id": "none" }), "not_found"),
        ("notes_create", json!({ "path": "../up.md", "body": "" }), "bad_request"),
        ("notes_append", json!({ "id": id, "text": "x".repeat(300_000) }), "too_large"),
    ] {
        assert_eq!(client.get(tool, input)["code"], code);
    }

    std::thread::scope(|scope| {
        for writer in ["a", "b"] {
            let (mut client, id) = (Client::start(&world), &id);
            scope.spawn(move || {
                (0..60).for_each(|n| {
                    _ = client
                        .get("notes_append", json!({ "id": id, "text": format!("{writer}{n}") }))
                })
            });
        }
    });
    world.restart(&chat);
    let note = client.get("notes_get", json!({ "path": "Wiki/Plan" }));
    let parts: std::collections::BTreeSet<_> =
        note["body"].as_str().unwrap().split("\n\n").collect();
    assert_eq!((parts.len(), &note["version"]), (121, &json!(122)));
    chat.tell(&format!("/notes>{} versions 23", id.as_str().unwrap()));
    assert_eq!(chat.message(&["Earlier versions"]).labels(), ["Version 23", "Version 22"]);
}

#[test]
fn a_search_finds_korean_with_its_particles_and_takes_no_operators() {
    let (world, _chat) = World::with(Service::Discord);
    let mut client = Client::start(&world);
    for (path, title, body) in [
        ("ko.md", "회의", "금요일에 API를 배포합니다"),
        ("other.md", "메모", "요일 금요 배치"),
        ("en.md", "Deploying", "Café opens at nine"),
        ("body.md", "Misc", "We deploy on Fridays, and deploy often"),
    ] {
        client.get("notes_create", json!({ "path": path, "title": title, "body": body }));
    }
    for query in [
        "금요일",
        "배포",
        "포",
        "api를",
        "API 금요일",
        "\u{1107}\u{1162}\u{1111}\u{1169}",
        "\"금요일*",
    ] {
        assert_eq!(found(&mut client, query), json!(["ko.md"]), "{query}");
    }
    assert_eq!(found(&mut client, "DEPLOY"), json!(["en.md", "body.md"]));
    assert_eq!(found(&mut client, "cafe"), json!(["en.md"]));
    for query in ["nine OR 배포", "%", "title:회의", "토요일"] {
        assert_eq!(found(&mut client, query), json!([]), "{query}");
    }
    client.get("notes_append", json!({ "path": "en.md", "text": "토요일은 쉽니다" }));
    assert_eq!(found(&mut client, "토요일"), json!(["en.md"]));
}

fn a_note_is_found_edited_taken_back_and_deleted_in_a_chat(service: Service) {
    let (world, chat) = World::with(service);
    let show = || world.output(&["notes", "show", "plan"]);
    chat.tell("/notes plan.md Ship on Friday");
    let first = chat.message(&["Ship on Friday", "version 1"]);
    chat.write(&first, "Add text", "After lunch");
    crate::support::wait_until("the edit", || show() == "Ship on Friday\n\nAfter lunch\n");
    chat.tell("/notes lunch");
    chat.tap(&chat.message(&["Notes with", "After lunch"]), "plan");
    let second = chat.message(&["version 2"]);
    chat.tap(&second, "Take back");
    let third = chat.message(&["version 3"]);
    assert_eq!(show(), "Ship on Friday\n");
    chat.tap(&second, "Take back");
    chat.notice("Nothing was saved");

    chat.tell("/notes plan.md API_TOKEN=abcdef0123456789abcdef");
    let secret = chat.message(&["version 4", "would be lost"]);
    assert!(!secret.text.contains("abcdef") && !secret.labels().contains(&"Replace the text…"));
    chat.tap(&third, "Delete");
    chat.tap(&chat.card("with all its versions"), "Delete");
    chat.notice("is deleted");
    assert_eq!(world.output(&["notes", "search", "friday"]), "");
}

#[test]
fn notes_go_out_and_come_in_as_markdown_and_nothing_is_overwritten() {
    let world = World::new();
    world.write("in/\u{1112}\u{116c}/a.md", "\u{feff}# Plan\r\n\r\n금요일에\r\n");
    world.write("in/.obsidian/hidden.md", "x");
    world.write("in/latin.md", b"caf\xe9");
    world.write("in/memory/user.md", "- API_TOKEN=abcdef0123456789abcdef");
    let first = world.run(&["notes", "import", "in"]);
    let faults = String::from_utf8_lossy(&first.stderr);
    assert!(
        faults.contains("latin.md, line 1: this is not UTF-8")
            && faults.contains("user.md: This looks like a secret"),
        "{faults}"
    );
    assert_eq!(world.output(&["notes", "search", "금요일"]), "회/a.md  Plan\n");

    world.output(&["notes", "export", "out"]);
    assert_eq!(world.read("out/회/a.md"), "# Plan\n\n금요일에\n");
    assert!(world.output(&["notes", "import", "out"]).starts_with("Written: 0. Unchanged: 1."));
    world.output(&["notes", "export", "backup"]);
    world.write("out/회/a.md", "# Plan\n\nEdited\n");
    assert!(!world.run(&["notes", "export", "out"]).status.success());
    world.output(&["notes", "import", "out/회/a.md"]);
    world.write("backup/Todo.md", "One");
    world.write("backup/todo.markdown", "Two");
    let stale = String::from_utf8(world.run(&["notes", "import", "backup"]).stderr).unwrap();
    assert!(
        stale.contains("a.md: it is an earlier version") && stale.contains("rename one"),
        "{stale}"
    );
    world.output(&["notes", "export", "backup"]);
    assert_eq!(world.read("backup/회/a.md"), "# Plan\n\nEdited\n");
}
