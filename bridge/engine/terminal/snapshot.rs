//! A pane, and one capture of it.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use bots::{Card, Topic};
use pane_parser::{Facts, Mode, Profiles, Reading, Screen, State, Turn, read};
use serde::{Deserialize, Serialize};

use crate::command::{session_notice, tag};
use crate::secrets::Masker;

/// Starts the title of a headless agent's pane. The agent's name follows.
pub const HEADLESS: &str = "panetap: ";
const DETACHED: &str = "outside tmux ";

/// One run of one program in one pane. tmux reuses each part of this, but not the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PaneId {
    /// `None` is this machine.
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
    /// `None` is this machine.
    pub host: Option<String>,
    /// On a host, an empty one is the user's default.
    pub socket: String,
}

/// One capture of a pane, and its reading.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub pane: PaneId,
    /// When the capture was asked for, on the steady clock.
    pub taken: Duration,
    /// The server's own time then, in seconds since 1970.
    pub clock: i64,
    pub status: Status,
    pub capture: String,
    pub reading: Reading,
    /// What an agent has said last, if its input box is there.
    pub turn: Option<Turn>,
}

/// All that is known of a pane beside its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// As in `work:1.0`, or on a host `build/work:1.0`.
    pub name: String,
    /// On a host as in `build:/srv/app`, so that no scope or rule takes it for one here.
    pub folder: String,
    pub facts: Facts,
    /// How many rows have scrolled off the top.
    pub history: usize,
    pub bell: bool,
    pub synchronized: bool,
    /// When someone last pressed a key in this pane, in seconds since 1970.
    pub typed_at: i64,
    pub origin: Origin,
    /// The name of the job or the folder that panetap has started it for.
    pub started_for: String,
}

/// Who has started a pane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    User,
    /// `/new`.
    Agent,
    /// A job or `exec`, which reports its own end.
    Run,
}

impl ServerId {
    pub fn name(&self) -> &str {
        self.host.as_ref().unwrap_or(&self.socket)
    }
}

impl PaneId {
    /// A name or path as people see it: behind that of its host, if it has one.
    pub fn on_host(&self, separator: char, text: &str) -> String {
        self.host.as_ref().map_or(text.to_owned(), |host| format!("{host}{separator}{text}"))
    }

    pub fn server(&self) -> ServerId {
        ServerId { host: self.host.clone(), socket: self.socket.clone() }
    }

    pub fn is_on(&self, server: &ServerId) -> bool {
        self.host == server.host && self.socket == server.socket
    }

    /// Names the pane's session in a button, and in a chat's thread.
    pub fn key(&self) -> String {
        let PaneId { host, socket, server_pid, server_started, number, pid } = self;
        let host = host.as_deref().unwrap_or("");
        tag(&format!("{host} {socket} {server_pid} {server_started} {number} {pid}"))
    }
}

impl Snapshot {
    /// Stands for the pane of an agent that runs outside tmux.
    pub fn detached(program: &str, folder: &str, conversation: &str) -> Snapshot {
        let mut status = Status { folder: folder.to_owned(), ..Status::default() };
        status.facts.current_command = Some(program.to_owned());
        let screen = Screen::decode(b"").expect("within the limits");
        Snapshot {
            pane: PaneId {
                socket: format!("{DETACHED}{}", tag(conversation)),
                ..PaneId::default()
            },
            reading: read(&screen, &Facts::default(), Profiles::built_in()),
            taken: Duration::ZERO,
            clock: 0,
            status,
            capture: String::new(),
            turn: None,
        }
    }

    /// Decoded anew each time: kept for every pane, it would be most of the bridge's data.
    pub fn screen(&self) -> Screen {
        Screen::decode(self.capture.as_bytes()).expect("it has been decoded before")
    }

    /// `None` on a host.
    pub fn local_folder(&self) -> Option<&Path> {
        self.pane.host.is_none().then(|| Path::new(&self.status.folder))
    }

    pub fn is_detached(&self) -> bool {
        self.pane.socket.starts_with(DETACHED)
    }

    /// The rows of the visible pane that a key depends on. Around an input box, all may be moving.
    pub fn guarded_rows(&self) -> Range<usize> {
        let rows = self
            .reading
            .input_box
            .as_ref()
            .map_or(self.prompt_row()..usize::MAX, |input| input.rows.clone());
        rows.start.saturating_sub(self.scrollback())..rows.end.saturating_sub(self.scrollback())
    }

    pub fn program(&self) -> &str {
        let facts = &self.status.facts;
        let headless = facts.title.as_ref().and_then(|title| title.strip_prefix(HEADLESS));
        headless
            .or(self.reading.program.as_deref())
            .or(facts.current_command.as_deref())
            .unwrap_or("")
    }

    pub fn heading(&self) -> String {
        joined([self.program(), &self.status.name, &self.status.folder])
    }

    pub fn topic(&self, masker: &Masker) -> Topic {
        let folder =
            Path::new(&self.status.folder).file_name().unwrap_or_default().to_string_lossy();
        Topic {
            key: self.pane.key(),
            title: masker.mask(&joined([&folder, self.program(), &self.status.name])),
        }
    }

    pub fn notice(&self, question: impl Into<String>, masker: &Masker) -> Card {
        session_notice(self.topic(masker), masker.mask(&self.heading()), question)
    }

    /// The agent's last reply, in paragraphs that a phone can wrap.
    pub fn reply(&self, masker: &Masker) -> String {
        let Some(mut reply) = self.turn.clone() else { return String::new() };
        // The masker knows a wrapped secret by its rows, so they are joined only afterwards.
        reply.text = masker.mask(&reply.text);
        masker.mask(&reply.unwrapped(self.status.facts.cols.unwrap_or(usize::MAX)))
    }

    pub fn mode(&self) -> Option<Mode> {
        self.reading.input_box.as_ref()?.mode
    }

    /// How long ago someone last pressed a key here, in seconds.
    pub fn untouched_for(&self) -> i64 {
        if self.status.typed_at == 0 { i64::MAX } else { self.clock - self.status.typed_at }
    }

    pub fn scrollback(&self) -> usize {
        self.status.facts.scrollback.unwrap_or(0)
    }

    fn prompt_row(&self) -> usize {
        match &self.reading.state {
            State::Prompt(prompt) => prompt.rows.start,
            _ => 0,
        }
    }

    pub fn size(&self) -> (Option<usize>, Option<usize>) {
        (self.status.facts.cols, self.status.facts.rows)
    }

    /// Whether the same words may be a second asking: someone has used the keyboard since
    /// `earlier`, or the prompt stands at another place in the pane's output.
    pub fn may_be_twin_of(&self, earlier: &Snapshot) -> bool {
        let place = |snapshot: &Snapshot| snapshot.status.history + snapshot.prompt_row();
        let has_moved = self.status.facts.alternate_screen != Some(true)
            && self.size() == earlier.size()
            && place(self) + earlier.scrollback() != place(earlier) + self.scrollback();
        has_moved || self.status.typed_at > earlier.status.typed_at
    }
}

fn joined(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
