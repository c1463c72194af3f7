//! One bridge with its own home, tmux server and chat services.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::tmux::{Pane, Tmux};
use super::{Chat, Service, Stopped, binary, has, wait_for, wait_until};

pub struct World {
    pub tmux: Tmux,
    /// Appended to the configuration.
    pub config: String,
    pub env: Vec<(&'static str, String)>,
    /// A command that the bridge is started through.
    pub wrapper: Vec<String>,
    bridge: Option<Child>,
    folder: TempDir,
}

impl World {
    /// Nothing is running yet.
    pub fn new() -> Self {
        // The usual folder of macOS is behind a link, and too long a start for a socket's path.
        let base =
            if cfg!(target_os = "macos") { "/private/tmp".into() } else { std::env::temp_dir() };
        let folder = tempfile::Builder::new().prefix("pt").tempdir_in(base).unwrap();
        let tmux = Tmux::new(folder.path(), "tmux.sock");
        let mut world = World {
            tmux,
            config: String::new(),
            env: Vec::new(),
            wrapper: Vec::new(),
            bridge: None,
            folder,
        };
        if cfg!(target_os = "macos") {
            // Otherwise runs would go to the spare server there.
            world.tmux.start_empty(&[]);
        } else if std::env::var_os("PANETAP_TEST_LIKE_MACOS").is_some() {
            assert!(world.make_like_macos());
        } else if std::env::var_os("PANETAP_TEST_LIKE_UBUNTU").is_some() {
            world.make_like_ubuntu();
        }
        world
    }

    /// A running bridge whose owner is allowed on `service`.
    pub fn with(service: Service) -> (Self, Chat) {
        let mut world = World::new();
        let chat = world.add(service);
        world.start();
        chat.wait_connected();
        (world, chat)
    }

    /// Like [`World::with`], in a chat that has threads, and with more configuration.
    pub fn with_threads(service: Service, config: &str) -> (Self, Chat) {
        let mut world = World::new();
        world.config = format!("{config}\n");
        let chat = world.add(service);
        chat.state().allows_threads = true;
        world.start();
        chat.wait_connected();
        (world, chat)
    }

    pub fn restart(&mut self, chat: &Chat) {
        self.crash();
        chat.state().is_connected = false;
        self.start();
        chat.wait_connected();
    }

    /// Telegram gets a card twice if the bridge is killed before it has stored the message's id.
    #[track_caller]
    pub fn wait_until_stored(&self, card: &super::chat::Message) {
        let query = format!(
            "SELECT 1 FROM (SELECT message FROM messages UNION SELECT message FROM notices) WHERE message LIKE '%{}'",
            card.id
        );
        wait_until("the message to be stored", || self.has_rows(&query));
    }

    /// The same for notices that need no edit, which the bridge then forgets.
    #[track_caller]
    pub fn wait_until_sent(&self) {
        let query = "SELECT 1 WHERE NOT EXISTS (SELECT * FROM notices)";
        wait_until("the notices to be sent", || self.has_rows(query));
    }

    fn has_rows(&self, query: &str) -> bool {
        let script = "import sqlite3, sys; assert sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()";
        let database = self.path(".local/state/panetap/panetap.db").display().to_string();
        super::runs(&["python3", "-c", script, &database, query])
    }

    pub fn add(&mut self, service: Service) -> Chat {
        let chat = Chat::start(service);
        self.config += &chat.config();
        chat
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        // Whoever is polling for it never sees a part.
        fs::write(self.path("next-file"), content).unwrap();
        fs::rename(self.path("next-file"), self.path(name)).unwrap();
    }

