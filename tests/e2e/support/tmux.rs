//! A tmux server on a private socket.

use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};

use super::wait_until;

#[derive(Clone)]
pub struct Tmux {
    pub socket: PathBuf,
    folder: PathBuf,
}

pub struct Pane {
    pub tmux: Tmux,
    pub id: String,
}

impl Tmux {
    pub fn new(folder: &Path, name: &str) -> Self {
        Tmux { socket: folder.join(name), folder: folder.to_owned() }
    }

    /// Starts a server that stays without a session, with these variables.
    pub fn start_empty(&self, env: &[(&str, &str)]) {
        let mut client =
            self.client(&["start-server", ";", "set-option", "-s", "exit-empty", "off"]);
        assert!(client.envs(env.iter().copied()).status().unwrap().success());
    }

    fn client(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("tmux");
        command.env_clear().envs(std::env::vars().filter(|(name, _)| name == "PATH"));
        command.env("HOME", &self.folder).env("LANG", "C.UTF-8").env("SHELL", "/bin/sh");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket).args(arguments);
        command.current_dir(&self.folder);
        command
    }

    pub fn try_run(&self, arguments: &[&str]) -> Option<String> {
        let output = self.client(arguments).output().expect("tmux is installed");
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        self.try_run(arguments).unwrap_or_else(|| panic!("tmux {arguments:?} failed"))
    }

    /// Runs a bash script in a new session, or wherever `command` puts a new pane.
    pub fn spawn(&self, command: &[&str], script: &str) -> Pane {
        let rest = ["-d", "-P", "-F", "#{pane_id}", "bash", "-c", script];
        // tmux 3.2 ignores the size of a new session.
        let resize = match command {
            ["new-session", size @ ..] if size.len() == 4 && size[0] == "-x" => {
                [&[";", "resize-window"], size, &[";", "set-option", "-wu", "window-size"]].concat()
            }
            _ => Vec::new(),
        };
        Pane { tmux: self.clone(), id: self.run(&[command, &rest, &resize].concat()) }
    }

    pub fn pid(&self) -> u32 {
        self.run(&["display-message", "-p", "#{pid}"]).parse().unwrap()
    }
}

impl Pane {
    /// Ends the program that its shell has started.
    pub fn terminate_child(&self) {
        let shell = self.format("#{pane_pid}");
        let children = Command::new("pgrep").args(["-P", &shell]).output().unwrap().stdout;
        super::world::signal(
            String::from_utf8_lossy(&children).trim().parse().unwrap(),
            rustix::process::Signal::TERM,
        );
    }

    /// Kills the job in the pane's foreground, as a crash would end it.
    pub fn kill_foreground(&self) {
        let ps =
            Command::new("ps").args(["-o", "tpgid=", "-p", &self.format("#{pane_pid}")]).output();
        let group = String::from_utf8_lossy(&ps.unwrap().stdout).trim().parse().unwrap();
        let group = rustix::process::Pid::from_raw(group).unwrap();
        rustix::process::kill_process_group(group, rustix::process::Signal::KILL).unwrap();
    }

    pub fn screen(&self) -> String {
        self.tmux.try_run(&["capture-pane", "-p", "-J", "-t", &self.id]).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        wait_until(&format!("{text:?} in pane {}", self.id), || self.screen().contains(text));
    }

    pub fn has_echo_off(&self) -> bool {
        let flags = OFlags::RDONLY | OFlags::NOCTTY;
        let terminal = rustix::fs::open(self.format("#{pane_tty}"), flags, Mode::empty()).unwrap();
        let modes = rustix::termios::tcgetattr(terminal).unwrap().local_modes;
        !modes.contains(rustix::termios::LocalModes::ECHO)
    }

    /// One call a key, as agents need.
    pub fn keys(&self, keys: &[&str]) {
        for key in keys {
            self.tmux.run(&["send-keys", "-t", &self.id, "--", key]);
        }
    }

    /// A tmux command with this pane as its target.
    #[track_caller]
    pub fn command(&self, arguments: &[&str]) -> String {
        self.tmux.run(&[&[arguments[0], "-t", &self.id], &arguments[1..]].concat())
    }

    pub fn format(&self, format: &str) -> String {
        self.command(&["display-message", "-p", format])
    }

    /// What a script of [`super::World::ask`] printed as `got=[…]`, once it has shown that no key
    /// was left over.
    #[track_caller]
    pub fn result(&self) -> String {
        self.wait_for("recording");
        // Keys arrive in order, so a stray one would stand before this.
        self.keys(&["~"]);
        self.wait_for("left=[");
        let screen = self.screen();
        assert!(screen.contains("left=[]"), "a key was left over:\n{screen}");
        let got = screen
            .lines()
            .filter_map(|line| line.split_once("got=[")?.1.trim_end().strip_suffix(']'));
        got.collect::<Vec<_>>().join("|")
    }
}
