//! What only the running bridge knows about itself, for `doctor` and `service status`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::clock;

/// A failure that goes on is reported again within this time.
const RECENT_SECONDS: i64 = 60;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub version: String,
    pub page: Option<String>,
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
    pub fn report(&self) -> Report {
        Report { version: env!("CARGO_PKG_VERSION").into(), ..self.lock().clone() }
    }

    pub fn set_page(&self, url: String) {
        self.lock().page = Some(url);
    }

    pub fn note(&self, service: &str, cause: String, is_for_good: bool) {
        let until = if is_for_good { i64::MAX } else { clock::now().unix + RECENT_SECONDS };
        self.lock().troubles.insert(service.to_owned(), (cause, until));
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Report> {
        self.0.lock().expect("no panic holds it")
    }
}
