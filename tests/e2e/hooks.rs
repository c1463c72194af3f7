//! Hooks, with the real agents and by themselves.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::agents::Agent;
use crate::support::world::{decision, signal};
use crate::support::{Chat, Service, World, wait_until};

pub fn hooked(world: &World, program: &str, up: &[&str]) -> Option<Agent> {
    Agent::start(world, program, true, up)
}

/// Gives how many cards that took.
pub fn trust_hooks(chat: &Chat) -> usize {
    let card = chat.card("Hooks need review");
    chat.tap(&card, "Trust all");
    chat.tap(&chat.redrawn(&card), "Confirm");
    chat.prompts()
}

fn claude(service: Service) -> Option<(World, Chat, Agent)> {
    let (world, chat) = World::with(service);
    let claude = hooked(&world, "claude", &[])?;
    Some((world, chat, claude))
}

#[test]
fn a_command_of_sixty_lines_is_whole_on_one_card() {
    let Some((world, chat, claude)) = claude(Service::Telegram) else { return };
    claude.pane.command(&["resize-window", "-y", "20"]);
    claude.play("bash-tall");
    assert!(!claude.pane.screen().contains("line 20"));
    let card = chat.card_with("Allow");
    let lines =
        (1..=60).map(|number| format!("echo 'line {number}' >> tall.txt\n")).collect::<String>();
    assert!(card.text.contains(&format!("touch first-line-marker.txt\n{lines}")), "{}", card.text);
    chat.tap(&card, "Allow");
    chat.closed(&card, "Answered: Allow");
    chat.message(&["The turn has ended", "Done."]);
    assert!(claude.file("tall.txt").unwrap().contains("line 60"));
    assert_eq!(chat.prompts(), 1);

    world.wait_for_state(&claude.pane, "idle");
    claude.play("edit");
    let card = chat.card_offering("+    print(message)", "Deny");
    chat.reply(&card, "no, keep the old greeting");
    claude.received("keep the old greeting");
    assert!(!claude.file("greet.py").unwrap().contains("message"));
}

#[test]
fn of_the_keyboard_and_the_phone_the_first_answer_wins() {
    let Some((world, chat, claude)) = claude(Service::Discord) else { return };
    claude.play("bash-short");
    let card = chat.card_with("Allow");
    claude.pane.keys(&["Escape"]);
    claude.pane.wait_for("Interrupted");
    chat.tap(&card, "Allow");
    chat.closed(&card, "No answer was sent from here");

    world.wait_for_state(&claude.pane, "idle");
    claude.play("bash-slow");
    let card = chat.card_offering("slow.txt", "Deny");
    claude.pane.keys(&["Enter"]);
    wait_until("the command", || claude.file("slow.txt").is_some());
    chat.tap(&card, "Deny");
    chat.closed(&card, "No answer was sent from here");
    claude.received("finished");
    assert_eq!(claude.file("hello.txt"), None);

    chat.message(&["The turn has ended"]);
    claude.play("bash-parallel");
    for (name, answer) in [("one.txt", "Deny"), ("two.txt", "Allow")] {
        let card = chat.card_offering(name, answer);
        chat.tap(&card, answer);
        chat.closed(&card, &format!("Answered: {answer}"));
    }
    chat.tap(&chat.card_offering("three.txt", "Deny"), "Deny");
    wait_until("the command", || claude.file("two.txt").is_some());
    assert_eq!((claude.file("one.txt"), chat.prompts()), (None, 5));
}

#[test]
fn after_a_restart_the_screen_takes_over_and_a_plan_is_whole() {
    let Some((mut world, chat, claude)) = claude(Service::Telegram) else { return };
    claude.play("bash-short");
    let card = chat.card_with("Allow");
    world.wait_until_stored(&card);
    world.restart(&chat);
    chat.closed(&card, "panetap has restarted");
    chat.tap(&chat.card_with("Yes"), "Yes");
    chat.message(&["The turn has ended"]);
    assert!(claude.file("hello.txt").is_some());

    chat.tell("/mode plan");
    chat.message(&["The mode is now: plan"]);
    claude.play("plan-tall");
    let card = chat.card("Would you like to proceed?");
    assert!(card.text.contains("# Long plan") && !card.text.contains("hidden"), "{}", card.text);
}

#[test]
fn codex_and_gemini_report_a_whole_command_that_keys_then_answer() {
    for (program, allow) in [("codex", "Yes, proceed"), ("gemini", "Allow once")] {
        let (world, chat) = World::with(Service::Telegram);
        let Some(agent) = hooked(&world, program, &[]) else { return };
        let before = if program == "codex" { trust_hooks(&chat) } else { 0 };
        world.wait_for_state(&agent.pane, "idle");
        agent.play("shell_huge");
        // Gemini's first layouts lack the last row, and the card may start out from one of them.
        let card = chat.once(&chat.card(allow), "the report", |card| {
            card.is_open() && !card.text.contains("is hidden")
        });
        let whole = format!("{}{}", card.text, card.file.clone().unwrap_or_default());
        assert!(
            (1..=60).all(|number| whole.contains(&format!("\"line {number}\" >> huge.txt\n")))
                && !whole.contains("is hidden"),
            "{whole}"
        );
        chat.insist(&card, allow, "Answered");
        chat.message(&["The turn has ended", "Done."]);
        assert_eq!(chat.prompts(), before + 1);
    }
}

