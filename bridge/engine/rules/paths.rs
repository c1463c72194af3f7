//! Where panetap keeps its own files within a checkout.

use std::path::{Path, PathBuf};

pub const OWN_FOLDER: &str = ".panetap";
/// Worktrees lie within their checkout, so that the same roots, rules and scopes cover them.
pub const WORKTREES: &str = "worktrees";

/// The top of the worktree that it is in.
pub fn worktree_around(path: &Path) -> Option<&Path> {
    let own = Path::new(OWN_FOLDER).join(WORKTREES);
    path.ancestors().find(|top| top.parent().is_some_and(|folder| folder.ends_with(&own)))
}

/// The same file in the checkout that its worktree was made from, if it is in one.
pub fn original_of(path: &Path) -> Option<PathBuf> {
    let top = worktree_around(path)?;
    Some(top.ancestors().nth(3)?.join(path.strip_prefix(top).ok()?))
}
