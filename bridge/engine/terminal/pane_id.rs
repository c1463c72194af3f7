//! These ids name a pane and its tmux server.

use serde::{Deserialize, Serialize};

use crate::ids::{SessionId, tag};

/// One run of one program in one pane. tmux reuses each part of this, but not the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PaneId {
    /// The name of the host, or `None` for this machine.
    pub host: Option<String>,
    pub socket: String,
    pub server_pid: u32,
    pub server_started: i64,
    /// The number in tmux's `%7`.
    pub number: u32,
    pub pid: u32,
}

/// A tmux server.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ServerId {
    /// The name of the host, or `None` for this machine.
    pub host: Option<String>,
    /// The server's socket. On a host, an empty string means the user's default socket.
    pub socket: String,
}

impl ServerId {
    pub fn name(&self) -> &str {
        self.host.as_ref().unwrap_or(&self.socket)
    }
}

impl PaneId {
    /// Gives a name or a path as people see it: behind the name of the pane's host, if it has one.
    pub fn on_host(&self, separator: char, text: &str) -> String {
        self.host.as_ref().map_or(text.to_owned(), |host| format!("{host}{separator}{text}"))
    }

    pub fn server(&self) -> ServerId {
        ServerId { host: self.host.clone(), socket: self.socket.clone() }
    }

    pub fn is_on(&self, server: &ServerId) -> bool {
        self.host == server.host && self.socket == server.socket
    }

    /// Gives the id of the pane's session. Threads and buttons hold it, so its formula must not
    /// change.
    pub fn session_id(&self) -> SessionId {
        let PaneId { host, socket, server_pid, server_started, number, pid } = self;
        let host = host.as_deref().unwrap_or("");
        SessionId(tag(&format!("{host} {socket} {server_pid} {server_started} {number} {pid}")))
    }
}
