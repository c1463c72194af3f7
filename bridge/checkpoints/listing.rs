//! This module lists a checkout's files by the ignore rules of its own repository. It only reads.

use std::path::Path;

use anyhow::Result;

use super::git::{Git, records};

#[derive(Default)]
pub(super) struct FileListing {
    /// The files that are tracked or not ignored. Some may be gone, and a nested repository is one
    /// entry.
    pub files: Vec<String>,
    /// The ignored paths. A folder that is ignored as a whole is one entry.
    pub ignored: Vec<String>,
}

pub(super) fn list(git: &Git) -> Result<FileListing> {
    let (files, ignored) = side_by_side(
        || git.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
        || ignored(git),
    );
    let mut files = records(&files?);
    files.iter_mut().for_each(drop_slash);
    Ok(FileListing { files, ignored: ignored? })
}

pub(super) fn ignored(git: &Git) -> Result<Vec<String>> {
    let all = records(&git.run(&[
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ])?);
    // A folder that only happens to hold nothing but ignored files is listed too, ahead of what is
    // in it.
    let is_ignored = |(index, path): &(usize, &String)| {
        !path.ends_with('/') || all.get(index + 1).is_none_or(|next| !next.starts_with(*path))
    };
    let mut ignored: Vec<String> =
        all.iter().enumerate().filter(is_ignored).map(|(_, path)| path.clone()).collect();
    ignored.iter_mut().for_each(drop_slash);
    Ok(ignored)
}

/// Gives the submodules' paths. Git does not look into the folder of one that is not checked out.
pub(super) fn submodules(git: &Git) -> Result<Vec<String>> {
    let path = |entry: &String| Some(entry.strip_prefix("160000 ")?.split_once('\t')?.1.to_owned());
    Ok(records(&git.run(&["ls-files", "-z", "--stage"])?).iter().filter_map(path).collect())
}

pub(super) fn has_entries(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

pub(super) fn side_by_side<A: Send, B>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let one = scope.spawn(one);
        let other = other();
        (one.join().expect("it does not panic"), other)
    })
}

fn drop_slash(path: &mut String) {
    path.truncate(path.trim_end_matches('/').len());
}
