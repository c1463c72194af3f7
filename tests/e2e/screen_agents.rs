//! GitHub Copilot, Qwen Code, Crush and pi, which are followed by their screens alone.

use serde_json::{Value, json};

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Chat, Service, World, wait_until};

/// `answers` are the labels that refuse and that approve, if the agent asks at all.
fn a_whole_session(program: &str, name: &str, service: Service, answers: Option<[&str; 2]>) {
    let (world, chat) = World::with_threads(service, "");
    let Some(agent) = Agent::other(&world, program) else { return };
    hold_session(&world, &chat, &agent, name, answers);
}

/// The same after `change` has been made to a file of settings in the agent's home.
fn a_configured_session(
    [program, name, file]: [&str; 3],
    answers: Option<[&str; 2]>,
    change: impl FnOnce(&mut Value),
) {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(mut agent) = Agent::other_rig(&world, program) else { return };
    let file = format!("rig/home/{file}");
    let mut settings = serde_json::from_str(&world.read(&file)).unwrap_or_default();
    change(&mut settings);
    world.write(&file, settings.to_string());
    agent.launch();
    hold_session(&world, &chat, &agent, name, answers);
}

fn hold_session(world: &World, chat: &Chat, agent: &Agent, name: &str, answers: Option<[&str; 2]>) {
    world.wait_for_listed(&agent.pane, "program", name);
    world.wait_for_agent(&agent.pane);

    let thread = say(chat, &agent.pane, "Summarise the plan\n계획을 요약해 줘");
    let reply = chat.message(&["The turn has ended", "Here is the plan.", "3. Tag the release"]);
    assert!(reply.text.contains(name) && !reply.text.contains("Summarise"), "{}", reply.text);

    for special in ["!touch ran.txt", "/exit"] {
        say(chat, &agent.pane, special);
        wait_until("the model", || agent.messages().iter().any(|own| own.contains(special)));
    }
    assert_eq!(agent.file("ran.txt"), None);

    if let Some([refuse, approve]) = answers {
        answer(world, chat, agent, refuse);
        assert_eq!(agent.file("marker.txt"), None);
        answer(world, chat, agent, approve);
        wait_until("the command", || agent.file("marker.txt").is_some());
    }

    say(chat, &agent.pane, "Think for a while");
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
fn copilot_with_its_own_status_line_and_no_title_tabs_or_markdown() {
    let copilot = ["copilot", "GitHub Copilot", ".copilot/settings.json"];
    a_configured_session(copilot, Some(["No", "Yes"]), |settings| {
        *settings = json!({
            "statusLine": { "type": "command", "command": "echo 'main ❯ 3 files'" },
            "updateTerminalTitle": false, "tabs": { "enabled": false }, "renderMarkdown": false,
            "scrollbar": false, "theme": "high-contrast", "banner": "never", "mouse": false,
        });
    });
}

#[test]
fn qwen_in_vim_mode_with_its_own_status_line_and_no_title_or_banner() {
    let qwen = ["qwen", "Qwen Code", ".qwen/settings.json"];
    a_configured_session(qwen, Some(["No", "Yes, allow once"]), |settings| {
        settings["general"]["vimMode"] = true.into();
        settings["ui"] = json!({
            "statusLine": { "type": "command", "command": "echo 'main ❯ 3 files'" },
            "hideWindowTitle": true, "hideBanner": true, "hideTips": true, "compactMode": true,
            "accessibility": { "enableLoadingPhrases": false }, "enableFollowupSuggestions": false,
        });
    });
}

#[test]
fn crush_in_its_compact_layout_on_the_terminals_background() {
    let crush = ["crush", "Crush", ".config/crush/crush.json"];
    a_configured_session(crush, Some(["Deny", "Allow"]), |settings| {
        settings["options"]["tui"] = json!({ "compact_mode": true, "transparent": true });
    });
}

#[test]
fn pi_in_its_light_theme_with_a_padded_box() {
    a_configured_session(["pi", "pi", ".pi/agent/settings.json"], None, |settings| {
        *settings = json!({
            "theme": "light", "editorPaddingX": 3, "showHardwareCursor": true, "quietStartup": true,
        });
    });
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