    /// The binary, with no locale and none of this user's settings.
    pub fn panetap(&self, arguments: &[&str]) -> Command {
        let binary = binary();
        let mut words = self.wrapper.iter().chain([&binary]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(arguments).current_dir(self.path("")).stdin(Stdio::null());
        command.env_clear().envs(std::env::vars().filter(|(name, _)| name == "PATH"));
        command.env("HOME", self.path("")).env("TMUX_TMPDIR", self.path("")).envs(self.env.clone());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.panetap(arguments).output().unwrap()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn output(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// A shell line in the world's home, in which `panetap` is the binary.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("bash");
        command
            .args(["-o", "pipefail", "-c", line])
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command.env_clear().envs(self.shell_env()).envs(self.env.clone());
        command
    }

    /// A real cron daemon that runs these lines once, at its start.
    pub fn cron(&self, lines: &[&str]) -> Option<Stopped> {
        // Debian's cron changes groups, which only a real root may do.
        let is_usable = super::runs(&["unshare", "-m", "sh", "-c", "command -v cron"]);
        has("cron, and root", is_usable).then_some(())?;
        let settings = self.shell_env().map(|(name, value)| format!("{name}={value}\n"));
        let jobs = lines.iter().map(|line| format!("@reboot root {line}\n"));
        self.write("crontab", settings.into_iter().chain(jobs).collect::<String>());
        // With mounts of its own, it sees no crontab but this one.
        let daemon = "for folder in /run /etc/cron.d /var/spool/cron; do mount -t tmpfs -o mode=755 none $folder; done
            install -m 644 crontab /run/crontab && mount --bind /run/crontab /etc/crontab && exec cron -f";
        let mut cron = Command::new("unshare");
        cron.args(["-m", "sh", "-c", daemon]).current_dir(self.path(""));
        Some(Stopped(cron.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()))
    }

    fn shell_env(&self) -> [(&'static str, String); 3] {
        let (home, links) = (self.path("").display().to_string(), self.path("links"));
        fs::create_dir_all(&links).unwrap();
        _ = std::os::unix::fs::symlink(binary(), links.join("panetap"));
        let path = format!("{}:{}", links.display(), std::env::var("PATH").unwrap());
        [("HOME", home.clone()), ("TMUX_TMPDIR", home), ("PATH", path)]
    }

    /// Starts `panetap hook AGENT` outside tmux, on this event.
    pub fn hook(&self, agent: &str, event: impl ToString) -> Child {
        let mut command = self.panetap(&["hook", agent]);
        let mut hook = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        _ = std::io::Write::write_all(
            &mut hook.stdin.take().unwrap(),
            event.to_string().as_bytes(),
        );
        hook
    }

    /// Claude Code's hook, asking to run a command in a folder of the world.
    pub fn request(&self, folder: &str, command: &str) -> Child {
        self.hook("claude", serde_json::json!({
            "hook_event_name": "PermissionRequest", "session_id": folder, "cwd": self.path(folder),
            "tool_name": "Bash", "tool_input": { "command": command },
        }))
    }

    /// Writes the configuration file.
    pub fn configure(&self) {
        let mut config: toml::Table = self.config.parse().unwrap();
        let sockets = format!("sockets = [{:?}]", self.tmux.socket);
        for (section, keys) in [
            ("tmux", sockets.as_str()),
            ("web", "listen = '127.0.0.1:0'"),
            ("sessions", "grace = '0s'"),
            ("awake", "enabled = false"),
        ] {
            config.entry(section).or_insert(keys.parse::<toml::Table>().unwrap().into());
        }
        // The same for a hook that has another home.
        config
            .entry("state_dir")
            .or_insert(self.path(".local/state/panetap").display().to_string().into());
        self.write(".config/panetap/config.toml", config.to_string());
    }

    pub fn start(&mut self) {
        self.configure();
        self.start_as_configured();
    }

    /// Makes the bridge's wall clock follow the file `clock`, in libfaketime's notation, in UTC.
    pub fn fake_clock(&mut self, time: &str) -> bool {
        let folders = fs::read_dir("/usr/lib").into_iter().flatten().flatten();
        let library = folders
            .map(|folder| folder.path().join("faketime/libfaketimeMT.so.1"))
            .find(|path| path.exists());
        self.write("clock", time);
        self.env.extend(library.iter().map(|path| ("LD_PRELOAD", path.display().to_string())));
        self.env.push(("FAKETIME_TIMESTAMP_FILE", self.path("clock").display().to_string()));
        let settings =
            [("FAKETIME_NO_CACHE", "1"), ("FAKETIME_DONT_FAKE_MONOTONIC", "1"), ("TZ", "UTC")];
        self.env.extend(settings.map(|(name, value)| (name, value.to_owned())));
        has("libfaketime", library.is_some())
    }

    pub fn start_as_configured(&mut self) {
        let log = fs::File::create(self.path("log")).unwrap();
        let mut command = self.panetap(&[]);
        self.bridge = Some(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        self.wait_for_log("Watching tmux");
    }

    pub fn pid(&self) -> u32 {
        self.bridge.as_ref().unwrap().id()
    }

    /// `kill -9`.
    pub fn crash(&mut self) {
        if let Some(mut bridge) = self.bridge.take() {
            _ = bridge.kill();
            _ = bridge.wait();
        }
    }

    /// The rest of the first line that holds `text`.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        wait_for(&format!("{text:?} in the log"), || {
            Some(self.read("log").split_once(text)?.1.split_once('\n')?.0.to_owned())
        })
    }

    /// The terminal of a person at their desk, attached to the world's server.
    pub fn attach(&self) -> Pane {
        let desk = Tmux::new(&self.path(""), "desk.sock");
        let keyboard = desk
            .spawn(&["new-session", "-x", "80", "-y", "25"], "TMUX= exec tmux -S tmux.sock attach");
        wait_until("the client", || !self.tmux.run(&["list-clients"]).is_empty());
        keyboard
    }

    /// Puts a wrapper in front of tmux that runs a shell command just before or after each key,
    /// so that a race can be run at will.
    pub fn intercept_keys(&mut self, before: &str, after: &str) {
        let script = format!(
            r#"[ "$5" = source-file ] || exec tmux "$@"
commands=$(cat)
case $commands in
*copy-mode*) {before}
  printf '%s\n' "$commands" | tmux "$@"
  {after} ;;
*) printf '%s\n' "$commands" | tmux "$@" ;;
esac
"#
        );
        self.wrap("tmux", &script);
    }

