//! What only the running bridge knows about itself, for `doctor` and `service status`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rust_i18n::t;
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::engine::ServerId;

/// A failure that goes on is reported again within this time.
const RECENT_SECONDS: i64 = 60;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub version: String,
    pub page: Option<String>,
    /// Why the file as it stands is not in force.
    pub refused: Option<String>,
    /// Why each unreachable server is, by its name.
    pub outages: BTreeMap<String, String>,
    /// The folders in the home that the system does not let the bridge into, or not yet.
    pub closed_folders: Vec<String>,
    /// By service, each with the time until which it counts.
    troubles: BTreeMap<String, (String, i64)>,
}

#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<Report>>);

impl Report {
    pub fn trouble(&self, service: &str) -> Option<&str> {
        self.troubles
            .get(service)
            .filter(|(_, until)| clock::now().unix < *until)
            .map(|(cause, _)| cause.as_str())
    }
}

impl Health {
    pub fn report(&self, outages: Vec<(ServerId, String)>) -> Report {
        let outages = outages.into_iter().filter(|(_, cause)| *cause != t!("host.connecting"));
        let outages = outages.map(|(server, cause)| (server.name().into(), cause)).collect();
        Report { version: env!("CARGO_PKG_VERSION").into(), outages, ..self.lock().clone() }
    }

    pub fn set_page(&self, url: String) {
        self.lock().page = Some(url);
    }

    pub fn set_closed_folders(&self, names: Vec<String>) {
        self.lock().closed_folders = names;
    }

    pub fn set_refused(&self, cause: String) {
        self.lock().refused = Some(cause);
    }

    pub fn note(&self, service: &str, cause: String, is_for_good: bool) {
        let until = if is_for_good { i64::MAX } else { clock::now().unix + RECENT_SECONDS };
        self.lock().troubles.insert(service.to_owned(), (cause, until));
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Report> {
        self.0.lock().expect("no panic holds it")
    }
}
