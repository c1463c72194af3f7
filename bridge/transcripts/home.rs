//! An agent's home is the folder in which it keeps its transcripts.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{changed_at, claude, codex, gemini, opencode};

/// An agent whose transcripts can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Program {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    pub program: Program,
    pub path: PathBuf,
    /// The value of the program's variable, if that has moved the home from its usual place.
    pub moved_to: Option<PathBuf>,
}

/// A conversation that an agent has stored.
#[derive(Clone, Debug)]
pub struct Stored {
    pub id: String,
    pub file: PathBuf,
    /// The folder in which the conversation began.
    pub folder: PathBuf,
    pub changed_at: i64,
    /// The agent can open it again.
    pub can_resume: bool,
}

impl Program {
    pub const ALL: [Program; 4] =
        [Program::Claude, Program::Codex, Program::Gemini, Program::Opencode];

    /// Gives the program that has the built-in profile of this name.
    pub fn of_profile(name: &str) -> Option<Program> {
        let first_word = name.split(' ').next()?.to_lowercase();
        Program::ALL.into_iter().find(|program| program.command() == first_word)
    }

    pub fn command(self) -> &'static str {
        match self {
            Program::Claude => "claude",
            Program::Codex => "codex",
            Program::Gemini => "gemini",
            Program::Opencode => "opencode",
        }
    }

    /// Gives whether a word of a command line names the program, as `/usr/bin/codex.js` does.
    pub fn is_named_by(self, word: &str) -> bool {
        crate::processes::names(word, self.command())
    }

    /// Gives the argument that stands before the id of a conversation to resume.
    pub fn resume_argument(self) -> &'static str {
        match self {
            Program::Claude | Program::Gemini => "--resume",
            Program::Codex => "resume",
            Program::Opencode => "--session",
        }
    }

    /// Gives the environment variable that moves the program's home.
    pub fn variable(self) -> &'static str {
        match self {
            Program::Claude => "CLAUDE_CONFIG_DIR",
            Program::Codex => "CODEX_HOME",
            Program::Gemini => "GEMINI_CLI_HOME",
            Program::Opencode => "XDG_DATA_HOME",
        }
    }
}

impl Home {
    /// Gives the home that the program has with this environment.
    pub fn of(program: Program, variable: impl Fn(&str) -> Option<OsString>) -> Option<Home> {
        let (usual, within) = match program {
            Program::Claude => (".claude", None),
            Program::Codex => (".codex", None),
            Program::Gemini => ("", Some(".gemini")),
            Program::Opencode => (".local/share", Some("opencode")),
        };
        let path_in = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let moved_to = path_in(program.variable());
        let mut path = moved_to.clone().or_else(|| Some(path_in("HOME")?.join(usual)))?;
        path.extend(within);
        Some(Home { program, path, moved_to })
    }

    /// Lists the latest conversations of one folder, or of all, the newest first. An error means
    /// that the agent's database has another format.
    pub fn list(&self, folder: Option<&Path>, limit: usize) -> Result<Vec<Stored>> {
        let name = folder.map(Path::to_string_lossy);
        let mut found = match self.program {
            Program::Claude => {
                let files = newest(claude::files(&self.path), |file| file, limit);
                files.into_iter().filter_map(claude::stored).collect()
            }
            Program::Codex => codex::list(&self.path, name.as_deref(), limit)?,
            Program::Gemini => {
                let files = gemini::files(&self.path, name.as_deref());
                newest(files, |(file, _)| file, limit)
                    .into_iter()
                    .filter_map(gemini::stored)
                    .collect()
            }
            Program::Opencode => opencode::list(&self.path, name.as_deref(), limit)?,
        };
        found.retain(|own: &Stored| folder.is_none_or(|folder| own.folder == folder));
        found.sort_by_key(|own| Reverse(own.changed_at));
        Ok(found)
    }
}

fn newest<T>(mut all: Vec<T>, file_of: impl Fn(&T) -> &PathBuf, limit: usize) -> Vec<T> {
    all.sort_by_cached_key(|own| Reverse(changed_at(file_of(own))));
    all.truncate(limit);
    all
}
