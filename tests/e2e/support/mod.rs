//! What the tests run the real binary against.

pub mod agents;
pub mod browser;
pub mod chat;
pub mod github;
mod listed;
pub mod long_conversation;
mod macos;
pub mod mcp;
pub mod questions;
pub mod ssh;
pub mod tmux;
mod ubuntu;
pub mod world;

use std::time::{Duration, Instant};

pub use chat::{Chat, Fault, Service};
pub use tmux::Pane;
pub use world::World;

/// Only a failing test ever waits this long.
const DEADLINE: Duration = Duration::from_secs(90);
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(150);

/// The program under test. The benchmarks name the release build.
pub fn binary() -> String {
    std::env::var("PANETAP_BINARY").unwrap_or(env!("CARGO_BIN_EXE_panetap").into())
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "timed out waiting for {what}");
        // Many checks start a process, so a long wait checks less often. A benchmark times its waits.
        let longest =
            if env!("CARGO_CRATE_NAME") == "e2e" { LONGEST_PAUSE } else { SHORTEST_PAUSE };
        std::thread::sleep((start.elapsed() / 10).clamp(SHORTEST_PAUSE, longest));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut check: impl FnMut() -> bool) {
    wait_for(what, || check().then_some(()));
}

/// Whether a test that needs something optional can run. In CI, nothing is optional.
#[track_caller]
pub fn has(what: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "CI needs {what}");
        // Straight to stderr, which the test harness does not capture.
        _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: this needs {what}\n").as_bytes(),
        );
    }
    is_there
}

/// A process that is killed when the test ends, however it ends.
pub struct Stopped(pub std::process::Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn runs(command: &[&str]) -> bool {
    let output = std::process::Command::new(command[0]).args(&command[1..]).output();
    output.is_ok_and(|output| output.status.success())
}

/// Defines one test for each agent from a function that takes its name and a chat service.
macro_rules! with_every_agent {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::support::Service::{Discord, Telegram};

            #[test]
            fn claude() {
                super::$test("claude", Discord);
            }

            #[test]
            fn codex() {
                super::$test("codex", Telegram);
            }

            #[test]
            fn gemini() {
                super::$test("gemini", Discord);
            }

            #[test]
            fn opencode() {
                super::$test("opencode", Telegram);
            }
        }
    )+};
}

/// Defines one test for each chat service from a function that takes the service.
macro_rules! on_both_services {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn discord() {
                super::$test(crate::support::Service::Discord);
            }

            #[test]
            fn telegram() {
                super::$test(crate::support::Service::Telegram);
            }
        }
    )+};
}
