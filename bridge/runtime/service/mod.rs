//! Runs one connector: cards go out through an outbox, and taps come in through the access check.

mod hear;
mod threads;

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use bots::{Audience, Connector, Failure, Pace};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use rust_i18n::t;
use tokio::sync::{mpsc, watch};

use super::Inlets;
use super::access::{Access, moved_from};
use super::outlets::Outgoing;
use crate::clock;
use crate::config::{Config, Hours};
use crate::engine::{DoubleTaps, Job, Outbox, PAGE, Place};
use crate::secrets::Masker;
use crate::store::Store;

const QUEUED_ACTS: usize = 64;

pub struct Service {
    pub name: &'static str,
    pub connector: Arc<dyn Connector>,
    pub access: Access,
    pub has_threads: bool,
    pub store: Store,
}

/// What the two directions share.
struct Link {
    name: &'static str,
    connector: Arc<dyn Connector>,
    store: Store,
    audience: watch::Sender<Audience>,
    outbox: Mutex<Outbox>,
    double_taps: Mutex<DoubleTaps>,
    /// Held during a request. A quick reply can arrive before its card's message is known.
    sending: tokio::sync::Mutex<()>,
    inlets: Inlets,
    masker: Masker,
    quiet: Option<Hours>,
    has_threads: bool,
    /// When the chat last refused to start a thread, on the steady clock.
    thread_refused: Mutex<Option<Duration>>,
}

impl Service {
    pub async fn start(
        self,
        cards: mpsc::UnboundedReceiver<Outgoing>,
        inlets: Inlets,
        config: &Config,
    ) -> Result<()> {
        let Service { name, connector, access, has_threads, store } = self;
        let mut outbox = Outbox::default();
        for (card, message) in store.cards_on(name).await? {
            outbox.restore(card, message);
        }
        for (notice, message) in store.notices(name).await? {
            outbox.announce(notice, Place::Own, message);
        }
        let (audience, outbox) = (access.audience(), Mutex::new(outbox));
        let link = Arc::new(Link {
            name,
            connector,
            store,
            audience,
            outbox,
            double_taps: Mutex::default(),
            sending: Default::default(),
            inlets,
            masker: config.masker(),
            quiet: config.remind.quiet,
            has_threads,
            thread_refused: Mutex::default(),
        });
        tokio::spawn(async move {
            let (acts, heard) = mpsc::channel(QUEUED_ACTS);
            // A service that cannot hear taps must not go on showing buttons.
            let failure = tokio::select! {
                failure = link.connector.listen(acts) => failure,
                Some(failure) = link.send_all(cards) => failure,
                Some(failure) = link.clone().hear_all(heard, access) => failure,
            };
            tracing::error!("{} is off: {failure}", link.title());
            link.inlets.health.note(name, failure.to_string(), true);
        });
        Ok(())
    }
}

impl Link {
    fn title(&self) -> String {
        t!(format!("service.{}", self.name), locale = "en").into()
    }

