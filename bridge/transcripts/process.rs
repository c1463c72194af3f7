//! Finds an agent's process, whose environment says where its home is.

use std::path::PathBuf;

use super::claude::ProcessFile;
use super::{Home, Program};
use crate::processes;

#[derive(Clone, Debug)]
pub struct AgentProcess {
    pub pid: u32,
    pub home: Home,
    pub folder: PathBuf,
    pub started_at: i64,
}

impl AgentProcess {
    /// Finds the agent that is this process, or runs below it.
    pub fn under(leader: u32, program: Program) -> Option<Self> {
        let pids = [leader].into_iter().chain(processes::descendants(leader));
        let mut found = pids.filter_map(|pid| AgentProcess::of(pid, program));
        let first = found.next()?;
        if program == Program::Claude {
            return Some(first);
        }
        // A wrapper may have the agent's name, and set the agent's home for its child alone.
        let group = processes::group(first.pid);
        Some(found.rfind(|own| processes::group(own.pid) == group).unwrap_or(first))
    }

    /// Finds every process of this agent that this user may look at.
    pub fn all(program: Program) -> Vec<Self> {
        processes::all().into_iter().filter_map(|pid| AgentProcess::of(pid, program)).collect()
    }

    /// Claude Code goes by many names, and is known by the file that it keeps about itself.
    pub fn of(pid: u32, program: Program) -> Option<Self> {
        let details = processes::details(pid)?;
        // Codex's daemon belongs to no pane.
        let is_named = details.is_named(program.command()) && !details.is_shared_daemon();
        if !is_named && program != Program::Claude {
            return None;
        }
        let home = Home::of(program, |name| processes::variable(pid, name))?;
        let process = AgentProcess {
            pid,
            home,
            folder: details.folder,
            started_at: processes::started_at(pid)?,
        };
        (program != Program::Claude || process.claude_file().is_some()).then_some(process)
    }

    /// Gives whether the process was started with this argument.
    pub fn is_given(&self, argument: &str) -> bool {
        processes::details(self.pid)
            .is_some_and(|own| own.arguments.iter().any(|word| word == argument))
    }

    pub fn claude_file(&self) -> Option<ProcessFile> {
        ProcessFile::read(&self.home.path, self.pid, self.started_at)
    }
}
