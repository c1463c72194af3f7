//! The time, as the engine is told it.

use std::time::Duration;

/// The time by two clocks. The steady one never jumps, but stands still while a laptop sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Now {
    pub steady: Duration,
    /// Seconds since 1970.
    pub unix: i64,
}
