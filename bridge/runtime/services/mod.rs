//! Runs one connector: cards go out through an outbox, and taps come in through the access check.

mod access;
mod connector_store;
mod incoming;
mod message;
mod setup;
mod threads;

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use access::Access;
use access::moved_from;
use anyhow::Result;
use bots::{Audience, Capabilities, Connector, Failure, Pace};
use engine::chat::{DoubleTaps, Lane, Outbox, Outgoing, SendRequest};
use engine::secrets::Masked;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use rust_i18n::t;
pub use setup::{chat, of_page};
use tokio::sync::{mpsc, watch};

use super::Handles;
use super::commands::Commands;
use crate::clock;

const MAX_SLOW_COMMANDS: usize = 16;
const QUEUED_ACTS: usize = 64;
/// How long the bridge tries to tell its open cards that it no longer listens.
const LAST_EDITS_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Service {
    pub name: &'static str,
    pub connector: Arc<dyn Connector>,
    pub access: Access,
    pub has_threads: bool,
}

/// A service that has been started.
pub struct Running(Arc<ServiceTask>);

/// The state that the sending and the receiving side of a service share.
struct ServiceTask {
    name: &'static str,
    connector: Arc<dyn Connector>,
    capabilities: Capabilities,
    audience: watch::Sender<Audience>,
    outbox: Mutex<Outbox>,
    /// Wakes the lanes when the outbox has changed.
    outbox_changed: watch::Sender<()>,
    pace: Mutex<Arc<DefaultDirectRateLimiter>>,
    double_taps: Mutex<DoubleTaps>,
    /// This is held while a thread is looked up and started, so that two lanes start only one.
    opening_thread: tokio::sync::Mutex<()>,
    /// This is held during each request that is no upload, because a quick reply can arrive before
    /// its card's message is known.
    sending: tokio::sync::Mutex<()>,
    handles: Handles,
    commands: Arc<Commands>,
    /// Each slow command that is running holds a permit.
    slow_commands: Arc<tokio::sync::Semaphore>,
    has_threads: bool,
    /// The time at which the chat last refused to start a thread, on the steady clock.
    thread_refused: Mutex<Option<Duration>>,
}

impl Service {
    pub async fn start(
        self,
        cards: mpsc::UnboundedReceiver<Outgoing>,
        handles: Handles,
        commands: Arc<Commands>,
    ) -> Result<Running> {
        let Service { name, connector, access, has_threads } = self;
        let Handles { store, masker, .. } = &handles;
        let capabilities = connector.capabilities();
        let mut outbox = Outbox::default();
        for (record, message) in store.asks_on(name).await? {
            if let Some(card) = Outgoing::of_ask(&Masked::new(record, masker), name, capabilities) {
                card.restore_in(&mut outbox, message);
            }
        }
        for (notice, place, message) in store.notices(name).await? {
            outbox.set_notice(Masked::new(notice, masker), place, message);
        }
        let audience = access.audience();
        let outbox = Mutex::new(outbox);
        let pace = Mutex::new(limiter(connector.pace(&audience.borrow())));
        let task = Arc::new(ServiceTask {
            pace,
            outbox_changed: watch::Sender::new(()),
            name,
            connector,
            capabilities,
            audience,
            outbox,
            double_taps: Mutex::default(),
            opening_thread: Default::default(),
            sending: Default::default(),
            handles,
            commands,
            slow_commands: Arc::new(tokio::sync::Semaphore::new(MAX_SLOW_COMMANDS)),
            has_threads,
            thread_refused: Mutex::default(),
        });
        let running = Running(task.clone());
        tokio::spawn(async move {
            let (acts, events) = mpsc::channel(QUEUED_ACTS);
            let listening = async {
                let failure = task.connector.listen(acts, Some(task.clone())).await;
                task.stop_listening().await;
                failure
            };
            // A service that cannot receive taps must not go on showing buttons.
            let failure = tokio::select! {
                failure = listening => failure,
                Some(failure) = task.send_all(cards) => failure,
                Some(failure) = task.clone().receive_all(events, access) => failure,
            };
            tracing::error!("{} is off: {failure}", task.title());
            task.handles.health.note(name, failure.to_string(), true);
        });
        Ok(running)
    }
}

