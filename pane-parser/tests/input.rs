//! Agents' input boxes, from their recorded screens, and text on its way into one.

#[path = "support/fixtures.rs"]
mod fixtures;

use fixtures::read;
use pane_parser::{InputBox, Mode, State, Turn, as_message};

fn boxes() -> Vec<(String, State, Option<InputBox>)> {
    let read = |fixture: fixtures::Fixture| {
        let reading = read(&fixture.capture, &fixture.label.facts);
        (fixture.name, reading.state, reading.input_box)
    };
    fixtures::all().into_iter().map(read).collect()
}

#[test]
fn only_a_live_agent_without_a_dialog_has_an_empty_box() {
    let agents =
        ["claude-code/", "codex/", "gemini/", "opencode/", "copilot/", "qwen/", "crush/", "pi/"];
    let unsafe_screens = [
        "died",
        "double_escape",
        "slash",
        "shell-mode",
        "left-at-idle",
        "transcript",
        "draft",
        "typed",
        "stray",
        "pasted",
    ];
    let at_rest = [
        "neg-idle",
        "neg-text-list",
        "neg-working",
        "neg-queued",
        "/mode-",
        "/idle_",
        "/working_",
        "/list_",
    ];
    for (name, state, input) in boxes() {
        let is_empty = input.is_some_and(|input| input.text.is_empty());
        let is_agent = agents.iter().any(|agent| name.starts_with(agent));
        if !is_agent
            || matches!(state, State::Prompt(_))
            || unsafe_screens.iter().any(|part| name.contains(part))
        {
            assert!(!is_empty, "{name} would get text");
        } else if at_rest.iter().any(|part| name.contains(part)) {
            assert!(is_empty, "{name} would get no text");
        }
    }
}

#[test]
fn a_draft_and_the_mode_are_read() {
    let boxes = boxes();
    let input = |name: &str| {
        boxes.iter().find(|found| found.0 == name).and_then(|found| found.2.clone()).expect(name)
    };
    for name in ["codex/draft_w80", "gemini/draft_w80", "opencode/draft_w80", "opencode/draft_w160"]
    {
        assert_eq!(input(name).text, "1. Yes\n2. No", "{name}");
        assert!(input(name).holds("1. Yes\n2. No") && !input(name).holds("2. No"), "{name}");
    }
    assert!(input("claude-code/neg-pasted-placeholder.full.80x40").holds("thirty lines"));
    let modes = [
        ("claude-code/mode-manual.full.80x40", Some(Mode::Ask)),
        ("claude-code/mode-accept-edits.inline.80x40", Some(Mode::Edits)),
        ("claude-code/mode-auto.full.80x40", Some(Mode::Auto)),
        ("claude-code/mode-dont-ask.full.80x40", Some(Mode::Other)),
        ("claude-code/v196-neg-working.inline.80x40", Some(Mode::Ask)),
        ("claude-code/neg-pasted-placeholder.full.80x40", None),
        ("codex/idle_fresh_w80", Some(Mode::Ask)),
        ("codex/idle_mode0_w80", Some(Mode::Plan)),
        ("gemini/idle_fresh_w80", Some(Mode::Ask)),
        ("gemini/idle_mode0_w80", Some(Mode::Edits)),
        ("opencode/idle_mode0_w80", Some(Mode::Plan)),
    ];
    for (name, mode) in modes {
        assert_eq!(input(name).mode, mode, "{name}");
    }
}

#[test]
fn a_message_keeps_its_words_and_loses_its_special_forms() {
    let cases = [
        ("-n first\r\n\n  둘째 줄\tx;", "-n first\n\n  둘째 줄\tx;"),
        ("stop\x1b[201~\x03 here", "stop[201~ here"),
        ("!rm -rf x", " !rm -rf x"),
        ("\u{200b}\n/clear it all", "\\/clear it all"),
        ("\u{200d} /clear it all", "\\\u{200d} /clear it all"),
        ("Exit", "\\Exit"),
        ("exit early on errors", "exit early on errors"),
        ("look at @src", "look at @src "),
        ("C:\\", "C:\\ "),
        ("👨‍👩‍👧", "👨‍👩‍👧"),
    ];
    for (text, pasted) in cases {
        assert_eq!(as_message(text), pasted);
    }
}

#[test]
fn wrapped_prose_is_joined_and_lists_are_not() {
    let mut turn = Turn::default();
    turn.text = "The tests pass now, and the linter is\nquiet.\nNext:\n1. Tag the release and write its notes\n2. Ship".into();
    let joined = "The tests pass now, and the linter is quiet.\nNext:\n1. Tag the release and write its notes\n2. Ship";
    assert_eq!(turn.unwrapped(42), joined);
}
