//! Reads the real clocks. The engine reads no clock itself: it is always told the time.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use engine::Now;
use once_cell::sync::Lazy;

pub fn now() -> Now {
    static START: Lazy<Instant> = Lazy::new(Instant::now);
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Now { steady: START.elapsed(), unix: since_1970.as_secs() as i64 }
}
