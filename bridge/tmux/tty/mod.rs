//! Asks the system whether a pane's terminal is waiting for input. It may decline to say.

#[cfg(target_os = "linux")]
mod linux;
pub(super) mod remote;

use std::collections::HashMap;

#[cfg(target_os = "linux")]
use linux::Processes;
use pane_parser::Tty;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, OutputModes, tcgetattr};

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

/// The terminal that a pane's programs use. In a run's pane it is not the one that tmux has made.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub path: String,
    /// The process that leads its session.
    pub leader: u32,
}

/// Good for one round of panes.
pub enum Probe {
    Local(Processes),
    /// By path.
    Remote(HashMap<String, Tty>),
}

impl Default for Probe {
    fn default() -> Self {
        Probe::Local(Processes::default())
    }
}

impl Probe {
    pub fn tty(&self, Device { path, leader }: &Device) -> Option<Tty> {
        let processes = match self {
            Probe::Local(processes) => processes,
            Probe::Remote(ttys) => return ttys.get(path).cloned(),
        };
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let settings = tcgetattr(rustix::fs::open(path, flags, Mode::empty()).ok()?).ok()?;
        let modes = settings.local_modes;
        let mut tty = Tty::default();
        tty.line_mode = Some(modes.contains(LocalModes::ICANON));
        tty.echo = Some(modes.contains(LocalModes::ECHO));
        tty.relayed = Some(!settings.output_modes.contains(OutputModes::OPOST));
        processes.add_foreground(&mut tty, path, *leader);
        Some(tty)
    }
}

/// A shell that runs a script is not a shell at its prompt.
fn own_name<'a>(name: &str, mut arguments: impl Iterator<Item = &'a str>) -> String {
    let program = arguments.next().and_then(|path| path.rsplit('/').next()).unwrap_or("");
    if !SHELLS.contains(&program) && !program.starts_with("python") {
        return name.to_owned();
    }
    while let Some(argument) = arguments.next() {
        match argument {
            // `python -m pdb` is a REPL.
            "-m" => break,
            "--rcfile" | "--init-file" | "-o" | "-O" => _ = arguments.next(),
            _ if argument.starts_with(['-', '+']) => {}
            _ => return "script".to_owned(),
        }
    }
    name.to_owned()
}

#[cfg(not(target_os = "linux"))]
#[derive(Default)]
pub struct Processes;

#[cfg(not(target_os = "linux"))]
impl Processes {
    fn add_foreground(&self, _: &mut Tty, _: &str, _: u32) {}
}
