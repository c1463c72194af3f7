//! Usage holds the figures that an agent has recorded. A figure that it has not recorded is left
//! out, and never estimated.

use jiff::tz::TimeZone;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use crate::wording::{moment, span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub model: Option<String>,
    /// The tokens that the conversation takes up of the context window.
    pub context_tokens: Option<u64>,
    pub context_window: Option<u64>,
    /// The cost of the conversation so far, in US dollars.
    pub cost: Option<f64>,
    pub limits: Vec<PlanLimit>,
}

/// How much of a subscription's allowance for some period has been used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanLimit {
    pub used_percent: f64,
    pub minutes: i64,
    pub resets_at: Option<i64>,
}

impl Usage {
    /// Takes over each figure that `newer` has.
    pub fn update(&mut self, newer: Usage) {
        self.model = newer.model.or(self.model.take());
        self.context_tokens = newer.context_tokens.or(self.context_tokens);
        self.context_window = newer.context_window.or(self.context_window);
        self.cost = newer.cost.or(self.cost);
        if !newer.limits.is_empty() {
            self.limits = newer.limits;
        }
    }

    /// Gives a line for each figure.
    pub fn lines(&self, zone: &TimeZone) -> Vec<String> {
        let context = self.context_tokens.map(|used| match self.percent() {
            Some(percent) => t!(
                "usage.context_of",
                used = grouped(used),
                window = grouped(self.context_window.unwrap_or(0)),
                percent = percent
            ),
            None => t!("usage.context", used = grouped(used)),
        });
        let limit = |limit: &PlanLimit| {
            let period = span(limit.minutes.saturating_mul(60));
            let percent = limit.used_percent.round();
            match limit.resets_at.map(|at| moment(at, zone)) {
                Some(time) => {
                    t!("usage.limit_until", period = period, percent = percent, time = time)
                }
                None => t!("usage.limit", period = period, percent = percent),
            }
        };
        let model = self.model.as_ref().map(|model| t!("usage.model", model = model));
        let cost = self.dollars().map(|cost| t!("usage.cost", cost = cost));
        let lines =
            [model, context, cost].into_iter().flatten().chain(self.limits.iter().map(limit));
        lines.map(String::from).collect()
    }

    /// Gives the same figures in a few words each, for the board.
    pub fn in_short(&self) -> Vec<String> {
        let context = match (self.percent(), self.context_tokens) {
            (Some(percent), _) => Some(t!("usage.short_percent", percent = percent).into()),
            (None, used) => used.map(|used| t!("usage.short_tokens", used = grouped(used)).into()),
        };
        let fullest = self.limits.iter().map(|limit| limit.used_percent).reduce(f64::max);
        let limit =
            fullest.map(|percent| t!("usage.short_limit", percent = percent.round()).into());
        [self.model.clone(), context, self.dollars(), limit].into_iter().flatten().collect()
    }

    fn percent(&self) -> Option<u64> {
        self.context_tokens?.saturating_mul(100).checked_div(self.context_window?)
    }

    fn dollars(&self) -> Option<String> {
        self.cost.map(|cost| format!("${cost:.0$}", if cost < 0.1 { 4 } else { 2 }))
    }
}

/// Writes a number with commas, as in `32,100`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
