//! Reads the foreground processes of terminals from `ps`, on a host and wherever there is no
//! `/proc`. `ps` cannot tell whether a program is reading.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use pane_parser::Tty;

use super::{Device, node_script, own_name};
use crate::programs;

const COLUMNS: [&str; 8] = ["-o", "tty=", "-o", "stat=", "-o", "pgid=", "-o", "args="];

/// The output of `ps` for some terminals of this machine. It is fetched when it is first needed.
pub struct PsOutput {
    /// The terminals that one run of `ps` covers.
    ttys: Vec<String>,
    output: OnceLock<String>,
}

impl PsOutput {
    pub fn of(ttys: &[&str]) -> Self {
        PsOutput { ttys: ttys.iter().map(|tty| tty.to_string()).collect(), output: OnceLock::new() }
    }

    pub fn add_foreground(&self, state: &mut Tty, tty: &str) {
        let list = |ttys: &[&str]| {
            let mut ps = Command::new(programs::locate("ps"));
            let output = ps.args(arguments(ttys)).stdin(Stdio::null()).output();
            String::from_utf8_lossy(&output.map(|own| own.stdout).unwrap_or_default()).into_owned()
        };
        let all: Vec<&str> = self.ttys.iter().map(String::as_str).collect();
        match all.contains(&tty) {
            true => add_foreground(state, tty, self.output.get_or_init(|| list(&all))),
            false => add_foreground(state, tty, &list(&[tty])),
        }
    }
}

fn arguments(ttys: &[&str]) -> Vec<String> {
    let names: Vec<&str> = ttys.iter().map(|tty| tty.trim_start_matches("/dev/")).collect();
    ["-t", &names.join(",")].into_iter().chain(COLUMNS).map(str::to_owned).collect()
}

/// Gives the script for a host. It prints a line for each terminal's settings, and then one for
/// each process.
///
/// Asked by terminal, Linux's `ps` reads the files of every process, which takes longer than all
/// else in a capture. So there it is asked for the descendants of each terminal's leader.
pub fn script(devices: &[&Device]) -> String {
    let ttys: Vec<&str> = devices.iter().map(|device| device.path.as_str()).collect();
    let leaders = shell_words::join(devices.iter().map(|device| device.leader.to_string()));
    let [by_terminal, columns] =
        [arguments(&ttys), COLUMNS.map(str::to_owned).into()].map(shell_words::join);
    let ttys = shell_words::join(ttys);
    format!(
        r#"set -f; for tty in {ttys}; do echo "$tty" $(stty -a < "$tty"); done; set +f
        add() {{
            for pid; do
                pids=$pids${{pids:+,}}$pid
                for list in /proc/$pid/task/*/children; do
                    children=; read children < "$list"; add $children
                done
            done
        }}
        pids=; [ -e /proc/thread-self/children ] && add {leaders}
        [ "$pids" ] && ps -q "$pids" {columns} || ps {by_terminal}"#
    )
}

/// Parses the output of [`script`] into the state of each terminal, by path.
pub fn parse(output: &str) -> HashMap<String, Tty> {
    let settings = output.lines().filter_map(|line| line.split_once(' '));
    let read = |(path, flags): (&str, &str)| {
        let is_on = |flag| {
            let word = flags.split(' ').find(|word| word.trim_start_matches('-') == flag);
            word.map(|word| !word.starts_with('-'))
        };
        let mut tty = Tty::default();
        tty.line_mode = is_on("icanon");
        tty.echo = is_on("echo");
        tty.relayed = is_on("opost").map(|is_on| !is_on);
        add_foreground(&mut tty, path, output);
        (path.to_owned(), tty)
    };
    settings.filter(|(path, _)| path.starts_with("/dev/")).map(read).collect()
}

fn add_foreground(tty: &mut Tty, path: &str, listing: &str) {
    let own = path.trim_start_matches("/dev/");
    for line in listing.lines().filter(|line| line.split_whitespace().next() == Some(own)) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if let [_, state, group, program, ..] = words[..]
            && state.contains('+')
            && !state.starts_with('Z')
        {
            let program = program.rsplit('/').next().unwrap_or("").trim_start_matches('-');
            tty.foreground.push(own_name(program, words[3..].iter().copied()));
            tty.node_script = tty.node_script.take().or(node_script(words[3..].iter().copied()));
            tty.group = group.parse().ok();
        }
    }
}
