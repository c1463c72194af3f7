//! Every labelled screen is read as its label says. A new fixture needs no new code.

#[path = "support/fixtures.rs"]
mod fixtures;

use fixtures::{Fixture, Label};
use pane_parser::{Facts, Prompt, Reading, Role, Screen, State};

const AGENTS: [&str; 9] =
    ["claude-code", "codex", "gemini", "opencode", "aider", "copilot", "qwen", "crush", "pi"];
/// Screens of an agent that is neither asking nor ready for a message. `unknown` will do for them.
const UNSURE: [&str; 8] = [
    "half-drawn",
    "agent_died",
    "double_escape",
    "slash",
    "transcript-view",
    "after-left",
    "shortcuts",
    "shell-mode",
];

fn squeeze(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "│┃".contains(c), "").replace('’', "'")
}

/// What is amiss with a reading. It starts with `false alarm`, `missed`, `wrong` or `partial`.
fn fault(fixture: &Fixture, state: &State) -> Option<String> {
    let want = &fixture.label;
    match (want.state == "prompt", state) {
        (false, State::Prompt(_)) => Some("false alarm".into()),
        (false, _) => None,
        (true, State::Unknown) if want.kind.is_none() => None,
        (true, State::Prompt(got)) if want.kind.is_none() => {
            let drawn = squeeze(Screen::decode(&fixture.capture).unwrap().text());
            let invented = got.options.iter().find(|o| !drawn.contains(&squeeze(&o.label)))?;
            Some(format!("wrong: invented {:?}", invented.label))
        }
        (true, State::Prompt(got)) => (misleading(got, want).map(|what| format!("wrong: {what}")))
            .or_else(|| lacking(got, want).map(|text| format!("partial: lacks {text:?}"))),
        (true, _) => Some("missed".into()),
    }
}

fn misleading(got: &Prompt, want: &Label) -> Option<String> {
    let kind = format!("{:?}", got.focused_kind()).to_lowercase();
    let is_choice = |kinds: [&str; 2]| kinds.contains(&kind.as_str());
    let fits = match want.lettered {
        true => is_choice(["single", "confirm"]),
        false => want.kind.as_ref() == Some(&kind),
    };
    if !fits {
        return Some(format!("kind {kind}"));
    }
    if is_choice(["single", "multi"]) && !want.lettered {
        let labels: Vec<&str> = got.options.iter().map(|o| o.label.as_str()).collect();
        if !labels.iter().map(|l| squeeze(l)).eq(want.options.iter().map(|o| squeeze(&o.label))) {
            return Some(format!("options {labels:?}"));
        }
        let mut rows = got.options.iter().zip(&want.options);
        if rows.any(|(got, want)| want.checked.is_some() && want.checked != got.checked) {
            return Some("ticks".into());
        }
        if want.highlighted.is_some() && want.highlighted != got.highlighted {
            return Some("highlight".into());
        }
    }
    (want.complete == Some(false) && got.is_complete()).then(|| "called complete".into())
}

fn lacking<'a>(got: &Prompt, want: &'a Label) -> Option<&'a String> {
    let mut shown = format!("{}{}", got.context, got.question);
    for option in &got.options {
        shown.extend([&option.label, option.description.as_deref().unwrap_or("")]);
    }
    let shown = squeeze(&shown);
    want.question.iter().chain(&want.context_contains).find(|text| !shown.contains(&squeeze(text)))
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{} screens:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_screen_is_read_as_labelled() {
    assert_none(fixtures::all().iter().filter_map(|fixture| {
        // Only a harmless fault can be put up with.
        let known = fixture.label.known_fault.as_deref();
        let known = known.filter(|known| ["missed", "partial"].contains(known));
        let problem = match (fault(fixture, &fixture.read()), known) {
            (None, None) => return None,
            (Some(fault), Some(known)) if fault.starts_with(known) => return None,
            (None, Some(_)) => "now read right: remove its known_fault".to_owned(),
            (Some(fault), _) => fault,
        };
        Some(format!("{}: {problem}", fixture.name))
    }));
}

#[test]
fn a_prompt_that_is_seen_again_is_the_same_prompt() {
    assert_none(fixtures::all().iter().filter_map(|fixture| {
        let State::Prompt(prompt) = fixture.read() else { return None };
        prompt.refreshed(&prompt).is_none().then(|| fixture.name.clone())
    }));
}

#[test]
fn a_row_that_its_library_has_disabled_cannot_be_chosen() {
    let all = fixtures::all();
    let with_disabled_row: Vec<_> =
        all.iter().filter(|own| own.name.contains("disabled")).collect();
    assert!(with_disabled_row.len() > 5);
    assert_none(with_disabled_row.into_iter().filter_map(|fixture| {
        let State::Prompt(prompt) = fixture.read() else { return Some(fixture.name.clone()) };
        let disabled = prompt.options.iter().filter(|own| own.role == Role::Disabled);
        (disabled.count() != 1).then(|| fixture.name.clone())
    }));
}

