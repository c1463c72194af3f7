//! These commands come from the buttons of a diff and of an undo.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A command about a turn's changes. A turn goes by its id, and a pager by its card's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Review {
    Open(String),
    Page {
        pager: String,
        page: usize,
    },
    Note {
        pager: String,
        page: usize,
        text: String,
    },
    /// Shows the preview of an undo.
    Undo {
        turn: String,
        part: Part,
    },
    /// Carries out an undo. It is a choice on the preview, and cannot be typed.
    Confirm(Undo),
}

/// The undo that a preview has shown. It is valid only while the files are as they were then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    pub turn: String,
    pub part: Part,
    pub seal: String,
}

/// The changes to undo. A file is an index into the turn's changes, and a hunk is an index into
/// that file's hunks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    /// All that the agent has changed.
    AgentChanges,
    /// All that the agent has changed, and also the changes that are listed separately.
    AllChanges,
    File(usize),
    Hunk(usize, usize),
}

impl Review {
    pub(super) fn parse(name: &str, of: String, argument: &str) -> Option<Review> {
        let (first, rest) = argument.split_once(' ').unwrap_or((argument, ""));
        Some(match (name, first.parse().ok(), rest.parse().ok()) {
            ("revertall", ..) => Review::Undo { turn: of, part: Part::AllChanges },
            ("review", ..) => Review::Open(of),
            ("page", Some(page), _) => Review::Page { pager: of, page },
            ("note", Some(page), _) => Review::Note { pager: of, page, text: rest.to_owned() },
            ("revert", Some(file), Some(hunk)) => {
                Review::Undo { turn: of, part: Part::Hunk(file, hunk) }
            }
            ("revert", file, _) => {
                Review::Undo { turn: of, part: file.map_or(Part::AgentChanges, Part::File) }
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Review::Open(turn) => write!(f, "review>{turn}"),
            Review::Page { pager, page } => write!(f, "page>{pager} {page}"),
            Review::Note { pager, page, .. } => write!(f, "note>{pager} {page}"),
            Review::Undo { turn, part: Part::AgentChanges } => write!(f, "revert>{turn}"),
            Review::Undo { turn, part: Part::AllChanges } => write!(f, "revertall>{turn}"),
            Review::Undo { turn, part: Part::File(file) } => write!(f, "revert>{turn} {file}"),
            Review::Undo { turn, part: Part::Hunk(file, hunk) } => {
                write!(f, "revert>{turn} {file} {hunk}")
            }
            Review::Confirm(_) => write!(f, "confirm"),
        }
    }
}
