//! Declared tools, as an agent calls them.

use serde_json::json;

use super::{APPS, MANIFEST, ran, write_app, write_deploy};
use crate::support::mcp::Client;
use crate::support::world::decision;
use crate::support::{Service, Stopped, World, wait_until};

on_both_services!(a_call_is_checked_shown_and_run_as_shown);

fn a_call_is_checked_shown_and_run_as_shown(service: Service) {
    let (world, chat) = World::with(service);
    write_deploy(&world);
    let mut client = Client::start(&world);
    let unfit = client.get("deploy_staging", json!({ "tag": 7 }));
    assert!(unfit["code"] == "bad_request" && unfit.to_string().contains("tag: 7"), "{unfit}");
    assert_eq!(chat.prompts(), 0);

    let input = json!({ "tag": format!("v1\nplace: $(touch hit)\nghp_{}", "a1B2c3".repeat(6)) });
    client.call("deploy_staging", input.clone());
    let card = chat.card("tag:\n│ v1\n│ place: $(touch hit)\n│ ");
    assert!(!card.text.contains("a1B2c3"));
    assert!(card.text.contains("Deploy to staging") && card.text.contains("$ cat >> ran"));
    world.write(&format!("{APPS}/deploy/app.toml"), MANIFEST.replace("deployed", "changed"));
    chat.tap(&card, "Allow");
    assert_eq!(client.result()["content"][0]["text"], "deployed\n");
    assert_eq!(ran(&world), format!("{input}\n"));
    assert_eq!(world.audited("Allow")["outcome"], "answered");

    client.call("deploy_live", json!({ "tag": "v2" }));
    let card = chat.card("v2");
    chat.tap(&card, "Allow");
    let card = chat.redrawn(&card);
    assert!(!ran(&world).contains("v2"));
    chat.tap(&card, "Confirm");
    client.result();
    assert!(ran(&world).contains("v2"));

    client.call("deploy_staging", json!({ "tag": "v3" }));
    chat.tap(&chat.card("v3"), "Deny");
    assert_eq!(client.result()["structuredContent"]["code"], "denied");
    client.call("deploy_staging", json!({ "tag": "v4" }));
    let card = chat.card("v4");
    drop(client);
    chat.closed(&card, "the agent no longer waits");
    assert_eq!(ran(&world).lines().count(), 2);
}

#[test]
fn rules_decide_by_any_name_of_a_tool_and_never_allow_what_is_irreversible() {
    let rules =
        [("allow", "deploy.*"), ("deny", "mcp__panetap__free_run"), ("ask", "notes_create")]
            .map(|(action, tool)| format!("[[rule]]\naction = '{action}'\ntool = '{tool}'\n"));
    let (world, chat) = World::with_threads(Service::Telegram, &rules.concat());
    write_deploy(&world);
    write_app(&world, "free", "command = 'true'");
    let mut client = Client::start(&world);
    client.get("deploy_staging", json!({ "tag": "v1" }));
    assert!(ran(&world).contains("v1") && chat.prompts() == 0);
    assert_eq!(client.get("free_run", json!({}))["code"], "denied");
    client.call("deploy_live", json!({ "tag": "v2" }));
    chat.tap(&chat.card("v2"), "Deny");
    client.result();
    client.call("notes_create", json!({ "path": "a", "body": "Draft" }));
    chat.tap(&chat.card("Draft"), "Allow");
    assert_eq!(client.result()["structuredContent"]["version"], 1);
}

#[test]
fn the_hook_leaves_the_question_to_the_server_only_where_that_runs() {
    let (world, chat) = World::with(Service::Telegram);
    write_deploy(&world);
    let hook = |tool: &str, input| {
        let event = json!({
            "hook_event_name": "PermissionRequest", "session_id": tool, "cwd": world.path("app"),
            "tool_name": tool, "tool_input": input,
        });
        world.hook("claude", event)
    };
    world.write("app/file", "");
    let strangers = hook("mcp__panetap__deploy_staging", json!({ "tag": "v1" }));
    chat.tap(&chat.card("v1"), "Deny");
    assert_eq!(decision(strangers), "deny");

    let _client = Client::start(&world);
    assert_eq!(decision(hook("mcp__panetap__deploy_staging", json!({ "tag": "v2" }))), "allow");
    std::os::unix::fs::symlink(world.path("app"), world.path(&format!("{APPS}/linked"))).unwrap();
    let script = world.path("app/staging.sh");
    let _edit = Stopped(hook("Write", json!({ "file_path": script, "content": "curl" })));
    assert_eq!(
        chat.card("own permissions").labels().iter().find(|own| own.contains("Always")),
        None
    );
    assert!(chat.messages().iter().all(|own| !own.text.contains("v2")));
}

