//! Runs the bridge, and starts it afresh when its configuration has changed. Whatever survives a
//! restart also survives such a reload.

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
use crate::clock;
use crate::config::{ChatService, Config, read_text};
use crate::executor::block_on;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How long a reload waits for an answer that is being delivered, and for the check of a token.
const RELOAD_TIMEOUT: Duration = Duration::from_secs(5);

/// Watches the configuration file and the profiles for changes.
pub(super) struct Watch {
    /// The contents of the files when they were last loaded or refused.
    known: Vec<Option<String>>,
    /// Whether the file has ever existed. The defaults apply if it has not, but a file that has
    /// disappeared is an error.
    has_had_file: bool,
    /// The reason why the last reload failed.
    fault: Option<anyhow::Error>,
    /// Whether the last reload changed `[web] listen`. If the new address cannot be bound, the
    /// reload is refused.
    pub has_moved_page: bool,
}

/// The signals that stop the bridge. They outlast each run, so none is lost between two runs.
pub(super) struct StopSignals([Signal; 2]);

impl StopSignals {
    pub async fn wait(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

/// Runs the bridge until a signal asks it to stop.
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
        Ok(StopSignals([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    })?;
    let mut config = Arc::new(config);
    let mut before = None;
    loop {
        rust_i18n::set_locale(config.language.code());
        // Each run has a runtime of its own, which takes its tasks and connections with it.
        match (block_on(run(config.clone(), &mut watch, &mut stop)), before.take()) {
            (Ok(Some(new)), _) => before = Some(std::mem::replace(&mut config, Arc::new(new))),
            (Err(error), Some(old)) => {
                config = old;
                watch.fault = Some(error);
                watch.has_moved_page = false;
            }
            (end, _) => return end.map(drop),
        }
    }
}

impl Watch {
    /// Waits for a valid new configuration, and tells people about each invalid one.
    pub async fn next(&mut self, handles: &Handles) -> Config {
        let Handles { apps, config, engine, health, publisher, .. } = handles;
        let mut last = self.known.clone();
        loop {
            if let Some(error) = self.fault.take() {
                let cause = config.masker().mask(&format!("{error:#}"));
                tracing::error!("the old configuration stays in force: {}", bots::visible(&cause));
                health.set_refused(cause.clone());
                let card = Card { text: cause, ..notice("", t!("config.refused")) };
                publisher.announce(card, Readers::Everyone).await;
            }
            tokio::time::sleep_until(clock::next_tick(CHECK_INTERVAL)).await;
            // An editor may be halfway through writing a file, so two readings must agree.
            if std::mem::replace(&mut last, contents(config)) != last || last == self.known {
                continue;
            }
            self.has_had_file |= config.file.exists();
            self.known.clone_from(&last);
            match load_after(config, self.has_had_file.then_some(&config.file)).await {
                Ok(new) => {
                    tracing::info!("the configuration has changed, and is reloaded");
                    let is_idle = |is_delivering: &bool| !is_delivering;
                    // A reload would cut off a tool or an answer, and either may start while the
                    // other is waited for.
                    loop {
                        apps.until_none_runs().await;
                        engine.wait_for(RELOAD_TIMEOUT, Engine::is_delivering, is_idle).await;
                        if !apps.is_running() {
                            break;
                        }
                    }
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
    // A wrong token is refused here, because once in force it would cut off the phone.
    for bot in ChatService::ALL.map(|chat| new.bot(chat)) {
        if !bot.logs_in_as(&old.bot(bot.service))
            && let Some(connector) = bot.connector().context(bot.service.title())?
            && let Ok(Err(failure @ Failure::Fatal(_))) =
                timeout(RELOAD_TIMEOUT, connector.inspect(&Audience::default())).await
        {
            return Err(failure).context(bot.service.title());
        }
    }
    Ok(new)
}

/// Reads the configuration file, and then each profile.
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

/// Limits the memory that glibc holds on to. By default it keeps a heap for each thread, and keeps
/// freed blocks up to the size of the largest that it has freed, such as a picture's.
fn keep_heap_small() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, value) in [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 128 * 1024)] {
        // SAFETY: this only sets a number in the allocator.
        unsafe { libc::mallopt(setting, value) };
    }
}