#[test]
fn working_and_idle_agents_are_told_apart() {
    let is_counted = |fixture: &&Fixture| {
        AGENTS.contains(&fixture.label.program.as_str())
            && fixture.label.state != "prompt"
            && !UNSURE.iter().any(|word| fixture.name.contains(word))
    };
    assert_none(fixtures::all().iter().filter(is_counted).filter_map(|fixture| {
        let state = format!("{:?}", fixture.read()).to_lowercase();
        (state != fixture.label.state).then(|| format!("{}: {state}", fixture.name))
    }));
}

#[test]
fn under_five_percent_of_whole_prompts_are_doubted() {
    let all = fixtures::all();
    let whole = all.iter().filter(|f| f.label.kind.is_some() && f.label.complete != Some(false));
    let is_doubted = |f: &&Fixture| matches!(f.read(), State::Prompt(p) if !p.is_complete());
    let doubted: Vec<&String> = whole.clone().filter(is_doubted).map(|f| &f.name).collect();
    assert!(doubted.len() * 20 < whole.count(), "{doubted:#?}");
}

#[test]
fn agents_are_read_the_same_behind_ssh() {
    let all = fixtures::all();
    let agents = all.iter().filter(|f| AGENTS.contains(&f.label.program.as_str()));
    assert_none(agents.filter(|f| f.label.known_fault.is_none()).filter_map(|fixture| {
        let mut facts: Facts = fixture.label.facts.clone();
        (facts.current_command, facts.tty) = (Some("ssh".into()), None);
        let state = fixtures::read(&fixture.capture, &facts).state;
        Some(format!("{}: {}", fixture.name, fault(fixture, &state)?))
    }));
}

fn reading_of(fixture: &Fixture) -> Reading {
    fixtures::read(&fixture.capture, &fixture.label.facts)
}

#[test]
fn a_prompt_that_is_not_read_still_gets_a_card() {
    let is_silent = |fixture: &&Fixture| {
        // A screen without a kind holds the keyboard, but may ask nothing.
        fixture.label.kind.is_some() && !reading_of(fixture).may_be_asking()
    };
    assert_none(fixtures::all().iter().filter(is_silent).map(|fixture| fixture.name.clone()));
}

#[test]
fn a_screen_that_asks_nothing_gets_no_fallback_card() {
    // A frame that is half drawn does not stand for long enough. A program that listens to its
    // terminal while it works cannot be told from one that waits.
    let excuses = ["half-drawn", "server-reads-stdin", "answered-still-listens"];
    let is_excused = |name: &str| excuses.iter().any(|excuse| name.contains(excuse));
    let is_raised = |fixture: &&Fixture| {
        let reading = reading_of(fixture);
        // The bridge knows an answered question by the screen before it.
        let may_be_open = reading.waiting_unless_answered && !fixture.name.contains("neg-answered");
        fixture.label.state != "prompt"
            && !is_excused(&fixture.name)
            && (reading.waiting || may_be_open)
    };
    assert_none(fixtures::all().iter().filter(is_raised).map(|fixture| fixture.name.clone()));
}

#[test]
fn every_fixture_has_the_facts_that_a_bridge_measures() {
    let is_measured = |fixture: &Fixture| {
        let tty = fixture.label.facts.tty.as_ref();
        tty.is_some_and(|own| [own.line_mode, own.echo, own.relayed].iter().all(Option::is_some))
    };
    assert_none(fixtures::all().iter().filter(|own| !is_measured(own)).map(|own| own.name.clone()));
}

#[test]
fn plain_questions_get_a_card_and_a_bar_none_where_nothing_tells_who_reads() {
    let cases = [
        ("rustup/install-menu-w80", true),
        ("rustup/toolchain-w80", true),
        ("zsh/select-w80", true),
        ("packer/breakpoint-w80", true),
        ("node/mark-under-label-w80", true),
        ("node/korean-bar-w80", false),
    ];
    let all = fixtures::all();
    for (name, has_card) in cases {
        let Fixture { capture, label, .. } = all.iter().find(|own| own.name == name).unwrap();
        let mut facts = label.facts.clone();
        facts.tty.as_mut().unwrap().reading = None;
        let reading = fixtures::read(capture, &facts);
        assert_eq!(reading.may_be_asking(), has_card, "{name}");
    }
}

fn may_ask_behind_ssh(fixture: &Fixture) -> bool {
    let tty = r#"{"line_mode": false, "echo": false, "relayed": true, "foreground": ["ssh"]}"#;
    let mut facts = fixture.label.facts.clone();
    (facts.current_command, facts.tty) = (Some("ssh".into()), serde_json::from_str(tty).unwrap());
    fixtures::read(&fixture.capture, &facts).may_be_asking()
}

#[test]
fn behind_ssh_few_prompts_get_no_card_and_few_other_screens_get_one() {
    let all = fixtures::all();
    let prompts = all.iter().filter(|own| own.label.kind.is_some());
    let others =
        all.iter().filter(|own| own.label.state != "prompt" && !own.name.contains("half-drawn"));
    let silent: Vec<_> =
        prompts.clone().filter(|f| !may_ask_behind_ssh(f)).map(|f| &f.name).collect();
    let raised: Vec<_> =
        others.clone().filter(|f| may_ask_behind_ssh(f)).map(|f| &f.name).collect();
    let (prompts, others) = (prompts.count(), others.count());
    println!("No card: {} of {prompts}. False alarms: {} of {others}.", silent.len(), raised.len());
    assert!(silent.len() * 15 < prompts, "{silent:#?}");
    assert!(raised.len() * 20 < others, "{raised:#?}");
}

