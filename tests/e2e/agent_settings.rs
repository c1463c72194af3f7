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

const CLAUDE: Script = Script {
    asks: "Run the bash-short task",
    command: "touch hello.txt",
    file: "hello.txt",
    works: "Run the working task",
};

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
    let stopped = chat.message(&["The turn is stopped"]);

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
    let replies = chat.messages().into_iter().filter(|own| own.text.contains("The turn has ended"));
    assert!(replies.map(|own| own.id).all(|id| id > stopped.id));
}

fn refusal<'a>(labels: &[&'a str]) -> &'a str {
    labels.iter().find(|label| label.starts_with("No") || **label == "Reject").unwrap()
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
    steer(&world, &chat, &claude, &CLAUDE);
}

fn steer_claude(settings: Value) {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let up = ["--settings", &settings.to_string()];
    let Some(claude) = Agent::claude(&world, &up, &[]) else { return };
    steer(&world, &chat, &claude, &CLAUDE);
}

#[test]
fn claude_code_with_its_own_status_line_spinner_words_and_theme() {
    steer_claude(json!({
        "statusLine": { "type": "command", "command": "printf 'main ❯ 3 files\\nReady?'" },
        "spinnerVerbs": { "mode": "replace", "verbs": ["생각하는 중"] },
        "prefersReducedMotion": true, "showTurnDuration": false, "verbose": true,
        "theme": "light-ansi", "syntaxHighlightingDisabled": true, "tui": "default",
        "terminalProgressBarEnabled": false,
    }));
}

fn steer_codex(settings: &str) {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(mut codex) = Agent::other_rig(&world, "codex") else { return };
    let file = "rig/home/.codex/config.toml";
    world.write(file, format!("{}\n[tui]\n{settings}\n", world.read(file)));
    codex.launch();
    steer(&world, &chat, &codex, &OTHERS);
}

#[test]
fn codex_in_vim_mode_without_animations_with_enter_bound_to_a_new_line() {
    steer_codex(
        "animations = false\nvim_mode_default = true\n\
        keymap.composer.submit = 'f9'\nkeymap.editor.insert_newline = 'enter'",
    );
}

#[test]
fn codex_on_the_main_screen_with_its_own_status_line_and_no_title() {
    steer_codex(
        "alternate_screen = 'never'\nstatus_line = ['model-name', 'git-branch']\n\
        terminal_title = []\nshow_tooltips = false\nraw_output_mode = true",
    );
}

fn steer_gemini(has_vim_mode: bool, display: Value) {
    let (world, chat) = World::with_threads(Service::Discord, "");
    let Some(mut gemini) = Agent::other_rig(&world, "gemini") else { return };
    let file = "rig/home/.gemini/settings.json";
    let mut settings: Value = serde_json::from_str(&world.read(file)).unwrap();
    settings["general"]["vimMode"] = has_vim_mode.into();
    settings["ui"] = display;
    world.write(file, settings.to_string());
    gemini.launch();
    steer(&world, &chat, &gemini, &OTHERS);
}

#[test]
fn gemini_in_vim_mode_without_its_footer_its_spinner_or_its_title() {
    steer_gemini(
        true,
        json!({ "hideFooter": true, "showSpinner": false, "dynamicWindowTitle": false }),
    );
}

#[test]
fn gemini_on_a_full_screen_without_colours_or_hints_and_with_witty_phrases() {
    steer_gemini(
        false,
        json!({
            "useAlternateBuffer": true, "useBackgroundColor": false, "hideWindowTitle": true,
            "hideTips": true, "hideBanner": true, "hideContextSummary": true, "showShortcutsHint": false,
            "loadingPhrases": "all", "showMemoryUsage": true, "showModelInfoInChat": true,
            "compactToolOutput": false, "inlineThinkingMode": "full",
        }),
    );
}

#[test]
fn a_dialog_for_a_screen_reader_gets_a_card_that_can_approve_it() {
    let (world, chat) = World::with(Service::Discord);
    let Some(claude) = Agent::claude_rig(&world, &["--settings", r#"{"axScreenReader": true}"#])
    else {
        return;
    };
    world.ask(&format!("{} '{}'", claude.command_line(), CLAUDE.asks));
    let card = chat.card("Select with numbers");
    assert!(card.text.contains(CLAUDE.command), "{}", card.text);
    chat.tap(&card, "1");
    chat.tap(&chat.card("Pressed 1"), "Enter");
    wait_until("the command", || claude.file(CLAUDE.file).is_some());
}

#[test]
fn opencode_with_the_terminals_colours_no_animations_and_a_profile_for_its_own_keys() {
    let mut world = World::new();
    world.write(".config/panetap/profiles/opencode.toml", "[input]\nsubmit = ['C-s']");
    let chat = world.add(Service::Telegram);
    chat.state().allows_threads = true;
    world.start();
    chat.wait_connected();
    let Some(mut opencode) = Agent::other_rig(&world, "opencode") else { return };
    let keys = json!({ "input_newline": "return", "input_submit": "ctrl+s" });
    let settings = json!({ "theme": "system", "keybinds": keys });
    world.write("rig/home/.config/opencode/tui.json", settings.to_string());
    world.write("rig/home/.local/state/opencode/kv.json", r#"{"animations_enabled": false}"#);
    opencode.launch();
    steer(&world, &chat, &opencode, &OTHERS);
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
