//! A host: a real sshd behind a loopback port whose line can be cut, and a tmux server of its own.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::questions::RECORD_LEFTOVERS;
use super::tmux::{Pane, Tmux};
use super::{World, has, runs};

const SSHD: &str = "/usr/sbin/sshd";

pub struct Host {
    pub tmux: Tmux,
    /// While this file is there, no byte passes, and no connection is refused either.
    pub cut: PathBuf,
    /// With this file, the line is cut just as the next key arrives.
    pub armed: PathBuf,
    logins: Arc<AtomicUsize>,
}

impl Host {
    /// Adds it to the world's configuration, and to that of its ssh.
    pub fn add(world: &mut World, name: &str) -> Option<Host> {
        if !has("OpenSSH's server", std::path::Path::new(SSHD).exists()) {
            return None;
        }
        let (home, path) = (world.path("").display().to_string(), std::env::var("PATH").unwrap());
        if !world.path("ssh").exists() {
            prepare(world, &home, &path);
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        world
            .write("ssh/config", format!("{}Host {name}\nPort {port}\n", world.read("ssh/config")));
        world.write_script(
            &format!("{name}-tmux"),
            &format!(
                r#"[ -e ~/{name}.armed ] && [ "$5" = source-file ] || exec tmux "$@"
commands=$(cat)
case $commands in *copy-mode*) mv ~/{name}.armed ~/{name}.cut;; esac
printf '%s\n' "$commands" | tmux "$@""#
            ),
        );
        world.config += &format!(
            "[[host]]\nname = '{name}'\nsocket = '~/{name}.sock'\ntmux = '~/{name}-tmux'\n"
        );

        let [cut, armed] = ["cut", "armed"].map(|end| world.path(&format!("{name}.{end}")));
        let host = Host {
            tmux: Tmux::new(&world.path(""), &format!("{name}.sock")),
            cut,
            armed,
            logins: Arc::default(),
        };
        let (config, cut, logins) =
            (world.path("ssh/sshd_config"), host.cut.clone(), host.logins.clone());
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                logins.fetch_add(1, Ordering::Relaxed);
                let (config, cut) = (config.clone(), cut.clone());
                std::thread::spawn(move || serve(connection, config, cut));
            }
        });
        Some(host)
    }

    /// As [`World::ask`].
    pub fn ask(&self, script: &str) -> Pane {
        self.tmux
            .spawn(&["new-session", "-x", "80", "-y", "24"], &format!("{script}{RECORD_LEFTOVERS}"))
    }

    pub fn logins(&self) -> usize {
        self.logins.load(Ordering::Relaxed)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.cut);
        self.tmux.try_run(&["kill-server"]);
    }
}

/// Keys and settings. ssh finds a user's own through the password file, so a wrapper names these.
fn prepare(world: &mut World, home: &str, path: &str) {
    world.write("ssh/config", format!(
        "HostName 127.0.0.1\nHostKeyAlias test\nIdentityFile {home}ssh/user\nIdentitiesOnly yes\nUserKnownHostsFile {home}ssh/known\nGlobalKnownHostsFile /dev/null\n"));
    world.write("ssh/sshd_config", format!(
        "HostKey {home}ssh/host\nAuthorizedKeysFile {home}ssh/user.pub\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no
PermitUserRC no\nMaxSessions 1\nSetEnv HOME={home} TMUX_TMPDIR={home} \"PATH={path}\"\n"));
    for key in ["user", "host"] {
        assert!(runs(&[
            "ssh-keygen",
            "-q",
            "-t",
            "ed25519",
            "-N",
            "",
            "-f",
            &format!("{home}ssh/{key}")
        ]));
    }
    world.write("ssh/known", format!("test {}", world.read("ssh/host.pub")));
    world.write(
        ".bashrc",
        "printf 'Welcome, without an end of line'; echo 'warning: setlocale' >&2",
    );
    world.wrap("ssh", &format!("exec ssh -F {home}ssh/config \"$@\""));
    // As root, sshd needs this folder.
    _ = std::fs::create_dir("/run/sshd");
}

fn serve(connection: TcpStream, config: PathBuf, cut: PathBuf) {
    connection.set_nodelay(true).unwrap();
    let mut sshd = Command::new(SSHD);
    let mut sshd = sshd
        .args(["-i", "-e", "-f"])
        .arg(config)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (input, output) = (sshd.stdin.take().unwrap(), sshd.stdout.take().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| relay(&connection, input, &cut));
        relay(output, &connection, &cut);
        _ = connection.shutdown(Shutdown::Both);
    });
    _ = sshd.wait();
}

fn relay(mut from: impl Read, mut to: impl Write, cut: &std::path::Path) {
    let mut buffer = vec![0; 65536];
    while let Ok(size @ 1..) = from.read(&mut buffer) {
        while cut.exists() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        if to.write_all(&buffer[..size]).is_err() {
            return;
        }
    }
}
