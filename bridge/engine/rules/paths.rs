//! These paths say where panetap keeps its own files within a checkout.

use std::path::{Path, PathBuf};

pub const OWN_FOLDER: &str = ".panetap";
/// Worktrees lie within their checkout, so that the same roots, rules and scopes cover them.
pub const WORKTREES: &str = "worktrees";

/// Gives the root of the worktree that the path is in.
pub fn worktree_around(path: &Path) -> Option<&Path> {
    let own = Path::new(OWN_FOLDER).join(WORKTREES);
    path.ancestors()
        .find(|checkout_root| checkout_root.parent().is_some_and(|folder| folder.ends_with(&own)))
}

/// Gives the same file in the checkout that its worktree was made from, if the path is in a
/// worktree.
pub fn original_of(path: &Path) -> Option<PathBuf> {
    let checkout_root = worktree_around(path)?;
    Some(checkout_root.ancestors().nth(3)?.join(path.strip_prefix(checkout_root).ok()?))
}
