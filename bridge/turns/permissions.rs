//! Git knows only whether a file is executable. A key that comes back must not be for all to read.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Vault;

/// A line for each time that a file or its folder was read: its path and its mode, as JSON.
const FILE: &str = "modes";
const OTHERS_READ: u32 = 0o044;

/// The modes of the files and folders that not everyone may read.
pub(super) type PrivateModes = HashMap<PathBuf, u32>;

impl Vault {
    /// Gives the length of the notes, which marks this moment in them.
    pub(super) fn note_permissions<'a>(&self, files: impl Iterator<Item = &'a str>) -> Result<u64> {
        let paths: BTreeSet<&Path> = files.flat_map(|file| Path::new(file).ancestors()).collect();
        let line = |path: &Path| {
            let mode = self.top().join(path).symlink_metadata().ok()?.mode() & 0o777;
            Some(format!("{}\n", serde_json::json!((path, mode))))
        };
        let mut notes =
            File::options().create(true).append(true).mode(0o600).open(self.path.join(FILE))?;
        notes.write_all(paths.into_iter().filter_map(line).collect::<String>().as_bytes())?;
        Ok(notes.metadata()?.len())
    }

    /// At a moment that [`Vault::note_permissions`] has given, or else as last seen.
    pub(super) fn private_modes(&self, moment: Option<u64>) -> PrivateModes {
        let mut notes = std::fs::read(self.path.join(FILE)).unwrap_or_default();
        notes.truncate(moment.map_or(usize::MAX, |length| length as usize));
        let lines = notes.split(|byte| *byte == b'\n');
        let mut modes: PrivateModes =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        modes.retain(|_, mode| *mode & OTHERS_READ != OTHERS_READ);
        modes
    }
}
