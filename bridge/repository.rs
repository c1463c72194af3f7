//! Finds the git checkout that a folder is in. The board asks every second, so this module starts
//! no process.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

const SHORT_HASH_CHARS: usize = 7;

#[derive(Debug, PartialEq)]
pub struct Checkout {
    /// The repository's main folder, which its worktrees share.
    pub repository: PathBuf,
    /// The branch's name, or the start of the commit's id if no branch is checked out.
    pub branch: String,
}

pub fn checkout_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn checkout(folder: &Path) -> Option<Checkout> {
    let checkout_root = checkout_root(folder)?;
    // In a worktree or a submodule, `.git` is a file that names the real folder.
    let git = match read_to_string(checkout_root.join(".git")) {
        Ok(link) => checkout_root.join(link.strip_prefix("gitdir:")?.trim()),
        Err(_) => checkout_root.join(".git"),
    };
    let head = read_to_string(git.join("HEAD")).ok()?;
    let branch =
        head.trim().strip_prefix("ref: refs/heads/").or_else(|| head.get(..SHORT_HASH_CHARS))?;
    let shared =
        read_to_string(git.join("commondir")).and_then(|path| git.join(path.trim()).canonicalize());
    let repository = match shared {
        Ok(shared) if shared.ends_with(".git") => shared.parent()?.to_owned(),
        Ok(bare) => bare,
        Err(_) => checkout_root.to_owned(),
    };
    Some(Checkout { repository, branch: branch.to_owned() })
}
