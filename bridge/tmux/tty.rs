//! Asks the system whether a pane's terminal is waiting for input. It may decline to say.

use pane_parser::Tty;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, OutputModes, tcgetattr};

#[cfg(target_os = "linux")]
mod linux;

/// Keeps the table of processes for one round of panes.
#[derive(Default)]
pub struct Probe {
    #[cfg(target_os = "linux")]
    processes: std::cell::OnceCell<linux::Processes>,
}

impl Probe {
    pub fn tty(&self, path: &str, pane_pid: u32) -> Option<Tty> {
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let settings = tcgetattr(rustix::fs::open(path, flags, Mode::empty()).ok()?).ok()?;
        let modes = settings.local_modes;
        let mut tty = Tty::default();
        tty.line_mode = Some(modes.contains(LocalModes::ICANON));
        tty.echo = Some(modes.contains(LocalModes::ECHO));
        tty.relayed = Some(!settings.output_modes.contains(OutputModes::OPOST));
        (tty.foreground, tty.reading) = self.foreground(path, pane_pid);
        Some(tty)
    }

    #[cfg(target_os = "linux")]
    fn foreground(&self, path: &str, pane_pid: u32) -> (Vec<String>, Option<bool>) {
        self.processes.get_or_init(linux::Processes::scan).foreground(path, pane_pid)
    }

    #[cfg(not(target_os = "linux"))]
    fn foreground(&self, _: &str, _: u32) -> (Vec<String>, Option<bool>) {
        (Vec::new(), None)
    }
}

/// All processes below `pid`, where the system lists them.
pub fn descendants(pid: u32) -> Vec<u32> {
    #[cfg(target_os = "linux")]
    return linux::Processes::scan().descendants(pid);
    #[cfg(not(target_os = "linux"))]
    return Vec::new();
}