#[test]
fn without_a_bridge_that_responds_a_hook_decides_nothing() {
    let mut world = World::new();
    world.config = "[[rule]]\naction = 'allow'\ntool = '*'\n".into();
    world.configure();
    assert_eq!(decision(world.request("app", "ls")), "");
    world.start();
    assert_eq!(decision(world.request("app", "ls")), "allow");
    signal(world.pid(), Signal::STOP);
    assert_eq!(decision(world.request("app", "ls")), "");
    signal(world.pid(), Signal::CONT);

    let asks = |input: Value| {
        json!({ "hook_event_name": "PermissionRequest", "tool_name": "Write", "tool_input": input })
            .to_string()
    };
    let write = |size| asks(json!({ "file_path": "a", "content": "x".repeat(size) }));
    let odd = [
        "",
        "{",
        "[1]",
        r#"{"hook_event_name":"PermissionRequest"}"#,
        r#"{"hook_event_name":"New"}"#,
    ]
    .map(String::from);
    for event in odd.into_iter().chain([write(3_000_000), write(9_000_000), "[".repeat(100_000)]) {
        assert_eq!(decision(world.hook("claude", event)), "");
    }
    assert_eq!(decision(world.hook("claude", write(10))), "allow");
    world.write(".config/panetap/config.toml", "state_dir = broken");
    assert_eq!(decision(world.request("app", "ls")), "");
}

#[test]
fn an_agent_that_dies_closes_its_card_and_an_excluded_one_gets_none() {
    let (world, chat) = World::with_threads(Service::Discord, "[exclude]\nfolders = ['~/private']");
    assert_eq!(decision(world.request("private/app", "ls")), "");
    let mut hook = world.request("app", "make deploy");
    let card = chat.card("make deploy");
    hook.kill().unwrap();
    hook.wait().unwrap();
    chat.closed(&card, "the agent no longer waits");
    chat.tap(&card, "Allow");
    chat.notice("no longer open");
    assert_eq!(chat.prompts(), 1);
}

#[test]
fn installing_keeps_all_else_and_can_be_repeated_and_undone() {
    let world = World::new();
    let own = "\u{feff}{\r\n  // 내 설정\r\n  \"model\": \"opus\",\r\n  \"hooks\": {\r\n    \"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }]\r\n  }\r\n}\r\n";
    world.write("dotfiles/claude.json", own);
    world.write(".gemini/settings.json", "{\n  \"theme\": \"dark\"\n}\n");
    std::fs::create_dir(world.path(".claude")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/claude.json", world.path(".claude/settings.json"))
        .unwrap();
    std::fs::set_permissions(world.path("dotfiles/claude.json"), PermissionsExt::from_mode(0o640))
        .unwrap();

    assert_eq!(world.output(&["hook", "install"]).matches("hooks installed").count(), 2);
    let installed = world.read("dotfiles/claude.json");
    assert_eq!(installed.matches("hook claude").count(), 7);
    assert!(installed.contains("// 내 설정") && installed.contains("say done"));
    assert!(world.output(&["hook", "install"]).contains("already installed"));
    assert_eq!(world.read(".claude/settings.json"), installed);

    world.write("other.toml", "");
    world.output(&["hook", "install", "gemini", "--config", "other.toml"]);
    let gemini = world.read(".gemini/settings.json");
    assert_eq!(
        (gemini.matches("hook gemini").count(), gemini.matches("other.toml").count()),
        (5, 5)
    );

    world.output(&["hook", "uninstall"]);
    assert_eq!(world.read(".gemini/settings.json"), "{\n  \"theme\": \"dark\"\n}\n");
    assert_eq!(
        world.read("dotfiles/claude.json").replace([' ', '\r', '\n'], ""),
        own.replace([' ', '\r', '\n'], "")
    );
    assert_eq!(
        world.path(".claude/settings.json").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );

    for hooks in ["{\n// later\n}", "{\"Stop\": [\n/* later */\n]}"] {
        world.write(".codex/hooks.json", format!("{{\"hooks\": {hooks}}}"));
        world.output(&["hook", "install", "codex"]);
        world.output(&["hook", "uninstall", "codex"]);
        let left = world.read(".codex/hooks.json");
        assert!(left.contains("later") && !left.contains("panetap"), "{left}");
    }

    for (broken, cause) in [
        ("{\n\"a\": ]", "line 2"),
        ("[]", "JSON object"),
        (r#"{"hooks": 1}"#, "`hooks` is not an object"),
    ] {
        world.write(".codex/hooks.json", broken);
        let error = String::from_utf8(world.run(&["hook", "install", "codex"]).stderr).unwrap();
        assert!(error.contains(cause), "{error}");
        assert_eq!(world.read(".codex/hooks.json"), broken);
    }
}
