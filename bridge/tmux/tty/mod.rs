//! Asks the system whether a pane's terminal is waiting for input. The system cannot always tell.

#[cfg(target_os = "linux")]
mod linux;
pub(super) mod ps;
pub(super) mod queue;

use std::collections::HashMap;
use std::os::fd::OwnedFd;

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

/// A source of terminal states. It caches what it reads, so it is good for one round of panes only.
pub enum Probe {
    #[cfg(target_os = "linux")]
    Proc(linux::Processes),
    Ps(ps::PsOutput),
    /// The states of a host's terminals, by path.
    Remote(HashMap<String, Tty>),
}

impl Default for Probe {
    fn default() -> Self {
        Probe::local(&[])
    }
}

impl Device {
    fn open(&self) -> Option<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        rustix::fs::open(&self.path, flags, Mode::empty()).ok()
    }
}

impl Probe {
    /// Makes a probe for this machine. It is quickest for `ttys`, but works for other terminals
    /// too.
    pub fn local(ttys: &[&str]) -> Self {
        #[cfg(target_os = "linux")]
        if linux::has_proc() {
            return Probe::Proc(Default::default());
        }
        Probe::Ps(ps::PsOutput::of(ttys))
    }

    pub fn tty(&self, device: &Device) -> Option<Tty> {
        if let Probe::Remote(ttys) = self {
            return ttys.get(&device.path).cloned();
        }
        let settings = tcgetattr(device.open()?).ok()?;
        let modes = settings.local_modes;
        let mut tty = Tty::default();
        tty.line_mode = Some(modes.contains(LocalModes::ICANON));
        tty.echo = Some(modes.contains(LocalModes::ECHO));
        tty.relayed = Some(!settings.output_modes.contains(OutputModes::OPOST));
        match self {
            #[cfg(target_os = "linux")]
            Probe::Proc(processes) => {
                processes.add_foreground(&mut tty, &device.path, device.leader)
            }
            Probe::Ps(listing) => listing.add_foreground(&mut tty, &device.path),
            Probe::Remote(_) => {}
        }
        Some(tty)
    }
}

/// Gives the process's name, or "script" for a shell or Python that runs a script and so is not at
/// its prompt. The program of that name, which relays a terminal, goes by "script(1)".
fn own_name<'a>(name: &str, mut arguments: impl Iterator<Item = &'a str>) -> String {
    let program = arguments.next().and_then(|path| path.rsplit('/').next()).unwrap_or("");
    if !SHELLS.contains(&program) && !program.to_lowercase().starts_with("python") {
        return if name == "script" { "script(1)" } else { name }.to_owned();
    }
    while let Some(argument) = arguments.next() {
        match argument {
            // `python -m pdb` is a REPL.
            "-m" => break,
            "--rcfile" | "--init-file" | "-o" | "-O" => _ = arguments.next(),
            "-C" | "--init-command" if program == "fish" => _ = arguments.next(),
            _ if argument.starts_with(['-', '+']) => {}
            _ => return "script".to_owned(),
        }
    }
    name.to_owned()
}

/// Gives the file name of the script, if these are the arguments of Node.js or Bun.
fn node_script<'a>(mut arguments: impl Iterator<Item = &'a str>) -> Option<String> {
    let file_name = |path: &'a str| path.rsplit('/').next();
    file_name(arguments.next()?).filter(|program| ["node", "bun"].contains(program))?;
    let has_code = |option: &str| ["-e", "--eval", "-p", "--print"].contains(&option);
    let script = arguments.find(|own| has_code(own) || !own.starts_with('-'))?;
    // Code may hold a secret, and must not be saved with a capture.
    file_name(if has_code(script) { "[eval]" } else { script }).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_script_goes_by_that_name() {
        let name_of =
            |command: &str| own_name(command.split(' ').next().unwrap(), command.split(' '));
        let commands = ["bash -C ask.sh", "fish -C setup", "script -qc vim", "python3 -m pdb"];
        assert_eq!(commands.map(name_of), ["script", "fish", "script(1)", "python3"]);
    }

    #[test]
    fn code_on_the_command_line_is_no_scripts_name() {
        let commands = ["node --no-warnings bin/ask.js -e", "node -e login('a/secret')", "node"];
        let names = commands.map(|command| node_script(command.split(' ')));
        assert_eq!(names, [Some("ask.js".into()), Some("[eval]".into()), None]);
    }
}
