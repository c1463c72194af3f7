//! Keeps a note in the state folder for each turn whose start the bridge has not acknowledged.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use engine::tag;

use crate::protocol::Sender;

const FOLDER: &str = "missed-turns";

/// Writes the note, of which each pane has one for each folder. Without a state folder no note is
/// needed, because no earlier turn is known either.
pub fn leave(state_dir: &Path, sender: &Sender) {
    let folder = state_dir.join(FOLDER);
    if fs::DirBuilder::new().mode(0o700).create(&folder).is_err() && !folder.is_dir() {
        return;
    }
    // The request is left out, because it is the user's own text and is not masked.
    let note = serde_json::json!(Sender { request: None, ..sender.clone() }).to_string();
    let file = folder.join(tag(&format!("{:?} {}", sender.pane, sender.folder)));
    _ = crate::user_file::replace(&file, &note, Some(0o600));
}

pub fn take_all(state_dir: &Path) -> Vec<Sender> {
    let take = |entry: fs::DirEntry| {
        let sender = serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?;
        fs::remove_file(entry.path()).ok().map(|()| sender)
    };
    fs::read_dir(state_dir.join(FOLDER)).into_iter().flatten().flatten().filter_map(take).collect()
}
