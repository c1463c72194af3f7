//! Reads the real clocks. The engine reads no clock itself: it is always told the time.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use engine::Now;
use once_cell::sync::Lazy;

static START: Lazy<Instant> = Lazy::new(Instant::now);

pub fn now() -> Now {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Now { steady: START.elapsed(), unix: since_1970.as_secs() as i64 }
}

/// Gives the next time for something that is done once each `period`, at least half a period from
/// now. These times fall together for all tasks, so an idle bridge wakes the processor less often.
pub fn next_tick(period: Duration) -> tokio::time::Instant {
    let periods = (START.elapsed() + period).div_duration_f64(period).round();
    (*START + period.mul_f64(periods)).into()
}

/// Gives the second in which the machine was started. Both of these clocks go on during a sleep.
pub fn boot_time() -> Option<i64> {
    #[cfg(target_os = "linux")]
    let clock = nix::time::ClockId::CLOCK_BOOTTIME;
    #[cfg(not(target_os = "linux"))]
    let clock = nix::time::ClockId::CLOCK_MONOTONIC;
    Some(now().unix - Duration::from(clock.now().ok()?).as_secs() as i64)
}
