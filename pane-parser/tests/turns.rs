//! An agent's last reply, from its recorded screens.

use pane_parser::{Facts, Profiles, Screen, Turn, last_turn};

fn turn(name: &str) -> Option<Turn> {
    let file = |end| {
        std::fs::read(format!("{}/../fixtures/screens/{name}.{end}", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
    };
    let label: serde_json::Value = serde_json::from_slice(&file("json")).unwrap();
    let facts: Facts = serde_json::from_value(label["facts"].clone()).unwrap();
    last_turn(&Screen::decode(&file("ansi")).unwrap(), &facts, Profiles::built_in())
}

#[test]
fn reply_is_the_agents_last_message_alone() {
    let list = "1. Run the tests\n2. Update the docs\n3. Tag the release";
    let claude = format!("Here is what we can do next:\n\n{list}\n\nWhich one do you want?");
    let others = format!("Here is the plan. Which one do you want?\n\n{list}");
    let cases = [
        ("claude-code/neg-text-list.full.80x40", &claude),
        ("claude-code/neg-text-list.inline.80x40", &claude),
        ("codex/list_w80", &others),
        ("gemini/list_w80", &others),
        ("opencode/list_w80", &others),
    ];
    let words = |text: &str| {
        text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    };
    for (name, reply) in cases {
        let turn = turn(name).unwrap();
        assert_eq!(
            (words(&turn.text), turn.is_error, turn.is_whole),
            (words(reply), false, true),
            "{name}"
        );
    }
}

#[test]
fn error_is_told_from_a_reply() {
    let cases = [
        ("claude-code/neg-error-400.full.80x40", "malformed"),
        ("claude-code/neg-error-429-final.inline.80x40", "rate limit"),
        ("codex/api_error_w80", "scripted failure"),
        ("gemini/api_error_w50", "API Error"),
        ("opencode/api_error_w80", "scripted failure"),
    ];
    for (name, words) in cases {
        let turn = turn(name).unwrap();
        assert!(
            turn.is_error && turn.text.contains(words) && !turn.text.contains("Trigger"),
            "{name}: {turn:?}"
        );
    }
    for agent in ["codex", "gemini", "opencode"] {
        assert!(!turn(&format!("{agent}/idle_after_approved_w80")).unwrap().is_error, "{agent}");
    }
}

#[test]
fn refusal_is_told_from_a_reply() {
    for agent in ["codex", "gemini"] {
        assert!(turn(&format!("{agent}/idle_after_denied_w80")).unwrap().is_interrupted, "{agent}");
        assert!(
            !turn(&format!("{agent}/idle_after_approved_w80")).unwrap().is_interrupted,
            "{agent}"
        );
    }
}

#[test]
fn agent_that_has_not_been_asked_or_is_asking_has_no_whole_turn() {
    for name in [
        "claude-code/neg-idle-fresh.full.80x40",
        "codex/idle_fresh_w80",
        "gemini/idle_fresh_w80",
        "opencode/idle_fresh_w80",
    ] {
        assert!(!turn(name).unwrap().is_whole, "{name}");
    }
    assert_eq!(turn("claude-code/bash-short.full.80x40"), None);
}
