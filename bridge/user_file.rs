//! Replaces a file that the user also edits.

use std::fs::Permissions;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

pub const BOM: &str = "\u{feff}";

/// Replaces the file's text with what `change` makes of it, and gives whether that differs. A file
/// that is not there counts as empty.
pub fn edit(file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let old = match std::fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let text = old.trim_start_matches(BOM);
    let new = format!("{}{}", &old[..old.len() - text.len()], change(text)?);
    if new != old {
        replace(file, &new, None)?;
    }
    Ok(new != old)
}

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
