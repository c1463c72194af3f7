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

use super::server::{COMMAND_TIMEOUT, ServerFault, is_recent, nonce};
use crate::config::{ChatService, Host};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// The pause after a refused login. Servers ban an address that keeps failing to log in.
const REFUSED_PAUSE: Duration = Duration::from_secs(300);
/// A word that is printed on standard error after the login. Errors before it come from the login's
/// start-up files, and are not the cause of an outage.
const LOGGED_IN: &str = "panetap-has-logged-in";
const MAX_REPLY_BYTES: usize = 64 * 1024 * 1024;
/// The options that panetap sets. All else, such as keys, jump hosts and known hosts, comes from
/// the user's own configuration.
const OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    // Through another client's connection, ssh would not notice that the network is dead.
    "ControlPath=none",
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
    /// The part of the current script that is still to be sent.
    unsent: Vec<u8>,
    /// The script's reply so far.
    reply: Vec<u8>,
    /// The line that will end that reply.
    end: Option<String>,
}

impl Ssh {
    pub fn new(host: Host) -> Self {
        Ssh { host, shell: None, failure: None, pause: FIRST_PAUSE }
    }

    /// Runs tmux with this input. Gives what it has printed, and its errors.
    pub async fn call(
        &mut self,
        arguments: &[&str],
        input: &str,
    ) -> Result<(String, String), ServerFault> {
        let mark = nonce();
        let tmux = self.tmux();
        let arguments = shell_words::join(arguments);
        // `printf` is built in, so the input shows in no process list.
        let script = format!(
            "{{ errors=$(printf {} | {tmux} {arguments} 2>&1 >&3); }} 3>&1; printf '{mark}%s' \"$errors\"",
            printf_format(input)
        );
        let reply = self.run(&script).await?;
        Ok(reply
            .rsplit_once(&mark)
            .map(|(output, errors)| (output.to_owned(), errors.to_owned()))
            .unwrap_or_default())
    }

    /// Runs a script on the host. One that times out keeps its connection, and its reply is dropped
    /// when it comes. So a stopped tmux does not make clients pile up, and ssh itself finds out if
    /// the network is dead.
    pub async fn run(&mut self, script: &str) -> Result<String, ServerFault> {
        let mut shell = match self.shell.take() {
            Some(shell) => shell,
            None => self.connect().await?,
        };
        let reply = timeout(COMMAND_TIMEOUT, shell.run(script)).await;
        if let Ok(Err(_)) = reply {
            return Err(self.fail(shell.close_and_read_errors().await));
        }
        self.shell = Some(shell);
        reply.ok().and_then(Result::ok).ok_or_else(silent)
    }

    async fn connect(&mut self) -> Result<Shell, ServerFault> {
        if let Some((cause, _)) = self.failure.as_ref().filter(|(_, until)| Instant::now() < *until)
        {
            return Err(ServerFault::Unreachable(cause.clone()));
        }
        let mut shell =
            self.start().map_err(|error| self.fail(format!("cannot run ssh: {error}")))?;
        // Whatever the login has printed comes before the last line.
        match timeout(LOGIN_TIMEOUT, shell.run(&format!("echo; {} -V", path(&self.host.tmux))))
            .await
        {
            Ok(Ok(reply))
                if reply
                    .lines()
                    .last()
                    .is_some_and(|line| line.starts_with("tmux ") && is_recent(line)) =>
            {
                self.failure = None;
                self.pause = FIRST_PAUSE;
                Ok(shell)
            }
            Ok(Ok(_)) => Err(self.give_up(t!("host.no_tmux").into(), self.pause)),
            Ok(Err(_)) => Err(self.fail(shell.close_and_read_errors().await)),
            Err(_) => Err(self.fail(String::new())),
        }
    }

    fn start(&self) -> std::io::Result<Shell> {
        let mut client = Command::new("ssh");
        client.args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        client.args(["-T", "-x", "--", &self.host.destination]);
        // The login shell may be of any kind, so it only starts `sh`.
        client.arg(format!("sh -c 'echo {LOGGED_IN} >&2; exec sh 2>/dev/null'"));
        ChatService::ALL.into_iter().for_each(|chat| _ = client.env_remove(chat.token_variable()));
        // The options do not hold for a jump host, whose questions would wait at our terminal.
        client.env("SSH_ASKPASS_REQUIRE", "never");
        // SAFETY: this is one system call, which is safe after a fork.
        unsafe { client.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        client.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = client.kill_on_drop(true).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Shell {
            process,
            input,
            output: BufReader::new(output),
            unsent: Vec::new(),
            reply: Vec::new(),
            end: None,
        })
    }

    fn tmux(&self) -> String {
        let socket = Some(&self.host.socket)
            .filter(|socket| !socket.is_empty())
            .map(|socket| format!("-S {}", path(socket)));
        format!("{} -u -N {}", path(&self.host.tmux), socket.unwrap_or_default())
    }

    fn fail(&mut self, errors: String) -> ServerFault {
        let destination = &self.host.destination;
        let errors = errors.rsplit(LOGGED_IN).next().unwrap_or_default().trim();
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
            Some(line) => {
                let cause = bots::visible(line.trim_end_matches('.'));
                t!("host.failed", cause = cause, destination = destination)
            }
            None => t!("host.silent"),
        };
        let pause = if is_refused { REFUSED_PAUSE } else { self.pause };
        self.give_up(cause.into(), pause)
    }

    fn give_up(&mut self, cause: String, pause: Duration) -> ServerFault {
        self.failure = Some((cause.clone(), Instant::now() + pause));
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        ServerFault::Unreachable(cause)
    }
}

impl Shell {
    /// Runs a script, and gives its output. The future may be dropped at any point: the next call
    /// first finishes the script that was begun.
    async fn run(&mut self, script: &str) -> std::io::Result<String> {
        self.finish().await?;
        let end = nonce();
        // In braces, a script that arrives in part does not run.
        self.unsent = format!("{{ {script}\n}} < /dev/null; echo {end}\n").into();
        self.end = Some(end + "\n");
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

    async fn close_and_read_errors(self) -> String {
        drop((self.input, self.output));
        let output = timeout(COMMAND_TIMEOUT, self.process.wait_with_output()).await;
        output
            .ok()
            .and_then(Result::ok)
            .map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
            .unwrap_or_default()
    }
}

/// Gives a format with which `printf` prints just this text. It is one line of ASCII in single
/// quotes, so nothing in the text can mean anything to the shell.
fn printf_format(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\'' | b'\\' | b'%' | b'-' | ..b' ' | b'\x7f'.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    format!("'{}'", text.bytes().map(escape).collect::<String>())
}

/// Quotes a path as one word for the host's shell, which still expands a leading `~/`.
fn path(path: &str) -> String {
    path.strip_prefix("~/").map_or_else(|| quote(path).into(), |rest| format!("~/{}", quote(rest)))
}

fn silent() -> ServerFault {
    ServerFault::Unreachable(t!("host.silent").into())
}