    fn outbox(&self) -> std::sync::MutexGuard<'_, Outbox> {
        self.outbox.lock().expect("no panic holds it")
    }

    fn double_taps(&self) -> std::sync::MutexGuard<'_, DoubleTaps> {
        self.double_taps.lock().expect("no panic holds it")
    }

    /// Returns only when no request can work any more.
    async fn send_all(&self, mut cards: mpsc::UnboundedReceiver<Outgoing>) -> Option<Failure> {
        let mut audience = self.audience.subscribe();
        let last = self.store.setting(&self.chat_setting()).await.unwrap_or_default();
        if last.is_some_and(|last| Some(last) != destination(&audience.borrow())) {
            self.post_all_again().await;
        }
        let mut pace = self.take_up(&mut audience).await;
        let mut last_failure = None;
        loop {
            if audience.has_changed().ok()? {
                pace = self.take_up(&mut audience).await;
            }
            let has_nobody = audience.borrow().users.is_empty();
            let wake = match self.next_job(&mut cards) {
                Ok(_) if has_nobody => None,
                Ok(_) => {
                    pace.until_ready().await;
                    // Something more urgent may have come in the meantime.
                    let Ok(job) = self.next_job(&mut cards) else { continue };
                    match self.send(job, &pace).await {
                        Err(failure @ Failure::Fatal(_)) => return Some(failure),
                        Err(failure @ (Failure::Temporary(_) | Failure::Refused(_))) => {
                            if last_failure.replace(failure.clone()) != Some(failure.clone()) {
                                tracing::warn!("{}: cards are waiting: {failure}", self.title());
                            }
                        }
                        _ => last_failure = None,
                    }
                    continue;
                }
                Err(wake) => wake,
            };
            let pause = wake.map_or(Duration::MAX, |wake| wake.saturating_sub(clock::now().steady));
            tokio::select! {
                card = cards.recv() => card?.put_in(&mut self.outbox()),
                _ = audience.changed(), if has_nobody => audience.mark_changed(),
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Notes where cards go now, for the next start, and gives the pace there.
    async fn take_up(&self, audience: &mut watch::Receiver<Audience>) -> DefaultDirectRateLimiter {
        let audience = audience.borrow_and_update().clone();
        if let Some(chat) = destination(&audience) {
            _ = self.store.set(&self.chat_setting(), &chat).await;
        }
        limiter(self.connector.pace(&audience))
    }

    /// The store forgets too, or a restart would go back to editing the old chat's messages.
    async fn post_all_again(&self) {
        self.outbox().post_all_again();
        _ = self.store.forget_messages(self.name).await;
    }

    fn chat_setting(&self) -> String {
        format!("{}.last_chat", self.name)
    }

    fn next_job(
        &self,
        cards: &mut mpsc::UnboundedReceiver<Outgoing>,
    ) -> Result<Job, Option<Duration>> {
        let mut outbox = self.outbox();
        while let Ok(card) = cards.try_recv() {
            card.put_in(&mut outbox);
        }
        outbox.next(clock::now().steady)
    }

    async fn send(&self, job: Job, pace: &DefaultDirectRateLimiter) -> Result<(), Failure> {
        let _sending = self.sending.lock().await;
        let is_quiet = self.quiet.is_some_and(|hours| hours.cover(clock::now().unix));
        let audience = Audience { is_quiet, ..self.audience.borrow().clone() };
        self.double_taps().will_show(&job.card, job.message.is_none());
        let result = match &job.message {
            Some(message) => {
                self.connector.edit(message, &job.card).await.map(|()| message.clone())
            }
            None => self.post(&audience, &job, pace).await,
        };
        self.double_taps().has_shown(clock::now().steady);
        let key = job.key.clone();
        let is_finished = self.outbox().done(job, &result, clock::now().steady);
        // If these cannot be stored, the cost is a second message after a restart.
        match &result {
            // The page's messages end with the process.
            Ok(message) if self.name != PAGE => {
                _ = self
                    .store
                    .save_message(self.name, &key, Some(message).filter(|_| !is_finished))
                    .await
            }
            Err(_) if is_finished => _ = self.store.save_message(self.name, &key, None).await,
            Err(Failure::Moved(new)) => {
                if let Some(old) = audience.chat.filter(|old| old != new) {
                    tracing::warn!("{}: chat {old} has moved to {new}", self.title());
                    _ = self.store.set(&moved_from(self.name, old), &new.to_string()).await;
                    self.audience.send_modify(|audience| audience.chat = Some(*new));
                    self.post_all_again().await;
                }
            }
            _ => {}
        }
        result.map(drop)
    }
}

fn destination(audience: &Audience) -> Option<String> {
    audience.chat.or(audience.users.first().copied()).map(|id| id.to_string())
}

fn limiter(pace: Pace) -> DefaultDirectRateLimiter {
    let quota = Quota::with_period(pace.interval).unwrap_or(Quota::per_second(NonZeroU32::MAX));
    RateLimiter::direct(quota.allow_burst(NonZeroU32::new(pace.burst).unwrap_or(NonZeroU32::MIN)))
}
