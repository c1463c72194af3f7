//! Builds the searches with which tmux checks that a pane's rows are still those of a snapshot.

use std::sync::atomic::Ordering;

use engine::terminal::Snapshot;

use super::ESCAPES;
use super::server::{Server, quote};

/// Tells whether the server may trim rows, as on macOS. A server that has once found such a row
/// whole does not trim, and gets the stricter checks.
async fn may_trim(server: &Server, pane: u32, rows: &[&str]) -> bool {
    if !server.keeps_rows_whole.load(Ordering::Relaxed)
        && let Some(row) = rows.iter().find(|row| row.ends_with(may_be_trimmed))
    {
        let search = quote(&format!("#{{?#{{C/r:^{}$}},whole,}}", literal(row)));
        let found = server.run(&format!("display-message -p -t %{pane} {search}")).await;
        let is_whole = found.is_ok_and(|word| word.trim() == "whole");
        server.keeps_rows_whole.store(is_whole, Ordering::Relaxed);
    }
    !server.keeps_rows_whole.load(Ordering::Relaxed)
}

/// Gives the searches for each guarded row, each with the row at which it must first match.
pub(super) async fn row_checks(server: &Server, snapshot: &Snapshot) -> Vec<(String, String)> {
    let plain = ESCAPES.replace_all(&snapshot.capture, "");
    let rows: Vec<&str> =
        plain.lines().skip(snapshot.scrollback()).map(str::trim_ascii_end).collect();
    let may_trim = may_trim(server, snapshot.pane.number, &rows).await;
    let first = |test: &dyn Fn(&str) -> bool| {
        rows.iter().position(|other| test(other)).map_or(0, |index| index + 1).to_string()
    };
    let check = |row: &&str| {
        if !may_trim || !row.ends_with(may_be_trimmed) {
            return vec![(format!("C/r:^{}$", literal(row)), first(&|other| other == *row))];
        }
        // A trimmed row is not valid UTF-8, which a regular expression may refuse but a wildcard
        // accepts. So these two check that the row's start is there, and that nothing follows its
        // end.
        let start = row.trim_end_matches(|c| c == ' ' || may_be_trimmed(c));
        let goes_on = |other: &str| other.find(row).is_some_and(|at| at + row.len() < other.len());
        vec![
            (format!("C:{}", literal(start)), first(&|other| other.contains(start))),
            (format!("C:{}?", literal(row)), first(&goes_on)),
        ]
    };
    let guarded = snapshot.guarded_rows();
    rows.iter()
        .take(guarded.end)
        .skip(guarded.start)
        .filter(|row| !row.is_empty())
        .flat_map(check)
        .collect()
}

/// tmux trims a row byte by byte before a search, and macOS counts the bytes 0x85 and 0xA0 as
/// spaces. They also end letters such as `à` and `고`, and the space in Claude Code's empty box.
fn may_be_trimmed(character: char) -> bool {
    matches!(character.encode_utf8(&mut [0; 4]).as_bytes(), [.., 0x85 | 0xA0])
}

/// Escapes `text` for a POSIX regular expression or a wildcard pattern within a tmux format.
fn literal(text: &str) -> String {
    let escape = |character| match character {
        '#' | ',' | '}' => format!("[#{character}]"),
        '\\' | '^' | '$' | '.' | '|' | '?' | '*' | '+' | '(' | ')' | '[' | '{' => {
            format!("\\{character}")
        }
        other => other.to_string(),
    };
    text.chars().map(escape).collect()
}
