//! Takes an answer back out of a terminal's queue, where nothing has read it. Left there, it would
//! answer whatever is asked next.

use std::os::fd::OwnedFd;
use std::time::Duration;

use super::Device;

/// A program that waits for input has taken it long before this.
const READ_WAIT: Duration = Duration::from_millis(400);

pub struct Queue(OwnedFd);

impl Queue {
    /// Opens the terminal. This is done before the key is sent, so that it cannot be the terminal
    /// of a later pane.
    pub fn of(device: &Device) -> Option<Self> {
        device.open().map(Queue)
    }

    /// In line mode, only whole lines count.
    pub fn has_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.0).is_ok_and(|bytes| bytes > 0)
    }

    /// Reads what is still unread, and gives the number of bytes. Unlike a flush, a read shows
    /// whether the program got them first.
    pub async fn take_back(&self) -> usize {
        tokio::time::sleep(READ_WAIT).await;
        rustix::io::read(&self.0, &mut [0; 4096]).unwrap_or(0)
    }
}

/// Gives a script that does [`Queue::take_back`] on a host, and prints the number. A shell cannot
/// read without waiting, so the reader is ended after a moment.
pub fn script(device: &Device) -> String {
    let seconds = READ_WAIT.as_secs_f32();
    let tty = shell_words::quote(&device.path);
    format!("sleep {seconds}; (cat {tty} & sleep 0.1; kill $!) 2>/dev/null | wc -c")
}
