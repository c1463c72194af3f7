//! Keeps a run of `exec --no-overlap` from starting while another of its job is going.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use engine::tag;

use super::RunFolder;
use super::folder::create_private;

/// While this is held, no other caller can claim the job.
pub struct Claim(#[expect(dead_code, reason = "closing the file ends its lock")] Option<File>);

/// Gives `None` if the job is running. The lock decides between two callers that start together.
/// The folders show a run whose caller has been killed, or that was started in another way.
pub fn claim(state_dir: &Path, job: &str, now: i64) -> Option<Claim> {
    let folder = state_dir.join("locks");
    _ = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    // A state folder that cannot be written must not keep the job from running.
    let lock = create_private(&folder.join(tag(job))).ok();
    let is_locked =
        lock.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
    let is_going = |folder: &RunFolder| {
        folder.is_alive()
            && folder.read(now).is_some_and(|run| run.end.is_none() && run.job() == job)
    };
    (!is_locked && !RunFolder::all(state_dir).iter().any(is_going)).then_some(Claim(lock))
}
