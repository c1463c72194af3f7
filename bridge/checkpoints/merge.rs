//! This module undoes a change to one file, and keeps what has been done to it since.

use anyhow::Result;
use rust_i18n::t;

use super::CheckpointRepo;
use super::patch::{Hunk, Version};

/// The lines that conflict, where there are any to show.
pub(super) struct Clash(pub String);

impl CheckpointRepo {
    /// Gives the file as it is `now`, without the step from `wanted` to `base`. Paths play no part.
    pub(super) fn merge(
        &self,
        base: Option<&Version>,
        now: Option<&Version>,
        wanted: Option<&Version>,
    ) -> Result<Result<Option<Version>, Clash>> {
        let [base_is, now_is, wanted_is] =
            [base, now, wanted].map(|file| file.map(|file| (&file.mode, &file.blob)));
        if let Some(plain) = one_sided(base_is, now_is, wanted_is) {
            return Ok(Ok(if plain == now_is { now } else { wanted }.cloned()));
        }
        let [Some(base), Some(now), Some(wanted)] =
            [base, now, wanted].map(|file| file.filter(|file| file.is_file()))
        else {
            return Ok(Err(Clash(String::new())));
        };
        let mode = one_sided(&base.mode, &now.mode, &wanted.mode).unwrap_or(&now.mode).clone();
        let blob = match one_sided(&base.blob, &now.blob, &wanted.blob) {
            Some(blob) => Ok(blob.clone()),
            None => self.merge_lines([now, base, wanted])?,
        };
        Ok(blob.map(|blob| Some(Version { mode, blob, path: now.path.clone() })))
    }

    /// Gives `new` with one hunk as it was in `old`.
    pub(super) fn without_hunk(
        &self,
        old: &Version,
        new: &Version,
        hunk: &Hunk,
    ) -> Result<Version> {
        let contents = [self.read(&old.blob)?, self.read(&new.blob)?];
        let [old_lines, mut lines] = contents
            .each_ref()
            .map(|content| content.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
        lines.splice(hunk.new.clone(), old_lines[hunk.old.clone()].iter().copied());
        Ok(Version { blob: self.add(lines.concat())?, ..new.clone() })
    }

    fn merge_lines(&self, versions: [&Version; 3]) -> Result<Result<String, Clash>> {
        let (git, folder) = self.scratch()?;
        let paths = ["now", "base", "wanted"]
            .map(|name| folder.path().join(name).to_string_lossy().into_owned());
        for (path, version) in paths.iter().zip(versions) {
            std::fs::write(path, self.read(&version.blob)?)?;
        }
        let (now, wanted) = (t!("undo.side_now"), t!("undo.side_wanted"));
        let flags = [
            "-c",
            "merge.conflictStyle=merge",
            "merge-file",
            "-p",
            "-L",
            &now,
            "-L",
            "",
            "-L",
            &wanted,
        ];
        let (status, merged, _) =
            git.attempt(&[&flags[..], &paths.each_ref().map(String::as_str)].concat(), Vec::new())?;
        if status == Some(0) {
            return self.add(merged).map(Ok);
        }
        let mut is_within = false;
        let clashing = |line: &&str| {
            let shows = is_within || line.starts_with("<<<<<<< ");
            is_within = shows && !line.starts_with(">>>>>>> ");
            shows
        };
        let merged = String::from_utf8_lossy(&merged);
        let lines: Vec<&str> = merged.lines().filter(clashing).collect();
        Ok(Err(Clash(lines.join("\n"))))
    }
}

/// Merges whole values. Gives `None` if each side has made a change of its own.
fn one_sided<T: PartialEq>(base: T, now: T, wanted: T) -> Option<T> {
    if now == base { Some(wanted) } else { (wanted == base || wanted == now).then_some(now) }
}
