//! What `stty` and `ps` say about a host's terminals. Neither can tell whether a program reads.

use std::collections::HashMap;

use pane_parser::Tty;

use super::own_name;

/// Prints a line for each terminal's settings, and then one for each process.
pub fn script(ttys: &[&str]) -> String {
    let names: Vec<&str> = ttys.iter().map(|tty| tty.trim_start_matches("/dev/")).collect();
    let (ttys, names) = (shell_words::join(ttys), names.join(","));
    format!(
        "set -f; for tty in {ttys}; do echo \"$tty\" $(stty -a < \"$tty\"); done; ps -t {} -o tty= -o stat= -o pgid= -o args=",
        shell_words::quote(&names)
    )
}

pub fn parse(output: &str) -> HashMap<String, Tty> {
    let mut ttys: HashMap<String, Tty> = HashMap::new();
    for words in output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        match words[..] {
            [path, _, ..] if path.starts_with("/dev/") => {
                let tty = ttys.entry(path.to_owned()).or_default();
                let is_on = |flag| {
                    words
                        .iter()
                        .find(|word| word.trim_start_matches('-') == flag)
                        .map(|word| !word.starts_with('-'))
                };
                (tty.line_mode, tty.echo, tty.relayed) =
                    (is_on("icanon"), is_on("echo"), is_on("opost").map(|is_on| !is_on));
            }
            [name, state, group, program, ..] if state.contains('+') && !state.starts_with('Z') => {
                let program = program.rsplit('/').next().unwrap_or("").trim_start_matches('-');
                let tty = ttys.get_mut(&format!("/dev/{name}"));
                tty.into_iter().for_each(|tty| {
                    tty.foreground.push(own_name(program, words[3..].iter().copied()));
                    tty.group = group.parse().ok();
                });
            }
            _ => {}
        }
    }
    ttys
}
