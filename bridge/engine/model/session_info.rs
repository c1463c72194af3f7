//! A session's description says which session something belongs to, and how people know it.

use std::path::Path;

use bots::{Card, Topic};

use crate::ids::{SessionId, tag};
use crate::location::Location;
use crate::notice::notice;
use crate::terminal::{Origin, PaneId, Snapshot};

/// Describes a session: one program in one tmux pane, or an agent that runs outside tmux.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionInfo {
    pub id: SessionId,
    pub location: Location,
    pub program: String,
    /// This is `None` for an agent outside tmux.
    pub pane: Option<PaneId>,
    /// The pane's name, such as `work:1.0`. It is empty without a pane.
    pub pane_name: String,
    /// The name of the job, if the session is one of its runs.
    pub job: Option<String>,
}

impl Snapshot {
    pub fn session(&self) -> SessionInfo {
        SessionInfo {
            id: self.pane.session_id(),
            location: self.status.location.clone(),
            program: self.program().to_owned(),
            pane: Some(self.pane.clone()),
            pane_name: self.status.name.clone(),
            job: (self.status.origin == Origin::Run).then(|| self.status.started_for.clone()),
        }
    }
}

impl SessionInfo {
    /// An agent outside tmux is known by its own id for the conversation.
    pub fn outside_tmux(program: &str, folder: &Path, conversation: &str) -> Self {
        SessionInfo {
            id: SessionId(tag(conversation)),
            location: Location::local(folder),
            program: program.to_owned(),
            ..SessionInfo::default()
        }
    }

    /// Gives the line that says where a card comes from.
    pub fn heading(&self) -> String {
        joined([&self.program, &self.pane_name, &self.location.to_string()])
    }

    /// Gives the session's thread in a chat. A session without a pane takes no messages, so it has
    /// no thread.
    pub fn topic(&self) -> Option<Topic> {
        let title = joined([self.location.folder_name(), &self.program, &self.pane_name]);
        self.pane.as_ref().map(|_| Topic { key: self.id.0.clone(), title })
    }

    /// Makes a silent notice about this session.
    pub fn notice(&self, question: impl Into<String>) -> Card {
        Card {
            topic: self.topic(),
            heading: self.heading(),
            is_silent: true,
            ..notice("", question)
        }
    }
}

fn joined(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
