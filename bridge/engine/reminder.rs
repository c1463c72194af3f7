//! Decides when to remind people of the prompts that are still open. The passing of time does
//! nothing else to a prompt.

const DAY: i64 = 24 * 3600;
pub const WAIT_FACTOR: i64 = 3;

pub struct Reminders {
    /// The wait before the first reminder, in seconds.
    first: i64,
    last: i64,
}

impl Reminders {
    pub fn new(first: i64, now: i64) -> Self {
        Reminders { first, last: now }
    }

    /// One reminder covers every open prompt, and every reminder that a sleep or quiet hours have
    /// held back.
    pub fn is_due(&mut self, now: i64, mut opened: impl Iterator<Item = i64>) -> bool {
        self.last = self.last.min(now);
        let has_grown = |opened: i64| self.count(now - opened) > self.count(self.last - opened);
        let is_due = now - self.last >= self.first && opened.any(has_grown);
        if is_due {
            self.last = now;
        }
        is_due
    }

    /// Gives how many reminders are due for a prompt of this age. Each wait is three times the
    /// last, up to a day.
    fn count(&self, age: i64) -> i64 {
        let mut count = 0;
        let mut left = age;
        let mut wait = self.first;
        while wait < DAY && left >= wait {
            count += 1;
            left -= wait;
            wait *= WAIT_FACTOR;
        }
        count + left.max(0) / DAY.max(self.first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reminded(minutes: impl Iterator<Item = i64>, opened: &[i64]) -> Vec<i64> {
        let mut reminders = Reminders::new(600, 0);
        minutes
            .filter(|minute| reminders.is_due(minute * 60, opened.iter().map(|at| at * 60)))
            .collect()
    }

    #[test]
    fn the_waits_grow_up_to_a_day() {
        assert_eq!(reminded(0..5000, &[0]), [10, 40, 130, 400, 1210, 2650, 4090]);
        assert_eq!(reminded(0..5000, &[]), [0; 0]);
    }

    #[test]
    fn many_prompts_and_a_long_pause_each_make_few_reminders() {
        assert_eq!(reminded(0..30, &[0, 1, 2, 3, 4]), [10, 20]);
        assert_eq!(reminded((0..5).chain(480..600), &[0]), [480]);
    }
}
