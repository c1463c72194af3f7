//! A pane that looks like Claude Code at rest, with a transcript of any length.

use serde_json::{Value, json};

use super::World;

const AGENT: &str = r#"
printf '{"sessionId": "long"}' > "$HOME/.claude/sessions/$$.json"
stty -icanon -echo
printf -v rule '─%.0s' {1..80}
printf '\e[H\e[J❯ Go on\n\n\n\n%s\n❯\302\240\n%s\n  ⏸ manual mode on · ? for shortcuts\e[6;3H' "$rule" "$rule"
exec 3<> <(:)
read -r -u 3
"#;

/// Each four entries are a request, two steps and a reply.
pub fn add_agent_with(world: &World, entries: usize) {
    let record = |kind: &str, id: String, content: Value| {
        let message = json!({ "content": content });
        format!(
            "{}\n",
            json!({ "type": kind, "uuid": id, "timestamp": "2025-01-01T00:00:00Z", "message": message })
        )
    };
    let mut transcript = String::new();
    for turn in 0..entries / 4 {
        transcript += &record("user", format!("r{turn}"), format!("Request {turn}").into());
        for id in [format!("c{turn}"), format!("d{turn}")] {
            let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "make test" } }]);
            let result =
                json!([{ "type": "tool_result", "tool_use_id": id, "content": "ok ".repeat(100) }]);
            transcript += &(record("assistant", format!("a{id}"), call)
                + &record("user", format!("u{id}"), result));
        }
        let text = format!(
            "Reply {turn} is **ready**.\n\n- `make test` passes\n- {}",
            "Nothing else has changed. ".repeat(6)
        );
        transcript +=
            &record("assistant", format!("m{turn}"), json!([{ "type": "text", "text": text }]));
    }
    world.write("agents/.claude/projects/app/long.jsonl", transcript);
    world.write("agents/.claude/sessions/.keep", "");
    world.write("agent", AGENT);
    // A process that is called bash would pass for a shell at its prompt.
    std::os::unix::fs::symlink("/bin/bash", world.path("claude")).unwrap();
    let pane = world
        .tmux
        .spawn(&["new-session", "-x", "120", "-y", "40"], "HOME=$PWD/agents exec ./claude agent");
    let transcript = world.path("agents/.claude/projects/app/long.jsonl");
    world.wait_for_listed(&pane, "transcript", &transcript.display().to_string());
}
