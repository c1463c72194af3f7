//! Popups that hold the cursor, and take no text.

use pane_parser::{Kind, Profiles, Screen, State};
use serde_json::json;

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
    let facts = json!({
        "cols": 80, "rows": 24, "cursor": [20 + column, 8 + row], "cursor_visible": is_visible,
        "alternate_screen": true,
        "tty": { "line_mode": false, "echo": false, "reading": true, "relayed": false, "foreground": ["tool"] },
    });
    let screen = Screen::decode(capture.as_bytes()).unwrap();
    match pane_parser::read(&screen, &serde_json::from_value(facts).unwrap(), Profiles::built_in())
        .state
    {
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
