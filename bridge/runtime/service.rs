//! Runs one connector: cards go out through an outbox, and taps come in through the access check.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use bots::{Act, Audience, Card, Connector, Event, Failure, MessageRef, Pace, Person, Response};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use rust_i18n::t;
use tokio::sync::{mpsc, oneshot, watch};

use super::access::{Access, moved_from};
use super::hub::Call;
use crate::clock;
use crate::engine::{Actor, Job, Outbox, PAGE, Refusal, Request};
use crate::store::Store;

const QUEUED_ACTS: usize = 64;
const CODE_CHECK: Duration = Duration::from_secs(15);

pub struct Service {
    pub name: &'static str,
    pub connector: Arc<dyn Connector>,
    pub access: Access,
    pub store: Store,
}

/// What the two directions share.
struct Link {
    name: &'static str,
    connector: Arc<dyn Connector>,
    store: Store,
    audience: watch::Sender<Audience>,
    outbox: Mutex<Outbox>,
    /// Held during a request. A quick reply can arrive before its card's message is known.
    sending: tokio::sync::Mutex<()>,
    calls: mpsc::Sender<Call>,
}

impl Service {
    pub async fn start(
        self,
        cards: mpsc::UnboundedReceiver<Card>,
        calls: mpsc::Sender<Call>,
    ) -> Result<()> {
        let Service { name, connector, access, store } = self;
        let mut outbox = Outbox::default();
        for (card, message) in store.cards_on(name).await? {
            outbox.restore(card, message);
        }
        let (audience, outbox) = (access.audience(), Mutex::new(outbox));
        let link = Arc::new(Link {
            name,
            connector,
            store,
            audience,
            outbox,
            sending: Default::default(),
            calls,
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

    /// Returns only when no request can work any more.
    async fn send_all(&self, mut cards: mpsc::UnboundedReceiver<Card>) -> Option<Failure> {
        let mut audience = self.audience.subscribe();
        let mut pace = limiter(self.connector.pace(&audience.borrow_and_update()));
        let mut last_failure = None;
        loop {
            if audience.has_changed().ok()? {
                pace = limiter(self.connector.pace(&audience.borrow_and_update()));
            }
            let has_nobody = audience.borrow().users.is_empty();
            let wake = match self.next_job(&mut cards) {
                Ok(_) if has_nobody => None,
                Ok(_) => {
                    pace.until_ready().await;
                    // Something more urgent may have come in the meantime.
                    let Ok(job) = self.next_job(&mut cards) else { continue };
                    match self.send(job).await {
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
                card = cards.recv() => self.outbox().want(card?),
                _ = audience.changed(), if has_nobody => audience.mark_changed(),
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    fn next_job(&self, cards: &mut mpsc::UnboundedReceiver<Card>) -> Result<Job, Option<Duration>> {
        let mut outbox = self.outbox();
        while let Ok(card) = cards.try_recv() {
            outbox.want(card);
        }
        outbox.next(clock::now().steady)
    }

    async fn send(&self, job: Job) -> Result<(), Failure> {
        let _sending = self.sending.lock().await;
        let audience = self.audience.borrow().clone();
        let result = match &job.message {
            Some(message) => {
                self.connector.edit(message, &job.card).await.map(|()| message.clone())
            }
            None => self.connector.post(&audience, &job.card).await,
        };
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
            Err(Failure::Moved(new)) => {
                if let Some(old) = audience.chat.filter(|old| old != new) {
                    tracing::warn!("{}: chat {old} has moved to {new}", self.title());
                    _ = self.store.set(&moved_from(self.name, old), &new.to_string()).await;
                    self.audience.send_modify(|audience| audience.chat = Some(*new));
                    self.outbox().post_all_again();
                }
            }
            _ => {}
        }
        result.map(drop)
    }

    async fn hear_all(
        self: Arc<Self>,
        mut heard: mpsc::Receiver<Event>,
        mut access: Access,
    ) -> Option<Failure> {
        let mut code_check = tokio::time::interval(CODE_CHECK);
        loop {
            let event = tokio::select! {
                event = heard.recv() => event?,
                _ = code_check.tick() => {
                    access.offer_code();
                    continue;
                }
            };
            match event {
                Event::Ready { start_link } => {
                    tracing::info!("{} is connected", self.title());
                    access.ready(start_link);
                }
                Event::Act { person, act, respond } => match access.admit(&person, &act).await {
                    // Taps keep their order. A reply may have to wait, and must not hold them up.
                    Ok(()) if matches!(act, Act::Press { .. }) => {
                        self.clone().pass_on(person, act, respond).await
                    }
                    Ok(()) => _ = tokio::spawn(self.clone().pass_on(person, act, respond)),
                    Err(Some(notice)) => _ = respond.send(Response::Notice(notice)),
                    Err(None) => {}
                },
                _ => {}
            }
        }
    }

    async fn pass_on(
        self: Arc<Self>,
        person: Person,
        act: Act,
        respond: oneshot::Sender<Response>,
    ) {
        let refusal = match self.request(act).await {
            Ok(request) => {
                let (taken, answer) = oneshot::channel();
                let actor = Actor { service: self.name, user: person.id, name: person.name };
                _ = self.calls.send(Call::Request { actor, request, taken }).await;
                answer.await.ok().and_then(Result::err)
            }
            Err(refusal) => Some(refusal),
        };
        if let Some(Refusal(response)) = refusal {
            _ = respond.send(response);
        }
    }

    async fn request(&self, act: Act) -> Result<Request, Refusal> {
        match act {
            Act::Press { id, action, text, selected } => {
                Ok(Request::Press { id, action, text, selected })
            }
            Act::Say { text, reply_to: Some(message), sent_at, .. } => {
                let key = self
                    .key_of(&message)
                    .await
                    .ok_or_else(|| Refusal::notice(t!("refusal.not_open")))?;
                Ok(Request::Reply { key, text, sent_at })
            }
            _ => Err(Refusal::notice(t!("refusal.not_a_reply"))),
        }
    }

    async fn key_of(&self, message: &MessageRef) -> Option<String> {
        let known = || self.outbox().key_of(message).map(str::to_owned);
        if known().is_none() {
            drop(self.sending.lock().await);
        }
        known()
    }
}

fn limiter(pace: Pace) -> DefaultDirectRateLimiter {
    let quota = Quota::with_period(pace.interval).unwrap_or(Quota::per_second(NonZeroU32::MAX));
    RateLimiter::direct(quota.allow_burst(NonZeroU32::new(pace.burst).unwrap_or(NonZeroU32::MIN)))
}
