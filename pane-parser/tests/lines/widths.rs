//! A pane's width decides where the terminal breaks a line, and must not change the buttons.

use pane_parser::{Profiles, Screen, State};
use serde_json::json;

/// Returns the labels for `text`, as a terminal of this width shows it while a program waits for a line.
fn labels(text: &str, width: usize) -> Vec<String> {
    let rows: Vec<&[u8]> =
        text.split('\n').flat_map(|line| line.as_bytes().chunks(width)).collect();
    let facts = json!({
        "cols": width, "rows": 50, "cursor": [rows[rows.len() - 1].len(), rows.len() - 1],
        "cursor_visible": true, "alternate_screen": false,
        "tty": { "line_mode": true, "echo": true, "reading": true, "relayed": false, "foreground": ["tool"] },
    });
    let screen = Screen::decode(&rows.join(&b'\n')).unwrap();
    match pane_parser::read(&screen, &serde_json::from_value(facts).unwrap(), Profiles::built_in())
        .state
    {
        State::Prompt(prompt) => prompt.options.into_iter().map(|own| own.label).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_width_gives_as_many_options() {
    let cases = [
        (
            "$ tool\n 1. Keep the settings that are in the file now\n 2. Take the new settings, and save the old ones\n 3. Stop\nPlease select: ",
            3,
        ),
        (
            "$ tool\n1) north     3) east      5) somewhere-else\n2) south     4) west      6) nowhere-at-all\n#? ",
            6,
        ),
        (
            "$ tool\nWhat next?\n1) Go on with the usual installation, which is the default\n2) Cancel\n>",
            2,
        ),
        ("Set up which sections of the file? ([y]es, [a]ll, [N]one,\n[h]elp): ", 4),
    ];
    for (text, count) in cases {
        let counts = (40..=80).map(|width| (width, labels(text, width).len()));
        assert_eq!(counts.filter(|(_, own)| *own != count).collect::<Vec<_>>(), [], "{text}");
    }
}
