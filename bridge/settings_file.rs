//! Replaces a file that the user also edits.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces the file atomically. Without a `mode`, an existing file keeps its permissions, and a
/// new file is for its owner only.
pub fn replace(file: &Path, content: &str, mode: Option<u32>) -> Result<()> {
    let write = || {
        // The file is often a link into a repository of dotfiles.
        let file = soft_canonicalize::soft_canonicalize(file)?;
        let folder = file.parent().context("it is no file")?;
        std::fs::create_dir_all(folder)?;
        let mut next = tempfile::NamedTempFile::new_in(folder)?;
        next.write_all(content.as_bytes())?;
        if let Some(permissions) =
            mode.map(Permissions::from_mode).or_else(|| Some(file.metadata().ok()?.permissions()))
        {
            next.as_file().set_permissions(permissions)?;
        }
        next.as_file().sync_all()?;
        anyhow::Ok(next.persist(&file).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
