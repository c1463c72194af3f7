//! The commands for notes and memory.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NotesCommand {
    /// What was typed after `/notes`: words to search for, or a path and perhaps text to add.
    Typed(String),
    /// Acts on the note with this id.
    On(String, NoteVerb),
    /// What was typed after `/memory`.
    Memory(String),
    /// Remembers a line about the user.
    Remember(String),
    /// Forgets the line with this [`crate::tag`].
    Forget { note: String, line: String },
}

/// `over` is the version that the person has seen. A note that has changed since is left as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoteVerb {
    /// Shows this version, or the latest.
    Show(Option<i64>),
    Add(String),
    Replace {
        over: i64,
        text: String,
    },
    /// Lists the earlier versions, from this one down.
    Versions(Option<i64>),
    Restore {
        over: i64,
        version: i64,
    },
    AskToDelete,
    /// Only the card that asks has this.
    Delete {
        over: i64,
    },
}

impl NotesCommand {
    /// `of` is what a button's action has after its `>`.
    pub(super) fn parse(name: &str, of: Option<String>, argument: String) -> Option<Self> {
        let id = match (name, of) {
            ("notes", None) => return Some(NotesCommand::Typed(argument)),
            (_, None) => return Some(NotesCommand::Memory(argument)),
            ("notes", Some(id)) => id,
            (_, Some(of)) if of == "add" => return Some(NotesCommand::Remember(argument)),
            (_, Some(note)) => return Some(NotesCommand::Forget { note, line: argument }),
        };
        let mut words = argument.split_whitespace();
        let verb = words.next().unwrap_or("show");
        let mut number = || words.next()?.parse().ok();
        let verb = match verb {
            "show" => NoteVerb::Show(number()),
            "add" => NoteVerb::Add(String::new()),
            "replace" => NoteVerb::Replace { over: number()?, text: String::new() },
            "versions" => NoteVerb::Versions(number()),
            "restore" => NoteVerb::Restore { over: number()?, version: number()? },
            "delete" => NoteVerb::AskToDelete,
            _ => return None,
        };
        Some(NotesCommand::On(id, verb))
    }

    /// Gives the text that a person has written, if the command has any.
    pub(super) fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            NotesCommand::Typed(text)
            | NotesCommand::Memory(text)
            | NotesCommand::Remember(text)
            | NotesCommand::On(_, NoteVerb::Add(text) | NoteVerb::Replace { text, .. }) => {
                Some(text)
            }
            NotesCommand::On(..) | NotesCommand::Forget { .. } => None,
        }
    }
}

impl fmt::Display for NotesCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use NoteVerb::*;
        use NotesCommand::*;
        match self {
            Typed(text) => write!(f, "notes {text}"),
            Memory(text) => write!(f, "memory {text}"),
            Remember(_) => write!(f, "memory>add"),
            Forget { note, line } => write!(f, "memory>{note} {line}"),
            On(id, Show(None)) => write!(f, "notes>{id}"),
            On(id, Show(Some(version))) => write!(f, "notes>{id} show {version}"),
            On(id, Add(_)) => write!(f, "notes>{id} add"),
            On(id, Replace { over, .. }) => write!(f, "notes>{id} replace {over}"),
            On(id, Versions(None)) => write!(f, "notes>{id} versions"),
            On(id, Versions(Some(from))) => write!(f, "notes>{id} versions {from}"),
            On(id, Restore { over, version }) => write!(f, "notes>{id} restore {over} {version}"),
            On(id, AskToDelete | Delete { .. }) => write!(f, "notes>{id} delete"),
        }
    }
}
