//! A hook that asks nothing, from its start to its exit.

use std::time::Instant;

use serde_json::json;

use crate::{spread, world_of};

pub fn run() {
    let (mut world, _chats) = world_of(20);
    world.config += "[[rule]]\naction = 'allow'\ncommand = 'cargo test'\n";
    world.write("app/file", "");
    world.start();
    world.env.push(("TMUX", format!("{},0,0", world.tmux.socket.display())));
    world.env.push(("TMUX_PANE", "%0".into()));
    for (title, name, tool, input) in [
        ("before a Read", "PreToolUse", "Read", json!({ "file_path": "file" })),
        ("before a command", "PreToolUse", "Bash", json!({ "command": "cargo test" })),
        ("after a command", "PostToolUse", "Bash", json!({ "command": "cargo test" })),
        ("that a rule answers", "PermissionRequest", "Bash", json!({ "command": "cargo test" })),
    ] {
        let event = json!({
            "hook_event_name": name, "session_id": "one", "cwd": world.path("app"),
            "tool_name": tool, "tool_input": input,
        });
        let time = |_| {
            let start = Instant::now();
            let output = world.hook("claude", &event).wait_with_output().unwrap();
            assert_eq!(output.stdout.is_empty(), name != "PermissionRequest");
            start.elapsed().as_secs_f64()
        };
        println!("A hook {title}: {}", spread((0..100).map(time).collect()));
    }
}
