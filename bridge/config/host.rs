//! Each `[[host]]` names another machine, which is reached through OpenSSH.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Config;
use super::values::Word;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HostKeys {
    name: Word,
    ssh: Option<String>,
    socket: Option<String>,
    tmux: Option<String>,
}

/// A checked `[[host]]`. Its paths are those of that machine, and may start with `~/`.
#[derive(Clone)]
pub struct Host {
    pub name: String,
    /// What one would type after `ssh`.
    pub destination: String,
    /// The tmux server's socket, or an empty string for the default server.
    pub socket: String,
    pub tmux: String,
}

impl Config {
    pub fn hosts(&self) -> Result<Vec<Host>> {
        let mut hosts: Vec<Host> = Vec::new();
        for HostKeys { name: Word(name), ssh, socket, tmux } in &self.host {
            let or = |value: &Option<String>, default: &str| {
                value.as_deref().unwrap_or(default).trim().to_owned()
            };
            let host = Host {
                name: name.clone(),
                destination: or(ssh, name),
                socket: or(socket, ""),
                tmux: or(tmux, "tmux"),
            };
            ensure!(
                !name.contains(['/', ':']),
                "host {name:?}: a name holds no `/` or `:`; the address goes in `ssh`"
            );
            let is_one_word = !host.destination.is_empty()
                && !host.destination.starts_with('-')
                && !host.destination.contains(char::is_whitespace);
            ensure!(
                is_one_word,
                "host {name:?}: `ssh` is one word, such as \"me@build\" or \"ssh://me@build:2222\"; options go in ~/.ssh/config"
            );
            // A second watcher would send a second card.
            let is_same = |other: &Host| {
                other.name == host.name
                    || (&other.destination, &other.socket) == (&host.destination, &host.socket)
            };
            ensure!(
                !hosts.iter().any(is_same),
                "host {name:?}: another host has the same name, or the same `ssh` and `socket`"
            );
            hosts.push(host);
        }
        Ok(hosts)
    }
}
