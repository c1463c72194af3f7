//! Finds programs.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

/// The folders in which package managers put programs. cron's PATH has none of them.
const USUAL_FOLDERS: &str =
    "/opt/homebrew/bin:/usr/local/bin:/opt/local/bin:/home/linuxbrew/.linuxbrew/bin";

/// The path by which other programs can start panetap, also after an upgrade.
pub fn own_binary() -> anyhow::Result<OsString> {
    // Linux adds " (deleted)" once an upgrade has replaced the file.
    let file =
        PathBuf::from(std::env::current_exe()?.to_string_lossy().trim_end_matches(" (deleted)"));
    // A package manager's link outlasts the folder of each version.
    let link = Some(locate("panetap"))
        .filter(|link| link.is_absolute())
        .filter(|link| link.canonicalize().is_ok_and(|target| target == file));
    Ok(link.unwrap_or(file).into())
}

/// Finds a program on PATH.
pub fn find(name: &str) -> Option<PathBuf> {
    find_on(&std::env::var_os("PATH")?, name)
}

/// Finds a program that panetap itself needs: on PATH, in the usual folders, or beside panetap.
/// Gives the bare name if it is in none of them.
pub fn locate(name: &str) -> PathBuf {
    let beside = || find_on(std::env::current_exe().ok()?.parent()?.as_os_str(), name);
    find(name)
        .or_else(|| find_on(USUAL_FOLDERS.as_ref(), name))
        .or_else(beside)
        .unwrap_or(name.into())
}

pub fn find_on(path: &OsStr, name: &str) -> Option<PathBuf> {
    let is_program = |file: &PathBuf| {
        file.metadata().is_ok_and(|data| data.is_file() && data.permissions().mode() & 0o111 != 0)
    };
    let found = std::env::split_paths(path).map(|folder| folder.join(name)).find(is_program);
    std::path::absolute(found?).ok()
}

/// Gives the socket of the tmux server in which this process runs.
pub fn current_socket() -> Option<String> {
    Some(std::env::var("TMUX").ok()?.rsplitn(3, ',').nth(2)?.to_owned())
}
