//! This module parses git's diffs.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::MAX_FILE_BYTES;
use super::git::Git;

/// These flags make git print a record for each file, then its line counts, and with `-p` the
/// patch.
pub(super) const FORMAT: [&str; 4] = ["-z", "--raw", "--numstat", "--no-abbrev"];
const ABSENT: &str = "000000";
pub(super) const EXECUTABLE: &str = "100755";
pub(super) const LINK: &str = "120000";

/// A file as one tree has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub path: String,
    pub(super) mode: String,
    pub(super) blob: String,
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// How many lines were added, and how many removed. A binary file has none.
    pub lines: Option<(usize, usize)>,
    /// This file's part of the patch.
    pub text: Vec<u8>,
    /// True if no tool call of the agent is known to have made the change, or if the file may be
    /// the only copy of something.
    pub is_apart: bool,
}

pub struct Hunk {
    /// The hunk's lines in the old file, counted from 0, as are those in `new`.
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The hunk's place among the lines of the change's text.
    pub rows: Range<usize>,
}

impl Version {
    pub(super) fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

impl Change {
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |version| &version.path)
    }

    /// Gives whether the file is new, deleted or renamed.
    pub(super) fn is_at_new_path(&self) -> bool {
        self.old.as_ref().map(|old| &old.path) != self.new.as_ref().map(|new| &new.path)
    }

    pub fn has_new_mode(&self) -> bool {
        self.old.as_ref().zip(self.new.as_ref()).is_some_and(|(old, new)| old.mode != new.mode)
    }

    /// Gives whether a hunk of this change can be undone by itself.
    pub fn is_edit(&self) -> bool {
        [&self.old, &self.new].iter().all(|version| version.as_ref().is_some_and(Version::is_file))
    }

    pub fn hunks(&self) -> Vec<Hunk> {
        static HEADER: Lazy<Regex> = Lazy::new(|| {
            Regex::new(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@").expect("a valid pattern")
        });
        let mut hunks: Vec<Hunk> = Vec::new();
        for (row, line) in self.text.split_inclusive(|byte| *byte == b'\n').enumerate() {
            if let Some(header) = HEADER.captures(line) {
                let number = |index| {
                    str::from_utf8(header.get(index)?.as_bytes()).ok()?.parse::<usize>().ok()
                };
                let range = |index| {
                    let first = number(index).unwrap_or(0);
                    let count = number(index + 1).unwrap_or(1);
                    // An empty range names the line before it.
                    let start = if count == 0 { first } else { first.saturating_sub(1) };
                    start..start + count
                };
                hunks.push(Hunk { old: range(1), new: range(3), rows: row + 1..row + 1 });
            } else if let Some(hunk) =
                hunks.last_mut().filter(|hunk| hunk.rows.end == row && !line.starts_with(b"diff "))
            {
                hunk.rows.end += 1;
            }
        }
        hunks
    }
}

pub(super) fn parse(output: &[u8]) -> Result<Vec<Change>> {
    let mut rest = output;
    let mut changes = Vec::new();
    while rest.starts_with(b":") {
        let record = take(&mut rest);
        let [old_mode, new_mode, old_blob, new_blob, status] = record[1..]
            .split(' ')
            .collect::<Vec<_>>()
            .try_into()
            .ok()
            .context("git's diff is malformed")?;
        let old_path = take(&mut rest);
        let new_path =
            if status.starts_with(['R', 'C']) { take(&mut rest) } else { old_path.clone() };
        let version = |path, mode: &str, blob: &str| {
            (mode != ABSENT).then(|| Version { path, mode: mode.into(), blob: blob.into() })
        };
        changes.push(Change {
            old: version(old_path, old_mode, old_blob),
            new: version(new_path, new_mode, new_blob),
            ..Change::default()
        });
    }
    for change in &mut changes {
        let record = take(&mut rest);
        let [added, removed, path] = record
            .splitn(3, '\t')
            .collect::<Vec<_>>()
            .try_into()
            .ok()
            .context("git's counts are malformed")?;
        change.lines = added.parse().ok().zip(removed.parse().ok());
        if path.is_empty() {
            _ = [take(&mut rest), take(&mut rest)];
        }
    }
    // A file that has become a link has two parts, under the same header.
    let mut parts = changes.iter_mut();
    let mut header = &b""[..];
    let mut part = None;
    for line in rest.strip_prefix(b"\0").unwrap_or(rest).split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(b"diff --git ") && line != header {
            header = line;
            part = parts.next();
        }
        part.iter_mut().for_each(|change| change.text.extend(line));
    }
    Ok(changes)
}

fn take(rest: &mut &[u8]) -> String {
    let end = rest.iter().position(|byte| *byte == 0).unwrap_or(rest.len());
    let record = String::from_utf8_lossy(&rest[..end]).into_owned();
    *rest = rest.get(end + 1..).unwrap_or_default();
    record
}

/// Gives all changes since a commit, new files included. It works on a copy of the index.
pub fn since_commit(checkout_root: &Path, commit: &str) -> Result<Vec<Change>> {
    let git = Git::at(checkout_root);
    let scratch = tempfile::tempdir()?;
    let own = checkout_root.join(git.line(&["rev-parse", "--git-path", "index"])?);
    let copy = scratch.path().join("index");
    if let Ok(written) = own.metadata().and_then(|data| data.modified()) {
        std::fs::copy(own, &copy)?;
        // Git trusts the times of only those files that are older than the index.
        std::fs::File::open(&copy)?.set_modified(written)?;
    }
    let git = git.with("GIT_INDEX_FILE", copy);
    git.attempt(&["add", "--intent-to-add", "--ignore-errors", "."], Vec::new())?;
    let head = git
        .line(&["rev-parse", "--verify", commit])
        .or_else(|_| git.line(&["hash-object", "-t", "tree", "--stdin"]))?;
    let limit = format!("core.bigFileThreshold={MAX_FILE_BYTES}");
    let diff = [
        "-c",
        &limit,
        "-c",
        "diff.autoRefreshIndex=true",
        "diff",
        "-M",
        "-U3",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--submodule=short",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ];
    parse(&git.run(&[&diff[..], &FORMAT, &[&head, "--"]].concat())?)
}
