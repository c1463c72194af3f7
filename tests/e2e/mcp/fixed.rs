//! The tools that belong to no app.

use serde_json::{Value, json};

use crate::support::agents::Agent;
use crate::support::mcp::Client;
use crate::support::{Service, World, binary};

#[test]
fn claude_code_gets_the_answer_to_its_question() {
    let (world, chat) = World::with(Service::Discord);
    let server = json!({ "command": binary(), "args": ["mcp", "--config", world.path(".config/panetap/config.toml")] });
    let servers = json!({ "mcpServers": { "panetap": server } }).to_string();
    let Some(claude) = Agent::claude(
        &world,
        &[],
        &["--mcp-config", &servers, "--allowedTools", "mcp__panetap__ask_user"],
    ) else {
        return;
    };
    claude.play("mcp-ask");
    let card = chat.card("Which region");
    chat.tap(&card, "Oregon");
    chat.closed(&card, "Answered: Oregon");
    assert!(!claude.received("Oregon").contains("Seoul"));
}

#[test]
fn it_has_three_fixed_tools_and_each_kind_of_question() {
    let (world, chat) = World::with(Service::Telegram);
    let mut client = Client::start(&world);
    client.request("tools/list", json!({}));
    let tools = client.result()["tools"].as_array().unwrap().clone();
    let declared = |tool: &Value| {
        json!([tool["name"], tool["inputSchema"]["required"], tool["annotations"]["readOnlyHint"]])
    };
    let expected = json!([
        ["ask_user", ["question"], true],
        ["notify", ["message"], false],
        ["send_file", ["path"], false]
    ]);
    assert_eq!(tools.iter().take(3).map(declared).collect::<Value>(), expected);

    client.call(
        "ask_user",
        json!({ "question": "Which parts?", "options": ["API", "문서", "CLI"], "multiple": true }),
    );
    chat.reply(&chat.card("Which parts?"), "2 3");
    assert_eq!(
        client.result()["structuredContent"],
        json!({ "choices": ["문서", "CLI"], "text": "" })
    );
    client.call("ask_user", json!({ "question": "Which title?" }));
    let long = "긴 답\n".repeat(300) + "end";
    chat.reply(&chat.card("Which title?"), &long);
    assert_eq!(client.result()["structuredContent"]["text"], long);
    client.call("ask_user", json!({ "question": "Ship it?", "options": ["Now"] }));
    chat.tap(&chat.card("Ship it?"), "Cancel");
    assert_eq!(client.result()["isError"], true);

    client.call("ask_user", json!({ "question": "Still there?" }));
    let card = chat.card("Still there?");
    client.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": client.id } }));
    chat.closed(&card, "the agent no longer waits");
}

#[test]
fn a_question_is_asked_again_after_a_reload() {
    let (world, chat) = World::with(Service::Discord);
    let mut client = Client::start(&world);
    client.call("ask_user", json!({ "question": "Ship it?", "options": ["Now"] }));
    let card = chat.card("Ship it?");
    world.wait_until_stored(&card);
    let file = ".config/panetap/config.toml";
    world.write(file, world.read(file) + "# a comment");
    chat.closed(&card, "restart");
    chat.wait_connected();
    chat.tap(&chat.card("Ship it?"), "Now");
    assert_eq!(client.result()["structuredContent"]["choices"], json!(["Now"]));
}

#[test]
fn it_sends_notes_and_files_within_limits() {
    let (mut world, chat) = World::with(Service::Discord);
    let mut client = Client::start(&world);
    client.write("{ not json");
    client.call("notify", json!({ "message": "Built, @everyone" })).result();
    assert_eq!(chat.message(&["Built, @everyone"]).active, ["<@42>"]);
    let fenced = "```git push``` ran\n```sh\nls\n```";
    client.call("notify", json!({ "message": fenced })).result();
    assert!(!chat.message(&["git push", " ran", "ls"]).text.contains("sh\nls"));
    world.write("app/report.txt", "API_TOKEN=abcdef0123456789abcdef\nAll green");
    client.call("send_file", json!({ "path": "report.txt", "caption": "The report" })).result();
    let file = chat.message(&["The report"]).file.unwrap();
    assert!(file.contains("All green") && !file.contains("abcdef"));

    let refusals = [
        ("send_file", json!({ "path": "../log" }), "../log"),
        ("ask_user", json!({ "question": " " }), "empty"),
        ("ask_user", json!({ "question": "Which?", "options": vec!["a"; 101] }), "at most 100"),
        ("ask_user", json!({ "options": 3 }), "invalid type"),
        ("notify", json!({ "message": "x".repeat(3_000_000) }), "2 MB"),
        ("answer", json!({}), "not found"),
    ];
    for (tool, arguments, cause) in refusals {
        let result = client.call(tool, arguments).result().to_string();
        assert!(result.contains(cause), "{result}");
    }
    assert!((0..40).any(|_| {
        client
            .call("notify", json!({ "message": "again" }))
            .result()
            .to_string()
            .contains("too many")
    }));
    world.crash();
    assert!(
        client
            .call("ask_user", json!({ "question": "Anyone?" }))
            .result()
            .to_string()
            .contains("no panetap is running")
    );
}
