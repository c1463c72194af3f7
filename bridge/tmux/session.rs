//! Starts the tmux sessions that panetap makes for its own runs and agents.

use std::ffi::OsString;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::Duration;

use engine::terminal::Origin;

use super::Device;
use super::query::{ORIGIN, RUN_COMMAND, RUN_LEADER, RUN_TTY, STARTED_FOR};
use super::server::{LOGIN_VARIABLES, Server, ServerFault, exchange, fault, quote};

/// A new server first runs the user's configuration, and its plug-ins.
const SERVER_START_TIMEOUT: Duration = Duration::from_secs(30);
/// The pane is tall, so that a whole dialog or reply is on the screen, where it can be read.
const ROWS: usize = 200;
const COLUMNS: usize = 100;
const STARTED: &str = "started";
/// How often a start is tried. A server whose last session has just ended accepts a connection, and
/// then exits.
const START_ATTEMPTS: usize = 3;

impl Server {
    /// Starts a session that runs `command`. It starts the server too, if there is none.
    pub async fn start_session(
        &self,
        name: &str,
        origin: Origin,
        started_for: &str,
        command: &[OsString],
    ) -> Result<(), ServerFault> {
        if let Some(folder) = Path::new(&self.id.socket).parent() {
            _ = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
        }
        let target = quote(&format!("={name}:"));
        let name = quote(name);
        let command: Vec<String> = command.iter().map(quote).collect();
        // The user's own options must not end the session early, shrink it or keep it afterwards.
        let script = [
            format!(
                "new-session -d -E -s {name} -x {COLUMNS} -y {ROWS} -c / {}",
                command.join(" ")
            ),
            // tmux 3.2 ignores that size. A resize pins it, which is undone for whoever attaches.
            format!("resize-window -t {target} -x {COLUMNS} -y {ROWS}"),
            format!("set-option -wu -t {target} window-size"),
            format!("set-option -t {target} destroy-unattached off"),
            format!("set-option -p -t {target} remain-on-exit off"),
            format!("set-option -p -t {target} {ORIGIN} {origin:?}"),
            format!("set-option -p -t {target} -- {STARTED_FOR} {}", quote(started_for)),
            format!("display-message -p {STARTED}\n"),
        ];
        let is_new = self.run("").await == Err(ServerFault::Absent);
        let take_over = |name| format!("set-option -ga update-environment {name}\n");
        let settings = LOGIN_VARIABLES.split(' ').map(take_over).collect::<String>()
            + "set-option -s exit-unattached off\n";
        let script = format!("{}{}", if is_new { &settings } else { "" }, script.join(" ; "));
        keep_files_from_children();
        let mut attempts = 0;
        loop {
            let mut client = self.client();
            // cron sets SHELL to /bin/sh. Without it, tmux gives later panes the user's own shell.
            client.env_remove("SHELL");
            client.args(["start-server", ";", "source-file", "-"]).current_dir("/");
            let (output, errors) =
                exchange(&mut client, script.as_bytes(), SERVER_START_TIMEOUT).await?;
            attempts += 1;
            if output.contains(STARTED) {
                return Ok(());
            } else if attempts == START_ATTEMPTS {
                return Err(fault(&errors));
            }
        }
    }

    /// Records in a run's pane which terminal its command has.
    pub async fn name_terminal(&self, pane: &str, tty: &Device) -> Result<(), ServerFault> {
        let leader = set_option(pane, RUN_LEADER, &tty.leader.to_string());
        self.run(&format!("{} ; {leader}", set_option(pane, RUN_TTY, &tty.path))).await.map(drop)
    }

    /// Records in a run's pane which program is in the foreground of its command's terminal.
    pub async fn name_program(&self, pane: &str, program: &str) -> Result<(), ServerFault> {
        self.run(&set_option(pane, RUN_COMMAND, program)).await.map(drop)
    }
}

fn set_option(pane: &str, name: &str, value: &str) -> String {
    format!("set-option -p -t {} -- {name} {}", quote(pane), quote(value))
}

/// Marks this process's extra files as close-on-exec. A new server would otherwise hold them
/// forever, such as the lock of a `flock` that started panetap.
fn keep_files_from_children() {
    for file in crate::processes::inherited_files() {
        // SAFETY: this only sets a flag, and fails harmlessly for a file that has been closed.
        unsafe { libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}
