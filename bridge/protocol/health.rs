//! What a running bridge reports about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HealthReport {
    pub version: String,
    pub page: Option<String>,
    /// Why the file as it stands is not in force.
    pub refused: Option<String>,
    /// Why each unreachable server is, by its name.
    pub outages: BTreeMap<String, String>,
    /// The folders in the home that the system does not let the bridge into, or not yet.
    pub closed_folders: Vec<String>,
    /// By service, each with the time until which it counts.
    pub troubles: BTreeMap<String, (String, i64)>,
}

impl HealthReport {
    pub fn trouble(&self, service: &str) -> Option<&str> {
        self.troubles
            .get(service)
            .filter(|(_, until)| clock::now().unix < *until)
            .map(|(cause, _)| cause.as_str())
    }
}
