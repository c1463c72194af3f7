//! `panetap desktop` shows the tray icon and the notifications, and decides nothing.
//!
//! It is a child of the bridge, because macOS wants its event loop on a main thread, and because a
//! server then never loads any of this.

#[cfg(target_os = "linux")]
mod icon;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod pipe;

#[cfg(target_os = "linux")]
pub use linux::{is_there, run};
#[cfg(target_os = "macos")]
pub use macos::{is_there, run};

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_there() -> bool {
    false
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn run() -> anyhow::Result<()> {
    anyhow::bail!("the desktop is known only on Linux and macOS")
}
