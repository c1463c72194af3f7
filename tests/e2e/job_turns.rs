//! An agent's job ends only on evidence that its turn has ended, however the agent is configured.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::exec::without_bridge;
use crate::support::World;
use crate::support::agents::Agent;

/// Each scenario says something, works in silence for ten seconds, and then gives this reply.
#[track_caller]
fn assert_whole_turn(world: &World, agent: &Agent, arguments: &str) {
    let line = format!(
        "panetap exec --terminal --deadline 80s -- python3 {} exec -- {arguments}",
        agent.rig_command()
    );
    let output = world.shell(&line).stderr(Stdio::null()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("All is well."), "{}", output.status);
}

#[test]
fn claude_code_in_vim_mode_with_a_task_and_no_turn_duration() {
    let world = without_bridge();
    let settings =
        json!({ "editorMode": "vim", "showTurnDuration": false, "prefersReducedMotion": true });
    let up =
        ["--settings", &settings.to_string(), "--env", r#"{"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}"#];
    let Some(claude) = Agent::claude_rig(&world, &up) else { return };
    assert_whole_turn(&world, &claude, "'Run the task-pause task'");
}

#[test]
fn claude_code_with_an_agent_in_the_background() {
    let world = without_bridge();
    let Some(claude) = Agent::claude_rig(&world, &[]) else { return };
    let line = format!(
        "panetap exec --terminal --deadline 80s -- python3 {} exec -- 'Run the delegate task'",
        claude.rig_command()
    );
    assert!(world.shell(&line).output().unwrap().status.success());
    assert!(world.read("rig/log/last_request.json").contains("Finished thinking."));
}

#[test]
fn codex_without_animations() {
    let world = without_bridge();
    let Some(codex) = Agent::other_rig(&world, "codex") else { return };
    let file = "rig/home/.codex/config.toml";
    world.write(file, world.read(file) + "[tui]\nanimations = false\n");
    assert_whole_turn(&world, &codex, "'Look, then think'");
}

#[test]
fn gemini_without_a_spinner_or_a_title() {
    let world = without_bridge();
    let Some(gemini) = Agent::other_rig(&world, "gemini") else { return };
    let file = "rig/home/.gemini/settings.json";
    let mut settings: Value = serde_json::from_str(&world.read(file)).unwrap();
    settings["ui"] = json!({ "showSpinner": false, "hideWindowTitle": true });
    world.write(file, settings.to_string());
    assert_whole_turn(&world, &gemini, "-i 'Look, then think'");
}

#[test]
fn opencode_without_animations() {
    let world = without_bridge();
    let Some(opencode) = Agent::other_rig(&world, "opencode") else { return };
    world.write("rig/home/.local/state/opencode/kv.json", r#"{"animations_enabled": false}"#);
    assert_whole_turn(&world, &opencode, "--prompt 'Look, then think'");
}
