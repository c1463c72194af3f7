//! The report of a running bridge about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HealthReport {
    pub version: String,
    pub page: Option<String>,
    /// The reason why the configuration file, as it stands, is not in force.
    pub refused: Option<String>,
    /// The reason why each unreachable server cannot be reached, by the server's name.
    pub outages: BTreeMap<String, String>,
    /// The folders in the home folder that the system does not let the bridge into, or not yet.
    pub closed_folders: Vec<String>,
    /// The reason why each agent's transcripts cannot be read, by the agent's name.
    pub transcript_faults: BTreeMap<String, String>,
    /// The last failure of each service, with the Unix time until which it counts.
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