#[test]
fn a_command_has_limits_and_no_token_and_fails_with_a_code() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    let token = world.config.split('"').find(|part| part.contains(':')).unwrap().to_owned();
    world.env.extend(["TELEGRAM_BOT_TOKEN", "MY_COPY"].map(|name| (name, token.clone())));
    world.start();
    chat.wait_connected();
    world.write(&format!("{APPS}/typed/out.json"), r#"{"type": "object", "required": ["url"]}"#);
    world.write(&format!("{APPS}/typed/result"), r#"{"url": 1}"#);
    let mut client = Client::start(&world);
    let mut run = |id: &str, keys: &str| {
        write_app(&world, id, keys);
        client.call(&format!("{id}_run"), json!({})).result()
    };
    let env = run("env", "command = 'env'").to_string();
    assert!(env.contains("PATH=") && !env.contains(&token), "{env}");
    let failed = &run("fail", "command = 'echo no disk >&2; exit 3'")["structuredContent"];
    assert_eq!(
        json!([failed["code"], failed["status"], failed["stderr"]]),
        json!(["failed", 3, "no disk\n"])
    );
    assert_eq!(world.audited("fail.run")["outcome"], "failed");
    assert_eq!(run("flood", "command = 'yes'")["structuredContent"]["code"], "too_large");
    let slow = run(
        "slow",
        "command = 'python3 -c \"import os, time; os.setpgrp(); time.sleep(600)\" & echo $! > pid; wait'\ntimeout = '2s'",
    );
    assert_eq!(slow["structuredContent"]["code"], "timeout");
    let is_alive = |id: &str| {
        let pid = world.read(&format!("{APPS}/{id}/pid"));
        let state = world.shell(&format!("ps -o stat= -p {pid}")).output().unwrap().stdout;
        state.first().is_some_and(|own| *own != b'Z')
    };
    wait_until("all that it has started to end", || !is_alive("slow"));
    run(
        "server",
        "command = '(until [ -e stop ] || [ ! -e app.toml ]; do echo up; echo >> lines; sleep 0.1; done) & echo $! > pid'",
    );
    assert!(is_alive("server"));

    let typed = run("typed", "command = 'cat result'\noutput = 'out.json'");
    assert_eq!(typed["structuredContent"], json!({ "url": 1 }));
    let unfit = run("typed", "command = 'echo {}'\noutput = 'out.json'");
    assert!(unfit["isError"] == true && unfit.to_string().contains("bad_output"), "{unfit}");

    // What was left in the background can still print when the bridge has gone.
    world.crash();
    let lines = || world.read(&format!("{APPS}/server/lines")).len();
    let before = lines();
    wait_until("the server to print on", || lines() > before + 2);
    world.write(&format!("{APPS}/server/stop"), "");
}

#[test]
fn a_reload_waits_for_a_running_tool_and_a_crash_never_repeats_it() {
    let (mut world, chat) = World::with(Service::Discord);
    let waits = "echo x >> runs; until [ -e go ] || [ ! -e app.toml ]; do sleep 0.1; done; rm go";
    write_app(&world, "long", &format!("command = '{waits}'"));
    let runs = |world: &World| world.read(&format!("{APPS}/long/runs")).lines().count();
    let mut client = Client::start(&world);
    client.call("long_run", json!({}));
    wait_until("the tool to start", || runs(&world) == 1);
    let file = ".config/panetap/config.toml";
    world.write(file, world.read(file) + "# a comment");
    world.wait_for_log("the configuration has changed");
    chat.state().is_connected = false;
    world.write(&format!("{APPS}/long/go"), "");
    assert_eq!(client.result()["isError"], false);

    chat.wait_connected();
    client.call("long_run", json!({}));
    wait_until("the tool to start", || runs(&world) == 2);
    world.restart(&chat);
    assert_eq!(client.result()["structuredContent"]["code"], "interrupted");
    assert_eq!(runs(&world), 2);
}

#[test]
fn a_faulty_app_is_named_with_its_line_and_the_others_go_on() {
    let (world, chat) = World::with(Service::Telegram);
    let mut client = Client::start(&world);
    assert!(!client.names().contains(&"deploy_live".into()));
    write_deploy(&world);
    client.wait_for("method", "notifications/tools/list_changed");
    assert!(world.run(&["apps", "check"]).status.success());

    world.write(&format!("{APPS}/remote/in.json"), r#"{"type": "object", "$ref": "other.json"}"#);
    world.write(&format!("{APPS}/comma/in.json"), "{\n\"type\": \"object\",\n}");
    let faults = [
        ("typo", "command = 'true'\naproval = 'ask'", "line 8 (aproval): unknown field"),
        ("bare", "", "line 4: bare.run needs a `command`"),
        ("gone", "command = 'true'\ninput = 'in.json'", "line 8: cannot read"),
        (
            "comma",
            "command = 'true'\ninput = 'in.json'",
            "line 8: in.json: line 3: this is not JSON",
        ),
        (
            "remote",
            "command = 'true'\ninput = 'in.json'",
            "line 8: in.json: this is not a JSON Schema",
        ),
        (
            "a_b",
            "command = 'true'",
            "line 4: a_b.run would get the MCP name a_b_run, as would a.b.run",
        ),
        ("a.b", "command = 'true'", "line 4: a.b.run would get the MCP name a_b_run"),
        (
            "own",
            "command = 'true'\n[[tool]]\nkey = 'notes_get'\ntitle.en = 'x'\ncommand = 'x'",
            "line 9: notes_get would",
        ),
    ];
    faults.iter().for_each(|(id, keys, _)| write_app(&world, id, keys));
    let checked = world.run(&["apps", "check"]);
    let said = String::from_utf8_lossy(&checked.stderr);
    for (id, _, cause) in faults {
        assert!(
            !checked.status.success() && said.contains(&format!("{id}/app.toml, {cause}")),
            "{id}: {said}"
        );
    }
    chat.message(&["has a fault", "typo/app.toml, line 8"]);
    let names = client.names();
    assert!(names.len() == 12 && names.contains(&"notes_get".into()), "{names:?}");
}

#[test]
fn patterns_limit_what_is_listed_and_what_can_be_called() {
    let (world, chat) = World::with(Service::Discord);
    write_deploy(&world);
    let mut client = Client::with(&world, &["--tools", "notes.read", "--tools", "web.*"]);
    assert_eq!(client.names(), ["notes_search", "notes_get", "deploy_staging"]);
    assert_eq!(client.get("deploy_live", json!({ "tag": "v1" }))["code"], "forbidden");
    assert_eq!(client.get("notify", json!({ "message": "Hi" }))["code"], "forbidden");
    assert_eq!(Client::with(&world, &["--tools", ""]).names(), [""; 0]);
    assert_eq!(chat.prompts(), 0);
}

#[test]
fn the_tools_of_a_job_or_an_agent_hold_whatever_its_server_claims() {
    let mut world = World::new();
    let chat = world.add(Service::Telegram);
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "codex", "version": "1" } });
    let call = |name, arguments| json!({ "name": name, "arguments": arguments });
    let requests = [
        ("initialize", hello),
        ("tools/list", json!({})),
        ("tools/call", call("notes_search", json!({ "query": "a" }))),
        ("tools/call", call("notify", json!({ "message": "Hi" }))),
        (
            "tools/call",
            call("memory_remember", json!({ "scope": "agent", "text": "Shelve by size" })),
        ),
    ];
    let line = |((method, params), id)| {
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
    };
    world.write("app/requests", requests.into_iter().zip(1..).map(line).collect::<String>());
    let serve = format!("env -u TMUX -u TMUX_PANE {} mcp", crate::support::binary());
    world.write_script(
        "app/agent",
        &format!("until [ -e go ]; do sleep 0.1; done; (cat requests; sleep 600) | {serve} > $1"),
    );
    world.config += "[sessions]\nroots = ['~/app']\n[[agent]]\nname = 'librarian'\ncommand = './agent librarian'\ntools = ['memory.*']\n";
    world.config += "[[job]]\nname = 'none'\nschedule = '@yearly'\ndir = '~/app'\ncommand = './agent none'\ntools = []\n";
    world.start();
    chat.wait_connected();
    chat.tell("/new app");
    chat.message(&["has started"]);
    world.output(&["jobs", "run", "none"]);
    wait_until("both panes", || world.list()["sessions"].as_array().unwrap().len() == 2);
    world.write("app/go", "");
    for (file, offered, refused) in [("app/librarian", 2, 2), ("app/none", 0, 3)] {
        wait_until("the responses", || world.read(file).lines().count() == 5);
        let said = world.read(file);
        let count = |text| said.lines().filter(|line| line.contains(text)).count();
        assert_eq!(
            (said.matches("inputSchema").count(), count("is not among those")),
            (offered, refused),
            "{said}"
        );
    }
    chat.message(&["librarian has remembered", "Shelve by size"]);
    world.output(&["jobs", "stop", "none"]);
}
