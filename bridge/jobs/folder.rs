//! A run's supervisor, its caller and the bridge share its state through the run's folder.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rand::distr::{Alphanumeric, SampleString};
use rustix::process::{Pid, Signal, kill_process};

use super::{Progress, Run, RunPlan};

/// How many of the latest runs keep their folder, and so their log.
const KEPT_FOLDERS: usize = 200;
/// Within this many runs, a job's latest run and its latest unraised alarm are kept too.
const MOST_FOLDERS: usize = 1000;

const CALLER_SOCKET: &str = "caller";

pub struct RunFolder {
    pub id: String,
    path: PathBuf,
}

impl RunFolder {
    pub fn at(path: PathBuf) -> Self {
        RunFolder { id: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path }
    }

    pub fn of(state_dir: &Path, id: &str) -> Self {
        RunFolder::at(state_dir.join("runs").join(id))
    }

    /// Gives the folders of all runs, oldest first.
    pub fn all(state_dir: &Path) -> Vec<RunFolder> {
        let entries = fs::read_dir(state_dir.join("runs")).into_iter().flatten().flatten();
        let mut folders: Vec<RunFolder> =
            entries.map(|entry| RunFolder::at(entry.path())).collect();
        folders.sort_by(|a, b| a.id.cmp(&b.id));
        folders
    }

    /// Creates a run's folder. It also prunes old ones, since no bridge may be running to do that.
    pub fn create(state_dir: &Path, now: Timestamp) -> Result<Self> {
        prune(state_dir, now.as_second());
        // Ids sort by age, within a second too.
        let (second, micros) = (now.as_second(), now.subsec_microsecond());
        let salt = Alphanumeric.sample_string(&mut rand::rng(), 4);
        let folder = RunFolder::of(state_dir, &format!("{second}-{micros:06}{salt}"));
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&folder.path);
        created.with_context(|| {
            format!("cannot use the state folder {} (`state_dir`)", state_dir.display())
        })?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("log")
    }

    /// Opens the socket on which `panetap exec` waits for the supervisor.
    pub fn listen(&self) -> Result<UnixListener> {
        self.within(|| UnixListener::bind(CALLER_SOCKET))
    }

    pub fn connect(&self) -> Result<UnixStream> {
        self.within(|| UnixStream::connect(CALLER_SOCKET))
    }

    /// Runs `open` inside the folder, since a socket's whole path may be too long for its address.
    fn within<T>(&self, open: impl FnOnce() -> std::io::Result<T>) -> Result<T> {
        std::env::set_current_dir(&self.path)?;
        let socket = open();
        std::env::set_current_dir("/")?;
        socket.with_context(|| format!("cannot use the socket in {}", self.path.display()))
    }

    pub fn write_plan(&self, plan: &RunPlan) -> Result<()> {
        replace(&self.path.join("plan"), &serde_json::to_vec(plan)?)
    }

    pub fn take_plan(&self) -> Result<RunPlan> {
        let path = self.path.join("plan");
        let plan = fs::read(&path)?;
        fs::remove_file(path)?;
        Ok(serde_json::from_slice(&plan)?)
    }

    /// Saves the run's state. If that fails, as on a full disk, it empties the log and tries again.
    pub fn write(&self, run: &Run) -> Result<()> {
        let write = || replace(&self.path.join("run.json"), &serde_json::to_vec(run)?);
        write().or_else(|_| {
            File::options().write(true).open(self.log())?.set_len(0)?;
            write()
        })
    }

    pub fn write_progress(&self, progress: &Progress) {
        _ = replace(&self.path.join("progress"), &serde_json::to_vec(progress).unwrap_or_default());
    }

    pub fn progress(&self) -> Option<Progress> {
        serde_json::from_slice(&fs::read(self.path.join("progress")).ok()?).ok()
    }

    /// Reads the progress file and deletes it, since the reply in it has not been masked.
    pub fn take_progress(&self) -> Option<Progress> {
        let progress = self.progress();
        _ = fs::remove_file(self.path.join("progress"));
        progress
    }

    /// Gives `None` until the supervisor has started.
    pub fn read(&self, now: i64) -> Option<Run> {
        let read =
            || serde_json::from_slice::<Run>(&fs::read(self.path.join("run.json")).ok()?).ok();
        let run = read()?;
        if run.end.is_some() || self.is_alive() {
            return Some(run);
        }
        // The run may have ended between the first read and the test of the lock.
        Some(read()?.lost(now))
    }

    /// The supervisor holds this lock for as long as it lives. Unlike a pid, a lock is never
    /// reused.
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

    /// Records that the bridge has stored the run's end, and raised any alarm.
    pub fn mark_reported(&self) {
        _ = create_private(&self.path.join("reported"));
    }

    pub fn has_been_reported(&self) -> bool {
        self.path.join("reported").exists()
    }

    pub fn ask_to_stop(&self) -> Result<()> {
        replace(&self.path.join("stop"), b"")
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.path.join("stop").exists()
    }
}