impl Running {
    pub async fn stop(self) {
        self.0.stop_listening().await;
    }
}

impl ServiceTask {
    /// Notes on the open prompts that the bridge has stopped, and waits briefly for those edits.
    async fn stop_listening(&self) {
        let mut outbox_changed = self.outbox_changed.subscribe();
        self.change_outbox(|outbox| outbox.warn(Some(t!("note.stopped").into())));
        let edited = outbox_changed.wait_for(|()| self.outbox().has_updated_prompts());
        _ = tokio::time::timeout(LAST_EDITS_TIMEOUT, edited).await;
    }

    fn change_outbox(&self, change: impl FnOnce(&mut Outbox)) {
        change(&mut self.outbox());
        self.outbox_changed.send_replace(());
    }

    fn title(&self) -> String {
        t!(format!("service.{}", self.name), locale = "en").into()
    }

    fn outbox(&self) -> std::sync::MutexGuard<'_, Outbox> {
        self.outbox.lock().expect("no panic holds it")
    }

    fn double_taps(&self) -> std::sync::MutexGuard<'_, DoubleTaps> {
        self.double_taps.lock().expect("no panic holds it")
    }

    /// Sends cards to the service, and returns only when no request can work any more.
    async fn send_all(&self, mut cards: mpsc::UnboundedReceiver<Outgoing>) -> Option<Failure> {
        let mut audience = self.audience.subscribe();
        let last = self.handles.store.setting(&self.chat_setting()).await.unwrap_or_default();
        if last.is_some_and(|last| Some(&*last) != audience.borrow().destination()) {
            self.post_all_again().await;
        }
        let take_in = async {
            self.adopt_audience(&mut audience).await;
            loop {
                tokio::select! {
                    card = cards.recv() => {
                        // The waiting cards go in together, so the most urgent is sent first.
                        let all = std::iter::successors(Some(card?), |_| cards.try_recv().ok());
                        self.change_outbox(|outbox| all.for_each(|card| card.put_in(outbox)));
                    }
                    _ = audience.changed() => self.adopt_audience(&mut audience).await,
                }
            }
        };
        tokio::select! {
            biased;
            ended = take_in => ended,
            failure = self.run_lane(Lane::Cards) => Some(failure),
            failure = self.run_lane(Lane::LongPrompts) => Some(failure),
            failure = self.run_lane(Lane::Uploads) => Some(failure),
            failure = self.run_lane(Lane::Progress) => Some(failure),
        }
    }

    async fn run_lane(&self, lane: Lane) -> Failure {
        let mut outbox_changed = self.outbox_changed.subscribe();
        let mut last_failure = None;
        let next_request = || self.outbox().next(lane, clock::now().steady);
        loop {
            outbox_changed.mark_unchanged();
            if lane == Lane::Progress {
                self.drop_late_progress().await;
            }
            let has_nobody = self.audience.borrow().users.is_empty();
            let wake = match next_request() {
                Ok(_) if has_nobody => None,
                Ok(_) => {
                    let pace = self.pace.lock().expect("no panic holds it").clone();
                    pace.until_ready().await;
                    // Something more urgent may have come in the meantime.
                    let Ok(request) = next_request() else { continue };
                    match self.send(request, lane, &pace).await {
                        Err(failure @ Failure::Fatal(_)) => return failure,
                        Err(failure @ (Failure::Temporary(_) | Failure::Refused(_))) => {
                            if last_failure.replace(failure.clone()) != Some(failure.clone()) {
                                tracing::warn!("{}: cards are waiting: {failure}", self.title());
                            }
                        }
                        _ => last_failure = None,
                    }
                    if lane == Lane::Progress {
                        tokio::time::sleep(self.progress_interval()).await;
                    }
                    continue;
                }
                Err(wake) => wake,
            };
            let pause = wake.map_or(Duration::MAX, |wake| wake.saturating_sub(clock::now().steady));
            _ = tokio::time::timeout(pause, outbox_changed.changed()).await;
        }
    }

    async fn drop_late_progress(&self) {
        let keys = self.outbox().drop_late_progress();
        for key in keys {
            _ = self.handles.store.save_message(self.name, &key, None).await;
        }
    }

    fn progress_interval(&self) -> Duration {
        let pace = self.connector.pace(&self.audience.borrow());
        let has_refused = self.thread_refused.lock().expect("no panic holds it").is_some();
        match self.has_threads && !has_refused {
            true => pace.progress_interval_in_threads,
            false => pace.progress_interval,
        }
    }

    /// Adopts the pace of the chat that cards go to, and stores that chat for the next start.
    async fn adopt_audience(&self, audience: &mut watch::Receiver<Audience>) {
        let audience = audience.borrow_and_update().clone();
        *self.pace.lock().expect("no panic holds it") = limiter(self.connector.pace(&audience));
        self.outbox_changed.send_replace(());
        if let Some(chat) = audience.destination() {
            _ = self.handles.store.set(&self.chat_setting(), chat).await;
        }
    }

    /// Posts every card again. The store forgets the old messages too, or a restart would go back
    /// to editing them in the old chat.
    async fn post_all_again(&self) {
        self.outbox().post_all_again();
        _ = self.handles.store.forget_messages(self.name).await;
    }

    fn chat_setting(&self) -> String {
        format!("{}.last_chat", self.name)
    }

    async fn send(
        &self,
        request: SendRequest,
        lane: Lane,
        pace: &DefaultDirectRateLimiter,
    ) -> Result<(), Failure> {
        self.outbox().begin(&request, clock::now().steady);
        let _sending = match lane {
            Lane::Cards => Some(self.sending.lock().await),
            _ => None,
        };
        let is_quiet = self.handles.config.is_quiet(clock::now().unix);
        let audience = Audience { is_quiet, ..self.audience.borrow().clone() };
        self.double_taps().will_show(&request.card, request.message.is_none());
        let result = match &request.message {
            Some(message) => {
                self.connector.edit(message, &request.card).await.map(|()| message.clone())
            }
            None => self.post(&audience, &request, pace).await,
        };
        self.double_taps().has_shown(clock::now().steady);
        let key = request.key.clone();
        let is_finished = self.outbox().done(request, &result, clock::now().steady);
        // If these cannot be stored, the cost is a second message after a restart.
        match &result {
            Ok(message) if self.capabilities.keeps_messages => {
                let message = Some(message).filter(|_| !is_finished);
                _ = self.handles.store.save_message(self.name, &key, message).await
            }
            Err(_) if is_finished => {
                _ = self.handles.store.save_message(self.name, &key, None).await
            }
            Err(Failure::Moved(new)) => {
                if let Some(old) = audience.chat.as_ref().filter(|old| *old != new) {
                    tracing::warn!("{}: chat {old} has moved to {new}", self.title());
                    _ = self.handles.store.set(&moved_from(self.name, old), &new.to_string()).await;
                    self.audience.send_modify(|audience| audience.chat = Some(new.clone()));
                    self.post_all_again().await;
                }
            }
            _ => {}
        }
        self.outbox_changed.send_replace(());
        result.map(drop)
    }
}

fn limiter(pace: Pace) -> Arc<DefaultDirectRateLimiter> {
    let quota = Quota::with_period(pace.interval).unwrap_or(Quota::per_second(NonZeroU32::MAX));
    let burst = NonZeroU32::new(pace.burst).unwrap_or(NonZeroU32::MIN);
    Arc::new(RateLimiter::direct(quota.allow_burst(burst)))
}
