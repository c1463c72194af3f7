//! Git knows only whether a file is executable. A key that comes back must not be for all to read.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

use anyhow::Result;

use super::Vault;

/// A line for each time that a private file was read: its path and its mode, as JSON.
const FILE: &str = "private";
const OTHERS_READ: u32 = 0o044;

impl Vault {
    /// Notes those that fewer may read than the checkout's own folder.
    pub(super) fn note_permissions<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Result<()> {
        let usual = self.top().metadata()?.mode() & OTHERS_READ;
        let modes = paths.filter_map(|path| {
            Some((path, self.top().join(path).symlink_metadata().ok()?.mode() & 0o777))
        });
        let lines: String = modes
            .filter(|(_, mode)| mode & usual != usual)
            .map(|entry| format!("{}\n", serde_json::json!(entry)))
            .collect();
        Ok(File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(self.path.join(FILE))?
            .write_all(lines.as_bytes())?)
    }

    pub(super) fn private_modes(&self) -> HashMap<String, u32> {
        let lines = std::fs::read_to_string(self.path.join(FILE)).unwrap_or_default();
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}