    /// The bridge runs this shell script in place of a program, which the script can run itself.
    pub fn wrap(&mut self, program: &str, script: &str) {
        let path = std::env::var("PATH").unwrap();
        self.write_script(&format!("bin/{program}"), &format!("PATH='{path}'\n{script}"));
        self.env.push(("PATH", format!("{}:{path}", self.path("bin").display())));
    }

    pub fn write_script(&self, name: &str, script: &str) {
        // A bridge that is running never finds it without its mode.
        let (draft, mode) = (format!("{name}.draft"), PermissionsExt::from_mode(0o755));
        self.write(&draft, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.path(&draft), mode).unwrap();
        fs::rename(self.path(&draft), self.path(name)).unwrap();
    }
}

/// What a hook has told its agent: `allow`, `deny` or nothing.
#[track_caller]
pub fn decision(mut hook: Child) -> String {
    assert!(wait_for("the hook to end", || hook.try_wait().unwrap()).success());
    let output: Value =
        serde_json::from_slice(&hook.wait_with_output().unwrap().stdout).unwrap_or_default();
    output["hookSpecificOutput"]["decision"]["behavior"].as_str().unwrap_or("").to_owned()
}

/// Signals a process that this test has started.
pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

impl Drop for World {
    fn drop(&mut self) {
        self.crash();
        if std::thread::panicking() {
            println!("--- the bridge's log\n{}", self.read("log"));
            for id in self
                .tmux
                .try_run(&["list-panes", "-a", "-F", "#D"])
                .unwrap_or_default()
                .lines()
                .take(4)
            {
                println!(
                    "--- pane {id}\n{}",
                    Pane { tmux: self.tmux.clone(), id: id.to_owned() }.screen()
                );
            }
        }
        self.tmux.try_run(&["kill-server"]);
    }
}
