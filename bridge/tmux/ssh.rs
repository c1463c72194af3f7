//! Runs commands on a host, over one OpenSSH connection.
//!
//! One `sh` stays open there and takes a script at a time, so that a poll costs no login, no
//! start-up file and no process here.

use std::process::Stdio;
use std::time::Duration;

use rust_i18n::t;
use shell_words::quote;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, timeout};

use super::server::{Fault, TIMEOUT, exchange, is_recent, nonce};
use crate::config::{Chat, Host};

const LOGIN_TIME: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Servers ban an address that keeps failing to log in.
const REFUSED_PAUSE: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 64 * 1024 * 1024;
/// All else, such as keys, jump hosts and known hosts, is the user's own configuration.
const OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ControlPersist=no",
    "RemoteCommand=none",
    "LogLevel=ERROR",
];

pub(super) struct Ssh {
    host: Host,
    shell: Option<Shell>,
    /// Why the last connection failed, and when to try again.
    failure: Option<(String, Instant)>,
    pause: Duration,
}

struct Shell {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Holds the socket through which other channels share the connection.
    folder: tempfile::TempDir,
    /// What is still to be sent of the script that is under way, and its reply so far.
    unsent: Vec<u8>,
    reply: Vec<u8>,
    /// The line that will end that reply.
    end: Option<String>,
}

impl Ssh {
    pub fn new(host: Host) -> Self {
        Ssh { host, shell: None, failure: None, pause: FIRST_PAUSE }
    }

    /// Gives what tmux has printed, and its errors.
    pub async fn source(&mut self, commands: &str) -> Result<(String, String), Fault> {
        let (mark, tmux) = (nonce(), self.tmux());
        // `printf` is built in, so the commands show in no process list.
        let script = format!(
            "{{ errors=$(printf %s {} | {tmux} source-file - 2>&1 >&3); }} 3>&1; printf '{mark}%s' \"$errors\"",
            quote(commands)
        );
        let reply = self.run(&script).await?;
        Ok(reply
            .rsplit_once(&mark)
            .map(|(output, errors)| (output.to_owned(), errors.to_owned()))
            .unwrap_or_default())
    }

    /// On a channel of its own, so that a person's text passes through no shell.
    pub async fn feed(&self, arguments: &[&str], input: &[u8]) -> Result<(String, String), Fault> {
        let shell = self.shell.as_ref().ok_or_else(silent)?;
        let line = format!("{} {}", self.tmux(), shell_words::join(arguments));
        // Without the connection, it fails instead of making another.
        exchange(
            &mut self.client(&shell.folder, &["ControlMaster=no", "ProxyCommand=false"], &line),
            input,
            TIMEOUT,
        )
        .await
    }

    /// A script that runs over keeps its connection, and its reply is dropped when it comes. So a
    /// stopped tmux does not make clients pile up, and ssh itself finds out if the network is dead.
    pub async fn run(&mut self, script: &str) -> Result<String, Fault> {
        let mut shell = match self.shell.take() {
            Some(shell) => shell,
            None => self.connect().await?,
        };
        let reply = timeout(TIMEOUT, shell.run(script)).await;
        if let Ok(Err(_)) = reply {
            return Err(self.fail(shell.last_words().await));
        }
        self.shell = Some(shell);
        reply.ok().and_then(Result::ok).ok_or_else(silent)
    }

    async fn connect(&mut self) -> Result<Shell, Fault> {
        if let Some((cause, _)) = self.failure.as_ref().filter(|(_, until)| Instant::now() < *until)
        {
            return Err(Fault::Unreachable(cause.clone()));
        }
        let mut shell =
            self.start().map_err(|error| self.fail(format!("cannot run ssh: {error}")))?;
        // Whatever the login has printed comes before the last line.
        match timeout(LOGIN_TIME, shell.run(&format!("echo; {} -V", path(&self.host.tmux)))).await {
            Ok(Ok(reply))
                if reply
                    .lines()
                    .last()
                    .is_some_and(|line| line.starts_with("tmux ") && is_recent(line)) =>
            {
                (self.failure, self.pause) = (None, FIRST_PAUSE);
                Ok(shell)
            }
            Ok(Ok(_)) => Err(self.fail(t!("host.no_tmux").into())),
            Ok(Err(_)) => Err(self.fail(shell.last_words().await)),
            Err(_) => Err(self.fail(String::new())),
        }
    }

