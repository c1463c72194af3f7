//! A run, and the folder through which its supervisor, its caller and the bridge share it.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rand::distr::{Alphanumeric, SampleString};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

/// How many runs keep their folder, and so their log.
const KEPT_FOLDERS: usize = 200;

/// What to run. It holds the caller's environment, and is deleted as soon as it has been read.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub command: Vec<OsString>,
    pub dir: OsString,
    pub env: Vec<(OsString, OsString)>,
    /// In seconds, as are all times here.
    pub deadline: Option<i64>,
    pub stall: Option<i64>,
    pub report_success: bool,
}

/// What the supervisor says of its run. Its text is masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: String,
    pub name: String,
    pub started_at: i64,
    pub report_success: bool,
    /// The supervisor's.
    pub pid: i32,
    /// The time of the last output before the latest stall.
    pub stalled_at: Option<i64>,
    /// The end of the output, at a stall or at the end. For an agent, its last reply.
    pub output: String,
    pub end: Option<End>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: i64,
    pub status: u8,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Succeeded,
    Failed,
    /// An agent's turn has ended.
    Replied,
    /// It ended in a usage limit or an API error.
    AgentError,
    /// The agent left before its turn was over.
    AgentExited,
    Deadline,
    /// The deadline came while it waited for an answer.
    Unanswered,
    /// A person stopped it.
    Stopped,
    /// Its supervisor was killed, or the machine went down.
    Lost,
}

impl Run {
    /// Its supervisor is gone. Unless it had ended, nobody knows how it did.
    pub fn lost(self, now: i64) -> Run {
        Run { end: self.end.or(Some(End { at: now, status: LOST, cause: Cause::Lost })), ..self }
    }
}

pub struct Folder {
    pub id: String,
    path: PathBuf,
}

impl Folder {
    pub fn at(path: PathBuf) -> Self {
        Folder { id: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path }
    }

    pub fn of(state_dir: &Path, id: &str) -> Self {
        Folder::at(state_dir.join("runs").join(id))
    }

    /// Oldest first.
    pub fn all(state_dir: &Path) -> Vec<Folder> {
        let entries = fs::read_dir(state_dir.join("runs")).into_iter().flatten().flatten();
        let mut folders: Vec<Folder> = entries.map(|entry| Folder::at(entry.path())).collect();
        folders.sort_by(|a, b| a.id.cmp(&b.id));
        folders
    }

    /// Makes room for it too, since no bridge may be running to do that.
    pub fn create(state_dir: &Path, now: i64) -> Result<Self> {
        let older = Folder::all(state_dir).into_iter().rev().skip(KEPT_FOLDERS - 1);
        older.filter(|folder| !folder.is_alive()).for_each(|folder| folder.remove());
        let folder = Folder::of(
            state_dir,
            &format!("{now}-{}", Alphanumeric.sample_string(&mut rand::rng(), 6)),
        );
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&folder.path);
        created.with_context(|| {
            format!("cannot use the state folder {} (`state_dir`)", state_dir.display())
        })?;
        Ok(folder)
    }

    pub fn remove(&self) {
        _ = fs::remove_dir_all(&self.path);
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("log")
    }

    /// The pipe through which `panetap exec` gets the output.
    pub fn output_pipe(&self) -> PathBuf {
        self.path.join("output")
    }

    pub fn write_plan(&self, plan: &Plan) -> Result<()> {
        replace(&self.path.join("plan"), &serde_json::to_vec(plan)?)
    }

    pub fn take_plan(&self) -> Result<Plan> {
        let path = self.path.join("plan");
        let plan = fs::read(&path)?;
        fs::remove_file(path)?;
        Ok(serde_json::from_slice(&plan)?)
    }

    pub fn write(&self, run: &Run) -> Result<()> {
        replace(&self.path.join("run.json"), &serde_json::to_vec(run)?)
    }

    /// `None` until the supervisor has started.
    pub fn read(&self, now: i64) -> Option<Run> {
        let read =
            || serde_json::from_slice::<Run>(&fs::read(self.path.join("run.json")).ok()?).ok();
        let run = read()?;
        if run.end.is_some() || self.is_alive() {
            return Some(run);
        }
        // It may have ended between those two looks.
        Some(read()?.lost(now))
    }

    /// The supervisor holds this for as long as it lives. Unlike a pid, a lock is never reused.
    pub fn lock(&self) -> Result<File> {
        let file = create_private(&self.path.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    pub fn is_alive(&self) -> bool {
        File::open(self.path.join("lock")).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub fn signal(&self, run: &Run, signal: Signal) {
        if let Some(pid) = Pid::from_raw(run.pid).filter(|_| self.is_alive()) {
            _ = kill_process(pid, signal);
        }
    }

    pub fn ask_to_stop(&self) -> Result<()> {
        replace(&self.path.join("stop"), b"")
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.path.join("stop").exists()
    }
}

/// The status of a run whose own is not known.
pub const LOST: u8 = 125;

pub(super) fn create_private(path: &Path) -> std::io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// A reader sees the old content or the new, never a part.
pub(super) fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let next = path.with_extension("next");
    let written = create_private(&next).and_then(|mut file| file.write_all(content));
    written
        .and_then(|()| fs::rename(&next, path))
        .with_context(|| format!("cannot write {}", path.display()))
}
