//! Git knows only whether a file is executable, so the checkpoint repository notes each file's
//! permissions itself.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::CheckpointRepo;

/// The file of notes. Each time that a file is read, the file and each folder above it get a line
/// of JSON with their path and mode.
const FILE: &str = "modes";

pub(super) type Modes = HashMap<PathBuf, u32>;

impl CheckpointRepo {
    /// Gives the length of the notes, which marks this moment in them.
    pub(super) fn note_permissions<'a>(&self, files: impl Iterator<Item = &'a str>) -> Result<u64> {
        let paths: BTreeSet<&Path> = files.flat_map(|file| Path::new(file).ancestors()).collect();
        let line = |path: &Path| {
            let mode = self.checkout_root().join(path).symlink_metadata().ok()?.mode() & 0o777;
            Some(format!("{}\n", serde_json::json!((path, mode))))
        };
        let mut notes =
            File::options().create(true).append(true).mode(0o600).open(self.path.join(FILE))?;
        let length = notes.metadata()?.len();
        let lines: String = paths.into_iter().filter_map(line).collect();
        // Half a line would spoil the next.
        notes.write_all(lines.as_bytes()).inspect_err(|_| _ = notes.set_len(length))?;
        Ok(notes.metadata()?.len())
    }

    /// Gives the modes at a moment that [`CheckpointRepo::note_permissions`] has given, or else as
    /// last seen.
    pub(super) fn modes(&self, moment: Option<u64>) -> Modes {
        let notes = std::fs::read(self.path.join(FILE)).unwrap_or_default();
        parse(&notes[..moment.map_or(notes.len(), |length| notes.len().min(length as usize))])
    }

    /// Gives each file whose mode has changed between two moments, with its mode at both.
    pub(super) fn changed_modes(&self, from: u64, to: u64) -> HashMap<PathBuf, (u32, u32)> {
        let notes = if from < to {
            std::fs::read(self.path.join(FILE)).unwrap_or_default()
        } else {
            Vec::new()
        };
        let Some(between) = notes.get(from as usize..to as usize) else { return HashMap::new() };
        // The earlier notes have every file of the checkout, and only a few of them are parsed.
        let path_of = |line: &'_ [u8]| {
            line.iter().rposition(|byte| *byte == b',').map(|end| line[..end].to_vec())
        };
        let paths: BTreeSet<Vec<u8>> =
            between.split(|byte| *byte == b'\n').filter_map(path_of).collect();
        let lines = notes[..from as usize].split_inclusive(|byte| *byte == b'\n');
        let lines = lines.filter(|line| path_of(line).is_some_and(|path| paths.contains(&path)));
        let earlier = parse(&lines.collect::<Vec<_>>().concat());
        let both = parse(between)
            .into_iter()
            .filter_map(|(path, new)| Some((*earlier.get(&path)?, new)).map(|modes| (path, modes)));
        both.filter(|(path, (old, new))| old != new && self.checkout_root().join(path).is_file())
            .collect()
    }
}

fn parse(notes: &[u8]) -> Modes {
    notes
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}