#[test]
fn behind_ssh_an_editor_or_a_pager_is_known_by_its_last_rows() {
    let names = [
        "vim/neg-checklist",
        "vim/neg-saved-prompt",
        "nano/editing-menu-w80",
        "less/neg-saved-prompt",
    ];
    let all = fixtures::all();
    for name in names {
        assert!(!may_ask_behind_ssh(all.iter().find(|own| own.name == name).unwrap()), "{name}");
    }
}

#[test]
fn no_agent_gets_the_name_of_another() {
    let names = [
        ("claude-code", "Claude Code"),
        ("codex", "Codex"),
        ("gemini", "Gemini CLI"),
        ("opencode", "opencode"),
        ("copilot", "GitHub Copilot"),
        ("qwen", "Qwen Code"),
        ("crush", "Crush"),
        ("pi", "pi"),
    ];
    assert_none(fixtures::all().iter().filter_map(|fixture| {
        let (_, own) = names.iter().find(|(program, _)| *program == fixture.label.program)?;
        let read = fixtures::read(&fixture.capture, &fixture.label.facts).program?;
        (read != *own).then(|| format!("{}: {read}", fixture.name))
    }));
}

#[test]
fn neither_an_old_title_nor_a_child_process_renames_an_agent() {
    let name_of = |fixture: &Fixture, change: &dyn Fn(&mut Facts)| {
        let mut facts = fixture.label.facts.clone();
        facts.current_command = Some("node".into());
        change(&mut facts);
        fixtures::read(&fixture.capture, &facts).program
    };
    let all = fixtures::all();
    let codex = all.iter().filter(|fixture| fixture.label.program == "codex");
    let tty = serde_json::json!({ "line_mode": false, "foreground": ["node", "gemini"] });
    assert_none(codex.filter_map(|fixture| {
        let names = [
            name_of(fixture, &|facts| facts.title = Some("◇  Ready (app)".into())),
            name_of(fixture, &|facts| facts.title = Some("Qwen - app".into())),
            name_of(fixture, &|facts| facts.tty = serde_json::from_value(tty.clone()).ok()),
        ];
        let is_known = name_of(fixture, &|_| ()).is_some();
        let other = names.into_iter().flatten().find(|name| is_known && name != "Codex")?;
        Some(format!("{}: {other}", fixture.name))
    }));
}

#[test]
fn the_main_view_of_a_full_screen_program_is_no_prompt() {
    let facts = r#"{"cols": 80, "rows": 24, "cursor_visible": false, "alternate_screen": true}"#;
    let is_prompt = |heading: &str| {
        let screen = format!("{heading}\n> a.txt\n  b.txt\n\n↑↓ navigate  q quit\nmain  2 files");
        let reading = fixtures::read(screen.as_bytes(), &serde_json::from_str(facts).unwrap());
        matches!(reading.state, State::Prompt(_))
    };
    assert_eq!(["Files", "Open which file?"].map(is_prompt), [false, true]);
}

#[test]
fn an_agent_that_a_script_has_started_waits_on_any_screen_that_is_not_its_input_box() {
    let tty = r#"{"line_mode": false, "foreground": ["script", "claude"]}"#;
    let facts = format!(r#"{{"current_command": "bash", "tty": {tty}}}"#);
    let screen = b"A new kind of dialog\nwith words\nthat nobody knows";
    let reading = fixtures::read(screen, &serde_json::from_str(&facts).unwrap());
    assert_eq!((reading.program.as_deref(), reading.waiting), (Some("Claude Code"), true));
}

#[test]
fn a_program_that_takes_keys_under_other_output_gets_a_card_only_if_it_asks() {
    let has_card = |screen: &str, is_cursor_shown: bool| {
        let row = screen.matches('\n').count();
        let column = screen.rsplit('\n').next().unwrap().chars().count();
        let facts = serde_json::json!({
            "cols": 80, "rows": 24, "cursor": [column, row], "cursor_visible": is_cursor_shown,
            "alternate_screen": false,
            "tty": { "line_mode": false, "relayed": false, "reading": true, "foreground": ["tool"] },
        });
        let reading = fixtures::read(screen.as_bytes(), &serde_json::from_value(facts).unwrap());
        reading.waiting || matches!(reading.state, State::Prompt(_))
    };
    assert!(has_card("Builds\n\n=> old\n   new\n\nPress q to quit.\n", false));
    assert!(has_card("Type 'y' to go on:\n", true));
    assert!(!has_card("Tip: say what you want\n> Ask anything", false));
    assert!(!has_card("Enter \".help\" for usage hints.\nsqlite> ", true));
    assert!(!has_card("Type \"apropos word\" to search for commands.\n(gdb) ", true));
}
