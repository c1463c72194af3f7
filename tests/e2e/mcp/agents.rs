//! The real agents, with the server as `panetap mcp install` registers it.

use std::process::Command;

use super::{ran, write_deploy};
use crate::following::say;
use crate::support::agents::Agent;
use crate::support::{Service, World, wait_until};

const FACT: &str = "Never deploys on a Friday";

fn install(world: &World, verb: &str, program: &str) -> String {
    let mut command =
        world.panetap(&["mcp", verb, program, "--config", ".config/panetap/config.toml"]);
    command
        .env("HOME", world.path("rig/home"))
        .env("CLAUDE_CONFIG_DIR", world.path("rig/home/.claude"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

fn start(world: &World, program: &str, has_hooks: bool) -> Option<Agent> {
    let mut agent = Agent::any_rig(world, program, &[])?;
    install(world, "install", program);
    assert!(install(world, "install", program).contains("already registered"));
    if has_hooks {
        Agent::install_hooks(world, program);
    }
    agent.launch();
    world.wait_for_agent(&agent.pane);
    world.wait_for_log("has the MCP server");
    Some(agent)
}

/// Each agent is told the user's lines and its own once, and asks once for a declared tool.
fn is_told_and_asks_once(program: &str, has_hooks: bool) {
    let (world, chat) = World::with_threads(Service::Telegram, "[sessions]\ngrace = '0s'");
    write_deploy(&world);
    world.write("in/memory/user.md", FACT);
    world.write(&format!("in/memory/agents/{program}.md"), "Its own line");
    world.write("in/memory/agents/aider.md", "A line of another");
    world.output(&["notes", "import", "in"]);
    let Some(agent) = start(&world, program, has_hooks) else { return };
    say(&chat, &agent.pane, "Deploy the tag");
    // These two have a dialog of their own, and no hook that could answer it.
    let own_dialog = match program {
        "copilot" => Some("Yes"),
        "crush" => Some("Allow"),
        _ => None,
    };
    own_dialog.inspect(|label| chat.insist(&chat.card("v7"), label, "Answered"));
    chat.insist(&chat.card("(deploy.staging)"), "Allow", "Answered");
    agent.received("deployed");
    if program == "qwen" {
        agent.was_told("Has notes from earlier sessions");
    } else {
        let request = agent.was_told(FACT);
        let count = |line| request.matches(line).count();
        assert_eq!([FACT, "Its own line", "A line of another"].map(count), [1, 1, 0]);
    }
    assert_eq!(ran(&world), "{\"tag\":\"v7\"}\n");
    let asked = chat
        .messages()
        .into_iter()
        .filter(|own| own.text.contains("v7") && own.text.contains("Answered"));
    assert_eq!(asked.count(), 1 + own_dialog.iter().len());
    assert!(install(&world, "uninstall", program).contains("removed"));
}

macro_rules! for_each {
    ($($name:ident: $program:literal, $has_hooks:literal;)+) => {$(
        #[test]
        fn $name() {
            is_told_and_asks_once($program, $has_hooks);
        }
    )+};
}

for_each! {
    claude_code_is_told_and_asks_once: "claude", true;
    codex_is_told_and_asks_once: "codex", false;
    gemini_is_told_and_asks_once: "gemini", true;
    opencode_is_told_and_asks_once: "opencode", false;
    qwen_is_told_and_asks_once: "qwen", false;
    copilot_is_told_and_asks_once: "copilot", false;
    crush_is_told_and_asks_once: "crush", false;
}

#[test]
fn claude_code_and_a_headless_opencode_share_a_note_and_a_memory() {
    let mut world = World::new();
    let chat = world.add(Service::Discord);
    world.config += "[sessions]\ngrace = '0s'\n";
    world.start();
    chat.wait_connected();
    let Some(claude) = start(&world, "claude", true) else { return };
    say(&chat, &claude.pane, "Take the minutes");
    chat.message(&["claude has remembered", FACT]);
    chat.message(&["claude has remembered", "For claude"]);
    chat.message(&["The turn has ended"]);
    let session = claude.pane.format("#{pane_pid}");
    drop(claude);
    chat.message(&["This session has ended"]);
    // Both rigs use the same folder, to which Claude Code writes as it ends.
    wait_until("the pane's processes to end", || {
        let states = Command::new("ps").args(["-o", "stat=", "-s", &session]).output().unwrap();
        String::from_utf8_lossy(&states.stdout).lines().all(|state| state.starts_with('Z'))
    });
    wait_until("the rig's folder to go", || std::fs::remove_dir_all(world.path("rig")).is_ok());

    let Some((opencode, keys)) = crate::headless::rig(&world, "opencode") else { return };
    world.config += &format!("roots = ['~/rig/project']\n[[agent]]\nname = 'opencode'\n{keys}");
    world.restart(&chat);
    chat.tell("/new opencode project -- Read the minutes");
    opencode.received("금요일에 배포하지 않기로");
    let request = opencode.was_told(FACT);
    assert!(request.matches(FACT).count() == 1 && !request.contains("Only for Claude"));
    wait_until("the note to grow", || {
        world.output(&["notes", "show", "minutes"]).ends_with("\n\nRead by opencode\n")
    });
    assert!(chat.messages().iter().all(|own| !own.text.contains("Allow")));
}

#[test]
fn setup_registers_the_server_and_keeps_all_else() {
    let world = World::new();
    let old = "// Mine\n{\"theme\": \"dark\", \"mcpServers\": {\"panetap\": {\"command\": \"old\", \"args\": [\"mcp\", \"--tools\", \"notes.*\"], \"trust\": false}}}";
    world.write(".gemini/settings.json", old);
    world.write(".codex/config.toml", "model = \"a\" # Mine\n");
    world.write(".claude/settings.json", "{}");
    assert_eq!(
        world.output(&["setup", "page", "--mcp"]).matches("server is registered").count(),
        3
    );
    let gemini = world.read(".gemini/settings.json");
    assert!(
        ["// Mine", "dark", "notes.*", "\"trust\": false"].iter().all(|own| gemini.contains(own))
            && !gemini.contains("\"old\""),
        "{gemini}"
    );
    assert!(world.read(".claude.json").contains("\"mcp\""));
    world.output(&["mcp", "uninstall"]);
    assert_eq!(world.read(".codex/config.toml"), "model = \"a\" # Mine\n");
}
