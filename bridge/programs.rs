//! Finds programs on PATH.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

pub fn find(name: &str) -> Option<PathBuf> {
    let is_program = |file: &PathBuf| {
        file.metadata().is_ok_and(|data| data.is_file() && data.permissions().mode() & 0o111 != 0)
    };
    let found = std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(is_program);
    std::path::absolute(found?).ok()
}
