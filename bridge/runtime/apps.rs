//! Keeps the catalog of apps current, and runs their tools for agents and people.

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use engine::command::Invocation;
use engine::model::Readers;
use engine::notice;
use engine::tools::{ErrorCode, ToolError};
use rust_i18n::t;
use serde_json::Value;
use tokio::sync::watch;

use super::publisher::CardPublisher;
use crate::apps::{Catalog, run};
use crate::clock;
use crate::config::Config;
use crate::jobs::login;

const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const MAX_RUNNING: usize = 16;

pub struct Apps {
    config: Arc<Config>,
    pub catalog: watch::Sender<Arc<Catalog>>,
    /// Each tool that is running holds a receiver.
    running: watch::Sender<()>,
}

/// The right to run one tool. A reload waits until it has been dropped.
pub struct Slot {
    config: Arc<Config>,
    _running: watch::Receiver<()>,
}

impl Apps {
    pub fn new(config: Arc<Config>) -> Self {
        let catalog = watch::Sender::new(Arc::new(Catalog::load(Some(&config.apps_folder()))));
        Apps { config, catalog, running: watch::Sender::new(()) }
    }

    /// Gives the catalog as the files are at this moment.
    pub fn current(&self) -> Arc<Catalog> {
        let folder = self.config.apps_folder();
        if !self.catalog.borrow().is_current(&folder) {
            self.catalog.send_replace(Arc::new(Catalog::load(Some(&folder))));
        }
        self.catalog.borrow().clone()
    }

    pub fn reserve(&self) -> Result<Slot, ToolError> {
        if self.running.receiver_count() >= MAX_RUNNING {
            return Err(ErrorCode::Unavailable.saying(t!("tools.busy", count = MAX_RUNNING)));
        }
        Ok(Slot { config: self.config.clone(), _running: self.running.subscribe() })
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_closed()
    }

    pub async fn until_none_runs(&self) {
        self.running.closed().await
    }
}

impl Slot {
    /// The command gets the variables of the user's login shell, as a job does, and no bot's token.
    pub async fn run(&self, call: &Invocation) -> Result<Value, ToolError> {
        let env = login::environment_in(call.folder.clone(), &self.config).await;
        run::run(call, &env).await
    }
}

/// Looks for changes, and tells people once of each fault.
pub async fn watch(apps: Arc<Apps>, publisher: CardPublisher) {
    let (mut last, mut told) = (Vec::new(), Vec::new());
    loop {
        let faults = apps.current().faults.clone();
        // An app may be half written, so a fault must be seen twice.
        for fault in faults.iter().filter(|own| last.contains(*own) && !told.contains(*own)) {
            tracing::error!(
                "an app is refused: {}",
                bots::visible(&apps.config.masker().mask(fault))
            );
            let card = Card { text: fault.clone(), ..notice(fault, t!("tools.refused_app")) };
            publisher.announce(card, Readers::Everyone).await;
        }
        told = std::mem::replace(&mut last, faults);
        told.retain(|own| last.contains(own));
        tokio::time::sleep_until(clock::next_tick(CHECK_INTERVAL)).await;
    }
}
