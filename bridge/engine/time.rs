//! The engine reads no clock, and is told the time with each event.

use std::time::Duration;

/// The time by two clocks. The steady one never jumps, but stands still while a laptop sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Now {
    pub steady: Duration,
    /// The wall-clock time, in seconds since 1970.
    pub unix: i64,
}
