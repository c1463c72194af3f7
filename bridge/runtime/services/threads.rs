//! Posts each card where it belongs: in its session's thread, or else as a reply to that
//! session's last message. No trouble with a thread holds up a card.

use std::time::Duration;

use bots::{Audience, Card, Failure, Message, MessageRef, Spot, Thread, Topic, UserId};
use engine::SessionId;
use engine::chat::SendRequest;
use engine::model::Place;
use governor::DefaultDirectRateLimiter;

use super::ServiceTask;
use crate::clock;

/// How long no thread is started after the chat has refused one.
const THREAD_RETRY_DELAY: Duration = Duration::from_secs(600);
/// A card waits this long for its thread, at most.
const THREAD_TIMEOUT: Duration = Duration::from_secs(5);

impl ServiceTask {
    pub(super) async fn post(
        &self,
        audience: &Audience,
        SendRequest { card, place, .. }: &SendRequest,
        pace: &DefaultDirectRateLimiter,
    ) -> Result<MessageRef, Failure> {
        let mut audience = audience.clone();
        let posted = match (place, &card.topic) {
            (Place::Asked(Some(thread)), _) => self.post_in(thread.clone(), &audience, card).await,
            (Place::Direct { user, thread }, _) => {
                // What was asked for in private never falls back to the shared chat.
                audience.users = vec![user.clone()];
                audience.chat = None;
                match thread {
                    Some(thread) => self.post_in(thread.clone(), &audience, card).await,
                    None => Err(Failure::ThreadGone),
                }
            }
            (Place::Own, Some(topic)) if self.has_threads => {
                let last_post = self.handles.store.last_post(self.name, &session_of(topic)).await;
                audience.reply_to = last_post.unwrap_or(None);
                self.post_for(topic, &audience, card, pace).await
            }
            _ => Err(Failure::ThreadGone),
        };
        let message = match posted {
            Err(Failure::ThreadGone | Failure::Refused(_)) => {
                self.connector.post(&audience, card).await
            }
            posted => posted,
        }?;
        if let Some(topic) = &card.topic {
            self.remember(&message, &session_of(topic)).await;
        }
        Ok(message)
    }

    async fn post_for(
        &self,
        topic: &Topic,
        audience: &Audience,
        card: &Card,
        pace: &DefaultDirectRateLimiter,
    ) -> Result<MessageRef, Failure> {
        let chat = audience.chat.as_ref();
        let stored = async || {
            self.handles.store.thread(self.name, chat, &session_of(topic)).await.ok().flatten()
        };
        let known = stored().await;
        if let Some(thread) = known.clone() {
            match self.post_in(thread, audience, card).await {
                Err(Failure::ThreadGone) => {}
                posted => return posted,
            }
        }
        let opening = self.opening_thread.lock().await;
        if let Some(thread) = stored().await.filter(|thread| Some(thread) != known.as_ref()) {
            drop(opening);
            return self.post_in(thread, audience, card).await;
        }
        let thread = self.open_thread(audience, topic, pace).await?;
        // A thread that is not stored is not used, since replies in it would reach no session.
        self.handles
            .store
            .save_thread(self.name, chat, &session_of(topic), &thread)
            .await
            .map_err(|_| self.pause_threads())?;
        drop(opening);
        self.post_in(thread, audience, card).await
    }

    async fn post_in(
        &self,
        thread: Thread,
        audience: &Audience,
        card: &Card,
    ) -> Result<MessageRef, Failure> {
        self.connector
            .post(&Audience { thread: Some(thread), reply_to: None, ..audience.clone() }, card)
            .await
    }

    async fn open_thread(
        &self,
        audience: &Audience,
        topic: &Topic,
        pace: &DefaultDirectRateLimiter,
    ) -> Result<Thread, Failure> {
        let refused = *self.thread_refused.lock().expect("no panic holds it");
        if refused.is_some_and(|at| clock::now().steady < at + THREAD_RETRY_DELAY) {
            return Err(Failure::ThreadGone);
        }
        pace.until_ready().await;
        let opening = self.connector.open_thread(audience, &topic.title);
        match tokio::time::timeout(THREAD_TIMEOUT, opening).await {
            Ok(Err(Failure::Temporary(_))) => Err(Failure::ThreadGone),
            Ok(Err(Failure::Refused(cause))) => {
                if refused.is_none() {
                    tracing::info!(
                        "{}: this chat gives no threads, so sessions use replies: {cause}",
                        self.title()
                    );
                }
                Err(self.pause_threads())
            }
            Ok(Err(Failure::RetryAfter(delay))) if delay > THREAD_TIMEOUT => {
                Err(self.pause_threads())
            }
            Ok(opened) => opened,
            Err(_) => Err(self.pause_threads()),
        }
    }

    fn pause_threads(&self) -> Failure {
        *self.thread_refused.lock().expect("no panic holds it") = Some(clock::now().steady);
        Failure::ThreadGone
    }

    /// Stores that a reply to this message is meant for this session.
    pub(super) async fn remember(&self, message: &MessageRef, session: &SessionId) {
        if !self.capabilities.groups_by_topic {
            _ = self.handles.store.save_post(self.name, message, session).await;
        }
    }

    /// Gives the session that a message was written to.
    pub(super) async fn session_of(&self, message: &Message) -> Option<SessionId> {
        if let Some(to) = &message.reply_to
            && let Ok(Some(session)) = self.handles.store.session_of(self.name, to).await
        {
            return Some(session);
        }
        self.session_in(message.spot.thread.as_ref()?).await
    }

    async fn session_in(&self, thread: &Thread) -> Option<SessionId> {
        if self.capabilities.groups_by_topic {
            return Some(SessionId(thread.0.clone()));
        }
        self.handles.store.session_in(self.name, thread).await.ok()?
    }

    /// Gives the place for the reply to a command. It gives `None` for a chat that is neither the
    /// user's own nor the one that gets the cards, because others may read such a chat.
    pub(super) async fn place_of(&self, spot: &Spot, user: &UserId) -> Option<Place> {
        let home = self.audience.borrow().clone();
        let thread = spot.thread.clone();
        if self.capabilities.groups_by_topic {
            return Some(Place::Asked(None));
        } else if spot.is_direct {
            return Some(Place::Direct { user: user.clone(), thread });
        }
        let is_session_thread = match &thread {
            Some(thread) => self.session_in(thread).await.is_some(),
            None => false,
        };
        (is_session_thread || self.connector.is_within(spot, &home).await)
            .then_some(Place::Asked(thread))
    }
}

fn session_of(topic: &Topic) -> SessionId {
    SessionId(topic.key.clone())
}
