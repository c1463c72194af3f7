//! This module limits logins to the gateway. At 1,000 a day, Discord resets the bot's token.

/// These two limits allow 820 logins a day. The count goes by the wall clock, which keeps running
/// while the machine sleeps.
const AT_ONCE: u64 = 100;
const SECONDS_EACH: u64 = 120;

/// The time when all logins will be available again, in seconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Logins(pub u64);

impl Logins {
    pub fn has_one(&mut self, now: u64) -> bool {
        let empty = now + AT_ONCE * SECONDS_EACH;
        // A clock that was set back must not keep the bot out for longer than `SECONDS_EACH`.
        self.0 = self.0.min(empty);
        self.0 + SECONDS_EACH <= empty
    }

    pub fn take(&mut self, now: u64) {
        self.0 = self.0.max(now) + SECONDS_EACH;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_every_second_stays_under_the_daily_limit() {
        let mut logins = Logins::default();
        let mut count = 0;
        for now in 0..=86_400 {
            if logins.has_one(now) {
                logins.take(now);
                count += 1;
            }
        }
        assert_eq!(count, 820);
    }

    #[test]
    fn a_clock_that_is_set_back_costs_one_interval() {
        let mut logins = Logins(9_000_000);
        assert_eq!([1000, 1119, 1120].map(|now| logins.has_one(now)), [false, false, true]);
    }
}
