//! Decides whether the person is at their desk, and so how long phones stay quiet.

use std::time::Duration;

use crate::terminal::Snapshot;
use crate::time::Now;

/// Whoever has pressed a key within this time may still be at the desk.
const PRESENT_TIME: Duration = Duration::from_secs(60);
/// Someone who ignores a prompt before their eyes has soon gone. Someone in another pane may only be
/// reading, and counts as gone after this many graces without a key.
const GRACES_ELSEWHERE: u32 = 3;
/// Whatever has waited this long rings, however busy the keyboard is.
const LONGEST_HOLD: Duration = Duration::from_secs(180);
/// How long `/here` lasts, so that nobody has to remember to take it back.
pub const HERE_SECONDS: i64 = 3600;

/// What the person has said of where they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Whereabouts {
    /// They have said nothing, so their keys tell.
    #[default]
    ByKeyboard,
    Away,
    /// They are at the desk until this time, in seconds since 1970.
    Here {
        until: i64,
    },
}

/// Presence is the person's, so one key in any client of any server counts for every pane.
#[derive(Clone, Copy, Default)]
pub struct Presence {
    pub whereabouts: Whereabouts,
    grace: Duration,
    /// When the latest key was reported, on the steady clock, and how old it was then.
    last_key: Option<(Duration, Duration)>,
}

impl Presence {
    pub fn new(grace: Duration) -> Self {
        Presence { grace, ..Presence::default() }
    }

    /// Notes a key that was pressed `ago`, unless a later one is known.
    pub fn note_key(&mut self, ago: Duration, now: Now) {
        if ago < self.since_any_key(now) {
            self.last_key = Some((now.steady, ago));
        }
    }

    /// Gives the grace in force, which is zero while the person is away.
    pub fn grace(&self) -> Duration {
        if self.whereabouts == Whereabouts::Away { Duration::ZERO } else { self.grace }
    }

    /// Gives whether something new in this pane should be kept from phones for now.
    pub fn is_at_desk(&self, snapshot: &Snapshot, now: Now) -> bool {
        !self.here_for(now).is_zero()
            || !self.grace().is_zero() && self.since_key(snapshot, now) <= PRESENT_TIME
    }

    /// Gives whether the person is at this desk, whatever pane they are in.
    pub fn is_present(&self, now: Now) -> bool {
        !self.here_for(now).is_zero()
            || self.whereabouts != Whereabouts::Away && self.since_any_key(now) <= PRESENT_TIME
    }

    /// Gives whether someone has lately used the keyboard in this very pane.
    pub fn is_at_pane(&self, snapshot: &Snapshot) -> bool {
        !self.grace().is_zero() && snapshot.untouched() <= PRESENT_TIME
    }

    /// Gives whether the latest key of all went to this pane, so that the person has it before
    /// them. tmux gives the time of a key in whole seconds.
    pub fn has_in_view(&self, snapshot: &Snapshot, now: Now) -> bool {
        self.is_at_pane(snapshot)
            && snapshot.untouched().saturating_sub(Duration::from_secs(1))
                <= self.since_any_key(now)
    }

    /// Gives how much longer phones stay quiet about something that has `waited` in this pane.
    pub fn hold_left(&self, waited: Duration, snapshot: &Snapshot, now: Now) -> Duration {
        let by_keys = self.grace().saturating_sub(self.since_key(snapshot, now).min(waited));
        let while_reading = match self.has_in_view(snapshot, now) {
            true => Duration::ZERO,
            false => (self.grace() * GRACES_ELSEWHERE).saturating_sub(self.since_any_key(now)),
        };
        by_keys.max(while_reading).max(self.here_for(now)).min(self.longest_hold_left(waited))
    }

    pub fn longest_hold_left(&self, waited: Duration) -> Duration {
        match self.whereabouts {
            Whereabouts::Away => Duration::ZERO,
            _ => LONGEST_HOLD.max(self.grace).saturating_sub(waited),
        }
    }

    fn here_for(&self, now: Now) -> Duration {
        match self.whereabouts {
            Whereabouts::Here { until } => {
                Duration::from_secs((until - now.unix).clamp(0, HERE_SECONDS) as u64)
            }
            _ => Duration::ZERO,
        }
    }

    fn since_key(&self, snapshot: &Snapshot, now: Now) -> Duration {
        self.since_any_key(now).min(snapshot.untouched())
    }

    fn since_any_key(&self, now: Now) -> Duration {
        self.last_key.map_or(Duration::MAX, |(at, ago)| ago + (now.steady - at))
    }
}
