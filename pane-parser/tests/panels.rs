//! The panels that an agent's own commands open.

use pane_parser::{Facts, Profiles, Screen};
use serde_json::json;

fn panel(command: &str, screen: &str) -> Option<String> {
    let facts = json!({ "current_command": command, "cursor_visible": false });
    let facts: Facts = serde_json::from_value(facts).unwrap();
    let screen = Screen::decode(screen.as_bytes()).unwrap();
    pane_parser::read(&screen, &facts, Profiles::built_in()).info_panel
}

#[test]
fn a_panel_is_read_without_the_conversation_above_it() {
    let claude = format!(
        "● Done.\n{}\n  Session\n  Estimated cost:   $0.0144\n\n  ←/→ to switch · esc to close",
        "▔".repeat(60)
    );
    assert_eq!(
        panel("claude", &claude).as_deref(),
        Some("Session\nEstimated cost:   $0.0144\n\n←/→ to switch · esc to close")
    );
    let codex = "• Done.\n\n  >_ Session status\n\n  Model:   GPT-5.5\n\n  c copy all · esc close";
    assert_eq!(
        panel("codex", codex).as_deref().map(str::trim),
        Some(">_ Session status\n\nModel:   GPT-5.5\n\nc copy all · esc close")
    );
}

#[test]
fn a_dialog_and_another_programs_screen_are_no_panel() {
    let dialog = format!(
        "{}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Enter to confirm · esc to close",
        "─".repeat(60)
    );
    assert_eq!(panel("claude", &dialog), None);
    assert_eq!(panel("python3", "  Status\n  press esc to dismiss"), None);
}
