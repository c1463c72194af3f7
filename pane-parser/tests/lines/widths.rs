//! A pane's width decides where the terminal breaks a line, and must not change the buttons.

use pane_parser::{Profiles, Screen, State};
use serde_json::json;

/// Returns the labels for `text`, as a terminal of this width shows it while a program waits for a line.
/// With `is_measured`, the facts say which rows have wrapped.
fn labels(text: &str, width: usize, is_measured: bool) -> Vec<String> {
    let rows: Vec<&[u8]> =
        text.split('\n').flat_map(|line| line.as_bytes().chunks(width)).collect();
    let goes_on = text.split('\n').flat_map(|line| (0..line.len().div_ceil(width)).rev());
    let wrapped = goes_on.enumerate().filter(|(_, left)| *left > 0).map(|(row, _)| row);
    let facts = json!({
        "wrapped_rows": is_measured.then(|| wrapped.collect::<Vec<_>>()),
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

fn assert_count(text: &str, count: usize, is_measured: bool) {
    let counts = (40..=80).map(|width| (width, labels(text, width, is_measured).len()));
    assert_eq!(counts.filter(|(_, own)| *own != count).collect::<Vec<_>>(), [], "{text}");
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
        assert_count(text, count, false);
        assert_count(text, count, true);
    }
}

#[test]
fn a_measured_wrap_tells_what_a_full_row_cannot() {
    let cases = [
        (
            "$ tool\n1. Keep it\n2. Replace it\n3. Start a shell and look at the situation first\nWhat do you want to do about the changed file app.conf? ",
            3,
        ),
        (
            "$ tool\n1) north\n2) south, which is the region with the most room left\nregion number: ",
            2,
        ),
        (
            "$ tool\n1) north          3) east          5) far-away          7) further\n2) south          4) west          6) nowhere          8) elsewhere\n#? ",
            8,
        ),
    ];
    for (text, count) in cases {
        assert_count(text, count, true);
    }
}
