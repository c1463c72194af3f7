//! Runs the bridge, and starts it afresh when its configuration has changed. Whatever outlasts a
//! restart outlasts that.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bots::{Audience, Card, Failure};
use engine::model::Readers;
use engine::{Engine, notice};
use rust_i18n::t;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;

use super::{Handles, run};
use crate::config::{Chat, Config, read_text};
use crate::executor::block_on;

const CHECK: Duration = Duration::from_secs(1);
/// For an answer that is on its way, and for the check of a token.
const RELOAD_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Watch {
    /// The files as they were when they were last loaded, or refused.
    known: Vec<Option<String>>,
    /// Without a file, the defaults are in force; but one that has gone is not taken for that.
    has_had_file: bool,
    /// Why the last start has failed.
    fault: Option<anyhow::Error>,
    /// Whether the last reload changed `[web] listen`. If the new address cannot be bound, the
    /// reload is refused.
    pub has_moved_page: bool,
}

/// It outlasts each run, so that a signal between two is not lost.
pub(super) struct Stop([Signal; 2]);

impl Stop {
    pub async fn wait(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

/// Until a signal asks it to stop.
pub fn serve(config: Config) -> Result<()> {
    keep_heap_small();
    config.check()?;
    let mut watch = Watch {
        known: contents(&config),
        has_had_file: config.file.exists(),
        fault: None,
        has_moved_page: false,
    };
    let mut stop = block_on(async {
        Ok(Stop([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    })?;
    let (mut config, mut before) = (Arc::new(config), None);
    loop {
        rust_i18n::set_locale(config.language.code());
        // Each run has a runtime of its own, which takes its tasks and connections with it.
        match (block_on(run(config.clone(), &mut watch, &mut stop)), before.take()) {
            (Ok(Some(new)), _) => before = Some(std::mem::replace(&mut config, Arc::new(new))),
            (Err(error), Some(old)) => {
                (config, watch.fault, watch.has_moved_page) = (old, Some(error), false)
            }
            (end, _) => return end.map(drop),
        }
    }
}

impl Watch {
    /// Waits for a sound new configuration, and tells people of each that is not.
    pub async fn next(&mut self, handles: &Handles) -> Config {
        let Handles { config, engine, health, publisher, .. } = handles;
        let mut last = self.known.clone();
        loop {
            if let Some(error) = self.fault.take() {
                let cause = config.masker().mask(&format!("{error:#}"));
                tracing::error!("the old configuration stays in force: {}", bots::visible(&cause));
                health.set_refused(cause.clone());
                let card = Card { text: cause, ..notice("", t!("config.refused")) };
                publisher.announce(card, Readers::Everyone).await;
            }
            tokio::time::sleep(CHECK).await;
            // An editor may be halfway through writing it, so it must be the same twice.
            if std::mem::replace(&mut last, contents(config)) != last || last == self.known {
                continue;
            }
            self.has_had_file |= config.file.exists();
            self.known.clone_from(&last);
            match load_after(config, self.has_had_file.then_some(&config.file)).await {
                Ok(new) => {
                    tracing::info!("the configuration has changed, and is reloaded");
                    engine
                        .wait_for(RELOAD_WAIT, Engine::is_delivering, |is_delivering| {
                            !is_delivering
                        })
                        .await;
                    self.has_moved_page = new.web.listen != config.web.listen;
                    return new;
                }
                Err(error) => self.fault = Some(error),
            }
        }
    }
}

async fn load_after(old: &Config, file: Option<&Path>) -> Result<Config> {
    let new = Config::load(file)?;
    new.check()?;
    // With a wrong token in force, nothing could tell the phone of it.
    for bot in Chat::ALL.map(|chat| new.bot(chat)) {
        if !bot.logs_in_as(&old.bot(bot.service))
            && let Some(connector) = bot.connector().context(bot.service.title())?
            && let Ok(Err(failure @ Failure::Fatal(_))) =
                timeout(RELOAD_WAIT, connector.inspect(&Audience::default())).await
        {
            return Err(failure).context(bot.service.title());
        }
    }
    Ok(new)
}

/// The configuration, and then the profiles.
fn contents(config: &Config) -> Vec<Option<String>> {
    let files = [config.file.clone()]
        .into_iter()
        .chain(crate::config::profile_files(&config.profiles_folder()));
    files
        .map(|file| {
            file.exists().then(|| read_text(&file).unwrap_or_else(|error| error.to_string()))
        })
        .collect()
}

/// By default, glibc keeps a heap for each thread, and blocks as large as the largest that it has
/// freed, such as a picture's.
fn keep_heap_small() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, value) in [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 128 * 1024)] {
        // SAFETY: this only sets a number in the allocator.
        unsafe { libc::mallopt(setting, value) };
    }
}
