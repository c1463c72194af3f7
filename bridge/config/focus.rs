//! `[focus]` sets the agents and the limits of pipelines.

use std::num::NonZeroU32;
use std::time::Duration;

use engine::model::pipeline::Limits;
use serde::Deserialize;

use super::values::Seconds;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Focus {
    pub agent: Option<String>,
    pub reviewer: Option<String>,
    build_rounds: Option<NonZeroU32>,
    review_rounds: Option<NonZeroU32>,
    pr_rounds: Option<NonZeroU32>,
    timeout: Option<Seconds>,
    poll: Option<Seconds>,
    merge: Method,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    #[default]
    Squash,
    Merge,
    Rebase,
}

impl Focus {
    pub fn limits(&self) -> Limits {
        Limits {
            build: self.build_rounds.map_or(3, NonZeroU32::get),
            review: self.review_rounds.map_or(2, NonZeroU32::get),
            pull_request: self.pr_rounds.map_or(3, NonZeroU32::get),
            poll: self.poll.map_or(30, |own| own.0),
        }
    }

    /// Gives how long each of a plan's commands may run.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.map_or(30 * 60, |own| own.0 as u64))
    }

    pub fn merge_flag(&self) -> &'static str {
        match self.merge {
            Method::Squash => "--squash",
            Method::Merge => "--merge",
            Method::Rebase => "--rebase",
        }
    }
}
