//! Asks macOS for access to the folders that it guards.
//!
//! A launchd agent may enter them only after its user has agreed in a dialog, and the first access
//! waits for that. The bridge therefore makes that access when it starts, while the person who
//! installs it is still there.

use std::io::ErrorKind;

use super::health::Health;

const GUARDED_FOLDERS: [&str; 2] = ["Documents", "Desktop"];

pub fn ask(health: Health) {
    // launchd gives each of its jobs its label in this variable.
    let is_agent = std::env::var("XPC_SERVICE_NAME").is_ok_and(|label| label == "panetap");
    let (true, Ok(home)) = (is_agent, etcetera::home_dir()) else { return };
    health.set_closed_folders(GUARDED_FOLDERS.map(String::from).into());
    std::thread::spawn(move || {
        let is_closed = |name: &&str| {
            std::fs::read_dir(home.join(name))
                .is_err_and(|error| error.kind() != ErrorKind::NotFound)
        };
        let closed = GUARDED_FOLDERS.into_iter().filter(is_closed).map(String::from).collect();
        health.set_closed_folders(closed);
    });
}
