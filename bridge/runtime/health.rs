//! Facts that only the running bridge knows about itself, for `doctor` and `service status`.

use std::sync::{Arc, Mutex};

use engine::secrets::Masker;
use engine::terminal::ServerId;
use rust_i18n::t;

use crate::clock;
use crate::protocol::HealthReport;

/// How long a temporary failure counts. One that goes on is reported again within this time.
const RECENT_SECONDS: i64 = 60;

#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<HealthReport>>);

impl Health {
    pub fn report(&self, outages: Vec<(ServerId, String)>, masker: &Masker) -> HealthReport {
        let outages = outages.into_iter().filter(|(_, cause)| *cause != t!("host.connecting"));
        let outages =
            outages.map(|(server, cause)| (server.name().into(), masker.mask(&cause))).collect();
        HealthReport { version: env!("CARGO_PKG_VERSION").into(), outages, ..self.lock().clone() }
    }

    /// Notes the page's address, without its secret.
    pub fn set_page(&self, origin: String) {
        self.lock().page = Some(origin);
    }

    pub fn page(&self) -> Option<String> {
        self.lock().page.clone()
    }

    pub fn set_closed_folders(&self, names: Vec<String>) {
        self.lock().closed_folders = names;
    }

    /// Notes why an agent's transcripts cannot be read, or that they can.
    pub fn set_transcript_fault(&self, agent: &str, fault: Option<String>) {
        let faults = &mut self.lock().transcript_faults;
        faults.remove(agent);
        faults.extend(fault.map(|fault| (agent.to_owned(), fault)));
    }

    pub fn set_refused(&self, cause: String) {
        self.lock().refused = Some(cause);
    }

    pub fn note(&self, service: &str, cause: String, is_permanent: bool) {
        let until = if is_permanent { i64::MAX } else { clock::now().unix + RECENT_SECONDS };
        self.lock().troubles.insert(service.to_owned(), (cause, until));
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, HealthReport> {
        self.0.lock().expect("no panic holds it")
    }
}
