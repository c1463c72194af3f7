//! What the cursor stands in on a full screen: a field, or only something that looks like one.

use pane_parser::{Facts, Kind, Profiles, Screen, State};
use serde_json::json;

fn facts(cursor: (usize, usize), is_visible: bool) -> Facts {
    let facts = json!({
        "cols": 80, "rows": 24, "cursor": cursor, "cursor_visible": is_visible, "alternate_screen": true,
        "tty": { "line_mode": false, "echo": false, "reading": true, "relayed": false, "foreground": ["tool"] },
    });
    serde_json::from_value(facts).unwrap()
}

/// Returns the kind of prompt in a centred box of `rows`. The cursor's place counts from its corner.
fn kind_of(rows: &[&str], (column, row): (usize, usize), is_visible: bool) -> Option<Kind> {
    let margin = " ".repeat(20);
    let edge = "─".repeat(38);
    let padded = |text: &&str| {
        let width =
            Screen::decode(text.as_bytes()).unwrap().text().trim_end_matches('\n').chars().count();
        format!("{margin}│ {text}{}│\n", " ".repeat(37 - width))
    };
    let inside: String = rows.iter().map(padded).collect();
    let capture = format!("{}{margin}┌{edge}┐\n{inside}{margin}└{edge}┘\n", "\n".repeat(8));
    let screen = Screen::decode(capture.as_bytes()).unwrap();
    let facts = facts((20 + column, 8 + row), is_visible);
    match pane_parser::read(&screen, &facts, Profiles::built_in()).state {
        State::Prompt(prompt) => Some(prompt.kind),
        _ => None,
    }
}

#[test]
fn only_an_empty_row_or_a_marked_one_is_a_field() {
    assert_eq!(kind_of(&["Find", "", ""], (2, 3), true), Some(Kind::Text));
    let cases: [(&[&str], _, _); 5] = [
        (&["Error", "", "Could not save the file"], (25, 3), true),
        (&["Delete notes.txt", "", "Press d to delete"], (19, 3), true),
        (&["Pick one", "", "  Open", "\x1b[7m> Delete\x1b[0m"], (10, 4), false),
        (&["Pick one", "", "\x1b[7m> Open          \x1b[0m", "  Delete"], (8, 3), true),
        (
            &["Users", "", "name  │ role            │ age", "bob   │ admin           │ 3"],
            (10, 4),
            false,
        ),
    ];
    for (rows, cursor, is_visible) in cases {
        assert_ne!(kind_of(rows, cursor, is_visible), Some(Kind::Text), "{rows:?}");
    }
}

#[test]
fn a_full_screens_last_row_keeps_its_whole_question_apart_from_typed_text() {
    let cases = [
        ("Run push --force?", "Run push --force?", ""),
        ("Enter format: (json, yaml) js", "Enter format:", "(json, yaml) js"),
    ];
    for (row, question, typed) in cases {
        let screen = Screen::decode(format!("{}{row}", "\n".repeat(23)).as_bytes()).unwrap();
        let facts = facts((row.len() + 1, 23), true);
        let State::Prompt(prompt) = pane_parser::read(&screen, &facts, Profiles::built_in()).state
        else {
            panic!("no prompt: {row}")
        };
        assert_eq!((&*prompt.question, prompt.typed.as_deref()), (question, Some(typed)));
    }
}
