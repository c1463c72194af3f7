//! The real agents, with the settings that change what they draw and what their keys do.

use serde_json::{Value, json};

use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Chat, Service, World, wait_until};

/// The messages that make the scripted model ask for a command, and think for a minute.
struct Script<'a> {
    asks: &'a str,
    command: &'a str,
    file: &'a str,
    works: &'a str,
}

const OTHERS: Script = Script {
    asks: "Create the marker file",
    command: "touch marker.txt",
    file: "marker.txt",
    works: "Think for a while",
};

/// Stops a turn, changes the mode, refuses and approves. A stop leaves an agent in vim's normal
/// mode, so the rest runs there.
fn steer(world: &World, chat: &Chat, agent: &Agent, script: &Script) {
    world.wait_for_agent(&agent.pane);
    let thread = say(chat, &agent.pane, script.works);
    wait_until("the model", || agent.messages().iter().any(|own| own.contains(script.works)));
    world.wait_for_state(&agent.pane, "working");
    chat.tell_beside(&thread, "/stop");
    chat.message(&["The turn is stopped"]);

    for mode in ["plan", "ask"] {
        chat.tell_beside(&thread, &format!("/mode {mode}"));
        chat.message(&[&format!("The mode is now: {mode}")]);
    }
    for is_approved in [false, true] {
        say(chat, &agent.pane, script.asks);
        let card = chat.card(script.command);
        chat.insist(
            &card,
            if is_approved { card.labels()[0] } else { refusal(&card.labels()) },
            "Answered",
        );
        world.wait_for_state(&agent.pane, "idle");
        wait_until("the command", || agent.file(script.file).is_some() == is_approved);
    }
    assert_eq!(chat.fallback_cards(), 0);
}

fn refusal<'a>(labels: &[&'a str]) -> &'a str {
    labels.iter().find(|label| label.starts_with("No")).unwrap()
}

#[test]
fn claude_code_in_vim_mode_with_enter_bound_to_a_new_line() {
    let (world, chat) = World::with_threads(Service::Telegram, "");
    let settings = json!({ "editorMode": "vim", "spinnerTipsEnabled": false }).to_string();
    let Some(mut claude) = Agent::claude_rig(&world, &["--settings", &settings]) else { return };
    let keys = json!({ "enter": "chat:newline", "ctrl+j": "chat:submit" });
    let bindings = json!({ "bindings": [{ "context": "Chat", "bindings": keys }] });
    world.write("rig/home/.claude/keybindings.json", bindings.to_string());
    claude.launch();
    let script = Script {
        asks: "Run the bash-short task",
        command: "touch hello.txt",
        file: "hello.txt",
        works: "Run the working task",
    };
    steer(&world, &chat, &claude, &script);
}

#[test]
fn codex_in_vim_mode_without_animations_with_enter_bound_to_a_new_line() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(mut codex) = Agent::other_rig(&world, "codex") else { return };
    let file = "rig/home/.codex/config.toml";
    let settings = "[tui]\nanimations = false\nvim_mode_default = true\n\
        [tui.keymap.composer]\nsubmit = 'f9'\n[tui.keymap.editor]\ninsert_newline = 'enter'";
    world.write(file, format!("{}\n{settings}\n", world.read(file)));
    codex.launch();
    steer(&world, &chat, &codex, &OTHERS);
}

#[test]
fn gemini_in_vim_mode_without_its_footer_its_spinner_or_its_title() {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(mut gemini) = Agent::other_rig(&world, "gemini") else { return };
    let file = "rig/home/.gemini/settings.json";
    let mut settings: Value = serde_json::from_str(&world.read(file)).unwrap();
    settings["general"]["vimMode"] = true.into();
    settings["ui"]["hideFooter"] = true.into();
    settings["ui"]["showSpinner"] = false.into();
    settings["ui"]["dynamicWindowTitle"] = false.into();
    world.write(file, settings.to_string());
    gemini.launch();
    steer(&world, &chat, &gemini, &OTHERS);
}

#[test]
fn claude_code_enables_exactly_the_servers_that_were_ticked() {
    let (world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude_rig(&world, &[]) else { return };
    let server = json!({ "command": "true" });
    world.write(
        "rig/project/.mcp.json",
        json!({ "mcpServers": { "one": server, "two": server } }).to_string(),
    );
    world.ask(&format!("exec python3 {} exec", claude.rig_command()));
    let card = chat.choose(&chat.card("2 new MCP servers found"), &["two"]);
    chat.tap(&card, "Submit");
    chat.closed(&card, "Answered: two");
    let saved = crate::support::wait_for("the choice", || {
        serde_json::from_str::<Value>(&claude.file(".claude/settings.local.json")?)
            .ok()
            .filter(|saved| saved["enabledMcpjsonServers"].is_array())
    });
    assert_eq!(saved["enabledMcpjsonServers"], json!(["two"]));
}
