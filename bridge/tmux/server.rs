//! Runs commands on one tmux server.

use std::ffi::OsStr;
use std::fmt::Write;
use std::io::ErrorKind;
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use engine::terminal::ServerId;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::sync::Mutex;

use super::ssh::Ssh;
use super::tty::{ps, queue};
use super::{Device, Probe};
use crate::config::{Config, Host};
use crate::programs;

pub(super) const COMMAND_TIMEOUT: Duration = Duration::from_secs(5);
/// The environment variables that belong to a login. A server that a job has started lacks them, so
/// each later session takes them from the client that makes it.
pub(super) const LOGIN_VARIABLES: &str =
    "PATH LANG LC_ALL LC_CTYPE TMPDIR XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS";
const CLIENT_VARIABLES: [&str; 10] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "XDG_CONFIG_HOME",
    "LD_LIBRARY_PATH",
];
const OLDEST_VERSION: (u32, u32) = (3, 2);

pub struct Server {
    pub id: ServerId,
    ssh: Option<Mutex<Ssh>>,
    /// Whether the server is known to keep the ends of rows in a search. tmux on macOS trims them.
    pub(super) keeps_rows_whole: AtomicBool,
    /// What the last listing or capture has shown of the clients, if any was attached.
    last_key: std::sync::Mutex<Option<LastKey>>,
}

/// The latest key in any client of a server.
#[derive(Clone, Copy)]
pub(super) struct LastKey {
    /// Its time by the server's clock, which may differ from this machine's.
    pub at: i64,
    pub ago: Duration,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ServerFault {
    #[error("no server is running")]
    Absent,
    /// The commands may or may not have run.
    #[error("{0}")]
    Unreachable(String),
}

pub fn check_installed() -> anyhow::Result<()> {
    let fix =
        "install tmux 3.2 or newer (apt install tmux, or brew install tmux) and put it on PATH";
    let output = std::process::Command::new(programs::locate("tmux")).arg("-V").output();
    let output = output.ok().with_context(|| format!("tmux was not found: {fix}"))?;
    let name = String::from_utf8_lossy(&output.stdout);
    ensure!(is_recent(&name), "{} is too old: {fix}", name.trim());
    Ok(())
}

/// Tells whether the output of `tmux -V` names a supported version. A build without a number counts
/// as a new one.
pub(super) fn is_recent(name: &str) -> bool {
    let mut numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    numbers.next().zip(numbers.next()).is_none_or(|version| version >= OLDEST_VERSION)
}

impl Server {
    pub fn local(socket: String) -> Self {
        Server {
            id: ServerId { host: None, socket },
            ssh: None,
            last_key: Default::default(),
            keeps_rows_whole: AtomicBool::new(false),
        }
    }

    /// Gives the servers of this machine, and then those of the hosts.
    pub fn all(config: &Config) -> anyhow::Result<Vec<Self>> {
        let remote = |host: Host| Server {
            id: ServerId { host: Some(host.name.clone()), socket: host.socket.clone() },
            ssh: Some(Mutex::new(Ssh::new(host))),
            last_key: Default::default(),
            keeps_rows_whole: AtomicBool::new(false),
        };
        Ok(config
            .sockets()
            .into_iter()
            .map(Server::local)
            .chain(config.hosts()?.into_iter().map(remote))
            .collect())
    }

    pub(super) fn last_key(&self) -> std::sync::MutexGuard<'_, Option<LastKey>> {
        self.last_key.lock().expect("no panic holds it")
    }

    /// Runs each line as a command, and gives what they print. One that fails does not stop the
    /// next.
    pub async fn run(&self, script: &str) -> Result<String, ServerFault> {
        let end = nonce();
        let script = format!("{script}\ndisplay-message -p {end}\n");
        let (mut output, errors) = self.call(&["source-file", "-"], &script).await?;
        match output.rfind(&end) {
            Some(at) => output.truncate(at),
            None => return Err(fault(&errors)),
        }
        Ok(output)
    }

    /// Runs commands that change nothing.
    pub(super) async fn read(&self, script: &str) -> Result<String, ServerFault> {
        let start = Instant::now();
        match self.run(script).await {
            // A server that is just exiting breaks off its clients. Asked again, it is absent.
            Err(ServerFault::Unreachable(_))
                if self.ssh.is_none() && start.elapsed() < COMMAND_TIMEOUT =>
            {
                self.run(script).await
            }
            result => result,
        }
    }