/// Keeps the latest runs, and for each job its latest run and its latest unraised alarm.
fn prune(state_dir: &Path, now: i64) {
    let mut jobs = HashSet::new();
    let mut alarms = HashSet::new();
    let folders = Some(RunFolder::all(state_dir)).filter(|folders| folders.len() >= KEPT_FOLDERS);
    for (folder, age) in folders.into_iter().flatten().rev().zip(1..) {
        let is_needed = folder.read(now).is_some_and(|run| {
            let is_owed = run.is_reported()
                && !folder.has_been_reported()
                && alarms.insert(run.job().to_owned());
            (jobs.insert(run.job().to_owned()) || is_owed) && age < MOST_FOLDERS
        });
        if age >= KEPT_FOLDERS && !is_needed && !folder.is_alive() {
            _ = fs::remove_dir_all(&folder.path);
        }
    }
}

pub(super) fn create_private(path: &Path) -> std::io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Replaces the file in one step. A reader sees the old content or the new, never a part.
pub(super) fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let next = path.with_extension("next");
    let written = create_private(&next).and_then(|mut file| file.write_all(content));
    written
        .and_then(|()| fs::rename(&next, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::{Cause, End};

    #[test]
    fn runs_of_one_second_keep_their_order() {
        let state = tempfile::tempdir().unwrap();
        let create = |micros: i64| {
            let now = Timestamp::from_microsecond(1_800_000_000_000_000 + micros).unwrap();
            RunFolder::create(state.path(), now).unwrap().id
        };
        let created = [0, 9, 10, 800, 70_000, 999_999, 1_000_000].map(create);
        let found: Vec<String> = RunFolder::all(state.path()).into_iter().map(|f| f.id).collect();
        assert_eq!(found, created);
    }

    #[test]
    fn a_busy_job_does_not_push_out_an_alarm_or_another_jobs_last_log() {
        let state = tempfile::tempdir().unwrap();
        let first =
            [("backup", Cause::Failed), ("backup", Cause::Succeeded), ("ping", Cause::Succeeded)];
        let runs = first.into_iter().chain([("ping", Cause::Succeeded); KEPT_FOLDERS]);
        for ((name, cause), at) in runs.zip(1000..) {
            let run = Run {
                name: name.into(),
                end: Some(End { at, status: 0, cause }),
                ..Run::default()
            };
            RunFolder::create(state.path(), Timestamp::from_second(at).unwrap())
                .unwrap()
                .write(&run)
                .unwrap();
        }
        let kept: Vec<String> =
            RunFolder::all(state.path()).iter().map(|folder| folder.id[..4].to_owned()).collect();
        assert_eq!(
            (kept.len(), &kept[..3]),
            (202, &["1000", "1001", "1003"].map(String::from)[..])
        );
    }
}
