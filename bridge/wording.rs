//! Times as a card shows them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// As in `2027-01-05 03:00 KST`.
pub fn moment(time: i64, zone: &TimeZone) -> String {
    let time = Timestamp::from_second(time).unwrap_or_default();
    time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// As in `40s`, `12m` or `1h30m`, which is also how the configuration writes them.
pub fn span(seconds: i64) -> String {
    match (seconds / 3600, seconds / 60 % 60) {
        (..=0, ..=0) => format!("{}s", seconds.max(0)),
        (..=0, minutes) => format!("{minutes}m"),
        (hours, 0) => format!("{hours}h"),
        (hours, minutes) => format!("{hours}h{minutes}m"),
    }
}