    /// Loads text into a paste buffer through standard input. Unlike an argument, the text then
    /// shows in no process list and no log.
    pub async fn load_buffer(&self, name: &str, text: &str) -> Result<(), ServerFault> {
        let done = nonce();
        let (output, errors) = self
            .call(&["load-buffer", "-b", name, "-", ";", "display-message", "-p", &done], text)
            .await?;
        if output.contains(&done) { Ok(()) } else { Err(fault(&errors)) }
    }

    async fn call(&self, arguments: &[&str], input: &str) -> Result<(String, String), ServerFault> {
        match &self.ssh {
            Some(ssh) => ssh.lock().await.call(arguments, input).await,
            // With -N, tmux starts no server.
            None => {
                exchange(self.client().arg("-N").args(arguments), input.as_bytes(), COMMAND_TIMEOUT)
                    .await
            }
        }
    }

    /// Tells without starting a process that no server runs at a socket of this machine.
    pub(super) async fn is_surely_absent(&self) -> bool {
        let is_unused = |error: std::io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused)
        };
        self.ssh.is_none() && UnixStream::connect(&self.id.socket).await.is_err_and(is_unused)
    }

    /// Gives a probe for the terminal mode and the foreground programs of these ttys.
    pub(super) async fn probe(&self, ttys: Vec<&Device>) -> Result<Probe, ServerFault> {
        match self.ssh.as_ref().filter(|_| !ttys.is_empty()) {
            Some(ssh) => {
                Ok(Probe::Remote(ps::parse(&ssh.lock().await.run(&ps::script(&ttys)).await?)))
            }
            None => Ok(Probe::local(&Vec::from_iter(ttys.iter().map(|tty| tty.path.as_str())))),
        }
    }

    /// Takes unread input out of a host's terminal, and gives how many bytes that were.
    pub(super) async fn take_back(&self, tty: &Device) -> Option<usize> {
        let reply = self.ssh.as_ref()?.lock().await.run(&queue::script(tty)).await;
        reply.ok()?.trim().parse().ok()
    }

    pub(super) fn client(&self) -> Command {
        // The full path is used because, with a bare name and a changed environment, Rust would
        // start tmux with a full `fork`.
        let mut command = Command::new(programs::locate("tmux"));
        // Without -u, a missing locale turns all that is not ASCII into `_`.
        command.args(["-u", "-S", &self.id.socket]).kill_on_drop(true);
        // A server that this starts keeps its environment for every later pane, and shows it.
        command.env_clear().envs(
            std::env::vars_os()
                .filter(|(name, _)| CLIENT_VARIABLES.iter().any(|kept| name == kept)),
        );
        command
    }
}

/// Gives what the client printed, and its errors.
pub(super) async fn exchange(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
) -> Result<(String, String), ServerFault> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let talk = async {
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // A client that finds no server reads nothing, and says why on stderr.
            _ = stdin.write_all(input).await;
        }
        child.wait_with_output().await
    };
    let output = tokio::time::timeout(timeout, talk).await;
    let output = output.map_err(|_| ServerFault::Unreachable("it does not respond".into()))?;
    let output =
        output.map_err(|error| ServerFault::Unreachable(format!("cannot run tmux: {error}")))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok((text(&output.stdout), text(&output.stderr)))
}

pub(super) fn fault(errors: &str) -> ServerFault {
    let is_missing = errors.starts_with("error connecting") && errors.contains("No such file");
    match errors.lines().next() {
        _ if is_missing || errors.starts_with("no server running") => ServerFault::Absent,
        line => {
            ServerFault::Unreachable(line.unwrap_or("it stopped in the middle of a command").into())
        }
    }
}

/// Gives a random word, which no screen can hold because no program can know it.
pub(super) fn nonce() -> String {
    format!("n{:016x}", rand::random::<u64>())
}

/// Quotes one argument of a command. Octal escapes leave tmux's parser nothing to expand or split.
pub(super) fn quote(text: &(impl AsRef<OsStr> + ?Sized)) -> String {
    let mut quoted = String::from('"');
    for &byte in text.as_ref().as_encoded_bytes() {
        if byte.is_ascii_alphanumeric() || b" _-/:,.{}".contains(&byte) {
            quoted.push(byte.into());
        } else {
            _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "\""
}
