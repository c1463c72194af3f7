//! Decides how a pane can be ended without answering anything.
//!
//! A terminal that hangs up gives each reader an empty line, and a script takes that for its
//! default answer.

use pane_parser::State;

use super::snapshot::{Origin, Snapshot};

/// What these programs run belongs to another user or machine, where no signal of ours reaches.
const OUT_OF_REACH: [&str; 10] = [
    "ssh",
    "mosh-client",
    "docker",
    "podman",
    "kubectl",
    "sudo",
    "doas",
    "su",
    "telnet",
    "script(1)",
];

#[derive(Debug, PartialEq)]
pub enum Closing {
    /// The pane can simply be closed, because nothing there takes a hang-up for an answer.
    HangUp,
    /// The pane's first process and this foreground group must be dead first.
    KillFirst { group: u32 },
    /// A question is open in a program that cannot be killed from here.
    Refused,
}

impl Snapshot {
    pub fn way_to_close(&self) -> Closing {
        let reading = &self.reading;
        let tty = self.status.facts.tty.clone().unwrap_or_default();
        // A script can be waiting behind the pager or the editor that it has started.
        let is_idle = reading.state == State::Idle && !reading.is_covered;
        if self.status.origin == Origin::Run || reading.is_agent || is_idle {
            return Closing::HangUp;
        }
        let is_out_of_reach =
            tty.foreground.iter().any(|name| OUT_OF_REACH.contains(&name.as_str()));
        match tty.group.filter(|_| !is_out_of_reach) {
            Some(group) => Closing::KillFirst { group },
            None if reading.may_be_asking() => Closing::Refused,
            None => Closing::HangUp,
        }
    }
}
