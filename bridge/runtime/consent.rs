//! macOS lets a launchd agent into some folders only after its user has agreed in a dialog, and the
//! first access waits for that. It is made at the start, when the person who installs is still there.

use std::io::ErrorKind;

use super::health::Health;

const GUARDED: [&str; 2] = ["Documents", "Desktop"];

pub fn ask(health: Health) {
    // launchd gives each of its jobs its label in this variable.
    let is_agent = std::env::var("XPC_SERVICE_NAME").is_ok_and(|label| label == "panetap");
    let (true, Ok(home)) = (is_agent, etcetera::home_dir()) else { return };
    health.set_closed_folders(GUARDED.map(String::from).into());
    std::thread::spawn(move || {
        let is_closed = |name: &&str| {
            std::fs::read_dir(home.join(name))
                .is_err_and(|error| error.kind() != ErrorKind::NotFound)
        };
        health
            .set_closed_folders(GUARDED.into_iter().filter(is_closed).map(String::from).collect());
    });
}