    fn start(&self) -> std::io::Result<Shell> {
        // Not in the state folder: the path of a socket must be short.
        let folder = tempfile::Builder::new()
            .prefix("panetap-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let mut client = self.client(&folder, &["ControlMaster=yes"], "exec sh 2>/dev/null");
        let mut process =
            client.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Shell {
            process,
            input,
            output: BufReader::new(output),
            folder,
            unsent: Vec::new(),
            reply: Vec::new(),
            end: None,
        })
    }

    fn client(&self, folder: &tempfile::TempDir, options: &[&str], line: &str) -> Command {
        let mut client = Command::new("ssh");
        client.args(OPTIONS.iter().chain(options).flat_map(|option| ["-o", option]));
        client
            .args(["-T", "-x", "-S"])
            .arg(folder.path().join("ssh"))
            .args(["--", &self.host.destination]);
        // The login shell may be any.
        client.arg(format!("sh -c {}", quote(line)));
        Chat::ALL.into_iter().for_each(|chat| _ = client.env_remove(chat.token_variable()));
        client.kill_on_drop(true);
        client
    }

    fn tmux(&self) -> String {
        let socket = Some(&self.host.socket)
            .filter(|socket| !socket.is_empty())
            .map(|socket| format!("-S {}", path(socket)));
        format!("{} -u -N {}", path(&self.host.tmux), socket.unwrap_or_default())
    }

    fn fail(&mut self, errors: String) -> Fault {
        let destination = &self.host.destination;
        let is_refused = errors.contains("Permission denied (")
            || errors.contains("Too many authentication failures");
        let cause = match errors.lines().last() {
            _ if errors.contains("IDENTIFICATION HAS CHANGED") => {
                t!("host.changed_key", destination = destination)
            }
            _ if errors.contains("Host key verification failed") => {
                t!("host.unknown_key", destination = destination)
            }
            _ if is_refused => t!("host.denied", destination = destination),
            line => line.map_or(t!("host.silent"), |line| bots::visible(line.trim()).into()),
        };
        self.failure = Some((
            cause.to_string(),
            Instant::now() + if is_refused { REFUSED_PAUSE } else { self.pause },
        ));
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        Fault::Unreachable(cause.into())
    }
}

impl Shell {
    /// It may be dropped at any point. The next call first finishes what it has begun.
    async fn run(&mut self, script: &str) -> std::io::Result<String> {
        self.finish().await?;
        let end = nonce();
        // In braces, a script that arrives in part does not run.
        (self.unsent, self.end) =
            (format!("{{ {script}\n}} < /dev/null; echo {end}\n").into(), Some(end + "\n"));
        self.finish().await
    }

    async fn finish(&mut self) -> std::io::Result<String> {
        let Some(end) = &self.end else { return Ok(String::new()) };
        while !self.unsent.is_empty() {
            let sent = self.input.write(&self.unsent).await?;
            self.unsent.drain(..sent);
        }
        while !self.reply.ends_with(end.as_bytes()) {
            let mut output = (&mut self.output).take((MAX_REPLY_BYTES - self.reply.len()) as u64);
            if output.read_until(b'\n', &mut self.reply).await? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
        }
        let reply = std::mem::take(&mut self.reply);
        let text = String::from_utf8_lossy(&reply[..reply.len() - end.len()]).into_owned();
        self.end = None;
        Ok(text)
    }

    async fn last_words(self) -> String {
        drop((self.input, self.output));
        let output = timeout(TIMEOUT, self.process.wait_with_output()).await;
        output
            .ok()
            .and_then(Result::ok)
            .map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
            .unwrap_or_default()
    }
}

/// One word for the host's shell, which expands a leading `~/`.
fn path(path: &str) -> String {
    path.strip_prefix("~/").map_or_else(|| quote(path).into(), |rest| format!("~/{}", quote(rest)))
}

fn silent() -> Fault {
    Fault::Unreachable(t!("host.silent").into())
}
